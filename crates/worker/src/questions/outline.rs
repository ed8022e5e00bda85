//! The run on show, reduced to what the widget draws under any threshold.

use loopmeter_core::{Dollars, Finding};
use loopmeter_cost::forecast::{Basis, Forecast, THRESHOLDS, Workload, sensitivity_for};
use loopmeter_report::{Report, describe_problem, excerpt};
use loopmeter_tune::Knob;
use serde::{Deserialize, Serialize};

use super::{Plan, Question, SharePlan};
use crate::{Session, view::Analysed};

/// An outline holds the stop of each threshold from 1 repeat to this many.
pub const MOST_REPEATS: u32 = THRESHOLDS[THRESHOLDS.len() - 1];
const MOST_CHARACTERS: usize = 110;
const MOST_FIT_ERROR: f64 = 0.01;

/// Asks for an [`Outline`]. Where there is no run, the error says why.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GetOutline;

/// One run, and what each threshold would do to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// What happened, in one sentence.
    pub headline: String,
    /// How many steps it has.
    pub steps: u32,
    /// What it cost.
    pub cost: Dollars,
    /// Its steps. In a long run, neighbours share a bar.
    pub bars: Vec<StepBar>,
    /// What the agent does again and again, and what comes back if that is a tool call.
    pub attempt: Option<(String, Option<String>)>,
    /// The agent's last words.
    pub ending: String,
    /// One for each number of repeats, from 1 to [`MOST_REPEATS`].
    pub thresholds: Vec<Threshold>,
    /// Work that costs what the run does, from which to price a month.
    pub workload: Workload,
    /// Where no workload does, the runs' own sums, as a share link holds them.
    pub sums: Option<String>,
    /// The catalog's id for the model that cost most.
    pub model: Option<String>,
    /// Whatever makes the figures less than exact.
    pub caveats: Vec<String>,
}

/// One or more neighbouring steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepBar {
    /// The last of them.
    pub last: u32,
    /// The most tokens that any of them sends.
    pub tokens: u64,
    /// Whether most of them are repeats.
    pub is_repeat: bool,
}

/// What one threshold does to a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    /// The threshold, as a policy gives it.
    pub sensitivity: f64,
    /// The last step taken, if it stops the run.
    pub stop_step: Option<u32>,
    /// What the later steps of the loop cost.
    pub saved: Dollars,
    /// What the rest of the later steps cost.
    pub cut: Dollars,
}

impl Outline {
    /// What stopping after so many repeats does; `None` stands for no guard.
    pub fn under(&self, repeats: Option<u32>) -> Threshold {
        let threshold = |repeats: u32| {
            self.thresholds
                .get(repeats.clamp(1, MOST_REPEATS) as usize - 1)
        };
        repeats.and_then(threshold).copied().unwrap_or_default()
    }
}

impl Question for GetOutline {
    type Answer = Result<Outline, Vec<String>>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        let problems = || Vec::from_iter(session.traces.problems.iter().map(describe_problem));
        let analysed = session.shown().ok_or_else(problems)?;
        let Analysed { run, bill, replay } = analysed;
        let report = Report::new(run, bill, replay);
        let (trial, rules) = (
            &session.trials()[session.shown_index()],
            session.policy.rules(None, None),
        );
        let threshold = |repeats| {
            let sensitivity = sensitivity_for(&rules, repeats);
            let stop = trial.stop(&Knob::Sensitivity.applied(&session.policy, sensitivity));
            Threshold {
                sensitivity,
                stop_step: stop.map(|stop| stop.step),
                saved: stop.map(|stop| stop.saved_usd).unwrap_or_default(),
                cut: stop.map(|stop| stop.cut_usd).unwrap_or_default(),
            }
        };
        let cells = analysed.strip(report.main_loop().map(|finding| finding.first_step));
        let bars = cells.iter().map(|cell| {
            let steps = &run.steps[cell.first as usize - 1..cell.last as usize];
            let tokens = steps.iter().filter_map(|step| step.own_usage().input);
            StepBar {
                last: cell.last,
                tokens: tokens.max().unwrap_or(0),
                is_repeat: cell.is_mostly_repeats(),
            }
        });
        let runs = session.traces.runs.len();
        let one_of_many =
            (runs > 1).then(|| format!("Of {runs} runs, this one most needs a look."));
        let last_words = run.steps.last().and_then(|step| step.text.as_ref());
        let models = session.sample().models(&session.catalog);
        let model = models.first().map(|(model, _)| model.id.clone());
        let workload = model.as_ref().filter(|_| runs == 1);
        let workload = workload.and_then(|model| fitted(session, model, analysed));
        let mut outline = Outline {
            steps: report.steps,
            cost: report.cost_usd,
            bars: bars.collect(),
            attempt: report
                .main_loop()
                .and_then(|finding| attempt(analysed, finding)),
            ending: last_words.map_or(String::new(), |step| excerpt(&step.output, MOST_CHARACTERS)),
            thresholds: (1..=MOST_REPEATS).map(threshold).collect(),
            workload: workload.unwrap_or_else(|| session.sample().typical()),
            sums: None,
            model,
            caveats: one_of_many.into_iter().chain(report.caveats).collect(),
            headline: report.verdict.headline,
        };
        if workload.is_none() {
            let plan = Plan::default().for_loaded_runs();
            let share = SharePlan {
                plan,
                with_figures: true,
                is_example: false,
            };
            outline.sums = share.answer(session).0.figures;
        }
        Ok(outline)
    }
}

/// The workload that costs on this model what the run did, both in useful steps and in repeats.
///
/// A workload's context grows evenly and a real one does not, so the run's averages would misprice it.
/// The cost is nearly linear in the first prompt and the growth, which gives two equations for them.
fn fitted(session: &Session, model: &str, analysed: Analysed) -> Option<Workload> {
    let wasted = analysed.replay.waste.usd.exact()?;
    let wanted = [analysed.bill.total().exact()? - wasted, wasted];
    let typical = session.sample().typical();
    let with = |prompt_tokens: f64, growth_tokens: f64| Workload {
        prompt_tokens,
        growth_tokens,
        ..typical
    };
    let cost = |workload: Workload| {
        let forecast = Forecast {
            catalog: &session.catalog,
            models: &[model.to_owned()],
            baseline: model,
            at: session.today,
            basis: Basis::Described {
                workload: Workload {
                    loop_rate: 1.0,
                    ..workload
                },
                stop_after: None,
            },
        };
        let costs = forecast.run_costs().models.pop()?.1?;
        Some([costs.useful, costs.waste])
    };
    let (prompt, growth) = (typical.prompt_tokens, 0.0);
    let start = cost(with(prompt, growth))?;
    let from_start = |costs: [f64; 2]| [costs[0] - start[0], costs[1] - start[1]];
    let [by_prompt, by_growth] = [with(prompt + 1.0, growth), with(prompt, growth + 1.0)].map(cost);
    let (by_prompt, by_growth, gap) = (
        from_start(by_prompt?),
        from_start(by_growth?),
        from_start(wanted),
    );
    let cross = |a: [f64; 2], b: [f64; 2]| a[0] * b[1] - a[1] * b[0];
    let change = |part: f64| (part / cross(by_prompt, by_growth)).round();
    let workload = with(
        prompt + change(cross(gap, by_growth)),
        growth + change(cross(by_prompt, gap)),
    );
    let is_close = |(cost, wanted): (f64, f64)| (cost / wanted - 1.0).abs() < MOST_FIT_ERROR;
    cost(workload)?
        .into_iter()
        .zip(wanted)
        .all(is_close)
        .then_some(workload)
}

fn attempt(analysed: Analysed, finding: &Finding) -> Option<(String, Option<String>)> {
    let number = (analysed.closest_pair(finding)).map_or(finding.first_step, |(first, _)| first);
    let step = analysed.run.steps[number as usize - 1].text.as_ref()?;
    let short = |text: &str| excerpt(text, MOST_CHARACTERS);
    Some(match step.calls.first() {
        Some(call) => (short(&call.name), call.result.as_deref().map(short)),
        None => (short(&step.output), None),
    })
}
