//! Thin wrappers round browser APIs.

mod clock;
mod files;
mod focus;
mod geometry;
mod locks;
mod promise;
mod storage;

pub use self::{
    clock::today,
    files::{
        CATALOG_PATH, MOST_CHARACTERS_IN_A_BOX, MOST_SETTINGS_BYTES, NamedFile, as_pairs, download,
        download_url, dropped_files, fetch_bytes, fetch_text, file_text, pasted_text, take_files,
        text_file,
    },
    focus::{find, focus_soon},
    geometry::{
        css_percent, hold_in_place, pointer_position, reveal, scroll_to, share_across, top_of,
        use_width,
    },
    locks::SharedLock,
    promise::pending,
    storage::TextStore,
};
