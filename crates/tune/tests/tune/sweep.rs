use loopmeter_core::{Gauge, Policy};
use loopmeter_tune::{Knob, Sweep};
use proptest::prelude::*;

use crate::{replay, run, seeded, trial};

#[test]
fn a_step_cap_trades_savings_for_good_runs() {
    let trials = [
        trial("...", 1000, Some(true)),
        trial(".....", 1000, Some(true)),
        trial("........", 1000, Some(false)),
    ];
    let (policy, knob) = (Policy::default(), Knob::Limit(Gauge::Steps));
    assert_eq!(
        knob.values(&trials, 50),
        [3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]
    );
    let sweep = Sweep::new(&trials, &policy, knob, &[6.0, 3.0, 4.0]);
    let table = "steps,good_stopped,good_stopped_percent,failed_stopped,saved_usd,saved_percent,unpriced_steps_saved\r\n3,2,100,1,5,62.5,0\r\n4,1,50,1,4,50,0\r\n6,0,0,1,2,25,0\r\n";
    assert_eq!(sweep.to_csv(), table);
    assert_eq!(Sweep::good_runs_stopped(&trials, &policy, knob, 4.0), [1]);
}

#[test]
fn no_runs_still_give_every_knob_a_scale() {
    for knob in Knob::all() {
        let values = knob.values(&[], 50);
        assert!(
            values.len() > 1 && values.is_sorted() && values[0] > 0.0,
            "{knob:?}"
        );
        let sweep = Sweep::new(&[], &Policy::default(), knob, &values);
        assert!(
            sweep
                .points
                .iter()
                .all(|point| point.saved_share == Some(0.0))
        );
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_sweep_agrees_with_the_guard(
        patterns in prop::collection::vec(("[.x]{1,16}", any::<bool>()), 1..4),
        knob in prop::sample::select(Knob::all().collect::<Vec<_>>()),
    ) {
        let runs: Vec<_> = patterns.iter().map(|(pattern, good)| run(pattern, 1000, Some(*good))).collect();
        let trials: Vec<_> = patterns.iter().map(|(pattern, good)| trial(pattern, 1000, Some(*good))).collect();
        for point in Sweep::new(&trials, &Policy::default(), knob, &knob.values(&trials, 6)).points {
            let (mut good_stopped, mut saved_usd) = (0, 0.0);
            for run in &runs {
                let (_, replay) = replay(run, &knob.applied(&Policy::default(), point.value));
                let cut = replay.stop().map_or(0, |stop| run.steps.len() as u32 - stop.step);
                match run.info.success {
                    Some(true) => good_stopped += u32::from(replay.stop().is_some()),
                    _ => saved_usd += f64::from(cut),
                }
            }
            prop_assert_eq!((point.good_stopped, point.saved_usd), (good_stopped, saved_usd.into()));
        }
    }
}

#[test]
fn stopping_steps_that_have_no_price_saves_an_unknown_amount() {
    let mut run = crate::run("..xxxxxx", 1000, Some(false));
    for step in &mut run.steps[2..] {
        step.model = Some("unlisted".into());
    }
    let policy = Policy::default();
    let (bill, replay) = crate::replay(&run, &policy);
    let trials = [loopmeter_tune::Trial::new(&run, &bill, &replay)];
    let knob = Knob::all().find(|knob| knob.key() == "steps").unwrap();
    let sweep = Sweep::new(&trials, &policy, knob, &[1.0, 4.0]);
    let [early, late] = [0, 1].map(|index| sweep.points[index]);
    assert_eq!(
        (early.saved_usd.known(), early.saved_usd.exact()),
        (Some(1.0), None)
    );
    assert_eq!((late.saved_usd.known(), late.saved_share), (None, None));
    assert!(sweep.to_csv().ends_with("\r\n4,0,0,1,,,4\r\n"));
}
