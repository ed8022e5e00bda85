//! Text as blocks of 64 bytes, in which each kind of byte is one mask of bits.

use std::ops::RangeInclusive;

use wide::u8x64;

pub(crate) const BLOCK: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Block(u8x64);

impl Block {
    /// The block that starts `text`, padded with zeros.
    #[inline(always)]
    pub fn of(text: &[u8]) -> Self {
        Self(u8x64::from_array(match text.first_chunk() {
            Some(&block) => block,
            None => {
                let mut padded = [0; BLOCK];
                padded[..text.len()].copy_from_slice(text);
                padded
            }
        }))
    }

    /// One bit for each place that holds this byte.
    #[inline(always)]
    pub fn equal(self, byte: u8) -> u64 {
        self.0.simd_eq(u8x64::splat(byte)).to_bitmask()
    }

    /// One bit for each ASCII letter.
    #[inline(always)]
    pub fn letters(self) -> u64 {
        Self(self.0 | u8x64::splat(0x20)).within(b'a'..=b'z')
    }

    /// One bit for each byte of a character outside ASCII.
    #[inline(always)]
    pub fn beyond_ascii(self) -> u64 {
        self.0.to_bitmask()
    }

    /// One bit for each byte whose three lowest bits are these.
    #[inline(always)]
    pub fn low_bits_equal(self, bits: u8) -> u64 {
        Self(self.0 & u8x64::splat(7)).equal(bits)
    }

    /// One bit for each byte in this range.
    #[inline(always)]
    pub fn within(self, range: RangeInclusive<u8>) -> u64 {
        let offsets = self.0 - u8x64::splat(*range.start());
        let capped = offsets.min(u8x64::splat(range.end() - range.start()));
        offsets.simd_eq(capped).to_bitmask()
    }
}
