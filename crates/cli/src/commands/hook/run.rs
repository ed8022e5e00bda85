//! Answers one event. On any fault of the hook's own, the agent goes on.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read, Write},
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use loopmeter_core::{Policy, Spend, Step, escape::printable, format};

use super::{
    agent::{CodingAgent, EventKind},
    event::{HookEvent, HookReply},
    home::Home,
    judge::{self, Judgement},
    session::{HookSession, HookStop},
};
use crate::{Exit, settings::now};

/// How many other agents' logs are brought up to date in the middle of a turn.
const OTHER_LOGS_A_CALL: usize = 1;
/// An agent that has written no log after this long keeps none.
const SECONDS_TO_BEGIN_A_LOG: f64 = 5.0;

const NO_LOG: &str = "this session keeps no log";
const SKIPPED: &str = "Loopmeter could not read some lines of this session's log, so it may miss a loop or some cost.";
const UNPRICED: &str = "Loopmeter has no price for a model in this session, so the daily cap and the cost budget leave its steps out. `loopmeter hook set --catalog FILE` gives it one.";

pub fn answer(agent: CodingAgent, out: &mut dyn Write) -> Result<Exit> {
    let mut event = HookEvent::default();
    let mut notices = Vec::new();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        event =
            serde_json::from_slice(&bytes).map_err(|_| anyhow!("an event could not be read"))?;
        respond(agent, &event, &mut notices)
    }));
    let answer = match outcome.unwrap_or_else(|_| Err(anyhow!("it has a bug"))) {
        Ok(answer) => answer,
        Err(error) => {
            notices.push(format!(
                "Loopmeter is letting calls through unchecked: {error:#}."
            ));
            HookReply::Continue
        }
    };
    if event.kind == EventKind::SessionEnd {
        // A headless Claude Code prints nothing of a stop, but does print what a failing last hook says.
        let HookReply::Stop(reason) = answer else {
            return Ok(Exit::Clean);
        };
        let _ = writeln!(io::stderr(), "{}", printable(&reason));
        return Ok(Exit::Found);
    }
    notices.retain(|notice| is_new_notice(&event, notice));
    let notice = Some(notices.join("\n")).filter(|text| !text.is_empty());
    if notice.is_some() || !matches!(answer, HookReply::Continue) {
        writeln!(out, "{}", answer.to_json(event.kind, notice.as_deref()))?;
    }
    Ok(Exit::Clean)
}

/// Whether this notice is new to the session. It is marked as shown in the temporary folder, since
/// the notice may be that the hook's own folder cannot be written.
fn is_new_notice(event: &HookEvent, notice: &str) -> bool {
    let mut hasher = DefaultHasher::new();
    (&event.session_id, notice).hash(&mut hasher);
    let mark = env::temp_dir().join(format!("loopmeter-said-{:x}", hasher.finish()));
    match fs::File::create_new(mark) {
        Ok(_) => true,
        Err(error) => error.kind() != io::ErrorKind::AlreadyExists && event.is_request(),
    }
}

fn respond(agent: CodingAgent, event: &HookEvent, notices: &mut Vec<String>) -> Result<HookReply> {
    if !agent.events().contains(&event.kind) {
        return Ok(HookReply::Continue);
    }
    let home = Home::find()?;
    let settings = home.settings()?;
    let (policy, catalog) = (home.policy(&settings)?, home.catalog()?);
    let path = event.log(agent).context(NO_LOG)?;
    home.update_session(&event.session_id, |session| {
        session.agent = agent;
        if event.agent_id.is_none() {
            session.main_log = Some(path.clone());
        }
        let mut reader = session.open(catalog);
        let is_step = matches!(event.kind, EventKind::PostToolBatch | EventKind::PreToolUse);
        let steps = session.read(&path, &mut reader, event)?;
        session.catch_up(
            &mut reader,
            if is_step {
                OTHER_LOGS_A_CALL
            } else {
                usize::MAX
            },
        )?;
        let spent_today = home.settle_day(session)?;

        let age = now().seconds_since(session.periods.task);
        let has_log = event.transcript_path.as_deref().is_some_and(Path::exists);
        anyhow::ensure!(has_log || !is_step || age < SECONDS_TO_BEGIN_A_LOG, NO_LOG);
        notices.extend(reader.has_skipped.then(|| SKIPPED.to_owned()));
        notices.extend((session.totals().day.unpriced_steps > 0).then(|| UNPRICED.to_owned()));

        if event.is_request() {
            session.begin_task();
        }
        let is_asking = is_step || event.kind == EventKind::UserPromptSubmit;
        if let Some(cap) = settings
            .daily_cap_usd
            .filter(|&cap| is_asking && spent_today >= cap)
        {
            let reason = format!(
                "Today's sessions have cost {}, and the daily cap is {}.",
                format::dollars(spent_today),
                format::dollars(cap)
            );
            let stop = limit_stop(reason, event);
            home.note_stop(&event.session_id, &stop)?;
            return Ok(HookReply::Stop(announce(session.stop.insert(stop))));
        }
        if is_step && session.stop.is_none() {
            match judge_step(session, &path, steps, &policy, event) {
                Judgement::Continue => {}
                Judgement::Nudge(text) => {
                    return Ok(HookReply::Nudge(format!("Loopmeter: {text}")));
                }
                Judgement::Stop(stop) => {
                    home.note_stop(&event.session_id, &stop)?;
                    notices.extend((agent == CodingAgent::Codex).then(|| announce(&stop)));
                    session.stop = Some(stop);
                }
            }
        }
        // A sub-agent's stop stands for the whole task, so that its parent does not start it again.
        let applies = |stop: &&HookStop| match event.kind {
            EventKind::PreCompact => stop.turn == event.turn_id,
            EventKind::SessionEnd => event.reason.as_deref() == Some("other"),
            _ => is_step,
        };
        let stop = session.stop.as_ref().filter(applies);
        Ok(stop.map_or(HookReply::Continue, |stop| HookReply::Stop(announce(stop))))
    })
}

fn judge_step(
    session: &mut HookSession,
    path: &Path,
    mut steps: Vec<(Step, Spend)>,
    policy: &Policy,
    event: &HookEvent,
) -> Judgement {
    let rules = policy.rules(None, judge::model(&steps));
    let mut task = session.totals().task;
    let began = session.periods.task;
    // Only a step that is not in the log yet has no time.
    task.steps += i64::from(steps.last().is_some_and(|(step, _)| step.time.is_none()));
    if event.kind == EventKind::PreToolUse {
        // The step that asks has not run yet, so it does not count towards the limit on steps.
        let asking = steps.pop_if(|(step, _)| step.calls.iter().any(|call| call.result.is_none()));
        task.steps -= i64::from(asking.is_some());
    }
    let is_earlier = |(step, _): &(Step, Spend)| step.time.is_some_and(|time| time < began);
    if steps.last().is_some_and(is_earlier) {
        steps.clear();
    }
    let log = session.logs.entry(path.to_owned()).or_default();
    let verdict = judge::latest_step(&steps, log, policy, session.agent, event);
    let budget = judge::fullest_budget(&rules, task, now().seconds_since(began));
    match (verdict, budget) {
        (stop @ Judgement::Stop(_), _) => stop,
        (_, Some((share, limit))) if share >= 1.0 => {
            let reason = format!("The agent reached its limit of {limit}.");
            Judgement::Stop(limit_stop(reason, event))
        }
        (Judgement::Continue, Some((share, limit)))
            if !session.is_warned && policy.live.warn_at.is_some_and(|level| share >= level) =>
        {
            session.is_warned = true;
            Judgement::Nudge(format!(
                "This task has used {} of its limit of {limit}. Do what matters most first, and plan to finish within it.",
                format::percent(share)
            ))
        }
        (verdict, _) => verdict,
    }
}

fn limit_stop(reason: String, event: &HookEvent) -> HookStop {
    HookStop {
        reason,
        exception: None,
        turn: event.turn_id.clone(),
    }
}

fn announce(stop: &HookStop) -> String {
    let advice = match stop.exception {
        Some(_) => "If this was no loop, you can run `loopmeter hook mistake`.",
        None => "You can change the limits with `loopmeter hook set`.",
    };
    format!("Loopmeter stopped this turn. {} {advice}", stop.reason)
}
