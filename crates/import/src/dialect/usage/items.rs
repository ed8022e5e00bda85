//! The kinds of token and the hosted tools that can have rates of their own.

use std::collections::BTreeSet;

use loopmeter_core::json::Json;
use loopmeter_core::{Billing, Item, Usage};

use super::counts::{listed, sum};
use super::fields::note;

/// Where each kind of input, of cache reads and of output is counted, by name or in a list.
const INPUT: &str =
    "prompt_tokens_details|input_tokens_details|input_token_details|input_tokens_by_modality";
const CACHED: &str = "cache_tokens_details|cached_tokens_by_modality|input_token_details.cached_tokens_details\
    |prompt_tokens_details.cached_tokens_details";
const OUTPUT: &str = "completion_tokens_details|output_tokens_details|output_token_details|candidates_tokens_details\
    |response_tokens_details|output_tokens_by_modality";

const AUDIO: &str = "audio_tokens|audio";
const IMAGE: &str = "image_tokens|image|document";
const VIDEO: &str = "video_tokens|video";

fn set(billing: &mut Billing, item: Item, count: Option<u64>) {
    if let Some(count) = count.filter(|&count| count > 0) {
        billing.items.insert(item, count);
    }
}

#[inline(never)]
pub fn read_tokens(counts: Json, billing: &mut Billing) {
    let [input, cached, output] = [INPUT, CACHED, OUTPUT].map(|paths| counts.get(paths));
    for (item, details, names) in [
        (Item::AudioInput, input, AUDIO),
        (Item::ImageInput, input, IMAGE),
        (Item::VideoInput, input, VIDEO),
        (Item::AudioCacheRead, cached, AUDIO),
        (Item::ImageCacheRead, cached, IMAGE),
        (Item::AudioOutput, output, AUDIO),
        (Item::ImageOutput, output, IMAGE),
        (Item::VideoOutput, output, VIDEO),
    ] {
        if details.is_array() {
            set(
                billing,
                item,
                listed(details, "modality", names, "token_count|tokens"),
            );
        } else if details.is_object() {
            set(billing, item, details.get(names).count());
        }
    }
    for (item, key) in [
        (Item::AudioInput, "input_audio_tokens"),
        (Item::AudioCacheRead, "cache_audio_read_tokens"),
        (Item::AudioOutput, "output_audio_tokens"),
    ] {
        set(billing, item, counts.key(key).count());
    }
    let long_writes = input.get(
        "cache_write_tokens_details.ttl_12h_tokens|cache_creation_token_details.ephemeral_12h_input_tokens",
    );
    set(billing, Item::CacheWrite12h, long_writes.count());
    if let citations @ Some(_) = counts.key("citation_tokens").count() {
        set(billing, Item::Citations, citations);
        set(
            billing,
            Item::Reasoning,
            counts.key("reasoning_tokens").count(),
        );
    }
    for writes in counts.key("cache_details").items() {
        if !writes.key("ttl").is("5m|1h") {
            note(
                &mut billing.unknown_fields,
                &["cacheDetails.", writes.key("ttl").word()],
            );
        }
    }
}

/// Whether an item of OpenAI's output is a web search. Opening a page, or looking in one, is free.
pub fn is_paid_search(item: Json) -> bool {
    item.key("type").word() == "web_search_call"
        && !item.get("action.type").is("open_page|find|find_in_page")
}

/// Counts the tools that the provider ran, which OpenAI and Gemini show only in the reply.
#[inline(never)]
pub fn read_hosted_tools(response: Json, counts: Json, usage: &mut Usage, billing: &mut Billing) {
    let (mut web, mut files) = (0, 0);
    for call in response.get("output|content").items() {
        match call.key("type").word() {
            "web_search_call" => web += u64::from(is_paid_search(call)),
            "file_search_call" => files += 1,
            // These are billed by the container or the picture, which the response does not count.
            kind @ ("code_interpreter_call" | "image_generation_call") => {
                note(&mut billing.unknown_fields, &[kind]);
            }
            _ => {}
        }
    }
    let grounding = response.get(
        "candidates.0.grounding_metadata|response_metadata.grounding_metadata|provider_metadata.google.grounding_metadata",
    );
    let queries = grounding.key("web_search_queries").items().map(Json::word);
    let queries: BTreeSet<_> = queries.filter(|query| !query.is_empty()).collect();
    let grounded = |tool| listed(counts.key("grounding_tool_count"), "type", tool, "count");
    let mut chunks = grounding.key("grounding_chunks").items();
    let maps = chunks.any(|chunk| chunk.has("maps")).then_some(1);

    let searches = sum(&[Some(web + queries.len() as u64), grounded("google_search")]);
    usage.web_searches = usage.web_searches.or(searches.filter(|&count| count > 0));
    set(billing, Item::FileSearches, Some(files));
    set(billing, Item::MapSearches, grounded("google_maps").or(maps));
}
