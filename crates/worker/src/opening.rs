//! The answers for the first views of the page and the widget, worked out by the real engine when the site is built.
//!
//! With them the page shows its opening example before the worker, its largest part, has been
//! fetched. They are used only while they are exactly what the worker would say.

use std::collections::BTreeSet;

use loopmeter_core::{Policy, Timestamp};
use loopmeter_cost::Overrides;
use loopmeter_report::{Keep, Traces, Verdict};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh32::xxh32;

use crate::{
    Session, Settings, WorkerRequest, decode, encode,
    examples::OPENING,
    questions::{
        AnyQuestion, Diagnose, GetOutline, GetOverview, GetPrices, GetRows, Outline, Overview,
        Plan, Question,
    },
};

/// The opening example, and what the page first asks about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    /// The example's trace.
    pub trace: String,
    catalog_hash: u32,
    /// Outside these dates, other prices or retirements are in force.
    holds: (Timestamp, Timestamp),
    /// Each encoded request, with its encoded answer.
    answers: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Opening {
    /// Analyses the trace at this catalog's prices.
    pub fn record(trace: String, catalog: &str, today: Timestamp) -> Self {
        let mut session = session_of(OPENING.id, &trace, catalog, today);
        let answers = first_answers(&mut session);
        let changes = change_dates(&session);
        let from = changes
            .range(..=today)
            .next_back()
            .copied()
            .unwrap_or_default();
        let until = changes
            .into_iter()
            .filter(|&date| date > today)
            .find(|&date| {
                session.handle(WorkerRequest::Catalog(Ok(catalog.to_owned()), date));
                first_answers(&mut session) != answers
            });
        Self {
            trace,
            catalog_hash: xxh32(catalog.as_bytes(), 0),
            holds: (from, until.unwrap_or(Timestamp(i64::MAX))),
            answers,
        }
    }

    /// Whether the answers are right for this catalog on this day.
    pub fn holds_for(&self, catalog: &str, today: Timestamp) -> bool {
        xxh32(catalog.as_bytes(), 0) == self.catalog_hash
            && (self.holds.0..self.holds.1).contains(&today)
    }

    /// The verdict on the example.
    pub fn verdict(&self) -> Option<Verdict> {
        let overview: Overview = decode(&self.answers.first()?.1);
        Some(overview.shown?.report.verdict)
    }

    /// The answer to an encoded request, if it is one of the first.
    pub fn answer(&self, request: &[u8]) -> Option<&[u8]> {
        self.answers
            .iter()
            .find(|(asked, _)| asked == request)
            .map(|(_, answer)| answer.as_slice())
    }
}

/// What the widget draws of an example, at this catalog's prices.
pub fn record_outline(
    id: &str,
    trace: &str,
    catalog: &str,
    today: Timestamp,
) -> Result<Outline, Vec<String>> {
    let mut session = session_of(id, trace, catalog, today);
    session.configure(first_settings());
    GetOutline.answer(&mut session)
}

fn session_of(id: &str, trace: &str, catalog: &str, today: Timestamp) -> Session {
    let mut session = Session::default();
    session.load(Traces::read(id, &mut trace.as_bytes(), Keep::Text));
    session.handle(WorkerRequest::Catalog(Ok(catalog.to_owned()), today));
    session
}

fn first_settings() -> Settings {
    Settings {
        policy: Policy::default().to_json(),
        overrides: Overrides::default().to_json(),
        ..Settings::default()
    }
}

fn first_answers(session: &mut Session) -> Vec<(Vec<u8>, Vec<u8>)> {
    let settings = first_settings();
    let questions: [AnyQuestion; 5] = [
        GetOverview.into(),
        GetPrices.into(),
        GetRows::default().into(),
        Plan::default().for_loaded_runs().into(),
        Diagnose.into(),
    ];
    let requests = questions
        .into_iter()
        .map(|question| WorkerRequest::Ask(settings.clone(), question));
    requests
        .map(|request| (encode(&request), session.handle(request)))
        .collect()
}

fn change_dates(session: &Session) -> BTreeSet<Timestamp> {
    let days = session.listed.models().iter().flat_map(|model| {
        model
            .prices
            .iter()
            .filter_map(|rate| rate.from)
            .chain(model.variants.iter().filter_map(|variant| variant.from))
            .chain(model.retires)
    });
    days.filter_map(|day| Timestamp::parse(&day.to_string()))
        .collect()
}
