//! Whether an edge's label limits how often the edge is taken.

use crate::text::{Words, is_among};

const CEILINGS: [&[&str]; 4] = [&["max"], &["maximum"], &["at", "most"], &["up", "to"]];
/// What the number has to count, where the label says.
const PASSES: &str = "x|time|times|try|tries|retry|retries|attempt|attempts|pass|passes|round|rounds|\
    loop|loops|cycle|cycles|iter|iters|iteration|iterations|turn|turns|step|steps|hop|hops|call|calls|\
    revision|revisions|rewrite|rewrites|review|reviews|repeat|repeats|visit|visits|handoff|handoffs|depth";
/// Words that may stand beside the number without saying what it counts.
const LINKING_WORDS: &str = "is|of|more|total|count|then|else|or|if|on|before|in|per";
/// A clause that speaks of one of these limits a size or a rate, and not the passes.
const QUANTITIES: &str = "token*|cost|budget|usd|dollars|score|temperature|length|size|words|chars|\
    characters|timeout|latency|ms|sec|secs|second*|min|mins|minute*|hour*|day|days|parallel|concurren*|at a time|at once";
const DENIALS: &str = "no|not|never|without";

/// `bounded`, or a ceiling on a whole number of passes: `max 3`, `no, at most 3 retries`.
pub fn states_bound(label: &str) -> bool {
    // LangGraph pads its labels, and a colon parts a branch's name from what follows: `no: max 3`.
    let label = (label.replace("&nbsp;", " ").replace("&nbsp", " "))
        .replace("<br", ";")
        .replace(" - ", " is ")
        .replace([':', '='], " is ");
    let mut clauses = label
        .split(", ")
        .flat_map(|part| part.split([';', '(', ')']));
    !Words::of(&label).has("unlimited|unbounded|no limit|no bound") && clauses.any(is_bound)
}

fn is_bound(clause: &str) -> bool {
    let is_amount = clause.contains(['$', '€', '£', '%'])
        || (clause.as_bytes().windows(3))
            .any(|three| matches!(three, [_, b'.', b'0'..=b'9'] | [b' ', b'-', b'0'..=b'9']));
    let text = Words::of(&clause.replace(',', " is "));
    let words: Vec<_> = text.iter().collect();
    let bounds_from = |at: usize| {
        let is_denied = words[at.saturating_sub(2)..at]
            .iter()
            .rfind(|word| !is_among(word, "a|any"))
            .is_some_and(|word| is_among(word, DENIALS));
        let after = CEILINGS
            .iter()
            .find_map(|ceiling| words[at..].strip_prefix(*ceiling));
        let has_ceiling = match after {
            // `3 retries max`
            Some([]) => counts_passes(&words[at.saturating_sub(2)..at]),
            Some(after) => counts_passes(after),
            None => false,
        };
        !is_denied && (has_ceiling || words[at] == "bounded")
    };
    !is_amount && !text.has(QUANTITIES) && (0..words.len()).any(bounds_from)
}

/// Whether the words open with a whole number, and nothing beside it says that it counts something else.
fn counts_passes(words: &[&str]) -> bool {
    let is_plain = |word: &&str| is_among(word, PASSES) || is_among(word, LINKING_WORDS);
    let is_number = |word: &str| word.trim_end_matches('x').parse::<u64>().is_ok();
    match &words[words.iter().take_while(|word| is_plain(word)).count()..] {
        [number, after @ ..] => is_number(number) && after.first().is_none_or(is_plain),
        [] => false,
    }
}
