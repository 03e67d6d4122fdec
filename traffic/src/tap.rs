//! Decodes both directions of one connection, without taking part in it.

use std::collections::VecDeque;
use std::sync::Arc;

use netconform_protocols::{Dialect, Message, Side, Start, Wire};
use serde_json::json;

/// How many places at once are tried as the start of a message.
const MAX_GUESSES: usize = 8;
/// Past this many requests without a response, responses are no longer read with theirs.
const MAX_UNANSWERED: usize = 1024;

pub(crate) struct Tap {
    pub dialect: Arc<Dialect>,
    /// By side.
    readers: [Reader; 2],
    /// HTTP requests that the server's reader has been told of, while it is in step with them.
    unanswered: Option<usize>,
    /// How many bytes were passed over in search of a message's start.
    pub skipped: usize,
}

enum Reader {
    InStep(Box<Wire>),
    /// Each guess starts at one read. The first to come upon a message without a fault is right.
    Searching {
        guesses: VecDeque<Wire>,
        seen: usize,
    },
}

impl Reader {
    const LOST: Self = Self::Searching { guesses: VecDeque::new(), seen: 0 };
}

impl Tap {
    /// `is_from_start` says that the first bytes of a stream are its first.
    pub fn new(dialect: &Arc<Dialect>, is_from_start: bool) -> Self {
        let reader = |side| {
            // Datagrams may have been lost on their way here, and a request is read alike wherever it stands.
            let is_stateless = dialect.is_udp() || (dialect.is_http() && side == Side::Client);
            match is_from_start || dialect.is_udp() {
                true => Reader::InStep(Box::new(Wire::new(
                    dialect,
                    side,
                    if is_stateless { Start::Anywhere } else { Start::Beginning },
                ))),
                false => Reader::LOST,
            }
        };
        let unanswered = (is_from_start && dialect.is_http()).then_some(0);
        Self {
            dialect: dialect.clone(),
            readers: [Side::Server, Side::Client].map(reader),
            unanswered,
            skipped: 0,
        }
    }

    /// The messages that one read or datagram completes. Bytes that cannot be framed are one without a value.
    pub fn feed(&mut self, from: Side, bytes: &[u8]) -> Vec<Arc<Message>> {
        let mut messages = Vec::new();
        match &mut self.readers[from as usize] {
            Reader::InStep(wire) if self.dialect.is_udp() => {
                return Vec::from_iter(wire.next_datagram(bytes.to_vec()).unwrap_or_else(Some).map(Arc::new));
            }
            Reader::InStep(wire) => wire.buffer_mut().extend_from_slice(bytes),
            Reader::Searching { .. } => messages.extend(self.search(from, bytes).map(Arc::new)),
        }
        while let Reader::InStep(wire) = &mut self.readers[from as usize] {
            let message = match wire.next_message() {
                Ok(None) => break,
                Ok(Some(message)) => self.pair(from, message),
                Err(junk) => {
                    self.lose_place(from);
                    junk
                }
            };
            messages.push(Arc::new(message));
        }
        messages
    }

    fn search(&mut self, from: Side, bytes: &[u8]) -> Option<Message> {
        let Reader::Searching { guesses, seen } = &mut self.readers[from as usize] else { return None };
        *seen += bytes.len();
        if guesses.len() == MAX_GUESSES {
            // The oldest is kept, since a long message takes many reads.
            guesses.remove(1);
        }
        guesses.push_back(Wire::new(&self.dialect, from, Start::Anywhere));
        for _ in 0..guesses.len() {
            let mut wire = guesses.pop_front()?;
            wire.buffer_mut().extend_from_slice(bytes);
            loop {
                match wire.next_message() {
                    Ok(Some(message)) if message.findings.is_empty() => {
                        self.skipped += *seen - message.bytes.len() - wire.unread().len();
                        self.readers[from as usize] = Reader::InStep(Box::new(wire));
                        return Some(message);
                    }
                    Ok(Some(_)) => {}
                    Ok(None) => break guesses.push_back(wire),
                    Err(_) => break,
                }
            }
        }
        None
    }

    /// Tells the reader of responses what was asked.
    fn pair(&mut self, from: Side, message: Message) -> Message {
        let (Some(count), Reader::InStep(responses)) =
            (self.unanswered, &mut self.readers[Side::Server as usize])
        else {
            return message;
        };
        let request = || json!({"method": message.value["method"], "path": message.value["path"]});
        match from {
            Side::Server => self.unanswered = Some(count.saturating_sub(1)),
            Side::Client if count < MAX_UNANSWERED && responses.bytes(&request()).is_ok() => {
                self.unanswered = Some(count + 1)
            }
            Side::Client => self.lose_place(Side::Server),
        }
        message
    }

    /// Some of a stream is missing here.
    pub fn lose_place(&mut self, from: Side) {
        self.skipped += self.unread(from).len();
        if let Reader::Searching { seen, .. } =
            std::mem::replace(&mut self.readers[from as usize], Reader::LOST)
        {
            self.skipped += seen;
        }
        if self.unanswered.take().is_some() && from == Side::Client {
            // A response is now read without its request, which may be the one that is missing.
            let mut fresh = Wire::new(&self.dialect, Side::Server, Start::Anywhere);
            fresh.buffer_mut().extend_from_slice(self.unread(Side::Server));
            self.readers[Side::Server as usize] = Reader::InStep(Box::new(fresh));
        }
    }

    /// The start of a message.
    pub fn unread(&self, from: Side) -> &[u8] {
        match &self.readers[from as usize] {
            Reader::InStep(wire) => wire.unread(),
            Reader::Searching { .. } => &[],
        }
    }

    /// About how much memory it holds.
    pub fn weight(&self) -> usize {
        let weight = |reader: &Reader| match reader {
            Reader::InStep(wire) => wire.unread().len(),
            Reader::Searching { guesses, .. } => guesses.iter().map(|wire| wire.unread().len()).sum(),
        };
        self.readers.iter().map(weight).sum()
    }

    /// `from` has closed: the message that this ends, or else the bytes that are left, with what they lack.
    pub fn end(&mut self, from: Side) -> Option<Arc<Message>> {
        let Reader::InStep(wire) = &mut self.readers[from as usize] else { return None };
        let findings = vec![(!wire.unread().is_empty()).then(|| wire.unfinished())?];
        let last = wire
            .last_message()
            .unwrap_or_else(|| Message { findings, ..Message::raw(wire.buffer_mut().split().to_vec()) });
        Some(Arc::new(last))
    }
}
