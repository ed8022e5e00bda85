use loopmeter_core::{Policy, Preset};
use loopmeter_cost::forecast::{
    Basis, Field, THRESHOLDS, Workload, repeats_allowed, sensitivity_for,
};
use proptest::prelude::*;

use crate::{ask, assert_close, catalog, monthly, request, seeded, usage};

const WORK: Workload = Workload {
    runs_per_month: 1000.0,
    steps: 10.0,
    prompt_tokens: 2000.0,
    growth_tokens: 500.0,
    output_tokens: 100.0,
    cache_share: 0.0,
    loop_rate: 0.05,
    loop_steps: 40.0,
    agents: 1.0,
    batch: false,
};

fn described(workload: Workload, stop_after: Option<u32>) -> Basis<'static> {
    Basis::Described {
        workload,
        stop_after,
    }
}

/// A run of `n` steps of [`WORK`] on the flat model.
fn closed_form(n: f64) -> f64 {
    ((n * 2000.0 + 500.0 * n * (n - 1.0) / 2.0) * 2.0 + n * 100.0 * 10.0) / 1e6
}

#[test]
fn a_month_equals_its_closed_form() {
    let month = monthly(
        "flat",
        described(
            Workload {
                agents: 3.0,
                ..WORK
            },
            Some(4),
        ),
    );
    assert_close(month.useful, 3000.0 * closed_form(10.0));
    assert_close(
        month.remaining,
        50.0 * (closed_form(14.0) - closed_form(10.0)),
    );
    assert_close(
        month.prevented,
        50.0 * (closed_form(50.0) - closed_form(14.0)),
    );
    assert_close(month.guarded, month.useful + month.remaining);
    assert_close(month.unguarded, month.guarded + month.prevented);
}

#[test]
fn a_full_cache_writes_each_token_once() {
    let cached = Workload {
        cache_share: 1.0,
        loop_rate: 0.0,
        ..WORK
    };
    let (written, read, output) = (
        6500.0 * 2.5,
        (9.0 * 2000.0 + 36.0 * 500.0) * 0.2,
        1000.0 * 10.0,
    );
    let month = monthly("flat", described(cached, None));
    assert_close(month.guarded, (written + read + output) / 1e3);
    assert_close(month.uncached, 1000.0 * closed_form(10.0));
    let batched = monthly(
        "flat",
        described(
            Workload {
                batch: true,
                ..cached
            },
            None,
        ),
    );
    assert_close(batched.guarded, (written / 2.0 + read + output / 2.0) / 1e3);
}

#[test]
fn prices_by_the_hour_are_averaged_over_the_day() {
    let one_call = Workload {
        steps: 1.0,
        prompt_tokens: 1000.0,
        loop_rate: 0.0,
        ..WORK
    };
    assert_close(
        monthly("timed", described(one_call, None)).guarded,
        (18.0 * 2.0 + 6.0 * 6.0) / 24.0,
    );
}

#[test]
fn a_model_that_is_retired_or_too_small_is_marked() {
    let models = ["flat", "tiered", "small", "old", "unheard-of"];
    let rows = ask(&models, described(WORK, None), |forecast| {
        forecast.monthly().rows
    });
    let notes: Vec<String> = rows.iter().map(|row| row.notes().join("; ")).collect();
    assert_eq!(
        notes,
        [
            "baseline",
            "",
            "1,850 calls a month would not fit",
            "retired 2030-01-01, succeeded by flat",
            "unpriced: not in the catalog"
        ]
    );
    assert_eq!((rows[4].monthly, rows[4].delta), (None, None));
    let (base, other) = (
        rows[0].monthly.unwrap().guarded,
        rows[1].monthly.unwrap().guarded,
    );
    assert_close(rows[1].delta.unwrap().share.unwrap(), other / base - 1.0);
    assert_close(rows[1].break_even.unwrap(), other / base);
}

#[test]
fn the_range_follows_the_tokenizer() {
    let rows = ask(&["flat", "wordy"], described(WORK, None), |forecast| {
        forecast.monthly().rows
    });
    let [own, other] = [0, 1].map(|row| rows[row].monthly.unwrap());
    assert_eq!(own.range, Some((own.guarded, own.guarded)));
    let (low, high) = other.range.unwrap();
    assert_close(low, own.guarded);
    assert_close(high, 1.5 * own.guarded);
}

#[test]
fn a_threshold_trades_loops_saved_against_good_runs_stopped() {
    let month = ask(&["flat"], described(WORK, Some(8)), |forecast| {
        forecast.monthly()
    });
    let points = Vec::from_iter(month.thresholds.iter().zip(&month.rows[0].by_threshold));
    assert_eq!(points.len(), THRESHOLDS.len() + 1);
    for &(&(repeats, stopped), net) in &points {
        let steps = 10.0 + f64::from(repeats.min(40));
        assert_close(net.saved, 50.0 * (closed_form(50.0) - closed_form(steps)));
        assert_close(net.stops, stopped * closed_form(10.0));
    }
    assert!(points.is_sorted_by(|a, b| a.0.1 >= b.0.1));
    assert!(
        points[0].0.1 > 0.0,
        "the public runs have good ones that repeat"
    );
    assert_eq!(
        month.rows[0].net.as_ref(),
        Some(points[month.chosen().unwrap()].1)
    );
}

#[test]
fn the_figures_on_show_add_up() {
    for runs_per_month in [7.0, 333.0, 123_457.0] {
        let basis = described(
            Workload {
                runs_per_month,
                ..WORK
            },
            Some(2),
        );
        let month = ask(&["flat"], basis, |forecast| forecast.monthly().rounded());
        let net = month.rows[0].net.unwrap();
        let read = |usd| {
            month
                .dollars(usd)
                .replace(['$', ','], "")
                .parse::<f64>()
                .unwrap()
        };
        if net.unguarded >= 1.0 {
            assert_close(
                read(net.unguarded) - read(net.saved) + read(net.stops),
                read(net.total()),
            );
        }
    }
}

#[test]
fn a_number_of_repeats_and_its_sensitivity_agree() {
    for preset in Preset::ALL {
        let mut rules = Policy::from(preset).rules(None, None);
        for repeats in 1..=50 {
            rules.sensitivity = sensitivity_for(&rules, repeats);
            assert_eq!(repeats_allowed(&rules), repeats);
        }
    }
}

#[test]
fn a_loop_burns_steadily_once_the_window_is_full() {
    let burn = ask(&["small"], described(WORK, None), |forecast| {
        forecast.burn(6.0, 48.0)
    });
    let step = |k: u64| request("small", usage((2000 + k * 500).min(8000), 0, 0, 100));
    assert_eq!(
        (burn.hours[1], burn.calls, burn.series[0].usd[0]),
        (1.0, 28_800.0, 0.0)
    );
    assert_close(
        burn.series[0].usd[1],
        step(10) + step(11) + 598.0 * step(12),
    );
}

#[test]
fn presets_are_valid() {
    for preset in Workload::PRESETS {
        assert_eq!(preset.workload.held_in_range(), preset.workload);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_run_equals_its_requests_priced_one_by_one(
        model in prop::sample::select(&["flat", "wordy", "tiered", "small"][..]),
        prompt in 0..24u64, growth in 0..8u64, steps in 1..40u64, cached: bool,
    ) {
        // Round sizes land exactly on tiers and limits.
        let (prompt, growth) = (prompt * 500, growth * 250);
        let smallest = catalog().find(model).unwrap().min_cached.unwrap_or(0);
        let mut in_cache = 0;
        let one_by_one: f64 = (0..steps).map(|k| {
            let input = prompt + k * growth;
            let now_cached = if cached && input >= smallest { input } else { 0 };
            let read = std::mem::replace(&mut in_cache, now_cached);
            request(model, usage(input, read, now_cached - read, 100))
        }).sum();
        let workload = Workload {
            runs_per_month: 1.0, steps: 1.0, loop_rate: 1.0, loop_steps: (steps - 1) as f64,
            prompt_tokens: prompt as f64, growth_tokens: growth as f64, cache_share: f64::from(u8::from(cached)),
            ..WORK
        };
        assert_close(monthly(model, described(workload, Some(5))).unguarded, one_by_one);
    }

    #[test]
    fn no_input_gives_nan(values in prop::array::uniform11(prop_oneof![prop::num::f64::ANY, 0.0..2e4]), stop_after: Option<u32>) {
        let mut workload = WORK;
        for (field, value) in Field::ALL.into_iter().zip(values) {
            workload[field] = value;
        }
        let tables = ask(&["tiered", "wordy", "timed"], described(workload, stop_after), |forecast| {
            format!("{:?}", (forecast.monthly(), forecast.burn(values[9], values[10])))
        });
        prop_assert!(!tables.contains("NaN") && !tables.contains("inf"), "{tables}");
    }
}
