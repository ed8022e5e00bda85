//! Small pieces that several views share.

use leptos::{prelude::*, task::spawn_local};

use crate::browser::{file_text, take_files};

/// Far above any policy or catalog, and small enough to read without a pause.
const MOST_SETTINGS_BYTES: f64 = 5e6;

/// A button that reads a small settings file, and shows `error` beside itself.
#[component]
pub fn FileButton(
    label: &'static str,
    error: RwSignal<Option<String>>,
    on_text: Callback<String>,
) -> impl IntoView {
    let on_change = move |event| {
        let Some((_, file)) = take_files(&event).pop() else {
            return;
        };
        if file.size() > MOST_SETTINGS_BYTES {
            return error.set(Some("it is over the limit of 5 MB".to_owned()));
        }
        spawn_local(async move {
            match file_text(&file).await {
                Some(text) => on_text.run(text),
                None => error.set(Some("it could not be read".to_owned())),
            }
        });
    };
    view! {
        <label class="button">{label}<input type="file" class="offscreen" on:change=on_change /></label>
        {move || error.get().map(|error| view! { <p class="error" role="alert">"That file was not used: "{error}</p> })}
    }
}

/// A figure under its name.
pub fn stat(name: &'static str, class: &'static str, value: String, detail: String) -> AnyView {
    view! { <div class=class><dt>{name}</dt><dd><b>{value}</b><small>{detail}</small></dd></div> }
        .into_any()
}

/// Short texts, each beside its name.
pub fn facts(facts: Vec<(&'static str, String)>) -> AnyView {
    view! { <dl class="facts">{facts.into_iter().map(|(name, text)| view! { <dt>{name}</dt><dd>{text}</dd> }).collect_view()}</dl> }.into_any()
}

/// Small print that qualifies the figures above it.
pub fn notes(notes: Vec<String>) -> AnyView {
    view! { <ul class="notes">{notes.into_iter().map(|note| view! { <li>{with_code(&note)}</li> }).collect_view()}</ul> }.into_any()
}

/// Shows the parts of a text that are between backticks as code.
pub fn with_code(text: &str) -> Vec<AnyView> {
    let part = |(index, part): (usize, &str)| match index % 2 {
        1 => view! { <code>{part.to_owned()}</code> }.into_any(),
        _ => part.to_owned().into_any(),
    };
    text.split('`').enumerate().map(part).collect()
}
