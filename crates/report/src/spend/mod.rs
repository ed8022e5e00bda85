//! Where the money went, and what could have been avoided. This is advice, and never stops an agent.
//!
//! A [`Spending`] shares one run's bill among the [`Item`]s that filled its context, and finds each
//! [`Fix`]. A [`WhatIf`] reprices the same steps under a change. A [`Ledger`] sums many runs by
//! day, project, model, tool or agent. All take time in proportion to the steps.

mod attribution;
mod context;
mod fixes;
mod headline;
mod ledger;
mod misses;
mod origin;
mod period;
mod reprice;
mod waits;
mod what_if;

use std::collections::BTreeMap;

pub(crate) use self::headline::headline;
pub use self::{
    attribution::{Attribution, Item, StepParts},
    fixes::{Fix, FixKind},
    ledger::{Breakdown, Dimension, Filter, Ledger, RunSummary, Selection, Total},
    misses::{CacheMiss, CacheMisses, MissCause},
    origin::Origin,
    period::Period,
    waits::Wait,
    what_if::{CacheLifetime, Replayed, WhatIf},
};
use self::{fixes::Avoidable, reprice::Repricer};
use crate::{Bill, Pricing, Replay, Run};

/// What to say beside any total, since many users pay a flat subscription.
pub const LIST_PRICES: &str =
    "Dollars are at list prices or your own, whatever a subscription really charged.";

/// One run's bill by origin, and the parts of it that could be avoided.
#[derive(Clone, Debug)]
pub struct Spending {
    /// What filled the context, and what each thing cost.
    pub attribution: Attribution,
    /// The steps that paid again for a cache that was lost.
    pub misses: Vec<CacheMiss>,
    /// The stretches in which an agent only polled.
    pub waits: Vec<Wait>,
    avoidable: Vec<Avoidable>,
}

impl Spending {
    /// Works it out for a priced and replayed run.
    pub fn of(run: &Run, bill: &Bill, replay: &Replay, pricing: &Pricing) -> Self {
        let attribution = Attribution::of(run, bill);
        let mut spending = Self {
            misses: misses::find(run, bill, &attribution, &mut Repricer::new(pricing)),
            waits: waits::find(bill, replay, run, &attribution),
            attribution,
            avoidable: Vec::new(),
        };
        spending.avoidable = fixes::find(run, bill, replay, &spending, pricing);
        spending
    }

    /// What could be avoided, dearest first. The amounts overlap, so they do not add up.
    pub fn fixes(&self, run: &Run) -> Vec<Fix> {
        let fixes = self.avoidable.iter().flat_map(|avoidable| {
            let steps = avoidable.steps.iter();
            Fix::of(&avoidable.kind, &mut steps.copied(), run)
        });
        Fix::dearest_first(fixes.collect())
    }

    /// The dollars of each origin that has any, and always those of the three main ones.
    pub fn by_origin(&self) -> BTreeMap<Origin, f64> {
        let main = [Origin::OpeningPrompt, Origin::ToolResults, Origin::Output];
        let parts = Origin::ALL
            .into_iter()
            .zip(Origin::sums(&self.attribution.usd));
        parts
            .filter(|(origin, usd)| *usd > 0.0 || main.contains(origin))
            .collect()
    }
}
