//! Ready-made policies.

use serde::{Deserialize, Serialize};

use super::{Rules, Section};
use crate::Gauge;

/// A ready-made policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    /// Stops on evidence of a loop, with generous ceilings.
    #[default]
    Default,
    /// Four simple checks, as guards are often first written.
    Classic,
    /// Short customer conversations.
    Support,
    /// Long searches.
    Research,
    /// Editing and testing.
    Coding,
}

const EVIDENCE: [(Gauge, f64); 5] = [
    (Gauge::Repeats, 4.0),
    (Gauge::Stall, 5.0),
    (Gauge::FailedFixes, 12.0),
    (Gauge::RepeatedEffects, 2.0),
    (Gauge::Chanting, 30.0),
];

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 5] = [
        Self::Default,
        Self::Classic,
        Self::Support,
        Self::Research,
        Self::Coding,
    ];

    /// Its name in a policy file.
    pub fn name(self) -> &'static str {
        ["default", "classic", "support", "research", "coding"][self as usize]
    }

    /// One sentence on what it does.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Default => {
                "Stops on evidence of a loop, or at 2,000 steps or $200 a task, and warns at 500 steps or $25."
            }
            Self::Classic => {
                "Four simple checks: 50 steps, $10 or 10 minutes, similar replies, and repeated states."
            }
            Self::Support => {
                "Stops on evidence of a loop, or at 12 steps, 120,000 tokens, $3 or 90 seconds a request."
            }
            Self::Research => {
                "Allows more searches that find nothing, and up to 200 steps, $15 or an hour a task."
            }
            Self::Coding => {
                "Allows more tries at one failing test, and warns only at 1,000 steps or $50."
            }
        }
    }

    pub(crate) fn rules(self) -> Rules {
        use Gauge::{
            CostUsd, FailedFixes, Seconds, Similarity, Stall, StateRepeats, Steps, Tokens,
        };
        let own: &[_] = match self {
            Self::Default => &[(Steps, 2000.0), (CostUsd, 200.0)],
            Self::Classic => &[
                (Steps, 50.0),
                (CostUsd, 10.0),
                (Seconds, 600.0),
                (Similarity, 0.85),
                (StateRepeats, 3.0),
            ],
            Self::Support => &[
                (Steps, 12.0),
                (Tokens, 120_000.0),
                (CostUsd, 3.0),
                (Seconds, 90.0),
            ],
            Self::Research => &[
                (Steps, 200.0),
                (CostUsd, 15.0),
                (Seconds, 3600.0),
                (Stall, 9.0),
            ],
            Self::Coding => &[(Steps, 2000.0), (CostUsd, 200.0), (FailedFixes, 21.0)],
        };
        let evidence = if self == Self::Classic {
            &[][..]
        } else {
            &EVIDENCE
        };
        let mut rules = Rules::UNLIMITED;
        for &(gauge, limit) in evidence.iter().chain(own) {
            rules.set_limit(gauge, Some(limit));
        }
        let warnings: &[_] = match self {
            Self::Default => &[(Steps, 500.0), (CostUsd, 25.0)],
            Self::Coding => &[(Steps, 1000.0), (CostUsd, 50.0)],
            _ => &[],
        };
        for &(gauge, level) in warnings {
            rules.set_warning(gauge, Some(level));
        }
        rules
    }

    /// The lengths of its windows of outputs and of states.
    pub(super) fn windows(self) -> (u32, u32) {
        (3, if self == Self::Classic { 5 } else { 20 })
    }

    /// The model that it treats differently, if any.
    pub(super) fn model_section(self) -> Option<(&'static str, Section)> {
        (self == Self::Classic).then(|| {
            let mut section = Section::default();
            section
                .limits
                .extend([(Gauge::Steps, Some(100.0)), (Gauge::CostUsd, Some(5.0))]);
            ("gpt-4o-mini", section)
        })
    }
}
