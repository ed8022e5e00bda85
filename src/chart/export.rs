//! A chart as a file that stands alone, with its title, note and legend drawn in.

use gloo::{
    events::EventListener,
    file::{Blob, ObjectUrl},
    utils::document,
};
use plotters::style::{FontStyle, text_anchor::HPos};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement};

use super::{
    Chart, Ink,
    bars::draw_part,
    canvas::{Canvas, fitted, text_width},
};
use crate::browser::download_url;

pub const SVG_TYPE: &str = "image/svg+xml";
const WIDTH: f64 = 720.0;
const MARGIN: f64 = 20.0;
const LINE: f64 = 20.0;
const SMALL_LINE: f64 = 15.0;

/// `assumptions` is small print for below the plot.
pub fn svg(chart: &Chart, assumptions: &str) -> String {
    let plot = chart.plot();
    let (title, note) = (wrap(&chart.title, WIDTH * 0.75), wrap(&chart.note, WIDTH));
    let (mut x, mut y) = (0.0, (title.len() + note.len()) as f64 * LINE + LINE * 0.75);
    let mut legend = Vec::new();
    for (ink, name) in plot.legend() {
        let width = text_width(name) + 34.0;
        if x > 0.0 && x + width > WIDTH {
            (x, y) = (0.0, y + LINE);
        }
        legend.push((ink, fitted(name, WIDTH), x, y));
        x += width;
    }
    let top = if legend.is_empty() { y } else { y + LINE };
    let small_print = wrap(assumptions, WIDTH * 1.15);
    let bottom = top + plot.height(WIDTH);
    let height = bottom + (small_print.len() as f64 + 0.5) * SMALL_LINE;
    let picture = Canvas::picture(WIDTH, height, &mut |canvas| {
        for (index, line) in title.iter().chain(&note).enumerate() {
            let (ink, size, weight) = if index < title.len() {
                (Ink::Text, 16.0, FontStyle::Bold)
            } else {
                (Ink::Muted, 12.0, FontStyle::Normal)
            };
            canvas.text(
                line,
                (0.0, (index as f64 + 0.4) * LINE),
                HPos::Left,
                ink,
                size,
                weight,
            );
        }
        for (index, (ink, name, x, y)) in legend.iter().enumerate() {
            match index < chart.filled_parts() {
                true => draw_part(canvas, (*x, y - 6.0), (x + 12.0, y + 6.0), *ink),
                false => canvas.label(ink.marker(), (*x, *y), HPos::Left, *ink),
            }
            canvas.label(name, (x + 17.0, *y), HPos::Left, Ink::Text);
        }
        plot.draw(canvas, top);
        for (index, line) in small_print.iter().enumerate() {
            let at = (0.0, bottom + (index as f64 + 1.0) * SMALL_LINE);
            canvas.text(line, at, HPos::Left, Ink::Muted, 11.0, FontStyle::Normal);
        }
    });
    framed(&picture, height)
}

/// Replaces plotters' opening tag with one that has an opaque margin and a size in pixels.
fn framed(picture: &str, height: f64) -> String {
    let (width, height) = (WIDTH + 2.0 * MARGIN, height + 2.0 * MARGIN);
    let [left, top, across, down] =
        [-MARGIN, -MARGIN, width, height].map(|pixels| pixels * super::canvas::UNITS_PER_PIXEL);
    let body = picture.split_once('>').map_or("</svg>", |(_, body)| body);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{left} {top} {across} {down}"><rect x="{left}" y="{top}" width="{across}" height="{down}" fill="white"/>{body}"#
    )
}

fn wrap(text: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| text_width(line) + text_width(word) < width)
        {
            Some(line) => line.extend([" ", word]),
            None => lines.push(fitted(word, width)),
        }
    }
    lines
}

/// Has the browser paint the SVG at twice its size, and saves that.
pub fn save_png(name: String, svg: &str) -> Result<(), JsValue> {
    let source = ObjectUrl::from(Blob::new_with_options(svg, Some(SVG_TYPE)));
    let image = HtmlImageElement::new()?;
    image.set_src(&source);
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    let brush: CanvasRenderingContext2d = canvas
        .get_context("2d")?
        .ok_or("no canvas")?
        .unchecked_into();
    EventListener::once(&image.clone(), "load", move |_| {
        let (width, height) = (image.natural_width() * 2, image.natural_height() * 2);
        canvas.set_width(width);
        canvas.set_height(height);
        let painted = brush.draw_image_with_html_image_element_and_dw_and_dh(
            &image,
            0.0,
            0.0,
            width.into(),
            height.into(),
        );
        if let Ok(url) = painted.and_then(|()| canvas.to_data_url()) {
            download_url(&name, &url);
        }
        drop(source);
    })
    .forget();
    Ok(())
}
