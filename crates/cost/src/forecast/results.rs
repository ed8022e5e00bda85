//! What a forecast answers, as plain data.

use loopmeter_core::{
    csv::{self, Cell},
    format::{self, percent},
};
use serde::{Deserialize, Serialize};

use super::{AS_RECORDED, ForecastInput, ModelInfo, SampleInfo, threshold_label};
use crate::Availability;

/// A month on each chosen model: the same steps at other prices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Projection {
    /// The baseline's cost with no guard; `None` when it has no price.
    pub today: Option<f64>,
    /// One for each model, in the order given, after [`AS_RECORDED`] where the runs are real.
    pub rows: Vec<Row>,
    /// Rising numbers of repeats, each with the good runs that it stops a month.
    pub thresholds: Vec<(u32, f64)>,
    /// The chosen one of them; `None` for no guard.
    pub stop_after: Option<u32>,
    /// The runs a month, as given or as an invoice implies.
    pub runs_per_month: f64,
    /// What is known of the real runs; `None` for described work.
    pub sample: Option<SampleInfo>,
    /// What it rests on.
    pub inputs: Vec<ForecastInput>,
    /// Whatever makes the figures less than exact.
    pub caveats: Vec<String>,
    /// Which prices it uses, in whole sentences.
    pub prices: Vec<String>,
}

/// One model's part of a [`Projection`]. Its figures are missing when the model has no price.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The model.
    pub model: ModelInfo,
    /// Whether it is the baseline.
    pub baseline: bool,
    /// Its tokens' cost when each run ends at its stop. [`AS_RECORDED`] has no guard here.
    pub monthly: Option<Monthly>,
    /// How that differs from the baseline's.
    pub delta: Option<Delta>,
    /// Its cost under the chosen threshold, once wrong stops are paid for.
    pub net: Option<Net>,
    /// The repeats that it still pays for under that threshold.
    pub waste_left: f64,
    /// Its net cost under each threshold.
    pub by_threshold: Vec<Net>,
    /// How far below and above its cost the true one could be, as factors.
    pub spread: Option<(f64, f64)>,
    /// How often it must succeed, as a multiple of the baseline's rate, for a success to cost the same.
    pub break_even: Option<f64>,
}

/// Dollars a month, at equal token counts on every model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Monthly {
    /// Steps that are not repeats.
    pub useful: f64,
    /// Repeats that come after the guard's stop.
    pub prevented: f64,
    /// Repeats that come before it.
    pub remaining: f64,
    /// The part of `useful` that comes after a stop, and so is neither done nor paid for.
    pub forgone: f64,
    /// `useful + prevented + remaining`.
    pub unguarded: f64,
    /// `useful − forgone + remaining`.
    pub guarded: f64,
    /// How low and high `guarded` could be, given the tokenizer and the size of the sample.
    /// There is none while the size of the prompt is unknown.
    pub range: Option<(f64, f64)>,
    /// What `guarded` would be with nothing cached.
    pub uncached: f64,
    /// Calls a month that exceed the model's input limit, with the guard. They are priced as if they fit.
    pub unfit_calls: f64,
    /// The same without the guard.
    pub unguarded_unfit_calls: f64,
}

/// The trade that a guard makes, in dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Net {
    /// The cost with no guard.
    pub unguarded: f64,
    /// What it saves on runs that deserve their stops.
    pub saved: f64,
    /// What the good runs that it stops cost.
    pub stops: f64,
}

impl Net {
    pub(super) fn unguarded(unguarded: f64) -> Self {
        Self {
            unguarded,
            ..Self::default()
        }
    }

    /// What is saved, less what the wrong stops cost.
    pub fn saving(self) -> f64 {
        self.saved - self.stops
    }

    /// The cost with the guard.
    pub fn total(self) -> f64 {
        self.unguarded - self.saving()
    }
}

/// A difference from the baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Delta {
    /// Dollars a month.
    pub usd: f64,
    /// As a share of the baseline's cost; `None` when that is nothing.
    pub share: Option<f64>,
}

impl Delta {
    pub(super) fn between(cost: f64, baseline: f64) -> Self {
        let usd = cost - baseline;
        Self {
            usd,
            share: Some(usd / baseline).filter(|share| share.is_finite()),
        }
    }
}

impl Row {
    /// Whether it prices each call at the model that made it.
    pub fn is_recorded(&self) -> bool {
        self.model.id == AS_RECORDED
    }

    /// Its name, with the one thing that a reader most needs to know of it.
    pub fn label(&self) -> String {
        let flag = match self.model.status {
            _ if self
                .monthly
                .is_some_and(|monthly| monthly.unfit_calls > 0.0) =>
            {
                " (would not fit)"
            }
            Availability::Retired { .. } => " (retired)",
            Availability::Retiring { .. } => " (retiring)",
            Availability::Current if self.model.lacks_cache => " (no cache price)",
            Availability::Current if self.model.custom => " (custom price)",
            Availability::Current => "",
        };
        format!("{}{flag}", self.model.name)
    }

    /// What a reader must know about this row, in a few words each.
    pub fn notes(&self) -> Vec<String> {
        let Some(monthly) = self.monthly else {
            let cause = if self.model.lacks_tokens {
                "no tokens to price"
            } else {
                "unpriced: not in the catalog"
            };
            return vec![cause.to_owned()];
        };
        let unfit = |calls: f64, when: &str| {
            let calls = format::count((calls - 1e-6).ceil().max(1.0));
            let noun = if calls == "1" { "call" } else { "calls" };
            format!("{calls} {noun} a month would not fit{when}")
        };
        let unfit = match (monthly.unfit_calls, monthly.unguarded_unfit_calls) {
            (0.0, 0.0) => None,
            (0.0, calls) => Some(unfit(calls, " without the guard")),
            (calls, _) => Some(unfit(calls, "")),
        };
        let flags = [
            (self.baseline, "baseline"),
            (self.model.custom, "custom price"),
            (self.model.lacks_batch, "no batch price"),
            (
                self.model.lacks_cache,
                "no cache price, so all input is at full price",
            ),
        ];
        let flags = flags
            .into_iter()
            .filter(|(set, _)| *set)
            .map(|(_, note)| note.to_owned());
        flags
            .chain(self.model.status.label())
            .chain(unfit)
            .collect()
    }
}

impl Projection {
    /// The row from which differences are taken.
    pub fn baseline(&self) -> Option<&Row> {
        self.rows.iter().find(|row| row.baseline)
    }

    /// Whether it rests on consoles' exports, which have no runs and no thresholds.
    pub fn is_export(&self) -> bool {
        (self.sample.as_ref()).is_some_and(|sample| sample.export_days.is_some())
    }

    /// How a cost differs from today's.
    pub fn change(&self, net: Net) -> Option<Delta> {
        Some(Delta::between(net.total(), self.today?))
    }

    /// The index of the chosen threshold.
    pub fn chosen(&self) -> Option<usize> {
        (self.thresholds.iter()).position(|&(repeats, _)| Some(repeats) == self.stop_after)
    }

    /// The good runs that the chosen threshold stops a month.
    pub fn good_runs_stopped(&self) -> f64 {
        self.chosen().map_or(0.0, |index| self.thresholds[index].1)
    }

    /// The index of the threshold that saves the baseline most; `None` when none saves anything.
    /// Of equals it is the chosen one, or else the latest to stop.
    pub fn best(&self) -> Option<usize> {
        let nets = &self.baseline()?.by_threshold;
        let saving = |index: &usize| nets[*index].saving();
        ((0..nets.len()).chain(self.chosen()))
            .filter(|&index| index < nets.len())
            .max_by(|a, b| saving(a).total_cmp(&saving(b)))
            .filter(|index| saving(index) > 0.0)
    }

    /// The success rate at which a row breaks even, in a few words.
    pub fn break_even(&self, row: &Row) -> Option<String> {
        let ratio = row.break_even?;
        let today = self.sample.as_ref().and_then(|sample| sample.success_rate);
        Some(match today.filter(|&rate| rate > 0.0) {
            Some(rate) if rate * ratio > 1.0 => "never".to_owned(),
            Some(rate) => percent(rate * ratio),
            None => format!("{} of today's", percent(ratio)),
        })
    }

    /// All that it rests on, for whatever takes these figures elsewhere.
    pub fn assumptions(&self) -> String {
        let inputs = (self.inputs.iter()).map(|input| format!("{}: {}.", input.label, input.value));
        Vec::from_iter(inputs.chain(self.prices.iter().chain(&self.caveats).cloned())).join(" ")
    }

    /// Whether a person reads this month in whole dollars.
    fn is_in_whole_dollars(&self) -> bool {
        self.today.is_some_and(|today| today >= 100.0)
    }

    /// Dollars to the precision of the whole month, so that "$3" stands beside "$1,200" and not "$3.00".
    pub fn dollars(&self, usd: f64) -> String {
        let text = format::dollars(usd);
        let whole = text
            .strip_suffix(".00")
            .filter(|_| self.is_in_whole_dollars());
        whole.unwrap_or(&text).to_owned()
    }

    /// The same for a difference, with its sign.
    pub fn signed_dollars(&self, usd: f64) -> String {
        format!("{}{}", if usd > 0.0 { "+" } else { "" }, self.dollars(usd))
    }

    /// A cost's difference from today's, in dollars and as a share.
    pub fn change_text(&self, net: Net) -> Option<String> {
        let change = self.change(net)?;
        let share = (change.share).map(|share| format!(" ({})", format::signed_percent(share)));
        Some(self.signed_dollars(change.usd) + &share.unwrap_or_default())
    }

    /// How low and high a row's cost could be, where that is known and is more than one figure.
    pub fn range_text(&self, row: &Row) -> Option<String> {
        let ((low, high), total) = (row.spread?, row.net?.total());
        let round = |usd: f64| {
            if self.is_in_whole_dollars() {
                usd.round()
            } else {
                usd
            }
        };
        let [low, high] = [low, high].map(|factor| self.dollars(round(total * factor)));
        (low != high).then(|| format!("{low} to {high}"))
    }

    /// Today's bill, in a sentence.
    pub fn headline(&self) -> String {
        let Some(base) = self.baseline() else {
            return "Add a model to see its cost.".to_owned();
        };
        let name = &base.model.name;
        let Some(today) = self.today_text() else {
            return match base.is_recorded() {
                true => "Today's bill is unknown, since the runs' models have no price.".to_owned(),
                false => {
                    format!("There is no price for {name}. Add one, or pick another baseline.")
                }
            };
        };
        // The volume may be only the default, and the figure is proportional to it.
        let runs = format::counted(self.runs_per_month.round() as u64, "run");
        match (base.is_recorded(), self.is_export()) {
            (false, _) => format!("On {name} this costs {today} a month."),
            (true, true) => format!("Today this costs {today} a month."),
            (true, false) => format!("Today this costs {today} a month, for {runs}."),
        }
    }

    /// Today's bill, with a word of warning where part of it is unpriced or estimated.
    pub fn today_text(&self) -> Option<String> {
        let sample = self
            .sample
            .as_ref()
            .filter(|_| self.baseline().is_some_and(Row::is_recorded));
        let hedge = match sample.map(|sample| (sample.unpriced_steps, sample.estimated_runs)) {
            None | Some((0, 0)) => "",
            Some((_, 0)) => "at least ",
            _ => "roughly ",
        };
        Some(format!("{hedge}{}", self.dollars(self.today?)))
    }

    /// What the chosen threshold does to the baseline, and which would do best.
    pub fn trade(&self) -> Option<String> {
        if self.is_export() {
            return Some(
                "An export holds no runs, so finding loops and choosing a threshold need traces."
                    .to_owned(),
            );
        }
        let base = self.baseline()?;
        let net = base.net?;
        let chosen = self.stop_after.map(|repeats| {
            let action = threshold_label(Some(repeats)).replacen("Stop", "Stopping", 1);
            let money = match net.saving() {
                0.0 => "would save nothing".to_owned(),
                usd @ ..0.0 => format!("would add {} a month", self.dollars(-usd)),
                usd => format!("would save a net {} a month", self.dollars(usd)),
            };
            format!(
                "{action} {money}, and stop {}.",
                good_runs(self.good_runs_stopped())
            )
        });
        let best = match self.best() {
            best if best == self.chosen() => None,
            None if net.saving() == 0.0 && chosen.is_some() => None,
            None => Some("No guard would cost least.".to_owned()),
            Some(best) => {
                let action =
                    threshold_label(Some(self.thresholds[best].0)).replacen("Stop", "Stopping", 1);
                let usd = self.dollars(base.by_threshold[best].saving());
                Some(format!("{action} would save most: {usd}."))
            }
        };
        Some(Vec::from_iter(chosen.into_iter().chain(best)).join(" "))
    }

    /// Rounds each part of every trade as a person reads it, so that the figures on show add up.
    pub fn rounded(mut self) -> Self {
        let parts = match self.today {
            _ if self.is_in_whole_dollars() => 1.0,
            Some(1.0..) => 100.0,
            _ => return self,
        };
        let round = |usd: f64| (usd * parts).round() / parts;
        self.today = self.today.map(round);
        for row in &mut self.rows {
            for net in row.by_threshold.iter_mut().chain(&mut row.net) {
                *net = Net {
                    unguarded: round(net.unguarded),
                    saved: round(net.saved),
                    stops: round(net.stops),
                };
            }
        }
        self
    }

    /// A row's figures, by their names in CSV and JSON.
    pub fn figures(&self, row: &Row) -> [(&'static str, Option<f64>); 17] {
        let part = |pick: fn(Monthly) -> f64| row.monthly.map(pick);
        let range = row.monthly.and_then(|monthly| monthly.range);
        let share = row.delta.and_then(|delta| delta.share);
        let change = row.net.and_then(|net| self.change(net));
        [
            ("monthly_usd", part(|monthly| monthly.guarded)),
            ("low_usd", range.map(|range| range.0)),
            ("high_usd", range.map(|range| range.1)),
            ("delta_usd", row.delta.map(|delta| delta.usd)),
            ("delta_percent", share.map(|share| share * 100.0)),
            ("useful_usd", part(|monthly| monthly.useful)),
            ("waste_prevented_usd", part(|monthly| monthly.prevented)),
            ("waste_remaining_usd", part(|monthly| monthly.remaining)),
            ("work_forgone_usd", part(|monthly| monthly.forgone)),
            ("unguarded_usd", part(|monthly| monthly.unguarded)),
            (
                "uncached_usd",
                part(|monthly| monthly.uncached).filter(|_| !row.is_recorded()),
            ),
            ("saved_usd", row.net.map(|net| net.saved)),
            ("good_runs_stopped", Some(self.good_runs_stopped())),
            ("wrong_stops_usd", row.net.map(|net| net.stops)),
            ("net_usd", row.net.map(Net::total)),
            ("net_delta_usd", change.map(|change| change.usd)),
            ("break_even_success_ratio", row.break_even),
        ]
    }

    /// The rows as a table.
    pub fn to_csv(&self) -> String {
        /// Programs may read the columns by position, and `notes` follows this many figures.
        const BEFORE_NOTES: usize = 11;
        let mut header = Vec::from(self.figures(&Row::default()).map(|(name, _)| name));
        header.insert(BEFORE_NOTES, "notes");
        header.insert(0, "model");
        header.push("assumptions");
        let assumptions = self.assumptions();
        let line = |row: &Row| {
            let mut cells = Vec::from(self.figures(row).map(|(_, value)| Cell::from(value)));
            cells.insert(BEFORE_NOTES, row.notes().join("; ").into());
            cells.insert(0, row.model.id.as_str().into());
            cells.push(assumptions.as_str().into());
            cells
        };
        csv::write(&header, self.rows.iter().map(line))
    }
}

/// An expected number of good runs, which need not be whole: "no good runs", "0.4 good runs".
pub fn good_runs(runs: f64) -> String {
    match runs {
        0.0 => "no good runs".to_owned(),
        ..0.95 => format!("{} good runs", format::compact(runs)),
        _ => format::counted(runs.round() as u64, "good run"),
    }
}

/// One priced model's dollars at each point of an axis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// The model, as it was asked for.
    pub model: String,
    /// Its name for people.
    pub name: String,
    /// One value for each point.
    pub usd: Vec<f64>,
}

/// The running cost of one loop that nothing stops.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Burn {
    /// Evenly spaced hours since it began, from 0.
    pub hours: Vec<f64>,
    /// The calls that it has made by the last of them.
    pub calls: f64,
    /// The priced models.
    pub series: Vec<Series>,
}
