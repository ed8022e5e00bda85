//! From bytes to lines, and from lines to JSON records.

pub mod colour;
pub mod csv;
pub mod decode;
pub mod lines;
pub mod records;
mod zstd;
