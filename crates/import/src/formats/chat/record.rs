//! Where a logged record keeps its request and its response, and what kind of record it is.

use loopmeter_core::Billing;
use loopmeter_core::json::Json;

use crate::dialect::{
    self, MESSAGES, Role, Turn, dialect_of, is_interaction, is_message, is_response,
};

pub const MODEL: &str = "model|model_id";
pub const RUN_ID: &str = "id|run_id|thread_id|session_id|conversation_id|instance_id";

/// Whether this is LangGraph's `StateSnapshot`, a tuple that starts with the values, the next nodes and the config.
pub fn is_snapshot(record: Json) -> bool {
    record
        .items()
        .nth(2)
        .is_some_and(|config| config.has("configurable"))
}

pub fn request_of(record: Json) -> Json {
    if is_snapshot(record) {
        return record.get("0");
    }
    let inner = record
        .get("request.body|request|request_body|body|kwargs|params|input.inputBodyJson|input");
    if inner.get(MESSAGES).exists() && !record.has("messages") {
        inner
    } else {
        record
    }
}

pub fn response_of(record: Json) -> Json {
    let inner = record.get("response.body|response|response_body|response_obj|completion|output.outputBodyJson|output|result.message");
    let is_reply = |&json: &Json| is_response(json) || is_message(json);
    [inner, record]
        .into_iter()
        .find(is_reply)
        .unwrap_or_default()
}

pub fn holds_messages(request: Json) -> bool {
    let messages = request.get(MESSAGES);
    messages
        .items()
        .any(|item| is_message(item) || is_message(item.get("0")))
        || (messages.is_string() && request.has("model") && !request.has("output"))
}

/// The calls that Gemini's SDK made by itself on the way to a response, after the request's contents.
pub fn automatic_history(response: Json) -> Json {
    response.key("automatic_function_calling_history")
}

pub fn is_bedrock_log(record: Json) -> bool {
    record.key("schemaType").is("ModelInvocationLog")
}

/// What a record says of its call's price, outside the response.
pub fn billing(record: Json, request: Json, response: Json) -> Option<Box<Billing>> {
    // The results of a batch carry the id that their request was given.
    let in_batch = (record.has("custom_id") && record.get("response.body|result.message").exists())
        || (record.has("key") && record.get("response.candidates").exists());
    let own = Billing {
        tier: in_batch.then(|| "batch".to_owned()),
        ..Billing::default()
    };
    let by_litellm = Billing::merged(
        dialect::seller(record.key("custom_llm_provider")),
        dialect::estimate(record.key("response_cost")),
    );
    let states_terms = response.get("service_tier|usage.service_tier").exists();
    let asked = dialect::requested(request).filter(|_| !states_terms);
    Billing::merged(Billing::merged(own.boxed(), by_litellm), asked)
}

pub fn dialect_of_request(request: Json) -> Option<&'static str> {
    if is_interaction(request) || request.has("previous_interaction_id") {
        return Some("gemini-interactions");
    }
    let by_messages = request
        .get(MESSAGES)
        .or(request)
        .each()
        .find_map(dialect_of);
    by_messages
        .or(request.has("system").then_some("anthropic-messages"))
        .or(request.has("input").then_some("openai-responses"))
}

/// LangGraph streams each node's new messages as an update, beside any other state that it set.
pub fn is_update(request: Json, turns: &[Turn]) -> bool {
    let is_state = request.entries().count() == 1
        || (dialect_of_request(request) == Some("langgraph-messages")
            && !request.get(RUN_ID).exists()
            && !response_of(request).exists());
    is_state
        && (matches!(turns, [only] if only.role == Role::Model)
            || turns.iter().all(|turn| !turn.answers.is_empty()))
}
