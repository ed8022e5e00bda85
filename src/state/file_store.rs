//! Copies of the user's files, in IndexedDB. A tab holds a lock on each set that it uses, and
//! [`sweep`] deletes the sets that no tab holds. The code is fetched only by those who have files.

use std::pin::Pin;

use idb::{Database, DatabaseEvent, Factory, ObjectStoreParams, TransactionMode};
use js_sys::{Array, Promise};
use wasm_bindgen::{JsCast, JsValue};
use wasm_split_helpers::{SplitLoaderError, wasm_split};
use web_sys::{File, Response};

use crate::browser::{SharedLock, TextStore};

const DATABASE: &str = "loopmeter";
const STORE: &str = "files";
/// Set while the database may hold something, so that other visits need not open it.
const IN_USE_KEY: &str = "loopmeter.has-files";
const FILES_AT_ONCE: usize = 16;

type Task<T> = Pin<Box<dyn Future<Output = Option<T>>>>;
/// A task whose code had to be fetched.
type Fetched<T> = Result<Task<T>, SplitLoaderError>;

/// Returns whether the browser kept them. The caller holds the lock named `id`.
pub async fn save(id: &str, files: &JsValue) -> bool {
    TextStore::Browser.write(IN_USE_KEY, Some("true"))
        && run(put(id.into(), files.clone()).await).await.is_some()
}

pub async fn load(id: &str) -> Option<JsValue> {
    run(get(id.into()).await).await
}

/// Returns whether all that no tab holds is gone.
pub async fn sweep() -> bool {
    TextStore::Browser.read(IN_USE_KEY).is_none() || run(delete_unheld().await).await.is_some()
}

async fn run<T>(task: Fetched<T>) -> Option<T> {
    task.ok()?.await
}

#[wasm_split(file_store, fallible)]
fn put(id: JsValue, files: JsValue) -> Fetched<()> {
    with_database(async move |database| {
        let Ok(files) = snapshot(&files).await else {
            return Ok(None);
        };
        let transaction = database.transaction(&[STORE], TransactionMode::ReadWrite)?;
        transaction.object_store(STORE)?.put(&files, Some(&id))?;
        Ok(transaction.await?.is_committed().then_some(()))
    })
}

#[wasm_split(file_store, fallible)]
fn get(id: JsValue) -> Fetched<JsValue> {
    with_database(async move |database| {
        let transaction = database.transaction(&[STORE], TransactionMode::ReadOnly)?;
        transaction.object_store(STORE)?.get(id)?.await
    })
}

#[wasm_split(file_store, fallible)]
fn delete_unheld() -> Fetched<()> {
    with_database(async |database| {
        // The ids are read before the locks, so a set that is saved meanwhile is left alone.
        let transaction = database.transaction(&[STORE], TransactionMode::ReadOnly)?;
        let store = transaction.object_store(STORE)?;
        let ids = store.get_all_keys(None, None)?.await?;
        let Some(held) = SharedLock::held().await else {
            return Ok(None);
        };
        let transaction = database.transaction(&[STORE], TransactionMode::ReadWrite)?;
        for id in ids {
            if !held.iter().any(|name| id == *name) {
                transaction.object_store(STORE)?.delete(id)?;
            }
        }
        let is_done = transaction.await?.is_committed();
        if is_done && held.is_empty() && SharedLock::held().await == Some(held) {
            TextStore::Browser.write(IN_USE_KEY, None);
        }
        Ok(is_done.then_some(()))
    })
}

/// The same `[name, File]` pairs, with their bytes copied. A private window would otherwise keep
/// only each file's path, which cannot be read once the log has grown or moved.
async fn snapshot(pairs: &JsValue) -> Result<JsValue, JsValue> {
    let copies = Array::new();
    let pairs = Vec::from_iter(Array::from(pairs).iter().map(Array::unchecked_from_js));
    for batch in pairs.chunks(FILES_AT_ONCE) {
        let files = Vec::from_iter(
            batch
                .iter()
                .map(|pair| File::unchecked_from_js(pair.get(1))),
        );
        let start =
            |file: &File| Response::new_with_opt_readable_stream(Some(&file.stream()))?.blob();
        let reads: Array = files.iter().map(start).collect::<Result<_, _>>()?;
        let blobs = Array::from(&Promise::all(&reads).await?);
        for ((pair, file), blob) in batch.iter().zip(&files).zip(blobs.iter()) {
            let copy = File::new_with_blob_sequence(&Array::of1(&blob), &file.name())?;
            copies.push(&Array::of2(&pair.get(0), &copy));
        }
    }
    Ok(copies.into())
}

fn with_database<T>(
    work: impl AsyncFnOnce(&Database) -> Result<Option<T>, idb::Error> + 'static,
) -> Fetched<T> {
    Ok(Box::pin(async move {
        let database = open().await.ok()?;
        let result = work(&database).await;
        database.close();
        result.ok()?
    }))
}

async fn open() -> Result<Database, idb::Error> {
    let mut request = Factory::new()?.open(DATABASE, Some(1))?;
    request.on_upgrade_needed(|event| {
        // Without the store every transaction fails, and that is reported.
        let _ = event
            .database()
            .and_then(|database| database.create_object_store(STORE, ObjectStoreParams::new()));
    });
    request.await
}
