//! A map that stays within a fixed size.

use nohash_hasher::IntMap;

/// A map of hashes that forgets what has not been used for longest. It holds between `CAPACITY`
/// and twice as many entries.
#[derive(Clone, Debug)]
pub(crate) struct Recent<V, const CAPACITY: usize> {
    young: IntMap<u64, V>,
    old: IntMap<u64, V>,
}

impl<V, const CAPACITY: usize> Default for Recent<V, CAPACITY> {
    fn default() -> Self {
        Self {
            young: IntMap::default(),
            old: IntMap::default(),
        }
    }
}

impl<V: Default, const CAPACITY: usize> Recent<V, CAPACITY> {
    /// The entry for `key`, made afresh if it is new or forgotten.
    #[inline]
    pub fn touch(&mut self, key: u64) -> &mut V {
        if self.young.len() >= CAPACITY {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young
            .entry(key)
            .or_insert_with(|| self.old.remove(&key).unwrap_or_default())
    }
}
