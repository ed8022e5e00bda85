//! Cost by day, week or month, stacked by model. Choosing a column narrows the dates to it.

use chrono::{Datelike, NaiveDate};
use leptos::prelude::*;
use loopmeter_report::spend::{Filter, LIST_PRICES, Period};
use loopmeter_worker::questions::SpendSummary;

use super::{Summary, dates, filters};
use crate::{
    chart::{Axis, AxisFormat, Chart, Figure, Ink, Layer, Plot, Stack},
    state::App,
    ui::Segmented,
};

const PERIODS: [Period; 3] = [Period::Day, Period::Week, Period::Month];
/// Red and green mean waste and savings, so no model has them.
const MODEL_INKS: [Ink; 5] = [Ink::Work, Ink::Amber, Ink::Violet, Ink::Rose, Ink::Olive];

/// A model's colour in the chart.
pub fn model_ink(summary: &SpendSummary, model: &str) -> Ink {
    let mut inks = summary.timeline.models.iter().zip(MODEL_INKS);
    inks.find(|(name, _)| *name == model)
        .map_or(Ink::Muted, |(_, ink)| ink)
}

#[component]
pub fn Timeline() -> impl IntoView {
    let (choices, summary) = (App::get().spend, Summary::get());
    let drawn = Signal::derive(move || {
        summary
            .with(|summary| chart(summary, &choices.filter.read_untracked()))
            .flatten()
    });
    let open = move |column: usize| {
        let bounds = summary.with(|summary| {
            let (day, _) = summary.timeline.columns.get(column)?;
            Some(summary.timeline.period.around(*day))
        });
        let Some((first, last)) = bounds.flatten() else {
            return;
        };
        choices.period.set(None);
        choices.narrow(|filter| {
            let is_chosen = (filter.since, filter.until) == (Some(first), Some(last));
            (filter.since, filter.until) = (!is_chosen).then_some((first, last)).unzip();
        });
    };
    let period = move || summary.with(|summary| summary.timeline.period as usize);
    let is_one_day = move || {
        choices
            .filter
            .with(|filter| filter.since.is_some() && filter.since == filter.until)
    };
    let assumptions = move || {
        format!(
            "{} {LIST_PRICES}",
            filters::describe(&choices.filter.read())
        )
        .trim()
        .to_owned()
    };
    view! {
        <div class="timeline" hidden=move || drawn.read().is_none()>
            <div hidden=is_one_day>
                <Segmented label="Period" options=vec!["Day", "Week", "Month"] chosen=Signal::derive(period) on_choose=Callback::new(move |index: usize| choices.period.set(Some(PERIODS[index]))) />
            </div>
            <Figure name="spend-over-time" chart=drawn assumptions=Signal::derive(assumptions) on_open=Callback::new(open) />
        </div>
    }
}

fn chart(summary: &SpendSummary, filter: &Filter) -> Option<Chart> {
    let (period, columns) = (summary.timeline.period, &summary.timeline.columns);
    let names = summary
        .timeline
        .models
        .iter()
        .map(String::as_str)
        .chain(["Other models"]);
    let layers = names.enumerate().map(|(index, name)| Layer {
        name: name.to_owned(),
        ink: model_ink(summary, name),
        values: columns.iter().map(|(_, usd)| usd[index]).collect(),
    });
    let layers = Vec::from_iter(layers.filter(|layer| layer.values.iter().any(|&usd| usd > 0.0)));
    let place = |day: NaiveDate| match period {
        Period::Month => (
            period.key(day),
            format!("{} {}", dates::month(day), day.year()),
        ),
        _ => (period.key(day), dates::brief(day)),
    };
    let is_chosen =
        |day: NaiveDate| period == Period::Day && [filter.since, filter.until] == [Some(day); 2];
    (!layers.is_empty()).then(|| Chart {
        title: format!("Cost by {}", period.noun()),
        note: String::new(),
        plot: Plot::Stack(Stack {
            subject: ["Day", "Week from", "Month"][period as usize],
            y: Axis::new("Total", AxisFormat::Dollars),
            places: columns.iter().map(|(day, _)| place(*day)).collect(),
            chosen: columns.iter().position(|(day, _)| is_chosen(*day)),
            layers,
            ..Stack::default()
        }),
    })
}
