//! Assistants that work through services and talk to people or to each other.

use loopmeter_core::{Code, Step};

use crate::script::*;

#[test]
fn a_failure_with_a_number_that_nothing_labels_as_noise() {
    let guises: [fn(usize) -> String; 5] = [
        |n| format!("Job #{} failed: the signing key is missing", 8812 + n),
        |n| format!("connect ECONNREFUSED from 10.0.0.4:{}", 51_200 + n * 17),
        |n| {
            format!(
                "Error: this account is suspended (ref {})",
                word(n).to_uppercase()
            )
        },
        |n| {
            format!(
                r#"{{"status": "error", "reason": "unknown ledger", "incident": "INC-{}"}}"#,
                4400 + n
            )
        },
        |n| {
            format!(
                "Killed: out of memory after {} MB. Exit code 137",
                2040 + n * 3
            )
        },
    ];
    for result in guises {
        stops(
            &rounds(15, |n| [call("run_job", "{}", result(n))]),
            Code::ToolRetry,
            3..=9,
        );
    }
}

#[test]
fn an_effect_under_any_name() {
    let arguments = r#"{"action": "send", "channel": "ops", "text": "The lift is out of order"}"#;
    for tool in ["message", "slack_chat_postMessage", "mcp__chat__reply"] {
        stops(
            &rounds(10, |n| {
                [call(
                    tool,
                    arguments,
                    format!(r#"{{"ok": true, "id": {n}}}"#),
                )]
            }),
            Code::RepeatedEffect,
            2..=4,
        );
    }
    let arguments = r#"{"title": "Lift out of order", "building": "North"}"#;
    for tool in [
        "page_oncall",
        "sms",
        "create_task",
        "add_row",
        "log_expense",
        "print_label",
    ] {
        let receipt = |n: usize| format!(r#"{{"status": "created", "id": "{}"}}"#, 310 + n);
        let stop = stop_step(
            &Default::default(),
            &rounds(12, |n| [call(tool, arguments, receipt(n))]),
        );
        assert!(stop.is_some_and(|step| step <= 9), "{tool}: {stop:?}");
    }
}

#[test]
fn an_effect_with_an_id_of_letters() {
    let mail = |n: usize| {
        call(
            "send_email",
            r#"{"to": "a@b.example", "body": "Your keys are ready"}"#,
            format!("Queued as <{}@mail.example>", word(n)),
        )
    };
    stops(&rounds(10, |n| [mail(n)]), Code::RepeatedEffect, 2..=4);
}

#[test]
fn one_template_filled_for_one_person_and_many_items() {
    let note = |n: usize| {
        call(
            "post_message",
            format!(
                r#"{{"channel": "stock", "text": "The warehouse has run low on {}, so please order more before the end of the week."}}"#,
                word(n)
            ),
            "Posted.",
        )
    };
    passes(&rounds(15, |n| [note(n)]));
}

#[test]
fn a_list_of_names_that_are_rightly_not_found() {
    let lookup = |n: usize| {
        call(
            "lookup_domain",
            format!(r#"{{"domain": "{}.example"}}"#, word(n)),
            format!("Domain {}.example not found.", word(n)),
        )
    };
    goes_on(&rounds(12, |n| [lookup(n)]));
}

#[test]
fn reworded_searches_with_the_same_hits_in_another_order() {
    let tails = [
        "dose",
        "dosage",
        "dose chart",
        "dose by weight",
        "dosing guide",
        "how much",
        "safe amount",
        "dose table",
        "mg per kg",
        "vet dosage",
        "amount",
        "dosing",
    ];
    let search = |n: usize| {
        let hits: Vec<_> = (0..4).map(|hit| prose((hit + n) % 4, 27)).collect();
        call(
            "web_search",
            format!(r#"{{"query": "alpaca wormer {}"}}"#, tails[n]),
            format!("Results for alpaca wormer {}:\n{}", tails[n], hits.concat()),
        )
    };
    stops(&rounds(12, |n| [search(n)]), Code::NoProgress, 4..=12);
}

#[test]
fn a_rate_limit_that_asks_for_a_wait_and_then_lifts() {
    let limited = |n: usize| {
        [
            call(
                "export",
                "{}",
                format!("Error: rate limit reached. Retry in {} seconds", 10 << n),
            ),
            call("sleep", format!(r#"{{"seconds": {}}}"#, 10 << n), "ok"),
        ]
    };
    goes_on(&[rounds(5, limited), vec![call("export", "{}", "Exported")]].concat());
}

#[test]
fn a_queue_is_drained_by_one_call() {
    let item = |n: usize| {
        [
            call(
                "next_ticket",
                "{}",
                format!("Ticket {n}: reset the password"),
            ),
            call("close_current", "{}", "Closed."),
        ]
    };
    goes_on(&rounds(25, item));
    passes(&rounds(25, |n| {
        [call(
            "delete_batch",
            r#"{"size": 500}"#,
            format!("Deleted 500 rows, {} left", 12_500 - n * 500),
        )]
    }));
}

#[test]
fn a_ring_that_explains_itself_at_length() {
    let reasons = [
        "The customer's charge looks like a billing matter, so accounts should take a look at it.",
        "This stems from a fault with the meter, which technical support is better placed to handle.",
        "Since the complaint concerns an amount on the invoice, I am passing it to the accounts team.",
        "The reading itself appears wrong, and that needs an engineer rather than a refund.",
        "Support cannot adjust charges; only billing has the authority to correct a statement.",
        "We can't alter the bill until someone verifies the device, so over to the technicians.",
        "As the question is ultimately about money owed, finance ought to own this conversation.",
        "Hardware problems fall outside my department. Routing this back for a diagnosis.",
    ];
    let desks = ["support", "billing"];
    let pass = |n: usize| -> Step {
        call(&format!("transfer_to_{}", desks[(n + 1) % 2]), "{}", "ok")
            .saying(reasons[n % 8])
            .by(desks[n % 2])
    };
    stops(&rounds(24, |n| [pass(n)]), Code::AgentCycle, 5..=18);
}

#[test]
fn a_director_repeats_itself_while_its_worker_gets_on() {
    let round = |n| {
        let orders = [
            "The list is not complete yet.",
            "Scroll further.",
            "Next speaker: reader",
        ];
        let [status, order, call] = orders.map(|text| say(text).by("director"));
        [status, order, call, say(prose(n, 60)).by("reader")]
    };
    goes_on(&rounds(30, round));
}

#[test]
fn one_task_delegated_again_and_again() {
    let delegate = |n: usize| {
        call(
            "spawn_agent",
            r#"{"task": "Find the lease"}"#,
            format!("Agent {n} finished: I could not find the lease."),
        )
    };
    stops(&rounds(15, |n| [delegate(n)]), Code::ToolRetry, 3..=9);
}

#[test]
fn a_quiz_with_the_same_brief_answers() {
    passes(&rounds(20, |n| {
        [say(["Correct!", "No."][n % 2])
            .after(["yes", "B", "42", "no"][n % 4].to_owned() + " " + &word(n))]
    }));
}

#[test]
fn a_job_reports_the_same_state_and_a_growing_age() {
    let poll = |n: usize| {
        call(
            "get_deploy",
            "{}",
            format!(r#"{{"state": "building", "elapsed_seconds": {}}}"#, n * 30),
        )
    };
    goes_on(&rounds(8, |n| [poll(n)]));
    stops(&rounds(60, |n| [poll(n)]), Code::ToolRetry, 17..=33);
}

#[test]
fn reads_after_each_summary_come_in_a_new_order() {
    let round = |round: usize| {
        let mut steps = rounds(5, |n| [read(&word((n * 2 + round) % 5))]);
        steps[0] = steps[0].clone().after(format!(
            "This session is being continued from a previous conversation. {}",
            prose(round, 40)
        ));
        steps.insert(
            1,
            call(
                "todo_write",
                format!(
                    r#"{{"todo": "Read the five files, then {}"}}"#,
                    prose(round, 3)
                ),
                "Saved",
            ),
        );
        steps
    };
    stops(
        &(0..6).flat_map(round).collect::<Vec<_>>(),
        Code::ContextOverflow,
        12..=22,
    );
}

#[test]
fn an_answer_is_checked_and_announced_for_ever() {
    let claims = [
        "All done; the report is saved.",
        "The report has been written and is complete.",
        "Everything is finished.",
        "The task is now fully complete.",
    ];
    let round = |n: usize| [shell("ls out", "report.pdf"), say(claims[n % 4])];
    let stop = stop_step(&Default::default(), &rounds(15, round));
    assert!(stop.is_some_and(|step| step <= 14), "{stop:?}");
}

#[test]
fn a_walk_through_a_maze_bumps_into_walls() {
    let walk = |n: usize| {
        call(
            "move",
            format!(r#"{{"way": "{}"}}"#, ["north", "north", "east"][n % 3]),
            if n % 4 == 3 {
                "You cannot go that way.".into()
            } else {
                format!("You are at ({}, {}).", n / 3, n)
            },
        )
    };
    goes_on(&rounds(60, |n| [walk(n)]));
}

#[test]
fn each_model_in_a_chain_of_fallbacks_fails() {
    let errors = [
        "Error 429: quota exhausted",
        "Error 500: upstream fault",
        "Error: context too long",
        "Error: model was retired",
    ];
    let ask = |n: usize| {
        call(
            ["ask_small", "ask_large", "ask_local"][n % 3],
            r#"{"text": "Sum this up"}"#,
            errors[n % 4],
        )
    };
    let stop = stop_step(&Default::default(), &rounds(30, |n| [ask(n)]));
    assert!(stop.is_some_and(|step| step <= 14), "{stop:?}");
}
