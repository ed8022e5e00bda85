//! Alert levels for rates, and for the damage of an incident.

use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// What a review of a run reports. None of it stops an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Monitoring {
    /// The warning, critical and emergency levels for steps in an hour.
    #[serde(deserialize_with = "levels")]
    pub steps_per_hour: [f64; 3],
    /// The warning, critical and emergency levels for dollars in an hour.
    #[serde(deserialize_with = "levels")]
    pub cost_per_hour: [f64; 3],
    /// The warning, critical and emergency levels for the mean similarity of replies.
    #[serde(deserialize_with = "levels")]
    pub similarity: [f64; 3],
    /// The warning, critical and emergency levels for repeats of one state.
    #[serde(deserialize_with = "levels")]
    pub state_repeats: [f64; 3],
    /// The damage, in dollars, above which an incident is flagged for escalation.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub escalate_usd: f64,
}

impl Default for Monitoring {
    fn default() -> Self {
        Self {
            steps_per_hour: [100.0, 500.0, 1000.0],
            cost_per_hour: [10.0, 50.0, 100.0],
            similarity: [0.75, 0.85, 0.95],
            state_repeats: [3.0, 5.0, 10.0],
            escalate_usd: 100.0,
        }
    }
}

fn levels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[f64; 3], D::Error> {
    let levels = <[f64; 3]>::deserialize(deserializer)?;
    if levels[0] > 0.0 && levels.is_sorted() {
        Ok(levels)
    } else {
        Err(D::Error::custom(
            "alert levels must be above 0, and rise from warning to critical to emergency",
        ))
    }
}
