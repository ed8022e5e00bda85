//! Undo and Redo, beside what they change.

use leptos::prelude::*;

use crate::state::{Direction, History};

/// `what` completes the buttons' names, as in "Undo policy change".
pub fn undo_buttons<T>(history: History<T>, what: &'static str) -> AnyView
where
    T: Clone + Default + PartialEq + Send + Sync + 'static,
{
    // A button that is truly disabled would drop the focus.
    let button = move |direction, label: String, name: Option<String>| {
        view! { <button class="quiet" aria-label=name aria-disabled=move || (!history.can(direction)).to_string() on:click=move |_| history.go(direction)>{label}</button> }
    };
    view! {
        <span class="undo" class:unused=move || !history.can(Direction::Undo) && !history.can(Direction::Redo)>
            {button(Direction::Undo, format!("Undo {what}"), None)}
            {button(Direction::Redo, "Redo".to_owned(), Some(format!("Redo {what}")))}
        </span>
    }
    .into_any()
}
