//! What every command owes to a terminal and a pipe.

use std::{io, process};

use serde_json::json;

use crate::{Outcome, check::looping, command, loopmeter};

const CODES: &str = "\x1b]0;title\x07\x1b[41m\u{9b}2J\x7f\u{202e}";

fn coded_run() -> String {
    let call = json!({"name": format!("send_email{CODES}"), "arguments": CODES, "result": CODES});
    let step = json!({"agent": CODES, "model": CODES, "output": CODES, "calls": [call]});
    json!({"id": CODES, "task_type": CODES, "steps": vec![step; 12]}).to_string()
}

#[test]
fn escape_codes_reach_no_terminal() {
    for line in [
        "check --steps",
        "check --json",
        "review",
        "review --json",
        "incident --unredacted",
        "incident --quote --json",
        "tune --csv",
        "tune --compare model",
    ] {
        // With colour forced, nothing is stripped on the way out.
        let shown = Outcome::of(
            command()
                .args(line.split(' '))
                .env_remove("NO_COLOR")
                .env("CLICOLOR_FORCE", "1")
                .write_stdin(coded_run()),
        )
        .stdout;
        assert!(shown.contains("title"), "{line}: {shown}");
        for code in ["\x1b]", "\x07", "\x1b[41m", "\u{9b}", "\x7f", "\u{202e}"] {
            assert!(!shown.contains(code), "{line}: {code:?}");
        }
    }
}

#[test]
fn json_keeps_the_text_that_it_escapes() {
    assert_eq!(
        loopmeter(&["check", "--json"], &coded_run()).json_lines()[0]["id"],
        CODES
    );
}

#[test]
fn no_color_turns_colour_off() {
    let is_coloured = |no_color| {
        let mut explain = command();
        explain
            .arg("explain")
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", no_color);
        Outcome::of(&mut explain).stdout.contains('\x1b')
    };
    assert!(is_coloured("") && !is_coloured("1"));
}

#[test]
fn a_closed_pipe_is_quiet_and_hides_no_loop() {
    let trace = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&trace, looping()).unwrap();
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let output = process::Command::new(env!("CARGO_BIN_EXE_loopmeter"))
        .arg("check")
        .arg(trace.path())
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}
