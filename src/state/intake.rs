//! Telling a policy or a file of marks from a trace, so that any of them can be dropped on the page.

use leptos::{prelude::*, task::spawn_local};
use loopmeter_core::{Policy, format::counted};
use loopmeter_worker::{Marks, MarksFile};
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use super::{App, Direction};
use crate::browser::{MOST_SETTINGS_BYTES, NamedFile, file_text};

enum SettingsFile {
    Policy(Box<Policy>),
    BadPolicy(String),
    Marks(Marks),
}

impl App {
    pub fn open_files(self, files: Vec<NamedFile>) {
        let (name, file) = match files.as_slice() {
            [(name, file)] if name.ends_with(".json") && file.size() < MOST_SETTINGS_BYTES => {
                (name.clone(), file.clone())
            }
            _ => return self.open_traces(files, false),
        };
        let loads = self.loads.get_value();
        spawn_local(async move {
            let text = file_text(&file).await.unwrap_or_default();
            match recognise(name.clone(), text).await.ok().flatten() {
                Some(SettingsFile::Policy(policy)) => self.load_policy(*policy),
                Some(SettingsFile::BadPolicy(error)) => {
                    self.toast.hold(&format!("{name} was not used: {error}"))
                }
                Some(SettingsFile::Marks(marks)) => self.load_marks(marks),
                None if self.loads.get_value() == loads => self.open_traces(files, false),
                None => {}
            }
        });
    }

    pub fn load_policy(self, policy: Policy) {
        if policy == self.policy.get_untracked() {
            return self.toast.show("That policy is already in use.");
        }
        self.policy.set(policy);
        let undo = move || self.policy_history.go(Direction::Undo);
        self.toast.offer_undo("Policy loaded.", Box::new(undo));
    }

    pub fn load_marks(self, marks: Marks) {
        self.toast
            .show(&format!("Loaded {}.", counted(marks.len(), "mark")));
        self.marks.write().extend(marks);
    }
}

/// Both kinds refuse unknown keys, so no trace passes for either.
#[wasm_split(settings, fallible)]
fn recognise(name: String, text: String) -> Result<Option<SettingsFile>, SplitLoaderError> {
    let has_keys = text.trim_start().starts_with('{') && text.contains('"');
    Ok(match Policy::from_json(&text) {
        Ok(policy) if has_keys => Some(SettingsFile::Policy(Box::new(policy))),
        Err(error) if name == "policy.json" => Some(SettingsFile::BadPolicy(error.to_string())),
        _ => MarksFile::read(&text).ok().map(SettingsFile::Marks),
    })
}
