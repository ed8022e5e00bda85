//! Masks secrets of well-known shapes in quoted text.

use std::ops::Range;

pub const MASK: &str = "[secret]";
/// Anything shorter that begins like a key is an ordinary word.
const SHORTEST_KEY: usize = 16;

/// Where the secret lies, once one of its marks is found.
#[derive(Clone, Copy)]
enum Extent {
    /// The word that the mark begins.
    ThisWord,
    /// The word after the mark.
    NextWord,
    /// The `user:password` before a URL's `@`.
    Login,
    /// Everything up to the `-----END` line.
    Block,
}

const SHAPES: [(&str, Extent); 4] = [
    (
        "sk-|sk_|rk_|whsec_|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|xox|xapp-|AKIA|ASIA|AIza|ya29.|eyJ|hf_|npm_|\
        pypi-|gsk_|xai-|SG.",
        Extent::ThisWord,
    ),
    (
        "Bearer |: Basic |hooks.slack.com/|discord.com/api/webhooks/|api.telegram.org/bot",
        Extent::NextWord,
    ),
    ("://", Extent::Login),
    ("PRIVATE KEY-----", Extent::Block),
];

/// The text with each secret replaced by [`MASK`].
pub fn mask(text: &str) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for secret in find(text) {
        if secret.start >= done {
            masked.extend([&text[done..secret.start], MASK]);
        }
        done = done.max(secret.end);
    }
    masked + &text[done..]
}

pub fn holds_one(text: &str) -> bool {
    !find(text).is_empty()
}

/// In order of their starts; they may overlap.
fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (marks, extent) in SHAPES {
        for mark in marks.split('|') {
            let mut from = 0;
            while let Some(offset) = text[from..].find(mark) {
                let mark = from + offset..from + offset + mark.len();
                let (span, is_secret) = extent.at(text, mark.clone());
                from = span.end.max(mark.end);
                found.extend(is_secret.then_some(span));
            }
        }
    }
    found.sort_unstable_by_key(|secret| secret.start);
    found
}

impl Extent {
    /// The text that was looked at, and whether it is a secret.
    fn at(self, text: &str, mark: Range<usize>) -> (Range<usize>, bool) {
        let (before, after) = (&text[..mark.start], &text[mark.end..]);
        let word_end = || {
            let is_part = |one: char| one.is_ascii_alphanumeric() || "_-.+/=:~".contains(one);
            let word = after.split(|one| !is_part(one)).next().unwrap_or("");
            mark.end + word.trim_end_matches(['.', ':']).len()
        };
        let key = |span: Range<usize>| {
            let is_random = |one: char| one.is_ascii_digit() || one.is_ascii_uppercase();
            let is_key = span.len() >= SHORTEST_KEY && text[span.clone()].contains(is_random);
            (span, is_key)
        };
        match self {
            // In JSON, a word may follow the letter of an escape.
            Self::ThisWord
                if before.ends_with(char::is_alphanumeric) && !before.ends_with("\\n") =>
            {
                (mark, false)
            }
            Self::ThisWord => key(mark.start..word_end()),
            Self::NextWord => key(mark.end..word_end()),
            Self::Login => {
                let is_end = |one: char| one.is_whitespace() || "/\"'".contains(one);
                let authority = after.split(is_end).next().unwrap_or("");
                let length = authority.rfind('@').unwrap_or(0);
                (mark.end..mark.end + length, length > 0)
            }
            Self::Block => {
                let is_opening = crate::text::tail(before, 24).contains("BEGIN");
                let length = is_opening.then(|| after.find("-----END").unwrap_or(after.len()));
                (mark.end..mark.end + length.unwrap_or(0), is_opening)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::mask;

    /// Every secret here is made up.
    #[test]
    fn masks_each_shape_and_leaves_ordinary_words() {
        for (text, masked) in [
            ("key sk-ant-example0123456789.", "key [secret]."),
            (r"first\nghp_example0123456789", r"first\n[secret]"),
            ("Bearer eyJexample.0123456789 ok", "Bearer [secret] ok"),
            (
                "postgres://ada:p@ss@db:5432/shop",
                "postgres://[secret]@db:5432/shop",
            ),
            (
                "https://hooks.slack.com/services/T0/B0/x1",
                "https://hooks.slack.com/[secret]",
            ),
            (
                "-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nok",
                "-----BEGIN RSA PRIVATE KEY-----[secret]-----END RSA PRIVATE KEY-----\nok",
            ),
            (
                "-----BEGIN PRIVATE KEY-----\nabc",
                "-----BEGIN PRIVATE KEY-----[secret]",
            ),
        ] {
            assert_eq!(mask(text), masked);
        }
        let plain = "task-0123456789abcdef, npm_config_cache_folder, https://é.example/@ada";
        assert_eq!(mask(plain), plain);
    }
}
