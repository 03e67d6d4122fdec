//! Decodes both directions of one connection, without taking part in it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Message, Side, Start, Wire};
use serde_json::json;

/// How many places at once are tried as the start of a message.
const MAX_GUESSES: usize = 8;
/// Past this many requests without a response, responses are no longer read with theirs.
const MAX_UNANSWERED: usize = 1024;
const SWITCHING_PROTOCOLS: u16 = 101;

pub(crate) struct Tap {
    pub dialect: Arc<Dialect>,
    /// By side.
    readers: [Reader; 2],
    /// HTTP requests that the server's reader has been told of, while it is in step with them.
    unanswered: Option<usize>,
    /// By side, how many bytes were passed over.
    pub skipped: [usize; 2],
    /// By side, when it last sent something.
    pub heard: [Duration; 2],
    /// When the first side left.
    pub left: Option<Duration>,
    /// Whether the client's next message is its first.
    pub is_opening: bool,
}

enum Reader {
    InStep(Box<Wire>),
    /// Each guess starts at one read, and comes with whether its last message ended with one.
    Searching {
        guesses: VecDeque<(Wire, bool)>,
        seen: usize,
    },
    /// The connection now carries another protocol.
    Over,
}

impl Reader {
    const LOST: Self = Self::Searching { guesses: VecDeque::new(), seen: 0 };

    fn at(dialect: &Arc<Dialect>, side: Side, start: Start) -> Self {
        Self::InStep(Box::new(Wire::new(dialect, side, start)))
    }
}

impl Tap {
    /// `is_from_start` says that the first bytes of a stream are its first.
    pub fn new(dialect: &Arc<Dialect>, is_from_start: bool) -> Self {
        let reader = |side| match (is_from_start, side) {
            // Datagrams may have been lost on their way here, and a request is read alike wherever it stands.
            _ if dialect.is_udp() => Reader::at(dialect, side, Start::Anywhere),
            (true, Side::Client) if dialect.is_http() => Reader::at(dialect, side, Start::Anywhere),
            (true, _) => Reader::at(dialect, side, Start::Beginning),
            (false, _) => Reader::LOST,
        };
        Self {
            dialect: dialect.clone(),
            readers: [Side::Server, Side::Client].map(reader),
            unanswered: (is_from_start && dialect.is_http()).then_some(0),
            skipped: [0; 2],
            heard: [Duration::ZERO; 2],
            left: None,
            is_opening: true,
        }
    }

    /// The messages that one read or datagram completes. Bytes that cannot be framed are one without a value,
    /// and also without findings if that is for a limit of ours.
    pub fn feed(&mut self, from: Side, bytes: &[u8]) -> Vec<Arc<Message>> {
        let mut messages = Vec::new();
        match &mut self.readers[from as usize] {
            Reader::InStep(wire) if self.dialect.is_udp() => {
                return Vec::from_iter(wire.next_datagram(bytes.to_vec()).unwrap_or_else(Some).map(Arc::new));
            }
            Reader::InStep(wire) => wire.buffer_mut().extend_from_slice(bytes),
            Reader::Searching { .. } => messages.extend(self.search(from, bytes).map(Arc::new)),
            Reader::Over => self.skipped[from as usize] += bytes.len(),
        }
        while let Reader::InStep(wire) = &mut self.readers[from as usize] {
            match wire.next_message() {
                Ok(None) => break,
                Ok(Some(response)) if self.dialect.is_http() && from == Side::Server => {
                    self.unanswered = self.unanswered.map(|count| count.saturating_sub(1));
                    let (is_last, rest) = (response.value["status"] == SWITCHING_PROTOCOLS, wire.unread());
                    messages.push(Arc::new(response));
                    messages
                        .extend((is_last && !rest.is_empty()).then(|| Arc::new(Message::raw(rest.to_vec()))));
                    is_last.then(|| self.readers = [Reader::Over, Reader::Over]);
                }
                Ok(Some(message)) => messages.push(Arc::new(message)),
                Err(mut junk) => {
                    junk.findings
                        .retain(|fault| !(self.dialect.is_http() && fault.detail.contains("over the limit")));
                    self.skipped[from as usize] +=
                        if junk.findings.is_empty() { junk.bytes.len() } else { 0 };
                    self.lose_place(from);
                    messages.push(Arc::new(junk));
                }
            }
        }
        messages
    }

    /// A guess is right once it finds a message without a fault, or two in a row that each end with a read.
    fn search(&mut self, from: Side, bytes: &[u8]) -> Option<Message> {
        let Reader::Searching { guesses, seen } = &mut self.readers[from as usize] else { return None };
        *seen += bytes.len();
        if guesses.len() == MAX_GUESSES {
            // The oldest is kept, since a long message takes many reads.
            guesses.remove(1);
        }
        guesses.push_back((Wire::new(&self.dialect, from, Start::Anywhere), false));
        for _ in 0..guesses.len() {
            let (mut wire, mut was_aligned) = guesses.pop_front()?;
            wire.buffer_mut().extend_from_slice(bytes);
            loop {
                match wire.next_message() {
                    Ok(Some(message))
                        if message.findings.is_empty() || (was_aligned && wire.unread().is_empty()) =>
                    {
                        self.skipped[from as usize] += *seen - message.bytes.len() - wire.unread().len();
                        self.readers[from as usize] = Reader::InStep(Box::new(wire));
                        return Some(message);
                    }
                    Ok(Some(_)) => was_aligned = wire.unread().is_empty(),
                    Ok(None) => break guesses.push_back((wire, was_aligned)),
                    Err(_) => break,
                }
            }
        }
        None
    }

    /// Tells the reader of HTTP responses of a request that has reached the server.
    pub fn ask(&mut self, request: &Message) {
        if !self.dialect.is_http() || request.value.is_null() || matches!(self.readers[0], Reader::Over) {
            return;
        }
        // Clients hardly ever pipeline, so a new request is a place to get back in step.
        if self.unanswered.is_none() && self.unread(Side::Server).is_empty() {
            self.lose_place(Side::Server);
            (self.readers[0], self.unanswered) =
                (Reader::at(&self.dialect, Side::Server, Start::Beginning), Some(0));
        }
        let (Some(count), Reader::InStep(responses)) =
            (self.unanswered, &mut self.readers[Side::Server as usize])
        else {
            return;
        };
        let path = request.value["path"].as_str().filter(|path| path.starts_with('/')).unwrap_or("/");
        match count < MAX_UNANSWERED
            && responses.bytes(&json!({"method": request.value["method"], "path": path})).is_ok()
        {
            true => self.unanswered = Some(count + 1),
            false => self.lose_place(Side::Server),
        }
    }

    /// Some of a stream is missing here.
    pub fn lose_place(&mut self, from: Side) {
        let reader = &mut self.readers[from as usize];
        self.skipped[from as usize] += match reader {
            Reader::InStep(wire) => wire.unread().len(),
            Reader::Searching { seen, .. } => *seen,
            Reader::Over => return,
        };
        *reader = Reader::LOST;
        if self.unanswered.take().is_some() && from == Side::Client {
            // A response is now read without its request, which may be the one that is missing.
            let mut fresh = Wire::new(&self.dialect, Side::Server, Start::Anywhere);
            fresh.buffer_mut().extend_from_slice(self.unread(Side::Server));
            self.readers[Side::Server as usize] = Reader::InStep(Box::new(fresh));
        }
    }

    /// `None` while it is not known where messages start.
    pub fn wire(&self, from: Side) -> Option<&Wire> {
        if let Reader::InStep(wire) = &self.readers[from as usize] { Some(wire) } else { None }
    }

    /// The start of a message.
    pub fn unread(&self, from: Side) -> &[u8] {
        self.wire(from).map_or(&[], Wire::unread)
    }

    /// About how much memory it holds.
    pub fn weight(&self) -> usize {
        let weight = |reader: &Reader| match reader {
            Reader::InStep(wire) => wire.unread().len(),
            Reader::Searching { guesses, .. } => guesses.iter().map(|(wire, _)| wire.unread().len()).sum(),
            Reader::Over => 0,
        };
        self.readers.iter().map(weight).sum()
    }

    /// `from` has closed: the message that this ends, or else the bytes that are left, with what they lack.
    pub fn end(&mut self, from: Side) -> Option<Arc<Message>> {
        let Reader::InStep(wire) = &mut self.readers[from as usize] else { return None };
        let findings = vec![(!wire.unread().is_empty()).then(|| wire.unfinished())?];
        let rest = |wire: &mut Wire| Message { findings, ..Message::raw(wire.buffer_mut().split().to_vec()) };
        Some(Arc::new(wire.last_message().unwrap_or_else(|| rest(wire))))
    }
}
