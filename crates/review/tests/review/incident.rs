use loopmeter_core::Policy;
use loopmeter_review::{Incident, Privacy};
use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::{Replayed, Set, call, reply, run, seeded};

/// One piece of work, and then a call that fails again and again.
fn stuck(failures: usize, input_tokens: u64) -> Vec<Value> {
    let saved =
        call("update_order", json!({"order": 7}), "Updated.").after("person", "Ship order 7.");
    let failing = vec![call("get_rates", json!({"order": 7}), "Error: unknown carrier"); failures];
    let priced = |(second, step): (usize, Value)| {
        step.at(second)
            .set("usage", json!({"input": input_tokens, "output": 10}))
    };
    [saved]
        .into_iter()
        .chain(failing)
        .enumerate()
        .map(priced)
        .collect()
}

/// A run with `text` in every place that a trace can put it, and findings that quote them.
fn saturated(text: &str) -> Replayed {
    saturated_but_for_tools(text, &format!(" {text}"))
}

/// The same, with `ending` in the names of its tools.
fn saturated_but_for_tools(text: &str, ending: &str) -> Replayed {
    let (agent, peer, tool) = (
        format!("{text} a"),
        format!("{text} b"),
        format!("send_email_{ending}"),
    );
    let arguments = json!({"path": text, "note": text});
    let write = |agent: &str| {
        call(&format!("write_{ending}"), arguments.clone(), text)
            .by_sub_agent(agent)
            .set("progress", text)
    };
    let send = call(&tool, arguments.clone(), &json!({"id": text}).to_string()).set("output", text);
    let refused = |item| {
        call(ending, json!({"item": item}), &format!("Error 401: {text}"))
            .set("model", text)
            .after("harness", text)
    };
    let steps = [
        reply(text).after("person", text),
        write(&agent),
        write(&peer),
    ]
    .into_iter();
    let mut replayed = run(steps
        .chain(vec![send.by_sub_agent(&agent); 6])
        .chain((0..5).map(refused)));
    let info = &mut replayed.run.info;
    (info.id, info.task_type, info.files) = (
        text.to_owned(),
        Some(text.to_owned()),
        vec![text.to_owned()],
    );
    info.offered_tools = vec![format!("delete {text}")];
    replayed.under(json!({"tools": {text: {"polls": false, "ignored_arguments": ["x"]}}}))
}

fn everything(incident: &Incident) -> String {
    incident.to_json() + &incident.to_markdown()
}

#[test]
fn a_healthy_run_is_no_incident() {
    assert_eq!(
        run([reply("Hello")])
            .under(json!({}))
            .incident(Privacy::Redacted),
        None
    );
}

#[test]
fn tells_what_happened_and_what_was_left() {
    let incident = run(stuck(30, 100)).incident(Privacy::Quoted).unwrap();
    assert!(
        incident.summary.contains("get_rates"),
        "{}",
        incident.summary
    );
    assert!(
        incident
            .first_condition
            .summary
            .starts_with("The guard stops")
    );
    assert!(
        incident.timeline.is_sorted_by_key(|event| event.step)
            && incident.timeline.contains(&incident.first_condition)
    );
    assert_eq!(
        incident.done.items,
        [r#"Step 1: update_order (“{"order":7}”)."#]
    );
    assert!(
        incident.not_done.items[0].contains("Ship order 7")
            && incident.not_done.items[1].contains("failed 30 times")
    );
    assert_eq!(
        incident
            .last_messages
            .iter()
            .map(|said| said.step)
            .collect::<Vec<_>>(),
        [27, 27, 28, 28, 29, 29, 30, 30, 31, 31]
    );
    assert_eq!(
        (incident.damage.steps, incident.damage.escalate),
        (29, false)
    );
    assert_eq!(
        postcard::from_bytes(&postcard::to_allocvec(&incident).unwrap()),
        Ok(incident)
    );
}

#[test]
fn damage_over_the_level_is_escalated() {
    let dear = || run(stuck(2000, 100_000));
    let incident = dear().incident(Privacy::Redacted).unwrap();
    assert!(
        incident.damage.usd.exact() > Some(100.0)
            && incident.to_markdown().contains("**Escalate.**")
    );
    assert!(incident.to_json().len() < 10_000);
    assert!(
        !dear()
            .under(json!({"monitoring": {"escalate_usd": 1e6}}))
            .incident(Privacy::Redacted)
            .unwrap()
            .damage
            .escalate
    );
}

#[test]
fn the_tightened_policy_stops_the_run_sooner_and_inside_its_loop() {
    for policy in [
        json!({}),
        json!({"sensitivity": 0}),
        json!({"preset": "coding"}),
        json!({"limits": {"repeats": null, "stall": null, "failed_fixes": null}}),
        json!({"task_types": {"other": {"sensitivity": 0.1}, "shipping": {"sensitivity": 0.5}}}),
    ] {
        let mut replayed = run(stuck(30, 100)).under(policy.clone());
        replayed.run.info.task_type = Some("shipping".into());
        let stop = |replayed: &Replayed| {
            replayed.with(|_, _, replay, _| replay.stop().map(|stop| stop.step))
        };
        let (before, tightened) = (
            stop(&replayed),
            replayed
                .incident(Privacy::Quoted)
                .unwrap()
                .tightened
                .expect("a policy"),
        );
        replayed.policy = Policy::from_json(&tightened.policy.unwrap()).unwrap();
        assert_eq!(
            (before, stop(&replayed)),
            (tightened.stop_step_before, Some(tightened.stop_step)),
            "{policy}"
        );
        assert!(
            (3..before.unwrap_or(31)).contains(&tightened.stop_step),
            "{policy}"
        );
    }
}

#[test]
fn a_stop_at_the_first_repeat_cannot_be_bettered() {
    let incident = run(stuck(30, 100))
        .under(json!({"limits": {"repeats": 1}}))
        .incident(Privacy::Redacted)
        .unwrap();
    assert_eq!(
        (incident.first_condition.step, incident.tightened),
        (3, None)
    );
}

#[test]
fn the_default_report_is_useful_without_quoting() {
    let incident = run(stuck(30, 100)).incident(Privacy::default()).unwrap();
    assert!(
        incident.summary.contains("calling get_rates(order) (tool-retry). Each of those calls failed. The last error reads as something that was not found."),
        "{}",
        incident.summary
    );
    assert_eq!(incident.done.items, ["Step 1: update_order(order)."]);
    assert!(incident.not_done.items[1].contains("get_rates(order) failed 30 times"));
    assert!(incident.tightened.unwrap().policy.is_some());
}

#[test]
fn the_default_report_is_the_same_whatever_the_values() {
    let shown = |text: &str| {
        let mut replayed = saturated_but_for_tools(text, "it");
        replayed.run.info.offered_tools = vec!["delete_it".to_owned()];
        let incident = replayed.incident(Privacy::default()).unwrap();
        assert!(incident.concerns.len() >= 4, "{:#?}", incident.concerns);
        everything(&incident)
    };
    assert_eq!(shown("quixote"), shown("panzers"));
    assert!(shown("quixote").contains("send_email_it(note, path)"));
}

#[test]
fn data_in_place_of_a_tool_name_or_a_key_is_hidden() {
    let arguments = json!({
        "to": {"quixote": 1}, "quixote@windmill.example": 1, "Don Quixote": 1, "/home/quixote": 1,
        "quixote_10482": 1, "ghp_quixoteQuixoteQuixote": 1,
    });
    for tool in [
        "Email Don Quixote",
        "/home/quixote/run.sh",
        "PASS=quixote",
        "sk-quixote0123456789",
    ] {
        let steps = vec![call(tool, arguments.clone(), "Error: no"); 30];
        let shown = everything(&run(steps).incident(Privacy::default()).unwrap());
        assert!(
            shown.contains("tool 1(to, …)") && !shown.contains("uixote"),
            "{shown}"
        );
    }
}

#[test]
fn a_double_charge_with_no_loop_is_an_incident() {
    let charge = |key: &str| {
        let arguments = json!({"customer": "c", "idempotency_key": key});
        call("create_charge", arguments, r#"{"id": "ch_quixote"}"#)
    };
    let replayed = run([charge("a"), charge("b"), reply("Done.")]);
    let incident = replayed.incident(Privacy::default()).unwrap();
    assert_eq!(incident.damage.effects.total(), 2);
    assert!(!everything(&incident).contains("quixote"));
}

#[test]
fn quoted_text_is_labelled_and_its_keys_are_masked_before_it_is_cut_short() {
    for padding in (0..310).step_by(11) {
        let text = format!("{} sk-quixote0123456789", "x".repeat(padding));
        let incident = saturated(&text).incident(Privacy::Quoted).unwrap();
        let shown = everything(&incident);
        assert!(!shown.contains("sk-q"), "{padding}: {shown}");
        assert!(padding > 0 || incident.redactions[0].1 > 10);
    }
    for privacy in [Privacy::Quoted, Privacy::Unredacted] {
        let page = saturated("quixote")
            .incident(privacy)
            .unwrap()
            .to_markdown();
        assert!(
            page.lines()
                .nth(2)
                .unwrap()
                .starts_with("**Unsafe to share unread")
        );
        assert!(page.matches("quixote").count() > 20);
    }
}

#[test]
fn the_variant_without_text_is_the_same_whatever_the_text() {
    let shown = |text| everything(&saturated(text).incident(Privacy::NoText).unwrap());
    assert_eq!(shown("quixote"), shown("panzers"));
    assert!(shown("quixote").contains("tool 1"));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn trace_text_stays_text_in_markdown(
        text in r"(<b>|!\[a\]\(b\)|\*\*|_|`|```|~~|# |1\. |- |\||\\|&lt;|\$a\$|http://a\.b|\n|\u{1b}|\u{202e}|---| |x){1,10}",
    ) {
        let structure = |text: &str| {
            let markdown = saturated(&format!("{text}z")).incident(Privacy::Unredacted).unwrap().to_markdown();
            let prose = markdown.split("```json").next().unwrap().to_owned() + markdown.split("## Timeline").nth(1).unwrap();
            assert!(!prose.contains(['\u{1b}', '\u{202e}']));
            let markup = Parser::new_ext(&markdown, Options::all()).filter_map(|event| match event {
                Event::Text(_) | Event::End(_) => None,
                Event::Code(_) => Some("code".to_owned()),
                Event::Start(Tag::Heading { level, .. }) => Some(level.to_string()),
                other => Some(format!("{other:?}")),
            });
            markup.collect::<std::collections::BTreeSet<_>>()
        };
        prop_assert_eq!(structure(&text), structure("plain"));
    }
}
