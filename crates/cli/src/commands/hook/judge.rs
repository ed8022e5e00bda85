//! Judges an agent's latest step, and its task's budgets.

use loopmeter_core::{
    Code, Detector, Finding, Fingerprint, Gauge, Level, Policy, Rules, Spend, Step, format,
    policy::Exception,
};
use loopmeter_report::describe_finding;

use super::{
    agent::CodingAgent, event::HookEvent, log::LogState, session::HookStop, totals::SessionTotals,
};

pub enum Judgement {
    Continue,
    Nudge(String),
    Stop(HookStop),
}

/// The verdict on the last of a window's steps. A step draws one verdict, however often it is asked about.
pub fn latest_step(
    steps: &[(Step, Spend)],
    log: &mut LogState,
    policy: &Policy,
    agent: CodingAgent,
    event: &HookEvent,
) -> Judgement {
    let Some((last, _)) = steps.last() else {
        return Judgement::Continue;
    };
    let name = match event.tool_calls.first() {
        Some(call) => call.tool_use_id.clone(),
        None => format!("{:?}", last.time),
    };
    if std::mem::replace(&mut log.judged, name.clone()) == name {
        return Judgement::Continue;
    }
    let mut guard = Detector::new(policy, None, model(steps));
    let mut level = None;
    for (step, spend) in steps {
        level = guard.observe(&Fingerprint::of(step), *spend).level;
    }
    let nudges = std::mem::take(&mut log.nudges_in_a_row);
    let Some(finding) = guard
        .current_finding()
        .filter(|_| level >= Some(Level::Nudge))
    else {
        return Judgement::Continue;
    };
    // Codex's model reads a nudge a step late, and so has not yet had its chance to heed the first.
    let may_wait = agent == CodingAgent::Codex
        && nudges == 1
        && finding.code.is_loop()
        && finding.code != Code::RepeatedEffect;
    if level == Some(Level::Stop) && !may_wait {
        return Judgement::Stop(HookStop {
            reason: format!("{}.", describe_finding(&finding)),
            exception: exception_for(finding),
            turn: event.turn_id.clone(),
        });
    }
    log.nudges_in_a_row = nudges + 1;
    Judgement::Nudge(finding.code.nudge().to_owned())
}

/// The model that picks the policy's section.
pub fn model(steps: &[(Step, Spend)]) -> Option<&str> {
    steps.iter().find_map(|(step, _)| step.model.as_deref())
}

fn exception_for(finding: Finding) -> Option<Exception> {
    let mut policy = Policy::default();
    policy.expect(&finding);
    policy.expected.pop()
}

/// The budget of which the task has used the largest share: that share, and the limit in words.
pub fn fullest_budget(rules: &Rules, task: SessionTotals, seconds: f64) -> Option<(f64, String)> {
    type InWords = fn(f64) -> String;
    let budgets: [(Gauge, f64, InWords); 4] = [
        (Gauge::Steps, task.steps as f64, |limit| {
            format::counted(limit as u64, "step")
        }),
        (Gauge::Tokens, task.tokens as f64, |limit| {
            format::counted(limit as u64, "token")
        }),
        (Gauge::CostUsd, task.usd, format::dollars),
        (Gauge::Seconds, seconds, format::duration),
    ];
    let shares = budgets.into_iter().filter_map(|(gauge, used, in_words)| {
        let limit = rules.limit(gauge)?;
        Some((used / limit, in_words(limit)))
    });
    shares.max_by(|one, other| one.0.total_cmp(&other.0))
}
