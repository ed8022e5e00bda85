//! What the present task has used, sub-agents included.

use crate::{Gauge, Readings, Spend, Timestamp, facts::Facts};

#[derive(Clone, Default)]
pub(super) struct Budgets {
    task: u32,
    used: Readings,
    began: Option<Timestamp>,
}

impl Budgets {
    /// Adds a step to the totals, and returns them.
    pub fn observe(&mut self, facts: &Facts, spend: Spend) -> Readings {
        if self.task != facts.task {
            *self = Self {
                task: facts.task,
                ..Self::default()
            };
        }
        let used = &mut self.used;
        used[Gauge::Steps] += 1.0;
        used[Gauge::CostUsd] += spend.usd.lower_bound();
        used[Gauge::Tokens] += spend.tokens as f64;
        used[Gauge::OutwardActions] += f64::from(facts.outward_actions);
        used[Gauge::ConsecutiveErrors] = facts.consecutive_errors.into();
        if let Some(now) = facts.time {
            let seconds = now.seconds_since(*self.began.get_or_insert(now));
            used[Gauge::Seconds] = used[Gauge::Seconds].max(seconds);
        }
        *used
    }
}
