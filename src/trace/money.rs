//! Where the run's money went: its context by origin, and the dearest things in it.

use leptos::prelude::*;
use loopmeter_core::format::{compact, count, dollars, figure};
use loopmeter_report::spend::{Origin, WhatIf};
use loopmeter_worker::{
    questions::{Inspect, Shown},
    view::Charge,
};

use crate::{
    chart::{Axis, AxisFormat, Chart, Ink, Layer, Plot, Stack},
    spend::{RunWhatIfs, origin_bar, origin_ink},
    state::App,
    ui::{Panel, lazy},
};

/// The bill as one bar.
#[component]
pub fn SpentOn() -> impl IntoView {
    let app = App::get();
    let parts = Memo::new(move |_| {
        app.with_shown(|shown| shown.report.spent_on.clone())
            .flatten()
    });
    move || {
        parts
            .get()
            .map(|parts| origin_bar(parts.into_iter().collect()))
    }
}

/// The dearest items, and beside them the cache misses, the waits and the dearest tools.
#[component]
pub fn Charges() -> impl IntoView {
    let app = App::get();
    let list = move |id: &'static str, title: &'static str, part: fn(&Shown) -> Vec<Charge>| {
        let charges = Memo::new(move |_| app.with_shown(part).unwrap_or_default());
        let row = move |Charge {
                            step,
                            name,
                            detail,
                            usd,
                            origin,
                        }| {
            let swatch = origin.map(|origin| format!("swatch {}", origin_ink(origin).class()));
            view! {
                <li>
                    <button on:click=move |_| app.inspecting.set(Some(Inspect { step, against: None }))>
                        <span><i class=swatch></i>{name}</span>
                        <b>{figure(usd)}</b>
                        <small>{format!("Step {} · {detail}", count(step.into()))}</small>
                    </button>
                </li>
            }
        };
        view! {
            <div class="ranking charges" id=id hidden=move || charges.read().is_empty()>
                <h3>{title}</h3>
                <ul>{move || charges.get().into_iter().map(row).collect_view()}</ul>
            </div>
        }
    };
    let tools = move || {
        app.with_shown(|shown| {
            let priced = shown.money.tools.iter().filter(|(_, usd)| *usd > 0.0);
            let tools =
                Vec::from_iter(priced.map(|(tool, usd)| format!("{tool} {}", dollars(*usd))));
            (!tools.is_empty()).then(|| format!("Results by tool: {}.", tools.join(", ")))
        })
    };
    view! {
        {list("dearest-items", "The dearest things to carry", |shown| shown.money.items.clone())}
        {list("misses", "Cache misses and long waits", |shown| shown.money.misses_and_waits.clone())}
        <p class="hint whole">{tools}</p>
    }
}

#[component]
pub fn WhatIfPanel() -> impl IntoView {
    let app = App::get();
    let summary = move || {
        app.with_shown(|shown| shown.report.cost_usd.known())??;
        Some(match app.what_if.get() {
            what_if if what_if == WhatIf::default() => {
                "Reprice this run with caching, smaller results, compaction or a shorter prompt"
                    .to_owned()
            }
            what_if => format!("With {}", what_if.describe().join(", ")),
        })
    };
    let leads_with_fix =
        move || app.with_shown(|shown| shown.report.leading_fix().is_some()) == Some(true);
    view! { <Panel id="what-ifs" title="What if…" summary=Signal::derive(summary) starts_open=Signal::derive(leads_with_fix) body=|| lazy!(what_ifs, RunWhatIfs) /> }
}

/// The prompt of each step, stacked by origin.
pub fn context(shown: &Shown) -> Option<Chart> {
    let (money, points) = (&shown.money, &shown.money.context);
    let layer = |origin: Origin| Layer {
        name: origin.label().to_owned(),
        ink: origin_ink(origin),
        values: points
            .iter()
            .map(|(_, tokens)| tokens[origin as usize].round())
            .collect(),
    };
    let flag = |name: &str, ink, places: &[usize]| Layer {
        name: name.to_owned(),
        ink,
        values: (0..points.len())
            .map(|place| f64::from(places.contains(&place)))
            .collect(),
    };
    let used = |layers: &[Layer]| {
        Vec::from_iter(
            layers
                .iter()
                .filter(|layer| layer.values.iter().any(|&value| value > 0.0))
                .cloned(),
        )
    };
    let peak = points
        .iter()
        .map(|(_, tokens)| tokens.iter().sum())
        .fold(0.0, f64::max);
    let step = |&(step, _): &(u32, _)| (count(step.into()), compact(step.into()));
    (peak > 0.0).then(|| Chart {
        title: format!("The context peaks at {} tokens", compact(peak)),
        note: if shown.report.is_estimated() {
            "Estimated from the text."
        } else {
            ""
        }
        .to_owned(),
        plot: Plot::Stack(Stack {
            subject: "Step",
            y: Axis::new("Tokens sent", AxisFormat::Count),
            places: points.iter().map(step).collect(),
            layers: used(&Origin::ALL.map(layer)),
            flags: used(&[
                flag("Cache miss", Ink::Waste, &money.missed_at),
                flag("Compaction", Ink::Text, &money.compacted_at),
            ]),
            is_area: true,
            chosen: None,
        }),
    })
}
