//! One reader a container. The order of guesses is [`KINDS`].

mod agents_sdk;
mod atif;
mod autogen;
mod chat;
mod claude_code;
mod cline;
mod codex;
mod codex_exec;
mod copilot;
mod gemini_cli;
mod gemini_stream;
mod langfuse;
mod langsmith;
mod mini_swe_agent;
mod opencode;
mod openhands;
mod otel;
mod pi;
mod pydantic_ai;
pub mod react;
mod steps;
mod stream;
mod swe_agent;
mod usage_export;

pub use claude_code::{described_agent, is_session_note, is_tool_result};
pub use usage_export::is_usage_export;

pub use stream::add_chunk;

use crate::json::Json;
use crate::output::Output;

/// Reads one format's records. It lives for the whole import, so it can join files.
pub trait Reader {
    fn record(&mut self, record: Json, out: &mut Output);

    /// A list of records has ended.
    fn end_list(&mut self, _out: &mut Output) {}

    fn end_file(&mut self, _out: &mut Output) {}

    /// The last file has ended.
    fn finish(&mut self, _out: &mut Output) {}
}

/// How to know a format's records, and to read them.
pub struct Kind {
    pub recognises: fn(Json) -> bool,
    pub reader: fn() -> Box<dyn Reader>,
    /// Whether its files hold bookkeeping of many kinds. Its reader then gets every later record.
    pub event_log: bool,
}

fn reader<R: Reader + Default + 'static>() -> Box<dyn Reader> {
    Box::new(R::default())
}

/// A sub-agent's role, with enough of its id to tell it from others in that role.
fn sub_agent_name(role: Option<&str>, id: &str) -> String {
    let tail = id.get(id.len().saturating_sub(4)..).unwrap_or("");
    format!("{}-{tail}", role.unwrap_or("agent"))
}

/// The most particular first, since many formats hold plain messages somewhere.
pub const KINDS: &[Kind] = &[
    claude_code::KIND,
    codex::KIND,
    gemini_cli::KIND,
    copilot::KIND,
    pi::KIND,
    opencode::KIND,
    opencode::STREAM_KIND,
    cline::KIND,
    codex_exec::KIND,
    gemini_stream::KIND,
    usage_export::KIND,
    atif::KIND,
    swe_agent::KIND,
    mini_swe_agent::KIND,
    openhands::KIND,
    agents_sdk::KIND,
    langsmith::KIND,
    langfuse::KIND,
    otel::KIND,
    autogen::KIND,
    autogen::LOG_KIND,
    autogen::HISTORY_KIND,
    pydantic_ai::KIND,
    stream::KIND,
    chat::KIND,
    steps::KIND,
];

/// Where [`KINDS`] has the reader of Claude Code's files.
pub const CLAUDE_CODE: usize = 0;

/// Where [`KINDS`] has the reader of plain messages.
pub const CHAT: usize = KINDS.len() - 2;
