//! Says what a watch is missing.

use std::io::{self, Read};

use loopmeter_import::{Importer, Loss, Problem};
use loopmeter_report::describe_problem;

use super::follow::Follow;
use crate::terminal::complain;

/// A log that can be followed holds back only its latest step.
const HELD_STEPS: u64 = 2;

/// The importer tells of its losses at a file's end, which a watch never reaches. So the log is read
/// to its end again whenever it has doubled, which keeps the total work linear.
#[derive(Default)]
pub struct Audit {
    bytes: u64,
    troubles: Vec<String>,
    unsaid: Vec<String>,
}

impl Audit {
    /// Returns how many steps the log holds, if it was read again.
    pub fn update(
        &mut self,
        name: &str,
        log: &Follow,
        has_judged_a_step: bool,
    ) -> io::Result<Option<u64>> {
        if log.length() <= self.bytes * 2 {
            return Ok(None);
        }
        self.bytes = log.length();
        let (steps, problems) = read_whole(name, &mut log.reread()?);

        let losses = problems.iter().filter(|problem| match problem.loss {
            // With no line, it says only that the log has no steps yet.
            Loss::File => problem.line.is_some(),
            Loss::Records(_) | Loss::Times(_) => true,
            Loss::CutOff => false,
        });
        let mut troubles: Vec<_> = losses.map(describe_problem).collect();
        if steps > HELD_STEPS && !has_judged_a_step {
            troubles.push(format!(
                "{name}: its steps are known only once it ends, as with spans or one JSON document; use `loopmeter check` on it"
            ));
        }
        let is_new = |trouble: &&String| !self.troubles.contains(trouble);
        self.unsaid = troubles.iter().filter(is_new).cloned().collect();
        self.troubles = troubles;
        Ok(Some(steps))
    }

    /// Says what the latest update found that had not been said.
    pub fn complain(&mut self) {
        self.unsaid.drain(..).for_each(|trouble| complain(&trouble));
    }
}

/// How many steps these bytes hold, and what could not be read.
pub fn read_whole(name: &str, bytes: &mut dyn Read) -> (u64, Vec<Problem>) {
    let mut steps = 0;
    let mut count = |_, _| steps += 1;
    let mut importer = Importer::default();
    importer.read(name, bytes, &mut count);
    let problems = importer.finish(&mut count).problems;
    (steps, problems)
}
