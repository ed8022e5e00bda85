//! Lists of paths such as `usage.input|choices.0.tokens`, each split only once.
//!
//! A reader tries hundreds of spellings on every record, and nearly all of them are absent. So each
//! object notes one bit for each of its keys, and most lists are ruled out by a single comparison.

use std::sync::OnceLock;

/// Several times as many as the program has lists.
const SLOTS: usize = 1 << 12;

/// A name's first and last letters, which rule out most keys without a look at the text.
#[inline(always)]
pub(super) fn initials(name: &[u8]) -> u16 {
    match (name.first(), name.last()) {
        (Some(&first), Some(&last)) => u16::from(first) << 8 | u16::from(last) | 0x2020,
        _ => 0,
    }
}

/// The bit that stands for the names with these initials.
#[inline(always)]
pub(super) fn bit(initials: u16) -> u64 {
    1 << (u32::from(initials).wrapping_mul(0x9e37_79b1) >> 26)
}

/// A key or a word to look for.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub text: &'a [u8],
    pub initials: u16,
}

impl<'a> Name<'a> {
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        Self {
            text: text.as_bytes(),
            initials: initials(text.as_bytes()),
        }
    }

    /// Whether the two differ at most as `toolCall`, `tool_call` and `tool-call` do.
    #[inline(always)]
    pub fn matches(self, other: Self) -> bool {
        self.initials == other.initials && self.has_letters_of(other.text)
    }

    #[inline(always)]
    pub fn has_letters_of(self, other: &[u8]) -> bool {
        is_equal(self.text, other) || same_letters(self.text, other)
    }
}

/// As `==`, but with no call for the lengths that most names have.
#[inline(always)]
fn is_equal(a: &[u8], b: &[u8]) -> bool {
    fn has_same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            4..8 => has_same_ends::<4>(a, b),
            8..16 => has_same_ends::<8>(a, b),
            16..=32 => has_same_ends::<16>(a, b),
            _ => a == b,
        }
}

#[inline(never)]
fn same_letters(mut a: &[u8], mut b: &[u8]) -> bool {
    loop {
        (a, b) = match (a, b) {
            ([x, a @ ..], [y, b @ ..]) if x.eq_ignore_ascii_case(y) => (a, b),
            ([b'_' | b'-', a @ ..], b) | (a, [b'_' | b'-', b @ ..]) => (a, b),
            _ => return a.is_empty() && b.is_empty(),
        };
    }
}

/// One entry in a list.
pub(super) struct Path {
    /// The bit of its first key.
    pub first_bit: u64,
    pub keys: Box<[Name<'static>]>,
    /// All of it as one word, dots included.
    pub word: Name<'static>,
}

pub(super) struct Paths {
    source: &'static str,
    /// The bits of the entries' first keys.
    pub first_bits: u64,
    /// The bits of the entries as words.
    pub word_bits: u64,
    pub all: Box<[Path]>,
}

impl Paths {
    /// The list that a constant spells out. It is found again by the constant's address.
    #[inline(always)]
    pub fn of(source: &'static str) -> &'static Self {
        static KNOWN: [OnceLock<Paths>; SLOTS] = [const { OnceLock::new() }; SLOTS];
        let first =
            (source.as_ptr().addr() as u32).wrapping_mul(0x9e37_79b1) >> (32 - SLOTS.ilog2());
        for slot in first as usize..first as usize + SLOTS {
            let paths = KNOWN[slot % SLOTS].get_or_init(|| Self::split(source));
            if std::ptr::eq(paths.source, source) {
                return paths;
            }
        }
        unreachable!("the program has fewer lists than there are slots")
    }

    #[cold]
    fn split(source: &'static str) -> Self {
        let path = |path: &'static str| {
            let keys: Box<[_]> = path.split('.').map(Name::new).collect();
            Path {
                first_bit: bit(keys[0].initials),
                keys,
                word: Name::new(path),
            }
        };
        let all: Box<[_]> = source.split('|').map(path).collect();
        Self {
            source,
            first_bits: all.iter().fold(0, |bits, path| bits | path.first_bit),
            word_bits: (all.iter()).fold(0, |bits, path| bits | bit(path.word.initials)),
            all,
        }
    }
}
