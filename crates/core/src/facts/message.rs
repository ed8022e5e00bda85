//! What the message before a step means. Harnesses write in the user's role too.

use super::memory::{ConversationHistory, Key, Memory};
use crate::fingerprint::{IncomingMessage, MessageKind};

/// A person may ask again in the same few words so many times. After that it is a harness.
const MAX_ASKED_AGAIN: u32 = 8;
const SHORT_WORDS: u32 = 8;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Prompt {
    Nothing,
    /// The agent has already answered this message.
    Repeated,
    /// The agent was told something new.
    News,
    /// A person or a schedule wants the same thing done again, so repeating it is no loop.
    AskedAgain,
    /// A new task begins.
    Request,
}

/// An unmarked message is a request only when it is new and follows a reply.
pub(super) fn read(
    memory: &mut Memory,
    conversation: &mut ConversationHistory,
    scope: u64,
    step: u32,
    message: &IncomingMessage,
) -> Prompt {
    let digest = &message.digest;
    let (last_step, last) = conversation
        .last_message
        .replace((step, *digest))
        .unwrap_or_default();
    let same = memory.see(scope, Key::Message, digest.wording, step, 0);
    let is_exactly_known = memory
        .see(scope, Key::ExactMessage, digest.exact, step, 0)
        .is_some();
    let is_short = digest.words <= SHORT_WORDS;
    let is_known = same.is_some() || !is_short && digest.is_like(&last);
    let follows_reply =
        conversation.last_call < conversation.last_step || conversation.last_step == 0;
    // The same words with other values are the next item, if the last one led anywhere.
    let is_next_item = !is_exactly_known && (is_short || conversation.last_progress >= last_step);
    let is_patient = same.is_some_and(|same| same.times < MAX_ASKED_AGAIN);
    let is_scheduled = message.asks_to_repeat || message.has_clock;
    let has_acted = conversation.last_call >= last_step;
    match message.kind {
        MessageKind::Person => Prompt::Request,
        _ if is_known && is_scheduled && follows_reply && has_acted => Prompt::AskedAgain,
        MessageKind::Continue | MessageKind::Summary => Prompt::Nothing,
        MessageKind::Unmarked if follows_reply && (!is_known || is_next_item) => Prompt::Request,
        MessageKind::Unmarked if follows_reply && is_short && is_patient && has_acted => {
            Prompt::AskedAgain
        }
        _ if is_known => Prompt::Repeated,
        _ => Prompt::News,
    }
}
