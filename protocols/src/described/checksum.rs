//! The checksums that a description can name.

use crc::Crc;

/// Its result is cut to the width of the field.
#[derive(Clone, Copy)]
pub(super) struct Algorithm {
    pub name: &'static str,
    /// The field's width in bytes, unless any will do.
    pub width: Option<usize>,
    pub compute: fn(&[u8]) -> u64,
}

macro_rules! crc {
    ($name:literal, $word:ty, $parameters:ident) => {
        Algorithm {
            name: $name,
            width: Some(size_of::<$word>()),
            compute: |bytes| {
                static CRC: Crc<$word> = Crc::<$word>::new(&crc::$parameters);
                CRC.checksum(bytes).into()
            },
        }
    };
}

pub(super) const ALGORITHMS: [Algorithm; 10] = [
    Algorithm { name: "crc32", width: Some(4), compute: |bytes| crc32fast::hash(bytes).into() },
    crc!("crc32c", u32, CRC_32_ISCSI),
    crc!("crc16-arc", u16, CRC_16_ARC),
    crc!("crc16-ccitt-false", u16, CRC_16_IBM_3740),
    crc!("crc16-modbus", u16, CRC_16_MODBUS),
    crc!("crc16-xmodem", u16, CRC_16_XMODEM),
    crc!("crc8", u8, CRC_8_SMBUS),
    Algorithm { name: "adler32", width: Some(4), compute: |bytes| adler2::adler32_slice(bytes).into() },
    Algorithm { name: "sum", width: None, compute: |bytes| bytes.iter().map(|byte| u64::from(*byte)).sum() },
    Algorithm {
        name: "xor",
        width: Some(1),
        compute: |bytes| bytes.iter().fold(0, |all, byte| all ^ byte).into(),
    },
];
