//! A modal dialog, whose contents exist only while it is open.

use leptos::{ev, html, prelude::*};
use web_sys::Element;

#[component]
pub fn Dialog(
    id: &'static str,
    label: &'static str,
    is_open: Signal<bool>,
    on_close: Callback<()>,
    body: fn() -> AnyView,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let is_open = Memo::new(move |_| is_open.get());
    Effect::new(move || match dialog.get() {
        Some(dialog) if is_open.get() => drop(dialog.show_modal()),
        Some(dialog) => dialog.close(),
        None => {}
    });
    let on_backdrop = move |event: ev::MouseEvent| {
        if event_target::<Element>(&event).id() == id {
            on_close.run(());
        }
    };
    view! {
        <dialog id=id aria-label=label node_ref=dialog on:close=move |_: ev::Event| on_close.run(()) on:click=on_backdrop>
            {move || is_open.get().then(|| untrack(body))}
        </dialog>
    }
}
