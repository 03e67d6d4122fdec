//! The message of the Server Browser Protocol: DLC, difficulty, mods and signatures.

use serde_json::{Value, json};

use crate::binary::Shape::{Counted, Unsigned};
use crate::binary::{Fields, Given, Reader, put_count, put_counted};
use crate::{EncodeError, Finding};

/// By their bit in the flags.
const DLC: [&str; 13] = [
    "karts",
    "marksmen",
    "helicopters",
    "zeus",
    "apex",
    "jets",
    "laws_of_war",
    "argo",
    "tac_ops",
    "tanks",
    "contact",
    "enoch",
    "art_of_war",
];
const CREATOR_DLC: u64 = 0x10;

pub(super) fn read(message: &[u8], findings: &mut Vec<Finding>) -> Value {
    let mut fields = Fields::new();
    // An offset into the unescaped message would point at nothing in the datagram.
    findings.extend(read_into(&mut Reader::new(message, 0, "ARMA3-18"), &mut fields).err().map(|fault| {
        Finding {
            path: format!("browser.{}", fault.path).trim_end_matches('.').to_owned(),
            offset: None,
            ..fault
        }
    }));
    fields.into()
}

fn read_into(reader: &mut Reader<'_>, fields: &mut Fields) -> Result<(), Finding> {
    reader.read(fields, &[("version", Unsigned(1)), ("overflow", Unsigned(1))])?;
    let (flags, difficulty) = (reader.unsigned("dlc_flags", 2)?, reader.unsigned("difficulty", 1)?);
    fields.insert("dlc_flags".into(), flags.into());
    let named = json!({
        "level": difficulty & 7, "ai_level": difficulty >> 3 & 7,
        "flight_model": difficulty >> 6 & 1, "third_person": difficulty >> 7 == 1,
    });
    fields.insert("difficulty".into(), named);
    reader.read(fields, &[("crosshair", Unsigned(1))])?;
    let mut bits = (0..16).filter(|bit| flags >> bit & 1 == 1);
    reader.list(fields, "dlc", flags.count_ones().into(), |reader| {
        let (bit, hash) = (bits.next().unwrap_or_default(), reader.unsigned("hash", 4)?);
        Ok(DLC
            .get(bit)
            .map_or_else(|| json!({"bit": bit, "hash": hash}), |name| json!({"name": name, "hash": hash})))
    })?;
    let mods = reader.unsigned("mods", 1)?;
    reader.list(fields, "mods", mods, read_mod)?;
    let signatures = reader.unsigned("signatures", 1)?;
    reader.list(fields, "signatures", signatures, |reader| {
        Ok(String::from_utf8_lossy(reader.counted("")?).into())
    })?;
    reader.finish(fields)
}

fn read_mod(reader: &mut Reader<'_>) -> Result<Value, Finding> {
    let mut fields = Fields::new();
    reader.read(&mut fields, &[("hash", Unsigned(4))])?;
    let info = reader.unsigned("id_length", 1)?;
    let length = (info & 0xf) as usize;
    if length > 8 {
        return Err(reader.fault("id_length", format!("{length} bytes are more than an id has")));
    }
    fields.insert("creator_dlc".into(), (info & CREATOR_DLC != 0).into());
    fields.insert("id_length".into(), length.into());
    reader.read(&mut fields, &[("id", Unsigned(length)), ("name", Counted)]).map(|()| fields.into())
}

pub(super) fn write(browser: Given<'_>) -> Result<Vec<u8>, EncodeError> {
    let mut out = vec![browser.at_most("version", 0xff)?.unwrap_or(3) as u8];
    browser.write(&mut out, &[("overflow", Unsigned(1))])?;
    let mut hashes = std::collections::BTreeMap::new();
    for dlc in browser.list("dlc")? {
        let dlc = Given::of("dlc", dlc)?;
        let named = dlc.text("name")?.and_then(|name| DLC.iter().position(|known| *known == name));
        let bit = dlc.at_most("bit", 15)?.or(named.map(|bit| bit as u64));
        let bit = bit.ok_or_else(|| {
            EncodeError::new("dlc", format!("needs a `bit`, or a `name` of: {}", DLC.join(", ")))
        })?;
        if hashes.insert(bit, dlc).is_some() {
            return Err(EncodeError::new("dlc", format!("lists bit {bit} twice")));
        }
    }
    let flags =
        browser.at_most("dlc_flags", 0xffff)?.unwrap_or_else(|| hashes.keys().map(|bit| 1 << bit).sum());
    out.extend((flags as u16).to_le_bytes());
    let difficulty = browser.nested("difficulty")?;
    let bits = |name, max, shift: u8| {
        Ok::<_, EncodeError>((difficulty.at_most(name, max)?.unwrap_or(0) as u8) << shift)
    };
    let third_person = u8::from(difficulty.flag("third_person")?.unwrap_or(false));
    out.push(
        bits("level", 7, 0)? | bits("ai_level", 7, 3)? | bits("flight_model", 1, 6)? | third_person << 7,
    );
    browser.write(&mut out, &[("crosshair", Unsigned(1))])?;
    hashes.values().try_for_each(|dlc| dlc.write(&mut out, &[("hash", Unsigned(4))]))?;
    let (mods, signatures) = (browser.list("mods")?, browser.list("signatures")?);
    put_count(&mut out, "mods", mods.len() as u64, 1)?;
    mods.iter().try_for_each(|each| write_mod(&mut out, Given::of("mods", each)?))?;
    put_count(&mut out, "signatures", signatures.len() as u64, 1)?;
    for signature in signatures {
        let name =
            signature.as_str().ok_or_else(|| EncodeError::new("signatures", "must be a list of text"))?;
        put_counted(&mut out, "signatures", name.as_bytes())?;
    }
    browser.spoil(&mut out).map(|()| out)
}

fn write_mod(out: &mut Vec<u8>, fields: Given<'_>) -> Result<(), EncodeError> {
    fields.write(out, &[("hash", Unsigned(4))])?;
    let (id, is_creator_dlc) =
        (fields.at_most("id", u64::MAX)?.unwrap_or(0), fields.flag("creator_dlc")? == Some(true));
    let usual = match id {
        0 => 1,
        _ => u64::from(id.ilog(256) + 1).max(if is_creator_dlc { 3 } else { 4 }),
    };
    let length = fields.at_most("id_length", 8)?.unwrap_or(usual);
    out.push((length | if is_creator_dlc { CREATOR_DLC } else { 0 }) as u8);
    fields.write(out, &[("id", Unsigned(length as usize)), ("name", Counted)])
}
