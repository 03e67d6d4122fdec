//! A field's `type`, `enum`, `flags` and `contents`.

use std::sync::Arc;

use indexmap::IndexMap;
use netconform_syntax::{Error, Key, Kind as Yaml, Node, Result};

use super::identifier;
use crate::described::layout::{Encoding, Flag, Kind, OTHER_BITS, Spelling};
use crate::described::number::{Float, Integer, Order, Sign, VARINTS};

pub(super) const ENCODINGS: [(&str, Encoding); 3] =
    [("utf-8", Encoding::Utf8), ("ascii", Encoding::Ascii), ("any", Encoding::Any)];
const WORDS: [&str; 7] = ["bool", "str", "strz", "bytes", "json", "padding", "message"];
const NUMBERS: [&str; 12] = ["u1", "u2", "u3", "u4", "u8", "s1", "s2", "s3", "s4", "s8", "f4", "f8"];

pub(super) fn built_in_names<'n>() -> impl Iterator<Item = &'n str> {
    NUMBERS.into_iter().chain(VARINTS.map(|(name, ..)| name)).chain(WORDS)
}

fn without_order(name: &str) -> (&str, Option<Order>) {
    let split = |(suffix, order)| {
        Some((name.strip_suffix(suffix).filter(|stem| NUMBERS.contains(stem))?, Some(order)))
    };
    Order::NAMED.into_iter().find_map(split).unwrap_or((name, None))
}

pub(super) fn is_built_in(name: &str) -> bool {
    built_in_names().any(|known| known == without_order(name).0)
}

pub(super) fn is_integer(name: &str) -> bool {
    is_built_in(name) && !WORDS.contains(&name) && !name.starts_with('f')
}

/// `None` unless `node` names a built-in type.
pub(super) fn built_in(node: &Node, endian: Option<Order>) -> Result<Option<Kind>> {
    let (name, order) = without_order(node.text()?);
    if let Some(&(_, width, sign)) = VARINTS.iter().find(|(known, ..)| *known == name) {
        return Ok(Some(Kind::Integer(Integer { width, sign, order: None }, Spelling::Number)));
    }
    Ok(Some(match (name, name.as_bytes()) {
        ("bool", _) => Kind::Boolean,
        ("str" | "strz", _) => Kind::Text(Encoding::Utf8),
        ("bytes", _) => Kind::Bytes,
        ("json", _) => Kind::Json,
        ("padding", _) => Kind::Padding,
        ("message", _) => Kind::Message,
        (_, &[letter, digit]) if NUMBERS.contains(&name) => {
            let width = usize::from(digit - b'0');
            let order = order.or(endian).or((width == 1).then_some(Order::Big)).ok_or_else(|| {
                node.error("the byte order is not known").help(format!(
                    "write `{name}le` or `{name}be`, or give the file `endian: le` or `endian: be`"
                ))
            })?;
            let sign = if letter == b's' { Sign::TwosComplement } else { Sign::Unsigned };
            match letter {
                b'f' => Kind::Float(Float { width, order }),
                _ => Kind::Integer(Integer { width, sign, order: Some(order) }, Spelling::Number),
            }
        }
        _ => return Ok(None),
    }))
}

/// What someone who writes `u16`, `int32_t` or `string` means.
pub(super) fn hint(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let digits = name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len());
    let bits = name[digits..].trim_end_matches(|c: char| !c.is_ascii_digit()).parse::<usize>().ok();
    let meant = match (&name[..digits], bits) {
        ("u" | "uint", Some(bits @ (8 | 16 | 24 | 32 | 64))) => format!("u{}", bits / 8),
        ("i" | "s" | "int", Some(bits @ (8 | 16 | 24 | 32 | 64))) => format!("s{}", bits / 8),
        ("f" | "float", Some(bits @ (32 | 64))) => format!("f{}", bits / 8),
        ("float", None) => "f4".into(),
        ("double", None) => "f8".into(),
        ("string" | "text", None) => return Some("did you mean `str`, or the NUL-ended `strz`?".into()),
        _ => return None,
    };
    Some(format!("did you mean `{meant}`? Widths are in bytes"))
}

/// Text, a byte, or a list of those.
pub(super) fn bytes(node: &Node) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for piece in node.one_or_more()? {
        match &piece.kind {
            Yaml::Text(text) => bytes.extend(text.as_bytes()),
            _ => {
                bytes.push(piece.count().ok().and_then(|byte| u8::try_from(byte).ok()).ok_or_else(|| {
                    piece
                        .error("expected text or a byte")
                        .help("list longer constants byte by byte, as in `[0xca, 0xfe]`")
                })?)
            }
        }
    }
    Some(bytes).filter(|bytes| !bytes.is_empty()).ok_or_else(|| node.error("this holds no bytes"))
}

fn names(node: &Node) -> Result<Vec<(&Key, String)>> {
    let mut names: Vec<(&Key, String)> = Vec::new();
    for (key, name) in node.entries()? {
        if name.count().is_ok() {
            return Err(name.error("the number comes first").help(format!(
                "write `{}: {}`",
                name.text()?,
                key.name
            )));
        }
        if names.iter().any(|(_, known)| name.text().is_ok_and(|name| known == name)) {
            return Err(name.error(format!("`{}` is given twice", name.text()?)));
        }
        names.push((key, name.text()?.to_owned()));
    }
    Some(names).filter(|names| !names.is_empty()).ok_or_else(|| node.error("this names nothing"))
}

pub(super) fn enumeration(node: &Node, integer: Integer) -> Result<Spelling> {
    let (mut by_number, range) = (IndexMap::new(), integer.range());
    for (key, name) in names(node)? {
        let number =
            key.name.strip_prefix("0x").map_or(key.name.parse(), |digits| i128::from_str_radix(digits, 16));
        match number.ok().filter(|number| range.contains(number)) {
            Some(number) if by_number.insert(number, name).is_none() => {}
            Some(number) => return Err(Error::new(format!("{number} is given twice")).at(&key.span)),
            None => {
                let message = format!("expected a number from {} to {}", range.start(), range.end());
                return Err(Error::new(message).at(&key.span));
            }
        }
    }
    Ok(Spelling::Enum(Arc::new(by_number)))
}

pub(super) fn flags(node: &Node, integer: Integer) -> Result<Spelling> {
    if integer.sign != Sign::Unsigned {
        return Err(node.error("flags need an unsigned type"));
    }
    let (mut flags, mut taken) = (Vec::new(), 0);
    for ((key, name), (_, name_node)) in names(node)?.into_iter().zip(node.entries()?) {
        let (first, last) = key.name.split_once('-').unwrap_or((&key.name, &key.name));
        let bits = first.parse::<u32>().ok().zip(last.parse::<u32>().ok());
        let (first, last) =
            bits.filter(|(first, last)| first <= last && *last < integer.bits()).ok_or_else(|| {
                Error::new(format!(
                    "expected a bit's place from 0 to {}, or several as in `4-7`",
                    integer.bits() - 1
                ))
                .at(&key.span)
            })?;
        let mask = u64::MAX >> (63 - (last - first));
        if taken & mask << first != 0 || identifier(name_node)? == OTHER_BITS {
            return Err(Error::new("these bits, or their name, are taken already").at(&key.span));
        }
        taken |= mask << first;
        flags.push(Flag { name, shift: first, mask });
    }
    Ok(Spelling::Flags(flags))
}
