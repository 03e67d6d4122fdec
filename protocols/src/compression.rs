//! Compressed bodies, which never expand past a limit.

use std::io::{Read, Write};

use lz4_flex::block::DecompressError;

/// No LZ4 block expands further.
pub(crate) const MAX_LZ4_RATIO: usize = 255;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compression {
    /// One raw block.
    Lz4,
    Zlib,
}

pub(crate) enum Unexpanded {
    TooLarge,
    Malformed(String),
}

impl Compression {
    pub const NAMED: [(&str, Self); 2] = [("lz4", Self::Lz4), ("zlib", Self::Zlib)];

    pub fn expand(self, packed: &[u8], limit: usize) -> Result<Vec<u8>, Unexpanded> {
        match self {
            Self::Lz4 => {
                let mut bytes = vec![0; limit.min(packed.len() * MAX_LZ4_RATIO)];
                let length =
                    lz4_flex::block::decompress_into(packed, &mut bytes).map_err(|error| match error {
                        DecompressError::OutputTooSmall { .. } => Unexpanded::TooLarge,
                        other => Unexpanded::Malformed(format!("it is not LZ4: {other}")),
                    })?;
                bytes.truncate(length);
                Ok(bytes)
            }
            Self::Zlib => {
                let (mut decoder, mut bytes) = (flate2::bufread::ZlibDecoder::new(packed), Vec::new());
                let read = decoder.by_ref().take(limit as u64 + 1).read_to_end(&mut bytes);
                match (read, decoder.get_ref().len()) {
                    (Err(error), _) => Err(Unexpanded::Malformed(format!("it is not zlib: {error}"))),
                    _ if bytes.len() > limit => Err(Unexpanded::TooLarge),
                    (_, 0) => Ok(bytes),
                    (_, left) => Err(Unexpanded::Malformed(format!("{left} bytes follow the zlib stream"))),
                }
            }
        }
    }

    pub fn compress(self, bytes: &[u8]) -> Vec<u8> {
        match self {
            Self::Lz4 => lz4_flex::block::compress(bytes),
            Self::Zlib => {
                let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
                encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a vector takes any bytes")
            }
        }
    }
}
