//! The spans that a trace processor of the OpenAI Agents SDK exports.

use loopmeter_core::json::Json;

use crate::dialect::{self, Tools};
use crate::output::Output;
use crate::reader::{Container, Holds, reader};
use crate::spans::{Activity, Prompt, Span, SpanFormat, SpanTraces, Spans};

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<Spans<AgentsSdk>>,
    holds: Holds::Exports,
};

fn recognises(record: Json) -> bool {
    record.key("span_data").is_object()
        || (record.key("object").is("trace") && record.has("workflow_name") && !record.has("spans"))
}

struct AgentsSdk;

impl SpanFormat for AgentsSdk {
    fn read(record: Json, traces: &mut SpanTraces, out: &mut Output) {
        let data = record.key("span_data");
        let mut span = Span {
            format: "openai-agents",
            id: record.get("id|span_id").text().into_owned(),
            parent: record.key("parent_id").text().into_owned(),
            name: data.key("name").text().into_owned(),
            start: record.key("started_at").time(),
            end: record.key("ended_at").time(),
            failed: Some(record.key("error").exists()),
            ..Span::default()
        };
        match data.key("type").word() {
            "generation" | "response" => {
                span.activity = Activity::Model;
                span.model = data.key("model").string();
                span.add_usage(dialect::ReportedUsage::of_usage(data.key("usage")));
                span.prompt = Prompt::read(data.key("input"));
                span.prompt.tools = Tools::of(data);
                // A streamed generation's output is a list of one whole response.
                let output = data.get("output|response");
                span.set_reply(if dialect::is_response(output.get("0")) {
                    output.get("0")
                } else {
                    output
                });
            }
            "function" => {
                span.activity = Activity::Tool;
                span.set_tool_data(
                    data.key("input"),
                    data.key("output").or(record.key("error")),
                );
            }
            "handoff" => {
                span.activity = Activity::Tool;
                span.name = format!(
                    "transfer_to_{}",
                    data.key("to_agent")
                        .text()
                        .to_ascii_lowercase()
                        .replace(' ', "_")
                );
            }
            "agent" => {
                span.activity = Activity::Agent;
                span.agent = data.key("name").string();
            }
            "" => return,
            _ => {}
        }
        traces.add(record.key("trace_id").string(), span, out);
    }
}
