//! The policy as a file.

use leptos::prelude::*;
use loopmeter_core::Policy;

use crate::{browser::download, state::App, ui::FileButton};

/// With the preset's values spelled out, so that the file decides the same in a later release.
pub fn download_policy(policy: &Policy) {
    download(
        "policy.json",
        "application/json",
        &policy.pinned().to_json(),
    );
}

#[component]
pub fn PolicyFile() -> impl IntoView {
    let app = App::get();
    let error = RwSignal::new(None);
    let load = move |text: String| {
        let policy = Policy::from_json(&text);
        error.set(policy.as_ref().err().map(ToString::to_string));
        if let Ok(policy) = policy {
            app.load_policy(policy);
        }
    };
    view! {
        <div class="buttons policy-file">
            <button on:click=move |_| download_policy(&app.policy.read_untracked())>"Download policy"</button>
            <button on:click=move |_| app.toast.copy(&app.policy.read_untracked().pinned().to_json(), "Policy copied.")>"Copy policy"</button>
            <button on:click=move |_| app.policy.set(Policy::default())>"Reset"</button>
            <FileButton label="Load a policy" error=error on_text=Callback::new(load) />
        </div>
    }
}
