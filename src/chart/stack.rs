//! Layers stacked over a row of places: as columns, or as one area.

use plotters::style::{FontStyle, text_anchor::HPos};

use super::{
    Axis, AxisFormat, Draw, Ink,
    axis::{Coordinate, Scale, finite},
    canvas::{Canvas, Region, text_width},
    frame::{Edges, Frame, Labels},
};
use crate::ui::Table;

const HEIGHT: f64 = 212.0;
/// The share of its place that a column fills, and its greatest width in pixels.
const COLUMN_SHARE: f64 = 0.78;
const WIDEST_COLUMN: f64 = 56.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stack {
    /// What each place stands for.
    pub subject: &'static str,
    pub y: Axis,
    /// Each place's name in the table, and a shorter one for the axis.
    pub places: Vec<(String, String)>,
    /// From the bottom up.
    pub layers: Vec<Layer>,
    /// Whether the places are the steps of one thing, and so join up into an area.
    pub is_area: bool,
    /// The place to set apart from the others.
    pub chosen: Option<usize>,
    /// Events to flag above the plot. Their values are 1 where they happen.
    pub flags: Vec<Layer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub name: String,
    pub ink: Ink,
    /// One for each place.
    pub values: Vec<f64>,
}

impl Stack {
    /// The height of the lowest so many layers at a place.
    fn level(&self, layers: usize, place: usize) -> f64 {
        let values = self.layers[..layers]
            .iter()
            .map(|layer| layer.values[place]);
        values.map(|value| finite(value).clamp(0.0, 1e15)).sum()
    }

    fn total(&self, place: usize) -> f64 {
        self.level(self.layers.len(), place)
    }

    fn frame<'a>(&self, canvas: &Canvas<'a>, top: f64) -> Frame<'a> {
        let count = self.places.len();
        let totals = (0..count).map(|place| self.total(place) * 1.04);
        let y = Scale::covering(&mut totals.chain([0.0]), false);
        let y_ticks = y.ticks(5, self.y.format);
        let y_label = |tick: &f64| self.y.format.brief(*tick);
        let gutter = y_ticks.iter().map(|tick| text_width(&y_label(tick)));
        let left = gutter.fold(0.0, f64::max) + 10.0;
        let widest = (self.places.iter().map(|(_, brief)| text_width(brief))).fold(24.0, f64::max);
        let room = ((canvas.width - left) / (widest + 22.0)).max(1.0) as usize;
        let stride = count.div_ceil(room).max(1);
        // Steps are counted from 1, so round ones lie just before a multiple.
        let (first, stride) = match self.is_area && stride > 2 {
            true => (stride.next_multiple_of(5) - 1, stride.next_multiple_of(5)),
            false => (0, stride),
        };
        let x_ticks = (first..count).step_by(stride).map(|place| place as f64);
        let x = Coordinate::linear(-0.5..count.max(1) as f64 - 0.5, x_ticks.collect());
        let edges = Edges {
            top,
            height: HEIGHT,
            left,
            right: 12.0,
            above: if self.flags.is_empty() { 8.0 } else { 20.0 },
            below: if self.is_area { 40.0 } else { 24.0 },
        };
        let mut frame = Frame::new(canvas, edges, x, y.coordinate(y_ticks));
        let brief = |place: &f64| {
            self.places
                .get(*place as usize)
                .map(|(_, brief)| brief.clone())
        };
        frame.axes(&Labels {
            x_title: if self.is_area { self.subject } else { "" },
            x: &|place| brief(place).unwrap_or_default(),
            y: &y_label,
            is_ruled: true,
        });
        frame
    }
}

impl Draw for Stack {
    fn height(&self, _: f64) -> f64 {
        HEIGHT
    }

    fn legend(&self) -> Vec<(Ink, &str)> {
        let layers = self.layers.iter().chain(&self.flags);
        layers
            .map(|layer| (layer.ink, layer.name.as_str()))
            .collect()
    }

    fn table(&self) -> Table {
        let names = self.layers.iter().map(|layer| layer.name.as_str());
        let flags = self.flags.iter().map(|flag| flag.name.as_str());
        let header = [self.subject]
            .into_iter()
            .chain(names)
            .chain([self.y.label.as_str()]);
        let row = |(place, (name, _)): (usize, &(String, String))| {
            let values = self.layers.iter().map(|layer| layer.values[place]);
            let values = values.chain([self.total(place)]);
            let flags = self.flags.iter().map(|flag| {
                if flag.values[place] > 0.0 {
                    "yes"
                } else {
                    "no"
                }
                .into()
            });
            let cells = values.map(|value| AxisFormat::value(self.y.format, value));
            [name.as_str().into()]
                .into_iter()
                .chain(cells)
                .chain(flags)
                .collect()
        };
        let rows = self.places.iter().enumerate().map(row);
        Table::new(&Vec::from_iter(header.chain(flags)), rows.collect())
    }

    fn draw(&self, canvas: &Canvas, top: f64) -> Vec<Region> {
        let (mut frame, places) = (self.frame(canvas, top), 0..self.places.len());
        let (left, bottom) = frame.pixel((-0.5, 0.0));
        let pitch = frame.pixel((0.5, 0.0)).0 - left;
        let half = COLUMN_SHARE.min(WIDEST_COLUMN / pitch) / 2.0;
        for (index, layer) in self.layers.iter().enumerate() {
            let edge = |layers: usize| {
                let flat = move |place: usize| {
                    [-0.5, 0.5].map(|side| (place as f64 + side, self.level(layers, place)))
                };
                places.clone().flat_map(flat)
            };
            if self.is_area {
                frame.polygon(
                    edge(index + 1).chain(edge(index).rev()).collect(),
                    layer.ink,
                    0.9,
                );
                continue;
            }
            for place in places.clone().filter(|&place| layer.values[place] > 0.0) {
                let (x, is_dimmed) = (
                    place as f64,
                    self.chosen.is_some_and(|chosen| chosen != place),
                );
                let corners = [
                    (x - half, self.level(index + 1, place)),
                    (x + half, self.level(index, place)),
                ];
                frame.rectangle(corners, layer.ink, if is_dimmed { 0.3 } else { 1.0 });
            }
        }
        for flag in &self.flags {
            for place in places.clone().filter(|&place| flag.values[place] > 0.0) {
                let (x, y) = frame.pixel((place as f64, self.total(place)));
                canvas.line(&[(x, top + 14.0), (x, y.max(top + 14.0))], flag.ink, 1.0);
                canvas.text(
                    flag.ink.marker(),
                    (x, top + 9.0),
                    HPos::Center,
                    flag.ink,
                    11.0,
                    FontStyle::Normal,
                );
            }
        }
        let region = |place: usize| {
            let x = frame.pixel((place as f64, 0.0)).0;
            Region::new((x, top + 8.0), 0.0, bottom - top - 8.0)
        };
        places.map(region).collect()
    }
}
