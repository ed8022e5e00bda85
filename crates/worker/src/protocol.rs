//! The messages between the page and the worker. Both come from one build, so they have no version.

use loopmeter_core::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Marks, examples::Generated, questions::AnyQuestion};

/// From the page. Files come apart from these, as an array of `[name, File]` pairs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "one exists at a time, briefly")]
pub enum Request {
    /// The catalog's text or why there is none, and today's date.
    Catalog(Result<String, String>, Timestamp),
    /// Replaces the traces with a generated example.
    Generate(Generated),
    /// A question about the traces, under these settings.
    Ask(Settings, AnyQuestion),
}

/// All that an answer depends on, apart from the traces and the catalog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The policy file.
    pub policy: String,
    /// The user's own prices, as JSON.
    pub overrides: String,
    /// The model for steps that name none.
    pub model: Option<String>,
    /// The run on show; `None` for the one that most needs a look.
    pub run: Option<u32>,
    /// The outcomes that the user has marked.
    pub marks: Marks,
    /// Whether a run with no task type takes its folder's name as one.
    pub types_by_folder: bool,
}

/// From the worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// It is listening. Messages sent before this would be lost.
    Ready,
    /// The share of the files' bytes read so far.
    Progress(f64),
    /// The request is done, with its encoded answer if it was a question.
    Done(Vec<u8>),
    /// It panicked, and must be replaced.
    Crashed(String),
}

/// A message's bytes.
pub fn encode<T: Serialize>(message: &T) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain data")
}

/// The message in these bytes.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the page and the worker come from one build")
}
