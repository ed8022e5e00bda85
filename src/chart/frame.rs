//! A plot's coordinate system. plotters lays it out, draws its axes and places every series in it.

use plotters::{coord::Shift, prelude::*, series::DashedLineSeries};

use super::{
    Ink,
    axis::{Coordinate, finite},
    canvas::{Canvas, FONT_SIZE, Point, UNITS_PER_PIXEL, font, units},
};

/// Where a plot lies, and how much of that is kept for its axes, in pixels.
#[derive(Clone, Copy, Default)]
pub struct Edges {
    pub top: f64,
    pub height: f64,
    pub left: f64,
    pub right: f64,
    pub above: f64,
    pub below: f64,
}

/// What to write along the axes.
pub struct Labels<'a> {
    pub x_title: &'a str,
    pub x: &'a dyn Fn(&f64) -> String,
    pub y: &'a dyn Fn(&f64) -> String,
    /// Whether the x axis has a line and tick marks.
    pub is_ruled: bool,
}

pub struct Frame<'a>(ChartContext<'a, SVGBackend<'a>, Cartesian2d<Coordinate, Coordinate>>);

// Drawing into a string cannot fail, so results are dropped. Points are values, and not pixels.
impl<'a> Frame<'a> {
    pub fn new(canvas: &Canvas<'a>, edges: Edges, x: Coordinate, y: Coordinate) -> Self {
        let area: DrawingArea<_, Shift> = (canvas.area.clone())
            .shrink(units((0.0, edges.top)), units((canvas.width, edges.height)));
        let ((left, above), (right, below)) = (
            units((edges.left, edges.above)),
            units((edges.right, edges.below)),
        );
        let chart = ChartBuilder::on(&area)
            .margin_top(above)
            .margin_right(right)
            .y_label_area_size(left)
            .x_label_area_size(below)
            .build_cartesian_2d(x, y);
        Self(chart.expect("a chart with no title draws nothing yet"))
    }

    /// Draws the labels, and a level line at each tick of the y axis.
    pub fn axes(&mut self, labels: &Labels) {
        let text = font(FONT_SIZE, FontStyle::Normal).color(&Ink::Muted.color());
        let rule = Ink::Muted.color().mix(f64::from(u8::from(labels.is_ruled)));
        let rule = rule.stroke_width(UNITS_PER_PIXEL as u32);
        // The axes share one style, so the y axis, which has no line, is drawn apart.
        for is_x in [false, true] {
            let mut mesh = self.0.configure_mesh();
            if is_x {
                mesh.disable_y_axis()
                    .disable_y_mesh()
                    .axis_style(rule)
                    .x_desc(labels.x_title);
            } else {
                mesh.disable_x_axis()
                    .axis_style(Ink::Muted.color().mix(0.0));
            }
            let _ = mesh
                .disable_x_mesh()
                .bold_line_style(stroke(Ink::Grid, 1.0))
                .set_all_tick_mark_size(4 * UNITS_PER_PIXEL as i32)
                .label_style(text.clone())
                .x_label_formatter(labels.x)
                .y_label_formatter(labels.y)
                .draw();
        }
    }

    pub fn line(&mut self, points: &[Point], ink: Ink, width: f64) {
        let _ = self
            .0
            .draw_series(LineSeries::new(points.iter().copied(), stroke(ink, width)));
    }

    pub fn dashes(&mut self, from: Point, to: Point, ink: Ink) {
        let dash = 4 * UNITS_PER_PIXEL as i32;
        let _ = self.0.draw_series(DashedLineSeries::new(
            [from, to],
            dash,
            dash,
            stroke(ink, 1.0),
        ));
    }

    pub fn polygon(&mut self, points: Vec<Point>, ink: Ink, opacity: f64) {
        let _ = self
            .0
            .plotting_area()
            .draw(&Polygon::new(points, ink.color().mix(opacity)));
    }

    pub fn rectangle(&mut self, corners: [Point; 2], ink: Ink, opacity: f64) {
        let _ = self
            .0
            .plotting_area()
            .draw(&Rectangle::new(corners, ink.color().mix(opacity).filled()));
    }

    /// Where a point lies on the canvas, for text and for the regions that a pointer finds.
    pub fn pixel(&self, (x, y): Point) -> Point {
        let (x, y) = self.0.backend_coord(&(finite(x), finite(y)));
        (
            f64::from(x) / UNITS_PER_PIXEL,
            f64::from(y) / UNITS_PER_PIXEL,
        )
    }
}

fn stroke(ink: Ink, width: f64) -> ShapeStyle {
    ink.color().stroke_width((width * UNITS_PER_PIXEL) as u32)
}
