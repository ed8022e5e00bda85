//! The record of outward effects, which lets each happen once.

use std::sync::{Arc, Mutex};

use loopmeter_core::{Changes, OutwardEffect};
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
    /// The exact calls with this effect that a person has let run once more.
    approved: Vec<u64>,
    /// The approval that the attempt under way used up.
    used_approval: Option<u64>,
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
    pub changes: Changes,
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
            changes: Changes::default(),
        }
    }

    /// Another request may want an effect again. The same one, sent twice, does not.
    pub fn serve(&mut self, request: &str) {
        self.request = Uuid::new_v5(&self.run, request.as_bytes());
    }

    /// Marks the effect as under way, and returns its idempotency key.
    pub fn claim(&self, effect: &OutwardEffect, exact_id: u64) -> Result<Uuid, Refusal> {
        let mut ledger = lock(&self.ledger);
        let entry = ledger.touch(effect.id);
        let approval = entry.approved.iter().position(|&id| id == exact_id);
        let has_changed = entry.guard == self.guard && entry.changes < self.changes.count();
        let is_duplicate = entry.request == self.request && effect.is_duplicate(has_changed);
        match entry.status {
            Status::Running if approval.is_none() && !effect.may_repeat => {
                return Err(Refusal::Running);
            }
            Status::Done if approval.is_none() && is_duplicate => return Err(Refusal::Done),
            _ if approval.is_none() && effect.is_irreversible => return Err(Refusal::Unapproved),
            Status::Unsure => {}
            Status::Untried => entry.key = self.first_key(effect.id),
            Status::Running | Status::Done => entry.key = Uuid::new_v5(&entry.key, b"again"),
        }
        entry.used_approval = approval.map(|index| entry.approved.swap_remove(index));
        (entry.status, entry.request) = (Status::Running, self.request);
        (entry.guard, entry.changes) = (self.guard, self.changes.count());
        Ok(entry.key)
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
        entry.changes = self.changes.count();
    }

    /// Takes back a claim whose call will start again, with the same key and the same approval.
    pub fn release(&self, identity: u64) {
        let mut ledger = lock(&self.ledger);
        let entry = ledger.touch(identity);
        entry.status = Status::Unsure;
        entry.approved.extend(entry.used_approval.take());
    }

    pub fn approve(&self, identity: u64, exact_id: u64) {
        let mut ledger = lock(&self.ledger);
        let approved = &mut ledger.touch(identity).approved;
        if !approved.contains(&exact_id) {
            approved.push(exact_id);
        }
    }

    fn first_key(&self, identity: u64) -> Uuid {
        Uuid::new_v5(&self.request, &identity.to_le_bytes())
    }
}
