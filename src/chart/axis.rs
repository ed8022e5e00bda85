//! Axes: how values are spaced, ticked and written.

use std::ops::Range;

use loopmeter_core::{Unit, format};
use plotters::coord::{
    combinators::{IntoLogRange, LogCoord},
    ranged1d::{DefaultFormatting, KeyPointHint, Ranged},
    types::RangedCoordf64,
};

use crate::ui::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AxisFormat {
    #[default]
    Count,
    Decimal,
    Dollars,
    Percent,
    Seconds,
}

impl AxisFormat {
    pub fn text(self, value: f64) -> String {
        match self {
            Self::Count => format::count(value),
            Self::Decimal => ((finite(value) * 100.0).round() / 100.0).to_string(),
            Self::Dollars => format::dollars(value),
            Self::Percent => format::percent(value),
            Self::Seconds => format::duration(value),
        }
    }

    /// As short as can be, for a tick or a cell.
    pub fn brief(self, value: f64) -> String {
        match self {
            Self::Count => format::compact(value),
            Self::Dollars if value < 0.0 => format!("−{}", self.brief(-value)),
            Self::Dollars if value >= 1000.0 || value.fract() == 0.0 => {
                format!("${}", format::compact(value))
            }
            _ => self.text(value),
        }
    }

    pub fn value(self, number: f64) -> Value {
        Value {
            number: Some(finite(number)),
            ..Value::figure(self.text(number))
        }
    }
}

impl From<Unit> for AxisFormat {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::Count => Self::Count,
            Unit::Dollars => Self::Dollars,
            Unit::Seconds => Self::Seconds,
            Unit::Share => Self::Percent,
            Unit::Score => Self::Decimal,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    pub label: String,
    pub format: AxisFormat,
    pub logarithmic: bool,
}

impl Axis {
    pub fn new(label: &str, format: AxisFormat) -> Self {
        Self {
            label: label.to_owned(),
            format,
            logarithmic: false,
        }
    }

    pub fn logarithmic(self, logarithmic: bool) -> Self {
        Self {
            logarithmic,
            ..self
        }
    }
}

/// A range of values. It is never empty or infinite, since either makes plotters panic.
#[derive(Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    logarithmic: bool,
}

impl Scale {
    pub fn covering(values: &mut dyn Iterator<Item = f64>, logarithmic: bool) -> Self {
        let (low, high) = values
            .map(finite)
            .fold((f64::MAX, f64::MIN), |(low, high), value| {
                (low.min(value), high.max(value))
            });
        let low = if low <= high { low } else { 0.0 };
        let is_wide = high - low > 1e-9 * high.abs().max(1.0);
        Self {
            low,
            high: if is_wide {
                high
            } else {
                low + low.abs().max(1.0)
            },
            logarithmic: logarithmic && low > 0.0,
        }
    }

    /// The nearest value within it.
    pub fn held(&self, value: f64) -> f64 {
        finite(value).clamp(self.low, self.high)
    }

    /// As an axis with these ticks.
    pub fn coordinate(&self, ticks: Vec<f64>) -> Coordinate {
        let range = self.low..self.high;
        let spacing = match self.logarithmic {
            true => Spacing::Logarithmic(range.log_scale().into()),
            false => Spacing::Linear(range.into()),
        };
        Coordinate { spacing, ticks }
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// At most `most` round values. plotters would tick a logarithmic axis only at powers of ten.
    pub fn ticks(&self, most: usize, format: AxisFormat) -> Vec<f64> {
        let mut ticks = if self.logarithmic {
            let decades = self.low.log10().floor() as i32..=self.high.log10() as i32;
            let round =
                decades.flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(decade)));
            let round: Vec<_> = round.filter(|&value| self.contains(value)).collect();
            let stride = round.len().div_ceil(most).max(1);
            round
                .into_iter()
                .step_by(if stride == 2 { 3 } else { stride })
                .collect()
        } else {
            let unit = match format {
                AxisFormat::Seconds if self.high >= 7200.0 => 3600.0,
                AxisFormat::Seconds if self.high >= 120.0 => 60.0,
                _ => 1.0,
            };
            let ticks = RangedCoordf64::from(self.low / unit..self.high / unit).key_points(most);
            Vec::from_iter(ticks.into_iter().map(|tick| tick * unit))
        };
        ticks.retain(|tick| format != AxisFormat::Count || tick.fract() == 0.0);
        ticks
    }
}

/// Either of plotters' spacings as one type, so that the page holds one copy of its drawing code.
pub struct Coordinate {
    spacing: Spacing,
    ticks: Vec<f64>,
}

enum Spacing {
    Linear(RangedCoordf64),
    Logarithmic(LogCoord<f64>),
}

impl Coordinate {
    /// From one value to another, which may be lower.
    pub fn linear(range: Range<f64>, ticks: Vec<f64>) -> Self {
        Self {
            spacing: Spacing::Linear(range.into()),
            ticks,
        }
    }
}

impl Ranged for Coordinate {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        match &self.spacing {
            Spacing::Linear(spacing) => spacing.map(value, limit),
            Spacing::Logarithmic(spacing) => spacing.map(value, limit),
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match hint.weight().allow_light_points() {
            true => Vec::new(),
            false => self.ticks.clone(),
        }
    }

    fn range(&self) -> Range<f64> {
        match &self.spacing {
            Spacing::Linear(spacing) => spacing.range(),
            Spacing::Logarithmic(spacing) => spacing.range(),
        }
    }
}

pub fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}
