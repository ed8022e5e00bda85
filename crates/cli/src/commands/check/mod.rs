//! `loopmeter check`.

mod steps;
mod summary;

use std::{cmp::Reverse, io::Write};

use loopmeter_report::{
    Bill, Keep, Replay, Report, RunAnalysis, SummaryOptions, spend::ContextItem,
};

use crate::{
    Exit,
    input::{self, Inputs, StoredRun},
    settings::{PolicyArgs, PricingArgs},
    terminal::write_json,
};

/// Among more runs than this, one with nothing to see gets a single line.
const MOST_RUNS_IN_FULL: usize = 3;
const MOST_ITEMS: usize = 3;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 when no run would be stopped, 1 when one would, 2 when any input could not be read."
)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print one line of JSON a run
    #[arg(long)]
    json: bool,
    /// List each step beside the guard's view of it; with --json, a line a step
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    pricing: PricingArgs,
}

pub fn run(args: Args, out: &mut dyn Write) -> anyhow::Result<Exit> {
    let policy = args.policy.load()?;
    let catalog = args.pricing.catalog.load()?;
    let pricing = args.pricing.with(&catalog)?;
    let traces = args.inputs.read(if args.steps && !args.json {
        Keep::Text
    } else {
        Keep::Fingerprints
    })?;
    let mut exit = input::report_problems(&traces.problems);
    let options = SummaryOptions {
        pricing,
        policy: &policy,
        follows_items: !args.json,
        day_of: None,
    };
    let is_brief = traces.runs.len() > MOST_RUNS_IN_FULL && !args.steps;
    let describe = |run| match args.steps {
        true => describe_with_steps(run, &options, args.json),
        false => describe(run, &options, args.json, is_brief),
    };
    let (mut totals, mut texts) = (summary::CheckTotals::default(), Vec::new());
    traces.each(describe, |(report, text)| {
        if report.stop_step.is_some() {
            exit = exit.max(Exit::Found);
        }
        if args.json {
            return Ok(out.write_all(&text)?);
        }
        totals.add(&report);
        texts.push((Reverse(summary::concern(&report)), text.into_boxed_slice()));
        Ok(())
    })?;
    totals.write(out)?;
    texts.sort_by(|a, b| a.0.cmp(&b.0));
    texts.iter().try_for_each(|(_, text)| out.write_all(text))?;
    Ok(exit)
}

fn dearest_items(summary: &RunAnalysis) -> Vec<ContextItem> {
    let mut items = summary.spending.attribution.dearest(MOST_ITEMS);
    items.retain(|item| item.usd > 0.0);
    items
}

/// A run's report, and what to print for it.
fn describe(
    run: StoredRun,
    options: &SummaryOptions,
    is_json: bool,
    is_brief: bool,
) -> anyhow::Result<(Report, Vec<u8>)> {
    let (RunAnalysis { report, .. }, items) = run.summarize(options, dearest_items)?;
    let mut text = Vec::new();
    if is_json {
        write_json(&mut text, &report)?;
    } else if is_brief && summary::is_uneventful(&report) {
        summary::write_line(&mut text, &report)?;
    } else {
        summary::write(&mut text, &report, &items)?;
    }
    Ok((report, text))
}

fn describe_with_steps(
    run: StoredRun,
    options: &SummaryOptions,
    is_json: bool,
) -> anyhow::Result<(Report, Vec<u8>)> {
    let run = run.load()?;
    let bill = Bill::of(&run, &options.pricing);
    let replay = Replay::of(&run, &bill, options.policy);
    let mut text = Vec::new();
    if is_json {
        steps::write_lines(&mut text, &run, &replay)?;
        return Ok((Report::new(&run, &bill, &replay), text));
    }
    let summary = RunAnalysis::of(&run, options);
    let describe = |item: &ContextItem| item.describe(&run.steps[item.step as usize - 1]);
    let items = Vec::from_iter(dearest_items(&summary).iter().map(describe));
    summary::write(&mut text, &summary.report, &items)?;
    steps::write(&mut text, &run, &replay)?;
    Ok((summary.report, text))
}
