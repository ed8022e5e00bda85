//! A file that is being read, for a caller whose bytes arrive in chunks.

use std::io;

use crate::file::File;
use crate::input::decode::{Decoder, unreadable};
use crate::input::lines::Lines;
use crate::input::records::Records;

const LARGE_RECORD_BYTES: usize = 1_000_000;

/// Says whether there is memory for so many bytes more, or else why not.
type RoomCheck<'a> = &'a mut dyn FnMut(usize) -> Result<(), String>;

/// One file on its way into an [`Importer`](crate::Importer). Where its chunks are cut changes nothing.
#[must_use = "a file is complete only once it is ended"]
pub struct Reading<'a> {
    decoder: Decoder,
    /// None for a file that is passed over.
    text: Option<TextReader<'a>>,
    outcome: Result<(), String>,
}

/// Takes a file's text once it is decoded.
struct TextReader<'a> {
    lines: Lines,
    records: Records,
    file: File<'a>,
    check_room: Option<RoomCheck<'a>>,
    /// About what it will take, all at once, to read a large record whose end has not arrived.
    memory_needed: usize,
}

/// About what some JSON takes once it is parsed and made into steps: a copy of its text, and more for each value.
fn memory_to_read(text: &[u8]) -> usize {
    const STRING_BYTES: usize = 80;
    const ITEM_BYTES: usize = 50;
    let quotes = memchr::memchr_iter(b'"', text).filter(|&at| !text[..at].ends_with(b"\\"));
    text.len()
        + quotes.count() / 2 * STRING_BYTES
        + memchr::memchr_iter(b',', text).count() * ITEM_BYTES
}

impl TextReader<'_> {
    fn feed(&mut self, text: &[u8]) -> Result<(), String> {
        if let Some(check_room) = &mut self.check_room {
            let unfinished = self.lines.unfinished_bytes() + self.records.unfinished_bytes();
            self.memory_needed = match unfinished {
                ..LARGE_RECORD_BYTES => 0,
                _ => self.memory_needed.saturating_add(memory_to_read(text)),
            };
            check_room(self.memory_needed)?;
        }
        (self.lines).feed(text, &mut |line| self.file.line(line, &mut self.records))
    }
}

impl<'a> Reading<'a> {
    pub(crate) fn new(file: Option<File<'a>>) -> Self {
        Self {
            decoder: Decoder::new(false),
            text: file.map(|file| TextReader {
                lines: Lines::default(),
                records: Records::default(),
                file,
                check_room: None,
                memory_needed: 0,
            }),
            outcome: Ok(()),
        }
    }

    /// Asks `check` before each piece of text, however much a compressed chunk expands to, whether
    /// there is memory for so many bytes more. The number is 0 outside a large record. An error refuses the file.
    pub fn check_room_with(&mut self, check: RoomCheck<'a>) {
        if let Some(text) = &mut self.text {
            text.check_room = Some(check);
        }
    }

    /// Takes the next bytes. Returns whether more are wanted, which a refused file's are not.
    pub fn feed(&mut self, chunk: &[u8]) -> bool {
        let Some(text) = &mut self.text else {
            return false;
        };
        if self.outcome.is_ok() {
            self.outcome = self.decoder.feed(chunk, &mut |piece| text.feed(piece));
        }
        self.outcome.is_ok()
    }

    /// Ends the file. `source` says whether its bytes could all be fetched.
    #[inline(never)]
    pub fn end(mut self, source: io::Result<()>) {
        let Some(mut text) = self.text else { return };
        let outcome = (self.outcome)
            .and(source.map_err(|error| unreadable(&error)))
            .and_then(|()| self.decoder.finish(&mut |piece| text.feed(piece)))
            .and_then(|()| {
                (text.lines).finish(&mut |line| text.file.line(line, &mut text.records))
            });
        text.file.end(text.records, outcome);
    }
}
