//! Undo and redo for a signal. It watches the signal, so no way of changing it can be missed.

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

const MOST_STEPS: usize = 200;

/// The press of a key or pointer that is under way. All that one press changes is undone together.
#[derive(Clone, Copy)]
pub struct Press(StoredValue<Option<f64>>);

impl Press {
    pub fn watch() -> Self {
        let press = StoredValue::new(None);
        for name in [
            "pointerdown",
            "keydown",
            "pointerup",
            "pointercancel",
            "keyup",
        ] {
            let early = EventListenerOptions::run_in_capture_phase();
            EventListener::new_with_options(&window(), name, early, move |event| {
                if !event.dyn_ref().is_some_and(KeyboardEvent::repeat) {
                    press.set_value(name.ends_with("down").then(|| event.time_stamp()));
                }
            })
            .forget();
        }
        Self(press)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Default)]
struct Steps<T> {
    past: Vec<T>,
    present: T,
    future: Vec<T>,
    /// The press that made the present.
    press: Option<f64>,
}

impl<T: Clone + PartialEq> Steps<T> {
    fn record(&mut self, value: T, press: Option<f64>) {
        if value == self.present {
            return;
        }
        let before = std::mem::replace(&mut self.present, value);
        if press.is_none() || press != self.press {
            self.past.push(before);
        }
        self.past
            .drain(..self.past.len().saturating_sub(MOST_STEPS));
        self.future.clear();
        self.press = press;
    }

    fn go(&mut self, direction: Direction) -> Option<T> {
        let (from, to) = match direction {
            Direction::Undo => (&mut self.past, &mut self.future),
            Direction::Redo => (&mut self.future, &mut self.past),
        };
        to.push(std::mem::replace(&mut self.present, from.pop()?));
        self.press = None;
        Some(self.present.clone())
    }
}

pub struct History<T> {
    value: RwSignal<T>,
    steps: RwSignal<Steps<T>>,
}

impl<T> Clone for History<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for History<T> {}

impl<T: Clone + Default + PartialEq + Send + Sync + 'static> History<T> {
    /// It starts from the value that the signal has once the page is set up.
    pub fn of(value: RwSignal<T>, press: Press) -> Self {
        let steps = RwSignal::new(Steps::default());
        Effect::new(move |earlier: Option<()>| match earlier {
            None => steps.write().present = value.get(),
            Some(()) => steps.write().record(value.get(), press.0.get_value()),
        });
        Self { value, steps }
    }

    pub fn can(self, direction: Direction) -> bool {
        let steps = self.steps.read();
        match direction {
            Direction::Undo => !steps.past.is_empty(),
            Direction::Redo => !steps.future.is_empty(),
        }
    }

    pub fn go(self, direction: Direction) {
        if let Some(value) = self.steps.try_update(|steps| steps.go(direction)).flatten() {
            self.value.set(value);
        }
    }

    /// Sets a value that cannot be undone.
    pub fn reset(self, value: T) {
        self.steps.set(Steps {
            present: value.clone(),
            ..Steps::default()
        });
        self.value.set(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_press_is_one_step_and_a_new_change_ends_redo() {
        let mut steps = Steps::default();
        for (value, press) in [(1, Some(1.0)), (2, Some(1.0)), (3, None), (4, None)] {
            steps.record(value, press);
        }
        let undone = Vec::from_iter(std::iter::from_fn(|| steps.go(Direction::Undo)));
        assert_eq!(undone, [3, 2, 0]);
        assert_eq!(steps.go(Direction::Redo), Some(2));
        steps.record(9, None);
        assert_eq!(steps.go(Direction::Redo), None);
        assert_eq!(steps.go(Direction::Undo), Some(2));
    }
}
