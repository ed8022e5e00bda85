//! Which of a folder's files are opened.

use loopmeter_import::{keep_traces, reading_order};
use serde_json::json;

use crate::samples::sample;
use crate::{lines, read_files};

const ID: &str = "8817a993-5534-4f5d-bf28-6fa796c8732d";

/// Checks a listing in which `+` marks the files to open, as chosen from its top and from each of these folders.
#[track_caller]
fn check(listing: &str, chosen: &[&str]) {
    let listing = listing.replace("ID", ID);
    for folder in [""]
        .iter()
        .chain(chosen)
        .map(|folder| folder.replace("ID", ID))
    {
        let start = folder.rfind('/').map_or(0, |at| at + 1);
        let mut files = Vec::new();
        for entry in listing.split_whitespace() {
            let path = entry.trim_start_matches('+');
            if folder.is_empty() || path.starts_with(&format!("{folder}/")) {
                files.push((&path[start..], entry.starts_with('+')));
            }
        }
        let wanted = Vec::from_iter(files.iter().copied().filter(|file| file.1));
        keep_traces(&mut files, |file| file.0);
        assert_eq!(files, wanted, "from {folder:?}");
    }
}

const CLAUDE: &str = "
    .claude/.credentials.json .claude/CLAUDE.md .claude/settings.json .claude/history.jsonl
    .claude/todos/ID-agent-ID.json .claude/file-history/ID/a@v1 .claude/plugins/cache/x/tests/run.jsonl
    +.claude/projects/-home-shop/ID.jsonl +.claude/projects/-home-shop/agent-a1.jsonl
    .claude/projects/-home-shop/sessions-index.json .claude/projects/-home-shop/memory/MEMORY.md
    +.claude/projects/-home-shop/ID/subagents/agent-a2.jsonl +.claude/projects/-home-shop/ID/subagents/agent-a2.meta.json
    +.claude/projects/-home-shop/ID/subagents/workflows/wf_1/agent-a3.jsonl
    .claude/projects/-home-shop/ID/subagents/workflows/wf_1/journal.jsonl
    .claude/projects/-home-shop/ID/tool-results/b.jsonl .claude/projects/-home-shop/ID/session-memory/summary.md
    .claude/projects/C--notes/memory/MEMORY.md +.claude/projects/-home-a[1]{b}/ID.jsonl.gz";

const CODEX: &str = "
    .codex/auth.json .codex/config.toml .codex/history.jsonl .codex/session_index.jsonl .codex/state_5.sqlite
    .codex/memories/rollout_summaries/a.md .codex/log/codex-tui.log .codex/worktrees/a/run.jsonl
    +.codex/sessions/2027/01/02/rollout-a.jsonl .codex/sessions/2027/01/02/rollout-a.jsonl.zst
    +.codex/sessions/2026/01/02/rollout-b.jsonl.zst +.codex/archived_sessions/rollout-c.jsonl";

#[test]
fn only_an_agents_logs_are_opened() {
    check(
        CLAUDE,
        &[
            ".claude/projects",
            ".claude/projects/-home-shop",
            ".claude/projects/-home-shop/ID",
        ],
    );
    check(CODEX, &[".codex/sessions"]);
    check(".claude/settings.json .claude/CLAUDE.md", &[]);
    check(
        ".gemini/oauth_creds.json .gemini/tmp/a/logs.json +.gemini/tmp/a/chats/session-1.jsonl",
        &[".gemini/tmp"],
    );
    check(
        ".pi/agent/auth.json +.pi/agent/sessions/--a--/1.jsonl",
        &[".pi/agent/sessions"],
    );
    check(
        ".copilot/config.json .copilot/session-state/ID/workspace.yaml +.copilot/session-state/ID/events.jsonl
         +.copilot/session-state/ID/events.1.jsonl",
        &[".copilot/session-state"],
    );
    check(
        ".cline/data/secrets.json .cline/data/sessions/17_a/17_a.json +.cline/data/sessions/17_a/17_a.messages.json
         +.cline/data/tasks/17/ui_messages.json .cline/data/tasks/17/task_metadata.json",
        &[".cline/data/sessions", ".cline/data/tasks"],
    );
    check(
        "out/preds.json +out/x/x.traj out/x/x.pred out/x/x.info.log +out/x/attempt_0/x.traj",
        &["out/x"],
    );
}

#[test]
fn a_copy_is_known_by_its_contents() {
    check(&CLAUDE.replace(".claude/", "backup/"), &[]);
    check(&CODEX.replace(".codex/", "backups/monday/"), &[]);
}

#[test]
fn the_users_own_files_are_never_passed_over() {
    check(
        "+runs/ID.jsonl +runs/a.json +runs/notes.md +runs/b.json.gz runs/.DS_Store runs/.git/c.json",
        &[],
    );
    check(
        "+work/projects/a/run.jsonl +work/settings.json +work/-old/b.json +work/ID/c.json",
        &[],
    );
    check("+.traces/a.json", &[]);
}

#[test]
fn a_session_in_which_nothing_was_asked_is_no_fault() {
    let name = format!("{ID}.jsonl");
    for idle in [
        String::new(),
        lines([json!({"type": "custom-title", "customTitle": "A", "sessionId": ID})]),
        lines([json!({"type": "session_meta", "payload": {"id": "a"}})]),
        sample("pi.jsonl")
            .lines()
            .next()
            .unwrap()
            .replace("01a2", "ffff"),
    ] {
        read_files(&[(&name, idle.clone()), ("b", sample("pi.jsonl"))]).only_run();
        assert!(
            read_files(&[(&name, idle)]).problems[0]
                .message
                .contains("never called")
        );
    }
}

#[test]
fn codex_logs_are_read_in_the_order_that_they_began() {
    let mut files = [
        "z.json",
        "archived/rollout-2027-01-02.jsonl",
        "sessions/rollout-2027-01-01.jsonl",
        "a.json",
    ];
    let expected = [0, 3, 2, 1].map(|at| files[at]);
    files.sort_by_key(|file| reading_order(file));
    assert_eq!(files, expected);
}
