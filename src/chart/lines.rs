//! Lines over a shared x axis.

use plotters::style::{FontStyle, text_anchor::HPos};

use super::{
    Axis, AxisFormat, Draw, Ink,
    axis::{Scale, finite},
    canvas::{Canvas, Point, Region, text_width},
    frame::{Edges, Frame, Labels},
};
use crate::ui::Table;

const HEIGHT: f64 = 232.0;
const ABOVE: f64 = 28.0;
const BELOW: f64 = 42.0;
const MARKERS_A_LINE: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineChart {
    pub x: Axis,
    pub y: Axis,
    pub xs: Vec<f64>,
    pub series: Vec<ChartSeries>,
    /// Upright rules at x values.
    pub marks: Vec<Mark>,
    /// Level rules at y values. Those above the data are left out, but for the lowest.
    pub levels: Vec<Mark>,
    /// The index in `xs` at which to draw a handle.
    pub handle: Option<usize>,
    /// The y value below which lines run off the plot.
    pub lowest: Option<f64>,
    /// Further figures for each point, which are listed and not drawn.
    pub columns: Vec<ChartColumn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChartColumn {
    pub name: String,
    pub format: AxisFormat,
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChartSeries {
    name: String,
    ink: Ink,
    values: Vec<f64>,
    filled: bool,
}

impl ChartSeries {
    pub fn line(name: &str, ink: Ink, values: Vec<f64>) -> Self {
        Self {
            name: name.to_owned(),
            ink,
            values,
            filled: false,
        }
    }

    /// A line shaded down to the next series, or to zero if it is the last.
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

impl Draw for LineChart {
    fn height(&self, _: f64) -> f64 {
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
        let names = names.chain(self.columns.iter().map(|column| column.name.clone()));
        let rows = self.xs.iter().enumerate().map(|(index, &x)| {
            let values = self
                .series
                .iter()
                .map(|series| self.y.format.value(series.values[index]));
            let more =
                (self.columns.iter()).map(|column| column.format.value(column.values[index]));
            [self.x.format.value(x)]
                .into_iter()
                .chain(values)
                .chain(more)
                .collect()
        });
        Table {
            header: [self.x.label.clone()].into_iter().chain(names).collect(),
            rows: rows.collect(),
        }
    }

    fn draw(&self, canvas: &Canvas, top: f64) -> Vec<Region> {
        let x = Scale::covering(&mut self.xs.iter().copied(), self.x.logarithmic);
        let y = self.y_scale();
        let mut frame = self.draw_axes(canvas, top, x, y);
        let points = |series: &ChartSeries| {
            let points = self.xs.iter().zip(&series.values);
            Vec::from_iter(points.map(|(&at, &value)| (x.held(at), finite(value))))
        };
        let paths: Vec<Vec<Point>> = self.series.iter().map(points).collect();
        for (index, (series, path)) in self.series.iter().zip(&paths).enumerate() {
            let cut = self.with_crossings(&self.with_crossings(path, 0.0), y.low);
            if let (true, [first, .., last]) = (series.filled, path.as_slice()) {
                let zero = vec![(first.0, 0.0), (last.0, 0.0)];
                let outline = |below: &[Point], held: fn(f64) -> f64| {
                    let points = cut.iter().chain(below.iter().rev());
                    points
                        .map(|&(at, value)| (at, y.held(held(value))))
                        .collect()
                };
                let below = paths.get(index + 1).unwrap_or(&zero);
                frame.polygon(outline(below, |value| value.max(0.0)), series.ink, 0.14);
                if y.low < 0.0 {
                    frame.polygon(outline(&zero, |value| value.min(0.0)), Ink::Waste, 0.14);
                    frame.line(&zero, Ink::Muted, 1.0);
                }
            }
            for part in cut.split(|point| point.1 < y.low) {
                frame.line(part, series.ink, 2.0);
            }
            if self.series.len() > 1 || path.len() == 1 {
                // Staggered, so that lines which coincide can still be told apart.
                let stride = path.len().div_ceil(MARKERS_A_LINE).max(1);
                let stagger = index * stride.div_ceil(self.series.len()) % stride;
                for &(at, value) in path.iter().rev().skip(stagger).step_by(stride) {
                    let point = frame.pixel((at, y.held(value)));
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
        self.draw_rules(canvas, &mut frame, x, y);
        let first = paths.first().map_or(&[][..], Vec::as_slice);
        if let Some(&(at, value)) = self.handle.and_then(|index| first.get(index)) {
            let top = if self.marks.is_empty() {
                y.high
            } else {
                y.held(value)
            };
            frame.line(&[(at, y.low), (at, top)], Ink::Text, 1.5);
            for (radius, ink) in [(10.0, Ink::Text), (8.0, Ink::Paper), (3.5, Ink::Text)] {
                canvas.dot(frame.pixel((at, y.held(value))), radius, ink);
            }
        }
        let region = |&(at, value): &Point| {
            let anchor = frame.pixel((at, y.held(value)));
            Region {
                anchor,
                ..Region::new((anchor.0, top + ABOVE), 0.0, HEIGHT - ABOVE - BELOW)
            }
        };
        first.iter().map(region).collect()
    }
}

impl LineChart {
    fn y_scale(&self) -> Scale {
        let values = self.series.iter().flat_map(|series| &series.values);
        let lowest_level = self.levels.first().map(|level| level.at);
        let lowest = self.lowest.unwrap_or(f64::MIN);
        let values = values.copied().chain(lowest_level);
        // A mark's label must clear the handle.
        let room = if self.handle.is_some() && !self.marks.is_empty() {
            1.3
        } else {
            1.08
        };
        Scale::covering(
            &mut values
                .map(|value| finite(value).max(lowest) * room)
                .chain([0.0]),
            false,
        )
    }

    /// The path with a point wherever it crosses a level, since plotters does not clip lines.
    fn with_crossings(&self, path: &[Point], level: f64) -> Vec<Point> {
        let mut cut = Vec::from_iter(path.first().copied());
        for (&(x0, y0), &(x1, y1)) in path.iter().zip(path.iter().skip(1)) {
            if y0.min(y1) < level && level < y0.max(y1) {
                let share = (level - y0) / (y1 - y0);
                let is_logarithmic = self.x.logarithmic && x0.min(x1) > 0.0;
                let x = if is_logarithmic {
                    x0 * (x1 / x0).powf(share)
                } else {
                    x0 + (x1 - x0) * share
                };
                cut.push((x, level));
            }
            cut.push((x1, y1));
        }
        cut
    }

    fn draw_axes<'a>(&self, canvas: &Canvas<'a>, top: f64, x: Scale, y: Scale) -> Frame<'a> {
        let y_ticks = y.ticks(6, self.y.format);
        let widths = y_ticks
            .iter()
            .map(|&tick| text_width(&self.y.format.brief(tick)));
        let left = widths.fold(0.0, f64::max) + 10.0;
        let room = if self.x.format == AxisFormat::Seconds {
            90.0
        } else {
            48.0
        };
        let x_ticks = x.ticks(
            (canvas.width / room).clamp(3.0, 9.0) as usize,
            self.x.format,
        );
        let edges = Edges {
            top,
            height: HEIGHT,
            left,
            right: 14.0,
            above: ABOVE,
            below: BELOW,
        };
        let mut frame = Frame::new(canvas, edges, x.coordinate(x_ticks), y.coordinate(y_ticks));
        frame.axes(&Labels {
            x_title: &self.x.label,
            x: &|tick| self.x.format.brief(*tick),
            y: &|tick| self.y.format.brief(*tick),
            is_ruled: true,
        });
        // plotters would turn this title on its side.
        canvas.label(&self.y.label, (0.0, top + 9.0), HPos::Left, Ink::Muted);
        frame
    }

    fn draw_rules(&self, canvas: &Canvas, frame: &mut Frame, x: Scale, y: Scale) {
        for mark in self.marks.iter().filter(|mark| x.contains(mark.at)) {
            frame.dashes((mark.at, y.high), (mark.at, y.low), Ink::Text);
            let (left, top) = frame.pixel((mark.at, y.high));
            let gap = 6.0;
            let (offset, align) = if left + text_width(&mark.label) + gap < canvas.width {
                (gap, HPos::Left)
            } else {
                (-gap, HPos::Right)
            };
            canvas.label(&mark.label, (left + offset, top - 2.0), align, Ink::Text);
        }
        let mut free_above = f64::MAX;
        for level in self.levels.iter().filter(|level| y.contains(level.at)) {
            frame.dashes((x.low, level.at), (x.high, level.at), Ink::Waste);
            let (left, top) = frame.pixel((x.low, level.at));
            if top < free_above {
                canvas.label(&level.label, (left + 4.0, top - 8.0), HPos::Left, Ink::Text);
                free_above = top - 14.0;
            }
        }
    }
}
