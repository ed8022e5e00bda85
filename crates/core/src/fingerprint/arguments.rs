//! A call's arguments, parsed into named values and exact hashes.

use std::borrow::Cow;

use super::json::{Token, Tokens};
use crate::text::{WordSet, hash, hash_name, hash_word, head, mix, name_parts};

/// Deeper values are taken as one piece of text.
const MAX_DEPTH: u32 = 32;
/// A cut-off string ends anywhere, so only its start is compared when looking for loops.
const CUT_OFF_BYTES: usize = 24;

/// A string or a number anywhere in the arguments.
pub(super) struct Value<'a> {
    /// The index of the top-level argument that holds it.
    pub argument: usize,
    /// The name of the nearest member that holds it.
    pub name: Cow<'a, str>,
    pub text: Cow<'a, str>,
    pub is_top_level: bool,
}

/// Hashes of a value in which only key order and the spacing between tokens do not count.
#[derive(Clone, Copy, Default)]
pub(super) struct Exact {
    pub whole: u64,
    pub without_request_ids: u64,
}

/// The arguments of one call, while it is being read. Text that is no object is one unnamed argument.
#[derive(Default)]
pub(super) struct Arguments<'a> {
    /// The [`hash_name`] and the hashes of each top-level argument.
    pub members: Vec<(u64, Exact)>,
    pub values: Vec<Value<'a>>,
}

impl<'a> Arguments<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut this = Self::default();
        let mut rest = text.trim_ascii();
        if let Some(members) = rest.strip_prefix('{') {
            let mut tokens = Tokens(members);
            while let Some((name, token)) = tokens.member() {
                this.add(name, token, &mut tokens);
            }
            rest = tokens.0.trim_ascii();
        }
        if !rest.is_empty() {
            this.add("".into(), Token::Bare(rest), &mut Tokens(""));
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
        self.values.iter().any(|value| {
            !is_request_id(&value.name) && name_parts(&value.name).any(|part| TARGETS.has(part))
        })
    }

    fn add(&mut self, name: Cow<'a, str>, token: Token<'a>, tokens: &mut Tokens<'a>) {
        let name_hash = hash_name(&name);
        let exact = self.member(name, token, tokens, 0);
        self.members.push((name_hash, exact));
    }

    fn member(
        &mut self,
        name: Cow<'a, str>,
        token: Token<'a>,
        tokens: &mut Tokens<'a>,
        depth: u32,
    ) -> Exact {
        let (key, is_id) = (hash(name.as_bytes()), is_request_id(&name));
        let value = self.value(name, token, tokens, depth);
        Exact {
            whole: mix(key, value.whole),
            without_request_ids: if is_id {
                0
            } else {
                mix(key, value.without_request_ids)
            },
        }
    }

    fn value(
        &mut self,
        name: Cow<'a, str>,
        token: Token<'a>,
        tokens: &mut Tokens<'a>,
        depth: u32,
    ) -> Exact {
        let (exact, text) = match token {
            Token::Object if depth < MAX_DEPTH => {
                let mut sum = Exact::of(1);
                while let Some((name, token)) = tokens.member() {
                    sum = sum.join(
                        self.member(name, token, tokens, depth + 1),
                        u64::wrapping_add,
                    );
                }
                return sum;
            }
            Token::Array if depth < MAX_DEPTH => {
                let mut list = Exact::of(2);
                while let Some(token) = tokens.next().filter(|token| *token != Token::Close) {
                    list = list.join(self.value(name.clone(), token, tokens, depth + 1), mix);
                }
                return list;
            }
            Token::Close => return Exact::default(),
            Token::Text(text) => (hash(text.as_bytes()), text),
            Token::CutOff(text) => (hash(text.as_bytes()), head(text, CUT_OFF_BYTES).into()),
            Token::Bare(text) => (
                !hash(whole_number(text).as_bytes()),
                whole_number(text).into(),
            ),
            Token::Object | Token::Array => {
                let rest = std::mem::take(&mut tokens.0);
                (hash(rest.as_bytes()), rest.into())
            }
        };
        self.values.push(Value {
            argument: self.members.len(),
            name,
            text,
            is_top_level: depth == 0,
        });
        Exact::of(exact)
    }
}

impl Exact {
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
pub(super) fn is_request_id(name: &str) -> bool {
    static OWNERS: WordSet<32> =
        WordSet::new("request req trace span correlation idempotency dedupe dedup");
    static IDS: WordSet<16> = WordSet::new("id key uuid token");
    let mut parts = name_parts(name).rev();
    match (parts.next(), parts.next()) {
        (Some(last), _) if last == hash_word(b"nonce") => true,
        (Some(last), Some(owner)) => IDS.has(last) && OWNERS.has(owner),
        _ => false,
    }
}
