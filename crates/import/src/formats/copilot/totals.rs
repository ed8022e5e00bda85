//! The totals that a session states each time it shuts down.

use foldhash::HashMap;
use loopmeter_core::Usage;
use loopmeter_core::json::Json;

use crate::dialect::usage;
use crate::held_steps::ModelTotal;

#[derive(Default)]
pub struct CopilotTotals {
    /// The latest statement, by model, and the number of requests in it.
    latest: HashMap<String, Usage>,
    requests: u64,
    whole: Usage,
    /// Whether the session copies another's calls, which its totals may include.
    pub has_copies: bool,
}

impl CopilotTotals {
    /// What each model has used since the last shutdown, in which time there were so many replies.
    pub fn since_last(&mut self, shutdown: Json, replies: usize) -> Vec<ModelTotal> {
        let metrics = || shutdown.key("modelMetrics").entries();
        let requests = metrics().filter_map(|(_, own)| own.get("requests.count").count());
        let requests = requests.fold(0, u64::saturating_add);
        // A resumed session may go on counting or start again, which its number of requests tells.
        let goes_on = requests >= self.requests.saturating_add(replies as u64);
        let earlier = std::mem::take(&mut self.latest);
        self.requests = requests;
        let mut totals = Vec::new();
        for (model, own) in metrics() {
            let total = usage(own.key("usage")).unwrap_or_default();
            let before = earlier.get(model).filter(|_| goes_on).copied();
            let new = total.less(before.unwrap_or_default());
            self.latest.insert(model.to_owned(), total);
            self.whole += new;
            totals.push((Some(model.to_owned()), new));
        }
        totals
    }

    pub fn stated(&self) -> Option<Usage> {
        (self.whole.total() > 0 && !self.has_copies).then_some(self.whole)
    }
}
