//! One model: its prices, its limits and whether it is still offered.

use std::sync::LazyLock;

use chrono::NaiveDate;
use loopmeter_core::{Item, Summed, Timestamp, Usage};
use serde::{Deserialize, Serialize};

use crate::price::{Cost, ItemCounts, Rate, Tokens};
use crate::variant::{BatchShares, Term, Variant};

/// The most that any one price may be, in dollars. It keeps every total finite.
pub(crate) const MAX_PRICE: f64 = 1e6;

/// The most that a variant may multiply a rate by.
const MAX_MULTIPLE: f64 = 1e3;

/// A model at one provider.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    /// Its name in requests. Where an earlier provider has the same name, `provider/name`.
    pub id: String,
    /// Its name for people.
    pub name: String,
    /// Its provider's name for people. The catalog fills this in.
    pub provider: String,
    /// Its other names in requests.
    pub aliases: Vec<String>,
    /// Its rates. The last one whose conditions hold prices the whole request.
    pub prices: Vec<Rate>,
    /// Dollars for a thousand of the provider's web searches.
    pub per_1000_searches: f64,
    /// Dollars for a thousand requests, on top of their tokens.
    pub per_1000_requests: f64,
    /// Dollars for a thousand searches of uploaded files.
    pub per_1000_file_searches: f64,
    /// Dollars for a thousand searches of Google Maps.
    pub per_1000_map_searches: f64,
    /// Whether a request pays for one search, however many it makes.
    pub one_search_a_request: bool,
    /// Its tiers, speeds and regions. For each, the last one whose conditions hold applies.
    pub variants: Vec<Variant>,
    /// The batch discount in a catalog of version 1, which becomes a variant as it is read.
    pub(crate) batch: Option<BatchShares>,
    /// The most input tokens that a request may hold.
    pub max_input: Option<u64>,
    /// The fewest input tokens that it will cache.
    pub min_cached: Option<u64>,
    /// Its tokens for the text that OpenAI's o200k counts as one, where that is known.
    pub tokenizer: Option<f64>,
    /// The day on which it stops, or stopped, being offered.
    pub retires: Option<NaiveDate>,
    /// The model that its provider offers in its place.
    pub successor: Option<String>,
    /// Whether its prices are the user's own.
    pub custom: bool,
}

/// Whether a model can be used on a given day.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Availability {
    /// No end is announced.
    #[default]
    Current,
    /// It has an end date.
    Retiring {
        /// That date.
        on: NaiveDate,
        /// The model offered in its place.
        successor: Option<String>,
    },
    /// Its end date has come.
    Retired {
        /// That date.
        on: NaiveDate,
        /// The model offered in its place.
        successor: Option<String>,
    },
}

impl Availability {
    /// A few words to show beside the model; `None` for a current one.
    pub fn label(&self) -> Option<String> {
        let (verb, on, successor) = match self {
            Self::Current => return None,
            Self::Retiring { on, successor } => ("retires", on, successor),
            Self::Retired { on, successor } => ("retired", on, successor),
        };
        Some(match successor {
            Some(successor) => format!("{verb} {on}, succeeded by {successor}"),
            None => format!("{verb} {on}"),
        })
    }
}

impl Model {
    /// What an ordinary request made at this time costs. A [`Pricer`](crate::Pricer) prices any other.
    pub fn price(&self, usage: &Usage, at: Timestamp) -> Cost {
        self.standard_cost(usage, &ItemCounts::new(), None, at)
    }

    /// The cost of a call before any tier, speed or region changes it.
    pub(crate) fn standard_cost(
        &self,
        usage: &Usage,
        items: &ItemCounts,
        summed: Option<Summed>,
        at: Timestamp,
    ) -> Cost {
        let tokens = Tokens::from(usage);
        let uses = |count: Option<u64>| match count.unwrap_or(0) {
            count if self.one_search_a_request => count.min(1) as f64,
            count => count as f64,
        };
        let other_tools = uses(items.get(&Item::FileSearches).copied())
            * self.per_1000_file_searches
            + uses(items.get(&Item::MapSearches).copied()) * self.per_1000_map_searches;
        let rate = self.rate(summed.map_or(tokens.input(), Summed::prompt_tokens), at);
        Cost {
            searches: self.fees(
                rate,
                summed.map_or(1.0, Summed::fees),
                uses(usage.web_searches),
            ) + other_tools / 1e3,
            ..rate.cost_with(tokens, items)
        }
    }

    /// The standard rate for a prompt of this many tokens, sent at this time.
    pub fn rate(&self, prompt: f64, at: Timestamp) -> &Rate {
        self.rate_on(prompt, at, at)
    }

    /// The rate among the prices of `day` that holds at the weekday and time of day of `at`.
    pub(crate) fn rate_on(&self, prompt: f64, day: Timestamp, at: Timestamp) -> &Rate {
        static FREE: LazyLock<Rate> = LazyLock::new(Rate::default);
        let applies = |rate: &&Rate| rate.covers(prompt) && rate.in_force(day, at);
        self.prices.iter().rfind(applies).unwrap_or(&FREE)
    }

    /// The multiples for a tier, a speed or a region. A request that is older than the earliest
    /// known multiples gets those.
    pub fn variant(&self, term: Term, name: &str, prompt: f64, at: Timestamp) -> Option<&Variant> {
        let named = |name: &str| {
            let fits = |variant: &&Variant| {
                (variant.term())
                    .is_some_and(|own| own.0 == term && own.1.eq_ignore_ascii_case(name))
                    && variant.above.is_none_or(|size| prompt > size as f64)
            };
            let mut fitting = self.variants.iter().filter(fits);
            let first = fitting.clone().map(|variant| variant.from).min()?;
            fitting.rfind(|variant| variant.from == first || variant.has_begun(at))
        };
        // OpenAI renamed its priority tier to fast.
        named(name).or_else(|| named("priority").filter(|_| (term, name) == (Term::Tier, "fast")))
    }

    /// Whether it is offered at this time.
    pub fn status(&self, at: Timestamp) -> Availability {
        let successor = self.successor.clone();
        match self.retires {
            None => Availability::Current,
            Some(on) if at.to_utc().date_naive() < on => Availability::Retiring { on, successor },
            Some(on) => Availability::Retired { on, successor },
        }
    }

    /// Zero, then each prompt size above which the rate can change.
    pub(crate) fn tier_starts(&self) -> Vec<f64> {
        let mut starts: Vec<f64> = self
            .prices
            .iter()
            .filter_map(|rate| rate.above)
            .chain(self.variants.iter().filter_map(|variant| variant.above))
            .chain([0])
            .map(|start| start as f64)
            .collect();
        starts.sort_unstable_by(f64::total_cmp);
        starts.dedup();
        starts
    }

    pub(crate) fn fees(&self, rate: &Rate, requests: f64, searches: f64) -> f64 {
        let per_1000_searches = rate.per_1000_searches.unwrap_or(self.per_1000_searches);
        (searches * per_1000_searches + requests * self.per_1000_requests) / 1e3
    }

    /// What is wrong with this entry of the catalog, if anything.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_price = |price: f64| (0.0..=MAX_PRICE).contains(&price);
        let is_priced = |rate: &Rate| {
            let cached = [rate.cache_read, rate.cache_write, rate.cache_write_1h];
            cached
                .into_iter()
                .flatten()
                .chain([rate.input, rate.output])
                .chain(rate.per_1000_searches)
                .chain(rate.items.values().copied())
                .all(is_price)
        };
        let is_base = |rate: &Rate| rate.from.is_none() && !rate.is_timed() && rate.above.is_none();
        if self.id.trim().is_empty() {
            Some("it needs an id")
        } else if !self.prices.first().is_some_and(is_base) {
            Some("it needs a first price with no `from`, `hours`, `days` or `above`")
        } else if !(self.prices.iter().all(is_priced)
            && is_price(self.per_1000_searches)
            && is_price(self.per_1000_file_searches)
            && is_price(self.per_1000_map_searches)
            && is_price(self.per_1000_requests))
        {
            Some("its prices must be from 0 to 1,000,000 dollars")
        } else if self.variants.iter().any(|variant| variant.term().is_none()) {
            Some("each of its variants needs exactly one of `tier`, `speed` and `region`")
        } else if !(self.variants.iter().flat_map(Variant::multiples))
            .all(|times| (0.0..=MAX_MULTIPLE).contains(&times))
        {
            Some("its variants must multiply its rates by 0 to 1,000")
        } else if self
            .tokenizer
            .is_some_and(|ratio| !(0.1..=10.0).contains(&ratio))
        {
            Some("its `tokenizer` must be from 0.1 to 10")
        } else if self.max_input == Some(0) {
            Some("its `max_input` must be above 0")
        } else {
            None
        }
    }
}
