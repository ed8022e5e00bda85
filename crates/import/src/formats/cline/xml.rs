//! Tool calls written in the reply's text, as `<read_file><path>a.txt</path></read_file>`.

use serde_json::Value;

use crate::dialect::Call;

/// How many tags may turn out to open no call, so that a huge reply stays linear.
const MAX_FALSE_STARTS: usize = 32;

/// The name in the opening tag at the start of some text, and the text after that tag.
fn opening_tag(text: &str) -> Option<(&str, &str)> {
    let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    let text = text.strip_prefix('<')?;
    let (name, rest) = text.split_at(text.find(|c| !is_name(c))?);
    Some((name, rest.strip_prefix('>')?)).filter(|_| !name.is_empty())
}

/// The content of an element that has just opened, and the text after its end. It is not escaped.
fn until_closed<'a>(name: &str, text: &'a str) -> Option<(&'a str, &'a str)> {
    text.split_once(&["</", name, ">"].concat())
}

fn arguments(mut body: &str) -> String {
    let mut fields = Vec::new();
    while let Some((name, rest)) = opening_tag(body.trim_start()) {
        let (value, rest) = until_closed(name, rest).unwrap_or((rest, ""));
        fields.push(format!("\"{name}\":{}", Value::from(value.trim())));
        body = rest;
    }
    ["{", &fields.join(","), "}"].concat()
}

/// Takes the calls out of a reply. Every tool's name has an underscore, and its arguments are elements.
pub fn take_calls(text: &mut String) -> Vec<Call> {
    let (mut calls, mut prose, mut false_starts) = (Vec::new(), String::new(), 0);
    let mut rest = text.as_str();
    while let Some(at) = rest.find('<').filter(|_| false_starts < MAX_FALSE_STARTS) {
        prose.push_str(&rest[..at]);
        let opened = opening_tag(&rest[at..])
            .filter(|(name, body)| name.contains('_') && body.trim_start().starts_with('<'));
        if let Some((name, body)) = opened {
            if let Some((body, after)) = until_closed(name, body) {
                calls.push(Call {
                    id: String::new(),
                    name: name.to_owned(),
                    arguments: arguments(body),
                });
                rest = after;
                continue;
            }
            false_starts += 1;
        }
        prose.push('<');
        rest = &rest[at + 1..];
    }
    prose.push_str(rest);
    *text = prose.trim().to_owned();
    calls
}
