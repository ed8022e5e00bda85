//! Searches and listings, whose results are seldom the same to the byte.

use loopmeter_core::{Code, Step};
use serde_json::json;

use crate::script::*;

/// A freely reworded query on one subject, with these hits and scores that differ each time.
fn search(n: usize, preamble: &str, hits: [usize; 3]) -> Step {
    let query = format!("Harlow shipyard {} {}", word(2 * n), word(2 * n + 1));
    let hits = hits.map(|hit| json!({"text": prose(hit, 30), "score": 0.9 - n as f64 / 97.0}));
    call(
        "web_search",
        json!({ "query": query }).to_string(),
        format!("{preamble} {}", json!(hits)),
    )
}

#[test]
fn the_same_few_hits_in_another_order() {
    let steps = rounds(20, |n| [search(n, "", [n % 4, (n + 2) % 4, (n + 1) % 4])]);
    stops(&steps, Code::NoProgress, 6..=13);
}

#[test]
fn new_hits_below_a_preamble_or_a_standing_first_hit() {
    let preamble = prose("terms", 60);
    passes(&rounds(20, |n| {
        [search(n, &preamble, [3 * n, 3 * n + 1, 3 * n + 2])]
    }));
    passes(&rounds(20, |n| [search(n, "", [0, 2 * n + 1, 2 * n + 2])]));
}

#[test]
fn empty_pages_that_say_where_they_are() {
    let page = |n: usize| {
        call(
            "list_parts",
            json!({"kind": "valve", "page": n}).to_string(),
            json!({"items": [], "next": format!("/parts?page={}", n + 1), "offset": 25 * n})
                .to_string(),
        )
    };
    stops(&rounds(20, |n| [page(n + 4)]), Code::NoProgress, 4..=11);
}
