//! What a guard needs to know beside its policy.

use std::sync::Arc;

use loopmeter_core::Timestamp;
use loopmeter_cost::Catalog;
use web_time::{SystemTime, UNIX_EPOCH};

use crate::{Alert, EffectStore, Embedding, Recording};

pub(crate) type AlertCallback = Box<dyn Fn(&Alert) + Send + Sync>;

/// What a guard needs to know beside its policy.
#[derive(Default)]
pub struct Options {
    /// The model of steps that name none; `None` for the catalog's default.
    pub model: Option<String>,
    /// Picks the policy's section for this class of work.
    pub task_type: Option<String>,
    /// The run's name in traces and alerts; `None` for a random one. Guards with one id share their
    /// record of effects, so the id of whatever triggered the run is a good choice.
    pub id: Option<String>,
    /// Where to keep the record of effects, so that it outlives the process. It needs an `id`.
    pub effects: Option<Arc<dyn EffectStore>>,
    /// Also compare replies and outgoing messages by meaning.
    pub embed: Option<Embedding>,
    /// Decide and alert, but never nudge, refuse or stop.
    pub observe_only: bool,
    /// Whether and where to record a trace.
    pub record: Recording,
    /// Prices to use in place of the built-in ones.
    pub catalog: Option<Catalog>,
    /// Called with each alert. It may use the guard.
    pub on_alert: Option<AlertCallback>,
    /// Services to send each alert to, in the background. Failures go to the `log` crate.
    #[cfg(feature = "http")]
    pub alert_to: Vec<crate::Destination>,
    /// The source of time.
    pub clock: Clock,
}

/// The source of time: the system's clock, unless a test or a simulation brings its own.
#[derive(Clone, Default)]
pub struct Clock(Option<Arc<dyn Fn() -> Timestamp + Send + Sync>>);

impl Clock {
    /// A clock that asks this function.
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(now)))
    }

    /// The present time.
    pub fn now(&self) -> Timestamp {
        let system = || {
            SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default()
        };
        self.0
            .as_ref()
            .map_or_else(|| Timestamp(system().as_millis() as i64), |now| now())
    }
}
