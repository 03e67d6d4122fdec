//! What each type makes of its bytes.

use serde_json::Value;

use super::Reading;
use super::object::Object;
use crate::Finding;
use crate::binary::Fields;
use crate::described::cursor::{Cursor, Stop, find};
use crate::described::layout::{Encoding, Field, Kind};

impl<'l> Reading<'l> {
    pub(super) fn content(
        &mut self,
        field: &'l Field,
        cursor: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<Option<Value>, Stop> {
        let (name, start) = (field.id.as_str(), cursor.reader.at);
        Ok(match &field.kind {
            Kind::Integer(integer, spelling) => {
                let value = spelling.spell(cursor.integer(name, *integer)?);
                self.room.values = self.room.values.saturating_sub(value.as_object().map_or(0, Fields::len));
                Some(value)
            }
            Kind::Float(float) => Some(float.read(cursor.take(name, float.width)?)),
            Kind::Boolean => Some(match cursor.take(name, 1)?[0] {
                truth @ (0 | 1) => (truth == 1).into(),
                other => other.into(),
            }),
            Kind::Bytes => Some(hex::encode(cursor.take(name, cursor.left(0))?).into()),
            Kind::Padding => cursor.take(name, cursor.left(0)).map(|_| None)?,
            Kind::Text(encoding) => Some(self.text(field, *encoding, cursor, object)?),
            Kind::Json => {
                let bytes = cursor.take(name, cursor.left(0))?;
                let known = self
                    .parsed
                    .take()
                    .filter(|(place, _)| *place == (start..cursor.reader.at) && field.process.is_none());
                let parsed = known
                    .map_or_else(|| serde_json::from_slice(bytes), |(_, value)| Ok(value))
                    .inspect_err(|error| {
                        object.show(format!("{name}_hex"), hex::encode(bytes));
                        let fault = cursor.reader.fault(name, format!("it is not JSON: {error}"));
                        self.findings.push(Finding { offset: Some(start), ..fault });
                    });
                parsed.ok()
            }
            Kind::Contents(contents) => {
                let found = cursor.take(name, contents.len())?;
                if found != contents {
                    let detail = format!("expected {}, found {}", hex::encode(contents), hex::encode(found));
                    // A stream that starts wrong holds no length worth waiting for.
                    if cursor.limit.is_some() && start == 0 {
                        return Err(Finding { offset: Some(0), ..cursor.reader.fault(name, detail) }.into());
                    }
                    if !name.is_empty() {
                        object.show(name, hex::encode(found));
                    }
                    self.flag(field, &cursor.reader, start, detail);
                }
                None
            }
            Kind::Structure(index) => self.structure(field, *index, cursor, false)?,
            Kind::Group(seq) => {
                self.nested(field, cursor, |this, cursor| this.seq(seq, cursor, object)).map(|()| None)?
            }
            Kind::Message => self
                .nested(field, cursor, |this, cursor| this.message(field, cursor, object))
                .map(|()| None)?,
        })
    }

    #[inline]
    pub(super) fn text(
        &mut self,
        field: &'l Field,
        encoding: Encoding,
        part: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<Value, Stop> {
        let (start, mut bytes) = (part.reader.at, part.take(&field.id, part.left(0))?);
        let end = field
            .size
            .as_ref()
            .and(field.terminator.as_deref())
            .map(|terminator| (find(bytes, terminator), terminator.len()));
        match (field.is_padded(), end) {
            (true, Some((Some(end), _))) => bytes = &bytes[..end],
            (true, Some((None, _))) => {
                self.flag(field, &part.reader, start, "it has no terminator within its size")
            }
            (true, None) => {
                bytes = &bytes[..bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)]
            }
            (false, Some((Some(end), width))) if end + width == bytes.len() => bytes = &bytes[..end],
            (false, Some(_)) => {
                self.flag(field, &part.reader, start, "it must end with its terminator, and hold no other")
            }
            (false, None) => {}
        }
        if encoding == Encoding::Ascii && !bytes.is_ascii() {
            self.flag(field, &part.reader, start, "it is not ASCII");
        }
        Ok(str::from_utf8(bytes).map(Value::from).unwrap_or_else(|_| {
            if encoding == Encoding::Utf8 {
                self.flag(field, &part.reader, start, "it is not UTF-8");
            }
            if field.repeat.is_none() {
                object.show(format!("{}_hex", field.id), hex::encode(bytes));
            }
            String::from_utf8_lossy(bytes).into()
        }))
    }
}
