//! Files that the real tools wrote. `../samples/README.md` gives the script that they share.

use std::fs;
use std::path::{Path, PathBuf};

use loopmeter_core::{Speaker, Step};
use loopmeter_import::Importer;

use crate::{Imported, read, read_files};

/// The sets of files that hold the script, each with its format and whether it marks the person's request.
pub const SCRIPTED: &[(&[&str], &str, bool)] = &[
    (&["ai-sdk-7.json"], "otel-genai", false),
    (&["copilot-resumed.jsonl"], "copilot-cli", true),
    (
        &["gemini-interactions-logged.jsonl"],
        "gemini-interactions",
        false,
    ),
    (
        &["gemini-interactions-stored.jsonl"],
        "gemini-interactions",
        false,
    ),
    (&["gemini-stream.jsonl"], "gemini-cli-stream", true),
    (&["langsmith-query.jsonl"], "langsmith", false),
    (&["opencode.json"], "opencode", true),
    (&["opencode-stream.jsonl"], "opencode", false),
    (&["pi.jsonl"], "pi", true),
    (&["pi-stream.jsonl"], "pi", true),
    (&["pydantic-ai.json"], "pydantic-ai", false),
    (
        &[
            "roo-task/api_conversation_history.json",
            "roo-task/ui_messages.json",
        ],
        "cline",
        true,
    ),
    (
        &[
            "roo-task/ui_messages.json",
            "roo-task/api_conversation_history.json",
        ],
        "cline",
        true,
    ),
];

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/samples")
        .join(name)
}

pub fn sample(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

/// Every sample that is text and stands alone.
pub fn all_samples() -> Vec<String> {
    let names = fs::read_dir(path(""))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut names = Vec::from_iter(names.filter(|name| !name.ends_with("README.md")));
    names.sort();
    names.extend(
        [
            "cline-task/api_conversation_history.json",
            "roo-task/ui_messages.json",
        ]
        .map(path),
    );
    names
        .iter()
        .filter_map(|name| fs::read_to_string(name).ok())
        .collect()
}

pub fn read_samples(names: &[&str]) -> Imported {
    read_files(&Vec::from_iter(
        names.iter().map(|name| (*name, sample(name))),
    ))
}

/// Input, cache reads and output.
pub fn tokens(steps: &[Step]) -> [u64; 3] {
    steps
        .iter()
        .filter_map(|step| step.usage)
        .fold([0; 3], |sum, usage| {
            let own = [usage.input, usage.cache_read, usage.output];
            [0, 1, 2].map(|kind| sum[kind] + own[kind].unwrap_or(0))
        })
}

pub fn failures(steps: &[Step]) -> Vec<bool> {
    let calls = steps.iter().flat_map(|step| &step.calls);
    calls.map(|call| call.failed == Some(true)).collect()
}

pub fn said_by(from: Speaker, steps: &[Step]) -> Vec<&str> {
    let messages = steps.iter().flat_map(|step| &step.messages);
    messages
        .filter(|message| message.from == from)
        .map(|message| &*message.text)
        .collect()
}

/// How many sub-agents stand between each step's agent and the main one, itself included.
pub fn depths(steps: &[Step]) -> Vec<usize> {
    let parent = |step: &&Step| {
        steps
            .iter()
            .find(|other| step.parent.is_some() && other.agent == step.parent)
    };
    let depth = |step| {
        std::iter::successors(Some(step), parent)
            .filter(|step| step.delegated)
            .count()
    };
    steps.iter().map(depth).collect()
}

#[track_caller]
fn assert_script(steps: &[Step]) {
    let outputs = Vec::from_iter(steps.iter().map(|step| &*step.output));
    assert_eq!(
        outputs,
        [
            "Reading the notes.",
            "Trying two things.",
            "The notes are missing."
        ]
    );
    assert_eq!(
        Vec::from_iter(steps.iter().map(|step| step.calls.len())),
        [1, 2, 0]
    );
    let expected = [
        ("cat notes.txt", "No such file"),
        ("echo one", "one"),
        ("echo two", "two"),
    ];
    for (call, (command, result)) in steps.iter().flat_map(|step| &step.calls).zip(expected) {
        assert!(call.arguments.contains(command), "{call:?}");
        assert!(call.result.as_ref().unwrap().contains(result), "{call:?}");
    }
}

#[test]
fn every_tool_gives_the_script() {
    for &(files, format, marks_person) in SCRIPTED {
        println!("{files:?}");
        let imported = read_samples(files);
        let steps = &imported.only_run()[..3];
        assert_eq!(imported.runs[0].format, format);
        assert_script(steps);
        assert_eq!(tokens(steps), [6000, 1200, 150]);
        // Gemini's stream shows no exit code.
        assert_eq!(
            failures(steps),
            [format != "gemini-cli-stream", false, false]
        );
        let requests = said_by(Speaker::Person, steps);
        assert_eq!(requests.len(), usize::from(marks_person));
        assert!(
            requests
                .iter()
                .all(|text| text.contains("Where are the notes?"))
        );
        for step in steps {
            assert!(step.time.is_some());
            assert_eq!(step.model.is_none(), files == ["opencode-stream.jsonl"]);
            let billing = step.billing.clone().unwrap_or_default();
            assert_eq!(
                (billing.charged_usd, billing.unknown_fields),
                (None, vec![])
            );
        }
    }
}

#[test]
fn a_tools_own_cost_is_an_estimate() {
    for name in ["opencode.json", "pi.jsonl", "pydantic-ai.json"] {
        let billing = read_samples(&[name]).only_run()[1].billing.clone().unwrap();
        assert_eq!(billing.estimated_usd, Some(0.00475), "{name}");
    }
    let charged =
        sample("pi.jsonl").replace("\"totalFromProvider\":false", "\"totalFromProvider\":true");
    let billing = read(charged).only_run()[1].billing.clone().unwrap();
    assert_eq!(billing.charged_usd, Some(0.00475));
}

#[test]
fn a_fork_or_a_second_copy_counts_nothing_again() {
    for name in [
        "opencode.json",
        "pi.jsonl",
        "pydantic-ai.json",
        "copilot-sub-agent.jsonl",
    ] {
        let fork = sample(name)
            .replace("ses_", "fork_")
            .replace("msg_", "copy_");
        let both = read_files(&[("a", sample(name)), ("b", fork)]);
        assert_eq!(both.only_run(), read(sample(name)).only_run(), "{name}");
    }
}

#[test]
fn cline_records_no_reasoning_tokens() {
    let imported = read_samples(&["cline.json"]);
    assert!(imported.runs[0].notes[0].contains("reasoning"));
    let steps = imported.only_run();
    assert_script(steps);
    assert_eq!(
        (tokens(steps), failures(steps)),
        ([6000, 1200, 90], vec![true, false, false])
    );
    assert_eq!(said_by(Speaker::Person, steps), ["Where are the notes?"]);
}

#[test]
fn autogen_history_is_read_from_the_other_side() {
    assert_script(read_samples(&["autogen-history.json"]).only_run());
    let printed = read_samples(&["autogen-result.txt"]);
    assert_script(printed.only_run());
    assert_eq!(tokens(printed.only_run()), [6000, 0, 150]);

    let talk = r#"[{"content": "Name it.", "role": "assistant", "name": "proxy"},
        {"content": "Tide", "role": "user", "name": "helper"}]"#;
    assert_eq!(read(talk).outputs(), [["Tide"]]);
    let greeting = r#"[{"role": "assistant", "name": "bot", "content": "Hello"},
        {"role": "user", "name": "guest", "content": "Hi"}]"#;
    assert_eq!(read(greeting).outputs(), [["Hello"]]);
}

#[test]
fn a_resumed_codex_stream_counts_only_what_is_new() {
    let imported = read_samples(&["codex-exec.jsonl", "codex-exec-resumed.jsonl"]);
    let steps = imported.only_run();
    assert_eq!(imported.runs[0].format, "codex-exec");
    assert_eq!(
        (tokens(&steps[..4]), tokens(&steps[4..])),
        ([6000, 1200, 150], [4000, 600, 50])
    );
    assert_eq!(failures(steps), [true, false, false]);
    assert_eq!(
        steps[0].calls[0].arguments,
        r#"{"command":"/bin/bash -lc 'cat notes.txt'"}"#
    );
    // The system prompt is not in the log, but the first call paid for it.
    assert!(steps[0].usage.unwrap().input > Some(1000));
}

#[test]
fn a_followed_stream_holds_no_step_for_its_total() {
    for (name, last) in [
        ("codex-exec.jsonl", "turn.completed"),
        ("gemini-stream.jsonl", "\"result\""),
    ] {
        let text = sample(name);
        let unfinished = &text[..text[..text.find(last).unwrap()].rfind('\n').unwrap() + 1];
        let calls = std::cell::Cell::new(0);
        let mut sink = |_, step: Step| calls.set(calls.get() + step.calls.len());
        let mut importer = Importer::live();
        let mut reading = importer.open(name, &mut sink);
        reading.feed(unfinished.as_bytes());
        assert_eq!(calls.get(), 3, "{name}");
        reading.end(Ok(()));
    }
}

#[test]
fn sub_agents_join_their_session() {
    let imported = read_samples(&["copilot-sub-agent.jsonl"]);
    assert_eq!(depths(imported.only_run()), [0, 1, 1, 1, 0]);
    assert_eq!(
        said_by(Speaker::Harness, imported.only_run()),
        ["Look for the notes."]
    );
    assert_eq!(tokens(imported.only_run()), [9000, 1800, 250]);

    let child = sample("opencode-child.json");
    let ids: serde_json::Value = serde_json::from_str(&child).unwrap();
    let [id, parent] = ["id", "parentID"].map(|key| ids["info"][key].as_str().unwrap());
    let grandchild = child
        .replace(id, "ses_third")
        .replace(parent, id)
        .replace(":17988825", ":17988826");
    let files = [
        ("1", grandchild),
        ("2", child),
        ("3", sample("opencode-parent.json")),
    ];
    assert_eq!(
        depths(read_files(&files).only_run()),
        [0, 0, 1, 1, 1, 2, 2, 2]
    );
}

#[test]
fn claude_code_sub_agents_nest_as_their_descriptions_say() {
    let session = "claude/8817a993-5534-4f5d-bf28-6fa796c8732d";
    let mut names = vec![format!("{session}.jsonl")];
    for agent in ["ab3935dd7f92ad013", "a4f12ff208714aa2e"] {
        names.extend(
            ["jsonl", "meta.json"].map(|end| format!("{session}/subagents/agent-{agent}.{end}")),
        );
    }
    let expected = [("agent-a4f12ff208714aa2e", "agent-ab3935dd7f92ad013")];
    let expected = expected.map(|(agent, parent)| (agent.to_owned(), parent.to_owned()));
    // Claude Code 2.1.185 names only the call that started a sub-agent.
    for key in ["parentAgentId", "absent"] {
        let file = |name| (name, sample(name).replace("parentAgentId", key));
        let mut files = Vec::from_iter(names.iter().map(String::as_str).map(file));
        for _ in 0..files.len() {
            files.rotate_left(1);
            let imported = read_files(&files);
            assert_eq!(imported.only_run().len(), 7);
            assert_eq!(imported.runs[0].parents, expected.clone().into());
        }
    }
}

#[test]
fn langchain_text_reads_the_same_without_colour() {
    let text = sample("langchain-verbose.txt");
    let without_colour = |text: &str| {
        let pieces = text
            .split('\x1b')
            .map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest));
        pieces.collect::<String>()
    };
    let mut variants = vec![
        text.replace("tide table", r#"{"query": "tideTable"}"#),
        text.replace("unavailable", "unavailable.\nSee the StatusPage"),
        text.replace("mI should look it up.\nAction", "mAction"),
        text.replace("mThat failed, so I", "m I"),
    ];
    variants.push(text);
    for text in variants {
        assert_eq!(read(without_colour(&text)), read(&text));
    }
}
