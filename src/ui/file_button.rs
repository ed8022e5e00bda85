//! A button that reads a file of settings.

use leptos::{prelude::*, task::spawn_local};

use crate::browser::{MOST_SETTINGS_BYTES, file_text, take_files};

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
