//! Two agents that write to one target while both are running.

use std::collections::BTreeMap;

use loopmeter_core::{Effect, Timestamp};
use loopmeter_report::Run;

use crate::{
    Check, Checked, Concern,
    agents::Team,
    case::{Case, ReviewedCall},
    text::Words,
    wording::step,
};

/// A write, and who has read the target since.
struct LastWrite<'c> {
    call: &'c ReviewedCall<'c>,
    readers: Vec<usize>,
}

/// An agent's steps up to a reply with no calls. It is then idle until it is given more work.
#[derive(Clone, Copy)]
struct AgentTurn {
    steps: (u32, u32),
    times: Option<(Timestamp, Timestamp)>,
}

impl AgentTurn {
    fn was_running_at(self, call: &ReviewedCall) -> bool {
        match self.times.zip(call.by.time) {
            Some(((first, last), time)) => (first..=last).contains(&time) && first < last,
            None => (self.steps.0..=self.steps.1).contains(&call.step),
        }
    }
}

#[derive(Default)]
struct Turns {
    all: Vec<AgentTurn>,
    by_step: Vec<usize>,
}

impl Turns {
    fn of(run: &Run, team: &Team) -> Self {
        let (mut turns, mut open) = (Self::default(), vec![None; team.members.len()]);
        for (record, step) in run.steps.iter().zip(1..) {
            let open = &mut open[team.at(step)];
            let index = open.unwrap_or_else(|| {
                turns.all.push(AgentTurn {
                    steps: (step, step),
                    times: None,
                });
                turns.all.len() - 1
            });
            let turn = &mut turns.all[index];
            turn.steps.1 = step;
            if let Some(time) = record.time {
                turn.times = Some(time.widen(turn.times));
            }
            turns.by_step.push(index);
            *open = (record.tool_calls > 0).then_some(index);
        }
        turns
    }

    fn at(&self, step: u32) -> AgentTurn {
        self.all[self.by_step[step as usize - 1]]
    }
}

pub fn check(case: &Case) -> Checked {
    let team = Team::of(case.run);
    if team.members.len() < 2 {
        return Checked::skipped(
            Check::ParallelWriters,
            "The trace shows one agent, and no other process.",
        );
    }
    let turns = Turns::of(case.run, &team);
    let (mut written, mut clashes) = (BTreeMap::<&str, LastWrite>::new(), BTreeMap::new());
    for call in case
        .calls
        .iter()
        .filter(|call| call.succeeded() && matches!(call.effect, Effect::ReadOnly | Effect::Change))
    {
        let Some(target) = call.target().filter(|_| call.command().is_none()) else {
            continue;
        };
        let agent = team.at(call.step);
        if call.effect == Effect::ReadOnly {
            written
                .entry(target)
                .and_modify(|write| write.readers.push(agent));
        } else if !Words::of(&call.name).has("add|append|comment|mkdir|directory")
            && let Some(earlier) = written.insert(
                target,
                LastWrite {
                    call,
                    readers: Vec::new(),
                },
            )
            && !earlier.readers.contains(&agent)
            && run_together(&team, &turns, earlier.call, call)
        {
            clashes.entry(target).or_insert((earlier.call, call));
        }
    }
    let describe = |(target, (first, second)): (&str, (&ReviewedCall, &ReviewedCall))| {
        let name = |call: &ReviewedCall| team.name(team.at(call.step), &case.privacy);
        let summary = format!(
            "{} wrote to {} at {}, without reading what {} had written there at {}. Both were running.",
            name(second),
            case.privacy.name("target", target),
            step(second.step),
            name(first),
            step(first.step),
        );
        Concern::new(
            Check::ParallelWriters,
            Some((first.step, second.step)),
            summary,
        )
    };
    Checked::of(
        Check::ParallelWriters,
        clashes,
        describe,
        "No two agents wrote to one target while both were running.",
    )
}

/// A parent waits for its sub-agent, and peers take turns unless the clock says otherwise.
fn run_together(team: &Team, turns: &Turns, first: &ReviewedCall, second: &ReviewedCall) -> bool {
    let (one, other) = (team.at(first.step), team.at(second.step));
    if one == other || team.descends(one, other) || team.descends(other, one) {
        return false;
    }
    if !first.by.delegated || !second.by.delegated {
        return first
            .by
            .time
            .zip(second.by.time)
            .is_some_and(|(first, second)| second.seconds_since(first).abs() < 1.0);
    }
    turns.at(first.step).was_running_at(second) || turns.at(second.step).was_running_at(first)
}
