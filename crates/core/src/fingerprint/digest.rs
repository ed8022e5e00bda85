//! A result or a message, reduced to what tells whether it is new.

use crate::text::{BLOCK, Block, Word, WordBag, WordSet, find_word, hash, mix, name_parts};

/// A text with fewer words than this is a receipt, which is rightly the same for many items.
pub(crate) const RECEIPT_WORDS: u32 = 12;
/// A text with more words than this is more than a status or a refusal.
const BRIEF_WORDS: u32 = 40;
/// Past so many passages, the rest of a text is one more.
const MAX_PASSAGES: usize = 16_384;
/// So many numbers are kept, half from the start of a text and half from its end.
pub(crate) const NUMBERS: usize = 12;
/// A trace stands in for a picture or a file with a mark such as `[image 3f2a]`, whose id is no noise.
const ATTACHMENTS: [&str; 3] = ["attachment ", "image ", "screenshot "];

/// Small hashes of a whole text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Digest {
    /// A hash of every byte.
    pub exact: u64,
    /// A hash of its words in order, values aside.
    pub wording: u64,
    /// The same words, in no order.
    pub bag: WordBag,
    /// The words of a brief text, less those that it echoes from the call.
    pub own_bag: WordBag,
    pub own_words: u32,
    /// How many words it has, and how many of those are values.
    pub words: u32,
    pub values: u32,
    /// Its bytes other than spaces and values, which a growing log or a progress bar adds to.
    pub size: u32,
    /// A hash of the attachments in it; zero when it has none.
    pub attachments: u32,
}

/// A line, or a few words of a long one, cut so that the same text gives the same passages
/// wherever it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage(u32);

impl Passage {
    const MAX_WORDS: u32 = 63;

    fn new(hash: u64, words: u32) -> Self {
        Self(hash as u32 & !Self::MAX_WORDS | words.min(Self::MAX_WORDS))
    }

    pub fn hash(self) -> u64 {
        self.0.into()
    }

    pub fn words(self) -> u32 {
        self.0 & Self::MAX_WORDS
    }
}

/// A number that could show progress.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Number {
    pub value: f32,
    pub kind: NumberKind,
}

/// What stands around a number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum NumberKind {
    #[default]
    Plain,
    /// It is a share of a total, as in `412/900`, `4 of 9` or `40%`.
    Share,
    /// It is a length of time, which grows whether or not the work does.
    Time,
    /// It counts steps or attempts, which may be the agent's own.
    Counter,
}

/// All that is kept of a result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Content {
    pub digest: Digest,
    pub passages: Box<[Passage]>,
    pub numbers: Box<[Number]>,
}

impl Digest {
    pub fn is_brief(&self) -> bool {
        self.words <= BRIEF_WORDS
    }

    /// Whether the texts differ only in values, in what they echo, or in a word or two of many.
    pub fn is_like(&self, other: &Self) -> bool {
        const MAX_DISTANCE: u32 = 4;
        let is_near = |distance: u32, words: u32| distance <= MAX_DISTANCE.min(words / 2);
        let words = (self.words - self.values).min(other.words - other.values);
        let own_words = self.own_words.min(other.own_words);
        self.attachments == other.attachments
            && (is_near(self.bag.distance(&other.bag), words)
                || own_words > 0 && is_near(self.own_bag.distance(&other.own_bag), own_words))
    }
}

impl Content {
    /// Reads every word of `text` once. `echoes` are the words of the call that it answers.
    pub fn of(text: &str, echoes: &Echoes) -> Self {
        let text = text.trim_ascii().as_bytes();
        let mut digest = Digest {
            exact: hash(text),
            size: size(text),
            attachments: attachments(text),
            ..Digest::default()
        };
        let mut passages = Vec::with_capacity((text.len() / 24).min(MAX_PASSAGES) + 2);
        let (mut passage, mut length, mut is_line_number) = (0, 0, false);
        let (mut values, mut previous) = ([(0, 0); NUMBERS], 0_u64);
        let end = find_word(text, |word| {
            // One word in eight ends a passage, so the cuts depend on nothing but the words.
            if (word.starts_line | (previous & 7 == 0)) & (length > 0) {
                if word.starts_line | !is_line_number {
                    passages.push(Passage::new(passage, length));
                }
                (passage, length) = (0, 0);
            } else if is_line_number {
                (passage, length) = (0, 0);
            }
            (passage, length, previous) = (mix(passage, word.hash), length + 1, word.hash);
            is_line_number = word.starts_line & word.is_value && is_digits(text, word);
            digest.words += 1;
            if word.is_value {
                let count = digest.values as usize;
                let half = NUMBERS / 2;
                values[if count < half {
                    count
                } else {
                    half + count % half
                }] = (word.start, word.end);
                digest.values += 1;
                digest.size = digest.size.wrapping_sub(word.len() as u32);
            } else {
                digest.wording = mix(digest.wording, word.hash);
                digest.bag.add(word.hash);
            }
            passages.len() >= MAX_PASSAGES
        });
        if let Some(end) = end {
            (passage, length) = (hash(&text[end..]), Passage::MAX_WORDS);
            digest.wording = mix(digest.wording, passage);
        }
        if length > 0 {
            passages.push(Passage::new(passage, length));
        }
        digest.wording = mix(digest.wording, digest.attachments.into());
        if digest.words <= 2 * BRIEF_WORDS {
            find_word(text, |word| {
                if !word.is_value && !echoes.has(word.hash) {
                    digest.own_bag.add(word.hash);
                    digest.own_words += 1;
                }
                false
            });
        }
        let values = &values[..NUMBERS.min(digest.values as usize)];
        Self {
            digest,
            passages: passages.into(),
            numbers: values
                .iter()
                .map(|&(start, end)| number(text, start, end))
                .collect(),
        }
    }
}

fn is_digits(text: &[u8], word: Word) -> bool {
    text[word.start..word.end].iter().all(u8::is_ascii_digit)
}

fn size(text: &[u8]) -> u32 {
    let spaces = text
        .chunks(BLOCK)
        .map(|block| Block::of(block).equal(b' ').count_ones());
    (text.len() as u32).wrapping_sub(spaces.fold(0, u32::wrapping_add))
}

fn attachments(text: &[u8]) -> u32 {
    let marks = memchr::memchr_iter(b'[', text).map(|at| &text[at + 1..]);
    let marks = marks.filter(|mark| {
        ATTACHMENTS
            .iter()
            .any(|kind| mark.starts_with(kind.as_bytes()))
    });
    marks.fold(0, |sum, mark| {
        let id = mark.iter().take(32).take_while(|&&byte| byte != b']');
        id.fold(sum, |sum, &byte| mix(sum, byte.into()))
    }) as u32
}

/// The number that a value starts with. It is zero for ids, clocks, decimals and places in a file,
/// which tell nothing of progress.
fn number(text: &[u8], start: usize, end: usize) -> Number {
    static TIMES: WordSet = WordSet::new(
        "ms s m sec secs second seconds min minute minutes hours elapsed duration took uptime age time",
    );
    static COUNTERS: WordSet<16> = WordSet::new("step attempt retry turn iteration");
    const MAX_DIGITS: usize = 9;
    let digits = text[start..end]
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let (before, after) = (&text[..start], &text[start + digits..]);
    let is_clock = matches!(
        after,
        [b':', b'0'..=b'9', ..] | [b'-', b'0'..=b'9', b'0'..=b'9', b'-', ..]
    );
    let is_tail = matches!(
        before,
        [.., b'0'..=b'9', b'-' | b'.' | b':'] | [.., b'.', _, _, b':']
    ) || before.ends_with(b"line ");
    let is_id = digits > MAX_DIGITS || text[start + digits..end].iter().any(u8::is_ascii_digit);
    if is_clock || is_tail || is_id {
        return Number::default();
    }
    let near = |bytes| std::str::from_utf8(bytes).unwrap_or_default();
    let label = name_parts(near(&before[before.len().saturating_sub(16)..])).next_back();
    let unit = after
        .iter()
        .position(|byte| !matches!(byte, b'.' | b'0'..=b'9'))
        .unwrap_or(0);
    let unit = name_parts(near(&after[unit..after.len().min(unit + 9)])).next();
    let kind = match after {
        _ if label.is_some_and(|word| COUNTERS.has(word)) => NumberKind::Counter,
        [b'%', ..] | [b'/', b'0'..=b'9', ..] | [b' ', b'o', b'f', b' ', ..] => NumberKind::Share,
        _ if label.into_iter().chain(unit).any(|word| TIMES.has(word)) => NumberKind::Time,
        _ => NumberKind::Plain,
    };
    let whole = text[start..start + digits].iter();
    let value = whole.fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')) as f32;
    Number { value, kind }
}

/// The words of a call's arguments. A very long argument may push out some of its own.
pub(crate) struct Echoes([u16; 256]);

impl Echoes {
    pub const NONE: Self = Self([0; 256]);

    fn place(hash: u64) -> (usize, u16) {
        ((hash >> 56) as usize, hash as u16 | 1)
    }

    #[inline]
    pub fn add(&mut self, hash: u64) {
        let (slot, tag) = Self::place(hash);
        // Each word has two slots, so that two words of a short query do not collide.
        let slot = slot ^ usize::from((self.0[slot] != 0) & (self.0[slot] != tag));
        self.0[slot] = tag;
    }

    #[inline]
    pub fn has(&self, hash: u64) -> bool {
        let (slot, tag) = Self::place(hash);
        (self.0[slot] == tag) | (self.0[slot ^ 1] == tag)
    }
}
