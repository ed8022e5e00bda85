//! The outcomes that the user has marked. A mark belongs to a run, wherever that is in a list.

use std::collections::BTreeMap;

use loopmeter_report::Run;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh32::Xxh32;

/// Whether each marked run was good, by its key. Users keep these keys in files.
pub type Marks = BTreeMap<String, bool>;

/// A run's id, less any folders, and a hash that tells it from other runs of that id.
///
/// A dated run is known by its first step, so that it keeps its key while its log grows.
/// Undated runs often open alike, so all their steps count.
pub(crate) fn run_key(run: &Run) -> String {
    let start = run.steps.first().and_then(|step| step.time);
    let mut hash = Xxh32::new(0);
    hash.update(&start.unwrap_or_default().0.to_le_bytes());
    let counted = if start.is_some() { 1 } else { usize::MAX };
    for step in run.steps.iter().take(counted).flat_map(|step| &step.text) {
        step.messages
            .iter()
            .for_each(|message| hash.update(message.text.as_bytes()));
        if start.is_none() {
            hash.update(step.output.as_bytes());
            let calls = step.calls.iter();
            calls
                .flat_map(|call| {
                    [&call.name, &call.arguments]
                        .into_iter()
                        .chain(&call.result)
                })
                .for_each(|text| hash.update(text.as_bytes()));
        }
    }
    let name = run.info.id.rsplit(['/', '\\']).next().unwrap_or_default();
    format!("{name}@{:08x}", hash.digest())
}

/// Marks as a file.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MarksFile {
    version: u32,
    success: Marks,
}

impl MarksFile {
    const VERSION: u32 = 1;

    /// The file's text.
    pub fn write(marks: Marks) -> String {
        let file = Self {
            version: Self::VERSION,
            success: marks,
        };
        serde_json::to_string_pretty(&file).expect("marks are plain data") + "\n"
    }

    /// The marks in a file, or why there are none.
    pub fn read(text: &str) -> Result<Marks, String> {
        let file: Self = serde_json::from_str(text)
            .map_err(|error| format!("it is not a file of marks: {error}"))?;
        match file.version {
            Self::VERSION => Ok(file.success),
            version => Err(format!("its version is {version}, and only 1 can be read")),
        }
    }
}

#[cfg(test)]
mod tests {
    use loopmeter_report::{Keep, Traces};

    use super::*;

    fn key(name: &str, steps: &[&str]) -> String {
        run_key(&Traces::read(name, &mut steps.join("\n").as_bytes(), Keep::Text).runs[0])
    }

    #[test]
    fn a_key_survives_a_move_and_a_growing_log_and_tells_namesakes_apart() {
        let dated = r#"{"output": "a", "time": "2026-12-01T10:00:00Z"}"#;
        let [b, c] = [r#"{"output": "b"}"#, r#"{"output": "c"}"#];
        assert_eq!(key("x/run", &[dated]), key("y/x/run", &[dated, b]));
        assert_ne!(
            key("run", &[dated]),
            key("run", &[&dated.replace("10:", "11:")])
        );
        assert_ne!(key("x/run", &[b, b]), key("y/run", &[b, c]));
    }

    #[test]
    fn a_file_reads_back_and_another_kind_is_refused() {
        let marks = Marks::from([("a \"b\"@01".to_owned(), true), ("c@02".to_owned(), false)]);
        assert_eq!(MarksFile::read(&MarksFile::write(marks.clone())), Ok(marks));
        assert!(MarksFile::read(r#"{"version": 1, "limits": {}}"#).is_err());
        assert!(MarksFile::read(r#"{"version": 2, "success": {}}"#).is_err());
    }
}
