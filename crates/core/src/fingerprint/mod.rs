//! A step reduced to what the guard compares. This is the only place where text is read.

mod arguments;
mod call;
mod chant;
mod content;
mod effect;
mod message;
mod number;
mod outcome;
mod reply;
mod request;
mod scan;
mod shell;
mod tool_name;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::{
    call::CallPrint,
    effect::Effect,
    tool_name::{is_destructive, is_shell},
};
pub(crate) use self::{
    call::MAX_ECHOED_WORDS,
    content::{Content, Digest, RECEIPT_WORDS},
    effect::CallRole,
    message::{IncomingMessage, MessageKind},
    number::{NUMBERS, Number, NumberKind},
    outcome::Outcome,
    reply::ReplyDigest,
    request::CallRequest,
};
use crate::{
    Step, Timestamp,
    text::{hash, head},
};

/// A step that generated more tokens than this, and shows none, had its text left out of the trace.
const MAX_BLANK_TOKENS: u64 = 8;

/// A small digest of one step. It depends on no policy and on no other step.
///
/// Its serialised form can be read back only by the same version.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fingerprint {
    pub(crate) agent: Option<Arc<str>>,
    pub(crate) delegated: bool,
    pub(crate) time: Option<Timestamp>,
    pub(crate) input_tokens: u64,
    pub(crate) compacted: bool,
    pub(crate) is_withheld: bool,
    pub(crate) message: Option<Box<IncomingMessage>>,
    pub(crate) reply: ReplyDigest,
    pub(crate) chant: f32,
    pub(crate) calls: Box<[CallPrint]>,
    pub(crate) state: Option<u64>,
    pub(crate) milestone: Option<u64>,
    pub(crate) distance: Option<f64>,
}

impl Fingerprint {
    /// Reads the step's text, once.
    pub fn of(step: &Step) -> Self {
        let calls: Box<[_]> = step.calls.iter().map(CallPrint::of).collect();
        let is_silent = step.output.trim_ascii().is_empty() && calls.is_empty();
        let said = if is_silent {
            &step.reasoning
        } else {
            &step.output
        };
        // A plan or a hand-off says what it has to say in its arguments.
        let notes = step
            .calls
            .iter()
            .zip(&calls)
            .filter(|(_, print)| print.is_talk());
        let reply = ReplyDigest::of(notes.map(|(call, _)| &*call.arguments).chain([&**said]));
        let usage = step.own_usage().unwrap_or_default();
        let message = IncomingMessage::of(&step.messages, calls.is_empty());
        let is_summary = message
            .as_ref()
            .is_some_and(|message| message.kind == MessageKind::Summary);
        let hash_text = |text: &String| hash(text.as_bytes());
        Self {
            agent: step
                .agent
                .as_deref()
                .map(|name| head(name, call::MAX_NAME_BYTES).into()),
            delegated: step.delegated,
            time: step.time,
            input_tokens: usage.input.unwrap_or(0),
            compacted: step.compacted || is_summary,
            is_withheld: reply.is_blank && usage.output > Some(MAX_BLANK_TOKENS),
            message,
            reply,
            chant: chant::repeats(&step.output).max(chant::repeats(&step.reasoning)),
            calls,
            state: step.state.as_ref().map(hash_text),
            milestone: step.progress.as_ref().map(hash_text),
            distance: step.distance.filter(|distance| distance.is_finite()),
        }
    }

    /// The step's tool calls, in order.
    pub fn calls(&self) -> &[CallPrint] {
        &self.calls
    }

    /// The agent that this step hands work or a message to, as the call spells it.
    pub fn handoff(&self) -> Option<&str> {
        self.calls.iter().find_map(CallPrint::handoff)
    }

    /// A hash of the request that came before this step.
    pub fn request(&self) -> Option<u64> {
        let message = self.message.as_deref()?;
        (message.kind >= MessageKind::Unmarked).then_some(message.digest.exact)
    }

    /// Whether the step only says something.
    pub(crate) fn is_talk(&self) -> bool {
        self.calls.iter().all(CallPrint::is_talk)
    }
}
