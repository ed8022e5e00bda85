//! `repeated_effects`: the same mail, payment or order goes out again.
//!
//! Each one does harm, so nothing wears the count down. Reminders and heartbeats are meant to
//! repeat, and need an exception in the policy.

use crate::facts::{Facts, Reason};

pub(super) fn observe(facts: &Facts) -> f32 {
    let duplicate = facts
        .novelty
        .repetition()
        .filter(|it| it.reason == Reason::DuplicateEffect);
    duplicate.map_or(0.0, |duplicate| (duplicate.times - 1) as f32)
}
