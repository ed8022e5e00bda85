use loopmeter_core::{Gauge, Policy, Preset};
use loopmeter_tune::{Recommendation, Summary, Trial};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::{seeded, trial};

/// Good runs of one step, which use 1, 2, 3... times `tokens`.
fn ladder(runs: u64, tokens: u64, task_type: Option<&str>) -> Vec<Trial> {
    let rung = |rung| {
        let mut trial = trial(".", rung * tokens, Some(true));
        trial.task_type = task_type.map(str::to_owned);
        trial
    };
    (1..=runs).map(rung).collect()
}

fn token_cap(recommendation: &Recommendation, task_type: Option<&str>) -> Option<f64> {
    recommendation
        .policy
        .rules(task_type, None)
        .limit(Gauge::Tokens)
}

#[test]
fn nineteen_good_runs_are_the_fewest_that_promise_five_percent() {
    let few = Recommendation::new(&ladder(18, 10, None), &Policy::default(), 0.05);
    assert!(
        few.groups[0]
            .promise
            .contains("takes 19, and these have 18")
    );
    assert_eq!(few.policy, Policy::default());
    let enough = Recommendation::new(&ladder(19, 10, None), &Policy::default(), 0.05);
    assert_eq!(token_cap(&enough, None), Some(191.0));
}

#[test]
fn no_runs_promise_that_none_is_ever_stopped() {
    for limit in [0.0, -1.0, f64::NAN] {
        assert!(
            !Recommendation::new(&ladder(30, 10, None), &Policy::default(), limit).groups[0]
                .calibrated
        );
    }
}

#[test]
fn each_task_type_has_its_own_limits_and_small_ones_share() {
    let trials = [
        ladder(19, 10, Some("chat")),
        ladder(19, 100, Some("code")),
        ladder(10, 1, Some("a")),
        ladder(9, 2, None),
    ]
    .concat();
    let recommendation = Recommendation::new(&trials, &Policy::default(), 0.05);
    let caps = [Some("chat"), Some("code"), Some("a")]
        .map(|task_type| token_cap(&recommendation, task_type));
    assert_eq!(caps, [Some(191.0), Some(1901.0), Some(19.0)]);
    assert!(recommendation.caveats[0].ends_with("their mix: a."));
}

#[test]
fn a_presets_budget_that_stops_too_many_good_runs_is_raised() {
    let trials = vec![trial(&".".repeat(20), 1, Some(true)); 40];
    let group = &Recommendation::new(&trials, &Preset::Support.into(), 0.05).groups[0];
    assert_eq!(
        (group.before.good_stopped, group.after.good_stopped),
        (40, 0)
    );
}

#[test]
fn the_users_own_budget_is_never_raised() {
    let trials = vec![trial(&".".repeat(20), 1, Some(true)); 40];
    let own = Policy::from_json(r#"{"limits": {"steps": 10}}"#).unwrap();
    let Recommendation { policy, groups, .. } = Recommendation::new(&trials, &own, 0.05);
    assert!(policy == own && !groups[0].calibrated);
    assert!(
        groups[0]
            .promise
            .contains("`steps`, where good runs reach 20")
    );
}

#[test]
fn every_setting_but_the_token_cap_and_the_sensitivity_is_kept() {
    let policy = |tuned: &str, tuned_limit: &str| {
        Policy::from_json(&format!(
            r#"{{{tuned} "limits": {{{tuned_limit} "cost_usd": 5, "repeats": 3, "consecutive_errors": 9}},
            "models": {{"other": {{"sensitivity": 0.5}}}}, "task_types": {{"a": {{"limits": {{"steps": 7}}}}}},
            "tools": {{"pay": {{"irreversible": true}}}}}}"#
        ))
        .unwrap()
    };
    let trials = [ladder(10, 1, Some("a")), ladder(9, 10, None)].concat();
    assert_eq!(
        Recommendation::new(&trials, &policy("", ""), 0.05).policy,
        policy(r#""sensitivity": 1,"#, r#""tokens": 91,"#)
    );
}

#[test]
fn runs_that_record_no_tokens_get_no_token_cap() {
    let recommendation = Recommendation::new(&ladder(30, 0, None), &Policy::default(), 0.05);
    assert_eq!(token_cap(&recommendation, None), None);
}

#[test]
fn runs_with_no_outcome_promise_nothing_about_good_ones() {
    let trials = vec![trial("..", 10, None); 30];
    let promise = &Recommendation::new(&trials, &Policy::default(), 0.05).groups[0].promise;
    assert!(promise.ends_with("How many good runs it stops is not known."));
}

#[test]
fn limits_that_stop_no_good_run_are_never_loosened() {
    let recommendation = Recommendation::new(&ladder(100, 10, None), &Policy::default(), 0.05);
    let moved = recommendation.groups[0].changes.iter();
    let moved: Vec<_> = moved.map(|change| change.knob.key()).collect();
    assert_eq!(moved, ["tokens"]);
}

#[test]
fn a_loop_that_good_runs_never_show_is_stopped_sooner() {
    let stuck = trial(&"x".repeat(30), 1, Some(false));
    let trials = [ladder(200, 10, None), vec![stuck.clone()]].concat();
    let tuned = Recommendation::new(&trials, &Policy::default(), 0.05).policy;
    assert!(stuck.stop(&tuned).unwrap().step < stuck.stop(&Policy::default()).unwrap().step);
}

/// Sizes and streaks of errors vary independently, so limits that each kept to 5% would not together.
#[test]
fn the_limit_holds_on_new_runs_for_the_policy_as_a_whole() {
    let mut runner = TestRunner::new(seeded(1));
    let shape = (
        2..16usize,
        0.001..1.0f64,
        0.001..1.0f64,
        prop::bool::weighted(0.8),
    );
    let draw = |_| {
        let (steps, size, streak, good) = shape.new_tree(&mut runner).unwrap().current();
        let pattern = "x".repeat((0.5 / streak.sqrt()) as usize) + &".".repeat(steps);
        trial(&pattern, (30.0 / size.sqrt()) as u64, Some(good))
    };
    let population: Vec<Trial> = (0..800).map(draw).collect();
    for (base, runs) in [
        (Preset::Default, 40),
        (Preset::Default, 200),
        (Preset::Support, 40),
    ] {
        let sample = prop::collection::vec(0..population.len(), runs);
        let stopped = |_| {
            let seen: Vec<Trial> = sample
                .new_tree(&mut runner)
                .unwrap()
                .current()
                .into_iter()
                .map(|index| population[index].clone())
                .collect();
            let policy = Recommendation::new(&seen, &base.into(), 0.05).policy;
            Summary::of(&population, &policy).good_stopped_share()
        };
        let mean = (0..100).map(stopped).sum::<f64>() / 100.0;
        assert!(
            (0.01..=0.05).contains(&mean),
            "{base:?} on {runs} runs stops {mean}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_recommendation_is_a_valid_policy_within_its_limit(
        runs in prop::collection::vec(("[.x]{1,14}", 0..5000u64, any::<Option<bool>>()), 0..30),
        limit in prop_oneof![0.0..1.0, Just(1.0)],
        preset in prop::sample::select(&Preset::ALL[..]),
    ) {
        let trials: Vec<Trial> = runs.iter().map(|(pattern, tokens, success)| trial(pattern, *tokens, *success)).collect();
        let recommendation = Recommendation::new(&trials, &preset.into(), limit);
        let reread = Policy::from_json(&recommendation.policy.to_json()).unwrap();
        for group in recommendation.groups.iter().filter(|group| group.calibrated) {
            prop_assert_eq!(&Summary::of(&trials, &reread), &group.after);
            prop_assert!(f64::from(group.after.good_stopped) <= limit * (trials.iter().filter(|trial| trial.outcome().is_good()).count() + 1) as f64);
        }
    }

    #[test]
    fn a_recommendation_does_not_depend_on_the_one_before(
        runs in prop::collection::vec(("[.]{1,14}x{0,7}", 1..5000u64, prop::bool::weighted(0.8), 0..3usize), 25..60),
        limits in (0.05..0.5, 0.05..0.5),
        preset in prop::sample::select(&Preset::ALL[..]),
    ) {
        let typed = |(pattern, tokens, good, kind): &(String, u64, bool, usize)| {
            let mut trial = trial(pattern, *tokens, Some(*good));
            trial.task_type = Some(["a", "a", "b"][*kind].to_owned());
            trial
        };
        let trials: Vec<Trial> = runs.iter().map(typed).collect();
        let earlier = Recommendation::new(&trials, &preset.into(), limits.0).policy;
        let [direct, later] = [preset.into(), earlier].map(|base| Recommendation::new(&trials, &base, limits.1));
        for group in direct.groups.iter().filter(|group| group.calibrated) {
            let task_type = group.task_type.as_deref();
            prop_assert_eq!(direct.policy.rules(task_type, None), later.policy.rules(task_type, None));
        }
    }
}
