//! `loopmeter tune`.

use std::fs;

use ::loopmeter::{Action, Guard, Options, Policy};
use serde_json::{Value, json};

use crate::{Outcome, loopmeter};

/// A made-up word, different for each number.
fn word(number: usize) -> String {
    const SYLLABLES: [&str; 10] = ["ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru"];
    format!("{number:04}")
        .bytes()
        .map(|digit| SYLLABLES[usize::from(digit - b'0')])
        .collect()
}

/// A run that reads this many different pages.
fn run(steps: usize, success: bool, task_type: &str) -> String {
    let mut messages = vec![json!({"role": "user", "content": "Summarise the manual."})];
    for page in 0..steps {
        let topic = word(page);
        let text = [1000, 2000, 3000, 4000]
            .map(|start| word(start + page))
            .join(" ");
        let call = json!({"id": topic, "function": {"name": "read", "arguments": json!({"page": topic}).to_string()}});
        messages.push(json!({"role": "assistant", "tool_calls": [call]}));
        messages.push(json!({"role": "tool", "tool_call_id": topic, "content": text}));
    }
    json!({"id": format!("{task_type}-{steps}"), "success": success, "task_type": task_type, "messages": messages}).to_string() + "\n"
}

/// Twenty good runs of up to 21 steps, and a failed one of 60.
pub fn history() -> String {
    (2..22)
        .map(|steps| run(steps, true, "manuals"))
        .chain([run(60, false, "manuals")])
        .collect()
}

#[test]
fn a_tuned_policy_stops_the_long_failure_and_lets_good_runs_finish() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("policy.json");
    let path = path.to_str().unwrap();
    let tuned = loopmeter(
        &["tune", "--max-good-stopped", "0.05", "--out", path],
        &history(),
    );
    assert_eq!(tuned.status, 0, "{}", tuned.stderr);
    assert!(
        tuned.stdout.contains("Calibrated on 20 good runs")
            && tuned.stdout.contains("95th percentile")
    );
    let new_runs =
        run(15, true, "manuals") + &run(70, false, "manuals") + &run(70, true, "other work");
    let reports = loopmeter(&["check", "--json", "--policy", path], &new_runs).json_lines();
    let stops: Vec<_> = reports
        .iter()
        .map(|report| report["stop_step"].as_u64())
        .collect();
    assert_eq!(stops, [None, Some(22), None]);
}

#[test]
fn the_dates_of_the_runs_set_the_monthly_volume() {
    let dated = |(run, day): (&str, u32)| {
        let reply = format!(r#""role":"assistant","timestamp":"2026-11-{day:02}T09:00:00Z""#);
        run.replace(r#""role":"assistant""#, &reply) + "\n"
    };
    // Twenty-one runs in ten days.
    let runs: String = history().lines().zip((1..=10).cycle()).map(dated).collect();
    for (runs, flags, volume) in [
        (&runs, &["tune"][..], "63"),
        (&runs, &["tune", "--runs-per-month", "5k"], "5,000"),
        (&history(), &["tune"], "1,000"),
    ] {
        let printed = loopmeter(flags, runs).stdout;
        assert!(
            printed.contains(&format!("Of {volume} runs a month")),
            "{printed}"
        );
    }
}

#[test]
fn too_few_runs_promise_nothing() {
    let outcome = loopmeter(&["tune", "--max-good-stopped", "1%"], &history());
    assert_eq!(outcome.status, 1);
    assert!(
        outcome.stdout.contains("takes 99, and these have 20"),
        "{}",
        outcome.stdout
    );
}

#[test]
fn tune_check_and_the_live_guard_stop_the_same_runs_of_one_step() {
    let step = |tokens: u64| json!({"output": "Done.", "usage": {"input": tokens, "output": 10}});
    let steps: Vec<_> = (1..=60).map(|run| step(run * 100)).collect();
    let runs: String = (steps.iter())
        .map(|step| json!({"success": true, "steps": [step]}).to_string() + "\n")
        .collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    let tuned = loopmeter(&["tune", "--json", "--out", path], &runs).json_lines();
    assert_eq!(tuned[0]["groups"][0]["after"]["good_stopped"], 2);

    let reports = loopmeter(&["check", "--json", "--policy", path], &runs).json_lines();
    assert_eq!(
        reports
            .iter()
            .filter(|report| report["stop_step"] == 1)
            .count(),
        2
    );

    let policy = Policy::from_json(&fs::read_to_string(path).unwrap()).unwrap();
    let is_stopped = |step: &&Value| {
        let guard = Guard::new(policy.clone(), Options::default()).unwrap();
        let step = serde_json::from_value((*step).clone()).unwrap();
        guard.after_step(step).action == Action::Stop
    };
    assert_eq!(steps.iter().filter(is_stopped).count(), 2);
}

const HAND_WRITTEN: &str =
    r#"{"limits": {"cost_usd": 7}, "tools": {"pay": {"irreversible": true}}}"#;

/// Tunes into a hand-written policy, and returns the exit status and what the file then holds.
fn tune_into_a_policy(options: &[&str]) -> (i32, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, HAND_WRITTEN).unwrap();
    let command = ["tune", "--out", file.path().to_str().unwrap()];
    let outcome = loopmeter(&[&command, options].concat(), &history());
    (outcome.status, fs::read_to_string(&file).unwrap())
}

#[test]
fn a_policy_is_left_alone_unless_tuning_succeeds() {
    for (options, status) in [
        (["--max-good-stopped", "1%"], 1),
        (["-", "missing.jsonl"], 2),
    ] {
        assert_eq!(
            tune_into_a_policy(&options),
            (status, HAND_WRITTEN.to_owned())
        );
    }
}

#[test]
fn a_policy_keeps_what_tuning_does_not_set() {
    for (options, preset) in [(&[][..], "default"), (&["--preset", "coding"], "coding")] {
        let (status, text) = tune_into_a_policy(options);
        let policy: Value = serde_json::from_str(&text).unwrap();
        assert!(status == 0 && policy["preset"] == preset, "{text}");
        assert!(
            policy["limits"]["cost_usd"] == 7.0 && policy["tools"]["pay"]["irreversible"] == true
        );
        assert!(policy["task_types"]["manuals"]["limits"]["tokens"].is_number());
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_loses_nothing_and_one_that_succeeds_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (policy, link) = (
        folder.path().join("policy.json"),
        folder.path().join("link.json"),
    );
    fs::write(&policy, HAND_WRITTEN).unwrap();
    fs::set_permissions(&policy, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&policy, &link).unwrap();
    let tune = |most_blocks: &str| {
        let script = r#"trap '' XFSZ; ulimit -f "$1"; exec "$0" tune --out link.json"#;
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_loopmeter"), most_blocks]);
        Outcome::of(shell.current_dir(&folder).write_stdin(history())).status
    };
    assert_eq!(tune("0"), 2);
    assert_eq!(fs::read_to_string(&policy).unwrap(), HAND_WRITTEN);
    assert_eq!(tune("100"), 0);
    assert!(link.is_symlink() && fs::read_to_string(&policy).unwrap().contains("tokens"));
    assert_eq!(
        policy.metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_trace_is_never_overwritten() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, history()).unwrap();
    let outcome = loopmeter(
        &["tune", "--out", file.path().to_str().unwrap()],
        &history(),
    );
    assert_eq!(
        (outcome.status, fs::read_to_string(&file).unwrap()),
        (2, history())
    );
}

#[test]
fn a_sweep_ends_where_nothing_is_stopped() {
    let table = loopmeter(&["tune", "--sweep", "steps", "--csv"], &history()).stdout;
    assert!(
        table.starts_with("steps,good_stopped") && table.ends_with(",0,0,0,0,0\r\n"),
        "{table}"
    );
}

#[test]
fn groups_are_compared_and_their_names_stay_text() {
    let runs = history() + &run(3, true, "mail\u{1b}[2J");
    let text = loopmeter(&["tune", "--compare", "task_type"], &runs).stdout;
    assert!(
        text.contains(r"mail\u{1b}[2J") && text.contains("Cost per successful run"),
        "{text}"
    );
}
