//! Moving a link's bytes: reading, writing, and the timers between.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use netconform_protocols::Message;

use super::{Ending, Event, Link};
use crate::Finish;
use crate::net::Carrier;
use crate::rules::Happening;

const READ_CHUNK: usize = 16 << 10;
const SMALL_READ: usize = 2 << 10;
/// Past this much unwritten, a mock stops reading from the peer that causes it.
const THROTTLE_BYTES: usize = 256 << 10;
/// Past this much unwritten or unread, the connection is reset.
const MAX_BUFFERED_BYTES: usize = 64 << 20;

impl Link {
    /// Writes, runs timers and reads until something happens. Without `decode`, what is read stays unread.
    pub fn poll_event(&mut self, cx: &mut Context<'_>, decode: bool) -> Poll<Event> {
        loop {
            if let Some(event) = self.events.pop_front() {
                return Poll::Ready(event);
            }
            self.deferred.take().into_iter().for_each(|finish| self.outbox.finish(finish));
            if self.stalled || self.connection.is_none() {
                return Poll::Pending;
            }
            if self.backlog().max(self.wire.unread().len()) > MAX_BUFFERED_BYTES {
                self.abort();
                return Poll::Ready(Event::Closed(Ending::Overflow));
            }
            // Decoding before writing lets the replies to one read share a write.
            let progressed = (decode && !self.is_choked() && self.decode_one())
                || self.poll_delayed(cx)
                || self.poll_write(cx)
                || self.poll_repeats(cx)
                || (!self.is_choked() && self.poll_read(cx))
                || (decode && !self.is_choked() && self.handle_ending())
                || self.poll_impatience(cx);
            if !progressed {
                return Poll::Pending;
            }
        }
    }

    fn is_choked(&self) -> bool {
        self.is_mock && self.backlog() > THROTTLE_BYTES
    }

    /// Whether much is waiting, and not for want of a try to write it.
    pub(crate) fn is_blocked(&self) -> bool {
        self.is_choked() && (self.stalled || self.outbox.is_held_up() || !self.delayed.is_empty())
    }

    /// About how much memory waits to be written.
    pub fn backlog(&self) -> usize {
        self.outbox.backlog() + self.delayed.backlog()
    }

    pub(super) fn poll_delayed(&mut self, cx: &mut Context<'_>) -> bool {
        let Some(datagram) = self.delayed.poll_due(cx) else { return false };
        self.transmit(&datagram);
        true
    }

    pub(super) fn poll_write(&mut self, cx: &mut Context<'_>) -> bool {
        let was_choked = self.is_choked();
        let Some(connection) = self.connection.as_mut().filter(|_| !self.outbox.is_empty()) else {
            return false;
        };
        let written = match &mut connection.carrier {
            Carrier::Stream(stream) => self.outbox.poll_write(cx, stream),
            // Only a `Finish` waits here, for the last datagram.
            Carrier::Datagrams(_) if self.delayed.is_empty() => {
                self.outbox.poll_write(cx, &mut tokio::io::sink())
            }
            Carrier::Datagrams(_) => Poll::Pending,
        };
        match written {
            Poll::Pending => return was_choked && !self.is_choked(),
            Poll::Ready(Ok(None | Some(Finish::HalfClose))) => {}
            Poll::Ready(Ok(Some(Finish::Stall))) => self.stalled = true,
            Poll::Ready(Ok(Some(halt @ (Finish::Hang | Finish::Crash)))) => {
                self.events.push_back(Event::Halt(halt))
            }
            Poll::Ready(Ok(Some(finish @ (Finish::Close | Finish::Reset)))) => {
                if finish == Finish::Reset {
                    self.abort();
                }
                self.connection = None;
                self.events.push_back(Event::Closed(Ending::WeClosed));
            }
            Poll::Ready(Err(_)) => {
                self.outbox.discard_bytes();
                self.write_failed = true;
                // Until the end of the stream is handled, reading will tell.
                if self.ending_handled {
                    self.connection = None;
                    self.events.push_back(Event::Closed(Ending::PeerReset));
                }
            }
        }
        true
    }

    pub(super) fn poll_repeats(&mut self, cx: &mut Context<'_>) -> bool {
        let Some(mut firing) = self.rules.poll_due(cx) else { return false };
        self.reply(&mut firing);
        true
    }

    fn poll_impatience(&mut self, cx: &mut Context<'_>) -> bool {
        if self.is_choked()
            || self.impatience.as_mut().is_none_or(|timer| timer.as_mut().poll(cx).is_pending())
        {
            return false;
        }
        self.impatience = None;
        match self.wire.last_message() {
            Some(message) => self.receive(message),
            None => self.events.push_back(Event::Stalled(self.wire.unfinished())),
        }
        true
    }

    pub(super) fn poll_read(&mut self, cx: &mut Context<'_>) -> bool {
        let Some(connection) = self.connection.as_mut().filter(|_| self.ending.is_none()) else {
            return false;
        };
        let stream = match &mut connection.carrier {
            Carrier::Stream(stream) => stream,
            Carrier::Datagrams(datagrams) => {
                match datagrams.poll_next(cx) {
                    Poll::Pending => return false,
                    Poll::Ready(Ok(datagram)) => self.decode_datagram(datagram),
                    Poll::Ready(Err(ending)) => self.ending = Some(ending),
                }
                return true;
            }
        };
        let buffer = self.wire.buffer_mut();
        // A mock has many connections, most of which carry only small messages.
        buffer.reserve(if self.is_mock && !self.filled_buffer { SMALL_READ } else { READ_CHUNK });
        match tokio_util::io::poll_read_buf(Pin::new(stream), cx, buffer) {
            Poll::Pending => return false,
            Poll::Ready(Ok(0)) => self.ending = Some(Ending::PeerClosed),
            Poll::Ready(Ok(_)) => {
                (self.messages_in_read, self.filled_buffer) = (Some(0), buffer.len() == buffer.capacity())
            }
            Poll::Ready(Err(_)) => self.ending = Some(Ending::PeerReset),
        }
        true
    }

    fn decode_one(&mut self) -> bool {
        match self.wire.next_message() {
            Ok(Some(message)) => {
                self.impatience = None;
                self.messages_in_read = self.messages_in_read.map(|count| count + 1);
                if self.messages_in_read <= Some(1) || self.happen(Happening::Joined) {
                    self.receive(message);
                }
            }
            Ok(None) if self.messages_in_read.take().is_some() && !self.wire.unread().is_empty() => {
                self.happen(Happening::Fragment);
                if let prompt @ [_, ..] = self.wire.prompt() {
                    self.outbox.write(prompt, None);
                }
                if self.is_mock && self.impatience.is_none() {
                    self.impatience =
                        self.wire.patience().map(|patience| Box::pin(tokio::time::sleep(patience)));
                }
            }
            Ok(None) => return false,
            Err(bytes) => self.receive_junk(bytes),
        }
        true
    }

    fn decode_datagram(&mut self, datagram: Vec<u8>) {
        self.allowance.iter_mut().for_each(|allowance| allowance.earn(datagram.len()));
        match self.wire.next_datagram(datagram) {
            Ok(Some(message)) => self.receive(message),
            Ok(None) => {}
            Err(bytes) => self.receive_junk(bytes),
        }
    }

    fn receive_junk(&mut self, bytes: Message) {
        self.impatience = None;
        let passed_on = self.happen(Happening::Junk);
        self.events.push_back(Event::Junk { bytes: Arc::new(bytes), passed_on });
    }

    fn handle_ending(&mut self) -> bool {
        let Some(ending) = self.ending.filter(|_| !self.ending_handled) else { return false };
        if let Some(rest) = self.wire.last_message() {
            self.receive(rest);
            return true;
        }
        self.ending_handled = true;
        if self.happen(Happening::End) {
            self.events.push_back(Event::Closed(ending));
        }
        true
    }
}
