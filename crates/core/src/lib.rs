//! Streaming loop detection for LLM agents.
//!
//! A [`Step`] is reduced once to a [`Fingerprint`]. A [`Guard`] takes fingerprints in order and
//! answers each with a [`Decision`], as its [`Policy`] says. Each loop becomes one [`Finding`].

mod billing;
mod code;
mod dollars;
mod facts;
mod finding;
mod findings;
mod fingerprint;
mod gauge;
mod guard;
pub mod model_name;
mod outward;
pub mod policy;
mod recent;
mod signals;
mod step;
mod text;
mod time;
mod usage;

pub use billing::{Billing, InnerCall, Item, Summed};
pub use code::{Code, Reference};
pub use dollars::Dollars;
pub use facts::Reason;
pub use finding::{Evidence, Finding, Level, LoopEnd, Waste};
pub use fingerprint::{CallPrint, Effect, Fingerprint, is_destructive, is_shell};
pub use gauge::{Gauge, GaugeInfo, Readings, Unit};
pub use guard::{Decision, Guard, Repeat, Spend};
pub use outward::{Changes, OutwardEffect};
pub use policy::{Policy, PolicyError, Preset, Rules};
pub use step::{Message, Speaker, Step, ToolCall};
pub use time::Timestamp;
pub use usage::Usage;
