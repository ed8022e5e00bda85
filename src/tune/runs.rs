//! The list of runs, sortable, with outcomes that the user can correct.

use leptos::prelude::*;
use loopmeter_cost::format::{count, figure};
use loopmeter_tune::{Listing, Outcome};
use loopmeter_worker::questions::{Column, ExportRuns, ListRuns};

use super::run_link;
use crate::{
    browser::download,
    marks::{MarkTools, OutcomeSelect},
    state::App,
    ui::Check,
};

/// Each column's heading, and whether it holds figures.
const COLUMNS: [(Column, &str, bool); 6] = [
    (Column::Id, "Run", false),
    (Column::Outcome, "Outcome", false),
    (Column::Steps, "Steps", true),
    (Column::Cost, "Cost", true),
    (Column::Wasted, "Wasted", true),
    (Column::Stop, "Stopped by", false),
];

#[component]
pub fn Runs() -> impl IntoView {
    let app = App::get();
    let query = RwSignal::new(ListRuns {
        column: Column::Wasted,
        descending: true,
        only_good_stopped: false,
        page: 0,
    });
    let answer = app.ask(move || Some(query.get()));
    let runs = Memo::new(move |_| answer.get().map(|(runs, _)| runs).unwrap_or_default());
    let pages = move || {
        answer
            .read()
            .as_ref()
            .map_or(0, |(_, total)| total.div_ceil(ListRuns::PAGE))
            .max(1)
    };
    let page = move || query.get().page.min(pages() - 1);
    let turn = move |by: i32| {
        move |_| {
            query.set(ListRuns {
                page: page().saturating_add_signed(by).min(pages() - 1),
                ..query.get()
            })
        }
    };
    let headings = COLUMNS.map(|(column, label, is_figure)| {
        let direction = move || (query.get().column == column).then(|| if query.get().descending { "descending" } else { "ascending" });
        let sort = move |_| query.update(|query| (query.descending, query.column, query.page) = (if query.column == column { !query.descending } else { column != Column::Id }, column, 0));
        view! { <th scope="col" class:number=is_figure aria-sort=direction><button on:click=sort>{label}</button></th> }
    });
    let row = move |index: u32| {
        let run = move || {
            runs.read()
                .iter()
                .find(|(listed, _)| *listed == index)
                .map(|(_, run)| run.clone())
        };
        row_view(app, index, Signal::derive(run))
    };
    view! {
        <section class="card" id="runs">
            <header class="card-head">
                <h2>"Runs"</h2>
                <Check
                    label="Only good runs that are stopped"
                    checked=Signal::derive(move || query.get().only_good_stopped)
                    on_change=Callback::new(move |only| query.update(|query| (query.only_good_stopped, query.page) = (only, 0)))
                />
            </header>
            <div class="table runs-table" tabindex="0" role="group" aria-label="Runs">
                <table>
                    <thead><tr>{headings}</tr></thead>
                    <tbody><For each=move || Vec::from_iter(runs.get().into_iter().map(|(index, _)| index)) key=|&index| index children=row /></tbody>
                </table>
            </div>
            <div class="buttons pager">
                <button aria-label="Previous page" on:click=turn(-1)>"←"</button>
                <span class="hint" aria-live="polite">{move || format!("Page {} of {}", page() + 1, count(pages().into()))}</span>
                <button aria-label="Next page" on:click=turn(1)>"→"</button>
                <button on:click=move |_| app.ask_once(ExportRuns, |csv| download("runs.csv", "text/csv", &csv))>"Download CSV"</button>
            </div>
            <MarkTools />
        </section>
    }
}

fn row_view(app: App, index: u32, run: Signal<Option<Listing>>) -> impl IntoView {
    let cell = move |text: fn(Listing) -> String| move || run.get().map(text);
    let outcome = move || run.get().map_or(Outcome::PresumedGood, |run| run.outcome);
    let name = Signal::derive(move || run.get().map(|run| run.id).unwrap_or_default());
    view! {
        <tr>
            <td>{move || run.get().map(|run| run_link(app, index, run.id, || ()))}</td>
            <td>
                <OutcomeSelect run=index name=name outcome=Signal::derive(outcome) />
            </td>
            <td class="number">{cell(|run| count(run.steps.into()))}</td>
            <td class="number">{cell(|run| figure(run.cost_usd))}</td>
            <td class="number">{cell(|run| if run.looped { figure(run.wasted_usd) } else { "–".to_owned() })}</td>
            <td>{cell(|run| run.stop.map_or("–".to_owned(), |stop| format!("{}, at step {}", stop.gauge.info().label, count(stop.step.into()))))}</td>
        </tr>
    }
}
