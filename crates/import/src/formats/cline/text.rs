//! What these tools write in the user's role: results, the person's words, and notes of their own.

use loopmeter_core::Speaker;

use crate::dialect::Answer;
use crate::transcript::Transcript;

/// Opens the note on the editor's state that ends every message.
pub const ENVIRONMENT: &str = "<environment_details>";

/// The tags around what a person typed.
const PERSON_TAGS: [&str; 5] = ["task", "user_input", "user_message", "feedback", "answer"];

/// How a result begins when the tool failed or was refused. Roo writes newer ones as JSON.
const FAILURES: [&str; 5] = [
    "The tool execution failed",
    "The user denied this operation",
    "<error_details>",
    "{\"status\":\"error\"",
    "{\"status\":\"denied\"",
];

/// The tool's name and its output in `[read_file for 'a.txt'] Result:`.
pub fn split_result(text: &str) -> Option<(&str, &str)> {
    let (header, output) = text.strip_prefix('[')?.split_once("] Result:")?;
    let name = header.split(' ').next()?;
    let is_name = name
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    is_name.then(|| (name, output.strip_prefix('\n').unwrap_or(output)))
}

fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&["<", tag].concat())?;
    let (attributes, rest) = rest.split_once('>')?;
    let (inner, _) = rest.rsplit_once(&["</", tag, ">"].concat())?;
    (attributes.is_empty() || attributes.starts_with(' ')).then(|| inner.trim())
}

fn typed(text: &str) -> Option<String> {
    PERSON_TAGS
        .iter()
        .find_map(|tag| inside(text, tag))
        .map(str::to_owned)
}

/// Whether a command failed, if the lines before its output give its exit code.
fn command_failed(output: &str) -> Option<bool> {
    let opening = output
        .lines()
        .take(2)
        .take_while(|line| !line.starts_with("Output:"));
    let codes = opening.filter_map(|line| line.split_once("xit code"));
    let (_, code) = codes.last()?;
    let code = code.trim_start_matches([':', ' ']);
    code.starts_with(|c: char| c.is_ascii_digit())
        .then(|| !code.starts_with('0'))
}

pub fn answer(mut answer: Answer, transcript: &mut Transcript) {
    if let Some((_, output)) = split_result(&answer.text) {
        answer.text = output.to_owned();
    }
    let text = answer.text.trim();
    let by_text = if FAILURES.iter().any(|opening| text.starts_with(opening)) {
        Some(true)
    } else if text.starts_with("Command ") {
        command_failed(text)
    } else {
        Some(false)
    };
    answer.failed = answer.failed.max(by_text);
    // The person's reply to a question, or to finished work, ends the result of that call.
    let last_tag = text
        .rsplit_once("</")
        .and_then(|(_, tag)| tag.strip_suffix('>'));
    let last_tag = last_tag.filter(|tag| PERSON_TAGS[2..].contains(tag));
    let said = last_tag
        .and_then(|tag| inside(text, tag))
        .map(str::to_owned);
    transcript.answer(answer);
    transcript.hear(Speaker::Person, said.unwrap_or_default());
}

pub fn hear(text: String, transcript: &mut Transcript) {
    // These come with every step and change with the clock, so they are no news.
    let is_boilerplate = [ENVIRONMENT, "# task_progress", "# TODO LIST", "# Todo List"]
        .iter()
        .any(|opening| text.trim_start().starts_with(opening));
    if is_boilerplate {
        if let Some(model) = inside(&text, "model") {
            transcript.defaults.model = Some(model.to_owned());
        }
        return transcript.hear(Speaker::System, text);
    }
    match typed(&text).filter(|_| !transcript.defaults.delegated) {
        Some(typed) => transcript.hear(Speaker::Person, typed),
        None => transcript.hear(Speaker::Harness, text),
    }
}
