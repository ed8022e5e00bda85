//! Which passages of their results the agents have read, within a fixed size.

use crate::{fingerprint::Content, text::mix};

/// The table grows with the run up to so many buckets, and then forgets the oldest passages.
const MAX_BUCKETS: usize = 1 << 13;
const SLOTS: usize = 4;

/// A step looks up a hundred passages, so this is a plain table and not a hash map.
#[derive(Clone, Default)]
pub(super) struct Passages {
    buckets: Vec<Bucket>,
    added: usize,
}

/// Passages' hashes and the steps that first showed them, the latest first. Step 0 marks a free slot.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bucket {
    hashes: [u32; SLOTS],
    steps: [u32; SLOTS],
}

/// How much of a result had been read before.
#[derive(Clone, Copy, Default)]
pub(super) struct Familiarity {
    pub new_words: u32,
    pub known_words: u32,
    /// The latest step that first showed a part of it.
    pub step: u32,
}

impl Passages {
    /// Records a result's passages. A scope keeps one agent's or one task's from the rest.
    pub fn read(&mut self, scope: u64, result: &Content, step: u32) -> Familiarity {
        self.make_room(result.passages.len());
        let mut sum = Familiarity::default();
        for passage in &result.passages {
            let hash = mix(scope, passage.hash()) as u32;
            let bucket = self.bucket(hash);
            let slots = bucket.hashes.iter().zip(bucket.steps);
            let first = slots.fold(0, |found, (&own, step)| {
                found | (step * u32::from(own == hash))
            });
            if first == 0 {
                bucket.add(hash, step);
                self.added = self.added.saturating_add(1);
            }
            if first == 0 || first == step {
                sum.new_words += passage.words();
            } else {
                sum.known_words += passage.words();
                sum.step = sum.step.max(first);
            }
        }
        sum
    }

    fn bucket(&mut self, hash: u32) -> &mut Bucket {
        let index = hash as usize & (self.buckets.len() - 1);
        &mut self.buckets[index]
    }

    /// With a bucket for each passage, few buckets overflow.
    fn make_room(&mut self, more: usize) {
        let needed = self.added.saturating_add(more).min(MAX_BUCKETS);
        if needed <= self.buckets.len() {
            return;
        }
        let larger = vec![Bucket::default(); (2 * needed).next_power_of_two().min(MAX_BUCKETS)];
        for bucket in std::mem::replace(&mut self.buckets, larger) {
            let slots = bucket.hashes.into_iter().zip(bucket.steps).rev();
            for (hash, step) in slots.filter(|&(_, step)| step != 0) {
                self.bucket(hash).add(hash, step);
            }
        }
    }
}

impl Bucket {
    fn add(&mut self, hash: u32, step: u32) {
        let ([a, b, c, _], [d, e, f, _]) = (self.hashes, self.steps);
        (self.hashes, self.steps) = ([hash, a, b, c], [step, d, e, f]);
    }
}
