//! What steps used, over the periods that the hook has a limit or a figure for.

use std::ops::{Add, Sub};

use loopmeter_core::{Billing, Dollars, Spend, Step, Timestamp, Usage};
use loopmeter_cost::{Pricer, Request};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SessionTotals {
    pub steps: i64,
    pub tokens: i64,
    pub usd: f64,
    pub unpriced_steps: i64,
}

/// When the present task and the present day began, for one session.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Periods {
    pub task: Timestamp,
    /// No earlier than the hook first saw the session, so that a fork's copies are not paid for again.
    pub day: Timestamp,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct PeriodTotals {
    pub session: SessionTotals,
    pub task: SessionTotals,
    pub day: SessionTotals,
}

impl PeriodTotals {
    pub fn of(steps: &[(Step, Spend)], periods: Periods) -> Self {
        let since = |start: Option<Timestamp>| {
            SessionTotals::of(steps.iter().filter(|(step, _)| step.time >= start))
        };
        Self {
            session: since(None),
            task: since(Some(periods.task)),
            day: since(Some(periods.day)),
        }
    }

    fn combine(self, other: Self, by: fn(SessionTotals, SessionTotals) -> SessionTotals) -> Self {
        Self {
            session: by(self.session, other.session),
            task: by(self.task, other.task),
            day: by(self.day, other.day),
        }
    }
}

impl SessionTotals {
    pub fn of<'a>(steps: impl Iterator<Item = &'a (Step, Spend)>) -> Self {
        let each = steps.map(|(_, spend)| Self {
            steps: 1,
            tokens: spend.tokens.try_into().unwrap_or(i64::MAX),
            usd: spend.usd.lower_bound(),
            unpriced_steps: spend.usd.unpriced_steps().into(),
        });
        each.fold(Self::default(), Self::add)
    }

    fn add_times(self, other: Self, sign: i64) -> Self {
        Self {
            steps: self.steps + sign * other.steps,
            tokens: self
                .tokens
                .saturating_add(other.tokens.saturating_mul(sign)),
            usd: self.usd + sign as f64 * other.usd,
            unpriced_steps: self.unpriced_steps + sign * other.unpriced_steps,
        }
    }
}

impl Add for SessionTotals {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.add_times(other, 1)
    }
}

impl Sub for SessionTotals {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.add_times(other, -1)
    }
}

impl Add for PeriodTotals {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.combine(other, SessionTotals::add)
    }
}

impl Sub for PeriodTotals {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.combine(other, SessionTotals::sub)
    }
}

/// A step whose usage is not in the log yet is free until it is.
pub fn spend(step: &Step, pricer: &mut Pricer) -> Spend {
    let Some(usage) = step.usage else {
        return Spend::default();
    };
    Spend {
        usd: price(step, usage, step.billing.as_deref(), pricer),
        tokens: usage.total(),
    }
}

fn price(step: &Step, usage: Usage, billing: Option<&Billing>, pricer: &mut Pricer) -> Dollars {
    step.model.as_deref().map_or(Dollars::UNKNOWN, |model| {
        let time = step.time.unwrap_or_default();
        pricer
            .price(&Request {
                model,
                time,
                usage,
                billing,
            })
            .usd()
    })
}

/// What the next step will have to read.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct NextPrompt {
    pub tokens: u64,
    /// Its price when none of it is in the cache, and it is cached anew as the latest steps were.
    pub uncached_usd: Option<f64>,
}

impl NextPrompt {
    pub fn after(steps: &[(Step, Spend)], pricer: &mut Pricer) -> Option<Self> {
        let latest_first =
            (steps.iter().rev()).filter_map(|(step, _)| Some((step, step.own_usage()?)));
        let (last, usage) = latest_first.clone().find(|(_, usage)| usage.total() > 0)?;
        let tokens = usage.total();
        let write =
            (latest_first.map(|(_, usage)| usage)).find(|usage| usage.cache_write > Some(0));
        let uncached = Usage {
            input: Some(tokens),
            cache_write: write.map(|_| tokens),
            cache_write_1h: (write.filter(|usage| usage.cache_write_1h > Some(0))).map(|_| tokens),
            output: Some(0),
            ..Usage::default()
        };
        let terms = last.billing.as_deref().map(|billing| Billing {
            seller: billing.seller.clone(),
            tier: billing.tier.clone(),
            speed: billing.speed.clone(),
            region: billing.region.clone(),
            ..Billing::default()
        });
        Some(Self {
            tokens,
            uncached_usd: price(last, uncached, terms.as_ref(), pricer).exact(),
        })
    }
}
