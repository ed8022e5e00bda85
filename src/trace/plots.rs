//! The context and the cumulative cost, by step.

use leptos::prelude::*;
use loopmeter_core::format::{amount, count, percent};
use loopmeter_worker::{questions::Shown, view::CurvePoint};

use super::money::{Charges, context};
use crate::{
    chart::{Axis, AxisFormat, Chart, ChartSeries, Figure, Ink, LineChart, Mark, Plot},
    state::App,
};

#[component]
pub fn Plots() -> impl IntoView {
    let app = App::get();
    view! {
        <section class="card pair">
            <h2 class="offscreen">"Where the money went"</h2>
            <Figure name="context-by-step" chart=Signal::derive(move || app.with_shown(context).flatten()) />
            <Figure name="cost-by-step" chart=Signal::derive(move || app.with_shown(cost).flatten()) />
            <Charges />
        </section>
    }
}

fn cost(shown: &Shown) -> Option<Chart> {
    let (bill, wasted) = (shown.report.cost_usd, shown.report.wasted_usd);
    bill.known()?;
    let useful = ChartSeries::area(
        "Useful work",
        Ink::Work,
        values(shown, |point| point.spent_usd - point.wasted_usd),
    );
    let title = match wasted.exact().zip(bill.exact()) {
        _ if wasted.is_zero() => format!("The run cost {}, none of it on repeats", amount(bill)),
        Some((wasted, bill)) => format!("Repeats are {} of the bill", percent(wasted / bill)),
        None => format!(
            "The run cost {}, and its repeats {}",
            amount(bill),
            amount(wasted)
        ),
    };
    let axis = bill
        .exact()
        .map_or("Cost of priced steps", |_| "Cost so far");
    let series = if wasted.lower_bound() > 0.0 {
        let total = ChartSeries::area(
            "With repeats",
            Ink::Waste,
            values(shown, |point| point.spent_usd),
        );
        vec![total, useful]
    } else {
        vec![useful]
    };
    Some(by_step(
        shown,
        title,
        Axis::new(axis, AxisFormat::Dollars),
        series,
    ))
}

fn values(shown: &Shown, value: fn(&CurvePoint) -> f64) -> Vec<f64> {
    shown.curve.iter().map(value).collect()
}

fn by_step(shown: &Shown, title: String, y: Axis, series: Vec<ChartSeries>) -> Chart {
    let xs = values(shown, |point| point.step.into());
    let first = xs.first().copied().unwrap_or(1.0);
    let stop = shown.report.stop_step.map(|step| Mark {
        at: f64::from(step).max(first),
        label: format!("Stop at {}", count(step.into())),
    });
    let note = if shown.report.is_estimated() {
        "Estimated from the text."
    } else {
        ""
    }
    .to_owned();
    Chart {
        title,
        note,
        plot: Plot::Lines(LineChart {
            x: Axis::new("Step", AxisFormat::Count),
            y,
            xs,
            series,
            marks: stop.into_iter().collect(),
            ..LineChart::default()
        }),
    }
}
