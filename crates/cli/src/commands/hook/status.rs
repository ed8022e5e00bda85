//! A session's cost and context, in one line.

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use loopmeter_core::format::{compact, dollars};
use serde::Serialize;

use super::{
    event::HookEvent, home::Home, log::LogReader, session::HookSession, totals::SessionTotals,
};
use crate::terminal::write_json;

#[derive(clap::Args)]
#[command(
    after_help = "It describes the session that Claude Code names on standard input, or else the one that was active last."
)]
pub struct Args {
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct SessionFigures {
    steps: i64,
    tokens: i64,
    cost_usd: Option<f64>,
    unpriced_steps: i64,
    context_tokens: Option<u64>,
    uncached_step_usd: Option<f64>,
    today_usd: f64,
    daily_cap_usd: Option<f64>,
}

pub fn print(args: &Args, out: &mut dyn Write) -> Result<()> {
    let home = Home::find()?;
    let mut bytes = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin().read_to_end(&mut bytes)?;
    }
    let (id, main_log) = if bytes.is_empty() {
        let latest = home.latest_session();
        (latest.context("the hook has seen no session yet")?, None)
    } else {
        let event: HookEvent = serde_json::from_slice(&bytes).context("standard input")?;
        (event.session_id, event.transcript_path)
    };
    let status = home.update_session(&id, |session| measure(session, main_log, &home))?;
    if args.json {
        write_json(out, &status)?;
    } else {
        writeln!(out, "{}", status.in_words())?;
    }
    Ok(())
}

fn measure(
    session: &mut HookSession,
    main_log: Option<PathBuf>,
    home: &Home,
) -> Result<SessionFigures> {
    session.main_log = main_log.or(session.main_log.take());
    let main_log = session.main_log.clone().context("the session has no log")?;
    session.logs.entry(main_log.clone()).or_default();
    let mut reader = session.open(home.catalog()?);
    session.catch_up(&mut reader, usize::MAX)?;
    let seen = session.totals().session;
    let unseen = match session.unseen {
        Some(unseen) => unseen,
        None => whole_session(session, &mut reader) - seen,
    };
    session.unseen = Some(unseen);
    let totals = seen + unseen;
    let next = session.logs[&main_log].next_prompt;
    Ok(SessionFigures {
        steps: totals.steps,
        tokens: totals.tokens,
        cost_usd: (totals.unpriced_steps == 0 || totals.usd > 0.0).then_some(totals.usd),
        unpriced_steps: totals.unpriced_steps,
        context_tokens: next.map(|next| next.tokens),
        uncached_step_usd: next.and_then(|next| next.uncached_usd),
        today_usd: home.settle_day(session)?,
        daily_cap_usd: home.settings()?.daily_cap_usd,
    })
}

/// Reads a session whole, once, since it may be older than the hook.
fn whole_session(session: &HookSession, reader: &mut LogReader) -> SessionTotals {
    let folder = (session.main_log.iter()).map(|log| log.with_extension("").join("subagents"));
    let unknown = (folder
        .flat_map(|folder| folder.read_dir())
        .flatten()
        .flatten())
    .map(|entry| entry.path())
    .filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))
    .filter(|path| !session.logs.contains_key(path))
    .map(|path| (path, u64::MAX));
    let known = (session.logs.iter()).map(|(path, log)| (path.clone(), log.length()));
    let mut totals = SessionTotals::default();
    for (path, length) in known.chain(unknown) {
        if let Ok(file) = File::open(&path) {
            reader.each_step(&path, &mut file.take(length), |step| {
                totals = totals + SessionTotals::of([&step].into_iter());
            });
        }
    }
    totals
}

impl SessionFigures {
    fn in_words(&self) -> String {
        let mut parts = vec![match self.cost_usd {
            None => "cost unknown".to_owned(),
            Some(usd) if self.unpriced_steps > 0 => format!("at least {}", dollars(usd)),
            Some(usd) => dollars(usd),
        }];
        let context = self.context_tokens.map(|tokens| compact(tokens as f64));
        parts.extend(context.map(|tokens| format!("context {tokens} tokens")));
        let next = self.uncached_step_usd.map(dollars);
        parts.extend(next.map(|usd| format!("next step {usd} if the cache has lapsed")));
        let (today, cap) = (dollars(self.today_usd), self.daily_cap_usd.map(dollars));
        parts.extend(cap.map(|cap| format!("today {today} of {cap}")));
        parts.join(" · ")
    }
}
