//! What a forecast starts from, and what an average run of it costs.

use loopmeter_core::format;

use super::{
    Costs, Field, ForecastInput, GuardEffect, InputSource, Sample, Workload,
    day_prices::{CallsCost, DayPrices},
    ramp::Ramp,
    sample::StepClass,
    sizes::Sizes,
    spread::{share_range, typical_cost},
    thresholds::public_share_stopped,
    thresholds_with,
};

/// The work to be priced.
#[derive(Clone, Copy, Debug)]
pub enum Basis<'a> {
    /// As a person describes it, in the baseline model's tokens.
    Described {
        /// The work.
        workload: Workload,
        /// The guard stops a loop after this many repeats; `None` for no guard.
        stop_after: Option<u32>,
    },
    /// As real runs went.
    Measured {
        /// The runs.
        sample: &'a Sample,
        /// How many such runs a month.
        runs_per_month: f64,
        /// The share of them that loop; `None` for [`Sample::default_loop_rate`].
        loop_rate: Option<f64>,
        /// Whether to use batch prices, for models that have them.
        batch: bool,
    },
}

/// The weight that each of a sample's healthy and looping runs has in an average run.
#[derive(Clone, Copy)]
struct RunWeights {
    healthy: f64,
    looping: f64,
    /// With no healthy run to go by, looping runs stand in for them, less their waste.
    stand_in: f64,
}

impl RunWeights {
    fn new(sample: &Sample, loop_rate: f64) -> Self {
        let each = |share: f64, count: u32| {
            if count > 0 {
                share / f64::from(count)
            } else {
                0.0
            }
        };
        let (healthy, looping) = (sample.healthy.runs, sample.looping.runs);
        Self {
            healthy: each(1.0 - loop_rate, healthy),
            looping: each(loop_rate, looping),
            stand_in: if healthy == 0 {
                each(1.0 - loop_rate, looping)
            } else {
                0.0
            },
        }
    }

    /// An average run, where `price` gives a class's cost with the cache and without.
    fn costs(self, sample: &Sample, price: &dyn Fn(&Sizes, f64) -> (CallsCost, f64)) -> Costs {
        let mut costs = Costs::empty(
            sample
                .export_days()
                .map_or(sample.good_stopped.len(), |_| 0),
        );
        for (class, sizes, recorded) in &sample.classes {
            let (bill, uncached) = price(sizes, *recorded);
            let weight = if class.in_looping_run {
                self.looping
            } else {
                self.healthy
            };
            costs.add(*class, bill.times(weight), uncached * weight);
            if !class.wasted {
                costs.add(
                    StepClass::default(),
                    bill.times(self.stand_in),
                    uncached * self.stand_in,
                );
            }
        }
        costs
    }
}

impl Costs {
    fn empty(thresholds: usize) -> Self {
        Self {
            tokenizer: (1.0, 1.0),
            guards: vec![GuardEffect::default(); thresholds],
            ..Self::default()
        }
    }

    fn add(&mut self, class: StepClass, bill: CallsCost, uncached: f64) {
        *if class.wasted {
            &mut self.waste
        } else {
            &mut self.useful
        } += bill.usd;
        self.uncached += uncached;
        self.unfit_calls += bill.unfit;
        for (bit, effect) in self.guards.iter_mut().enumerate() {
            let share = |mask: u16| f64::from(mask >> bit & 1);
            let after = share(class.after_stop);
            *if class.wasted {
                &mut effect.prevented
            } else {
                &mut effect.forgone
            } += after * bill.usd;
            effect.uncached += after * uncached;
            effect.unfit_calls += after * bill.unfit;
            effect.saved += share(class.saved) * bill.usd;
            effect.rerun += share(class.rerun) * bill.usd;
        }
    }

    pub(super) fn total(&self) -> f64 {
        self.useful + self.waste
    }
}

fn described_costs(workload: &Workload, thresholds: &[(u32, f64)], prices: &DayPrices) -> Costs {
    let (ramp, without_cache) = (Ramp::from(workload), prices.without_cache());
    let price = |first: f64, end: f64, times: f64| {
        let [bill, uncached] =
            [prices, &without_cache].map(|prices| ramp.bill(prices, first, end).times(times));
        (bill, uncached.usd)
    };
    let end = workload.steps + workload.loop_steps;
    let (work, uncached_work) = price(0.0, workload.steps, workload.agents);
    let (waste, uncached_waste) = price(workload.steps, end, workload.loop_rate);
    let effect = |&(repeats, good_stopped): &(u32, f64)| {
        let stop = end.min(workload.steps + f64::from(repeats));
        let (prevented, uncached) = price(stop, end, workload.loop_rate);
        GuardEffect {
            prevented: prevented.usd,
            forgone: 0.0,
            saved: prevented.usd,
            rerun: good_stopped * work.usd,
            uncached,
            unfit_calls: prevented.unfit,
        }
    };
    Costs {
        useful: work.usd,
        waste: waste.usd,
        uncached: uncached_work + uncached_waste,
        unfit_calls: work.unfit + waste.unfit,
        guards: thresholds.iter().map(effect).collect(),
        ..Costs::empty(0)
    }
}

impl Basis<'_> {
    /// The described workload, or the sample's averages, with every number in range.
    pub fn workload(&self) -> Workload {
        match *self {
            Self::Described { workload, .. } => workload,
            Self::Measured {
                sample,
                runs_per_month,
                loop_rate,
                batch,
            } => {
                let typical = sample.typical();
                // Runs that never loop give no loop to price.
                let loop_rate = loop_rate
                    .filter(|_| sample.looping_runs() > 0)
                    .unwrap_or(typical.loop_rate);
                Workload {
                    runs_per_month,
                    loop_rate,
                    batch,
                    ..typical
                }
            }
        }
        .held_in_range()
    }

    /// Whether it is a console's export, which says nothing of runs or loops.
    fn is_export(&self) -> bool {
        matches!(self, Self::Measured { sample, .. } if sample.export_days().is_some())
    }

    /// The chosen threshold; `None` for no guard.
    pub fn stop_after(&self) -> Option<u32> {
        match *self {
            Self::Described { stop_after, .. } => stop_after,
            Self::Measured { sample, .. } => Some(sample.stop_after).filter(|_| !self.is_export()),
        }
    }

    /// Every input of an average run, and whether it is measured or assumed.
    pub fn inputs(&self) -> Vec<ForecastInput> {
        if self.is_export() {
            return Vec::new();
        }
        let workload = self.workload();
        let field_input = |field: Field| {
            let origin = match (self, field) {
                (Self::Described { .. }, _) => InputSource::Assumed,
                (_, Field::LoopRate) if self.measured_loop_rate().is_none() => InputSource::Assumed,
                (
                    Self::Measured { sample, .. },
                    Field::PromptTokens
                    | Field::GrowthTokens
                    | Field::OutputTokens
                    | Field::CacheShare,
                ) if sample.estimated_runs > 0 => InputSource::Estimated,
                _ => InputSource::Measured,
            };
            let value = if origin == InputSource::Measured && field == Field::LoopRate {
                format::percent(workload[field])
            } else {
                field.show(workload[field])
            };
            ForecastInput::new(field.info().label, value, origin)
        };
        let fields = Field::ALL
            .into_iter()
            .filter(|&field| field != Field::RunsPerMonth);
        let mut inputs: Vec<ForecastInput> = fields.map(field_input).collect();
        if let Self::Measured { sample, .. } = self {
            let runs = format::count(sample.runs().into());
            inputs.push(ForecastInput::new(
                "Runs in the sample",
                runs,
                InputSource::Measured,
            ));
            if let Some(tokens) = sample.prompt_tokens.filter(|_| sample.estimated_runs > 0) {
                let tokens = format::counted(tokens, "token");
                inputs.push(ForecastInput::new(
                    "Prompt and tools",
                    tokens,
                    InputSource::Assumed,
                ));
            }
        }
        inputs
    }

    pub(super) fn measured_loop_rate(&self) -> Option<f64> {
        match self {
            Self::Measured {
                sample, loop_rate, ..
            } if loop_rate.is_none() || sample.looping_runs() == 0 => sample.measured_loop_rate(),
            _ => None,
        }
    }

    /// Each threshold, with the share of all runs that are good and stopped by it.
    pub(super) fn thresholds(&self) -> Vec<(u32, f64)> {
        if self.is_export() {
            return Vec::new();
        }
        let loop_rate = self.workload().loop_rate;
        let good_stopped = |(index, repeats): (usize, u32)| match *self {
            Self::Described { .. } => (repeats, (1.0 - loop_rate) * public_share_stopped(repeats)),
            Self::Measured { sample, .. } => {
                let weights = RunWeights::new(sample, loop_rate);
                let [healthy, looping] = sample.good_stopped[index].map(f64::from);
                (
                    repeats,
                    healthy * weights.healthy + looping * weights.looping,
                )
            }
        };
        let thresholds = thresholds_with(self.stop_after()).into_iter();
        thresholds.enumerate().map(good_stopped).collect()
    }

    /// An average run at one model's prices.
    pub(super) fn costs(&self, prices: &DayPrices) -> Costs {
        let workload = self.workload();
        let Self::Measured { sample, .. } = *self else {
            return described_costs(&workload, &self.thresholds(), prices);
        };
        let without_cache = prices.without_cache();
        let mut costs = RunWeights::new(sample, workload.loop_rate).costs(sample, &|sizes, _| {
            (sizes.bill(prices), sizes.bill(&without_cache).usd)
        });
        let unchanged = sample.usd_without_tokens / f64::from(sample.runs().max(1));
        costs.add(
            StepClass::default(),
            CallsCost {
                usd: unchanged,
                unfit: 0.0,
            },
            unchanged,
        );
        costs
    }
}

fn as_recorded(_: &Sizes, usd: f64) -> (CallsCost, f64) {
    (CallsCost { usd, unfit: 0.0 }, 0.0)
}

impl Sample {
    /// An average run, with each call at its own model; `None` when none has a price.
    pub(super) fn recorded_costs(&self, loop_rate: f64) -> Option<Costs> {
        self.recorded.known()?;
        Some(RunWeights::new(self, loop_rate).costs(self, &as_recorded))
    }

    /// How far below and above this sample's mean cost the true one could be, as factors.
    pub(super) fn spread(&self, loop_rate: f64, is_measured: bool) -> (f64, f64) {
        if self.export_days().is_some() {
            return (1.0, 1.0);
        }
        let (fewest, most) = if is_measured && self.looping_runs() > 0 {
            share_range(loop_rate, self.runs())
        } else {
            (loop_rate, loop_rate)
        };
        let cost = |rate: f64, stretch: fn(f64) -> f64| {
            let mut weights = RunWeights::new(self, rate);
            weights.healthy *= stretch(self.healthy.factor());
            weights.looping *= stretch(self.looping.factor());
            weights.stand_in *= stretch(self.looping.factor());
            let typical = |sizes: &Sizes, _| as_recorded(sizes, typical_cost(&sizes.tokens()));
            weights.costs(self, &typical).total()
        };
        let mean = cost(loop_rate, |_| 1.0);
        let low = cost(fewest, f64::recip).min(cost(most, f64::recip));
        let high = cost(fewest, |factor| factor).max(cost(most, |factor| factor));
        ((low / mean).min(1.0), (high / mean).max(1.0))
    }
}
