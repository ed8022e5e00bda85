//! LangSmith runs, whole or as the `post` and `patch` halves that its client sends.

use loopmeter_core::json::Json;

use crate::dialect::{self, ReportedUsage, Tools};
use crate::output::Output;
use crate::reader::{Container, Holds, reader};
use crate::spans::{Activity, Prompt, Span, SpanFormat, SpanTraces, Spans};

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<Spans<LangSmith>>,
    holds: Holds::Exports,
};

fn recognises(record: Json) -> bool {
    record
        .get("run_type|dotted_order|post.0.run_type|patch.0.dotted_order")
        .is_string()
        || (record.key("operation").is("patch") && record.has("id"))
}

struct LangSmith;

impl SpanFormat for LangSmith {
    fn read(record: Json, traces: &mut SpanTraces, out: &mut Output) {
        if record.get("post|patch").is_array() {
            for run in record
                .key("post")
                .items()
                .chain(record.key("patch").items())
            {
                read_run(run, Json::default(), Json::default(), traces, out);
            }
        } else {
            read_run(record, Json::default(), Json::default(), traces, out);
        }
    }
}

fn read_run(run: Json, trace: Json, parent: Json, traces: &mut SpanTraces, out: &mut Output) {
    let (id, kind, error) = (
        run.get("id|run_id"),
        run.key("run_type"),
        run.get("error|error_preview"),
    );
    let trace = run.key("trace_id").or(trace);
    let metadata = run.get("extra.metadata|metadata|custom_metadata");
    let nearest_ancestor = run.key("parent_run_ids").items().last().unwrap_or_default();
    let mut span = Span {
        format: "langsmith",
        id: id.text().into_owned(),
        parent: run
            .key("parent_run_id")
            .or(nearest_ancestor)
            .or(parent)
            .text()
            .into_owned(),
        name: run.key("name").text().into_owned(),
        start: run.key("start_time").time(),
        end: run.key("end_time").time(),
        failed: (error.string().is_some() || run.key("status").is("error")).then_some(true),
        call_id: run.get("extra.tool_call_id").text().into_owned(),
        ..Span::default()
    };
    // A patch does not say what kind of run it ends.
    if kind.is("llm") {
        span.activity = Activity::Model;
    } else if kind.is("tool") {
        span.activity = Activity::Tool;
    }
    let known = if kind.exists() {
        Some(span.activity)
    } else {
        traces.activity_of(&span.id)
    };
    if known.is_none_or(|activity| activity == Activity::Model) {
        span.agent = metadata.key("lc_agent_name").string();
        span.model = metadata
            .key("ls_model_name")
            .or(run.get("extra.invocation_params").get("model|model_name"))
            .string();
        span.prompt = Prompt::read(run.key("inputs"));
        if span.prompt.tools.names.is_empty() {
            span.prompt.tools = Tools::of(run.get("extra.invocation_params"));
        }
        run.key("outputs").unpacked(|outputs| {
            span.usage = None;
            span.add_usage(ReportedUsage::of_usage(outputs.key("usage_metadata")));
            span.set_reply(outputs);
        });
        if span.usage.is_none() {
            span.add_usage(ReportedUsage::of_usage(metadata.key("usage_metadata")));
            let counted = span
                .usage
                .or(dialect::usage(run.key("token_usage").or(run)));
            span.usage = counted.filter(|usage| usage.total() > 0);
        }
        span.add_billing(dialect::seller(metadata.key("ls_provider")));
        span.add_billing(dialect::estimate(run.key("total_cost")));
    }
    if known.is_none_or(|activity| activity == Activity::Tool) {
        let (inputs, outputs) = (run.key("inputs"), run.key("outputs"));
        let only_input = inputs.key("input").exists() && inputs.entries().count() == 1;
        let output = outputs.key("output").or(outputs);
        span.set_tool_data(
            if only_input {
                inputs.key("input")
            } else {
                inputs
            },
            if span.failed.is_some() {
                error.or(output)
            } else {
                output
            },
        );
    }
    traces.add(trace.string(), span, out);
    for child in run.key("child_runs").items() {
        read_run(child, trace, id, traces, out);
    }
}
