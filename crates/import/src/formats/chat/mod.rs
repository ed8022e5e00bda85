//! What people dump from their own code: messages, requests, responses, and logs of calls.

mod record;
mod threads;

use loopmeter_core::Speaker;
use loopmeter_core::json::Json;
use record::{
    MODEL, RUN_ID, automatic_history, dialect_of_request, holds_messages, is_bedrock_log,
    is_snapshot, is_update, request_of, response_of,
};
use threads::Threads;

use loopmeter_core::Billing;

use crate::dialect::{
    self, ReportedUsage, Role, Tools, Turn, dialect_of, history_marks, is_response, reply_mark,
};
use crate::output::{Output, RunId};
use crate::reader::{Container, Holds, Reader, reader};
use crate::seen::Seen;
use crate::transcript::Transcript;

pub static CONTAINER: Container = Container {
    recognises,
    reader: reader::<Chat>,
    holds: Holds::Messages,
};

const PLAIN: &str = "openai-chat";

fn recognises(record: Json) -> bool {
    holds_messages(request_of(record))
        || response_of(record).exists()
        || is_bedrock_log(record)
        || is_snapshot(record)
}

/// Copies the labels that a user may put beside a run's messages or steps.
pub fn label(run: RunId, record: Json, out: &mut Output) {
    let info = out.info(run);
    info.task_type = record.key("task_type").string().or(info.task_type.take());
    let success = record.key("success");
    info.success = success
        .flag()
        .or(success.count().map(|score| score > 0))
        .or(info.success);
}

fn name_format(run: RunId, dialect: Option<&str>, out: &mut Output) {
    let format = &mut out.info(run).format;
    if let Some(dialect) = dialect.filter(|_| format == PLAIN) {
        dialect.clone_into(format);
    }
}

#[derive(Default)]
struct Chat {
    threads: Threads,
    /// How many threads earlier files began.
    earlier: usize,
    /// The thread that a lone message or response belongs to.
    current: Option<usize>,
    /// The hashes of the logged calls.
    calls_seen: Seen,
    /// The marks of the latest LangGraph checkpoint. Its history lists the earlier ones after it.
    checkpoint: Vec<String>,
}

impl Chat {
    fn start(&mut self, id: Option<String>, out: &mut Output) -> usize {
        self.threads.start(Transcript::new(out.open(PLAIN, id)))
    }

    /// The thread that a request continues, and how many of its turns are known already.
    fn find(&self, request: Json, turns: &[Turn], marks: &[String]) -> Option<(usize, usize)> {
        let by_id = self.threads.by_tip(
            request
                .get("previous_response_id|previous_interaction_id")
                .word(),
        );
        let follows = by_id.or(self.current.filter(|_| is_update(request, turns)));
        follows
            .map(|thread| (thread, 0))
            .or_else(|| self.threads.find(turns, marks))
    }

    fn request(
        &mut self,
        record: Json,
        request: Json,
        response: Json,
        reply: Option<&Turn>,
        out: &mut Output,
    ) -> Option<usize> {
        let mut turns = dialect::history(request);
        let mut automatic = dialect::history(automatic_history(response));
        dialect::join_fragments(dialect::input_steps(response), &mut automatic);
        let automatic_model = reply
            .filter(|_| !automatic.is_empty())
            .and_then(|reply| reply.model.clone());
        if !automatic.is_empty() {
            turns.retain(|turn| turn.role == Role::Other(Speaker::System));
            turns.extend(automatic);
        }
        // A list that was logged by reference has had the reply added to it.
        turns.pop_if(|last| {
            last.role == Role::Model
                && reply.is_some_and(|reply| reply_mark(reply) == reply_mark(last))
        });
        let whole_run = reply.is_none() && record.has("id");
        let marks = if whole_run {
            Vec::new()
        } else {
            history_marks(&turns)
        };
        if record.has("values") || is_snapshot(record) {
            if marks
                .last()
                .is_some_and(|mark| self.checkpoint.get(marks.len() - 1) == Some(mark))
            {
                return None;
            }
            self.checkpoint.clone_from(&marks);
        }
        let found = self
            .find(request, &turns, &marks)
            .filter(|&(thread, _)| reply.is_some() || thread >= self.earlier);
        let id = record.get(RUN_ID);
        let (index, known) = found.unwrap_or_else(|| (self.start(id.string(), out), 0));
        self.threads.clear_tips(index);
        if let Some(mark) = marks.into_iter().next_back() {
            self.threads.add_tip(index, mark);
        }

        let thread = &mut self.threads.all[index];
        thread.answered = false;
        let transcript = &mut thread.transcript;
        transcript.defaults.model =
            automatic_model.or(request.get(MODEL).or(record.get(MODEL)).string());
        if found.is_none() {
            transcript.offer(Tools::of(request), out);
        }
        label(out.resume(transcript.run), record, out);
        // A text `input` looks the same in two APIs, which only the response tells apart.
        let by_response = Some(response).filter(|&json| dialect::is_interaction(json));
        name_format(
            transcript.run,
            dialect_of_request(by_response.unwrap_or(request)),
            out,
        );
        for turn in turns.into_iter().skip(known) {
            if found.is_none() || turn.role != Role::Other(Speaker::System) {
                transcript.add(turn, out);
            }
        }
        if whole_run {
            transcript.flush(out);
            self.threads.all.pop();
            return None;
        }
        transcript.settle(out);
        Some(index)
    }

    fn response(&mut self, index: usize, response: Json, reply: Turn, out: &mut Output) {
        self.threads.add_tip(index, reply_mark(&reply));
        if let Some(id) = response.key("id").string() {
            self.threads.add_tip(index, id);
        }
        let thread = &mut self.threads.all[index];
        let body = response.get("candidates.0.content|output.0").or(response);
        name_format(thread.transcript.run, dialect_of(body), out);
        thread.answered = true;
        thread.transcript.reply(reply, out);
        thread.transcript.settle(out);
        thread.transcript.shrink();
    }

    fn current_thread(&mut self, out: &mut Output) -> usize {
        let index = self.current.unwrap_or_else(|| self.start(None, out));
        *self.current.insert(index)
    }

    fn message(&mut self, message: Json, out: &mut Output) {
        let index = self.current_thread(out);
        let transcript = &mut self.threads.all[index].transcript;
        name_format(transcript.run, dialect_of(message), out);
        for turn in dialect::turns(message) {
            let may_go_on = turn.fragment;
            transcript.add(turn, out);
            if !may_go_on {
                transcript.settle(out);
            }
        }
    }

    /// Whether this very call has been logged before.
    fn is_repeat(&mut self, record: Json, response: Json) -> bool {
        response.get("id|response_id").exists() && !self.calls_seen.insert_parts(&[record.raw()])
    }
}

impl Reader for Chat {
    fn record(&mut self, record: Json, out: &mut Output) {
        let (request, response) = (request_of(record), response_of(record));
        if is_bedrock_log(record) && !response.exists() {
            let message = "expected a whole reply in Bedrock's `outputBodyJson`; streamed calls and calls logged without their text are not read";
            return out.damage.broken(out.line, message.to_owned());
        }
        let has_request = record.is_array()
            || holds_messages(request)
            || automatic_history(response).get("0").exists()
            || dialect::input_steps(response).next().is_some();
        if !has_request && !is_response(response) && !response.has("stop_reason") {
            return self.message(response, out);
        }
        let text = record.get("response|completion");
        let response = if text.is_string() {
            response.or(text)
        } else {
            response
        };
        out.found_steps |= response.exists();
        if self.is_repeat(record, response) {
            return;
        }
        let reply = response.exists().then(|| {
            let mut reply = response.unpacked(dialect::reply);
            reply.time = (record.get("timestamp|start_time|time").time()).or(reply.time);
            if reply.usage.is_none() {
                reply.merge(ReportedUsage::of_usage(record.get("usage|usage_summary")).into());
            }
            reply.billing =
                Billing::merged(record::billing(record, request, response), reply.billing);
            reply
        });
        if has_request {
            self.current = self.request(record, request, response, reply.as_ref(), out);
        } else if let id @ Some(_) = record.key("custom_id").string() {
            // The requests of a batch know nothing of each other.
            self.current = Some(self.start(id, out));
        }
        if let Some(reply) = reply {
            let index = self.current_thread(out);
            self.response(index, response, reply, out);
        }
    }

    fn end_list(&mut self, _out: &mut Output) {
        self.current = None;
    }

    /// A logged call's results, and the calls after it, may be in the next file.
    fn end_file(&mut self, out: &mut Output) {
        for index in self.earlier..self.threads.all.len() {
            if !self.threads.all[index].answered {
                self.threads.all[index].transcript.flush(out);
                self.threads.all[index].transcript.shrink();
                self.threads.clear_tips(index);
            }
        }
        (self.earlier, self.current, self.checkpoint) = (self.threads.all.len(), None, Vec::new());
    }

    fn finish(&mut self, out: &mut Output) {
        for thread in &mut self.threads.all {
            thread.transcript.flush(out);
        }
    }
}
