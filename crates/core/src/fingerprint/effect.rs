//! What a call does to the world, and the part that it plays in a run.

use serde::{Deserialize, Serialize};

/// What a call does, from the most harmless to the most lasting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    ReadOnly,
    /// It runs something, such as a test or a click, and the trace does not tell what that changes.
    Unknown,
    /// It changes files or records.
    Change,
    /// It reaches other people or systems, so doing it twice has two effects.
    Outward,
}

/// The part that a call plays in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum CallRole {
    /// It only lets time pass.
    Wait,
    /// It only writes down a thought or a plan.
    Plan,
    /// It gives a task to a new sub-agent.
    Delegation,
    /// It does nothing, as `true` or `echo done`.
    Idle,
    /// It replaces all that a file held.
    Overwrite,
    /// It changes something and then runs something, so its result is that of a check.
    Trial,
    Other,
}
