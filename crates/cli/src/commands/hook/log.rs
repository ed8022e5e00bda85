//! Reads one agent's log. Each call of the hook reads only its end, which is called the window.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
};

use loopmeter_core::{Spend, Step};
use loopmeter_cost::Pricer;
use loopmeter_import::Importer;
use serde::{Deserialize, Serialize};

use super::{
    agent::{CodingAgent, LastingLine},
    event::HookEvent,
    totals::{NextPrompt, PeriodTotals, Periods, spend},
};

/// A window keeps at least this much, and is cut back once it is half as long again.
const LEAST_BYTES: u64 = 640 * 1024;
/// Where steps are long, it keeps about this many of them, up to `MOST_BYTES`.
const LEAST_STEPS: u64 = 16;
const MOST_BYTES: u64 = 8 * 1024 * 1024;

#[derive(Default, Serialize, Deserialize)]
pub struct LogState {
    window: Range<u64>,
    /// The lines before the window that still apply to it.
    lasting: Vec<(LastingLine, Range<u64>)>,
    /// What was used before the window, and within it.
    before: PeriodTotals,
    within: PeriodTotals,
    pub next_prompt: Option<NextPrompt>,
    /// The step that was judged last, and how many in a row up to it drew a nudge.
    pub judged: String,
    pub nudges_in_a_row: u32,
}

/// What it takes to read a log.
pub struct LogReader<'a> {
    pub agent: CodingAgent,
    pub periods: Periods,
    pub pricer: Pricer<'a>,
    /// Whether a line could not be read.
    pub has_skipped: bool,
}

impl LogReader<'_> {
    pub fn steps(&mut self, path: &Path, bytes: &mut dyn Read) -> Vec<(Step, Spend)> {
        let mut steps = Vec::new();
        self.each_step(path, bytes, |step| steps.push(step));
        steps
    }

    pub fn each_step(
        &mut self,
        path: &Path,
        bytes: &mut dyn Read,
        mut take: impl FnMut((Step, Spend)),
    ) {
        let mut sink = |_, step| {
            let spend = spend(&step, &mut self.pricer);
            take((step, spend));
        };
        let mut importer = Importer::live();
        importer.read(&path.to_string_lossy(), bytes, &mut sink);
        let problems = importer.finish(&mut sink).problems;
        self.has_skipped |=
            (problems.iter()).any(|problem| problem.line.is_some() && problem.loss.is_failure());
    }
}

impl LogState {
    pub fn totals(&self) -> PeriodTotals {
        self.before + self.within
    }

    pub fn change_totals(&mut self, change: impl Fn(&mut PeriodTotals)) {
        change(&mut self.before);
        change(&mut self.within);
    }

    /// How much of the file has been counted.
    pub fn length(&self) -> u64 {
        self.window.end
    }

    pub fn is_behind(&self, path: &Path) -> bool {
        path.metadata()
            .is_ok_and(|file| file.len() != self.window.end)
    }

    /// Brings the totals up to date, and returns the window's steps, ending with the event's own.
    pub fn read(
        &mut self,
        path: &Path,
        reader: &mut LogReader,
        event: &HookEvent,
    ) -> io::Result<Vec<(Step, Spend)>> {
        let (lasting, window) = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Default::default(),
            file => self.read_bytes(&file?, reader.agent)?,
        };
        let unlogged = event.as_log_lines();
        let mut bytes = lasting.chain(&*window).chain(unlogged.as_bytes());
        let mut steps = reader.steps(path, &mut bytes);
        let unlogged = take_unlogged(&mut steps, event, &window);
        self.within = PeriodTotals::of(&steps, reader.periods);
        self.next_prompt = NextPrompt::after(&steps, &mut reader.pricer).or(self.next_prompt);
        self.cut(path, &window, steps.len() as u64, reader)?;
        steps.extend(unlogged);
        Ok(steps)
    }

    /// The lasting lines and the window, which now reaches the file's last whole line.
    fn read_bytes(
        &mut self,
        file: &File,
        agent: CodingAgent,
    ) -> io::Result<(io::Cursor<Vec<u8>>, Vec<u8>)> {
        let length = file.metadata()?.len();
        if length < self.window.end {
            *self = Self::default();
        }
        if self.window.end == 0 && length > 2 * LEAST_BYTES {
            // The session began before the hook knew it.
            self.note_lasting(&line_at(file, 0)?, 0, agent);
            let start = length - LEAST_BYTES;
            self.window.start = start + line_at(file, start)?.len() as u64;
        }
        let mut window = bytes_at(file, self.window.start..length)?;
        let whole = window.iter().rposition(|&byte| byte == b'\n');
        window.truncate(whole.map_or(0, |at| at + 1));
        self.window.end = self.window.start + window.len() as u64;
        Ok((self.lasting_lines(file)?, window))
    }

    fn lasting_lines(&self, file: &File) -> io::Result<io::Cursor<Vec<u8>>> {
        let lines = self
            .lasting
            .iter()
            .map(|(_, line)| bytes_at(file, line.clone()));
        Ok(io::Cursor::new(
            lines.collect::<io::Result<Vec<_>>>()?.concat(),
        ))
    }

    fn note_lasting(&mut self, line: &[u8], start: u64, agent: CodingAgent) {
        // A fork holds its parent's header after its own.
        let kind = agent.lasting_line(line);
        if let Some(kind) = kind.filter(|&kind| kind != LastingLine::Header || start == 0) {
            self.lasting.retain(|(earlier, _)| *earlier != kind);
            self.lasting.push((kind, start..start + line.len() as u64));
        }
    }

    /// Shortens a window that has grown. The cut may fall inside a step, so the cost of the part
    /// that is cut off is worked out as the difference between the totals of the two windows.
    fn cut(
        &mut self,
        path: &Path,
        window: &[u8],
        steps: u64,
        reader: &mut LogReader,
    ) -> io::Result<()> {
        let length = window.len() as u64;
        let kept = (length / steps.max(1) * LEAST_STEPS).clamp(LEAST_BYTES, MOST_BYTES);
        if length <= kept + kept / 2 {
            return Ok(());
        }
        let mut rest = window;
        loop {
            let mut after = rest;
            let line = &rest[..after.skip_until(b'\n')?];
            if (after.len() as u64) < kept {
                break;
            }
            self.note_lasting(line, self.window.start, reader.agent);
            self.window.start += line.len() as u64;
            rest = after;
        }
        let lasting = self.lasting_lines(&File::open(path)?)?;
        let within = PeriodTotals::of(
            &reader.steps(path, &mut lasting.chain(rest)),
            reader.periods,
        );
        (self.before, self.within) = (self.totals() - within, within);
        Ok(())
    }
}

/// Takes the event's step off the end of the list. If the log has begun that step, it is completed
/// there; if not, it is returned.
fn take_unlogged(
    steps: &mut Vec<(Step, Spend)>,
    event: &HookEvent,
    window: &[u8],
) -> Option<(Step, Spend)> {
    let first_call = event.tool_calls.first()?;
    let (mut latest, spend) = steps.pop()?;
    for call in &mut latest.calls {
        // The event does not say whether a call failed, but the log does for an equal result.
        let mut logged = steps.iter().rev().flat_map(|(step, _)| &step.calls);
        let equal = logged.find(|other| (&other.name, &other.result) == (&call.name, &call.result));
        call.failed = equal.and_then(|other| other.failed);
    }
    let id = format!("\"id\":{}", serde_json::json!(first_call.tool_use_id));
    let is_call_logged = memchr::memmem::rfind(window, id.as_bytes()).is_some();
    match steps.last_mut() {
        // A reply's text is logged before its calls.
        Some((last, _))
            if is_call_logged || (last.calls.is_empty() && latest.messages.is_empty()) =>
        {
            last.calls = latest.calls;
            None
        }
        _ => Some((latest, spend)),
    }
}

fn bytes_at(mut file: &File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let length = range.end.saturating_sub(range.start);
    let mut bytes = Vec::with_capacity(length as usize);
    file.seek(SeekFrom::Start(range.start))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The bytes from this place to the end of its line.
fn line_at(mut file: &File, start: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    BufReader::new(file).read_until(b'\n', &mut line)?;
    Ok(line)
}
