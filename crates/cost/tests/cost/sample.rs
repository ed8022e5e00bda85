use loopmeter_cost::forecast::{Basis, Origin, Sample, SampleRun, SampleStep};
use proptest::prelude::*;

use crate::{ask, assert_close, monthly, request, seeded, usage};

/// One step of [`run`] on the flat model.
const STEP: f64 = 0.003;

/// A run with `.` for a useful step and `x` for a wasted one.
fn run(pattern: &str, stop_step: Option<u32>) -> SampleRun {
    let step = |mark| SampleStep {
        usage: usage(1000, 0, 0, 100),
        agent: 0,
        wasted: mark == 'x',
    };
    SampleRun {
        model: Some("flat".into()),
        unpriced_model: None,
        has_special_rates: false,
        stop_step,
        steps: pattern.chars().map(step).collect(),
    }
}

fn measured(sample: &Sample, runs_per_month: f64, loop_rate: Option<f64>) -> Basis<'_> {
    Basis::Measured {
        sample,
        runs_per_month,
        loop_rate,
        batch: false,
    }
}

fn loop_rate_input(basis: Basis) -> (String, bool) {
    let input = basis
        .inputs()
        .into_iter()
        .find(|input| input.label == "Loop rate")
        .unwrap();
    (input.value, input.origin == Origin::Measured)
}

#[test]
fn one_looping_trace_does_not_become_every_run() {
    let sample = Sample::new([run("...xxxxxx.", Some(5))]);
    let basis = measured(&sample, 1000.0, None);
    assert_eq!(loop_rate_input(basis), ("5%".into(), false));
    let month = monthly("flat", basis);
    assert_close(month.useful, 1000.0 * 4.0 * STEP);
    assert_close(month.remaining, 50.0 * 2.0 * STEP);
    assert_close(month.prevented, 50.0 * 4.0 * STEP);
    assert_close(month.forgone, 50.0 * STEP);
    assert!(month.low < 0.51 * month.guarded && month.high > 1.95 * month.guarded);
    let always = monthly("flat", measured(&sample, 1000.0, Some(1.0)));
    assert_close(always.guarded, 1000.0 * 5.0 * STEP);
}

#[test]
fn enough_runs_give_a_measured_rate_and_more_narrow_the_range() {
    let sample =
        |runs| Sample::new((0..runs).map(|n| run(["..xxx", ".", "...", "....."][n % 4], None)));
    let (few, many) = (sample(12), sample(1200));
    assert_eq!(
        loop_rate_input(measured(&few, 4.0, None)),
        ("25%".into(), true)
    );
    assert_eq!(
        loop_rate_input(measured(&few, 4.0, Some(0.1))),
        ("10%".into(), false)
    );
    let [few, many] = [&few, &many].map(|sample| monthly("flat", measured(sample, 4.0, None)));
    assert_close(few.unguarded, 14.0 * STEP);
    assert!(few.low < many.low && many.low < many.guarded && many.high < few.high);
}

#[test]
fn a_loop_rate_takes_nothing_from_runs_that_never_loop() {
    let sample = Sample::new([run("..", None)]);
    assert_close(
        monthly("flat", measured(&sample, 1.0, Some(0.5))).guarded,
        2.0 * STEP,
    );
}

#[test]
fn thresholds_count_repeats_in_a_row() {
    let sample = Sample::new([run(".x.xxxx", None)]);
    let costs = ask(&["flat"], measured(&sample, 1.0, Some(1.0)), |forecast| {
        forecast.by_threshold()
    });
    assert_eq!(costs.thresholds, [Some(1), Some(2), Some(3), None]);
    for (usd, steps) in costs.series[0].usd.iter().zip([2.0, 5.0, 6.0, 7.0]) {
        assert_close(*usd, steps * STEP);
    }
}

#[test]
fn the_target_charges_for_writes_and_has_a_smallest_cache() {
    let step = |agent, input, read| SampleStep {
        usage: usage(input, read, 0, 0),
        agent,
        wasted: false,
    };
    let steps = vec![step(0, 2000, 0), step(1, 500, 0), step(0, 3000, 2000)];
    let sample = Sample::new([SampleRun {
        steps,
        ..SampleRun::default()
    }]);
    let cost = |model| monthly(model, measured(&sample, 1e6, None)).guarded;
    assert_close(cost("flat"), 2000.0 * 2.5 + 2000.0 * 0.2 + 1500.0 * 2.0);
    assert_close(cost("wordy"), 5500.0 * 2.0);
    let typical = sample.typical();
    assert_eq!(
        (typical.agents, typical.prompt_tokens, typical.growth_tokens),
        (2.0, 1250.0, 1000.0)
    );
}

#[test]
fn an_empty_sample_costs_nothing() {
    let month = monthly("flat", measured(&Sample::new([run("", None)]), 10.0, None));
    assert_eq!(month, Default::default());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_sample_equals_its_requests_priced_one_by_one(
        inputs in prop::collection::vec(prop_oneof![9_990..10_010u64, 3_000..80_000u64], 1..40),
    ) {
        let usages = inputs.iter().map(|&input| usage(input, input / 2, 10, 70));
        let steps = usages.clone().map(|usage| SampleStep { usage, ..SampleStep::default() }).collect();
        let sample = Sample::new([SampleRun { steps, ..SampleRun::default() }]);
        let month = monthly("tiered", measured(&sample, 1.0, None));
        assert_close(month.guarded, usages.map(|usage| request("tiered", usage)).sum());
        assert_close(month.unfit_calls, inputs.iter().filter(|&&input| input > 50_000).count() as f64);
    }

    #[test]
    fn no_counts_give_nan(counts in prop::collection::vec(any::<([u64; 4], bool)>(), 0..5), rate: Option<f64>) {
        let step = |&([a, b, c, d], wasted): &([u64; 4], bool)| SampleStep { usage: usage(a, b, c, d), agent: 0, wasted };
        let sample = Sample::new([SampleRun { steps: counts.iter().map(step).collect(), ..SampleRun::default() }]);
        let text = format!("{:?}", monthly("tiered", measured(&sample, 1e9, rate)));
        prop_assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}

#[test]
fn estimates_and_unpriced_models_are_named() {
    let exact = Sample::new([run("...", None)]);
    assert!(exact.caveats().is_empty());

    let rough = SampleRun {
        model: None,
        unpriced_model: Some("house".into()),
        has_special_rates: true,
        ..run("...", None)
    };
    let sample = Sample::new([run("...", None), rough]);
    let caveats = sample.caveats();
    assert!(caveats[0].contains("1 of 2 runs") && caveats[0].contains("estimated"));
    assert!(caveats[1].contains("1 of 2 runs") && caveats[1].contains("house"));
    assert!(caveats[2].contains("1 of 2 runs") && caveats[2].contains("standard rates"));
    let inputs = measured(&sample, 1.0, None).inputs();
    let origin = |label| {
        inputs
            .iter()
            .find(|input| input.label == label)
            .unwrap()
            .origin
    };
    assert_eq!(
        [origin("Prompt tokens"), origin("Steps a run")],
        [Origin::Estimated, Origin::Measured]
    );
}
