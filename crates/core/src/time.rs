//! Points in time. They always come from the caller: no library here reads a clock.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use serde::{Deserialize, Serialize};

/// Milliseconds since 1970-01-01 UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// Reads an ISO 8601 time or date. One without a zone is taken as UTC.
    pub fn parse(text: &str) -> Option<Self> {
        let time = DateTime::parse_from_rfc3339(text)
            .map(|time| time.naive_utc())
            .or_else(|_| text.replacen(' ', "T", 1).parse::<NaiveDateTime>())
            .or_else(|_| {
                text.parse::<NaiveDate>()
                    .map(|day| day.and_time(NaiveTime::MIN))
            });
        time.ok()
            .map(|time| Self(time.and_utc().timestamp_millis()))
    }

    /// The calendar date and time of day.
    pub fn to_utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }

    /// The earliest and the latest of this time and those of a period, if there is one.
    pub fn widen(self, period: Option<(Self, Self)>) -> (Self, Self) {
        let (first, last) = period.unwrap_or((self, self));
        (first.min(self), last.max(self))
    }

    /// Seconds from `earlier` to this time.
    pub fn seconds_since(self, earlier: Self) -> f64 {
        self.0.saturating_sub(earlier.0) as f64 / 1000.0
    }
}
