//! What an average run costs on each model and under each threshold.
//!
//! These sums hold all that needs runs or prices, and no text of a trace, so a share link carries them.

use serde::{Deserialize, Serialize};

use super::{ForecastInput, Workload, volume::per_month};
use crate::Availability;

/// The name of the line on which each call is priced at the model that made it.
pub const AS_RECORDED: &str = "as recorded";

/// An average run, priced. [`Self::monthly`] makes a month of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunCosts {
    /// Rising numbers of repeats, each with the share of all runs that are good and stopped by it.
    pub thresholds: Vec<(u32, f64)>,
    /// The models, after [`AS_RECORDED`] where the runs are real.
    pub models: Vec<(ModelInfo, Option<Costs>)>,
    /// The work: as described, or the real runs' averages.
    pub workload: Workload,
    /// What is known of the real runs; `None` for described work.
    pub sample: Option<SampleInfo>,
    /// What the sums rest on.
    pub inputs: Vec<ForecastInput>,
    /// Whatever makes them less than exact.
    pub caveats: Vec<String>,
    /// Which prices they use, in whole sentences.
    pub prices: Vec<String>,
}

/// One line of a comparison.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelInfo {
    /// The model, as it was asked for.
    pub id: String,
    /// Its name for people.
    pub name: String,
    /// Whether it is still offered.
    pub status: Availability,
    /// Whether its prices are the user's own.
    pub custom: bool,
    /// Whether batch prices were asked for and it has none.
    pub lacks_batch: bool,
    /// Whether the work uses a cache and it has no price for one.
    pub lacks_cache: bool,
    /// Whether it has prices, but the work has no tokens to put them to.
    pub lacks_tokens: bool,
}

/// What is known of the runs behind a forecast.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SampleInfo {
    /// How many there are.
    pub runs: u32,
    /// The days that they cover, where they are consoles' exports and not traces.
    pub export_days: Option<u32>,
    /// The days from their first step to their last, where all have dates.
    pub days: Option<u32>,
    /// How many of them loop.
    pub looping_runs: u32,
    /// How many state no outcome.
    pub unlabelled_runs: u32,
    /// How many record no input tokens for some step.
    pub estimated_runs: u32,
    /// How many steps today's bill leaves out, for want of a price.
    pub unpriced_steps: u32,
    /// Whether the size of the prompt and tools is needed and was not given.
    pub lacks_prompt: bool,
    /// Whether the share of runs that loop is the sample's own.
    pub is_loop_rate_measured: bool,
    /// The share that succeeded, of those that say.
    pub success_rate: Option<f64>,
    /// How far below and above the sample's mean cost the true one could be, as factors.
    pub spread: (f64, f64),
    /// The catalog's names for the models that made the calls, each with its share of the bill, dearest first.
    pub models: Vec<(String, f64)>,
}

impl SampleInfo {
    /// How many such exports make a month.
    pub(super) fn exports_per_month(&self) -> Option<f64> {
        Some(per_month(self.runs, self.export_days?))
    }
}

/// An average run's dollars on one model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Costs {
    /// Steps that are not repeats.
    pub useful: f64,
    /// Repeats.
    pub waste: f64,
    /// Both, with nothing cached.
    pub uncached: f64,
    /// Calls that exceed the model's input limit.
    pub unfit_calls: f64,
    /// How far its tokenizer could lower and raise the cost, as factors.
    pub tokenizer: (f64, f64),
    /// What each threshold does.
    pub guards: Vec<GuardEffect>,
}

/// What one threshold does to an average run's dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GuardEffect {
    /// Repeats after a stop.
    pub prevented: f64,
    /// Other steps after a stop.
    pub forgone: f64,
    /// The part of those two that is a saving: it is not in a good run, and need not be done later.
    pub saved: f64,
    /// The steps of good runs up to their stops, which running them again pays for twice.
    pub rerun: f64,
    /// The steps after a stop, with nothing cached.
    pub uncached: f64,
    /// The calls after a stop that exceed the model's input limit.
    pub unfit_calls: f64,
}
