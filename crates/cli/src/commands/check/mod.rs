//! `loopmeter check`.

mod steps;
mod summary;

use std::io::Write;

use loopmeter_report::{Bill, Keep, Replay, Report};

use crate::{
    Exit,
    input::{self, Inputs},
    settings::{PolicyArgs, PricingArgs},
    terminal::write_json,
};

/// Among more runs than this, one with nothing to see gets a single line.
const MOST_RUNS_IN_FULL: usize = 3;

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
    let mut totals = summary::Totals::default();
    for run in &traces.runs {
        let bill = Bill::of(run, &pricing);
        let replay = Replay::of(run, &bill, &policy);
        let report = Report::new(run, &bill, &replay);
        if report.stop_step.is_some() {
            exit = exit.max(Exit::Found);
        }
        if args.json {
            match args.steps {
                true => steps::write_lines(out, run, &replay)?,
                false => write_json(out, &report)?,
            }
            continue;
        }
        totals.add(&report);
        if traces.runs.len() > MOST_RUNS_IN_FULL && !args.steps && summary::is_uneventful(&report) {
            summary::write_line(out, &report)?;
            continue;
        }
        summary::write(out, &report)?;
        if args.steps {
            steps::write(out, run, &replay)?;
        }
    }
    totals.write(out)?;
    Ok(exit)
}
