//! The Agent Trajectory Interchange Format, which Harbor writes.

use std::collections::HashMap;

use loopmeter_core::{Speaker, Usage};

use super::{Kind, Reader, reader};
use crate::apportion::shares;
use crate::dialect::{self, Answer, Call, Tools, Turn, plain_text};
use crate::json::Json;
use crate::output::{Output, Run};
use crate::transcript::Transcript;

pub const KIND: Kind = Kind {
    recognises,
    reader: reader::<Atif>,
    event_log: false,
};

/// The most model calls that one step is taken to stand for.
const MAX_CALLS_A_STEP: u64 = 100;

fn recognises(record: Json) -> bool {
    record.get("schema_version").word().starts_with("ATIF")
        || (record.get("steps.0").has("step_id") && record.get("steps.0").has("source"))
}

fn agent_step(step: Json, transcript: &mut Transcript, out: &mut Output) {
    let answer = |result: Json| Answer {
        id: result.get("source_call_id").text().into_owned(),
        failed: result
            .get("is_error|extra.is_error|extra.tool_result_is_error")
            .flag(),
        ..Answer::read(result)
    };
    let mut turn = Turn {
        model: step.get("model_name").string(),
        time: step.get("timestamp").time(),
        usage: dialect::usage(step.get("metrics")),
        billing: dialect::estimate(step.get("metrics.cost_usd")),
        text: plain_text(step.get("message")),
        reasoning: plain_text(step.get("reasoning_content")),
        calls: step.get("tool_calls").items().map(Call::read).collect(),
        answers: step
            .get("observation.results")
            .items()
            .map(answer)
            .collect(),
        ..Turn::default()
    };
    match step.get("llm_call_count").count() {
        // The harness ran these tools without asking the model.
        Some(0) if transcript.last().is_some() => return transcript.extend(turn),
        Some(0) if turn.calls.is_empty() => return transcript.hear(Speaker::Harness, turn.text),
        Some(count @ 2..) => {
            let weights = vec![1; count.min(MAX_CALLS_A_STEP) as usize];
            let mut usages = shares(turn.usage.unwrap_or_default(), &weights, &weights);
            let last = usages.pop();
            out.info(transcript.run).usage_apportioned |= turn.usage.is_some();
            for usage in usages {
                let usage = turn.usage.and(Some(usage));
                transcript.reply(
                    Turn {
                        model: turn.model.clone(),
                        time: turn.time,
                        usage,
                        ..Turn::default()
                    },
                    out,
                );
            }
            turn.usage = turn.usage.and(last);
        }
        _ => {}
    }
    transcript.reply(turn, out);
}

fn references(step: Json) -> impl Iterator<Item = Json> {
    step.get("observation.results")
        .items()
        .flat_map(|result| result.get("subagent_trajectory_ref").items())
}

#[derive(Default)]
struct Atif {
    /// The run of each file that was read or referred to, and whether it is a sub-agent's.
    files: HashMap<String, (Run, bool)>,
    sub_agents: usize,
}

impl Atif {
    fn sub_agent(&mut self, trajectory: Json, run: Run, parent: Option<String>) -> Transcript {
        self.sub_agents += 1;
        Transcript::delegated(
            run,
            format!(
                "{} #{}",
                trajectory.get("agent.name").text(),
                self.sub_agents
            ),
            parent,
        )
    }

    fn trajectory(&mut self, trajectory: Json, mut transcript: Transcript, out: &mut Output) {
        transcript.defaults.model = trajectory.get("agent.model_name").string();
        transcript.offer(Tools::read(trajectory.get("agent.tool_definitions")), out);
        let mut children = trajectory.get("subagent_trajectories").items();
        let (run, name) = (transcript.run, transcript.defaults.agent.clone());
        let mut read_child = |child, out: &mut Output| {
            let transcript = self.sub_agent(child, run, name.clone());
            self.trajectory(child, transcript, out);
        };
        for step in trajectory.get("steps").items() {
            let (source, copied) = (step.get("source"), step.get("is_copied_context").is_true());
            transcript.compacted |= copied || step.get("extra.context_management").exists();
            if source.is("agent") && !copied {
                agent_step(step, &mut transcript, out);
            } else {
                let by_harness = copied
                    || transcript.defaults.delegated
                    || (source.is("system") && transcript.last().is_some());
                let from = if source.is("system") {
                    Speaker::System
                } else {
                    Speaker::User
                };
                transcript.hear(
                    if by_harness { Speaker::Harness } else { from },
                    plain_text(step.get("message")),
                );
            }
            for child in children.by_ref().take(references(step).count()) {
                transcript.settle(out);
                read_child(child, out);
            }
        }
        transcript.flush(out);
        children.for_each(|child| read_child(child, out));
    }
}

impl Reader for Atif {
    fn record(&mut self, record: Json, out: &mut Output) {
        let path = |name: Json| Some([out.folder(), &name.string()?].concat());
        let delegated = record
            .get("steps")
            .items()
            .flat_map(references)
            .filter_map(|to| Some((path(to.get("trajectory_path"))?, true)));
        let linked: Vec<_> = path(record.get("continued_trajectory_ref"))
            .map(|path| (path, false))
            .into_iter()
            .chain(delegated)
            .collect();
        let known = self.files.remove(out.file);
        let read_before = || {
            linked
                .iter()
                .find_map(|(path, _)| self.files.remove(&format!("read {path}")))
        };
        let run = match known.or_else(read_before) {
            Some((run, _)) => out.resume(run),
            None => out.open("atif", record.get("session_id").string()),
        };
        self.files
            .insert(format!("read {}", out.file), (run, false));
        self.files.extend(
            linked
                .into_iter()
                .map(|(path, delegated)| (path, (run, delegated))),
        );

        let is_sub_agent = known.is_some_and(|known| known.1);
        let transcript = if is_sub_agent {
            self.sub_agent(record, run, None)
        } else {
            Transcript::new(run)
        };
        let totals = record.get("final_metrics");
        let stated = Usage {
            input: totals.get("total_prompt_tokens").count(),
            cache_read: totals.get("total_cached_tokens").count(),
            output: totals.get("total_completion_tokens").count(),
            ..Usage::default()
        };
        // A continuation's totals include those of the files before it.
        let info = out.info(run);
        if stated.total() > info.stated_usage.map_or(0, |usage| usage.total()) {
            info.stated_usage = Some(stated);
        }
        info.stated_cost_usd = info
            .stated_cost_usd
            .into_iter()
            .chain(totals.get("total_cost_usd").number())
            .reduce(f64::max);
        if info.files.len() > 1 {
            self.trajectory(record, transcript, out);
        } else {
            out.whole_run(run, &mut |out| {
                self.trajectory(record, Transcript::new(run), out)
            });
        }
    }
}
