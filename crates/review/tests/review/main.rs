//! Small traces, written as a user's step list, put through the whole library.

mod agents;
mod design;
mod docs;
mod incident;
mod monitor;
mod safety;

use loopmeter_core::{Policy, Timestamp};
use loopmeter_cost::Catalog;
use loopmeter_report::{Bill, Keep, Pricing, Replay, Report, Run, Traces};
use loopmeter_review::{Agents, Check, Checked, Incident, Monitor, Privacy, Review};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

struct Replayed {
    run: Run,
    policy: Policy,
}

/// A run under a policy with both ceilings.
fn run(steps: impl IntoIterator<Item = Value>) -> Replayed {
    let text: String = steps.into_iter().map(|step| format!("{step}\n")).collect();
    let mut traces = Traces::read("run.jsonl", &mut text.as_bytes(), Keep::Text);
    assert_eq!(traces.problems, []);
    let run = traces.runs.remove(0);
    Replayed {
        run,
        policy: Policy::default(),
    }
    .under(json!({"limits": {"seconds": 1e6}}))
}

impl Replayed {
    fn under(self, policy: Value) -> Self {
        Self {
            policy: Policy::from_json(&policy.to_string()).unwrap(),
            ..self
        }
    }

    fn with<T>(&self, make: impl Fn(&Run, &Bill, &Replay, &Policy) -> T) -> T {
        let pricing = Pricing {
            catalog: Catalog::bundled(),
            model: None,
            today: Timestamp(1_798_761_600_000),
        };
        let bill = Bill::of(&self.run, &pricing);
        make(
            &self.run,
            &bill,
            &Replay::of(&self.run, &bill, &self.policy),
            &self.policy,
        )
    }

    fn review(&self) -> Review {
        self.with(Review::of)
    }

    fn check(&self, code: Check) -> Checked {
        self.review()
            .checks
            .into_iter()
            .find(|check| check.code == code)
            .unwrap()
    }

    fn agents(&self) -> Option<Agents> {
        self.with(Agents::of)
    }

    fn monitor(&self) -> Option<Monitor> {
        self.with(Monitor::of)
    }

    fn incident(&self, privacy: Privacy) -> Option<Incident> {
        self.with(|run, bill, replay, policy| {
            Incident::of(
                run,
                bill,
                replay,
                policy,
                &Report::new(run, bill, replay),
                privacy,
            )
        })
    }
}

fn call(name: &str, arguments: Value, result: &str) -> Value {
    json!({"calls": [{"name": name, "arguments": arguments, "result": result}]})
}

fn reply(text: &str) -> Value {
    json!({"output": text})
}

/// Sets one more field of a step.
trait Set: Sized {
    fn set(self, field: &str, value: impl Into<Value>) -> Self;

    fn after(self, from: &str, text: &str) -> Self {
        self.set("messages", json!([{"from": from, "text": text}]))
    }

    fn at(self, seconds: usize) -> Self {
        self.set(
            "time",
            Timestamp(1_798_761_600_000 + seconds as i64 * 1000)
                .to_utc()
                .to_rfc3339(),
        )
    }

    fn by(self, agent: &str) -> Self {
        self.set("agent", agent)
    }

    fn by_sub_agent(self, agent: &str) -> Self {
        self.by(agent).set("delegated", true)
    }
}

impl Set for Value {
    fn set(mut self, field: &str, value: impl Into<Value>) -> Self {
        self[field] = value.into();
        self
    }
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    }
}
