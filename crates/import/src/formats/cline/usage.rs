//! The three places in which these tools record tokens.

use loopmeter_core::Usage;
use loopmeter_core::json::{Json, Time};

use crate::dialect::{ReportedUsage, estimate, plus, sum};
use crate::output::{Output, RunId};
use crate::transcript::Transcript;

/// Cline's provider for OpenAI-compatible servers, whose input alone includes the cache.
const COMPATIBLE: &str = "openai";

/// How long Anthropic keeps what Cline caches.
const CACHE_MICROS: u64 = 300_000_000;

const SPLIT_NOTE: &str = "This file counts cache reads and writes together, so they are split by how the cache grew. \
    Load the task's `ui_messages.json` with it for the exact figures.";

const REASONING_NOTE: &str =
    "Cline leaves out the reasoning tokens that a provider counts apart, so output may be a floor.";

/// A request as the editor showed it.
pub struct ClineRequest {
    pub time: Time,
    pub model: Option<String>,
    pub usage: ReportedUsage,
    /// Whether it sums up the requests of sub-agents, or those that were undone.
    pub is_total: bool,
}

impl ClineRequest {
    /// Bills one that left no reply.
    pub fn add_beside(self, transcript: &mut Transcript) {
        transcript.add_side_call(self.model, self.usage);
    }
}

fn request(shown: Json, counts: Json) -> Option<ClineRequest> {
    let [input, output, cache_read, mut cache_write] =
        ["tokensIn", "tokensOut", "cacheReads", "cacheWrites"].map(|key| counts.key(key).count());
    let is_compatible = shown.get("modelInfo.providerId").is(COMPATIBLE);
    if is_compatible {
        // There it stands for DeepSeek's cache misses.
        cache_write = None;
    }
    let cached = sum(&[cache_read, cache_write]);
    // Roo, which names the protocol, has counted the cache as input since October 2025.
    let includes_cache = (is_compatible || counts.has("apiProtocol")) && input >= cached;
    let usage = Usage {
        input: plus(input, &[cached.filter(|_| !includes_cache)]),
        cache_read,
        cache_write,
        output,
        ..Usage::default()
    };
    (usage.total() > 0).then(|| ClineRequest {
        time: shown.key("ts").time(),
        model: shown.get("modelInfo.modelId").string(),
        usage: ReportedUsage {
            usage: Some(usage),
            billing: estimate(counts.key("cost")),
        },
        is_total: !shown.key("say").is("api_req_started"),
    })
}

/// The paid requests among the messages that the editor showed.
pub fn requests(shown: Json) -> impl Iterator<Item = ClineRequest> {
    let kinds = "api_req_started|deleted_api_reqs|subagent_usage";
    let paid = shown
        .items()
        .filter(move |message| message.key("say").is(kinds));
    paid.filter_map(|message| {
        message
            .key("text")
            .unpacked(|counts| request(message, counts))
    })
}

/// Reads the `metrics` beside each reply of a conversation.
#[derive(Default)]
pub struct ClineMetrics {
    /// The tokens that the latest request left in the cache, and its time.
    cached: u64,
    time: Time,
}

impl ClineMetrics {
    pub fn usage(&mut self, reply: Json, run: RunId, out: &mut Output) -> ReportedUsage {
        let (metrics, model) = (reply.key("metrics"), reply.key("modelInfo"));
        if !metrics.has("tokens") {
            if metrics.exists() {
                out.note(run, REASONING_NOTE);
            }
            return ReportedUsage::of_usage(metrics).with_cost_as_estimate();
        }
        let [prompt, output, cached] =
            ["prompt", "completion", "cached"].map(|key| metrics.key("tokens").key(key).count());
        let includes_cache = model.key("providerId").is(COMPATIBLE) && prompt >= cached;
        let mut usage = Usage {
            input: plus(prompt, &[cached.filter(|_| !includes_cache)]),
            cache_read: cached,
            output,
            ..Usage::default()
        };
        let charges_for_writes = model.key("modelId").word().contains("claude") && !includes_cache;
        if let Some(cached) = cached.filter(|&cached| cached > 0 && charges_for_writes) {
            let read = self.still_cached(cached, reply.key("ts").time());
            (usage.cache_read, usage.cache_write) = (Some(read), Some(cached - read));
            out.note(run, SPLIT_NOTE);
        }
        ReportedUsage {
            usage: (usage.total() > 0).then_some(usage),
            billing: estimate(metrics.key("cost")),
        }
    }

    /// How much of a request's cached prompt the one before had left. A shorter prompt was rewritten.
    fn still_cached(&mut self, cached: u64, time: Time) -> u64 {
        let earlier = std::mem::replace(self, Self { cached, time });
        let times = time.micros().zip(earlier.time.micros());
        let has_expired = times.is_some_and(|(now, then)| now.abs_diff(then) > CACHE_MICROS);
        if has_expired || cached < earlier.cached {
            0
        } else {
            earlier.cached
        }
    }
}
