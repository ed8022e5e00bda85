//! Sums of money that remember what they leave out.

use std::{
    iter::Sum,
    ops::{Add, AddAssign, Sub},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The cost of some steps, of which any may have no price. The default is the cost of none: exactly $0.
///
/// A sum that includes an unpriced step is never exact, and so cannot be shown as $0 or as a whole
/// bill by accident. JSON holds the known dollars, or `null` when the cost is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dollars {
    known: f64,
    unpriced_steps: u32,
}

impl Dollars {
    /// The cost of a step that has no price.
    pub const UNKNOWN: Self = Self {
        known: 0.0,
        unpriced_steps: 1,
    };

    /// The dollars, if every step has a price.
    pub fn exact(self) -> Option<f64> {
        (self.unpriced_steps == 0).then_some(self.known)
    }

    /// The dollars of the steps that have a price; `None` when those are nothing and others have none.
    pub fn known(self) -> Option<f64> {
        (self.unpriced_steps == 0 || self.known > 0.0).then_some(self.known)
    }

    /// The least that it can be. This is for ranking and for limits, and not for showing.
    pub fn lower_bound(self) -> f64 {
        self.known
    }

    /// How many steps it leaves out, in whole or in part.
    pub fn unpriced_steps(self) -> u32 {
        self.unpriced_steps
    }

    /// Whether it is known to be nothing.
    pub fn is_zero(self) -> bool {
        self.exact() == Some(0.0)
    }

    /// Its share of a whole, counting only priced steps; `None` when either is unknown.
    pub fn share_of(self, whole: Self) -> Option<f64> {
        let (part, whole) = self.known().zip(whole.known())?;
        Some(if whole > 0.0 { part / whole } else { 0.0 })
    }

    /// The cost for each of so many; `None` for none.
    pub fn per(self, number: u32) -> Option<Self> {
        (number > 0).then(|| Self {
            known: self.known / f64::from(number),
            ..self
        })
    }
}

impl From<f64> for Dollars {
    fn from(known: f64) -> Self {
        if !known.is_finite() {
            return Self::UNKNOWN;
        }
        Self {
            known,
            unpriced_steps: 0,
        }
    }
}

impl From<Option<f64>> for Dollars {
    fn from(usd: Option<f64>) -> Self {
        usd.map_or(Self::UNKNOWN, Self::from)
    }
}

impl Add for Dollars {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self {
            known: self.known + more.known,
            unpriced_steps: self.unpriced_steps.saturating_add(more.unpriced_steps),
        }
    }
}

impl AddAssign for Dollars {
    fn add_assign(&mut self, more: Self) {
        *self = *self + more;
    }
}

/// Takes away the cost of some of its own steps.
impl Sub for Dollars {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self {
            known: (self.known - part.known).max(0.0),
            unpriced_steps: self.unpriced_steps.saturating_sub(part.unpriced_steps),
        }
    }
}

impl Sum for Dollars {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

impl Serialize for Dollars {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.known().serialize(serializer)
        } else {
            (self.known, self.unpriced_steps).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Dollars {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Option::<f64>::deserialize(deserializer).map(Self::from);
        }
        let (known, unpriced_steps) = Deserialize::deserialize(deserializer)?;
        Ok(Self {
            known,
            unpriced_steps,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option::of, prelude::*, test_runner::RngSeed};

    use super::Dollars;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_sum_is_exact_only_when_every_part_is(parts in vec(of(0..4_u8), 0..6), cut in 0..6_usize) {
            let sum = |parts: &[Option<u8>]| -> Dollars { parts.iter().map(|part| Dollars::from(part.map(f64::from))).sum() };
            let whole = sum(&parts);
            prop_assert_eq!(whole.exact().is_some(), !parts.contains(&None));
            prop_assert!(whole.known() != Some(0.0) || whole.is_zero());
            let (first, rest) = parts.split_at(cut.min(parts.len()));
            prop_assert_eq!(whole - sum(first), sum(rest));
        }
    }
}
