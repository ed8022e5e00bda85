//! The events of one agent in a session.

use loopmeter_core::json::Json;
use loopmeter_core::{Speaker, Usage};

use crate::dialect::{Answer, Call, Turn, usage};
use crate::output::Output;
use crate::seen::Seen;
use crate::transcript::Transcript;

pub struct CopilotAgent {
    pub transcript: Transcript,
    /// The id of the latest model call, whose reply may span several events.
    call: String,
    /// A call's usage and model, which are recorded before its reply.
    recorded: Option<(Usage, Option<String>)>,
    /// Whether each call's usage is recorded, as it is in newer releases.
    is_metered: bool,
    pub has_copies: bool,
}

fn speaker(message: Json) -> Speaker {
    let source = message.key("source");
    let is_injected = source.exists() && !source.is("user");
    if is_injected || message.key("isAutopilotContinuation").is_true() {
        Speaker::Harness
    } else {
        Speaker::Person
    }
}

fn result(data: Json) -> Answer {
    let mut text = data.get("result.content|error.message").text().into_owned();
    let mut exit_code = data.get("shellExecution.exitCode").number();
    // A shell's output ends with its exit code, and in newer releases with a number that differs on every call.
    if let Some(start) = text.rfind('<')
        && let Some(notice) = text[start..].trim_end().strip_suffix('>')
        && let Some((_, code)) = notice.split_once(" with exit code ")
    {
        exit_code = exit_code.or(code.parse().ok());
        text.truncate(text[..start].strip_suffix('\n').map_or(start, str::len));
    }
    let has_failed = data.key("success").flag() == Some(false);
    let mut answer = Answer {
        id: data.key("toolCallId").text().into_owned(),
        text,
        failed: Some(has_failed || exit_code.is_some_and(|code| code != 0.0)),
        ..Answer::default()
    };
    answer.forget_saved_path();
    answer
}

impl CopilotAgent {
    pub fn new(transcript: Transcript) -> Self {
        Self {
            transcript,
            call: String::new(),
            recorded: None,
            is_metered: false,
            has_copies: false,
        }
    }

    pub fn event(&mut self, event: Json, seen: &mut Seen, out: &mut Output) {
        let (data, transcript) = (event.key("data"), &mut self.transcript);
        let content = || data.key("content").text().into_owned();
        match event.key("type").word() {
            "assistant.message" => self.reply(event, seen, out),
            "session.usage_record" | "assistant.usage" => self.record_usage(event, seen),
            "tool.execution_complete" if !data.key("programToolCallId").exists() => {
                // The oldest releases name the model only here.
                if let Some(step) = transcript.last().filter(|step| step.model.is_none()) {
                    step.model = data.key("model").string();
                }
                transcript.answer(result(data));
            }
            "assistant.turn_end" => transcript.settle(out),
            "user.message" if !transcript.defaults.delegated => {
                transcript.hear(speaker(data), content());
            }
            "user.message" | "system.notification" => transcript.hear(Speaker::Harness, content()),
            "system.message" => transcript.hear(Speaker::System, content()),
            "session.start" | "session.resume" | "session.model_change" => {
                let model = data.get("newModel|selectedModel").string();
                transcript.defaults.model = model.or(transcript.defaults.model.take());
            }
            "session.compaction_complete" if data.key("success").is_true() => self.compact(data),
            "session.context_cleared" => transcript.compacted = true,
            _ => {}
        }
    }

    fn reply(&mut self, event: Json, seen: &mut Seen, out: &mut Output) {
        let data = event.key("data");
        let id = data.key("messageId").word();
        if !id.is_empty() && !seen.insert_parts(&[id, event.key("timestamp").word()]) {
            self.has_copies = true;
            return self.transcript.skip_copied_reply(out);
        }
        let call = data.key("apiCallId").word();
        let goes_on = !call.is_empty() && call == self.call && self.transcript.last().is_some();
        call.clone_into(&mut self.call);
        let (recorded, model) = self.recorded.take().unzip();
        let output_only = data.key("outputTokens").count().map(|output| Usage {
            output: Some(output),
            ..Usage::default()
        });
        let turn = Turn {
            model: data.key("model").string().or(model.flatten()),
            time: event.key("timestamp").time(),
            usage: recorded.or(output_only.filter(|_| !(goes_on && self.is_metered))),
            text: data.key("content").text().into_owned(),
            reasoning: data.key("reasoningText").text().into_owned(),
            calls: data.key("toolRequests").items().map(Call::read).collect(),
            ..Turn::default()
        };
        if goes_on {
            self.transcript.extend(turn);
        } else {
            self.transcript.reply(turn, out);
        }
    }

    fn record_usage(&mut self, event: Json, seen: &mut Seen) {
        let record = event.get("data.usage|data");
        let (call, counts) = (record.key("apiCallId"), usage(record));
        self.is_metered = true;
        let key = [
            call.or(event.key("id")).word(),
            record.key("duration").word(),
            "usage",
        ];
        let Some(counts) = counts.filter(|_| seen.insert_parts(&key)) else {
            return;
        };
        let model = record.key("model").string();
        if let Some(step) = self.transcript.last()
            && call.exists()
            && call.word() == self.call
        {
            step.usage = Some(counts);
        } else {
            self.bill_unanswered();
            self.recorded = Some((counts, model));
        }
    }

    /// Usage that no reply follows paid for a summary, or for an attempt that failed.
    fn bill_unanswered(&mut self) {
        if let Some((usage, model)) = self.recorded.take() {
            self.transcript.add_side_call(model, usage.into());
        }
    }

    fn compact(&mut self, data: Json) {
        self.bill_unanswered();
        self.transcript.compacted = true;
        let summary = data.key("summaryContent").text().into_owned();
        self.transcript.hear(Speaker::Harness, summary);
    }

    pub fn end(&mut self, out: &mut Output) {
        self.bill_unanswered();
        self.transcript.end(out);
    }
}
