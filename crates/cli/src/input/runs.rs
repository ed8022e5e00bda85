//! The runs that were read, to be worked on a few at a time.

use std::{
    sync::{Arc, mpsc},
    thread,
};

use anyhow::Result;
use loopmeter_core::Spend;
use loopmeter_import::Problem;
use loopmeter_report::{
    Accountant, CollectedStep, Run, RunAnalysis, StepsPreview, SummaryOptions, spend::ContextItem,
};
use rayon::prelude::*;

use super::{
    memory::ensure_room,
    store::{Piece, Store},
};

/// Runs are worked on together until they reach this number or this size.
const GROUP_RUNS: usize = 1024;
const GROUP_BYTES: usize = 96_000_000;
/// A run of this size is not loaded whole without need, nor without a look at the memory that is left.
const LARGE_BYTES: usize = 24_000_000;
/// About what summing up keeps of each step that streams by.
const STREAMED_STEP_BYTES: usize = 200;
/// How many pieces may wait between the two threads that share a large run.
const WAITING_PIECES: usize = 8;

pub struct StoredRuns {
    pub runs: Vec<StoredRun>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}

pub struct StoredRun {
    /// The run, without its steps.
    pub run: Run,
    pub(super) pieces: Vec<Piece>,
    pub(super) store: Arc<Store>,
}

impl StoredRuns {
    /// Works on the runs on every core, and passes the results to `take` in the runs' order.
    pub fn each<T: Send>(
        self,
        work: impl Fn(StoredRun) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut runs = self.runs.into_iter().peekable();
        while let Some(first) = runs.next() {
            let (mut bytes, mut group) = (first.bytes(), vec![first]);
            while let Some(run) =
                runs.next_if(|run| group.len() < GROUP_RUNS && bytes + run.bytes() <= GROUP_BYTES)
            {
                bytes += run.bytes();
                group.push(run);
            }
            let results: Vec<_> = match group.len() {
                1 => group.into_iter().map(&work).collect(),
                _ => group.into_par_iter().with_max_len(16).map(&work).collect(),
            };
            results.into_iter().try_for_each(|result| take(result?))?;
            if runs.peek().is_some() {
                ensure_room(0, &|| "keeping the results of so many runs".to_owned())?;
            }
        }
        Ok(())
    }
}

impl StoredRun {
    fn bytes(&self) -> usize {
        self.pieces.iter().map(|piece| piece.bytes).sum()
    }

    fn ensure_room(&self, bytes: usize) -> Result<()> {
        ensure_room(bytes, &|| format!("the run {}", self.run.info.id))
    }

    /// The run with all its steps.
    pub fn load(self) -> Result<Run> {
        if self.bytes() >= LARGE_BYTES {
            // Those in the file must come back, and a bill and a replay are made of all.
            let size =
                |piece: &Piece| piece.bytes / 2 + piece.bytes * usize::from(piece.held.is_empty());
            self.ensure_room(self.pieces.iter().map(size).sum())?;
        }
        let mut steps =
            Vec::with_capacity(self.pieces.iter().map(|piece| piece.preview.steps).sum());
        for mut piece in self.pieces {
            steps.append(&mut self.store.read(&piece)?);
            steps.append(&mut piece.held);
        }
        Ok(self.run.with_steps(steps))
    }

    /// Sums it up, and describes the items that `choose` picks.
    pub fn summarize(
        mut self,
        options: &SummaryOptions,
        choose: fn(&RunAnalysis) -> Vec<ContextItem>,
    ) -> Result<(RunAnalysis, Vec<String>)> {
        if self.bytes() < LARGE_BYTES || !Accountant::can_stream(&self.run) {
            let run = self.load()?;
            let summary = RunAnalysis::of(&run, options);
            let describe = |item: &ContextItem| item.describe(&run.steps[item.step as usize - 1]);
            let items = choose(&summary).iter().map(describe).collect();
            return Ok((summary, items));
        }
        let summary = self.stream(options)?;
        let items: Result<_> = choose(&summary)
            .iter()
            .map(|item| self.describe(item))
            .collect();
        Ok((summary, items?))
    }

    /// One thread reads and prices the steps while another replays them.
    pub(super) fn stream(&mut self, options: &SummaryOptions) -> Result<RunAnalysis> {
        let mut preview = StepsPreview::default();
        for piece in &self.pieces {
            preview.append(piece.preview.clone());
        }
        self.ensure_room(preview.steps * STREAMED_STEP_BYTES)?;
        let (mut accountant, mut replayer) = Accountant::start(&self.run, &preview, options);
        thread::scope(|scope| {
            let (sender, priced) =
                mpsc::sync_channel::<(&[CollectedStep], Vec<CollectedStep>, Vec<Spend>)>(
                    WAITING_PIECES,
                );
            let replayer = &mut replayer;
            scope.spawn(move || {
                for (held, read, spends) in priced {
                    for (step, spend) in held.iter().chain(&read).zip(spends) {
                        replayer.add(&step.record.fingerprint, spend);
                    }
                }
            });
            for piece in &mut self.pieces {
                let mut read = self.store.read(piece)?;
                let steps = piece.held.iter_mut().chain(&mut read);
                let spends = steps.map(|step| accountant.add(step)).collect();
                // This fails only if the other thread has panicked, which the scope then reports.
                let _ = sender.send((&piece.held, read, spends));
            }
            anyhow::Ok(())
        })?;
        Ok(accountant.finish(replayer))
    }

    pub(super) fn describe(&self, item: &ContextItem) -> Result<String> {
        let mut index = item.step as usize - 1;
        for piece in &self.pieces {
            if index < piece.preview.steps {
                let read = self.store.read(piece)?;
                let step = piece.held.get(index).unwrap_or_else(|| &read[index]);
                return Ok(item.describe(&step.record));
            }
            index -= piece.preview.steps;
        }
        unreachable!("an item belongs to a step of its run")
    }
}
