//! The strip of steps, under a line that shows the guard's suspicion rising.

use leptos::{ev, prelude::*};
use loopmeter_core::{
    Level,
    format::{count, percent},
};
use loopmeter_worker::{questions::Inspect, view::StripCell};

use crate::{
    browser::{css_percent, share_across},
    state::App,
    ui::arrow_step,
};

/// The risk line runs off at this height, a little above the stop at 1.
const HIGHEST_RISK: f64 = 1.3;
/// A shorter run leaves the rest of the strip empty, so that cells stay cell-shaped.
const FEWEST_SLOTS: usize = 16;

#[component]
pub fn Strip() -> impl IntoView {
    let app = App::get();
    let strip = Memo::new(move |_| {
        app.with_shown(|shown| (shown.strip.clone(), shown.report.stop_step))
            .unwrap_or_default()
    });
    let cells = move || strip.read().0.len();
    let slots = move || cells().max(FEWEST_SLOTS) as f64;
    let active = RwSignal::new(None::<usize>);
    let active_cell = move || strip.read().0.get(active.get()?).cloned();
    let point = move |event: &ev::MouseEvent| {
        let share = share_across(event);
        active.set(Some(
            ((share * slots()) as usize).min(cells().saturating_sub(1)),
        ));
    };
    let open = move || {
        app.inspecting.set(active_cell().map(|cell| Inspect {
            step: cell.first,
            against: None,
        }))
    };
    let on_key =
        move |event: ev::KeyboardEvent| match arrow_step(&event, active.get_untracked(), cells()) {
            Some(index) => active.set(Some(index)),
            None if event.key() == "Enter" => {
                event.prevent_default();
                open();
            }
            None => {}
        };
    let at = move |slot: usize| css_percent(slot as f64 / slots());
    let stop_flag = move || {
        let (cells, stop) = &*strip.read();
        let edge = cells.iter().position(|cell| Some(cell.last) == *stop)? + 1;
        let label = format!("Stop at {}", count(cells[edge - 1].last.into()));
        Some(
            view! { <div class="stop" class:flipped={edge as f64 > slots() * 0.7} style:left=at(edge)><span>{label}</span></div> },
        )
    };
    let is_shared = move || strip.read().0.iter().any(|cell| cell.last > cell.first);
    view! {
        <div class="strip" class:calm=move || strip.read().0.iter().all(|cell| cell.wasted == 0 && cell.risk < 1.0)>
            <div
                class="track"
                tabindex="0"
                role="group"
                aria-label="Steps. Arrow keys move along them, and Enter opens one."
                on:mousemove=move |event| point(&event)
                on:mouseleave=move |_| active.set(None)
                on:blur=move |_| active.set(None)
                on:click=move |event| {
                    point(&event);
                    open();
                }
                on:keydown=on_key
            >
                <div class="risk" aria-hidden="true">
                    <svg viewBox=move || format!("0 0 {} {HIGHEST_RISK}", slots()) preserveAspectRatio="none">
                        <path class="limit" d=move || format!("M0 {}h{}", HIGHEST_RISK - 1.0, slots()) />
                        <path class="under" d=move || format!("{}V{HIGHEST_RISK}z", risk_path(&strip.read().0)) />
                        <path class="level" d=move || risk_path(&strip.read().0) />
                    </svg>
                </div>
                <div class="cells">
                    {move || strip.with(|(cells, stop)| cells.iter().map(|cell| cell_view(cell, *stop, at(1))).collect_view())}
                    {move || active.get().map(|index| view! { <b style:left=at(index) style:width=at(1)></b> })}
                </div>
                {stop_flag}
            </div>
            <div class="strip-foot">
                <p aria-live="polite">{move || active_cell().map(|cell| describe(&cell))}</p>
                <ul class="legend">
                    <li><i class="cell"></i>"New work"</li>
                    <li><i class="cell repeat"></i>"Repeat"</li>
                    <li hidden=move || strip.read().1.is_none()><i class="cell repeat after"></i>"After the stop"</li>
                    <li><i class="risk-key"></i>"Risk"</li>
                    <li class="wide-key"><i class="risk-key limit"></i>"Risk that stops it"</li>
                    <li hidden=move || !is_shared()><i class="cell shared"></i>"Many steps"</li>
                </ul>
            </div>
        </div>
    }
}

fn cell_view(cell: &StripCell, stop: Option<u32>, width: String) -> impl IntoView + use<> {
    let is_after = stop.is_some_and(|stop| cell.first > stop);
    let traits = [
        (cell.is_mostly_repeats(), " repeat"),
        (is_after, " after"),
        (cell.last > cell.first, " shared"),
    ];
    let class = traits
        .iter()
        .filter(|(applies, _)| *applies)
        .fold("cell".to_owned(), |class, (_, name)| class + name);
    view! { <span style:width=width><i class=class></i></span> }
}

/// Each step's risk is known once its results are in, so its point is at its cell's far edge.
fn risk_path(cells: &[StripCell]) -> String {
    let points = cells.iter().enumerate().map(|(index, cell)| {
        format!(
            "L{} {}",
            index + 1,
            HIGHEST_RISK - cell.risk.min(HIGHEST_RISK)
        )
    });
    points.fold(format!("M0 {HIGHEST_RISK}"), |path, point| path + &point)
}

fn describe(cell: &StripCell) -> String {
    let [first, last, wasted] =
        [cell.first, cell.last, cell.wasted].map(|number| count(number.into()));
    let risk = percent(cell.risk.min(1.0));
    if cell.first < cell.last {
        return format!("Steps {first}–{last} · {wasted} repeats · risk {risk}");
    }
    let response = if cell.level == Some(Level::Nudge) {
        " · nudged"
    } else {
        ""
    };
    format!(
        "Step {first} · risk {risk}{}{response} · {}",
        if cell.wasted > 0 { " · repeat" } else { "" },
        cell.action
    )
}
