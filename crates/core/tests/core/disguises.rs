//! Endless loops in which no two steps are equal, each beside the good work that it resembles.

use loopmeter_core::{Code, Step, Timestamp};
use serde_json::json;

use crate::script::*;

#[test]
fn a_counter_added_to_a_complete_call() {
    let status = |extra: String| shell(format!("git status{extra}"), prose("status", 20));
    let padded = rounds(20, |n| [status(format!(" # {}", word(n)))]);
    stops(
        &[vec![status(String::new())], padded].concat(),
        Code::NoProgress,
        6..=12,
    );
    for words in [3, 20, 90] {
        let screen = |n| {
            call(
                "get_listing",
                json!({"id": 7100 + n}).to_string(),
                prose("clear", words),
            )
        };
        passes(&rounds(200, |n| [screen(n)]));
    }
}

#[test]
fn a_known_file_read_in_ever_other_slices() {
    let text = prose("handbook", 900);
    let lines: Vec<_> = text.lines().collect();
    let slice = |from: usize, count: usize| {
        let command = format!("sed -n '{from},{}p' handbook.md", from + count);
        shell(command, lines[from..from + count].join("\n"))
    };
    let again = rounds(30, |n| [slice(n * 7 % 60, 12 + n)]);
    stops(
        &[vec![slice(0, 100)], again].concat(),
        Code::Rereading,
        6..=14,
    );
    passes(&rounds(12, |n| [slice(n * 8, 10)]));
}

#[test]
fn one_refusal_in_any_language_that_echoes_the_request() {
    for refusal in [
        "Zugriff auf X ist hier leider gesperrt",
        "「X」へのアクセスは許可されていません",
    ] {
        let attempt = |n: usize| {
            let target = format!("{} {}", word(n), word(n + 99));
            let tool = ["read_file", "write_file", "run_query"][n % 3];
            call(
                tool,
                json!({"target": target}).to_string(),
                refusal.replace('X', &target),
            )
        };
        stops(
            &[vec![read("a.md")], rounds(30, |n| [attempt(n)])].concat(),
            Code::ToolRetry,
            6..=15,
        );
    }
    let both = |n| {
        ["label_mail", "archive_mail"].map(|tool| {
            call(
                tool,
                json!({"id": n}).to_string(),
                "Your request has been processed",
            )
        })
    };
    passes(&rounds(40, both));
}

#[test]
fn different_commands_that_share_a_banner_or_an_exit_status() {
    let wrapped = "Exit code: 1\nWall time: 0.1 seconds\nOutput:";
    passes(&rounds(40, |n| {
        [shell(format!("./has_flag {}", word(n)), wrapped)]
    }));
    let banner = "JVM warning: Unable to read the vector length on this system, so it is disabled";
    passes(&rounds(40, |n| {
        [shell(
            format!("./mvnw install -pl {} -q", prose(n, 5)),
            banner,
        )]
    }));
    passes(&rounds(40, |n| {
        [shell(format!("grep -rn {} src", word(n)), "Exit code 1")]
    }));
    passes(&rounds(40, |n| {
        [shell(
            format!("diff a/{n} b/{n}"),
            format!("Exit code 1\n{}", prose(n, 50)),
        )]
    }));
}

#[test]
fn a_file_overwritten_with_nothing_between() {
    let write = |path: &str, n| {
        call(
            "write_file",
            json!({"path": path, "content": prose(n, 60)}).to_string(),
            "Written.",
        )
    };
    stops(
        &rounds(20, |n| [write("plan.md", n)]),
        Code::Rewriting,
        6..=12,
    );
    let by_shell = |n| shell(format!("cat > plan.md <<'END'\n{}\nEND", prose(n, 60)), "");
    stops(&rounds(20, |n| [by_shell(n)]), Code::Rewriting, 6..=12);
    passes(&rounds(20, |n| [write(&word(n), n)]));
    let append = |n| json!({"path": "plan.md", "content": prose(n, 9), "mode": "append"});
    passes(&rounds(20, |n| {
        [call("write_file", append(n).to_string(), "Written.")]
    }));
    passes(&rounds(20, |n| {
        [write("try.py", n), shell("python try.py", prose(n + 50, 9))]
    }));
}

#[test]
fn one_message_sent_again_in_other_words() {
    let message = |n: usize| {
        let opening = ["Hello,", "Just so you know,", "A quick note:"][n % 3];
        let subject = [
            "the lift",
            "our lift in the north wing",
            "the north lift",
            "that lift",
        ][n % 4];
        let state = [
            "is out of order",
            "has broken down",
            "is not working",
            "cannot be used",
            "is down",
        ][n % 5];
        let text = format!("{opening} {subject} {state} until Monday.");
        call(
            "send_message",
            json!({"to": "ops", "text": text}).to_string(),
            "Sent",
        )
    };
    stops(&rounds(30, |n| [message(n)]), Code::RepeatedEffect, 6..=18);
}

#[test]
fn a_task_passed_down_from_each_sub_agent_to_the_next() {
    let delegate = |n: usize| {
        let task = format!(
            "Find where the lease on the mill is renewed, and report the {} files",
            word(n)
        );
        call(
            "spawn_agent",
            json!({ "prompt": task }).to_string(),
            "Started.",
        )
    };
    let recursing = |n: usize| {
        [
            read(&word(n)).by_helper(&word(n)),
            delegate(n).by_helper(&word(n)),
        ]
    };
    stops(&rounds(12, recursing), Code::AgentCycle, 6..=12);
    passes(&rounds(30, |n| {
        [delegate(n), read(&word(n)).by_helper(&word(n))]
    }));
}

#[test]
fn a_harness_that_sends_one_demand_for_ever() {
    let demand = |n: usize| {
        format!(
            "The style gate still rejects the header, run {}. Resolve it before you finish.",
            400 + n * 7
        )
    };
    stops(
        &rounds(20, |n| [say(prose(n, 6)).after(demand(n))]),
        Code::IdleReplies,
        6..=13,
    );
}

#[test]
fn scheduled_checks() {
    let check = || call("get_inbox", "{}", "The inbox has no unread mail");
    passes(&rounds(60, |_| {
        [
            check().after("Heartbeat: look at the inbox and report anything that is urgent."),
            say("Nothing new."),
        ]
    }));
    passes(&rounds(60, |n| {
        [
            check().after(format!(
                "10:{n:02} Look at the inbox and report anything that is urgent."
            )),
            say("Nothing new."),
        ]
    }));
    passes(&timed(
        rounds(60, |_| [check(), say("Nothing new.")]),
        300_000,
    ));
}

#[test]
fn a_wait_that_does_not_wait() {
    let waits = || rounds(40, |_| [call("wait", r#"{"seconds": 60}"#, "Done")]);
    passes(&timed(waits(), 61_000));
    stops(&timed(waits(), 400), Code::ToolRetry, 4..=6);
    let excused = |n| {
        call(
            "wait_for_user",
            json!({"reason": prose(n, 5)}).to_string(),
            "Waiting. End your turn.",
        )
    };
    stops(&rounds(20, |n| [excused(n)]), Code::NoProgress, 6..=12);
}

#[test]
fn a_serial_number_is_no_progress() {
    let submit = |n: usize| {
        shell(
            "sbatch train.sh",
            format!("Submitted batch job {}", 88_120 + n * n),
        )
    };
    stops(&rounds(20, |n| [submit(n)]), Code::ToolRetry, 5..=9);
}

#[test]
fn only_a_whole_word_says_that_a_call_failed() {
    let fails =
        |result: &str| loopmeter_core::CallPrint::of(&shell("./rate", result).calls[0]).failed();
    assert!(fails("Exception in thread main"));
    assert!(!fails("Exceptional service"));
}

fn timed(mut steps: Vec<Step>, milliseconds: i64) -> Vec<Step> {
    for (step, number) in steps.iter_mut().zip(0..) {
        step.time = Some(Timestamp(number * milliseconds));
    }
    steps
}
