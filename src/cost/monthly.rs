//! A month of runs like the loaded ones, in the trace view.

use leptos::prelude::*;
use loopmeter_worker::questions::Plan;

use super::{
    Priced, charts,
    summary::{Caveats, basis},
};
use crate::{chart::Figure, state::App};

#[component]
pub fn MonthlyCard() -> impl IntoView {
    let app = App::get();
    let priced = Priced::provide(Plan::for_loaded_runs);
    view! {
        <section class="card" id="monthly">
            <h2>"A month of such runs"</h2>
            <p class="hint">{move || priced.with(basis)}</p>
            <Caveats />
            <Figure name="monthly-cost" assumptions=priced.assumptions() chart=priced.chart(charts::monthly) />
            <div class="buttons">
                <a class="button" href="#view=cost" on:click=move |_| app.plan.set(app.plan.get().for_loaded_runs())>"Open in Monthly cost"</a>
            </div>
        </section>
    }
}
