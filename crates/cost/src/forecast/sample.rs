//! Real runs, reduced once to sums that any model can price at once.

use std::collections::BTreeMap;

use loopmeter_core::Usage;
use serde::{Deserialize, Serialize};

use super::sizes::{Sizes, Tally};
use super::spread::Spread;
use super::tariff::Calls;
use super::{THRESHOLDS, Workload};
use crate::format::{count, counted};
use crate::price::Tokens;

/// With fewer runs than this, the share that looped says little.
const RUNS_FOR_A_RATE: u32 = 10;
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
}

/// One run of a [`Sample`]. It counts as looping when any step was wasted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SampleRun {
    /// The model that counted its tokens; `None` when they were estimated.
    pub model: Option<String>,
    /// A model of its own that the catalog lacks.
    pub unpriced_model: Option<String>,
    /// Whether a tier, a kind of token or the like made any step cost other than its plain tokens do.
    pub has_special_rates: bool,
    /// The step, from 1, after which the guard stops it.
    pub stop_step: Option<u32>,
    /// Its steps, in order.
    pub steps: Vec<SampleStep>,
}

/// Measured runs. Building it takes one pass; its size does not grow with the number of steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub(super) healthy: Spread,
    pub(super) looping: Spread,
    /// The steps of healthy runs, before and after the stop.
    pub(super) work: [Sizes; 2],
    /// The steps of looping runs that were not wasted, likewise.
    pub(super) work_in_loops: [Sizes; 2],
    /// The wasted steps, likewise.
    pub(super) waste: [Sizes; 2],
    /// The steps of looping runs, by how many of [`THRESHOLDS`] would have stopped the run sooner.
    pub(super) by_threshold: [Sizes; THRESHOLDS.len() + 1],
    /// The tokens that each model counted.
    pub(super) sources: BTreeMap<Option<String>, f64>,
    pub(super) estimated_runs: u32,
    unpriced_runs: u32,
    special_runs: u32,
    first_unpriced_model: Option<String>,
    shape: Shape,
}

/// Sums from which to describe a typical run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Shape {
    all: Calls,
    wasted_steps: f64,
    agents: f64,
    first_prompts: f64,
    growth: f64,
    growing_steps: f64,
}

impl Sample {
    /// Sums up runs, taking one at a time. Runs with no steps are left out.
    pub fn new(runs: impl IntoIterator<Item = SampleRun>) -> Self {
        let mut sample = Self::default();
        let mut tallies = Tallies::default();
        for run in runs.into_iter().filter(|run| !run.steps.is_empty()) {
            sample.add(run, &mut tallies);
        }
        [sample.work, sample.work_in_loops, sample.waste] =
            tallies.by_stop.map(|pair| pair.map(Sizes::from));
        sample.by_threshold = tallies.by_threshold.map(Sizes::from);
        sample
    }

    fn add(&mut self, run: SampleRun, tallies: &mut Tallies) {
        let loops = run.steps.iter().any(|step| step.wasted);
        let stop = run.stop_step.map_or(usize::MAX, |step| step as usize);
        let mut total = Calls::default();
        let mut agents: BTreeMap<u32, Agent> = BTreeMap::new();
        let mut longest_streak = 0;
        for (index, (step, call)) in run.steps.iter().zip(with_writes(&run.steps)).enumerate() {
            tallies.by_stop[usize::from(loops) + usize::from(step.wasted)]
                [usize::from(index >= stop)]
            .add(&call);
            if loops {
                let passed = THRESHOLDS.partition_point(|&repeats| repeats <= longest_streak);
                tallies.by_threshold[passed].add(&call);
            }
            let agent = agents.entry(step.agent).or_default();
            agent.streak = if step.wasted { agent.streak + 1 } else { 0 };
            longest_streak = longest_streak.max(agent.streak);
            self.shape.add(
                &call,
                agent.prompt.replace(call.tokens.input()),
                step.wasted,
            );
            total.add(&call, 1.0);
        }
        if loops {
            &mut self.looping
        } else {
            &mut self.healthy
        }
        .add(&total.tokens);
        self.estimated_runs += u32::from(run.model.is_none());
        self.special_runs += u32::from(run.has_special_rates);
        self.unpriced_runs += u32::from(run.unpriced_model.is_some());
        self.first_unpriced_model = self.first_unpriced_model.take().or(run.unpriced_model);
        *self.sources.entry(run.model).or_default() += total.tokens.input() + total.tokens.output;
    }

    /// How many runs it holds.
    pub fn runs(&self) -> u32 {
        self.healthy.runs + self.looping.runs
    }

    /// Whatever makes figures from it less than exact.
    pub fn caveats(&self) -> Vec<String> {
        let some = |runs: u32| {
            format!(
                "{} of {}",
                count(runs.into()),
                counted(self.runs() as usize, "run")
            )
        };
        let estimated = (self.estimated_runs > 0).then(|| {
            format!("No usage is recorded in {}, so tokens are estimated from the text, with nothing cached.", some(self.estimated_runs))
        });
        let unpriced = self.first_unpriced_model.as_ref().map(|model| {
            format!("The model of {} has no price ({model}). The same tokens are priced at the models shown instead.", some(self.unpriced_runs))
        });
        let special = (self.special_runs > 0).then(|| {
            format!("Some steps in {} were billed at other than standard rates, as for a service tier, fast mode or audio. Here every token is priced at standard rates.", some(self.special_runs))
        });
        estimated
            .into_iter()
            .chain(unpriced)
            .chain(special)
            .collect()
    }

    /// How many of them looped.
    pub fn looping_runs(&self) -> u32 {
        self.looping.runs
    }

    /// The share of runs that looped, unless they are too few or all looped, as picked runs do.
    pub fn measured_loop_rate(&self) -> Option<f64> {
        (self.runs() >= RUNS_FOR_A_RATE && self.healthy.runs > 0)
            .then(|| f64::from(self.looping.runs) / f64::from(self.runs()))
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
        let Shape {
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

#[derive(Default)]
struct Tallies {
    by_stop: [[Tally; 2]; 3],
    by_threshold: [Tally; THRESHOLDS.len() + 1],
}

#[derive(Default)]
struct Agent {
    prompt: Option<f64>,
    /// Its wasted steps in a row.
    streak: u32,
}

impl Shape {
    fn add(&mut self, call: &Calls, previous_prompt: Option<f64>, wasted: bool) {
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

/// The steps as calls. Where a run records no cache writes, a step wrote what the next one read.
fn with_writes(steps: &[SampleStep]) -> Vec<Calls> {
    let call = |step: &SampleStep| Calls {
        count: 1.0,
        searches: step.usage.web_searches.unwrap_or(0) as f64,
        tokens: Tokens::from(&step.usage),
    };
    let mut calls: Vec<Calls> = steps.iter().map(call).collect();
    if calls
        .iter()
        .all(|call| call.tokens.cache_write + call.tokens.cache_write_1h == 0.0)
    {
        let mut next_reads = BTreeMap::new();
        for (step, Calls { tokens, .. }) in steps.iter().zip(&mut calls).rev() {
            let next_read = next_reads
                .insert(step.agent, tokens.cache_read)
                .unwrap_or(0.0);
            tokens.cache_write = (next_read - tokens.cache_read).clamp(0.0, tokens.uncached);
            tokens.uncached -= tokens.cache_write;
        }
    }
    calls
}
