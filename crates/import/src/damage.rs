//! Keeps count of what goes wrong in a file, and words it as problems.

use loopmeter_core::json::Json;

use crate::problem::CUT_DOCUMENT;
use crate::{Loss, Problem};

/// How every message begins for a file that no reader took as its own.
pub const NO_FORMAT: &str = "is in no known trace format";

pub const NO_STEPS: &str = "holds no reply from a model in a known format, so it has no steps";

/// The message for a log of a known tool in which the model was never called.
pub const IDLE_SESSION: &str = "is a session in which the model was never called";

/// How text between records begins when nothing was lost: a stream's framing, or AutoGen's
/// complaints about its bookkeeping.
const HARMLESS: &[&str] = &[
    "event:",
    "data: [DONE]",
    "[file_logger] Failed to log event",
    "[file_logger] Failed to log new",
];

/// Records that were skipped for one kind of reason, with the first one's line and cause.
#[derive(Default)]
struct Skipped {
    first: Option<(u64, String)>,
    count: u64,
}

impl Skipped {
    fn add(&mut self, line: u64, message: impl FnOnce() -> String) {
        self.first.get_or_insert_with(|| (line, message()));
        self.count += 1;
    }

    /// As `add`, for a record in a document that ends on this line.
    fn add_record(&mut self, last_line: u64, record: Json, message: impl FnOnce() -> String) {
        let line = || last_line.saturating_sub(record.lines_after_start()).max(1);
        self.first.get_or_insert_with(|| (line(), message()));
        self.count += 1;
    }

    fn absorb(&mut self, other: Self) {
        self.first = self.first.take().into_iter().chain(other.first).min();
        self.count += other.count;
    }
}

fn describe(record: Json) -> String {
    let keys: Vec<_> = record
        .entries()
        .take(5)
        .map(|(key, _)| format!("`{key:.30}`"))
        .collect();
    let found = match keys[..] {
        [] if record.is_array() => "an empty list".to_owned(),
        [] => "a value with no keys".to_owned(),
        _ => format!("JSON with the keys {}", keys.join(", ")),
    };
    format!("expected messages, steps, spans or an agent's log, but found {found}")
}

fn problem(file: &str, line: Option<u64>, loss: Loss, message: String) -> Problem {
    Problem {
        file: file.to_owned(),
        line,
        loss,
        message,
    }
}

/// What has gone wrong in one file.
#[derive(Default)]
pub struct FileDamage {
    broken: Skipped,
    unknown: Skipped,
    /// Text since the last record. It is a loss only if more records follow.
    prose: Skipped,
    first_prose: Option<u64>,
    /// Records of no known kind, inside which something looked like a trace.
    wrappers: Skipped,
    /// The first line that counts a model's output, while no step has been found.
    first_paid: Option<u64>,
    refusal: Option<(u64, String)>,
    pub cut_off: Option<(u64, Loss)>,
}

impl FileDamage {
    pub fn broken(&mut self, line: u64, message: String) {
        self.broken.add(line, || message);
    }

    pub fn unknown(&mut self, line: u64, record: Json) {
        self.unknown.add_record(line, record, || describe(record));
    }

    pub fn wrapper(&mut self, line: u64, record: Json) {
        self.wrappers.add_record(line, record, || describe(record));
    }

    /// Notes the first record that was paid for.
    pub fn note_if_paid(&mut self, line: u64, is_paid: impl FnOnce() -> bool) {
        self.first_paid = self.first_paid.or_else(|| is_paid().then_some(line));
    }

    pub fn unknown_type(&mut self, line: u64, record: Json, expected: &str) {
        self.broken.add_record(line, record, || {
            let found = record.key("type").text();
            format!("expected the type {expected}, but found `{found:.40}`")
        });
    }

    pub fn prose(&mut self, line: u64, text: &str, after_record: bool) {
        self.first_prose.get_or_insert(line);
        let message = || "expected a JSON record, starting with `{`".to_owned();
        if text.contains("\":") && text.ends_with('}') {
            self.broken.add(line, message);
        } else if after_record && !HARMLESS.iter().any(|opening| text.starts_with(opening)) {
            self.prose.add(line, message);
        }
    }

    /// A document ends early. Its last item may be too short to recognise, which is no second loss.
    pub fn cut_document(&mut self, line: u64) {
        self.unknown.first.take_if(|_| self.unknown.count == 1);
        self.cut_off = Some((line, Loss::File));
    }

    pub fn record_read(&mut self) {
        if self.prose.count > 0 {
            self.broken.absorb(std::mem::take(&mut self.prose));
        }
    }

    pub fn refuse(&mut self, line: u64, message: String) {
        self.refusal.get_or_insert((line, message));
    }

    /// Stops reading a long file that shows no known format, with the likeliest cause.
    pub fn give_up(&mut self, line: u64) {
        let nothing = (line, format!("{NO_FORMAT} in its first {} lines", line - 1));
        self.refusal = Some(self.unrecognised().unwrap_or(nothing));
    }

    /// Why a file is of no known format. What looks like faulty JSON may be some other kind of text.
    fn unrecognised(&mut self) -> Option<(u64, String)> {
        let cut = self
            .cut_off
            .take()
            .map(|(line, _)| (line, CUT_DOCUMENT.to_owned()));
        let faulty = self.broken.first.take().or(cut).map(|(line, fault)| {
            (
                line,
                format!("is neither valid JSON nor text in a known trace format: {fault}"),
            )
        });
        let unknown = self.unknown.first.take();
        let unknown = unknown.map(|(line, found)| (line, format!("{NO_FORMAT}: {found}")));
        faulty.or(unknown)
    }

    pub fn refused(&self) -> Option<String> {
        self.refusal.as_ref().map(|refusal| refusal.1.clone())
    }

    /// Forgets what looked like bad JSON, in a file that proved to be text.
    pub fn forgive(&mut self) {
        *self = Self {
            refusal: self.refusal.take(),
            ..Self::default()
        };
    }

    /// The problems of a file that gave steps. In an event log, unknown records are bookkeeping and no loss.
    pub fn losses(mut self, file: &str, event_log: bool) -> Vec<Problem> {
        if !event_log {
            self.broken.absorb(self.unknown);
        }
        let skipped = (self.broken.first).map(|first| (first, Loss::Records(self.broken.count)));
        let refusal = self.refusal.map(|refusal| (refusal, Loss::File));
        let cut = self.cut_off.map(|(line, loss)| {
            let message = if loss == Loss::CutOff {
                "the last record is cut off"
            } else {
                CUT_DOCUMENT
            };
            ((line, message.to_owned()), loss)
        });
        let losses = skipped.into_iter().chain(refusal).chain(cut);
        losses
            .map(|((line, message), loss)| problem(file, Some(line), loss, message))
            .collect()
    }

    /// Why a file gave no steps. It says that the model never replied only if all of the file was understood.
    pub fn cause(mut self, file: &str, recognised: bool, is_session: bool) -> Problem {
        let cause = if self.refusal.is_some() {
            self.refusal
        } else if recognised || is_session {
            let cut = self
                .cut_off
                .map(|(line, _)| (line, CUT_DOCUMENT.to_owned()));
            let unknown = self
                .wrappers
                .first
                .or(self.unknown.first)
                .filter(|_| !is_session);
            let paid = (self.first_paid).map(|line| {
                (
                    line,
                    "it counts a model's tokens, but no reply was understood".to_owned(),
                )
            });
            let foreign = paid
                .or(unknown)
                .map(|(line, found)| (line, format!("{NO_FORMAT}: {found}")));
            self.broken.first.or(cut).or(foreign)
        } else {
            let expected =
                "expected JSON, CSV from Langfuse, or text with `Thought:` and `Action:` lines";
            let prose = self
                .first_prose
                .map(|line| (line, format!("{NO_FORMAT}: {expected}")));
            self.unrecognised().or(prose)
        };
        let (line, message) = cause.unzip();
        let message = message.unwrap_or_else(|| match (is_session, recognised) {
            (true, _) => IDLE_SESSION.to_owned(),
            (false, true) => NO_STEPS.to_owned(),
            (false, false) => "is empty".to_owned(),
        });
        problem(file, line, Loss::File, message)
    }
}
