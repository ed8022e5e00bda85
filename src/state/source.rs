//! Loading traces. Pasting, dropping, choosing and the examples all end in [`App::load`].

use std::{rc::Rc, sync::Arc};

use gloo::timers::callback::Timeout;
use js_sys::Array;
use leptos::{prelude::*, task::spawn_local};
use loopmeter_core::format::count;
use loopmeter_import::reading_order;
use loopmeter_web::client::{News, built_file, message};
use loopmeter_worker::{
    Opening, WorkerRequest, decode,
    examples::{Example, OPENING},
    questions::Plan,
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use super::{App, own_files::OwnFiles};
use crate::browser::{NamedFile, as_pairs, fetch_bytes, fetch_text, file_text, reveal, text_file};

/// The worker keeps each step's text, and wasm can address 4 GB.
const MOST_BYTES: f64 = 1.1e9;
/// Traces up to this size are read at once, and leave no memory worth freeing.
const LIGHT_BYTES: f64 = 2e6;
/// About the size of the largest generated example.
const GENERATED_BYTES: f64 = 10e6;
const EXAMPLE_PATIENCE_MILLISECONDS: u32 = 4_000;

/// Where the traces on show came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    pub title: String,
    pub example: Option<Example>,
    bytes: f64,
}

/// The user's files that are not on show, and the run that was chosen in them.
#[derive(Clone)]
pub struct Previous {
    pub files: Rc<OwnFiles>,
    pub(super) run: Option<u32>,
}

impl App {
    pub fn go_back(self) {
        if let Some(previous) = self.previous.try_update(Option::take).flatten() {
            self.reopen(previous);
        }
    }

    /// Analyses pasted text. `is_in_box` says whether the paste box shows it.
    pub fn open_text(self, text: &JsValue, is_in_box: bool) {
        self.open_traces(vec![text_file("Pasted text", text)], is_in_box);
    }

    pub(super) fn open_traces(self, mut files: Vec<NamedFile>, is_pasted: bool) {
        let title = match files.as_slice() {
            [] => {
                return self
                    .toast
                    .show("There are no files in that which could be traces.");
            }
            [(name, _)] => name.clone(),
            files => format!("{} files", count(files.len() as f64)),
        };
        reveal("load-status");
        self.plan.update(Plan::use_new_runs);
        files.sort_unstable_by(|(a, _), (b, _)| (reading_order(a), a).cmp(&(reading_order(b), b)));
        let files = OwnFiles::new(title, &files, is_pasted);
        if files.info.bytes > MOST_BYTES {
            return self.fail(format!(
                "{} is over the page's limit of 1 GB. The command line reads more.",
                files.info.title
            ));
        }
        self.show_own(files, None);
    }

    /// Shows files again, from the browser's copy if the page has been reloaded since.
    pub(super) fn reopen(self, Previous { files, run }: Previous) {
        self.set_aside();
        self.own.set(Some(files.clone()));
        self.run.set(run);
        self.progress.set(Some(0.0));
        let ticket = self.next_load();
        spawn_local(async move {
            let pairs = match files.pairs() {
                None => files.read_copy().await,
                pairs => pairs,
            };
            let text = match pairs.as_ref().filter(|_| files.info.is_pasted) {
                Some(pairs) => file_text(&first_file(pairs)).await,
                None => None,
            };
            if self.loads.get_value() != ticket {
                return;
            }
            if pairs.is_some() {
                text.into_iter().for_each(|text| self.pasted.set(text));
                return self.show_own(files, run);
            }
            let cause = if files.info.is_too_large() {
                "which is too large for the browser to keep"
            } else {
                "which the browser did not keep"
            };
            self.fail(format!(
                "You had loaded {}, {cause}. Load it again to carry on.",
                files.info.describe()
            ));
            self.own.set(Some(files));
            self.data.notify();
        });
    }

    fn show_own(self, files: Rc<OwnFiles>, run: Option<u32>) {
        let source = Source {
            title: files.info.title.clone(),
            example: None,
            bytes: files.info.bytes,
        };
        self.load(source, &files.pairs().unwrap_or_default(), None);
        self.displaced.set_value(None);
        self.own.set(Some(files));
        self.run.set(run);
    }

    /// Shows a view's own example in place of another, which comes back when the user leaves,
    /// unless they leave by opening one of its runs.
    pub fn show_stand_in(self, example: Example) {
        let shown = self.source.read_untracked().example;
        if shown.is_some_and(|shown| shown != example) && self.own.read_untracked().is_none() {
            let displaced = self.displaced.get_value().or(shown);
            self.open_example(example);
            self.displaced.set_value(displaced);
        }
    }

    pub(super) fn end_stand_in(self) {
        let displaced = self.displaced.write_value().take();
        if let Some(example) = displaced.filter(|_| self.run.get_untracked().is_none()) {
            self.progress.set(Some(0.0));
            self.open_example(example);
        }
    }

    pub fn open_example(self, example: Example) {
        self.displaced.set_value(None);
        let source = Source {
            title: example.title.to_owned(),
            example: Some(example),
            bytes: example.generated.map_or(0.0, |_| GENERATED_BYTES),
        };
        if let Some(generated) = example.generated {
            return self.load(source, &message(&WorkerRequest::Generate(generated)), None);
        }
        let ticket = self.next_load();
        spawn_local(async move {
            let _timer = Timeout::new(EXAMPLE_PATIENCE_MILLISECONDS, move || {
                if self.loads.get_value() == ticket {
                    self.progress.set(None);
                    self.failure.set(Some(format!(
                        "The example “{}” has not arrived. Check the connection, or pick another.",
                        example.title
                    )));
                }
            });
            let fetched = if example == OPENING {
                let opening = fetch_bytes(&built_file("opening.bin"))
                    .await
                    .map(|bytes| decode::<Opening>(&bytes));
                opening.map(|opening| (opening.trace.clone(), Some(opening)))
            } else {
                fetch_text(&format!("examples/{}.jsonl", example.id))
                    .await
                    .map(|text| (text, None))
            };
            match fetched {
                _ if self.loads.get_value() != ticket => {}
                Ok((text, opening)) => {
                    let pairs = as_pairs(&[text_file(example.id, &text.into())]);
                    self.load(source, &pairs, opening)
                }
                Err(cause) => self.fail(format!("The example did not load: {cause}.")),
            }
        });
    }

    pub fn cancel(self) {
        self.fail("Reading was cancelled.".to_owned());
        self.data.notify();
    }

    pub fn fail(self, message: String) {
        self.set_aside();
        self.client().discard_worker();
        self.source.set(Source::default());
        self.overview.set(Some(Arc::default()));
        self.inspecting.set(None);
        self.progress.set(None);
        self.failure.set(Some(message));
    }

    pub(super) fn hear(self, news: News) {
        match news {
            // The worker also reads the opening example, whose result is already on show.
            News::Progress(share) => self
                .progress
                .update(|progress| *progress = progress.and(Some(share))),
            News::Crashed(cause) => self.fail(format!(
                "The analysis stopped: {cause}. You can try again, or use the command line."
            )),
        }
    }

    fn load(self, source: Source, traces: &JsValue, opening: Option<Opening>) {
        self.set_aside();
        // A worker that has run is quicker than a new one, but it cannot be interrupted, and wasm memory never shrinks.
        let held = self.source.read_untracked().bytes;
        let is_reading = self.progress.get_untracked().is_some();
        if held > LIGHT_BYTES && (is_reading || held > source.bytes) {
            self.client().discard_worker();
        }
        self.client().load(traces, opening);
        self.source.set(source);
        self.run.set(None);
        self.inspecting.set(None);
        self.failure.set(None);
        self.progress.set(Some(0.0));
        self.data.notify();
    }

    /// Keeps the way back to the user's traces, and overtakes any load that is under way.
    fn set_aside(self) {
        self.next_load();
        let files = self.own.try_update(Option::take).flatten();
        let has_runs = untrack(|| self.runs() > 0 && self.progress.get().is_none());
        if let Some(files) = files.filter(|_| has_runs) {
            let run = self.run.get_untracked();
            self.previous.set(Some(Previous { files, run }));
        }
    }

    fn next_load(self) -> u32 {
        self.loads.update_value(|loads| *loads += 1);
        self.loads.get_value()
    }
}

fn first_file(pairs: &JsValue) -> File {
    Array::from(&Array::from(pairs).get(0))
        .get(1)
        .unchecked_into()
}
