//! Reads a host's step, which may hold or be a provider's own response.

use loopmeter_core::{Billing, InnerCall, Step};
use loopmeter_import::{Importer, read_usage};
use serde_json::{Map, Value, json};

use super::argument::{Argument, read};
use crate::{Error, Guard};

/// A response has one of these, and a step has none.
const RESPONSE_POINTERS: [&str; 7] = [
    "/choices",
    "/candidates",
    "/content/0",
    "/stop_reason",
    "/object",
    "/output/message",
    "/response_metadata",
];
/// As seconds, these are the years from 2001 on. As milliseconds, they are before 1974.
const SECONDS_SINCE_1970: std::ops::Range<f64> = 1e9..1e11;

pub(super) fn read_step(mut argument: Argument, guard: &Guard) -> Result<Step, Error> {
    let has = |argument: &Argument, key| argument.0.get(key).is_some();
    if RESPONSE_POINTERS
        .iter()
        .any(|path| argument.0.pointer(path).is_some())
    {
        argument = Argument(json!({"response": argument.0}));
    }
    if let Some(time) = argument.0.get_mut("time").filter(|time| time.is_f64()) {
        *time = milliseconds(time.as_f64().unwrap_or_default()).into();
    }
    let (has_output, has_calls) = (has(&argument, "output"), has(&argument, "calls"));
    let (usage, response) = (argument.take("usage"), argument.take("response"));
    let mut step: Step = argument.whole()?;
    if let Some(usage) = usage {
        add_usage(&mut step, usage)?;
    }
    let responses = response
        .map(whole_responses)
        .transpose()?
        .unwrap_or_default();
    let Some((last, earlier)) = responses.split_last() else {
        return Ok(step);
    };
    if !has_output {
        let reply = read_reply(last);
        step.output = reply.output;
        if step.reasoning.is_empty() {
            step.reasoning = reply.reasoning;
        }
        if !has_calls {
            step.calls = reply.calls;
        }
    }
    let asked = step.model.take();
    read_usage(&last.to_string(), &mut step);
    step.model = choose_model(asked, step.model.take(), guard);
    earlier
        .iter()
        .for_each(|response| add_inner_call(&mut step, response, guard));
    Ok(step)
}

/// Python's clocks give seconds, as floats.
fn milliseconds(time: f64) -> i64 {
    let unit = if SECONDS_SINCE_1970.contains(&time) {
        1000.0
    } else {
        1.0
    };
    (time * unit).round() as i64
}

/// Loopmeter's own counts are read strictly, and any others as a provider's.
fn add_usage(step: &mut Step, usage: Value) -> Result<(), Error> {
    let is_own = usage.get("input").or(usage.get("output")).is_some();
    let counts_nothing = |fields: &Map<_, _>| fields.values().all(|field| *field == json!({}));
    if !is_own && read_usage(&usage.to_string(), step) {
        let mut unreadable = step
            .billing
            .iter()
            .flat_map(|billing| &billing.unreadable_counts);
        if let Some(count) = unreadable.next() {
            return Err(Error::Input(format!("usage.{count} is not a count")));
        }
    } else if is_own || !usage.as_object().is_some_and(counts_nothing) {
        step.usage = Some(read(usage, "usage")?);
    }
    Ok(())
}

/// Joins the events of a stream into its response. An event with a new id begins the next response.
fn whole_responses(given: Value) -> Result<Vec<Value>, Error> {
    let events = if given.is_array() {
        given
    } else {
        json!([given])
    };
    let mut responses: Vec<Value> = Vec::new();
    for mut event in read::<Vec<Map<String, Value>>>(events, "response")?
        .into_iter()
        .map(Value::Object)
    {
        if let Some(key) = ["message", "response"]
            .into_iter()
            .find(|&key| event[key].get("id").is_some())
        {
            event = event[key].take();
        }
        let is_another = |response: &Value| {
            let id = |json: &Value| {
                json["id"]
                    .as_str()
                    .filter(|id| !id.is_empty())
                    .map(str::to_owned)
            };
            id(response)
                .zip(id(&event))
                .is_some_and(|(old, new)| old != new)
        };
        match responses
            .last_mut()
            .filter(|response| !is_another(response))
        {
            Some(response) => update(response, event),
            None => responses.push(event),
        }
    }
    Ok(responses)
}

fn update(old: &mut Value, new: Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in new {
                update(old.entry(key).or_insert(Value::Null), value);
            }
        }
        (old, new) => *old = new,
    }
}

/// What the model said, as the importers read it.
fn read_reply(response: &Value) -> Step {
    let mut reply = Step::default();
    let mut keep = |_run, step| reply = step;
    let mut importer = Importer::default();
    importer.read("response", &mut response.to_string().as_bytes(), &mut keep);
    importer.finish(&mut keep);
    reply
}

/// The caller may know only a deployment's name, so the response's wins. The caller's is kept where
/// it alone has a price, or adds a seller or a region.
pub(super) fn choose_model(
    asked: Option<String>,
    named: Option<String>,
    guard: &Guard,
) -> Option<String> {
    match (asked, named.filter(|name| !name.is_empty())) {
        (Some(asked), Some(named)) if asked != named => {
            let says_more = asked.contains(&named) || !guard.has_price(&named);
            Some(if says_more && guard.has_price(&asked) {
                asked
            } else {
                named
            })
        }
        (asked, named) => named.or(asked),
    }
}

/// A framework may make further requests for one step, to retry or to summarise.
fn add_inner_call(step: &mut Step, response: &Value, guard: &Guard) {
    let mut inner = Step::default();
    read_usage(&response.to_string(), &mut inner);
    let Some(usage) = inner.usage else {
        return;
    };
    *step.usage.get_or_insert_default() += usage;
    let billing: &mut Billing = step.billing.get_or_insert_default();
    billing.inner_calls.push(InnerCall {
        model: inner.model.filter(|model| guard.has_price(model)),
        usage,
        ..InnerCall::default()
    });
}
