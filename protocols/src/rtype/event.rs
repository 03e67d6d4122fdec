//! An event's bytes: the action's code, two sizes, an LZ4 block and four checksums.

use crate::binary::{Given, Reader};
use crate::compression::{Compression, MAX_LZ4_RATIO, Unexpanded};
use crate::{EncodeError, Finding};

/// For an event, and for its text.
pub(super) const MAX_BYTES: usize = 1 << 20;
const BLOCK_AT: usize = 9;
/// All but the block.
const FIXED_BYTES: usize = 25;
const LAYOUT: &str = "RTYPE-1";
/// What each checksum covers, in their order.
const CHECKSUMS: [&str; 4] = ["block", "block_size", "size", "action"];

fn checksums(event: &[u8], block_size: usize) -> [u32; 4] {
    [&event[BLOCK_AT..BLOCK_AT + block_size], &event[5..BLOCK_AT], &event[1..5], &event[..1]]
        .map(crc32fast::hash)
}

/// The length of the event that starts `bytes`, by its own block size.
pub(super) fn stated_length(bytes: &[u8]) -> Option<usize> {
    let block_size = Reader::new(bytes.get(..BLOCK_AT)?, 5, LAYOUT).unsigned("", 4).ok()?;
    (block_size as usize).checked_add(FIXED_BYTES)
}

/// The body of the event at `start`, if it can be read.
pub(super) fn open(bytes: &[u8], start: usize, findings: &mut Vec<Finding>) -> Option<Vec<u8>> {
    read(bytes, start, findings).map_err(|fault| findings.push(fault)).ok()
}

fn read(bytes: &[u8], start: usize, findings: &mut Vec<Finding>) -> Result<Vec<u8>, Finding> {
    let mut reader = Reader::new(bytes, start, LAYOUT);
    reader.take("code", 1)?;
    let (size, block_size) = (reader.unsigned("size", 4)? as i32, reader.unsigned("block_size", 4)? as usize);
    let block = reader.take("block", block_size)?;
    let stated = reader.take("checksums", 16)?.as_chunks().0.iter().map(|sum| u32::from_le_bytes(*sum));
    for (index, (stated, actual)) in stated.zip(checksums(&bytes[start..], block_size)).enumerate() {
        if stated != actual {
            let detail = format!(
                "checksum {} is {stated:#010x}, and the CRC-32 of `{}` is {actual:#010x}",
                index + 1,
                CHECKSUMS[index]
            );
            findings.push(Finding::new("RTYPE-2", "checksums", reader.at - 16 + 4 * index, detail));
        }
    }
    if !reader.rest().is_empty() {
        findings.push(reader.fault("", format!("{} bytes follow the last checksum", reader.rest().len())));
    }
    let bad_size = |detail: &str| Finding::new(LAYOUT, "size", start + 1, format!("{size} {detail}"));
    let bad_block = |detail: String| Finding::new(LAYOUT, "block", start + BLOCK_AT, detail);
    let size = match usize::try_from(size) {
        Ok(0) | Err(_) => return Err(bad_size("is less than 1, the size of an empty body with its NUL")),
        Ok(size) if size > MAX_BYTES => return Err(bad_size("is over the limit of 1 MiB")),
        Ok(size) if size > block_size * MAX_LZ4_RATIO => {
            return Err(bad_size("is more than the block can expand to"));
        }
        Ok(size) => size,
    };
    let mut text = match Compression::Lz4.expand(block, size) {
        Ok(text) if text.len() == size => text,
        Ok(text) => {
            return Err(bad_size(&format!(
                "is more than the {} bytes that the block expands to",
                text.len()
            )));
        }
        Err(Unexpanded::TooLarge) => return Err(bad_size("is less than the block expands to")),
        Err(Unexpanded::Malformed(detail)) => return Err(bad_block(detail)),
    };
    if text.pop_if(|last| *last == 0).is_none() {
        findings.push(bad_block("the text does not end with a NUL".into()));
    }
    if let Some(at) = text.iter().position(|byte| *byte == 0) {
        findings.push(bad_block(format!("the text has a NUL at byte {at}, before its end")));
    }
    Ok(text)
}

/// A block that holds `text` as it is, which is as valid as a compressed one.
fn literals(text: &[u8]) -> Vec<u8> {
    let mut block = vec![(text.len().min(15) as u8) << 4];
    if let Some(more) = text.len().checked_sub(15) {
        block.extend(std::iter::repeat_n(0xff, more / 255).chain([(more % 255) as u8]));
    }
    [&block, text].concat()
}

pub(super) fn seal(code: u8, mut text: Vec<u8>, message: Given<'_>) -> Result<Vec<u8>, EncodeError> {
    text.extend(message.flag("nul")?.unwrap_or(true).then_some(0));
    let block = match (message.hex("block")?, message.flag("compress")?) {
        (Some(block), _) => block,
        (None, Some(false)) => literals(&text),
        (None, _) => Compression::Lz4.compress(&text),
    };
    let mut event = Vec::with_capacity(FIXED_BYTES + block.len());
    event.push(code);
    event.extend(message.signed("size")?.unwrap_or(text.len() as i32).to_le_bytes());
    event.extend(message.signed("block_size")?.unwrap_or(block.len() as i32).to_le_bytes());
    event.extend(&block);
    let mut sums = checksums(&event, block.len());
    if let Some(name) = message.text("wrong_checksum")? {
        let index = CHECKSUMS.iter().position(|known| *known == name);
        sums[index.ok_or_else(|| {
            EncodeError::new("wrong_checksum", format!("must be one of: {}", CHECKSUMS.join(", ")))
        })?] ^= 1;
    }
    event.extend(sums.map(u32::to_le_bytes).as_flattened());
    Ok(event)
}
