//! A forecast's sums as the text that a share link holds: JSON, zlib and then URL-safe Base64.
//! zlib's checksum tells a damaged link from a whole one.

use std::io::Read;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use flate2::{
    Compression,
    read::{ZlibDecoder, ZlibEncoder},
};
use loopmeter_cost::forecast::RunCosts;

/// Far above the sums of any comparison that the page can hold.
const MOST_BYTES: u64 = 200_000;

pub fn pack(costs: &RunCosts) -> String {
    let json = serde_json::to_vec(costs).expect("sums are plain data");
    let mut packed = Vec::new();
    (ZlibEncoder::new(json.as_slice(), Compression::best()).read_to_end(&mut packed))
        .expect("memory can be read");
    BASE64_URL_SAFE_NO_PAD.encode(packed)
}

pub fn unpack(text: &str) -> Option<RunCosts> {
    let packed = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
    let mut json = Vec::new();
    (ZlibDecoder::new(packed.as_slice())
        .take(MOST_BYTES)
        .read_to_end(&mut json))
    .ok()?;
    serde_json::from_slice(&json).ok()
}
