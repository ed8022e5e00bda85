//! What an agent did, in no format's terms.

use serde::{Deserialize, Serialize};

use crate::{Billing, Timestamp, Usage};

/// One model call with its tool calls and their results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Who made the call; `None` for the only or main agent. Each sub-agent instance has its own name.
    pub agent: Option<String>,
    /// The agent that delegated to this one; `None` when that is the main agent, or nobody.
    pub parent: Option<String>,
    /// Whether this agent was delegated to, and is not a peer in a shared conversation.
    pub delegated: bool,
    /// The model, as the trace spells it.
    pub model: Option<String>,
    /// When the call was made.
    pub time: Option<Timestamp>,
    /// What was said to the model since this agent's previous step, tool results aside.
    pub messages: Vec<Message>,
    /// Whether the agent's context was summarised or cleared before this step.
    pub compacted: bool,
    /// The model's private reasoning.
    pub reasoning: String,
    /// The model's reply.
    pub output: String,
    /// The tools that the model called.
    pub calls: Vec<ToolCall>,
    /// The tokens that the provider reported, those of any calls inside this one included.
    pub usage: Option<Usage>,
    /// Whatever else sets the call's price; `None` for an ordinary request.
    pub billing: Option<Box<Billing>>,
    /// The caller's hash of the world's state after this step.
    pub state: Option<String>,
    /// The caller's name for a milestone reached. One not seen before counts as progress.
    pub progress: Option<String>,
    /// The caller's distance to the goal. A new low counts as progress.
    pub distance: Option<f64>,
}

impl Step {
    /// The tokens of the call that made the reply, without those of calls inside it.
    pub fn own_usage(&self) -> Option<Usage> {
        let usage = self.usage?;
        Some((self.billing.as_ref()).map_or(usage, |billing| billing.own_usage(usage)))
    }
}

/// A tool call and what came back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolCall {
    /// The tool's name.
    pub name: String,
    /// The arguments as written: usually JSON, but possibly cut off or plain text.
    pub arguments: String,
    /// The result; `None` when the trace holds none.
    pub result: Option<String>,
    /// The format's own error flag or exit status; `None` when it has none.
    pub failed: Option<bool>,
}

/// Text that reached the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Message {
    /// Where it came from.
    pub from: Speaker,
    /// What it said.
    pub text: String,
}

/// The source of a [`Message`], as far as the format marks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    /// Instructions and tool definitions.
    System,
    /// Marked as typed by a person.
    Person,
    /// Marked as written by the harness or another agent.
    Harness,
    /// In the user's role, with no mark to tell a person from a harness.
    User,
}
