//! Reading, resolving and writing policy files.

use loopmeter_core::{CallPrint, Gauge, Policy, Preset, policy::CallId};

use crate::script::*;

#[test]
fn a_mistake_is_named() {
    for (text, message) in [
        (r#"{"sensitivty": 2}"#, "unknown key `sensitivty`"),
        (r#"{"limits": {"step": 2}}"#, "unknown name `step`"),
        (
            r#"{"limits": {"steps": 0}}"#,
            "`limits.steps` must be above 0",
        ),
        (
            r#"{"models": {"m": {"sensitivity": -1}}}"#,
            "`models.m.sensitivity` must be from 0",
        ),
        (
            r#"{"tools": {"t": {"read_only": true, "has_effects": true}}}"#,
            "`tools.t.read_only`",
        ),
        (
            r#"{"live": {"warn_at": 80}}"#,
            "`live.warn_at` must be from 0 to 1",
        ),
        (r#"{"version": 3, "novelty": 1}"#, "a later release"),
        ("[]", "a policy is a JSON object"),
        ("{\n\"preset\": coding}", "line 2"),
    ] {
        let error = Policy::from_json(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn the_narrowest_section_wins() {
    let text = r#"{"limits": {"steps": 10}, "models": {"gpt-4o": {"limits": {"steps": 20}}},
        "task_types": {"audit": {"limits": {"steps": null}}}}"#;
    let policy = Policy::from_json(text).unwrap();
    let steps = |task, model| policy.rules(task, Some(model)).limit(Gauge::Steps);
    assert_eq!(steps(None, "gpt-4o-mini"), Some(10.0));
    assert_eq!(steps(None, "openai/gpt-4o-2024-08-06"), Some(20.0));
    assert_eq!(steps(Some("audit"), "gpt-4o"), None);
}

#[test]
fn pinning_and_writing_change_no_limit() {
    for preset in Preset::ALL {
        let policy = Policy::from(preset);
        let mut copy = Policy::from_json(&policy.pinned().to_json()).unwrap();
        copy.preset = Preset::Support;
        for model in [None, Some("gpt-4o-mini")] {
            assert_eq!(copy.rules(None, model), policy.rules(None, model));
        }
    }
}

#[test]
fn a_policy_of_version_1_opens_whole() {
    let stored = r#"{"version": 1, "preset": "coding", "limits": {"dead_ends": 6, "stall": 9, "steps": 500},
        "models": {"gpt-4o": {"limits": {"dead_ends": null}}},
        "task_types": {"fix": {"limits": {"dead_ends": 2}}},
        "expected": [{"code": "tool-retry", "tools": ["shell"]}],
        "monitoring": {"hops": 20, "idle_seconds": 90, "delegation_depth": 5, "delegations": 7, "escalate_usd": 3},
        "live": {"max_depth": 2}}"#;
    let current = r#"{"version": 2, "preset": "coding", "limits": {"failed_fixes": 18, "stall": 9, "steps": 500},
        "models": {"gpt-4o": {"limits": {"failed_fixes": null}}},
        "task_types": {"fix": {"limits": {"failed_fixes": 6}}},
        "expected": [{"code": "tool-retry", "tools": ["shell"], "calls": []}],
        "monitoring": {"escalate_usd": 3},
        "live": {"max_depth": 2, "max_sub_agents": 7, "messages": {"max_hops": 20, "stall_seconds": 90}}}"#;
    let policy = Policy::from_json(stored).unwrap();
    assert_eq!(policy, Policy::from_json(current).unwrap());
    assert_eq!(
        policy,
        Policy::from_json(&stored.replace(r#""version": 1,"#, "")).unwrap()
    );
    assert_eq!(policy, Policy::from_json(&policy.to_json()).unwrap());
    assert_eq!(
        stop_step(&policy, &rounds(9, |_| [shell("any command", "the same")])),
        None
    );
}

/// Stored exceptions hold these ids, so they may never change.
#[test]
fn a_calls_id_stays_the_same_from_release_to_release() {
    let call = CallPrint::planned(
        "Bash",
        r#"{"command": "curl  localhost/health", "timeout": 30, "description": "Poll"}"#,
    );
    assert_eq!(
        serde_json::to_string(&CallId::of(&call)).unwrap(),
        "1437172467778718"
    );
}
