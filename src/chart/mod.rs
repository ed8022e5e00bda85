//! Charts. A [`Chart`] is plain data; plotters draws it for the page and for export alike.

mod axis;
mod bars;
mod canvas;
mod export;
mod figure;
mod frame;
mod heat;
mod ink;
mod lines;
mod patch;
mod stack;

use self::canvas::{Canvas, Region};
pub use self::{
    axis::{Axis, AxisFormat},
    bars::{Bar, Bars},
    figure::Figure,
    heat::Heat,
    ink::Ink,
    lines::{ChartColumn, ChartSeries, LineChart, Mark},
    stack::{Layer, Stack},
};
use crate::ui::Table;

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// States the chart's point.
    pub title: String,
    /// Says what is plotted, and on what assumptions.
    pub note: String,
    pub plot: Plot,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Plot {
    Lines(LineChart),
    Bars(Bars),
    Heat(Heat),
    Stack(Stack),
}

trait Draw {
    /// Its height at this width.
    fn height(&self, width: f64) -> f64;
    fn legend(&self) -> Vec<(Ink, &str)>;
    fn table(&self) -> Table;
    /// Draws below `top`, and returns one region for each row of the table.
    fn draw(&self, canvas: &Canvas, top: f64) -> Vec<Region>;
}

impl Chart {
    /// How many of the legend's first entries stand for filled shapes, and not for lines or marks.
    fn filled_parts(&self) -> usize {
        match &self.plot {
            Plot::Bars(bars) => bars.parts.len(),
            Plot::Stack(stack) => stack.layers.len(),
            _ => 0,
        }
    }

    fn plot(&self) -> &dyn Draw {
        match &self.plot {
            Plot::Lines(lines) => lines,
            Plot::Bars(bars) => bars,
            Plot::Heat(heat) => heat,
            Plot::Stack(stack) => stack,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AWKWARD: [f64; 7] = [0.0, -0.0, 1e-12, -3.5, 1e18, f64::NAN, f64::INFINITY];

    fn charts(name: &str, values: &[f64]) -> [Chart; 5] {
        let labels = || values.iter().map(|_| name.to_owned());
        let lines = LineChart {
            x: Axis::new(name, AxisFormat::Count),
            y: Axis::new(name, AxisFormat::Dollars),
            xs: values.to_vec(),
            series: vec![ChartSeries::area(name, Ink::Work, values.to_vec())],
            ..LineChart::default()
        };
        let bar = |&value| Bar {
            label: name.to_owned(),
            values: vec![value],
            total: value,
            summary: name.to_owned(),
        };
        let bars = Bars {
            subject: "Model",
            parts: vec![(Ink::Work, "Work")],
            summary: "In all",
            bars: values.iter().map(bar).collect(),
        };
        let heat = Heat {
            x_label: name.to_owned(),
            columns: labels().collect(),
            rows: vec![(name.to_owned(), values.to_vec())],
            chosen: 0,
        };
        let layer = Layer {
            name: name.to_owned(),
            ink: Ink::Work,
            values: values.to_vec(),
        };
        let stack = |is_area| {
            Plot::Stack(Stack {
                places: labels().zip(labels()).collect(),
                layers: vec![layer.clone(); 2],
                flags: vec![layer.clone()],
                is_area,
                ..Stack::default()
            })
        };
        [
            Plot::Lines(lines),
            Plot::Bars(bars),
            Plot::Heat(heat),
            stack(true),
            stack(false),
        ]
        .map(|plot| Chart {
            title: name.to_owned(),
            note: name.to_owned(),
            plot,
        })
    }

    #[test]
    fn any_numbers_draw_with_a_region_for_each_table_row() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..300 {
            let values: Vec<_> = (0..random.usize(..5))
                .map(|_| AWKWARD[random.usize(..AWKWARD.len())])
                .collect();
            for chart in charts("a", &values) {
                let mut regions = Vec::new();
                let svg = Canvas::picture(320.0, chart.plot().height(320.0), &mut |canvas| {
                    regions = chart.plot().draw(canvas, 0.0)
                });
                assert_eq!(regions.len(), chart.plot().table().rows.len());
                assert!(!svg.contains("NaN"), "{values:?}");
            }
        }
    }

    #[test]
    fn markup_in_a_name_stays_text() {
        for chart in charts("<script>\"&", &[1.0, 2.0]) {
            let svg = export::svg(&chart, "");
            assert!(svg.contains("&lt;script&gt;") && !svg.contains("<script"));
        }
    }
}
