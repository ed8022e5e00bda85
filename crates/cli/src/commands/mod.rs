//! One subcommand a file.

mod check;
mod completions;
mod cost;
mod explain;
mod graph;
mod hook;
mod incident;
mod price;
mod review;
mod spend;
mod tune;
mod watch;

use std::io::Write;

use crate::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find the loops in traces, and price them
    Check(check::Args),
    /// Show where the money went, over many runs
    Spend(spend::Args),
    /// Review whether an agent can be left unattended
    Review(review::Args),
    /// Write an incident report, with no values from the trace
    Incident(incident::Args),
    /// Follow a growing log, and alert on a loop
    Watch(watch::Args),
    /// Guard Claude Code or Codex through its hooks
    Hook(hook::Args),
    /// Check an agent graph for cycles before deployment
    Graph(graph::Args),
    /// Price one request
    Price(price::Args),
    /// Project a workload's monthly cost on several models
    Cost(cost::Args),
    /// Calibrate a policy on your own runs
    Tune(tune::Args),
    /// Explain a finding code
    Explain(explain::Args),
    /// Print a shell completion script
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> anyhow::Result<Exit> {
        match self {
            Self::Check(args) => check::run(args, out),
            Self::Spend(args) => spend::run(args, out),
            Self::Review(args) => review::run(args, out),
            Self::Incident(args) => incident::run(args, out),
            Self::Watch(args) => watch::run(args, out),
            Self::Hook(args) => hook::run(args, out),
            Self::Graph(args) => graph::run(args, out),
            Self::Price(args) => price::run(args, out),
            Self::Cost(args) => cost::run(args, out),
            Self::Tune(args) => tune::run(args, out),
            Self::Explain(args) => explain::run(args, out),
            Self::Completions(args) => completions::run(args, out),
        }
    }
}
