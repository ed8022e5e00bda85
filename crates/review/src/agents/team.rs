//! The agents of a run, and who delegated to whom.

use std::collections::BTreeMap;

use loopmeter_core::CallPrint;
use loopmeter_report::Run;

use crate::{privacy::PrivacyFilter, text::Words};

/// Far deeper than any real delegation. It keeps a walk up the parents short.
const MOST_ANCESTORS: usize = 64;

#[derive(Default)]
pub struct Member<'a> {
    pub name: Option<&'a str>,
    /// The member that delegated to it, which always comes earlier.
    pub parent: Option<usize>,
    /// How many delegations lie between it and the top.
    pub depth: u32,
    /// Its first and last step; 0 for a parent that took none.
    pub steps: (u32, u32),
}

#[derive(Default)]
pub struct Team<'a> {
    /// In order of appearance.
    pub members: Vec<Member<'a>>,
    by_name: BTreeMap<Option<&'a str>, usize>,
    by_spelling: BTreeMap<String, usize>,
    by_step: Vec<usize>,
}

impl<'a> Team<'a> {
    pub fn of(run: &'a Run) -> Self {
        let mut team = Self::default();
        for (record, step) in run.steps.iter().zip(1..) {
            let name = record.agent.as_deref();
            let delegated = record
                .text
                .as_deref()
                .filter(|text| text.delegated && text.parent.as_deref() != name);
            let parent =
                delegated.map(
                    |text| match (text.parent.as_deref(), team.members.first()) {
                        // The main agent may have a name of its own.
                        (None, Some(_)) if !team.by_name.contains_key(&None) => 0,
                        (parent, _) => team.join(parent),
                    },
                );
            let index = team.join(name);
            if let Some(parent) = parent.filter(|&parent| parent < index) {
                team.members[index].parent.get_or_insert(parent);
                team.members[index].depth = team.members[parent].depth + 1;
            }
            let member = &mut team.members[index];
            let first = Some(member.steps.0).filter(|&first| first > 0);
            member.steps = (first.unwrap_or(step), step);
            team.by_step.push(index);
        }
        team
    }

    fn join(&mut self, name: Option<&'a str>) -> usize {
        *self.by_name.entry(name).or_insert_with(|| {
            if let Some(name) = name {
                self.by_spelling
                    .entry(spelling(name))
                    .or_insert(self.members.len());
            }
            self.members.push(Member {
                name,
                ..Member::default()
            });
            self.members.len() - 1
        })
    }

    /// The member that took a step.
    pub fn at(&self, step: u32) -> usize {
        self.by_step[step as usize - 1]
    }

    /// The member that a call hands its work to.
    pub fn target(&self, call: &CallPrint) -> Option<usize> {
        let name = call.handoff()?;
        self.by_name
            .get(&Some(name))
            .or_else(|| self.by_spelling.get(&spelling(name)))
            .copied()
    }

    pub fn descends(&self, member: usize, ancestor: usize) -> bool {
        let parents = std::iter::successors(self.members[member].parent, |&member| {
            self.members[member].parent
        });
        parents
            .take(MOST_ANCESTORS)
            .any(|parent| parent == ancestor)
    }

    pub fn name(&self, member: usize, privacy: &PrivacyFilter) -> String {
        self.members[member]
            .name
            .map_or("Main agent".to_owned(), |name| privacy.agent(Some(name)))
    }
}

/// `transfer_to_billing` reaches "Billing Agent".
fn spelling(name: &str) -> String {
    Words::of(name)
        .iter()
        .filter(|word| *word != "agent")
        .collect()
}
