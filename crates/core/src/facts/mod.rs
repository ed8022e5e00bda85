//! Turns each step into plain [`Facts`], by comparing it with the run so far.
//!
//! Only this layer keeps the run's history. It knows no weight and no limit. Its work for a step
//! does not grow with the run, and its memory is bounded.

mod call;
mod caller;
mod history;
mod memory;
mod message;
mod passages;
mod rewording;
mod shared;
mod talk;
mod trend;
mod types;
mod waits;

pub(crate) use self::history::{AGENTS, MAIN, RunHistory};
pub use self::types::Reason;
pub(crate) use self::types::{Difference, Facts, Novelty, Repetition, WaitLength};
