//! Money saved against good runs stopped, with the threshold as a handle to drag.

use leptos::prelude::*;
use loopmeter_core::{
    format::{amount, count, counted, percent},
    parse::Quantity,
};
use loopmeter_cost::forecast::BUDGETS_ONLY;
use loopmeter_tune::{Knob, Sweep, SweepPoint};
use loopmeter_worker::questions::{GetSweep, GoodRunsStopped};

use super::run_link;
use crate::{
    chart::{Axis, AxisFormat, Chart, ChartSeries, Figure, Ink, LineChart, Plot},
    state::{App, Direction, TrialPolicy},
    ui::Select,
};

#[component]
pub fn SweepCard() -> impl IntoView {
    let app = App::get();
    let knob = Memo::new(move |_| app.tuning.get().knob);
    let answer = app.ask(move || Some(GetSweep(knob.get())));
    // Every knob stops sooner on the left, and a higher sensitivity is fewer repeats.
    let sweep = Memo::new(move |_| {
        let mut sweep = answer.get()?;
        if sweep.knob == Knob::Sensitivity {
            sweep.points.reverse();
        }
        Some(sweep)
    });
    let handle = move |sweep: &Sweep| {
        let wanted = app
            .tuning
            .get()
            .handle
            .or_else(|| sweep.knob.get(&app.policy.read().rules(None, None)))
            .unwrap_or(f64::MAX);
        sweep
            .points
            .partition_point(|point| match sweep.knob {
                Knob::Sensitivity => point.value > wanted,
                Knob::Limit(_) => point.value < wanted,
            })
            .min(sweep.points.len().saturating_sub(1))
    };
    let chosen = Memo::new(move |_| {
        sweep.with(|sweep| {
            sweep
                .as_ref()
                .and_then(|sweep| Some((sweep.knob, *sweep.points.get(handle(sweep))?)))
        })
    });
    let stopped = app.ask(move || {
        chosen
            .get()
            .map(|(knob, point)| GoodRunsStopped(knob, point.value))
    });
    let chart = move |build: fn(App, &Sweep, usize) -> Option<Chart>| {
        Signal::derive(move || {
            sweep.with(|sweep| {
                sweep
                    .as_ref()
                    .and_then(|sweep| build(app, sweep, handle(sweep)))
            })
        })
    };
    let pick = Callback::new(move |index: usize| {
        let value = sweep.with_untracked(|sweep| Some(sweep.as_ref()?.points.get(index)?.value));
        app.tuning.update(|tuning| tuning.handle = value);
    });
    let choose_knob = move |key: String| {
        let knob = Knob::all()
            .find(|knob| knob.key() == key)
            .unwrap_or(Knob::Sensitivity);
        app.tuning
            .update(|tuning| (tuning.knob, tuning.handle) = (knob, None));
    };
    let good = move || {
        sweep
            .read()
            .as_ref()
            .map_or("good", |sweep| sweep.outcomes()[0])
    };
    let is_moved = move || app.tuning.get().handle.is_some();
    let in_force = move || {
        let (knob, policy) = (knob.get(), app.policy.get());
        let general = knob.get(&policy.rules(None, None));
        let limit = |value: Option<f64>| {
            value.map_or("no limit".to_owned(), |value| show(app, knob, value))
        };
        let own = policy
            .task_types
            .keys()
            .map(|name| (name, knob.get(&policy.rules(Some(name), None))));
        let own = Vec::from_iter(
            own.filter(|(_, value)| *value != general)
                .map(|(name, value)| format!("{} for {name}", limit(value))),
        );
        match own.as_slice() {
            [] => format!(
                "{} in the policy: {}. Drag the handle to try another value.",
                knob.label(),
                limit(general)
            ),
            own => format!(
                "{} in the policy: {}. The charts try one value for all runs in place of those.",
                knob.label(),
                own.join(", ")
            ),
        }
    };
    let apply = move || {
        if let Some((knob, point)) = chosen.get_untracked().filter(|_| untrack(is_moved)) {
            app.policy
                .update(|policy| *policy = knob.applied(policy, point.value));
            let done = format!(
                "{} is now {} in the policy.",
                knob.label(),
                show(app, knob, point.value)
            );
            let undo = move || app.policy_history.go(Direction::Undo);
            app.toast.offer_undo(&done, Box::new(undo));
        }
    };
    let try_out = move || {
        app.trial_policy
            .set(chosen.get_untracked().map(|(knob, point)| TrialPolicy {
                label: format!("{} at {}", knob.label(), show(app, knob, point.value)),
                policy: knob.applied(&app.policy.read_untracked(), point.value),
            }));
    };
    let links = move || {
        let runs = stopped.get()?;
        let more = chosen
            .get()?
            .1
            .good_stopped
            .saturating_sub(runs.len() as u32);
        let links = runs
            .into_iter()
            .map(|(index, id)| view! { <li>{run_link(app, index, id, try_out)}</li> });
        Some((
            links.collect_view(),
            (more > 0).then(|| view! { <li>{format!("and {} more", count(more.into()))}</li> }),
        ))
    };
    view! {
        <section class="card" id="sweep">
            <header class="card-head">
                <h2>"Move a threshold"</h2>
                <Select
                    label="Threshold or budget"
                    options=Signal::derive(|| Knob::all().map(|knob| (knob.key().to_owned(), knob.label().to_owned())).collect())
                    chosen=Signal::derive(move || knob.get().key().to_owned())
                    on_choose=Callback::new(choose_knob)
                />
            </header>
            <div class="pair">
                <Figure name="sweep" chart=chart(by_value) on_pick=pick />
                <Figure name="trade-off" chart=chart(trade_off) on_pick=pick />
            </div>
            <div class="dial">
                <p id="sweep-verdict" aria-live="polite">{move || chosen.get().map(|(knob, point)| if is_moved() { sentence(app, knob, point, good()) } else { in_force() })}</p>
                <button hidden=move || !is_moved() on:click=move |_| apply()>"Use this value"</button>
            </div>
            <div hidden=move || !is_moved() || chosen.get().is_none_or(|(_, point)| point.good_stopped == 0)>
                <h3>"The "{good}" runs that it would stop"</h3>
                <ul class="run-links" id="good-stopped">{links}</ul>
            </div>
        </section>
    }
}

fn position(app: App, knob: Knob, value: f64) -> f64 {
    knob.in_label_units(&app.policy.read_untracked().rules(None, None), value)
}

fn show(app: App, knob: Knob, value: f64) -> String {
    match position(app, knob, value) {
        repeats if repeats == f64::from(BUDGETS_ONLY) && knob == Knob::Sensitivity => {
            "no limit".to_owned()
        }
        shown => knob.show(shown),
    }
}

fn sentence(app: App, knob: Knob, point: SweepPoint, good: &str) -> String {
    let good = counted(point.good_stopped, &format!("{good} run"));
    format!(
        "{} at {} saves {} and stops {good}.",
        knob.label(),
        show(app, knob, point.value),
        amount(point.saved_usd)
    )
}

fn good_stopped_label(sweep: &Sweep) -> &'static str {
    if sweep.has_presumed {
        "Presumed good runs stopped"
    } else {
        "Good runs stopped"
    }
}

fn values(sweep: &Sweep, value: fn(&SweepPoint) -> f64) -> Vec<f64> {
    sweep.points.iter().map(value).collect()
}

/// A line can show only what the steps with a price would save.
fn saved_label(sweep: &Sweep) -> &'static str {
    if sweep
        .points
        .iter()
        .all(|point| point.saved_usd.exact().is_some())
    {
        "Saved"
    } else {
        "Priced steps saved"
    }
}

fn by_value(app: App, sweep: &Sweep, handle: usize) -> Option<Chart> {
    let point = sweep.points.get(handle)?;
    let [good, failed] = sweep.outcomes();
    let format = match sweep.knob.kind() {
        _ if sweep.knob == Knob::Sensitivity => AxisFormat::Count,
        Quantity::Count => AxisFormat::Count,
        Quantity::Dollars => AxisFormat::Dollars,
        Quantity::Seconds => AxisFormat::Seconds,
        Quantity::Share => AxisFormat::Percent,
        Quantity::Decimal => AxisFormat::Decimal,
    };
    Some(Chart {
        title: format!(
            "{} of {failed} spend saved, {} of {good} runs stopped",
            point
                .saved_share
                .map_or("An unknown share".to_owned(), percent),
            percent(point.good_stopped_share)
        ),
        note: "Drag the handle, or use the arrow keys. Other settings stay as they are.".to_owned(),
        plot: Plot::Lines(LineChart {
            x: Axis::new(sweep.knob.label(), format).logarithmic(format != AxisFormat::Percent),
            y: Axis::new("Share", AxisFormat::Percent),
            xs: Vec::from_iter(
                sweep
                    .points
                    .iter()
                    .map(|point| position(app, sweep.knob, point.value)),
            ),
            series: vec![
                ChartSeries::line(
                    &format!("{} on {failed} runs", saved_label(sweep)),
                    Ink::Saved,
                    values(sweep, |point| point.saved_share.unwrap_or(0.0)),
                ),
                ChartSeries::line(
                    good_stopped_label(sweep),
                    Ink::Waste,
                    values(sweep, |point| point.good_stopped_share),
                ),
            ],
            handle: Some(handle),
            ..LineChart::default()
        }),
    })
}

fn trade_off(_: App, sweep: &Sweep, handle: usize) -> Option<Chart> {
    // Where no value saves anything, there is no trade to draw.
    sweep
        .points
        .iter()
        .find(|point| !point.saved_usd.is_zero())?;
    let [good, _] = sweep.outcomes();
    let free = sweep
        .points
        .iter()
        .filter(|point| point.good_stopped == 0)
        .map(|point| point.saved_usd)
        .max_by(|a, b| {
            (a.lower_bound().total_cmp(&b.lower_bound()))
                .then(a.unpriced_steps().cmp(&b.unpriced_steps()))
        });
    Some(Chart {
        title: free.map_or(format!("Every value stops some {good} runs"), |usd| {
            format!("You can save {} and stop no {good} run", amount(usd))
        }),
        note: "On these runs. Up and to the left is better.".to_owned(),
        plot: Plot::Lines(LineChart {
            x: Axis::new(good_stopped_label(sweep), AxisFormat::Percent),
            y: Axis::new(saved_label(sweep), AxisFormat::Dollars),
            xs: values(sweep, |point| point.good_stopped_share),
            series: vec![ChartSeries::area(
                saved_label(sweep),
                Ink::Saved,
                values(sweep, |point| point.saved_usd.lower_bound()),
            )],
            handle: Some(handle),
            ..LineChart::default()
        }),
    })
}
