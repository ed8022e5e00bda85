//! The usage and cost exports of providers' consoles. Each provider's rows make one run, a step a row.

mod dates;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use loopmeter_core::json::Json;
use loopmeter_core::{Step, Timestamp};

use self::rows::{Export, ExportRow};
use crate::output::{Output, RunId};
use crate::reader::{Container, Holds, Reader, reader};
use crate::seen::Seen;

pub static CONTAINER: Container = Container {
    recognises: |record| Export::of(&|column| record.has(column)).is_some() || is_idle(record),
    reader: reader::<Exports>,
    holds: Holds::Exports,
};

const DAY_MILLISECONDS: i64 = 86_400_000;

/// Whether a table with these columns is such an export.
pub fn is_usage_export(has: &dyn Fn(&str) -> bool) -> bool {
    Export::of(has).is_some()
}

/// OpenAI writes a row for a period in which nothing was used.
fn is_idle(record: Json) -> bool {
    record.has("start_time_iso")
        && record.has("end_time_iso")
        && !record
            .get("input_tokens|output_tokens|amount_value")
            .exists()
}

#[derive(Default)]
struct Exports {
    /// This file's rows, whose dates can be read only once all are known.
    rows: Vec<(Export, ExportRow)>,
    /// The rows of earlier files and of this one, since two exports may overlap.
    earlier: Seen,
    latest: Seen,
    /// The providers' days for which tokens are known.
    days_with_usage: BTreeSet<(&'static str, i64)>,
    /// A cost export's rows wait for any usage export of the same days.
    costs: Vec<(Export, RunId, Step)>,
}

fn day(export: Export, step: &Step) -> (&'static str, i64) {
    let Timestamp(time) = step.time.unwrap_or_default();
    (export.format(), time.div_euclid(DAY_MILLISECONDS))
}

impl Reader for Exports {
    fn record(&mut self, record: Json, out: &mut Output) {
        let Some(export) = Export::of(&|column| record.has(column)).filter(|_| !is_idle(record))
        else {
            return;
        };
        if self.earlier.contains(record.raw()) {
            out.found_steps = true;
            return;
        }
        match export.row(record) {
            Ok(row) => {
                self.latest.insert(record.raw());
                self.rows.push((export, row));
            }
            Err(message) => out.damage.broken(out.line, message),
        }
    }

    fn end_file(&mut self, out: &mut Output) {
        self.earlier.append(&mut self.latest);
        let times = dates::resolve(&Vec::from_iter(self.rows.iter().map(|(_, row)| row.date)));
        let mut rows = Vec::from_iter(times.into_iter().zip(self.rows.drain(..)));
        rows.sort_by_key(|(time, _)| *time);
        let mut runs = BTreeMap::new();
        for (time, (export, row)) in rows {
            let step = Step { time, ..*row.step };
            let join = || out.join(export.format(), Some(export.title().to_owned()));
            let run = *runs.entry(export.format()).or_insert_with(join);
            let info = out.info(run);
            (info.is_usage_export, info.content_missing) = (true, true);
            if export.is_cost() {
                out.found_steps = true;
                self.costs.push((export, run, step));
            } else {
                self.days_with_usage.insert(day(export, &step));
                out.step(run, step);
            }
        }
    }

    fn finish(&mut self, out: &mut Output) {
        for (export, run, step) in self.costs.drain(..) {
            if self.days_with_usage.contains(&day(export, &step)) {
                out.note(run, "Where a usage export and a cost export cover the same day, only the usage is counted, at the catalog's prices.");
            } else {
                out.step(run, step);
            }
        }
    }
}
