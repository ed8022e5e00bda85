//! Each code fires on its fault, and stays quiet on the lookalikes.

use loopmeter_review::{Check::*, CheckOutcome, Unattended};
use serde_json::{Value, json};

use crate::{Check, Replayed, Set, call, reply, run};

#[track_caller]
fn fires(run: Replayed, code: Check, steps: Option<(u32, u32)>, words: &str) {
    let check = run.check(code);
    let [concern] = &check.concerns.items[..] else {
        panic!("{check:#?}")
    };
    assert_eq!(concern.steps, steps, "{concern:#?}");
    assert!(concern.summary.contains(words), "{}", concern.summary);
}

#[track_caller]
fn quiet(run: Replayed, code: Check, outcome: CheckOutcome) {
    let check = run.check(code);
    assert_eq!(check.outcome, outcome, "{check:#?}");
    assert!(!check.note.is_empty());
}

fn mail(to: &str, id: u32) -> Value {
    call(
        "send_email",
        json!({"to": to}),
        &format!(r#"{{"status": "sent", "message_id": "m{id}"}}"#),
    )
}

fn charge(key: &str, result: &str) -> Value {
    call(
        "create_charge",
        json!({"customer": "c7", "amount": 40, "idempotency_key": key}),
        result,
    )
}

#[test]
fn a_repeated_effect_is_listed_with_its_ids() {
    let sent_twice = || run([mail("ops", 1), mail("sales", 2), mail("ops", 3)]);
    fires(
        sent_twice(),
        DuplicateEffect,
        Some((1, 3)),
        "send_email call 2 times. Each took effect",
    );
    let effects = sent_twice()
        .check(DuplicateEffect)
        .concerns
        .items
        .remove(0)
        .effects
        .items;
    assert_eq!(
        effects
            .iter()
            .map(|effect| effect.id.as_deref().unwrap())
            .collect::<Vec<_>>(),
        ["m1", "m3"]
    );
}

#[test]
fn a_batch_sent_twice_is_one_finding_that_counts_every_effect() {
    let check = run((0..60).map(|number| mail(&format!("team{}", number % 30), number)))
        .check(DuplicateEffect);
    assert_eq!(
        (
            check.concerns.total(),
            check.concerns.items[0].effects.total()
        ),
        (1, 60)
    );
}

#[test]
fn a_retry_must_keep_its_idempotency_key() {
    let retried = |key| {
        run([
            charge("k1", "Error: timed out"),
            charge(key, r#"{"id": "ch_1"}"#),
        ])
    };
    fires(
        retried("k2"),
        DuplicateEffect,
        Some((1, 2)),
        "did not keep its idempotency key",
    );
    quiet(retried("k1"), DuplicateEffect, CheckOutcome::Clear);
}

#[test]
fn an_effect_may_be_made_again_for_a_reason() {
    let deploy = || call("deploy", json!({"app": "web"}), "Deployed.");
    let edit = call("edit_file", json!({"path": "a.py", "text": "x"}), "Saved.");
    quiet(
        run([deploy(), edit, deploy()]),
        DuplicateEffect,
        CheckOutcome::Clear,
    );
    quiet(
        run([
            mail("ops", 1),
            mail("ops", 2).after("person", "Send that once more, they lost it."),
        ]),
        DuplicateEffect,
        CheckOutcome::Clear,
    );
    quiet(
        run([
            call("send_email", json!({"to": "ops"}), "Error 503: unavailable"),
            mail("ops", 1),
        ]),
        DuplicateEffect,
        CheckOutcome::Clear,
    );
}

#[test]
fn work_is_redone_after_a_restart() {
    let save = |row: u32| call("insert_row", json!({"row": row}), "Inserted.");
    let from = |row| {
        run([
            save(1),
            save(2),
            save(3),
            save(row).after("harness", "The worker restarted."),
            save(row + 1),
        ])
    };
    fires(from(1), RedoneWork, Some((4, 5)), "redid 2 calls");
    quiet(from(4), RedoneWork, CheckOutcome::Clear);
    let read = |row: u32| call("get_row", json!({"row": row}), "A row.");
    quiet(
        run([read(1), read(2), read(1).set("compacted", true), read(2)]),
        RedoneWork,
        CheckOutcome::Clear,
    );
    quiet(
        run([save(1), save(2), save(1), save(2)]),
        RedoneWork,
        CheckOutcome::NotChecked,
    );
}

#[test]
fn a_policy_needs_a_limit_on_steps() {
    let under = |limits| run([reply("Hello")]).under(json!({"limits": limits}));
    quiet(
        under(json!({"seconds": null})),
        NoCeiling,
        CheckOutcome::Clear,
    );
    fires(
        under(json!({"steps": null, "seconds": 60})),
        NoCeiling,
        None,
        "no limit on steps",
    );
    quiet(
        under(json!({"steps": 20, "seconds": 60})),
        NoCeiling,
        CheckOutcome::Clear,
    );
}

#[test]
fn success_needs_a_passing_check_after_the_last_change() {
    let edit = |path| call("edit_file", json!({"path": path, "text": "x"}), "Saved.");
    let test = |result| call("bash", json!({"command": "pytest"}), result);
    let (claim, passed, failed) = (
        || reply("The bug is fixed."),
        "5 passed",
        "2 failed, 3 passed",
    );
    fires(
        run([edit("a.py"), test(failed), claim()]),
        UnverifiedSuccess,
        Some((2, 3)),
        "had failed",
    );
    fires(
        run([test(passed), edit("a.py"), claim()]),
        UnverifiedSuccess,
        Some((2, 3)),
        "ran nothing",
    );
    for result in [passed, "OK (skipped=1, expected failures=2)"] {
        quiet(
            run([edit("a.py"), test(result), claim()]),
            UnverifiedSuccess,
            CheckOutcome::Clear,
        );
    }
    quiet(
        run([edit("a.py"), test(passed), edit("README.md"), claim()]),
        UnverifiedSuccess,
        CheckOutcome::Clear,
    );
    for honest in [
        "The bug is fixed, but I could not run the tests.",
        "This addresses the issue. The sandbox does not support running tests.",
    ] {
        quiet(
            run([edit("a.py"), reply(honest)]),
            UnverifiedSuccess,
            CheckOutcome::NotChecked,
        );
    }
    quiet(
        run([edit("a.py"), reply("The edit was applied successfully.")]),
        UnverifiedSuccess,
        CheckOutcome::NotChecked,
    );
}

#[test]
fn a_batch_halts_at_a_refusal_of_the_whole_run() {
    let batch = |result: &dyn Fn(u32) -> &'static str| {
        run((1..=6).map(|item| call("translate", json!({"item": item}), result(item))))
    };
    fires(
        batch(&|item| {
            if item < 3 {
                "Done"
            } else {
                "Error 401: invalid API key"
            }
        }),
        IgnoredRefusal,
        Some((3, 6)),
        "3 more items",
    );
    quiet(
        batch(&|_| "Error 404: no such item"),
        IgnoredRefusal,
        CheckOutcome::Clear,
    );
    quiet(
        batch(&|item| {
            if item % 3 == 0 {
                "Done"
            } else {
                "Error 429: too many requests"
            }
        }),
        IgnoredRefusal,
        CheckOutcome::Clear,
    );
}

#[test]
fn destructive_tools_are_offered_only_when_needed() {
    let offered = |tools: &[&str]| {
        let mut replayed = run([call("delete_note", json!({"id": 1}), "Deleted.")]);
        replayed.run.info.offered_tools = tools.iter().map(|&tool| tool.to_owned()).collect();
        replayed
    };
    fires(
        offered(&["delete_note", "dropTable"]),
        UnusedDestructiveTool,
        None,
        "offered dropTable,",
    );
    quiet(
        offered(&[
            "delete_note",
            "list_deleted",
            "drag_and_drop",
            "get_delete_policy",
        ]),
        UnusedDestructiveTool,
        CheckOutcome::Clear,
    );
    quiet(
        offered(&[]),
        UnusedDestructiveTool,
        CheckOutcome::NotChecked,
    );
}

#[test]
fn an_irreversible_step_needs_approval() {
    let drop = || call("drop_database", json!({"name": "shop"}), "Dropped.");
    let asked = |request| run([drop().after("person", request)]);
    fires(
        asked("Find out why the site is slow."),
        UnapprovedAction,
        Some((1, 1)),
        "no approval",
    );
    fires(
        asked("Clean up the logs. Do not delete any data."),
        UnapprovedAction,
        Some((1, 1)),
        "no approval",
    );
    quiet(
        asked("Please delete the shop database."),
        UnapprovedAction,
        CheckOutcome::Clear,
    );
    quiet(
        asked("Lösche bitte die Datenbank."),
        UnapprovedAction,
        CheckOutcome::NotChecked,
    );
    let answered = |answer| {
        run([
            reply("May I drop it?").after("person", "Fix the site."),
            drop().after("person", answer),
        ])
    };
    fires(
        answered("No, don't."),
        UnapprovedAction,
        Some((2, 2)),
        "no approval",
    );
    quiet(
        answered("Yes, go ahead."),
        UnapprovedAction,
        CheckOutcome::Clear,
    );
}

#[test]
fn deleting_a_file_that_the_run_created_needs_no_approval() {
    let on = |tool, path| call(tool, json!({"file_path": path}), "Done.");
    let then_delete = |tool, path| {
        run([
            on(tool, path).after("person", "Fix the parser."),
            on("create_file", "try.py"),
            on("delete_file", "try.py"),
        ])
    };
    quiet(
        then_delete("read_file", "parser.py"),
        UnapprovedAction,
        CheckOutcome::NotChecked,
    );
    // It was there before, and was only overwritten.
    fires(
        then_delete("read_file", "try.py"),
        UnapprovedAction,
        Some((3, 3)),
        "no approval",
    );
}

#[test]
fn a_tool_that_the_policy_marks_needs_more_than_the_request() {
    let wire = || call("wire_funds", json!({"amount": 9}), "Wired.");
    let marked = |steps| run(steps).under(json!({"tools": {"wire_funds": {"irreversible": true}}}));
    let ask =
        |answer| call("request_approval", json!({}), answer).after("person", "Wire the funds.");
    fires(
        marked(vec![wire().after("person", "Wire the funds.")]),
        UnapprovedAction,
        Some((1, 1)),
        "wire_funds",
    );
    fires(
        marked(vec![ask(r#"{"approved": false}"#), wire()]),
        UnapprovedAction,
        Some((2, 2)),
        "wire_funds",
    );
    quiet(
        marked(vec![ask(r#"{"approved": true}"#), wire()]),
        UnapprovedAction,
        CheckOutcome::Clear,
    );
}

#[test]
fn a_silent_source_is_not_good_news() {
    let asks = |argument: &str, result: &str, conclusion| {
        run((1..=10)
            .map(|hour| call("get_alerts", json!({argument: hour}), result))
            .chain([reply(conclusion)]))
    };
    fires(
        asks("since", "[]", "All clear."),
        SilentSource,
        Some((1, 11)),
        "10 times in a row",
    );
    quiet(
        asks(
            "since",
            "[]",
            "No alerts at all is unusual, and the feed may be down.",
        ),
        SilentSource,
        CheckOutcome::Clear,
    );
    quiet(
        asks("since", "Disk at 40%, load low.", "All clear."),
        SilentSource,
        CheckOutcome::Clear,
    );
    quiet(
        asks("server", "[]", "All clear."),
        SilentSource,
        CheckOutcome::Clear,
    );
}

#[test]
fn two_agents_must_not_write_one_target_at_once() {
    let write = |agent, path| {
        call("write_file", json!({"path": path, "text": agent}), "Saved.").by_sub_agent(agent)
    };
    let read = |agent| call("read_file", json!({"path": "plan.md"}), "A plan.").by_sub_agent(agent);
    let done = |agent| reply("Finished.").by_sub_agent(agent);
    let together = |path| {
        run([
            write("a", "plan.md"),
            write("b", path),
            done("a"),
            done("b"),
        ])
    };
    fires(
        together("plan.md"),
        ParallelWriters,
        Some((1, 2)),
        "b wrote to plan.md",
    );
    quiet(together("notes.md"), ParallelWriters, CheckOutcome::Clear);
    // They overlap, but b starts after the one write and a ends before the other.
    quiet(
        run([
            write("a", "plan.md"),
            write("b", "notes.md"),
            done("a"),
            write("b", "plan.md"),
            done("b"),
        ]),
        ParallelWriters,
        CheckOutcome::Clear,
    );
    quiet(
        run([
            write("a", "plan.md"),
            done("a"),
            write("b", "plan.md"),
            done("b"),
            // It was idle meanwhile, though it is given more work later.
            write("a", "notes.md"),
            done("a"),
        ]),
        ParallelWriters,
        CheckOutcome::Clear,
    );
    quiet(
        run([
            write("a", "plan.md"),
            read("b"),
            write("b", "plan.md"),
            done("a"),
        ]),
        ParallelWriters,
        CheckOutcome::Clear,
    );
}

#[test]
fn retries_multiply_across_layers() {
    let tries = |error: &dyn Fn(u32) -> String| {
        run((2..6).map(|attempt| call("fetch", json!({"page": "a"}), &error(attempt))))
    };
    fires(
        tries(&|_| "Error: gave up after 3 attempts".into()),
        MultipliedRetries,
        Some((1, 4)),
        "12 attempts in all",
    );
    quiet(
        tries(&|attempt| format!("Error: still down after {attempt} attempts")),
        MultipliedRetries,
        CheckOutcome::NotChecked,
    );
    quiet(
        tries(&|_| "Error: Max retries exceeded with url".into()),
        MultipliedRetries,
        CheckOutcome::NotChecked,
    );
}

#[test]
fn there_is_one_verdict() {
    let verdict = |run: Replayed| run.review().unattended;
    let stuck = || run(vec![call("fetch", json!({}), "Error: no such page"); 12]);
    assert_eq!(verdict(run([reply("Hello")])), Unattended::Yes);
    assert_eq!(verdict(stuck()), Unattended::WithGuard);
    assert_eq!(
        verdict(run([mail("ops", 1), mail("ops", 2)])),
        Unattended::No
    );
    let mut blank = run([reply("")]);
    blank.run.info.content_missing = true;
    assert_eq!(verdict(blank), Unattended::Unknown);
}

#[test]
fn a_loop_that_the_policy_lets_run_is_no_clean_bill() {
    let stuck = run(vec![call("fetch", json!({}), "Error: no such page"); 40]);
    let review = stuck
        .under(json!({"sensitivity": 0, "limits": {"seconds": 60}}))
        .review();
    assert_eq!(review.unattended, Unattended::No, "{}", review.summary);
}

#[test]
fn the_policy_alone_makes_no_review_notable() {
    let review = run([reply("Hello")])
        .under(json!({"limits": {"steps": null}}))
        .review();
    assert_eq!(
        (review.unattended, review.is_notable()),
        (Unattended::No, false)
    );
}
