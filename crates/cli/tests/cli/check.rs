//! `loopmeter check`.

use std::fs;

use serde_json::{Value, json};

use crate::loopmeter;

/// A run that calls `tool` once for each result.
fn run(id: &str, tool: &str, results: &[&str]) -> String {
    let mut messages = vec![json!({"role": "user", "content": "Find order 5521."})];
    for (index, result) in results.iter().enumerate() {
        let call = json!({"id": index.to_string(), "function": {"name": tool, "arguments": "{\"order\": 5521}"}});
        messages.push(json!({"role": "assistant", "content": null, "tool_calls": [call]}));
        messages
            .push(json!({"role": "tool", "tool_call_id": index.to_string(), "content": result}));
    }
    json!({"id": id, "messages": messages}).to_string()
}

pub fn looping() -> String {
    run("stuck", "get_order", &["Error: no such order"; 20])
}

fn healthy() -> String {
    run("fine", "get_order", &["Shipped on Monday"])
}

#[test]
fn a_healthy_run_exits_0_and_says_that_its_cost_is_estimated() {
    let outcome = loopmeter(&["check", "--json"], &healthy());
    let report = &outcome.json_lines()[0];
    assert_eq!(
        (outcome.status, &report["id"], &report["stop_step"]),
        (0, &json!("fine"), &Value::Null)
    );
    assert_eq!(report["tokens"]["input"], Value::Null);
    assert!(report["estimated_tokens"]["input"].as_u64() > Some(0));
    assert!(report["assumed_model"].is_string() && report["cost_usd"].as_f64() > Some(0.0));
}

#[test]
fn a_loop_exits_1_with_one_finding() {
    let outcome = loopmeter(
        &["check", "-", "--json"],
        &format!("{}\n{}\n", healthy(), looping()),
    );
    let reports = outcome.json_lines();
    assert_eq!((outcome.status, reports.len()), (1, 2));
    let [finding] = reports[1]["findings"].as_array().unwrap().as_slice() else {
        panic!("{}", outcome.stdout)
    };
    assert_eq!(
        (&finding["code"], &finding["level"]),
        (&json!("tool-retry"), &json!("stop"))
    );
    assert_eq!(
        (&finding["first_step"], &finding["last_step"]),
        (&json!(1), &json!(20))
    );
    assert!(finding["remedy"].is_string());
}

#[test]
fn a_bad_file_exits_2_and_the_rest_of_the_folder_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.json"), "{\"name\": \"not a trace\"}").unwrap();
    fs::write(folder.path().join("b.json"), looping()).unwrap();
    fs::write(folder.path().join(".hidden"), "ignored").unwrap();
    let outcome = loopmeter(&["check", folder.path().to_str().unwrap(), "--json"], "");
    assert_eq!((outcome.status, outcome.json_lines().len()), (2, 1));
    assert!(
        outcome.stderr.contains("a.json") && !outcome.stderr.contains(".hidden"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_model_that_the_catalog_lacks_is_unpriced() {
    let trace = json!([{"output": "Done.", "model": "house-model-9", "usage": {"input": 900, "output": 20}}]);
    let report = &loopmeter(
        &["check", "--json", "--model", "gpt-4o"],
        &trace.to_string(),
    )
    .json_lines()[0];
    assert_eq!(report["cost_usd"], Value::Null);
    assert!(
        report["caveats"][0]
            .as_str()
            .unwrap()
            .contains("house-model-9")
    );
}

#[test]
fn a_policy_file_moves_the_stop_and_a_misspelt_key_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("policy.json");
    let check = |policy: &str| {
        fs::write(&path, policy).unwrap();
        loopmeter(
            &["check", "--json", "--policy", path.to_str().unwrap()],
            &looping(),
        )
    };
    assert_eq!(
        check("\u{feff}{\"limits\": {\"steps\": 2}}").json_lines()[0]["stop_step"],
        2
    );
    let refused = check("{\"limits\": {\"stepz\": 2}}");
    assert!(
        refused.status == 2 && refused.stderr.contains("stepz"),
        "{}",
        refused.stderr
    );
}

#[test]
fn escape_codes_in_a_trace_stay_text() {
    let trace = run("a\u{9b}31m", "get\u{7}order", &["Error: \u{7}gone"; 20]);
    let outcome = loopmeter(&["check", "--steps"], &trace);
    assert!(
        outcome.stdout.contains("a\\u{9b}31m") && outcome.stdout.contains("get\\u{7}order"),
        "{}",
        outcome.stdout
    );
    assert!(
        !outcome
            .stdout
            .contains(|character: char| character.is_control() && character != '\n')
    );
}

#[test]
fn among_many_runs_a_healthy_one_takes_one_line() {
    let runs = [healthy(), healthy(), healthy(), looping()].join("\n");
    let text = loopmeter(&["check"], &runs).stdout;
    assert!(
        (text.lines().rev().take(3)).all(|line| line.starts_with("No loop")),
        "{text}"
    );
    assert!(text.contains("tool-retry") && text.contains("Runs with estimated tokens: 4."));
}

#[test]
fn a_mistyped_model_gets_suggestions() {
    let outcome = loopmeter(&["check", "--model", "gpt4o"], &healthy());
    assert!(
        outcome.status == 2 && outcome.stderr.contains("it has gpt-4o"),
        "{}",
        outcome.stderr
    );
}

/// A run in the steps format in which each step costs a dollar. A letter is a call that always has
/// the same result, and a dot is a step of new work.
fn dollar_steps(pattern: &str) -> String {
    let step = |(index, letter): (usize, char)| {
        let call = match letter {
            '.' => {
                json!({"name": "read_file", "arguments": format!("part {index}"), "result": "text ".repeat(index + 1) + &"abcdefghijklmnopqrstuvwxyz"[index..]})
            }
            _ => {
                json!({"name": format!("try_{letter}"), "arguments": "{}", "result": format!("Error: {letter} is locked")})
            }
        };
        format!(
            "{}\n",
            json!({"model": "gpt-4o", "usage": {"input": 0, "output": 100_000}, "calls": [call]})
        )
    };
    pattern.chars().enumerate().map(step).collect()
}

fn report_of(pattern: &str, options: &[&str]) -> Value {
    let arguments = [&["check", "--json"], options].concat();
    loopmeter(&arguments, &dollar_steps(pattern))
        .json_lines()
        .remove(0)
}

#[test]
fn only_the_rest_of_the_loop_is_saved() {
    let money = |report: &Value| {
        ["wasted_usd", "saved_usd", "cut_usd"].map(|key| report[key].as_f64().unwrap().round())
    };
    assert_eq!(money(&report_of(".aaaaaaaa", &[])), [7.0, 3.0, 0.0]);
    let recovered = report_of(".aaaaaaaa....", &[]);
    assert_eq!(money(&recovered), [7.0, 3.0, 4.0]);
    assert_eq!(
        recovered["verdict"]["guard"],
        "The guard would stop it at step 6 and save $3.00. The agent got out by itself after step 9, so the stop would cut off $4.00 of later work."
    );
    let over_budget = report_of("........", &["--preset", "support"]);
    assert_eq!(money(&over_budget), [0.0, 0.0, 6.0]);
}

#[test]
fn with_several_loops_the_headline_has_the_first_stop_and_all_the_waste() {
    let report = report_of("aaaaa....bbbbbbbbb", &[]);
    assert_eq!(
        (
            &report["stop_step"],
            report["wasted_usd"].as_f64().map(f64::round)
        ),
        (&json!(5), Some(12.0))
    );
    assert_eq!(
        report["verdict"]["headline"],
        "The agent called try_a 5 times and got the same error, starting at step 1. That and 1 other loop wasted $12.00 of a $18.00 bill."
    );
}

#[test]
fn steps_as_json_give_each_decision_and_its_reason() {
    let lines = loopmeter(&["check", "--steps", "--json"], &dollar_steps(".aaaaa")).json_lines();
    assert_eq!((lines.len(), &lines[0]["progress"]), (6, &json!(true)));
    let fields =
        ["step", "level", "reason", "repeats_step", "wasted", "tools"].map(|key| &lines[5][key]);
    assert_eq!(
        json!(fields),
        json!([6, "stop", "same_call", 5, true, ["try_a"]])
    );
    assert_eq!(lines[5]["readings"]["repeats"], 4.0);
}
