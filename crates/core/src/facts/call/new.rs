//! Judges a call that the agent has not made before. It may still be an old attempt in other words.

use super::{Comparison, CurrentCall};
use crate::{
    Effect,
    facts::{
        memory::PastCall,
        rewording::{self, Rewording, has_other_target, only_adds},
        types::{Novelty, Reason},
    },
    fingerprint::{CallRole, Outcome, RECEIPT_WORDS},
};

impl Comparison<'_> {
    /// Whether it rewords a message to the same recipient, or a search with the same answer.
    pub(super) fn rewording(&self) -> Rewording {
        let CurrentCall { print, effect, .. } = self.call;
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

    /// Judges a new call by whether it asks for anything new.
    pub(super) fn new_call(&self, rewording: Rewording) -> Novelty {
        let print = self.call.print;
        if print.outcome == Outcome::Missing {
            return Novelty::Advanced;
        }
        // Unrelated commands often have the same exit status, so that alone shows nothing.
        if print.failed() && print.outcome != Outcome::ExitStatus {
            return self.reread().unwrap_or_else(|| self.failure(false));
        }
        let same_answer = self.latest_of_tool(|past| self.has_same_answer(past));
        if let Some((reason, past)) = self.same_attempt(rewording, same_answer.is_some()) {
            return Novelty::like(reason, past.step);
        }
        if let Some(reread) = self.reread() {
            return reread;
        }
        match same_answer {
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

    /// An earlier call that was the same attempt as this successful one, and why it counts as the
    /// same. `is_old_answer` is whether its tool has given this answer before.
    fn same_attempt(
        &self,
        rewording: Rewording,
        is_old_answer: bool,
    ) -> Option<(Reason, &PastCall)> {
        let CurrentCall { print, effect, .. } = self.call;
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
                self.latest_of_tool(|past| past.request.address == request.address)?,
            ));
        }
        let asks_the_same = |past: &PastCall| {
            let has_no_data =
                past.result.exact == result.exact || print.is_empty() || result.values == 0;
            let is_another_page = self.result_is_information()
                && has_no_data
                && past.request.subject == request.subject;
            let is_padded = result.words >= RECEIPT_WORDS && only_adds(&past.request, request);
            print.is_wait() || rewording >= Rewording::Likely || is_another_page || is_padded
        };
        let is_idle = |past: &PastCall| {
            print.role == CallRole::Idle && result.own_words + past.result.own_words == 0
        };
        if (is_old_answer || print.role == CallRole::Idle)
            && let Some(past) = self.latest_of_tool(|past| {
                self.has_same_answer(past) && asks_the_same(past) || is_idle(past)
            })
        {
            return Some((Reason::SameAnswer, past));
        }
        let refusal = self.shared_refusal().filter(|past| {
            // A tool that has only ever given this answer is confirming its calls, and not refusing
            // them.
            let has_changed = past.was_refused
                || self
                    .latest_of_tool(|other| !self.has_same_answer(other))
                    .is_some();
            let is_unrelated = past.tool != print.tool_hash
                || (past.was_refused || self.result_is_information())
                    && !has_other_target(&past.request, request);
            has_changed && is_unrelated
        });
        refusal.map(|past| (Reason::SameRefusal, past))
    }
}
