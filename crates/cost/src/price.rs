//! Rates, and what a request costs at them.

use std::{collections::BTreeMap, ops::AddAssign};

use chrono::{Datelike, NaiveDate, NaiveTime, Weekday};
use loopmeter_core::{Item, Timestamp, Usage};
use serde::{Deserialize, Serialize};

pub(crate) type ItemCounts = BTreeMap<Item, u64>;

/// Dollars, by what they paid for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// Input that was neither read from the cache nor written to it.
    pub input: f64,
    /// Input read from the cache.
    pub cache_read: f64,
    /// Input written to the cache.
    pub cache_write: f64,
    /// Generated tokens.
    pub output: f64,
    /// The provider's searches, and any other fee by the request.
    pub searches: f64,
    /// A stated charge or estimate that no list price could split by kind.
    #[serde(default)]
    pub unsplit: f64,
}

impl Cost {
    /// Every part together.
    pub fn total(&self) -> f64 {
        self.input + self.cache_read + self.cache_write + self.output + self.searches + self.unsplit
    }

    /// All the input, cached or not.
    pub fn prompt(&self) -> f64 {
        self.input + self.cache_read + self.cache_write
    }

    /// An amount that is not split by kind.
    pub fn lump_sum(usd: f64) -> Self {
        Self {
            unsplit: usd,
            ..Self::default()
        }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self {
            input: self.input * factor,
            cache_read: self.cache_read * factor,
            cache_write: self.cache_write * factor,
            output: self.output * factor,
            searches: self.searches * factor,
            unsplit: self.unsplit * factor,
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cache_read += other.cache_read;
        self.cache_write += other.cache_write;
        self.output += other.output;
        self.searches += other.searches;
        self.unsplit += other.unsplit;
    }
}

/// Dollars per million tokens, and the conditions under which they apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    /// The first day, in UTC.
    pub from: Option<NaiveDate>,
    /// The start and end of a period of each day, in UTC.
    pub hours: Option<(NaiveTime, NaiveTime)>,
    /// The days of the week, in UTC; when empty, all of them.
    #[serde(default)]
    pub days: Vec<Weekday>,
    /// The prompt size, cached tokens included, that a request must exceed.
    pub above: Option<u64>,
    /// Uncached input.
    pub input: f64,
    /// Output.
    pub output: f64,
    /// Cache reads; as `input` when absent.
    pub cache_read: Option<f64>,
    /// Cache writes; as `input` when absent.
    pub cache_write: Option<f64>,
    /// Cache writes kept for an hour; as `cache_write` when absent.
    pub cache_write_1h: Option<f64>,
    /// Dollars for a thousand web searches; as the model's own fee when absent.
    pub per_1000_searches: Option<f64>,
    /// Kinds of token with rates of their own. Any other costs what its input or output does.
    #[serde(default)]
    pub items: BTreeMap<Item, f64>,
}

/// A request's tokens, in parts that do not overlap. Fractions arise in averages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tokens {
    pub uncached: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub cache_write_1h: f64,
    pub output: f64,
}

impl Tokens {
    pub fn input(&self) -> f64 {
        self.uncached + self.cache_read + self.cache_write + self.cache_write_1h
    }
}

impl From<&Usage> for Tokens {
    fn from(usage: &Usage) -> Self {
        let count = |tokens: Option<u64>| tokens.unwrap_or(0) as f64;
        let (read, long_write) = (count(usage.cache_read), count(usage.cache_write_1h));
        let write = count(usage.cache_write).max(long_write);
        Self {
            uncached: (count(usage.input) - read - write).max(0.0),
            cache_read: read,
            cache_write: write - long_write,
            cache_write_1h: long_write,
            output: count(usage.output),
        }
    }
}

impl Rate {
    /// Whether it has begun by `day`, and holds at the weekday and time of day of `at`.
    pub(crate) fn in_force(&self, day: Timestamp, at: Timestamp) -> bool {
        self.from
            .is_none_or(|from| day.to_utc().date_naive() >= from)
            && (self.days.is_empty() || self.days.contains(&at.to_utc().weekday()))
            && self.hours.is_none_or(|(start, end)| {
                let time = at.to_utc().time();
                if start <= end {
                    start <= time && time < end
                } else {
                    start <= time || time < end
                }
            })
    }

    /// Whether it holds only at some hours or on some days.
    pub(crate) fn is_timed(&self) -> bool {
        self.hours.is_some() || !self.days.is_empty()
    }

    pub(crate) fn covers(&self, prompt: f64) -> bool {
        self.above.is_none_or(|size| prompt > size as f64)
    }

    pub(crate) fn cost(&self, tokens: &Tokens) -> Cost {
        let write = self.cache_write.unwrap_or(self.input);
        let long_write = self.cache_write_1h.unwrap_or(write);
        Cost {
            input: tokens.uncached * self.input / 1e6,
            cache_read: tokens.cache_read * self.cache_read.unwrap_or(self.input) / 1e6,
            cache_write: (tokens.cache_write * write + tokens.cache_write_1h * long_write) / 1e6,
            output: tokens.output * self.output / 1e6,
            ..Cost::default()
        }
    }

    /// The cost of tokens of which some are items with rates of their own.
    pub(crate) fn cost_with(&self, mut tokens: Tokens, items: &ItemCounts) -> Cost {
        if items.is_empty() {
            return self.cost(&tokens);
        }
        let count = |item| items.get(&item).map_or(0.0, |&count| count as f64);
        // Takes an item out of the tokens that it is part of, and prices it.
        let take = |whole: &mut f64, count: f64, rate: Option<&f64>| {
            rate.map_or(0.0, |rate| {
                let part = count.clamp(0.0, *whole);
                *whole -= part;
                part * rate / 1e6
            })
        };
        let mut own = Cost::default();
        for (item, cached) in [
            (Item::AudioInput, Some(Item::AudioCacheRead)),
            (Item::ImageInput, Some(Item::ImageCacheRead)),
            (Item::VideoInput, None),
        ] {
            let (rate, read) = (self.items.get(&item), cached.map_or(0.0, count));
            own.input += take(&mut tokens.uncached, count(item) - read, rate);
            let read_rate = cached.and_then(|cached| self.items.get(&cached));
            let read_rate = read_rate.or(rate.filter(|_| self.cache_read.is_none()));
            own.cache_read += take(&mut tokens.cache_read, read, read_rate);
        }
        let long = Item::CacheWrite12h;
        own.cache_write = take(&mut tokens.cache_write, count(long), self.items.get(&long));
        for item in [
            Item::AudioOutput,
            Item::ImageOutput,
            Item::VideoOutput,
            Item::Reasoning,
            Item::Citations,
        ] {
            own.output += take(&mut tokens.output, count(item), self.items.get(&item));
        }
        own += self.cost(&tokens);
        own
    }
}
