//! A forgiving walk over JSON, for arguments that may be cut off or written as a Python dict.

use std::borrow::Cow;

use memchr::memchr2;

/// One meaningful piece of JSON. Commas, colons and spaces are skipped.
#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    Object,
    Array,
    Close,
    /// A string's content.
    Text(Cow<'a, str>),
    /// A number or a word without quotes.
    Bare(&'a str),
    /// The start of a string that never ends.
    CutOff(&'a str),
}

pub(super) struct Tokens<'a>(pub &'a str);

impl<'a> Tokens<'a> {
    /// The next member of the object that is being read: its name, and its value's first token.
    pub fn member(&mut self) -> Option<(Cow<'a, str>, Token<'a>)> {
        let name = match self.next()? {
            Token::Text(name) => name,
            Token::Bare(name) => name.into(),
            _ => return None,
        };
        Some((name, self.next()?))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    fn string(&mut self, quote: u8) -> Token<'a> {
        let bytes = self.0.as_bytes();
        let (mut at, mut escaped) = (1, false);
        while let Some(offset) = bytes.get(at..).and_then(|rest| memchr2(quote, b'\\', rest)) {
            at += offset;
            if bytes[at] == quote {
                let quoted = self.take(at + 1);
                let decoded = escaped.then(|| serde_json::from_str(quoted).ok()).flatten();
                return Token::Text(decoded.map_or(Cow::Borrowed(&quoted[1..at]), Cow::Owned));
            }
            (at, escaped) = (at + 2, true);
        }
        Token::CutOff(&self.take(bytes.len())[1..])
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_filler = |byte: u8| byte.is_ascii_whitespace() || byte == b',' || byte == b':';
        self.take(self.0.bytes().position(|byte| !is_filler(byte))?);
        let bracket = match self.0.as_bytes()[0] {
            b'{' => Token::Object,
            b'[' => Token::Array,
            b'}' | b']' => Token::Close,
            quote @ (b'"' | b'\'') => return Some(self.string(quote)),
            _ => {
                let end = self
                    .0
                    .bytes()
                    .position(|byte| is_filler(byte) || b"]}".contains(&byte));
                return Some(Token::Bare(self.take(end.unwrap_or(self.0.len()))));
            }
        };
        self.take(1);
        Some(bracket)
    }
}
