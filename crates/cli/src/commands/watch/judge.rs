//! Decides which of the log's alerts are news, to be sent and acted on.

use anyhow::Result;
use loopmeter::Step;

use super::{
    outbox::Post,
    runs::{Runs, StandingStop},
    seen::SeenAlerts,
};

/// When a step was written, as far as the watch can tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    /// Before the watch began, or at some unknown time before its file took the log's name.
    Old,
    /// Since the last look, over the log's earlier contents. It may be a copy of those.
    Rewritten,
    /// It was added to the log while the watch looked on.
    Live,
}

pub struct Judge<'a> {
    runs: Runs<'a>,
    seen: SeenAlerts,
    outbox: Box<dyn Post + 'a>,
    /// Whether any stop has been news.
    pub has_stopped: bool,
}

impl<'a> Judge<'a> {
    pub fn new(runs: Runs<'a>, outbox: Box<dyn Post + 'a>) -> Self {
        Self {
            runs,
            seen: SeenAlerts::default(),
            outbox,
            has_stopped: false,
        }
    }

    pub fn step(&mut self, run: usize, step: Step, age: Age) -> Result<()> {
        let run = self.runs.get(run)?;
        for warning in run.step(step) {
            self.seen.note(&warning, 0);
            if age == Age::Live || self.seen.is_new(&warning, 0) {
                self.outbox.print(&warning)?;
                if age != Age::Old {
                    self.outbox.send(&warning);
                }
            }
        }
        if let Some(stop) = &mut run.stop {
            self.seen.note(&stop.alert, stop.later_steps);
            if age == Age::Live || self.seen.is_new(&stop.alert, stop.later_steps) {
                report(stop, &mut *self.outbox, age != Age::Old)?;
                self.has_stopped |= age != Age::Old;
            }
        }
        Ok(())
    }

    /// Takes as news the loops that are still going at the end of a file that was just written.
    pub fn report_standing_stops(&mut self) -> Result<()> {
        for stop in self.runs.stops() {
            if self.seen.is_new(&stop.alert, stop.later_steps) {
                report(stop, &mut *self.outbox, true)?;
                self.has_stopped = true;
            }
        }
        Ok(())
    }

    pub fn start_new_contents(&mut self) {
        self.runs.clear();
        self.seen.start_new_contents();
    }
}

/// Prints a stop, and sends it too if it is news, each at most once.
fn report(stop: &mut StandingStop, outbox: &mut dyn Post, is_news: bool) -> Result<()> {
    if is_news && !std::mem::replace(&mut stop.is_sent, true) {
        outbox.send(&stop.alert);
    }
    if !std::mem::replace(&mut stop.is_printed, true) {
        outbox.print(&stop.alert)?;
    }
    Ok(())
}
