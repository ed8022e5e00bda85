//! `loopmeter tune`.

mod print;
mod start;

use std::{io::Write, path::PathBuf};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use loopmeter_core::{Policy, parse};
use loopmeter_cost::forecast::{Field, RunDates, USUAL_RUNS_PER_MONTH, runs_by_dates};
use loopmeter_report::{Bill, Keep, Replay};
use loopmeter_tune::{Grouping, Knob, Recommendation, Stakes, Summary, Sweep, Trial, TrialRow};

use crate::{
    Exit,
    input::{self, Inputs, StoredRun},
    output,
    settings::{PolicyArgs, PricingArgs},
    terminal::{Text, warn, write_json},
};

const POINTS_TO_READ: usize = 20;
const POINTS_TO_PLOT: usize = 50;

#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("view").conflicts_with_all(["out", "max_good_stopped"])),
    after_help = "A run's outcome comes from its `success` key, and its class of work from `task_type`. --policy or --preset gives the policy to start from.\n\nExit status: 0 on success, 1 when nothing could be calibrated, as with too few good runs, 2 when any input could not be read. --out is written only on success."
)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The share of good runs that the policy may stop
    #[arg(long, value_name = "SHARE", default_value = "5%", allow_negative_numbers = true, value_parser = parse::share)]
    max_good_stopped: f64,
    /// How many runs happen a month, for the recommendation's net saving [default: by the runs' dates, or else 1,000]
    #[arg(long, value_name = "N", value_parser = |text: &str| Field::RunsPerMonth.parse(text))]
    runs_per_month: Option<f64>,
    /// What a wrongly stopped run costs [default: running it again]
    #[arg(long, value_name = "USD", value_parser = super::cost::amount)]
    stop_cost: Option<f64>,
    /// Write the recommended policy to this file, keeping its other settings if it holds one already
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// In place of a recommendation, try many values of one setting
    #[arg(long, value_name = "SETTING", group = "view", value_parser = knobs())]
    sweep: Option<Knob>,
    /// In place of a recommendation, set groups of runs side by side
    #[arg(long, value_name = "GROUPS", group = "view", value_parser = groupings())]
    compare: Option<Grouping>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print CSV: the sweep, or else each run under the recommended policy
    #[arg(long, conflicts_with_all = ["json", "compare"])]
    csv: bool,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    pricing: PricingArgs,
}

fn knobs() -> impl TypedValueParser<Value = Knob> {
    PossibleValuesParser::new(Knob::all().map(Knob::key)).try_map(|key| {
        Knob::all()
            .find(|knob| knob.key() == key)
            .context("no such setting")
    })
}

fn groupings() -> impl TypedValueParser<Value = Grouping> {
    PossibleValuesParser::new(Grouping::ALL.map(Grouping::key)).try_map(|key| {
        Grouping::ALL
            .into_iter()
            .find(|grouping| grouping.key() == key)
            .context("no such grouping")
    })
}

pub fn run(args: Args, out: &mut dyn Write) -> anyhow::Result<Exit> {
    let policy = start::policy(&args.policy, args.out.as_deref())?;
    let catalog = args.pricing.catalog.load()?;
    let pricing = args.pricing.with(&catalog)?;
    let traces = args.inputs.read(Keep::Fingerprints)?;
    let exit = input::report_problems(&traces.problems);
    let trial = |run: StoredRun| {
        let run = run.load()?;
        let bill = Bill::of(&run, &pricing);
        let trial = Trial::new(&run, &bill, &Replay::of(&run, &bill, &policy));
        Ok((trial, run.times()))
    };
    let (mut trials, mut dates) = (Vec::new(), RunDates::default());
    traces.each(trial, |(trial, times)| {
        dates.add(times);
        trials.push(trial);
        Ok(())
    })?;
    ensure!(!trials.is_empty(), "there are no runs to tune on");
    if let Some(knob) = args.sweep {
        let points = if args.json || args.csv {
            POINTS_TO_PLOT
        } else {
            POINTS_TO_READ
        };
        let sweep = Sweep::new(&trials, &policy, knob, &knob.values(&trials, points));
        match (args.json, args.csv) {
            (true, _) => write_json(out, &sweep.points)?,
            (_, true) => write!(out, "{}", sweep.to_csv())?,
            _ => print::sweep(out, &sweep, &policy.rules(None, None))?,
        }
    } else if let Some(grouping) = args.compare {
        let groups = grouping.summaries(&trials, &policy);
        if args.json {
            write_json(out, &groups)?;
        } else {
            print::comparison(out, &groups)?;
        }
    } else {
        let by_dates = runs_by_dates(trials.len() as u32, dates.days());
        let stakes = Stakes {
            runs_per_month: (args.runs_per_month.or(by_dates)).unwrap_or(USUAL_RUNS_PER_MONTH),
            stop_cost: args.stop_cost,
        };
        return recommend(&args, &trials, &policy, stakes, exit, out);
    }
    if !(args.json || args.csv) {
        print::caveats(out, &Summary::of(&trials, &policy).caveats())?;
    }
    Ok(exit)
}

fn recommend(
    args: &Args,
    trials: &[Trial],
    base: &Policy,
    stakes: Stakes,
    read: Exit,
    out: &mut dyn Write,
) -> anyhow::Result<Exit> {
    let recommendation = Recommendation::new(trials, base, args.max_good_stopped);
    let policy = &recommendation.policy;
    let any_calibrated = recommendation.groups.iter().any(|group| group.calibrated);
    let exit = read.max(if any_calibrated {
        Exit::Clean
    } else {
        Exit::Found
    });
    match &args.out {
        Some(path) if exit == Exit::Clean => output::replace(path, &policy.to_json())?,
        Some(path) => {
            let cause = match exit {
                Exit::Failed => "some input could not be read",
                _ => "nothing could be calibrated",
            };
            warn(&format!("{} was not written: {cause}", path.display()));
        }
        None => {}
    }
    if args.json {
        write_json(out, &recommendation)?;
    } else if args.csv {
        let runs: Vec<TrialRow> = trials.iter().map(|trial| trial.listing(policy)).collect();
        write!(out, "{}", TrialRow::to_csv(&runs))?;
    } else {
        print::recommendation(out, &recommendation)?;
        let [now, then] = &recommendation.trades;
        if let Some((_, verdict)) = now.against(then, stakes).filter(|_| any_calibrated) {
            writeln!(out, "{verdict}")?;
        }
        match &args.out {
            _ if exit != Exit::Clean => {}
            Some(path) => writeln!(
                out,
                "Wrote {}. Give it to `loopmeter check --policy`.",
                Text(&path.to_string_lossy())
            )?,
            None => writeln!(out, "Add `--out policy.json` to save this policy.")?,
        }
    }
    Ok(exit)
}
