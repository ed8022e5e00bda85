//! The words of an identifier, such as a tool's name or an argument's.

use smallvec::SmallVec;

use super::{WordSet, hash_word};

/// An identifier's hashed words: `sendEmail` and `send_email` both give `send`, `email`.
#[derive(Clone, Default)]
pub(crate) struct NameParts(SmallVec<[u64; 4]>);

impl NameParts {
    pub fn of(name: &str) -> Self {
        let parts = name.as_bytes().chunk_by(|left, right| {
            left.is_ascii_alphanumeric()
                && right.is_ascii_alphanumeric()
                && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
        });
        let words = parts.filter(|part| part[0].is_ascii_alphanumeric());
        Self(words.map(hash_word).collect())
    }

    /// Whether one of its words is in the set.
    #[inline]
    pub fn mentions<const SLOTS: usize>(&self, words: &WordSet<SLOTS>) -> bool {
        self.iter().any(|&part| words.has(part))
    }
}

impl std::ops::Deref for NameParts {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.0
    }
}
