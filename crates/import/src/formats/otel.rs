//! The containers of OpenTelemetry spans: OTLP/JSON, Tempo, Jaeger, and the SDKs' own dumps.

use loopmeter_core::json::{Json, Time};

use crate::output::Output;
use crate::reader::{Container, Holds, reader};
use crate::spans::{Attributes, Span, SpanFormat, SpanTraces, Spans, conventions};

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<Spans<Otel>>,
    holds: Holds::Exports,
};

const GROUPS: &str = "resourceSpans|batches|scopeSpans|instrumentationLibrarySpans|spans|trace.resourceSpans|result.resourceSpans|data";

/// A field of a span, nested as SDKs dump it, or under a dotted name as a data frame has it.
fn field<'a>(span: Json<'a>, paths: &'static str, dotted: &str) -> Json<'a> {
    span.get(paths).or(span.key(dotted))
}

fn id(span: Json) -> Json {
    field(
        span,
        "span_id|context.span_id|spanContext.spanId|_spanContext.spanId",
        "context.span_id",
    )
}

fn is_span(json: Json) -> bool {
    let named = json.get("name|operationName|span_name").is_string();
    let has_attributes = json.get("attributes|span_attributes").exists();
    named
        && (id(json).exists()
            || (has_attributes && json.get("traceId|startTime|startTimeUnixNano").exists()))
}

fn recognises(record: Json) -> bool {
    let groups = record.get(GROUPS);
    is_span(record)
        || record
            .get("resourceSpans|resourceLogs|resourceMetrics")
            .exists()
        || groups.items().take(8).any(recognises)
}

fn read_span(json: Json, traces: &mut SpanTraces, out: &mut Output) {
    let status = json.get("status.code|status.status_code|status_code|status");
    let mut span = Span {
        id: id(json).or(json.key("id")).text().into_owned(),
        parent: json
            .get("parent_span_id|parent_id|parent.span_id|parentSpanContext.spanId|references.0.spanID")
            .text()
            .into_owned(),
        name: json.get("name|operationName|span_name").text().into_owned(),
        start: json.get("startTimeUnixNano|start_time|timestamp").time(),
        end: json.get("endTimeUnixNano|end_time").time(),
        failed: Some(status.is("2|STATUS_CODE_ERROR|error|StatusCode.ERROR")).filter(|&failed| failed),
        ..Span::default()
    };
    // Jaeger gives a duration in microseconds, and no end.
    if json.has("operationName")
        && let Some((start, duration)) = span.start.micros().zip(json.key("duration").number())
    {
        span.end = Time::Known(start.saturating_add(duration as i64));
    }
    let listed = json.get("attributes|span_attributes|tags");
    let events = json.get("events|span_events|logs");
    listed.unpacked(|listed| {
        let attributes = Attributes::read(listed.or(json)).with_events(events);
        conventions::apply(&attributes, &mut span);
    });
    if span.failed.is_some() && span.result.is_none() {
        span.result = json
            .get("status.message|status.description|status_message")
            .string();
    }
    let trace = field(
        json,
        "trace_id|context.trace_id|spanContext.traceId|_spanContext.traceId",
        "context.trace_id",
    );
    traces.add(trace.string(), span, out);
    for child in json.get("child_spans|children").items() {
        Otel::read(child, traces, out);
    }
}

struct Otel;

impl SpanFormat for Otel {
    fn read(record: Json, traces: &mut SpanTraces, out: &mut Output) {
        if is_span(record) {
            read_span(record, traces, out);
        }
        for group in record.get(GROUPS).items() {
            Self::read(group, traces, out);
        }
    }
}
