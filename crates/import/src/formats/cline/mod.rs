//! The tasks of Cline and of Roo Code, which began as a fork of it.
//!
//! A task's folder has two files: its conversation with the model, and the messages that the editor
//! showed, which hold each request's usage. Newer releases of Cline keep a session in one file.

mod text;
mod usage;
mod xml;

use loopmeter_core::Speaker;
use loopmeter_core::json::{Document, Json};
use usage::{ClineMetrics, ClineRequest, requests};

use super::sub_agent_name;
use crate::dialect::{Answer, Turn, plain_text};
use crate::output::{Output, RunId};
use crate::reader::{Container, Holds, Reader, reader};
use crate::transcript::Transcript;

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<Cline>,
    holds: Holds::Exports,
};

const FORMAT: &str = "cline";

/// How many messages are searched for a mark of these tools.
const MESSAGES_SEARCHED: usize = 4;

fn is_shown_list(record: Json) -> bool {
    let first = record.get("0");
    first.key("type").is("say|ask") && first.has("ts")
}

fn recognises(record: Json) -> bool {
    let is_marked = |message: Json| {
        let mut texts = message
            .key("content")
            .items()
            .map(|part| part.key("text").word());
        message.has("role")
            && (message.has("modelInfo") || texts.any(|text| text.starts_with(text::ENVIRONMENT)))
    };
    let is_session = record.has("sessionId") && record.has("updated_at");
    is_shown_list(record)
        || record.items().take(MESSAGES_SEARCHED).any(is_marked)
        || (is_session && record.key("agent").is("lead|subagent|teammate"))
}

/// Adds what the model was sent: results, the person's words, and the editor's own notes.
fn hear(message: Json, transcript: &mut Transcript) {
    let is_summary = message.key("isSummary").is_true()
        || message
            .get("metadata.kind")
            .is("compaction|compaction_summary");
    transcript.compacted |= is_summary;
    let mut parts = message.key("content").each();
    while let Some(part) = parts.next() {
        if part.key("type").is("tool_result") {
            let mut answer = Answer::read(part);
            // A tool that takes a list reports on each item.
            let mut outcomes = part
                .key("content")
                .items()
                .filter_map(|item| item.key("success").flag());
            answer.failed = answer.failed.max(outcomes.any(|ok| !ok).then_some(true));
            text::answer(answer, transcript);
            continue;
        }
        let mut said = plain_text(part);
        if let Some((_, rest)) = text::split_result(&said) {
            if rest.is_empty() {
                said.extend(["\n", &plain_text(parts.next().unwrap_or_default())]);
            }
            text::answer(
                Answer {
                    text: said,
                    ..Answer::default()
                },
                transcript,
            );
        } else if is_summary {
            transcript.hear(Speaker::Harness, said);
        } else {
            text::hear(said, transcript);
        }
    }
}

fn reply(message: Json) -> Turn {
    let mut turn = Turn {
        model: message.get("modelInfo.modelId|modelInfo.id").string(),
        time: message.key("ts").time(),
        ..Turn::default()
    };
    turn.add_content(message.key("content"));
    if turn.calls.is_empty() {
        turn.calls = xml::take_calls(&mut turn.text);
    }
    turn
}

fn read_conversation(messages: Json, shown: Json, mut transcript: Transcript, out: &mut Output) {
    let mut requests = requests(shown).peekable();
    let mut metrics = ClineMetrics::default();
    for message in messages.items() {
        let is_reply = message.key("role").is("assistant") && !message.key("isSummary").is_true();
        if message.get("metadata.displayOnly").is_true() || !message.has("role") {
            continue;
        } else if !is_reply {
            hear(message, &mut transcript);
            continue;
        }
        let mut turn = reply(message);
        // A reply answers the last request before it. Earlier ones failed, or were undone.
        let mut own = None::<ClineRequest>;
        while let Some(next) = requests.next_if(|next| match turn.time.micros() {
            Some(_) => next.time <= turn.time,
            None => own.is_none(),
        }) {
            let earlier = if next.is_total {
                Some(next)
            } else {
                own.replace(next)
            };
            earlier
                .into_iter()
                .for_each(|earlier| earlier.add_beside(&mut transcript));
        }
        let reported = match own {
            Some(request) => {
                turn.time = turn.time.or(request.time);
                request.usage
            }
            None => metrics.usage(message, transcript.run, out),
        };
        turn.merge(
            reported
                .sold_by(message.get("modelInfo.providerId|modelInfo.provider"))
                .into(),
        );
        transcript.reply(turn, out);
    }
    requests.for_each(|request| request.add_beside(&mut transcript));
    transcript.end(out);
}

fn read_session(session: Json, out: &mut Output) {
    let id = session.key("sessionId");
    let mut transcript = match session.get("origin.parentThreadId").string() {
        top @ Some(_) => {
            let name = sub_agent_name(session.key("agent").string().as_deref(), id.word());
            Transcript::delegated(out.join(FORMAT, top), name, None)
        }
        None => Transcript::new(out.join(FORMAT, id.string())),
    };
    transcript.hear(
        Speaker::System,
        session.key("system_prompt").text().into_owned(),
    );
    read_conversation(session.key("messages"), Json::default(), transcript, out);
}

/// Reads a task's files, of which one may be missing.
fn read_task(conversation: Json, shown: Json, out: &mut Output) -> RunId {
    let mut transcript = Transcript::new(out.open(FORMAT, None));
    let run = transcript.run;
    if conversation.exists() {
        read_conversation(conversation, shown, transcript, out);
        return run;
    }
    out.info(run).content_missing = true;
    for request in requests(shown) {
        let turn = Turn {
            model: request.model,
            time: request.time,
            ..request.usage.into()
        };
        transcript.reply(turn, out);
    }
    transcript.flush(out);
    run
}

#[derive(Default)]
struct Cline {
    /// The folder, the name and the content of a task's file, whose partner may come next.
    waiting: Option<(String, String, Document)>,
}

impl Reader for Cline {
    fn record(&mut self, record: Json, out: &mut Output) {
        if !record.is_array() {
            out.is_session = true;
            return read_session(record, out);
        }
        out.found_steps = true;
        let partner = self.waiting.take_if(|(folder, _, other)| {
            let ends = [record, other.root()].map(is_shown_list);
            folder == out.folder() && ends[0] != ends[1]
        });
        let Some((_, file, other)) = partner else {
            self.finish(out);
            let (folder, file) = (out.folder().to_owned(), out.file.to_owned());
            self.waiting = Some((folder, file, record.to_document()));
            return;
        };
        let (mut own, mut partner) = ((record, out.file), (other.root(), &*file));
        if is_shown_list(record) {
            std::mem::swap(&mut own, &mut partner);
        }
        let run = read_task(own.0, partner.0, &mut out.for_file(own.1));
        out.for_file(partner.1).resume(run);
    }

    fn finish(&mut self, out: &mut Output) {
        if let Some((_, file, alone)) = self.waiting.take() {
            let (alone, out) = (alone.root(), &mut out.for_file(&file));
            match is_shown_list(alone) {
                true => read_task(Json::default(), alone, out),
                false => read_task(alone, Json::default(), out),
            };
        }
    }
}
