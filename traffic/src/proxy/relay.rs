//! One client's connection, and the proxy's own to the server.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use netconform_protocols::{Message, Side, Start, Wire};
use netconform_transport::{Connection, Ending, Event, Finish, Link, Relayed, TimeScale, spin};
use tokio::time::{Instant, timeout};

use super::{Route, Shared};
use crate::tap::Tap;
use crate::{PORT_FIELD, announced_endpoint, announced_port};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// UDP has no close, and one side of a stream may never finish its own.
const IDLE_LIMIT: Duration = Duration::from_secs(300);
/// While this much waits to be written to one side, the other is not read.
const MAX_BACKLOG: usize = 256 << 10;
/// Only the replies of rules can pile up this far, and then their own side is not read either.
const MAX_OWN_BACKLOG: usize = 32 << 20;
/// Of a split reply that waits for its last part.
const MAX_HOLD: Duration = Duration::from_millis(200);
const MAX_HELD_BYTES: usize = 4 << 20;

const SIDES: [Side; 2] = [Side::Server, Side::Client];

struct Relay {
    shared: Arc<Shared>,
    route: Route,
    id: u64,
    tap: Tap,
    /// Each of these is by side. Rules act on the link to the client, as they would on a mock's.
    links: [Link; 2],
    /// Whether what it sends goes on a message at a time, and not as it comes.
    is_screened: [bool; 2],
    /// The datagrams of a message that is not yet whole.
    held: [Message; 2],
    has_ended: [bool; 2],
}

pub(super) async fn run(shared: Arc<Shared>, route: Route, client: Connection) {
    let opened = shared.with(|state| {
        state.witness.connections += 1;
        let moment = shared.moment(&route.dialect, state.witness.connections);
        state
            .witness
            .opened(moment, &format!("{} to {} {}", client.peer(), route.dialect.endpoint, route.target));
        moment.connection
    });
    let Some(id) = opened else { return };
    let mut client = Link::new(client, &route.dialect, Side::Server, id, TimeScale::REAL);
    let server = match timeout(CONNECT_TIMEOUT, route.target.connect())
        .await
        .unwrap_or_else(|late| Err(late.into()))
    {
        Ok(server) => Link::new(server, &route.dialect, Side::Client, id, TimeScale::REAL),
        Err(error) => {
            let problem = format!("cannot connect to {}: {error}", route.target);
            shared.with(|state| state.witness.problem(shared.moment(&route.dialect, id), &problem));
            return client.abort();
        }
    };
    client.relay_under(shared.rules.clone());
    let ((incoming, outgoing), has_ports) = (client.screens(), announced_endpoint(&route.dialect).is_some());
    let mut relay = Relay {
        tap: Tap::new(&route.dialect, true),
        links: [server, client],
        is_screened: [outgoing || has_ports, incoming || has_ports],
        held: SIDES.map(|_| Message::raw(Vec::new())),
        has_ended: [false; 2],
        shared,
        route,
        id,
    };
    relay.carry().await;
}

impl Drop for Relay {
    fn drop(&mut self) {
        let moment = self.shared.moment(&self.route.dialect, self.id);
        self.shared.with(|state| state.witness.closed(moment, &mut self.tap));
    }
}

impl Relay {
    async fn carry(&mut self) {
        let (mut idle, mut last_heard, mut turn) =
            (Box::pin(tokio::time::sleep(IDLE_LIMIT)), Instant::now(), Side::Client);
        while self.links.iter().any(Link::is_open) {
            let next = poll_fn(|cx| {
                self.links.iter_mut().for_each(|link| link.push_out(cx));
                for from in [turn, turn.peer()] {
                    let backlog = |side: Side| self.links[side as usize].backlog();
                    let may_read = backlog(from.peer()) <= MAX_BACKLOG && backlog(from) <= MAX_OWN_BACKLOG;
                    if let Poll::Ready(relayed) = self.links[from as usize].poll_relayed(cx, may_read) {
                        return Poll::Ready(Some((from, relayed)));
                    }
                }
                if spin(last_heard, cx) { Poll::Pending } else { idle.as_mut().poll(cx).map(|()| None) }
            });
            let Some((from, relayed)) = next.await else {
                for side in SIDES {
                    self.release_held(side).await;
                }
                let may_linger = self.route.dialect.is_udp() || self.has_ended.contains(&true);
                if may_linger && last_heard.elapsed() >= IDLE_LIMIT {
                    return;
                }
                idle.as_mut().reset(Instant::now() + IDLE_LIMIT);
                continue;
            };
            (last_heard, turn) = (Instant::now(), from.peer());
            match relayed {
                Relayed::Bytes(bytes) => self.take(from, bytes).await,
                Relayed::End(ending) => self.end(from, ending).await,
                Relayed::Event(event) => self.notice(from, &event),
            }
            self.note_rules();
            if self.held.iter().any(|held| !held.bytes.is_empty()) {
                idle.as_mut().reset(last_heard + MAX_HOLD);
            }
        }
    }

    fn note_rules(&mut self) {
        if self.links[Side::Client as usize].take_has_fired() {
            self.shared.with(|state| {
                // The exchange that the rule met is counted already, so its client cannot be told from others.
                [Some(self.id), None].into_iter().for_each(|which| state.witness.watch.disturb(which))
            });
        }
    }

    async fn take(&mut self, from: Side, bytes: Vec<u8>) {
        // Bytes that cannot be framed are no message to wait for.
        let (chunk, is_screened) =
            (Message::raw(bytes), self.is_screened[from as usize] && self.tap.wire(from).is_some());
        self.is_screened[from as usize] = is_screened;
        if !is_screened {
            self.pass_bytes(from, &chunk).await;
        }
        let moment = self.shared.moment(&self.route.dialect, self.id);
        let messages = self
            .shared
            .with(|state| state.witness.read(moment, from, &mut self.tap, &chunk.bytes))
            .unwrap_or_default();
        if is_screened && self.route.dialect.is_udp() {
            if self.held[from as usize].bytes.len() > MAX_HELD_BYTES
                || messages.iter().any(|whole| whole.bytes == chunk.bytes)
            {
                self.release_held(from).await;
            }
            let held = &mut self.held[from as usize];
            held.cuts.extend((!held.bytes.is_empty()).then_some(held.bytes.len()));
            held.bytes.extend(&chunk.bytes);
        }
        for message in messages {
            match is_screened {
                true => self.pass_message(from, &message).await,
                false => self.note_passed(from, &message),
            }
        }
        // The server cannot ask for the rest of a request that it has not been given, or be heard to.
        let prompt = self.tap.wire(from).map(|wire| wire.prompt()).filter(|prompt| !prompt.is_empty());
        if let Some(prompt) = prompt.filter(|_| self.is_screened.contains(&true)) {
            self.pass_bytes(from.peer(), &Message::raw(prompt.to_vec())).await;
        }
    }

    async fn release_held(&mut self, from: Side) {
        if !self.held[from as usize].bytes.is_empty() {
            let held = self.take_held(from);
            self.pass_bytes(from, &held).await;
        }
    }

    fn take_held(&mut self, from: Side) -> Message {
        std::mem::replace(&mut self.held[from as usize], Message::raw(Vec::new()))
    }

    /// They go out before anything is made of them, so that judging adds nothing to their way.
    async fn pass_bytes(&mut self, from: Side, bytes: &Message) {
        let link = &mut self.links[from.peer() as usize];
        link.pass_bytes(bytes);
        poll_fn(|cx| {
            link.push_out(cx);
            Poll::Ready(())
        })
        .await;
    }

    async fn pass_message(&mut self, from: Side, message: &Message) {
        let mut message = message.clone();
        if self.route.dialect.is_udp() {
            let held = self.take_held(from);
            (message.bytes, message.cuts) = (held.bytes, held.cuts);
        }
        if from == Side::Server {
            self.note_passed(from, &message);
            let message = self.with_other_port(from, message).await;
            let client = &mut self.links[Side::Client as usize];
            return if message.value.is_null() {
                client.pass_bytes(&message)
            } else {
                client.pass_out(&message)
            };
        }
        for message in self.links[Side::Client as usize].pass_in(&message) {
            let message = self.with_other_port(from, message).await;
            self.note_passed(from, &message);
            self.links[Side::Server as usize].pass_bytes(&message);
        }
    }

    /// Follows a port that the server announces. The client is told the proxy's own, and the server its real one.
    async fn with_other_port(&mut self, from: Side, message: Message) -> Message {
        let dialect = &self.route.dialect;
        let Some((endpoint, port)) = announced_endpoint(dialect).zip(announced_port(&message)) else {
            return message;
        };
        let other = match from {
            Side::Server => self.shared.follow(&self.route, endpoint, port).await,
            Side::Client => self
                .shared
                .with(|state| Some(state.followed.iter().find(|known| known.own == port)?.real))
                .flatten(),
        };
        // Encoding a faulty message anew would mend it.
        let Some(other) = other.filter(|other| *other != port && message.findings.is_empty()) else {
            return message;
        };
        let mut value = dialect.essential(from, &message);
        value[PORT_FIELD] = other.into();
        Wire::new(dialect, from.peer(), Start::Anywhere).encode(&value).unwrap_or(message)
    }

    /// `message` is as the server sent or received it.
    fn note_passed(&mut self, from: Side, message: &Message) {
        (from == Side::Client).then(|| self.tap.ask(message));
        let port = self.route.target.remote.port;
        self.shared.with(|state| {
            state
                .recording
                .as_mut()
                .map(|recording| recording.add(self.id, &self.route.dialect, port, from, message))
        });
    }

    async fn end(&mut self, from: Side, ending: Ending) {
        let is_first = self.has_ended == [false; 2];
        self.has_ended[from as usize] = true;
        if self.is_screened[from as usize] && !self.tap.unread(from).is_empty() {
            let rest = Message::raw(self.tap.unread(from).to_vec());
            self.pass_bytes(from, &rest).await;
        }
        let moment = self.shared.moment(&self.route.dialect, self.id);
        let last = self.shared.with(|state| match ending {
            Ending::PeerClosed => state.witness.ended(moment, from, &mut self.tap),
            Ending::PeerReset => {
                state.witness.reset(moment, from, &self.tap);
                None
            }
            Ending::Refused => {
                state.witness.problem(moment, &format!("nothing listens on {}", self.route.target));
                None
            }
            _ => {
                state.witness.note(moment, &format!("the {from} is gone: {ending}"));
                None
            }
        });
        last.flatten().into_iter().for_each(|last| self.note_passed(from, &last));
        self.shared.with(|state| {
            state.recording.as_mut().filter(|_| is_first).map(|recording| recording.close(self.id, from))
        });
        match ending {
            Ending::PeerClosed if is_first => self.links[from.peer() as usize].finish(Finish::HalfClose),
            Ending::PeerClosed => self.links.iter_mut().for_each(|link| link.finish(Finish::Close)),
            _ => {
                self.links[from as usize].abort();
                self.links[from.peer() as usize].finish(Finish::Reset);
            }
        }
    }

    fn notice(&mut self, link: Side, event: &Event) {
        if let Event::Closed(_) | Event::Halt(_) = event {
            self.has_ended = [true; 2];
            self.links[link as usize].abort();
            return self.links[link.peer() as usize].finish(Finish::Close);
        }
        let moment = self.shared.moment(&self.route.dialect, self.id);
        self.shared.with(|state| match event {
            Event::Sent(_) => state.witness.note(moment, "a rule shapes a message to the client"),
            Event::Lost(_) => state.witness.note(moment, "a rule loses a message to the client"),
            Event::Fault(error) => state.witness.problem(moment, &error.to_string()),
            _ => {}
        });
    }
}
