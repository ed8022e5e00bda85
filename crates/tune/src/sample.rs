//! From replayed runs to a monthly forecast's sample.

use std::{borrow::Cow, collections::BTreeMap};

use loopmeter_core::{Billing, Policy};
use loopmeter_cost::{
    Pricer, Request,
    forecast::{Sample, SampleRun, SampleStep, repeats_allowed, sensitivity_for, thresholds_with},
};
use loopmeter_report::{Bill, Pricing, Replay, Run, StepRecord};

use crate::Trial;

/// Turns runs into a [`Sample`], trying every threshold on each.
pub struct Sampler<'a> {
    policy: &'a Policy,
    pricing: Pricing<'a>,
    pricer: Pricer<'a>,
    prompt_tokens: Option<u64>,
    stop_after: u32,
    /// Each threshold's sensitivity; `None` for the policy as it stands, sections and all.
    sensitivities: Vec<Option<f64>>,
}

impl<'a> Sampler<'a> {
    /// `prompt_tokens` is added to the input of each step that records none.
    pub fn new(policy: &'a Policy, pricing: Pricing<'a>, prompt_tokens: Option<u64>) -> Self {
        let rules = policy.rules(None, None);
        let stop_after = repeats_allowed(&rules);
        let sensitivity =
            |repeats| (repeats != stop_after).then(|| sensitivity_for(&rules, repeats));
        Self {
            policy,
            pricing,
            pricer: Pricer::new(Cow::Borrowed(pricing.catalog)),
            prompt_tokens,
            stop_after,
            sensitivities: Vec::from_iter(
                thresholds_with(Some(stop_after))
                    .into_iter()
                    .map(sensitivity),
            ),
        }
    }

    /// Sums up whatever `measure` makes of each of `runs`, which is usually a call to [`Self::run`].
    pub fn sample<T>(
        mut self,
        runs: impl IntoIterator<Item = T>,
        measure: impl Fn(&mut Self, T) -> SampleRun,
    ) -> Sample {
        let (stop_after, prompt_tokens) = (self.stop_after, self.prompt_tokens);
        let runs = runs.into_iter().map(|run| measure(&mut self, run));
        Sample::new(runs, stop_after, prompt_tokens)
    }

    /// One run, as a sample takes it.
    pub fn run(&mut self, run: &Run, bill: &Bill, replay: &Replay, trial: &Trial) -> SampleRun {
        let mut agents = BTreeMap::new();
        let mut steps = Vec::with_capacity(run.steps.len());
        for ((step, decision), &usd) in run.steps.iter().zip(&replay.decisions).zip(&bill.steps) {
            let next = agents.len() as u32;
            let mut sampled = SampleStep {
                usage: step.usage(),
                agent: *agents.entry(step.agent.as_deref()).or_insert(next),
                wasted: replay.wasted_by(decision).is_some(),
                usd,
                summed: step.billing.as_ref().and_then(|billing| billing.summed),
            };
            self.add_prompt(step, &mut sampled);
            steps.push(sampled);
        }
        let (own, mut passed) = (trial.rules(self.policy), 0);
        let stop = |&sensitivity: &Option<f64>| {
            let Some(sensitivity) = sensitivity else {
                return trial.effect(trial.stop_from(0, &own));
            };
            // A later threshold never stops a run sooner, so each search resumes where the last ended.
            let mut rules = own;
            rules.sensitivity = sensitivity;
            let stop = trial.stop_from(passed, &rules);
            passed = stop.map_or(run.steps.len(), |stop| stop.step as usize - 1);
            trial.effect(stop)
        };
        let period = run.times();
        let is_recorded = run.steps.iter().any(|step| step.recorded.is_some());
        let spent = (bill.models.iter())
            .filter_map(|model| Some((model.name.clone()?, model.cost_usd.lower_bound())));
        SampleRun {
            // No catalog holds the empty name, so an unnamed model's tokenizer counts as unknown.
            model: is_recorded.then(|| run.model().unwrap_or_default().to_owned()),
            spent: spent.collect(),
            unpriced_models: (bill.models.iter())
                .filter(|model| model.unpriced_steps > 0)
                .filter_map(|model| model.name.clone())
                .collect(),
            assumed_model: bill.assumed_model.clone(),
            period,
            is_export: run.info.is_usage_export && period.is_some(),
            is_estimated: run.steps.iter().any(lacks_input),
            has_special_rates: (run.steps.iter())
                .any(|step| step.billing.as_deref().is_some_and(changes_rates)),
            success: trial.success,
            stops: self.sensitivities.iter().map(stop).collect(),
            steps,
        }
    }

    fn add_prompt(&mut self, step: &StepRecord, sampled: &mut SampleStep) {
        let Some(tokens) = self.prompt_tokens.filter(|_| lacks_input(step)) else {
            return;
        };
        sampled.usage.input = sampled
            .usage
            .input
            .map(|input| input.saturating_add(tokens));
        let Pricing {
            catalog,
            model,
            today,
        } = self.pricing;
        let price = self.pricer.price(&Request {
            model: step
                .model
                .as_deref()
                .or(model)
                .unwrap_or(catalog.default_model()),
            time: step.time.unwrap_or(today),
            usage: sampled.usage,
            billing: step.billing.as_deref(),
        });
        if price.is_complete() {
            sampled.usd = price.usd();
        }
    }
}

fn lacks_input(step: &StepRecord) -> bool {
    step.estimated.is_some_and(|usage| usage.input.is_some())
}

fn changes_rates(billing: &Billing) -> bool {
    [&billing.tier, &billing.speed, &billing.region]
        .iter()
        .any(|term| term.is_some())
        || !billing.items.is_empty()
        || billing.charged_usd.is_some() && billing.summed.is_none()
}
