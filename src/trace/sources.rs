//! The ways in: the paste box, the file pickers and the examples.

use gloo::timers::callback::Timeout;
use js_sys::JsString;
use leptos::{ev, prelude::*, task::spawn_local};
use loopmeter_web::controls::TYPING_PAUSE_MILLISECONDS;
use loopmeter_worker::examples::{EXAMPLES, Example, Group};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ClipboardEvent, Element, InputEvent};

use crate::{
    browser::{MOST_CHARACTERS_IN_A_BOX, dropped_files, pasted_text, reveal},
    sources::{FileButtons, Formats, OwnRuns},
    state::{App, View},
    ui::Select,
};

const GROUPS: [(Group, &str); 4] = [
    (Group::Loop, "Loops"),
    (Group::Lookalike, "Repeats that are fine"),
    (Group::Costly, "Where the money went"),
    (Group::Large, "At scale"),
];

#[component]
pub fn Sources() -> impl IntoView {
    let app = App::get();
    let current = move || app.source.read().example;
    let paste_open = RwSignal::new(!app.pasted.read_untracked().is_empty());
    let pause = StoredValue::new_local(None::<Timeout>);
    let on_input = move |event: ev::Event| {
        app.pasted.set(event_target_value(&event));
        let analyse = move || {
            let text = app.pasted.get_untracked();
            if !text.is_empty() {
                app.open_text(&text.into(), true);
            }
        };
        let is_typed = event
            .dyn_ref::<InputEvent>()
            .is_some_and(|event| event.input_type() != "insertFromPaste");
        pause.set_value(Some(Timeout::new(
            if is_typed {
                TYPING_PAUSE_MILLISECONDS
            } else {
                0
            },
            analyse,
        )));
    };
    let example_button = move |example: Example| {
        let open = move |_| {
            app.open_example(example);
            reveal("load-status");
        };
        view! { <li><button data-example=example.id aria-pressed=move || (current() == Some(example)).to_string() on:click=open>{example.title}</button></li> }
    };
    let groups = GROUPS.map(|(group, heading)| {
        let examples = EXAMPLES
            .into_iter()
            .filter(|example| example.group == group);
        view! { <h3>{heading}</h3><ul>{examples.map(example_button).collect_view()}</ul> }
    });
    let menu = Signal::derive(move || {
        let own = current()
            .is_none()
            .then(|| (String::new(), "Pick an example".to_owned()));
        own.into_iter()
            .chain(EXAMPLES.map(|example| (example.id.to_owned(), example.title.to_owned())))
            .collect()
    });

    view! {
        <div class="side sources" class:open=paste_open>
            <h1>"See where an agent looped, and what it cost"</h1>
            <div class="example-menu">
                <Select
                    label="Example"
                    options=menu
                    chosen=Signal::derive(move || current().map(|example| example.id.to_owned()).unwrap_or_default())
                    on_choose=Callback::new(move |id: String| Example::find(&id).into_iter().for_each(|example| app.open_example(example)))
                />
                <button aria-expanded=move || paste_open.get().to_string() on:click=move |_| paste_open.update(|open| *open = !*open)>"Use your own"</button>
            </div>
            <div class="own">
                <textarea
                    id="trace-text"
                    aria-label="Paste a trace"
                    placeholder="Paste a trace here, or drop files anywhere"
                    rows="4"
                    wrap="off"
                    spellcheck="false"
                    autocomplete="off"
                    prop:value=app.pasted
                    on:input=on_input
                ></textarea>
                <FileButtons />
                <details class="formats">
                    <summary>"Nothing leaves your browser. "<u>"What can it read?"</u></summary>
                    <Formats />
                </details>
            </div>
            <OwnRuns />
            <div class="examples">
                <h2 class="offscreen">"Illustrative examples"</h2>
                {groups}
            </div>
        </div>
    }
}

/// Analyses text that is pasted outside any field, or that is too long for the paste box.
pub fn take_paste(app: App, event: &ClipboardEvent) {
    let Some(text) = pasted_text(event).filter(|text| text.length() > 0) else {
        return take_pasted_files(app, event);
    };
    let field = event
        .target()
        .and_then(|target| target.dyn_into::<Element>().ok())
        .filter(|target| target.matches("input, textarea") == Ok(true));
    let fits = JsString::length(&text) <= MOST_CHARACTERS_IN_A_BOX;
    let is_ours = field.map_or(app.view.get_untracked() == View::Trace, |field| {
        field.id() == "trace-text" && !fits
    });
    if !is_ours {
        return;
    }
    event.prevent_default();
    app.open_text(&JsValue::from(&text), fits);
    if fits {
        let before = std::mem::replace(&mut *app.pasted.write(), text.into());
        if !before.is_empty() {
            let undo = move || {
                app.pasted.set(before.clone());
                app.open_text(&JsValue::from(&before), true);
            };
            app.toast.offer_undo(
                "What you pasted replaced the text in the box.",
                Box::new(undo),
            );
        }
    } else {
        app.toast
            .show("That is too long to show in the box, so it was read as a file.");
    }
}

fn take_pasted_files(app: App, event: &ClipboardEvent) {
    let Some(pasted) = event.clipboard_data().as_ref().map(dropped_files) else {
        return;
    };
    spawn_local(async move {
        let files = pasted.await.unwrap_or_default();
        if files
            .iter()
            .any(|(_, file)| file.type_().starts_with("image/"))
        {
            app.toast
                .show("That is a picture. Paste the trace's text, or choose its file.");
        } else if files.is_empty() {
            app.toast.show("There is no text to paste.");
        } else {
            app.open_files(files);
        }
    });
}
