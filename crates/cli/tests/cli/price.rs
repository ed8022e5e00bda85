//! `loopmeter price`.

use crate::{Outcome, loopmeter};

/// Invented models, so that these tests outlive real prices.
const CATALOG: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../cost/tests/cost/catalog.json"
);

/// Runs a command line, split at spaces, on the invented models.
pub fn on_test_catalog(line: &str, stdin: &str) -> Outcome {
    let args: Vec<&str> = line
        .split(' ')
        .chain(["--catalog", CATALOG, "--date", "2030-06-01"])
        .collect();
    loopmeter(&args, stdin)
}

#[test]
fn a_tier_changes_the_price_or_gets_a_caveat() {
    let line = "price flat --input 1,000,000 --json --tier";
    let priced = |tier| {
        on_test_catalog(&format!("{line} {tier}"), "")
            .json_lines()
            .remove(0)
    };
    assert_eq!(priced("batch")["cost_usd"], 1.0);
    assert_eq!(
        priced("flex")["caveats"][0],
        "There is no price for the flex tier on flat, so it is ignored for this request."
    );
}

#[test]
fn a_request_is_priced_by_kind_of_token() {
    let line = "price flat --input 50k --cache-read 40,000 --cache-write 4000 --output 500";
    let usd = on_test_catalog(&format!("{line} --json"), "").json_lines()[0]["cost_usd"]
        .as_f64()
        .unwrap();
    assert!((usd - 0.035).abs() < 1e-12);
    let text = on_test_catalog(line, "").stdout;
    assert!(
        text.contains("cache reads     40,000        $0.20  $0.008"),
        "{text}"
    );
}

#[test]
fn a_tier_and_an_overflow_are_pointed_out() {
    let text = on_test_catalog("price tiered --input 60k", "").stdout;
    assert!(
        text.contains("above 10,000") && text.contains("would not fit"),
        "{text}"
    );
}

#[test]
fn an_unknown_model_is_unpriced() {
    let outcome = on_test_catalog("price flat-2 --input 5 --json", "");
    assert_eq!(outcome.status, 1);
    assert!(outcome.json_lines()[0]["cost_usd"].is_null());
    assert!(outcome.stderr.contains("it has flat"), "{}", outcome.stderr);
}

#[test]
fn impossible_counts_are_refused() {
    for (flags, cause) in [
        ("--input 5 --cache-read 6", "counts cached tokens too"),
        ("--input -5", "0 or more"),
    ] {
        let outcome = on_test_catalog(&format!("price flat {flags}"), "");
        assert_eq!(outcome.status, 2);
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}
