//! The incident report, previewed before it is copied.

use leptos::prelude::*;
use loopmeter_core::Policy;
use loopmeter_review::Privacy;
use loopmeter_worker::questions::{WriteIncident, WrittenIncident};

use super::Diagnosed;
use crate::{
    browser::download,
    state::App,
    ui::{Panel, Segmented, lazy},
};

const PRIVACY: [(Privacy, &str); 3] = [
    (Privacy::Redacted, "Redacted"),
    (Privacy::NoText, "No trace text"),
    (Privacy::Quoted, "Quote the trace"),
];

#[component]
pub fn IncidentPanel() -> impl IntoView {
    let diagnosis = Diagnosed::get();
    let summary = move || {
        diagnosis
            .read()
            .has_incident
            .then(|| "The timeline, the damage and a tighter policy, to hand to others.".to_owned())
    };
    view! { <Panel id="incident" title="Incident report" summary=Signal::derive(summary) body=|| lazy!(review, Writer) /> }
}

#[component]
fn Writer() -> impl IntoView {
    let app = App::get();
    let privacy = RwSignal::new(0);
    // Each run's report starts redacted.
    Effect::new(move || {
        app.source.track();
        app.run.track();
        privacy.set(0);
    });
    let answer = app.ask_at_rest(move || Some(WriteIncident(PRIVACY[privacy.get()].0)));
    // The answer lags behind the choice, and a report in another mode must be neither shown nor saved.
    let report = Memo::new(move |_| {
        let chosen = PRIVACY[privacy.get()].0;
        answer
            .get()
            .flatten()
            .filter(|report| report.privacy == chosen)
    });
    let is_waiting = move || report.read().is_none();
    let text =
        move |part: fn(WrittenIncident) -> String| report.get().map(part).unwrap_or_default();
    let tightened = move || answer.get().flatten()?.tightened;
    let tighten = move |_| {
        if let Some(policy) =
            untrack(tightened).and_then(|tightened| Policy::from_json(&tightened.policy?).ok())
        {
            app.policy.set(policy);
            app.toast
                .show("The tighter policy is in use. Try it on good runs under Tune.");
        }
    };
    view! {
        <p>
            <span class="badge bad" hidden=move || !answer.get().flatten().is_some_and(|incident| incident.escalate)>"Escalate"</span>
            " "{move || answer.get().flatten().map(|incident| incident.damage)}
        </p>
        <div class="dial" hidden=move || tightened().is_none()>
            <p>{move || tightened().map(|tightened| tightened.summary)}</p>
            <button on:click=tighten>"Use the tighter policy"</button>
        </div>
        <Segmented
            label="How much trace text"
            options=PRIVACY.map(|(_, label)| label).into()
            chosen=Signal::derive(move || Some(privacy.get()))
            on_choose=Callback::new(move |index| privacy.set(index))
        />
        <p aria-live="polite" class=move || if PRIVACY[privacy.get()].0.quotes() { "error" } else { "hint" }>{move || text(|incident| incident.privacy_note)}</p>
        <pre class="code wrapped" id="incident-preview" tabindex="0" aria-busy=move || is_waiting().to_string()>{move || text(|incident| incident.markdown)}</pre>
        <div class="buttons">
            <button class="primary" disabled=is_waiting on:click=move |_| app.toast.copy(&text(|incident| incident.markdown), "Report copied, as previewed.")>"Copy report"</button>
            <button disabled=is_waiting on:click=move |_| download("incident.md", "text/markdown", &text(|incident| incident.markdown))>"Download Markdown"</button>
            <button disabled=is_waiting on:click=move |_| download("incident.json", "application/json", &text(|incident| incident.json))>"Download JSON"</button>
        </div>
    }
}
