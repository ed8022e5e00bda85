//! What a tool's name or its command says that it does, and what a result says of how it went.

use loopmeter_core::{CallPrint, Effect, is_destructive};

use crate::script::*;

#[test]
fn a_name_or_a_command_tells_the_effect() {
    let effect = |step: loopmeter_core::Step| CallPrint::of(&step.calls[0]).effect(None);
    for (tool, wanted) in [
        ("refund_status", Effect::ReadOnly),
        ("send_keys", Effect::Unknown),
        ("purge_cache", Effect::Change),
        ("create_ticket", Effect::Outward),
        ("deploy", Effect::Outward),
    ] {
        assert_eq!(effect(call(tool, "{}", "")), wanted, "{tool}");
    }
    for (command, wanted) in [
        ("git log | head", Effect::ReadOnly),
        ("curl -X POST https://a.example/graphql", Effect::Unknown),
        ("cd a && git commit -m done", Effect::Change),
        ("curl -X POST https://a.example/orders", Effect::Outward),
    ] {
        assert_eq!(effect(shell(command, "")), wanted, "{command}");
    }
    assert!(is_destructive("dropTable") && !is_destructive("get_delete_log"));
}

#[test]
fn an_exit_status_or_a_plain_denial_is_a_failure() {
    let fails = |result: &str| CallPrint::of(&shell("./go", result).calls[0]).failed();
    assert!(fails("Nothing to say\n[The command exited with code 2]"));
    assert!(!fails("Error handling was added\nExit code 0"));
    assert!(fails("This call was not run."));
}

#[test]
fn a_request_for_regular_checks_allows_them() {
    let mut checks = rounds(30, |_| [call("get_parcel", "{}", "At the depot")]);
    checks[0] = checks[0]
        .clone()
        .after("Look every ten minutes, and tell me when it moves.");
    goes_on(&checks);
}
