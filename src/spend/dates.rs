//! Dates as people write them.

use chrono::{Datelike, NaiveDate};

/// "Dec".
pub fn month(day: NaiveDate) -> &'static str {
    &"JanFebMarAprMayJunJulAugSepOctNovDec"[day.month0() as usize * 3..][..3]
}

/// "1 Dec", which never breaks across lines.
pub fn brief(day: NaiveDate) -> String {
    format!("{}\u{a0}{}", day.day(), month(day))
}

/// "1 Dec 2026".
pub fn long(day: NaiveDate) -> String {
    format!("{}\u{a0}{}", brief(day), day.year())
}

/// "1 Nov to 3 Dec 2026".
pub fn range(first: NaiveDate, last: NaiveDate) -> String {
    let from = if first.year() == last.year() {
        brief(first)
    } else {
        long(first)
    };
    format!("{from} to {}", long(last))
}
