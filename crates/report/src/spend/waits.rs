//! Long waits, in which each poll sends the whole context again.

use loopmeter_core::{CallPrint, Dollars};

use super::Attribution;
use crate::{Bill, Replay, Run};

/// Fewer polls than this are not a long wait.
const MIN_POLLS: usize = 5;
/// An agent may take this many other steps between two polls of one wait, as when it sleeps and then looks.
const MAX_STEPS_BETWEEN: u32 = 1;

/// A stretch in which one agent polled.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wait {
    /// The steps that polled, from 1.
    pub polls: Vec<u32>,
    /// What those after the first cost.
    pub usd: Dollars,
    /// The time from the first to the last.
    pub seconds: Option<f64>,
}

pub(super) fn find(
    bill: &Bill,
    replay: &Replay,
    run: &Run,
    attribution: &Attribution,
) -> Vec<Wait> {
    // For each context, the polls of the wait under way and the other steps since the last of them.
    let mut open = vec![(Vec::new(), 0); attribution.contexts];
    let mut ended = Vec::new();
    let steps = run.steps.iter().zip(&replay.decisions);
    for ((step, decision), prompt) in steps.zip(&attribution.prompts) {
        let Some(prompt) = prompt else { continue };
        let (polls, others) = &mut open[prompt.context];
        let calls = step.fingerprint.calls();
        let is_poll = !calls.is_empty()
            && (calls.iter().all(CallPrint::is_wait)
                || decision.repeat.is_some_and(|repeat| repeat.waits));
        // The repeats of a loop are already counted as waste.
        if is_poll && replay.wasted_by(decision).is_none() {
            polls.push(decision.step);
            *others = 0;
        } else if *others < MAX_STEPS_BETWEEN {
            *others += 1;
        } else if !polls.is_empty() {
            ended.push(std::mem::take(polls));
        }
    }
    ended.extend(open.into_iter().map(|(polls, _)| polls));
    ended.retain(|polls| polls.len() >= MIN_POLLS);
    let wait = |polls: Vec<u32>| {
        let index = |&step: &u32| step as usize - 1;
        let [first, last] = [polls[0], polls[polls.len() - 1]].map(|step| &run.steps[index(&step)]);
        Wait {
            usd: polls[1..].iter().map(|step| bill.steps[index(step)]).sum(),
            seconds: last.seconds_since(first),
            polls,
        }
    };
    ended.into_iter().map(wait).collect()
}
