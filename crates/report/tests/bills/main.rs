//! What logs cost, at invented prices. Each log is written for these tests.

mod agents;
mod caveats;
mod responses;
mod unknown;

use loopmeter_core::Policy;
use loopmeter_cost::Catalog;
use loopmeter_report::{Keep, Pricing, Report, Traces};
use serde_json::{Value, json};

fn report_on(catalog: &Catalog, records: &[Value]) -> Report {
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    let traces = Traces::read("log", &mut text.as_bytes(), Keep::Fingerprints);
    assert_eq!((traces.runs.len(), &traces.problems[..]), (1, &[][..]));
    let pricing = Pricing {
        catalog,
        model: None,
        today: catalog.date(),
    };
    let policy = Policy::default();
    traces.reports(&pricing, &policy).next().unwrap()
}

fn catalog() -> Catalog {
    Catalog::from_json(include_str!("catalog.json")).unwrap()
}

fn report(records: &[Value]) -> Report {
    report_on(&catalog(), records)
}

#[track_caller]
fn assert_cost(report: &Report, usd: f64) {
    let json: Value = serde_json::from_str(&report.to_json()).unwrap();
    let cost = json["cost_usd"].as_f64().unwrap();
    assert!((cost - usd).abs() < 1e-9, "{cost} is not {usd}");
    let by_kind: f64 = report.cost_parts().map(|(_, usd)| usd).sum();
    assert!(
        (by_kind - usd).abs() < 1e-9,
        "the kinds add up to {by_kind}"
    );
}

/// Checks a log's total, which must need no caveat.
#[track_caller]
fn assert_bill(records: &[Value], usd: f64) {
    let report = report(records);
    assert_eq!(report.caveats, [""; 0]);
    assert_cost(&report, usd);
}

/// An object with more keys.
fn with(mut object: Value, more: Value) -> Value {
    for (key, value) in more.as_object().unwrap() {
        object[key] = value.clone();
    }
    object
}

/// Anthropic's counts for 100,000 input and 2,000 output tokens: $1.10 on `large`, $0.11 on `small`.
fn counts(more: Value) -> Value {
    let plain = json!({"input_tokens": 100_000, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0, "output_tokens": 2_000});
    with(plain, more)
}

fn anthropic(more_usage: Value) -> Value {
    json!({"id": "m1", "type": "message", "role": "assistant", "model": "large", "stop_reason": "end_turn",
           "content": [{"type": "text", "text": "Done."}], "usage": counts(more_usage)})
}

fn chat(model: &str, more_usage: Value) -> Value {
    let usage = json!({"prompt_tokens": 100_000, "completion_tokens": 2_000});
    json!({"id": "c1", "model": model, "choices": [{"message": {"role": "assistant", "content": "Done."}}],
           "usage": with(usage, more_usage)})
}
