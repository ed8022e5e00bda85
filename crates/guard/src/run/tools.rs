//! Which tool calls may run, and what their results say.

use std::{collections::BTreeMap, mem};

use loopmeter_core::{
    CallPrint, Code, Effect, Fingerprint, Gauge, Step, ToolCall, policy::ToolSettings,
};
use serde::de::IgnoredAny;

use super::{AgentId, Run};
use crate::{
    Error, Permit, Severity,
    advice::REFUSED,
    effects::{Attempt, Refusal},
};

/// A call with so many arguments spells out its own content, so no change elsewhere renews it.
const SELF_CONTAINED_ARGUMENTS: usize = 3;

impl Run {
    pub fn before_tool(
        &mut self,
        id: AgentId,
        name: &str,
        arguments: &str,
    ) -> Result<Permit, Error> {
        self.check_deadline(id);
        self.enforce()?;
        let call = CallPrint::planned(name, arguments);
        if call.effect(self.settings(&call)) != Effect::Outward {
            return Ok(Permit::ALLOWED);
        }
        let permit = self.permit_effect(id, &call, arguments);
        self.totals.refused_calls += u64::from(!permit.allowed);
        Ok(if self.observe_only {
            Permit {
                key: permit.key,
                ..Permit::ALLOWED
            }
        } else {
            permit
        })
    }

    pub fn approve(&mut self, name: &str, arguments: &str) {
        let call = CallPrint::planned(name, arguments);
        self.effects.approve(call.identity(self.settings(&call)));
    }

    pub fn pause_tool(&mut self, id: AgentId, name: &str, arguments: &str) {
        let call = CallPrint::planned(name, arguments);
        let identity = call.identity(self.settings(&call));
        let agent = self.agent(id);
        if let Some(at) = agent.claims.iter().position(|&claim| claim == identity) {
            agent.claims.swap_remove(at);
            agent.outward_calls = agent.outward_calls.saturating_sub(1);
            self.effects.release(identity);
        }
        self.pause_clock();
    }

    fn settings(&self, call: &CallPrint) -> Option<&ToolSettings> {
        self.policy.tools.get(call.tool())
    }

    fn permit_effect(&mut self, id: AgentId, call: &CallPrint, arguments: &str) -> Permit {
        let under_way: u32 = self.agents.values().map(|agent| agent.outward_calls).sum();
        let used = self.task.used[Gauge::OutwardActions] + f64::from(under_way);
        if self
            .rules
            .limit(Gauge::OutwardActions)
            .is_some_and(|limit| used >= limit)
            && !self.is_overridden()
        {
            return Permit::refused(
                "the task has used all of its outward actions. Say what is still undone.",
            );
        }
        let settings = self.settings(call);
        let is_expected = self.policy.expected.iter().any(|exception| {
            exception.code == Code::RepeatedEffect
                && (exception.tools.is_empty()
                    || exception.tools.iter().any(|tool| tool == call.tool()))
        });
        let members = serde_json::from_str::<BTreeMap<String, IgnoredAny>>(arguments)
            .map_or(1, |members| members.len());
        let is_declared = settings.is_some_and(|tool| tool.has_effects || tool.irreversible);
        let attempt = Attempt {
            identity: call.identity(settings),
            is_irreversible: settings.is_some_and(|tool| tool.irreversible),
            may_repeat: is_expected || settings.is_some_and(|tool| tool.polls),
            follows_changes: !is_declared && members < SELF_CONTAINED_ARGUMENTS,
        };
        let identity = attempt.identity;
        match self.effects.claim(&attempt) {
            Ok(key) => {
                let agent = self.agent(id);
                agent.claims.push(identity);
                agent.outward_calls += 1;
                Permit {
                    key: Some(key.to_string()),
                    ..Permit::ALLOWED
                }
            }
            Err(Refusal::Running) => {
                Permit::refused("an equal call is already under way. Do not repeat it.")
            }
            Err(Refusal::Done) => Permit::refused(
                "an equal call has already succeeded. Do not repeat it; go on with the rest of the task.",
            ),
            Err(Refusal::Unapproved) => Permit {
                needs_approval: true,
                ..Permit::refused(
                    "it cannot be undone, and needs a person's approval. Ask for that, or do without it.",
                )
            },
        }
    }

    /// Records how a call that the agent was let make has turned out.
    pub(super) fn settle(&mut self, id: AgentId, call: &ToolCall, print: &CallPrint) {
        let identity = print.identity(self.settings(print));
        let agent = self.agent(id);
        if let Some(at) = agent
            .claims
            .iter()
            .position(|&claim| claim == identity)
            .filter(|_| has_run(call))
        {
            agent.claims.swap_remove(at);
            agent.outward_calls = agent.outward_calls.saturating_sub(print.failed().into());
            self.effects.settle(identity, !print.failed());
        }
    }

    /// A call that was never reported may have timed out, so it may be tried again under its key.
    pub(super) fn abandon_claims(&mut self, id: AgentId) {
        for identity in mem::take(&mut self.agent(id).claims) {
            self.effects.settle(identity, false);
        }
        self.agent(id).outward_calls = 0;
    }

    pub(super) fn note_results(&mut self, id: AgentId, step: &Step, print: &Fingerprint) {
        for (call, print) in step
            .calls
            .iter()
            .zip(print.calls())
            .filter(|(call, _)| has_run(call))
        {
            if !self.agent(id).claims.is_empty() {
                self.settle(id, call, print);
            }
            match print.effect(self.settings(print)) {
                _ if print.failed() => {}
                Effect::Outward => {
                    // It may have run unasked, or have answered after it was given up on.
                    self.effects
                        .settle(print.identity(self.settings(print)), true);
                    self.task
                        .note_deed(&format!("{} {}", call.name, call.arguments));
                }
                Effect::Change => self.effects.changes += 1,
                Effect::ReadOnly if !print.is_wait() => self.note_answer(id, print),
                _ => {}
            }
        }
        let agent = self.agent(id);
        agent.outward_calls = agent.claims.len() as u32;
    }

    /// A dead source looks healthy within any one task, so this counts across them.
    fn note_answer(&mut self, id: AgentId, call: &CallPrint) {
        let Some(limit) = self.policy.live.empty_results else {
            return;
        };
        let empty = self.empty_results.touch(call.tool().into());
        *empty = if call.is_empty() {
            empty.saturating_add(1)
        } else {
            0
        };
        if *empty > 0 && empty.is_multiple_of(limit) {
            let summary = format!(
                "{} has answered empty {empty} times in a row, so its source may be dead.",
                call.tool()
            );
            self.alert(id, Severity::Warning, "dead-source", summary);
        }
    }
}

fn has_run(call: &ToolCall) -> bool {
    call.result
        .as_ref()
        .is_some_and(|result| !result.starts_with(REFUSED))
}
