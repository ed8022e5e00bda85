//! From "it looped" to what happened, what it damaged and what to change.
//! A section appears only when the trace gives it something to say.

mod agents;
mod design;
mod drawing;
mod incident;
mod monitor;
mod safety;

use std::sync::Arc;

use leptos::prelude::*;
use loopmeter_worker::questions::{Diagnose, Diagnosis};

pub use self::{
    agents::AgentsCard, design::GraphChecker, incident::IncidentPanel, safety::SafetyPanel,
};
use crate::state::App;

/// The worker's latest diagnosis of the run on show.
#[derive(Clone, Copy)]
pub struct Diagnosed(Memo<Arc<Diagnosis>>);

impl Diagnosed {
    pub fn provide() {
        let answer = App::get().ask_at_rest(|| Some(Diagnose));
        provide_context(Self(Memo::new(move |_| {
            Arc::new(answer.get().unwrap_or_default())
        })));
    }

    fn get() -> Memo<Arc<Diagnosis>> {
        expect_context::<Self>().0
    }
}
