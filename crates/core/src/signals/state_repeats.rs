//! `state_repeats`: how often an agent's present state occurs among its latest. Only the `classic`
//! preset limits it, since editing and testing comes back to one state in good work too.

use std::collections::VecDeque;

use crate::facts::Facts;

#[derive(Clone, Default)]
pub(super) struct StateRepeats {
    /// The latest states, the latest first.
    states: VecDeque<u64>,
    /// How many of them are different.
    pub distinct: u32,
}

impl StateRepeats {
    pub fn observe(&mut self, facts: &Facts, window: u32) -> f32 {
        let Some(state) = facts.state else {
            return 0.0;
        };
        if self.states.len() == window as usize
            && let Some(oldest) = self.states.pop_back()
        {
            self.distinct -= u32::from(!self.states.contains(&oldest));
        }
        self.states.push_front(state);
        let count = self
            .states
            .iter()
            .filter(|&&earlier| earlier == state)
            .count();
        self.distinct += u32::from(count == 1);
        count as f32
    }
}
