//! Loading traces. Pasting, dropping, choosing and the examples all end in [`App::load`].

use std::sync::Arc;

use js_sys::Array;
use leptos::{prelude::*, task::spawn_local};
use loopmeter_cost::format::count;
use loopmeter_import::reading_order;
use loopmeter_worker::{
    Opening, Request, decode,
    examples::{Example, OPENING},
};
use wasm_bindgen::JsValue;

use super::{
    App,
    client::{News, built_file, message},
};
use crate::browser::{NamedFile, fetch_bytes, fetch_text, reveal, text_file};

/// The worker keeps each step's text, and wasm can address 4 GB.
const MOST_BYTES: f64 = 1.1e9;
/// Wasm memory never shrinks, so a worker that has held more than this is replaced.
const LIGHT_BYTES: f64 = 2e6;

/// Where the traces on show came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    pub title: String,
    pub example: Option<Example>,
    is_heavy: bool,
}

/// Traces that were replaced, with the work done on them. Files are held by reference.
#[derive(Clone)]
pub struct Previous {
    pub source: Source,
    traces: JsValue,
    run: Option<u32>,
    marks: Vec<(u32, bool)>,
}

impl App {
    pub fn go_back(self) {
        if let Some(previous) = self.previous.try_update(Option::take).flatten() {
            self.load(previous.source, &previous.traces, None);
            self.run.set(previous.run);
            self.marks.set(previous.marks);
        }
    }

    pub fn open_text(self, text: &JsValue) {
        self.open_files(vec![text_file("Pasted text", text)]);
    }

    pub fn open_files(self, files: Vec<NamedFile>) {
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
        // A rate that was assumed for other runs must not overrule what these measure.
        self.plan.update(|plan| plan.loop_rate = None);
        self.load_files(
            Source {
                title,
                ..Source::default()
            },
            files,
            None,
        );
    }

    pub fn open_example(self, example: Example) {
        let source = Source {
            title: example.title.to_owned(),
            example: Some(example),
            is_heavy: true,
        };
        if let Some(generated) = example.generated {
            return self.load(source, &message(&Request::Generate(generated)), None);
        }
        let ticket = self.next_load();
        spawn_local(async move {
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
                    self.load_files(source, vec![text_file(example.id, &text.into())], opening)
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

    fn load_files(self, source: Source, mut files: Vec<NamedFile>, opening: Option<Opening>) {
        let bytes: f64 = files.iter().map(|(_, file)| file.size()).sum();
        if bytes > MOST_BYTES {
            return self.fail(format!(
                "{} is over the page's limit of 1 GB. The command line reads any size.",
                source.title
            ));
        }
        files.sort_unstable_by(|(a, _), (b, _)| (reading_order(a), a).cmp(&(reading_order(b), b)));
        let pairs: Array = files
            .iter()
            .map(|(name, file)| Array::of2(&name.into(), file))
            .collect();
        self.load(
            Source {
                is_heavy: bytes > LIGHT_BYTES,
                ..source
            },
            &pairs,
            opening,
        );
    }

    fn load(self, source: Source, traces: &JsValue, opening: Option<Opening>) {
        self.set_aside();
        self.traces.set_value(traces.clone());
        if self.source.read_untracked().is_heavy {
            self.client().discard_worker();
        }
        self.client().load(traces, opening);
        self.source.set(source);
        self.run.set(None);
        self.marks.set(Vec::new());
        self.inspecting.set(None);
        self.failure.set(None);
        self.progress.set(Some(0.0));
        self.data.notify();
    }

    /// Keeps the way back to the user's traces, and overtakes any load that is under way.
    fn set_aside(self) {
        self.next_load();
        let source = self.source.get_untracked();
        if source.example.is_none() && untrack(|| self.runs() > 0 && self.progress.get().is_none())
        {
            self.previous.set(Some(Previous {
                source,
                traces: self.traces.get_value(),
                run: self.run.get_untracked(),
                marks: self.marks.get_untracked(),
            }));
        }
    }

    fn next_load(self) -> u32 {
        self.loads.update_value(|loads| *loads += 1);
        self.loads.get_value()
    }
}
