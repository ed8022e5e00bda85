//! The list of steps: searched, with each loop's repeats folded into one row, a screenful at a time.

use std::collections::BTreeSet;

use loopmeter_core::{Dollars, Level, Step};
use loopmeter_report::{excerpt, short_names};
use serde::{Deserialize, Serialize};

use super::Analysed;

const LINE_CHARACTERS: usize = 160;
const AGENT_CHARACTERS: usize = 18;
/// Few enough that a phone still shows the match after them.
const CHARACTERS_BEFORE_MATCH: usize = 10;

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
pub struct StepRows {
    /// Rows in the whole list.
    pub total: u32,
    /// The position of the first of `rows`.
    pub offset: u32,
    /// The rows asked for.
    pub rows: Vec<StepRow>,
}

/// One step, or the head of a fold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRow {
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
    /// Where the step holds the text that was searched for.
    pub found: Option<Match>,
    /// The cost of the step, or of the whole fold.
    pub usd: Dollars,
    /// Whether it is a loop's repeat.
    pub wasted: bool,
    /// The guard's response, up to its first stop.
    pub level: Option<Level>,
}

/// The text that a search found, in its surroundings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// The part of the step that holds it.
    pub part: String,
    /// What comes just before it.
    pub before: String,
    /// The text, as the step spells it.
    pub text: String,
    /// What follows it.
    pub after: String,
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
                    .is_some_and(|step| first_mention(step, &needle).is_some());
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
    pub fn rows(&self, index: &RowIndex, offset: u32, count: u32) -> StepRows {
        let total = index.entries.len() as u32;
        let offset = offset.min(total.saturating_sub(count));
        let stop = self.replay.stop().map_or(u32::MAX, |stop| stop.step);
        let needle = index.query.search.trim().to_lowercase();
        let entries = index
            .entries
            .iter()
            .skip(offset as usize)
            .take(count as usize);
        let agents = BTreeSet::from_iter(
            self.run
                .steps
                .iter()
                .filter_map(|step| step.agent.as_deref()),
        );
        let agents = Vec::from_iter(agents);
        let short_agents = short_names(&agents, AGENT_CHARACTERS);
        let rows = entries.filter_map(|&(index, heads)| {
            let finding = heads.map(|finding| &self.replay.findings[finding as usize]);
            let decision = &self.replay.decisions[index as usize];
            let step = self.run.text(decision.step)?;
            let call = step.calls.first();
            Some(StepRow {
                step: decision.step,
                fold: heads.zip(finding).map(|(index, finding)| Fold {
                    finding: index,
                    steps: finding.wasted_steps,
                    last_step: finding.last_step,
                }),
                agent: (step.agent.as_deref()).and_then(|agent| {
                    Some(short_agents[agents.binary_search(&agent).ok()?].clone())
                }),
                tools: tools(step),
                text: line(call.map_or(&step.output, |call| &call.arguments)),
                result: line(
                    call.and_then(|call| call.result.as_deref())
                        .unwrap_or_default(),
                ),
                usd: finding.map_or(self.bill.steps[index as usize], |finding| {
                    finding.wasted_usd
                }),
                found: Match::of(step, &needle),
                wasted: self.wasted_by(index as usize).is_some(),
                level: decision.level.filter(|_| decision.step <= stop),
            })
        });
        StepRows {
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

/// The first part of a step that holds this lower-case text: its name, and all of it.
fn first_mention<'a>(step: &'a Step, needle: &str) -> Option<(&'static str, &'a String)> {
    let calls = step.calls.iter().flat_map(|call| {
        let result = call.result.iter().map(|result| ("Got back", result));
        [("Tool", &call.name), ("Called with", &call.arguments)]
            .into_iter()
            .chain(result)
    });
    let messages = step
        .messages
        .iter()
        .map(|message| ("Was told", &message.text));
    calls
        .chain([("Said", &step.output), ("Thought", &step.reasoning)])
        .chain(step.agent.iter().map(|agent| ("Agent", agent)))
        .chain(messages)
        .find(|(_, text)| text.to_lowercase().contains(needle))
}

impl Match {
    fn of(step: &Step, needle: &str) -> Option<Self> {
        let (part, text) = first_mention(step, Some(needle).filter(|text| !text.is_empty())?)?;
        let lower_start = text.to_lowercase().find(needle)?;
        // A letter's lower case may have another length.
        let [start, end] = [lower_start, lower_start + needle.len()].map(|lower_offset| {
            let mut lower_length = 0;
            let mut letters = text.char_indices().skip_while(|(_, letter)| {
                let is_before = lower_length < lower_offset;
                lower_length += letter.to_lowercase().map(char::len_utf8).sum::<usize>();
                is_before
            });
            letters.next().map_or(text.len(), |(offset, _)| offset)
        });
        let lead = text[..start]
            .char_indices()
            .rev()
            .nth(CHARACTERS_BEFORE_MATCH);
        let from = lead.map_or(0, |(offset, _)| offset);
        Some(Self {
            part: part.to_owned(),
            before: format!("{}{}", if from > 0 { "…" } else { "" }, &text[from..start]),
            text: text[start..end].to_owned(),
            after: text[end..].chars().take(LINE_CHARACTERS).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_is_cut_out_as_the_step_spells_it() {
        let step = Step {
            reasoning: format!("{} the NeedLe, then", "İK".repeat(200)),
            ..Step::default()
        };
        let found = Match::of(&step, "needle").unwrap();
        assert!(found.before.starts_with('…') && found.before.ends_with(" the "));
        assert_eq!(
            [found.part, found.text, found.after],
            ["Thought", "NeedLe", ", then"]
        );
    }
}
