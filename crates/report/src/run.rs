//! A run as analysis holds it: fingerprinted once, with its text optional.

use std::sync::Arc;

use loopmeter_core::{Billing, Fingerprint, Step, Timestamp, Usage};
use loopmeter_cost::TextSize;
use loopmeter_import::{Problem, RunInfo};
use serde::{Deserialize, Serialize};

/// One conversation, session or trace, sub-agents included.
#[derive(Clone, Debug)]
pub struct Run {
    /// What the trace says of the run.
    pub info: RunInfo,
    /// Its steps; step n is at index n − 1.
    pub steps: Vec<StepRecord>,
    /// The start of its first request, on one line.
    pub request: Option<String>,
    /// What could not be read in its files.
    pub problems: Vec<Problem>,
}

/// What is kept of one step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepRecord {
    /// What the guard compares.
    pub fingerprint: Fingerprint,
    /// Who made the call; `None` for the only or main agent.
    pub agent: Option<Arc<str>>,
    /// Whether that agent was delegated to, and is not a peer in a shared conversation.
    pub delegated: bool,
    /// The model, as the trace spells it.
    pub model: Option<Arc<str>>,
    /// When the call was made.
    pub time: Option<Timestamp>,
    /// How many tools it called.
    pub tool_calls: u32,
    /// The tokens that the trace records.
    pub recorded: Option<Usage>,
    /// An estimate of the tokens that it does not.
    pub estimated: Option<Usage>,
    /// Whatever else sets its price. Steps in a row that are alike in this share one.
    pub billing: Option<Arc<Billing>>,
    /// The estimated tokens of each part of its text.
    pub size: TextSize,
    /// The same for each call's result.
    pub result_tokens: Box<[u32]>,
    /// The step itself, under [`Keep::Text`](crate::Keep::Text).
    pub text: Option<Box<Step>>,
}

impl StepRecord {
    /// Recorded and estimated tokens together.
    #[inline]
    pub fn usage(&self) -> Usage {
        let mut usage = self.recorded.unwrap_or_default();
        if let Some(estimated) = self.estimated {
            usage += estimated;
        }
        usage
    }

    /// The same without the calls inside it, so that its input is the size of the context.
    pub fn own_usage(&self) -> Usage {
        let usage = self.usage();
        (self.billing.as_ref()).map_or(usage, |billing| billing.own_usage(usage))
    }

    /// The agent whose context it sends. Peers that record no usage are taken to share one.
    pub(crate) fn context(&self) -> Option<&str> {
        let is_recorded = self.recorded.is_some_and(|usage| usage.input.is_some());
        self.agent
            .as_deref()
            .filter(|_| self.delegated || is_recorded)
    }
}

/// What must be known of all of a run's steps before the first is summed up.
#[derive(Clone, Debug, Default)]
pub struct StepsPreview {
    /// How many there are.
    pub steps: usize,
    pub(crate) first_model: Option<Arc<str>>,
    pub(crate) first_time: Option<Timestamp>,
    pub(crate) uses_cache: bool,
}

impl StepsPreview {
    /// Looks over some steps, in their order.
    pub fn of<'a>(steps: impl IntoIterator<Item = &'a StepRecord>) -> Self {
        let mut preview = Self::default();
        for step in steps {
            let usage = step.recorded.unwrap_or_default();
            preview.steps += 1;
            preview.first_model = preview.first_model.or_else(|| step.model.clone());
            preview.first_time = preview.first_time.or(step.time);
            preview.uses_cache |= usage.cache_read.max(usage.cache_write) > Some(0);
        }
        preview
    }

    /// Adds the steps that follow its own.
    pub fn append(&mut self, later: Self) {
        self.steps += later.steps;
        self.first_model = self.first_model.take().or(later.first_model);
        self.first_time = self.first_time.or(later.first_time);
        self.uses_cache |= later.uses_cache;
    }
}

/// The time from one step to a later one, where both have a time.
pub(crate) fn seconds_between(earlier: Option<Timestamp>, later: Option<Timestamp>) -> Option<f64> {
    Some(later?.seconds_since(earlier?))
}

impl Run {
    /// The first model named, which picks the policy's model section.
    pub fn model(&self) -> Option<&str> {
        self.steps.iter().find_map(|step| step.model.as_deref())
    }

    /// The times of its earliest step and its latest, where steps have times.
    pub fn times(&self) -> Option<(Timestamp, Timestamp)> {
        let times = || self.steps.iter().filter_map(|step| step.time);
        times().min().zip(times().max())
    }

    /// The text of a step, by its number from 1.
    pub fn text(&self, step: u32) -> Option<&Step> {
        self.steps
            .get((step as usize).checked_sub(1)?)?
            .text
            .as_deref()
    }

    /// Seconds from the earliest step to the latest, where steps have times.
    pub fn seconds(&self) -> Option<f64> {
        self.times().map(|(first, last)| last.seconds_since(first))
    }
}
