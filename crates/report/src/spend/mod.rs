//! Where the money went, and what could have been avoided. This is advice, and never stops an agent.
//!
//! A [`Spending`] shares one run's bill among the [`ContextItem`]s that filled its context, and finds each
//! [`Fix`]. A [`WhatIf`] reprices the same steps under a change. A [`Ledger`] sums many runs by
//! day, project, model, tool or agent. All take time in proportion to the steps.

mod attribution;
mod context;
mod fixes;
mod item;
mod ledger;
mod lifetime;
mod misses;
mod origin;
mod period;
mod reprice;
mod spending;
mod waits;
mod what_if;

pub(crate) use self::{attribution::Kept, ledger::LedgerWriter, spending::SpendingTracker};
pub use self::{
    attribution::{Attribution, StepParts},
    fixes::{Fix, FixKind},
    item::ContextItem,
    ledger::{Breakdown, Dimension, Filter, Ledger, LedgerRun, RunSummary, Selection, Total},
    lifetime::CacheLifetime,
    misses::{CacheMiss, CacheMisses, MissCause},
    origin::Origin,
    period::Period,
    spending::Spending,
    waits::Wait,
    what_if::{Replayed, WhatIf},
};

/// What to say beside any total, since many users pay a flat subscription.
pub const LIST_PRICES: &str =
    "Dollars are at list prices or your own, whatever a subscription really charged.";
