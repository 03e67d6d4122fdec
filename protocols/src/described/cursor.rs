//! The checked reader, on bytes that may not all have arrived.

use super::number::Integer;
use crate::Finding;
use crate::binary::Reader;

/// Why reading cannot go on.
pub(super) enum Stop {
    Fault(Box<Finding>),
    Incomplete(Awaited),
    /// The bytes are not of the message type that is being tried.
    OtherType,
}

impl From<Finding> for Stop {
    #[cold]
    fn from(fault: Finding) -> Self {
        Self::Fault(Box::new(fault))
    }
}

pub(super) enum Awaited {
    /// At least this many bytes in all.
    Length(usize),
    Terminator(Vec<u8>),
}

pub(super) fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    match wanted {
        // Setting up the general search takes longer than a short text does.
        [byte] => memchr::memchr(*byte, bytes),
        _ => memchr::memmem::find(bytes, wanted),
    }
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub reader: Reader<'a>,
    /// On a stream, until something says where the message ends: how long it may get.
    pub limit: Option<usize>,
    /// How many of the last bytes belong to fields further out.
    pub reserved: usize,
}

impl<'a> Cursor<'a> {
    pub fn closed(reader: Reader<'a>) -> Self {
        Self { reader, limit: None, reserved: 0 }
    }

    /// How many bytes are left for a field that `least_after` more must follow.
    pub fn left(&self, least_after: usize) -> usize {
        self.reader.rest().len().saturating_sub(self.reserved.saturating_add(least_after))
    }

    /// On a stream, waits for `length` more bytes, if the limit has room for them.
    #[inline]
    pub fn await_bytes(&self, name: &str, length: usize) -> Result<(), Stop> {
        let end = self.reader.at.saturating_add(length);
        match self.limit {
            Some(limit) if end > limit => Err(self.too_long(name, end, limit)),
            Some(_) if length > self.reader.rest().len() => Err(Stop::Incomplete(Awaited::Length(end))),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn take(&mut self, name: &str, length: usize) -> Result<&'a [u8], Stop> {
        self.await_bytes(name, length)?;
        Ok(self.reader.take(name, length)?)
    }

    /// A cursor for the next `length` bytes, which this one passes.
    #[inline]
    pub fn part(&mut self, name: &str, length: usize) -> Result<Self, Stop> {
        self.await_bytes(name, length)?;
        Ok(Self::closed(self.reader.part(name, length)?))
    }

    /// A cursor for the bytes before `terminator`. This one passes both.
    pub fn until(&mut self, name: &str, terminator: &[u8]) -> Result<Self, Stop> {
        let Some(length) = find(self.reader.rest(), terminator) else {
            return Err(match self.await_bytes(name, self.reader.rest().len() + 1) {
                Err(Stop::Incomplete(_)) => Stop::Incomplete(Awaited::Terminator(terminator.to_vec())),
                Err(_) => self.endless(name),
                Ok(()) => {
                    let detail = format!("the bytes end before its terminator, {}", hex::encode(terminator));
                    self.reader.fault(name, detail).into()
                }
            });
        };
        self.await_bytes(name, length + terminator.len()).map_err(|_| self.endless(name))?;
        let part = self.part(name, length)?;
        self.take(name, terminator.len()).map(|_| part)
    }

    #[cold]
    fn too_long(&self, name: &str, end: usize, limit: usize) -> Stop {
        self.reader
            .fault(name, format!("the message would have {end} bytes, and `max_size` is {limit}"))
            .into()
    }

    fn endless(&self, name: &str) -> Stop {
        let limit = self.limit.unwrap_or_default();
        self.reader.fault(name, format!("it does not end within `max_size`, which is {limit}")).into()
    }

    #[inline]
    pub fn integer(&mut self, name: &str, integer: Integer) -> Result<i128, Stop> {
        if let Some(order) = integer.order {
            return Ok(integer.value_of(order.read(self.take(name, integer.width)?)));
        }
        let (start, mut bits) = (self.reader.clone(), 0_u128);
        for shift in (0..integer.bits()).step_by(7) {
            let byte = self.take(name, 1)?[0];
            bits |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 && bits <= integer.mask().into() {
                return Ok(integer.value_of(bits as u64));
            }
        }
        Err(start.fault(name, format!("the varint has more than {} bits", integer.bits())).into())
    }
}
