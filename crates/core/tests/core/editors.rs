//! Coding agents that edit files and run one test many times.

use loopmeter_core::{Code, Preset, Step};

use crate::script::*;

pub fn change(n: usize) -> Step {
    edit("src/rota.py", word(n), word(n + 1))
}

pub fn repro(result: impl Into<String>) -> Step {
    shell("cd /repo && python repro.py", result)
}

pub fn traceback(line: usize, error: &str) -> String {
    format!(
        "Traceback (most recent call last):\n  File \"/repo/repro.py\", line {line}, in <module>\n{error}"
    )
}

#[test]
fn a_long_task_fixes_one_stubborn_failure_after_another() {
    let bug = |bug: usize| {
        let error = format!("KeyError: '{}'", word(bug + 900));
        let mut steps = rounds(5, |n| [change(bug * 9 + n), repro(traceback(n, &error))]);
        steps.extend([change(bug * 9 + 7), repro("Rota printed for 7 days")]);
        steps
    };
    goes_on(&(0..12).flat_map(bug).collect::<Vec<_>>());
}

#[test]
fn many_different_errors_and_then_one_twice() {
    let error = |n: usize| traceback(4, &format!("ValueError: {}", prose(n.min(14), 5)));
    goes_on(&rounds(17, |n| [change(n), repro(error(n))]));
}

#[test]
fn a_script_prints_the_same_for_a_while() {
    goes_on(&rounds(7, |n| {
        [change(n), repro("Shifts this week: 4, wanted 5")]
    }));
}

#[test]
fn several_edits_to_each_failing_check() {
    let attempt = |n| {
        [
            change(n * 3),
            change(n * 3 + 1),
            change(n * 3 + 2),
            repro(traceback(n, "KeyError: 'night'")),
        ]
    };
    stops(&rounds(25, attempt), Code::NoProgress, 20..=56);
}

#[test]
fn a_script_written_and_run_in_one_command() {
    let trial = |n: usize, result| {
        shell(
            format!(
                "# Try again\ncat > t.py <<'EOF'\nimport rota\nrm = rota.{}()\nprint(rm > 1)\nEOF\npython t.py",
                word(n)
            ),
            result,
        )
    };
    stops(
        &rounds(20, |n| {
            [trial(n, traceback(1, "ImportError: no module named rota"))]
        }),
        Code::ToolRetry,
        4..=11,
    );
    passes(&rounds(20, |n| [trial(n, "True".into())]));
}

#[test]
fn a_linter_refuses_each_reworded_edit() {
    let refusal = |n: usize| {
        format!(
            "Your edit has introduced a syntax error and was not applied.\n{}\n{}",
            prose(n, 8),
            prose("rota", 150)
        )
    };
    let code = |n: usize| format!("if error: raise Error('{}')", prose(n, 20));
    let attempt = |n| {
        call(
            "edit",
            serde_json::json!({"path": "a.py", "text": code(n)}).to_string(),
            refusal(n),
        )
    };
    stops(&rounds(15, |n| [attempt(n)]), Code::ToolRetry, 4..=11);
}

#[test]
fn an_edit_is_turned_down_in_plain_words() {
    let attempt = |n| {
        call(
            "patch_file",
            format!(r#"{{"path": "a.py", "diff": "{}"}}"#, word(n)),
            "The search block did not match the file.",
        )
    };
    stops(&rounds(15, |n| [attempt(n)]), Code::ToolRetry, 4..=11);
}

#[test]
fn a_guide_consulted_before_each_edit() {
    goes_on(&rounds(40, |n| {
        [read("STYLE.md"), edit(&word(n), "colour", "color")]
    }));
}

#[test]
fn a_stash_to_see_whether_a_failure_is_old() {
    let compare = |n: usize| {
        let test = || {
            shell(
                format!("pytest tests/{}.py", word(n)),
                format!("FAILED {}\n1 failed, {n} passed", word(n + 50)),
            )
        };
        [
            change(n),
            test(),
            shell("git stash", "Saved working directory"),
            test(),
            shell("git stash pop", "Dropped refs/stash@{0}"),
        ]
    };
    goes_on(&rounds(3, compare));
}

#[test]
fn each_edit_trades_one_failing_test_for_the_next() {
    passes(&rounds(20, |n| {
        [
            change(n),
            shell(
                "pytest -x",
                format!(
                    "FAILED test_rota.py::test_{}\n1 failed in 0.4s",
                    word(n + 70)
                ),
            ),
        ]
    }));
}

#[test]
fn a_command_with_a_trivial_change() {
    let tweaks: [fn(usize) -> String; 2] = [
        |n| format!("git status # attempt {n}"),
        |n| format!("timeout {} git status", 30 + n * 10),
    ];
    for tweak in tweaks {
        let run = rounds(20, |n| {
            [shell(
                tweak(n),
                "On branch main\nnothing to commit, working tree clean",
            )]
        });
        assert!(
            stop_step(&Default::default(), &run).is_some_and(|step| step <= 11),
            "{}",
            tweak(1)
        );
    }
    let patient = |n: usize| {
        call(
            "run_tests",
            format!(r#"{{"suite": "all", "timeout": {}}}"#, 60 + n * 30),
            "0 tests collected",
        )
    };
    assert!(
        stop_step(&Default::default(), &rounds(20, |n| [patient(n)]))
            .is_some_and(|step| step <= 11)
    );
}

#[test]
fn one_path_spelled_many_ways() {
    let path = |n: usize| {
        format!(
            r#"{{"path": "{}src{}"}}"#,
            "./".repeat(n / 2),
            "/".repeat(n % 2)
        )
    };
    stops(
        &rounds(20, |n| [call("list_dir", path(n), "main.c\nutil.c")]),
        Code::NoProgress,
        3..=11,
    );
}

#[test]
fn a_log_is_watched_while_a_build_runs() {
    let log = |n: usize| {
        (0..n + 20)
            .map(|unit| format!("Compiling {}\n", word(unit)))
            .collect::<String>()
    };
    passes(&rounds(30, |n| {
        [call("get_output", r#"{"shell": 1}"#, log(n))]
    }));
}

#[test]
fn warnings_are_cleared_one_by_one() {
    let report = |n: usize| {
        format!(
            "{}\n{} problems",
            (n..20)
                .map(|row| format!("{row}:1 error unused variable\n"))
                .collect::<String>(),
            20 - n
        )
    };
    goes_on(&rounds(19, |n| [change(n), shell("eslint .", report(n))]));
}

#[test]
fn an_assertion_comes_nearer_with_each_edit() {
    let error = |n: usize| traceback(9, &format!("AssertionError: {} != 100", 40 + n * 5));
    goes_on(&rounds(12, |n| [change(n), repro(error(n))]));
}

#[test]
fn a_server_is_restarted_and_asked_after_each_feature() {
    let feature = |n: usize| {
        [
            change(n),
            shell(
                "docker compose restart",
                "Container web Started in the background",
            ),
            shell("sleep 3", ""),
            shell(format!("curl localhost/{}", word(n)), prose(n, 20)),
        ]
    };
    goes_on(&rounds(25, feature));
}

#[test]
fn the_same_status_and_listing_between_edits() {
    let round = |n: usize| {
        [
            change(n),
            shell("git status --short", " M src/rota.py and nothing else"),
            shell("ls src", "rota.py shifts.py staff.py"),
            repro(prose(n, 12)),
        ]
    };
    goes_on(&rounds(25, round));
}

#[test]
fn the_coding_preset_allows_more_tries_but_not_endless_ones() {
    let tries = rounds(40, |n| {
        [change(n), repro(traceback(n, "KeyError: 'night'"))]
    });
    let [usual, coding] =
        [Preset::Default, Preset::Coding].map(|preset| stop_step(&preset.into(), &tries).unwrap());
    assert!(coding > usual * 3 / 2);
}
