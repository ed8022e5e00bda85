//! Days, weeks and months.

use chrono::{Datelike, Days, Months, NaiveDate};
use serde::{Deserialize, Serialize};

/// A length of calendar time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    /// A day.
    Day,
    /// Monday to Sunday.
    Week,
    /// A calendar month.
    Month,
}

impl Period {
    /// The shortest that draws these days in a readable number of bars.
    pub fn to_fit(first: NaiveDate, last: NaiveDate) -> Self {
        match (last - first).num_days() {
            ..=92 => Self::Day,
            93..=550 => Self::Week,
            _ => Self::Month,
        }
    }

    /// Its name: "day", "week" or "month".
    pub fn noun(self) -> &'static str {
        ["day", "week", "month"][self as usize]
    }

    /// The first and the last day of the period that holds this day.
    pub fn around(self, day: NaiveDate) -> (NaiveDate, NaiveDate) {
        let bounds = || match self {
            Self::Day => None,
            Self::Week => {
                let since_monday = day.weekday().num_days_from_monday();
                let first = day.checked_sub_days(Days::new(since_monday.into()))?;
                Some((first, first.checked_add_days(Days::new(6))?))
            }
            Self::Month => {
                let first = day.with_day(1)?;
                Some((first, first.checked_add_months(Months::new(1))?.pred_opt()?))
            }
        };
        bounds().unwrap_or((day, day))
    }

    /// The key of the period that holds this day: its first day, or a month as `2026-12`.
    pub fn key(self, day: NaiveDate) -> String {
        match self {
            Self::Month => format!("{}-{:02}", day.year(), day.month()),
            _ => self.around(day).0.to_string(),
        }
    }
}
