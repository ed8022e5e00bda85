//! The list of steps. Only the rows in sight exist, so any length scrolls smoothly.

use leptos::{html::Div, prelude::*};
use loopmeter_core::{
    Level,
    format::{count, figure},
    parse::{self, Quantity},
};
use loopmeter_worker::{
    questions::{GetRows, Inspect, Locate},
    view::{Fold, RowQuery, StepRow},
};

use super::findings::level_badge;
use crate::state::App;

/// These two match `.row` and `.rows` in the style sheet.
const ROW_PIXELS: f64 = 52.0;
const ROWS_IN_SIGHT: f64 = 8.5;
const SPARE_ROWS: u32 = GetRows::COUNT / 3;
/// Browsers cap an element's height. Past this, a pixel of scrolling moves more than a pixel.
const MOST_PIXELS: f64 = 8e6;

#[component]
pub fn Steps() -> impl IntoView {
    let app = App::get();
    let list = NodeRef::<Div>::new();
    let query = RwSignal::new(RowQuery::default());
    let scrolled = RwSignal::new(0.0);
    let total = RwSignal::new(0);
    let marked = RwSignal::new(None);
    let top_row = move || scrolled.get() * stretch(total.get()) / ROW_PIXELS;
    let offset = Memo::new(move |_| (top_row() as u32 / 4 * 4).saturating_sub(SPARE_ROWS));
    let rows = app.ask(move || {
        Some(GetRows {
            query: query.get(),
            offset: offset.get(),
        })
    });
    let rows = Memo::new(move |_| rows.get().unwrap_or_default());
    Effect::new(move || total.set(rows.read().total));
    let scroll_to = move |pixels: f64| {
        list.try_get_untracked()
            .flatten()
            .iter()
            .for_each(|list| list.set_scroll_top(pixels as i32))
    };

    let show_row = move |(position, length): (u32, u32)| {
        total.set(length);
        // The list must grow before it can scroll that far.
        request_animation_frame(move || {
            scroll_to(f64::from(position.saturating_sub(1)) * ROW_PIXELS / stretch(length))
        });
    };

    // Each run opens at its loop.
    let run = Memo::new(move |_| {
        (
            app.progress.read().is_none(),
            app.with_shown(|shown| shown.index),
        )
    });
    Effect::new(move || {
        // A memo that is only tracked is never computed.
        run.get();
        query.set(RowQuery::default());
        marked.set(None);
        show_row(untrack(|| app.with_shown(|shown| shown.loop_row)).unwrap_or_default());
    });
    let jump = move |step: u32| {
        let question = Locate {
            query: query.get_untracked(),
            step,
        };
        app.ask_once(question, move |found| {
            if let Some((revealing, position, length)) = found {
                query.set(revealing);
                marked.set(Some(step));
                show_row((position, length));
            }
        });
    };
    let search = move |event| {
        query.update(|query| query.search = event_target_value(&event));
        scroll_to(0.0);
    };
    let bad_step = RwSignal::new(None);
    let go_to = move |event| {
        let text = event_target_value(&event);
        let last = untrack(|| app.with_shown(|shown| shown.report.steps)).unwrap_or(1);
        let step = parse::number(&text, Quantity::Count, (1.0, last.into()));
        let is_bad = step.is_err() && !text.trim().is_empty();
        bad_step.set(is_bad.then(|| {
            format!(
                "There is no step {text}. Enter one from 1 to {}.",
                count(last.into())
            )
        }));
        step.into_iter().for_each(|step| jump(step as u32));
    };
    let stop = move || app.with_shown(|shown| shown.report.stop_step).flatten();
    let pixels = |length: f64| format!("{length}px");
    view! {
        <section class="card steps" id="steps">
            <header>
                <h2>"Steps"</h2>
                <input type="search" aria-label="Search the steps" placeholder="Search" prop:value=move || query.read().search.clone() on:input=search />
                <input
                    class="short"
                    inputmode="numeric"
                    aria-label="Go to step"
                    placeholder="Go to step"
                    aria-invalid=move || bad_step.read().is_some().to_string()
                    on:input=go_to
                />
                <button hidden=move || stop().is_none() on:click=move |_| untrack(stop).into_iter().for_each(jump)>"Go to stop"</button>
            </header>
            <p class="hint error" aria-live="polite">{bad_step}</p>
            <p class="hint" aria-live="polite">{move || (!query.read().search.is_empty()).then(|| format!("Steps that match: {}", count(total.get().into())))}</p>
            <div class="rows" node_ref=list on:scroll=move |_| scrolled.set(list.get_untracked().map_or(0, |list| list.scroll_top()).into())>
                <div style:height=move || pixels((f64::from(total.get()) * ROW_PIXELS).min(MOST_PIXELS))>
                    <div style:top=move || pixels(scrolled.get() + (f64::from(rows.read().offset) - top_row()) * ROW_PIXELS)>
                        <For each=move || rows.get().rows key=key let:row>{row_view(app, row, query, marked)}</For>
                    </div>
                </div>
            </div>
        </section>
    }
}

/// How many pixels of rows pass for each pixel scrolled.
fn stretch(total: u32) -> f64 {
    let sight = ROWS_IN_SIGHT * ROW_PIXELS;
    ((f64::from(total) * ROW_PIXELS - sight) / (MOST_PIXELS - sight)).max(1.0)
}

/// Whatever a row shows once and for all. A row whose key stays keeps its element, and so its focus.
fn key(row: &StepRow) -> Vec<u8> {
    loopmeter_worker::encode(row)
}

fn row_view(
    app: App,
    row: StepRow,
    query: RwSignal<RowQuery>,
    marked: RwSignal<Option<u32>>,
) -> AnyView {
    let step = row.step;
    if let Some(fold) = row.fold {
        return fold_view(row, fold, query);
    }
    let got = match row.found {
        Some(found) => view! { <small>{found.part}</small>{found.before}<mark>{found.text}</mark>{found.after} }.into_any(),
        None => row.result.into_any(),
    };
    view! {
        <button class="row" class:repeat=row.wasted class:marked=move || marked.get() == Some(step) on:click=move |_| app.inspecting.set(Some(Inspect { step, against: None }))>
            <span class="number">{count(step.into())}{row.wasted.then(|| view! { <span class="offscreen">", a repeat"</span> })}</span>
            <span class="what">{row.agent.map(|agent| view! { <em>{agent}</em> })}<b>{row.tools}</b>{row.text}</span>
            <span class="got">{got}</span>
            <span class="end">{row.level.filter(|&level| level > Level::Note).map(level_badge)}<span>{row.usd.known().map(|_| figure(row.usd))}</span></span>
        </button>
    }
    .into_any()
}

fn fold_view(row: StepRow, fold: Fold, query: RwSignal<RowQuery>) -> AnyView {
    let toggle = move |_| {
        query.update(|query| {
            if !query.unfolded.remove(&fold.finding) {
                query.unfolded.insert(fold.finding);
            }
        });
    };
    let is_open = move || query.read().unfolded.contains(&fold.finding);
    view! {
        <button class="row repeat fold" aria-expanded=move || is_open().to_string() on:click=toggle>
            <span class="number"></span>
            <span class="what"><b>{format!("{} repeats", count(fold.steps.into()))}</b>{format!("steps {}–{}", count(row.step.into()), count(fold.last_step.into()))}</span>
            <span class="got">{format!("{} {}", row.tools, if row.result.is_empty() { row.text } else { row.result })}</span>
            <span class="end"><span>{row.usd.known().map(|_| figure(row.usd))}</span></span>
        </button>
    }
    .into_any()
}
