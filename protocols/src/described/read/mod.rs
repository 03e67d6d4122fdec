//! From bytes to a message, by a layout.

mod choice;
mod computed;
mod object;
mod packed;
mod secrets;
mod values;

use std::ops::Range;

use serde_json::Value;

use super::cursor::{Cursor, Stop, find};
use super::layout::{
    Amount, Computed, Field, Kind, Layout, MAX_DEPTH, MAX_VALUES, Measure, MessageType, Spelling, Test,
};
use super::number::{Integer, to_json};
use crate::binary::Reader;
use crate::schema::Schema;
use crate::{Finding, Frame};
use computed::{amount, counted_part};
pub(crate) use object::Entries;
pub(super) use object::into_fields;
use object::{Object, Slot};
use secrets::Doubt;
pub(super) use secrets::Secrets;

/// For one list.
const MAX_FINDINGS: usize = 8;

pub(super) struct Decoded<'l> {
    pub message: Option<&'l MessageType>,
    pub entries: Entries<'l>,
    /// What those have yet to be held to.
    pub check: Option<&'l Schema>,
    pub length: usize,
    pub findings: Vec<Finding>,
}

impl Decoded<'_> {
    pub fn kind(&self) -> Option<&str> {
        self.message.map(|message| message.name.as_str())
    }

    pub fn into_frame(mut self) -> Frame {
        let value = into_fields(self.message.map(|message| message.name.as_str()), self.entries).into();
        if let Some(check) = self.check {
            self.findings.extend(check.findings(&value));
        }
        Frame { value, length: self.length, findings: self.findings }
    }
}

/// Where a secret field lies in a message.
struct Secret {
    bytes: Range<usize>,
    /// Whether those bytes are the text that the decoded field holds.
    is_text: bool,
}

impl Layout {
    /// On a stream, the message at the front of `bytes`. Otherwise, all of them.
    pub fn read(&self, bytes: &[u8]) -> Result<Decoded<'_>, Stop> {
        let (mut reading, mut object) = (Reading::new(self, &[]), Object::new(self.frame.slots));
        let length = reading.frame(bytes, &mut object)?;
        let Reading { message, findings, .. } = reading;
        let check = message.map_or(&self.check, |message| &message.check).as_ref();
        Ok(Decoded { message, check, entries: object.entries, length, findings })
    }
}

/// What one message may still take.
#[derive(Clone, Copy)]
struct Room {
    values: usize,
    unpacked_bytes: usize,
}

struct Reading<'l> {
    layout: &'l Layout,
    message: Option<&'l MessageType>,
    /// JSON that ruled out a message type, with its place, for the next type to look at.
    parsed: Option<(Range<usize>, Value)>,
    findings: Vec<Finding>,
    secrets: Vec<Secret>,
    doubt: Doubt,
    /// Whether the frame has been read up to its message.
    has_opcodes: bool,
    room: Room,
    depth: usize,
    /// Those of the message type that is being tried.
    marks: &'l [Test],
    secret_names: &'l [String],
}

impl<'l> Reading<'l> {
    #[inline]
    fn new(layout: &'l Layout, secret_names: &'l [String]) -> Self {
        Self {
            layout,
            message: None,
            parsed: None,
            findings: Vec::new(),
            secrets: Vec::new(),
            doubt: Doubt::default(),
            has_opcodes: false,
            room: Room { values: MAX_VALUES, unpacked_bytes: layout.max_size },
            depth: 0,
            marks: &[],
            secret_names,
        }
    }

    /// Reads one message, and gives its length.
    #[inline]
    fn frame(&mut self, bytes: &[u8], object: &mut Object<'l>) -> Result<usize, Stop> {
        let layout = self.layout;
        let mut cursor = Cursor::closed(Reader::new(bytes, 0, &layout.requirement));
        if layout.is_stream {
            cursor.limit = Some(layout.max_size);
        } else if bytes.len() > layout.max_size {
            let detail =
                format!("the datagram has {} bytes, and `max_size` is {}", bytes.len(), layout.max_size);
            self.findings.push(Finding::new(&layout.requirement, "", layout.max_size, detail));
        }
        let read = self.seq(&layout.frame.seq, &mut cursor, object);
        match layout.is_stream {
            true => read.map(|()| cursor.reader.at),
            false => self.close(read, &cursor, object).map(|()| bytes.len()),
        }
    }

    fn seq(&mut self, seq: &'l [Field], outer: &mut Cursor<'_>, object: &mut Object<'l>) -> Result<(), Stop> {
        let (start, mut counted) = (outer.reader.at, None);
        let read = seq.iter().try_for_each(|field| {
            let cursor = counted.as_mut().unwrap_or(&mut *outer);
            let at = cursor.reader.at;
            if field.is_secret {
                self.doubt.begin(at);
            }
            self.field(field, cursor, object).inspect_err(|_| self.doubt.begin(at))?;
            if let Some(Computed::Counts { all, plus }) = field.computed {
                let passed = if all { outer.reader.at - start } else { 0 };
                let part = counted_part(field, plus + passed as i128, outer, object);
                counted = Some(part.inspect_err(|_| self.doubt.begin(outer.reader.at))?);
            }
            Ok(())
        });
        match counted {
            Some(part) => self.close(read, &part, object)?,
            None => read?,
        }
        for field in seq.iter().filter(|field| field.computed.is_some()) {
            self.check_computed(field, &outer.reader, object);
        }
        Ok(())
    }

    /// Ends a part whose size is known, so that what follows it can be read whatever is wrong inside.
    fn close(
        &mut self,
        read: Result<(), Stop>,
        part: &Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<(), Stop> {
        match read {
            Ok(()) if part.reader.rest().is_empty() => {}
            Ok(()) => {
                object.show("extra_hex", hex::encode(part.reader.rest()));
                self.findings.push(part.reader.excess());
                self.doubt.note_excess(&part.reader);
            }
            Err(Stop::Fault(fault)) => self.findings.push(*fault),
            Err(other) => return Err(other),
        }
        Ok(())
    }

    /// Notes a wrong value in a field that could be read.
    fn flag(&mut self, field: &Field, reader: &Reader<'_>, at: usize, detail: impl Into<String>) {
        let fault = Finding { offset: Some(at), ..reader.fault(&field.id, detail) };
        let requirement = field.requirement.clone().unwrap_or(fault.requirement);
        self.findings.push(Finding { requirement, ..fault });
    }

    /// Holds a field to a check of its own, if it has one, and shows it if it is wrong.
    #[inline]
    fn judge(&mut self, field: &'l Field, value: &Value, reader: &Reader<'_>, object: &mut Object<'l>) {
        let Some(check) = &field.check else { return };
        let faults = check.findings(value);
        if !faults.is_empty() {
            object.show(&field.id, value.clone());
        }
        for fault in faults {
            let joint = if fault.path.is_empty() || fault.path.starts_with('[') { "" } else { "." };
            let mut placed = reader.fault(&[&field.id, joint, &fault.path].concat(), fault.detail);
            placed.offset = Some(object.slots[field.slot].start);
            if !fault.requirement.is_empty() {
                placed.requirement = fault.requirement;
            }
            self.findings.push(placed);
        }
    }

    #[inline]
    fn spend_value(&mut self, field: &Field, cursor: &Cursor<'_>) -> Result<(), Stop> {
        let crowded = || cursor.reader.fault(&field.id, format!("the message has over {MAX_VALUES} values"));
        self.room.values = self.room.values.checked_sub(1).ok_or_else(crowded)?;
        Ok(())
    }

    fn field(
        &mut self,
        field: &'l Field,
        cursor: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<(), Stop> {
        let start = cursor.reader.at;
        let is_there = field.is_always_there()
            || (object.meets(&field.condition)
                && !(field.is_optional && cursor.left(field.least_after) == 0));
        let value = match (&field.kind, &field.repeat) {
            _ if !is_there => None,
            (Kind::Integer(integer, Spelling::Number), None) => {
                return self.number(field, *integer, cursor, object);
            }
            (Kind::Contents(contents), _) if cursor.reader.rest().starts_with(contents) => {
                cursor.take(&field.id, contents.len())?;
                object.slots[field.slot] = Slot::new(start..cursor.reader.at, None);
                return Ok(());
            }
            (Kind::Text(encoding), None) if field.process.is_none() => {
                let mut part = self.delimited(field, cursor, object)?;
                Some(self.text(field, *encoding, &mut part, object)?)
            }
            (_, None) => self.item(field, cursor, object)?,
            (_, Some(count)) => Some(self.items(field, count, cursor, object)?),
        };
        let end = cursor.reader.at;
        object.slots[field.slot] = Slot::new(start..end, None);
        let Some(value) = value else { return Ok(()) };
        if field.is_used {
            if self.marks.iter().any(|mark| mark.slot == field.slot && !mark.holds(&value)) {
                let is_plain_json = matches!(
                    (&field.kind, &field.size, &field.process),
                    (Kind::Json, Some(Amount::Rest), None)
                );
                self.parsed = is_plain_json.then_some((start..end, value));
                return Err(Stop::OtherType);
            }
            object.tested.push((field.slot, value.clone()));
        }
        if field.is_secret {
            let bytes = &cursor.reader.all()[start..end];
            let is_text = value.as_str().is_some_and(|text| find(bytes, text.as_bytes()).is_some());
            self.secrets.push(Secret { bytes: start..end, is_text });
        }
        if field.is_shown {
            object.show(&field.id, value);
        } else {
            self.judge(field, &value, &cursor.reader, object);
        }
        Ok(())
    }

    /// Most fields are plain integers, and many of those never become a value.
    #[inline]
    fn number(
        &mut self,
        field: &'l Field,
        integer: Integer,
        cursor: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<(), Stop> {
        self.spend_value(field, cursor)?;
        let (start, number) = (cursor.reader.at, cursor.integer(&field.id, integer)?);
        object.slots[field.slot] = Slot::new(start..cursor.reader.at, Some(number));
        if self.marks.iter().any(|mark| mark.slot == field.slot && !mark.allows(number)) {
            return Err(Stop::OtherType);
        }
        if field.is_secret {
            self.secrets.push(Secret { bytes: start..cursor.reader.at, is_text: false });
        }
        if let Some(Measure { slot, id: other, .. }) = &field.below
            && let Some(bound) = object.slots[*slot].number().filter(|bound| number >= *bound)
        {
            let is_secret = self.secrets.iter().any(|secret| secret.bytes.start == object.slots[*slot].start);
            let told = if is_secret { String::new() } else { format!(", which is {bound}") };
            self.flag(field, &cursor.reader, start, format!("{number} is not below `{other}`{told}"));
        }
        if field.is_shown {
            object.show(&field.id, to_json(number));
        } else if field.check.is_some() && field.computed.is_none() {
            self.judge(field, &to_json(number), &cursor.reader, object);
        }
        Ok(())
    }

    fn items(
        &mut self,
        field: &'l Field,
        count: &Amount,
        cursor: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<Value, Stop> {
        let count = if let Amount::Rest = count { None } else { Some(amount(count, field, cursor, object)?) };
        let (mut items, first) = (Vec::new(), self.findings.len());
        while count.map_or(cursor.left(field.least_after) > 0, |count| items.len() < count) {
            // So that a slow peer does not have the first items read again for each further one.
            let due = count.map_or(0, |count| count - items.len());
            cursor.await_bytes(&field.id, due.saturating_mul(field.least))?;
            let known = self.findings.len();
            let mut read = self.item(field, cursor, object);
            for fault in self.faults_since(known, &mut read) {
                let inner = fault.path.strip_prefix(&field.id).unwrap_or_default();
                fault.path = format!("{}[{}]{inner}", field.id, items.len());
            }
            self.drop_repeats(first, known);
            match read {
                Ok(item) => items.push(item.unwrap_or_default()),
                Err(stop) => {
                    object.show(&field.id, items);
                    return Err(stop);
                }
            }
        }
        Ok(items.into())
    }

    /// Once a list has many findings, keeps only those for further requirements, so that a MUST is never lost.
    fn drop_repeats(&mut self, first: usize, known: usize) {
        if known - first >= MAX_FINDINGS {
            for fault in self.findings.split_off(known) {
                if self.findings[first..].iter().all(|other| other.requirement != fault.requirement) {
                    self.findings.push(fault);
                }
            }
        }
    }

    fn faults_since<'f, T>(
        &'f mut self,
        known: usize,
        read: &'f mut Result<T, Stop>,
    ) -> impl Iterator<Item = &'f mut Finding> {
        let fatal = if let Err(Stop::Fault(fault)) = read { Some(&mut **fault) } else { None };
        self.findings[known..].iter_mut().chain(fatal)
    }

    /// The bytes of one value that has a size or a terminator.
    #[inline]
    fn delimited<'a>(
        &mut self,
        field: &Field,
        cursor: &mut Cursor<'a>,
        object: &Object<'_>,
    ) -> Result<Cursor<'a>, Stop> {
        self.spend_value(field, cursor)?;
        match &field.size {
            Some(size) => {
                amount(size, field, cursor, object).and_then(|length| cursor.part(&field.id, length))
            }
            None => cursor.until(&field.id, field.terminator.as_deref().unwrap_or_default()),
        }
    }

    /// One value, inside its size or terminator if it has one.
    fn item(
        &mut self,
        field: &'l Field,
        cursor: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<Option<Value>, Stop> {
        if !field.is_delimited() {
            self.spend_value(field, cursor)?;
            return self.content(field, cursor, object);
        }
        let mut part = self.delimited(field, cursor, object)?;
        match field.process.as_ref().filter(|process| object.meets(&process.condition)) {
            Some(process) => self.unpacked(field, process, &part, object),
            None => self.whole(field, &mut part, object),
        }
    }

    /// The value that all of `part` is.
    fn whole(
        &mut self,
        field: &'l Field,
        part: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<Option<Value>, Stop> {
        match &field.kind {
            Kind::Structure(index) => self.structure(field, *index, part, true),
            Kind::Group(_) | Kind::Message => {
                let read = self.content(field, part, object).map(drop);
                self.close(read, part, object).map(|()| None)
            }
            _ => self.content(field, part, object),
        }
    }

    fn nested<'a>(
        &mut self,
        field: &Field,
        cursor: &mut Cursor<'a>,
        read: impl FnOnce(&mut Self, &mut Cursor<'a>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        if self.depth == MAX_DEPTH {
            return Err(cursor
                .reader
                .fault(&field.id, format!("fields nest more than {MAX_DEPTH} deep"))
                .into());
        }
        let reserved = cursor.reserved;
        cursor.reserved = reserved.saturating_add(if field.is_delimited() { 0 } else { field.least_after });
        self.depth += 1;
        let read = read(self, cursor);
        self.depth -= 1;
        cursor.reserved = reserved;
        read
    }

    fn structure(
        &mut self,
        field: &Field,
        index: usize,
        cursor: &mut Cursor<'_>,
        is_whole: bool,
    ) -> Result<Option<Value>, Stop> {
        let (structure, known) = (&self.layout.types[index], self.findings.len());
        let (mut object, marks) = (Object::new(structure.slots), std::mem::take(&mut self.marks));
        let mut read =
            self.nested(field, cursor, |this, cursor| this.seq(&structure.seq, cursor, &mut object));
        self.marks = marks;
        if is_whole {
            read = self.close(read, cursor, &mut object);
        }
        for fault in self.faults_since(known, &mut read) {
            fault.path =
                [field.id.as_str(), if fault.path.is_empty() { "" } else { "." }, &fault.path].concat();
        }
        read.map(|()| Some(into_fields(None, object.entries).into()))
    }
}
