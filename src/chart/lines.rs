//! Lines over a shared x axis.

use plotters::style::{FontStyle, text_anchor::HPos};

use super::{
    Axis, Draw, Format, Ink,
    axis::Scale,
    canvas::{Canvas, Point, Region, text_width},
};
use crate::ui::Table;

const HEIGHT: f64 = 232.0;
const ABOVE: f64 = 28.0;
const BELOW: f64 = 42.0;
const MARKERS_A_LINE: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lines {
    pub x: Axis,
    pub y: Axis,
    pub xs: Vec<f64>,
    pub series: Vec<Series>,
    /// Upright rules at x values.
    pub marks: Vec<Mark>,
    /// Level rules at y values. Those above the data are left out, but for the lowest.
    pub levels: Vec<Mark>,
    /// The index in `xs` at which to draw a handle.
    pub handle: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    name: String,
    ink: Ink,
    values: Vec<f64>,
    filled: bool,
}

impl Series {
    pub fn line(name: &str, ink: Ink, values: Vec<f64>) -> Self {
        Self {
            name: name.to_owned(),
            ink,
            values,
            filled: false,
        }
    }

    /// A line shaded down to the next series, or to the axis if it is the last.
    pub fn area(name: &str, ink: Ink, values: Vec<f64>) -> Self {
        Self {
            filled: true,
            ..Self::line(name, ink, values)
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub at: f64,
    pub label: String,
}

/// The plot's edges in pixels, and the values that span them.
struct Frame {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    x: Scale,
    y: Scale,
}

impl Frame {
    fn x(&self, value: f64) -> f64 {
        self.left + self.x.share(value) * (self.right - self.left)
    }

    fn y(&self, value: f64) -> f64 {
        self.bottom - self.y.share(value) * (self.bottom - self.top)
    }
}

impl Draw for Lines {
    fn height(&self) -> f64 {
        HEIGHT
    }

    fn legend(&self) -> Vec<(Ink, &str)> {
        self.series
            .iter()
            .filter(|_| self.series.len() > 1)
            .map(|series| (series.ink, series.name.as_str()))
            .collect()
    }

    fn table(&self) -> Table {
        let names = self.series.iter().map(|series| series.name.clone());
        let rows = self.xs.iter().enumerate().map(|(index, &x)| {
            let values = self
                .series
                .iter()
                .map(|series| self.y.format.value(series.values[index]));
            [self.x.format.value(x)].into_iter().chain(values).collect()
        });
        Table {
            header: [self.x.label.clone()].into_iter().chain(names).collect(),
            rows: rows.collect(),
        }
    }

    fn draw(&self, canvas: &Canvas, top: f64) -> Vec<Region> {
        let frame = self.draw_axes(canvas, top);
        let points = |series: &Series| {
            Vec::from_iter(
                self.xs
                    .iter()
                    .zip(&series.values)
                    .map(|(&x, &y)| (frame.x(x), frame.y(y))),
            )
        };
        let paths: Vec<Vec<Point>> = self.series.iter().map(points).collect();
        let ends = self.xs.first().into_iter().chain(self.xs.last());
        let floor = Vec::from_iter(ends.map(|&x| (frame.x(x), frame.bottom)));
        for (index, (series, path)) in self.series.iter().zip(&paths).enumerate() {
            if series.filled && path.len() > 1 {
                let below = paths.get(index + 1).unwrap_or(&floor).iter().rev();
                canvas.polygon(
                    &Vec::from_iter(path.iter().chain(below).copied()),
                    series.ink,
                    0.14,
                );
            }
            canvas.line(path, series.ink, 2.0);
            if self.series.len() > 1 || path.len() == 1 {
                // Staggered, so that lines which coincide can still be told apart.
                let stride = path.len().div_ceil(MARKERS_A_LINE).max(1);
                let stagger = index * stride.div_ceil(self.series.len()) % stride;
                for &point in path.iter().rev().skip(stagger).step_by(stride) {
                    canvas.text(
                        series.ink.marker(),
                        point,
                        HPos::Center,
                        series.ink,
                        11.0,
                        FontStyle::Normal,
                    );
                }
            }
        }
        self.draw_rules(canvas, &frame);
        let anchors = paths.first().map_or(&[][..], Vec::as_slice);
        if let Some(&(x, y)) = self.handle.and_then(|index| anchors.get(index)) {
            canvas.line(&[(x, frame.top), (x, frame.bottom)], Ink::Text, 1.5);
            for (radius, ink) in [(10.0, Ink::Text), (8.0, Ink::Paper), (3.5, Ink::Text)] {
                canvas.dot((x, y), radius, ink);
            }
        }
        let region = |&anchor: &Point| Region {
            anchor,
            ..Region::new((anchor.0, frame.top), 0.0, frame.bottom - frame.top)
        };
        anchors.iter().map(region).collect()
    }
}

impl Lines {
    fn draw_axes(&self, canvas: &Canvas, top: f64) -> Frame {
        let values = self
            .series
            .iter()
            .flat_map(|series| &series.values)
            .copied();
        let lowest_level = self.levels.first().map(|level| level.at);
        let y = Scale::covering(
            &mut values
                .chain(lowest_level)
                .map(|value| value * 1.08)
                .chain([0.0]),
            false,
        );
        let y_ticks = y.ticks(6, self.y.format);
        let gutter = y_ticks
            .iter()
            .map(|&tick| text_width(&self.y.format.brief(tick)))
            .fold(0.0, f64::max);
        let x = Scale::covering(&mut self.xs.iter().copied(), self.x.logarithmic);
        let frame = Frame {
            left: gutter + 10.0,
            right: canvas.width - 14.0,
            top: top + ABOVE,
            bottom: top + HEIGHT - BELOW,
            x,
            y,
        };
        for tick in y_ticks {
            canvas.line(
                &[(frame.left, frame.y(tick)), (frame.right, frame.y(tick))],
                Ink::Grid,
                1.0,
            );
            canvas.label(
                &self.y.format.brief(tick),
                (frame.left - 7.0, frame.y(tick)),
                HPos::Right,
                Ink::Muted,
            );
        }
        let room = if self.x.format == Format::Seconds {
            90.0
        } else {
            56.0
        };
        for tick in x.ticks(
            (canvas.width / room).clamp(3.0, 9.0) as usize,
            self.x.format,
        ) {
            canvas.line(
                &[
                    (frame.x(tick), frame.bottom),
                    (frame.x(tick), frame.bottom + 4.0),
                ],
                Ink::Muted,
                1.0,
            );
            canvas.label(
                &self.x.format.brief(tick),
                (frame.x(tick), frame.bottom + 14.0),
                HPos::Center,
                Ink::Muted,
            );
        }
        canvas.line(
            &[(frame.left, frame.bottom), (frame.right, frame.bottom)],
            Ink::Muted,
            1.0,
        );
        canvas.label(&self.y.label, (0.0, top + 9.0), HPos::Left, Ink::Muted);
        canvas.label(
            &self.x.label,
            ((frame.left + frame.right) / 2.0, frame.bottom + 32.0),
            HPos::Center,
            Ink::Muted,
        );
        frame
    }

    fn draw_rules(&self, canvas: &Canvas, frame: &Frame) {
        for mark in self.marks.iter().filter(|mark| frame.x.contains(mark.at)) {
            let x = frame.x(mark.at);
            canvas.dashes((x, frame.top - 6.0), (x, frame.bottom), Ink::Text);
            let (offset, align) = if x + text_width(&mark.label) + 6.0 < canvas.width {
                (6.0, HPos::Left)
            } else {
                (-6.0, HPos::Right)
            };
            canvas.label(&mark.label, (x + offset, frame.top), align, Ink::Text);
        }
        let mut free_above = f64::MAX;
        for level in self
            .levels
            .iter()
            .filter(|level| frame.y.contains(level.at))
        {
            let y = frame.y(level.at);
            canvas.dashes((frame.left, y), (frame.right, y), Ink::Waste);
            if y < free_above {
                canvas.label(
                    &level.label,
                    (frame.left + 4.0, y - 8.0),
                    HPos::Left,
                    Ink::Text,
                );
                free_above = y - 14.0;
            }
        }
    }
}
