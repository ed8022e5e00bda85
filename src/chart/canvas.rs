//! The picture that plots are drawn on, and whatever is placed in CSS pixels and not by value.

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::Ink;

/// plotters places everything on whole units, so a finer grid keeps lines smooth.
pub const UNITS_PER_PIXEL: f64 = 4.0;
/// plotters divides font sizes by this.
const FONT_CORRECTION: f64 = 1.24;
const FONT: &str = "Helvetica, Arial, sans-serif";
pub const FONT_SIZE: f64 = 12.0;
/// Measuring text needs the DOM and a layout, so widths are reckoned from this average.
const CHARACTER_WIDTH: f64 = 6.7;

pub type Point = (f64, f64);

/// The part of a picture that stands for one row of its table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    /// The point that a pointer's nearness is measured to.
    pub anchor: Point,
}

impl Region {
    pub fn new((left, top): Point, width: f64, height: f64) -> Self {
        Self {
            left,
            top,
            width,
            height,
            anchor: (left + width / 2.0, top + height / 2.0),
        }
    }

    /// The distance from the region; its anchor only settles near ties.
    pub fn distance(&self, (x, y): Point) -> f64 {
        let outside =
            |at: f64, start: f64, length: f64| (start - at).max(at - start - length).max(0.0);
        let to_edge = outside(x, self.left, self.width) + outside(y, self.top, self.height);
        to_edge + 0.05 * (y - self.anchor.1).abs()
    }
}

pub struct Canvas<'a> {
    pub(super) area: DrawingArea<SVGBackend<'a>, Shift>,
    pub width: f64,
}

// Drawing into a string cannot fail, so results are dropped.
impl Canvas<'_> {
    pub fn picture(width: f64, height: f64, draw: &mut dyn FnMut(&Canvas)) -> String {
        let mut svg = String::new();
        let (x, y) = units((width, height));
        draw(&Canvas {
            area: SVGBackend::with_string(&mut svg, (x as u32, y as u32)).into_drawing_area(),
            width,
        });
        svg
    }

    pub fn line(&self, points: &[Point], ink: Ink, width: f64) {
        let style = ink.color().stroke_width((width * UNITS_PER_PIXEL) as u32);
        let _ = self.area.draw(&PathElement::new(
            Vec::from_iter(points.iter().copied().map(units)),
            style,
        ));
    }

    pub fn rectangle(&self, from: Point, to: Point, ink: Ink, opacity: f64) {
        let style = ink.color().mix(opacity).filled();
        let _ = self
            .area
            .draw(&Rectangle::new([units(from), units(to)], style));
    }

    pub fn dot(&self, at: Point, radius: f64, ink: Ink) {
        let _ = self.area.draw(&Circle::new(
            units(at),
            (radius * UNITS_PER_PIXEL) as i32,
            ink.color().filled(),
        ));
    }

    pub fn label(&self, text: &str, at: Point, align: HPos, ink: Ink) {
        self.text(text, at, align, ink, FONT_SIZE, FontStyle::Normal);
    }

    pub fn text(&self, text: &str, at: Point, align: HPos, ink: Ink, size: f64, weight: FontStyle) {
        let _ = self.area.draw_text(
            text,
            &font(size, weight)
                .color(&ink.color())
                .pos(Pos::new(align, VPos::Center)),
            units(at),
        );
    }
}

pub fn font(size: f64, weight: FontStyle) -> FontDesc<'static> {
    FontDesc::new(
        FontFamily::Name(FONT),
        size * UNITS_PER_PIXEL * FONT_CORRECTION,
        weight,
    )
}

pub fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// The text on one line, cut to fit.
pub fn fitted(text: &str, width: f64) -> String {
    loopmeter_report::excerpt(text, (width / CHARACTER_WIDTH) as usize)
}

pub fn units((x, y): Point) -> (i32, i32) {
    let scale = |pixels: f64| (pixels.clamp(-1e4, 1e5) * UNITS_PER_PIXEL).round() as i32;
    (scale(x), scale(y))
}
