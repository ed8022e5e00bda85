//! The things that a bill pays for.

use serde::{Deserialize, Serialize};

/// Where tokens came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// An agent's first prompt: its instructions, tool definitions and first request.
    OpeningPrompt,
    /// What stands in for the history after a compaction.
    Summaries,
    /// Later messages in the user's role.
    People,
    /// Later messages from the harness or another agent.
    Harness,
    /// The model's own replies and calls, when they are sent back to it.
    Replies,
    /// What the tools returned.
    ToolResults,
    /// Generating the replies.
    Output,
    /// Searches and other fees by the request.
    Fees,
    /// What the trace gives no way to divide.
    Unattributed,
}

impl Origin {
    /// Every origin. Those of the context come first, from the oldest tokens to the newest.
    pub const ALL: [Self; 9] = [
        Self::OpeningPrompt,
        Self::Summaries,
        Self::People,
        Self::Harness,
        Self::Replies,
        Self::ToolResults,
        Self::Output,
        Self::Fees,
        Self::Unattributed,
    ];

    /// A few words for a label.
    pub fn label(self) -> &'static str {
        match self {
            Self::OpeningPrompt => "Opening prompt",
            Self::Summaries => "Summaries",
            Self::People => "People",
            Self::Harness => "Harness messages",
            Self::Replies => "Resent replies",
            Self::ToolResults => "Tool results",
            Self::Output => "Output",
            Self::Fees => "Fees",
            Self::Unattributed => "Not attributed",
        }
    }

    /// The origin of a part. A list of parts has a place for each origin, and then one for each tool.
    pub(super) fn of_part(part: usize) -> Self {
        Self::ALL.get(part).copied().unwrap_or(Self::ToolResults)
    }

    /// Sums a list of parts by origin, in the order of [`Origin::ALL`].
    pub fn sums(parts: &[f64]) -> [f64; Self::ALL.len()] {
        let mut sums = [0.0; Self::ALL.len()];
        for (part, amount) in parts.iter().enumerate() {
            sums[Self::of_part(part) as usize] += amount;
        }
        sums
    }
}

/// Adds one list of parts to another, which grows to hold it.
pub(super) fn add_parts(sums: &mut Vec<f64>, parts: &[f64]) {
    sums.resize(sums.len().max(parts.len()), 0.0);
    for (sum, part) in sums.iter_mut().zip(parts) {
        *sum += part;
    }
}
