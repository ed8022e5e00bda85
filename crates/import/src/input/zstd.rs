//! Feeds a Zstandard decoder, which takes only whole blocks, from chunks that are cut anywhere.

use std::io;

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// The most that a block takes, with its header and a checksum after it.
const MAX_BLOCK_BYTES: usize = 128 * 1024 + 7;

#[derive(Default)]
pub struct Zstd {
    frame: FrameDecoder,
    input: Vec<u8>,
    /// How much of the input has been decoded, or is to be skipped.
    position: usize,
}

impl Zstd {
    pub fn push(&mut self, chunk: &[u8]) {
        let done = self.position.min(self.input.len());
        self.input.drain(..done);
        self.position -= done;
        self.input.extend_from_slice(chunk);
    }

    /// Decodes one header or block. Returns false if it has not all arrived.
    pub fn advance(&mut self, has_ended: bool, output: &mut Vec<u8>) -> io::Result<bool> {
        let mut rest = self.input.get(self.position..).unwrap_or_default();
        let (length, is_between_frames) = (rest.len(), self.frame.is_finished());
        if (length < MAX_BLOCK_BYTES && !has_ended) || (length == 0 && is_between_frames) {
            return Ok(false);
        }
        let outcome = if is_between_frames {
            self.frame.reset(&mut rest)
        } else {
            let one_block = BlockDecodingStrategy::UptoBlocks(1);
            self.frame.decode_blocks(&mut rest, one_block).map(drop)
        };
        self.position += length - rest.len();
        match outcome {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                self.position = self.position.saturating_add(length as usize);
                return Ok(true);
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                return Err(io::Error::other(
                    "its Zstandard window is too large; decompress it first",
                ));
            }
            Err(_) => return Err(damaged()),
            Ok(()) => self.frame.collect_to_writer(output)?,
        };
        match self.frame.get_checksum_from_data() {
            Some(stated) if Some(stated) != self.frame.get_calculated_checksum() => Err(damaged()),
            _ => Ok(true),
        }
    }
}

fn damaged() -> io::Error {
    io::Error::other("its Zstandard data is damaged or cut off")
}
