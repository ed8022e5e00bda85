//! Token counts.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// The tokens of one request, or a sum of requests. A count that was not recorded is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Usage {
    /// Every prompt token, cached or not.
    pub input: Option<u64>,
    /// The part of `input` read from the cache.
    pub cache_read: Option<u64>,
    /// The part of `input` written to the cache.
    pub cache_write: Option<u64>,
    /// The part of `cache_write` kept for an hour, which costs more.
    pub cache_write_1h: Option<u64>,
    /// Every generated token, reasoning included.
    pub output: Option<u64>,
    /// Searches run by the provider, which are billed by the request.
    pub web_searches: Option<u64>,
}

impl Usage {
    /// Input and output together.
    pub fn total(&self) -> u64 {
        self.input
            .unwrap_or(0)
            .saturating_add(self.output.unwrap_or(0))
    }

    /// What is left without a part of it, or what was used since an earlier reading of a running total.
    pub fn less(self, part: Self) -> Self {
        let less = |whole: Option<u64>, part: Option<u64>| {
            whole.map(|whole| whole.saturating_sub(part.unwrap_or(0)))
        };
        Self {
            input: less(self.input, part.input),
            cache_read: less(self.cache_read, part.cache_read),
            cache_write: less(self.cache_write, part.cache_write),
            cache_write_1h: less(self.cache_write_1h, part.cache_write_1h),
            output: less(self.output, part.output),
            web_searches: less(self.web_searches, part.web_searches),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        for (sum, more) in [
            (&mut self.input, other.input),
            (&mut self.cache_read, other.cache_read),
            (&mut self.cache_write, other.cache_write),
            (&mut self.cache_write_1h, other.cache_write_1h),
            (&mut self.output, other.output),
            (&mut self.web_searches, other.web_searches),
        ] {
            if let Some(more) = more {
                *sum = Some(sum.unwrap_or(0).saturating_add(more));
            }
        }
    }
}
