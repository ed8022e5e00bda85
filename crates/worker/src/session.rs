//! The loaded traces and what has been worked out from them. A change redoes only what it affects.

use std::cell::OnceCell;

use chrono::NaiveDate;
use loopmeter_core::{Decision, Dollars, Policy, Timestamp};
use loopmeter_cost::{Catalog, Overrides, forecast::Sample};
use loopmeter_report::{
    Bill, Pricing, Replay, Traces,
    spend::{Ledger, Spending, WhatIf},
};
use loopmeter_tune::{Sampler, Trial};

use crate::{
    Settings,
    marks::run_key,
    view::{Analysed, RowIndex},
};

/// Answers the page's requests.
#[derive(Default)]
pub struct Session {
    pub(crate) traces: Traces,
    /// The catalog as published.
    pub(crate) listed: Catalog,
    /// The catalog with the user's prices.
    pub(crate) catalog: Catalog,
    pub(crate) catalog_error: Option<String>,
    pub(crate) overrides_error: Option<String>,
    pub(crate) overrides: Overrides,
    pub(crate) policy: Policy,
    /// The date for steps that have none, and for forecasts.
    pub(crate) today: Timestamp,
    pub(crate) row_index: Option<RowIndex>,
    /// `None` when everything must be worked out again.
    settings: Option<Settings>,
    bills: Vec<Bill>,
    /// A run's readings, repeats and waste hold for any limits, so a change of limits redoes only the
    /// replay of the run on show. The other runs' stops come from their trials.
    replays: Vec<Replay>,
    stop_steps: OnceCell<Vec<Option<u32>>>,
    /// Each is worked out when it is first needed.
    spendings: Vec<OnceCell<Spending>>,
    ledger: OnceCell<Ledger>,
    /// The minutes by which the user's clock is behind UTC at a time; `None` for UTC.
    zone: Option<fn(Timestamp) -> f64>,
    sample: OnceCell<Sample>,
    /// What the sample adds to each step that records no usage.
    prompt_tokens: Option<u64>,
    trials: OnceCell<Vec<Trial>>,
    run_keys: OnceCell<Vec<String>>,
    /// The task types that the traces themselves give.
    own_task_types: Vec<Option<String>>,
    /// Chosen once for a set of traces, so that a slider never swaps the run on show.
    worst_run: OnceCell<usize>,
}

impl Session {
    /// A session whose days are those of a zone, given as its minutes behind UTC at any time.
    pub fn in_zone(zone: fn(Timestamp) -> f64) -> Self {
        Self {
            zone: Some(zone),
            ..Self::default()
        }
    }

    /// Replaces the traces.
    #[inline(never)]
    pub fn load(&mut self, traces: Traces) {
        self.run_keys.take();
        self.own_task_types = traces
            .runs
            .iter()
            .map(|run| run.info.task_type.clone())
            .collect();
        (self.traces, self.settings, self.worst_run) = (traces, None, OnceCell::new());
    }

    /// Takes the catalog's text or why there is none, and today's date.
    pub(crate) fn set_catalog(&mut self, text: Result<String, String>, today: Timestamp) {
        let catalog = text.and_then(|text| {
            Catalog::from_json(&text)
                .map_err(|error| format!("the model catalog is invalid: {error}"))
        });
        self.catalog_error = catalog.as_ref().err().cloned();
        (self.listed, self.today, self.settings) = (catalog.unwrap_or_default(), today, None);
    }

    /// Brings prices and decisions up to date with these settings.
    pub(crate) fn configure(&mut self, new: Settings) {
        let old = self.settings.take();
        let kept = |part: fn(&Settings, &Settings) -> bool| {
            old.as_ref().is_some_and(|old| part(old, &new))
        };
        // The runs whose replays no longer hold.
        let mut is_stale = vec![old.is_none(); self.traces.runs.len()];
        if old.is_none() {
            self.bills.clear();
            self.replays.clear();
        }
        let reprice = !kept(|a, b| (&a.overrides, &a.model) == (&b.overrides, &b.model));
        if reprice {
            self.reprice(&new, &mut is_stale);
        }
        if !kept(|a, b| a.types_by_folder == b.types_by_folder) {
            for (run, own) in self.traces.runs.iter_mut().zip(&self.own_task_types) {
                run.info.task_type = own
                    .clone()
                    .or_else(|| run.info.folder().filter(|_| new.types_by_folder));
            }
            self.ledger.take();
            self.trials.take();
        }
        if !kept(|a, b| a.policy == b.policy) {
            let policy =
                Policy::from_json(&new.policy).expect("the page sends only valid policies");
            if !policy.has_same_readings(&self.policy) {
                is_stale.fill(true);
            }
            self.policy = policy;
        }
        for index in (0..is_stale.len()).filter(|&index| is_stale[index]) {
            self.replay(index);
            self.trials.take();
        }
        if reprice || !kept(|a, b| a.marks == b.marks) {
            self.trials.take();
        }
        if self.trials.get().is_none() || !kept(|a, b| a.policy == b.policy) {
            self.sample.take();
            self.stop_steps.take();
        }
        let is_changed = !kept(PartialEq::eq);
        self.settings = Some(new);
        if is_changed {
            self.row_index = None;
            self.apply_limits_to_shown();
        }
    }

    /// Redoes the bills, and marks the runs whose steps now cost something else.
    fn reprice(&mut self, settings: &Settings, is_stale: &mut [bool]) {
        self.overrides = Overrides::from_json(&settings.overrides).unwrap_or_default();
        let catalog = self.listed.with_overrides(&self.overrides);
        self.overrides_error = catalog
            .as_ref()
            .err()
            .map(|error| format!("your own prices are not used: {error}"));
        self.catalog = catalog.unwrap_or_else(|_| self.listed.clone());
        let pricing = Pricing {
            catalog: &self.catalog,
            model: settings.model.as_deref(),
            today: self.today,
        };
        let bills = Vec::from_iter(self.traces.runs.iter().map(|run| Bill::of(run, &pricing)));
        for ((old, new), is_stale) in self.bills.iter().zip(&bills).zip(is_stale) {
            *is_stale |= old.steps != new.steps;
        }
        self.spendings = vec![OnceCell::new(); bills.len()];
        self.bills = bills;
        self.ledger.take();
    }

    /// A run's spending is kept while the same steps repeat.
    fn replay(&mut self, index: usize) {
        let new = Replay::of(&self.traces.runs[index], &self.bills[index], &self.policy);
        let Some(old) = self.replays.get_mut(index) else {
            return self.replays.push(new);
        };
        let repeated = |decision: &Decision| {
            decision
                .repeat
                .map(|repeat| (repeat.of, repeat.reason, repeat.waits))
        };
        let is_same = (old.decisions.iter().map(repeated)).eq(new.decisions.iter().map(repeated));
        if old.waste != new.waste || !is_same {
            self.spendings[index].take();
            self.ledger.take();
        }
        *old = new;
    }

    fn apply_limits_to_shown(&mut self) {
        let Some(Analysed { run, bill, replay }) = self.shown() else {
            return;
        };
        let model = run.model().or(bill.assumed_model.as_deref());
        if replay.rules != self.policy.rules(run.info.task_type.as_deref(), model) {
            self.replay(self.shown_index());
        }
    }

    /// The step at which the policy stops each run.
    pub(crate) fn stop_steps(&self) -> &[Option<u32>] {
        self.stop_steps.get_or_init(|| {
            let stop_step = |trial: &Trial| Some(trial.stop(&self.policy)?.step);
            self.trials().iter().map(stop_step).collect()
        })
    }

    fn pricing(&self) -> Pricing<'_> {
        Pricing {
            catalog: &self.catalog,
            model: (self.settings.as_ref()).and_then(|settings| settings.model.as_deref()),
            today: self.today,
        }
    }

    pub(crate) fn day_of(&self, time: Timestamp) -> NaiveDate {
        let behind = self.zone.map_or(0.0, |zone| zone(time) * 60_000.0);
        Timestamp(time.0.saturating_sub(behind as i64))
            .to_utc()
            .date_naive()
    }

    pub(crate) fn spending(&self, index: usize) -> &Spending {
        let (run, bill) = (&self.traces.runs[index], &self.bills[index]);
        self.spendings[index]
            .get_or_init(|| Spending::of(run, bill, &self.replays[index], &self.pricing()))
    }

    /// The cost of each of a run's steps under a what-if.
    pub(crate) fn costs_if(&self, index: usize, what_if: WhatIf) -> Vec<Dollars> {
        let (run, bill) = (&self.traces.runs[index], &self.bills[index]);
        let steps = what_if.replay(run, bill, self.spending(index), &self.pricing());
        steps.iter().map(|step| step.usd).collect()
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        self.ledger.get_or_init(|| {
            let mut ledger = Ledger::default();
            for (index, each) in self.runs().enumerate() {
                ledger.add(each.run, each.bill, self.spending(index), &|time| {
                    self.day_of(time)
                });
            }
            ledger
        })
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = Analysed<'_>> {
        let runs = self.traces.runs.iter().zip(&self.bills).zip(&self.replays);
        runs.map(|((run, bill), replay)| Analysed { run, bill, replay })
    }

    /// The runs' indices, from the one that most needs a look.
    pub(crate) fn worst_first(&self) -> Vec<usize> {
        let rank = |(Analysed { bill, replay, .. }, stop): (_, &Option<u32>)| {
            let wasted = replay.waste.usd.lower_bound();
            std::cmp::Reverse((
                stop.is_some(),
                (wasted * 1e6) as u64,
                replay.waste.loops,
                (bill.total().lower_bound() * 1e6) as u64,
            ))
        };
        let mut order: Vec<_> = self
            .runs()
            .zip(self.stop_steps())
            .map(rank)
            .zip(0..)
            .collect();
        order.sort_unstable();
        order.into_iter().map(|(_, index)| index).collect()
    }

    pub(crate) fn shown_index(&self) -> usize {
        let worst = *self
            .worst_run
            .get_or_init(|| self.worst_first().first().copied().unwrap_or(0));
        let chosen = self.settings.as_ref().and_then(|settings| settings.run);
        chosen
            .map(|run| run as usize)
            .filter(|&run| run < self.replays.len())
            .unwrap_or(worst)
    }

    /// The run on show.
    pub(crate) fn shown(&self) -> Option<Analysed<'_>> {
        self.runs().nth(self.shown_index())
    }

    pub(crate) fn run_keys(&self) -> &[String] {
        self.run_keys
            .get_or_init(|| self.traces.runs.iter().map(run_key).collect())
    }

    /// The index of each run that the user has marked, and whether as good.
    pub(crate) fn marked_runs(&self) -> impl Iterator<Item = (usize, bool)> {
        let marks = self.settings.iter().map(|settings| &settings.marks);
        marks.filter(|marks| !marks.is_empty()).flat_map(|marks| {
            let keys = self.run_keys().iter().enumerate();
            keys.filter_map(|(run, key)| Some((run, *marks.get(key)?)))
        })
    }

    pub(crate) fn trials(&self) -> &[Trial] {
        self.trials.get_or_init(|| {
            let mut trials: Vec<_> = self
                .runs()
                .map(|each| Trial::new(each.run, each.bill, each.replay))
                .collect();
            for (run, success) in self.marked_runs() {
                trials[run].success = Some(success);
            }
            trials
        })
    }

    pub(crate) fn set_prompt_tokens(&mut self, tokens: Option<u64>) {
        if std::mem::replace(&mut self.prompt_tokens, tokens) != tokens {
            self.sample.take();
        }
    }

    pub(crate) fn sample(&self) -> &Sample {
        self.sample.get_or_init(|| {
            Sampler::new(&self.policy, self.pricing(), self.prompt_tokens)
                .sample(self.runs().zip(self.trials()), |sampler, (each, trial)| {
                    sampler.run(each.run, each.bill, each.replay, trial)
                })
        })
    }
}
