//! Controls that know nothing of traces or prices.

mod choice;
mod dialog;
mod keys;
mod lazy;
mod number;
mod panel;
mod table;
mod toast;
mod turns;
mod widgets;

pub(crate) use self::lazy::lazy;
pub use self::{
    choice::{Check, Segmented, Select},
    dialog::Dialog,
    keys::arrow_step,
    lazy::{Loaded, NOT_FETCHED, when_loaded},
    number::{NumberField, Slider},
    panel::{Panel, fixed},
    table::{Table, Value},
    toast::Toast,
    turns::in_turn,
    widgets::{FileButton, facts, notes, stat, with_code},
};
