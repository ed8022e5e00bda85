//! One tool call and its result, reduced to hashes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    arguments::{self, Arguments},
    content::{CallWords, Content},
    effect::{CallRole, Effect},
    outcome::{self, Outcome},
    request::{CallRequest, RequestScan},
    shell, tool_name,
};
use crate::{
    ToolCall,
    text::{NameParts, hash, hash_name, head, mix},
    tool_settings::ToolSettings,
};

/// Longer tool and agent names are cut, which keeps fingerprints and findings small.
pub(super) const MAX_NAME_BYTES: usize = 128;
/// A longer call holds many words by chance, so a result that has one of them is not quoting it.
pub(crate) const MAX_ECHOED_WORDS: u32 = 24;

/// The digest of one tool call. Methods that take settings want the policy's entry for this tool:
/// `policy.tools.get(call.tool())`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallPrint {
    pub(crate) tool: Arc<str>,
    pub(crate) tool_hash: u64,
    arguments: Box<[ArgumentHashes]>,
    exact: u64,
    pub(crate) request: CallRequest,
    effect: Effect,
    pub(crate) role: CallRole,
    handoff: Option<Box<str>>,
    /// A hash of the file that it replaces whole.
    pub(crate) overwrites: Option<u32>,
    /// How long it waited, in whatever unit it uses.
    pub(crate) delay: u32,
    pub(crate) outcome: Outcome,
    pub(crate) result: Content,
}

/// One top-level argument, which a policy may ask to ignore.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct ArgumentHashes {
    /// The [`hash_name`] of its name.
    name: u64,
    /// What it adds to [`CallPrint::identity`] and to [`CallPrint::effect_id`].
    loose: u64,
    strict: u64,
}

impl CallPrint {
    /// Reads a call and its result.
    pub fn of(call: &ToolCall) -> Self {
        Self::read(
            &call.name,
            &call.arguments,
            call.result.as_deref(),
            call.failed,
        )
    }

    /// Reads a call that has not run yet. Its ids and effect are those it will have afterwards.
    pub fn planned(tool: &str, arguments: &str) -> Self {
        Self::read(tool, arguments, None, None)
    }

    fn read(tool: &str, written: &str, result: Option<&str>, failed: Option<bool>) -> Self {
        let (object, rest) = arguments::parse(written);
        let arguments = Arguments::read(object.root(), rest);
        let name_parts = NameParts::of(tool);
        let reading = RequestScan::of(&name_parts, &arguments);
        let handoff = tool_name::handoff(tool, &name_parts, &arguments);
        let (effect, role) = match handoff {
            Some((_, true)) => (Effect::Unknown, CallRole::Other),
            _ => tool_name::classify(tool, &arguments),
        };
        // A terminal shows the command before its output.
        let command = arguments.text(&["command", "cmd"]);
        let echo = command
            .filter(|command| command.contains(' '))
            .unwrap_or("");
        let result = result.map(|text| text.strip_prefix(echo).unwrap_or(text));
        let content = Content::of(
            result.unwrap_or(""),
            &reading.echoes,
            reading.request.is_query,
        );
        let outcome = match result {
            Some(text) => {
                let effect = if role == CallRole::Trial {
                    Effect::Unknown
                } else {
                    effect
                };
                let echoes = if reading.request.words <= MAX_ECHOED_WORDS {
                    &reading.echoes
                } else {
                    &CallWords::NONE
                };
                outcome::read(text, failed, effect, &content.digest, echoes)
            }
            None if failed == Some(true) => Outcome::Failed,
            None => Outcome::Missing,
        };
        let appends = arguments
            .text(&["mode", "append"])
            .is_some_and(|mode| matches!(mode, "a" | "append" | "true"));
        let overwrites = (role == CallRole::Overwrite && !appends).then(|| {
            let file = arguments.text(&[
                "path",
                "file_path",
                "filepath",
                "file",
                "filename",
                "target_file",
            ]);
            file.or_else(|| shell::overwritten_file(command?))
        });
        let delay = match (role, outcome) {
            (CallRole::Wait, _) => reading.delays.fixed.max(reading.delays.given),
            _ if effect >= Effect::Change => 0,
            (_, Outcome::Pending) => reading.delays.fixed.max(reading.delays.at_most),
            _ => reading.delays.fixed,
        };
        let (tool_hash, names_target) = (hash(tool.as_bytes()), arguments.names_target());
        let members = arguments.members.iter();
        Self {
            tool: head(tool, MAX_NAME_BYTES).into(),
            tool_hash,
            exact: members
                .clone()
                .fold(tool_hash, |sum, (_, exact)| sum.wrapping_add(exact.whole)),
            arguments: (members.zip(&reading.arguments))
                .map(|(&(name, exact), &loose)| ArgumentHashes {
                    name,
                    loose,
                    strict: if names_target {
                        exact.without_request_ids
                    } else {
                        exact.whole
                    },
                })
                .collect(),
            request: reading.request,
            effect,
            role,
            handoff: handoff.map(|(target, _)| target.into()),
            overwrites: overwrites
                .flatten()
                .map(|file| hash(file.as_bytes()) as u32),
            delay,
            outcome,
            result: content,
        }
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// Whether it failed, by the format's own flag or else by what its result says.
    pub fn failed(&self) -> bool {
        self.outcome.is_failure()
    }

    /// Whether it succeeded and came back with nothing.
    pub fn is_empty(&self) -> bool {
        self.outcome == Outcome::Empty
    }

    /// Whether it only lets time pass.
    pub fn is_wait(&self) -> bool {
        self.role == CallRole::Wait
    }

    /// What it does: as the settings say, or else going by the tool's name and the command.
    pub fn effect(&self, settings: Option<&ToolSettings>) -> Effect {
        match settings {
            Some(tool) if tool.has_effects || tool.irreversible => Effect::Outward,
            Some(tool) if tool.read_only => Effect::ReadOnly,
            _ => self.effect,
        }
    }

    /// A hash of the call as it was made, in which only key order and the spacing between tokens
    /// do not count. An approval is for this.
    pub fn exact_id(&self) -> u64 {
        self.exact
    }

    /// A hash that is equal for two attempts at one thing, which is what loops are made of. It
    /// leaves out request ids, the model's commentary and differences of spelling.
    pub fn identity(&self, settings: Option<&ToolSettings>) -> u64 {
        self.sum(settings, |argument| argument.loose)
    }

    /// As [`CallPrint::exact_id`], less the arguments that the settings ignore and, where another
    /// argument names the target, less request and idempotency ids.
    pub(crate) fn effect_id(&self, settings: Option<&ToolSettings>) -> u64 {
        self.sum(settings, |argument| argument.strict)
    }

    fn sum(&self, settings: Option<&ToolSettings>, part: fn(&ArgumentHashes) -> u64) -> u64 {
        let ignored = settings.map_or(&[][..], |tool| &tool.ignored_arguments);
        let is_kept = |argument: &&ArgumentHashes| {
            !ignored.iter().any(|name| hash_name(name) == argument.name)
        };
        let parts = self.arguments.iter().filter(is_kept).map(part);
        mix(self.tool_hash, parts.fold(0, u64::wrapping_add))
    }

    /// Whether the call points at something else, which a change may have renewed, and does not
    /// spell out what it sends.
    pub(crate) fn points_elsewhere(&self) -> bool {
        const FEW_ARGUMENTS: usize = 2;
        const FEW_WORDS: u32 = 9;
        tool_name::ships_changes(&self.tool)
            || self.arguments.len() <= FEW_ARGUMENTS && self.request.words <= FEW_WORDS
    }

    /// The agent that it hands work or a message to, as the call spells it.
    pub fn handoff(&self) -> Option<&str> {
        self.handoff.as_deref()
    }

    /// Whether the call is a way of saying something, and not of doing something.
    pub(crate) fn is_talk(&self) -> bool {
        self.role == CallRole::Plan || self.handoff.is_some()
    }
}
