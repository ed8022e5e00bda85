//! Entering a number, by typing or by sliding.

use gloo::timers::callback::Timeout;
use leptos::{ev::KeyboardEvent, prelude::*};
use loopmeter_core::parse::{self, Quantity};

/// What has been typed into a box is taken up after a pause of this length.
pub const TYPING_PAUSE_MILLISECONDS: u32 = 300;
const SLIDER_POSITIONS: f64 = 100.0;

/// Takes numbers as people type them. A number applies at a pause, at Enter or on leaving the box.
/// A bad one stays in the box with a message, and the value from before the edit is in force.
/// Escape abandons the edit.
#[component]
pub fn NumberField(
    label: &'static str,
    #[prop(optional)] help: &'static str,
    kind: Quantity,
    range: (f64, f64),
    value: Signal<Option<f64>>,
    on_change: Callback<Option<f64>>,
    /// What an empty box means, where one is allowed.
    #[prop(optional)]
    when_empty: Option<&'static str>,
) -> impl IntoView {
    let value = Memo::new(move |_| value.get());
    let read = move |text: &str| match when_empty {
        Some(_) if text.trim().is_empty() => Ok(None),
        _ => parse::number(text, kind, range).map(Some),
    };
    let typed = RwSignal::new(None::<String>);
    let error = Memo::new(move |_| typed.with(|typed| read(typed.as_ref()?).err()));
    // The value from before this edit, and the last one that the edit applied.
    let edit = StoredValue::new(None::<(Option<f64>, Option<f64>)>);
    let pause = StoredValue::new_local(None::<Timeout>);
    let apply = move || {
        let Some((before, applied)) = edit.try_get_value().flatten() else {
            return;
        };
        let number = typed.with_untracked(|typed| read(typed.as_ref()?).ok());
        let number = number.unwrap_or(before);
        if number != applied {
            edit.set_value(Some((before, number)));
            on_change.run(number);
        }
    };
    let end_edit = move || {
        edit.try_set_value(None);
        typed.try_set(None);
    };
    // A change from elsewhere, such as a preset, replaces what was typed.
    Effect::new(move || {
        let value = value.get();
        if edit
            .get_value()
            .is_some_and(|(_, applied)| applied != value)
        {
            end_edit();
        }
    });
    let on_input = move |event| {
        let now = value.get_untracked();
        edit.update_value(|edit| _ = edit.get_or_insert((now, now)));
        typed.set(Some(event_target_value(&event)));
        let wait = if error.read_untracked().is_some() {
            0
        } else {
            TYPING_PAUSE_MILLISECONDS
        };
        pause.set_value(Some(Timeout::new(wait, apply)));
    };
    let commit = move || {
        apply();
        if error.try_get_untracked() == Some(None) {
            end_edit();
        }
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" => commit(),
        "Escape" if typed.read_untracked().is_some() => {
            // A dialog round the field stays open.
            event.prevent_default();
            typed.set(None);
            commit();
        }
        _ => {}
    };
    let message = move || {
        let Some(error) = error.get() else {
            return help.to_owned();
        };
        let in_force = value.get().map(|value| kind.show(value));
        match in_force.as_deref().or(when_empty) {
            Some(in_force) => format!("{error} Still using {in_force}."),
            None => error,
        }
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input
                type="text"
                autocomplete="off"
                spellcheck="false"
                placeholder=when_empty
                aria-invalid=move || error.read().is_some().to_string()
                prop:value=move || typed.get().or_else(|| value.get().map(|value| kind.show(value))).unwrap_or_default()
                on:input=on_input
                on:keydown=on_key
                on:blur=move |_| commit()
            />
            <small class:error=move || error.read().is_some() aria-live="polite">
                {message}
            </small>
        </label>
    }
}

/// A slider on which equal distances are equal ratios.
#[component]
pub fn Slider(
    label: &'static str,
    kind: Quantity,
    range: (f64, f64),
    value: Signal<f64>,
    on_change: Callback<f64>,
) -> impl IntoView {
    let (low, span) = (range.0, (range.1 / range.0).ln());
    let value_at =
        move |position: f64| round(low * (span * position / SLIDER_POSITIONS).exp(), kind);
    // Neighbouring positions can round to one value; the thumb must still move through them.
    let held = RwSignal::new(0.0);
    let position = move || match value.get() {
        value if value_at(held.get()) == value => held.get(),
        value => ((value.max(low) / low).ln() / span * SLIDER_POSITIONS).round(),
    };
    let on_input = move |event| {
        held.set(
            event_target_value(&event)
                .parse::<u8>()
                .map_or(0.0, f64::from),
        );
        on_change.run(value_at(held.get_untracked()));
    };
    view! {
        <input type="range" aria-label=label aria-valuetext=move || kind.show(value.get()) prop:value=position on:input=on_input />
    }
}

/// To two significant figures, and to a whole number where only those make sense.
fn round(value: f64, kind: Quantity) -> f64 {
    let places = 1 - value.log10().floor() as i32;
    let scale = 10f64.powi(places.abs());
    let rounded = if places > 0 {
        (value * scale).round() / scale
    } else {
        (value / scale).round() * scale
    };
    if matches!(kind, Quantity::Count | Quantity::Seconds) {
        rounded.round()
    } else {
        rounded
    }
}
