//! `loopmeter hook`, given the events and logs of a made-up agent. `tests/agents` runs the real ones.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    time::{SystemTime, UNIX_EPOCH},
};

use loopmeter_core::Timestamp;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Outcome, command};

const SECRET: &str = "hunter2";

struct Machine(TempDir);

struct Session<'a> {
    machine: &'a Machine,
    id: &'a str,
    steps: u32,
}

impl Machine {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn run(&self, line: &str, stdin: &str) -> Outcome {
        let home = self.0.path();
        let mut command = command();
        command.env_clear().current_dir(home);
        command.envs(["HOME", "USERPROFILE", "TMPDIR"].map(|name| (name, home)));
        Outcome::of(command.args(line.split(' ')).write_stdin(stdin))
    }

    fn session<'a>(&'a self, id: &'a str) -> Session<'a> {
        Session {
            machine: self,
            id,
            steps: 0,
        }
    }
}

impl Session<'_> {
    fn file(&self) -> PathBuf {
        self.machine.path(&format!("{}.jsonl", self.id))
    }

    fn log(&self, mut line: Value) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
        line["timestamp"] = json!(Timestamp(now.as_millis() as i64).to_utc());
        line["sessionId"] = json!(self.id);
        let mut options = fs::File::options();
        let mut file = options.create(true).append(true).open(self.file()).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn send(&self, agent: &str, name: &str, mut event: Value) -> Value {
        event["hook_event_name"] = json!(name);
        (event["session_id"], event["transcript_path"]) = (json!(self.id), json!(self.file()));
        let outcome = (self.machine).run(&format!("hook run {agent}"), &event.to_string());
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
        outcome.json_lines().pop().unwrap_or_default()
    }

    fn ask(&self, prompt: &str) -> Value {
        let reply = self.send("claude-code", "UserPromptSubmit", json!({"prompt": prompt}));
        self.log(json!({"type": "user", "message": {"role": "user", "content": prompt}}));
        reply
    }

    /// A step's event, and its three lines: text, call and result.
    fn next_step(&mut self, command: &str, result: &str) -> (Value, [Value; 3]) {
        self.steps += 1;
        let (id, input) = (format!("call{}", self.steps), json!({"command": command}));
        let usage =
            json!({"input_tokens": 100, "cache_creation_input_tokens": 9900, "output_tokens": 200});
        let reply = |block| {
            json!({"type": "assistant", "message": {
                "id": format!("reply{}", self.steps), "model": "claude-sonnet-4-5", "usage": usage, "content": [block]}})
        };
        let is_error = result.starts_with("Exit code");
        let lines = [
            reply(json!({"type": "text", "text": "Trying."})),
            reply(json!({"type": "tool_use", "id": id, "name": "Bash", "input": input})),
            json!({"type": "user", "message": {"content": [
                {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error}]}}),
        ];
        let call = json!({"tool_use_id": id, "tool_name": "Bash", "tool_input": input, "tool_response": result});
        (json!({"tool_calls": [call]}), lines)
    }

    /// Takes a step of which only so many lines are logged by the time of its event.
    fn step(&mut self, command: &str, result: &str, logged: usize) -> Value {
        let (event, lines) = self.next_step(command, result);
        let mut lines = lines.into_iter();
        lines.by_ref().take(logged).for_each(|line| self.log(line));
        let reply = self.send("claude-code", "PostToolBatch", event);
        lines.for_each(|line| self.log(line));
        reply
    }

    fn fail(&mut self, logged: usize) -> Value {
        let result = format!("Exit code 1\nwrong password {SECRET}");
        self.step("./login", &result, logged)
    }

    /// Fails until it is stopped, and returns every reply.
    fn get_stuck(&mut self, logged: usize) -> Vec<Value> {
        let mut replies = vec![self.fail(logged)];
        while replies.len() < 10 && !is_stop(replies.last().unwrap()) {
            replies.push(self.fail(logged));
        }
        replies
    }

    fn work(&mut self) -> Value {
        let (command, result) = fresh_work(self.steps);
        self.step(&command, &result, 2)
    }

    /// Fills the log with a line that is no part of any step.
    fn pad(&self, bytes: usize) {
        self.log(json!({"type": "attachment", "attachment": {"text": "x".repeat(bytes)}}));
    }

    fn check(&self) -> Value {
        let line = format!("check {}.jsonl --json", self.id);
        self.machine.run(&line, "").json_lines().remove(0)
    }

    fn assert_totals_equal_check(&self) {
        let named = json!({"session_id": self.id, "transcript_path": self.file()});
        let outcome = self.machine.run("hook status --json", &named.to_string());
        let (status, report) = (outcome.json_lines().remove(0), self.check());
        let usd = |json: &Value| (json["cost_usd"].as_f64().unwrap() * 1e9).round();
        assert_eq!(
            (&status["steps"], usd(&status)),
            (&report["steps"], usd(&report))
        );
    }
}

fn fresh_work(number: u32) -> (String, String) {
    let word = |seed: u32| -> String {
        let hash = (seed + 1).wrapping_mul(2_654_435_761).to_le_bytes();
        hash.iter()
            .flat_map(|byte| [char::from(b'g' + byte % 20), 'o'])
            .collect()
    };
    let text: Vec<_> = (0..30).map(|at| word(number * 30 + at)).collect();
    (format!("cat {}.txt", text[0]), text.join(" "))
}

fn is_stop(reply: &Value) -> bool {
    reply["continue"] == false
}

fn is_nudge(reply: &Value) -> bool {
    reply["hookSpecificOutput"]["additionalContext"].is_string()
}

#[test]
fn a_loop_is_nudged_and_stopped_where_check_stops_it_however_the_log_lags() {
    for logged in 0..=3 {
        let machine = Machine::new();
        let mut session = machine.session("one");
        session.ask("Log in.");
        let replies = session.get_stuck(logged);
        assert_eq!(session.check()["stop_step"], replies.len(), "{logged}");
        assert!(is_nudge(&replies[replies.len() - 2]) && replies[0].is_null());
        session.assert_totals_equal_check();
        for file in fs::read_dir(machine.path(".loopmeter/state")).unwrap() {
            assert!(
                !fs::read_to_string(file.unwrap().path())
                    .unwrap()
                    .contains(SECRET)
            );
        }
    }
}

#[test]
fn a_stop_stands_until_a_person_asks_again_and_a_mistake_outlasts_the_policy() {
    let machine = Machine::new();
    assert_eq!(machine.run("hook mistake", "").status, 2);
    let mut session = machine.session("one");
    session.ask("Log in.");
    session.get_stuck(2);
    session.ask("<task-notification>A job has ended.</task-notification>");
    assert!(is_stop(&session.work()));
    session.ask("Try once more, please.");
    assert!(session.fail(2).is_null());

    assert_eq!(machine.run("hook mistake", "").status, 0);
    machine.run("hook set --preset coding", "");
    assert!(session.get_stuck(2).iter().all(Value::is_null));
}

#[test]
fn totals_and_budgets_hold_over_a_log_far_longer_than_the_window() {
    let machine = Machine::new();
    machine.write("policy.json", r#"{"limits": {"steps": 60}}"#);
    machine.run("hook set --policy policy.json", "");
    let mut session = machine.session("one");
    // It began before the hook was installed.
    for number in 1000..1060 {
        let (command, result) = fresh_work(number);
        for line in session.next_step(&command, &result).1 {
            session.log(line);
        }
        session.pad(30_000);
    }
    session.ask("Read them all.");
    let replies: Vec<_> = (0..60)
        .map(|_| {
            session.pad(35_000);
            session.work()
        })
        .collect();
    let at = |test: fn(&Value) -> bool| {
        (1..)
            .zip(&replies)
            .filter(|(_, reply)| test(reply))
            .map(|(at, _)| at)
            .collect::<Vec<_>>()
    };
    assert_eq!((at(is_nudge), at(is_stop)), (vec![48], vec![60]));
    session.assert_totals_equal_check();
    assert!(
        machine
            .run("hook set", "")
            .stdout
            .contains("Spent today: $2.43")
    );

    // No call reads the middle of the log again.
    let mut bytes = fs::read(session.file()).unwrap();
    let end = bytes.len() - 1_100_000;
    bytes[..1_800_000.min(end)].fill(b'?');
    fs::write(session.file(), bytes).unwrap();
    assert!(session.ask("Log in.").is_null());
    assert!(is_stop(session.get_stuck(2).last().unwrap()));
}

#[test]
fn the_daily_cap_counts_every_session_and_no_copied_step() {
    let machine = Machine::new();
    machine.run("hook set --daily-cap 0.1", "");
    let mut first = machine.session("first");
    first.ask("Read.");
    assert!(first.work().is_null() && first.work().is_null());
    let mut fork = machine.session("fork");
    fork.steps = first.steps;
    assert!(fork.ask("Go on.").is_null());
    let copied = machine.read("first.jsonl").replace("first", "fork");
    machine.write("fork.jsonl", &(copied + &machine.read("fork.jsonl")));
    let reason = fork.work()["stopReason"].to_string();
    assert!(
        reason.contains("have cost $0.12, and the daily cap is $0.10"),
        "{reason}"
    );
    assert_eq!(machine.session("next").ask("Again.")["decision"], "block");
    machine.run("hook set --daily-cap off", "");
    assert!(machine.session("next").ask("Again.").is_null());
}

#[test]
fn the_status_line_prices_a_lapsed_cache() {
    let machine = Machine::new();
    let mut session = machine.session("one");
    session.ask("Read.");
    session.work();
    let status = machine.run("hook status --json", "").json_lines().remove(0);
    // 10,200 tokens, written to the cache at $3.75 a million.
    assert!((status["uncached_step_usd"].as_f64().unwrap() - 0.03825).abs() < 1e-9);
    let line = machine.run("hook status", "").stdout;
    assert!(
        line.contains("context 10") && line.contains("if the cache has lapsed"),
        "{line}"
    );
}

#[test]
fn codex_is_refused_its_tools_and_keeps_its_model_past_a_cut() {
    let machine = Machine::new();
    let session = machine.session("one");
    let log = |kind, payload| session.log(json!({"type": kind, "payload": payload}));
    log("session_meta", json!({"id": "one"}));
    log("turn_context", json!({"model": "gpt-5"}));
    session.send("codex", "UserPromptSubmit", json!({}));
    let mut replies = Vec::new();
    for number in 0..50 {
        let (command, output) = fresh_work(number.min(40));
        let id = number.to_string();
        log(
            "response_item",
            json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": json!({"cmd": command}).to_string()}),
        );
        log(
            "token_usage_record",
            json!({"usage": {"input_tokens": 5000 + number, "output_tokens": 70}}),
        );
        replies.push(session.send("codex", "PreToolUse", json!({})));
        log(
            "response_item",
            json!({"type": "function_call_output", "call_id": id, "output": output}),
        );
        log(
            "event_msg",
            json!({"type": "item_completed", "text": "x".repeat(30_000)}),
        );
    }
    let is_denied = |reply: &Value| reply["hookSpecificOutput"]["permissionDecision"] == "deny";
    let denied = replies.iter().position(is_denied).unwrap();
    assert_eq!(session.check()["stop_step"], denied - 1);
    assert!(is_nudge(&replies[denied - 2]) && replies[denied..].iter().all(is_denied));
    session.assert_totals_equal_check();
}

#[test]
fn a_fault_lets_calls_through_and_is_said_once() {
    for (file, text) in [
        (".loopmeter/policy.json", "{"),
        (".loopmeter/hook.json", r#"{"cap": 1}"#),
        (".loopmeter/state", "a file in the folder's place"),
    ] {
        let machine = Machine::new();
        machine.write(file, text);
        let mut session = machine.session("one");
        let said = session.ask("Log in.")["systemMessage"].to_string();
        assert!(said.contains("unchecked") && said.contains(file), "{said}");
        assert!(session.get_stuck(2).iter().all(Value::is_null));
    }
    let machine = Machine::new();
    machine.write(".loopmeter/state/session-one.json", "from another version");
    assert!(machine.session("one").ask("Log in.").is_null());
    for (event, lines) in [("", 1), ("[1", 0), (r#"{"session_id": "one"}"#, 0)] {
        let outcome = machine.run("hook run codex", event);
        assert_eq!((outcome.status, outcome.json_lines().len()), (0, lines));
    }
}

#[test]
fn installing_and_removing_keep_every_other_setting_as_written() {
    const FILE: &str = ".claude/settings.json";
    const OWN: &str = r#"{
    "theme": "dark",
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "other hook run claude-code"}]}
        ]
    },
    "statusLine": {"type": "command", "command": "date"},
    "big": 12345678901234567890.0
}
"#;
    let machine = Machine::new();
    assert_eq!(machine.run("hook install", "").status, 2);
    machine.write(FILE, OWN);
    let shown = machine
        .run("hook install --dry-run --daily-cap 5", "")
        .stdout;
    assert!(shown.contains("+ hooks.PostToolBatch") && shown.contains("$5"));
    assert!(machine.read(FILE) == OWN && !machine.path(".loopmeter").exists());

    machine.run("hook install", "");
    let installed: Value = serde_json::from_str(&machine.read(FILE)).unwrap();
    assert_eq!(installed["hooks"]["Stop"].as_array().unwrap().len(), 2);
    assert_eq!(installed["statusLine"]["command"], "date");
    assert!(
        machine
            .run("hook install", "")
            .stdout
            .contains("nothing to change")
    );
    assert!(!machine.path(".codex").exists());
    machine.run("hook remove", "");
    assert_eq!(machine.read(FILE), OWN);

    for broken in ["{\"theme\": ", "[]", r#"{"hooks": {"Stop": 1}}"#] {
        machine.write(FILE, broken);
        assert_eq!(machine.run("hook install", "").status, 2);
        assert_eq!(machine.read(FILE), broken);
    }
}
