//! Streaming loop detection for LLM agents.
//!
//! A [`Step`] is reduced once to a [`Fingerprint`]. A [`Guard`] takes fingerprints in order and
//! answers each with a [`Decision`], as its [`Policy`] says. Each loop becomes one [`Finding`].

mod billing;
mod code;
mod detect;
mod finding;
mod fingerprint;
mod gauge;
mod guard;
pub mod model_name;
pub mod policy;
mod step;
mod text;
mod time;
mod usage;

pub use billing::{Billing, InnerCall, Item};
pub use code::{Code, Reference};

pub use finding::{Evidence, Finding, Level};
pub use fingerprint::{CallPrint, Effect, Fingerprint};
pub use gauge::{Gauge, GaugeInfo, Readings, Unit};
pub use guard::{Decision, Guard, Repeat, Spend};
pub use policy::{Policy, PolicyError, Preset, Rules};
pub use step::{Message, Speaker, Step, ToolCall};
pub use time::Timestamp;
pub use usage::Usage;
