//! Undo and Redo, beside what they change.

use leptos::prelude::*;

use crate::state::{Direction, History};

/// `what` completes the buttons' names, as in "Undo policy change".
pub fn undo_buttons<T>(history: History<T>, what: &'static str) -> AnyView
where
    T: Clone + Default + PartialEq + Send + Sync + 'static,
{
    // A button that is truly disabled would drop the focus.
    let button = move |direction, verb: &'static str| {
        view! { <button class="quiet" aria-label=format!("{verb} {what}") aria-disabled=move || (!history.can(direction)).to_string() on:click=move |_| history.go(direction)>{verb}{(direction == Direction::Undo).then(|| view! { <span>" "{what}</span> })}</button> }
    };
    view! {
        <span class="undo" class:unused=move || !history.can(Direction::Undo) && !history.can(Direction::Redo)>
            {button(Direction::Undo, "Undo")}
            {button(Direction::Redo, "Redo")}
        </span>
    }
    .into_any()
}
