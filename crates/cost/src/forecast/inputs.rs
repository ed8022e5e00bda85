//! The inputs of a forecast, as they are listed beside it.

use serde::{Deserialize, Serialize};

/// One input of a forecast, to show with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForecastInput {
    /// What it is.
    pub label: String,
    /// Its value, as text.
    pub value: String,
    /// Where it comes from.
    pub origin: InputSource,
}

impl ForecastInput {
    pub(super) fn new(label: &str, value: String, origin: InputSource) -> Self {
        Self {
            label: label.to_owned(),
            value,
            origin,
        }
    }
}

/// How far an [`ForecastInput`] can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InputSource {
    /// Real runs recorded it.
    Measured,
    /// It is worked out from the text of real runs.
    Estimated,
    /// It was given, or is a default.
    Assumed,
}

impl InputSource {
    /// One word.
    pub fn label(self) -> &'static str {
        ["Measured", "Estimated", "Assumed"][self as usize]
    }
}
