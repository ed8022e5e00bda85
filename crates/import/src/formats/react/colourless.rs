//! LangChain's verbose text without its colour codes.
//!
//! It prints a tool's input, the result and the model's next thought with nothing but a change of
//! colour between them: `Action Input: tide tableError: timed outI should try again.`

/// The labels that can come straight after a result, when the model gives no thought.
const LABELS: [&str; 3] = ["Action:", "Thought:", "Final Answer:"];

/// How many words show that some text is a sentence, and not the end of a name such as `TypeError`.
const THOUGHT_WORDS: usize = 3;

/// Splits a line before a label that follows other text with no space.
pub fn split_at_label(line: &str) -> [&str; 2] {
    let is_joined = |&at: &usize| line[..at].ends_with(|c: char| !" \t*#>\"'".contains(c));
    let starts = LABELS.iter().filter_map(|label| line.rfind(label));
    let (before, after) = line.split_at(starts.filter(is_joined).min().unwrap_or(line.len()));
    [before, after]
}

/// The places where a new sentence or a JSON value starts with no space before it.
fn joins(line: &str) -> impl Iterator<Item = usize> {
    let pairs = line.chars().zip(line.char_indices().skip(1));
    pairs.filter_map(|(before, (at, after))| {
        let ends = before.is_lowercase() || before.is_ascii_digit() || ".!?)]}".contains(before);
        (ends && (after.is_uppercase() || "[{".contains(after))).then_some(at)
    })
}

fn input_length(text: &str) -> usize {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    if text.starts_with(['{', '[', '"']) && values.next().is_some_and(|value| value.is_ok()) {
        return values.byte_offset();
    }
    let line = text.lines().next().unwrap_or_default();
    joins(line).next().unwrap_or(line.len())
}

fn result_length(text: &str) -> usize {
    let start = text.rfind('\n').map_or(0, |at| at + 1);
    let line = &text[start..];
    let last_words = line
        .rmatch_indices(' ')
        .nth(THOUGHT_WORDS - 2)
        .map_or(0, |(at, _)| at);
    let joined = joins(line).take_while(|&at| at < last_words).last();
    // The prompt ends with `Thought:`, so a thought often starts with a space.
    let spaced = line.find(" I ");
    start + joined.or(spaced).unwrap_or(line.len())
}

/// The input, the result and the next thought in what follows `Action Input:`.
pub fn split_input(text: &str) -> [&str; 3] {
    let (input, rest) = text.split_at(input_length(text));
    let (result, thought) = rest.split_at(result_length(rest));
    [input, result, thought].map(str::trim)
}
