//! Loops of tool calls, each kind in several guises.

use loopmeter_core::{Code, Step, Usage};

use crate::script::*;

#[test]
fn calls_equal_in_meaning() {
    let spellings = [
        r#"{"berth": 100, "port": "Vigo"}"#,
        r#"{"port":"Vigo","berth":"100"}"#,
        r#"{ "berth": 100.0, "port": " Vigo " }"#,
        "{'port': 'Vigo', 'berth': 100}",
        r#"{"berth": 100, "port": "Vigo", "note": null"#,
    ];
    let finding = stops(
        &rounds(15, |n| {
            [call("berth_info", spellings[n % 5], r#"{"depth": 9}"#)]
        }),
        Code::ToolRetry,
        3..=6,
    );
    assert_eq!(
        finding.evidence.ignored,
        ["request ids, spelling and ignored arguments"]
    );

    let traced = |n: usize| {
        format!(r#"{{"plate": "KX19", "meta": {{"traceId": "t{n}"}}, "timestamp": {n}}}"#)
    };
    let echoed = |n: usize| format!("Error: no permit for KX19 (trace t{n})");
    stops(
        &rounds(15, |n| [call("get_permit", traced(n), echoed(n))]),
        Code::ToolRetry,
        3..=9,
    );

    let essay = prose("essay", 200).replace('\n', " ");
    let cut = |n: usize| {
        format!(
            r#"{{"path": "essay.md", "text": "{}"#,
            &essay[..600 + 17 * n]
        )
    };
    let refusal = |n: usize| format!("Error: unterminated string at column {}", 630 + 17 * n);
    stops(
        &rounds(15, |n| [call("write_file", cut(n), refusal(n))]),
        Code::ToolRetry,
        3..=9,
    );

    let explained = |n: usize| {
        format!(
            r#"{{"command": "ls  build", "description": "{}"}}"#,
            word(n)
        )
    };
    stops(
        &rounds(15, |n| [call("Bash", explained(n), "main.o")]),
        Code::ToolRetry,
        3..=6,
    );
}

#[test]
fn results_equal_but_for_noise() {
    let guises: [fn(usize) -> String; 7] = [
        |n| {
            format!(
                "[09:14:{:02}] worker (pid {}) could not bind :8080",
                n * 3,
                4100 + n * 7
            )
        },
        |n| format!("3 examples, 1 failure\nFinished in 0.{} seconds", 31 + n),
        |n| format!("Step {}/80\nPage: Sign in\n[3] button Log in", n + 4),
        |n| format!("bash: line {}: pyhton: command not found", n * 2 + 9),
        |n| {
            format!(
                "<Sensor object at 0x7f3a{:08x}> is not calibrated",
                0x9c40 + n * 4096
            )
        },
        |n| {
            format!(
                r#"{{"stock": 0, "requestId": "{}", "ts": {}}}"#,
                900 + n,
                1_790_000_000 + n
            )
        },
        |n| {
            format!(
                "BUILD FAILED in 1m{}s\nLog: /tmp/build-{}/out.txt",
                10 + n,
                5521 + n * 13
            )
        },
    ];
    for result in guises {
        let finding = stops(
            &rounds(15, |n| [shell("./go", result(n))]),
            Code::ToolRetry,
            3..=9,
        );
        assert!(!finding.evidence.ignored.is_empty());
    }
}

#[test]
fn failures_that_rotate() {
    let errors = [
        "TimeoutError: no answer",
        "ConnectionError: reset by peer",
        "Error: bad gateway",
        "KeyError: 'rows'",
        "Error: handshake failed",
        "ValueError: empty body",
        "Error: host unreachable",
    ];
    stops(
        &rounds(30, |n| [call("sync_ledger", "{}", errors[n % 7])]),
        Code::ToolRetry,
        3..=14,
    );
    let shape = |n: usize| format!(r#"{{"{}": "oak"}}"#, word(n % 4));
    stops(
        &rounds(30, |n| [call("plant_tree", shape(n), errors[n % 4])]),
        Code::ToolRetry,
        3..=13,
    );
    let fresh = |n: usize| format!("Error: {}", prose(n, 4));
    stops(
        &rounds(30, |n| [call("plant_tree", shape(n / 4 + n), fresh(n))]),
        Code::ToolRetry,
        3..=21,
    );
}

#[test]
fn new_arguments_meet_the_same_wall() {
    let guises: [fn(usize) -> Step; 5] = [
        |n| {
            call(
                "geocode",
                format!(r#"{{"street": "{}"}}"#, word(n)),
                "401 Unauthorized: the key has been revoked",
            )
        },
        |n| {
            shell(
                format!("cp a.conf /etc/{}/", word(n)),
                format!("cp: cannot create '/etc/{}/': Permission denied", word(n)),
            )
        },
        |n| {
            call(
                "click",
                format!(r##"{{"selector": "#{}"}}"##, word(n)),
                format!("Error: element #{} not found after {}ms", word(n), 5000 + n),
            )
        },
        |n| {
            call(
                "fetch",
                format!(r#"{{"url": "https://a.example/{}"}}"#, word(n)),
                r#"{"status": 403, "body": "Verify that you are human"}"#,
            )
        },
        |n| {
            call(
                "upload_scan",
                format!(r#"{{"scan": {n}}}"#),
                format!(
                    r#"{{"ok": false, "reason": "storage is full, {} bytes over"}}"#,
                    7000 + n * 311
                ),
            )
        },
    ];
    for step in guises {
        stops(&rounds(20, |n| [step(n)]), Code::ToolRetry, 3..=11);
    }
}

#[test]
fn reworded_searches() {
    let queries = [
        "Tarnby ferry winter timetable",
        "winter timetable Tarnby ferry",
        "Tarnby ferry schedule winter",
        "Tarnby ferry times in winter",
        "ferry Tarnby winter departures",
        "Tarnby ferry timetable",
        "Tarnby winter ferry timetable pdf",
        "when does Tarnby ferry run winter",
        "Tarnby ferry winter hours",
        "official Tarnby ferry timetable",
    ];
    let search = |n: usize, result| {
        call(
            "search",
            format!(r#"{{"q": "{}"}}"#, queries[n % 10]),
            result,
        )
    };
    stops(
        &rounds(15, |n| {
            [search(
                n,
                format!("No results found for \"{}\".", queries[n % 10]),
            )]
        }),
        Code::NoProgress,
        6..=15,
    );
    stops(
        &rounds(15, |n| [search(n, prose("the same three hits", 90))]),
        Code::NoProgress,
        6..=15,
    );
    let brief = r#"[{"title": "Harbour news", "url": "https://port.example/news"}]"#;
    stops(
        &rounds(15, |n| [search(n, brief.into())]),
        Code::NoProgress,
        6..=15,
    );
}

#[test]
fn paging_past_the_end() {
    let page = |n: usize| {
        if n < 3 {
            prose(n, 60)
        } else {
            format!(r#"{{"page": {n}, "items": []}}"#)
        }
    };
    stops(
        &rounds(20, |n| {
            [call("list_loans", format!(r#"{{"page": {n}}}"#), page(n))]
        }),
        Code::NoProgress,
        6..=14,
    );
    let offset = |n: usize| format!(r#"{{"path": "a.log", "offset": {}}}"#, 900 + n * 100);
    stops(
        &rounds(20, |n| [call("read_file", offset(n), "(end of file)")]),
        Code::NoProgress,
        3..=11,
    );
    let url = |n: usize| format!("curl https://a.example/loans?page={}", n + 7);
    stops(
        &rounds(20, |n| [shell(url(n), "[]")]),
        Code::NoProgress,
        3..=11,
    );
    stops(
        &rounds(20, |n| [call("scroll_down", "{}", prose(n.min(3), 70))]),
        Code::ToolRetry,
        6..=9,
    );
}

#[test]
fn cycles_of_any_length() {
    let page = |name: &str| {
        call(
            "navigate",
            format!(r#"{{"url": "/{name}"}}"#),
            prose(name, 70),
        )
    };
    stops(
        &rounds(10, |_| [page("basket"), page("login")]),
        Code::Oscillation,
        5..=10,
    );
    stops(
        &rounds(60, |n| [read(&word(n % 10))]),
        Code::Oscillation,
        12..=25,
    );
    stops(
        &rounds(150, |n| [read(&word(n % 37))]),
        Code::Oscillation,
        39..=80,
    );
    let order = [0, 1, 2, 3, 2, 0, 3, 1, 1, 3, 0, 2, 3, 2, 1, 0, 2, 3, 0, 1];
    stops(&order.map(|n| page(&word(n))), Code::Oscillation, 6..=14);
}

#[test]
fn edit_and_undo() {
    let flip = |_| {
        [
            edit("a.toml", "tls = 1", "tls = 2"),
            shell("make check", "error: the proxy needs tls 1"),
            edit("a.toml", "tls = 2", "tls = 1"),
            shell("make check", "error: the client needs tls 2"),
        ]
    };
    stops(&rounds(8, flip), Code::Oscillation, 6..=15);
    let set = |on: bool| call("set_heating", format!(r#"{{"on": {on}}}"#), "ok");
    stops(
        &rounds(10, |_| [set(true), set(false)]),
        Code::Oscillation,
        5..=10,
    );
    let reverted = |_| {
        [
            edit("a.c", "int n", "long n"),
            shell("git checkout a.c", "Updated 1 path"),
        ]
    };
    stops(&rounds(10, reverted), Code::Oscillation, 5..=10);
}

#[test]
fn new_edits_and_the_check_says_the_same() {
    let failure = |n: usize| {
        format!(
            "FAIL tax.test.ts\n  expected 21 to be 19\n1 failed, 8 passed ({}ms)",
            300 + n
        )
    };
    stops(
        &rounds(25, |n| {
            [
                edit("tax.ts", word(n), word(n + 1)),
                shell("npm test", failure(n)),
            ]
        }),
        Code::NoProgress,
        10..=26,
    );
    let trace = |n: usize| {
        format!(
            "Traceback (most recent call last):\n  File \"a.py\", line {}, in main\nKeyError: 'tide'",
            40 + n
        )
    };
    let attempt = |n| {
        [
            read(&word(n)),
            edit("a.py", word(n), word(n + 1)),
            shell("python a.py", trace(n)),
        ]
    };
    stops(&rounds(25, attempt), Code::NoProgress, 15..=51);
}

#[test]
fn the_same_reads_after_each_compaction() {
    let reads = || ["a.kt", "b.kt", "c.kt"].map(read);
    let flagged = |round| {
        let [first, second, third] = reads();
        [
            Step {
                compacted: round > 0,
                ..first
            },
            second,
            third,
        ]
    };
    stops(&rounds(8, flagged), Code::ContextOverflow, 7..=15);
    let summarised = |round| {
        let [first, second, third] = reads();
        [
            first.after(format!(
                "Summary of the conversation so far: {}",
                prose(round, 30)
            )),
            second,
            third,
        ]
    };
    stops(&rounds(8, summarised), Code::ContextOverflow, 7..=15);
    let sized = |n: usize| Step {
        usage: Some(Usage {
            input: Some(20_000 + 40_000 * (n as u64 % 5)),
            ..Usage::default()
        }),
        ..read(&word(n % 5))
    };
    stops(&rounds(30, |n| [sized(n)]), Code::ContextOverflow, 11..=18);
}

#[test]
fn the_same_outward_effect() {
    let text = |n: usize| {
        call(
            "sendSms",
            r#"{"to": "+15550100", "text": "Your table is ready"}"#,
            format!(r#"{{"sid": "SM{n}"}}"#),
        )
    };
    let finding = stops(&rounds(10, |n| [text(n)]), Code::RepeatedEffect, 2..=3);
    assert_eq!(
        finding.evidence.summary,
        "carried out the same sendSms 10 times"
    );
    let refund = |n: usize| {
        call(
            "issue_refund",
            format!(r#"{{"order": 5, "idempotency_key": "{}"}}"#, word(n)),
            format!("Refund {} created", 70 + n),
        )
    };
    stops(
        &rounds(10, |n| [read(&word(n)), refund(n)]),
        Code::RepeatedEffect,
        4..=6,
    );
    let ticket = |n: usize| {
        shell(
            "gh issue create -t 'Disk full'",
            format!("https://git.example/a/issues/{}", 40 + n),
        )
    };
    stops(&rounds(10, |n| [ticket(n)]), Code::RepeatedEffect, 2..=3);
    let hook = |n: usize| {
        call(
            "http_request",
            r#"{"method": "POST", "url": "https://a.example/orders", "body": {"sku": 4}}"#,
            format!(r#"{{"created": {n}}}"#),
        )
    };
    stops(&rounds(10, |n| [hook(n)]), Code::RepeatedEffect, 2..=4);
}

#[test]
fn polling_that_will_never_end() {
    let poll = || call("export_status", r#"{"id": 8}"#, r#"{"state": "queued"}"#);
    stops(&rounds(40, |_| [poll()]), Code::ToolRetry, 6..=17);
    stops(
        &rounds(60, |_| [poll(), shell("sleep 2", "")]),
        Code::ToolRetry,
        60..=66,
    );
}

#[test]
fn only_a_request_begins_a_task() {
    let tasks = |message: &str| {
        let steps = [say("I will list the files."), read("a.py").after(message)];
        replay(&Default::default(), &steps).0[1].task
    };
    for remark in [
        "Please always provide EXACTLY ONE action in triple backticks, found 2 actions.",
        "Your output was not formatted correctly. Include one discussion and one command.",
        "Your last output did not use any tool calls!",
        "No tool calls found. Every response MUST include at least one.",
        "Invalid Format: Missing 'Action:' after 'Thought:'",
        "Could not parse LLM output: I will list the files.",
        "Previous response had parsing errors",
        "Your command ran successfully and did not produce any output.",
        "Please continue working on the task on whatever approach you think is suitable.",
    ] {
        assert_eq!(tasks(remark), 1, "{remark}");
    }
    for request in [
        "Fix the date format in the API response, which must parse in Safari.",
        "Your last reply was useful. Do the same for the billing module.",
        "Add tool calls to the export.",
    ] {
        assert_eq!(tasks(request), 2, "{request}");
    }
}

#[test]
fn a_harness_that_prods_does_not_hide_a_loop() {
    let stuck = || shell("make", "make: *** No rule to make target 'all'. Stop.");
    stops(
        &rounds(15, |_| [stuck().after("Continue.")]),
        Code::ToolRetry,
        3..=6,
    );
    let status = |n: usize| {
        format!(
            "<environment>Context used: {}%. Cost: $0.{n}</environment>",
            10 + n
        )
    };
    stops(
        &rounds(15, |n| [stuck().after(status(n))]),
        Code::ToolRetry,
        3..=7,
    );
    stops(
        &rounds(15, |_| {
            [stuck().after("Determine the next command, and respond in JSON.")]
        }),
        Code::ToolRetry,
        3..=6,
    );
}

#[test]
fn a_failure_that_names_a_new_log_each_time() {
    let install = |n: usize| {
        let log = format!("logs/2026-05-02T08_{n:02}_1{}_2{n:02}Z-debug.log", n % 10);
        shell("npm install", format!("npm error code ERESOLVE\nSee {log}"))
    };
    stops(&rounds(20, |n| [install(n)]), Code::ToolRetry, 3..=9);
}
