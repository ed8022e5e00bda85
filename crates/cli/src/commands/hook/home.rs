//! The hook's own folder: the user's settings, and totals that several processes update.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use chrono::NaiveDate;
use loopmeter_core::{Policy, policy::Exception};
use loopmeter_cost::Catalog;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    agent::user_folder,
    session::{HookSession, HookStop},
};
use crate::settings::read_text;

/// Totals that have not changed for this long are deleted.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Home(PathBuf);

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HookSettings {
    pub daily_cap_usd: Option<f64>,
    /// The stops that were marked as mistakes. They outlast a change of policy.
    pub expected: Vec<Exception>,
}

impl HookSettings {
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

impl Home {
    pub fn find() -> Result<Self> {
        user_folder("LOOPMETER_HOME", ".loopmeter").map(Self)
    }

    pub fn settings_file(&self) -> PathBuf {
        self.0.join("hook.json")
    }

    pub fn policy_file(&self) -> PathBuf {
        self.0.join("policy.json")
    }

    pub fn catalog_file(&self) -> PathBuf {
        self.0.join("catalog.json")
    }

    pub fn settings(&self) -> Result<HookSettings> {
        let parse = |text: &str| Ok(serde_json::from_str(text)?);
        Ok(load(&self.settings_file(), parse)?.unwrap_or_default())
    }

    pub fn policy(&self, settings: &HookSettings) -> Result<Policy> {
        let parse = |text: &str| Ok(Policy::from_json(text)?);
        let mut policy = load(&self.policy_file(), parse)?.unwrap_or_default();
        policy.expected.extend_from_slice(&settings.expected);
        Ok(policy)
    }

    pub fn catalog(&self) -> Result<Cow<'static, Catalog>> {
        let own = load(&self.catalog_file(), |text| Ok(Catalog::from_json(text)?))?;
        Ok(own.map_or_else(|| Cow::Borrowed(Catalog::bundled()), Cow::Owned))
    }

    pub fn update_session<T>(
        &self,
        id: &str,
        change: impl FnOnce(&mut HookSession) -> Result<T>,
    ) -> Result<T> {
        self.update(&format!("session-{}", file_name(id)), change)
    }

    /// Adds to what all sessions have spent on a day, and returns the sum.
    pub fn add_to_day(&self, day: NaiveDate, usd: f64) -> Result<f64> {
        self.update(&format!("day-{day}"), |spent: &mut Option<f64>| {
            if spent.is_none() {
                self.delete_old_totals();
            }
            Ok(*spent.insert(spent.unwrap_or(0.0) + usd))
        })
    }

    /// Adds a session's latest spending to its day's, and returns what all sessions have spent on that day.
    pub fn settle_day(&self, session: &mut HookSession) -> Result<f64> {
        let (day, usd) = session.take_new_spending();
        self.add_to_day(day, usd)
    }

    /// The latest stop in any session, with that session's id.
    pub fn latest_stop(&self) -> Result<Option<(String, HookStop)>> {
        self.update("latest-stop", |latest: &mut Option<_>| Ok(latest.clone()))
    }

    pub fn note_stop(&self, session: &str, stop: &HookStop) -> Result<()> {
        self.update("latest-stop", |latest| {
            *latest = Some((session.to_owned(), stop.clone()));
            Ok(())
        })
    }

    /// The session that was active last.
    pub fn latest_session(&self) -> Option<String> {
        let sessions = self.state_files().filter_map(|(path, age)| {
            let id = path.file_stem()?.to_str()?.strip_prefix("session-")?;
            Some((age, id.to_owned()))
        });
        sessions.min().map(|(_, id)| id)
    }

    /// Changes a stored value under a lock. The format may change between releases, so a value that
    /// cannot be read starts again from its default.
    fn update<S: Default + Serialize + DeserializeOwned, T>(
        &self,
        name: &str,
        change: impl FnOnce(&mut S) -> Result<T>,
    ) -> Result<T> {
        let folder = self.0.join("state");
        let open = || {
            let mut builder = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(&folder)?;
            let mut file = (File::options().read(true).write(true).create(true))
                .truncate(false)
                .open(folder.join(format!("{name}.json")))?;
            file.lock()?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            std::io::Result::Ok((file, bytes))
        };
        let cannot_write = || format!("{} cannot be written", folder.display());
        let (mut file, old) = open().with_context(cannot_write)?;
        let mut state = serde_json::from_slice(&old).unwrap_or_default();
        let outcome = change(&mut state)?;
        let mut new = serde_json::to_vec(&state)?;
        if new != old {
            // Padded, so that one write replaces it and no kill can leave half of it.
            new.resize(new.len().max(old.len()), b' ');
            (file.rewind().and_then(|()| file.write_all(&new))).with_context(cannot_write)?;
        }
        Ok(outcome)
    }

    fn state_files(&self) -> impl Iterator<Item = (PathBuf, Duration)> {
        let entries = fs::read_dir(self.0.join("state")).into_iter().flatten();
        entries.flatten().filter_map(|entry| {
            let age = entry.metadata().ok()?.modified().ok()?.elapsed();
            Some((entry.path(), age.unwrap_or_default()))
        })
    }

    fn delete_old_totals(&self) {
        for (path, age) in self.state_files() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if age > KEPT_FOR && (name.starts_with("session-") || name.starts_with("day-")) {
                let _ = fs::remove_file(&path);
            }
        }
    }
}

fn file_name(id: &str) -> String {
    id.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}

fn load<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    let parsed = parse(&read_text(path)?);
    Ok(Some(parsed.with_context(|| {
        format!("{} is not valid", path.display())
    })?))
}
