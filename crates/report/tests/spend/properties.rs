use chrono::NaiveDate;
use loopmeter_core::Timestamp;
use loopmeter_report::spend::{Dimension, Filter, Ledger, Period, WhatIf};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{Analysed, MODEL, START, assert_near};

/// Runs whose prompts grow, stall and shrink, with several agents, pauses, stated charges and missing usage.
fn runs() -> impl Strategy<Value = Vec<Value>> {
    let step = (
        select(&[MODEL, MODEL, MODEL, "gpt-5.5", "no-such-model"][..]),
        select(&[None, None, Some("explore-a1b2"), Some("critic")][..]),
        select(&[1_i64, 20, 400, 5_000, 90_000][..]),
        select(&[0_i64, 1, 300, 9_000, 60_000, -500, -80_000][..]),
        (0..=4_u64, 0..3_000_u64),
        vec(
            (select(&["Read", "Bash", "wait"][..]), 0..3_000_usize),
            0..3,
        ),
        0..12_u8,
    );
    vec(step, 1..40).prop_map(|steps| {
        let (mut time, mut prompt) = (START, 20_000_u64);
        let step = |(model, agent, pause, growth, (quarters, output), calls, quirk): (_, Option<&str>, i64, _, (u64, u64), Vec<(_, _)>, u8)| {
            (time, prompt) = (time + pause * 1000, prompt.saturating_add_signed(growth));
            let read = prompt * quarters / 4;
            let calls = calls.iter().map(|(name, words)| json!({"name": name, "result": "word ".repeat(*words)}));
            let usage = json!({"input": prompt, "cache_read": read, "cache_write": (prompt - read) / 2, "output": output, "web_searches": u8::from(quirk == 0)});
            json!({
                "model": model, "agent": agent, "delegated": agent == Some("explore-a1b2"), "time": time,
                "output": "Next.", "calls": Vec::from_iter(calls), "compacted": quirk == 1,
                "usage": (quirk != 2).then_some(usage),
                "billing": (quirk == 3).then(|| json!({"charged_usd": 0.25})),
                "messages": Vec::from_iter((quirk == 4).then(|| json!({"from": "person", "text": "And the docs."}))),
            })
        };
        steps.into_iter().map(step).collect()
    })
}

fn day_of(time: Timestamp) -> NaiveDate {
    time.to_utc().date_naive()
}

#[track_caller]
fn assert_equal(found: f64, wanted: f64) {
    assert!((found - wanted).abs() < 1e-8, "{found} is not {wanted}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_parts_add_up_to_the_bill_and_so_do_the_items(steps in runs()) {
        let run = Analysed::of(&steps);
        let parts = run.spending.by_origin();
        prop_assert!(parts.values().all(|&usd| usd >= 0.0));
        assert_equal(parts.values().sum(), run.cost());
        let items = &run.spending.attribution.items;
        prop_assert!(items.iter().all(|item| item.usd >= 0.0 && item.sent as usize <= steps.len()));
        for (origin, usd) in parts.into_iter().filter(|(origin, _)| *origin < loopmeter_report::spend::Origin::Output) {
            assert_equal(items.iter().filter(|item| item.origin() == origin).map(|item| item.usd).sum(), usd);
        }
        prop_assert!(run.report.fixes.iter().all(|fix| fix.usd.lower_bound() <= run.cost() + 1e-9));
    }

    #[test]
    fn a_what_if_that_changes_nothing_gives_the_recorded_bill(steps in runs()) {
        let run = Analysed::of(&steps);
        let never = Some(u32::MAX);
        let idle = WhatIf { cache: None, result_cap: never, compact_at: never, trim_prompt: Some(0), poll_every: Some(1) };
        assert_equal(run.cost_if(WhatIf::default()), run.cost());
        assert_equal(run.cost_if(idle), run.cost());
    }

    #[test]
    fn a_what_if_sends_no_more_than_was_recorded(steps in runs(), cap in 0..5_000_u32, at in 0..200_000_u32, trim in 0..30_000_u32) {
        let run = Analysed::of(&steps);
        let what_if = WhatIf { result_cap: Some(cap), compact_at: Some(at), trim_prompt: Some(trim), poll_every: Some(2), ..WhatIf::default() };
        let replayed = what_if.replay(&run.run, &run.bill, &run.spending, &crate::pricing());
        for (changed, step) in replayed.iter().zip(&run.run.steps) {
            prop_assert!(changed.usage.input <= step.own_usage().input);
            prop_assert!(changed.usage.cache_read.unwrap_or(0) <= changed.usage.input.unwrap_or(0));
            prop_assert!(changed.usd.lower_bound() >= 0.0);
        }
    }

    #[test]
    fn every_split_of_a_ledger_adds_up(first in runs(), second in runs(), days in 0..4_i64) {
        let (mut ledger, runs) = (Ledger::default(), [first, second].map(|steps| Analysed::of(&steps)));
        runs.iter().for_each(|run| ledger.add(&run.run, &run.bill, &run.spending, &day_of));
        let (bill, all) = (runs[0].cost() + runs[1].cost(), Filter::default());
        let times = [Period::Day, Period::Week, Period::Month].map(Dimension::Time);
        for dimension in [Dimension::Project, Dimension::Model, Dimension::Agent, Dimension::Origin, Dimension::Run].into_iter().chain(times) {
            assert_near(ledger.select(&all).by(dimension).iter().map(|row| row.cost_usd.lower_bound()).sum(), bill);
        }
        let day = day_of(Timestamp(START + days * 86_400_000));
        let halves = [Filter { until: Some(day), ..all.clone() }, Filter { since: day.succ_opt(), ..all }];
        let halves = halves.map(|filter| ledger.select(&filter).total().cost_usd.lower_bound());
        assert_equal(halves.iter().sum(), bill);
    }
}
