//! Real runs, reduced once to sums that are quick to price on any model.

use std::collections::{BTreeMap, BTreeSet};

use loopmeter_core::{
    Dollars, Summed, Timestamp, Usage,
    format::{amount, counted, part_of},
};

use super::{
    RunDates, Workload,
    day_prices::CallSums,
    sizes::{CallsBySize, Sizes},
    spread::CostSpread,
    thresholds_with,
};
use crate::{Catalog, Model, price::Tokens};

const ASSUMED_LOOP_RATE: f64 = 0.05;

/// One step of a [`SampleRun`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampleStep {
    /// Its tokens, recorded or estimated.
    pub usage: Usage,
    /// A number that is the same for the steps of one agent.
    pub agent: u32,
    /// Whether it repeated an earlier step as part of a loop.
    pub wasted: bool,
    /// What it cost at its own model and on its own terms.
    pub usd: Dollars,
    /// Set where it is a sum of many requests.
    pub summed: Option<Summed>,
}

/// Where one threshold stops a run, and what comes of that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampleStop {
    /// The last step taken, from 1.
    pub step: u32,
    /// The last step whose cost is saved. Any later ones are work that must still be done.
    pub saves_until: u32,
    /// Whether the run was good, so that it has to be run again.
    pub is_wrong: bool,
}

/// One run of a [`Sample`]. It counts as looping when any step was wasted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SampleRun {
    /// The model that counted its tokens; `None` when they were estimated.
    pub model: Option<String>,
    /// The dollars of each model that made its calls.
    pub spent: Vec<(String, f64)>,
    /// Those of them that have no price.
    pub unpriced_models: Vec<String>,
    /// The model that stood in where a step named none.
    pub assumed_model: Option<String>,
    /// The times of its first and last steps, where it records any.
    pub period: Option<(Timestamp, Timestamp)>,
    /// Whether it is a console's export, and no agent's run.
    pub is_export: bool,
    /// Whether the input tokens of any step are estimated from its text.
    pub is_estimated: bool,
    /// Whether a tier, a kind of token or the like made any step cost other than its plain tokens do.
    pub has_special_rates: bool,
    /// Whether it succeeded, where that is known.
    pub success: Option<bool>,
    /// Its stop under each of [`thresholds_with`] the sample's own.
    pub stops: Vec<Option<SampleStop>>,
    /// Its steps, in order.
    pub steps: Vec<SampleStep>,
}

/// Steps that every threshold treats alike. Each mask has a bit for each threshold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StepClass {
    pub in_looping_run: bool,
    pub wasted: bool,
    pub after_stop: u16,
    pub saved: u16,
    pub rerun: u16,
}

impl StepClass {
    fn add_stops(&mut self, step: u32, stops: &[Option<SampleStop>]) {
        for (bit, stop) in (0..u16::BITS).zip(stops) {
            let Some(stop) = stop else { continue };
            let is_after = step > stop.step;
            self.after_stop |= u16::from(is_after) << bit;
            self.saved |= u16::from(is_after && step <= stop.saves_until) << bit;
            self.rerun |= u16::from(!is_after && stop.is_wrong) << bit;
        }
    }
}

/// Measured runs. Building it takes one pass; its size does not grow with the number of steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    pub(super) healthy: CostSpread,
    pub(super) looping: CostSpread,
    /// The threshold of the policy in force.
    pub(super) stop_after: u32,
    /// Each class's calls, and what they cost as recorded.
    pub(super) classes: Vec<(StepClass, Sizes, f64)>,
    /// For each threshold, the good runs that it stops among the healthy and among the looping.
    pub(super) good_stopped: Vec<[u32; 2]>,
    /// The tokens that each model counted.
    pub(super) sources: BTreeMap<Option<String>, f64>,
    pub(super) recorded: Dollars,
    pub(super) estimated_runs: u32,
    pub(super) prompt_tokens: Option<u64>,
    pub(super) labelled_runs: u32,
    pub(super) successes: u32,
    /// What the steps that record no tokens cost.
    pub(super) usd_without_tokens: f64,
    pub(super) dates: RunDates,
    is_export: bool,
    /// The cost of exports that came with traces, and are left out.
    exports_left_out: Option<Dollars>,
    unpriced_models: BTreeSet<String>,
    assumed_model: Option<String>,
    spent: BTreeMap<String, f64>,
    special_runs: u32,
    shape: TypicalRunSums,
}

/// Sums from which to describe a typical run.
#[derive(Clone, Debug, Default, PartialEq)]
struct TypicalRunSums {
    all: CallSums,
    wasted_steps: f64,
    agents: f64,
    first_prompts: f64,
    growth: f64,
    growing_steps: f64,
}

impl Sample {
    /// Sums up runs, taking one at a time. Runs with no steps are left out, and so are
    /// exports that come with traces, since they may count the same calls.
    ///
    /// `stop_after` is the threshold of the policy in force. `prompt_tokens` is what the caller
    /// has added to each estimated step for its prompt and tools, if that size is known.
    pub fn new(
        runs: impl IntoIterator<Item = SampleRun>,
        stop_after: u32,
        prompt_tokens: Option<u64>,
    ) -> Self {
        let empty = Self {
            stop_after,
            prompt_tokens,
            good_stopped: vec![[0; 2]; thresholds_with(Some(stop_after)).len()],
            ..Self::default()
        };
        let (mut traces, mut exports) =
            ((empty.clone(), BTreeMap::new()), (empty, BTreeMap::new()));
        for run in runs.into_iter().filter(|run| !run.steps.is_empty()) {
            let (sample, tallies) = if run.is_export {
                &mut exports
            } else {
                &mut traces
            };
            sample.add(run, tallies);
        }
        traces.0.exports_left_out = exports.0.is_export.then_some(exports.0.recorded);
        let (mut sample, tallies) = if traces.0.runs() > 0 || exports.0.runs() == 0 {
            traces
        } else {
            exports
        };
        let classes = tallies.into_iter();
        sample.classes =
            Vec::from_iter(classes.map(|(class, (tally, usd))| (class, tally.into(), usd)));
        sample
    }

    /// The days from an export's first row to its last; `None` for traces.
    pub fn export_days(&self) -> Option<u32> {
        self.dates.days().filter(|_| self.is_export)
    }

    fn add(&mut self, run: SampleRun, tallies: &mut BTreeMap<StepClass, (CallsBySize, f64)>) {
        let loops = run.steps.iter().any(|step| step.wasted);
        let mut total = CallSums::default();
        let mut prompts = BTreeMap::new();
        for (number, (step, call)) in (1..).zip(
            run.steps
                .iter()
                .zip(with_writes(&run.steps, !run.is_export)),
        ) {
            let mut class = StepClass {
                in_looping_run: loops,
                wasted: step.wasted,
                ..StepClass::default()
            };
            class.add_stops(number, &run.stops);
            let (tally, usd) = tallies.entry(class).or_default();
            tally.add(
                &call,
                step.summed
                    .map_or(call.tokens.input(), Summed::prompt_tokens),
            );
            if step.usage.total() == 0 {
                self.usd_without_tokens += step.usd.lower_bound();
            }
            *usd += step.usd.lower_bound();
            self.recorded += step.usd;
            let previous_prompt = prompts.insert(step.agent, call.tokens.input());
            self.shape.add(&call, previous_prompt, step.wasted);
            total.add(&call, 1.0);
        }
        if loops {
            &mut self.looping
        } else {
            &mut self.healthy
        }
        .add(&total.tokens);
        for (counts, stop) in self.good_stopped.iter_mut().zip(&run.stops) {
            counts[usize::from(loops)] += u32::from(stop.is_some_and(|stop| stop.is_wrong));
        }
        for (model, usd) in run.spent {
            *self.spent.entry(model).or_default() += usd;
        }
        self.dates.add(run.period);
        self.is_export = run.is_export;
        self.unpriced_models.extend(run.unpriced_models);
        self.assumed_model = self.assumed_model.take().or(run.assumed_model);
        self.estimated_runs += u32::from(run.is_estimated);
        self.special_runs += u32::from(run.has_special_rates);
        self.labelled_runs += u32::from(run.success.is_some());
        self.successes += u32::from(run.success == Some(true));
        *self.sources.entry(run.model).or_default() += total.tokens.input() + total.tokens.output;
    }

    /// The models of this catalog that made the calls, each with its share of the bill, dearest first.
    pub fn models<'a>(&self, catalog: &'a Catalog) -> Vec<(&'a Model, f64)> {
        let total = self.spent.values().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut shares: Vec<(&Model, f64)> = Vec::new();
        for (name, usd) in &self.spent {
            let Some(model) = catalog.find(name) else {
                continue;
            };
            match shares.iter_mut().find(|(known, _)| known.id == model.id) {
                Some((_, share)) => *share += usd / total,
                None => shares.push((model, usd / total)),
            }
        }
        shares.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    /// The models that made calls and have no price, as the traces spell them.
    pub fn unpriced_models(&self) -> Vec<String> {
        self.unpriced_models.iter().cloned().collect()
    }

    /// Whether it holds tokens to price on other models. A cost export may hold only dollars.
    pub(super) fn has_tokens(&self) -> bool {
        self.usd_without_tokens == 0.0 || self.sources.values().any(|&tokens| tokens > 0.0)
    }

    /// How many runs it holds.
    pub fn runs(&self) -> u32 {
        self.healthy.runs + self.looping.runs
    }

    /// Whatever makes figures from it less than exact. None of it quotes a trace.
    pub fn caveats(&self) -> Vec<String> {
        let some = |runs: u32| part_of(runs, self.runs(), "run");
        let estimated = (self.estimated_runs > 0).then(|| {
            let prompt = match self.prompt_tokens {
                Some(_) => "",
                None => " That leaves out the tools' definitions and any system prompt that was not logged, which can be most of the bill, so no range is given without their size.",
            };
            format!("No usage is recorded in {}, so tokens are estimated from the text, with nothing cached.{prompt}", some(self.estimated_runs))
        });
        let unpriced = (self.recorded.exact().is_none()).then(|| {
            format!("Today's bill leaves out {} whose model has no price. The other models are priced on every step.", counted(self.recorded.unpriced_steps(), "step"))
        });
        let special = (self.special_runs > 0).then(|| {
            format!("Some steps in {} were billed at other than standard rates, as for a service tier, fast mode or audio. Today's bill keeps those rates, and the other models are at standard rates.", some(self.special_runs))
        });
        let unlabelled = self.runs() - self.labelled_runs;
        let presumed = (unlabelled > 0 && !self.is_export).then(|| {
            format!("No outcome is stated for {}. Such a run counts as good unless the default policy stops a loop in it.", some(unlabelled))
        });
        let assumed = (self.assumed_model.as_ref())
            .map(|model| format!("Some steps name no model, so {model} is assumed for them."));
        let left_out = self.exports_left_out.map(|usd| {
            format!("An export of {} is left out, since it may count the same calls as the traces. To scale the traces to it, give a month of it as the invoice.", amount(usd))
        });
        let tokenless = (self.usd_without_tokens > 0.0).then(|| match self.has_tokens() {
            true => "Charges that come with no tokens are taken to be the same on every model.".to_owned(),
            false => "This export holds dollars and no tokens. Pricing other models needs the usage export.".to_owned(),
        });
        [
            estimated, unpriced, assumed, left_out, tokenless, special, presumed,
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// How many of them looped.
    pub fn looping_runs(&self) -> u32 {
        self.looping.runs
    }

    /// The share of runs that looped. It is `None` when all did, since they were then probably
    /// picked for their loops.
    pub fn measured_loop_rate(&self) -> Option<f64> {
        (self.healthy.runs > 0).then(|| f64::from(self.looping.runs) / f64::from(self.runs()))
    }

    /// The loop rate to use when the user gives none: the measured one, or else 5%.
    pub fn default_loop_rate(&self) -> f64 {
        let assumed = if self.looping.runs > 0 {
            ASSUMED_LOOP_RATE
        } else {
            0.0
        };
        self.measured_loop_rate().unwrap_or(assumed)
    }

    /// The sample's averages, as a workload to show or to edit.
    pub fn typical(&self) -> Workload {
        let TypicalRunSums {
            all,
            wasted_steps,
            agents,
            first_prompts,
            growth,
            growing_steps,
        } = self.shape;
        let cached = all.tokens.input() - all.tokens.uncached;
        Workload {
            steps: (all.count - wasted_steps) / agents,
            prompt_tokens: first_prompts / agents,
            growth_tokens: growth / growing_steps,
            output_tokens: all.tokens.output / all.count,
            cache_share: (100.0 * cached / all.tokens.input()).round() / 100.0,
            loop_rate: self.default_loop_rate(),
            loop_steps: wasted_steps / f64::from(self.looping.runs),
            agents: agents / f64::from(self.runs()),
            ..Workload::default()
        }
        .held_in_range()
    }
}

impl TypicalRunSums {
    fn add(&mut self, call: &CallSums, previous_prompt: Option<f64>, wasted: bool) {
        self.all.add(call, 1.0);
        self.wasted_steps += f64::from(u8::from(wasted));
        let prompt = call.tokens.input();
        match previous_prompt {
            None => {
                self.agents += 1.0;
                self.first_prompts += prompt;
            }
            Some(previous) if prompt >= previous => {
                self.growing_steps += 1.0;
                self.growth += prompt - previous;
            }
            // A compaction is not growth.
            Some(_) => {}
        }
    }
}

/// The steps as calls. Where a conversation records no cache writes, each step is taken to have
/// written what the next one read.
fn with_writes(steps: &[SampleStep], is_conversation: bool) -> Vec<CallSums> {
    let call = |step: &SampleStep| CallSums {
        count: step.summed.map_or(1.0, Summed::fees).max(1.0),
        searches: step.usage.web_searches.unwrap_or(0) as f64,
        tokens: Tokens::from(&step.usage),
    };
    let mut calls: Vec<CallSums> = steps.iter().map(call).collect();
    if is_conversation
        && calls
            .iter()
            .all(|call| call.tokens.cache_write + call.tokens.cache_write_1h == 0.0)
    {
        let mut next_reads = BTreeMap::new();
        for (step, CallSums { tokens, .. }) in steps.iter().zip(&mut calls).rev() {
            let next_read = next_reads
                .insert(step.agent, tokens.cache_read)
                .unwrap_or(0.0);
            tokens.cache_write = (next_read - tokens.cache_read).clamp(0.0, tokens.uncached);
            tokens.uncached -= tokens.cache_write;
        }
    }
    calls
}
