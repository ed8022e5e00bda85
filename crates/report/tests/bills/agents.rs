//! The logs of coding agents.

use serde_json::{Value, json};

use crate::{anthropic, assert_bill, assert_cost, counts, report, with};

fn claude_code(message: Value) -> Value {
    json!({"type": "assistant", "sessionId": "s", "timestamp": "2030-06-03T12:00:00Z", "message": message})
}

#[test]
fn claude_code_pays_once_for_an_advisor_that_each_line_of_a_reply_repeats() {
    let iterations = [
        counts(json!({"type": "advisor_message", "model": "small"})),
        counts(json!({"type": "message"})),
    ];
    let first = claude_code(anthropic(json!({"speed": "fast", "output_tokens": 9})));
    let line = claude_code(anthropic(
        json!({"speed": "fast", "iterations": iterations}),
    ));
    assert_bill(&[first, line.clone(), line], 3.41);
}

#[test]
fn a_sessions_own_total_stands_in_for_a_model_with_no_price() {
    let unlisted = with(
        anthropic(json!({})),
        json!({"id": "m2", "model": "unlisted"}),
    );
    let total = json!({"type": "result", "sessionId": "s", "total_cost_usd": 1.5});
    let report = report(&[
        claude_code(anthropic(json!({}))),
        claude_code(unlisted),
        total,
    ]);
    assert_cost(&report, 1.5);
    assert_eq!(
        report.caveats,
        ["There is no price for unlisted, so the trace's own estimate is used for 1 step."]
    );
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2030-06-03T12:00:00Z", "type": kind, "payload": payload})
}

fn settings(tier: Option<&str>) -> Value {
    codex(
        "event_msg",
        json!({"type": "thread_settings_applied", "thread_settings": {"model": "large", "service_tier": tier}}),
    )
}

fn record(id: &str) -> Value {
    let usage = json!({"input_tokens": 100_000, "output_tokens": 2_000});
    codex(
        "token_usage_record",
        json!({"response_id": id, "usage": usage}),
    )
}

/// The lines of a session's nth reply.
fn reply(n: u64) -> [Value; 3] {
    let used =
        |calls: u64| json!({"input_tokens": 100_000 * calls, "output_tokens": 2_000 * calls});
    [
        codex(
            "response_item",
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": format!("Part {n}.")}]}),
        ),
        record(&format!("r{n}")),
        codex(
            "event_msg",
            json!({"type": "token_count", "info": {"total_token_usage": used(n), "last_token_usage": used(1)}}),
        ),
    ]
}

fn session(parts: &[&[Value]]) -> Vec<Value> {
    let header = [
        codex("session_meta", json!({"id": "s"})),
        codex("turn_context", json!({"model": "large"})),
    ];
    [&header[..], &parts.concat()].concat()
}

#[test]
fn codex_is_priced_at_the_tier_that_its_thread_has_at_each_call() {
    let lines = session(&[
        &[settings(Some("priority"))],
        &reply(1),
        &[settings(None)],
        &reply(2),
    ]);
    assert_bill(&lines, 2.2 + 1.1);
}

#[test]
fn codex_pays_for_the_providers_web_searches() {
    let search = codex(
        "response_item",
        json!({"type": "web_search_call", "action": {"type": "search", "query": "tides"}}),
    );
    assert_bill(&session(&[&[search], &reply(1), &reply(2)]), 2.21);
}

#[test]
fn codex_pays_for_a_remote_compaction_that_only_a_record_shows() {
    let compaction = [record("c"), codex("compacted", json!({"message": ""}))];
    assert_bill(&session(&[&reply(1), &compaction, &reply(2)]), 3.3);
}
