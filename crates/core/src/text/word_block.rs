//! Where a text's words and lines lie, found 64 bytes at a time.

use std::num::NonZeroU64;

use super::blocks::{BLOCK, Block};

/// The words that lie wholly in one block, as a bit for each byte.
#[derive(Clone, Copy)]
pub(crate) struct WordBlock {
    /// Where the block starts in the text.
    pub base: usize,
    /// The first and the last bytes of its words.
    pub firsts: u64,
    pub lasts: u64,
    pub digits: u64,
    block: Block,
    /// The first bytes of the words that follow a line break, plain or escaped.
    pub line_starts: u64,
    /// The first bytes of the words that start a line or follow an anchor, which is about one word
    /// in nine. These depend on nothing but the text around them.
    pub passage_starts: u64,
}

/// A text's blocks in order. A word longer than a block comes in pieces.
#[inline(always)]
pub(crate) fn word_blocks(text: &[u8]) -> impl Iterator<Item = WordBlock> {
    let (mut base, mut follows_break, mut follows_anchor) = (0, true, false);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let block = Block::of(text.get(base..).filter(|rest| !rest.is_empty())?);
            let digits = block.within(b'0'..=b'9');
            // The `n` of an escaped line break is no part of the next word.
            let backslashes = block.equal(b'\\');
            let mut inside = (digits | block.letters()) & !(backslashes << 1);
            let (beyond_ascii, mut cuts) = (block.beyond_ascii(), 0);
            if beyond_ascii != 0 {
                // Latin-1's punctuation and spaces, such as `¡` and `«`, start with 0xc2.
                let signs = block.equal(0xc2);
                inside |= beyond_ascii & !(signs | signs << 1);
                let wide = block.within(0xe2..=0xff);
                cuts = wide | (wide << 3) & !block.within(0x80..=0xbf);
            }
            let mut firsts = inside & (!(inside << 1) | cuts);
            let mut lasts = inside & (!(inside >> 1) | cuts >> 1);
            // Adding a bit to the gap that holds it carries on into the next word's first byte.
            let next_words = |marks: u64, carry: &mut bool| {
                let marks = marks | u64::from(*carry);
                let (sum, overflows) = (!inside).overflowing_add(marks & !inside);
                *carry = overflows;
                (sum | marks) & firsts
            };
            let line_starts = next_words(
                block.equal(b'\n') | backslashes << 1 & block.equal(b'n'),
                &mut follows_break,
            );
            let after_anchors =
                next_words((lasts & block.low_bits_equal(6)) << 1, &mut follows_anchor);
            // A word or an escape that touches the block's end may go on, so the next block starts with it.
            let mut length = BLOCK - (backslashes >> 63) as usize;
            if lasts >> 63 == 1 && firsts > 1 {
                length = firsts.ilog2() as usize;
                (firsts, lasts) = (firsts ^ 1 << length, lasts ^ 1 << 63);
                (follows_break, follows_anchor) = (
                    line_starts >> length & 1 == 1,
                    after_anchors >> length & 1 == 1,
                );
            }
            let passage_starts = (line_starts | after_anchors) & firsts;
            let words = WordBlock {
                base,
                firsts,
                lasts,
                digits,
                block,
                line_starts,
                passage_starts,
            };
            base += length;
            Some(words)
        },
    )
}

impl WordBlock {
    /// Each word's first and last place in the block, and a bit for each of its bytes.
    #[inline(always)]
    pub fn words(&self) -> impl Iterator<Item = (usize, usize, u64)> {
        let (mut firsts, mut lasts) = (self.firsts, self.lasts);
        std::iter::from_fn(move || {
            let first = NonZeroU64::new(firsts)?.trailing_zeros() as usize;
            let last = (lasts | 1 << 63).trailing_zeros() as usize;
            let below_last = lasts.wrapping_sub(1);
            let bytes = (lasts ^ below_last) & (firsts | firsts.wrapping_neg());
            (firsts, lasts) = (firsts & (firsts - 1), lasts & below_last);
            Some((first, last, bytes))
        })
    }

    /// The spaces. Only a word's bytes are ever in two blocks.
    #[inline(always)]
    pub fn spaces(&self) -> u64 {
        self.block.equal(b' ')
    }

    /// The digits on either side of a decimal point.
    #[inline(always)]
    pub fn decimals(&self) -> u64 {
        let points = self.block.equal(b'.') & self.digits << 1 & self.digits >> 1;
        points << 1 | points >> 1
    }
}
