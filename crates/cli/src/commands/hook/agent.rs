//! What differs between the agents: their settings, their events and their logs' lines.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
pub enum CodingAgent {
    #[default]
    ClaudeCode,
    Codex,
}

/// An event, by the name that both agents give it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum EventKind {
    UserPromptSubmit,
    PreToolUse,
    PostToolBatch,
    PreCompact,
    SubagentStop,
    Stop,
    SessionEnd,
    #[default]
    #[serde(other)]
    Other,
}

/// A kind of line that applies to all the steps after it, until the next line of its kind.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum LastingLine {
    Header,
    Model,
    Tier,
    Request,
}

impl CodingAgent {
    pub const ALL: [Self; 2] = [Self::ClaudeCode, Self::Codex];

    pub fn name(self) -> &'static str {
        ["Claude Code", "Codex"][self as usize]
    }

    /// Its name on the command line.
    pub fn key(self) -> &'static str {
        ["claude-code", "codex"][self as usize]
    }

    /// The user's own settings, which hold for every project.
    pub fn settings_file(self) -> Result<PathBuf> {
        let (variable, folder, file) = match self {
            Self::ClaudeCode => ("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
            Self::Codex => ("CODEX_HOME", ".codex", "hooks.json"),
        };
        Ok(user_folder(variable, folder)?.join(file))
    }

    pub fn events(self) -> &'static [EventKind] {
        use EventKind::*;
        match self {
            Self::ClaudeCode => &[
                UserPromptSubmit,
                PostToolBatch,
                SubagentStop,
                Stop,
                SessionEnd,
            ],
            Self::Codex => &[UserPromptSubmit, PreToolUse, PreCompact, SubagentStop, Stop],
        }
    }

    pub fn lasting_line(self, line: &[u8]) -> Option<LastingLine> {
        let line: LogLine = serde_json::from_slice(line).ok()?;
        let LogPayload { kind, role } = line.payload;
        match (self, line.kind.as_str()) {
            (Self::ClaudeCode, "user") => {
                let blocks = line.message.content.as_array();
                let is_result = blocks.is_some_and(|all| all.iter().any(is_tool_result));
                (!is_result && !line.is_meta).then_some(LastingLine::Request)
            }
            (Self::Codex, "session_meta") => Some(LastingLine::Header),
            (Self::Codex, "turn_context") => Some(LastingLine::Model),
            (Self::Codex, _) if kind == "thread_settings_applied" => Some(LastingLine::Tier),
            (Self::Codex, "response_item") if role == "user" => Some(LastingLine::Request),
            _ => None,
        }
    }
}

/// The folder that a variable names, or else the usual one in the user's home.
pub fn user_folder(variable: &str, usual: &str) -> Result<PathBuf> {
    let named = env::var_os(variable).filter(|folder| !folder.is_empty());
    (named.map(PathBuf::from))
        .or_else(|| Some(env::home_dir()?.join(usual)))
        .with_context(|| format!("there is no home folder; set {variable}"))
}

fn is_tool_result(block: &Value) -> bool {
    block["type"] == "tool_result"
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LogLine {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "isMeta")]
    is_meta: bool,
    message: LogMessage,
    payload: LogPayload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LogMessage {
    content: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LogPayload {
    #[serde(rename = "type")]
    kind: String,
    role: String,
}
