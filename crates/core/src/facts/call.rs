//! Did a tool call bring anything new? The answer lies mostly in its result.

use super::{
    memory::{AgentHistory, Key, Memory, PastCall, Sighting},
    passages::Familiarity,
    rewording::{self, Rewording, has_other_target, only_adds},
    trend::{Movement, Trends},
    types::{Difference, Novelty, Reason, Repetition, Wait},
};
use crate::{
    CallPrint, Effect,
    fingerprint::{MAX_ECHOED_WORDS, Outcome, RECEIPT_WORDS, Role},
    text::mix,
};

/// How many of an agent's latest different calls are searched for a near match.
const RECENT_CALLS: usize = 48;

/// A call, as the policy sees it.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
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
    /// Whether it only doubles another call of the same step.
    pub is_double: bool,
}

/// Compares a call with the history, and adds it.
pub(super) fn read(memory: &mut Memory, agent: &mut AgentHistory, call: Call) -> CallFacts {
    let Call {
        print,
        step,
        identity,
        ..
    } = call;
    let (scope, result) = (agent.scope, &print.result.digest);
    let exchange = mix(identity, result.wording);
    let earlier = memory.see(scope, Key::Call, identity, step, print.exact_id());
    let same = memory.see(scope, Key::Exchange, exchange, step, result.exact);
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
    let is_double = same.is_some_and(|same| same.step == step);
    let mut novelty = match earlier {
        _ if is_double => Novelty::Neutral,
        _ if movement == Movement::Steady => Novelty::Learned,
        _ if movement == Movement::Possible => Novelty::Neutral,
        Some(earlier) => comparison.repeated_call(earlier, same),
        None => comparison.new_call(rewording),
    };
    let mut was_refused = false;
    if let Novelty::Stale(repetition) = &mut novelty {
        let last_try = match repetition.reason {
            Reason::SameCall => None,
            _ => comparison.of_tool(|_| true),
        };
        repetition.wait = agent.waits.since(
            last_try.map_or(repetition.of, |past| past.step),
            print.outcome,
        );
        repetition.wait = repetition.wait.max(Wait::implied_by(print));
        repetition.may_pass = print.outcome == Outcome::Busy;
        repetition.failed = print.failed();
        was_refused = repetition.reason == Reason::SameRefusal;
    }
    let is_twin = |past: &PastCall| mix(past.identity, past.result.wording) == exchange;
    let twin = agent.calls.iter().position(is_twin);
    agent.calls.remove(twin.unwrap_or(RECENT_CALLS - 1));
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
        is_double,
    }
}

/// One call beside its agent's latest.
struct Comparison<'a> {
    call: Call<'a>,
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
    fn of_tool(&self, test: impl Fn(&PastCall) -> bool) -> Option<&PastCall> {
        self.earlier()
            .find(|past| past.tool == self.call.print.tool_hash && test(past))
    }

    fn has_same_answer(&self, past: &PastCall) -> bool {
        past.result.is_like(&self.call.print.result.digest)
    }

    /// Whether the call's result tells of the world, and is no mere receipt for a change.
    fn observes(&self) -> bool {
        self.call.effect < Effect::Change || self.call.print.role == Role::Trial
    }

    /// How this call's results have moved, and how surely something in them moves one way. A
    /// failure is followed from call to call, since each may be another try at one thing.
    fn trends(&self) -> (Trends, Movement) {
        let Call {
            print,
            identity,
            last_change,
            ..
        } = self.call;
        let has_wording = |past: &PastCall| past.result.wording == print.result.digest.wording;
        let latest = self.of_tool(|past| past.identity == identity);
        let twin =
            self.of_tool(|past| has_wording(past) && (past.identity == identity || print.failed()));
        let is_plain_failure = print.failed() && latest.is_none_or(|past| past.step >= last_change);
        let mut trends = twin.map_or_else(|| Trends::starting(&print.result), |twin| twin.trends);
        let numbers = twin.map(|_| trends.follow_numbers(print, is_plain_failure));
        let size = latest.map(|latest| trends.follow_size(&latest.trends, &print.result));
        let movement = numbers.max(size.filter(|_| !is_plain_failure));
        (trends, movement.unwrap_or(Movement::None))
    }

    /// Whether it rewords a message to the same recipient, or a search with the same answer.
    fn rewording(&self) -> Rewording {
        let Call { print, effect, .. } = self.call;
        if effect != Effect::Outward && !print.request.is_query {
            return Rewording::Unrelated;
        }
        let is_related = |past: &&PastCall| {
            past.tool == print.tool_hash
                && match effect {
                    Effect::Outward => past.request.address == print.request.address,
                    _ => self.has_same_answer(past),
                }
        };
        rewording::compare(&print.request, self.earlier().filter(is_related))
    }

    /// The call has been made before. `same` is when it last had a result with this wording.
    fn repeated_call(&self, earlier: Sighting, same: Option<Sighting>) -> Novelty {
        let Call {
            print,
            identity,
            last_change,
            ..
        } = self.call;
        let (result, follows_change) = (&print.result.digest, last_change > earlier.step);
        let is_table = result.values >= RECEIPT_WORDS / 2 && result.values * 3 >= result.words;
        let is_mostly_new = self.familiarity.new_words > self.familiarity.known_words;
        if is_table && is_mostly_new && (follows_change || !print.failed()) {
            return Novelty::Learned;
        }
        let alike = || self.of_tool(|past| past.identity == identity && self.has_same_answer(past));
        let (of, times, difference) = match same {
            Some(same) if same.exact != result.exact as u32 => {
                (same.step, same.times, Difference::Values)
            }
            Some(same) if earlier.exact != print.exact_id() as u32 => {
                (same.step, same.times, Difference::Labels)
            }
            Some(same) => (same.step, same.times, Difference::None),
            // After a change, even one other word may be its effect.
            None => match alike().filter(|_| !follows_change) {
                Some(alike) => (alike.step, earlier.times, Difference::Wording),
                None => return self.another_answer(follows_change),
            },
        };
        let (reason, subject) = match follows_change {
            true if !print.failed() => return Novelty::Neutral,
            true => (Reason::FailedFix, identity),
            false if same.is_none() => (Reason::SameCall, identity),
            false => (Reason::SameCall, mix(identity, result.wording)),
        };
        let times = times.saturating_add(1);
        Novelty::Stale(Repetition {
            subject: Some(subject),
            times,
            difference,
            ..Repetition::like(reason, of)
        })
    }

    /// A known call has an answer that it has not had before, though other calls may have.
    fn another_answer(&self, follows_change: bool) -> Novelty {
        match self.shared_refusal() {
            Some(past) => Novelty::like(Reason::SameRefusal, past.step),
            None if follows_change => Novelty::Learned,
            None if self.call.print.failed() => self.failure(true),
            None if self.familiarity.new_words > 0 => Novelty::Learned,
            None => self.reread().unwrap_or(Novelty::Learned),
        }
    }

    /// The call is new, so what matters is whether it asks for anything new.
    fn new_call(&self, rewording: Rewording) -> Novelty {
        let print = self.call.print;
        if print.outcome == Outcome::Missing {
            return Novelty::Advanced;
        }
        // Different commands rightly share an exit status.
        if print.failed() && print.outcome != Outcome::ExitStatus {
            return self.reread().unwrap_or_else(|| self.failure(false));
        }
        if let Some((reason, past)) = self.same_attempt(rewording) {
            return Novelty::like(reason, past.step);
        }
        if let Some(reread) = self.reread() {
            return reread;
        }
        match self.of_tool(|past| self.has_same_answer(past)) {
            Some(past) if past.was_refused && self.shared_refusal().is_some() => Novelty::Neutral,
            _ if self.call.effect >= Effect::Change => Novelty::Advanced,
            Some(_) if rewording == Rewording::Unclear || !print.result.digest.is_brief() => {
                Novelty::Neutral
            }
            Some(_) => Novelty::Advanced,
            None if print.is_wait() && print.result.digest.words < RECEIPT_WORDS => {
                Novelty::Neutral
            }
            None => Novelty::Learned,
        }
    }

    /// The call before this one, if it had the same error, or the same brief answer with no sign of
    /// success. Among unrelated calls that is a refusal, in whatever language.
    fn shared_refusal(&self) -> Option<&PastCall> {
        const FEWEST_WORDS: u32 = 3;
        let (print, result) = (self.call.print, &self.call.print.result.digest);
        let words = if print.request.words > MAX_ECHOED_WORDS {
            result.words - result.values
        } else {
            result.own_words
        };
        let may_refuse = print.failed() && print.outcome != Outcome::ExitStatus
            || print.outcome == Outcome::Answered && result.says_little() && words >= FEWEST_WORDS;
        self.earlier().next().filter(|past| {
            may_refuse && past.identity != self.call.identity && self.has_same_answer(past)
        })
    }

    /// A new error teaches something. The same error does not, nor a string of brief ones.
    fn failure(&self, is_known_call: bool) -> Novelty {
        let Call {
            print,
            effect,
            last_change,
            ..
        } = self.call;
        let (
            request,
            Familiarity {
                new_words,
                known_words,
                ..
            },
        ) = (&print.request, self.familiarity);
        // A refused edit quotes what was tried, in the midst of the same text each time.
        let is_refused_edit = !self.observes() && new_words * 3 <= known_words;
        let mut failures = self.earlier().filter(|past| {
            past.outcome.is_failure()
                && (self.has_same_answer(past) || is_refused_edit && past.tool == print.tool_hash)
        });
        let is_padded = failures
            .clone()
            .any(|past| only_adds(&past.request, request));
        let Some(past) = failures.next() else {
            let is_brief_error =
                |past: &&PastCall| past.outcome.is_failure() && past.result.is_brief();
            return match self.earlier().next().filter(is_brief_error) {
                Some(past) if print.result.digest.is_brief() => Novelty::Stale(Repetition {
                    subject: is_known_call.then_some(self.call.identity),
                    ..Repetition::like(Reason::AnotherError, past.step)
                }),
                _ => Novelty::Learned,
            };
        };
        let is_next_item = print.outcome == Outcome::NotFound
            && effect == Effect::ReadOnly
            && has_other_target(&past.request, request)
            && !is_padded;
        let is_same_try = past.tool == print.tool_hash && past.request.wording == request.wording;
        match is_next_item {
            true => Novelty::like(Reason::NotFound, past.step),
            false if last_change.max(self.agent.last_progress) > past.step => Novelty::Neutral,
            false => Novelty::Stale(Repetition {
                subject: is_same_try.then_some(request.wording),
                ..Repetition::like(Reason::SameRefusal, past.step)
            }),
        }
    }

    /// An earlier call from which this successful one differs in nothing that matters.
    fn same_attempt(&self, rewording: Rewording) -> Option<(Reason, &PastCall)> {
        let Call { print, effect, .. } = self.call;
        let (request, result, previous) =
            (&print.request, &print.result.digest, self.earlier().next()?);
        if print.overwrites.is_some()
            && previous.overwrites == print.overwrites
            && !previous.outcome.is_failure()
        {
            return Some((Reason::Overwrite, previous));
        }
        if rewording >= Rewording::Likely && effect == Effect::Outward {
            return Some((
                Reason::Resent,
                self.of_tool(|past| past.request.address == request.address)?,
            ));
        }
        let asks_the_same = |past: &PastCall| {
            let has_no_data =
                past.result.exact == result.exact || print.is_empty() || result.values == 0;
            let is_another_page =
                self.observes() && has_no_data && past.request.subject == request.subject;
            let is_padded = result.words >= RECEIPT_WORDS && only_adds(&past.request, request);
            print.is_wait() || rewording >= Rewording::Likely || is_another_page || is_padded
        };
        let is_idle = |past: &PastCall| {
            print.role == Role::Idle && result.own_words + past.result.own_words == 0
        };
        if let Some(past) =
            self.of_tool(|past| self.has_same_answer(past) && asks_the_same(past) || is_idle(past))
        {
            return Some((Reason::SameAnswer, past));
        }
        let refusal = self.shared_refusal().filter(|past| {
            // Tools that have only ever given one answer share a receipt, and not a refusal.
            let has_changed =
                past.was_refused || self.of_tool(|other| !self.has_same_answer(other)).is_some();
            let is_unrelated = past.tool != print.tool_hash
                || (past.was_refused || self.observes())
                    && !has_other_target(&past.request, request);
            has_changed && is_unrelated
        });
        refusal.map(|past| (Reason::SameRefusal, past))
    }

    /// Whether nearly all of the result has been read before. For a search, half is enough.
    fn is_mostly_known(&self) -> bool {
        let Familiarity {
            new_words,
            known_words,
            ..
        } = self.familiarity;
        known_words > 0
            && new_words
                <= known_words
                    / if self.call.print.request.is_query {
                        1
                    } else {
                        10
                    }
    }

    /// The result is a piece of what has been read before.
    fn reread(&self) -> Option<Novelty> {
        let Call {
            print, last_change, ..
        } = self.call;
        if self.call.effect >= Effect::Change || !self.is_mostly_known() {
            return None;
        }
        let is_another_slice = self
            .of_tool(|past| {
                past.request.subject == print.request.subject && !past.outcome.is_failure()
            })
            .is_some();
        // An error, a banner or a batch's one answer is no piece of anything: other calls get it whole.
        let is_own_text = !print.failed()
            && !print.result.digest.is_brief()
            && self.call.effect == Effect::ReadOnly;
        let is_source = |past: &PastCall| {
            past.step == self.familiarity.step && past.result.words > 2 * print.result.digest.words
        };
        let is_cut_from_more = self.call.effect == Effect::ReadOnly
            && !print.failed()
            && self.earlier().any(is_source);
        let is_stock_answer = !is_cut_from_more
            && self.earlier().any(|past| {
                self.has_same_answer(past)
                    && (!is_own_text
                        || !print.request.is_query
                            && has_other_target(&past.request, &print.request))
            });
        let is_piece = self.familiarity.known_words >= RECEIPT_WORDS
            && !print.failed()
            && !print.is_empty()
            && !is_stock_answer;
        let follows_change = self
            .of_tool(|_| true)
            .is_none_or(|past| past.step < last_change);
        (is_piece || is_another_slice && !print.is_empty() && !(print.failed() && is_stock_answer))
            .then(|| match follows_change {
                true => Novelty::Neutral,
                false if print.request.is_query => {
                    Novelty::like(Reason::SameAnswer, self.familiarity.step)
                }
                false => Novelty::like(Reason::Reread, self.familiarity.step),
            })
    }
}
