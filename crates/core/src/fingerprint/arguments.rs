//! A call's arguments, parsed into named values and exact hashes.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::json::{Json, Parsed};
use crate::text::{NameParts, WordSet, hash, hash_name, hash_word, head, mix};

/// A cut-off string ends anywhere, so only its start is compared when looking for loops.
const CUT_OFF_BYTES: usize = 24;

type Name<'a> = (Cow<'a, str>, NameParts);

/// A string or a number anywhere in the arguments.
pub(super) struct ArgumentValue<'a> {
    /// The index of the top-level argument that holds it.
    pub argument: usize,
    /// The name of the nearest member that holds it.
    pub name: Cow<'a, str>,
    pub name_parts: NameParts,
    pub text: Cow<'a, str>,
    pub is_top_level: bool,
}

/// Hashes of a value in which only key order and the spacing between tokens do not count.
#[derive(Clone, Copy, Default)]
pub(super) struct ExactHashes {
    pub whole: u64,
    pub without_request_ids: u64,
}

/// The arguments of one call, while it is being read. Text that is no object is one unnamed argument.
#[derive(Default)]
pub(super) struct Arguments<'a> {
    /// The [`hash_name`] and the hashes of each top-level argument.
    pub members: SmallVec<[(u64, ExactHashes); 4]>,
    pub values: Vec<ArgumentValue<'a>>,
}

/// The object that a call's arguments start with, and any text that is no part of it.
pub(super) fn parse(text: &str) -> (Parsed<'_>, &str) {
    match text.trim_ascii() {
        object if object.starts_with('{') => Parsed::salvage(object),
        other => (Parsed::default(), other),
    }
}

impl<'a> Arguments<'a> {
    pub fn read(object: Json<'a>, rest: &'a str) -> Self {
        let mut this = Self::default();
        for (name, value) in object.members() {
            let name = name.text();
            let name_hash = hash_name(&name);
            let exact = this.member(name, value, true);
            this.members.push((name_hash, exact));
        }
        let rest = whole_number(rest.trim_ascii());
        if !rest.is_empty() {
            this.push(Name::default(), rest.into(), true);
            let exact = ExactHashes::of(mix(hash(b""), !hash(rest.as_bytes())));
            this.members.push((hash_name(""), exact));
        }
        this
    }

    /// The text of the first top-level argument with one of these names.
    pub fn text(&self, names: &[&str]) -> Option<&str> {
        let is_wanted = |name: &str| names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
        let mut values = self.values.iter();
        let value = values.find(|value| value.is_top_level && is_wanted(&value.name))?;
        Some(&value.text)
    }

    /// Whether an argument other than a request id says what the call acts on.
    pub fn names_target(&self) -> bool {
        static TARGETS: WordSet<128> = WordSet::new(
            "id ids to recipient recipients email phone channel url path file name title subject \
             account customer user order invoice ticket issue sku reference",
        );
        self.values
            .iter()
            .any(|value| value.name_parts.mentions(&TARGETS) && !is_request_id(&value.name_parts))
    }

    fn member(&mut self, name: Cow<'a, str>, value: Json<'a>, is_top_level: bool) -> ExactHashes {
        let parts = NameParts::of(&name);
        let (key, is_id) = (hash(name.as_bytes()), is_request_id(&parts));
        let value = self.value((name, parts), value, is_top_level);
        ExactHashes {
            whole: mix(key, value.whole),
            without_request_ids: if is_id {
                0
            } else {
                mix(key, value.without_request_ids)
            },
        }
    }

    fn value(&mut self, name: Name<'a>, value: Json<'a>, is_top_level: bool) -> ExactHashes {
        if value.is_object() {
            return value
                .members()
                .fold(ExactHashes::of(1), |sum, (name, value)| {
                    sum.join(self.member(name.text(), value, false), u64::wrapping_add)
                });
        } else if value.is_array() {
            return value.items().fold(ExactHashes::of(2), |list, item| {
                list.join(self.value(name.clone(), item, false), mix)
            });
        }
        let (exact, text) = if value.is_unclosed() {
            (
                hash(value.word().as_bytes()),
                head(value.word(), CUT_OFF_BYTES).into(),
            )
        } else if value.is_string() {
            let text = value.text();
            (hash(text.as_bytes()), text)
        } else {
            let text = whole_number(value.raw());
            (!hash(text.as_bytes()), text.into())
        };
        self.push(name, text, is_top_level);
        ExactHashes::of(exact)
    }

    fn push(&mut self, (name, name_parts): Name<'a>, text: Cow<'a, str>, is_top_level: bool) {
        self.values.push(ArgumentValue {
            argument: self.members.len(),
            name,
            name_parts,
            text,
            is_top_level,
        });
    }
}

impl ExactHashes {
    fn of(hash: u64) -> Self {
        Self {
            whole: hash,
            without_request_ids: hash,
        }
    }

    fn join(self, other: Self, join: fn(u64, u64) -> u64) -> Self {
        Self {
            whole: join(self.whole, other.whole),
            without_request_ids: join(self.without_request_ids, other.without_request_ids),
        }
    }
}

/// Spells `100.0` as `100`, which is the same number.
fn whole_number(text: &str) -> &str {
    match text.split_once('.') {
        Some((whole, zeros))
            if zeros.bytes().all(|byte| byte == b'0') && whole.parse::<i64>().is_ok() =>
        {
            whole
        }
        _ => text,
    }
}

/// Whether a name is that of a request, trace or idempotency id. Only the name can tell: the id of
/// a record to delete looks just the same.
pub(super) fn is_request_id(name: &NameParts) -> bool {
    static OWNERS: WordSet<32> =
        WordSet::new("request req trace span correlation idempotency dedupe dedup");
    static IDS: WordSet<16> = WordSet::new("id key uuid token");
    match **name {
        [.., last] if last == hash_word(b"nonce") => true,
        [.., owner, last] => IDS.has(last) && OWNERS.has(owner),
        _ => false,
    }
}
