use loopmeter::{Action, Message, Rung, Speaker, State};

use super::*;

fn stop_step(guard: &Guard, step: impl FnMut(u32) -> Step) -> u32 {
    match run_until_stopped(guard, step) {
        Error::Budget(handoff) => handoff.step,
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_budget_stops_at_its_limit() {
    assert_eq!(stop_step(&guard(r#"{"limits": {"steps": 7}}"#), useful), 7);
    assert_eq!(
        stop_step(&guard(r#"{"limits": {"tokens": 3500}}"#), useful),
        4
    );
    // 900 tokens at $5 a million and 100 at $15 are $0.006.
    let priced = Options {
        model: Some("gpt-4o-2024-05-13".into()),
        ..Options::default()
    };
    assert_eq!(
        stop_step(
            &guard_with(r#"{"limits": {"cost_usd": 0.02}}"#, priced),
            useful
        ),
        4
    );
    let failing = |number| {
        step(ToolCall {
            failed: Some(true),
            ..useful(number).calls.remove(0)
        })
    };
    assert_eq!(
        stop_step(&guard(r#"{"limits": {"consecutive_errors": 3}}"#), failing),
        3
    );
    let mailing = |number| step(call("send_email", &words(number), "Sent."));
    assert_eq!(
        stop_step(&guard(r#"{"limits": {"outward_actions": 2}}"#), mailing),
        2
    );
}

#[test]
fn a_task_type_has_its_own_budget() {
    let policy = r#"{"limits": {"steps": 9}, "task_types": {"triage": {"limits": {"steps": 2}}}}"#;
    let triage = Options {
        task_type: Some("triage".into()),
        ..Options::default()
    };
    assert_eq!(
        (
            stop_step(&guard_with(policy, triage), useful),
            stop_step(&guard(policy), useful)
        ),
        (2, 9)
    );
}

#[test]
fn the_deadline_is_checked_before_the_next_call() {
    let (clock, wait) = clock();
    let guard = guard_with(
        r#"{"limits": {"seconds": 60}}"#,
        Options {
            clock,
            ..Options::default()
        },
    );
    guard.after_step(useful(1));
    wait(61.0);
    assert!(matches!(
        guard.before_tool("read_chapter", "{}"),
        Err(Error::Budget(_))
    ));
}

#[test]
fn waiting_for_a_person_costs_no_time() {
    let (clock, wait) = clock();
    let guard = guard_with(
        r#"{"limits": {"seconds": 60}}"#,
        Options {
            clock,
            ..Options::default()
        },
    );
    guard.after_step(Step {
        output: "Which chapter?".into(),
        ..Step::default()
    });
    wait(3600.0);
    assert_eq!(guard.before_model().unwrap().action, Action::Continue);
    let messages = vec![Message {
        from: Speaker::Person,
        text: "The second.".into(),
    }];
    assert_eq!(
        guard
            .after_step(Step {
                messages,
                ..useful(2)
            })
            .action,
        Action::Continue
    );
}

#[test]
fn it_warns_once_and_then_goes_down_the_ladder() {
    let guard = guard(
        r#"{"limits": {"steps": 20, "cost_usd": null}, "live": {"essential_tools": ["save"]}}"#,
    );
    let mut advice = Vec::new();
    for number in 0..20 {
        advice.push(guard.before_model().unwrap());
        guard.after_step(useful(number));
    }
    assert!(
        advice[..16]
            .iter()
            .all(|advice| advice.action == Action::Continue)
    );
    let seen: Vec<_> = advice[16..]
        .iter()
        .map(|advice| {
            (
                advice.action,
                advice.compress,
                advice.rung,
                advice.tools.as_ref().map(Vec::len),
            )
        })
        .collect();
    assert_eq!(
        seen,
        [
            (Action::Nudge, true, None, None),
            (Action::Degrade, false, Some(Rung::FewerTools), Some(1)),
            (Action::Degrade, false, Some(Rung::CheaperModel), Some(1)),
            (Action::Degrade, false, Some(Rung::LastAnswer), Some(0)),
        ]
    );
    assert!(
        advice[16]
            .message
            .as_ref()
            .unwrap()
            .starts_with("Budget left: 4 of 20 steps.")
    );
    assert_eq!(guard.after_step(useful(20)).rung, Some(Rung::Person));
}

#[test]
fn a_new_task_has_a_fresh_budget() {
    let guard = guard(r#"{"limits": {"steps": 3, "cost_usd": null}}"#);
    assert_eq!(stop_step(&guard, useful), 3);
    guard.start("Now the second volume.", &[]);
    assert_eq!(guard.remaining(), "Budget left: 3 of 3 steps.");
    assert_eq!(stop_step(&guard, |number| useful(100 + number)), 6);
}

#[test]
fn an_unpriced_model_is_an_error_only_under_a_cost_budget_that_the_policy_sets() {
    let options = |model: Option<&str>| Options {
        model: model.map(Into::into),
        task_type: Some("chat".into()),
        ..Options::default()
    };
    let deployed = |number| Step {
        model: Some("prod-eu".into()),
        ..useful(number)
    };
    for own in [
        r#"{"limits": {"cost_usd": 25}}"#,
        r#"{"models": {"prod-eu": {"limits": {"cost_usd": 1}}}}"#,
        r#"{"task_types": {"chat": {"limits": {"cost_usd": 1}}}}"#,
    ] {
        let refused = Guard::new(Policy::from_json(own).unwrap(), options(Some("prod-eu")));
        assert!(matches!(refused, Err(Error::Input(message)) if message.contains("prod-eu")));
        let surprised = guard_with(own, options(None));
        surprised.after_step(deployed(1));
        let handoff = surprised.handoff();
        assert_eq!(
            (handoff.state, handoff.code),
            (State::Escalated, Some("unpriced-model"))
        );
    }
    for (policy, warnings) in [
        ("{}", 1),
        (
            r#"{"preset": "support", "live": {"alert_cooldown_seconds": 0}}"#,
            1,
        ),
        (
            r#"{"task_types": {"other": {"limits": {"cost_usd": 1}}}}"#,
            1,
        ),
        (r#"{"limits": {"cost_usd": null}}"#, 0),
    ] {
        let (guard, alerts) = alerting(policy, options(Some("prod-eu")));
        for number in 1..=3 {
            assert_eq!(guard.after_step(deployed(number)).action, Action::Continue);
        }
        let metrics = guard.metrics();
        assert_eq!((metrics.cost_usd, metrics.unpriced_steps), (None, 3));
        assert_eq!(alerts.lock().unwrap().len(), warnings, "{policy}");
    }
}

#[test]
fn settings_out_of_range_are_refused() {
    let refused = Policy::from_json(r#"{"live": {"warn_at": 80}}"#)
        .map_err(Error::from)
        .and_then(|policy| Guard::new(policy, Options::default()));
    assert!(matches!(refused, Err(Error::Input(message)) if message.contains("live.warn_at")));
}

#[test]
fn a_warning_level_alerts_once_and_lets_the_agent_go_on() {
    let (guard, alerts) = alerting(r#"{"warnings": {"steps": 3}}"#, Options::default());
    for page in 0..6 {
        guard.before_model().unwrap();
        let advice = guard.after_step(step(call(
            "get_page",
            &format!(r#"{{"id": {page}}}"#),
            "Fine",
        )));
        assert_eq!(advice.action, Action::Continue);
    }
    let alerts = alerts.lock().unwrap();
    assert_eq!(alerts.len(), 1);
    assert_eq!(
        alerts[0].summary,
        "The agent reached its warning level of 3 steps, and goes on."
    );
}
