//! The messages between the page and the worker. Both come from one build, so they have no version.

use loopmeter_core::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Session, Settings, examples::Generated, questions::AnyQuestion};

/// From the page. Files come apart from these, as an array of `[name, File]` pairs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "one exists at a time, briefly")]
pub enum WorkerRequest {
    /// The catalog's text or why there is none, and today's date.
    Catalog(Result<String, String>, Timestamp),
    /// Replaces the traces with a generated example.
    Generate(Generated),
    /// A question about the traces, under these settings.
    Ask(Settings, AnyQuestion),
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

impl Session {
    /// Carries out a request, and returns its encoded answer.
    #[inline(never)]
    pub fn handle(&mut self, request: WorkerRequest) -> Vec<u8> {
        match request {
            WorkerRequest::Catalog(text, today) => self.set_catalog(text, today),
            WorkerRequest::Generate(example) => self.load(example.traces()),
            WorkerRequest::Ask(settings, question) => {
                self.configure(settings);
                return question.answer(self);
            }
        }
        Vec::new()
    }
}
