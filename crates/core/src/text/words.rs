//! A text's words, with hashes that ignore case.

use super::{mix, word_blocks};

/// A run of letters and digits, or one character of a script written without spaces.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Word {
    pub start: usize,
    pub end: usize,
    /// The first eight bytes, in lower case.
    pub start_bytes: u64,
    /// As [`hash_word`] gives it.
    pub hash: u64,
    /// Whether it has a digit, as a number, a time and nearly every generated id do.
    pub is_value: bool,
    /// Whether a line break, plain or escaped, lies between it and the word before.
    pub starts_line: bool,
}

impl Word {
    pub fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether it starts with an ASCII letter or digit.
    pub fn is_latin(&self) -> bool {
        self.start_bytes & 0x80 == 0
    }

    #[inline(always)]
    pub fn is(&self, word: &str) -> bool {
        self.hash == hash_word(word.as_bytes())
    }
}

/// A hash of a whole word that ignores ASCII case.
#[inline(always)]
pub(crate) const fn hash_word(mut word: &[u8]) -> u64 {
    let mut hash = 0;
    while let Some((first, rest)) = word.split_at_checked(8)
        && !rest.is_empty()
    {
        (hash, word) = (mix(hash, pack(first)), rest);
    }
    mix(hash, pack(word))
}

/// The first eight bytes of a word, in lower case, as one number.
#[inline]
const fn pack(word: &[u8]) -> u64 {
    let (mut key, mut index) = (0, 0);
    while index < word.len() && index < 8 {
        key |= (word[index].to_ascii_lowercase() as u64) << (8 * index);
        index += 1;
    }
    key
}

/// As [`pack`] for letters and digits, in one load.
#[inline(always)]
fn load(text: &[u8], start: usize, end: usize) -> u64 {
    let Some(bytes) = text[start..].first_chunk() else {
        return pack(&text[start..end]);
    };
    let raw = u64::from_le_bytes(*bytes);
    let lower = raw | (!raw >> 2) & 0x2020_2020_2020_2020;
    lower & u64::MAX >> (64 - 8 * (end - start).min(8))
}

/// As [`hash_word`] for a word of letters and digits within a longer text, which is quicker.
#[inline(always)]
pub(crate) fn hash_word_at(text: &[u8], start: usize, end: usize) -> u64 {
    let (mut hash, mut next) = (mix(0, load(text, start, end)), start + 8);
    while next < end {
        hash = mix(hash, load(text, next, end));
        next += 8;
    }
    hash
}

/// Calls `visit` with each word. One longer than 64 bytes comes in pieces.
#[inline]
pub(crate) fn for_each_word(text: &[u8], mut visit: impl FnMut(Word)) {
    find_word(text, |word| {
        visit(word);
        false
    });
}

/// Where the first word that passes `test` ends.
#[inline]
pub(crate) fn find_word(text: &[u8], mut test: impl FnMut(Word) -> bool) -> Option<usize> {
    for block in word_blocks(text) {
        for (first, last, bytes) in block.words() {
            let (start, end) = (block.base + first, block.base + last + 1);
            let is_value = bytes & block.digits != 0;
            let (start_bytes, hash) = (load(text, start, end), hash_word_at(text, start, end));
            let starts_line = block.line_starts >> first & 1 == 1;
            if test(Word {
                start,
                end,
                start_bytes,
                hash,
                is_value,
                starts_line,
            }) {
                return Some(end);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<&str> {
        let mut found = Vec::new();
        for_each_word(text.as_bytes(), |word| {
            found.push(&text[word.start..word.end])
        });
        found
    }

    #[test]
    fn splits_at_punctuation_escapes_and_wide_characters() {
        assert_eq!(
            words(r"Größe: a_b2\nnext 你好ok"),
            ["Größe", "a", "b2", "next", "你", "好", "ok"]
        );
    }

    #[test]
    fn block_boundaries_change_no_word_and_no_line() {
        for padding in 0..130 {
            let text = format!("{}alpha 12\n\n 你好\\nomega", " ".repeat(padding));
            assert_eq!(words(&text), ["alpha", "12", "你", "好", "omega"]);
            let mut starts = Vec::new();
            for_each_word(text.as_bytes(), |word| starts.push(word.starts_line));
            assert_eq!(starts, [true, false, true, false, true]);
        }
    }

    #[test]
    fn only_a_whole_word_matches() {
        let is_exception = |text: &str| find_word(text.as_bytes(), |word| word.is("exception"));
        assert_eq!(is_exception("an EXCEPTION"), Some(12));
        assert_eq!(is_exception("Exceptional"), None);
    }
}
