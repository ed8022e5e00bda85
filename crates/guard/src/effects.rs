//! The record of outward effects, which lets each happen once.

use std::sync::{Arc, Mutex};

use uuid::Uuid;

use crate::{guard::lock, recent::Recent};

const EFFECTS_KEPT: usize = 4096;
const RUNS_KEPT: usize = 4096;

type Ledger = Arc<Mutex<Recent<u64, Entry, EFFECTS_KEPT>>>;

/// The ledgers of runs that the caller has named, so that a trigger delivered twice finds its own.
static NAMED: Mutex<Recent<Uuid, Ledger, RUNS_KEPT>> = Mutex::new(Recent::new());

/// The latest attempt at one effect.
#[derive(Default)]
struct Entry {
    status: Status,
    /// Its idempotency key, which a retry keeps.
    key: Uuid,
    /// The request that it served, and the guard that ran it, with its count of changes by then.
    request: Uuid,
    guard: Uuid,
    changes: u64,
    /// Whether a person has let it run once more.
    is_approved: bool,
    /// Whether the attempt under way used up an approval.
    was_approved: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Untried,
    Running,
    /// It failed or was never reported, so it may or may not have happened.
    Unsure,
    Done,
}

/// An outward call that is about to run.
pub(crate) struct Attempt {
    pub identity: u64,
    pub is_irreversible: bool,
    /// The policy expects it to repeat.
    pub may_repeat: bool,
    /// It may ship whatever has changed since it last ran, as `git push` does.
    pub follows_changes: bool,
}

pub(crate) enum Refusal {
    Running,
    Done,
    Unapproved,
}

pub(crate) struct Effects {
    ledger: Ledger,
    /// Keys derive from this, so they are equal wherever the run has the same id.
    run: Uuid,
    guard: Uuid,
    request: Uuid,
    /// How many calls have changed files or records.
    pub changes: u64,
}

impl Effects {
    pub fn new(id: Option<&str>) -> Self {
        let guard = Uuid::new_v4();
        let named = id.map(|id| Uuid::new_v5(&Uuid::nil(), id.as_bytes()));
        let ledger = named
            .map(|run| lock(&NAMED).touch(run).clone())
            .unwrap_or_default();
        let run = named.unwrap_or(guard);
        Self {
            ledger,
            run,
            guard,
            request: run,
            changes: 0,
        }
    }

    /// Another request may want an effect again. The same one, sent twice, does not.
    pub fn serve(&mut self, request: &str) {
        self.request = Uuid::new_v5(&self.run, request.as_bytes());
    }

    /// Marks the effect as under way, and returns its idempotency key.
    pub fn claim(&self, attempt: &Attempt) -> Result<Uuid, Refusal> {
        let request = self.request;
        let mut ledger = lock(&self.ledger);
        let entry = ledger.touch(attempt.identity);
        let has_news =
            attempt.follows_changes && entry.guard == self.guard && entry.changes < self.changes;
        let is_wanted_again =
            attempt.may_repeat || entry.is_approved || entry.request != request || has_news;
        match entry.status {
            Status::Running if !attempt.may_repeat && !entry.is_approved => {
                return Err(Refusal::Running);
            }
            Status::Done if !is_wanted_again => return Err(Refusal::Done),
            _ if attempt.is_irreversible && !entry.is_approved => return Err(Refusal::Unapproved),
            Status::Unsure => {}
            Status::Untried => entry.key = self.first_key(attempt.identity),
            Status::Running | Status::Done => entry.key = Uuid::new_v5(&entry.key, b"again"),
        }
        let (key, guard, changes) = (entry.key, self.guard, self.changes);
        *entry = Entry {
            status: Status::Running,
            key,
            request,
            guard,
            changes,
            is_approved: false,
            was_approved: entry.is_approved,
        };
        Ok(key)
    }

    pub fn settle(&self, identity: u64, has_succeeded: bool) {
        let mut ledger = lock(&self.ledger);
        let entry = ledger.touch(identity);
        if entry.status == Status::Untried {
            (entry.key, entry.request, entry.guard) =
                (self.first_key(identity), self.request, self.guard);
        }
        entry.status = if has_succeeded {
            Status::Done
        } else {
            Status::Unsure
        };
        entry.changes = self.changes;
    }

    /// Takes back a claim whose call will start again, with the same key and the same approval.
    pub fn release(&self, identity: u64) {
        let mut ledger = lock(&self.ledger);
        let entry = ledger.touch(identity);
        entry.status = Status::Unsure;
        entry.is_approved |= entry.was_approved;
    }

    pub fn approve(&self, identity: u64) {
        lock(&self.ledger).touch(identity).is_approved = true;
    }

    fn first_key(&self, identity: u64) -> Uuid {
        Uuid::new_v5(&self.request, &identity.to_le_bytes())
    }
}
