//! A grid of differences in dollars, coloured by their sign and size, with the figure in every cell.

use loopmeter_core::format::signed_dollars;
use plotters::style::{FontStyle, text_anchor::HPos};

use super::{
    AxisFormat, Draw, Ink,
    axis::{Coordinate, finite},
    canvas::{Canvas, Region, fitted, text_width},
    frame::{Edges, Frame, Labels},
};
use crate::ui::Table;

const CELL: f64 = 28.0;
/// The room for a row's name above its cells, where there is none beside them.
const NAME_ABOVE: f64 = 20.0;
const NAME_BESIDE: f64 = 220.0;
const WIDE: f64 = 640.0;
const AXIS: f64 = 42.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    pub x_label: String,
    pub columns: Vec<String>,
    /// A model, and its value in each column.
    pub rows: Vec<(String, Vec<f64>)>,
    /// The column to outline.
    pub chosen: usize,
}

fn row_height(width: f64) -> f64 {
    if width < WIDE {
        NAME_ABOVE + CELL
    } else {
        CELL + 2.0
    }
}

impl Draw for Heat {
    fn height(&self, width: f64) -> f64 {
        self.rows.len() as f64 * row_height(width) + AXIS
    }

    fn legend(&self) -> Vec<(Ink, &str)> {
        Vec::new()
    }

    fn table(&self) -> Table {
        let rows = self.rows.iter().flat_map(|(name, values)| {
            let cells = self.columns.iter().zip(values);
            cells.map(|(column, &value)| {
                vec![
                    name.as_str().into(),
                    column.as_str().into(),
                    AxisFormat::Dollars.value(value),
                ]
            })
        });
        Table {
            header: ["Model", &self.x_label, "From today"]
                .map(str::to_owned)
                .into(),
            rows: rows.collect(),
        }
    }

    fn draw(&self, canvas: &Canvas, top: f64) -> Vec<Region> {
        let values = self.rows.iter().flat_map(|row| &row.1);
        let largest = values.fold(f64::MIN_POSITIVE, |most, &value| {
            most.max(finite(value).abs())
        });
        let (columns, pitch) = (self.columns.len().max(1) as f64, row_height(canvas.width));
        let left = if canvas.width < WIDE {
            0.0
        } else {
            NAME_BESIDE
        };
        let middles = (0..self.columns.len()).map(|column| column as f64 + 0.5);
        let mut frame = Frame::new(
            canvas,
            Edges {
                top,
                height: self.height(canvas.width),
                left,
                below: AXIS,
                ..Edges::default()
            },
            Coordinate::linear(0.0..columns, middles.collect()),
            Coordinate::linear(self.rows.len().max(1) as f64..0.0, Vec::new()),
        );
        let name = |at: &f64| self.columns.get(*at as usize).cloned().unwrap_or_default();
        frame.axes(&Labels {
            x_title: &self.x_label,
            x: &name,
            y: &name,
            is_ruled: false,
        });
        let mut regions = Vec::new();
        for (index, (name, values)) in self.rows.iter().enumerate() {
            let (upper, lower) = (index as f64 + 1.0 - CELL / pitch, index as f64 + 1.0);
            let cell_top = frame.pixel((0.0, upper)).1;
            let (room, y) = if left > 0.0 {
                (left - 10.0, CELL / 2.0)
            } else {
                (canvas.width, -9.0)
            };
            canvas.label(
                &fitted(name, room),
                (0.0, cell_top + y),
                HPos::Left,
                Ink::Text,
            );
            for (column, &value) in values.iter().enumerate() {
                let [from, to] = [
                    (column as f64 + 0.015, upper),
                    (column as f64 + 0.985, lower),
                ];
                let ink = match value {
                    ..0.0 => Ink::Saved,
                    0.0 => Ink::Muted,
                    _ => Ink::Amber,
                };
                // Never so strong that the figure on it loses contrast.
                frame.rectangle(
                    [from, to],
                    ink,
                    0.07 + 0.45 * (finite(value).abs() / largest).sqrt(),
                );
                let is_chosen = column == self.chosen;
                if is_chosen {
                    frame.line(
                        &[from, (to.0, upper), to, (from.0, lower), from],
                        Ink::Text,
                        1.25,
                    );
                }
                let cell = Region::new(
                    frame.pixel(from),
                    frame.pixel(to).0 - frame.pixel(from).0,
                    CELL,
                );
                let whole = signed_dollars(value);
                let text = match whole.strip_suffix(".00").unwrap_or(&whole) {
                    text if text_width(text) <= cell.width => text.to_owned(),
                    _ => format!(
                        "{}{}",
                        if value > 0.0 { "+" } else { "" },
                        AxisFormat::Dollars.brief(value)
                    ),
                };
                let weight = if is_chosen {
                    FontStyle::Bold
                } else {
                    FontStyle::Normal
                };
                canvas.text(
                    &text,
                    cell.anchor,
                    HPos::Center,
                    Ink::Text,
                    if left > 0.0 { 12.0 } else { 11.0 },
                    weight,
                );
                regions.push(cell);
            }
        }
        regions
    }
}
