//! A run as a bar for each step, with a stop that can be dragged along them.

use std::sync::Arc;

use leptos::{ev, prelude::*};
use loopmeter_core::format::{compact, count};
use loopmeter_web::browser::{css_percent, share_across};
use loopmeter_worker::questions::Outline;

use crate::state::Widget;

/// A shorter run leaves room at its end, so that its bars stay bar-shaped.
const FEWEST_SLOTS: usize = 14;

/// `after_stop` names the steps that the stop leaves out, and `class` colours them.
#[component]
pub fn StepBars(
    widget: Widget,
    run: Memo<Arc<Outline>>,
    class: &'static str,
    after_stop: &'static str,
) -> impl IntoView {
    let stop = Memo::new(move |_| widget.threshold(&run.read()).stop_step);
    let has_moved = RwSignal::new(false);
    // In a run that no threshold stops, there is nothing to drag.
    let is_fixed = move || run.read().under(Some(1)).stop_step.is_none();
    let drag = move |event: ev::PointerEvent| {
        if event.buttons() == 1 {
            let now = untrack(|| widget.repeats());
            let share = share_across(&event);
            widget.set_repeats(nearest_threshold(&run.read_untracked(), share, now));
            has_moved.set(true);
        }
    };
    let bars = move || {
        let run = run.get();
        let tallest = tallest(&run).max(1) as f64;
        let bars = run.bars.iter().map(|&bar| {
            let height = css_percent(bar.tokens as f64 / tallest);
            let is_after = move || stop.get().is_some_and(|stop| bar.last > stop);
            view! { <i class:repeat=bar.is_repeat class:after=is_after style:height=height></i> }
        });
        bars.collect_view()
    };
    let edge = move || place(&run.read(), stop.get());
    let summary = move || {
        let run = run.read();
        let first = run.bars.first().map_or(0, |bar| bar.tokens);
        let [first, most] = [first, tallest(&run)].map(|tokens| count(tokens as f64));
        format!(
            "{} steps. The first sends {first} tokens, and the largest {most}.",
            run.steps
        )
    };
    let flag = move || match stop.get() {
        Some(step) => format!("Stop at step {}", count(step.into())),
        None => "No stop".to_owned(),
    };
    view! {
        <figure class=format!("run {class}")>
            <div class="plot" role="img" aria-label=summary on:pointerdown=drag on:pointermove=drag>
                <div class="bars" style:width=move || css_percent(place(&run.read(), None))>{bars}</div>
                <div class="stop" hidden=is_fixed class:flipped=move || { edge() > 0.6 } class:idle=move || stop.read().is_none() style:left=move || css_percent(edge())>
                    <span>{flag}<small hidden=has_moved>"Drag it"</small></span>
                    <b></b>
                </div>
            </div>
            <figcaption>
                <ul class="key">
                    <li><i></i>"New work"</li>
                    <li hidden=move || run.read().bars.iter().all(|bar| !bar.is_repeat)><i class="repeat"></i>"Repeat"</li>
                    <li hidden=move || stop.read().is_none()><i class="after"></i>{after_stop}</li>
                </ul>
                <span>{move || format!("Up to {} tokens", compact(tallest(&run.read()) as f64))}</span>
            </figcaption>
        </figure>
    }
}

fn tallest(run: &Outline) -> u64 {
    run.bars.iter().map(|bar| bar.tokens).max().unwrap_or(0)
}

/// How far across the plot a stop is, from 0 to 1. With none, it is the end of the run.
fn place(run: &Outline, stop: Option<u32>) -> f64 {
    let before = (run.bars).partition_point(|bar| stop.is_none_or(|stop| bar.last <= stop));
    before as f64 / run.bars.len().max(FEWEST_SLOTS) as f64
}

/// The threshold whose stop is nearest to a place. Of equals it is the present one, or else the soonest.
fn nearest_threshold(run: &Outline, share: f64, now: Option<u32>) -> u32 {
    let distance = |repeats: &u32| (place(run, run.under(Some(*repeats)).stop_step) - share).abs();
    (now.into_iter().chain(1..=run.thresholds.len() as u32))
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap_or(1)
}
