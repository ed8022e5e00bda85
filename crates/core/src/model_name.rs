//! When two spellings name the same model. Policies and the price catalog both follow this rule.
//!
//! Case and the kind of separator do not matter, and a snapshot is the model that it was taken
//! from. `claude-opus-4-7` is never a snapshot of `claude-opus-4`.

/// Endings that name a snapshot or a mode of a model.
const SNAPSHOT_WORDS: [&str; 7] = [
    "latest",
    "preview",
    "exp",
    "beta",
    "default",
    "thinking",
    "customtools",
];

/// A longer name is compared only as a whole, which keeps matching quick.
const MAX_SEARCHED: usize = 256;

/// The name in lower case, with one kind of separator, and with dates run together.
pub fn normalize(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    // Claude Code marks a long context window so. The request's size already picks the tier.
    let name = name.strip_suffix("[1m]").unwrap_or(&name);
    let words: Vec<&str> = name.split(['-', '.', '@', ' ', '_']).collect();
    let mut key = String::with_capacity(name.len());
    for (index, word) in words.iter().enumerate() {
        let is_year = |back: usize| {
            index
                .checked_sub(back)
                .is_some_and(|at| is_digits(words[at], 4) && words[at].starts_with("20"))
        };
        let continues_date = is_digits(word, 2) && (is_year(1) || is_year(2));
        if index > 0 && !continues_date {
            key.push('-');
        }
        key.push_str(word);
    }
    key
}

/// A [normalized](normalize) name, then each shorter name of which it is a snapshot.
pub fn stems(normalized: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(normalized), |name| without_snapshot(name))
}

/// Whether `model` is `name` or a snapshot of it, whatever seller or tag stands around it.
pub fn matches(name: &str, model: &str) -> bool {
    let name = normalize(name);
    if model.len() > MAX_SEARCHED {
        return name == normalize(model);
    }
    let is_name = |spelled: &str| {
        // A release such as `-2411` may have a price of its own, but is the same model.
        stems(&normalize(spelled)).any(|stem| {
            let release = stem
                .strip_prefix(&name)
                .and_then(|rest| rest.strip_prefix('-'));
            stem == name || release.is_some_and(|release| is_digits(release, 4))
        })
    };
    let after_prefixes = model.match_indices(['/', '.', ':']).map(|(at, _)| at + 1);
    [0].into_iter().chain(after_prefixes).any(|start| {
        let rest = &model[start..];
        let mut tags = rest.match_indices([':', '@', '[']);
        is_name(rest) || tags.any(|(at, _)| is_name(&rest[..at]))
    })
}

fn is_digits(word: &str, length: usize) -> bool {
    word.len() == length && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The name less its last mark of a snapshot, if it ends in one.
fn without_snapshot(name: &str) -> Option<&str> {
    let (stem, last) = name.rsplit_once('-')?;
    if let Some((stem, month)) = stem.rsplit_once('-')
        && is_digits(month, 2)
        && month <= "12"
        && (is_digits(last, 2) || is_digits(last, 4))
    {
        return Some(stem);
    }
    let is_revision = matches!(
        last.as_bytes(),
        [b'v', b'1' | b'2'] | [b'v', b'1'..=b'9', b':', ..]
    );
    let is_serial = is_digits(last, 3) && last.starts_with("00");
    let is_date = is_digits(last, 8) || is_digits(last, 4) && last <= "1231";
    (is_revision || is_serial || is_date || SNAPSHOT_WORDS.contains(&last)).then_some(stem)
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_name_covers_its_snapshots_at_any_seller() {
        for (name, model) in [
            ("gpt-4o", "openai/GPT-4o-2024-08-06"),
            ("gpt-4o", "ft:gpt-4o-2024-08-06:acme::a1"),
            ("gpt-4", "gpt-4-1106-preview"),
            (
                "claude-3.5-haiku",
                "us.anthropic.claude-3-5-haiku-20241022-v1:0",
            ),
            ("claude-opus-4-7", "claude-opus-4-7[1m]"),
            ("claude-opus-4", "claude-opus-4@20250514"),
            ("mistral-large", "mistral-large-2411"),
            ("openai/gpt-oss-120b", "openai/gpt-oss-120b:nitro"),
        ] {
            assert!(matches(name, model), "{name} {model}");
        }
    }

    #[test]
    fn part_of_a_name_covers_nothing() {
        for (name, model) in [
            ("gpt-4o", "gpt-4o-mini"),
            ("gpt-4", "gpt-4.1"),
            ("claude-opus-4", "claude-opus-4-7"),
            ("mini", "gpt-4o-mini"),
            ("azure/gpt-4o", "gpt-4o"),
        ] {
            assert!(!matches(name, model), "{name} {model}");
        }
    }
}
