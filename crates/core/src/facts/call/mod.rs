//! Decides whether a tool call brought anything new, mostly from its result.

mod failure;
mod known;
mod new;
mod reread;

use super::{
    memory::{AgentHistory, PastCall, RunMemory, SeenKind},
    passages::Familiarity,
    rewording::Rewording,
    trend::{Movement, Trends},
    types::{Novelty, Reason, WaitLength},
};
use crate::{
    CallPrint, Effect,
    fingerprint::{CallRole, Outcome},
    text::mix,
};

/// How many of an agent's latest different calls are searched for a near match.
const RECENT_CALLS: usize = 48;

/// A call, as the policy sees it.
#[derive(Clone, Copy)]
pub(super) struct CurrentCall<'a> {
    pub print: &'a CallPrint,
    pub step: u32,
    pub identity: u64,
    pub effect: Effect,
    /// The latest step with a new change that its agent could see.
    pub last_change: u32,
}

/// What a call brought.
pub(super) struct CallFacts {
    pub novelty: Novelty,
    pub is_first: bool,
    /// Whether another call of the same step was the same, and had the same result.
    pub is_duplicate_in_step: bool,
}

/// Compares a call with the history, and adds it.
pub(super) fn read(
    memory: &mut RunMemory,
    agent: &mut AgentHistory,
    call: CurrentCall,
) -> CallFacts {
    let CurrentCall {
        print,
        step,
        identity,
        ..
    } = call;
    let (scope, result) = (agent.scope, &print.result.digest);
    let exchange = mix(identity, result.wording);
    let earlier = memory.see(scope, SeenKind::Call, identity, step, print.exact_id());
    let same = memory.see(scope, SeenKind::Exchange, exchange, step, result.exact);
    let familiarity = memory.passages.read(scope, &print.result, step);
    let comparison = Comparison {
        call,
        agent,
        familiarity,
    };
    let (trends, movement) = match earlier {
        None if !print.failed() => (Trends::starting(&print.result), Movement::None),
        _ => comparison.trends(),
    };
    let rewording = comparison.rewording();
    let is_duplicate_in_step = same.is_some_and(|same| same.step == step);
    let mut novelty = match earlier {
        _ if is_duplicate_in_step => Novelty::Neutral,
        _ if movement == Movement::Steady => Novelty::Learned,
        _ if movement == Movement::Possible => Novelty::Neutral,
        Some(earlier) => comparison.repeated_call(earlier, same),
        None => comparison.new_call(rewording),
    };
    let mut was_refused = false;
    if let Novelty::Stale(repetition) = &mut novelty {
        let last_try = match repetition.reason {
            Reason::SameCall => None,
            _ => comparison.latest_of_tool(|_| true),
        };
        repetition.wait = agent.waits.since(
            last_try.map_or(repetition.of, |past| past.step),
            print.outcome,
        );
        repetition.wait = repetition.wait.max(WaitLength::implied_by(print));
        repetition.may_pass = print.outcome == Outcome::Busy;
        repetition.failed = print.failed();
        was_refused = repetition.reason == Reason::SameRefusal;
    }
    let is_same_exchange = |past: &PastCall| mix(past.identity, past.result.wording) == exchange;
    let replaced = same.and_then(|_| agent.calls.iter().position(is_same_exchange));
    agent.calls.remove(replaced.unwrap_or(RECENT_CALLS - 1));
    agent.calls.push_front(PastCall {
        step,
        tool: print.tool_hash,
        identity,
        request: print.request,
        result: *result,
        outcome: print.outcome,
        overwrites: print.overwrites,
        trends,
        was_refused,
        was_reworded: rewording == Rewording::Shown,
    });
    CallFacts {
        novelty,
        is_first: earlier.is_none(),
        is_duplicate_in_step,
    }
}

/// One call, and what it is compared with: its agent's latest calls, and the text that it has read.
struct Comparison<'a> {
    call: CurrentCall<'a>,
    agent: &'a AgentHistory,
    familiarity: Familiarity,
}

impl Comparison<'_> {
    /// The calls of earlier steps, the latest first.
    fn earlier(&self) -> impl Iterator<Item = &PastCall> + Clone {
        self.agent
            .calls
            .iter()
            .skip_while(|past| past.step == self.call.step)
    }

    /// The latest call to the same tool that passes `test`.
    fn latest_of_tool(&self, test: impl Fn(&PastCall) -> bool) -> Option<&PastCall> {
        self.earlier()
            .find(|past| past.tool == self.call.print.tool_hash && test(past))
    }

    fn has_same_answer(&self, past: &PastCall) -> bool {
        past.result.is_like(&self.call.print.result.digest)
    }

    /// Whether the call's result says something about the world, and does not only confirm a
    /// change.
    fn result_is_information(&self) -> bool {
        self.call.effect < Effect::Change || self.call.print.role == CallRole::Trial
    }

    /// How the size of this call's result and the numbers in it have changed, and whether any of
    /// them moves steadily one way. A failure is compared with those of other calls too, since each
    /// may be another try at one thing.
    fn trends(&self) -> (Trends, Movement) {
        let CurrentCall {
            print,
            identity,
            last_change,
            ..
        } = self.call;
        let has_wording = |past: &PastCall| past.result.wording == print.result.digest.wording;
        let latest = self.latest_of_tool(|past| past.identity == identity);
        let alike = self.latest_of_tool(|past| {
            has_wording(past) && (past.identity == identity || print.failed())
        });
        let is_plain_failure = print.failed() && latest.is_none_or(|past| past.step >= last_change);
        let mut trends =
            alike.map_or_else(|| Trends::starting(&print.result), |alike| alike.trends);
        let numbers = alike.map(|_| trends.follow_numbers(print, is_plain_failure));
        let size = latest.map(|latest| trends.follow_size(&latest.trends, &print.result));
        let movement = numbers.max(size.filter(|_| !is_plain_failure));
        (trends, movement.unwrap_or(Movement::None))
    }
}
