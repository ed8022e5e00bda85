//! The page's state: its settings, the source on show, and the worker that answers questions on them.

mod arrival;
mod file_store;
mod history;
mod intake;
mod link;
mod own_files;
mod prices;
mod source;
mod spend;
mod stored_prices;
mod tab;

use std::{cell::Cell, rc::Rc, sync::Arc};

use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use loopmeter_core::Policy;
use loopmeter_cost::Overrides;
use loopmeter_report::{Share, spend::WhatIf};
use loopmeter_web::client::{Client, OnAnswer};
use loopmeter_worker::{
    Marks, Settings, WorkerRequest, decode,
    examples::Example,
    questions::{
        AnyQuestion, GetMarkedRuns, GetOverview, Inspect, Overview, Plan, Question, Shown, Tuning,
    },
};

pub use self::{
    arrival::Arrival,
    history::{Direction, History},
    link::{Link, View},
    own_files::CopyState,
    prices::OwnPrices,
    source::{Previous, Source},
    tab::RestoredTab,
};
use self::{history::Press, own_files::OwnFiles, spend::SpendChoices};
use crate::ui::Toast;

/// Controls that have not moved for this long are at rest.
const REST_MILLISECONDS: u32 = 120;

/// A policy to look at one run with, which leaves the user's own alone.
#[derive(Clone)]
pub struct TrialPolicy {
    /// How it differs, such as "Steps at 30".
    pub label: String,
    pub policy: Policy,
}

#[derive(Clone, Copy)]
pub struct App {
    pub view: RwSignal<View>,
    pub policy: RwSignal<Policy>,
    pub policy_history: History<Policy>,
    /// In force in the trace view only, until that is left or the policy is changed.
    pub trial_policy: RwSignal<Option<TrialPolicy>>,
    /// The model for steps that name none.
    pub model: RwSignal<Option<String>>,
    pub plan: RwSignal<Plan>,
    pub tuning: RwSignal<Tuning>,
    pub what_if: RwSignal<WhatIf>,
    pub spend: SpendChoices,
    /// The outcomes that the user has marked, by run.
    pub marks: RwSignal<Marks>,
    pub mark_history: History<Marks>,
    /// The indices of the loaded runs that have a mark, in order.
    pub marked_runs: RwSignal<Vec<u32>>,
    pub types_by_folder: RwSignal<bool>,
    pub prices: OwnPrices,
    pub source: RwSignal<Source>,
    /// The user's own traces that were on show before these.
    pub previous: RwSignal<Option<Previous>, LocalStorage>,
    /// The user's own files, while they are the source on show.
    pub own: RwSignal<Option<Rc<OwnFiles>>, LocalStorage>,
    /// The paste box's text, which outlives the box.
    pub pasted: RwSignal<String>,
    /// The run that the user chose, among several.
    pub run: RwSignal<Option<u32>>,
    pub inspecting: RwSignal<Option<Inspect>>,
    pub is_checking_graph: RwSignal<bool>,
    /// The graph checker's text, once the user has changed it.
    pub graph_text: RwSignal<Option<String>>,
    /// The example that a view has replaced with its own, for as long as that view is on show.
    displaced: StoredValue<Option<Example>>,
    /// The share read, from the start of a load until its result shows.
    pub progress: RwSignal<Option<f64>>,
    /// Why there is no result, when that is not the trace's fault.
    pub failure: RwSignal<Option<String>>,
    pub overview: RwSignal<Option<Arc<Overview>>>,
    pub toast: Toast,
    /// Whether the visitor has given any sign of use. What the first screen does not need waits for one.
    pub is_in_use: RwSignal<bool>,
    /// Counts loads, so that a slow one can tell that it has been overtaken.
    loads: StoredValue<u32>,
    /// Fires when the worker's traces or catalog change, so that every question is asked again.
    data: Trigger,
    client: StoredValue<Rc<Client>, LocalStorage>,
}

impl App {
    pub fn new(view: View, prices: Overrides) -> Self {
        let (policy, marks, press) = (RwSignal::default(), RwSignal::default(), Press::watch());
        let app = Self {
            view: RwSignal::new(view),
            policy,
            policy_history: History::of(policy, press),
            trial_policy: RwSignal::default(),
            is_checking_graph: RwSignal::default(),
            graph_text: RwSignal::default(),
            displaced: StoredValue::default(),
            model: RwSignal::default(),
            plan: RwSignal::default(),
            tuning: RwSignal::default(),
            what_if: RwSignal::default(),
            spend: SpendChoices::new(),
            marks,
            mark_history: History::of(marks, press),
            marked_runs: RwSignal::default(),
            types_by_folder: RwSignal::default(),
            prices: OwnPrices::new(prices),
            source: RwSignal::default(),
            previous: RwSignal::new_local(None),
            own: RwSignal::new_local(None),
            pasted: RwSignal::default(),
            run: RwSignal::default(),
            inspecting: RwSignal::default(),
            progress: RwSignal::default(),
            failure: RwSignal::default(),
            overview: RwSignal::default(),
            toast: Toast::new(),
            is_in_use: RwSignal::new(view != View::Trace),
            loads: StoredValue::new(0),
            data: Trigger::new(),
            client: StoredValue::new_local(Rc::default()),
        };
        app.client().start(Box::new(move |news| app.hear(news)));
        app.follow_catalog();
        app.keep_asking(
            0,
            Box::new(|| Some(GetOverview.into())),
            Rc::new(move |bytes| {
                app.overview.set(Some(Arc::new(decode(bytes))));
                app.progress.set(None);
                if let Some(own) = app.own.get_untracked() {
                    own.start_copy();
                }
            }),
        );
        let has_marks =
            move || !marks.read().is_empty() || !app.marked_runs.read_untracked().is_empty();
        app.keep_asking(
            0,
            Box::new(move || has_marks().then(|| GetMarkedRuns.into())),
            Rc::new(move |bytes| app.marked_runs.set(decode(bytes))),
        );
        Effect::new(move || {
            if app.is_in_use.get() {
                app.client().wake();
            }
        });
        app.end_previews();
        app.spend.clear_with_each(app.source);
        provide_context(app);
        app
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Part of the run on show, if there is one.
    pub fn with_shown<T>(self, part: impl FnOnce(&Shown) -> T) -> Option<T> {
        self.overview.get()?.shown.as_ref().map(part)
    }

    /// A model in the run on show that has no price.
    pub fn unpriced_model(self) -> Option<String> {
        self.with_shown(|shown| Share::first_unpriced(&shown.report.models))?
    }

    /// How many runs are loaded.
    pub fn runs(self) -> u32 {
        self.overview.get().map_or(0, |overview| overview.runs)
    }

    /// The latest answer to a question, which is asked again whenever anything behind it changes.
    pub fn ask<Q: Question>(
        self,
        question: impl Fn() -> Option<Q> + 'static,
    ) -> ReadSignal<Option<Q::Answer>> {
        self.ask_after(0, Box::new(question))
    }

    /// The same for a question that can be slow. It waits until the controls have been at rest for
    /// as long as its last answer took, so that it never holds up a drag and a quick one shows at once.
    pub fn ask_at_rest<Q: Question>(
        self,
        question: impl Fn() -> Option<Q> + 'static,
    ) -> ReadSignal<Option<Q::Answer>> {
        self.ask_after(REST_MILLISECONDS, Box::new(question))
    }

    pub fn ask_once<Q: Question>(self, question: Q, then: impl Fn(Q::Answer) + 'static) {
        let request = WorkerRequest::Ask(untrack(|| self.settings()), question.into());
        self.client().ask(
            &request,
            &(Rc::new(move |bytes: &[u8]| then(decode(bytes))) as OnAnswer),
        );
    }

    fn ask_after<Q: Question>(
        self,
        longest_pause: u32,
        question: Box<dyn Fn() -> Option<Q>>,
    ) -> ReadSignal<Option<Q::Answer>> {
        let (answer, set_answer) = signal(None);
        let on_answer = move |bytes: &[u8]| drop(set_answer.try_set(Some(decode(bytes))));
        self.keep_asking(
            longest_pause,
            Box::new(move || question().map(Into::into)),
            Rc::new(on_answer),
        );
        answer
    }

    fn keep_asking(
        self,
        longest_pause: u32,
        question: Box<dyn Fn() -> Option<AnyQuestion>>,
        on_answer: OnAnswer,
    ) {
        let pause = Rc::new(Cell::new(0));
        let on_answer: OnAnswer = Rc::new({
            let pause = pause.clone();
            move |bytes: &[u8]| {
                pause.set(self.client().answer_took().min(longest_pause));
                on_answer(bytes);
            }
        });
        // Each run drops the timer of the one before, which cancels it.
        Effect::new(move |earlier: Option<Option<Timeout>>| {
            self.data.track();
            let request = WorkerRequest::Ask(self.settings(), question()?);
            let on_answer = on_answer.clone();
            let send = move || self.client().ask(&request, &on_answer);
            if longest_pause > 0 && earlier.is_some() {
                return Some(Timeout::new(pause.get(), send));
            }
            send();
            None
        });
    }

    /// What a view showed only for a look ends when the user moves on.
    fn end_previews(self) {
        let view = Memo::new(move |_| self.view.get());
        Effect::new(move || {
            let view = view.get();
            if view != View::Trace {
                self.end_trial();
            }
            if matches!(view, View::Trace | View::Cost) {
                self.end_stand_in();
            }
        });
        Effect::new(move || {
            self.policy.track();
            self.source.track();
            self.end_trial();
        });
    }

    fn end_trial(self) {
        self.trial_policy
            .maybe_update(|trial| trial.take().is_some());
    }

    fn settings(self) -> Settings {
        let trial = (self.trial_policy.get()).filter(|_| self.view.get() == View::Trace);
        Settings {
            policy: trial.map_or_else(
                || self.policy.read().to_json(),
                |trial| trial.policy.to_json(),
            ),
            overrides: self.prices.in_force().to_json(),
            model: self.model.get(),
            run: self.run.get(),
            marks: self.marks.get(),
            types_by_folder: self.types_by_folder.get(),
        }
    }

    fn client(self) -> Rc<Client> {
        self.client.get_value()
    }
}
