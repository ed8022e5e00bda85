//! Hands JavaScript's values to the shared binding.

mod store;

use std::sync::Arc;

use loopmeter::binding;
use serde_wasm_bindgen::Deserializer;
use wasm_bindgen::prelude::*;

use crate::store::{StoreAccess, UsersStore};

/// See [`binding::Binding`].
#[wasm_bindgen]
pub struct Binding(binding::Binding);

#[wasm_bindgen]
impl Binding {
    /// An empty binding.
    #[wasm_bindgen(constructor)]
    pub fn new(store: Option<StoreAccess>) -> Self {
        let store = store.map(|access| Arc::new(UsersStore::through(access)) as _);
        Self(binding::Binding::with_store(store))
    }

    /// See [`binding::Binding::copy`].
    pub fn copy(&self) -> Self {
        Self(self.0.copy())
    }

    /// See [`binding::Binding::call`].
    pub fn call(&self, method: &str, argument: JsValue) -> Option<String> {
        self.0.call(method, Deserializer::from(argument))
    }
}

/// See [`binding::analyze`].
#[wasm_bindgen]
pub fn analyze(trace: &[u8], settings: &str) -> String {
    binding::analyze(trace, settings)
}
