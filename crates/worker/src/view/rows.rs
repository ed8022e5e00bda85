//! The list of steps: searched, with each loop's repeats folded into one row, a screenful at a time.

use std::collections::BTreeSet;

use loopmeter_core::{Dollars, Level, Step};
use loopmeter_report::excerpt;
use serde::{Deserialize, Serialize};

use super::Analysed;

const LINE_CHARACTERS: usize = 160;

/// Which rows to list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowQuery {
    /// Text that a step must hold, in any case.
    pub search: String,
    /// The findings, by index, whose repeats are listed one by one.
    pub unfolded: BTreeSet<u32>,
}

/// A stretch of the list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// Rows in the whole list.
    pub total: u32,
    /// The position of the first of `rows`.
    pub offset: u32,
    /// The rows asked for.
    pub rows: Vec<Row>,
}

/// One step, or the head of a fold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The step, or the fold's first.
    pub step: u32,
    /// Set on the head of a fold.
    pub fold: Option<Fold>,
    /// Who took the step.
    pub agent: Option<String>,
    /// The tools called; empty for a plain reply.
    pub tools: String,
    /// The first call's arguments, or the reply.
    pub text: String,
    /// The first call's result.
    pub result: String,
    /// The cost of the step, or of the whole fold.
    pub usd: Dollars,
    /// Whether it is a loop's repeat.
    pub wasted: bool,
    /// The guard's response, up to its first stop.
    pub level: Option<Level>,
}

/// A loop's repeats, as one row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fold {
    /// The finding's index.
    pub finding: u32,
    /// How many repeats it holds.
    pub steps: u32,
    /// The last of them.
    pub last_step: u32,
}

/// The whole list for one query: a step index a row, with the finding whose fold it heads.
pub struct RowIndex {
    /// The query that it answers.
    pub query: RowQuery,
    entries: Vec<(u32, Option<u32>)>,
}

impl RowIndex {
    /// The position of a step's own row, or of the nearest one before it, and the list's length.
    pub fn place(&self, step: u32) -> (u32, u32) {
        let before = self.entries.partition_point(|&(index, _)| index < step);
        (before.saturating_sub(1) as u32, self.entries.len() as u32)
    }
}

impl Analysed<'_> {
    /// Lists the rows that a query asks for. Search results are never folded.
    pub fn index(&self, query: RowQuery) -> RowIndex {
        let needle = query.search.trim().to_lowercase();
        let mut headed = vec![false; self.replay.findings.len()];
        let mut entries = Vec::new();
        for (index, record) in self.run.steps.iter().enumerate() {
            let mut shown = needle.is_empty()
                || record
                    .text
                    .as_deref()
                    .is_some_and(|step| mentions(step, &needle));
            let folds = |&finding: &usize| {
                needle.is_empty() && self.replay.findings[finding].wasted_steps > 1
            };
            if let Some(finding) = self.wasted_by(index).filter(folds) {
                shown = query.unfolded.contains(&(finding as u32));
                if !std::mem::replace(&mut headed[finding], true) {
                    entries.push((index as u32, Some(finding as u32)));
                }
            }
            if shown {
                entries.push((index as u32, None));
            }
        }
        RowIndex { query, entries }
    }

    /// The query under which a step has a row of its own.
    pub fn revealing(&self, step: u32, mut query: RowQuery) -> RowQuery {
        let decision = self.replay.decisions.get(step.saturating_sub(1) as usize);
        query.unfolded.extend(
            decision
                .and_then(|decision| self.replay.wasted_by(decision))
                .map(|index| index as u32),
        );
        RowQuery {
            search: String::new(),
            ..query
        }
    }

    /// Up to `count` rows from `offset`, or the last ones when that is past the end.
    pub fn rows(&self, index: &RowIndex, offset: u32, count: u32) -> Rows {
        let total = index.entries.len() as u32;
        let offset = offset.min(total.saturating_sub(count));
        let stop = self.replay.stop().map_or(u32::MAX, |stop| stop.step);
        let entries = index
            .entries
            .iter()
            .skip(offset as usize)
            .take(count as usize);
        let rows = entries.filter_map(|&(index, heads)| {
            let finding = heads.map(|finding| &self.replay.findings[finding as usize]);
            let decision = &self.replay.decisions[index as usize];
            let step = self.run.text(decision.step)?;
            let call = step.calls.first();
            Some(Row {
                step: decision.step,
                fold: heads.zip(finding).map(|(index, finding)| Fold {
                    finding: index,
                    steps: finding.wasted_steps,
                    last_step: finding.last_step,
                }),
                agent: step.agent.as_deref().map(line),
                tools: tools(step),
                text: line(call.map_or(&step.output, |call| &call.arguments)),
                result: line(
                    call.and_then(|call| call.result.as_deref())
                        .unwrap_or_default(),
                ),
                usd: finding.map_or(self.bill.steps[index as usize], |finding| {
                    finding.wasted_usd
                }),
                wasted: self.wasted_by(index as usize).is_some(),
                level: decision.level.filter(|_| decision.step <= stop),
            })
        });
        Rows {
            total,
            offset,
            rows: rows.collect(),
        }
    }

    pub(super) fn action(&self, index: usize) -> String {
        let Some(step) = &self.run.steps[index].text else {
            return String::new();
        };
        if step.calls.is_empty() {
            excerpt(&step.output, 40)
        } else {
            tools(step)
        }
    }
}

fn line(text: &str) -> String {
    excerpt(text, LINE_CHARACTERS)
}

fn tools(step: &Step) -> String {
    match step.calls.as_slice() {
        [] => String::new(),
        [call] => excerpt(&call.name, 60),
        [first, rest @ ..] => format!("{} +{}", excerpt(&first.name, 60), rest.len()),
    }
}

fn mentions(step: &Step, needle: &str) -> bool {
    let calls = step.calls.iter().flat_map(|call| {
        [&call.name, &call.arguments]
            .into_iter()
            .chain(&call.result)
    });
    let messages = step.messages.iter().map(|message| &message.text);
    let mut texts = [&step.output, &step.reasoning]
        .into_iter()
        .chain(&step.agent)
        .chain(calls)
        .chain(messages);
    texts.any(|text| text.to_lowercase().contains(needle))
}
