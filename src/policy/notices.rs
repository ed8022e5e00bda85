//! Notices for when the results on show are not what the policy would lead one to expect.

use leptos::prelude::*;
use loopmeter_worker::questions::GetUnusedTaskTypes;

use crate::{browser::focus_soon, state::App};

/// Says that the run is shown under a value from Tune that the policy does not have.
#[component]
pub fn TrialNotice() -> impl IntoView {
    let app = App::get();
    let end = move |adopts: bool| {
        let trial = app.trial_policy.try_update(Option::take).flatten();
        if let Some(trial) = trial.filter(|_| adopts) {
            app.policy.set(trial.policy);
        }
        focus_soon("#verdict");
    };
    move || {
        let label = app.trial_policy.get()?.label;
        Some(view! {
            <div class="notice buttons" id="trial">
                <p>"You are trying "<b>{label}</b>". Your policy is unchanged."</p>
                <button on:click=move |_| end(true)>"Use this value"</button>
                <button on:click=move |_| end(false)>"Show with my policy"</button>
            </div>
        })
    }
}

/// Names the policy's task types that no loaded run has.
#[component]
pub fn UnusedTaskTypes() -> impl IntoView {
    let app = App::get();
    let answer = app.ask(|| Some(GetUnusedTaskTypes));
    let unused = Memo::new(move |_| answer.get().filter(|unused| !unused.names.is_empty()));
    let use_folders = move |_| {
        app.types_by_folder.set(true);
        focus_soon("#tune-verdict, #verdict");
    };
    move || {
        let unused = unused.get()?;
        Some(view! {
            <div class="notice buttons" id="unused-task-types">
                <p>"No loaded run has the task type “"{unused.names.join("” or “")}"”, so that part of the policy does nothing."</p>
                <button hidden=!unused.are_folders on:click=use_folders>"Use folder names as task types"</button>
            </div>
        })
    }
}
