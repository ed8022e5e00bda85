//! Drives the guard as an agent would.

mod agents;
mod alerts;
mod budgets;
mod effects;
mod experiments;
mod finishing;
mod loops;
mod meaning;
mod pausing;
mod replay;
mod router;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicI64, Ordering},
};

use loopmeter::{
    Alert, Clock, Error, Guard, Options, Permit, Policy, Step, Timestamp, ToolCall, Usage,
};

fn guard(policy: &str) -> Guard {
    guard_with(policy, Options::default())
}

fn guard_with(policy: &str, options: Options) -> Guard {
    Guard::new(Policy::from_json(policy).unwrap(), options).unwrap()
}

/// A guard, and the alerts that it has raised.
fn alerting(policy: &str, options: Options) -> (Guard, Arc<Mutex<Vec<Alert>>>) {
    let alerts = Arc::<Mutex<Vec<Alert>>>::default();
    let kept = alerts.clone();
    let on_alert =
        Some(Box::new(move |alert: &Alert| kept.lock().unwrap().push(alert.clone())) as _);
    (
        guard_with(
            policy,
            Options {
                on_alert,
                ..options
            },
        ),
        alerts,
    )
}

/// A clock, and a function that moves it on by some seconds.
fn clock() -> (Clock, impl Fn(f64)) {
    let now = Arc::new(AtomicI64::new(1_798_761_600_000));
    let shown = now.clone();
    let wait = move |seconds: f64| _ = now.fetch_add((seconds * 1000.0) as i64, Ordering::Relaxed);
    (
        Clock::new(move || Timestamp(shown.load(Ordering::Relaxed))),
        wait,
    )
}

fn call(name: &str, arguments: &str, result: &str) -> ToolCall {
    ToolCall {
        name: name.into(),
        arguments: arguments.into(),
        result: Some(result.into()),
        failed: None,
    }
}

fn step(call: ToolCall) -> Step {
    let usage = Some(Usage {
        input: Some(900),
        output: Some(100),
        ..Usage::default()
    });
    Step {
        calls: vec![call],
        usage,
        ..Step::default()
    }
}

fn stuck() -> Step {
    step(call(
        "get_order",
        r#"{"id": 7}"#,
        "Error: the order service is unreachable",
    ))
}

/// Words that no other number gives.
fn words(number: u32) -> String {
    let word = |index: u32| {
        let hash = (number * 16 + index + 1).wrapping_mul(2_654_435_761);
        (0..6)
            .map(|place| char::from(b'a' + (hash >> (place * 5) & 31) as u8 % 26))
            .collect::<String>()
    };
    (0..12).map(word).collect::<Vec<_>>().join(" ")
}

/// A step that learns something new.
fn useful(number: u32) -> Step {
    let output = format!("Notes up to chapter {number}.");
    Step {
        output,
        ..step(call(
            "read_chapter",
            &format!(r#"{{"chapter": {number}}}"#),
            &words(number),
        ))
    }
}

fn run_until_stopped(guard: &Guard, mut step: impl FnMut(u32) -> Step) -> Error {
    for number in 1..1000 {
        if let Err(stop) = guard.before_model() {
            return stop;
        }
        guard.after_step(step(number));
    }
    panic!("the agent was never stopped");
}

/// One whole step, in which the model asks for a tool that gives this result if it is let run.
fn attempt(guard: &Guard, name: &str, arguments: &str, result: &str) -> Result<Permit, Error> {
    guard.before_model()?;
    guard.after_model(step(ToolCall {
        result: None,
        ..call(name, arguments, "")
    }));
    let permit = guard.before_tool(name, arguments)?;
    guard.after_tool(call(
        name,
        arguments,
        permit.message.as_deref().unwrap_or(result),
    ));
    Ok(permit)
}
