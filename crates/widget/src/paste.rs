//! Analysing a trace that the reader pastes. Nothing else in the widget needs the worker.

use std::{rc::Rc, sync::Arc};

use gloo::timers::callback::Timeout;
use leptos::{ev, prelude::*, task::spawn_local};
use loopmeter_web::{
    browser::{
        CATALOG_PATH, MOST_CHARACTERS_IN_A_BOX, as_pairs, fetch_text, focus_soon, pasted_text,
        text_file, today,
    },
    client::{Client, News, OnAnswer},
    controls::TYPING_PAUSE_MILLISECONDS,
    controls::notes,
};
use loopmeter_worker::{
    Settings, WorkerRequest, decode,
    questions::{GetOutline, Question},
};
use wasm_bindgen::JsValue;

use crate::state::{Pasted, Widget};

const MOST_PROBLEMS: usize = 3;

#[derive(Clone, PartialEq)]
enum Progress {
    Waiting,
    Reading,
    Failed(&'static str, Vec<String>),
}

#[component]
pub fn PasteBox() -> impl IntoView {
    let widget = Widget::get();
    let progress = RwSignal::new(Progress::Waiting);
    let client = StoredValue::new_local(Rc::<Client>::default());
    client.read_value().start(Box::new(move |news| {
        if let News::Crashed(cause) = news {
            let advice =
                format!("The analysis stopped: {cause}. Check the connection, and paste again.");
            progress.try_set(Progress::Failed(
                "That could not be analysed.",
                vec![advice],
            ));
        }
    }));
    on_cleanup(move || client.read_value().discard_worker());
    let waiting = client.get_value();
    spawn_local(async move { waiting.set_catalog(fetch_text(CATALOG_PATH).await, today()) });
    let analyse = move |text: &JsValue| {
        let file = text_file("Pasted text", text);
        client
            .get_value()
            .load(&as_pairs(std::slice::from_ref(&file)), None);
        progress.set(Progress::Reading);
        let on_answer: OnAnswer =
            Rc::new(
                move |bytes| match decode::<<GetOutline as Question>::Answer>(bytes) {
                    Ok(outline) => {
                        widget.show(Some(Pasted {
                            file: file.1.clone(),
                            outline: Arc::new(outline),
                        }));
                        focus_soon("h1");
                    }
                    Err(mut problems) => {
                        problems.truncate(MOST_PROBLEMS);
                        progress.set(Progress::Failed(
                            "That could not be read as a trace.",
                            problems,
                        ));
                    }
                },
            );
        let settings = Settings {
            policy: "{}".to_owned(),
            ..Settings::default()
        };
        client
            .get_value()
            .ask(&WorkerRequest::Ask(settings, GetOutline.into()), &on_answer);
    };
    let pause = StoredValue::new_local(None::<Timeout>);
    let on_input = move |event| {
        let text = event_target_value(&event);
        progress.set(Progress::Waiting);
        let has_text = !text.trim().is_empty();
        let later = || Timeout::new(TYPING_PAUSE_MILLISECONDS, move || analyse(&text.into()));
        pause.set_value(has_text.then(later));
    };
    let on_paste = move |event: ev::ClipboardEvent| {
        if let Some(text) =
            pasted_text(&event).filter(|text| text.length() > MOST_CHARACTERS_IN_A_BOX)
        {
            event.prevent_default();
            analyse(&text);
        }
    };
    let status = move || match progress.get() {
        Progress::Waiting => ().into_any(),
        Progress::Reading => view! { <p class="hint">"Reading…"</p> }.into_any(),
        Progress::Failed(heading, causes) => {
            view! { <div class="notice" role="alert">{heading}{notes(causes)}</div> }.into_any()
        }
    };
    let cancel = move |_| {
        widget.is_pasting.set(false);
        focus_soon("select");
    };
    focus_soon("textarea");
    view! {
        <header>
            <h1>"Paste a trace of your own"</h1>
            <p>"It is read in this browser. Neither this site nor anyone else receives it."</p>
        </header>
        <textarea
            aria-label="Paste a trace"
            placeholder="A Claude Code or Codex log, a list of OpenAI or Anthropic messages, OpenTelemetry spans, and more"
            spellcheck="false"
            on:input=on_input
            on:paste=on_paste
        ></textarea>
        <div aria-live="polite">{status}</div>
        <div class="actions"><button on:click=cancel>"Cancel"</button></div>
    }
}
