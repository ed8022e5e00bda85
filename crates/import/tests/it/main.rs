//! Every trace here is written for these tests, or by a real tool for them.

mod agents;
mod damage;
mod docs;
mod every_format;
mod folders;
mod payloads;
mod properties;
mod samples;
mod sessions;
mod spans;
mod story;
mod usage_exports;
mod writers;

use std::io::Read;

use loopmeter_core::{Step, Usage};
use loopmeter_import::{Importer, Problem, RunInfo};
use serde_json::Value;

/// Everything that an import gave.
#[derive(Debug, Default, PartialEq)]
struct Imported {
    runs: Vec<RunInfo>,
    steps: Vec<Vec<Step>>,
    problems: Vec<Problem>,
}

impl Imported {
    /// The steps of the only run, which must have been read without a problem.
    fn only_run(&self) -> &[Step] {
        assert_eq!(
            (self.runs.len(), &self.problems[..]),
            (1, &[][..]),
            "{self:#?}"
        );
        &self.steps[0]
    }

    fn outputs(&self) -> Vec<Vec<&str>> {
        self.steps
            .iter()
            .map(|run| run.iter().map(|step| &*step.output).collect())
            .collect()
    }

    fn usage(&self) -> Usage {
        let mut total = Usage::default();
        self.steps
            .iter()
            .flatten()
            .for_each(|step| total += step.usage.unwrap_or_default());
        total
    }
}

fn read_streams(files: &mut [(&str, &mut dyn Read)]) -> Imported {
    let mut steps: Vec<Vec<Step>> = Vec::new();
    let mut sink = |run: usize, step| {
        steps.resize(steps.len().max(run + 1), Vec::new());
        steps[run].push(step);
    };
    let mut importer = Importer::default();
    for (name, bytes) in files {
        importer.read(name, bytes, &mut sink);
    }
    let import = importer.finish(&mut sink);
    assert_eq!(import.runs.len(), steps.len());
    assert!(steps.iter().all(|run| !run.is_empty()));
    Imported {
        runs: import.runs,
        steps,
        problems: import.problems,
    }
}

fn read_files(files: &[(&str, String)]) -> Imported {
    let mut bytes: Vec<_> = files
        .iter()
        .map(|(name, text)| (*name, text.as_bytes()))
        .collect();
    let mut streams: Vec<_> = bytes
        .iter_mut()
        .map(|(name, bytes)| (*name, bytes as &mut dyn Read))
        .collect();
    read_streams(&mut streams)
}

fn read(bytes: impl AsRef<[u8]>) -> Imported {
    read_streams(&mut [("trace", &mut bytes.as_ref())])
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records
        .into_iter()
        .map(|record| format!("{record}\n"))
        .collect()
}

fn pretty(document: Value) -> String {
    format!("{document:#}\n")
}
