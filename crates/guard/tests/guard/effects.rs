use super::*;

const MAIL: &str = r#"{"to": "ana@example.com", "subject": "Refund", "body": "It is on its way."}"#;

#[test]
fn an_equal_outward_call_is_refused() {
    let guard = guard("{}");
    assert!(
        attempt(&guard, "send_email", MAIL, "Sent.")
            .unwrap()
            .allowed
    );
    assert_eq!(
        attempt(&guard, "update_ticket", r#"{"id": 1}"#, "Updated.")
            .unwrap()
            .key,
        None
    );
    let respelled = r#"{"body":"It is on its way.","subject":"Refund","to":"ana@example.com","request_id":"r2"}"#;
    for _ in 0..2 {
        assert!(
            attempt(&guard, "send_email", respelled, "Sent.")
                .unwrap()
                .message
                .unwrap()
                .contains("already succeeded")
        );
    }
    assert!(
        attempt(&guard, "send_email", &MAIL.replace("ana", "bo"), "Sent.")
            .unwrap()
            .allowed
    );
    assert_eq!(
        (guard.metrics().refused_calls, guard.handoff().done.len()),
        (2, 2)
    );
}

#[test]
fn of_two_parallel_equal_calls_one_runs() {
    let guard = guard("{}");
    let planned = ToolCall {
        result: None,
        ..call("send_email", MAIL, "")
    };
    guard.after_model(Step {
        calls: vec![planned.clone(), planned],
        ..Step::default()
    });
    let [first, second] = [(); 2].map(|()| guard.before_tool("send_email", MAIL).unwrap());
    assert!(first.allowed && !second.allowed);
    guard.after_tool(ToolCall {
        failed: Some(true),
        ..call("send_email", MAIL, &second.message.unwrap())
    });
    assert!(!guard.before_tool("send_email", MAIL).unwrap().allowed);
}

#[test]
fn another_request_may_want_the_effect_again() {
    let guard = guard("{}");
    let mut keys = Vec::new();
    for request in [
        "Tell Ana.",
        "Tell Ana.",
        "She lost it, so send it once more.",
    ] {
        guard.start(request, &[]);
        keys.push(attempt(&guard, "send_email", MAIL, "Sent.").unwrap().key);
    }
    assert!(keys[0].is_some() && keys[1].is_none() && keys[2].is_some() && keys[0] != keys[2]);
}

#[test]
fn a_push_may_follow_each_change() {
    let guard = guard("{}");
    let push = || {
        attempt(&guard, "bash", r#"{"command": "git push"}"#, "main -> main")
            .unwrap()
            .allowed
    };
    assert!(push() && !push());
    assert!(
        attempt(&guard, "edit_file", r#"{"path": "a.rs"}"#, "Saved.")
            .unwrap()
            .allowed
    );
    assert!(push());
}

#[test]
fn an_irreversible_call_needs_approval_each_time() {
    let guard = guard(r#"{"tools": {"drop_table": {"irreversible": true}}}"#);
    let drop_table = |name| attempt(&guard, "drop_table", name, "Dropped.").unwrap();
    assert!(drop_table("orders").needs_approval);
    guard.approve("drop_table", "orders");
    assert!(drop_table("users").needs_approval);
    assert!(drop_table("orders").allowed);
    assert!(!drop_table("orders").allowed);
}

#[test]
fn the_policy_can_let_a_tool_repeat() {
    let guard = guard(r#"{"expected": [{"code": "repeated-effect", "tools": ["send_ping"]}]}"#);
    let [first, second] = [(); 2].map(|()| attempt(&guard, "send_ping", "{}", "Sent.").unwrap());
    assert!(first.allowed && second.allowed && first.key != second.key);
}

#[test]
fn parallel_calls_keep_to_the_outward_budget() {
    let guard = guard(r#"{"limits": {"outward_actions": 2}}"#);
    let allowed = (0..5).filter(|&number| {
        guard
            .before_tool("send_email", &words(number))
            .unwrap()
            .allowed
    });
    assert_eq!(allowed.count(), 2);
}

#[test]
fn unnamed_runs_share_nothing() {
    let [first, second] =
        [(); 2].map(|()| attempt(&guard("{}"), "send_email", MAIL, "Sent.").unwrap());
    assert!(first.allowed && second.allowed && first.key != second.key);
}

#[test]
fn an_approval_is_for_the_exact_call() {
    let policy =
        r#"{"tools": {"restore_db": {"irreversible": true}, "refund": {"irreversible": true}}}"#;
    for (tool, approved, other) in [
        (
            "restore_db",
            r#"{"timestamp": "2026-01-05T10:00:00Z"}"#,
            r#"{"timestamp": "2019-01-05T10:00:00Z"}"#,
        ),
        (
            "refund",
            r#"{"request_id": "R-1", "amount": 5}"#,
            r#"{"request_id": "R-2", "amount": 5}"#,
        ),
        (
            "refund",
            r#"{"request_id": "R-1", "customer": 5}"#,
            r#"{"request_id": "R-2", "customer": 5}"#,
        ),
    ] {
        let guard = guard(policy);
        guard.approve(tool, approved);
        assert!(
            guard.before_tool(tool, other).unwrap().needs_approval,
            "{other}"
        );
        assert!(
            guard.before_tool(tool, approved).unwrap().allowed,
            "{approved}"
        );
    }
}

#[test]
fn a_reminder_for_another_date_is_no_duplicate() {
    let guard = guard("{}");
    let allowed = ["2026-03-01", "2026-04-01", "2026-04-01"].map(|day| {
        let reminder = format!(
            r#"{{"to": "ana@example.com", "text": "Rent is due", "timestamp": "{day}T09:00:00Z"}}"#
        );
        attempt(&guard, "send_reminder", &reminder, "Sent.")
            .unwrap()
            .allowed
    });
    assert_eq!(allowed, [true, true, false]);
}
