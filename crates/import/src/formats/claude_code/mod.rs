//! Claude Code's session logs.

mod agents;
mod folder;
mod lineage;

use agents::ClaudeAgents;
pub use folder::{described_agent, is_session_note, is_tool_result};
use lineage::Lineage;
use loopmeter_core::json::{Json, Time};
use loopmeter_core::{Speaker, Step, Usage};

use crate::dialect::{ReportedUsage, Role, Turn, plain_text, usage};
use crate::output::{Output, RunId};
use crate::reader::{Container, Holds, Reader, reader};
use crate::seen::Seen;

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<ClaudeCode>,
    holds: Holds::Events,
};

const FORMAT: &str = "claude-code";

/// How text begins when Claude Code itself puts it in the user's role.
const HARNESS_OPENINGS: &[&str] = &[
    "<system-reminder>",
    "<local-command-",
    "<task-notification>",
    "<teammate-message",
    "<bash-std",
    "[Request interrupted",
    "Stop hook feedback",
    "This session is being continued",
];

/// How many sub-agent steps may wait for the result of the call that started them.
const MAX_DEFERRED: usize = 200;

fn recognises(line: Json) -> bool {
    let kind = line.key("type");
    let in_session = line.get("sessionId|uuid").exists();
    let is_message = kind.is("user|assistant") && line.key("message").has("content");
    kind.is("fork-context-ref")
        || (is_message && (in_session || line.has("timestamp")))
        || (in_session
            && (kind.is("progress|attachment|queue-operation|permission-mode")
                || (kind.is("system") && line.has("subtype"))))
        || (kind.is("summary|file-history-snapshot") && line.get("leafUuid|snapshot").exists())
}

fn speaker(text: &str) -> Speaker {
    // A reminder can be put in front of what the person typed.
    let text = text
        .rsplit_once("</system-reminder>")
        .map_or(text, |(_, after)| after)
        .trim_start();
    let by_harness = text.is_empty()
        || HARNESS_OPENINGS
            .iter()
            .any(|opening| text.starts_with(opening));
    if by_harness {
        Speaker::Harness
    } else {
        Speaker::Person
    }
}

/// A closing line's `usage` covers only the main agent's last turn; that by model covers every call.
fn total_usage(line: Json) -> Option<Usage> {
    let mut total = None::<Usage>;
    for (_, of_model) in line.key("modelUsage").entries() {
        *total.get_or_insert_default() += usage(of_model).unwrap_or_default();
    }
    total.or_else(|| usage(line.key("usage")))
}

#[derive(Default)]
struct ClaudeCode {
    agents: ClaudeAgents,
    lineage: Lineage,
    /// The sub-agents that have spoken since the main agent's latest reply.
    working: Vec<usize>,
    /// Their steps, which follow the step that started them.
    deferred: Vec<Step>,
    /// The main agent that they work for.
    delegator: Option<(usize, RunId)>,
    /// Every reply's id. Forks and resumed sessions copy earlier lines.
    replies: Seen,
    /// The usage that was read last, as written, and the agent that it was read for.
    counts: String,
    counted: usize,
    /// Whether the latest reply was such a copy, as the results that follow it then are.
    copying: bool,
    /// Whether this file has had a copy. Its totals then include another file's calls.
    has_copies: bool,
    /// Whether the lines are those that a forked sub-agent copies from the agent that started it.
    inheriting: bool,
    /// When this file's context was last summarised.
    compacted_at: Time,
}

impl ClaudeCode {
    fn assistant(&mut self, index: usize, line: Json, out: &mut Output) {
        let message = line.key("message");
        let id = Some(message.key("id")).filter(|id| id.exists());
        let id = id.unwrap_or_else(|| line.key("requestId")).word();
        let continues = !id.is_empty() && id == self.agents.all[index].reply;
        if !continues && message.key("model").word() == "<synthetic>" {
            return;
        }
        // Each line of a reply repeats its usage, which is slow to read beside the rest of the line.
        let counts = message.key("usage").raw();
        let is_repeat = continues
            && !self.copying
            && (counts, index) == (&self.counts, self.counted)
            && !counts.contains("fallback");
        let mut turn = Turn::default();
        if !is_repeat {
            turn = ReportedUsage::of_response(message).into();
            (self.counts, self.counted) = (counts.to_owned(), index);
        }
        // A reply that is kept through a summary is copied with zero usage, which must not hide the original's.
        let kept = turn.usage.is_some_and(|usage| usage.total() == 0)
            && line.key("timestamp").time() < self.compacted_at;
        self.copying =
            kept || self.inheriting || (!continues && !id.is_empty() && !self.replies.insert(id));
        if self.copying {
            (self.has_copies, out.found_steps) = (true, true);
            return self.agents.all[index].transcript.forget_heard();
        }
        turn.add_content(message.key("content"));
        let transcript = &self.agents.all[index].transcript;
        if let Some(agent) = &transcript.defaults.agent {
            self.lineage.reply(agent, transcript.run, &turn.calls);
        }
        if continues {
            return self.agents.all[index].transcript.extend(turn);
        }
        if self.agents.main == Some(index) {
            self.end_sub_agents(out);
            out.began_in(self.agents.all[index].transcript.run, line.key("cwd"));
            // The session has gone on past any totals that it stated.
            let info = out.info(self.agents.all[index].transcript.run);
            (info.stated_usage, info.stated_cost_usd) = (None, None);
        }
        turn.model = message.key("model").string();
        turn.time = line.key("timestamp").time();
        let agent = &mut self.agents.all[index];
        agent.end_reply(out);
        id.clone_into(&mut agent.reply);
        agent.transcript.reply(turn, out);
    }

    fn user(&mut self, index: usize, line: Json, out: &mut Output) {
        self.inheriting = false;
        let transcript = &mut self.agents.all[index].transcript;
        let mut turn = Turn {
            compacts: line.key("isCompactSummary").is_true(),
            ..Turn::default()
        };
        turn.add_content(line.get("message.content"));
        let origin = line.get("origin.kind");
        let by_harness = transcript.defaults.delegated
            || turn.compacts
            || !turn.answers.is_empty()
            || line.get("isMeta|isSynthetic").is_true()
            || (origin.exists() && !origin.is("human"));
        turn.role = Role::Other(if by_harness {
            Speaker::Harness
        } else {
            speaker(&turn.text)
        });
        turn.answers
            .retain(|answer| !self.copying || transcript.awaits(&answer.id));
        for answer in &mut turn.answers {
            answer.failed.get_or_insert(false);
            answer.forget_saved_path();
        }
        transcript.add(turn, out);
    }

    fn notice(&mut self, index: usize, line: Json, out: &mut Output) {
        let agent = &mut self.agents.all[index];
        let run = agent.transcript.run;
        match line.get("subtype|attachment.type").word() {
            "compact_boundary" => {
                agent.transcript.compacted = true;
                self.compacted_at = line.key("timestamp").time();
            }
            "turn_duration" | "stop_hook_summary" => agent.flush(out),
            "queued_command" => {
                let text = plain_text(line.get("attachment.prompt"));
                agent.transcript.hear(speaker(&text), text);
            }
            // `--output-format stream-json` opens with its tools, and closes with its totals.
            "init" => out
                .info(run)
                .offered_tools
                .extend(line.key("tools").items().filter_map(Json::string)),
            _ if line.key("type").is("result|cost-state") => {
                agent.flush(out);
                if !self.has_copies {
                    let info = out.info(run);
                    info.stated_cost_usd = line.key("total_cost_usd").number();
                    info.stated_usage = total_usage(line);
                }
            }
            _ => {}
        }
    }

    /// Passes on the main agent's step, and then those that waited for it.
    fn release_deferred(&mut self, out: &mut Output) {
        if let Some((main, run)) = self.delegator.take() {
            self.agents.all[main].flush(out);
            self.deferred.drain(..).for_each(|step| out.step(run, step));
        }
    }

    fn end_sub_agents(&mut self, out: &mut Output) {
        self.release_deferred(out);
        for index in self.working.drain(..) {
            self.agents.all[index].flush(out);
        }
    }
}

impl Reader for ClaudeCode {
    fn record(&mut self, outer: Json, out: &mut Output) {
        if let Some(agent) = described_agent(out.file) {
            return self.lineage.describe(agent, outer);
        }
        let outer_type = outer.key("type").word();
        let is_progress = outer_type == "progress";
        let (line, line_type) = match is_progress.then(|| outer.get("data.message")) {
            Some(inner) => (inner, inner.key("type").word()),
            None => (outer, outer_type),
        };
        let read = match line_type {
            "assistant" if line.get("message.parts").exists() => {
                let message = "is in no known trace format: it resembles Claude Code's, but a reply has `parts`";
                return out.damage.refuse(out.line, message.to_owned());
            }
            "assistant" => Self::assistant,
            "user" => Self::user,
            "system" | "attachment" | "result" | "cost-state" => Self::notice,
            "fork-context-ref" => return self.inheriting = true,
            // Releases add bookkeeping of new types, but a line with usage was paid for.
            _ if line.get("message.usage").exists() => return out.skip(line, "`assistant`"),
            _ => return,
        };
        let index = self.agents.of(outer, is_progress, out);
        let Some(main) = self.agents.main.filter(|&main| main != index) else {
            return read(self, index, line, out);
        };
        if self.working.last() != Some(&index) {
            self.working.push(index);
        }
        let delegator = (main, self.agents.all[main].transcript.run);
        if self.deferred.len() >= MAX_DEFERRED
            || self.delegator.is_some_and(|earlier| earlier != delegator)
        {
            self.release_deferred(out);
        }
        if self.agents.all[main].transcript.last().is_some() {
            self.delegator = Some(delegator);
            let steps = out.collect(&mut |out| read(self, index, line, out));
            self.deferred.extend(steps);
        } else {
            self.release_deferred(out);
            read(self, index, line, out);
        }
    }

    fn end_file(&mut self, out: &mut Output) {
        self.end_sub_agents(out);
        (self.has_copies, self.inheriting, self.compacted_at) = (false, false, Time::Missing);
        for agent in &mut std::mem::take(&mut self.agents).all {
            agent.flush(out);
        }
    }

    fn finish(&mut self, out: &mut Output) {
        self.lineage.finish(out);
    }
}
