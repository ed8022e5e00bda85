//! Sums up a run. One pass over its steps does it all, so they need not be in memory together.

use chrono::NaiveDate;
use loopmeter_core::{Dollars, Policy, Spend, Timestamp};

use crate::{
    Bill, CollectedStep, Pricing, Replay, Replayer, Report, Run, StepRecord, StepsPreview, Traces,
    Verdict,
    bill::Biller,
    caveats::caveats,
    collect::Estimators,
    sentences,
    spend::{CacheMisses, Kept, LedgerRun, LedgerWriter, Spending, SpendingTracker},
};

/// How to sum up runs.
#[derive(Clone, Copy)]
pub struct SummaryOptions<'a> {
    /// Where prices come from.
    pub pricing: Pricing<'a>,
    /// The guard's settings.
    pub policy: &'a Policy,
    /// Whether to follow the cost of each thing in the context, which takes memory for each.
    pub follows_items: bool,
    /// Gives the date of a time in the user's zone; `None` when no ledger is wanted.
    pub day_of: Option<fn(Timestamp) -> NaiveDate>,
}

/// What there is to say of a run as a whole.
pub struct RunAnalysis {
    /// Its totals and findings.
    pub report: Report,
    /// Where its money went. It has items only if they were followed.
    pub spending: Spending,
    /// Its part of a ledger, if one was wanted.
    pub ledger: Option<LedgerRun>,
}

impl RunAnalysis {
    /// Sums up a run that holds its steps.
    pub fn of(run: &Run, options: &SummaryOptions) -> Self {
        let (mut accountant, mut replayer) =
            Accountant::start(run, &StepsPreview::of(&run.steps), options);
        for step in &run.steps {
            replayer.add(&step.fingerprint, accountant.add_estimated(step));
        }
        accountant.finish(replayer)
    }
}

/// Prices and attributes a run a step at a time. Each step then goes to a [`Replayer`], which may
/// be on another thread.
pub struct Accountant<'a> {
    run: &'a Run,
    request: Option<String>,
    estimators: Estimators,
    biller: Biller<'a>,
    tracker: SpendingTracker<'a>,
    ledger: Option<LedgerWriter<'a>>,
}

impl<'a> Accountant<'a> {
    /// Whether a run can be summed up from its steps as they were collected. Steps from several
    /// files must be sorted first, and a cost that a file states is shared among all of them.
    pub fn can_stream(run: &Run) -> bool {
        run.info.files.len() <= 1 && run.info.stated_cost_usd.is_none()
    }

    /// Starts on a run, which need not hold its steps if it [can be streamed](Self::can_stream).
    pub fn start(
        run: &'a Run,
        preview: &StepsPreview,
        options: &SummaryOptions<'a>,
    ) -> (Self, Replayer) {
        let pricing = &options.pricing;
        let stand_in = Some(pricing.stand_in()).filter(|model| !model.is_empty());
        let kept = if options.follows_items {
            Kept::Items
        } else {
            Kept::Sums
        };
        let accountant = Self {
            run,
            request: run.request.clone(),
            estimators: Estimators::default(),
            biller: Biller::new(run, pricing, preview.steps),
            tracker: SpendingTracker::new(&run.info, preview, pricing, kept),
            ledger: (options.day_of)
                .map(|day_of| LedgerWriter::new(&run.info, preview, stand_in, Box::new(day_of))),
        };
        let model = preview.first_model.as_deref().or(stand_in);
        (accountant, Replayer::new(&run.info, model, options.policy))
    }

    /// Adds the next step, and returns what it used.
    pub fn add(&mut self, step: &mut CollectedStep) -> Spend {
        self.request = self.request.take().or(step.request.take());
        self.estimators.fill_in(&mut step.record);
        self.add_estimated(&step.record)
    }

    fn add_estimated(&mut self, step: &StepRecord) -> Spend {
        let (usd, cost) = self.biller.add(step);
        let parts = self.tracker.add(step, usd, &cost);
        if let Some(ledger) = &mut self.ledger {
            ledger.add(step, usd, parts);
        }
        let tokens = step.usage().total();
        Spend { usd, tokens }
    }

    /// Ends the run, given the replayer that has had the same steps.
    pub fn finish(self, replayer: Replayer) -> RunAnalysis {
        let (bill, replay) = (self.biller.finish(), replayer.finish());
        let spending = self.tracker.finish(&bill, &replay);
        RunAnalysis {
            report: Report::new(self.run, &bill, &replay).with_spending(&spending),
            ledger: (self.ledger).map(|ledger| ledger.finish(self.request, &bill, &spending)),
            spending,
        }
    }
}

impl Traces {
    /// Prices and replays each run.
    pub fn reports<'a>(
        &'a self,
        pricing: &'a Pricing,
        policy: &'a Policy,
    ) -> impl Iterator<Item = Report> + 'a {
        let options = SummaryOptions {
            pricing: *pricing,
            policy,
            follows_items: false,
            day_of: None,
        };
        self.runs
            .iter()
            .map(move |run| RunAnalysis::of(run, &options).report)
    }
}

impl Report {
    /// Sums up a priced and replayed run.
    pub fn new(run: &Run, bill: &Bill, replay: &Replay) -> Self {
        let counts = bill.counts;
        let stop = replay.stop();
        let steps = bill.steps.len() as u32;
        let stop_step = stop.map_or(steps, |stop| stop.step);
        let loop_end = stop.map_or(steps, |stop| replay.loop_end(stop.step));
        let total = bill.total();
        // Where nothing has a price, no figure is given in dollars, not even that of no steps.
        let part = |usd: Dollars| match total.known() {
            None if usd.is_zero() => Dollars::UNKNOWN,
            _ => usd,
        };
        let mut report = Self {
            id: run.info.id.clone(),
            format: run.info.format.clone(),
            file: run.info.files.first().cloned(),
            project: run.info.project.clone(),
            started: counts.times.map(|(first, _)| first.to_utc()),
            ended: counts.times.map(|(_, last)| last.to_utc()),
            spent_on: None,
            cache_misses: CacheMisses::default(),
            fixes: Vec::new(),
            task_type: run.info.task_type.clone(),
            success: run.info.success,
            steps,
            tool_calls: counts.tool_calls,
            tasks: replay.tasks,
            seconds: counts.times.map(|(first, last)| last.seconds_since(first)),
            tokens: counts.recorded,
            estimated_tokens: counts.estimated,
            cost_usd: total,
            unpriced_steps: total.unpriced_steps(),
            cost_by_kind: bill.cost,
            models: bill.models.clone(),
            agents: bill.agents.clone(),
            assumed_model: bill.assumed_model.clone(),
            custom_priced: bill.custom_priced.clone(),
            wasted_usd: part(replay.waste.usd),
            saved_usd: part(bill.between(stop_step, loop_end)),
            cut_usd: part(bill.between(loop_end, steps)),
            stop_step: stop.map(|stop| stop.step),
            stop_gauge: stop.and_then(|stop| stop.gauge),
            verdict: Verdict::default(),
            findings: replay.findings.clone(),
            problems: run.problems.clone(),
            caveats: Vec::new(),
        };
        report.verdict = sentences::verdict(&report, &run.info, replay.waste, loop_end);
        report.caveats = caveats(&report, run, bill);
        report
    }

    /// Adds where the money went. A run with no loop then leads with that.
    pub fn with_spending(mut self, spending: &Spending) -> Self {
        self.spent_on = self.cost_usd.known().map(|_| spending.by_origin());
        self.cache_misses = CacheMisses::of(&spending.misses);
        self.fixes = spending.fixes();
        if let Some(headline) = sentences::spending_headline(&self) {
            self.verdict.headline = headline;
        }
        self
    }
}
