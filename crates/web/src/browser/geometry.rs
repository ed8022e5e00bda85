//! Sizes and positions of elements.

use leptos::{html::Div, prelude::*};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, MouseEvent, ResizeObserver, ScrollIntoViewOptions, ScrollLogicalPosition};

/// A reference to put on an element, and that element's width whenever it is laid out.
pub fn use_width() -> (NodeRef<Div>, Signal<Option<f64>>) {
    let node = NodeRef::new();
    let width = RwSignal::new(None);
    on_resize(
        node,
        Box::new(move |element| {
            let now = Some(f64::from(element.client_width())).filter(|&width| width > 0.0);
            if width
                .try_get_untracked()
                .is_some_and(|before| before != now)
            {
                width.set(now);
            }
        }),
    );
    (node, width.into())
}

/// Calls back when the element is first laid out and whenever its size changes.
fn on_resize(node: NodeRef<Div>, callback: Box<dyn Fn(&Element)>) {
    let resized = Closure::<dyn Fn()>::new(move || {
        node.try_get_untracked()
            .flatten()
            .iter()
            .for_each(|element| callback(element))
    });
    let Ok(observer) = ResizeObserver::new(resized.as_ref().unchecked_ref()) else {
        return;
    };
    let held = StoredValue::new_local((observer, resized));
    Effect::new(move || {
        node.get()
            .iter()
            .for_each(|element| held.read_value().0.observe(element))
    });
    on_cleanup(move || held.read_value().0.disconnect());
}

/// Where the pointer is, within the element whose handler is running.
pub fn pointer_position(event: &MouseEvent) -> (f64, f64) {
    let Some(target) = event.current_target() else {
        return (0.0, 0.0);
    };
    let bounds = target
        .unchecked_into::<Element>()
        .get_bounding_client_rect();
    (
        f64::from(event.client_x()) - bounds.left(),
        f64::from(event.client_y()) - bounds.top(),
    )
}

/// How far across that element the pointer is, from 0 to 1.
pub fn share_across(event: &MouseEvent) -> f64 {
    let width = (event.current_target()).map_or(1, |target| {
        target.unchecked_into::<Element>().client_width()
    });
    pointer_position(event).0 / f64::from(width.max(1))
}

/// Scrolls just far enough to show the element with this id.
pub fn reveal(id: &str) {
    if let Some(element) = document().get_element_by_id(id) {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        element.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

/// Scrolls the element with this id to the top of the window.
pub fn scroll_to(id: &str) {
    if let Some(element) = document().get_element_by_id(id) {
        element.scroll_into_view();
    }
}

/// How far down the window the element with this id is.
pub fn top_of(id: &str) -> f64 {
    let element = document().get_element_by_id(id);
    element.map_or(0.0, |element| element.get_bounding_client_rect().top())
}

/// Focuses the element with this id, and scrolls it to this far down the window.
pub fn hold_in_place(id: &str, top: f64) {
    if let Some(element) = document().get_element_by_id(id) {
        let _ = element.unchecked_ref::<web_sys::HtmlElement>().focus();
        window().scroll_by_with_x_and_y(0.0, top_of(id) - top);
    }
}

/// A share from 0 to 1, as a length in a style.
pub fn css_percent(share: f64) -> String {
    format!("{}%", (share * 1e4).round() / 1e2)
}
