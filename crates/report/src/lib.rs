//! Replays imported runs through the guard and reports their loops and cost.
//!
//! The work comes in three stages, so that a host repeats only what a change affects:
//!
//! 1. A [`Collector`] fingerprints steps as they are imported, and yields [`Traces`].
//! 2. A [`Bill`] prices one [`Run`]. Redo it when the catalog or the model changes.
//! 3. A [`Replay`] puts the run through the guard. Redo it when the policy changes.
//!
//! The [`spend`] module says where the money went. A [`Report`] sums these up. A [`RunAnalysis`]
//! does all but the first stage in one pass, and keeps little of each step:
//!
//! ```
//! use loopmeter_core::{Policy, Timestamp};
//! use loopmeter_cost::Catalog;
//! use loopmeter_report::{Keep, Pricing, Traces};
//!
//! let text = r#"[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]"#;
//! let traces = Traces::read("chat.json", &mut text.as_bytes(), Keep::Fingerprints);
//! let pricing = Pricing { catalog: Catalog::bundled(), model: None, today: Timestamp(0) };
//! let report = traces.reports(&pricing, &Policy::default()).next().unwrap();
//! assert_eq!((report.steps, report.stop_step), (1, None));
//! ```

mod bill;
mod caveats;
mod collect;
mod excerpt;
mod names;
mod replay;
mod report;
mod run;
mod sentences;
pub mod spend;
mod stops;
mod summary;
mod verdict;

pub use bill::{Bill, Pricing, Share};
pub use caveats::describe_problem;
pub use collect::{CollectedStep, Collector, Keep, Traces};
pub use excerpt::excerpt;
pub use names::short_names;
pub use replay::{Replay, Replayer};
pub use report::Report;
pub use run::{Run, StepRecord, StepsPreview};
pub use sentences::describe_finding;
pub use stops::Stops;
pub use summary::{Accountant, RunAnalysis, SummaryOptions};
pub use verdict::{Verdict, VerdictKind};
