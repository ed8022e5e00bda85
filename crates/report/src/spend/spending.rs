//! One run's spending, worked out in one pass over its steps.

use std::collections::BTreeMap;

use loopmeter_core::{Dollars, Timestamp};
use loopmeter_cost::Cost;
use loopmeter_import::RunInfo;

use super::{
    Attribution, CacheMiss, Fix, FixKind, Kept, Origin, Replayed, Wait, WhatIf,
    attribution::{Attributor, Sent},
    fixes::{self, Avoidable, StepCost},
    misses::MissFinder,
    reprice::Repricer,
    waits::{self, StepActivity},
    what_if::WhatIfReplayer,
};
use crate::{Bill, Pricing, Replay, Run, StepRecord, StepsPreview};

/// One run's bill by origin, and the parts of it that could be avoided.
#[derive(Clone, Debug)]
pub struct Spending {
    /// What filled the context, and what each thing cost.
    pub attribution: Attribution,
    /// The steps that paid again for a cache that was lost.
    pub misses: Vec<CacheMiss>,
    /// The stretches in which an agent only polled.
    pub waits: Vec<Wait>,
    pub(super) avoidable: Vec<Avoidable>,
    /// Each step's time.
    pub(super) times: Vec<Option<Timestamp>>,
    uses_cache: bool,
}

impl Spending {
    /// Works it out for a priced and replayed run.
    pub fn of(run: &Run, bill: &Bill, replay: &Replay, pricing: &Pricing) -> Self {
        let mut tracker = SpendingTracker::new(
            &run.info,
            &StepsPreview::of(&run.steps),
            pricing,
            Kept::Prompts,
        );
        for ((step, &usd), cost) in run.steps.iter().zip(&bill.steps).zip(&bill.costs) {
            tracker.add(step, usd, cost);
        }
        tracker.finish(bill, replay)
    }

    /// What could be avoided, dearest first. The amounts overlap, so they do not add up.
    pub fn fixes(&self) -> Vec<Fix> {
        let fixes = self.avoidable.iter().flat_map(|avoidable| {
            let steps = avoidable.steps.iter();
            Fix::of(&avoidable.kind, &mut steps.copied(), &self.times)
        });
        Fix::dearest_first(fixes.collect())
    }

    /// The dollars of each origin that has any, and always those of the three main ones.
    pub fn by_origin(&self) -> BTreeMap<Origin, f64> {
        let main = [Origin::OpeningPrompt, Origin::ToolResults, Origin::Output];
        let parts = Origin::ALL
            .into_iter()
            .zip(Origin::sums(&self.attribution.usd));
        parts
            .filter(|(origin, usd)| *usd > 0.0 || main.contains(origin))
            .collect()
    }
}

impl WhatIf {
    /// Each step of a run under these changes. One that has no list price keeps its recorded cost.
    pub fn replay(
        &self,
        run: &Run,
        bill: &Bill,
        spending: &Spending,
        pricing: &Pricing,
    ) -> Vec<Replayed> {
        let mut is_skipped = vec![false; run.steps.len()];
        for wait in &spending.waits {
            // The last poll is the one that finds the answer.
            for (place, &step) in (0..).zip(wait.polls.iter().rev()) {
                is_skipped[step as usize - 1] = place % self.poll_every.unwrap_or(1).max(1) != 0;
            }
        }
        let mut replayer = WhatIfReplayer::new(*self, spending.uses_cache);
        let (mut repricer, mut misses) =
            (Repricer::new(pricing), spending.misses.iter().peekable());
        let steps = run.steps.iter().zip(&spending.attribution.prompts);
        let replayed = steps.enumerate().map(|(index, (step, prompt))| {
            let usd = bill.steps[index];
            let Some(prompt) = prompt else {
                let usage = step.own_usage();
                return Replayed { usage, usd };
            };
            let items = &spending.attribution.items[prompt.items.clone()];
            let sent = Sent {
                index,
                step,
                usd,
                prompt,
                items,
            };
            let miss = misses.next_if(|miss| miss.step as usize == index + 1);
            if is_skipped[index] {
                replayer.skip(sent);
                return Replayed::default();
            }
            replayer.send(sent, miss.map(|miss| miss.cause), &mut repricer)
        });
        replayed.collect()
    }
}

/// Works out a [`Spending`] a step at a time.
pub(crate) struct SpendingTracker<'a> {
    attributor: Attributor<'a>,
    repricer: Repricer<'a>,
    uses_cache: bool,
    /// `None` where the trace cannot show a miss.
    miss_finder: Option<MissFinder>,
    misses: Vec<CacheMiss>,
    times: Vec<Option<Timestamp>>,
    activities: Vec<StepActivity>,
    trials: Vec<FixTrial>,
}

/// A fix whose cost is what a what-if would save.
struct FixTrial {
    fix: Avoidable,
    replayer: WhatIfReplayer,
    /// Whether the run has shown the fault that it would fix.
    applies: bool,
}

impl<'a> SpendingTracker<'a> {
    pub fn new(
        info: &'a RunInfo,
        preview: &StepsPreview,
        pricing: &Pricing<'a>,
        kept: Kept,
    ) -> Self {
        let uses_cache = preview.uses_cache;
        let trial = |kind: FixKind| FixTrial {
            replayer: WhatIfReplayer::new(kind.what_if(), uses_cache),
            applies: kind == FixKind::NoCache,
            fix: Avoidable {
                kind,
                steps: Vec::new(),
            },
        };
        let no_cache = (!uses_cache).then_some(FixKind::NoCache);
        let kinds = no_cache
            .into_iter()
            .chain([FixKind::LargeResults, FixKind::LongContext]);
        Self {
            attributor: Attributor::new(info, kept, preview.steps),
            repricer: Repricer::new(pricing),
            uses_cache,
            miss_finder: (uses_cache && !info.usage_apportioned).then(MissFinder::default),
            misses: Vec::new(),
            times: Vec::with_capacity(preview.steps),
            activities: Vec::with_capacity(preview.steps),
            trials: kinds.map(trial).collect(),
        }
    }

    /// Adds the next step, and returns its dollars as a list of parts.
    pub fn add(&mut self, step: &StepRecord, usd: Dollars, cost: &Cost) -> &[f64] {
        let index = self.times.len();
        self.times.push(step.time);
        // Where the trace records no usage, it cannot show that there was no cache.
        if step.estimated.is_some() {
            self.trials
                .retain(|trial| trial.fix.kind != FixKind::NoCache);
        }
        if let Some(prompt) = &self.attributor.add(step, cost) {
            let items = &self.attributor.attribution.items[prompt.items.clone()];
            let sent = Sent {
                index,
                step,
                usd,
                prompt,
                items,
            };
            let miss =
                (self.miss_finder.as_mut()).and_then(|finder| finder.add(sent, &mut self.repricer));
            for trial in &mut self.trials {
                let replayed =
                    trial
                        .replayer
                        .send(sent, miss.map(|miss| miss.cause), &mut self.repricer);
                trial.add(sent, replayed.usd);
            }
            self.misses.extend(miss);
            self.activities.push(StepActivity::of(sent));
        }
        &self.attributor.step_usd
    }

    pub fn finish(self, bill: &Bill, replay: &Replay) -> Spending {
        let attribution = self.attributor.finish();
        let waits = waits::find(&self.activities, &self.times, bill, replay);
        let once = |step: u32, usd, cause| StepCost {
            index: step - 1,
            usd,
            count: 1,
            cause,
        };
        let misses = self
            .misses
            .iter()
            .map(|miss| once(miss.step, miss.usd, Some(miss.cause)));
        let polls = waits.iter().flat_map(|wait| &wait.polls[1..]);
        let polls = polls.map(|&step| once(step, bill.steps[step as usize - 1], None));
        let mut avoidable = fixes::loops(bill, replay);
        for (kind, steps) in [
            (FixKind::CacheMisses, misses.collect()),
            (FixKind::Polling, polls.collect()),
        ] {
            avoidable.push(Avoidable { kind, steps });
        }
        let saves = |trial: &FixTrial| {
            let savings = trial.fix.steps.iter().map(|step| step.usd.lower_bound());
            trial.applies && savings.sum::<f64>() > 0.0
        };
        avoidable.extend(self.trials.into_iter().filter(saves).map(|trial| trial.fix));
        Spending {
            attribution,
            misses: self.misses,
            waits,
            avoidable,
            times: self.times,
            uses_cache: self.uses_cache,
        }
    }
}

impl FixTrial {
    fn add(&mut self, sent: Sent, replayed: Dollars) {
        let mut large_results = 0;
        match self.fix.kind {
            FixKind::LargeResults => {
                let cap = f64::from(WhatIf::USUAL_RESULT_CAP);
                large_results = sent.results().filter(|&tokens| tokens > cap).count();
                self.applies |= large_results > 0;
            }
            _ => self.applies |= sent.prompt.tokens > f64::from(WhatIf::USUAL_COMPACT_AT),
        }
        // A step can cost more than it did, as when it pays for a summary.
        let saving = sent.usd.lower_bound() - replayed.lower_bound();
        if saving != 0.0 {
            self.fix.steps.push(StepCost {
                index: sent.index as u32,
                usd: saving.into(),
                count: u16::try_from(large_results).unwrap_or(u16::MAX),
                cause: None,
            });
        }
    }
}
