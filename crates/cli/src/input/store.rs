//! Keeps steps until every file has been read, since any later file may add to any run.
//!
//! The first steps stay in memory. The rest go to a temporary file that has no name, so nothing
//! else can open it, and the system removes it however the command ends.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::{Context, Result};
use loopmeter_core::Step;
use loopmeter_report::{CollectedStep, Collector, StepsPreview};

/// About what a step and a call take in memory, apart from their text.
const STEP_BYTES: usize = 700;
const CALL_BYTES: usize = 450;
pub(super) const UNPOISONED: &str = "no thread panics while it holds a lock";

pub struct Store {
    max_held_bytes: usize,
    held_bytes: AtomicUsize,
    file: Mutex<Option<File>>,
}

/// Some of a run's steps in a row.
pub struct Piece {
    pub preview: StepsPreview,
    /// About what they take in memory.
    pub bytes: usize,
    /// The steps, unless they are in the file.
    pub held: Vec<CollectedStep>,
    written: Range<u64>,
}

/// The length of a step's texts.
pub fn text_bytes(step: &Step) -> usize {
    let said = step.messages.iter().map(|message| message.text.len());
    let calls = (step.calls.iter())
        .map(|call| call.arguments.len() + call.result.as_ref().map_or(0, String::len));
    step.output.len() + step.reasoning.len() + said.chain(calls).sum::<usize>()
}

fn memory_bytes(CollectedStep { record, .. }: &CollectedStep) -> usize {
    // A result's fingerprint takes less than a byte for each of its tokens.
    let calls = record
        .result_tokens
        .iter()
        .map(|&tokens| CALL_BYTES + tokens as usize);
    let text = record
        .text
        .as_deref()
        .map(|step| STEP_BYTES + text_bytes(step));
    STEP_BYTES + calls.chain(text).sum::<usize>()
}

impl Store {
    pub fn new(max_held_bytes: usize) -> Self {
        Self {
            max_held_bytes,
            held_bytes: AtomicUsize::new(0),
            file: Mutex::new(None),
        }
    }

    /// Takes a collector's steps, and returns a piece for each of its runs.
    pub fn put(&self, collector: Collector) -> Result<Vec<(usize, Piece)>> {
        let (mut pieces, mut packed) = (Vec::new(), Vec::new());
        for (run, mut steps) in collector.into_steps() {
            let preview = StepsPreview::of(steps.iter().map(|step| &step.record));
            let (bytes, start) = (steps.iter().map(memory_bytes).sum(), packed.len() as u64);
            if self.held_bytes.load(Ordering::Relaxed) < self.max_held_bytes {
                self.held_bytes.fetch_add(bytes, Ordering::Relaxed);
            } else {
                packed.reserve(bytes / 2);
                packed = postcard::to_extend(&steps, packed)?;
                steps.clear();
            }
            steps.shrink_to_fit();
            let written = start..packed.len() as u64;
            pieces.push((
                run,
                Piece {
                    preview,
                    bytes,
                    held: steps,
                    written,
                },
            ));
        }
        if !packed.is_empty() {
            let offset = self.append(&packed).context(
                "the input is too large for memory, and a temporary file could not be written; set TMPDIR to a folder with room",
            )?;
            for (_, Piece { written, .. }) in &mut pieces {
                *written = written.start + offset..written.end + offset;
            }
        }
        Ok(pieces)
    }

    fn append(&self, bytes: &[u8]) -> std::io::Result<u64> {
        let mut file = self.file.lock().expect(UNPOISONED);
        let file = match &mut *file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| offset)
    }

    /// The steps of a piece that are in the file.
    pub fn read(&self, piece: &Piece) -> Result<Vec<CollectedStep>> {
        let mut bytes = vec![0; (piece.written.end - piece.written.start) as usize];
        if bytes.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(file) = &mut *self.file.lock().expect(UNPOISONED) {
            let read = file
                .seek(SeekFrom::Start(piece.written.start))
                .and_then(|_| file.read_exact(&mut bytes));
            read.context("a temporary file could not be read")?;
        }
        Ok(postcard::from_bytes(&bytes)?)
    }
}
