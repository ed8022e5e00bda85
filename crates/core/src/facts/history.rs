//! Takes each step through the readers of its message, its calls, its reply and the caller's signals.

use super::{
    Difference, Facts, Novelty, Reason, Repetition,
    call::{self, CurrentCall},
    caller,
    memory::{AgentHistory, ConversationHistory, RunMemory},
    message::{self, MessageMeaning},
    shared::SharedHistory,
    talk,
};
use crate::{
    Code, Effect, Fingerprint, Policy,
    fingerprint::{CallRole, Outcome},
    recent::RecentByHash,
    text::{hash_name, mix},
};

/// At least this many agents are remembered.
pub(crate) const AGENTS: usize = 512;
/// The conversation of the main agent and its peers.
pub(crate) const MAIN: u64 = 0;
/// A context must be at least this large before its halving is taken for a reset.
const MIN_RESET_TOKENS: u64 = 4000;
/// A reply that repeats a passage fewer times than this may be doing so for effect.
const MIN_CHANT: f32 = 10.0;
/// The codes of the loops that an agent can be in without calling a tool.
const TALK_CODES: [Code; 4] = [
    Code::ReasoningCycle,
    Code::IdleReplies,
    Code::AgentCycle,
    Code::ContextOverflow,
];

/// The run so far.
#[derive(Clone, Default)]
pub(crate) struct RunHistory {
    memory: RunMemory,
    agents: RecentByHash<Box<AgentHistory>, AGENTS>,
    conversations: RecentByHash<Box<ConversationHistory>, AGENTS>,
    shared: SharedHistory,
    step: u32,
    task: u32,
    /// The step at which a person last asked for something.
    started: u32,
    /// The latest step in which any agent made a new change.
    last_change: u32,
    /// Whether the trace records what is said.
    has_text: bool,
}

impl RunHistory {
    /// Adds the next step.
    pub fn add(&mut self, step: &Fingerprint, policy: &Policy) -> Facts {
        self.step = self.step.saturating_add(1);
        self.has_text |= !step.reply.is_blank || !step.calls.is_empty() || step.message.is_some();
        let agent = step.agent.as_deref().map_or(MAIN, hash_name);
        let conversation = if step.delegated { mix(agent, 1) } else { MAIN };
        let (meaning, started) = self.read_message(step, conversation);
        let mut facts = Facts {
            step: self.step,
            task: self.task,
            agent,
            conversation,
            started,
            time: step.time,
            is_talk: step.is_talk(),
            novelty: Novelty::Neutral,
            answered: None,
            outward_actions: 0,
            consecutive_errors: 0,
            topic: None,
            state: None,
        };
        self.begin_step(step, &facts);
        self.read_calls(step, policy, &mut facts);

        let is_unrecorded =
            step.reply.is_blank && step.calls.is_empty() && (step.is_withheld || !self.has_text);
        let is_expected = step.calls.iter().any(|call| policy.expects_call(call))
            || facts.is_talk && policy.expects_any(&TALK_CODES);
        if facts.is_talk && !is_unrecorded {
            self.read_reply(
                step,
                meaning == MessageMeaning::Repeated,
                is_expected,
                &mut facts,
            );
        }
        if meaning == MessageMeaning::News {
            facts.novelty = facts.novelty.and(Novelty::Learned);
        }
        self.read_caller(step, policy, is_expected, &mut facts);

        let reply_state = (!is_unrecorded).then(|| mix(step.reply.wording, step.reply.values));
        facts.state = step
            .state
            .or(facts.state)
            .or(reply_state)
            .filter(|_| !is_expected);
        facts.topic = (!is_expected).then_some(step.reply.topic);
        self.end_step(step, &mut facts);
        facts
    }

    /// Returns what the message before the step means, and the step at which its conversation last
    /// started afresh.
    fn read_message(&mut self, step: &Fingerprint, id: u64) -> (MessageMeaning, u32) {
        let conversation = &mut **self.conversations.touch(id);
        let meaning = step
            .message
            .as_deref()
            .map_or(MessageMeaning::Nothing, |message| {
                message::read(&mut self.memory, conversation, id, self.step, message)
            });
        if self.task == 0 || id == MAIN && meaning >= MessageMeaning::AskedAgain {
            self.task += u32::from(self.task == 0 || meaning == MessageMeaning::Request);
            self.started = self.step;
        }
        if meaning >= MessageMeaning::AskedAgain || conversation.started < self.started {
            conversation.started = self.step;
            conversation.replies.clear();
        }
        (meaning, conversation.started)
    }

    /// Brings the agent's history up to the moment before its calls run.
    fn begin_step(&mut self, step: &Fingerprint, facts: &Facts) {
        let agent = &mut **self.agents.touch(facts.agent);
        if agent.started != facts.started {
            agent.calls.clear();
            *agent = AgentHistory {
                scope: mix(facts.agent, facts.started.into()),
                started: facts.started,
                first_step: if agent.first_step == 0 {
                    self.step
                } else {
                    agent.first_step
                },
                calls: std::mem::take(&mut agent.calls),
                ..AgentHistory::default()
            };
        }
        let has_shrunk = agent.input_tokens >= MIN_RESET_TOKENS
            && (1..agent.input_tokens / 2).contains(&step.input_tokens);
        if step.compacted || has_shrunk {
            agent.last_reset = self.step;
        }
        agent.input_tokens = step.input_tokens;
        agent.waits.add(self.step, step);
    }

    fn read_calls(&mut self, step: &Fingerprint, policy: &Policy, facts: &mut Facts) {
        let agent = &mut **self.agents.touch(facts.agent);
        let mut duplicates = 0.0;
        for (index, call) in step.calls.iter().enumerate() {
            let settings = policy.tools.get(call.tool());
            let (identity, effect) = (call.identity(settings), call.effect(settings));
            let last_change = if step.delegated {
                agent.last_change
            } else {
                self.last_change
            };
            let read = call::read(
                &mut self.memory,
                agent,
                CurrentCall {
                    print: call,
                    step: self.step,
                    identity,
                    effect,
                    last_change,
                },
            );
            let mut novelty = read.novelty;
            duplicates += f32::from(read.is_duplicate_in_step);
            if novelty.is_progress() && !read.is_first {
                facts.answered = Some(identity);
            }
            if novelty.is_progress() && read.is_first && effect >= Effect::Change && !call.failed()
            {
                (agent.last_change, self.last_change) = (self.step, self.step);
            }
            if call.role == CallRole::Delegation
                && let Some(repetition) =
                    self.shared.redelegation(call, agent.first_step, self.step)
            {
                novelty = Novelty::Stale(repetition);
            }
            let is_unrecorded = call.outcome == Outcome::Missing && call.request.words == 0;
            // A plan or a hand-off is judged later by its words, unless it has a real answer of its
            // own.
            let is_said = call.is_talk()
                && !call.failed()
                && (call.role == CallRole::Plan
                    || call.result.digest.is_brief()
                    || !novelty.is_progress());
            if is_said || is_unrecorded || !novelty.is_progress() && policy.expects_call(call) {
                novelty = Novelty::Neutral;
            }
            // A call that gets a long, new answer each time is a question, even if its name
            // suggests an effect.
            let is_question = matches!(novelty, Novelty::Learned) && !call.result.digest.is_brief();
            let duplicate = self
                .shared
                .duplicate_effect(call, policy, self.started, self.step);
            if let Some(repetition) = duplicate.filter(|_| !is_question) {
                novelty = Novelty::Stale(repetition);
            }
            if let Novelty::Stale(repetition) = &mut novelty {
                repetition.call = Some(index);
            }
            facts.novelty = facts.novelty.and(novelty);
            facts.outward_actions += u32::from(effect == Effect::Outward && !call.failed());
            let state = mix(identity, call.result.digest.exact);
            facts.state = Some(state.wrapping_add(facts.state.unwrap_or(0)));
            if call.failed() {
                agent.consecutive_errors = agent.consecutive_errors.saturating_add(1);
            } else if !call.is_wait() {
                agent.consecutive_errors = 0;
            }
        }
        facts.consecutive_errors = agent.consecutive_errors;
        let chant = step.chant.max(duplicates / 2.0);
        if chant >= MIN_CHANT && !policy.expects_any(&[Code::Chanting]) {
            let repetition = Repetition {
                times: chant as u32,
                difference: Difference::None,
                ..Repetition::like(Reason::Chant, self.step)
            };
            facts.novelty = facts.novelty.and(Novelty::Stale(repetition));
        }
    }

    /// Reads what a step that does not act says, in its reply, its plan or its hand-off.
    fn read_reply(
        &mut self,
        step: &Fingerprint,
        is_reprompted: bool,
        is_expected: bool,
        facts: &mut Facts,
    ) {
        let conversation = &mut **self.conversations.touch(facts.conversation);
        let scope = mix(facts.conversation, facts.started.into());
        let mut said = talk::read(
            &mut self.memory,
            conversation,
            scope,
            self.step,
            step,
            is_reprompted,
        );
        if let Novelty::Stale(repetition) = &mut said {
            let waits = &self.agents.touch(facts.agent).waits;
            repetition.call = (!step.calls.is_empty()).then_some(0);
            repetition.wait = waits.since(repetition.of, Outcome::Answered);
        }
        if said.is_progress() || !is_expected {
            facts.novelty = facts.novelty.and(said);
        }
    }

    /// Reads the milestone, the distance or the state that the caller gave with the step.
    fn read_caller(
        &mut self,
        step: &Fingerprint,
        policy: &Policy,
        is_expected: bool,
        facts: &mut Facts,
    ) {
        let agent = &mut **self.agents.touch(facts.agent);
        match caller::read(&mut self.memory, agent, self.step, step) {
            Some(Novelty::Stale(_))
                if is_expected
                    || facts.novelty.repetition().is_some()
                    || agent.waits.is_waiting()
                    || policy.expects_any(&[Code::NoProgress, Code::Oscillation]) => {}
            Some(Novelty::Stale(mut repetition)) => {
                // A step that read something new leaves the state as it was, and is no exact repeat.
                let has_learned = matches!(facts.novelty, Novelty::Learned);
                repetition.subject = step.state.filter(|_| !has_learned);
                facts.novelty = Novelty::Stale(repetition);
            }
            Some(novelty) => facts.novelty = facts.novelty.and(novelty),
            None => {}
        }
    }

    /// Records the step as the latest of its agent and of its conversation.
    fn end_step(&mut self, step: &Fingerprint, facts: &mut Facts) {
        let agent = &mut **self.agents.touch(facts.agent);
        let conversation = &mut **self.conversations.touch(facts.conversation);
        if let Novelty::Stale(repetition) = &mut facts.novelty {
            repetition.follows_reset = repetition.of < agent.last_reset;
        }
        (agent.previous_step, conversation.last_step) = (self.step, self.step);
        if !step.calls.is_empty() {
            conversation.last_call = self.step;
        }
        if facts.novelty.is_progress() {
            (agent.last_progress, conversation.last_progress) = (self.step, self.step);
        }
    }
}
