//! A map that keeps memory flat by forgetting what has not been used for longest.

use std::{collections::BTreeMap, mem};

/// Holds at least the `KEPT` entries last used, and at most twice as many.
#[derive(Clone)]
pub(crate) struct Recent<K, V, const KEPT: usize> {
    newer: BTreeMap<K, V>,
    older: BTreeMap<K, V>,
}

impl<K: Ord, V, const KEPT: usize> Recent<K, V, KEPT> {
    pub const fn new() -> Self {
        Self {
            newer: BTreeMap::new(),
            older: BTreeMap::new(),
        }
    }

    /// The entry for this key, made blank if there is none.
    pub fn touch(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        let kept = self.older.remove(&key);
        if self.newer.len() >= KEPT && !self.newer.contains_key(&key) {
            self.older = mem::take(&mut self.newer);
        }
        self.newer
            .entry(key)
            .or_insert_with(|| kept.unwrap_or_default())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.older.iter().chain(&self.newer)
    }
}

impl<K: Ord, V, const KEPT: usize> Default for Recent<K, V, KEPT> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::Recent;

    #[test]
    fn keeps_what_is_in_use_and_stays_bounded() {
        let mut recent = Recent::<u32, u32, 4>::new();
        for key in 1..100 {
            *recent.touch(0) += 1;
            recent.touch(key);
            assert!(recent.iter().count() <= 8);
        }
        assert_eq!(*recent.touch(0), 99);
    }
}
