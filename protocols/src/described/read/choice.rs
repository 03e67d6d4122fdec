//! Which message type a frame holds.

use super::Reading;
use super::object::{Object, Slot};
use crate::described::cursor::{Cursor, Stop};
use crate::described::layout::{Field, MAX_VALUES, MessageType};
use crate::described::number::Integer;
use crate::pattern::brief;

/// In values, what may be read for types that turn out not to be the message's.
const MAX_WASTED: usize = 4 * MAX_VALUES;
/// So many bytes take about as long as one value.
const BYTES_PER_VALUE: usize = 64;

impl<'l> Reading<'l> {
    /// Of the types that have the frame's opcode: the first whose marks hold or that reads without a fault, or else
    /// the one that gets furthest.
    pub(super) fn message(
        &mut self,
        place: &Field,
        cursor: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<(), Stop> {
        let messages = &self.layout.messages;
        let next = |from: usize, object: &Object<'_>| {
            (from..messages.len()).find(|at| object.meets(&messages[*at].opcodes))
        };
        let (mut candidate, mut best, mut wasted) = (next(0, object), None, 0);
        self.has_opcodes = true;
        while let Some(index) = candidate {
            let message = &messages[index];
            // A type with no opcode is only for those that no other has.
            candidate = next(index + 1, object)
                .filter(|at| messages[*at].opcodes.is_empty() == message.opcodes.is_empty());
            if candidate.is_none() && best.is_none() && message.marks.is_empty() {
                return self.body(place, message, cursor, object);
            }
            if is_ruled_out(message, cursor) {
                continue;
            }
            if wasted > MAX_WASTED {
                self.message = None;
                let detail = format!("its type is still not known after {MAX_WASTED} values");
                return Err(cursor.reader.fault("", detail).into());
            }
            let doubt = self.doubt.clone();
            let before =
                (cursor.clone(), object.entries.len(), self.findings.len(), self.secrets.len(), self.room);
            let read = self.body(place, message, cursor, object);
            let fault = match &read {
                Err(Stop::Incomplete(_)) => return read,
                Err(Stop::OtherType) => None,
                _ if !object.meets(&message.marks) => None,
                _ if !message.marks.is_empty() => return read,
                _ if self.findings.len() > before.2 => self.findings[before.2].offset,
                Err(Stop::Fault(fault)) => fault.offset,
                Ok(()) if place.is_delimited() && cursor.left(0) > 0 => Some(cursor.reader.at),
                Ok(()) => return read,
            };
            best = best.max(fault.map(|offset| (offset, index)));
            // JSON that is kept for the next type is not read again.
            let passed = if self.parsed.is_some() { 0 } else { cursor.reader.at - before.0.reader.at };
            let bytes = passed + before.4.unpacked_bytes - self.room.unpacked_bytes;
            wasted += before.4.values - self.room.values + bytes / BYTES_PER_VALUE;
            (*cursor, self.room, self.doubt) = (before.0, before.4, doubt);
            self.findings.truncate(before.2);
            self.secrets.truncate(before.3);
            object.entries.truncate(before.1);
            object.tested.retain(|(slot, _)| *slot < self.layout.first_message_slot);
            object.slots[self.layout.first_message_slot..].fill(Slot::default());
        }
        // One that fails at its first byte has nothing in common with them.
        match best.filter(|(offset, _)| *offset > cursor.reader.at) {
            Some((_, index)) => self.body(place, &messages[index], cursor, object),
            None => self.unknown(place, cursor, object),
        }
    }

    fn body(
        &mut self,
        place: &Field,
        message: &'l MessageType,
        cursor: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<(), Stop> {
        self.message = Some(message);
        let mut own = Cursor { reader: cursor.reader.citing(&message.requirement), ..cursor.clone() };
        self.marks = &message.marks;
        let read = self.seq(&message.seq, &mut own, object);
        self.marks = &[];
        // A place of a fixed size is filled up, as a union is.
        cursor.reader.at = if place.is_padded() { own.reader.all().len() } else { own.reader.at };
        read
    }

    fn unknown(
        &mut self,
        place: &Field,
        cursor: &mut Cursor<'_>,
        object: &mut Object<'l>,
    ) -> Result<(), Stop> {
        self.message = None;
        self.doubt.note_excess(&cursor.reader);
        let mut opcodes: Vec<_> = self.layout.messages.iter().flat_map(|message| &message.opcodes).collect();
        opcodes.sort_by_key(|test| test.slot);
        opcodes.dedup_by_key(|test| test.slot);
        for test in &opcodes {
            object.show(&test.id, object.value(test.slot).into_owned());
        }
        let mut fault =
            cursor.reader.fault("", format!("no message from a {} is like this", self.layout.from));
        let is_known = self.layout.messages.iter().any(|message| object.meets(&message.opcodes));
        if let Some(test) = opcodes.first().filter(|_| !is_known) {
            fault.detail = format!(
                "no message from a {} has {} here",
                self.layout.from,
                brief(&object.value(test.slot))
            );
            (fault.path, fault.offset) = (test.id.clone(), Some(object.slots[test.slot].start));
        }
        if !place.is_delimited() && self.layout.messages.iter().any(|message| !message.seq.is_empty()) {
            return Err(fault.into());
        }
        self.findings.push(fault);
        if place.is_delimited() && cursor.left(0) > 0 {
            object.show("extra_hex", hex::encode(cursor.take("", cursor.left(0))?));
        }
        Ok(())
    }
}

fn is_ruled_out(message: &MessageType, cursor: &Cursor<'_>) -> bool {
    let Some((offset, integer @ Integer { order: Some(order), .. }, mark)) = &message.early_mark else {
        return false;
    };
    match cursor.reader.rest().get(*offset..).and_then(|bytes| bytes.get(..integer.width)) {
        Some(bytes) => !mark.allows(integer.value_of(order.read(bytes))),
        None => cursor.limit.is_none(),
    }
}
