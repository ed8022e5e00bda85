//! `loopmeter check`.

mod steps;
mod summary;

use std::io::Write;

use loopmeter_report::{Bill, Keep, Replay, Report, spend::Spending};

use crate::{
    Exit,
    input::{self, Inputs},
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
    let mut exit = input::complain_of(&traces.problems);
    let mut reports = Vec::new();
    for run in &traces.runs {
        let bill = Bill::of(run, &pricing);
        let replay = Replay::of(run, &bill, &policy);
        let spending = Spending::of(run, &bill, &replay, &pricing);
        let report = Report::new(run, &bill, &replay).with_spending(run, &spending);
        if report.stop_step.is_some() {
            exit = exit.max(Exit::Found);
        }
        match (args.json, args.steps) {
            (true, true) => steps::write_lines(out, run, &replay)?,
            (true, false) => write_json(out, &report)?,
            (false, _) => {
                let dearest = spending.attribution.dearest(MOST_ITEMS);
                let priced = dearest.iter().filter(|item| item.usd > 0.0);
                let items = Vec::from_iter(priced.map(|item| item.describe(run)));
                reports.push((report, items, args.steps.then_some((run, replay))));
            }
        }
    }
    let mut totals = summary::Totals::default();
    reports.iter().for_each(|(report, ..)| totals.add(report));
    totals.write(out)?;
    reports.sort_by_key(|(report, ..)| std::cmp::Reverse(summary::concern(report)));
    for (report, items, listed) in &reports {
        if reports.len() > MOST_RUNS_IN_FULL && !args.steps && summary::is_uneventful(report) {
            summary::write_line(out, report)?;
            continue;
        }
        summary::write(out, report, items)?;
        if let Some((run, replay)) = listed {
            steps::write(out, run, replay)?;
        }
    }
    Ok(exit)
}
