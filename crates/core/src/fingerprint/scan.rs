//! The one pass over every word of a result. It is most of the work of a step, so it avoids
//! branches that depend on the words.

use std::hint::select_unpredictable;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use crate::text::{BLOCK, WordBag, WordBlock, mix, word_blocks};

/// Past so many passages, the rest of a text is one more.
const MAX_PASSAGES: usize = 16_384;
const BYTES_A_WORD: usize = 6;
/// A block with eight bytes on either side, so that each of its words can be loaded whole.
type Window = [u8; BLOCK + 16];

/// A line, or a few words of a long one. The same text gives the same passages wherever it stands,
/// so a piece of it is known when it is read again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Passage(u32);

impl Passage {
    const MAX_WORDS: u32 = 63;

    fn new(sum: u64, bytes: usize) -> Self {
        Self(
            mix(0, sum) as u32 & !Self::MAX_WORDS
                | (bytes / BYTES_A_WORD + 1).min(Self::MAX_WORDS as usize) as u32,
        )
    }

    pub fn hash(self) -> u64 {
        (self.0 & !Self::MAX_WORDS).into()
    }

    /// About how many words it has.
    pub fn words(self) -> u32 {
        self.0 & Self::MAX_WORDS
    }
}

/// What the pass gathers.
#[derive(Default)]
pub(super) struct Scan {
    /// A hash of the words in order, and the same words in no order. Values are left out of both.
    pub wording: u64,
    pub bag: WordBag,
    pub words: u32,
    /// Where the values start: a block's place in the text, and a bit for each value in it.
    pub values: Vec<(usize, u64)>,
    pub value_count: u32,
    /// The bytes that are spaces or parts of values.
    pub blank_bytes: u32,
    pub passages: Vec<Passage>,
    /// The sum of the hashes of all words so far. A passage's hash is a difference of two such sums.
    sum: u64,
    open: OpenPassage,
}

#[derive(Clone, Copy, Default)]
struct OpenPassage {
    start: usize,
    sum_before: u64,
    /// The hash of the number that starts its line, which one tool shows and another does not.
    line_number: u64,
}

/// A search's hits have other scores each time, so in those decimals are left out of passages.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn scan(text: &[u8], is_search: bool) -> Scan {
    let mut scan = Scan::default();
    scan.passages.reserve(MAX_PASSAGES.min(text.len() / 24) + 1);
    scan.values.reserve(text.len() / BLOCK + 1);
    let (mut padded, mut sums) = ([0; size_of::<Window>()], [0; BLOCK]);
    for block in word_blocks(text) {
        let window = window(text, block.base, &mut padded);
        if is_search {
            scan.add_words(&block, window, block.decimals(), &mut sums);
        } else {
            scan.add_words(&block, window, 0, &mut sums);
        }
        scan.cut(&block, window, &sums);
    }
    scan.close(text.len(), scan.sum, true);
    scan
}

impl Scan {
    /// Writes into `sums`, at each word's first byte, the sum before that word.
    #[inline(always)]
    fn add_words(
        &mut self,
        block: &WordBlock,
        window: &Window,
        skipped: u64,
        sums: &mut [u64; BLOCK],
    ) {
        let (mut wording, mut sum, mut value_bytes) = (self.wording, self.sum, 0_u64);
        for (first, last, bytes) in block.words() {
            let (hash, is_value) = (hash_at(window, first, last), bytes & block.digits != 0);
            sums[first] = sum;
            sum = sum.wrapping_add(if bytes & skipped == 0 { hash } else { 0 });
            wording =
                select_unpredictable(is_value, wording, wording.rotate_left(5).wrapping_add(hash));
            self.bag.add(select_unpredictable(is_value, 0, hash));
            value_bytes |= select_unpredictable(is_value, bytes, 0);
        }
        (self.wording, self.sum) = (wording, sum);
        self.words += block.firsts.count_ones();
        self.value_count += (block.firsts & value_bytes).count_ones();
        self.blank_bytes += (value_bytes | block.spaces()).count_ones();
        self.values.push((block.base, block.firsts & value_bytes));
    }

    #[inline(always)]
    fn cut(&mut self, block: &WordBlock, window: &Window, sums: &[u64; BLOCK]) {
        let mut starts = block.passage_starts;
        while starts != 0 && self.passages.len() < MAX_PASSAGES {
            let first = starts.trailing_zeros() as usize % BLOCK;
            let start = block.base + first;
            self.close(start, sums[first], block.line_starts >> first & 1 == 1);
            self.open = OpenPassage {
                start,
                sum_before: sums[first],
                line_number: 0,
            };
            if (block.line_starts & block.digits) >> first & 1 == 1 {
                let last = first + (block.lasts >> first).trailing_zeros() as usize;
                self.open.line_number = hash_at(window, first, last);
            }
            starts &= starts - 1;
        }
    }

    #[inline(always)]
    fn close(&mut self, end: usize, sum: u64, ends_line: bool) {
        let OpenPassage {
            start,
            sum_before,
            line_number,
        } = self.open;
        let whole = sum.wrapping_sub(sum_before);
        match whole.wrapping_sub(line_number) {
            // A number that is a whole line is no line number.
            0 if ends_line && whole != 0 => self.passages.push(Passage::new(whole, 0)),
            0 => {}
            rest => self.passages.push(Passage::new(rest, end - start)),
        }
    }
}

#[inline(always)]
fn window<'a>(text: &'a [u8], base: usize, padded: &'a mut Window) -> &'a Window {
    let whole = base
        .checked_sub(8)
        .and_then(|start| text[start..].first_chunk());
    whole.unwrap_or_else(|| {
        let block = &text[base..text.len().min(base + BLOCK)];
        padded[8..8 + block.len()].copy_from_slice(block);
        padded
    })
}

/// A hash of a word's first and last eight bytes and its length, which takes no loop.
#[inline(always)]
fn hash_at(window: &Window, first: usize, last: usize) -> u64 {
    let load = |at: usize| u64::from_le_bytes(window[at..at + 8].try_into().expect("eight bytes"));
    let beyond_first = last.wrapping_sub(first);
    let spare = 8 * 7_usize.saturating_sub(beyond_first);
    let (start, end) = (
        load(first % BLOCK + 8) << spare,
        load(last % BLOCK + 1) >> spare,
    );
    let product = (start.rotate_left(29) ^ end)
        .wrapping_add(beyond_first as u64)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    // Sums of plain products would be equal for too many sets of words.
    product ^ product >> 32
}
