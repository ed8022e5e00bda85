//! `chanting`: one reply repeats a passage, or one call, over and over.
//!
//! A quoted log or a table repeats by design, and counts for far less.

use crate::facts::{Facts, Reason};

pub(super) fn observe(facts: &Facts) -> f32 {
    let chant = facts
        .novelty
        .repetition()
        .filter(|it| it.reason == Reason::Chant);
    chant.map_or(0.0, |chant| chant.times as f32)
}
