//! Rates over time, against the policy's alert levels.

use leptos::prelude::*;
use loopmeter_review::Measure;

use super::Diagnosed;
use crate::{
    chart::{Axis, AxisFormat, Chart, ChartSeries, Figure, Ink, LineChart, Mark, Plot},
    ui::Panel,
};

const CHARTS: [(Measure, &str, AxisFormat); 5] = [
    (Measure::StepsPerHour, "steps-per-hour", AxisFormat::Count),
    (Measure::CostPerHour, "cost-per-hour", AxisFormat::Dollars),
    (Measure::Similarity, "similarity", AxisFormat::Decimal),
    (Measure::StateRepeats, "state-repeats", AxisFormat::Count),
    (
        Measure::DistinctStates,
        "distinct-states",
        AxisFormat::Count,
    ),
];

/// The part of the review that shows the run as a monitor would have seen it.
#[component]
pub fn Monitoring() -> impl IntoView {
    let diagnosis = Diagnosed::get();
    let summary = move || Some(diagnosis.get().monitor.as_ref()?.summary.clone());
    view! { <Panel id="monitoring" title="Rates and alerts" summary=Signal::derive(summary) body=|| Rates().into_any() /> }
}

#[component]
fn Rates() -> impl IntoView {
    let diagnosis = Diagnosed::get();
    let figure = move |(measure, name, format)| {
        let series = move || {
            diagnosis
                .get()
                .monitor
                .as_ref()?
                .series
                .iter()
                .find(|series| series.measure == measure)
                .map(|series| chart(series, format))
        };
        view! { <Figure name=name chart=Signal::derive(series) /> }
    };
    view! {
        <div class="pair">{CHARTS.map(figure)}</div>
        <p class="hint">"The alert levels come from the "<code>"monitoring"</code>" section of the policy file."</p>
    }
}

fn chart(series: &loopmeter_review::MeasureSeries, format: AxisFormat) -> Chart {
    let label = series.measure.label();
    let levels = series.levels.iter().map(|&(severity, at)| Mark {
        at,
        label: format!("{} {}", severity.label(), series.measure.format(at)),
    });
    Chart {
        title: format!(
            "{label}: {}",
            series.summary.trim_end_matches('.').to_lowercase()
        ),
        note: String::new(),
        plot: Plot::Lines(LineChart {
            x: Axis::new("Time since the start", AxisFormat::Seconds),
            y: Axis::new(label, format),
            xs: series.points.iter().map(|point| point.seconds).collect(),
            series: vec![ChartSeries::area(
                label,
                Ink::Work,
                series.points.iter().map(|point| point.value).collect(),
            )],
            levels: levels.collect(),
            ..LineChart::default()
        }),
    }
}
