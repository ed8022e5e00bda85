//! Files coming in and going out.

use gloo::{
    file::{Blob, ObjectUrl},
    timers::callback::Timeout,
    utils::{document, window},
};
use js_sys::{Array, Function, JsString, Promise, Reflect, Uint8Array};
use leptos::prelude::event_target;
use loopmeter_import::keep_traces;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    ClipboardEvent, DataTransfer, Event, File, FileSystemDirectoryEntry, FileSystemEntry,
    FileSystemFileEntry, HtmlAnchorElement, HtmlInputElement, Response,
};

/// A file, and its path within the folder that it was chosen from.
pub type NamedFile = (String, File);

/// Where the site keeps its prices.
pub const CATALOG_PATH: &str = "model-catalog.json";
/// Laying out more than this in a text box would freeze the page.
pub const MOST_CHARACTERS_IN_A_BOX: u32 = 200_000;
const DOWNLOAD_MILLISECONDS: u32 = 60_000;
/// Far above any policy, catalog or file of marks, and small enough to read without a pause.
pub const MOST_SETTINGS_BYTES: f64 = 5e6;

/// A file that holds this string.
pub fn text_file(name: &str, text: &JsValue) -> NamedFile {
    (
        name.to_owned(),
        File::new_with_str_sequence(&Array::of1(text), name).expect("a string makes a file"),
    )
}

/// Files as the worker takes them: an array of `[name, File]` pairs.
pub fn as_pairs(files: &[NamedFile]) -> JsValue {
    let pairs = files
        .iter()
        .map(|(name, file)| Array::of2(&name.into(), file));
    Array::from_iter(pairs).into()
}

/// A file's text, unless it cannot be read.
pub async fn file_text(file: &File) -> Option<String> {
    file.text().await.ok()?.as_string()
}

/// Takes an input's files, and clears it so that the same ones can be chosen again.
pub fn take_files(event: &Event) -> Vec<NamedFile> {
    let input: HtmlInputElement = event_target(event);
    let Some(list) = input.files() else {
        return Vec::new();
    };
    let named = (0..list.length())
        .filter_map(|index| list.item(index))
        .map(|file| {
            let path = Reflect::get(&file, &"webkitRelativePath".into())
                .ok()
                .and_then(|path| path.as_string());
            (
                path.filter(|path| !path.is_empty())
                    .unwrap_or_else(|| file.name()),
                file,
            )
        });
    let mut files = named.collect();
    keep_traces(&mut files, |(path, _)| path);
    input.set_value("");
    files
}

/// Every file in a drop, and those in its folders that may be traces.
pub fn dropped_files(
    transfer: &DataTransfer,
) -> impl Future<Output = Result<Vec<NamedFile>, JsValue>> + use<> {
    // The items are gone once the event has been handled, so they are taken at once.
    let (mut files, mut entries) = (Vec::new(), Vec::new());
    let items = transfer.items();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item
            .webkit_get_as_entry()
            .ok()
            .flatten()
            .filter(FileSystemEntry::is_directory)
        {
            Some(folder) => entries.push(folder),
            None => files.extend(
                item.get_as_file()
                    .ok()
                    .flatten()
                    .map(|file| (file.name(), file)),
            ),
        }
    }
    async move {
        let mut found = Vec::new();
        while let Some(entry) = entries.pop() {
            if entry.is_directory() {
                entries.extend(children(entry.unchecked_ref()).await?);
            } else {
                found.push((entry.full_path().trim_start_matches('/').to_owned(), entry));
            }
        }
        keep_traces(&mut found, |(path, _)| path);
        for (path, entry) in found {
            let file = Promise::new(&mut |done, failed| {
                entry
                    .unchecked_ref::<FileSystemFileEntry>()
                    .file_with_callback_and_callback(&done, &failed);
            });
            files.push((path, JsFuture::from(file).await?.unchecked_into()));
        }
        Ok(files)
    }
}

async fn children(folder: &FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, JsValue> {
    let (reader, mut children) = (folder.create_reader(), Vec::new());
    // Entries come in batches, and an empty one ends them.
    loop {
        let batch = Promise::new(&mut |done, failed| {
            drop(reader.read_entries_with_callback_and_callback(&done, &failed))
        });
        let batch: Array = JsFuture::from(batch).await?.unchecked_into();
        if batch.length() == 0 {
            return Ok(children);
        }
        children.extend(
            batch
                .iter()
                .map(FileSystemEntry::unchecked_from_js)
                .filter(|entry| !entry.name().starts_with('.')),
        );
    }
}

/// Fetches one of the site's own files.
pub async fn fetch_bytes(path: &str) -> Result<Vec<u8>, String> {
    let failed = |_| format!("{path} could not be fetched");
    let response: Response = JsFuture::from(window().fetch_with_str(path))
        .await
        .map_err(failed)?
        .unchecked_into();
    if !response.ok() {
        return Err(format!(
            "{path} could not be fetched (status {})",
            response.status()
        ));
    }
    let buffer = JsFuture::from(response.array_buffer().map_err(failed)?)
        .await
        .map_err(failed)?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

/// Fetches one of the site's own text files.
pub async fn fetch_text(path: &str) -> Result<String, String> {
    fetch_bytes(path)
        .await
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Has the browser save this text as a file.
pub fn download(name: &str, media_type: &str, text: &str) {
    let url = ObjectUrl::from(Blob::new_with_options(text, Some(media_type)));
    download_url(name, &url);
    Timeout::new(DOWNLOAD_MILLISECONDS, move || drop(url)).forget();
}

/// Has the browser save what is at this address.
pub fn download_url(name: &str, url: &str) {
    let link: HtmlAnchorElement = document()
        .create_element("a")
        .expect("`a` is a valid tag")
        .unchecked_into();
    link.set_href(url);
    link.set_download(name);
    link.click();
}

/// What was pasted, left as a JavaScript string: copying a large one into wasm would pause the page.
pub fn pasted_text(event: &ClipboardEvent) -> Option<JsString> {
    let transfer = event.clipboard_data()?;
    let get_data: Function = Reflect::get(&transfer, &"getData".into())
        .ok()?
        .unchecked_into();
    get_data
        .call1(&transfer, &"text/plain".into())
        .ok()?
        .dyn_into()
        .ok()
}
