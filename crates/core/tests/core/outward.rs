//! Which calls have the same effect, and which one an approval is for.

use loopmeter_core::{CallPrint, OutwardEffect, Policy};

/// Whether two calls to a refund tool are the same exact call, and have the same effect.
fn compare(first: &str, second: &str) -> (bool, bool) {
    let policy =
        Policy::from_json(r#"{"tools": {"refund": {"ignored_arguments": ["session"]}}}"#).unwrap();
    let [first, second] = [first, second].map(|arguments| CallPrint::planned("refund", arguments));
    let effect = |call| OutwardEffect::of(call, &policy).unwrap().id;
    (
        first.exact_id() == second.exact_id(),
        effect(&first) == effect(&second),
    )
}

#[test]
fn only_layout_leaves_a_call_exactly_the_same() {
    assert_eq!(
        compare(
            r#"{"order": 5, "to": {"a": 1, "b": "\u00e9"}}"#,
            r#"{"to":{"b":"é","a":1.0},"order":5}"#
        ),
        (true, true)
    );
}

#[test]
fn ignored_arguments_and_request_ids_beside_a_target_change_no_effect() {
    for label in [
        r#""session": "X""#,
        r#""request_id": "X""#,
        r#""headers": {"Idempotency-Key": "X"}"#,
    ] {
        let call = |value| format!(r#"{{"order": 5, {}}}"#, label.replace('X', value));
        assert_eq!(compare(&call("a1"), &call("b2")), (false, true), "{label}");
    }
}

#[test]
fn dates_targets_and_every_other_value_count() {
    for (first, second) in [
        (
            r#"{"timestamp": "2026-01-05"}"#,
            r#"{"timestamp": "2019-01-05"}"#,
        ),
        (
            r#"{"to": "ann", "sent_at": "2026-01-05"}"#,
            r#"{"to": "ann", "sent_at": "2026-01-06"}"#,
        ),
        (
            r#"{"request_id": "R-1", "amount": 5}"#,
            r#"{"request_id": "R-2", "amount": 5}"#,
        ),
        (
            r#"{"order": 5, "amount": 5}"#,
            r#"{"order": 5, "amount": -5}"#,
        ),
        (
            r#"{"order": 5, "reasoning": "late"}"#,
            r#"{"order": 5, "reasoning": "broken"}"#,
        ),
        (
            r#"{"order": 100000000000000000000001}"#,
            r#"{"order": 100000000000000000000002}"#,
        ),
        (r#"{"order": [1, 2]}"#, r#"{"order": [2, 1]}"#),
        (r#"{"order": null}"#, r#"{"order": "null"}"#),
        (r#"{"order": 5} and more"#, r#"{"order": 5} and less"#),
    ] {
        assert_eq!(compare(first, second), (false, false), "{first}");
    }
}
