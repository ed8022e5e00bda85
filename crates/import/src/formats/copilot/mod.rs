//! Copilot CLI's session events.

mod agent;
mod totals;

use agent::CopilotAgent;
use totals::CopilotTotals;

use foldhash::HashMap;
use loopmeter_core::json::Json;

use super::sub_agent_name;
use crate::held_steps::HeldSteps;
use crate::output::{Output, RunId};
use crate::reader::{Container, Holds, Reader, reader};
use crate::seen::Seen;
use crate::transcript::Transcript;

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<Copilot>,
    holds: Holds::Events,
};

const FORMAT: &str = "copilot-cli";

fn recognises(event: Json) -> bool {
    let family = event.key("type").word().split_once('.').unzip().0;
    matches!(family, Some("session" | "user" | "assistant"))
        && event.key("data").is_object()
        && event.has("parentId")
}

/// What lasts from one file to the next.
#[derive(Default)]
struct Copilot {
    session: Option<Session>,
    /// The ids of the replies and usage records. A fork copies its parent's.
    seen: Seen,
}

struct Session {
    run: RunId,
    /// The agents at work, by id. The main agent's is empty.
    agents: HashMap<String, CopilotAgent>,
    /// Each sub-agent's name and its parent's, by its id.
    names: HashMap<String, (String, Option<String>)>,
    held: HeldSteps,
    totals: CopilotTotals,
}

/// The id of the sub-agent that an event is about. Older releases give the call that started it.
fn agent_id(event: Json<'_>) -> &str {
    let is_lifecycle = event.key("type").word().starts_with("subagent.");
    let starting_call = if is_lifecycle {
        "data.toolCallId"
    } else {
        "data.parentToolCallId"
    };
    event.key("agentId").or(event.get(starting_call)).word()
}

impl Session {
    fn name_sub_agent(&mut self, id: &str, started: Json) {
        let call = started.key("toolCallId").word();
        let mut agents = self.agents.values().map(|agent| &agent.transcript);
        let parent = agents.find(|transcript| transcript.awaits(call));
        let parent = parent.and_then(|parent| parent.defaults.agent.clone());
        let name = sub_agent_name(started.key("agentName").string().as_deref(), id);
        self.names.insert(id.to_owned(), (name, parent));
    }

    fn event(&mut self, event: Json, seen: &mut Seen, out: &mut Output) {
        let (kind, id) = (event.key("type"), agent_id(event));
        if kind.is("subagent.started") {
            self.name_sub_agent(id, event.key("data"));
        } else if kind.is("subagent.completed|subagent.failed") {
            if let Some(mut agent) = self.agents.remove(id) {
                self.held.hold(out, &mut |out| agent.end(out));
            }
        } else if kind.is("session.shutdown") {
            self.flush(out);
            let totals = self.totals.since_last(event.key("data"), self.held.len());
            self.held.pay(totals, self.run, out);
            out.info(self.run).stated_usage = self.totals.stated();
        } else {
            if kind.is("assistant.message") {
                // The session has gone on past any total that it stated.
                out.info(self.run).stated_usage = None;
            }
            let agent = self.agents.entry(id.to_owned()).or_insert_with(|| {
                if id.is_empty() {
                    return CopilotAgent::new(Transcript::new(self.run));
                }
                let named = self.names.get(id).cloned();
                let (name, parent) = named.unwrap_or_else(|| (sub_agent_name(None, id), None));
                CopilotAgent::new(Transcript::delegated(self.run, name, parent))
            });
            self.held
                .hold(out, &mut |out| agent.event(event, seen, out));
            self.totals.has_copies |= agent.has_copies;
        }
        let is_idle = |agent: &mut CopilotAgent| agent.transcript.last().is_none();
        if !self.held.lack_input && self.agents.values_mut().all(is_idle) {
            self.held.release(self.run, out);
        }
    }

    fn flush(&mut self, out: &mut Output) {
        let mut agents = Vec::from_iter(self.agents.drain());
        agents.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (_, mut agent) in agents {
            self.held.hold(out, &mut |out| agent.end(out));
        }
    }
}

impl Reader for Copilot {
    fn record(&mut self, event: Json, out: &mut Output) {
        // A long session is split over several files, each opening with a restatement of its context.
        let is_restated = event.key("checkpoint").is_true();
        if event.key("type").is("session.start|session.journal_link") {
            self.end_file(out);
        } else if is_restated {
            return;
        }
        let session = self.session.get_or_insert_with(|| Session {
            run: out.join(FORMAT, event.get("data.sessionId").string()),
            agents: HashMap::default(),
            names: HashMap::default(),
            held: HeldSteps::default(),
            totals: CopilotTotals::default(),
        });
        if event.key("type").is("session.start") {
            out.began_in(session.run, event.get("data.context.cwd"));
        }
        session.event(event, &mut self.seen, out);
    }

    fn end_file(&mut self, out: &mut Output) {
        if let Some(mut session) = self.session.take() {
            session.flush(out);
            session.held.release(session.run, out);
        }
    }
}
