//! Reads one file: finds its records, and hands each to the reader that knows it.

use loopmeter_core::json::Json;

use crate::damage::NO_FORMAT;
use crate::dialect::{is_message, is_response, usage};
use crate::folders::uncompressed;
use crate::formats::react::React;
use crate::formats::{CLAUDE_CODE, described_agent, is_session_note, is_usage_export};
use crate::input::colour;
use crate::input::csv::CsvTable;
use crate::input::records::{Found, Records, too_large};
use crate::output::Output;
use crate::reader::{Container, Holds, Readers};
use crate::{Loss, limits};

/// How deep inside an unknown wrapper a trace is looked for.
const WRAPPER_DEPTH: usize = 3;

/// Whether a record counts tokens that a model wrote, at this depth or less.
fn counts_output(record: Json, depth: usize) -> bool {
    let mut inner = record.entries().map(|(_, value)| value);
    usage(record).is_some_and(|usage| usage.output > Some(0))
        || (depth > 0 && inner.any(|value| counts_output(value, depth - 1)))
}

pub struct File<'a> {
    readers: &'a mut Readers,
    out: Output<'a>,
    /// The format of the latest record.
    container: Option<&'static Container>,
    react: React,
    table: Option<CsvTable>,
}

impl<'a> File<'a> {
    pub fn new(readers: &'a mut Readers, out: Output<'a>) -> Self {
        Self {
            readers,
            container: described_agent(out.file).and(Some(&CLAUDE_CODE)),
            out,
            react: React::default(),
            table: None,
        }
    }

    pub fn line(&mut self, line: &str, records: &mut Records) -> Result<(), String> {
        self.out.line += 1;
        let line = line.trim_start_matches('\u{feff}');
        if self.react.recognised {
            self.react.line(line, &mut self.out);
        } else if let Some(table) = &mut self.table {
            match table.line(line) {
                Some(Ok(row)) => self.row(row.root()),
                Some(Err(message)) => self.out.damage.broken(self.out.line, message),
                None if table.row_bytes > limits::DOCUMENT_BYTES => return Err(too_large()),
                None => {}
            }
        } else if self.container.is_some() || !self.sniff(line, records) {
            records.line(self.out.line, &colour::strip(line), &mut |found| {
                self.found(found)
            });
        }
        self.out.damage.refused().map_or(Ok(()), Err)
    }

    /// Whether a line, in a file of no known format yet, shows it to be something other than JSON.
    #[inline(never)]
    fn sniff(&mut self, line: &str, records: &Records) -> bool {
        if memchr::memchr(0, line.as_bytes()).is_some() {
            self.out.damage.refuse(
                self.out.line,
                format!("{NO_FORMAT}: it is binary, or UTF-16 with no byte-order mark; expected text, gzip or Zstandard"),
            );
            return true;
        }
        if !records.is_open() {
            if self.out.line > limits::UNRECOGNISED_LINES {
                self.out.damage.give_up(self.out.line);
            }
            self.table = CsvTable::from_header(line, is_usage_export);
        }
        if !line
            .trim_start()
            .trim_start_matches('[')
            .starts_with(['{', '"', '\''])
        {
            self.react.line(line, &mut self.out);
        }
        self.react.recognised || self.table.is_some()
    }

    fn found(&mut self, found: Found) {
        match found {
            Found::Value(value) => self.value(value),
            Found::CutOff(value) => {
                self.value(value);
                self.out.damage.cut_document(self.out.line);
            }
            Found::Broken(line, message) => self.out.damage.broken(line, message),
            Found::Prose(text) => {
                self.out
                    .damage
                    .prose(self.out.line, text, self.container.is_some())
            }
            Found::Refused(message) => self.out.damage.refuse(self.out.line, message),
        }
    }

    fn value(&mut self, value: Json) {
        if value.items().next().is_none() {
            return self.record(value);
        } else if let Some(container) = self.readers.recognise(value) {
            return self.deliver(container, value);
        }
        // A list of messages is one conversation, which a later list may resend and extend.
        let first = value.get("0");
        if let Some(container) = self.container_of(first)
            && container.holds == Holds::Messages
            && is_message(first)
            && !value.items().any(is_response)
        {
            self.deliver(container, value);
        } else {
            for item in value.items() {
                self.value(item);
            }
        }
        if let Some(container) = self.container {
            self.readers.of(container).end_list(&mut self.out);
        }
    }

    fn container_of(&self, record: Json) -> Option<&'static Container> {
        let sticky = self
            .container
            .filter(|container| container.holds == Holds::Events);
        sticky.or_else(|| self.readers.recognise(record))
    }

    fn record(&mut self, record: Json) {
        if let Some(container) = self.container_of(record) {
            self.deliver(container, record);
        } else if let Some(inner) = self.unwrap(record, WRAPPER_DEPTH) {
            self.out.damage.wrapper(self.out.line, record);
            self.value(inner);
        } else if is_session_note(record, self.out.file) && !counts_output(record, WRAPPER_DEPTH) {
            self.out.is_session = true;
        } else {
            self.out.damage.unknown(self.out.line, record);
        }
    }

    /// A table holds spans, so a row's `output` column must not make it a message or a step.
    fn row(&mut self, row: Json) {
        match self.container_of(row) {
            Some(container) if matches!(container.holds, Holds::Events | Holds::Exports) => {
                self.deliver(container, row)
            }
            _ => self.out.damage.unknown(self.out.line, row),
        }
    }

    /// The largest trace inside a wrapper, such as an API's `{"data": […]}`.
    fn unwrap<'j>(&self, wrapper: Json<'j>, depth: usize) -> Option<Json<'j>> {
        let inner = |(_, value): (&str, Json<'j>)| {
            // A step list is too loose a shape to be looked for inside other data.
            let known = (self.container_of(value.get("0")))
                .or(self.container_of(value))
                .is_some_and(|container| container.holds != Holds::Steps);
            if known {
                Some(value)
            } else {
                self.unwrap(value, depth.checked_sub(1).filter(|&left| left > 0)?)
            }
        };
        wrapper
            .entries()
            .filter(|(_, value)| value.is_nested())
            .filter_map(inner)
            .max_by_key(|value| value.raw().len())
    }

    fn deliver(&mut self, container: &'static Container, record: Json) {
        self.container = Some(container);
        self.out.damage.record_read();
        self.readers.of(container).record(record, &mut self.out);
        if container.holds == Holds::Events && !self.out.found_steps {
            (self.out.damage).note_if_paid(self.out.line, || counts_output(record, WRAPPER_DEPTH));
        }
    }

    /// `outcome` says whether the reading reached the file's end.
    pub fn end(mut self, mut records: Records, outcome: Result<(), String>) {
        match outcome {
            Ok(()) if self.react.recognised => {}
            Ok(()) => {
                let in_row = self.table.as_ref().is_some_and(|table| table.row_bytes > 0);
                let cut_row = in_row.then_some(self.out.line);
                if let Some(line) = records.finish(&mut |found| self.found(found)).or(cut_row) {
                    self.out.damage.cut_off = Some((line, Loss::CutOff));
                }
            }
            Err(message) => self.out.damage.refuse(self.out.line + 1, message),
        }
        if self.react.recognised {
            self.react.end_file(&mut self.out);
            self.out.damage.forgive();
        }
        for reader in self.readers.all() {
            reader.end_file(&mut self.out);
        }
        let recognised = self.container.is_some() || self.react.recognised || self.table.is_some();
        let event_log = self
            .container
            .is_some_and(|container| container.holds == Holds::Events);
        let out = self.out;
        let problems = if out.found_steps {
            out.damage.losses(out.file, event_log)
        } else {
            // A log is created before its first line is written.
            let is_new_log = out.line == 0 && uncompressed(out.file).ends_with(".jsonl");
            let is_session = event_log || out.is_session || is_new_log;
            vec![out.damage.cause(out.file, recognised, is_session)]
        };
        out.problems.extend(problems);
    }
}
