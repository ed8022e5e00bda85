//! One-permutation MinHash: a fixed-size sample of a set, for estimating overlap.

use serde::{Deserialize, Serialize};

use super::{Word, mix};

const N: usize = 32;

/// The smallest member of each of `N` buckets, as 16 bits; zero where a bucket is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "SketchBytes", into = "SketchBytes")]
pub(crate) struct Sketch([u16; N]);

/// A sketch is stored as one run of bytes, which is many times quicker than its numbers one by one.
type SketchBytes = serde_bytes::ByteArray<{ 2 * N }>;

impl From<Sketch> for SketchBytes {
    fn from(sketch: Sketch) -> Self {
        Self::new(bytemuck::cast(sketch.0.map(u16::to_le)))
    }
}

impl From<SketchBytes> for Sketch {
    fn from(bytes: SketchBytes) -> Self {
        Self(bytemuck::cast::<_, [u16; N]>(bytes.into_array()).map(u16::from_le))
    }
}

impl Sketch {
    /// How many members were sampled. For a small set this is close to its size.
    pub fn len(&self) -> u16 {
        self.0.iter().map(|&member| u16::from(member != 0)).sum()
    }

    /// The share of members that the two sets have in common. An empty set is like no other.
    pub fn similarity(&self, other: &Self) -> f32 {
        let (mut both, mut either) = (0_u16, 0_u16);
        for (&ours, &theirs) in self.0.iter().zip(&other.0) {
            both += u16::from((ours == theirs) & (ours != 0));
            either += u16::from(ours | theirs != 0);
        }
        f32::from(both) / f32::from(either.max(1))
    }

    /// Removes the members that `other` has too.
    pub fn subtract(&mut self, other: &Self) {
        for (ours, &theirs) in self.0.iter_mut().zip(&other.0) {
            *ours = if *ours == theirs { 0 } else { *ours };
        }
    }
}

/// Builds a [`Sketch`].
pub(crate) struct Sketcher([u32; N]);

impl Sketcher {
    pub fn new() -> Self {
        Self([u32::MAX; N])
    }

    /// Adds a word's rough stem: its first five letters. Values and other scripts are kept whole.
    #[inline]
    pub fn add(&mut self, word: Word) {
        let hash = if word.is_latin() & !word.is_value {
            mix(0, word.start_bytes & 0xff_ffff_ffff)
        } else {
            word.hash
        };
        let least = &mut self.0[(hash >> 56) as usize % N];
        *least = (*least).min(hash as u32);
    }

    pub fn finish(&self) -> Sketch {
        Sketch(self.0.map(|least| {
            if least == u32::MAX {
                0
            } else {
                (least as u16).max(1)
            }
        }))
    }
}
