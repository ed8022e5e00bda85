//! Long waits, in which each poll sends the whole context again.

use loopmeter_core::{CallPrint, Dollars, Timestamp};

use super::attribution::{ByContext, Sent};
use crate::{Bill, Replay, run::seconds_between};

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

/// What a step that has a prompt did, as far as waiting goes.
#[derive(Clone, Copy)]
pub(super) struct StepActivity {
    step: u32,
    context: u32,
    has_calls: bool,
    only_waits: bool,
}

impl StepActivity {
    pub fn of(sent: Sent) -> Self {
        let calls = sent.step.fingerprint.calls();
        Self {
            step: sent.index as u32 + 1,
            context: sent.prompt.context as u32,
            has_calls: !calls.is_empty(),
            only_waits: calls.iter().all(CallPrint::is_wait),
        }
    }
}

pub(super) fn find(
    activities: &[StepActivity],
    times: &[Option<Timestamp>],
    bill: &Bill,
    replay: &Replay,
) -> Vec<Wait> {
    // For each context, the polls of the wait under way and the other steps since the last of them.
    let mut open = ByContext::<(Vec<u32>, u32)>::default();
    let (mut ended, mut repeats) = (Vec::new(), replay.repeats.iter().peekable());
    for activity in activities {
        while repeats.next_if(|(step, _)| *step < activity.step).is_some() {}
        let repeat = repeats
            .next_if(|(step, _)| *step == activity.step)
            .map(|&(_, repeat)| repeat);
        let (polls, others) = open.of(activity.context as usize);
        let is_poll = activity.has_calls
            && (activity.only_waits || repeat.is_some_and(|repeat| repeat.waits));
        // The repeats of a loop are already counted as waste.
        if is_poll
            && repeat
                .and_then(|repeat| replay.finding_of(repeat))
                .is_none()
        {
            polls.push(activity.step);
            *others = 0;
        } else if *others < MAX_STEPS_BETWEEN {
            *others += 1;
        } else if !polls.is_empty() {
            ended.push(std::mem::take(polls));
        }
    }
    ended.extend(open.0.into_iter().map(|(polls, _)| polls));
    ended.retain(|polls| polls.len() >= MIN_POLLS);
    let wait = |polls: Vec<u32>| {
        let index = |&step: &u32| step as usize - 1;
        let [first, last] = [polls[0], polls[polls.len() - 1]].map(|step| times[index(&step)]);
        Wait {
            usd: polls[1..].iter().map(|step| bill.steps[index(step)]).sum(),
            seconds: seconds_between(first, last),
            polls,
        }
    };
    ended.into_iter().map(wait).collect()
}
