//! Stacked bars of dollars, each under its own label so that long names fit a phone.

use plotters::style::{FontStyle, text_anchor::HPos};

use super::{
    AxisFormat, Draw, Ink,
    axis::{Coordinate, Scale, finite},
    canvas::{Canvas, FONT_SIZE, Region, fitted, text_width},
    frame::{Edges, Frame, Labels},
};
use crate::ui::{Table, Value};

const ROW: f64 = 44.0;
/// The middle of a row's text and the edges of its bar, as shares of its height.
const TEXT_AT: f64 = 0.27;
const BAR: (f64, f64) = (0.52, 0.88);
const AXIS: f64 = 22.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Bars {
    /// What each bar stands for.
    pub subject: &'static str,
    /// The parts of a bar, from the axis outward. Negative values go left.
    pub parts: Vec<(Ink, &'static str)>,
    /// What the figure beside each label is.
    pub summary: &'static str,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub label: String,
    /// One for each part.
    pub values: Vec<f64>,
    /// The figure beside the label, as a number and as it is printed.
    pub total: f64,
    pub summary: String,
}

impl Draw for Bars {
    fn height(&self, _: f64) -> f64 {
        self.bars.len() as f64 * ROW + AXIS
    }

    fn legend(&self) -> Vec<(Ink, &str)> {
        self.parts.clone()
    }

    fn table(&self) -> Table {
        let header = [self.subject]
            .into_iter()
            .chain(self.parts.iter().map(|part| part.1))
            .chain([self.summary]);
        let rows = self.bars.iter().map(|bar| {
            let values = bar
                .values
                .iter()
                .map(|&value| AxisFormat::Dollars.value(value));
            [bar.label.as_str().into()]
                .into_iter()
                .chain(values)
                .chain([Value {
                    number: Some(finite(bar.total)),
                    ..Value::figure(bar.summary.clone())
                }])
                .collect()
        });
        Table {
            header: header.map(str::to_owned).collect(),
            rows: rows.collect(),
        }
    }

    fn draw(&self, canvas: &Canvas, top: f64) -> Vec<Region> {
        let ends = self
            .bars
            .iter()
            .map(|bar| bar.values.iter().copied().map(finite).sum());
        let scale = Scale::covering(&mut ends.chain([0.0]), false);
        let ticks = scale.ticks(
            (canvas.width / 60.0).clamp(3.0, 8.0) as usize,
            AxisFormat::Dollars,
        );
        let rows = Coordinate::linear(self.bars.len().max(1) as f64..0.0, Vec::new());
        let edges = Edges {
            top,
            height: self.height(canvas.width),
            below: AXIS,
            ..Edges::default()
        };
        let mut frame = Frame::new(canvas, edges, scale.coordinate(ticks.clone()), rows);
        let dollars = |usd: &f64| AxisFormat::Dollars.brief(*usd);
        frame.axes(&Labels {
            x_title: "",
            x: &dollars,
            y: &dollars,
            is_ruled: false,
        });
        let regions = self.bars.iter().enumerate().map(|(index, bar)| {
            let row = index as f64;
            let (upper, lower) = (row + BAR.0, row + BAR.1);
            let label = fitted(&bar.label, canvas.width - text_width(&bar.summary) - 16.0);
            for (text, x, align, weight) in [
                (&label, scale.low, HPos::Left, FontStyle::Normal),
                (&bar.summary, scale.high, HPos::Right, FontStyle::Bold),
            ] {
                canvas.text(
                    text,
                    frame.pixel((x, row + TEXT_AT)),
                    align,
                    Ink::Text,
                    FONT_SIZE + 1.0,
                    weight,
                );
            }
            frame.rectangle([(scale.low, upper), (scale.high, lower)], Ink::Grid, 0.4);
            for &tick in &ticks {
                frame.line(&[(tick, upper), (tick, lower)], Ink::Grid, 1.0);
            }
            let mut reached = 0.0;
            let parts = self.parts.iter().zip(&bar.values);
            for (&(ink, _), &value) in parts.filter(|(_, value)| **value != 0.0) {
                let (from, to) = (scale.held(reached), scale.held(reached + finite(value)));
                draw_part(
                    canvas,
                    frame.pixel((from.min(to), upper)),
                    frame.pixel((from.max(to), lower)),
                    ink,
                );
                reached += finite(value);
            }
            frame.line(&[(0.0, upper - 0.05), (0.0, lower + 0.05)], Ink::Muted, 1.0);
            Region::new((0.0, top + row * ROW), canvas.width, ROW)
        });
        regions.collect()
    }
}

/// Waste is striped and savings are hollow, so that the parts differ by more than colour.
pub fn draw_part(canvas: &Canvas, (left, top): (f64, f64), (right, bottom): (f64, f64), ink: Ink) {
    canvas.rectangle(
        (left, top),
        (right, bottom),
        ink,
        if ink == Ink::Saved { 0.2 } else { 1.0 },
    );
    match ink {
        Ink::Saved => canvas.line(
            &[
                (left, top),
                (right, top),
                (right, bottom),
                (left, bottom),
                (left, top),
            ],
            ink,
            1.25,
        ),
        Ink::Waste => {
            for x in (left as u32 + 4..right as u32).step_by(5).map(f64::from) {
                canvas.rectangle((x, top), (x + 1.0, bottom), Ink::Paper, 0.55);
            }
        }
        _ => {}
    }
}
