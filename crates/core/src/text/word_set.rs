//! Small vocabularies, built at compile time.

use super::{hash_word, mix};

/// A set of whole words, in any case. `SLOTS` is a power of two.
///
/// Each word has two possible slots (cuckoo hashing), so a look-up needs no branch.
pub(crate) struct WordSet<const SLOTS: usize = 64> {
    keys: [u64; SLOTS],
    multiplier: u64,
}

/// Marks an empty slot.
const FREE: u64 = u64::MAX;

impl<const SLOTS: usize> WordSet<SLOTS> {
    /// The set of the words in `list`, which are separated by single spaces.
    pub const fn new(list: &str) -> Self {
        let mut attempt = 0;
        loop {
            let mut set = Self {
                keys: [FREE; SLOTS],
                multiplier: mix(0, attempt) | 1,
            };
            if set.fill(list.as_bytes()) {
                return set;
            }
            attempt += 1;
            assert!(attempt < 20, "the set needs more slots");
        }
    }

    /// Whether every word found a slot.
    const fn fill(&mut self, mut list: &[u8]) -> bool {
        while !list.is_empty() {
            let mut length = 0;
            while length < list.len() && list[length] != b' ' {
                length += 1;
            }
            if !self.insert(hash_word(list.split_at(length).0)) {
                return false;
            }
            list = list.split_at(length + (length < list.len()) as usize).1;
        }
        true
    }

    const fn insert(&mut self, mut key: u64) -> bool {
        let (mut slot, mut moves) = (self.slots(key).0, 0);
        while key != FREE && !self.has(key) && moves < SLOTS {
            std::mem::swap(&mut key, &mut self.keys[slot]);
            let (first, second) = self.slots(key);
            slot = if slot == first { second } else { first };
            moves += 1;
        }
        moves < SLOTS
    }

    #[inline]
    const fn slots(&self, key: u64) -> (usize, usize) {
        let (hash, bits) = (key.wrapping_mul(self.multiplier), SLOTS.ilog2());
        (
            (hash >> (64 - bits)) as usize,
            (hash >> (64 - 2 * bits)) as usize % SLOTS,
        )
    }

    /// Whether the set holds the word with this hash.
    #[inline]
    pub const fn has(&self, key: u64) -> bool {
        let (first, second) = self.slots(key);
        (self.keys[first] == key) | (self.keys[second] == key)
    }
}
