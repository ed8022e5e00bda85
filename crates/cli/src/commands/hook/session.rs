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
    agent::Agent,
    event::Event,
    home::{Home, today},
    log::{Log, Reader},
    totals::{Ledger, Periods, Totals},
};
use crate::settings::now;

#[derive(Default, Serialize, Deserialize)]
pub struct Session {
    pub agent: Agent,
    pub main_log: Option<PathBuf>,
    /// The main agent's log and its sub-agents'.
    pub logs: BTreeMap<PathBuf, Log>,
    pub periods: Periods,
    day: Option<NaiveDate>,
    /// What it has added to that day's sum.
    added_to_day: f64,
    /// What it used before the hook knew it, once the status line has looked.
    pub unseen: Option<Totals>,
    /// The stop that the present task has drawn.
    pub stop: Option<Stop>,
    /// Whether the model has been told that one of the task's budgets runs low.
    pub is_warned: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Stop {
    pub reason: String,
    /// What would let it through, if it is for a loop.
    pub exception: Option<Exception>,
    pub turn: Option<String>,
}

impl Session {
    pub fn ledger(&self) -> Ledger {
        (self.logs.values()).fold(Ledger::default(), |sum, log| sum + log.ledger())
    }

    /// Begins the session or a new day if need be, and returns a reader for its logs.
    pub fn open<'a>(&mut self, catalog: Cow<'a, Catalog>) -> Reader<'a> {
        let day = today();
        match self.day.replace(day) {
            None => (self.periods.task, self.periods.day) = (now(), now()),
            Some(earlier) if earlier != day => {
                let midnight = day.and_time(NaiveTime::MIN).and_local_timezone(Local);
                self.periods.day = (midnight.earliest())
                    .map_or_else(now, |time| Timestamp(time.timestamp_millis()));
                self.added_to_day = 0.0;
                self.change_ledgers(|ledger| ledger.day = Totals::default());
            }
            Some(_) => {}
        }
        Reader {
            agent: self.agent,
            periods: self.periods,
            pricer: Pricer::new(catalog),
            has_skipped: false,
        }
    }

    pub fn begin_task(&mut self) {
        (self.periods.task, self.stop, self.is_warned) = (now(), None, false);
        self.change_ledgers(|ledger| ledger.task = Totals::default());
        (self.logs.values_mut()).for_each(|log| log.nudges_in_a_row = 0);
    }

    pub fn read(
        &mut self,
        path: &Path,
        reader: &mut Reader,
        event: &Event,
    ) -> Result<Vec<(Step, Spend)>> {
        let log = self.logs.entry(path.to_owned()).or_default();
        (log.read(path, reader, event)).with_context(|| path.display().to_string())
    }

    /// Counts what is new in at most this many logs. An agent's last step is logged after its last event.
    pub fn catch_up(&mut self, reader: &mut Reader, most: usize) -> Result<()> {
        let behind = self.logs.iter().filter(|(path, log)| log.is_behind(path));
        let paths: Vec<_> = behind.map(|(path, _)| path.clone()).take(most).collect();
        for path in paths {
            self.read(&path, reader, &Event::default())?;
        }
        Ok(())
    }

    /// Adds its latest spending to the day's, and returns what all sessions have spent today.
    pub fn settle_day(&mut self, home: &Home) -> Result<f64> {
        let spent = self.ledger().day.usd;
        let more = spent - std::mem::replace(&mut self.added_to_day, spent);
        home.add_to_day(self.day.unwrap_or_else(today), more.max(0.0))
    }

    fn change_ledgers(&mut self, change: fn(&mut Ledger)) {
        (self.logs.values_mut()).for_each(|log| log.change_ledger(change));
    }
}
