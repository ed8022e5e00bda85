//! Each provider's and framework's way to say what sets a price.

use std::borrow::Cow;

use loopmeter_core::Step;
use loopmeter_cost::{Catalog, Pricer, Request};
use serde_json::{Value, json};

use crate::{anthropic, assert_bill, assert_cost, catalog, chat, counts, report, report_on, with};

#[test]
fn tier_speed_and_region_multiply_the_rates() {
    for (usage, usd) in [
        (
            json!({"service_tier": "standard", "speed": "standard", "inference_geo": "not_available"}),
            1.1,
        ),
        (json!({"service_tier": "batch"}), 0.55),
        (json!({"speed": "fast"}), 3.3),
        (json!({"inference_geo": "us"}), 1.21),
        // The fee for a search stays as it is.
        (
            json!({"speed": "fast", "inference_geo": "us", "server_tool_use": {"web_search_requests": 1}}),
            3.64,
        ),
    ] {
        assert_bill(&[anthropic(usage)], usd);
    }
    for (tier, usd) in [
        ("default", 1.1),
        ("flex", 0.55),
        ("priority", 2.2),
        ("fast", 2.2),
    ] {
        assert_bill(
            &[with(
                chat("large", json!({})),
                json!({"service_tier": tier}),
            )],
            usd,
        );
    }
}

#[test]
fn a_result_of_a_batch_is_priced_as_one() {
    let body = with(chat("large", json!({})), json!({"service_tier": "default"}));
    assert_bill(
        &[json!({"custom_id": "a", "response": {"status_code": 200, "body": body}})],
        0.55,
    );
}

#[test]
fn a_stream_keeps_what_its_first_and_last_events_say() {
    let start = anthropic(json!({"output_tokens": 1, "speed": "fast"}));
    let events = [
        json!({"type": "message_start", "message": start}),
        json!({"type": "message_delta", "delta": {}, "usage": {"output_tokens": 2_000, "server_tool_use": {"web_search_requests": 2}}}),
    ];
    assert_bill(&events, 3.32);
}

#[test]
fn each_call_inside_a_call_is_priced_at_its_own_model() {
    let call = |kind, model: Option<&str>| counts(json!({"type": kind, "model": model}));
    let advised = json!([
        call("advisor_message", Some("small")),
        call("message", None)
    ]);
    let report = report(&[anthropic(json!({"speed": "fast", "iterations": advised}))]);
    assert_cost(&report, 3.3 + 0.11);
    let models = report
        .models
        .iter()
        .map(|share| (share.name.as_deref(), share.tokens.input));
    assert!(models.eq([
        (Some("large"), Some(100_000)),
        (Some("small"), Some(100_000))
    ]));
    assert_eq!((report.steps, report.tokens.input), (1, Some(200_000)));

    let compacted = json!([call("compaction", None), call("message", None)]);
    assert_bill(&[anthropic(json!({"iterations": compacted}))], 2.2);
    let declined = json!([
        call("message", Some("small")),
        call("fallback_message", Some("large"))
    ]);
    assert_bill(&[anthropic(json!({"iterations": declined}))], 1.21);
}

#[test]
fn two_short_turns_do_not_make_a_long_prompt() {
    let turn = counts(json!({"type": "message"}));
    let usage =
        json!({"input_tokens": 200_000, "output_tokens": 4_000, "iterations": [turn, turn]});
    assert_bill(&[with(anthropic(usage), json!({"model": "small"}))], 0.22);
}

#[test]
fn a_refusal_before_any_output_is_billed_only_in_some_categories() {
    for (category, declined, alone) in [("bio", 1.2, 1.0), ("cyber", 1.1, 0.0)] {
        let iterations = [
            counts(json!({"type": "message", "model": "small", "output_tokens": 0})),
            counts(json!({"type": "fallback_message", "model": "large"})),
        ];
        let block = json!({"type": "fallback", "from": {"model": "small"}, "trigger": {"category": category}});
        assert_bill(
            &[with(
                anthropic(json!({"iterations": iterations})),
                json!({"content": [block]}),
            )],
            declined,
        );
        let refusal = json!({"stop_reason": "refusal", "stop_details": {"category": category}});
        assert_bill(
            &[with(anthropic(json!({"output_tokens": 0})), refusal)],
            alone,
        );
    }
}

#[test]
fn cache_lifetimes_are_read_in_each_spelling() {
    let bedrock = json!({"request": {"modelId": "large", "messages": [{"role": "user", "content": [{"text": "Go."}]}]},
        "response": {"output": {"message": {"role": "assistant", "content": [{"text": "Done."}]}},
        "usage": {"inputTokens": 0, "outputTokens": 0, "totalTokens": 30_000, "cacheWriteInputTokens": 30_000,
                  "cacheDetails": [{"ttl": "1h", "inputTokens": 10_000}, {"ttl": "5m", "inputTokens": 20_000}]}}});
    assert_bill(&[bedrock], 0.2 + 0.24);
    let details = json!({"cache_write_tokens": 30_000, "cache_write_tokens_details": {"ttl_30m_tokens": 20_000, "ttl_12h_tokens": 10_000}});
    let usage =
        json!({"input_tokens": 30_000, "output_tokens": 0, "input_tokens_details": details});
    assert_bill(
        &[with(responses(json!([])), json!({"usage": usage}))],
        0.3 + 0.24,
    );
}

fn responses(mut output: Value) -> Value {
    let reply = json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]});
    output.as_array_mut().unwrap().push(reply);
    json!({"id": "r1", "object": "response", "model": "large", "output": output,
           "usage": {"input_tokens": 100_000, "output_tokens": 2_000}})
}

fn gemini(model: &str, grounding: Value, usage: Value) -> Value {
    let content = json!({"role": "model", "parts": [{"text": "Done."}]});
    json!({"modelVersion": model, "usageMetadata": usage,
           "candidates": [{"content": content, "finishReason": "STOP", "groundingMetadata": grounding}]})
}

#[test]
fn audio_has_rates_of_its_own() {
    let details = json!({"prompt_tokens_details": {"audio_tokens": 10_000}, "completion_tokens_details": {"audio_tokens": 1_000}});
    assert_bill(&[chat("voice", details)], 0.09 + 0.3 + 0.002 + 0.06);
    let usage = json!({"promptTokenCount": 30_000, "cachedContentTokenCount": 10_000, "candidatesTokenCount": 0,
        "promptTokensDetails": [{"modality": "TEXT", "tokenCount": 10_000}, {"modality": "AUDIO", "tokenCount": 20_000}],
        "cacheTokensDetails": [{"modality": "AUDIO", "tokenCount": 10_000}]});
    assert_bill(&[gemini("voice", json!({}), usage)], 0.01 + 0.3 + 0.03);
}

#[test]
fn hosted_tools_cost_a_fee() {
    let calls = json!([{"type": "web_search_call", "action": {"type": "search"}},
                       {"type": "web_search_call", "action": {"type": "open_page"}}, {"type": "file_search_call"}]);
    assert_bill(&[responses(calls)], 1.1 + 0.01 + 0.002);
    for (model, usd) in [("large", 0.02), ("grounded", 0.035)] {
        let queries = json!({"webSearchQueries": ["north", "south", ""]});
        assert_bill(
            &[gemini(
                model,
                queries,
                json!({"promptTokenCount": 0, "candidatesTokenCount": 0}),
            )],
            usd,
        );
    }
}

#[test]
fn prices_follow_the_day_of_the_week() {
    for (time, usd) in [("2030-06-07T07:00:00Z", 0.2), ("2030-06-08T07:00:00Z", 0.1)] {
        assert_bill(
            &[with(chat("timed", json!({})), json!({"created": time}))],
            usd,
        );
    }
    // DeepSeek's peak hours, on a Friday and a Saturday, and before it had any.
    for (day, usd) in [
        ("2026-11-06", 0.132),
        ("2026-11-07", 0.066),
        ("2026-08-07", 0.0435),
    ] {
        let reply = chat("deepseek-v4-pro", json!({"completion_tokens": 0}));
        let reply = with(reply, json!({"created": format!("{day}T07:00:00Z")}));
        assert_cost(&report_on(Catalog::bundled(), &[reply]), usd);
    }
}

pub fn span(seller: &str) -> Value {
    json!({"name": "chat", "context": {"trace_id": "t", "span_id": "s"}, "start_time": "2030-06-03T12:00:00Z",
           "attributes": {"gen_ai.operation.name": "chat", "gen_ai.provider.name": seller, "gen_ai.request.model": "acme/small",
                          "gen_ai.usage.input_tokens": 100_000, "gen_ai.usage.output_tokens": 2_000}})
}

#[test]
fn the_seller_that_a_span_names_sets_the_price() {
    assert_bill(&[span("groq")], 0.408);
    assert_bill(&[span("groq.chat")], 0.408);
    assert_bill(&[span("openai")], 0.11);
    let mut through_openais_client = span("openai");
    through_openais_client["attributes"]["server.address"] = json!("api.groq.com");
    assert_bill(&[through_openais_client], 0.408);
}

#[test]
fn the_sellers_own_charge_is_the_bill() {
    for model in ["large", "unlisted"] {
        assert_bill(&[chat(model, json!({"cost": 0.7}))], 0.7);
        assert_bill(
            &[chat(model, json!({"cost_in_usd_ticks": 7_000_000_000_u64}))],
            0.7,
        );
        let own_key = json!({"cost": 0.05, "is_byok": true, "cost_details": {"upstream_inference_cost": 1.0}});
        assert_bill(&[chat(model, own_key)], 1.05);
    }
}

#[test]
fn the_tier_that_was_asked_for_counts_only_where_the_response_states_none() {
    let request = json!({"model": "large", "service_tier": "priority", "messages": [{"role": "user", "content": "Go."}]});
    for (stated, usd) in [(json!({}), 2.2), (json!({"service_tier": "default"}), 1.1)] {
        assert_bill(
            &[json!({"request": request, "response": with(chat("large", json!({})), stated)})],
            usd,
        );
    }
}

#[test]
fn a_streamed_fallback_is_priced_at_both_models() {
    let iterations = [
        counts(json!({"type": "message", "model": "large"})),
        counts(json!({"type": "fallback_message", "model": "small"})),
    ];
    let block = json!({"type": "fallback", "from": {"model": "large"}, "to": {"model": "small"}});
    let events = [
        json!({"type": "message_start", "message": anthropic(json!({"output_tokens": 1}))}),
        json!({"type": "content_block_start", "content_block": block}),
        json!({"type": "message_delta", "delta": {}, "usage": counts(json!({"iterations": iterations}))}),
    ];
    assert_bill(&events, 1.21);
}

#[test]
fn the_names_of_langfuses_buckets_give_the_tier() {
    let buckets = json!({"input": 0, "input_flex": 10_000, "input_flex_cache_read": 90_000, "output": 2_000, "total": 102_000});
    let generation = json!({"id": "g", "traceId": "t", "type": "GENERATION", "startTime": "2030-06-03T12:00:00Z",
                            "model": "large", "output": "Done.", "usageDetails": buckets});
    assert_bill(&[json!({"id": "t", "observations": [generation]})], 0.19);
}

fn langchain() -> Value {
    json!({"type": "ai", "content": "Done.", "response_metadata": {"model_name": "large", "service_tier": "flex"},
           "usage_metadata": {"input_tokens": 100_000, "output_tokens": 2_000, "total_tokens": 102_000,
                              "input_token_details": {"flex_cache_read": 90_000, "flex": 10_000}}})
}

#[test]
fn langchain_renames_its_cache_counts_by_tier() {
    assert_bill(
        &[json!({"messages": [{"type": "human", "content": "Go."}, langchain()]})],
        0.19,
    );
}

#[test]
fn a_live_step_is_priced_from_any_usage_and_its_recording_alike() {
    let details =
        json!({"noCacheTokens": 10_000, "cacheReadTokens": 90_000, "cacheWriteTokens": 0});
    let catalog = catalog();
    for (reported, usd) in [
        (langchain(), 0.19),
        (anthropic(json!({"speed": "fast"})), 3.3),
        (counts(json!({"speed": "fast"})), 3.3),
        (
            json!({"inputTokens": 100_000, "outputTokens": 2_000, "totalTokens": 102_000, "cachedInputTokens": 90_000}),
            0.29,
        ),
        (
            json!({"inputTokens": 100_000, "outputTokens": 2_000, "inputTokenDetails": details}),
            0.29,
        ),
        (
            json!({"inputTokens": {"total": 100_000, "noCache": 10_000, "cacheRead": 90_000}, "outputTokens": {"total": 2_000}}),
            0.29,
        ),
        (
            json!({"usage": {"inputTokens": 100_000, "outputTokens": 2_000, "raw": counts(json!({"speed": "fast"}))}}),
            3.3,
        ),
        (
            json!({"usage": {"inputTokens": 100_000, "outputTokens": 2_000}, "providerMetadata": {"openai": {"serviceTier": "flex"}}}),
            0.55,
        ),
    ] {
        let mut step = Step {
            model: Some("large".to_owned()),
            ..Step::default()
        };
        assert!(loopmeter_import::read_usage(
            &reported.to_string(),
            &mut step
        ));
        let price = Pricer::new(Cow::Borrowed(&catalog)).price(&Request {
            model: "large",
            time: catalog.date(),
            usage: step.usage.unwrap(),
            billing: step.billing.as_deref(),
        });
        assert!(
            (price.cost().unwrap().total() - usd).abs() < 1e-9,
            "{reported}"
        );
        assert_bill(&[json!(step)], usd);
    }
    for other in ["", "[1]", "{", r#"{"id": 7, "created": 1800000000}"#] {
        let mut step = Step::default();
        assert!(!loopmeter_import::read_usage(other, &mut step));
        assert_eq!(step, Step::default());
    }
}

#[test]
fn a_count_may_be_typed_with_commas() {
    assert_bill(
        &[json!({"model": "large", "usage": {"input": "1,200", "output": "0"}})],
        0.012,
    );
}
