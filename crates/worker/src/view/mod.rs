//! Small summaries of a run, sized for the screen whatever the run's length.

mod curve;
mod diff;
mod inspect;
mod money;
mod rows;
mod strip;

use loopmeter_report::{Bill, Replay, Run};

pub use self::{
    curve::CurvePoint,
    diff::DiffPart,
    inspect::{Inspection, StepHeading, StepSection},
    money::{Charge, Money},
    rows::{Fold, Match, RowIndex, RowQuery, StepRow, StepRows},
    strip::StripCell,
};

/// A run with its prices and the guard's decisions.
#[derive(Clone, Copy)]
pub struct Analysed<'a> {
    /// The run.
    pub run: &'a Run,
    /// Its prices.
    pub bill: &'a Bill,
    /// Its decisions.
    pub replay: &'a Replay,
}

impl Analysed<'_> {
    /// The index of the finding that counts the step at this index as waste.
    fn wasted_by(&self, index: usize) -> Option<usize> {
        self.replay.wasted_by(&self.replay.decisions[index])
    }
}
