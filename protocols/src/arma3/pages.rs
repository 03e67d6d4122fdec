//! How the Server Browser Protocol travels: escaped, and cut into rules whose keys are a number and a total.

use serde_json::{Value, json};

use super::{RawRule, browser, ordered};
use crate::binary::{Fields, Given};
use crate::{EncodeError, Finding};

const PAGE_BYTES: usize = 127;
const ESCAPE: u8 = 1;
/// What follows `ESCAPE` is a place in this list, counted from 1.
const ESCAPED: [u8; 3] = [0x01, 0x00, 0xff];

/// Puts `browser` in place of the rules that are its pages, if they join.
pub(super) fn read(rules: &[RawRule<'_>], fields: &mut Fields, findings: &mut Vec<Finding>) {
    // A key of two letters alone is text.
    if !rules.iter().any(|(key, _)| key.len() == 2 && key.iter().any(u8::is_ascii_control)) {
        return;
    }
    let mut pages: Vec<_> = rules.iter().filter(|(key, _)| key.len() == 2).collect();
    let order: Vec<_> = pages.iter().map(|(key, _)| key[0]).collect();
    pages.sort();
    let total = pages.len();
    let misnumbered = |(page, number): &(&&RawRule<'_>, usize)| {
        [usize::from(page.0[0]), usize::from(page.0[1])] != [*number, total]
    };
    if let Some(((key, _), number)) = pages.iter().zip(1..).find(misnumbered) {
        let detail = format!(
            "there are {total} pages, and in place of page {number} is page {} of {}",
            key[0], key[1]
        );
        return findings.push(Finding::unplaced("ARMA3-15", "rules", detail));
    }
    let lengths = || pages.iter().map(|(_, value)| value.len()).zip(1..);
    if let Some((length, number)) = lengths().find(|(length, _)| *length > PAGE_BYTES) {
        findings.push(Finding::unplaced("ARMA3-16", "pages", format!("page {number} has {length} bytes")));
    }
    // One byte less leaves room to keep an escape pair together.
    if let Some((length, number)) = lengths().take(total - 1).find(|(length, _)| *length < PAGE_BYTES - 1) {
        findings.push(Finding::unplaced(
            "ARMA3-41",
            "pages",
            format!("page {number} of {total} has only {length} bytes"),
        ));
    }
    let message = match unescape(&pages.iter().flat_map(|(_, value)| *value).copied().collect::<Vec<_>>()) {
        Ok(message) => message,
        Err(detail) => return findings.push(Finding::unplaced("ARMA3-17", "rules", detail)),
    };
    if let Some(Value::Array(listed)) = fields.get_mut("rules") {
        let mut keys = rules.iter().map(|(key, _)| key);
        listed.retain(|_| keys.next().is_some_and(|key| key.len() != 2));
    }
    let mut paging = json!({"total": total, "size": if total > 1 { pages[0].1.len() } else { PAGE_BYTES }});
    if !order.is_sorted() {
        paging["order"] = order.into();
    }
    fields.insert("pages".into(), paging);
    fields.insert("browser".into(), browser::read(&message, findings));
}

fn unescape(escaped: &[u8]) -> Result<Vec<u8>, String> {
    let (mut bytes, mut message) = (escaped.iter().enumerate(), Vec::with_capacity(escaped.len()));
    while let Some((at, &byte)) = bytes.next() {
        message.push(match byte {
            ESCAPE => {
                let meant =
                    bytes.next().and_then(|(_, place)| ESCAPED.get(usize::from(*place).checked_sub(1)?));
                *meant.ok_or_else(|| format!("the 01 at byte {at} of the joined pages starts no escape"))?
            }
            0xff => return Err(format!("the ff at byte {at} of the joined pages is not escaped")),
            _ => byte,
        });
    }
    Ok(message)
}

/// Each page as a whole rule.
pub(super) fn write(message: Given<'_>) -> Result<Vec<Vec<u8>>, EncodeError> {
    if message.get("browser").is_none() {
        return Ok(Vec::new());
    }
    let (mut escaped, paging) = (Vec::new(), message.nested("pages")?);
    for byte in browser::write(message.nested("browser")?)? {
        match ESCAPED.iter().position(|special| *special == byte) {
            Some(place) => escaped.extend([ESCAPE, place as u8 + 1]),
            None => escaped.push(byte),
        }
    }
    let size = paging.at_most("size", 0xffff)?.map_or(PAGE_BYTES, |size| size.max(1) as usize);
    let needed = escaped.len().div_ceil(size);
    let too_many =
        |_| EncodeError::new("browser", format!("needs {needed} pages, and the wire holds at most 255"));
    let needed = u8::try_from(needed).map_err(too_many)?;
    let total = paging.at_most("total", 0xff)?.map_or(needed, |total| total as u8);
    let pages = escaped
        .chunks(size)
        .zip(1..=u8::MAX)
        .map(|(page, number)| [&[number, total, 0], page, &[0]].concat());
    ordered(pages.collect(), paging, 1)
}
