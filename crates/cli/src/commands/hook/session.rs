//! What the hook remembers of a session from one call to the next. It holds no prompt or result.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use chrono::{Local, NaiveDate, NaiveTime};
use loopmeter_core::{Spend, Step, Timestamp, policy::Exception};
use loopmeter_cost::{Catalog, Pricer};
use serde::{Deserialize, Serialize};

use super::{
    agent::CodingAgent,
    event::HookEvent,
    log::{LogReader, LogState},
    totals::{PeriodTotals, Periods, SessionTotals},
};
use crate::settings::now;

#[derive(Default, Serialize, Deserialize)]
pub struct HookSession {
    pub agent: CodingAgent,
    pub main_log: Option<PathBuf>,
    /// The main agent's log and its sub-agents'.
    pub logs: BTreeMap<PathBuf, LogState>,
    pub periods: Periods,
    day: Option<NaiveDate>,
    /// What it has added to that day's sum.
    added_to_day: f64,
    /// What it used before the hook knew it, once the status line has looked.
    pub unseen: Option<SessionTotals>,
    /// The stop that the present task has drawn.
    pub stop: Option<HookStop>,
    /// Whether the model has been told that one of the task's budgets runs low.
    pub is_warned: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HookStop {
    pub reason: String,
    /// What would let it through, if it is for a loop.
    pub exception: Option<Exception>,
    pub turn: Option<String>,
}

impl HookSession {
    pub fn totals(&self) -> PeriodTotals {
        (self.logs.values()).fold(PeriodTotals::default(), |sum, log| sum + log.totals())
    }

    /// Begins the session or a new day if need be, and returns a reader for its logs.
    pub fn open<'a>(&mut self, catalog: Cow<'a, Catalog>) -> LogReader<'a> {
        let day = today();
        match self.day.replace(day) {
            None => (self.periods.task, self.periods.day) = (now(), now()),
            Some(earlier) if earlier != day => {
                let midnight = day.and_time(NaiveTime::MIN).and_local_timezone(Local);
                self.periods.day = (midnight.earliest())
                    .map_or_else(now, |time| Timestamp(time.timestamp_millis()));
                self.added_to_day = 0.0;
                self.change_all_totals(|totals| totals.day = SessionTotals::default());
            }
            Some(_) => {}
        }
        LogReader {
            agent: self.agent,
            periods: self.periods,
            pricer: Pricer::new(catalog),
            has_skipped: false,
        }
    }

    pub fn begin_task(&mut self) {
        (self.periods.task, self.stop, self.is_warned) = (now(), None, false);
        self.change_all_totals(|totals| totals.task = SessionTotals::default());
        (self.logs.values_mut()).for_each(|log| log.nudges_in_a_row = 0);
    }

    pub fn read(
        &mut self,
        path: &Path,
        reader: &mut LogReader,
        event: &HookEvent,
    ) -> Result<Vec<(Step, Spend)>> {
        let log = self.logs.entry(path.to_owned()).or_default();
        (log.read(path, reader, event)).with_context(|| path.display().to_string())
    }

    /// Counts what is new in at most this many logs. An agent's last step is logged after its last event.
    pub fn catch_up(&mut self, reader: &mut LogReader, most: usize) -> Result<()> {
        let behind = self.logs.iter().filter(|(path, log)| log.is_behind(path));
        let paths: Vec<_> = behind.map(|(path, _)| path.clone()).take(most).collect();
        for path in paths {
            self.read(&path, reader, &HookEvent::default())?;
        }
        Ok(())
    }

    /// The session's day, and what it has spent on that day since this was last called.
    pub fn take_new_spending(&mut self) -> (NaiveDate, f64) {
        let spent = self.totals().day.usd;
        let more = spent - std::mem::replace(&mut self.added_to_day, spent);
        (self.day.unwrap_or_else(today), more.max(0.0))
    }

    fn change_all_totals(&mut self, change: fn(&mut PeriodTotals)) {
        (self.logs.values_mut()).for_each(|log| log.change_totals(change));
    }
}

pub fn today() -> NaiveDate {
    Local::now().date_naive()
}
