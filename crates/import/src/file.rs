//! Reads one file: finds its records, and hands each to the reader that knows it.

use crate::damage::NO_FORMAT;
use crate::dialect::{is_message, is_response, usage};
use crate::folders::uncompressed;
use crate::formats::react::React;
use crate::formats::{CHAT, CLAUDE_CODE, KINDS, Reader, described_agent, is_session_note};
use crate::input::colour;
use crate::input::csv::Table;
use crate::input::records::{Found, Records, too_large};
use crate::json::Json;
use crate::output::Output;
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
    /// One for each of [`KINDS`].
    readers: &'a mut [Box<dyn Reader>],
    out: Output<'a>,
    /// The format of the latest record.
    kind: Option<usize>,
    react: React,
    table: Option<Table>,
}

impl<'a> File<'a> {
    pub fn new(readers: &'a mut [Box<dyn Reader>], out: Output<'a>) -> Self {
        Self {
            readers,
            kind: described_agent(out.file).and(Some(CLAUDE_CODE)),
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
        } else if self.kind.is_some() || !self.sniff(line, records) {
            records.line(self.out.line, &colour::strip(line), &mut |found| {
                self.found(found)
            });
        }
        self.out.damage.refused().map_or(Ok(()), Err)
    }

    /// Whether a line, in a file of no known format yet, shows it to be something other than JSON.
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
            self.table = Table::from_header(line);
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
            Found::Prose(text) => self
                .out
                .damage
                .prose(self.out.line, text, self.kind.is_some()),
            Found::Refused(message) => self.out.damage.refuse(self.out.line, message),
        }
    }

    fn value(&mut self, value: Json) {
        if value.items().next().is_none() {
            return self.record(value);
        } else if let Some(kind) = KINDS.iter().position(|kind| (kind.recognises)(value)) {
            return self.deliver(kind, value);
        }
        // A list of messages is one conversation, which a later list may resend and extend.
        let first = value.get("0");
        if self.kind_of(first) == Some(CHAT) && is_message(first) && !value.items().any(is_response)
        {
            self.deliver(CHAT, value);
        } else {
            for item in value.items() {
                self.value(item);
            }
        }
        if let Some(kind) = self.kind {
            self.readers[kind].end_list(&mut self.out);
        }
    }

    fn kind_of(&self, record: Json) -> Option<usize> {
        let sticky = self.kind.filter(|&kind| KINDS[kind].event_log);
        sticky.or_else(|| KINDS.iter().position(|kind| (kind.recognises)(record)))
    }

    fn record(&mut self, record: Json) {
        if let Some(kind) = self.kind_of(record) {
            self.deliver(kind, record);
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
        match self.kind_of(row).filter(|&kind| kind < CHAT) {
            Some(kind) => self.deliver(kind, row),
            None => self.out.damage.unknown(self.out.line, row),
        }
    }

    /// The largest trace inside a wrapper, such as an API's `{"data": […]}`.
    fn unwrap<'j>(&self, wrapper: Json<'j>, depth: usize) -> Option<Json<'j>> {
        let inner = |(_, value): (&str, Json<'j>)| {
            // A step list is too loose a shape to be looked for inside other data.
            let known = (self.kind_of(value.get("0")))
                .or(self.kind_of(value))
                .is_some_and(|kind| kind <= CHAT);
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

    fn deliver(&mut self, kind: usize, record: Json) {
        self.kind = Some(kind);
        self.out.damage.record_read();
        self.readers[kind].record(record, &mut self.out);
        if KINDS[kind].event_log && !self.out.found_steps && counts_output(record, WRAPPER_DEPTH) {
            self.out.damage.paid_record(self.out.line);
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
        for reader in self.readers.iter_mut() {
            reader.end_file(&mut self.out);
        }
        let recognised = self.kind.is_some() || self.react.recognised || self.table.is_some();
        let event_log = self.kind.is_some_and(|kind| KINDS[kind].event_log);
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
