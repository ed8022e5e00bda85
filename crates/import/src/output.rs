//! Where the formats put what they read.

use foldhash::HashMap;
use loopmeter_core::Step;
use loopmeter_core::json::{Json, Time};

use crate::apportion::apportion;
use crate::damage::FileDamage;
use crate::seen::Seen;
use crate::{Loss, Problem, RunInfo, Sink};

/// How many of a run's latest files are searched for a repeat, so that a huge folder stays linear.
const MAX_FILES_SEARCHED: usize = 64;

/// A run that has been opened. It is reported only if it gets a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(usize);

/// The runs of a whole import.
#[derive(Default)]
pub struct Runs {
    /// Each opened run, with its index for the sink once it has a step.
    opened: Vec<(RunInfo, Option<usize>)>,
    reported: usize,
    /// The steps that [`Output::collect`] is keeping.
    collected: Option<Vec<Step>>,
    /// Runs that several files may add to, by format and id.
    shared: HashMap<String, usize>,
    /// How many runs have been named after each file.
    unnamed: HashMap<String, usize>,
    /// Whether the file is being followed as it grows.
    pub is_live: bool,
}

impl Runs {
    pub fn finish(self) -> Vec<RunInfo> {
        let mut runs = vec![RunInfo::default(); self.reported];
        for (mut info, index) in self.opened {
            if let Some(index) = index {
                let mut seen = Seen::default();
                info.offered_tools.retain(|tool| seen.insert(tool));
                runs[index] = info;
            }
        }
        runs
    }
}

/// Takes the runs, steps and problems of the file being read.
pub struct Output<'a> {
    runs: &'a mut Runs,
    sink: &'a mut dyn Sink,
    pub problems: &'a mut Vec<Problem>,
    pub file: &'a str,
    /// How many of its lines have been read.
    pub line: u64,
    pub damage: FileDamage,
    /// Whether this file has given a step, repeated one, or holds one back for later files.
    pub found_steps: bool,
    /// Whether this file is a coding agent's session, for which it is no fault to have no steps.
    pub is_session: bool,
}

impl<'a> Output<'a> {
    pub fn new(
        runs: &'a mut Runs,
        sink: &'a mut dyn Sink,
        problems: &'a mut Vec<Problem>,
        file: &'a str,
    ) -> Self {
        Self {
            runs,
            sink,
            problems,
            file,
            line: 0,
            damage: FileDamage::default(),
            found_steps: false,
            is_session: false,
        }
    }

    /// Opens a new run. Without an id, it is named after the file.
    pub fn open(&mut self, format: &str, id: Option<String>) -> RunId {
        let info = RunInfo {
            id: id.unwrap_or_default(),
            format: format.to_owned(),
            files: vec![self.file.to_owned()],
            ..RunInfo::default()
        };
        self.runs.opened.push((info, None));
        RunId(self.runs.opened.len() - 1)
    }

    /// The run with this id, which may have begun in another file.
    pub fn join(&mut self, format: &str, id: Option<String>) -> RunId {
        let key = format!("{format} {}", id.as_deref().unwrap_or(self.file));
        let Some(&index) = self.runs.shared.get(&key) else {
            let run = self.open(format, id);
            self.runs.shared.insert(key, run.0);
            return run;
        };
        self.resume(RunId(index))
    }

    /// Notes that this file adds to a run.
    pub fn resume(&mut self, run: RunId) -> RunId {
        let files = &mut self.runs.opened[run.0].0.files;
        if files.last().is_none_or(|last| last != self.file) {
            files.push(self.file.to_owned());
        }
        run
    }

    /// Notes that one run's files add to another.
    pub fn share_files(&mut self, from: RunId, to: RunId) {
        for file in std::mem::take(&mut self.info(from).files) {
            let files = &mut self.info(to).files;
            if !files
                .iter()
                .rev()
                .take(MAX_FILES_SEARCHED)
                .any(|known| *known == file)
            {
                files.push(file);
            }
        }
    }

    pub fn info(&mut self, run: RunId) -> &mut RunInfo {
        &mut self.runs.opened[run.0].0
    }

    /// Notes the folder that a run began in.
    pub fn began_in(&mut self, run: RunId, folder: Json) {
        let project = &mut self.info(run).project;
        if project.is_none() {
            *project = folder.string();
        }
    }

    /// Says, once, how far the run's figures can be trusted.
    pub fn note(&mut self, run: RunId, note: &str) {
        let notes = &mut self.info(run).notes;
        if !notes.iter().any(|known| known == note) {
            notes.push(note.to_owned());
        }
    }

    /// Whether steps are wanted at once, even if later lines would say more of them.
    pub fn is_live(&self) -> bool {
        self.runs.is_live
    }

    /// The steps that `read` makes, kept from the sink.
    pub fn collect(&mut self, read: &mut dyn FnMut(&mut Self)) -> Vec<Step> {
        self.runs.collected = Some(Vec::new());
        read(self);
        self.runs.collected.take().unwrap_or_default()
    }

    /// Reads a run that is all in memory. If no step has usage, they share its stated total.
    pub fn whole_run(&mut self, run: RunId, read: &mut dyn FnMut(&mut Self)) {
        let mut steps = self.collect(read);
        let info = self.info(run);
        if let Some(total) = info.stated_usage.filter(|total| total.total() > 0)
            && steps.iter().all(|step| step.usage.is_none())
        {
            apportion(total, &mut Vec::from_iter(&mut steps));
            info.usage_apportioned = true;
        }
        for step in steps {
            self.step(run, step);
        }
    }

    /// The same output, for another file.
    pub fn for_file<'b>(&'b mut self, file: &'b str) -> Output<'b> {
        Output::new(self.runs, self.sink, self.problems, file)
    }

    /// Counts a record whose `type` its reader does not know.
    pub fn skip(&mut self, record: Json, expected: &str) {
        self.damage.unknown_type(self.line, record, expected);
    }

    pub fn count_if_unreadable(&mut self, time: Time) {
        if time != Time::Unreadable {
            return;
        }
        match self.problems.last_mut() {
            Some(Problem {
                file,
                loss: Loss::Times(count),
                ..
            }) if file == self.file => *count += 1,
            _ => self.problems.push(Problem {
                file: self.file.to_owned(),
                line: None,
                loss: Loss::Times(1),
                message: "expected times such as 2026-12-01T09:00:00Z".to_owned(),
            }),
        }
    }

    /// The folder that the file is in, with its last separator.
    pub fn folder(&self) -> &str {
        self.file.trim_end_matches(|c| c != '/' && c != '\\')
    }

    pub fn step(&mut self, run: RunId, step: Step) {
        if let Some(collected) = &mut self.runs.collected {
            return collected.push(step);
        }
        let Runs {
            opened,
            reported,
            unnamed,
            ..
        } = &mut *self.runs;
        let (info, index) = &mut opened[run.0];
        let index = *index.get_or_insert_with(|| {
            if info.id.is_empty() {
                let file = info.files[0].clone();
                let count = unnamed.entry(file.clone()).or_default();
                *count += 1;
                info.id = if *count == 1 {
                    file
                } else {
                    format!("{file}#{count}")
                };
            }
            *reported += 1;
            *reported - 1
        });
        self.found_steps = true;
        self.sink.step(index, step);
    }
}
