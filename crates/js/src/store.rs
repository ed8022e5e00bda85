//! The user's own store of effects, which `lib/store.js` reaches for the call that is under way.

use std::{cell::OnceCell, io};

use loopmeter::EffectStore;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type StoreAccess;

    #[wasm_bindgen(method, catch)]
    fn get(this: &StoreAccess, key: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn set(this: &StoreAccess, key: &str, new: &str, old: Option<String>) -> Result<bool, JsValue>;

    #[wasm_bindgen(method, getter)]
    fn process(this: &StoreAccess) -> String;
}

const TRIES: usize = 16;

thread_local! {
    /// A guard may be sent between threads, and so cannot hold a JavaScript value itself.
    static ACCESS: OnceCell<StoreAccess> = const { OnceCell::new() };
}

pub struct UsersStore;

impl UsersStore {
    pub fn through(access: StoreAccess) -> Self {
        ACCESS.with(|cell| drop(cell.set(access)));
        Self
    }
}

fn with_access<T>(act: impl FnOnce(&StoreAccess) -> Result<T, JsValue>) -> io::Result<T> {
    ACCESS
        .with(|cell| act(cell.get().ok_or(JsValue::NULL)?))
        .map_err(|error| io::Error::other(error.as_string().unwrap_or_default()))
}

impl EffectStore for UsersStore {
    fn update(
        &self,
        key: &str,
        change: &mut dyn FnMut(Option<&str>) -> Option<String>,
    ) -> io::Result<()> {
        for _ in 0..TRIES {
            let is_written = with_access(|store| {
                let old = store.get(key)?;
                change(old.as_deref()).map_or(Ok(true), |new| store.set(key, &new, old))
            });
            if is_written? {
                return Ok(());
            }
        }
        Err(io::Error::other("`set` kept returning false"))
    }

    fn process(&self) -> io::Result<String> {
        with_access(|store| Ok(store.process()))
    }

    /// Nothing tells whether another process still runs, so the outcome of its calls counts as unknown.
    fn is_running(&self, process: &str) -> bool {
        self.process().is_ok_and(|own| own == process)
    }
}
