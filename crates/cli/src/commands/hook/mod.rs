//! `loopmeter hook`: guards Claude Code and Codex through their hooks.
//!
//! Each call is a process of its own. It replays the end of the agent's own log through the
//! detector, and keeps running totals for what came before, so its work does not grow with the session.

mod agent;
mod event;
mod home;
mod install;
mod judge;
mod log;
mod run;
mod session;
mod status;
mod totals;

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, bail};
use loopmeter_core::format::dollars;
use loopmeter_cost::Catalog;

use self::{agent::CodingAgent, home::Home, install::InstallArgs, session::HookSession};
use crate::{
    Exit,
    settings::{PolicyArgs, read_text},
    terminal::Text,
};

#[derive(clap::Args)]
#[command(
    after_help = "Start with `loopmeter hook install`. Settings and totals are kept in ~/.loopmeter, or in LOOPMETER_HOME."
)]
pub struct Args {
    #[command(subcommand)]
    action: HookCommand,
}

#[derive(clap::Subcommand)]
enum HookCommand {
    /// Add the hook to an agent's settings
    Install {
        #[command(flatten)]
        target: InstallArgs,
        #[command(flatten)]
        choices: SettingsArgs,
    },
    /// Take the hook out of an agent's settings
    Remove(InstallArgs),
    /// Change the hook's policy, daily cap or prices, and show them
    Set(SettingsArgs),
    /// Mark the latest stop as a mistake, so that those calls may repeat
    Mistake,
    /// Print a session's cost and context, as Claude Code's status line
    Status(status::Args),
    /// Answer one of an agent's events, given as JSON on standard input
    Run { agent: CodingAgent },
}

#[derive(clap::Args)]
struct SettingsArgs {
    /// The most dollars that all sessions may spend in a day, or `off`
    #[arg(long, value_name = "DOLLARS", value_parser = parse_cap)]
    daily_cap: Option<Cap>,
    /// A model catalog to use in place of the built-in one
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Clone, Copy)]
struct Cap(Option<f64>);

fn parse_cap(text: &str) -> Result<Cap, &'static str> {
    match text.parse::<f64>() {
        Ok(usd) if usd.is_finite() && usd > 0.0 => Ok(Cap(Some(usd))),
        _ if text == "off" => Ok(Cap(None)),
        _ => Err("expected dollars above 0, such as 20, or `off`"),
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Exit> {
    match args.action {
        HookCommand::Run { agent } => return run::answer(agent, out),
        HookCommand::Status(args) => status::print(&args, out)?,
        HookCommand::Install { target, choices } => {
            let home = Home::find()?;
            let mut changes = target.installation()?;
            changes.extend(choices.changes(&home)?);
            if target.confirm(&changes, out)? {
                install::apply(&changes)?;
                target.say_what_is_next(out)?;
            }
        }
        HookCommand::Remove(target) => {
            let changes = target.removal()?;
            if target.confirm(&changes, out)? {
                install::apply(&changes)?;
                writeln!(out, "The hook is removed.")?;
            }
        }
        HookCommand::Set(choices) => {
            let home = Home::find()?;
            install::apply(&choices.changes(&home)?)?;
            describe(&home, out)?;
        }
        HookCommand::Mistake => mark_mistake(&Home::find()?, out)?,
    }
    Ok(Exit::Clean)
}

impl SettingsArgs {
    /// Files are copied, so that the hook outlives one in a downloads folder.
    fn changes(&self, home: &Home) -> Result<Vec<install::FileChange>> {
        let mut changes = Vec::new();
        let mut change = |path, text, what: String| {
            changes.push(install::FileChange {
                path,
                text,
                summary: vec![what],
            });
        };
        if self.policy.is_given() {
            let text = self.policy.load()?.to_json();
            change(home.policy_file(), text, "+ a copy of the policy".into());
        }
        if let Some(path) = &self.catalog {
            let text = read_text(path)?;
            Catalog::from_json(&text)
                .with_context(|| format!("{} is not a valid catalog", path.display()))?;
            change(home.catalog_file(), text, "+ a copy of the catalog".into());
        }
        if let Some(Cap(cap)) = self.daily_cap {
            let mut settings = home.settings()?;
            settings.daily_cap_usd = cap;
            let what = cap.map_or("- the daily cap".into(), |usd| {
                format!("+ a daily cap of {}", dollars(usd))
            });
            change(home.settings_file(), settings.to_json()?, what);
        }
        Ok(changes)
    }
}

fn describe(home: &Home, out: &mut dyn Write) -> Result<()> {
    let settings = home.settings()?;
    let file_or = |path: PathBuf, usual: &str| match path.exists() {
        true => path.display().to_string(),
        false => usual.to_owned(),
    };
    let cap = settings.daily_cap_usd.map_or("none".into(), dollars);
    let today = dollars(home.add_to_day(session::today(), 0.0)?);
    let policy = file_or(home.policy_file(), "the default");
    let prices = file_or(home.catalog_file(), "built in");
    writeln!(out, "Policy: {}\nPrices: {}", Text(&policy), Text(&prices))?;
    writeln!(out, "Daily cap: {cap}\nSpent today: {today}")?;
    writeln!(out, "Stops marked as mistakes: {}", settings.expected.len())?;
    Ok(())
}

fn mark_mistake(home: &Home, out: &mut dyn Write) -> Result<()> {
    let Some((id, stop)) = home.latest_stop()? else {
        bail!("the hook has stopped nothing yet");
    };
    let Some(exception) = stop.exception else {
        bail!(
            "the latest stop was at a limit, and not for a loop: {} Raise the limit with `loopmeter hook set`",
            stop.reason
        );
    };
    let mut settings = home.settings()?;
    if !settings.expected.contains(&exception) {
        settings.expected.push(exception);
    }
    crate::output::replace(&home.settings_file(), &settings.to_json()?)?;
    home.update_session(&id, |session: &mut HookSession| {
        session.stop = None;
        Ok(())
    })?;
    let file = home.settings_file().display().to_string();
    writeln!(out, "Marked as a mistake: {}", Text(&stop.reason))?;
    writeln!(
        out,
        "This may now repeat in any session. To undo that, delete its entry under `expected` in {}.",
        Text(&file)
    )?;
    Ok(())
}
