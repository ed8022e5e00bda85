//! Where the record of effects is kept when it must outlive the process.

use std::io;

/// Keeps one short text for each effect. It holds hashes and keys, and no argument or result.
pub trait EffectStore: Send + Sync {
    /// Replaces a key's text by what `change` makes of it, as one step that no other process can
    /// come between. `change` may be called again if one did. `None` leaves the text as it is.
    fn update(
        &self,
        key: &str,
        change: &mut dyn FnMut(Option<&str>) -> Option<String>,
    ) -> io::Result<()>;

    /// The name under which this process claims effects.
    fn process(&self) -> io::Result<String>;

    /// Whether the process of this name still runs. If not, the outcome of its calls is unknown.
    fn is_running(&self, process: &str) -> bool;
}
