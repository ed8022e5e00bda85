//! Decides what a report may show of a trace. All trace text reaches a sentence through here.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use loopmeter_report::{Run, excerpt};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::secrets;

const MOST_NAME_CHARACTERS: usize = 60;
const MOST_TOOL_NAME_BYTES: usize = 128;
const MOST_KEYS: usize = 8;
const MOST_KEY_BYTES: usize = 40;
/// `sha256` is a key that someone wrote, and `order_10482` is a record's id used as one.
const MOST_KEY_DIGITS: usize = 3;

/// How much of the trace a report may hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Privacy {
    /// Tool names and argument keys, and no other text or value. Agents are numbered.
    #[default]
    Redacted,
    /// No text at all. Tools are numbered too.
    NoText,
    /// Excerpts, with keys and tokens of well-known shapes masked. Unsafe to share unread.
    Quoted,
    /// Excerpts as they are.
    Unredacted,
}

impl Privacy {
    /// Whether a report holds excerpts of the trace.
    pub fn quotes(self) -> bool {
        matches!(self, Self::Quoted | Self::Unredacted)
    }
}

pub(crate) struct PrivacyFilter {
    pub level: Privacy,
    offered_tools: BTreeSet<String>,
    /// The number given to each hidden name so far, by kind of thing.
    numbers: RefCell<BTreeMap<&'static str, BTreeMap<String, usize>>>,
}

impl PrivacyFilter {
    pub fn new(run: &Run, level: Privacy) -> Self {
        Self {
            level,
            offered_tools: run.info.offered_tools.iter().cloned().collect(),
            numbers: RefCell::default(),
        }
    }

    /// The whole text, if it may be shown.
    pub fn whole(&self, text: &str) -> Option<String> {
        match self.level {
            Privacy::Unredacted => Some(text.to_owned()),
            Privacy::Quoted => Some(secrets::mask(text)),
            Privacy::Redacted | Privacy::NoText => None,
        }
    }

    /// The start of the text. It is cut after masking, since half a secret cannot be recognised.
    pub fn excerpt(&self, text: &str, most: usize) -> Option<String> {
        Some(excerpt(&self.whole(text)?, most))
    }

    /// ` (“text”)`, to follow a clause; empty where there is nothing to show.
    pub fn aside(&self, text: &str) -> String {
        let quoted = self.excerpt(text, 100).filter(|text| !text.is_empty());
        quoted
            .map(|text| format!(" (“{text}”)"))
            .unwrap_or_default()
    }

    pub fn id(&self, id: &str) -> Option<String> {
        self.excerpt(id, 80)
    }

    /// A name, or else its kind and a number: "target 2".
    pub fn name(&self, kind: &'static str, name: &str) -> String {
        self.excerpt(name, MOST_NAME_CHARACTERS).unwrap_or_else(|| {
            let mut numbers = self.numbers.borrow_mut();
            let known = numbers.entry(kind).or_default();
            let next = known.len() + 1;
            format!("{kind} {}", known.entry(name.to_owned()).or_insert(next))
        })
    }

    /// A model can write anything where a tool's name belongs, so a redacted report shows only an
    /// identifier or a name that the model was offered.
    pub fn tool(&self, name: &str) -> String {
        let is_name = || {
            name.len() <= MOST_TOOL_NAME_BYTES
                && (is_identifier(name, "_-.:") || self.offered_tools.contains(name))
                && !secrets::holds_one(name)
        };
        if self.level == Privacy::Redacted && is_name() {
            excerpt(name, MOST_NAME_CHARACTERS)
        } else {
            self.name("tool", name)
        }
    }

    /// A call's tool, and in a redacted report its argument keys too: `send_email(subject, to)`.
    pub fn signature(&self, tool: &str, arguments: &str) -> String {
        let tool = self.tool(tool);
        if self.level != Privacy::Redacted {
            return tool;
        }
        // Deeper keys are often data, such as the names of headers, files or people.
        let Ok(keys) = serde_json::from_str::<BTreeMap<String, IgnoredAny>>(arguments) else {
            return tool;
        };
        let named = keys.keys().map(String::as_str).filter(|key| is_key(key));
        let mut shown: Vec<_> = named.take(MOST_KEYS).collect();
        if shown.len() < keys.len() {
            shown.push("…");
        }
        format!("{tool}({})", shown.join(", "))
    }

    /// An agent's name, to open a sentence with.
    pub fn agent(&self, name: Option<&str>) -> String {
        name.map_or("The agent".to_owned(), |name| self.name("Agent", name))
    }
}

fn is_key(key: &str) -> bool {
    key.len() <= MOST_KEY_BYTES
        && is_identifier(key, "_-")
        && key.bytes().filter(u8::is_ascii_digit).count() <= MOST_KEY_DIGITS
        && !secrets::holds_one(key)
}

fn is_identifier(name: &str, marks: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name
            .chars()
            .all(|one| one.is_alphanumeric() || marks.contains(one))
}
