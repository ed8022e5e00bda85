//! Questions about agents, safety and incidents.

use loopmeter_report::Report;
use loopmeter_review::{Agents, Design, Incident, Monitor, Privacy, Review, Tightened};
use serde::{Deserialize, Serialize};

use super::Question;
use crate::{Session, view::Analysed};

/// Asks for a [`Diagnosis`] of the run on show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnose;

/// Each part is `None` when the trace gives it nothing to say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// Who calls whom.
    pub agents: Option<Agents>,
    /// Whether it can be left unattended.
    pub review: Option<Review>,
    /// Its rates over time.
    pub monitor: Option<Monitor>,
    /// Whether there is an incident report to write.
    pub has_incident: bool,
}

impl Question for Diagnose {
    type Answer = Diagnosis;

    fn answer(self, session: &mut Session) -> Diagnosis {
        let Some(Analysed { run, bill, replay }) = session.shown() else {
            return Diagnosis::default();
        };
        let policy = &session.policy;
        let review = Review::of(run, bill, replay, policy);
        Diagnosis {
            has_incident: Incident::is_due(replay, &review),
            agents: Agents::of(run, bill, replay, policy),
            review: Some(review),
            monitor: Monitor::of(run, bill, replay, policy),
        }
    }
}

/// Asks for an incident report on the run on show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WriteIncident(pub Privacy);

/// An incident report, ready to copy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrittenIncident {
    /// How much of the trace it holds.
    pub privacy: Privacy,
    /// The report as Markdown.
    pub markdown: String,
    /// The report as JSON.
    pub json: String,
    /// What was left out of it.
    pub privacy_note: String,
    /// The damage, in words.
    pub damage: String,
    /// Whether that is enough to escalate.
    pub escalate: bool,
    /// A policy that stops the run sooner. Unlike the report's copy, it is never redacted.
    pub tightened: Option<Tightened>,
}

impl Question for WriteIncident {
    type Answer = Option<WrittenIncident>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        let Analysed { run, bill, replay } = session.shown()?;
        let report = Report::new(run, bill, replay);
        let incident = Incident::of(run, bill, replay, &session.policy, &report, self.0)?;
        Some(WrittenIncident {
            privacy: incident.privacy,
            markdown: incident.to_markdown(),
            json: incident.to_json(),
            privacy_note: incident.privacy_note().to_owned(),
            damage: incident.damage.summary,
            escalate: incident.damage.escalate,
            tightened: match incident.tightened {
                Some(Tightened { policy: None, .. }) => {
                    Tightened::of(run, bill, replay, &session.policy, &report)
                }
                whole => whole,
            },
        })
    }
}

/// Asks for the cycles in an edge list or a Mermaid flowchart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckDesign(pub String);

impl Question for CheckDesign {
    type Answer = Result<Design, String>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        Design::check(&self.0, &[]).map_err(|error| error.to_string())
    }
}
