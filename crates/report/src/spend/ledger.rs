//! The cost of many runs, to filter and to sum by day, project, model, tool or agent.

use std::{cell::RefCell, collections::BTreeMap};

use chrono::NaiveDate;
use loopmeter_core::{Dollars, Timestamp, Usage, format::counted};
use loopmeter_import::{FORMATS, RunInfo};
use serde::{Deserialize, Serialize};

use super::{
    Attribution, Fix, FixKind, Origin, Period, Spending, WhatIf, fixes::StepCost, origin::add_parts,
};
use crate::{Bill, Run, StepRecord, StepsPreview};

/// How many what-ifs a run remembers its costs under, so that a new filter replays nothing.
const WHAT_IFS_KEPT: usize = 8;

/// A way to split a bill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dimension {
    /// By when each step was taken.
    Time(Period),
    /// By the folder that the agent worked in, or else by task type.
    Project,
    /// By each step's model.
    Model,
    /// By the tool whose results were sent. This covers only that part of the bill.
    Tool,
    /// By agent. The sub-agents of one role count together.
    Agent,
    /// By what filled the context.
    Origin,
    /// By run.
    Run,
}

/// Which steps to count. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// The first day.
    pub since: Option<NaiveDate>,
    /// The last day.
    pub until: Option<NaiveDate>,
    /// Words that a run's request, project, id, files or models must all hold, in any case.
    pub search: String,
    /// Only this project.
    pub project: Option<String>,
    /// Only the steps of this model.
    pub model: Option<String>,
    /// Only the steps of this agent.
    pub agent: Option<String>,
    /// Only the runs that got a result from this tool.
    pub tool: Option<String>,
    /// Only the runs that have this to fix.
    pub fix: Option<FixKind>,
}

/// The sum of some steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Total {
    /// What they have in common.
    pub key: String,
    /// Their cost.
    pub cost_usd: Dollars,
    /// The tokens that the traces record.
    pub tokens: Usage,
    /// An estimate of the tokens that they do not.
    pub estimated_tokens: Usage,
    /// How many steps.
    pub steps: u32,
    /// How many of them the cost leaves out, in whole or in part.
    pub unpriced_steps: u32,
    /// How many runs they are from.
    pub runs: u32,
}

/// Totals along one [`Dimension`]: by date in order, and otherwise dearest first.
pub type Breakdown = Vec<Total>;

/// What a filter leaves of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    /// The run's index in the ledger.
    pub index: u32,
    /// The day of its first step.
    pub day: Option<NaiveDate>,
    /// The time of that step.
    pub started: Option<Timestamp>,
    /// Its project.
    pub project: Option<String>,
    /// The start of its first request.
    pub request: Option<String>,
    /// The model that cost most.
    pub model: String,
    /// Its steps.
    pub steps: u32,
    /// Their cost.
    pub cost_usd: Dollars,
    /// The fix that the filter names, or else the dearest that is worth a mention.
    pub fix: Option<Fix>,
}

/// One run's steps that share a day, a model and an agent.
#[derive(Clone, Debug, Default)]
struct Entry {
    day: Option<NaiveDate>,
    started: Option<Timestamp>,
    model: String,
    agent: String,
    total: Total,
    parts: Vec<f64>,
    fixes: Vec<Fix>,
}

/// One run's part of a [`Ledger`].
#[derive(Clone, Debug)]
pub struct LedgerRun {
    id: String,
    project: Option<String>,
    request: Option<String>,
    /// All that a search looks in, in lower case.
    searched: String,
    tools: Vec<String>,
    entries: Vec<Entry>,
    entry_of_step: Vec<u32>,
    /// Each entry's cost under the what-ifs that were last asked for, the latest first.
    what_ifs: RefCell<Vec<(WhatIf, Vec<Dollars>)>>,
}

/// Many runs' costs, in sums small enough to filter at once.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    runs: Vec<LedgerRun>,
}

/// The part of a [`Ledger`] that a [`Filter`] leaves.
pub struct Selection<'a> {
    filter: &'a Filter,
    runs: Vec<(usize, &'a LedgerRun)>,
}

impl Ledger {
    /// The key of the steps that have no time.
    pub const UNDATED: &str = "undated";
    /// The key of the runs that have no project.
    pub const NO_PROJECT: &str = "no project";

    /// Adds a run. `day_of` gives the date of a time in the user's zone.
    pub fn add(
        &mut self,
        run: &Run,
        bill: &Bill,
        spending: &Spending,
        day_of: &dyn Fn(Timestamp) -> NaiveDate,
    ) {
        let (preview, model) = (StepsPreview::of(&run.steps), bill.assumed_model.as_deref());
        let mut writer = LedgerWriter::new(&run.info, &preview, model, Box::new(day_of));
        Attribution::visiting(run, bill, &mut |parts| {
            writer.add(&run.steps[parts.index], bill.steps[parts.index], parts.usd);
        });
        self.push(writer.finish(run.request.clone(), bill, spending));
    }

    /// Adds a run that has already been summed up.
    pub fn push(&mut self, run: LedgerRun) {
        self.runs.push(run);
    }

    /// The steps that pass a filter.
    pub fn select<'a>(&'a self, filter: &'a Filter) -> Selection<'a> {
        let search = filter.search.to_lowercase();
        let passes = |(_, run): &(usize, &LedgerRun)| {
            let mut entries = run.entries.iter().filter(|entry| filter.admits(entry));
            (filter.project.as_deref()).is_none_or(|project| project == run.project_key())
                && (filter.tool.as_ref()).is_none_or(|tool| run.tools.contains(tool))
                && (search.split_whitespace()).all(|word| run.searched.contains(word))
                && entries.any(|entry| {
                    let has = |kind: &FixKind| entry.fixes.iter().any(|fix| fix.kind == *kind);
                    filter.fix.as_ref().is_none_or(has)
                })
        };
        let runs = self.runs.iter().enumerate().filter(passes).collect();
        Selection { filter, runs }
    }
}

/// The day, the model and the role that the steps of an [`Entry`] share.
type EntryKey = (Option<NaiveDate>, Option<String>, Option<String>);

/// Sums up a run for a ledger, a step at a time.
pub(crate) struct LedgerWriter<'a> {
    info: &'a RunInfo,
    assumed_model: Option<&'a str>,
    day_of: Box<dyn Fn(Timestamp) -> NaiveDate + 'a>,
    /// The latest step's key.
    key: EntryKey,
    /// The quarter of an hour whose day the key holds. A zone is slow to ask, and starts no day within one.
    quarter_hour: Option<i64>,
    places: BTreeMap<EntryKey, u32>,
    entries: Vec<Entry>,
    entry_of_step: Vec<u32>,
}

impl<'a> LedgerWriter<'a> {
    pub fn new(
        info: &'a RunInfo,
        preview: &StepsPreview,
        assumed_model: Option<&'a str>,
        day_of: Box<dyn Fn(Timestamp) -> NaiveDate + 'a>,
    ) -> Self {
        Self {
            info,
            assumed_model,
            // A step without a time is on the day of the step before it, or else of the first with one.
            key: (preview.first_time.map(&day_of), None, None),
            quarter_hour: None,
            day_of,
            places: BTreeMap::new(),
            entries: Vec::new(),
            entry_of_step: Vec::with_capacity(preview.steps),
        }
    }

    pub fn add(&mut self, step: &StepRecord, usd: Dollars, parts: &[f64]) {
        let later = step.time.filter(|time| {
            let quarter_hour = time.0.div_euclid(15 * 60_000);
            self.quarter_hour.replace(quarter_hour) != Some(quarter_hour)
        });
        let day = later.map(&self.day_of).or(self.key.0);
        let (model, role) = (step.model.as_deref().or(self.assumed_model), role(step));
        let is_like_latest =
            (day, model, role) == (self.key.0, self.key.1.as_deref(), self.key.2.as_deref());
        let latest = self.entry_of_step.last().filter(|_| is_like_latest);
        let place = latest.copied().unwrap_or_else(|| {
            self.key = (day, model.map(str::to_owned), role.map(str::to_owned));
            *self.places.entry(self.key.clone()).or_insert_with(|| {
                self.entries.push(Entry {
                    day,
                    started: step.time,
                    model: model.unwrap_or("unnamed").to_owned(),
                    agent: agent_name(self.info, step),
                    ..Entry::default()
                });
                self.entries.len() as u32 - 1
            })
        });
        let entry = &mut self.entries[place as usize];
        entry.total.add(&Total {
            cost_usd: usd,
            tokens: step.recorded.unwrap_or_default(),
            estimated_tokens: step.estimated.unwrap_or_default(),
            steps: 1,
            ..Total::default()
        });
        add_parts(&mut entry.parts, parts);
        self.entry_of_step.push(place);
    }

    pub fn finish(self, request: Option<String>, bill: &Bill, spending: &Spending) -> LedgerRun {
        let Self {
            info,
            mut entries,
            entry_of_step,
            ..
        } = self;
        for avoidable in &spending.avoidable {
            let mut steps = Vec::from_iter(&avoidable.steps);
            let entry_of = |step: &StepCost| entry_of_step[step.index as usize] as usize;
            steps.sort_by_key(|step| entry_of(step));
            for steps in steps.chunk_by(|a, b| entry_of(a) == entry_of(b)) {
                let fix = Fix::of(
                    &avoidable.kind,
                    &mut steps.iter().map(|&&step| step),
                    &spending.times,
                );
                entries[entry_of(steps[0])].fixes.extend(fix);
            }
        }
        entries.shrink_to_fit();
        let names = [&request, &info.project, &info.task_type];
        let names = (names.into_iter().flatten())
            .chain([&info.id])
            .chain(&info.files)
            .chain(bill.models.iter().flat_map(|model| &model.name));
        LedgerRun {
            id: info.id.clone(),
            project: (info.project_name().or(info.task_type.as_deref())).map(str::to_owned),
            searched: Vec::from_iter(names.map(|name| name.to_lowercase())).join("\n"),
            request,
            tools: spending.attribution.tools.clone(),
            entries,
            entry_of_step,
            what_ifs: RefCell::default(),
        }
    }
}

/// An agent's name, less the ending that tells one sub-agent from others of its role.
fn role(step: &StepRecord) -> Option<&str> {
    let name = step.agent.as_deref()?;
    let numbered = name
        .rsplit_once('-')
        .filter(|(_, id)| step.delegated && id.len() == 4);
    Some(numbered.map_or(name, |(role, _)| role))
}

/// The main agent goes by the name of the tool that wrote the trace.
fn agent_name(info: &RunInfo, step: &StepRecord) -> String {
    let format = FORMATS.iter().find(|format| format.id == info.format);
    match role(step) {
        None => format.map_or("Main agent", |format| format.name).to_owned(),
        // Codex gives a sub-agent a nickname, which says nothing of its role.
        Some(role) if step.delegated && (role == "agent" || info.format == "codex-cli") => {
            "Sub-agents".to_owned()
        }
        Some(role) => role.to_owned(),
    }
}

impl LedgerRun {
    fn project_key(&self) -> &str {
        self.project.as_deref().unwrap_or(Ledger::NO_PROJECT)
    }
}

impl Filter {
    fn admits(&self, entry: &Entry) -> bool {
        (self.since).is_none_or(|since| entry.day.is_some_and(|day| day >= since))
            && (self.until).is_none_or(|until| entry.day.is_some_and(|day| day <= until))
            && (self.model.as_ref()).is_none_or(|model| *model == entry.model)
            && (self.agent.as_ref()).is_none_or(|agent| *agent == entry.agent)
    }
}

impl Total {
    fn add(&mut self, more: &Self) {
        self.cost_usd += more.cost_usd;
        self.tokens += more.tokens;
        self.estimated_tokens += more.estimated_tokens;
        self.steps += more.steps;
        self.unpriced_steps = self.cost_usd.unpriced_steps();
    }

    /// Whatever makes it less than exact, in sentences.
    pub fn caveats(&self) -> Vec<String> {
        let unpriced = self.unpriced_steps as usize;
        let caveats = [
            (unpriced > 0).then(|| {
                format!(
                    "This leaves out {} with no price.",
                    counted(unpriced, "step")
                )
            }),
            (self.estimated_tokens.total() > 0)
                .then(|| "Some steps record no usage, so their tokens are estimated.".to_owned()),
        ];
        caveats.into_iter().flatten().collect()
    }
}

/// Totals by key, each with the latest run that added to it.
#[derive(Default)]
struct Sums(BTreeMap<String, (Total, Option<usize>)>);

impl Sums {
    fn add(&mut self, key: &str, run: usize, more: &Total) {
        // `entry` alone would copy the key for every run.
        let (total, latest) = match self.0.get_mut(key) {
            Some(sum) => sum,
            None => self.0.entry(key.to_owned()).or_default(),
        };
        total.add(more);
        total.runs += u32::from(latest.replace(run) != Some(run));
    }

    fn in_order(self) -> Breakdown {
        let totals = self.0.into_iter();
        totals
            .map(|(key, (total, _))| Total { key, ..total })
            .collect()
    }

    fn dearest_first(self) -> Breakdown {
        let mut totals = self.in_order();
        let usd = |total: &Total| total.cost_usd.lower_bound();
        totals.sort_by(|a, b| usd(b).total_cmp(&usd(a)));
        totals
    }
}

impl<'a> Selection<'a> {
    fn entries_of(&self, run: &'a LedgerRun) -> impl Iterator<Item = &'a Entry> {
        run.entries.iter().filter(|entry| self.filter.admits(entry))
    }

    fn entries(&self) -> impl Iterator<Item = (usize, &'a LedgerRun, &'a Entry)> {
        let runs = self.runs.iter();
        runs.flat_map(|&(index, run)| self.entries_of(run).map(move |entry| (index, run, entry)))
    }

    /// All of it.
    pub fn total(&self) -> Total {
        let mut total = Total {
            runs: self.runs.len() as u32,
            ..Total::default()
        };
        (self.entries()).for_each(|(_, _, entry)| total.add(&entry.total));
        total
    }

    /// Its first day and its last.
    pub fn days(&self) -> Option<(NaiveDate, NaiveDate)> {
        let days = || self.entries().filter_map(|(_, _, entry)| entry.day);
        days().min().zip(days().max())
    }

    /// Its totals along a dimension. Those of tools and origins count no steps or tokens.
    pub fn by(&self, dimension: Dimension) -> Breakdown {
        let (mut sums, mut period_keys) = (Sums::default(), BTreeMap::new());
        for (index, run, entry) in self.entries() {
            let mut add_part = |key: &str, usd: f64| {
                let part = Total {
                    cost_usd: usd.into(),
                    ..Total::default()
                };
                if usd > 0.0 {
                    sums.add(key, index, &part);
                }
            };
            match dimension {
                Dimension::Time(period) => {
                    let key = period_keys.entry(entry.day).or_insert_with(|| {
                        (entry.day).map_or(Ledger::UNDATED.to_owned(), |day| period.key(day))
                    });
                    sums.add(key, index, &entry.total);
                }
                Dimension::Project => sums.add(run.project_key(), index, &entry.total),
                Dimension::Model => sums.add(&entry.model, index, &entry.total),
                Dimension::Agent => sums.add(&entry.agent, index, &entry.total),
                Dimension::Run => sums.add(&run.id, index, &entry.total),
                Dimension::Tool => {
                    let parts = run.tools.iter().zip(&entry.parts[Origin::ALL.len()..]);
                    parts.for_each(|(tool, &usd)| add_part(tool, usd));
                }
                Dimension::Origin => {
                    let parts = Origin::ALL.into_iter().zip(Origin::sums(&entry.parts));
                    parts.for_each(|(origin, usd)| add_part(origin.label(), usd));
                }
            }
        }
        match dimension {
            Dimension::Time(_) => sums.in_order(),
            _ => sums.dearest_first(),
        }
    }

    /// For each period that has steps, by its first day: the dollars of each of these models, and then of all others.
    pub fn by_period_and_model(
        &self,
        period: Period,
        models: &[String],
    ) -> BTreeMap<NaiveDate, Vec<f64>> {
        let mut periods = BTreeMap::new();
        for (_, _, entry) in self.entries() {
            let Some(day) = entry.day else { continue };
            let sums = periods.entry(period.around(day).0);
            let place = models.iter().position(|model| *model == entry.model);
            sums.or_insert_with(|| vec![0.0; models.len() + 1])[place.unwrap_or(models.len())] +=
                entry.total.cost_usd.lower_bound();
        }
        periods
    }

    fn fixes_of(&self, run: &'a LedgerRun) -> Vec<Fix> {
        let mut fixes = Fix::merged(self.entries_of(run).flat_map(|entry| &entry.fixes));
        fixes.iter_mut().for_each(|fix| fix.runs = 1);
        fixes
    }

    /// What could be avoided, dearest first. The same loop in many runs is one fix.
    pub fn fixes(&self) -> Vec<Fix> {
        let runs = self.runs.iter().map(|(_, run)| self.fixes_of(run));
        Fix::merged(Vec::from_iter(runs).iter().flatten())
    }

    /// Its runs, in the ledger's order.
    pub fn runs(&self) -> Vec<RunSummary> {
        let summary = |&(index, run): &(usize, &'a LedgerRun)| {
            let (mut models, mut total) = (Sums::default(), Total::default());
            for entry in self.entries_of(run) {
                models.add(&entry.model, index, &entry.total);
                total.add(&entry.total);
            }
            let first = self.entries_of(run).next();
            let is_wanted = |fix: &Fix| match &self.filter.fix {
                Some(kind) => fix.kind == *kind,
                None => fix.is_notable(total.cost_usd),
            };
            RunSummary {
                index: index as u32,
                day: first.and_then(|entry| entry.day),
                started: first.and_then(|entry| entry.started),
                project: run.project.clone(),
                request: run.request.clone(),
                model: models.dearest_first().swap_remove(0).key,
                steps: total.steps,
                cost_usd: total.cost_usd,
                fix: self.fixes_of(run).into_iter().find(is_wanted),
            }
        };
        self.runs.iter().map(summary).collect()
    }

    /// The cost of the selected steps under a what-if. `costs_of` gives that of every step of a run.
    pub fn cost_if(&self, what_if: WhatIf, costs_of: &dyn Fn(usize) -> Vec<Dollars>) -> Dollars {
        let mut sum = Dollars::default();
        for &(index, run) in &self.runs {
            let mut known = run.what_ifs.borrow_mut();
            let place = known
                .iter()
                .position(|(own, _)| *own == what_if)
                .unwrap_or_else(|| {
                    let mut costs = vec![Dollars::default(); run.entries.len()];
                    for (&entry, usd) in run.entry_of_step.iter().zip(costs_of(index)) {
                        costs[entry as usize] += usd;
                    }
                    known.truncate(WHAT_IFS_KEPT - 1);
                    known.push((what_if, costs));
                    known.len() - 1
                });
            known[..=place].rotate_right(1);
            for (entry, &usd) in run.entries.iter().zip(&known[0].1) {
                if self.filter.admits(entry) {
                    sum += usd;
                }
            }
        }
        sum
    }
}
