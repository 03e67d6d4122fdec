//! One direction of a TCP connection: segments in any order in, bytes in order out.

use std::collections::BTreeMap;

/// Past this much that waits for an earlier segment, the capture is taken to lack that one.
const MAX_WAITING_BYTES: usize = 4 << 20;
/// What a waiting segment counts beside its bytes.
const OVERHEAD: usize = 64;

pub(super) enum Piece<'a> {
    Bytes(&'a [u8]),
    /// That many were sent, and are not in the capture.
    Gap(u64),
    End,
}

#[derive(Default)]
pub(super) struct Stream {
    /// The sequence number of the next byte, without its wrap. `None` before the first segment.
    next: Option<u64>,
    /// By sequence number, each with how much of it was not captured.
    waiting: BTreeMap<u64, (Vec<u8>, usize)>,
    pub waiting_bytes: usize,
    /// The peer has had all before this, so what is missing there will not be sent again.
    acknowledged: u64,
    fin: Option<u64>,
    pub has_ended: bool,
}

impl Stream {
    /// The number with these low bits that is nearest to the next byte's.
    fn unwrapped(&mut self, sequence: u32) -> u64 {
        let next = *self.next.get_or_insert((1 << 32) + u64::from(sequence));
        next.saturating_add_signed((sequence.wrapping_sub(next as u32) as i32).into())
    }

    pub fn has_begun(&self) -> bool {
        self.next.is_some()
    }

    pub fn acknowledge(&mut self, number: u32) {
        if self.next.is_some() {
            self.acknowledged = self.acknowledged.max(self.unwrapped(number));
        }
    }

    /// `sequence` is that of the first byte of `bytes`, which `missing` more followed.
    pub fn add(
        &mut self,
        sequence: u32,
        bytes: &[u8],
        missing: usize,
        is_last: bool,
        take: &mut impl FnMut(Piece<'_>),
    ) {
        let start = self.unwrapped(sequence);
        self.fin = self.fin.or(is_last.then_some(start + (bytes.len() + missing) as u64));
        if Some(start) <= self.next {
            self.deliver(start, bytes, missing, take);
        } else if self.waiting.get(&start).map_or(0, |(known, missing)| known.len() + missing)
            < bytes.len() + missing
        {
            self.waiting_bytes += bytes.len() + OVERHEAD;
            self.waiting_bytes -= self
                .waiting
                .insert(start, (bytes.to_vec(), missing))
                .map_or(0, |(shorter, _)| shorter.len() + OVERHEAD);
        }
        self.advance(false, take);
    }

    /// Hands on what no longer has to wait. With `is_over`, nothing more will come.
    pub fn advance(&mut self, is_over: bool, take: &mut impl FnMut(Piece<'_>)) {
        let is_due = |stream: &Self, start: u64| {
            is_over
                || Some(start) <= stream.next
                || start <= stream.acknowledged
                || stream.waiting_bytes > MAX_WAITING_BYTES
        };
        while self.waiting.first_key_value().is_some_and(|(start, _)| is_due(self, *start))
            && let Some((start, (bytes, missing))) = self.waiting.pop_first()
        {
            self.waiting_bytes -= bytes.len() + OVERHEAD;
            self.deliver(start, &bytes, missing, take);
        }
        if let Some(fin) = self.fin.filter(|fin| !self.has_ended && is_due(self, *fin)) {
            self.deliver(fin, &[], 0, take);
            self.has_ended = true;
            take(Piece::End);
        }
    }

    fn deliver(&mut self, start: u64, bytes: &[u8], missing: usize, take: &mut impl FnMut(Piece<'_>)) {
        let (Some(next), false) = (&mut self.next, self.has_ended) else { return };
        let mut skip_to = |next: &mut u64, place: u64, bytes: &[u8]| {
            (place > *next).then(|| take(Piece::Gap(place - *next)));
            let new = bytes.get(next.saturating_sub(place) as usize..).unwrap_or_default();
            (!new.is_empty()).then(|| take(Piece::Bytes(new)));
            *next = (*next).max(place + bytes.len() as u64);
        };
        skip_to(next, start, bytes);
        skip_to(next, start + (bytes.len() + missing) as u64, &[]);
    }
}
