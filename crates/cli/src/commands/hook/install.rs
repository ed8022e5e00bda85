//! Adds the hook to an agent's settings and takes it out, leaving the rest of the file as it is written.

use std::{
    env, fs,
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use jsonc_parser::{
    ParseOptions,
    cst::{CstNode, CstObject, CstRootNode},
    json,
};

use super::agent::{CodingAgent, EventKind};
use crate::{output, settings::read_text, terminal::Text};

const STATUS_LINE: &str = "statusLine";
const TIMEOUT_SECONDS: u32 = 10;

#[derive(clap::Args)]
pub struct InstallArgs {
    /// The agent [default: each one that has a settings folder]
    agent: Option<CodingAgent>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first at a terminal
    #[arg(long, short)]
    yes: bool,
}

/// A file's new text, and what is new in it.
pub struct FileChange {
    pub path: PathBuf,
    pub text: String,
    pub summary: Vec<String>,
}

impl InstallArgs {
    pub fn installation(&self) -> Result<Vec<FileChange>> {
        let agents = self.agents()?;
        ensure!(
            !agents.is_empty(),
            "neither Claude Code nor Codex has a settings folder; name one, as in `loopmeter hook install claude-code`"
        );
        let program = env::current_exe()?;
        let program = shlex::try_quote(
            program
                .to_str()
                .context("this program's path is not text")?,
        )?;
        edit_each(agents, |settings, agent| add(settings, agent, &program))
    }

    pub fn removal(&self) -> Result<Vec<FileChange>> {
        edit_each(self.agents()?, |settings, _| Ok(remove(settings)))
    }

    /// Shows the changes, and says whether to make them.
    pub fn confirm(&self, changes: &[FileChange], out: &mut dyn Write) -> Result<bool> {
        for change in changes {
            writeln!(out, "{}", Text(&change.path.display().to_string()))?;
            for line in &change.summary {
                writeln!(out, "  {}", Text(line))?;
            }
        }
        let mut answer = String::from("y");
        if !changes.is_empty() && !self.dry_run && !self.yes && io::stdin().is_terminal() {
            write!(out, "Make these changes? [y/N] ")?;
            out.flush()?;
            answer.clear();
            io::stdin().read_line(&mut answer)?;
        }
        let is_agreed = !self.dry_run && answer.starts_with(['y', 'Y']);
        if changes.is_empty() {
            writeln!(out, "There is nothing to change.")?;
        } else if !is_agreed {
            writeln!(out, "Nothing was changed.")?;
        }
        Ok(is_agreed && !changes.is_empty())
    }

    pub fn say_what_is_next(&self, out: &mut dyn Write) -> Result<()> {
        for agent in self.agents()? {
            let next = match agent {
                CodingAgent::ClaudeCode => "is guarded from its next session.",
                CodingAgent::Codex => {
                    "runs a new hook only once you trust it: start Codex and use /hooks."
                }
            };
            writeln!(out, "{} {next}", agent.name())?;
        }
        Ok(())
    }

    fn agents(&self) -> Result<Vec<CodingAgent>> {
        let mut agents = Vec::from_iter(self.agent);
        for agent in CodingAgent::ALL
            .into_iter()
            .filter(|_| self.agent.is_none())
        {
            let file = agent.settings_file()?;
            agents.extend(
                file.parent()
                    .filter(|folder| folder.is_dir())
                    .map(|_| agent),
            );
        }
        Ok(agents)
    }
}

pub fn apply(changes: &[FileChange]) -> Result<()> {
    for FileChange { path, text, .. } in changes {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        }
        output::replace(path, text)?;
    }
    Ok(())
}

fn edit_each(
    agents: Vec<CodingAgent>,
    edit: impl Fn(&CstObject, CodingAgent) -> Result<Vec<String>>,
) -> Result<Vec<FileChange>> {
    let mut changes = Vec::new();
    for agent in agents {
        let path = agent.settings_file()?;
        let old = if path.exists() {
            read_text(&path)?
        } else {
            "{}\n".to_owned()
        };
        let attempt = || {
            let root = CstRootNode::parse(&old, &ParseOptions::default())?;
            let settings = root
                .object_value_or_create()
                .context("it is not an object")?;
            anyhow::Ok((edit(&settings, agent)?, root.to_string()))
        };
        let (summary, text) =
            attempt().with_context(|| format!("{} was left as it is", path.display()))?;
        if !summary.is_empty() {
            changes.push(FileChange {
                path,
                text,
                summary,
            });
        }
    }
    Ok(changes)
}

/// The shell command for an event. Status 2 would block the agent, so no failure may give it. A
/// program that has gone missing is reported with a request, and not with each step.
fn command(program: &str, agent: CodingAgent, event: EventKind) -> String {
    let status = u8::from(matches!(
        event,
        EventKind::UserPromptSubmit | EventKind::SessionEnd
    ));
    format!("{program} hook run {} || exit {status}", agent.key())
}

/// The command in a hook's or a status line's entry, if it is Loopmeter's.
fn own_command(entry: &CstNode) -> Option<String> {
    let command = entry.as_object()?.get("command")?.value()?;
    let command = command.as_string_lit()?.decoded_value().ok()?;
    let words = shlex::split(&command)?;
    let [program, first, second, rest @ ..] = &words[..] else {
        return None;
    };
    let is_program = PathBuf::from(program).file_stem()? == "loopmeter";
    // A status line that the user has built around this one is theirs.
    let is_plain = second == "run" || (second == "status" && rest.is_empty());
    (is_program && first == "hook" && is_plain).then_some(command)
}

fn add(settings: &CstObject, agent: CodingAgent, program: &str) -> Result<Vec<String>> {
    let mut removed = remove(settings);
    let mut added = Vec::new();
    let hooks = (settings.object_value_or_create("hooks")).context("`hooks` is not an object")?;
    for &event in agent.events() {
        let (name, command) = (format!("{event:?}"), command(program, agent, event));
        added.push(format!("+ hooks.{name}: {command}"));
        (hooks.array_value_or_create(&name))
            .with_context(|| format!("`hooks.{name}` is not a list"))?
            .append(json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]}));
    }
    if agent == CodingAgent::ClaudeCode && settings.get(STATUS_LINE).is_none() {
        let command = format!("{program} hook status");
        added.push(format!("+ {STATUS_LINE}: {command}"));
        settings.append(STATUS_LINE, json!({"type": "command", "command": command}));
    }
    // An entry that was taken out and put back is no change.
    added.retain(|line| {
        let same = removed.iter().position(|other| other[1..] == line[1..]);
        same.map(|at| removed.remove(at)).is_none()
    });
    Ok([removed, added].concat())
}

/// Takes out Loopmeter's entries, and each list or object that only they filled.
fn remove(settings: &CstObject) -> Vec<String> {
    let mut removed = Vec::new();
    let events = settings.object_value("hooks");
    for event in events.iter().flat_map(CstObject::properties) {
        let (Some(name), Some(groups)) = (event.decoded_name(), event.array_value()) else {
            continue;
        };
        let earlier = removed.len();
        for group in groups.elements() {
            let hooks = group
                .as_object()
                .and_then(|group| group.array_value("hooks"));
            let hooks = hooks.map(|hooks| hooks.elements()).unwrap_or_default();
            let own: Vec<_> = (hooks.iter())
                .filter_map(|hook| Some((hook.clone(), own_command(hook)?)))
                .collect();
            removed.extend(
                own.iter()
                    .map(|(_, command)| format!("- hooks.{name}: {command}")),
            );
            if !own.is_empty() && own.len() == hooks.len() {
                group.remove();
            } else {
                own.into_iter().for_each(|(hook, _)| hook.remove());
            }
        }
        if removed.len() > earlier && groups.elements().is_empty() {
            event.remove();
        }
    }
    if !removed.is_empty()
        && events.is_some_and(|events| events.properties().is_empty())
        && let Some(hooks) = settings.get("hooks")
    {
        hooks.remove();
    }
    if let Some(line) = settings.get(STATUS_LINE)
        && let Some(command) = line.value().as_ref().and_then(own_command)
    {
        removed.push(format!("- {STATUS_LINE}: {command}"));
        line.remove();
    }
    removed
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn the_plugin_has_the_hooks_that_install_adds() {
        let root = CstRootNode::parse("{}", &ParseOptions::default()).unwrap();
        add(
            &root.object_value_or_set(),
            CodingAgent::ClaudeCode,
            "loopmeter",
        )
        .unwrap();
        let hooks = |text: &str| serde_json::from_str::<Value>(text).unwrap()["hooks"].take();
        let plugin = include_str!("../../../../../plugin/hooks/hooks.json");
        assert_eq!(hooks(plugin), hooks(&root.to_string()));
    }
}
