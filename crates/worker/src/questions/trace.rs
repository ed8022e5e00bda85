//! Questions about the run on show.

use std::collections::{BTreeMap, BTreeSet};

use loopmeter_core::{
    Dollars, Gauge, Policy,
    format::{counted, figure},
    policy::{CallId, Exception},
};
use loopmeter_report::{
    Report, Run, Stops, describe_problem, excerpt, short_names, spend::Spending,
};
use serde::{Deserialize, Serialize};

use super::Question;
use crate::{
    Session,
    view::{Analysed, CurvePoint, Inspection, Money, RowIndex, RowQuery, StepRows, StripCell},
};

const MOST_RUNS_LISTED: usize = 200;
/// A menu names a run by the opening words of its request, and by its id too where others asked the same.
const REQUEST_CHARACTERS: usize = 56;
const RUN_ID_CHARACTERS: usize = 24;
const MOST_TOOLS: usize = 200;

/// Asks for an [`Overview`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GetOverview;

/// What was loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// How many runs.
    pub runs: u32,
    /// What they all cost.
    pub cost_usd: Dollars,
    /// How many of them the guard stops.
    pub stops: Stops,
    /// The runs that most need a look, and the one on show: an index and a label each.
    pub choices: Vec<(u32, String)>,
    /// What could not be read, apart from what the run on show already notes.
    pub problems: Vec<String>,
    /// The run on show, unless there are none.
    pub shown: Option<Shown>,
}

/// The run on show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    /// Its index.
    pub index: u32,
    /// Its report, as the command line prints it.
    pub report: Report,
    /// The model that picks the policy's section.
    pub model: Option<String>,
    /// Its strip of steps.
    pub strip: Vec<StripCell>,
    /// Two repeats of its main loop, to compare.
    pub pair: Option<(u32, u32)>,
    /// Where that loop starts in the folded list of steps, and that list's length.
    pub loop_row: (u32, u32),
    /// Where its money went.
    pub money: Money,
    /// Its cost by step.
    pub curve: Vec<CurvePoint>,
    /// The start of each call in it that an exception names.
    pub expected_calls: Vec<(CallId, String)>,
    /// Each gauge's highest reading, in the order of [`Gauge::ALL`].
    pub peaks: Vec<f64>,
    /// The tools that it calls.
    pub tools: Vec<String>,
}

impl Question for GetOverview {
    type Answer = Overview;

    fn answer(self, session: &mut Session) -> Overview {
        let index = session.shown_index();
        let shown = session
            .shown()
            .map(|run| shown(index, run, session.spending(index), &session.policy));
        let noted = shown
            .as_ref()
            .map_or(&[][..], |shown| &shown.report.problems);
        let runs: Vec<_> = session.runs().collect();
        let listed = session
            .worst_first()
            .into_iter()
            .enumerate()
            .filter(|&(rank, run)| rank < MOST_RUNS_LISTED || run == index);
        let listed = Vec::from_iter(listed.map(|(_, run)| run));
        let ids = Vec::from_iter(listed.iter().map(|&run| &*runs[run].run.info.id));
        let mut times_asked = BTreeMap::<&str, u32>::new();
        for request in listed
            .iter()
            .filter_map(|&run| runs[run].run.request.as_deref())
        {
            *times_asked.entry(request).or_default() += 1;
        }
        let label = |index: usize, short_id: String| {
            let run = runs[index];
            let name = match run.run.request.as_deref() {
                None => short_id,
                Some(request) if times_asked[request] == 1 => excerpt(request, REQUEST_CHARACTERS),
                Some(request) => format!(
                    "{} · {short_id}",
                    excerpt(request, REQUEST_CHARACTERS - RUN_ID_CHARACTERS)
                ),
            };
            let outcome = session.stop_steps()[index]
                .map(|step| format!("would stop at {step} of "))
                .unwrap_or_default();
            let steps = counted(run.run.steps.len(), "step");
            format!("{name} · {outcome}{steps} · {}", figure(run.bill.total()))
        };
        let mut stops = Stops::default();
        for (run, &stop_step) in runs.iter().zip(session.stop_steps()) {
            stops.add(run.run.steps.len() as u32, stop_step);
        }
        Overview {
            runs: runs.len() as u32,
            cost_usd: runs.iter().map(|run| run.bill.total()).sum(),
            stops,
            choices: listed
                .iter()
                .zip(short_names(&ids, RUN_ID_CHARACTERS))
                .map(|(&run, name)| (run as u32, label(run, name)))
                .collect(),
            problems: session
                .traces
                .problems
                .iter()
                .filter(|problem| !noted.contains(problem))
                .map(describe_problem)
                .collect(),
            shown,
        }
    }
}

fn shown(index: usize, analysed: Analysed, spending: &Spending, policy: &Policy) -> Shown {
    let Analysed { run, bill, replay } = analysed;
    let report = Report::new(run, bill, replay).with_spending(spending);
    let peak = |gauge| {
        replay
            .decisions
            .iter()
            .fold(0.0, |peak, decision| decision.readings[gauge].max(peak))
    };
    let calls = run
        .steps
        .iter()
        .flat_map(|step| &step.text)
        .flat_map(|step| &step.calls);
    let mut tools = BTreeSet::new();
    tools.extend(calls.map(|call| call.name.as_str()));
    Shown {
        index: index as u32,
        model: run
            .model()
            .map(str::to_owned)
            .or(bill.assumed_model.clone()),
        strip: analysed.strip(
            report
                .main_loop()
                .map(|finding| finding.first_step)
                .or(report.stop_step),
        ),
        pair: report
            .main_loop()
            .and_then(|finding| analysed.closest_pair(finding)),
        loop_row: analysed
            .index(RowQuery::default())
            .place(report.main_loop().map_or(1, |finding| finding.first_step)),
        expected_calls: expected_calls(run, policy),
        money: analysed.money(spending),
        curve: analysed.curve(),
        peaks: Gauge::ALL.map(peak).into(),
        tools: tools
            .into_iter()
            .take(MOST_TOOLS)
            .map(str::to_owned)
            .collect(),
        report,
    }
}

fn expected_calls(run: &Run, policy: &Policy) -> Vec<(CallId, String)> {
    const MOST_CHARACTERS: usize = 120;
    let calls = run.steps.iter().filter_map(|step| {
        let texts = &step.text.as_ref()?.calls;
        Some(step.fingerprint.calls().iter().map(CallId::of).zip(texts))
    });
    let first_call = |exception: &Exception| {
        exception.calls.first()?;
        let (id, call) = calls
            .clone()
            .flatten()
            .find(|(id, _)| exception.calls.contains(id))?;
        Some((id, excerpt(&call.arguments, MOST_CHARACTERS)))
    };
    policy.expected.iter().filter_map(first_call).collect()
}

/// Asks for a stretch of the list of steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GetRows {
    /// Which list.
    pub query: RowQuery,
    /// The first row wanted.
    pub offset: u32,
}

impl GetRows {
    /// How many rows come back: a screenful, and enough on each side to scroll into.
    pub const COUNT: u32 = 36;
}

impl Question for GetRows {
    type Answer = StepRows;

    fn answer(self, session: &mut Session) -> StepRows {
        let kept = session
            .row_index
            .take()
            .filter(|index| index.query == self.query);
        let Some(run) = session.shown() else {
            return StepRows::default();
        };
        let index: RowIndex = kept.unwrap_or_else(|| run.index(self.query));
        let rows = run.rows(&index, self.offset, GetRows::COUNT);
        session.row_index = Some(index);
        rows
    }
}

/// Asks for a list in which a step has its own row, with that row's position and the list's length.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Locate {
    /// The list now on show.
    pub query: RowQuery,
    /// The step.
    pub step: u32,
}

impl Question for Locate {
    type Answer = Option<(RowQuery, u32, u32)>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        let run = session.shown()?;
        let index = run.index(run.revealing(self.step, self.query));
        let (position, total) = index.place(self.step);
        Some((index.query, position, total))
    }
}

/// Asks for a step in full.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspect {
    /// The step.
    pub step: u32,
    /// Another to set beside it.
    pub against: Option<u32>,
}

impl Question for Inspect {
    type Answer = Option<Inspection>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        session.shown()?.inspect(self.step, self.against)
    }
}
