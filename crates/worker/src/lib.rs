//! The web worker that owns the page's traces.
//!
//! The page holds only settings and small answers. It sends a [`WorkerRequest`], and a [`Session`] replies.
//! Each thing that the page can ask is a [`Question`](questions::Question). This library is plain
//! Rust, tested without a browser; `main.rs` connects it to one.

mod encoding;
pub mod examples;
mod figures;
mod marks;
mod opening;
mod protocol;
pub mod questions;
mod session;
mod settings;
pub mod view;

pub use encoding::{decode, encode};
pub use marks::{Marks, MarksFile};
pub use opening::{Opening, record_outline};
pub use protocol::{Reply, WorkerRequest};
pub use session::Session;
pub use settings::Settings;
