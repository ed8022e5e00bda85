//! Fast, fixed ways to cut text into words and to hash it.

mod bag;
mod blocks;
mod name;

mod sketch;
mod word_block;
mod word_set;
mod words;

pub(crate) use bag::WordBag;
pub(crate) use blocks::{BLOCK, Block};
pub(crate) use name::NameParts;
pub(crate) use sketch::{Sketch, Sketcher};
pub(crate) use word_block::{WordBlock, word_blocks};
pub(crate) use word_set::WordSet;
pub(crate) use words::{Word, find_word, for_each_word, hash_word, hash_word_at};
pub(crate) use xxhash_rust::xxh3::xxh3_64 as hash;

/// Joins two hashes. Order matters.
#[inline]
pub(crate) const fn mix(left: u64, right: u64) -> u64 {
    let product =
        (left.rotate_left(23) ^ right ^ 0x2545_f491_4f6c_dd1d).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

/// Hashes a name so that `request_id`, `requestId` and `Request-ID` are equal.
pub(crate) fn hash_name(name: &str) -> u64 {
    name.bytes()
        .filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric())
        .fold(0, |sum, byte| mix(sum, byte.to_ascii_lowercase().into()))
}

/// At most the first `length` bytes of `text`.
pub(crate) fn head(text: &str, length: usize) -> &str {
    &text[..text.floor_char_boundary(length)]
}
