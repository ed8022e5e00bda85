//! What the reader has chosen, and what follows from it.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use loopmeter_cost::forecast::{THRESHOLDS, Workload};
use loopmeter_web::{controls::threshold_position, handover::FROM_WIDGET, link::write_link};
use loopmeter_worker::{
    examples::WIDGET_PAIRS,
    questions::{Outline, Outlook, Plan, Threshold},
};
use web_sys::File;

use crate::{
    pricing::{self, MonthPricer},
    settings::{Part, Published},
};

/// A trace that the reader pasted.
#[derive(Clone)]
pub struct Pasted {
    pub file: File,
    pub outline: Arc<Outline>,
}

/// All that "Start again" puts back.
#[derive(Clone, PartialEq)]
struct Choices {
    pair: usize,
    plan: Plan,
}

#[derive(Clone, Copy)]
pub struct Widget {
    pub published: StoredValue<Published>,
    /// The outlines of [`WIDGET_PAIRS`], in order.
    examples: StoredValue<Vec<[Arc<Outline>; 2]>>,
    pub part: RwSignal<Part>,
    /// An index into [`WIDGET_PAIRS`].
    pub pair: RwSignal<usize>,
    pub pasted: RwSignal<Option<Pasted>, LocalStorage>,
    pub is_pasting: RwSignal<bool>,
    /// The month's settings. Its threshold holds in all three parts.
    pub plan: RwSignal<Plan>,
    /// The latest pricing of the plan, or why there is none; `None` until what that needs has arrived.
    month: Memo<Option<Result<Arc<Outlook>, String>>>,
}

impl Widget {
    pub fn new(published: Published, examples: Vec<[Arc<Outline>; 2]>) -> Self {
        let mut widget = Self {
            part: RwSignal::new(published.part),
            pair: RwSignal::new(published.pair),
            published: StoredValue::new(published),
            examples: StoredValue::new(examples),
            pasted: RwSignal::new_local(None),
            is_pasting: RwSignal::default(),
            plan: RwSignal::default(),
            month: Memo::new(|_| None),
        };
        widget.start_again();
        // Each pricer is fetched when a plan first needs it.
        let by_sums = fetched_once(pricing::by_sums);
        let by_catalog =
            fetched_once(move || pricing::by_catalog(widget.published.read_value().prices.clone()));
        widget.month = Memo::new(move |_| {
            let plan = widget.plan.get();
            let first_model = widget
                .follows_run()
                .then(|| widget.stuck_run().model.clone());
            let pricer = if plan.figures.is_some() {
                by_sums()
            } else {
                by_catalog()
            };
            Some(pricer?(plan, first_model.flatten()).map(Arc::new))
        });
        provide_context(widget);
        widget
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn outlook(self) -> Option<Arc<Outlook>> {
        self.month.get()?.ok()
    }

    /// Why the month cannot be priced.
    pub fn failure(self) -> Option<String> {
        self.month.get()?.err()
    }

    /// Whether the month is of the run on show, and not of the publisher's own work.
    pub fn follows_run(self) -> bool {
        self.published.read_value().plan.is_none() || self.pasted.read().is_some()
    }

    /// Goes back to the publisher's settings.
    pub fn start_again(self) {
        let Choices { pair, plan } = self.first_choices();
        self.part.set(self.published.read_value().part);
        self.pair.set(pair);
        self.plan.set(plan);
        self.pasted.set(None);
        self.is_pasting.set(false);
    }

    /// Whether the reader has changed anything but the part on show.
    pub fn is_changed(self) -> bool {
        let (pair, plan) = (self.pair.get(), self.plan.get());
        self.pasted.read().is_some() || (Choices { pair, plan }) != self.first_choices()
    }

    fn first_choices(self) -> Choices {
        let Published { pair, plan, .. } = self.published.get_value();
        let of_example = || Plan {
            workload: self.examples.read_value()[pair][0].workload,
            ..Plan::default()
        };
        Choices {
            pair,
            plan: plan.unwrap_or_else(of_example),
        }
    }

    pub fn show_example(self, pair: usize) {
        self.pair.set(pair);
        self.show(None);
    }

    /// Shows a pasted trace, or else the example. The month follows, but for the reader's threshold and volume.
    pub fn show(self, pasted: Option<Pasted>) {
        let had_own = self
            .pasted
            .try_update(|old| std::mem::replace(old, pasted).is_some());
        self.is_pasting.set(false);
        let old = self.plan.get_untracked();
        let new = match untrack(|| self.follows_run()) {
            true => {
                let run = untrack(|| self.stuck_run());
                let runs_per_month = old.workload.runs_per_month;
                Plan {
                    workload: Workload {
                        runs_per_month,
                        ..run.workload
                    },
                    from_runs: run.sums.is_some(),
                    runs_per_month: run.sums.as_ref().map(|_| runs_per_month),
                    figures: run.sums.clone(),
                    ..Plan::default()
                }
            }
            false if had_own == Some(true) => self.first_choices().plan,
            false => return,
        };
        self.plan.set(Plan {
            stop_after: None,
            ..new
        });
        old.stop_after
            .into_iter()
            .for_each(|repeats| self.set_repeats(repeats));
    }

    pub fn stuck_run(self) -> Arc<Outline> {
        let pasted = self.pasted.get().map(|pasted| pasted.outline);
        pasted.unwrap_or_else(|| self.examples.read_value()[self.pair.get()][0].clone())
    }

    pub fn healthy_run(self) -> Arc<Outline> {
        self.examples.read_value()[self.pair.get()][1].clone()
    }

    pub fn repeats(self) -> Option<u32> {
        self.plan.read().stop_after
    }

    /// Sums hold only the slider's own thresholds, so with them any other becomes the next of those.
    pub fn set_repeats(self, repeats: u32) {
        let repeats = match self.plan.read_untracked().figures {
            Some(_) => THRESHOLDS[threshold_position(Some(repeats))],
            None => repeats,
        };
        if self.plan.read_untracked().stop_after != Some(repeats) {
            self.plan.write().stop_after = Some(repeats);
        }
    }

    /// What the chosen threshold does to a run.
    pub fn threshold(self, run: &Outline) -> Threshold {
        run.under(self.repeats())
    }

    /// The address at which the full page shows the same.
    pub fn page_link(self) -> String {
        let text = |text: &str| Some(text.to_owned());
        let part = self.part.get();
        if part == Part::Month {
            let mut plan = self.plan.get();
            if let Some(outlook) = self
                .outlook()
                .filter(|_| self.follows_run() && plan.figures.is_none())
            {
                let rows = outlook.projection.rows.iter();
                plan.models = Some(rows.map(|row| row.model.id.clone()).collect());
            }
            return page(&[
                ("view", text("cost")),
                ("plan", serde_json::to_string(&plan).ok()),
                ("prices", self.published.read_value().prices.clone()),
            ]);
        }
        let run = match self.pasted.get() {
            Some(_) if part == Part::Stuck => FROM_WIDGET,
            _ => ("example", WIDGET_PAIRS[self.pair.get()][part as usize]),
        };
        let sensitivity = self.threshold(&self.stuck_run()).sensitivity;
        page(&[
            ("view", text("trace")),
            (run.0, text(run.1)),
            (
                "policy",
                Some(format!(r#"{{"sensitivity":{sensitivity}}}"#)),
            ),
        ])
    }
}

/// Gives the pricer once it has arrived. The first call starts to fetch it.
fn fetched_once<F: Future<Output = MonthPricer> + 'static>(
    fetch: impl Fn() -> F + Send + Sync,
) -> impl Fn() -> Option<MonthPricer> + Send + Sync {
    let (pricer, is_started) = (RwSignal::new(None), StoredValue::new(false));
    move || {
        if !std::mem::replace(&mut *is_started.write_value(), true) {
            let fetching = fetch();
            spawn_local(async move { pricer.set(Some(fetching.await)) });
        }
        pricer.get()
    }
}

fn page(parts: &[(&str, Option<String>)]) -> String {
    format!("index.html#{}", write_link(parts))
}
