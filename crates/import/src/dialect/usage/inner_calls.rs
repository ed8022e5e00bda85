//! The calls that Anthropic makes inside a request: advisors, compactions and declined attempts.

use loopmeter_core::json::Json;
use loopmeter_core::{Billing, InnerCall, Usage};

use super::counts;
use super::fields::note;

/// The categories in which a refusal is billed even though it came before any output.
const BILLED_REFUSALS: &str = "bio|frontier_llm|reasoning_extraction";

/// Whether the model refused before any output, for a reason that is not billed.
pub fn is_free_refusal(response: Json, usage: &Usage) -> bool {
    usage.output == Some(0)
        && response.key("stop_reason").is("refusal")
        && !response.get("stop_details.category").is(BILLED_REFUSALS)
}

/// Lists the inner calls, and adds those that the outer counts leave out.
pub fn read(response: Json, outer: Json, usage: &mut Usage, billing: &mut Billing) {
    let iterations = outer.key("iterations");
    if iterations
        .items()
        .all(|call| call.key("type").word() == "message")
        && iterations.items().nth(1).is_none()
    {
        return;
    }
    read_iterations(response, iterations, usage, billing);
}

#[inline(never)]
fn read_iterations(response: Json, iterations: Json, usage: &mut Usage, billing: &mut Billing) {
    let is_turn = |call: &Json| call.key("type").is("message|fallback_message");
    let last_turn = iterations
        .items()
        .filter(is_turn)
        .last()
        .unwrap_or_default();
    let blocks = response.key("content").items();
    let mut fallbacks = blocks.filter(|block| block.key("type").is("fallback"));
    let (mut turns, mut extra) = (Vec::new(), Vec::new());
    for json in iterations.items() {
        let (kind, model) = (json.key("type"), json.key("model"));
        let call = InnerCall {
            model: model.string(),
            advisor: kind.is("advisor_message"),
            usage: counts::read(json).unwrap_or_default(),
        };
        if !is_turn(&json) {
            if !kind.is("advisor_message|compaction") {
                note(&mut billing.unknown_fields, &["iterations.", kind.word()]);
                continue;
            }
            extra.push(call);
        } else if !model.exists() || model.word() == last_turn.key("model").word() {
            turns.push(call.usage);
        } else if call.usage.output != Some(0) {
            extra.push(call);
        } else {
            // Only the block that follows an attempt says whether its refusal was billed.
            match fallbacks.find(|block| block.get("from.model").word() == model.word()) {
                Some(block) if block.get("trigger.category").is(BILLED_REFUSALS) => {
                    extra.push(call)
                }
                Some(_) => {}
                None => note(&mut billing.unknown_fields, &["iterations.message"]),
            }
        }
    }
    // Each turn's own prompt picks its long-context rate, so turns that add up are priced apart.
    let mut all_turns = Usage::default();
    turns.iter().for_each(|&turn| all_turns += turn);
    let parts = |usage: &Usage| {
        [
            usage.input,
            usage.cache_read,
            usage.cache_write,
            usage.output,
        ]
        .map(Option::unwrap_or_default)
    };
    let adds_up = parts(&all_turns) == parts(usage);
    if adds_up {
        usage.cache_write_1h = usage.cache_write_1h.max(all_turns.cache_write_1h);
    }
    turns.pop();
    extra.iter().for_each(|call| *usage += call.usage);
    let earlier_turns = turns
        .into_iter()
        .filter(|_| adds_up)
        .map(|usage| InnerCall {
            usage,
            ..InnerCall::default()
        });
    billing.inner_calls = earlier_turns.chain(extra).collect();
}
