//! A run's totals.

use serde::Serialize;

use crate::State;

/// The run so far, sub-agents included.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Metrics {
    /// Where the present task stands.
    pub state: State,
    /// Model calls.
    pub steps: u32,
    /// Tool calls.
    pub tool_calls: u64,
    /// Requests from a person.
    pub tasks: u32,
    /// Input and output tokens.
    pub tokens: u64,
    /// The part of `tokens` that steps did not report.
    pub estimated_tokens: u64,
    /// The bill; `None` when nothing could be priced.
    pub cost_usd: Option<f64>,
    /// Steps that the bill leaves out, since the catalog lacks their model.
    pub unpriced_steps: u64,
    /// Why the real bill may differ, such as a service tier that has no price.
    pub caveats: Vec<String>,
    /// The model that priced steps which name none.
    pub assumed_model: Option<String>,
    /// Evidence of a loop at the latest step, where 1 or more means stop.
    pub risk: f64,
    /// Steps that drew a nudge for looping.
    pub nudges: u64,
    /// Tool calls that were refused, or would have been.
    pub refused_calls: u64,
    /// The step after which the guard first stopped the agent, or would have.
    pub stop_step: Option<u32>,
}
