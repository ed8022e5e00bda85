//! AutoGen: the messages and saved state of 0.4 onwards, and the file log and chat history of 0.2.

mod chat_history;

pub use chat_history::CONTAINER as HISTORY_CONTAINER;
use loopmeter_core::json::Json;
use loopmeter_core::{Speaker, Usage};

use crate::dialect::{self, Answer, Call, Turn, plain_text};
use crate::output::Output;
use crate::reader::{Container, Holds, Reader, reader};
use crate::spans::{Activity, Prompt, Span, SpanFormat, SpanTraces, Spans};
use crate::transcript::Transcript;

const FORMAT: &str = "autogen";

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<AgentChat>,
    holds: Holds::Exports,
};
pub static LOG_CONTAINER: Container = Container {
    recognises: is_log_record,
    reader: reader::<Spans<FileLog>>,
    holds: Holds::Events,
};

fn is_message(json: Json) -> bool {
    json.has("source")
        && (json.has("models_usage")
            || json
                .key("type")
                .is("TextMessage|UserMessage|AssistantMessage"))
}

/// The messages of a team's state, a task's result or one agent's state.
fn thread(record: Json) -> Json {
    let of_team = record
        .key("agent_states")
        .entries()
        .map(|(_, state)| state.key("message_thread"))
        .find(|thread| thread.exists());
    of_team
        .unwrap_or(record.get("message_thread|messages|llm_context.messages|task_result.messages"))
}

fn recognises(record: Json) -> bool {
    is_message(record) || thread(record).items().take(2).any(is_message)
}

#[derive(Default)]
struct AgentChat {
    transcript: Option<Transcript>,
    /// Whether messages have shown usage. One without it was then not written by a model.
    metered: bool,
    thought: String,
}

impl AgentChat {
    fn message(&mut self, message: Json, out: &mut Output) {
        let transcript = self
            .transcript
            .get_or_insert_with(|| Transcript::new(out.open(FORMAT, None)));
        let (kind, content, source) = (
            message.get("type|__class__"),
            message.key("content"),
            message.key("source"),
        );
        let usage = dialect::usage(message.key("models_usage"));
        self.metered |= usage.is_some();
        let first = content.get("0");
        if first.has("call_id") {
            content
                .items()
                .for_each(|result| transcript.answer(Answer::read(result)));
            return transcript.settle(out);
        }
        let calls: Vec<_> = content
            .items()
            .filter(|call| call.has("arguments"))
            .map(Call::read)
            .collect();
        let text = if calls.is_empty() {
            plain_text(content)
        } else {
            plain_text(message.key("thought"))
        };
        let is_notice =
            kind.word().ends_with("Event") || kind.is("ToolCallSummaryMessage|StopMessage");
        if kind.is("ThoughtEvent") {
            self.thought = text;
        } else if usage.is_none() && calls.is_empty() && is_notice {
            // It repeats a result, or reports on the team's own working.
        } else if kind.is("SystemMessage") {
            transcript.hear(Speaker::System, text);
        } else if usage.is_none()
            && (source.word().to_ascii_lowercase().starts_with("user") || kind.is("UserMessage"))
        {
            transcript.hear(Speaker::User, text);
        } else if usage.is_none() && calls.is_empty() && self.metered {
            transcript.hear(Speaker::Harness, text);
        } else {
            let mut turn = Turn {
                name: source.string(),
                time: message.key("created_at").time(),
                usage,
                calls,
                ..Turn::default()
            };
            turn.text = std::mem::take(&mut self.thought);
            crate::dialect::append(&mut turn.text, text);
            transcript.reply(turn, out);
        }
    }
}

impl Reader for AgentChat {
    fn record(&mut self, record: Json, out: &mut Output) {
        if is_message(record) {
            return self.message(record, out);
        }
        self.end_list(out);
        self.metered = thread(record)
            .items()
            .any(|message| message.key("models_usage").exists());
        for message in thread(record).items() {
            self.message(message, out);
        }
        self.end_list(out);
    }

    fn end_list(&mut self, out: &mut Output) {
        if let Some(mut transcript) = std::mem::take(self).transcript {
            transcript.flush(out);
        }
    }

    fn end_file(&mut self, out: &mut Output) {
        self.end_list(out);
    }
}

fn is_log_record(record: Json) -> bool {
    record.has("thread_id") && record.get("wrapper_id|source_id").exists()
}

struct FileLog;

impl SpanFormat for FileLog {
    fn read(record: Json, traces: &mut SpanTraces, out: &mut Output) {
        let mut span = Span {
            format: FORMAT,
            start: record.get("start_time|timestamp").time(),
            ..Span::default()
        };
        if record.has("invocation_id") {
            let request = record.key("request");
            span.activity = Activity::Model;
            span.agent = record.key("source_name").string();
            span.model = request.key("model").string();
            span.prompt = Prompt::read(request);
            record
                .key("response")
                .unpacked(|response| span.set_reply(response));
            // A reply from AutoGen's own cache shows the usage of the call that filled it.
            if record.key("is_cached").count() == Some(1) || record.key("is_cached").is_true() {
                span.usage = Some(Usage {
                    input: Some(0),
                    output: Some(0),
                    ..Usage::default()
                });
            }
        } else if record.has("returns") {
            span.activity = Activity::Tool;
            span.result = Some(record.key("returns").text().into_owned());
        } else {
            return;
        }
        traces.add(None, span, out);
    }
}
