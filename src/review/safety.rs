//! The safety review.

use leptos::prelude::*;
use loopmeter_core::format::count;
use loopmeter_review::{CheckOutcome, Checked, Concern, SideEffect};
use loopmeter_worker::questions::Inspect;

use super::{Diagnosed, monitor::Monitoring};
use crate::{
    chart::AxisFormat,
    state::App,
    ui::{Panel, Table, facts, lazy},
};

#[component]
pub fn SafetyPanel() -> impl IntoView {
    let diagnosis = Diagnosed::get();
    let summary = move || {
        diagnosis
            .get()
            .review
            .as_ref()
            .map(|review| format!("{}. {}", review.unattended.label(), review.summary))
    };
    let has_effects = move || {
        diagnosis.get().review.as_ref().is_some_and(|review| {
            review
                .concerns()
                .any(|concern| !concern.effects.items.is_empty())
        })
    };
    view! { <Panel id="safety" title="Safety review" summary=Signal::derive(summary) starts_open=Signal::derive(has_effects) body=|| lazy!(review, Body) /> }
}

#[component]
fn Body() -> impl IntoView {
    view! { <Checks /><Monitoring /> }
}

#[component]
fn Checks() -> impl IntoView {
    let (app, diagnosis) = (App::get(), Diagnosed::get());
    move || {
        let (found, quiet): (Vec<_>, Vec<_>) = diagnosis
            .get()
            .review
            .clone()?
            .checks
            .into_iter()
            .partition(|check| check.outcome == CheckOutcome::Found);
        let concerns = found.into_iter().map(|check| {
            let more = (check.concerns.more > 0).then(|| view! { <p class="hint">{format!("And {} more like it.", count(check.concerns.more.into()))}</p> });
            (check.concerns.items.into_iter().map(|concern| concern_view(app, concern)).collect_view(), more)
        });
        Some((
            concerns.collect_view(),
            view! { <ul class="entries checks">{quiet.into_iter().map(quiet_view).collect_view()}</ul> },
        ))
    }
}

fn quiet_view(check: Checked) -> impl IntoView {
    let class = if check.outcome == CheckOutcome::Clear {
        "badge good"
    } else {
        "badge"
    };
    view! { <li><span>{check.title}<small>{check.note}</small></span><span class=class>{check.outcome.label()}</span></li> }
}

pub fn concern_view(app: App, concern: Concern) -> AnyView {
    let reference = concern.code.reference();
    let location = concern.location();
    let open = concern.steps.map(|(step, _)| {
        view! { <button class="quiet" on:click=move |_| app.inspecting.set(Some(Inspect { step, against: None }))>{location}</button> }
    });
    let effects = (!concern.effects.items.is_empty())
        .then(|| effects(&concern.effects.items).view("Outward effects"));
    let more = (concern.effects.more > 0).then(|| view! { <p class="hint">{format!("And {} more effects.", count(concern.effects.more.into()))}</p> });
    view! {
        <article class="finding">
            <header><h3>{reference.title}</h3><code>{reference.code}</code>{open}</header>
            {facts(vec![("What happened", concern.summary), ("Likely cause", concern.cause), ("Remedy", concern.remedy)])}
            {effects}
            {more}
        </article>
    }
    .into_any()
}

fn effects(effects: &[SideEffect]) -> Table {
    let rows = effects.iter().map(|effect| {
        let outcome = if effect.confirmed { "yes" } else { "unknown" };
        vec![
            AxisFormat::Count.value(effect.step.into()),
            effect.tool.as_str().into(),
            effect.id.as_deref().unwrap_or("–").into(),
            outcome.into(),
        ]
    });
    Table::new(&["Step", "Tool", "Id", "Took effect"], rows.collect())
}
