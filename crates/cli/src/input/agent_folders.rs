//! Where coding agents keep their logs.

use std::{env, path::PathBuf};

/// Each agent's own folder under the home folder, the variable that moves it, and the folders of
/// logs inside it. No other part of it is listed.
const AGENTS: [(&str, Option<&str>, &[&str]); 6] = [
    (".claude", Some("CLAUDE_CONFIG_DIR"), &["projects"]),
    (
        ".codex",
        Some("CODEX_HOME"),
        &["sessions", "archived_sessions"],
    ),
    (".gemini", None, &["tmp"]),
    (".copilot", None, &["session-state"]),
    (".pi", None, &["agent/sessions"]),
    (".cline", None, &["data/sessions", "data/tasks"]),
];

/// The folders of logs that exist, each with the path that it usually has under the home folder.
pub fn find() -> Vec<(PathBuf, String)> {
    let folders = AGENTS.iter().flat_map(|&(name, variable, logs)| {
        let moved = variable
            .and_then(env::var_os)
            .filter(|path| !path.is_empty());
        let own = moved
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(name)));
        let place = move |logs: &&str| Some((own.as_ref()?.join(logs), format!("{name}/{logs}")));
        logs.iter().filter_map(place)
    });
    folders.filter(|(folder, _)| folder.is_dir()).collect()
}
