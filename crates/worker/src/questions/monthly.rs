//! Questions about monthly cost.

use std::borrow::Cow;

use loopmeter_core::Timestamp;
use loopmeter_cost::{
    Catalog, Overrides,
    forecast::{
        AS_RECORDED, Basis, Burn, Forecast, Projection, RunCosts, Sample, Terms,
        USUAL_RUNS_PER_MONTH, Workload,
    },
};
use serde::{Deserialize, Serialize};

use super::{Listing, Question};
use crate::{Session, figures};

/// As many as the charts and one printed page have room for.
pub const MOST_MODELS: usize = 8;
/// So many of the runs' own models join the comparison by themselves.
const MOST_USED_MODELS: usize = 3;

/// The settings of Monthly cost. Share links hold them as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    /// Whether to price the loaded runs, in place of `workload`.
    pub from_runs: bool,
    /// The described work. Its `batch` holds for loaded runs too.
    pub workload: Workload,
    /// The threshold for described work or a link's figures; `None` for no guard. Loaded runs use the policy's.
    pub stop_after: Option<u32>,
    /// What a wrongly stopped run costs; `None` for running it again.
    pub stop_cost: Option<f64>,
    /// How many runs like the loaded ones happen a month; `None` to go by their dates.
    pub runs_per_month: Option<f64>,
    /// A month's real bill, which then sets that number.
    pub invoice: Option<f64>,
    /// The tokens of prompt and tools that each step sends, where the runs record no usage.
    pub prompt_tokens: Option<u64>,
    /// The share of runs that loop; `None` for the sample's own, or an assumed one when all do.
    pub loop_rate: Option<f64>,
    /// The models to compare; `None` for the runs' own and the catalog's short list.
    pub models: Option<Vec<String>>,
    /// The model to take differences from; `None` for the calls as recorded, or the first.
    pub baseline: Option<String>,
    /// Whether the catalog's older models have their quoted prices, and not today's.
    pub quoted: bool,
    /// Whether the catalog is one that the user loaded. The page sets this each time that it asks.
    pub own_catalog: bool,
    /// The pace of an unguarded loop.
    pub seconds_per_step: f64,
    /// How long it goes unnoticed.
    pub hours: f64,
    /// The sums of whoever sent a link, which stand in for runs and prices.
    pub figures: Option<String>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            from_runs: false,
            workload: Workload::PRESETS[1].workload,
            stop_after: Some(4),
            stop_cost: None,
            runs_per_month: None,
            invoice: None,
            prompt_tokens: None,
            loop_rate: None,
            models: None,
            baseline: None,
            quoted: false,
            own_catalog: false,
            seconds_per_step: 6.0,
            hours: 48.0,
            figures: None,
        }
    }
}

/// A [`Plan`], priced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    /// A month on each model, rounded as it is shown.
    pub projection: Projection,
    /// Each row's prices and status, in the same order.
    pub details: Vec<String>,
    /// The rows that exist only through the user's own prices.
    pub private_models: Vec<String>,
    /// The models in the runs that have no price, as the traces spell them.
    pub unpriced_models: Vec<String>,
    /// One loop, left running. A link's figures have none.
    pub burn: Option<Burn>,
    /// The work that was priced: as described, or the runs' averages.
    pub workload: Workload,
    /// Whether the figures are those of a link's sender.
    pub is_from_link: bool,
    /// Whether the plan holds a sender's figures that cannot be read.
    pub is_link_damaged: bool,
}

impl Question for Plan {
    type Answer = Outlook;

    fn answer(self, session: &mut Session) -> Outlook {
        self.as_sent().unwrap_or_else(|| {
            let (prices, sample) = self.inputs_from(session);
            self.priced(prices, sample)
        })
    }
}

/// The prices at which a [`Plan`] is worked out.
#[derive(Clone, Copy)]
pub struct PriceList<'a> {
    /// The catalog as published.
    pub listed: &'a Catalog,
    /// The user's own prices.
    pub overrides: &'a Overrides,
    /// The catalog with those prices.
    pub catalog: &'a Catalog,
    /// The day whose prices hold.
    pub today: Timestamp,
}

impl PriceList<'_> {
    /// The models that the user has priced and the catalog lacks.
    fn private_models(self) -> Vec<String> {
        let added = self
            .catalog
            .models()
            .iter()
            .skip(self.listed.models().len());
        added.map(|model| model.id.clone()).collect()
    }
}

impl Plan {
    /// A month of the sums that a link's sender put in the plan, if there are any and they can be read.
    pub fn as_sent(&self) -> Option<Outlook> {
        let costs = self.linked_costs()?;
        Some(Outlook {
            details: vec!["at the sender's prices".to_owned(); costs.models.len()],
            is_from_link: true,
            ..self.outlook(&costs, self.stop_after)
        })
    }

    /// A month of `sample`, or else of the described work.
    pub fn priced(&self, prices: PriceList, sample: Option<&Sample>) -> Outlook {
        self.with_forecast(prices, sample, |forecast| {
            let costs = self.run_costs(forecast);
            let ids = || costs.models.iter().map(|(model, _)| &model.id);
            let detail = |id: &String| match forecast.catalog.find(id) {
                Some(model) => Listing::of(model, prices.today).detail,
                None if id == AS_RECORDED => "each call at the model that made it".to_owned(),
                None => "no price".to_owned(),
            };
            let private = prices.private_models();
            Outlook {
                details: ids().map(detail).collect(),
                private_models: ids().filter(|id| private.contains(id)).cloned().collect(),
                unpriced_models: sample.map_or(Vec::new(), Sample::unpriced_models),
                burn: Some(forecast.burn(self.seconds_per_step, self.hours)),
                is_link_damaged: self.figures.is_some(),
                ..self.outlook(&costs, forecast.basis.stop_after())
            }
        })
    }

    /// Turns to runs that have just been loaded. What was said of other work must not overrule them.
    pub fn use_new_runs(&mut self) {
        self.from_runs = true;
        (self.loop_rate, self.invoice, self.prompt_tokens) = (None, None, None);
        (self.baseline, self.figures) = (None, None);
    }

    /// This plan for the runs that are loaded, whatever Monthly cost is showing.
    pub fn for_loaded_runs(self) -> Self {
        let mut plan = self;
        if plan.figures.is_some() || !plan.from_runs {
            plan.use_new_runs();
        }
        plan
    }

    fn run_costs(&self, forecast: &Forecast) -> RunCosts {
        let mut costs = forecast.run_costs();
        if self.own_catalog {
            let note = "The list prices are from a loaded catalog, and not from the site's own.";
            costs.prices.push(note.to_owned());
        }
        costs
    }

    fn linked_costs(&self) -> Option<RunCosts> {
        figures::unpack(self.figures.as_ref()?)
    }

    fn outlook(&self, costs: &RunCosts, stop_after: Option<u32>) -> Outlook {
        let runs_per_month = match costs.sample {
            Some(_) => self.runs_per_month.unwrap_or(USUAL_RUNS_PER_MONTH),
            None => self.workload.runs_per_month,
        };
        let projection = costs.monthly(&Terms {
            runs_per_month,
            use_dates: self.runs_per_month.is_none(),
            invoice: self.invoice,
            baseline: self.baseline.as_deref(),
            stop_after,
            stop_cost: self.stop_cost,
        });
        Outlook {
            workload: Workload {
                runs_per_month: projection.runs_per_month,
                ..costs.workload
            },
            projection: projection.rounded(),
            details: Vec::new(),
            private_models: Vec::new(),
            unpriced_models: Vec::new(),
            burn: None,
            is_from_link: false,
            is_link_damaged: false,
        }
    }

    /// The session's prices, and its runs if they are what is to be priced.
    fn inputs_from<'a>(&self, session: &'a mut Session) -> (PriceList<'a>, Option<&'a Sample>) {
        session.set_prompt_tokens(self.prompt_tokens);
        let prices = PriceList {
            listed: &session.listed,
            overrides: &session.overrides,
            catalog: &session.catalog,
            today: session.today,
        };
        let sample = (self.from_runs && self.figures.is_none()).then(|| session.sample());
        (prices, sample.filter(|sample| sample.runs() > 0))
    }

    fn with_forecast<T>(
        &self,
        prices: PriceList,
        sample: Option<&Sample>,
        then: impl Fn(&Forecast) -> T,
    ) -> T {
        let basis = match sample {
            Some(sample) => Basis::Measured {
                sample,
                runs_per_month: self.runs_per_month.unwrap_or(USUAL_RUNS_PER_MONTH),
                loop_rate: self.loop_rate,
                batch: self.workload.batch,
            },
            None => Basis::Described {
                workload: self.workload,
                stop_after: self.stop_after,
            },
        };
        let catalog = self.catalog(prices);
        let used = sample.map_or(Vec::new(), |sample| sample.models(&catalog));
        let used = used
            .iter()
            .take(MOST_USED_MODELS)
            .map(|(model, _)| &model.id);
        let models = self.models(prices, used.collect());
        let first = models.first().filter(|_| sample.is_none());
        let baseline = (self.baseline.as_ref())
            .filter(|baseline| models.contains(baseline))
            .or(first);
        let forecast = Forecast {
            catalog: &catalog,
            models: &models,
            baseline: baseline.map_or(AS_RECORDED, |name| name),
            at: prices.today,
            basis,
        };
        then(&forecast)
    }

    fn catalog<'a>(&self, prices: PriceList<'a>) -> Cow<'a, Catalog> {
        let quoted = || {
            let listed = prices.listed;
            let catalog = listed.with_overrides(&listed.quoted_prices()).ok()?;
            catalog.with_overrides(prices.overrides).ok()
        };
        (self.quoted.then(quoted).flatten()).map_or(Cow::Borrowed(prices.catalog), Cow::Owned)
    }

    /// The chosen models, or else the runs' own and the short list. Private ones are always there.
    fn models(&self, prices: PriceList, used: Vec<&String>) -> Vec<String> {
        let usual = || {
            used.into_iter()
                .chain(prices.catalog.shortlist())
                .cloned()
                .collect()
        };
        let private = prices.private_models();
        let mut room = MOST_MODELS.saturating_sub(private.len());
        let mut models = Vec::new();
        for id in (self.models.clone().unwrap_or_else(usual))
            .into_iter()
            .chain(private.clone())
        {
            let is_private = private.contains(&id);
            if !models.contains(&id) && (is_private || room > 0) {
                room -= usize::from(!is_private);
                models.push(id);
            }
        }
        models.truncate(MOST_MODELS);
        models
    }
}

/// Asks what a link must hold for its recipient to see this plan as the sender does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharePlan {
    /// The sender's plan.
    pub plan: Plan,
    /// Whether the link opens on the monthly figures, and so must hold them.
    pub with_figures: bool,
    /// Whether the loaded runs are an example, which the recipient will have too.
    pub is_example: bool,
}

impl Question for SharePlan {
    /// The link's plan, and the user's prices for the models that the recipient can reprice.
    type Answer = (Plan, Overrides);

    fn answer(self, session: &mut Session) -> Self::Answer {
        let mut plan = self.plan;
        let costs = plan.linked_costs().unwrap_or_else(|| {
            let (prices, sample) = plan.inputs_from(session);
            let (costs, stop_after) = plan.with_forecast(prices, sample, |forecast| {
                (plan.run_costs(forecast), forecast.basis.stop_after())
            });
            plan.figures = self.with_figures.then(|| figures::pack(&costs));
            if self.with_figures {
                let ids = costs.models.iter().map(|(model, _)| model.id.clone());
                plan.models = Some(ids.filter(|id| id != AS_RECORDED).collect());
                plan.stop_after = stop_after;
            }
            costs
        });
        let mut shown = Vec::new();
        if self.is_example {
            let used = session.sample().models(&session.catalog);
            shown.extend(used.into_iter().map(|(model, _)| model.id.clone()));
        }
        // Nothing can reprice runs that the recipient lacks, so their sums go with no prices.
        if costs.sample.is_none() || plan.figures.is_none() {
            shown.extend(costs.models.into_iter().map(|(model, _)| model.id));
        }
        let id = |name: &str| session.catalog.find(name).map(|model| &model.id);
        let mut prices = session.overrides.clone();
        (prices.prices).retain(|price| {
            shown
                .iter()
                .any(|name| id(name).is_some() && id(name) == id(&price.model))
        });
        plan.own_catalog = false;
        (plan, prices)
    }
}
