//! Takes files one after another.

use std::io::{ErrorKind, Read};

use crate::damage::{IDLE_SESSION, NO_STEPS};
use crate::file::File;
use crate::formats::{CONTAINERS, is_tool_result};
use crate::output::{Output, Runs};
use crate::reader::Readers;
use crate::{Import, Loss, Problem, Reading, Sink};

const CHUNK_BYTES: usize = 128 * 1024;

/// Reads a set of files that belong together.
pub struct Importer {
    readers: Readers,
    runs: Runs,
    problems: Vec<Problem>,
    last_file: String,
}

impl Default for Importer {
    fn default() -> Self {
        Self {
            readers: Readers::new(CONTAINERS),
            runs: Runs::default(),
            problems: Vec::new(),
            last_file: String::new(),
        }
    }
}

impl Importer {
    /// An importer for a log that is still being written. It holds no step back for a token total
    /// that the log will state later, so such steps come without usage.
    pub fn live() -> Self {
        let mut importer = Self::default();
        importer.runs.is_live = true;
        importer
    }

    /// Reads one file. Its name labels runs and problems, and never decides the format.
    /// Only the side files in a Claude Code session's folder are known by their paths. Give the files in
    /// [`reading_order`](crate::reading_order).
    pub fn read(&mut self, name: &str, bytes: &mut dyn Read, sink: &mut dyn Sink) {
        let (mut reading, mut chunk) = (self.open(name, sink), vec![0; CHUNK_BYTES]);
        let source = loop {
            match bytes.read(&mut chunk) {
                Ok(length) if length > 0 && reading.feed(&chunk[..length]) => {}
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                last => break last.map(drop),
            }
        };
        reading.end(source);
    }

    /// As [`read`](Self::read), for a caller that has to wait for the bytes.
    pub fn open<'a>(&'a mut self, name: &'a str, sink: &'a mut dyn Sink) -> Reading<'a> {
        name.clone_into(&mut self.last_file);
        let out = Output::new(&mut self.runs, sink, &mut self.problems, name);
        Reading::new((!is_tool_result(name)).then(|| File::new(&mut self.readers, out)))
    }

    /// Passes on the steps still held back, and returns the rest.
    #[inline(never)]
    pub fn finish(mut self, sink: &mut dyn Sink) -> Import {
        let mut out = Output::new(&mut self.runs, sink, &mut self.problems, "");
        for reader in self.readers.all() {
            reader.finish(&mut out);
        }
        let runs = self.runs.finish();
        let has_failed = self
            .problems
            .iter()
            .any(|problem| problem.loss.is_failure());
        if runs.is_empty() && !has_failed && !self.last_file.is_empty() {
            self.problems.push(Problem {
                file: self.last_file,
                line: None,
                loss: Loss::File,
                message: NO_STEPS.to_owned(),
            });
        } else if !runs.is_empty() {
            // A folder of sessions holds some in which nothing was asked. That is no fault.
            self.problems
                .retain(|problem| problem.message != IDLE_SESSION);
        }
        Import {
            runs,
            problems: self.problems,
        }
    }
}
