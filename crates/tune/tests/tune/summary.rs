use loopmeter_core::{Gauge, Policy};
use loopmeter_tune::{Budget, Grouping, Knob, Listing, Outcome, Summary, sample_run};

use crate::{replay, run, trial};

#[test]
fn a_group_is_summed_up() {
    let trials = [
        trial("..", 1000, Some(true)),
        trial("....", 1000, Some(true)),
        trial("..xxxxxxxx", 1000, Some(false)),
    ];
    let summary = Summary::of(
        &trials,
        &Knob::Limit(Gauge::Steps).applied(&Policy::default(), 3.0),
    );
    assert_eq!((summary.looping, summary.good_stopped), (1, 1));
    assert_eq!(summary.stop_reasons, [(Gauge::Steps, 2)]);
    assert_eq!(
        (summary.saved_usd, summary.saved_share()),
        (7.0.into(), Some(0.7))
    );
    assert_eq!(
        (
            summary.cost_per_success.and_then(|usd| usd.exact()),
            summary.guarded_cost_per_success.and_then(|usd| usd.exact())
        ),
        (Some(8.0), Some(8.0))
    );
}

#[test]
fn an_unlabelled_run_is_presumed_good_unless_it_is_stuck_and_can_be_corrected() {
    let mut trials = [trial("...", 1, None), trial(&"x".repeat(20), 1, None)];
    assert_eq!(
        trials.each_ref().map(|trial| trial.outcome()),
        [Outcome::PresumedGood, Outcome::PresumedFailed]
    );
    let summary = Summary::of(&trials, &Policy::default());
    assert!(summary.caveats()[0].contains("2 of 2 runs"));
    assert_eq!(
        (
            summary.good,
            summary.failed,
            summary.saved_usd.exact().unwrap()
        ),
        (0, 0, 0.0)
    );
    assert!(
        summary
            .verdict()
            .starts_with("This policy would stop 1 of 2 runs. No outcomes")
    );
    assert!(
        summary
            .figures()
            .contains(&("Good runs stopped", "not known".to_owned()))
    );
    trials[1].success = Some(true);
    assert_eq!(Summary::of(&trials, &Policy::default()).good_stopped, 1);
}

#[test]
fn groups_stand_side_by_side() {
    let mut trials = [
        trial("..", 1000, Some(true)),
        trial("...", 1000, Some(false)),
    ];
    trials[1].task_type = Some("=refunds".into());
    let groups = Grouping::TaskType.summaries(&trials, &Policy::default());
    let costs: Vec<String> = groups
        .iter()
        .map(|(_, summary)| summary.figures()[5].1.clone())
        .collect();
    assert_eq!(costs, ["$2.00", "no successes"]);
    assert!(
        Listing::to_csv(&[trials[1].listing(&Policy::default())])
            .ends_with(",'=refunds,failed,3,3,0,,,,,0\r\n")
    );
}

#[test]
fn budgets_are_percentiles_of_good_runs() {
    let good = (1..=200).map(|tokens| trial(".", tokens, Some(true)));
    let trials: Vec<_> = good.chain([trial(".", 9999, Some(false))]).collect();
    let budgets = Budget::of(&trials);
    assert_eq!(
        budgets[1],
        Budget {
            gauge: Gauge::Tokens,
            p95: 190.0,
            p99: 198.0,
            runs: 200
        }
    );
    assert!(budgets.iter().all(|budget| budget.gauge != Gauge::Seconds));
}

#[test]
fn a_forecast_sees_the_repeats_as_waste() {
    let run = run("..xxxxxxxxxx", 10, None);
    let (bill, replay) = replay(&run, &Policy::default());
    let sample = sample_run(&run, &bill, &replay);
    assert_eq!(sample.steps.iter().filter(|step| step.wasted).count(), 9);
    assert!(sample.stop_step.is_some());
}
