//! The strip of steps. In a long run, the steps where the trouble starts keep a cell each and the
//! rest share cells, so that a stop at step 9 of 47,000 can still be seen.

use std::ops::Range;

use loopmeter_core::Level;
use serde::{Deserialize, Serialize};

use super::Analysed;

const MOST_CELLS: usize = 100;
const SHARED_CELLS: usize = 15;
const CLOSE_UP_STEPS: usize = 30;
const LEAD_IN_STEPS: usize = 4;

/// One or more neighbouring steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StripCell {
    /// Its first step.
    pub first: u32,
    /// Its last step.
    pub last: u32,
    /// How many of its steps were wasted.
    pub wasted: u32,
    /// The highest risk among them.
    pub risk: f64,
    /// The strongest response among them.
    pub level: Option<Level>,
    /// The first step's tools, or its reply.
    pub action: String,
}

impl StripCell {
    /// Whether most of its steps were wasted.
    pub fn is_mostly_repeats(&self) -> bool {
        self.wasted * 2 > self.last - self.first
    }
}

impl Analysed<'_> {
    /// The strip, closest up around the step `focus`.
    pub fn strip(&self, focus: Option<u32>) -> Vec<StripCell> {
        let mut ranges = ranges(self.run.steps.len(), focus.map(|step| step as usize - 1));
        // The stop is drawn on a cell's edge, so a shared cell is cut there.
        let stop = self.replay.stop().map_or(0, |stop| stop.step as usize);
        if let Some(index) = ranges
            .iter()
            .position(|range| range.start < stop && stop < range.end)
        {
            let end = std::mem::replace(&mut ranges[index].end, stop);
            ranges.insert(index + 1, stop..end);
        }
        ranges.into_iter().map(|range| self.cell(range)).collect()
    }

    fn cell(&self, range: Range<usize>) -> StripCell {
        let decisions = &self.replay.decisions[range.clone()];
        StripCell {
            first: range.start as u32 + 1,
            last: range.end as u32,
            risk: decisions
                .iter()
                .fold(0.0, |most, decision| decision.risk.max(most)),
            level: decisions.iter().filter_map(|decision| decision.level).max(),
            action: self.action(range.start),
            wasted: range
                .filter(|&index| self.wasted_by(index).is_some())
                .count() as u32,
        }
    }
}

fn ranges(steps: usize, focus: Option<usize>) -> Vec<Range<usize>> {
    if steps <= MOST_CELLS {
        return split(0..steps, steps).collect();
    }
    let Some(focus) = focus else {
        return split(0..steps, CLOSE_UP_STEPS + SHARED_CELLS).collect();
    };
    let start = focus
        .saturating_sub(LEAD_IN_STEPS)
        .min(steps - CLOSE_UP_STEPS);
    let end = start + CLOSE_UP_STEPS;
    split(0..start, SHARED_CELLS)
        .chain(split(start..end, CLOSE_UP_STEPS))
        .chain(split(end..steps, SHARED_CELLS))
        .collect()
}

/// At most `most` parts of nearly equal length.
pub(super) fn split(whole: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    let parts = most.min(whole.len()) as u64;
    let edge = move |part: u64| whole.start + (whole.len() as u64 * part / parts) as usize;
    (0..parts).map(move |part| edge(part)..edge(part + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_cover_every_step_once_and_the_focus_has_its_own() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let steps = random.usize(1..random.clone().usize(2..100_000));
            let focus = random.usize(..steps);
            let ranges = ranges(steps, Some(focus));
            assert!(ranges.len() <= MOST_CELLS && ranges.contains(&(focus..focus + 1)));
            assert!(ranges.into_iter().flatten().eq(0..steps));
        }
    }
}
