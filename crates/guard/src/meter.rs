//! Prices steps as they arrive, to the same figures as a replay's bill.

use std::borrow::Cow;

use loopmeter_core::{Spend, Step};
use loopmeter_cost::{Catalog, Estimator, Model, TextSize};

use crate::{Metrics, recent::Recent};

const CONTEXTS_KEPT: usize = 1024;

#[derive(Clone)]
pub(crate) struct Meter {
    pub catalog: Cow<'static, Catalog>,
    /// A delegated agent has a context of its own; all others share the one under `None`.
    contexts: Recent<Option<String>, Estimator, CONTEXTS_KEPT>,
    /// Finding a model by name is slow beside the rest of a step, and the name seldom changes.
    latest: Option<(String, Option<Model>)>,
}

impl Meter {
    pub fn new(catalog: Option<Catalog>) -> Self {
        let catalog = catalog.map_or_else(|| Cow::Borrowed(Catalog::bundled()), Cow::Owned);
        Self {
            catalog,
            contexts: Recent::new(),
            latest: None,
        }
    }

    pub fn reset(&mut self) {
        self.contexts = Recent::new();
    }

    /// Prices a step, and adds it to the totals.
    pub fn charge(&mut self, step: &Step, totals: &mut Metrics) -> Spend {
        let context = self
            .contexts
            .touch(step.agent.as_ref().filter(|_| step.delegated).cloned());
        let estimated = context
            .usage(TextSize::of(step), step.usage)
            .unwrap_or_default();
        let mut usage = step.usage.unwrap_or_default();
        usage += estimated;

        let name = step
            .model
            .as_deref()
            .unwrap_or(self.catalog.default_model());
        self.latest.take_if(|(latest, _)| latest != name);
        let (_, model) = self
            .latest
            .get_or_insert_with(|| (name.to_owned(), self.catalog.find(name).cloned()));
        let usd = model
            .as_ref()
            .map(|model| model.price(&usage, step.time.unwrap_or_default()).total());

        if step.model.is_none() {
            totals.assumed_model.get_or_insert_with(|| name.to_owned());
        }
        match usd {
            Some(usd) => *totals.cost_usd.get_or_insert(0.0) += usd,
            None => totals.unpriced_steps += 1,
        }
        totals.tokens = totals.tokens.saturating_add(usage.total());
        totals.estimated_tokens = totals.estimated_tokens.saturating_add(estimated.total());
        Spend {
            usd,
            tokens: usage.total(),
        }
    }
}
