//! The habits of long debugging sessions that end well, each beside the loop that it resembles.

use loopmeter_core::{Code, Step};
use serde_json::json;

use crate::{
    editors::{change, repro, traceback},
    script::*,
};

fn same_failure() -> Step {
    repro(traceback(4, "KeyError: 'night'"))
}

fn new_failure(n: usize) -> Step {
    repro(traceback(4, &format!("ValueError: {}", prose(n, 60))))
}

fn refused(n: usize) -> Step {
    let arguments = json!({"path": "src/rota.py", "old": prose(n, 6), "new": word(n)});
    call(
        "replace_in_file",
        arguments.to_string(),
        "Error: the text to replace was not found in the file.",
    )
}

fn create(n: usize, result: &str) -> Step {
    let arguments = json!({"path": "repro.py", "text": prose(n, 20)});
    call("create_file", arguments.to_string(), result)
}

#[test]
fn one_failure_outlasts_six_edits_amid_everything_else() {
    let round = |n: usize| {
        [
            call("think", json!({"thought": prose(n, 30)}).to_string(), "Ok"),
            read("src/staff.py"),
            refused(n),
            read("src/rota.py"),
            change(n),
            shell("pip install -e .", "Successfully installed rota-1.0"),
            same_failure(),
        ]
    };
    let bug = |bug: usize| {
        let mut steps = rounds(6, |n| round(bug * 9 + n));
        steps.extend([change(bug * 9 + 7), repro("Rota printed for 7 days")]);
        steps
    };
    has_room(&(0..2).flat_map(bug).collect::<Vec<_>>());
    stops(&rounds(20, round), Code::NoProgress, 50..=119);
}

#[test]
fn many_different_failures_and_then_one_five_times() {
    let mut steps = rounds(15, |n| [change(n), new_failure(n)]);
    steps.extend(rounds(5, |n| [change(n + 20), same_failure()]));
    has_room(&steps);
}

#[test]
fn the_same_chores_go_with_each_new_failure() {
    has_room(&rounds(20, |n| {
        [
            change(n),
            shell("rm -rf build", ""),
            shell("make", "cc -o rota rota.c staff.c shifts.c"),
            shell("git status --short", " M src/rota.py and nothing else"),
            new_failure(n),
        ]
    }));
}

#[test]
fn every_edit_is_refused_once_and_then_put_right() {
    has_room(&rounds(20, |n| {
        [refused(n), read("src/rota.py"), change(n), new_failure(n)]
    }));
}

#[test]
fn an_edit_takes_four_tries_with_a_look_after_each() {
    let tries = |count| {
        let mut steps = vec![read("src/rota.py")];
        steps.extend(rounds(count, |n| [refused(n), read("src/rota.py")]));
        steps
    };
    has_room(&tries(4));
    assert!(stop_step(&Default::default(), &tries(20)).is_some_and(|step| step <= 16));
}

#[test]
fn a_refused_edit_is_sent_twice_more_before_it_is_put_right() {
    has_room(&[
        refused(0),
        refused(0),
        refused(0),
        change(0),
        same_failure(),
    ]);
}

#[test]
fn a_fix_is_taken_out_and_put_back_to_see_whether_a_failure_is_old() {
    let suite = |n: usize| shell(format!("pytest {}", word(n)), traceback(1, &prose(n, 60)));
    has_room(&rounds(3, |n| {
        [
            edit("src/rota.py", "None", "0o644"),
            suite(n),
            edit("src/rota.py", "0o644", "None"),
            suite(n + 9),
        ]
    }));
}

#[test]
fn a_change_spreads_over_many_files_and_the_build_stays_quiet() {
    has_room(&rounds(40, |n| {
        [
            edit(&word(n), "colour", "color"),
            shell("cargo check", "Checking rota\nFinished dev profile"),
        ]
    }));
}

#[test]
fn the_same_refusal_is_worked_round_each_time() {
    let round = |n: usize| {
        [
            create(n, "Error: repro.py already exists."),
            shell("rm repro.py", ""),
            create(n, "Created repro.py"),
            new_failure(n),
        ]
    };
    has_room(&rounds(12, round));
}
