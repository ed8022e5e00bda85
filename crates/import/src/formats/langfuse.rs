//! Langfuse traces and observations, as the interface, the API or a table export gives them.

use loopmeter_core::Usage;
use loopmeter_core::json::Json;

use crate::dialect::{self, Call};
use crate::output::Output;
use crate::reader::{Container, Holds, reader};
use crate::spans::{
    Activity, Attributes, Prompt, Span, SpanFormat, SpanTraces, Spans, conventions,
};

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<Spans<Langfuse>>,
    holds: Holds::Exports,
};

fn is_observation(json: Json) -> bool {
    let kind = json.key("type");
    let known =
        kind.is("GENERATION|SPAN|EVENT|AGENT|TOOL|CHAIN|RETRIEVER|EVALUATOR|EMBEDDING|GUARDRAIL");
    // Langfuse adds kinds from time to time.
    let alike = kind.is_string() && json.has("traceId") && json.has("level");
    (known || alike) && json.has("startTime") && json.has("id")
}

fn recognises(record: Json) -> bool {
    is_observation(record.get("observations.0|trace.observations.0").or(record))
}

/// The calls that Langfuse lists beside an output, even when the output was left out.
fn listed_calls(observation: Json) -> Vec<Call> {
    let read = |calls: Json| {
        calls
            .items()
            .map(|call| call.unpacked(Call::read))
            .collect::<Vec<_>>()
    };
    let mut calls = observation.key("toolCalls").unpacked(read).into_iter();
    let named = |name: Json| Call {
        name: name.text().into_owned(),
        ..calls.next().unwrap_or_default()
    };
    observation
        .key("toolCallNames")
        .unpacked(|names| names.items().map(named).collect())
}

fn lacks_calls(span: &Span) -> bool {
    span.reply
        .as_ref()
        .is_none_or(|reply| reply.calls.is_empty())
}

fn generation(observation: Json, span: &mut Span) {
    let plain = || {
        dialect::usage(observation.key("usage"))
            .or(dialect::usage(observation))
            .filter(|usage| usage.total() > 0)
    };
    let buckets = observation.get("usageDetails|providedUsageDetails");
    let own = buckets.unpacked(dialect::bucketed_usage).or_else(plain);
    // The attributes can hold cache figures that Langfuse did not take up.
    let is_fuller = |other: &Usage| {
        own.is_none_or(|own| {
            own.input == other.input && own.output == other.output && own.cache_read.is_none()
        })
    };
    span.usage = span.usage.filter(is_fuller).or(own);
    span.add_billing(buckets.unpacked(dialect::bucketed_billing));
    span.add_billing(
        observation
            .key("modelParameters")
            .unpacked(dialect::requested),
    );
    span.add_billing(dialect::estimate(
        observation.get("costDetails.total|calculatedTotalCost|totalCost"),
    ));
    span.model = observation
        .get("model|providedModelName")
        .string()
        .or(span.model.take());
    if span.prompt.is_empty() {
        span.prompt = Prompt::read(observation.key("input"));
    }
    if lacks_calls(span) {
        observation
            .key("output")
            .unpacked(|output| span.set_reply(output));
    }
    let listed = listed_calls(observation);
    if !listed.is_empty() && lacks_calls(span) {
        span.reply.get_or_insert_default().calls = listed;
    }
}

fn span(observation: Json) -> Span {
    let mut span = Span {
        id: observation.key("id").text().into_owned(),
        parent: observation.key("parentObservationId").text().into_owned(),
        name: observation.key("name").text().into_owned(),
        start: observation.key("startTime").time(),
        end: observation.key("endTime").time(),
        failed: observation.key("level").is("ERROR").then_some(true),
        ..Span::default()
    };
    observation.key("metadata").unpacked(|metadata| {
        metadata
            .key("attributes")
            .unpacked(|attributes| conventions::apply(&Attributes::read(attributes), &mut span));
    });
    span.format = "langfuse";
    let kind = observation.key("type");
    let embeds = observation.key("model").word().contains("embed");
    if kind.is("GENERATION") && !embeds && span.activity != Activity::Tool {
        if span.activity == Activity::Other || observation.key("model").exists() {
            span.activity = Activity::Model;
        }
    } else if kind.is("TOOL") {
        span.activity = Activity::Tool;
    } else if kind.is("AGENT") {
        span.activity = Activity::Agent;
        span.agent.get_or_insert(span.name.clone());
    }
    if span.activity == Activity::Model {
        generation(observation, &mut span);
    } else if span.activity != Activity::Agent {
        // A plain span is a tool's if it bears the name of a call.
        span.set_tool_data(
            observation.key("input"),
            observation.get("output|statusMessage"),
        );
    }
    span
}

struct Langfuse;

impl SpanFormat for Langfuse {
    fn read(record: Json, traces: &mut SpanTraces, out: &mut Output) {
        // A download can list its observations twice, once without their inputs and outputs.
        let listed = record
            .key("observations")
            .items()
            .chain(record.get("trace.observations").items());
        let alone = is_observation(record).then_some(record);
        for observation in listed.chain(alone).filter(|json| json.is_object()) {
            let trace = observation.key("traceId").or(record.get("trace.id"));
            traces.add(trace.string(), span(observation), out);
        }
    }
}
