//! Asks the worker's session what the page asks, without a browser.

mod examples;
mod monthly;
mod opening;
mod spend;
mod steps;
mod tuning;

use loopmeter_core::{Policy, Timestamp};
use loopmeter_report::{Keep, Traces};
use loopmeter_worker::{
    Session, Settings, WorkerRequest, decode, encode,
    examples::Example,
    questions::{GetOverview, Question, Shown},
};

const CATALOG: &str = include_str!("../../../../model-catalog.json");
/// 2027-01-01.
const TODAY: Timestamp = Timestamp(1_798_761_600_000);

fn stored(id: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../assets/examples/{id}.jsonl",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// A session as the page drives it, with every message encoded and decoded on the way.
struct Page {
    session: Session,
    settings: Settings,
}

impl Page {
    fn open(id: &str) -> Self {
        let mut session = Session::default();
        session.handle(WorkerRequest::Catalog(Ok(CATALOG.to_owned()), TODAY));
        session.load(match Example::find(id).unwrap().generated {
            Some(generated) => generated.traces(),
            None => Traces::read(id, &mut stored(id).as_bytes(), Keep::Text),
        });
        Self {
            session,
            settings: Settings {
                policy: Policy::default().to_json(),
                ..Settings::default()
            },
        }
    }

    fn ask<Q: Question>(&mut self, question: Q) -> Q::Answer {
        let request = encode(&WorkerRequest::Ask(self.settings.clone(), question.into()));
        decode(&self.session.handle(decode(&request)))
    }

    fn shown(&mut self) -> Shown {
        self.ask(GetOverview).shown.unwrap()
    }
}
