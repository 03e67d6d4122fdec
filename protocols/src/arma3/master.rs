//! The Master Server Query Protocol.

use std::net::{Ipv4Addr, SocketAddrV4};

use serde_json::Value;

use super::FRAMING;
use crate::binary::{Fields, Given, Reader, Shape, put_text};
use crate::{EncodeError, Finding};

pub(super) const REQUEST: u8 = 0x31;
const LIST_MARK: u8 = 0x0a;
/// Before the first server as a cursor, and after the last as an entry.
const NOWHERE: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0);

pub(super) fn read_request(bytes: &[u8], fields: &mut Fields) -> Result<(), Finding> {
    let mut reader = Reader::new(bytes, 1, FRAMING);
    reader
        .read(fields, &[("region", Shape::Unsigned(1)), ("after", Shape::Text), ("filter", Shape::Text)])?;
    reader.finish(fields)
}

pub(super) fn write_request(message: Given<'_>) -> Result<Vec<u8>, EncodeError> {
    let mut out = vec![REQUEST, message.at_most("region", 0xff)?.unwrap_or(0xff) as u8];
    put_text(&mut out, "after", message.text("after")?.unwrap_or(&NOWHERE.to_string()).as_bytes())?;
    message.write(&mut out, &[("filter", Shape::Text)]).map(|()| out)
}

/// `first` and `cursor` repeat the ends of `servers`, since a pattern cannot index a list of unknown length.
pub(super) fn read_list(reader: &mut Reader<'_>, fields: &mut Fields) -> Result<(), Finding> {
    if reader.rest().first() != Some(&LIST_MARK) {
        return Err(reader.fault("", "0a does not follow the type"));
    }
    reader.at += 1;
    let (mut servers, mut is_last) = (Vec::new(), false);
    while let Some(&[a, b, c, d, high, low]) = reader.rest().first_chunk().filter(|_| !is_last) {
        let address = SocketAddrV4::new(Ipv4Addr::new(a, b, c, d), u16::from_be_bytes([high, low]));
        (is_last, reader.at) = (address == NOWHERE, reader.at + 6);
        servers.extend((!is_last).then(|| Value::from(address.to_string())));
    }
    let ends = [("first", servers.first().cloned()), ("cursor", servers.last().cloned())];
    fields.extend([("servers".into(), servers.into()), ("last".into(), is_last.into())]);
    fields.extend(ends.into_iter().filter_map(|(name, address)| Some((name.into(), address?))));
    Ok(())
}

pub(super) fn write_list(out: &mut Vec<u8>, message: Given<'_>) -> Result<(), EncodeError> {
    let parse = |server: &Value| {
        let address = server.as_str().and_then(|text| text.parse::<SocketAddrV4>().ok());
        address.ok_or_else(|| {
            EncodeError::new("servers", format!("has {server}, which is no IPv4 address and port"))
        })
    };
    let servers = message.list("servers")?.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    out.push(LIST_MARK);
    for address in servers.into_iter().chain(message.flag("last")?.unwrap_or(true).then_some(NOWHERE)) {
        out.extend(address.ip().octets().into_iter().chain(address.port().to_be_bytes()));
    }
    Ok(())
}
