//! From an average run to a month. This is plain arithmetic, which needs neither runs nor prices.

use loopmeter_core::format::{count, counted, dollars};

use super::{
    AS_RECORDED, Costs, Delta, Field, ForecastInput, GuardEffect, InputSource, Monthly, Net,
    PUBLIC_GOOD_RUNS, Projection, Row, RunCosts, SampleInfo, runs_by_dates, threshold_label,
};

/// What a person says of the month, and of what to compare.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms<'a> {
    /// How many runs happen a month.
    pub runs_per_month: f64,
    /// Whether the dates of real runs set that number instead, where they span a week or more.
    pub use_dates: bool,
    /// A month's real bill. Where the recorded calls have a price, it sets the number of runs.
    pub invoice: Option<f64>,
    /// The model from which differences are taken; `None` for the first line.
    pub baseline: Option<&'a str>,
    /// The chosen threshold; `None` for no guard.
    pub stop_after: Option<u32>,
    /// What a wrongly stopped run costs; `None` for running it again.
    pub stop_cost: Option<f64>,
}

impl Terms<'_> {
    /// The least and most that an invoice, or the cost of a wrong stop, may be.
    pub const DOLLARS: (f64, f64) = (0.0, 1e10);
}

impl RunCosts {
    /// A month's cost on each model and under each threshold.
    pub fn monthly(&self, terms: &Terms) -> Projection {
        let invoiced_runs = terms.invoice.and_then(|invoice| self.runs_for(invoice));
        let exports = self.sample.as_ref().and_then(SampleInfo::exports_per_month);
        let runs = invoiced_runs
            .or(exports)
            .or(self.runs_by_dates(terms))
            .unwrap_or(Field::RunsPerMonth.clamped(terms.runs_per_month));
        let spread = match &self.sample {
            Some(sample) if invoiced_runs.is_some() && !sample.lacks_prompt => Some((1.0, 1.0)),
            Some(sample) => Some(sample.spread).filter(|_| !sample.lacks_prompt),
            None => Some((1.0, 1.0)),
        };
        let thresholds: Vec<(u32, f64)> = (self.thresholds.iter())
            .map(|&(repeats, share)| (repeats, share * runs))
            .collect();
        let chosen =
            (thresholds.iter()).position(|&(repeats, _)| Some(repeats) == terms.stop_after);
        let baseline = (self.models.iter())
            .position(|(model, _)| Some(model.id.as_str()) == terms.baseline)
            .unwrap_or(0);
        let rows = self.models.iter().map(|(model, costs)| {
            // A link is someone else's data, so its lists may differ in length.
            let costs = (costs.as_ref()).filter(|costs| costs.guards.len() == thresholds.len());
            let nets = costs.map(|costs| {
                let net = |(effect, &(_, stopped)): (&GuardEffect, &(u32, f64))| Net {
                    unguarded: runs * (costs.useful + costs.waste),
                    saved: runs * effect.saved,
                    stops: terms
                        .stop_cost
                        .map_or(runs * effect.rerun, |usd| usd * stopped),
                };
                costs.guards.iter().zip(&thresholds).map(net).collect()
            });
            let monthly = costs.map(|costs| {
                let guard = chosen.filter(|_| model.id != AS_RECORDED);
                let effect = guard.map(|index| costs.guards[index]).unwrap_or_default();
                month_of(costs, &effect, runs, spread)
            });
            let by_threshold: Vec<Net> = nets.unwrap_or_default();
            Row {
                model: model.clone(),
                net: monthly.map(|monthly| {
                    chosen.map_or(Net::unguarded(monthly.unguarded), |index| {
                        by_threshold[index]
                    })
                }),
                spread: costs
                    .zip(spread)
                    .map(|(costs, spread)| widened(costs, spread)),
                waste_left: costs.map_or(0.0, |costs| {
                    let prevented = chosen.map_or(0.0, |index| costs.guards[index].prevented);
                    runs * (costs.waste - prevented).max(0.0)
                }),
                monthly,
                by_threshold,
                ..Row::default()
            }
        });
        let mut rows: Vec<Row> = rows.collect();
        let base = rows.get(baseline).and_then(|row| row.monthly.zip(row.net));
        for (index, row) in rows.iter_mut().enumerate() {
            row.baseline = index == baseline;
            if let Some(((own, own_net), (base, base_net))) = row.monthly.zip(row.net).zip(base) {
                row.delta = Some(Delta::between(own.guarded, base.guarded));
                row.break_even = Some(own_net.total() / base_net.total())
                    .filter(|ratio| ratio.is_finite() && !row.baseline);
            }
        }
        Projection {
            today: base.map(|(monthly, _)| monthly.unguarded),
            inputs: self.all_inputs(terms, runs, invoiced_runs.is_some()),
            caveats: self.caveats.clone(),
            prices: self.prices.clone(),
            stop_after: chosen.and(terms.stop_after),
            sample: self.sample.clone(),
            runs_per_month: runs,
            thresholds,
            rows,
        }
    }

    fn runs_by_dates(&self, terms: &Terms) -> Option<f64> {
        let sample = self.sample.as_ref().filter(|_| terms.use_dates)?;
        runs_by_dates(sample.runs, sample.days)
    }

    /// How many runs, as recorded, come to this bill.
    fn runs_for(&self, invoice: f64) -> Option<f64> {
        let (_, costs) = self.models.first().filter(|_| self.sample.is_some())?;
        let costs = costs.as_ref()?;
        Some(invoice / (costs.useful + costs.waste)).filter(|runs| runs.is_finite() && *runs >= 0.0)
    }

    fn all_inputs(&self, terms: &Terms, runs: f64, is_invoiced: bool) -> Vec<ForecastInput> {
        let runs_label = Field::RunsPerMonth.info().label;
        let mut inputs = match terms.invoice.filter(|_| is_invoiced) {
            Some(invoice) => vec![
                ForecastInput::new("A month's invoice", dollars(invoice), InputSource::Assumed),
                ForecastInput::new(runs_label, count(runs), InputSource::Estimated),
            ],
            None => vec![match self.runs_by_dates(terms) {
                Some(_) => ForecastInput::new(
                    runs_label,
                    format!("{}, by the runs' dates", count(runs)),
                    InputSource::Estimated,
                ),
                None => ForecastInput::new(runs_label, count(runs), InputSource::Assumed),
            }],
        };
        if let Some(days) = self.sample.as_ref().and_then(|sample| sample.export_days) {
            inputs.pop();
            inputs.push(ForecastInput::new(
                "Days in the export",
                count(days.into()),
                InputSource::Measured,
            ));
            return inputs;
        }
        inputs.extend(self.inputs.iter().cloned());
        let guard = threshold_label(terms.stop_after).to_lowercase();
        inputs.push(ForecastInput::new("Threshold", guard, InputSource::Assumed));
        if terms.stop_after.is_some() {
            let (source, origin) = match &self.sample {
                None => {
                    let runs = counted(PUBLIC_GOOD_RUNS, "good public run");
                    (format!("as in {runs}"), InputSource::Assumed)
                }
                Some(sample) if sample.unlabelled_runs > 0 => {
                    ("as in these runs".to_owned(), InputSource::Estimated)
                }
                Some(_) => ("as in these runs".to_owned(), InputSource::Measured),
            };
            let cost = (terms.stop_cost).map_or("running it again".to_owned(), dollars);
            inputs.push(ForecastInput::new("Good runs stopped", source, origin));
            inputs.push(ForecastInput::new(
                "Cost of a wrong stop",
                cost,
                InputSource::Assumed,
            ));
        }
        inputs
    }
}

fn widened(costs: &Costs, (low, high): (f64, f64)) -> (f64, f64) {
    (low * costs.tokenizer.0, high * costs.tokenizer.1)
}

fn month_of(costs: &Costs, effect: &GuardEffect, runs: f64, spread: Option<(f64, f64)>) -> Monthly {
    // The two sums take the same terms in different orders, so they may differ in the last digit.
    let rest = |whole: f64, part: f64| {
        if whole - part > 1e-12 * whole {
            runs * (whole - part)
        } else {
            0.0
        }
    };
    let remaining = rest(costs.waste, effect.prevented);
    let guarded = rest(costs.useful, effect.forgone) + remaining;
    let factors = spread.map(|spread| widened(costs, spread));
    Monthly {
        useful: runs * costs.useful,
        prevented: runs * effect.prevented,
        remaining,
        forgone: runs * effect.forgone,
        unguarded: runs * (costs.useful + costs.waste),
        guarded,
        range: factors.map(|(low, high)| (guarded * low, guarded * high)),
        uncached: rest(costs.uncached, effect.uncached),
        unfit_calls: rest(costs.unfit_calls, effect.unfit_calls),
        unguarded_unfit_calls: runs * costs.unfit_calls,
    }
}
