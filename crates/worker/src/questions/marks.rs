//! Questions that join the user's marks to the loaded runs.

use serde::{Deserialize, Serialize};

use super::Question;
use crate::Session;

/// Asks for the key under which the run at this index is marked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GetRunKey(pub u32);

impl Question for GetRunKey {
    type Answer = Option<String>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        session.run_keys().get(self.0 as usize).cloned()
    }
}

/// Asks for the indices of the runs that have a mark, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GetMarkedRuns;

impl Question for GetMarkedRuns {
    type Answer = Vec<u32>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        session.marked_runs().map(|(run, _)| run as u32).collect()
    }
}
