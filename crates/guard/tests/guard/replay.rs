//! The live guard and a replay of its trace must agree.

use std::fs;

use loopmeter::{Action, Catalog, Preset, Recording, analyze};
use loopmeter_core::Level;
use loopmeter_report::{Bill, Keep, Pricing, Replay, Traces};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;

fn assert_agrees(guard: &Guard, trace: &str, policy: &Policy) {
    let (live, report) = (guard.metrics(), analyze(trace, policy).unwrap().remove(0));
    assert_eq!(
        (live.steps, live.tasks, live.stop_step),
        (report.steps, report.tasks, report.stop_step)
    );
    assert_eq!(
        live.tokens,
        report.tokens.total() + report.estimated_tokens.total()
    );
    assert!((live.cost_usd.unwrap() - report.cost_usd.exact().unwrap()).abs() < 1e-9);
}

#[test]
fn every_example_draws_the_decisions_of_its_replay() {
    let examples = fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../assets/examples"
    ))
    .unwrap();
    let pricing = Pricing {
        catalog: Catalog::bundled(),
        model: None,
        today: Clock::default().now(),
    };
    let mut stops = 0;
    for file in examples {
        for run in Traces::read(
            "example",
            &mut fs::File::open(file.unwrap().path()).unwrap(),
            Keep::Text,
        )
        .runs
        {
            for policy in Preset::ALL.map(Policy::from) {
                let options = Options {
                    observe_only: true,
                    record: Recording::Memory,
                    ..Options::default()
                };
                let guard = Guard::new(policy.clone(), options).unwrap();
                let replay = Replay::of(&run, &Bill::of(&run, &pricing), &policy);
                for decision in &replay.decisions {
                    let advice = guard.after_step(run.text(decision.step).unwrap().clone());
                    assert_eq!(guard.metrics().risk, decision.risk);
                    if replay.stop().is_none_or(|stop| decision.step <= stop.step) {
                        let is_loop_nudge =
                            advice.observed == Action::Nudge && advice.code != Some("budget");
                        assert_eq!(is_loop_nudge, decision.level == Some(Level::Nudge));
                        assert_eq!(
                            advice.observed == Action::Stop,
                            decision.level == Some(Level::Stop)
                        );
                    }
                }
                stops += u32::from(replay.stop().is_some());
                assert_agrees(&guard, &guard.trace().unwrap(), &policy);
            }
        }
    }
    assert!(stops > 10);
}

#[test]
fn a_streamed_trace_replays_alike() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let guard = guard_with(
        "{}",
        Options {
            record: Recording::Stream(Box::new(file.reopen().unwrap())),
            ..Options::default()
        },
    );
    run_until_stopped(
        &guard,
        |number| if number < 5 { useful(number) } else { stuck() },
    );
    assert_agrees(
        &guard,
        &fs::read_to_string(file).unwrap(),
        &Policy::default(),
    );
    assert!(matches!(guard.trace(), Err(Error::Input(_))));
}

#[test]
fn a_streamed_trace_keeps_its_task_type() {
    let policy = r#"{"task_types": {"short": {"limits": {"steps": 3}}}}"#;
    let file = tempfile::NamedTempFile::new().unwrap();
    let guard = guard_with(
        policy,
        Options {
            task_type: Some("short".into()),
            record: Recording::Stream(Box::new(file.reopen().unwrap())),
            ..Options::default()
        },
    );
    run_until_stopped(&guard, useful);
    assert_agrees(
        &guard,
        &fs::read_to_string(file).unwrap(),
        &Policy::from_json(policy).unwrap(),
    );
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    /// However calls interleave, and whichever reports are left out.
    #[test]
    fn any_order_of_calls_agrees_with_its_trace(moves in prop::collection::vec((0..3_usize, 0..10_u8, 0..4_u32), 1..80)) {
        let policy = r#"{"task_types": {"short": {"limits": {"steps": 15, "tokens": 14000}}}}"#;
        let guard = guard_with(policy, Options { task_type: Some("short".into()), record: Recording::Memory, ..Options::default() });
        let agents = [guard.clone(), guard.delegate("helper").unwrap(), guard.delegate("helper").unwrap()];
        guard.after_step(useful(9));
        for (who, what, number) in moves {
            let agent = &agents[who];
            let waiting = |mut step: Step| {
                step.calls[0].result = None;
                step
            };
            match what {
                0 => drop(agent.before_model()),
                1 => drop(agent.after_step(useful(number))),
                2 | 3 => drop(agent.after_step(Step { usage: None, ..stuck() })),
                4 => drop(agent.after_model(waiting(useful(number)))),
                5 => drop(agent.after_tool(useful(number).calls.remove(0))),
                6 => drop(attempt(agent, "send_email", &words(number), "Sent.")),
                7 if number == 0 => agent.start(&words(50), &[]),
                8 => agent.hear(loopmeter::Message { from: loopmeter::Speaker::User, text: words(60 + number) }),
                _ => drop(agent.after_step(Step { output: words(number), ..Step::default() })),
            }
        }
        // Asking makes the guard judge the steps that still wait for results.
        agents.iter().for_each(|agent| drop(agent.before_model()));
        assert_agrees(&guard, &guard.trace().unwrap(), &Policy::from_json(policy).unwrap());
    }
}
