//! `loopmeter spend`.

use std::{fs, path::Path};

use serde_json::json;

use crate::{Outcome, command};

/// A Claude Code session with one call on each side of midnight, UTC.
fn session(project: &str, tokens: u64) -> String {
    let line = |(number, time): (usize, &str)| {
        let usage = json!({"input_tokens": tokens, "output_tokens": 0});
        let message = json!({"id": format!("{project}-{number}"), "model": "claude-haiku-4-5", "content": format!("Part {number}"), "usage": usage});
        json!({"type": "assistant", "sessionId": project, "cwd": format!("/code/{project}"), "timestamp": time, "message": message}).to_string() + "\n"
    };
    let times = ["2026-12-01T23:00:00Z", "2026-12-02T01:00:00Z"];
    times.into_iter().enumerate().map(line).collect()
}

fn home() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    for (path, text) in [
        (".claude/projects/-code-api/a.jsonl", session("api", 10_000)),
        (".claude/projects/-code-web/b.jsonl", session("web", 90_000)),
        (
            ".claude/projects/-code-web/memory/notes.md",
            "Not a trace".into(),
        ),
        (".claude/settings.json", "{}".into()),
    ] {
        let path = home.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    home
}

fn run(home: &Path, zone: &str, line: &str) -> Outcome {
    let mut command = command();
    command
        .env_clear()
        .current_dir(home)
        .env("HOME", home)
        .env("USERPROFILE", home);
    Outcome::of(command.env("TZ", zone).args(line.split(' ')))
}

fn rows(outcome: &Outcome) -> Vec<(String, u64)> {
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    let lines = outcome.json_lines().into_iter();
    lines
        .map(|row| {
            (
                row["key"].as_str().unwrap().into(),
                row["tokens"]["input"].as_u64().unwrap(),
            )
        })
        .collect()
}

#[test]
#[cfg(unix)]
fn a_call_belongs_to_its_own_day_in_the_local_zone() {
    let home = home();
    let by_day = |zone| rows(&run(home.path(), zone, "spend --json"));
    assert_eq!(
        by_day("UTC0"),
        [
            ("2026-12-01".into(), 100_000),
            ("2026-12-02".into(), 100_000)
        ]
    );
    assert_eq!(by_day("EST5"), [("2026-12-01".into(), 200_000)]);
    let later = run(
        home.path(),
        "UTC0",
        "spend --json --by project --since 2026-12-02",
    );
    assert_eq!(
        rows(&later),
        [("web".into(), 90_000), ("api".into(), 10_000)]
    );
}

#[test]
fn a_worktree_belongs_to_its_project() {
    let home = home();
    fs::write(
        home.path().join("c.jsonl"),
        session("api/.worktrees/2", 1_000),
    )
    .unwrap();
    let outcome = run(
        home.path(),
        "UTC0",
        "spend .claude c.jsonl --json --by project",
    );
    assert_eq!(rows(&outcome)[1], ("api".into(), 22_000));
}

#[test]
fn says_what_is_wrong() {
    let empty = tempfile::tempdir().unwrap();
    for (line, error) in [
        ("spend", "found no logs"),
        ("spend --since yesterday", "as in 2026-12-01"),
        (
            "spend --since 2026-12-02 --until 2026-12-01",
            "later than --until",
        ),
    ] {
        let outcome = run(empty.path(), "UTC0", line);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(error),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn check_gives_the_total_first_and_names_each_run() {
    let home = home();
    let text = run(home.path(), "UTC0", "check .claude").stdout;
    assert!(
        text.lines().next().unwrap().contains("They all cost $0.20"),
        "{text}"
    );
    assert!(
        text.find("web").unwrap() < text.find("api").unwrap(),
        "{text}"
    );
    let report = run(home.path(), "UTC0", "check .claude --json")
        .json_lines()
        .remove(0);
    assert!(report["file"].as_str().unwrap().ends_with("a.jsonl"));
    assert_eq!(
        json!([report["project"], report["started"], report["ended"]]),
        json!(["/code/api", "2026-12-01T23:00:00Z", "2026-12-02T01:00:00Z"])
    );
}
