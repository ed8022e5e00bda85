//! Monthly cost across models and thresholds.
//!
//! A [`Basis`] is a described [`Workload`] or a measured [`Sample`]. A [`Forecast`] prices an
//! average run of it on chosen models, in a time that does not depend on the number of runs or
//! steps. Those [`RunCosts`] and some [`Terms`] make a month's [`Projection`].
//!
//! ```
//! use loopmeter_cost::Catalog;
//! use loopmeter_cost::forecast::{Basis, Forecast, Workload};
//!
//! let catalog = Catalog::bundled();
//! let forecast = Forecast {
//!     catalog,
//!     models: catalog.shortlist(),
//!     baseline: catalog.default_model(),
//!     at: catalog.date(),
//!     basis: Basis::Described { workload: Workload::PRESETS[0].workload, stop_after: Some(3) },
//! };
//! let monthly = forecast.monthly().rows[0].monthly.unwrap();
//! assert!(monthly.guarded < monthly.unguarded);
//! ```

mod basis;
mod day_prices;
mod inputs;
mod month;
mod presets;
mod ramp;
mod results;
mod run_costs;
mod sample;
mod sizes;
mod spread;
mod thresholds;
mod volume;
mod workload;

use loopmeter_core::Timestamp;

use self::{day_prices::DayPrices, ramp::Ramp, spread::TokenCounter};
use crate::{Catalog, Model, Term, custom_prices_note, estimate::LARGEST_WINDOW};

pub use self::basis::Basis;
pub use self::inputs::{ForecastInput, InputSource};
pub use self::month::Terms;
pub use self::presets::WorkloadPreset;
pub use self::results::{Burn, Delta, Monthly, Net, Projection, Row, Series, good_runs};
pub use self::run_costs::{AS_RECORDED, Costs, GuardEffect, ModelInfo, RunCosts, SampleInfo};
pub use self::sample::{Sample, SampleRun, SampleStep, SampleStop};
pub use self::thresholds::{
    BUDGETS_ONLY, PUBLIC_GOOD_RUNS, THRESHOLDS, repeats_allowed, sensitivity_for, threshold_label,
    thresholds_with,
};
pub use self::volume::{RunDates, USUAL_RUNS_PER_MONTH, runs_by_dates};
pub use self::workload::{Field, FieldInfo, Workload};

/// The lowest and highest seconds a step that [`Forecast::burn`] takes.
pub const SECONDS_PER_STEP: (f64, f64) = (0.1, 3600.0);
/// The fewest and most hours that [`Forecast::burn`] takes.
pub const BURN_HOURS: (f64, f64) = (0.1, 8760.0);
const BURN_INTERVALS: u32 = 48;

/// Some work, and the models on which to price it.
#[derive(Clone, Copy, Debug)]
pub struct Forecast<'a> {
    /// The prices.
    pub catalog: &'a Catalog,
    /// The models, by any of their names.
    pub models: &'a [String],
    /// The model from which differences are taken. It may be [`AS_RECORDED`], and need not be among `models`.
    pub baseline: &'a str,
    /// Any time on the day whose prices to use.
    pub at: Timestamp,
    /// The work.
    pub basis: Basis<'a>,
}

impl<'a> Forecast<'a> {
    /// A month's cost on each model, where a wrongly stopped run is run again.
    pub fn monthly(&self) -> Projection {
        self.run_costs().monthly(&self.terms())
    }

    /// The terms that the basis and the baseline give.
    pub fn terms(&self) -> Terms<'a> {
        Terms {
            runs_per_month: self.basis.workload().runs_per_month,
            baseline: Some(self.listed_baseline().map_or(self.baseline, |name| name)),
            stop_after: self.basis.stop_after(),
            ..Terms::default()
        }
    }

    /// An average run on each model. A baseline that is not among them comes last.
    pub fn run_costs(&self) -> RunCosts {
        let workload = self.basis.workload();
        let sample = match self.basis {
            Basis::Measured { sample, .. } => Some(sample),
            Basis::Described { .. } => None,
        };
        let used = sample.map_or(Vec::new(), |sample| sample.models(self.catalog));
        let recorded = sample.map(|sample| {
            let info = ModelInfo {
                id: AS_RECORDED.to_owned(),
                name: "Your models".to_owned(),
                custom: used.iter().any(|(model, _)| model.custom),
                ..ModelInfo::default()
            };
            (info, sample.recorded_costs(workload.loop_rate))
        });
        let counters = self.counters(self.catalog.find(self.baseline));
        let unlisted = Some(self.baseline)
            .filter(|&name| self.listed_baseline().is_none() && ![AS_RECORDED, ""].contains(&name));
        let names = self.models.iter().map(String::as_str).chain(unlisted);
        let priced = names.clone().filter_map(|name| self.catalog.find(name));
        let mut custom: Vec<String> = Vec::new();
        for model in priced.chain(used.iter().map(|&(model, _)| model)) {
            if model.custom && !custom.contains(&model.name) {
                custom.push(model.name.clone());
            }
        }
        let listed = format!(
            "List prices as of {}.",
            self.catalog.date().to_utc().date_naive()
        );
        let batch = (workload.batch).then(|| "Batch prices, where offered.".to_owned());
        RunCosts {
            thresholds: self.basis.thresholds(),
            models: (recorded.into_iter())
                .chain(names.map(|name| self.line(name, &counters)))
                .collect(),
            sample: sample.map(|sample| self.sample_info(sample, &used)),
            inputs: self.basis.inputs(),
            caveats: sample.map_or(Vec::new(), Sample::caveats),
            prices: [Some(listed), custom_prices_note(&custom), batch]
                .into_iter()
                .flatten()
                .collect(),
            workload,
        }
    }

    /// The baseline, as `models` spells it.
    fn listed_baseline(&self) -> Option<&'a String> {
        let id = |name: &str| self.catalog.find(name).map(|model| &model.id);
        let wanted = id(self.baseline);
        (self.models.iter())
            .find(|name| *name == self.baseline || wanted.is_some() && id(name) == wanted)
    }

    fn sample_info(&self, sample: &Sample, used: &[(&Model, f64)]) -> SampleInfo {
        let is_measured = self.basis.measured_loop_rate().is_some();
        let labelled = sample.labelled_runs;
        SampleInfo {
            runs: sample.runs(),
            export_days: sample.export_days(),
            days: sample.dates.days(),
            looping_runs: sample.looping_runs(),
            unlabelled_runs: sample.runs() - labelled,
            estimated_runs: sample.estimated_runs,
            unpriced_steps: sample.recorded.unpriced_steps(),
            lacks_prompt: sample.estimated_runs > 0 && sample.prompt_tokens.is_none(),
            is_loop_rate_measured: is_measured,
            success_rate: (labelled > 0).then(|| f64::from(sample.successes) / f64::from(labelled)),
            spread: sample.spread(self.basis.workload().loop_rate, is_measured),
            models: Vec::from_iter(
                used.iter()
                    .map(|(model, share)| (model.name.clone(), *share)),
            ),
        }
    }

    fn line(&self, name: &str, counters: &[(TokenCounter, f64)]) -> (ModelInfo, Option<Costs>) {
        let unpriced = ModelInfo {
            id: name.to_owned(),
            name: name.to_owned(),
            ..ModelInfo::default()
        };
        let Some(model) = self.catalog.find(name) else {
            return (unpriced, None);
        };
        let workload = self.basis.workload();
        let info = ModelInfo {
            name: model.name.clone(),
            status: model.status(self.at),
            custom: model.custom,
            lacks_batch: workload.batch
                && model.variant(Term::Tier, "batch", 0.0, self.at).is_none(),
            lacks_cache: workload.cache_share > 0.0
                && model.rate(0.0, self.at).cache_read.is_none(),
            ..unpriced
        };
        let has_tokens =
            !matches!(self.basis, Basis::Measured { sample, .. } if !sample.has_tokens());
        (
            ModelInfo {
                lacks_tokens: !has_tokens,
                ..info
            },
            has_tokens.then(|| self.costs_on(model, counters)),
        )
    }

    /// What one loop costs when it begins at the end of a run and nothing stops it.
    ///
    /// Its context grows until it fills the model's window, and then stays that size.
    pub fn burn(&self, seconds_per_step: f64, hours: f64) -> Burn {
        let held = |value: f64, (lowest, highest): (f64, f64)| value.max(lowest).min(highest);
        let (pace, hours) = (
            held(seconds_per_step, SECONDS_PER_STEP),
            held(hours, BURN_HOURS),
        );
        let calls_by = |hour: f64| (hour * 3600.0 / pace).round();
        let times: Vec<f64> = (0..=BURN_INTERVALS)
            .map(|point| hours * f64::from(point) / f64::from(BURN_INTERVALS))
            .collect();
        let workload = self.basis.workload();
        let (ramp, first) = (Ramp::from(&workload), workload.steps);
        let series = self.series(&|prices| {
            let window = prices.model.max_input.unwrap_or(LARGEST_WINDOW) as f64;
            let full_from = ramp.steps_within(window).max(first);
            let mut filling = ramp;
            filling.growth = ramp.growth.min(window);
            filling.prompt = window - filling.growth;
            let full_step = filling.bill(prices, 1.0, 2.0).usd;
            let spent = |&hour: &f64| {
                let end = first + calls_by(hour);
                ramp.bill(prices, first, end.min(full_from)).usd
                    + (end - full_from).max(0.0) * full_step
            };
            times.iter().map(spent).collect()
        });
        Burn {
            hours: times,
            calls: calls_by(hours),
            series,
        }
    }

    fn prices(&self, model: &'a Model) -> DayPrices<'a> {
        DayPrices::new(model, self.at, self.basis.workload().batch)
    }

    fn series(&self, values: &dyn Fn(&DayPrices) -> Vec<f64>) -> Vec<Series> {
        let line = |name: &String| {
            let model = self.catalog.find(name)?;
            Some(Series {
                model: name.clone(),
                name: model.name.clone(),
                usd: values(&self.prices(model)),
            })
        };
        self.models.iter().filter_map(line).collect()
    }

    /// What counted the tokens, each with its share of them.
    fn counters(&self, baseline: Option<&'a Model>) -> Vec<(TokenCounter<'a>, f64)> {
        let counter =
            |model: Option<&'a Model>| model.map_or(TokenCounter::Unknown, TokenCounter::Model);
        let Basis::Measured { sample, .. } = self.basis else {
            return vec![(counter(baseline), 1.0)];
        };
        let total = sample.sources.values().sum::<f64>().max(1.0);
        let source = |(name, tokens): (&Option<String>, &f64)| {
            let named = name.as_ref().map(|name| counter(self.catalog.find(name)));
            (named.unwrap_or(TokenCounter::Estimator), tokens / total)
        };
        sample.sources.iter().map(source).collect()
    }

    fn costs_on(&self, model: &'a Model, counters: &[(TokenCounter, f64)]) -> Costs {
        let prices = self.prices(model);
        let costs = self.basis.costs(&prices);
        let (mut fewest, mut most) = (1.0, 1.0);
        for (counter, share) in counters {
            let ratios = counter.ratios(model);
            fewest += share * (ratios.0 - 1.0);
            most += share * (ratios.1 - 1.0);
        }
        let factor = |tokens: f64| self.basis.costs(&prices.scaled(tokens)).total() / costs.total();
        Costs {
            tokenizer: (factor(fewest).min(1.0), factor(most).max(1.0)),
            ..costs
        }
    }
}
