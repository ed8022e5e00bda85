//! Streams the browser's files into the importer, without holding any whole.

use std::{hint::black_box, io};

use js_sys::{Array, Date, Reflect, Uint8Array};
use loopmeter_import::Importer;
use loopmeter_report::{Collector, Keep, Traces};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, ReadableStreamByobReader};

const FETCHED_BYTES: u32 = 2 << 20;
/// So many files are read as one stream, since a browser takes longer to start a stream than to fill it.
const JOINED_FILES: usize = 256;
/// Small enough to stay in the processor's cache while it is parsed.
const PARSED_BYTES: u32 = 128 << 10;
const MOST_RESERVED_BYTES: f64 = 256e6;
/// Each report has the page drawn again, on a core that the reading needs.
const MILLISECONDS_BETWEEN_REPORTS: f64 = 250.0;
const UNREADABLE: &str =
    "the browser could not read the file; it may have changed since it was chosen";

/// Reads `[name, File]` pairs, and now and then tells `on_progress` the share that is done.
pub async fn read(pairs: &Array, on_progress: fn(f64)) -> Traces {
    let named = |pair: Array| {
        (
            pair.get(0).as_string().unwrap_or_default(),
            pair.get(1).unchecked_into(),
        )
    };
    let files = Vec::from_iter(pairs.iter().map(JsCast::unchecked_into).map(named));
    // A file that has changed spoils the stream that it is in, and only its own stream can say which it is.
    for joined in [JOINED_FILES, 1] {
        if let Some(traces) = import(&files, joined, on_progress).await {
            return traces;
        }
    }
    unreachable!("a file that fails alone is only a problem in the traces")
}

/// Returns `None` if files that share a stream do not give the bytes that they promised.
async fn import(files: &[(String, Blob)], joined: usize, on_progress: fn(f64)) -> Option<Traces> {
    let total: f64 = files.iter().map(|(_, file)| file.size()).sum();
    // Growing wasm memory is slow, so it grows once, by about what the kept text will need.
    black_box(Vec::<u8>::with_capacity(
        (total * 0.6).min(MOST_RESERVED_BYTES) as usize,
    ));

    let (mut importer, mut collector) = (Importer::default(), Collector::new(Keep::Text));
    let (mut done, mut told) = (0.0, Date::now());
    for group in files.chunks(joined) {
        let parts = Array::from_iter(group.iter().map(|(_, file)| file));
        let whole = Blob::new_with_blob_sequence(&parts).expect("blobs can be joined");
        let is_alone = group.len() == 1;
        let mut stream = Stream::open(&whole);
        for (name, file) in group {
            let mut reading = importer.open(name, &mut collector);
            let mut left = if is_alone {
                u32::MAX
            } else {
                file.size() as u32
            };
            let source = loop {
                match stream.next(left).await {
                    Ok(chunk @ [_, ..]) => {
                        left -= chunk.len() as u32;
                        done += chunk.len() as f64;
                        if Date::now() > told + MILLISECONDS_BETWEEN_REPORTS {
                            told = Date::now();
                            on_progress(done / total);
                        }
                        if !reading.feed(chunk) && is_alone {
                            break Ok(());
                        }
                    }
                    last => break last.map(drop),
                }
            };
            if !is_alone && left > 0 {
                return None;
            }
            reading.end(source.map_err(|_| io::Error::other(UNREADABLE)));
        }
        if !is_alone && !stream.next(1).await.ok()?.is_empty() {
            return None;
        }
    }
    let import = importer.finish(&mut collector);
    Some(collector.finish(import))
}

/// The bytes of a blob.
struct Stream {
    reader: ReadableStreamByobReader,
    /// What has been fetched and not yet taken.
    fetched: Uint8Array,
    chunk: Vec<u8>,
}

impl Stream {
    /// Refilling one buffer halves the time. Safari's reader cannot, and ignores the one that it is given.
    fn open(blob: &Blob) -> Self {
        let buffer = Uint8Array::new_with_length(FETCHED_BYTES.min(blob.size() as u32 + 1));
        let stream = blob.stream();
        let reader = ReadableStreamByobReader::new(&stream)
            .unwrap_or_else(|_| stream.get_reader().unchecked_into());
        Self {
            reader,
            fetched: buffer.subarray(0, 0),
            chunk: Vec::new(),
        }
    }

    /// The next bytes, but no more than `most`. There are none at the end.
    async fn next(&mut self, most: u32) -> Result<&[u8], JsValue> {
        while self.fetched.length() == 0 && most > 0 {
            let buffer = Uint8Array::new(&self.fetched.buffer());
            let result = self.reader.read_with_array_buffer_view(&buffer).await?;
            if let Ok(bytes) = Reflect::get(&result, &"value".into())?.dyn_into() {
                self.fetched = bytes;
            }
            if Reflect::get(&result, &"done".into())?.is_truthy() {
                break;
            }
        }
        let part = self.fetched.subarray(0, most.min(PARSED_BYTES));
        self.fetched = self.fetched.subarray(part.length(), self.fetched.length());
        self.chunk.resize(part.length() as usize, 0);
        part.copy_to(&mut self.chunk);
        Ok(&self.chunk)
    }
}
