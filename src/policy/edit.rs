//! Changes a rule in the part of the policy that governs the run on show.

use leptos::prelude::*;
use loopmeter_core::{Gauge, Policy, Rules, policy::Section};

use crate::state::App;

/// No policy has this value, so setting it shows whether a section overrules a setting.
const UNUSED_VALUE: f64 = 0.314_151_617;

#[derive(Clone, Copy)]
pub enum Rule {
    Sensitivity(f64),
    Limit(Gauge, Option<f64>),
}

impl App {
    /// The rules for the run on show.
    pub fn rules(self) -> Rules {
        let (task_type, model) = self.type_and_model();
        self.policy
            .read()
            .rules(task_type.as_deref(), model.as_deref())
    }

    pub(super) fn set_rule(self, rule: Rule) {
        let (task_type, model) = untrack(|| self.type_and_model());
        self.policy
            .update(|policy| set(policy, task_type.as_deref(), model.as_deref(), rule));
    }

    /// Says which runs a change to this rule would reach, unless that is all of them.
    pub(super) fn scope_note(self, rule: impl Fn(f64) -> Rule) -> Option<String> {
        let (task_type, model) = self.type_and_model();
        let rule = rule(UNUSED_VALUE);
        match scope(
            &self.policy.read(),
            task_type.as_deref(),
            model.as_deref(),
            rule,
        ) {
            Scope::AllRuns => None,
            Scope::TaskType(name) => Some(format!("Applies only to the task type “{name}”")),
            Scope::Model(name) => Some(format!("Applies only to the model “{name}”")),
        }
    }

    fn type_and_model(self) -> (Option<String>, Option<String>) {
        self.with_shown(|shown| (shown.report.task_type.clone(), shown.model.clone()))
            .unwrap_or_default()
    }
}

/// The part of the policy that a change goes into.
enum Scope {
    AllRuns,
    TaskType(String),
    Model(String),
}

fn set(policy: &mut Policy, task_type: Option<&str>, model: Option<&str>, rule: Rule) {
    let probe = match rule {
        Rule::Sensitivity(_) => Rule::Sensitivity(UNUSED_VALUE),
        Rule::Limit(gauge, _) => Rule::Limit(gauge, Some(UNUSED_VALUE)),
    };
    let section: &mut Section = match scope(policy, task_type, model, probe) {
        Scope::AllRuns => return set_for_all(policy, rule),
        Scope::TaskType(name) => policy.task_types.entry(name).or_default(),
        Scope::Model(name) => policy.models.entry(name).or_default(),
    };
    match rule {
        Rule::Sensitivity(sensitivity) => section.sensitivity = Some(sensitivity),
        Rule::Limit(gauge, limit) => drop(section.limits.insert(gauge, limit)),
    }
}

fn set_for_all(policy: &mut Policy, rule: Rule) {
    match rule {
        Rule::Sensitivity(sensitivity) => policy.sensitivity = Some(sensitivity),
        Rule::Limit(gauge, limit) => drop(policy.limits.insert(gauge, limit)),
    }
}

/// All runs, unless a section would overrule the rule for this one.
fn scope(policy: &Policy, task_type: Option<&str>, model: Option<&str>, rule: Rule) -> Scope {
    let mut general = policy.clone();
    set_for_all(&mut general, rule);
    let overruled = |rules: Rules| match rule {
        Rule::Sensitivity(sensitivity) => rules.sensitivity != sensitivity,
        Rule::Limit(gauge, limit) => rules.limit(gauge) != limit,
    };
    match (task_type, model) {
        _ if !overruled(general.rules(task_type, model)) => Scope::AllRuns,
        (Some(task_type), _) => Scope::TaskType(task_type.to_owned()),
        (None, model) => {
            let governs = |name: &&String| {
                let alone = Policy {
                    models: policy
                        .models
                        .clone()
                        .into_iter()
                        .filter(|(other, _)| other == *name)
                        .collect(),
                    ..general.clone()
                };
                overruled(alone.rules(None, model))
            };
            let name = policy
                .models
                .keys()
                .filter(governs)
                .max_by_key(|name| name.len())
                .cloned();
            Scope::Model(name.unwrap_or_default())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_takes_effect_for_the_run_on_show_and_leaves_other_sections_alone() {
        let text = r#"{"task_types": {"a": {"limits": {"steps": 5}}}, "models": {"gpt-4o": {"limits": {"steps": 6, "tokens": 7}}}}"#;
        let scopes = [
            (Some("a"), None),
            (None, Some("openai/gpt-4o")),
            (None, None),
        ];
        for changed in scopes {
            let mut policy = Policy::from_json(text).unwrap();
            set(
                &mut policy,
                changed.0,
                changed.1,
                Rule::Limit(Gauge::Steps, Some(9.0)),
            );
            for scope in scopes {
                assert_eq!(
                    policy.rules(scope.0, scope.1).limit(Gauge::Steps) == Some(9.0),
                    scope == changed
                );
            }
            assert_eq!(
                policy
                    .rules(None, Some("openai/gpt-4o"))
                    .limit(Gauge::Tokens),
                Some(7.0)
            );
        }
    }
}
