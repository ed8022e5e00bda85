//! Traces made of spans, whichever platform exported them.
//!
//! A format reduces each span as it arrives. Spans come in any order and from any file, so steps
//! are made only at the end: `lone` gathers traces of one call, `tree` decides which spans are
//! calls, and `steps` joins them up.

mod attributes;
pub mod conventions;
mod lone;
mod prompt;
mod span;
mod steps;
mod tree;

use std::marker::PhantomData;

pub use attributes::Attributes;
pub use prompt::Prompt;
pub use span::{Activity, Span};

use foldhash::HashMap;
use loopmeter_core::json::{Json, Time};

use crate::output::{Output, RunId};
use crate::reader::Reader;

/// The positions of some keys, in the keys' order. Equal keys stay as they were.
pub fn sorted(keys: impl Iterator<Item = (i64, i64)>) -> Vec<usize> {
    let mut keyed: Vec<_> = keys.zip(0..).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, at)| at).collect()
}

/// A format whose records are spans.
pub trait SpanFormat {
    fn read(record: Json, traces: &mut SpanTraces, out: &mut Output);
}

/// The reader of such a format.
pub struct Spans<F>(SpanTraces, PhantomData<F>);

impl<F> Default for Spans<F> {
    fn default() -> Self {
        Self(SpanTraces::default(), PhantomData)
    }
}

impl<F: SpanFormat> Reader for Spans<F> {
    fn record(&mut self, record: Json, out: &mut Output) {
        F::read(record, &mut self.0, out);
    }

    fn finish(&mut self, out: &mut Output) {
        std::mem::take(&mut self.0).finish(out);
    }
}

#[derive(Default)]
pub struct SpanTraces {
    traces: Vec<(RunId, Vec<Span>)>,
    by_id: HashMap<String, usize>,
    /// The trace and position of the latest span with each id.
    places: HashMap<String, (usize, usize)>,
}

impl SpanTraces {
    /// Adds a span, or fills in one that has been seen before.
    pub fn add(&mut self, trace: Option<String>, span: Span, out: &mut Output) {
        out.found_steps = true;
        out.count_if_unreadable(span.start);
        let seen = self.places.get(&span.id).copied();
        let index = match seen.filter(|_| trace.is_none() && span.start == Time::Missing) {
            Some((index, _)) => index,
            None => *self
                .by_id
                .entry(trace.as_deref().unwrap_or(out.file).to_owned())
                .or_insert_with(|| {
                    self.traces.push((out.open(span.format, trace), Vec::new()));
                    self.traces.len() - 1
                }),
        };
        let (run, spans) = &mut self.traces[index];
        out.resume(*run);
        match seen {
            Some((trace, at)) if trace == index => spans[at].fill_from(span),
            _ => {
                if !span.id.is_empty() {
                    self.places.insert(span.id.clone(), (index, spans.len()));
                }
                spans.push(span);
            }
        }
    }

    /// What the span with this id does, if it has been seen.
    pub fn activity_of(&self, id: &str) -> Option<Activity> {
        self.places
            .get(id)
            .map(|&(trace, at)| self.traces[trace].1[at].activity)
    }

    fn finish(mut self, out: &mut Output) {
        lone::join(&mut self.traces, out);
        for (run, spans) in self.traces {
            steps::emit(run, tree::Tree::new(spans), out);
        }
    }
}
