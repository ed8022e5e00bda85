//! The detector. Live agents and replayed traces both go through it.

use crate::{
    Finding, Fingerprint, Gauge, Level, Policy, Preset, Readings, Reason, Rules, Spend, Waste,
    episodes::{Alarm, Episodes},
    facts::{RunHistory, WaitLength},
    signals::Signals,
};

/// A step that brought nothing new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    /// The earlier step that it is most like.
    pub of: u32,
    /// The stretch of repetition that it belongs to. It is waste if that becomes a [`Finding`].
    pub episode: u32,
    /// The way in which it brought nothing new.
    pub reason: Reason,
    /// Whether the agent was waiting for something, so that the step is a poll.
    pub waits: bool,
}

/// The detector's answer to one step. It uses nothing after that step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Decision {
    /// The step's number in the run, from 1.
    pub step: u32,
    /// The task's number in the run, from 1.
    pub task: u32,
    /// The response; `None` to carry on.
    pub level: Option<Level>,
    /// The gauge behind `level`.
    pub gauge: Option<Gauge>,
    /// The episode of the warning level that this step passed, for [`Detector::finding`].
    pub warning: Option<u32>,
    /// Evidence of a loop, where 1 or more means stop.
    pub risk: f64,
    /// Every gauge's value.
    pub readings: Readings,
    /// Set when the step brought nothing new.
    pub repeat: Option<Repeat>,
    /// Whether the step learned or changed something new. Some steps do neither this nor repeat.
    pub progress: bool,
    /// How many different states the agent's window of recent states holds.
    pub distinct_states: u32,
}

/// Watches one run. It goes on observing after a stop, so a replay sees the whole loop.
#[derive(Clone)]
pub struct Detector {
    policy: Policy,
    rules: Rules,
    /// Waste is judged by the default limits, so that no setting hides it.
    default_rules: Rules,
    history: RunHistory,
    signals: Signals,
    episodes: Episodes,
    /// The episode behind the latest decision's level.
    current: Option<u32>,
}

impl Detector {
    /// A detector for one run, under the policy's sections for its task type and model.
    pub fn new(policy: &Policy, task_type: Option<&str>, model: Option<&str>) -> Self {
        Self {
            policy: policy.clone(),
            rules: policy.rules(task_type, model),
            default_rules: Preset::Default.rules(),
            history: RunHistory::default(),
            signals: Signals::default(),
            episodes: Episodes::default(),
            current: None,
        }
    }

    /// The limits in force.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Takes the next step, once its results are in.
    pub fn observe(&mut self, step: &Fingerprint, spend: Spend) -> Decision {
        let facts = self.history.add(step, &self.policy);
        let (readings, distinct_states) =
            self.signals.observe(&facts, spend, self.policy.windows());
        let at = |rules: &Rules, risk, level| {
            let (gauge, highest) = rules.riskiest(&readings)?;
            (highest >= risk).then_some(Alarm { level, gauge })
        };
        let (stop, note) = (
            at(&self.rules, 1.0, Level::Stop),
            at(&self.default_rules, Rules::NOTE_RISK, Level::Note),
        );
        let episode = self
            .episodes
            .follow(step, &facts, spend.usd, note.is_some());
        // A step that brought something new can draw a stop, but no note or nudge.
        let mut response = match episode {
            Some(episode) => {
                let alarm = stop
                    .or(at(&self.rules, Rules::NUDGE_RISK, Level::Nudge))
                    .or(note);
                alarm
                    .inspect(|&alarm| self.episodes.respond(episode, alarm, facts.step))
                    .zip(Some(episode))
            }
            None => stop.map(|stop| (stop, self.episodes.reach_limit(stop, None, step, &facts))),
        };
        for (gauge, limit) in self.rules.spent_budgets(&readings) {
            let alarm = Alarm {
                level: Level::Stop,
                gauge,
            };
            let episode = self.episodes.reach_limit(alarm, Some(limit), step, &facts);
            if response.is_none_or(|(alarm, _)| alarm.level < Level::Stop) {
                response = Some((alarm, episode));
            }
        }
        let mut warning = None;
        for (gauge, level) in self.rules.passed_warnings(&readings) {
            warning = self.episodes.warn(gauge, level, &facts).or(warning);
        }
        self.current = response.map(|(_, episode)| episode);
        let repetition = facts.novelty.repetition().zip(episode);
        Decision {
            step: facts.step,
            task: facts.task,
            level: response.map(|(alarm, _)| alarm.level),
            gauge: response.map(|(alarm, _)| alarm.gauge),
            warning,
            risk: self.rules.risk(&readings),
            readings,
            repeat: repetition.map(|(repetition, episode)| Repeat {
                of: repetition.of,
                episode,
                reason: repetition.reason,
                waits: repetition.wait != WaitLength::None && !repetition.failed,
            }),
            progress: facts.novelty.is_progress(),
            distinct_states,
        }
    }

    /// The finding behind the latest decision's level.
    pub fn current_finding(&self) -> Option<Finding> {
        self.finding(self.current?)
    }

    /// An episode's finding, as it stands.
    pub fn finding(&self, episode: u32) -> Option<Finding> {
        self.episodes.finding(episode)
    }

    /// The findings so far, in order of first step. Past two thousand of them, the least serious
    /// are left out to keep memory flat.
    pub fn findings(&self) -> Vec<Finding> {
        self.episodes.findings()
    }

    /// The waste so far, including that of findings which were left out.
    pub fn waste(&self) -> Waste {
        self.episodes.waste()
    }
}
