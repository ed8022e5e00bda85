//! Lists the files to read.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashSet};
use loopmeter_import::{Loss, Problem, keep_traces, reading_order};
use walkdir::{DirEntry, WalkDir};

/// Files, each once however many names it was given by, and what could not be listed.
#[derive(Clone, Default)]
pub struct FileList {
    pub files: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    /// The files' paths with no links in them.
    resolved_files: HashSet<OsString>,
    /// Each folder is resolved only once, since that is slow.
    resolved_folders: HashMap<OsString, Option<PathBuf>>,
}

impl FileList {
    /// Adds a file, or the files in a folder that may be traces. No other is opened.
    pub fn add(&mut self, path: &Path) {
        if !path.is_dir() {
            return self.add_file(path.to_owned(), path.is_symlink());
        }
        if self.add_folder(path, &name_of(path)) == 0 {
            let cause = "the folder holds no files that could be traces";
            self.problems
                .push(unreadable(path.display().to_string(), &cause));
        }
    }

    /// Adds the traces in a folder that goes by this name, which tells whose it is. Returns how many there are.
    pub fn add_folder(&mut self, folder: &Path, name: &OsStr) -> usize {
        let found = find_traces(folder, name, &mut self.problems);
        let count = found.len();
        for entry in found {
            match entry {
                Ok(entry) => {
                    let is_link = entry.path_is_symlink();
                    self.add_file(entry.into_path(), is_link);
                }
                Err(error) => self
                    .problems
                    .push(unreadable(folder.display().to_string(), &error)),
            }
        }
        count
    }

    /// Puts the files in the order in which they must be read.
    pub fn sort(&mut self) {
        (self.files).sort_by_cached_key(|path| reading_order(path.to_str()?).map(str::to_owned));
    }

    fn add_file(&mut self, path: PathBuf, is_link: bool) {
        let resolved = match path.parent().zip(path.file_name()).filter(|_| !is_link) {
            None => path.canonicalize().ok(),
            Some((folder, name)) => {
                let known = self.resolved_folders.entry(folder.into());
                let folder =
                    known.or_insert_with(|| Path::new(".").join(folder).canonicalize().ok());
                folder.as_ref().map(|folder| folder.join(name))
            }
        };
        if self
            .resolved_files
            .insert(resolved.unwrap_or_else(|| path.clone()).into())
        {
            self.files.push(path);
        }
    }
}

/// The files in a folder that would be read, less any that cannot be listed. A file with two names comes twice.
pub fn traces_in(folder: &Path) -> Vec<PathBuf> {
    let found = find_traces(folder, &name_of(folder), &mut Vec::new());
    found
        .into_iter()
        .flatten()
        .map(DirEntry::into_path)
        .collect()
}

fn name_of(folder: &Path) -> OsString {
    let resolved = folder.canonicalize().unwrap_or_default();
    let name = folder.file_name().or(resolved.file_name());
    name.unwrap_or_default().to_owned()
}

/// What may be a trace in a folder. The folders inside it that cannot be listed go to `problems`.
fn find_traces(
    folder: &Path,
    name: &OsStr,
    problems: &mut Vec<Problem>,
) -> Vec<walkdir::Result<DirEntry>> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let label = |path: &Path| {
        let inside = path.strip_prefix(folder).unwrap_or(path);
        let names = [name].into_iter().chain(inside).map(OsStr::to_string_lossy);
        names.collect::<Vec<_>>().join("/")
    };
    let mut found = Vec::new();
    // Within one folder, whole paths sort as their names do, and need no taking apart.
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    let walk = WalkDir::new(folder).follow_links(true).sort_by(by_name);
    for entry in walk.into_iter().filter_entry(is_shown) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                found.push((label(entry.path()), Ok(entry)))
            }
            Ok(_) => {}
            // A folder that cannot be listed may hold logs, wherever it is.
            Err(error) if error.io_error().is_some() && error.path().is_none_or(Path::is_dir) => {
                problems.push(unreadable(folder.display().to_string(), &error));
            }
            Err(error) => found.push((label(error.path().unwrap_or(folder)), Err(error))),
        }
    }
    keep_traces(&mut found, |(label, _)| label);
    found.into_iter().map(|(_, entry)| entry).collect()
}

/// The problem of a file or a folder that cannot be read at all.
pub fn unreadable(file: String, cause: &dyn ToString) -> Problem {
    Problem {
        file,
        line: None,
        loss: Loss::File,
        message: cause.to_string(),
    }
}
