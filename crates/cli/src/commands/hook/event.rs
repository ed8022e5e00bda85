//! What an agent sends to a hook, and what it takes back.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use super::agent::{CodingAgent, EventKind};

#[derive(Default, Deserialize)]
pub struct HookEvent {
    #[serde(default, rename = "hook_event_name")]
    pub kind: EventKind,
    pub session_id: String,
    /// Codex's name for the work on one request.
    pub turn_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub agent_id: Option<String>,
    agent_transcript_path: Option<PathBuf>,
    /// Kept as written, since it may hold half of a surrogate pair, which no `String` can.
    prompt: Option<Box<RawValue>>,
    source: Option<String>,
    /// Why a session ended.
    pub reason: Option<String>,
    #[serde(default)]
    pub tool_calls: Vec<FinishedCall>,
}

#[derive(Deserialize)]
pub struct FinishedCall {
    pub tool_use_id: String,
    tool_name: String,
    tool_input: Box<RawValue>,
    tool_response: Option<Box<RawValue>>,
}

impl HookEvent {
    /// The log of the agent or sub-agent that the event is about.
    pub fn log(&self, agent: CodingAgent) -> Option<PathBuf> {
        let path = self.transcript_path.clone();
        match (&self.agent_transcript_path, &self.agent_id) {
            (Some(own), _) => Some(own.clone()),
            (None, Some(id)) if agent == CodingAgent::ClaudeCode => {
                let folder = path?.with_extension("").join("subagents");
                Some(folder.join(format!("agent-{id}.jsonl")))
            }
            _ => path,
        }
    }

    /// Whether this is a new request. An agent also prompts its sub-agents, and itself when one ends.
    pub fn is_request(&self) -> bool {
        let prompt = self.prompt.as_deref().map_or("", RawValue::get);
        self.kind == EventKind::UserPromptSubmit
            && self.agent_id.is_none()
            && self.source.as_deref() != Some("system")
            && !prompt.starts_with("\"<task-notification>")
    }

    /// The finished calls as lines of Claude Code's log, which it writes only a moment later.
    pub fn as_log_lines(&self) -> String {
        if self.tool_calls.is_empty() {
            return String::new();
        }
        let (calls, results): (Vec<_>, Vec<_>) = (self.tool_calls.iter())
            .map(|call| {
                let (id, name) = (json!(call.tool_use_id), json!(call.tool_name));
                let input = &call.tool_input;
                let result = call.tool_response.as_deref().map_or("\"\"", RawValue::get);
                (
                    format!(r#"{{"type":"tool_use","id":{id},"name":{name},"input":{input}}}"#),
                    format!(r#"{{"type":"tool_result","tool_use_id":{id},"content":{result}}}"#),
                )
            })
            .unzip();
        let (session, sub_agent) = (json!(self.session_id), json!(self.agent_id));
        let is_sub_agent = self.agent_id.is_some();
        let line = |kind: &str, blocks: Vec<String>| {
            let content = blocks.join(",").replace('\n', " ");
            format!(
                r#"{{"type":"{kind}","sessionId":{session},"isSidechain":{is_sub_agent},"agentId":{sub_agent},"message":{{"content":[{content}]}}}}"#
            ) + "\n"
        };
        line("assistant", calls) + &line("user", results)
    }
}

/// What the hook wants of the agent.
pub enum HookReply {
    Continue,
    /// Give the model this text.
    Nudge(String),
    /// End the turn or refuse the request, for this reason.
    Stop(String),
}

const TO_REFUSED_MODEL: &str =
    "No tool will run until the user's next request. End your turn now, and tell the user this.";

impl HookReply {
    /// The reply to an event, with anything else that the person should see.
    pub fn to_json(&self, event: EventKind, notice: Option<&str>) -> Value {
        let mut reply = match (self, event) {
            (Self::Continue, _) => json!({}),
            (Self::Nudge(text), _) => {
                json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
            }
            (Self::Stop(reason), EventKind::UserPromptSubmit) => {
                json!({"decision": "block", "reason": reason})
            }
            // Codex lets no tool hook end the turn.
            (Self::Stop(reason), EventKind::PreToolUse) => json!({"hookSpecificOutput": {
                "hookEventName": event,
                "permissionDecision": "deny",
                "permissionDecisionReason": format!("{reason} {TO_REFUSED_MODEL}"),
            }}),
            (Self::Stop(reason), _) => json!({"continue": false, "stopReason": reason}),
        };
        if let Some(notice) = notice {
            reply["systemMessage"] = notice.into();
        }
        reply
    }
}
