//! What a service tier, a speed or a region does to a model's rates.

use chrono::NaiveDate;
use loopmeter_core::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Cost;

/// A way of being sold that changes the rates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    /// A service tier, such as `batch`.
    Tier,
    /// A speed, such as `fast`.
    Speed,
    /// A region, such as `us`.
    Region,
}

/// The rates of one tier, speed or region, as multiples of the standard ones. Fees do not change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    /// The service tier that it is for. Exactly one of this and the next two is given.
    pub tier: Option<String>,
    /// The speed that it is for.
    pub speed: Option<String>,
    /// The region that it is for.
    pub region: Option<String>,
    /// The first day, in UTC.
    pub from: Option<NaiveDate>,
    /// The prompt size, cached tokens included, that a request must exceed.
    pub above: Option<u64>,
    /// The multiple for input, and for each other kind that has none of its own.
    pub times: f64,
    /// The multiple for output.
    pub output: Option<f64>,
    /// The multiple for cache reads.
    pub cache_read: Option<f64>,
    /// The multiple for cache writes.
    pub cache_write: Option<f64>,
}

impl Variant {
    /// The tier, speed or region that it is for; `None` unless it names exactly one.
    pub(crate) fn term(&self) -> Option<(Term, &str)> {
        match (&self.tier, &self.speed, &self.region) {
            (Some(tier), None, None) => Some((Term::Tier, tier)),
            (None, Some(speed), None) => Some((Term::Speed, speed)),
            (None, None, Some(region)) => Some((Term::Region, region)),
            _ => None,
        }
    }

    pub(crate) fn has_begun(&self, at: Timestamp) -> bool {
        self.from.is_none_or(|day| at.to_utc().date_naive() >= day)
    }

    pub(crate) fn multiples(&self) -> [f64; 4] {
        [None, self.cache_read, self.cache_write, self.output].map(|own| own.unwrap_or(self.times))
    }

    /// A cost at the standard rates, as it is at these.
    pub fn apply(&self, cost: Cost) -> Cost {
        let [input, cache_read, cache_write, output] = self.multiples();
        Cost {
            input: cost.input * input,
            cache_read: cost.cache_read * cache_read,
            cache_write: cost.cache_write * cache_write,
            output: cost.output * output,
            ..cost
        }
    }
}

/// A batch discount as version 1 of the catalog gives it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BatchShares {
    input: f64,
    output: f64,
    cache_read: f64,
}

impl From<BatchShares> for Variant {
    fn from(shares: BatchShares) -> Self {
        Self {
            tier: Some("batch".to_owned()),
            times: shares.input,
            output: Some(shares.output),
            cache_read: Some(shares.cache_read),
            ..Self::default()
        }
    }
}
