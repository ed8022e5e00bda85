//! The mistakes that docs/detection.md owns up to. When one of these fails, correct that list.

use loopmeter_core::{Policy, Step};
use serde_json::json;

use crate::script::*;

fn is_stopped(step: impl Fn(usize) -> Vec<Step>) -> bool {
    let steps: Vec<_> = (0..45).flat_map(step).collect();
    stop_step(&Policy::default(), &steps).is_some()
}

#[test]
fn loops_that_are_missed() {
    let dead_buttons = |n| {
        vec![call(
            "click",
            json!({"index": n}).to_string(),
            prose("screen", 200),
        )]
    };
    let drifting_edit = |n: usize| {
        vec![call(
            "edit",
            json!({"line": 90 - n, "text": "return total"}).to_string(),
            prose("file", 120),
        )]
    };
    let wrong_output = |n| {
        vec![
            edit("a.py", word(n), word(n + 1)),
            shell("python a.py", "Shifts: 4, wanted 5"),
        ]
    };
    let steady_noise = |n| {
        vec![call(
            "look",
            "{}",
            format!("{} Steps remaining: {}", prose("page", 50), 90 - n),
        )]
    };
    let always_new_words = |n| {
        vec![call(
            "search",
            json!({"query": format!("ferry timetable {}", word(n))}).to_string(),
            "No results.",
        )]
    };
    let foreign_refusal = |n| {
        vec![call(
            "translate",
            json!({"item": word(n)}).to_string(),
            "Ihr Kontingent ist aufgebraucht.",
        )]
    };
    assert!(!is_stopped(dead_buttons));
    assert!(!is_stopped(drifting_edit));
    assert!(!is_stopped(wrong_output));
    assert!(!is_stopped(steady_noise));
    assert!(!is_stopped(always_new_words));
    assert!(!is_stopped(foreign_refusal));
}

#[test]
fn good_work_that_is_stopped() {
    let unseen_effect = |_| vec![call("press", r#"{"key": "Down"}"#, "ok")];
    let one_new_word = |n| {
        vec![call(
            "next_event",
            "{}",
            format!("The disk named {} is running slowly today", word(n)),
        )]
    };
    let failing_items = |n| {
        vec![call(
            "get_order",
            json!({"name": word(n)}).to_string(),
            "Error: this order is archived",
        )]
    };
    let missing_items = |n| {
        vec![call(
            "get_order",
            json!({"name": word(n)}).to_string(),
            "Order not found",
        )]
    };
    let haggling = |n| {
        vec![
            say(format!("I can do {}.", 100 + n * 5)).by("buyer"),
            say(format!("I want {}.", 900 - n * 5)).by("seller"),
        ]
    };
    let standing_failure = |n| {
        vec![
            edit(&word(n), "colour", "color"),
            shell("tsc", "old.ts: error TS2304: Cannot find name"),
        ]
    };
    assert!(is_stopped(unseen_effect));
    assert!(is_stopped(one_new_word));
    assert!(is_stopped(failing_items));
    assert!(is_stopped(missing_items));
    assert!(is_stopped(haggling));
    assert!(is_stopped(standing_failure));
}
