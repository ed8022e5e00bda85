//! Reads traces from files, folders and standard input.

mod agent_folders;
mod file_list;
mod memory;
mod parallel;
mod prefetch;
mod progress;
mod runs;
mod store;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use loopmeter_import::{Import, Importer, Loss, Problem, Sink};
use loopmeter_report::{Keep, describe_problem};

pub use self::{
    file_list::traces_in,
    runs::{StoredRun, StoredRuns},
};
use self::{
    file_list::{FileList, unreadable},
    parallel::Failure,
    prefetch::Prefetch,
    store::Store,
};
use crate::{
    Exit,
    terminal::{print_error, warn},
};

/// Past this size, steps go to a temporary file.
const MAX_HELD_BYTES: usize = 40_000_000;
/// How often the memory in use is looked at while reading.
const MEMORY_CHECK_EVERY: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub struct Inputs {
    /// Trace files or folders, in any supported format; `-` or nothing for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read only the runs whose id contains this text
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// Give each run that has no task type its folder's name as one
    #[arg(long)]
    types_by_folder: bool,
    /// The files that were found in the coding agents' own folders.
    #[arg(skip)]
    found: Option<FileList>,
}

impl Inputs {
    /// With no path, reads the logs in the coding agents' own folders, and not standard input.
    pub fn or_agent_folders(mut self) -> Result<Self> {
        if self.paths.is_empty() {
            let mut found = FileList::default();
            for (folder, usual_path) in agent_folders::find() {
                found.add_folder(&folder, usual_path.as_ref());
            }
            ensure!(
                !(found.files.is_empty() && found.problems.is_empty()),
                "found no logs of Claude Code, Codex, Gemini CLI, Copilot CLI, pi or Cline in their usual folders; name a trace file or folder"
            );
            self.found = Some(found);
        }
        Ok(self)
    }

    fn reads_standard_input(&self) -> bool {
        self.paths.is_empty() && self.found.is_none()
    }

    pub fn read(&self, keep: Keep) -> Result<StoredRuns> {
        ensure!(
            !(self.reads_standard_input() && io::stdin().is_terminal()),
            "name a trace file or folder, or pipe a trace in"
        );
        let FileList {
            files, problems, ..
        } = self.list();
        let mut traces = progress::during(&files, |progress| {
            parallel::collect(keep, Store::new(MAX_HELD_BYTES), |sink, failure| {
                import(&files, problems, progress, sink, failure)
            })
        })?;
        if let Some(wanted) = &self.run {
            traces
                .runs
                .retain(|stored| stored.run.info.id.contains(wanted));
            ensure!(
                !traces.runs.is_empty() || !traces.problems.is_empty(),
                "no run's id contains {wanted}"
            );
        }
        for StoredRun { run, .. } in &mut traces.runs {
            if self.types_by_folder && run.info.task_type.is_none() {
                run.info.task_type = run.info.folder();
            }
        }
        Ok(traces)
    }

    fn list(&self) -> FileList {
        let mut list = self.found.clone().unwrap_or_default();
        self.paths.iter().for_each(|path| list.add(path));
        if self.reads_standard_input() {
            list.files.push("-".into());
        }
        list.sort();
        list
    }
}

fn import(
    files: &[PathBuf],
    mut problems: Vec<Problem>,
    progress: &ProgressBar,
    sink: &mut dyn Sink,
    failure: &Failure,
) -> Import {
    let (mut importer, mut fetched) = (Importer::default(), Prefetch::start(files.to_vec()));
    let mut checked = Instant::now();
    let mut check_room = |needed| {
        if needed > 0 || checked.elapsed() >= MEMORY_CHECK_EVERY {
            checked = Instant::now();
            let room = memory::ensure_room(needed, &|| "reading this input".to_owned());
            room.unwrap_or_else(|error| drop(failure.set(error)));
        }
        failure.get().map_or(Ok(()), |error| Err(error.to_string()))
    };
    for path in files {
        let name = match path.to_str() {
            Some("-") => "standard input".to_owned(),
            _ => path.display().to_string(),
        };
        if let Err(error) = fetched.open_next() {
            problems.push(unreadable(name, &error));
            continue;
        }
        let mut reading = importer.open(&name, sink);
        reading.check_room_with(&mut check_room);
        let source = loop {
            match fetched.next_bytes() {
                Ok(Some(bytes)) if reading.feed(bytes) => progress.inc(bytes.len() as u64),
                last => break last.map(drop),
            }
        };
        reading.end(source);
        if failure.get().is_some() {
            return Import::default();
        }
    }
    let mut import = importer.finish(sink);
    import.problems.extend(problems);
    import
}

/// Reports what could not be read. A cut-off last line is usual in a live log, and is only a caveat.
pub fn report_problems(problems: &[Problem]) -> Exit {
    let mut exit = Exit::Clean;
    for problem in problems {
        if problem.loss.is_failure() {
            print_error(&describe_problem(problem));
            exit = Exit::Failed;
        } else if problem.loss != Loss::CutOff {
            warn(&describe_problem(problem));
        }
    }
    exit
}
