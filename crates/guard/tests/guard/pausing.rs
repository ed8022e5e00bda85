//! Calls whose results come late, or never.

use loopmeter::Recording;

use super::*;

const MAIL: (&str, &str) = ("send_email", r#"{"to": "ana@example.com"}"#);

fn asking_to_mail() -> Step {
    step(ToolCall {
        result: None,
        ..call(MAIL.0, MAIL.1, "")
    })
}

#[test]
fn a_paused_call_starts_again_with_its_approval_its_key_and_its_time() {
    let policy = r#"{"limits": {"seconds": 60, "outward_actions": 2}, "tools": {"send_email": {"irreversible": true}}}"#;
    let (clock, wait) = clock();
    let guard = guard_with(
        policy,
        Options {
            clock,
            ..Options::default()
        },
    );
    guard.after_step(useful(1));
    guard.after_model(asking_to_mail());
    guard.approve(MAIL.0, MAIL.1);
    let first = guard.before_tool(MAIL.0, MAIL.1).unwrap();
    assert!(first.allowed);
    for _ in 0..3 {
        guard.pause_tool(MAIL.0, MAIL.1);
        wait(3600.0);
        assert_eq!(guard.before_tool(MAIL.0, MAIL.1).unwrap(), first);
    }
    guard.after_tool(call(MAIL.0, MAIL.1, "Sent."));
    assert!(!guard.before_tool(MAIL.0, MAIL.1).unwrap().allowed);
    guard.after_step(useful(2));
    assert!(guard.before_model().is_ok());
    wait(60.0);
    assert!(matches!(guard.before_model(), Err(Error::Budget(_))));
}

#[test]
fn pausing_a_call_that_was_refused_approves_nothing() {
    let guard = guard(r#"{"tools": {"send_email": {"irreversible": true}}}"#);
    guard.approve(MAIL.0, MAIL.1);
    assert!(attempt(&guard, MAIL.0, MAIL.1, "Sent.").unwrap().allowed);
    guard.pause_tool(MAIL.0, MAIL.1);
    assert!(!guard.before_tool(MAIL.0, MAIL.1).unwrap().allowed);
}

#[test]
fn a_call_that_is_never_answered_is_counted_once() {
    let guard = guard_with(
        "{}",
        Options {
            record: Recording::Memory,
            ..Options::default()
        },
    );
    let totals = || {
        let metrics = guard.metrics();
        (
            metrics.steps,
            metrics.tool_calls,
            metrics.tokens,
            metrics.cost_usd,
            guard.trace().unwrap(),
        )
    };
    guard.after_model(asking_to_mail());
    let waiting = totals();
    assert_eq!((waiting.0, waiting.2), (1, 1000));
    guard.before_model().unwrap();
    assert_eq!(totals(), waiting);
}
