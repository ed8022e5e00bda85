//! Whatever cannot be priced is said beside the total.

use serde_json::{Value, json};

use crate::responses::span;
use crate::{anthropic, assert_bill, assert_cost, chat, counts, report, with};

#[track_caller]
fn assert_caveat(record: Value, usd: f64, words: &str) {
    let report = report(&[record]);
    assert!(
        matches!(&report.caveats[..], [only] if only.contains(words)),
        "{:?}",
        report.caveats
    );
    assert_cost(&report, usd);
}

#[test]
fn a_term_or_a_kind_with_no_rate_is_named() {
    for (usage, words) in [
        (
            json!({"service_tier": "scale"}),
            "no price for the scale tier on large",
        ),
        (json!({"speed": "warp"}), "no price for warp mode"),
        (json!({"inference_geo": "eu"}), "no price for the region eu"),
        (
            json!({"input_tokens_details": {"audio_tokens": 5}}),
            "no separate rate for audio input",
        ),
    ] {
        assert_caveat(anthropic(usage), 1.1, words);
    }
    assert_caveat(
        chat("small", json!({"num_search_queries": 2})),
        0.11,
        "no price for web searches",
    );
    assert_caveat(
        span("deepinfra"),
        0.11,
        "no price from the seller deepinfra",
    );
    let early = json!({"service_tier": "priority", "created": "2029-05-01T00:00:00Z"});
    assert_caveat(
        with(chat("large", json!({})), early),
        2.2,
        "known only from 2030-01-01",
    );
}

#[test]
fn a_count_that_is_not_understood_is_named_unless_it_is_zero() {
    let scents = |count| json!({"prompt_tokens_details": {"scent_tokens": count}});
    assert_caveat(
        chat("large", scents(40)),
        1.1,
        "`prompt_tokens_details.scent_tokens`",
    );
    assert_bill(&[chat("large", scents(0))], 1.1);
    let mut scented = span("openai");
    scented["attributes"]["gen_ai.usage.scent_tokens"] = json!(40);
    assert_caveat(scented, 0.11, "`gen_ai.usage.scent_tokens`");
    let iterations = [
        counts(json!({"type": "audit"})),
        counts(json!({"type": "message"})),
    ];
    assert_caveat(
        anthropic(json!({"iterations": iterations})),
        1.1,
        "`iterations.audit`",
    );
}

#[test]
fn a_count_that_cannot_be_read_leaves_the_step_unpriced() {
    for typed in [json!("1.2k"), json!("12,00"), json!(-5)] {
        let report = report(&[json!({"model": "large", "usage": {"input": typed}})]);
        assert_eq!(report.cost_by_kind, None);
        assert!(
            report
                .caveats
                .iter()
                .any(|caveat| caveat.contains(&format!("`input: {typed}` cannot be read")))
        );
    }
}

#[test]
fn an_advisor_with_no_price_is_named() {
    let iterations = [
        counts(json!({"type": "advisor_message", "model": "sage"})),
        counts(json!({"type": "message"})),
    ];
    assert_caveat(
        anthropic(json!({"iterations": iterations})),
        1.1,
        "no price for sage",
    );
}

#[test]
fn a_tools_estimate_is_shown_where_it_differs_and_used_where_there_is_no_price() {
    let estimated = |model, usd| chat(model, json!({"estimated_cost": usd}));
    assert_bill(&[estimated("large", 1.101)], 1.1);
    assert_caveat(estimated("large", 2.5), 1.1, "is $2.50, against our $1.10");
    assert_caveat(
        estimated("unlisted", 2.5),
        2.5,
        "no price for unlisted, so the trace's own estimate",
    );
    assert_eq!(report(&[estimated("unlisted", 0.0)]).cost_by_kind, None);
}
