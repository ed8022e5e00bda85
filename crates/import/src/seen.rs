//! A set of names or ids.

use foldhash::HashSet;
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

/// It keeps only a hash of each, long enough that no two are ever equal by chance.
#[derive(Default)]
pub struct Seen(HashSet<u128>);

impl Seen {
    /// Returns whether the name is new.
    pub fn insert(&mut self, name: &str) -> bool {
        self.0.insert(xxh3_128(name.as_bytes()))
    }

    /// As `insert`, for a record that is known only by these parts of it.
    pub fn insert_parts(&mut self, parts: &[&str]) -> bool {
        let add = |hash: u128, part: &&str| xxh3_128_with_seed(part.as_bytes(), hash as u64);
        self.0.insert(parts.iter().fold(0, add))
    }

    /// Moves all of another set into this one.
    pub fn append(&mut self, other: &mut Self) {
        self.0.extend(other.0.drain());
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(&xxh3_128(name.as_bytes()))
    }
}
