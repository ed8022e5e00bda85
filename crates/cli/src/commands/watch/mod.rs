//! `loopmeter watch`.

mod audit;
mod folder;
mod follow;
mod judge;
mod outbox;
mod runs;
mod seen;

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result};
use loopmeter::Step;
use loopmeter_import::Importer;

use self::{
    audit::Audit,
    follow::{Change, Follow},
    judge::{Age, Judge},
    outbox::{Outbox, Services},
    runs::{Runs, Setup},
};
use crate::{
    Exit, input,
    settings::{PolicyArgs, PricingArgs},
    terminal::Text,
};

const POLL: Duration = Duration::from_millis(200);
/// A file's time comes from a clock that lags the watch's own by up to this much.
const CLOCK_TICK: Duration = Duration::from_millis(20);
/// A log in a folder is let go after this long, and taken up again when it grows.
const QUIET: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
#[command(
    after_help = "What the log already holds is printed, but not sent unless that loop goes on.\n\
    Exit status: 1 after --exit-on-stop, 2 when the log cannot be read."
)]
pub struct Args {
    /// A log that grows by whole lines, or a folder of them
    #[arg(value_name = "PATH")]
    file: PathBuf,
    /// Print one line of JSON an alert
    #[arg(long)]
    json: bool,
    /// Exit at the first stop, so that a script can halt the agent
    #[arg(long)]
    exit_on_stop: bool,
    /// The policy's section to apply
    #[arg(long, value_name = "NAME")]
    task_type: Option<String>,
    #[command(flatten)]
    services: Services,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    pricing: PricingArgs,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Exit> {
    let catalog = args.pricing.catalog.load()?;
    let mut policy = args.policy.load()?;
    // Every alert is printed, and old ones are read in an instant, so only sending cools down.
    let cooldown = std::mem::take(&mut policy.live.alert_cooldown_seconds);
    let setup = Setup {
        name: args
            .file
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string(),
        model: args.pricing.with(&catalog)?.model,
        task_type: args.task_type.as_deref(),
        catalog: &catalog,
        policy,
    };
    let outbox = Outbox::new(out, args.json, &args.services, cooldown)?;
    if args.file.is_dir() {
        return folder::watch(&args.file, &setup, outbox, args.exit_on_stop);
    }
    let judge = Judge::new(Runs::new(setup), Box::new(outbox));
    Watch::new(&args.file, judge, args.exit_on_stop, None).run()
}

/// The watch on one log.
struct Watch<'a> {
    path: &'a Path,
    name: String,
    judge: Judge<'a>,
    exit_on_stop: bool,
    in_folder: Option<InFolder<'a>>,
    /// When all that the log held at first had been read.
    began: Option<SystemTime>,
}

struct InFolder<'a> {
    /// How much the log held before it was seen to grow.
    old_bytes: u64,
    /// Whether the watch on the folder is over.
    is_ended: &'a AtomicBool,
}

enum Ending {
    Exit(Exit),
    /// The log must be read again from its start, and what it holds is of this age.
    NewContents(Age),
}

/// Counts steps, to tell those that the log held when it was opened from those that came later.
struct Progress {
    first_age: Age,
    judged: u64,
    /// How many it held, with any that the importer keeps back until the next begins.
    held_at_first: Option<u64>,
}

impl<'a> Watch<'a> {
    fn new(
        path: &'a Path,
        judge: Judge<'a>,
        exit_on_stop: bool,
        in_folder: Option<InFolder<'a>>,
    ) -> Self {
        Self {
            path,
            name: path.display().to_string(),
            judge,
            exit_on_stop,
            in_folder,
            began: None,
        }
    }

    fn run(mut self) -> Result<Exit> {
        let mut age = Age::Old;
        loop {
            match self.follow(age).with_context(|| self.name.clone())? {
                Ending::Exit(exit) => return Ok(exit),
                Ending::NewContents(next) => age = next,
            }
            self.judge.start_new_contents();
            // A copy that is being written over the log should be whole before it is judged.
            thread::sleep(POLL);
        }
    }

    /// Follows the log's present contents, which are of this age, for as long as they only grow.
    fn follow(&mut self, first_age: Age) -> Result<Ending> {
        let mut log = Follow::open(self.path)?;
        let (sender, steps) = mpsc::channel();
        let mut sink = |run, step| drop(sender.send((run, step)));
        let (name, mut importer, mut audit) =
            (self.name.clone(), Importer::live(), Audit::default());
        let mut reading = importer.open(&name, &mut sink);
        let mut progress = Progress {
            first_age,
            judged: 0,
            held_at_first: None,
        };
        if let Some(folder) = self.in_folder.as_ref().filter(|_| self.began.is_none()) {
            let mut old = File::open(self.path)?.take(folder.old_bytes);
            progress.held_at_first = Some(audit::read_whole(&name, &mut old).0);
            self.began = Some(SystemTime::now());
        }
        let mut grew = Instant::now();
        let next_age = loop {
            match log.poll()? {
                Change::Grown(bytes) if reading.feed(&bytes) => {
                    grew = Instant::now();
                    self.judge_all(&steps, &mut progress)?
                }
                Change::Grown(_) => break None,
                Change::Rewritten => break Some(Age::Rewritten),
                Change::Replaced => break Some(Age::Old),
                Change::None => {
                    let held = audit.update(&name, &log, progress.judged > 0)?.unwrap_or(0);
                    if progress.held_at_first.is_none() && log.is_intact()? {
                        progress.held_at_first = Some(held);
                        self.catch_up(&log, first_age)?;
                    }
                    audit.complain();
                    if !self.is_over() {
                        thread::sleep(POLL);
                    }
                }
            }
            if self.is_over() {
                return Ok(Ending::Exit(Exit::Found));
            } else if let Some(folder) = &self.in_folder
                && (grew.elapsed() > QUIET || folder.is_ended.load(Ordering::Relaxed))
            {
                return Ok(Ending::Exit(Exit::Clean));
            }
        };
        reading.end(Ok(()));
        let problems = importer.finish(&mut sink).problems;
        self.judge_all(&steps, &mut progress)?;
        Ok(match next_age {
            _ if self.is_over() => Ending::Exit(Exit::Found),
            Some(age) => Ending::NewContents(age),
            None => {
                input::complain_of(&problems);
                Ending::Exit(Exit::Failed)
            }
        })
    }

    fn judge_all(
        &mut self,
        steps: &mpsc::Receiver<(usize, Step)>,
        progress: &mut Progress,
    ) -> Result<()> {
        while !self.is_over()
            && let Ok((run, step)) = steps.try_recv()
        {
            progress.judged += 1;
            let is_live = progress
                .held_at_first
                .is_some_and(|held| progress.judged > held);
            self.judge.step(
                run,
                step,
                if is_live {
                    Age::Live
                } else {
                    progress.first_age
                },
            )?;
        }
        Ok(())
    }

    /// Called once all that a file held when it was opened has been read.
    fn catch_up(&mut self, log: &Follow, first_age: Age) -> Result<()> {
        match self.began {
            None => {
                self.began = Some(SystemTime::now());
                thread::sleep(CLOCK_TICK);
                let _ = writeln!(io::stderr(), "Watching {}", Text(&self.name));
            }
            Some(began) if first_age == Age::Old && log.modified()? >= began => {
                self.judge.report_standing_stops()?;
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.exit_on_stop && self.judge.has_stopped
    }
}
