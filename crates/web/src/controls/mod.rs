//! The controls and small pieces that look and work alike in the page and in the widget.

mod choice;
mod number;
mod text;
mod threshold;

pub use self::{
    choice::{Check, Segmented, Select},
    number::{NumberField, Slider, TYPING_PAUSE_MILLISECONDS},
    text::{facts, notes, stat, with_code},
    threshold::{threshold_position, threshold_slider},
};
