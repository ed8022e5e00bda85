//! Cost along a run.

use serde::{Deserialize, Serialize};

use super::{Analysed, strip::split};

const MOST_POINTS: usize = 200;

/// The state of a run at one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The step.
    pub step: u32,
    /// Dollars spent so far, on the steps that have a price.
    pub spent_usd: f64,
    /// The part of that which loops wasted.
    pub wasted_usd: f64,
}

impl Analysed<'_> {
    /// A point a step, thinned in a long run.
    pub fn curve(&self) -> Vec<CurvePoint> {
        let mut point = CurvePoint::default();
        let points = split(0..self.run.steps.len(), MOST_POINTS).map(|range| {
            point.step = range.end as u32;
            for index in range {
                let usd = self.bill.steps[index].lower_bound();
                point.spent_usd += usd;
                point.wasted_usd += self.wasted_by(index).map_or(0.0, |_| usd);
            }
            point
        });
        points.collect()
    }
}
