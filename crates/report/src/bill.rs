//! What a run cost, step by step.

use std::{borrow::Cow, collections::BTreeMap};

use loopmeter_core::{Dollars, Timestamp, Usage};
use loopmeter_cost::{Catalog, Caveat, Cost, Pricer, Request};
use serde::{Deserialize, Serialize};

use crate::{Run, StepRecord};

/// Where prices come from.
#[derive(Clone, Copy)]
pub struct Pricing<'a> {
    /// The prices.
    pub catalog: &'a Catalog,
    /// The model for steps that name none; `None` for the catalog's default.
    pub model: Option<&'a str>,
    /// The date for steps that have none.
    pub today: Timestamp,
}

impl<'a> Pricing<'a> {
    /// The model that prices steps which name none.
    pub(crate) fn stand_in(&self) -> &'a str {
        self.model.unwrap_or(self.catalog.default_model())
    }

    /// Everything that sets a step's price.
    pub(crate) fn request<'s>(&self, step: &'s StepRecord) -> Request<'s>
    where
        'a: 's,
    {
        Request {
            model: step.model.as_deref().unwrap_or(self.stand_in()),
            time: step.time.unwrap_or(self.today),
            usage: step.usage(),
            billing: step.billing.as_deref(),
        }
    }
}

/// One model's or one agent's part of a [`Bill`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    /// The model or agent; `None` for the only or main agent.
    pub name: Option<String>,
    /// Its steps.
    pub steps: u32,
    /// Its tokens, recorded or estimated.
    pub tokens: Usage,
    /// Its cost.
    pub cost_usd: Dollars,
    /// How many of its steps that leaves out, in whole or in part.
    pub unpriced_steps: u32,
}

impl Share {
    /// The name of the first of these models that has no price.
    pub fn first_unpriced(models: &[Self]) -> Option<String> {
        models
            .iter()
            .find(|model| model.cost_usd.known().is_none())?
            .name
            .clone()
    }
}

/// A priced run. Each step is priced at its own model, date and terms.
#[derive(Clone, Debug, Default)]
pub struct Bill {
    /// Each step's cost.
    pub steps: Vec<Dollars>,
    /// The total by kind of token; `None` when nothing could be priced.
    pub cost: Option<Cost>,
    /// The total by model, dearest first.
    pub models: Vec<Share>,
    /// The total by agent, dearest first.
    pub agents: Vec<Share>,
    /// The model that stood in where a step named none.
    pub assumed_model: Option<String>,
    /// The models whose prices are not the catalog's own.
    pub custom_priced: Vec<String>,
    /// Each reason why the real bill may differ, with the number of steps that it concerns.
    pub caveats: BTreeMap<Caveat, u32>,
    /// Each step's known dollars, by kind of token.
    pub(crate) costs: Vec<Cost>,
    pub(crate) estimates: Estimates,
    pub(crate) counts: Counts,
}

/// Sums over a run's steps, other than dollars.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub tool_calls: u32,
    pub recorded: Usage,
    pub estimated: Usage,
    pub estimated_steps: u32,
    pub steps_without_model: u32,
    /// The earliest time and the latest.
    pub times: Option<(Timestamp, Timestamp)>,
}

impl Counts {
    fn add(&mut self, step: &StepRecord) {
        self.tool_calls += step.tool_calls;
        self.recorded += step.recorded.unwrap_or_default();
        self.estimated += step.estimated.unwrap_or_default();
        self.estimated_steps += u32::from(step.estimated.is_some());
        self.steps_without_model += u32::from(step.model.is_none());
        if let Some(time) = step.time {
            self.times = Some(time.widen(self.times));
        }
    }
}

/// What a tool estimated for the steps that have an estimate, beside what the catalog gives for them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimates {
    pub steps: u32,
    pub theirs: f64,
    pub ours: f64,
}

impl Bill {
    /// Prices a run.
    pub fn of(run: &Run, pricing: &Pricing) -> Self {
        let mut biller = Biller::new(run, pricing, run.steps.len());
        let costs = run.steps.iter().map(|step| biller.add(step).1).collect();
        Self {
            costs,
            ..biller.finish()
        }
    }

    /// The whole run's dollars.
    pub fn total(&self) -> Dollars {
        self.steps.iter().copied().sum()
    }

    /// The dollars spent after step `after`, up to and including step `until`.
    pub fn between(&self, after: u32, until: u32) -> Dollars {
        let steps = self.steps.iter().take(until as usize).skip(after as usize);
        steps.copied().sum()
    }
}

/// Prices a run a step at a time.
pub(crate) struct Biller<'a> {
    pricing: Pricing<'a>,
    pricer: Pricer<'a>,
    /// The dollars at which each token of a step that has no price is estimated.
    usd_per_unpriced_token: Option<f64>,
    bill: Bill,
    models: Shares,
    agents: Shares,
}

impl<'a> Biller<'a> {
    /// A run whose file states its cost must hold its steps.
    pub fn new(run: &Run, pricing: &Pricing<'a>, steps: usize) -> Self {
        let mut pricer = Pricer::new(Cow::Borrowed(pricing.catalog));
        // What the file's own total leaves after the priced steps is its estimate for the others.
        let usd_per_unpriced_token = run.info.stated_cost_usd.and_then(|stated| {
            let (mut priced_usd, mut unpriced_tokens) = (0.0, 0.0);
            for step in &run.steps {
                match pricer.price(&pricing.request(step)) {
                    price if price.is_complete() => priced_usd += price.usd().lower_bound(),
                    _ => unpriced_tokens += weight(step),
                }
            }
            (stated > priced_usd && unpriced_tokens > 0.0)
                .then(|| (stated - priced_usd) / unpriced_tokens)
        });
        Self {
            pricing: *pricing,
            pricer,
            usd_per_unpriced_token,
            bill: Bill {
                steps: Vec::with_capacity(steps),
                ..Bill::default()
            },
            models: Shares::default(),
            agents: Shares::default(),
        }
    }

    /// Adds the next step, and returns its dollars, whole and by kind of token.
    pub fn add(&mut self, step: &StepRecord) -> (Dollars, Cost) {
        let mut price = self.pricer.price(&self.pricing.request(step));
        if let Some(per_token) = self.usd_per_unpriced_token {
            price.fall_back_on(per_token * weight(step));
        }
        for (name, tokens, usd) in price.by_model() {
            self.models
                .add(Some(name).filter(|name| !name.is_empty()), tokens, usd);
        }
        let (bill, usd, cost) = (&mut self.bill, price.usd(), price.cost());
        self.agents.add(step.agent.as_deref(), step.usage(), usd);
        bill.steps.push(usd);
        bill.counts.add(step);
        if let Some(cost) = cost {
            *bill.cost.get_or_insert_default() += cost;
        }
        let estimated_usd = step
            .billing
            .as_ref()
            .and_then(|billing| billing.estimated_usd);
        if let Some((cost, theirs)) = cost.zip(estimated_usd).filter(|_| price.is_listed) {
            bill.estimates.steps += 1;
            bill.estimates.theirs += theirs;
            bill.estimates.ours += cost.total();
        }
        for caveat in price.caveats {
            *bill.caveats.entry(caveat).or_default() += 1;
        }
        (usd, cost.unwrap_or_default())
    }

    /// The bill, without each step's dollars by kind of token.
    pub fn finish(self) -> Bill {
        let used = self
            .models
            .named
            .keys()
            .filter_map(|name| self.pricing.catalog.find(name));
        let custom = used.filter(|model| model.custom);
        let stand_in = Some(self.pricing.stand_in()).filter(|model| !model.is_empty());
        Bill {
            custom_priced: custom.map(|model| model.name.clone()).collect(),
            models: self.models.dearest_first(),
            agents: self.agents.dearest_first(),
            assumed_model: stand_in
                .filter(|_| self.bill.counts.steps_without_model > 0)
                .map(str::to_owned),
            ..self.bill
        }
    }
}

/// A step's part in an estimate that several steps share.
fn weight(step: &StepRecord) -> f64 {
    (step.usage().total() as f64).max(1.0)
}

#[derive(Default)]
struct Shares {
    unnamed: Option<Share>,
    named: BTreeMap<String, Share>,
}

impl Shares {
    /// Adds a step, or the part of it that one model did.
    fn add(&mut self, name: Option<&str>, tokens: Usage, usd: Dollars) {
        let share = match name {
            None => self.unnamed.get_or_insert_default(),
            Some(name) if let Some(share) = self.named.get_mut(name) => share,
            Some(name) => self.named.entry(name.to_owned()).or_default(),
        };
        share.steps += 1;
        share.tokens += tokens;
        share.cost_usd += usd;
        share.unpriced_steps = share.cost_usd.unpriced_steps();
    }

    fn dearest_first(self) -> Vec<Share> {
        let named = self.named.into_iter().map(|(name, share)| Share {
            name: Some(name),
            ..share
        });
        let mut shares: Vec<_> = self.unnamed.into_iter().chain(named).collect();
        let usd = |share: &Share| share.cost_usd.lower_bound();
        shares.sort_by(|a, b| usd(b).total_cmp(&usd(a)));
        shares
    }
}
