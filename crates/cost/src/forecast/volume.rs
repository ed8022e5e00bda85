//! How many runs make a month, going by their dates.

use loopmeter_core::Timestamp;

/// For real runs, where neither the user nor their dates give a number.
pub const USUAL_RUNS_PER_MONTH: f64 = 1_000.0;
/// Runs from a shorter time say too little of a month.
const FEWEST_DAYS: u32 = 7;

/// The time that some runs cover.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunDates {
    period: Option<(Timestamp, Timestamp)>,
    has_undated_runs: bool,
}

impl RunDates {
    /// Adds a run, given the times of its first and last steps where it records any.
    pub fn add(&mut self, times: Option<(Timestamp, Timestamp)>) {
        let Some((first, last)) = times else {
            return self.has_undated_runs = true;
        };
        for time in [first, last] {
            self.period = Some(time.widen(self.period));
        }
    }

    /// The days from the first step to the last, unless some run has no date.
    pub fn days(&self) -> Option<u32> {
        let (first, last) = self.period.filter(|_| !self.has_undated_runs)?;
        let days = (last.to_utc().date_naive() - first.to_utc().date_naive()).num_days();
        Some(days as u32 + 1)
    }
}

/// How many runs make a month, if these are all that there were in so many days.
pub fn runs_by_dates(runs: u32, days: Option<u32>) -> Option<f64> {
    let days = days.filter(|&days| days >= FEWEST_DAYS && runs > 1)?;
    Some(per_month(runs, days).round().max(1.0))
}

/// A time of 28 to 31 days is a month, and any other is scaled to 30.
pub(super) fn per_month(number: u32, days: u32) -> f64 {
    let months = match days {
        28..=31 => 1.0,
        days => f64::from(days.max(1)) / 30.0,
    };
    f64::from(number) / months
}
