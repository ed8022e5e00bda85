//! `similarity`: how alike an agent's latest replies are. Only the `classic` preset limits it,
//! since healthy work often says much the same at each step.

use std::collections::VecDeque;

use crate::{facts::Facts, text::Sketch};

/// The latest replies, the latest first.
#[derive(Clone, Default)]
pub(super) struct Similarity(VecDeque<Sketch>);

impl Similarity {
    /// The mean likeness of the reply to the others in a full window. Empty text is like nothing.
    pub fn observe(&mut self, facts: &Facts, window: u32) -> f32 {
        let (reply, others) = (facts.topic.unwrap_or_default(), window as usize - 1);
        let sum: f32 = self
            .0
            .iter()
            .map(|earlier| earlier.similarity(&reply))
            .sum();
        let is_full = self.0.len() == others;
        self.0.truncate(others - 1);
        self.0.push_front(reply);
        if is_full { sum / others as f32 } else { 0.0 }
    }
}
