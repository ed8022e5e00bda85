//! Bad input gets its line and cause, and costs no more than it must.

use std::io::{self, Read};

use loopmeter_import::{Importer, Loss, limits};

use crate::every_format::gzip;
use crate::story::healthy;
use crate::writers::{agents, payloads, spans};
use crate::{read, read_files, read_streams, samples};

const STEP: &str = r#"{"output": "ok"}"#;

#[track_caller]
fn check(input: impl AsRef<[u8]>, steps: usize, line: Option<u64>, loss: Loss, words: &str) {
    let imported = read(input);
    let [problem] = &imported.problems[..] else {
        panic!("{imported:#?}")
    };
    assert_eq!(
        (imported.steps.concat().len(), problem.line, problem.loss),
        (steps, line, loss),
        "{problem:?}"
    );
    assert!(problem.message.contains(words), "{problem:?}");
}

#[test]
fn unreadable_files_name_their_cause() {
    check("", 0, None, Loss::File, "empty");
    check(" \n\n", 0, None, Loss::File, "empty");
    check(b"\x89PNG\r\n\x1a\n\0\0", 0, Some(3), Loss::File, "binary");
    check(
        "Dear team,\nit broke.",
        0,
        Some(1),
        Loss::File,
        "expected JSON",
    );
    check(
        "\n{\n\"name\": \"shop\",\n\"version\": 2\n}",
        0,
        Some(2),
        Loss::File,
        "`name`, `version`",
    );
    check("{“output”: 1}", 0, Some(1), Loss::File, "straight quote");
    check("[]", 0, Some(1), Loss::File, "empty list");
    check(
        r#"[{"role": "user", "content": "Hi"}]"#,
        0,
        None,
        Loss::File,
        "no reply",
    );
    check(
        "[\n  {\"output\": \"a\"}\n  {\"output\": \"b\"}\n]",
        0,
        Some(3),
        Loss::File,
        "`,` or `]` at column 3",
    );
    check(
        "{\n  \"output\": \"a,\n  \"state\": 1\n}",
        0,
        Some(2),
        Loss::File,
        "closing quote",
    );
    check(
        r#"{"output": yes}"#,
        0,
        Some(1),
        Loss::File,
        "a value at column 12",
    );
}

#[test]
fn bad_records_are_counted_and_the_rest_is_read() {
    check(
        format!("{STEP}\n{{\"output\": oops}}\nnoise\n{STEP}\n{{\"other\": 1}}\n"),
        2,
        Some(2),
        Loss::Records(3),
        "a value",
    );
    check(
        format!("{STEP}\n{{\"output\":\n{STEP}\n"),
        2,
        Some(2),
        Loss::Records(1),
        "ends before",
    );
    check(
        format!("{{\"output\":\n{STEP}\n{STEP}\n{STEP}"),
        3,
        Some(1),
        Loss::Records(1),
        "ends before",
    );
    check(
        format!("t\": 1, \"output\": \"ok\"}}\n{STEP}\n"),
        1,
        Some(1),
        Loss::Records(1),
        "expected a JSON record",
    );
}

#[test]
fn a_cut_keeps_what_came_before_it() {
    let log = agents::claude_code(&healthy());
    let cut = format!("{log}{{\"type\":\"assistant\",\"message\":{{\"id\":\"m");
    check(
        &cut,
        7,
        Some(log.lines().count() as u64 + 1),
        Loss::CutOff,
        "cut off",
    );
    assert_eq!(read(cut).steps, read(log).steps);
    check(
        format!("[\n{STEP},\n{STEP},\n{{\"outp"),
        2,
        Some(4),
        Loss::File,
        "cut off",
    );
}

#[test]
fn a_table_with_an_ambiguous_date_says_so() {
    let table = spans::langfuse_csv(&healthy()).replace("2026-12-01T09:00:02Z", "01/12/2026 09:00");
    check(
        table,
        6,
        Some(2),
        Loss::Records(1),
        "found `01/12/2026 09:00`",
    );
}

#[test]
fn a_new_kind_of_observation_is_no_damage() {
    let table = spans::langfuse_csv(&healthy());
    assert_eq!(read(table.replace("SPAN", "SANDBOX")), read(table));
}

#[test]
fn a_row_of_no_known_shape_is_counted() {
    let table = spans::langfuse_csv(&healthy()).replacen("GENERATION", "", 1);
    check(table, 6, Some(2), Loss::Records(1), "JSON with the keys");
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let imported = read_files(&[("bad", "{]".to_owned()), ("good", STEP.to_owned())]);
    assert_eq!(
        (&*imported.problems[0].file, &*imported.runs[0].id),
        ("bad", "good")
    );
}

#[test]
fn a_broken_stream_keeps_its_steps() {
    let packed = gzip(payloads::steps(&healthy()).as_bytes());
    check(
        &packed[..packed.len() - 4],
        7,
        Some(8),
        Loss::File,
        "could not be read to its end",
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    check(
        "[".repeat(limits::NESTING + 1),
        0,
        Some(1),
        Loss::File,
        "levels deep",
    );
    let endless = read_streams(&mut [("endless", &mut io::repeat(b'a'))]);
    assert!(endless.problems[0].message.contains("256 MB"));
    for endless in [b'\n', 0] {
        let endless = read_streams(&mut [("endless", &mut io::repeat(endless))]);
        assert!(!endless.problems[0].message.contains("256 MB"));
    }
}

#[test]
fn half_a_surrogate_pair_and_nan_are_read() {
    let imported = read(r#"{"output": "\ud83d\ude42 \ud83d", "distance": NaN}"#);
    assert_eq!(imported.outputs(), [["🙂 \u{fffd}"]]);
}

/// A log that is still being written. Asking it for more than it has is where a reader would wait.
struct Growing<'a>(&'a [u8], &'a dyn Fn());

impl Read for Growing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.is_empty() {
            self.1();
        }
        self.0.read(buffer)
    }
}

#[test]
fn steps_do_not_wait_for_the_end_of_a_log() {
    // In Claude Code's, more lines of the latest reply may yet follow.
    for (write, complete) in [
        (payloads::steps as fn(&_) -> _, 7),
        (payloads::chat_log, 7),
        (agents::codex, 7),
        (agents::claude_code, 6),
    ] {
        let (log, seen) = (write(&healthy()), std::cell::Cell::new(0));
        let mut log = Growing(log.as_bytes(), &|| assert_eq!(seen.get(), complete));
        Importer::default().read("log", &mut log, &mut |_, _| seen.set(seen.get() + 1));
        assert_eq!(seen.get(), 7);
    }
}

#[test]
fn a_record_of_an_unknown_type_is_counted() {
    let session = r#"{"sessionId": "s", "projectHash": "p", "messages": [
        {"id": "1", "type": "info", "content": "Signed in."},
        {"id": "2", "type": "gemini", "content": "Hello"},
        {"id": "3", "type": "oracle", "content": "Hello again"},
        {"id": "4", "content": "And again"}
    ]}
    {"$set": {"summary": "Greetings"}}
    {"$rewindTo": "2"}"#;
    check(session, 1, Some(4), Loss::Records(2), "found `oracle`");

    let log = agents::claude_code(&healthy());
    let more = r#"{"type": "oracle", "message": {"usage": {"output_tokens": 9}}}
    {"type": "new-bookkeeping"}"#;
    let line = log.lines().count() as u64 + 1;
    check(
        log + more,
        7,
        Some(line),
        Loss::Records(1),
        "found `oracle`",
    );
}

#[test]
fn unreadable_times_are_counted_and_their_steps_kept() {
    for record in [
        r#"{"output": "ok", "time": "WHEN"}"#,
        r#"{"role": "assistant", "content": "ok", "timestamp": "WHEN"}"#,
        r#"{"type": "gemini", "content": "ok", "timestamp": "WHEN"}"#,
        r#"{"type": "assistant", "message": {"content": "ok"}, "timestamp": "WHEN"}"#,
        r#"{"run_type": "llm", "outputs": {"content": "ok"}, "start_time": "WHEN"}"#,
    ] {
        let times = ["01/12/2026", "", "2026-12-01", "Tuesday"];
        let log = times.map(|time| record.replace("WHEN", time)).join("\n");
        check(log, 4, None, Loss::Times(2), "2026-12-01T09:00:00Z");
    }
}

/// A frame of Zstandard that holds these bytes as they are.
fn stored_frame(bytes: &[u8]) -> Vec<u8> {
    let mut frame = vec![0x28, 0xB5, 0x2F, 0xFD, 0, 0x38];
    for (block, is_last) in bytes
        .chunks(100_000)
        .map(|block| (block, 0))
        .chain([(&[][..], 1)])
    {
        frame.extend(&((block.len() as u32) << 3 | is_last).to_le_bytes()[..3]);
        frame.extend(block);
    }
    frame
}

#[test]
fn zstandard_is_read_in_any_number_of_frames() {
    let rollout = std::fs::read(samples::path("codex.jsonl.zst")).unwrap();
    assert_eq!(
        samples::tokens(read(&rollout).only_run()),
        [10_000, 1800, 200]
    );

    let log = format!("{STEP}\n").repeat(30_000);
    let (first, second) = log.as_bytes().split_at(200_005);
    let skippable = [&[0x50, 0x2A, 0x4D, 0x18, 0, 0, 4, 0][..], &[7; 0x40000]].concat();
    let frames = [stored_frame(first), skippable, stored_frame(second)].concat();
    assert_eq!(read(frames).only_run().len(), 30_000);
}

#[test]
fn damaged_zstandard_is_an_error() {
    let mut rollout = std::fs::read(samples::path("codex.jsonl.zst")).unwrap();
    for length in (2..rollout.len()).step_by(97) {
        let problems = read(&rollout[..length]).problems;
        assert!(
            problems[0].message.contains("damaged or cut off"),
            "{problems:?}"
        );
    }
    *rollout.last_mut().unwrap() ^= 1;
    assert!(read(rollout).problems[0].message.contains("damaged"));
}

#[test]
fn a_file_of_no_known_format_says_so() {
    for foreign in [
        "# Notes\n\n- [x] done\n",
        "[package]\nauthors = [\n",
        "fn main() {\n    println!();\n}\n",
        "PK\x03\x04\0\0",
        r#"{"display": "fix it", "timestamp": 1, "project": "/shop"}"#,
        // A message inside, but the replies are kept in some other way.
        r#"{"chat": {"messages": [{"role": "user", "content": "Hi"}]}, "replies": ["Hello"]}"#,
        "{\"role\": \"user\", \"content\": \"Hi\"}\n{\"speaker\": \"bot\", \"said\": \"Hello\"}",
        // They open as a known tool's log does.
        r#"{"type": "session", "id": "s", "cwd": "/"} {"type": "turn", "usage": {"output_tokens": 5}}"#,
        r#"{"type": "system", "subtype": "a", "uuid": "1"} {"type": "assistant", "message": {"parts": []}}"#,
    ] {
        // Beside a good file too, where a session with no steps would be passed over.
        let imported = read_files(&[("a", foreign.to_owned()), ("b", STEP.to_owned())]);
        let [problem] = &imported.problems[..] else {
            panic!("{foreign}: {imported:?}")
        };
        assert!(
            problem.message.contains(" known trace format"),
            "{problem:?}"
        );
    }
}

#[test]
fn a_host_can_refuse_a_record_that_one_compressed_chunk_expands_to() {
    let document = format!("[{}{STEP}]", format!("{STEP},").repeat(500_000));
    let (mut importer, mut sink) = (Importer::default(), |_, _| panic!("it must not be read"));
    let mut check = |needed| match needed {
        ..10_000_000 => Ok(()),
        _ => Err("needs more memory".to_owned()),
    };
    let mut reading = importer.open("large.json.gz", &mut sink);
    reading.check_room_with(&mut check);
    assert!(!reading.feed(&gzip(document.as_bytes())));
    reading.end(Ok(()));
    let problems = importer.finish(&mut sink).problems;
    assert_eq!(problems[0].message, "needs more memory");
}
