//! Monthly cost across models and thresholds.
//!
//! A [`Basis`] is a described [`Workload`] or a measured [`Sample`]. A [`Forecast`] prices it on
//! chosen models, in a time that does not depend on the number of runs or steps.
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
mod presets;
mod ramp;
mod results;
mod sample;
mod sizes;
mod spread;
mod tariff;
mod workload;

use loopmeter_core::Timestamp;

pub use self::basis::{Basis, Input, Origin};
pub use self::presets::WorkloadPreset;
use self::ramp::Ramp;
pub use self::results::{Burn, Delta, Monthly, Projection, Row, Series, ThresholdCosts};
pub use self::sample::{Sample, SampleRun, SampleStep};
use self::spread::Counter;
use self::tariff::Tariff;
pub use self::workload::{Field, FieldInfo, Workload};
use crate::estimate::LARGEST_WINDOW;
use crate::{Catalog, Model, Status, Term};

/// The numbers of repeats at which [`Forecast::by_threshold`] prices a guard.
pub const THRESHOLDS: [u32; 13] = [1, 2, 3, 5, 8, 12, 20, 30, 50, 100, 200, 500, 1000];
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
    /// The model from which differences are taken. It need not be among `models`.
    pub baseline: &'a str,
    /// Any time on the day whose prices to use.
    pub at: Timestamp,
    /// The work.
    pub basis: Basis<'a>,
}

impl<'a> Forecast<'a> {
    /// A month's cost on each model.
    pub fn monthly(&self) -> Projection {
        let baseline = self.catalog.find(self.baseline);
        let counters = self.counters(baseline);
        let base = baseline.map(|model| self.month_on(model, &counters));
        let row = |name: &String| {
            let unpriced = Row {
                model: name.clone(),
                name: name.clone(),
                baseline: name == self.baseline,
                ..Row::default()
            };
            let Some(model) = self.catalog.find(name) else {
                return unpriced;
            };
            let monthly = self.month_on(model, &counters);
            Row {
                name: model.name.clone(),
                monthly: Some(monthly),
                delta: base.map(|base| Delta::between(monthly.guarded, base.guarded)),
                unguarded_delta: base.map(|base| Delta::between(monthly.unguarded, base.unguarded)),
                status: model.status(self.at),
                baseline: baseline.is_some_and(|baseline| baseline.id == model.id),
                custom: model.custom,
                lacks_batch: self.basis.workload().batch
                    && model.variant(Term::Tier, "batch", 0.0, self.at).is_none(),
                lacks_cache: self.basis.workload().cache_share > 0.0
                    && model.rate(0.0, self.at).cache_read.is_none(),
                ..unpriced
            }
        };
        let mut rows: Vec<Row> = self.models.iter().map(row).collect();
        mark_cheapest(&mut rows);
        let mut caveats = match self.basis {
            Basis::Measured { sample, .. } => sample.caveats(),
            Basis::Described { .. } => Vec::new(),
        };
        let custom = rows.iter().filter(|row| row.custom);
        caveats.extend(crate::format::custom_prices(&Vec::from_iter(
            custom.map(|row| row.name.clone()),
        )));
        Projection {
            rows,
            inputs: self.basis.inputs(),
            caveats,
        }
    }

    /// A month's cost under guards from strict to absent, up to the first that changes nothing.
    pub fn by_threshold(&self) -> ThresholdCosts {
        let mut series = self.series(&|tariff| self.basis.by_threshold(tariff));
        let saves = |index: &usize| {
            series
                .iter()
                .any(|line| line.usd[*index] < line.usd[THRESHOLDS.len()])
        };
        let kept = (0..THRESHOLDS.len()).take_while(saves).count().max(1);
        for line in &mut series {
            line.usd.drain(kept..THRESHOLDS.len());
        }
        ThresholdCosts {
            thresholds: THRESHOLDS[..kept]
                .iter()
                .copied()
                .map(Some)
                .chain([None])
                .collect(),
            series,
        }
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
        let series = self.series(&|tariff| {
            let window = tariff.model.max_input.unwrap_or(LARGEST_WINDOW) as f64;
            let full_from = ramp.steps_within(window).max(first);
            let mut filling = ramp;
            filling.growth = ramp.growth.min(window);
            filling.prompt = window - filling.growth;
            let full_step = filling.bill(tariff, 1.0, 2.0).usd;
            let spent = |&hour: &f64| {
                let end = first + calls_by(hour);
                ramp.bill(tariff, first, end.min(full_from)).usd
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

    fn tariff(&self, model: &'a Model) -> Tariff<'a> {
        Tariff::new(model, self.at, self.basis.workload().batch)
    }

    fn series(&self, values: &dyn Fn(&Tariff) -> Vec<f64>) -> Vec<Series> {
        let line = |name: &String| {
            let model = self.catalog.find(name)?;
            Some(Series {
                model: name.clone(),
                name: model.name.clone(),
                usd: values(&self.tariff(model)),
            })
        };
        self.models.iter().filter_map(line).collect()
    }

    /// What counted the tokens, each with its share of them.
    fn counters(&self, baseline: Option<&'a Model>) -> Vec<(Counter<'a>, f64)> {
        let counter = |model: Option<&'a Model>| model.map_or(Counter::Unknown, Counter::Model);
        let Basis::Measured { sample, .. } = self.basis else {
            return vec![(counter(baseline), 1.0)];
        };
        let total = sample.sources.values().sum::<f64>().max(1.0);
        let source = |(name, tokens): (&Option<String>, &f64)| {
            let named = name.as_ref().map(|name| counter(self.catalog.find(name)));
            (named.unwrap_or(Counter::Estimator), tokens / total)
        };
        sample.sources.iter().map(source).collect()
    }

    fn month_on(&self, model: &'a Model, counters: &[(Counter, f64)]) -> Monthly {
        let tariff = self.tariff(model);
        let month = self.basis.month(&tariff);
        let (guarded, unguarded) = (month.guarded(), month.unguarded());
        let (mut fewest, mut most) = (1.0, 1.0);
        for (counter, share) in counters {
            let ratios = counter.ratios(model);
            fewest += share * (ratios.0 - 1.0);
            most += share * (ratios.1 - 1.0);
        }
        Monthly {
            useful: month.work_done.usd + month.work_forgone.usd,
            prevented: month.waste_prevented.usd,
            remaining: month.waste_remaining.usd,
            forgone: month.work_forgone.usd,
            unguarded: unguarded.usd,
            guarded: guarded.usd,
            low: self
                .basis
                .extreme(&tariff.scaled(fewest), false)
                .min(guarded.usd),
            high: self
                .basis
                .extreme(&tariff.scaled(most), true)
                .max(guarded.usd),
            uncached: self.basis.month(&tariff.without_cache()).guarded().usd,
            unfit_calls: guarded.unfit,
            unguarded_unfit_calls: unguarded.unfit,
        }
    }
}

fn mark_cheapest(rows: &mut [Row]) {
    let usable_cost = |row: &Row| {
        let is_offered = !matches!(row.status, Status::Retired { .. });
        row.monthly
            .filter(|monthly| is_offered && monthly.unfit_calls == 0.0)
            .map(|monthly| monthly.guarded)
    };
    let least = rows.iter().filter_map(usable_cost).reduce(f64::min);
    if rows.iter().filter(|row| row.monthly.is_some()).count() > 1 && least.is_some() {
        for row in rows {
            row.cheapest = usable_cost(row) == least;
        }
    }
}
