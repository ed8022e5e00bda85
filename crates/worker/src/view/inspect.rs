//! One step in full, alone or beside another with their differences marked.

use dissimilar::Chunk;
use loopmeter_core::{Dollars, Finding, Speaker, Step, Usage};
use serde::{Deserialize, Serialize};

use super::Analysed;

/// Comparing is quadratic at worst, and a page of text is all that anyone reads.
const MOST_COMPARED_BYTES: usize = 4_000;
const MOST_SHOWN_BYTES: usize = 40_000;
const CONTEXT_BYTES: usize = 300;
const MOST_CALLS: usize = 20;
const REPEATS_TRIED: u32 = 12;

/// One step, or two side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// The steps shown, the one compared against first.
    pub steps: Vec<StepHeading>,
    /// Their text, part by part.
    pub sections: Vec<Section>,
}

/// A step's figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepHeading {
    /// Its number.
    pub step: u32,
    /// The earlier step that it repeats.
    pub repeats: Option<u32>,
    /// Who took it.
    pub agent: Option<String>,
    /// On which model.
    pub model: Option<String>,
    /// When.
    pub time: Option<String>,
    /// Its tokens, recorded or estimated.
    pub usage: Usage,
    /// Its cost.
    pub usd: Dollars,
}

/// One part of a step, such as a call's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// What the part is.
    pub label: String,
    /// Whether the steps agree on all of it.
    pub same: bool,
    /// Its text in each step.
    pub sides: Vec<Vec<Passage>>,
}

/// A piece of a section's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Passage {
    /// Text that both steps share, or that of a lone step.
    Plain(String),
    /// Text that only this step has.
    Changed(String),
    /// This many characters are left out.
    Omitted(u32),
}

impl Analysed<'_> {
    /// Shows a step, beside `against` if that is given. `None` when the run lacks either.
    pub fn inspect(&self, step: u32, against: Option<u32>) -> Option<Inspection> {
        let numbers: Vec<_> = against.into_iter().chain([step]).collect();
        let texts: Vec<_> = numbers
            .iter()
            .map(|&number| self.run.text(number))
            .collect::<Option<_>>()?;
        let calls = texts.iter().map(|text| text.calls.len()).max()?;
        let mut columns: Vec<_> = texts.iter().map(|text| parts(text, calls)).collect();
        let own = columns.pop()?;
        let sections = match columns.pop() {
            Some(other) => other
                .into_iter()
                .zip(own)
                .map(|((_, before), (label, after))| compare(label, &before, &after))
                .collect(),
            None => Vec::from_iter(own.into_iter().map(|(label, text)| alone(label, &text))),
        };
        let sections = sections
            .into_iter()
            .filter(|section| section.sides.iter().any(|side| !side.is_empty()));
        let steps = numbers
            .into_iter()
            .zip(texts)
            .map(|(number, text)| self.heading(number, text));
        Some(Inspection {
            steps: steps.collect(),
            sections: sections.collect(),
        })
    }

    /// Among a loop's first repeats, the two that differ in the fewest parts.
    pub fn closest_pair(&self, finding: &Finding) -> Option<(u32, u32)> {
        let (first, second) = finding.evidence.pair?;
        if first == second {
            return Some((first, second));
        }
        let later = (1..=REPEATS_TRIED).map(|turns| second + turns * second.abs_diff(first));
        let pairs = later
            .filter(|&step| step <= finding.last_step)
            .map(|step| (second, step));
        let differences = |&(a, b): &(u32, u32)| {
            let [a, b] = [a, b].map(|step| self.run.text(step));
            a.zip(b).map_or(usize::MAX, |(a, b)| {
                let calls = a.calls.len().max(b.calls.len());
                parts(a, calls)
                    .into_iter()
                    .zip(parts(b, calls))
                    .filter(|(a, b)| a != b)
                    .count()
            })
        };
        [(first, second)]
            .into_iter()
            .chain(pairs)
            .min_by_key(differences)
    }

    fn heading(&self, step: u32, text: &Step) -> StepHeading {
        let index = step as usize - 1;
        StepHeading {
            step,
            repeats: self.replay.decisions[index]
                .repeat
                .map(|repeat| repeat.of)
                .filter(|&of| of != step),
            agent: text.agent.clone(),
            model: text.model.clone(),
            time: text.time.map(|time| time.to_utc().to_string()),
            usage: self.run.steps[index].usage(),
            usd: self.bill.steps[index],
        }
    }
}

/// The same labels in the same order for any step, so that two steps' parts line up.
fn parts(step: &Step, calls: usize) -> Vec<(String, String)> {
    let messages = |system: bool| {
        let chosen = step
            .messages
            .iter()
            .filter(|message| (message.from == Speaker::System) == system);
        chosen
            .map(|message| message.text.as_str())
            .collect::<Vec<_>>()
            .join("\n\n")
    };
    let mut parts = vec![
        ("Instructions".to_owned(), messages(true)),
        ("Was told".to_owned(), messages(false)),
        ("Thought".to_owned(), step.reasoning.clone()),
        ("Said".to_owned(), step.output.clone()),
    ];
    for index in 0..calls.min(MOST_CALLS) {
        let call = step.calls.get(index);
        let number = if calls > 1 {
            format!(" ({} of {calls})", index + 1)
        } else {
            String::new()
        };
        parts.push((
            format!("Called{number}"),
            call.map(|call| format!("{} {}", call.name, call.arguments))
                .unwrap_or_default(),
        ));
        parts.push((
            format!("Got back{number}"),
            call.and_then(|call| call.result.clone())
                .unwrap_or_default(),
        ));
    }
    parts.push(("State".to_owned(), step.state.clone().unwrap_or_default()));
    parts
}

fn alone(label: String, text: &str) -> Section {
    let (shown, rest) = text.split_at(text.floor_char_boundary(MOST_SHOWN_BYTES));
    let plain = (!shown.is_empty()).then(|| Passage::Plain(shown.to_owned()));
    Section {
        label,
        same: false,
        sides: vec![plain.into_iter().chain(omitted(rest)).collect()],
    }
}

/// Compares a window that opens just before the first difference.
fn compare(label: String, before: &str, after: &str) -> Section {
    let same = before == after;
    let shared = before
        .bytes()
        .zip(after.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    let fits = same || before.len().max(after.len()) <= MOST_COMPARED_BYTES;
    let start = if fits {
        0
    } else {
        before.floor_char_boundary(shared.saturating_sub(CONTEXT_BYTES))
    };
    let [(left, left_rest), (right, right_rest)] = [before, after]
        .map(|text| text[start..].split_at(text[start..].floor_char_boundary(MOST_COMPARED_BYTES)));
    let mut sides = vec![Vec::from_iter(omitted(&before[..start])); 2];
    for chunk in dissimilar::diff(left, right) {
        match chunk {
            Chunk::Equal(text) => sides
                .iter_mut()
                .for_each(|side| side.push(Passage::Plain(text.to_owned()))),
            Chunk::Delete(text) => sides[0].push(Passage::Changed(text.to_owned())),
            Chunk::Insert(text) => sides[1].push(Passage::Changed(text.to_owned())),
        }
    }
    sides[0].extend(omitted(left_rest));
    sides[1].extend(omitted(right_rest));
    Section { label, same, sides }
}

fn omitted(text: &str) -> Option<Passage> {
    (!text.is_empty()).then(|| Passage::Omitted(text.chars().count() as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_deep_in_a_long_text_is_found() {
        let padding = "é".repeat(9_000);
        let section = compare(
            String::new(),
            &format!("{padding} old {padding}"),
            &format!("{padding} new {padding}"),
        );
        assert!(!section.same);
        assert!(matches!(section.sides[0][0], Passage::Omitted(8_000..)));
        assert!(section.sides[0].contains(&Passage::Changed("old".into())));
        assert!(section.sides[1].contains(&Passage::Changed("new".into())));
    }
}
