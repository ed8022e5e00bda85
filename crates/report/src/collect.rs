//! Gathers imported steps into runs.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Read,
    sync::Arc,
};

use loopmeter_core::{Billing, Fingerprint, Speaker, Step};
use loopmeter_cost::{Estimator, TextSize};
use loopmeter_import::{Import, Importer, Problem, RunInfo, Sink};
use serde::{Deserialize, Serialize};

use crate::{Run, StepRecord, excerpt};

/// How much of each step to hold on to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Enough to decide and price.
    Fingerprints,
    /// The text too, for showing or searching it.
    Text,
}

/// The runs in a set of files, and what could not be read.
#[derive(Clone, Debug, Default)]
pub struct Traces {
    /// The runs, in order of first appearance.
    pub runs: Vec<Run>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}

impl Traces {
    /// Reads a single file.
    pub fn read(name: &str, bytes: &mut dyn Read, keep: Keep) -> Self {
        let (mut importer, mut collector) = (Importer::default(), Collector::new(keep));
        importer.read(name, bytes, &mut collector);
        let import = importer.finish(&mut collector);
        collector.finish(import)
    }
}

/// A [`Sink`] that fingerprints each step as it arrives.
pub struct Collector {
    keep: Keep,
    runs: BTreeMap<usize, Vec<CollectedStep>>,
    names: BTreeSet<Arc<str>>,
    latest_billing: Option<Arc<Billing>>,
}

/// A step whose tokens cannot be estimated until the run's order is known.
#[derive(Serialize, Deserialize)]
pub struct CollectedStep {
    /// What is kept of it.
    pub record: StepRecord,
    /// The start of what the user asked before it.
    pub(crate) request: Option<String>,
}

impl Collector {
    /// An empty collector.
    pub fn new(keep: Keep) -> Self {
        Self {
            keep,
            runs: BTreeMap::new(),
            names: BTreeSet::new(),
            latest_billing: None,
        }
    }

    /// Each run's index and steps, for a host that keeps them itself.
    pub fn into_steps(self) -> impl Iterator<Item = (usize, Vec<CollectedStep>)> {
        self.runs.into_iter()
    }

    /// Joins the steps to what the importer learned of their runs.
    #[inline(never)]
    pub fn finish(self, import: Import) -> Traces {
        let runs = Run::without_steps(import.runs, &import.problems).zip(self.runs.into_values());
        Traces {
            runs: runs.map(|(run, steps)| run.with_steps(steps)).collect(),
            problems: import.problems,
        }
    }

    fn shared(&mut self, name: Option<&str>) -> Option<Arc<str>> {
        let name = name?;
        if !self.names.contains(name) {
            self.names.insert(name.into());
        }
        self.names.get(name).cloned()
    }

    fn shared_billing(&mut self, billing: Option<&Billing>) -> Option<Arc<Billing>> {
        let billing = billing?;
        if self.latest_billing.as_deref() != Some(billing) {
            self.latest_billing = Some(Arc::new(billing.clone()));
        }
        self.latest_billing.clone()
    }
}

impl Sink for Collector {
    fn step(&mut self, run: usize, step: Step) {
        let request = request(&step);
        let result_tokens: Box<[u32]> = TextSize::of_results(&step).collect();
        let record = StepRecord {
            fingerprint: Fingerprint::of(&step),
            agent: self.shared(step.agent.as_deref()),
            delegated: step.delegated,
            size: TextSize::with_results(&step, result_tokens.iter().copied()),
            result_tokens,
            model: self.shared(step.model.as_deref()),
            time: step.time,
            tool_calls: step.calls.len() as u32,
            recorded: step.usage,
            estimated: None,
            billing: self.shared_billing(step.billing.as_deref()),
            text: (self.keep == Keep::Text).then(|| Box::new(step)),
        };
        self.runs
            .entry(run)
            .or_default()
            .push(CollectedStep { record, request });
    }
}

/// A message that opens with a tag or a heading is what a harness puts before the request itself.
fn request(step: &Step) -> Option<String> {
    const MAX_CHARACTERS: usize = 140;
    let asked = step
        .messages
        .iter()
        .filter(|message| matches!(message.from, Speaker::Person | Speaker::User));
    let mut texts = asked.map(|message| {
        message
            .text
            .rsplit_once("</system-reminder>")
            .map_or(&*message.text, |(_, after)| after)
            .trim_start()
    });
    let text = texts.find(|text| {
        !text.is_empty() && !text.starts_with('<') && !text.starts_with("# AGENTS.md")
    });
    text.filter(|_| !step.delegated)
        .map(|text| excerpt(text, MAX_CHARACTERS))
}

impl Run {
    /// Runs that have no steps yet, each with the problems in its own files.
    pub fn without_steps(runs: Vec<RunInfo>, problems: &[Problem]) -> impl Iterator<Item = Self> {
        let mut by_file: BTreeMap<&str, Vec<&Problem>> = BTreeMap::new();
        for problem in problems {
            by_file.entry(&problem.file).or_default().push(problem);
        }
        runs.into_iter().map(move |info| {
            let own = info.files.iter().filter_map(|file| by_file.get(&**file));
            Self {
                problems: own.flatten().copied().cloned().collect(),
                steps: Vec::new(),
                request: None,
                info,
            }
        })
    }

    /// Puts its steps in order, estimates the tokens that they lack, and finds the first request.
    pub fn with_steps(mut self, mut steps: Vec<CollectedStep>) -> Self {
        if self.info.files.len() > 1 {
            // A step without a time stays behind the one before it.
            let mut latest = None;
            steps.sort_by_cached_key(|step| {
                latest = step.record.time.or(latest);
                latest
            });
        }
        let texts = steps
            .iter_mut()
            .filter_map(|step| step.record.text.as_mut());
        for step in texts {
            let parent = (step.agent.as_ref()).and_then(|agent| self.info.parents.get(agent));
            step.parent = parent.cloned().or(step.parent.take());
        }
        self.request = steps.iter_mut().find_map(|step| step.request.take());
        let mut estimators = Estimators::default();
        self.steps = steps
            .into_iter()
            .map(|mut step| {
                estimators.fill_in(&mut step.record);
                step.record
            })
            .collect();
        self
    }
}

/// A delegated agent starts with a context of its own; peers in one conversation share theirs.
#[derive(Default)]
pub(crate) struct Estimators(BTreeMap<Option<Arc<str>>, Estimator>);

impl Estimators {
    /// Estimates the tokens that a run's next step lacks.
    pub fn fill_in(&mut self, step: &mut StepRecord) {
        let context = self.0.entry(step.agent.clone().filter(|_| step.delegated));
        step.estimated = context.or_default().usage(step.size, step.recorded);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_gets_the_problems_of_its_own_files() {
        let (mut importer, mut collector) =
            (Importer::default(), Collector::new(Keep::Fingerprints));
        for (name, text) in [
            ("damaged", "{\"output\": \"a\"}\n{]\n"),
            ("unreadable", "{]"),
            ("clean", "{\"output\": \"b\"}"),
        ] {
            importer.read(name, &mut text.as_bytes(), &mut collector);
        }
        let import = importer.finish(&mut collector);
        let Traces { runs, problems } = collector.finish(import);
        assert_eq!(problems.len(), 2);
        assert_eq!(runs[0].problems, problems[..1]);
        assert_eq!(runs[1].problems, []);
    }
}
