//! A control for each gauge's limit.

use leptos::prelude::*;
use loopmeter_core::{Gauge, Unit};

use super::edit::Rule;
use crate::{
    chart::AxisFormat,
    state::App,
    ui::{NumberField, Slider},
};

const HIGHEST_LIMIT: f64 = 1e12;

#[component]
pub fn Limits() -> impl IntoView {
    let app = App::get();
    let group = move |is_budget: bool| {
        let gauges = Gauge::ALL
            .into_iter()
            .enumerate()
            .filter(|(_, gauge)| gauge.is_budget() == is_budget);
        gauges
            .map(|(index, gauge)| control(app, index, gauge))
            .collect_view()
    };
    view! {
        <h3>"Evidence of a loop"</h3>
        <div class="limits">{group(false)}</div>
        <h3>"Budgets for each task"</h3>
        <div class="limits">{group(true)}</div>
    }
}

fn control(app: App, index: usize, gauge: Gauge) -> impl IntoView {
    let info = gauge.info();
    let limit = Signal::derive(move || app.rules().limit(gauge));
    let set = move |limit| app.set_rule(Rule::Limit(gauge, limit));
    let peak = move || {
        app.with_shown(|shown| {
            format!(
                "This run reaches {}",
                AxisFormat::from(info.unit).text(shown.peaks[index])
            )
        })
    };
    let range = match info.unit {
        Unit::Share => (0.01, 1.0),
        Unit::Dollars => (0.0001, HIGHEST_LIMIT),
        _ if gauge == Gauge::StateRepeats => (2.0, HIGHEST_LIMIT),
        _ => (info.range.0.min(1.0), HIGHEST_LIMIT),
    };
    view! {
        <div class="limit" id=format!("limit-{}", info.key) class:off=move || limit.read().is_none()>
            <NumberField label=info.label help=info.help kind=info.unit.into() range=range when_empty="no limit" value=limit on_change=Callback::new(set) />
            <Slider
                label=info.label
                kind=info.unit.into()
                range=info.range
                value=Signal::derive(move || limit.get().unwrap_or(info.range.1))
                on_change=Callback::new(move |limit| set(Some(limit)))
            />
            <small>{peak}<b class="scope">{move || app.scope_note(|limit| Rule::Limit(gauge, Some(limit)))}</b></small>
        </div>
    }
}
