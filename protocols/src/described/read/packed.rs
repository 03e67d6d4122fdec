//! Compressed fields.

use serde_json::Value;

use super::computed::measured;
use super::object::Object;
use super::{Reading, Secret};
use crate::Finding;
use crate::compression::Unexpanded;
use crate::described::cursor::{Cursor, Stop};
use crate::described::layout::{Field, Process};

impl<'l> Reading<'l> {
    pub(super) fn unpacked(
        &mut self,
        field: &'l Field,
        process: &Process,
        part: &Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<Option<Value>, Stop> {
        let (known, secrets, start) = (self.findings.len(), self.secrets.len(), part.reader.at);
        let bytes = match self.expand(field, process, part, object) {
            Ok(bytes) => bytes,
            Err(fault) => {
                // There is no telling what it holds.
                self.secrets.push(Secret { bytes: start..part.reader.all().len(), is_text: false });
                self.findings.push(fault);
                return Ok(None);
            }
        };
        let doubt = std::mem::take(&mut self.doubt);
        let mut read = self.whole(field, &mut Cursor::closed(part.reader.on(&bytes)), object);
        self.faults_since(known, &mut read).for_each(|fault| fault.offset = Some(start));
        // Places in the expanded bytes are none in the message.
        if std::mem::replace(&mut self.doubt, doubt).from.is_some() {
            self.doubt.begin(start);
        }
        if self.secrets.len() > secrets {
            // It may be the secret's end, and no redactor can learn bytes that the message does not hold.
            object.entries.retain(|(name, _)| name != "extra_hex");
        }
        if self.secrets.drain(secrets..).len() > 0 || self.names_secret(&bytes) {
            self.secrets.push(Secret { bytes: start..part.reader.all().len(), is_text: false });
        }
        read
    }

    /// Whether `text` may be JSON with a secret key.
    fn names_secret(&self, text: &[u8]) -> bool {
        let holds =
            |name: &String| text.windows(name.len()).any(|key| key.eq_ignore_ascii_case(name.as_bytes()));
        self.secret_names.iter().any(holds)
    }

    fn expand(
        &mut self,
        field: &Field,
        process: &Process,
        part: &Cursor<'_>,
        object: &Object<'_>,
    ) -> Result<Vec<u8>, Finding> {
        let fault = |detail: String| part.reader.fault(&field.id, detail);
        let stated = process.unpacked_size.as_ref();
        let stated =
            stated.map(|size| measured(size, part, object).map(|length| (&size.id, length))).transpose()?;
        let too_large = || fault(format!("it expands past `max_size`, which is {}", self.layout.max_size));
        let limit = stated.map_or(self.room.unpacked_bytes, |(_, length)| length);
        if limit > self.room.unpacked_bytes {
            return Err(too_large());
        }
        let expanded = process.compression.expand(part.reader.rest(), limit);
        // One that fails has cost its work too.
        self.room.unpacked_bytes -= expanded.as_ref().map_or(limit, Vec::len);
        match (expanded, stated) {
            (Err(Unexpanded::Malformed(detail)), _) => Err(fault(detail)),
            (Err(Unexpanded::TooLarge), None) => Err(too_large()),
            (Err(Unexpanded::TooLarge), Some((id, length))) => {
                Err(fault(format!("it expands to more than the {length} bytes that `{id}` says")))
            }
            (Ok(bytes), Some((id, length))) if bytes.len() != length => {
                Err(fault(format!("it expands to {} bytes, and `{id}` says {length}", bytes.len())))
            }
            (Ok(bytes), _) => Ok(bytes),
        }
    }
}
