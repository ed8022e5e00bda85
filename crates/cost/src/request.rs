//! The price of one request, from everything that sets it. Replays and the live guard both use it.

use std::borrow::Cow;

use loopmeter_core::{Billing, Dollars, Item, Summed, Timestamp, Usage};

use crate::catalog::CatalogMatch;
use crate::caveat::item_name;
use crate::price::{ItemCounts, Tokens};
use crate::{Catalog, Caveat, Cost, Model, Rate, Term};

/// How many pairs of seller and name are remembered. A run seldom uses more than a few.
const LISTINGS_KEPT: usize = 32;

/// Everything that sets the price of a request.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The model, as the trace spells it.
    pub model: &'a str,
    /// When it was made.
    pub time: Timestamp,
    /// Its tokens, those of inner calls included.
    pub usage: Usage,
    /// Its seller, tier and the like; `None` for an ordinary request.
    pub billing: Option<&'a Billing>,
}

/// What a request cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Price<'a> {
    /// The request's own call, and then each call inside it. Those of one model stand together.
    pub calls: Vec<CallPrice<'a>>,
    /// Whether the catalog gave the cost, and not a seller's charge or a tool's estimate.
    pub is_listed: bool,
    /// Why the bill may differ, with no repeats.
    pub caveats: Vec<Caveat>,
}

/// What one call to a model cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CallPrice<'a> {
    /// The model, as the trace spells it.
    pub model: &'a str,
    /// Its tokens.
    pub usage: Usage,
    /// Its cost; `None` when that is unknown.
    pub cost: Option<Cost>,
}

/// The cost of calls that are all part of one step.
fn step_cost(calls: &[CallPrice]) -> Dollars {
    let costs = calls.iter().filter_map(|call| call.cost);
    let known: Dollars = costs.map(|cost| Dollars::from(cost.total())).sum();
    if calls.iter().all(|call| call.cost.is_some()) {
        known
    } else {
        known + Dollars::UNKNOWN
    }
}

impl<'a> Price<'a> {
    /// The cost of the calls that could be priced; `None` when none could.
    pub fn cost(&self) -> Option<Cost> {
        let priced = self.calls.iter().filter_map(|call| call.cost);
        priced.reduce(|mut sum, more| {
            sum += more;
            sum
        })
    }

    /// The cost of the request, as one step of a sum.
    pub fn usd(&self) -> Dollars {
        step_cost(&self.calls)
    }

    /// Each model's name, tokens and cost.
    pub fn by_model(&self) -> impl Iterator<Item = (&'a str, Usage, Dollars)> {
        self.calls.chunk_by(|a, b| a.model == b.model).map(|calls| {
            let mut tokens = Usage::default();
            calls.iter().for_each(|call| tokens += call.usage);
            (calls[0].model, tokens, step_cost(calls))
        })
    }

    /// Whether every call could be priced.
    pub fn is_complete(&self) -> bool {
        self.calls.iter().all(|call| call.cost.is_some())
    }

    /// Takes a tool's estimate of the whole request in place of a price that is not complete.
    pub fn fall_back_on(&mut self, estimate: f64) {
        let unpriced = self.calls.iter().find(|call| call.cost.is_none());
        if let Some(call) = unpriced.filter(|_| is_amount(&estimate)) {
            self.caveats = vec![Caveat::ToolEstimate(call.model.to_owned())];
            self.set_total(estimate);
        }
    }

    /// Replaces the total with a stated one, split as the list prices would split it.
    fn set_total(&mut self, usd: f64) {
        self.is_listed = false;
        let listed = self.cost().filter(|_| self.is_complete());
        let listed = listed.map(|cost| cost.total()).filter(|&total| total > 0.0);
        for (index, call) in self.calls.iter_mut().enumerate() {
            call.cost = Some(match call.cost.zip(listed) {
                Some((cost, listed)) => cost.times(usd / listed),
                None => Cost::lump_sum(if index == 0 { usd } else { 0.0 }),
            });
        }
    }
}

/// Prices requests from a catalog. It remembers the latest names, since finding one is slow beside pricing.
#[derive(Clone, Debug)]
pub struct Pricer<'a> {
    catalog: Cow<'a, Catalog>,
    found: Vec<(Option<String>, String, Option<CatalogMatch>)>,
}

impl<'a> Pricer<'a> {
    /// A pricer that borrows or owns its catalog.
    pub fn new(catalog: Cow<'a, Catalog>) -> Self {
        Self {
            catalog,
            found: Vec::new(),
        }
    }

    /// Its catalog.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Prices a request. A seller's stated charge wins over the catalog, and the catalog over a tool's estimate.
    pub fn price<'r>(&mut self, request: &Request<'r>) -> Price<'r> {
        let ordinary = Billing::default();
        let billing = request.billing.unwrap_or(&ordinary);
        let own = ModelCall {
            model: request.model,
            usage: billing.own_usage(request.usage),
            items: &billing.items,
            speed: billing.speed.as_deref(),
        };
        let mut caveats = Vec::new();
        let mut calls = vec![CallPrice {
            model: request.model,
            usage: own.usage,
            cost: self.cost(&own, billing, request.time, &mut caveats),
        }];
        for inner in request
            .billing
            .iter()
            .flat_map(|billing| &billing.inner_calls)
        {
            let (model, usage) = (inner.model.as_deref().unwrap_or(request.model), inner.usage);
            let call = ModelCall {
                model,
                usage,
                items: &ordinary.items,
                speed: own.speed.filter(|_| !inner.advisor),
            };
            let cost = self.cost(&call, billing, request.time, &mut caveats);
            calls.push(CallPrice { model, usage, cost });
        }
        calls[1..].sort_by_key(|call| (call.model != request.model, call.model));
        let mut price = Price {
            calls,
            is_listed: true,
            caveats,
        };
        let unknown = billing.unknown_fields.iter().cloned();
        price.caveats.extend(unknown.map(Caveat::UnknownField));
        if !billing.unreadable_counts.is_empty() {
            price.calls[0].cost = None;
            let unreadable = billing.unreadable_counts.iter().cloned();
            price.caveats = unreadable.map(Caveat::UnreadableCount).collect();
        }
        if let Some(usd) = billing.charged_usd.filter(is_amount) {
            price.set_total(usd);
            price.caveats.clear();
        } else if let Some(usd) = billing.estimated_usd {
            price.fall_back_on(usd);
        }
        price.caveats.sort();
        price.caveats.dedup();
        price
    }

    /// The model whose prices a request's own call gets, if the catalog has it.
    pub fn model(&mut self, request: &Request) -> Option<&Model> {
        let seller = request
            .billing
            .and_then(|billing| billing.seller.as_deref());
        let listing = self.listing(seller, request.model)?;
        Some(&self.catalog.models()[listing.model])
    }

    fn listing(&mut self, seller: Option<&str>, name: &str) -> Option<CatalogMatch> {
        let mut known = self.found.iter();
        if let Some(entry) = known.find(|entry| entry.1 == name && entry.0.as_deref() == seller) {
            return entry.2;
        }
        if self.found.len() == LISTINGS_KEPT {
            self.found.remove(0);
        }
        let listing = self.catalog.listing(seller, name);
        self.found
            .push((seller.map(str::to_owned), name.to_owned(), listing));
        listing
    }

    fn cost(
        &mut self,
        call: &ModelCall,
        billing: &Billing,
        at: Timestamp,
        caveats: &mut Vec<Caveat>,
    ) -> Option<Cost> {
        let Some(listing) = self.listing(billing.seller.as_deref(), call.model) else {
            let name = Some(call.model).filter(|name| !name.is_empty());
            caveats.push(Caveat::UnknownModel(
                name.unwrap_or("an unnamed model").to_owned(),
            ));
            return None;
        };
        let model = &self.catalog.models()[listing.model];
        if let Some(seller) = billing
            .seller
            .as_ref()
            .filter(|_| listing.is_other_seller && !model.custom)
        {
            caveats.push(Caveat::OtherSeller {
                seller: seller.clone(),
                provider: model.provider.clone(),
            });
        }
        if listing.searches_online {
            caveats.push(Caveat::NoFee {
                model: call.model.to_owned(),
                kind: "web searches",
            });
        }
        let prompt =
            (billing.summed).map_or(Tokens::from(&call.usage).input(), Summed::prompt_tokens);
        let mut cost = model.standard_cost(&call.usage, call.items, billing.summed, at);
        note_missing_rates(model, call, model.rate(prompt, at), caveats);
        // A model with no premium for Vertex AI's regional endpoints costs the same at all of them.
        let has_premium = || {
            model
                .variant(Term::Region, "regional", prompt, at)
                .is_some()
        };
        let by_endpoint = (listing.is_regional && has_premium()).then_some("regional");
        for (term, name) in [
            (
                Term::Tier,
                billing
                    .tier
                    .as_deref()
                    .or(listing.is_batch.then_some("batch")),
            ),
            (Term::Speed, call.speed),
            (Term::Region, billing.region.as_deref().or(by_endpoint)),
        ] {
            let Some(name) = name.filter(|name| !["standard", "default", "global"].contains(name))
            else {
                continue;
            };
            let Some(variant) = model.variant(term, name, prompt, at) else {
                let (model, name) = (model.name.clone(), name.to_owned());
                caveats.push(Caveat::NoVariant { model, term, name });
                continue;
            };
            cost = variant.apply(cost);
            if let Some(from) = variant.from.filter(|_| !variant.has_begun(at)) {
                let name = name.to_owned();
                caveats.push(Caveat::BeforeVariant { term, name, from });
            }
        }
        Some(cost)
    }
}

/// The request's own call, or one inside it.
struct ModelCall<'a> {
    model: &'a str,
    usage: Usage,
    items: &'a ItemCounts,
    speed: Option<&'a str>,
}

/// Whether a stated figure can be dollars. The upper bound keeps every total finite.
fn is_amount(usd: &f64) -> bool {
    (0.0..=1e12).contains(usd)
}

fn note_missing_rates(model: &Model, call: &ModelCall, rate: &Rate, caveats: &mut Vec<Caveat>) {
    let any = |count: Option<u64>| count.is_some_and(|count| count > 0);
    let has = |item| any(call.items.get(&item).copied());
    // Images and video in a prompt are ordinary input wherever they have no rate, and reasoning is output.
    let dearer = [
        Item::AudioInput,
        Item::CacheWrite12h,
        Item::AudioOutput,
        Item::ImageOutput,
        Item::VideoOutput,
        Item::Citations,
    ];
    let items = dearer.map(|item| {
        (
            item_name(item),
            has(item) && !rate.items.contains_key(&item),
        )
    });
    let cache = [
        (
            "cache reads",
            any(call.usage.cache_read) && rate.cache_read.is_none(),
        ),
        (
            "one-hour cache writes",
            any(call.usage.cache_write_1h) && rate.cache_write_1h.is_none(),
        ),
    ];
    for (kind, is_missing) in cache.into_iter().chain(items) {
        if is_missing && rate.input > 0.0 {
            let model = model.name.clone();
            caveats.push(Caveat::NoRate { model, kind });
        }
    }
    for (kind, is_used, fee) in [
        (
            "web searches",
            any(call.usage.web_searches),
            model.per_1000_searches,
        ),
        (
            item_name(Item::FileSearches),
            has(Item::FileSearches),
            model.per_1000_file_searches,
        ),
        (
            item_name(Item::MapSearches),
            has(Item::MapSearches),
            model.per_1000_map_searches,
        ),
    ] {
        if is_used && fee == 0.0 {
            let model = model.name.clone();
            caveats.push(Caveat::NoFee { model, kind });
        }
    }
}
