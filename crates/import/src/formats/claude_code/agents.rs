//! Which conversation each line of a file belongs to: a session's own, or a sub-agent's.

use foldhash::HashMap;
use loopmeter_core::json::Json;

use super::FORMAT;
use crate::output::{Output, RunId};
use crate::transcript::Transcript;

/// More characters than a token holds on average, so a reply with more was undercounted.
const MAX_CHARACTERS_A_TOKEN: usize = 12;

pub fn agent_name(id: &str) -> String {
    format!("agent-{id}")
}

pub struct ClaudeAgent {
    pub transcript: Transcript,
    /// The id of the reply being gathered from several lines.
    pub reply: String,
}

impl ClaudeAgent {
    /// Notes whether the reply that has just ended lacks its final output count.
    pub fn end_reply(&mut self, out: &mut Output) {
        let run = self.transcript.run;
        if let Some(step) = self.transcript.last() {
            let calls: usize = step
                .calls
                .iter()
                .map(|call| call.arguments.len() + call.name.len())
                .sum();
            let least = (step.output.len() + calls) / MAX_CHARACTERS_A_TOKEN;
            let recorded = step.usage.and_then(|usage| usage.output);
            out.info(run).output_is_floor |= recorded.is_some_and(|tokens| tokens < least as u64);
        }
        self.reply.clear();
    }

    pub fn flush(&mut self, out: &mut Output) {
        self.end_reply(out);
        self.transcript.flush(out);
    }
}

#[derive(Default)]
pub struct ClaudeAgents {
    pub all: Vec<ClaudeAgent>,
    /// The latest session's id and run.
    session: Option<(String, RunId)>,
    /// The latest session's main agent, once it has spoken.
    pub main: Option<usize>,
    /// Agents by session and name, and by the lines of those that have no name.
    known: HashMap<String, usize>,
    unnamed: usize,
}

impl ClaudeAgents {
    /// The agent that wrote a line, or the line inside a progress record.
    pub fn of(&mut self, line: Json, is_progress: bool, out: &mut Output) -> usize {
        let id = line.key("sessionId");
        let run = match &self.session {
            Some((session, run)) if session == id.word() || !id.exists() => *run,
            _ => {
                self.main = None;
                self.session
                    .insert((id.word().to_owned(), out.join(FORMAT, id.string())))
                    .1
            }
        };
        let started_by = line.key("parentToolUseID");
        if !started_by.exists() && !line.key("isSidechain").is_true() && !is_progress {
            let main = self.main.unwrap_or_else(|| self.named("", run));
            return *self.main.insert(main);
        }
        let name = line.get("agentId|data.agentId").or(started_by).word();
        if !name.is_empty() {
            return self.named(name, run);
        }
        let index = self
            .known
            .get(line.key("parentUuid").word())
            .copied()
            .unwrap_or_else(|| {
                self.unnamed += 1;
                self.named(&self.unnamed.to_string(), run)
            });
        self.known.insert(line.key("uuid").word().to_owned(), index);
        index
    }

    fn named(&mut self, name: &str, run: RunId) -> usize {
        let session = self.session.as_ref().map_or("", |session| &session.0);
        *self
            .known
            .entry([session, " ", name].concat())
            .or_insert_with(|| {
                let transcript = if name.is_empty() {
                    Transcript::new(run)
                } else {
                    Transcript::delegated(run, agent_name(name), None)
                };
                self.all.push(ClaudeAgent {
                    transcript,
                    reply: String::new(),
                });
                self.all.len() - 1
            })
    }
}
