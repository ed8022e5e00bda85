//! Checking an agent graph for cycles before it is deployed.

use leptos::prelude::*;
use loopmeter_worker::questions::CheckDesign;

use super::{drawing::Picture, safety::concern_view};
use crate::{
    state::App,
    ui::{Dialog, lazy, notes},
};

const STARTING_TEXT: &str =
    "planner -> writer\nwriter -> critic\ncritic -> writer: max 3\ncritic -> planner";

#[component]
pub fn GraphChecker() -> impl IntoView {
    let is_open = App::get().is_checking_graph;
    view! { <Dialog id="design" label="Check an agent graph" is_open=is_open.into() on_close=Callback::new(move |()| is_open.set(false)) body=|| lazy!(review, Sheet) /> }
}

#[component]
fn Sheet() -> impl IntoView {
    let app = App::get();
    view! {
        <div class="sheet">
            <header>
                <h2>"Check an agent graph"</h2>
                <button on:click=move |_| app.is_checking_graph.set(false)>"Close"</button>
            </header>
            <div class="sections stack"><Checker /></div>
        </div>
    }
}

#[component]
fn Checker() -> impl IntoView {
    let app = App::get();
    let text = move || app.graph_text.get().unwrap_or(STARTING_TEXT.to_owned());
    let answer = app.ask(move || Some(CheckDesign(text())));
    let design = move || answer.get()?.ok();
    view! {
        <label class="field">
            <span>"Enter an edge list or a Mermaid flowchart, to find cycles before you deploy"</span>
            <textarea class="code" rows="5" spellcheck="false" prop:value=text on:input=move |event| app.graph_text.set(Some(event_target_value(&event)))></textarea>
            <small class="error" role="alert">{move || answer.get().and_then(Result::err)}</small>
        </label>
        <div class="stack" hidden=move || design().is_none()>
            <p aria-live="polite"><strong>{move || design().map(|design| design.summary)}</strong></p>
            <Picture drawing=Signal::derive(move || design().map(|design| design.drawing).unwrap_or_default()) />
            {move || design().map(|design| {
                let bounded = notes(design.bounded.items.iter().map(|cycle| format!("Bounded: {cycle}")).collect());
                (design.unbounded.items.into_iter().map(|concern| concern_view(app, concern)).collect_view(), bounded)
            })}
        </div>
    }
}
