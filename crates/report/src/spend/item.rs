//! The things that fill a context.

use loopmeter_core::format::{count, counted, dollars};

use super::Origin;
use crate::{StepRecord, excerpt};

/// One thing that entered a context.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContextItem {
    /// The step that it belongs to, from 1.
    pub step: u32,
    /// Its size when it was first sent.
    pub tokens: f64,
    /// How many steps sent it.
    pub sent: u32,
    /// What sending it cost, over all those steps.
    pub usd: f64,
    pub(super) part: u16,
    /// For a tool's result, the index of the call in its step.
    pub(super) call: u32,
}

impl ContextItem {
    /// Where it came from.
    pub fn origin(&self) -> Origin {
        Origin::of_part(self.part.into())
    }

    /// What it is, such as "Read of schema.json". `step` is its own, whose call is quoted if its text was kept.
    pub fn name(&self, step: &StepRecord) -> String {
        let name = match self.origin() {
            Origin::OpeningPrompt => "The opening prompt",
            Origin::Summaries => "The summary after a compaction",
            Origin::People => "A person's message",
            Origin::Harness => "A message from the harness",
            Origin::Replies => "The model's reply",
            Origin::ToolResults => {
                let call = self.call as usize;
                let tool = step.fingerprint.calls()[call].tool();
                let text = step.text.as_ref();
                return match text.and_then(|text| subject(&text.calls[call].arguments)) {
                    Some(subject) => format!("{tool}: {subject}"),
                    None => format!("The result of {tool}"),
                };
            }
            _ => "Text that the trace leaves out",
        };
        match &step.agent {
            Some(agent) => format!("{name} ({agent})"),
            None => name.to_owned(),
        }
    }

    /// Its size and life, such as "31,000 tokens, carried for 140 steps".
    pub fn life(&self) -> String {
        let steps = counted(self.sent, "step");
        format!("{} tokens, carried for {steps}", count(self.tokens))
    }

    /// All of it in one line.
    pub fn describe(&self, step: &StepRecord) -> String {
        let (name, step) = (self.name(step), count(self.step.into()));
        format!(
            "{name} at step {step}: {}, {}",
            self.life(),
            dollars(self.usd)
        )
    }
}

/// What a call is about: the name of its file, or else the start of its main argument.
fn subject(arguments: &str) -> Option<String> {
    const MAX_CHARACTERS: usize = 60;
    let Ok(json) = serde_json::from_str::<serde_json::Value>(arguments) else {
        return Some(excerpt(arguments, MAX_CHARACTERS)).filter(|text| !text.is_empty());
    };
    let text = |keys: &[&str]| keys.iter().find_map(|&key| json.get(key)?.as_str());
    let file = || {
        text(&["file_path", "filePath", "path", "file"])?
            .rsplit(['/', '\\'])
            .next()
    };
    let main = text(&["command", "cmd", "pattern", "query", "url", "description"]).or_else(file);
    let any = || json.as_object()?.values().find_map(|value| value.as_str());
    Some(excerpt(main.or_else(any)?, MAX_CHARACTERS)).filter(|text| !text.is_empty())
}
