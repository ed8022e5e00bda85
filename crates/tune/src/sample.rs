//! From a replayed run to a monthly forecast's sample.

use std::collections::BTreeMap;

use loopmeter_core::Billing;
use loopmeter_cost::forecast::{SampleRun, SampleStep};
use loopmeter_report::{Bill, Replay, Run, Share};

/// A run as [`Sample::new`](loopmeter_cost::forecast::Sample::new) takes it.
pub fn sample_run(run: &Run, bill: &Bill, replay: &Replay) -> SampleRun {
    let mut agents = BTreeMap::new();
    let steps = run
        .steps
        .iter()
        .zip(&replay.decisions)
        .map(|(step, decision)| {
            let next = agents.len() as u32;
            SampleStep {
                usage: step.usage(),
                agent: *agents.entry(step.agent.as_deref()).or_insert(next),
                wasted: replay.wasted_by(decision).is_some(),
            }
        });
    let is_recorded = run.steps.iter().any(|step| step.recorded.is_some());
    SampleRun {
        // No catalog holds the empty name, so an unnamed model's tokenizer counts as unknown.
        model: is_recorded.then(|| run.model().unwrap_or_default().to_owned()),
        unpriced_model: Share::first_unpriced(&bill.models),
        has_special_rates: (run.steps.iter())
            .any(|step| step.billing.as_deref().is_some_and(changes_rates)),
        stop_step: replay.stop().map(|stop| stop.step),
        steps: steps.collect(),
    }
}

fn changes_rates(billing: &Billing) -> bool {
    [&billing.tier, &billing.speed, &billing.region]
        .iter()
        .any(|term| term.is_some())
        || !billing.items.is_empty()
        || billing.charged_usd.is_some()
}
