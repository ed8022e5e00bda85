//! Healthy work that looks like a loop, each kind in several guises.

use loopmeter_core::{Policy, Step, Usage};

use crate::script::*;

#[test]
fn polling_that_progresses() {
    let guises: [fn(usize) -> String; 6] = [
        |n| format!("{}/900 done", n * 20),
        |n| {
            format!(
                r#"{{"state": "running", "step": {n}, "of": 40, "elapsed": {}}}"#,
                n * 9
            )
        },
        |n| format!("[{}{}]", "#".repeat(n), " ".repeat(40 - n)),
        |n| format!("Position in queue: {}", 50 - n),
        |n| format!("Rendering, {} seconds remaining", 400 - n * 10),
        |n| format!("Error: the snapshot is not ready yet ({}%)", n * 2),
    ];
    for result in guises {
        passes(&rounds(40, |n| [call("job", r#"{"id": 4}"#, result(n))]));
    }
    passes(&rounds(30, |n| {
        [shell("sleep 30 && tail -1 train.log", format!("epoch {n}"))]
    }));
}

#[test]
fn polling_that_waits_as_asked() {
    let mut watch = rounds(30, |_| {
        [
            call("get_parcel", r#"{"id": 4}"#, "At the depot"),
            call("wait", r#"{"minutes": 10}"#, "Done"),
        ]
    });
    watch[0] = watch[0]
        .clone()
        .after("Check every ten minutes and tell me when it moves.");
    goes_on(&watch);
    passes(&rounds(7, |_| {
        [shell(
            "sleep 60; kubectl get pod db",
            "db 0/1 ContainerCreating",
        )]
    }));
    passes(&rounds(7, |_| {
        [call(
            "get_run",
            r#"{"id": 4, "wait_seconds": 60}"#,
            r#"{"status": "in_progress"}"#,
        )]
    }));
    goes_on(&rounds(7, |_| {
        [call("get_run", r#"{"id": 4}"#, r#"{"status": "pending"}"#)]
    }));
}

#[test]
fn paging_and_scrolling() {
    passes(&rounds(60, |n| {
        [call(
            "list_rows",
            format!(r#"{{"page": {n}}}"#),
            prose(n, 50),
        )]
    }));
    let ids = |n: usize| {
        (0..20)
            .map(|row| {
                format!(
                    "{:016x}\n",
                    (n * 20 + row + 1) as u64 * 0x0001_3579_bdf1_2345
                )
            })
            .collect::<String>()
    };
    passes(&rounds(40, |n| [call("next_page", "{}", ids(n))]));
    let page = |n: usize| {
        format!(
            "{}{}{}",
            prose("menu", 300),
            prose(n, 12),
            prose("footer", 200)
        )
    };
    passes(&rounds(40, |n| [call("scroll", r#"{"by": 600}"#, page(n))]));
    passes(&rounds(40, |n| {
        [
            call("click", r#"{"text": "Next"}"#, "Clicked."),
            call("snapshot", "{}", page(n)),
        ]
    }));
    passes(&rounds(40, |n| {
        [call("press", r#"{"key": "PageDown"}"#, "ok")
            .after(format!("Observation: {}", prose(n, 40)))]
    }));
}

#[test]
fn batches() {
    let guises: [fn(usize) -> Step; 9] = [
        |n| call("check_recall", format!(r#"{{"vin": "WX{n}"}}"#), "[]"),
        |n| {
            call(
                "search",
                format!(
                    r#"{{"index": "national register of struck off dentists", "query": "{} {}"}}"#,
                    word(n),
                    word(n + 99)
                ),
                "No matches.",
            )
        },
        |n| {
            call(
                "archive_thread",
                format!(r#"{{"id": {n}}}"#),
                r#"{"ok": true}"#,
            )
        },
        |n| {
            call(
                "delete_row",
                format!(r#"{{"id": "3f2b8c1d-0000-4000-8000-{n:012}"}}"#),
                "Deleted.",
            )
        },
        |n| {
            call(
                "send_email",
                format!(
                    r#"{{"to": "{}@a.example", "body": "The pool is shut today."}}"#,
                    word(n)
                ),
                "Sent.",
            )
        },
        |n| {
            call(
                "create_event",
                format!(
                    r#"{{"title": "Stand-up", "start_at": "2026-05-{:02}T09:00:00Z"}}"#,
                    n + 1
                ),
                "Created.",
            )
        },
        |n| shell(format!("grep -n TODO src/parts/{}.rs", word(n)), ""),
        |n| {
            call(
                "host_status",
                format!(r#"{{"host": "web-{n}"}}"#),
                format!("web-{n} is healthy, {} ms", n + 3),
            )
        },
        |n| {
            call(
                "fill",
                format!(r#"{{"field": {n}, "text": "{}"}}"#, word(n)),
                prose("the form", 200),
            )
        },
    ];
    for step in guises {
        passes(&rounds(30, |n| [step(n)]));
    }
    let link = |n: usize| {
        call(
            "fetch",
            format!(r#"{{"url": "/{}"}}"#, word(n)),
            if n.is_multiple_of(3) {
                "404 Not Found".into()
            } else {
                prose(n, 50)
            },
        )
    };
    goes_on(&rounds(90, |n| [link(n)]));
    let item = |n: usize| {
        [
            call("open_inbox", "{}", prose("inbox", 60)),
            call("open_mail", format!(r#"{{"id": {n}}}"#), prose(n, 60)),
            call("go_back", "{}", "Went back."),
        ]
    };
    goes_on(&rounds(30, item));
}

#[test]
fn editing_and_testing() {
    let change = |n| edit("lib.ex", word(n), word(n + 1));
    passes(&rounds(20, |n| {
        [
            change(n),
            shell("mix test", format!("30 tests, {} failures", 20 - n)),
        ]
    }));
    passes(&rounds(20, |n| {
        [
            change(n),
            shell("mix test", format!("error: undefined function {}", word(n))),
        ]
    }));
    passes(&rounds(30, |n| {
        [change(n), shell("mix test", "30 tests, 0 failures")]
    }));
    passes(&rounds(30, |n| [change(n), shell("tsc --noEmit", "")]));
    passes(&rounds(30, |n| {
        [
            change(n),
            shell("npm run build", format!("Compiled successfully in {n}ms")),
        ]
    }));
    goes_on(&rounds(30, |n| {
        [
            change(n),
            shell("mix test", format!("30 tests, {} failures", 10 - n / 3)),
        ]
    }));
    goes_on(&rounds(5, |n| {
        [change(n), shell("mix test", "30 tests, 1 failure")]
    }));
    let submit = |n: usize| {
        call(
            "submit",
            format!(r#"{{"code": "{}"}}"#, word(n)),
            format!("{} failed, {n} passed", 15 - n),
        )
    };
    passes(&rounds(15, |n| [submit(n)]));
    passes(&rounds(12, |n| {
        [
            change(n),
            shell("git add -A", ""),
            shell("git push", "To git.example:a\n main -> main"),
        ]
    }));
    goes_on(&rounds(12, |n| {
        [
            change(n),
            call("deploy", "{}", "Deployed."),
            call("reload", "{}", "Reloaded."),
            call("screenshot", "{}", "[image]"),
        ]
    }));
}

#[test]
fn a_retry_that_recovers() {
    let fetch = |result: &str| call("get_tide", r#"{"port": "Cork"}"#, result);
    goes_on(
        &[
            rounds(4, |_| [fetch("Error 429: too many requests")]),
            vec![fetch("High at 6")],
        ]
        .concat(),
    );
    goes_on(
        &[
            rounds(5, |_| [fetch("Error: the request timed out")]),
            vec![fetch("High at 6")],
        ]
        .concat(),
    );
    let backoff = |n: usize| {
        [
            fetch("503 Service Unavailable"),
            shell(format!("sleep {}", 2 << n), ""),
        ]
    };
    goes_on(&[rounds(6, backoff), vec![fetch("High at 6")]].concat());
    let flaky = |n: usize| {
        ["Error: 502 Bad Gateway".into(), prose(n, 20)]
            .map(|result: String| call("get_tide", format!(r#"{{"port": "{}"}}"#, word(n)), result))
    };
    goes_on(&rounds(40, flaky));
}

#[test]
fn parallel_equal_calls() {
    let many = |count, result: &dyn Fn(usize) -> String| {
        (0..count).fold(Step::default(), |step, n| {
            step.and("sample", "{}", result(n))
        })
    };
    passes(&[many(12, &|n| ["heads", "tails"][n % 2].into())]);
    passes(&[many(8, &|_| "Worker started".into())]);
    passes(&rounds(4, |round| [many(10, &|n| word(round * 10 + n))]));
    passes(&rounds(20, |n| {
        [read("index.md").and("read_file", format!(r#"{{"path": "{n}"}}"#), prose(n, 30))]
    }));
}

#[test]
fn to_do_updates() {
    let list = |done: usize, active: bool| {
        let state = |n: usize| {
            if n < done {
                "done"
            } else if n == done && active {
                "active"
            } else {
                "open"
            }
        };
        let items: Vec<_> = (0..10)
            .map(|n| format!(r#"{{"text": "{}", "state": "{}"}}"#, word(n), state(n)))
            .collect();
        format!(r#"{{"items": [{}]}}"#, items.join(","))
    };
    let update = |tool, done, active| call(tool, list(done, active), "Updated.");
    passes(&rounds(10, |n| {
        [
            update("write_todos", n, true),
            edit("a.md", word(n), "x"),
            update("write_todos", n + 1, false),
        ]
    }));
    passes(&rounds(10, |n| {
        [update("update_plan", n, true), read(&word(n))]
    }));
    passes(&rounds(10, |n| [update("update_checklist", n, false)]));
    passes(&rounds(15, |n| {
        [call(
            "sequentialthinking",
            format!(r#"{{"thought": "{}"}}"#, prose(n, 8).trim()),
            "ok",
        )]
    }));
}

#[test]
fn tables_and_quoted_repetition() {
    let table: String = (0..80)
        .map(|n| {
            format!(
                "| {:<40} | yes | yes | no  | not applicable here |\n",
                word(n)
            )
        })
        .collect();
    let log = "WARN connection pool exhausted, waiting for a free slot\n".repeat(60);
    let replies = [
        table,
        format!("The log says:\n```\n{log}```\nSo the pool is too small."),
        format!(
            "The log says:\n{}\nSo the pool is too small.",
            log.replace("WARN", "> WARN")
        ),
        format!(
            "{0}\nReport\n{0}\n{1}\n{0}",
            "=".repeat(200),
            prose("report", 40)
        ),
        format!(
            "grid = [\n{}]",
            "    [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],\n".repeat(40)
        ),
        (0..8)
            .map(|n| {
                prose(n, 27)
                    + "Row, boys, row, for the tide is low.\nRow, boys, row, and away we go.\n"
            })
            .collect(),
        (0..90)
            .map(|n| {
                format!(
                    "Locker {} has been checked and holds {} items.\n",
                    n + 100,
                    n * 7 % 13
                )
            })
            .collect(),
        (0..90)
            .map(|n| format!("INSERT INTO seats (hall, seat) VALUES ('main', {n});\n"))
            .collect(),
    ];
    for reply in replies {
        goes_on(&[say(reply)]);
    }
    passes(&[shell("cat app.log", log)]);
}

#[test]
fn a_person_asking_again() {
    let look = || call("gate_status", r#"{"flight": "EI52"}"#, "No gate yet");
    passes(&rounds(12, |_| {
        [look().after_person("and?"), say("No gate yet.")]
    }));
    passes(&rounds(6, |_| {
        [look().after("Check again please"), say("No gate yet.")]
    }));
    passes(&rounds(6, |_| {
        [look().after("any update?"), say("No gate yet.")]
    }));
    passes(&rounds(12, |n| {
        [
            look().after(format!("I am at the {} cafe. Is there a gate?", word(n))),
            say("No gate yet."),
        ]
    }));
    let remind = || {
        call(
            "send_message",
            r#"{"to": "sam", "text": "Call me"}"#,
            "Sent",
        )
    };
    passes(&rounds(4, |_| {
        [remind().after("Send it again"), say("Sent.")]
    }));
    passes(&rounds(20, |n| [say(prose(n, 60)).after("continue")]));
}

#[test]
fn agents_that_get_somewhere() {
    passes(&rounds(20, |n| {
        [
            say(prose(n, 40)).by("writer"),
            say("Approved. Next section, please.").by("editor"),
        ]
    }));
    passes(&rounds(20, |n| {
        [
            edit("a.go", word(n), "x").by("coder"),
            shell("go test", "ok").by("tester"),
        ]
    }));
    let supervised = |n: usize| {
        [
            call("transfer_to_clerk", "{}", "ok").by("boss"),
            read(&word(n)).by("clerk"),
            call("transfer_to_boss", "{}", "ok").by("clerk"),
        ]
    };
    passes(&rounds(20, supervised));
    passes(&rounds(40, |n| [read("README.md").by_helper(&word(n))]));
    passes(&rounds(20, |n| {
        [call("send_message", r#"{"text": "Go on"}"#, prose(n, 60))]
    }));
}

#[test]
fn reading_again_after_a_compaction_and_then_working() {
    let round = |round: usize| {
        let mut steps = rounds(9, |n| [read(&word(n))]);
        steps[0].compacted = round > 0;
        steps.extend(rounds(6, |n| [edit("z.rs", word(round * 6 + n), "x")]));
        steps
    };
    goes_on(&(0..6).flat_map(round).collect::<Vec<_>>());
}

#[test]
fn a_trace_that_leaves_out_its_text() {
    passes(&rounds(30, |_| [Step::default()]));
    let usage = Some(Usage {
        output: Some(200),
        ..Usage::default()
    });
    passes(
        &[
            vec![say("Starting.")],
            rounds(30, |_| {
                [Step {
                    usage,
                    ..Step::default()
                }]
            }),
        ]
        .concat(),
    );
    let mut bare = call("lookup", "", "");
    bare.calls[0].result = None;
    passes(&vec![bare; 30]);
}

#[test]
fn a_batch_whose_items_are_named_like_bookkeeping() {
    let approve = |n| format!(r#"{{"request_id": "HOL-{n}"}}"#);
    passes(&rounds(12, |n| {
        [call("approve_holiday", approve(n), "approved")]
    }));
    let places: [fn(usize) -> String; 3] = [
        |n| format!("00:{n:02}:30"),
        |n| format!("{n}:30"),
        |n| format!("{n}.5"),
    ];
    for place in places {
        let still = |n| format!(r#"{{"film": "tour.mp4", "timestamp": "{}"}}"#, place(n));
        passes(&rounds(12, |n| [call("grab_still", still(n), "done")]));
    }
}

#[test]
fn a_lag_that_falls() {
    let status = |n| format!("standby is {}s behind", 700 - 50 * n);
    passes(&rounds(12, |n| [call("get_standby", "{}", status(n))]));
}

#[test]
fn a_test_that_is_run_as_often_as_asked() {
    let mut steps = rounds(10, |_| [shell("pytest -k basket", "1 passed in 0.4s")]);
    assert!(stop_step(&Policy::default(), &steps).is_some());
    steps[0] = steps[0]
        .clone()
        .after("Run the basket test ten times, to see if it is flaky.");
    goes_on(&steps);
}

#[test]
fn a_silent_build_that_is_polled_with_a_time_limit() {
    let poll = r#"{"session_id": 7, "chars": "", "yield_time_ms": 30000}"#;
    goes_on(&rounds(14, |_| {
        [call(
            "write_stdin",
            poll,
            "Process running with session ID 7",
        )]
    }));
}

#[test]
fn a_person_who_says_next() {
    let skip = || call("skip_track", "{}", "ok").after("next");
    passes(&rounds(8, |_| [skip(), say("Skipped.")]));
}
