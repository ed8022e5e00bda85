//! The policy that tuning starts from.

use std::path::Path;

use anyhow::{Context, Result};
use loopmeter_core::Policy;
use serde_json::Value;

use crate::settings::{PolicyArgs, read_text};

/// The policy that is named, laid over the one in the output file so that none of that is lost.
pub fn policy(named: &PolicyArgs, out: Option<&Path>) -> Result<Policy> {
    let Some(path) = out.filter(|path| path.is_file()) else {
        return named.load();
    };
    let text = read_text(path)?;
    if text.trim().is_empty() {
        return named.load();
    }
    // A mistyped command must not replace a trace.
    let stored = Policy::from_json(&text).with_context(|| {
        format!(
            "{} exists and is not a policy, so it was left alone",
            path.display()
        )
    })?;
    if !named.is_given() {
        return Ok(stored);
    }
    let mut merged = serde_json::from_str(&stored.to_json())?;
    overlay(&mut merged, serde_json::from_str(&named.load()?.to_json())?);
    Policy::from_json(&merged.to_string()).with_context(|| {
        format!(
            "the policy conflicts with the settings that {} holds",
            path.display()
        )
    })
}

fn overlay(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            for (key, value) in over {
                overlay(under.entry(key).or_insert(Value::Null), value);
            }
        }
        (under, over) => *under = over,
    }
}
