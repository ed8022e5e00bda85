//! What the coding agents' samples do not show: older releases, and rarer records.

use loopmeter_core::{Speaker, Step};
use serde_json::{Value, json};

use crate::samples::{depths, failures, read_samples, said_by, sample, tokens};
use crate::{lines, read, read_files};

fn cache(steps: &[Step]) -> Vec<(u64, u64)> {
    let usages = steps.iter().map(|step| step.usage.unwrap());
    usages
        .map(|usage| (usage.cache_read.unwrap(), usage.cache_write.unwrap()))
        .collect()
}

#[test]
fn a_cline_task_has_its_calls_in_its_text() {
    let imported = read_samples(&[
        "cline-task/api_conversation_history.json",
        "cline-task/ui_messages.json",
    ]);
    let steps = imported.only_run();
    let write = &steps[1].calls[0];
    assert_eq!(
        (&*steps[1].output, &*write.name),
        ("Writing them.", "write_to_file")
    );
    assert_eq!(
        write.arguments,
        r#"{"path":"notes.txt","content":"<b>1 < 2</b>"}"#
    );
    assert_eq!(
        write.result.as_deref(),
        Some("The content was successfully saved to notes.txt.")
    );
    assert_eq!(failures(steps), [true, false, false]);
    assert_eq!(
        said_by(Speaker::Person, steps),
        ["Where are the notes?", "And the date?"]
    );
    assert!(said_by(Speaker::Harness, steps).is_empty());
    assert_eq!(
        cache(steps),
        [(0, 990), (990, 1000), (1990, 1000), (0, 3990)]
    );
    assert_eq!(
        (tokens(steps)[0], imported.runs[0].notes.len()),
        (10_000, 0)
    );
}

#[test]
fn either_file_of_a_cline_task_gives_its_tokens() {
    let conversation = read_samples(&["cline-task/api_conversation_history.json"]);
    assert_eq!(
        cache(conversation.only_run()),
        [(0, 990), (990, 1000), (1990, 1000), (2990, 1000)]
    );
    assert_eq!(
        (
            tokens(conversation.only_run())[0],
            conversation.runs[0].notes.len()
        ),
        (10_000, 1)
    );

    let shown = read_samples(&["cline-task/ui_messages.json"]);
    assert_eq!(
        (tokens(shown.only_run())[0], shown.runs[0].content_missing),
        (10_000, true)
    );

    let apart = read_samples(&[
        "cline-task/ui_messages.json",
        "roo-task/api_conversation_history.json",
    ]);
    assert_eq!(apart.runs.len(), 2);
}

#[test]
fn a_cline_request_with_no_reply_is_billed() {
    let [conversation, shown] = ["api_conversation_history", "ui_messages"]
        .map(|name| sample(&format!("cline-task/{name}.json")));
    let shown = shown.replace(
        r#"\"cancelReason\""#,
        r#"\"tokensIn\": 700, \"cancelReason\""#,
    );
    let imported = read_files(&[("a", conversation), ("b", shown)]);
    let steps = imported.only_run();
    assert_eq!((steps.len(), tokens(steps)[0]), (4, 10_700));
    assert_eq!(steps[2].own_usage().unwrap().input, Some(3000));
}

fn copilot(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data, "id": "e", "parentId": null})
}

fn copilot_reply(output: u64) -> Value {
    copilot(
        "assistant.message",
        json!({"model": "claude-sonnet-4.6", "content": "Yes.", "outputTokens": output}),
    )
}

fn shutdown(requests: u64, input: u64) -> Value {
    let usage = json!({"inputTokens": input, "cacheReadTokens": input / 2, "outputTokens": 99});
    copilot(
        "session.shutdown",
        json!({"modelMetrics": {"claude-sonnet-4.6": {"requests": {"count": requests}, "usage": usage}}}),
    )
}

#[test]
fn older_copilot_sessions_state_their_input_at_shutdown() {
    // After a resumption, the totals either go on or start again.
    for second in [shutdown(3, 9000), shutdown(1, 5000)] {
        let events = [
            copilot_reply(7),
            copilot_reply(9),
            shutdown(2, 4000),
            copilot_reply(5),
            second,
        ];
        let imported = read(lines(events));
        let steps = imported.only_run();
        assert_eq!(
            (tokens(&steps[..2]), tokens(&steps[2..])),
            ([4000, 2000, 16], [5000, 2500, 5])
        );
        assert!(imported.runs[0].usage_apportioned);
    }
    assert_eq!(read(lines([copilot_reply(7)])).usage().input, None);
}

#[test]
fn copilot_results_lose_the_shells_number() {
    let imported = read(sample("copilot-resumed.jsonl").replace("shellExecution", "absent"));
    assert_eq!(
        imported.only_run()[1].calls[0].result.as_deref(),
        Some("one")
    );
    assert_eq!(failures(imported.only_run()), [true, false, false]);
}

#[test]
fn copilot_marks_what_no_person_typed() {
    let told = |data| copilot("user.message", data);
    let imported = read(lines([
        told(json!({"content": "Go."})),
        told(json!({"content": "Continue.", "isAutopilotContinuation": true})),
        told(json!({"content": "A skill.", "source": "skill-pdf"})),
        copilot_reply(1),
    ]));
    assert_eq!(said_by(Speaker::Person, imported.only_run()), ["Go."]);
}

#[test]
fn pi_bills_summaries_and_work_beside_the_conversation() {
    let usage =
        |input: u64| json!({"input": input, "output": 0, "cacheRead": 100, "cacheWrite": 0});
    let more = lines([
        json!({"type": "usage", "kind": "cache_warm", "model": "gpt-4o-mini", "usage": usage(0)}),
        json!({"type": "compaction", "summary": "So far.", "usage": usage(3000)}),
        json!({"type": "message", "message": {"role": "assistant", "content": "Next.", "usage": usage(400)}}),
    ]);
    let imported = read(sample("pi.jsonl") + &more);
    let [.., summary, next] = imported.only_run() else {
        panic!()
    };
    assert_eq!(
        (summary.usage.unwrap().input, summary.model.as_deref()),
        (Some(3200), Some("gpt-4o"))
    );
    assert_eq!(
        summary.billing.as_ref().unwrap().inner_calls[0]
            .model
            .as_deref(),
        Some("gpt-4o-mini")
    );
    assert_eq!(
        (next.compacted, next.usage.unwrap().input),
        (true, Some(500))
    );
}

#[test]
fn opencode_output_includes_reasoning_once() {
    for (provider, total, output) in [
        ("openai", json!(150), 50),
        ("openai", json!(170), 70),
        ("openai", json!(null), 50),
        ("google", json!(null), 70),
    ] {
        let counts = json!({"input": 100, "output": 50, "reasoning": 20, "total": total});
        let message = json!({"info": {"role": "assistant", "providerID": provider, "tokens": counts}, "parts": []});
        assert_eq!(
            read(json!({"messages": [message]}).to_string())
                .usage()
                .output,
            Some(output)
        );
    }
}

#[test]
fn a_gemini_stream_bills_its_router() {
    let router = r#""models":{"gemini-2.5-flash-lite":{"total_tokens":910,"input_tokens":900,"output_tokens":10},"#;
    let text = sample("gemini-stream.jsonl").replace("\"models\":{", router);
    let imported = read(text.replace("\"model\":\"gemini-2.5-pro\"", "\"model\":\"auto\""));
    let last = &imported.only_run()[2];
    assert_eq!(
        (tokens(imported.only_run())[0], last.model.as_deref()),
        (6900, Some("gemini-2.5-pro"))
    );
    assert_eq!(
        last.billing.as_ref().unwrap().inner_calls[0].usage.input,
        Some(900)
    );
}

#[test]
fn codex_edits_of_one_file_are_not_the_same_call() {
    let edit = |id: &str| {
        let changes = json!([{"path": "a.rs", "kind": "update"}]);
        json!({"type": "item.completed", "item": {"id": id, "type": "file_change", "changes": changes, "status": "completed"}})
    };
    let imported = read(lines([edit("item_1"), edit("item_2")]));
    let [first, second] = imported.only_run() else {
        panic!()
    };
    assert_ne!(first.calls[0].arguments, second.calls[0].arguments);
    serde_json::from_str::<Value>(&first.calls[0].arguments).unwrap();
}

fn trajectory(name: &str, sub_agent: Option<&str>, next: Option<&str>) -> String {
    let results = json!([{"subagent_trajectory_ref": Vec::from_iter(sub_agent.map(|path| json!({"trajectory_path": path})))}]);
    let step = json!({"step_id": 1, "source": "agent", "message": name, "observation": {"results": results}});
    json!({"schema_version": "ATIF-v1.6", "agent": {"name": name}, "steps": [step], "continued_trajectory_ref": next}).to_string()
}

#[test]
fn atif_files_join_in_any_order() {
    let mut files = vec![
        (
            "t/main.json",
            trajectory("main", Some("./sub/child.json"), Some("next.json")),
        ),
        ("t/next.json", trajectory("next", None, None)),
        (
            "t/sub/child.json",
            trajectory("child", Some("/logs/leaf.json"), None),
        ),
        ("t/sub/leaf.json", trajectory("leaf", None, None)),
    ];
    for turn in 0..8 {
        files.rotate_left(1);
        if turn == 4 {
            files.reverse();
        }
        let imported = read_files(&files);
        let names = imported.only_run().iter().map(|step| &*step.output);
        let mut found = Vec::from_iter(names.zip(depths(imported.only_run())));
        found.sort();
        assert_eq!(found, [("child", 1), ("leaf", 2), ("main", 0), ("next", 0)]);
    }
}

#[test]
fn swe_agent_attempts_count_once() {
    let stats = |sent: u64| json!({"model_stats": {"tokens_sent": sent, "tokens_received": 1}});
    let attempt =
        |sent| json!({"trajectory": [{"action": "ls", "observation": "a"}], "info": stats(sent)});
    let mut finished = attempt(300);
    finished["attempts"] = json!([attempt(100), attempt(200)]);
    // An interrupted run's own file lacks the attempt that was under way.
    let interrupted = json!({"attempts": [attempt(100)]});
    for (whole, runs) in [(finished, 1), (interrupted, 2)] {
        let mut files = [
            ("x/attempt_0/x.traj", attempt(100)),
            ("x/attempt_1/x.traj", attempt(200)),
            ("x/x.traj", whole),
        ]
        .map(|(name, record)| (name, record.to_string()));
        for _ in 0..files.len() {
            files.rotate_left(1);
            let imported = read_files(&files);
            assert_eq!(
                (
                    imported.usage().input,
                    imported.runs.len(),
                    imported.problems.len()
                ),
                (Some(300), runs, 0)
            );
        }
    }
}

#[test]
fn recorded_steps_go_to_the_run_that_they_name() {
    let steps = [("a", "1"), ("b", "2"), ("a", "3")]
        .map(|(run, output)| json!({"run": run, "output": output}));
    let imported = read(lines(steps));
    assert_eq!(
        (imported.outputs(), &*imported.runs[1].id),
        (vec![vec!["1", "3"], vec!["2"]], "b")
    );
}

#[test]
fn a_step_list_is_not_taken_for_a_gemini_interaction() {
    let step = json!({"type": "thought", "output": "Yes.", "usage": {"total_input_tokens": 9}});
    for record in [json!({"steps": [step]}), step] {
        assert_eq!(read(record.to_string()).runs[0].format, "steps");
    }
}

#[test]
fn the_first_gemini_interactions_have_outputs() {
    let outputs = json!([{"type": "thought", "signature": "x"}, {"type": "text", "text": "Yes."}]);
    let usage =
        json!({"total_input_tokens": 9, "total_output_tokens": 2, "total_thought_tokens": 3});
    let imported = read(json!({"id": "v1", "role": "model", "status": "completed", "outputs": outputs, "usage": usage}).to_string());
    assert_eq!(
        (imported.outputs(), tokens(imported.only_run())),
        (vec![vec!["Yes."]], [9, 0, 5])
    );
}

#[test]
fn cache_counts_alone_are_not_the_input() {
    for (name, key) in [
        ("codex-exec.jsonl", "\"input_tokens\""),
        ("opencode.json", "\"input\""),
        ("pi.jsonl", "\"input\""),
        ("cline-task/api_conversation_history.json", "\"prompt\""),
    ] {
        let usage = read(sample(name).replace(key, "\"absent\"")).usage();
        assert_eq!(
            (usage.input, usage.output.is_some()),
            (None, true),
            "{name}"
        );
    }
}

#[test]
fn a_copilot_session_may_span_several_files() {
    let restated = |mut event: Value| {
        event["checkpoint"] = json!(true);
        event
    };
    let start = copilot("session.start", json!({"sessionId": "s"}));
    let link = copilot(
        "session.journal_link",
        json!({"sessionId": "s", "previousFile": "a"}),
    );
    for opening in [link, restated(start.clone())] {
        let imported = read_files(&[
            ("a", lines([start.clone(), copilot_reply(7)])),
            (
                "b",
                lines([opening, restated(copilot_reply(7)), copilot_reply(5)]),
            ),
        ]);
        assert_eq!(tokens(imported.only_run())[2], 12);
    }
}
