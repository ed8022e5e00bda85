//! The trace view: from the verdict on one run down to its steps.

mod bill;
mod findings;
mod formats;
mod inspector;
mod kept;
mod money;
mod plots;
mod preview;
mod sources;
mod status;
mod steps;
mod strip;
mod verdict;

use leptos::prelude::*;

use self::{
    bill::BillPanel, findings::Findings, plots::Plots, sources::Sources, steps::Steps,
    verdict::VerdictCard,
};
pub use self::{
    bill::OfferPrice,
    inspector::Inspector,
    preview::Preview,
    sources::{FilePickers, take_paste},
    status::LoadStatus,
};
use crate::{
    cost::MonthlyCard,
    policy::{GuardPanel, LivePanel, TrialNotice},
    review::{AgentsCard, Diagnosed, IncidentPanel, SafetyPanel},
    state::App,
    ui::in_turn,
};

const RESULTS: [fn() -> AnyView; 6] = [
    || VerdictCard().into_any(),
    || view! { <GuardPanel /><Findings /><AgentsCard /> }.into_any(),
    || view! { <Plots /><money::WhatIfPanel /> }.into_any(),
    || Steps().into_any(),
    || MonthlyCard().into_any(),
    || Panels().into_any(),
];

#[component]
pub fn TraceView() -> impl IntoView {
    let app = App::get();
    let has_run = Memo::new(move |_| app.runs() > 0);
    let has_result = Memo::new(move |_| app.overview.read().is_some());
    Effect::new(move || {
        if has_result.get() {
            Preview::find().into_iter().for_each(Preview::remove);
        }
    });
    let results = || {
        Diagnosed::provide();
        in_turn(&RESULTS)
    };
    view! {
        <div class="columns">
            <Sources />
            <div class="results">
                <LoadStatus />
                <TrialNotice />
                <div class="stack" class:stale=move || app.progress.read().is_some()>{move || has_run.get().then(results)}</div>
            </div>
        </div>
    }
}

#[component]
fn Panels() -> impl IntoView {
    view! {
        <div class="panels">
            <SafetyPanel />
            <IncidentPanel />
            <BillPanel />
            <LivePanel />
        </div>
    }
}
