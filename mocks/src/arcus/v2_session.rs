//! What game and agent share in v2: the handshake, health frames, timeouts, and closing on bad input.

use std::time::Duration;

use netconform_protocols::{Message, Settings, Side};
use netconform_transport::{Action, ConnectionId, Input};
use serde::Deserialize;
use serde_json::json;

use super::game::{Metadata, SoftStop};

/// The requirement that covers a frame's direction, keys and types.
const SHAPE: &str = "ARCUS-21";

/// A frame, as far as a mock acts on it.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Frame {
    SoftStop {
        payload: SoftStop,
    },
    Metadata {
        payload: Metadata,
    },
    Allocated,
    #[serde(other)]
    Other,
}

pub enum Change {
    Ready,
    Frame(Frame),
    Lost,
}

/// The one connection that a side has at a time.
pub struct Session {
    side: Side,
    health_interval: Duration,
    silence_limit: Duration,
    handshake_limit: Duration,
    peer: Option<Peer>,
}

struct Peer {
    id: ConnectionId,
    drop_at: Duration,
    /// `None` until the handshake is done.
    next_health: Option<Duration>,
}

impl Session {
    pub fn new(side: Side, settings: &Settings) -> Self {
        Self {
            side,
            health_interval: settings.duration("health_interval"),
            silence_limit: settings.duration("silence_limit"),
            handshake_limit: settings.duration("handshake_limit"),
            peer: None,
        }
    }

    pub fn reconfigure(&mut self, settings: &Settings, now: Duration) {
        *self = Self { peer: self.peer.take(), ..Self::new(self.side, settings) };
        let next_health = self.peer.iter_mut().flat_map(|peer| &mut peer.next_health);
        next_health.for_each(|due| *due = (now + self.health_interval).min(*due));
    }

    /// The connection, once its handshake is done.
    pub fn ready(&self) -> Option<ConnectionId> {
        self.peer.as_ref().filter(|peer| peer.next_health.is_some()).map(|peer| peer.id)
    }

    pub fn deadline(&self) -> Option<Duration> {
        self.peer
            .as_ref()
            .map(|peer| peer.next_health.map_or(peer.drop_at, |health| health.min(peer.drop_at)))
    }

    pub fn handle(&mut self, input: &Input<'_>, now: Duration, actions: &mut Vec<Action>) -> Option<Change> {
        let current = self.peer.as_ref().map(|peer| peer.id);
        let outcome = match *input {
            Input::Opened(id, _) => {
                actions.extend(current.map(|old| Action::Close(old, "a new connection replaces it")));
                actions
                    .extend((self.side == Side::Server).then(|| Action::Send(id, json!({"type": "hello"}))));
                self.peer = Some(Peer { id, drop_at: now + self.handshake_limit, next_health: None });
                Ok(None)
            }
            Input::Message(id, message) if current == Some(id) => self.receive(message, now, actions),
            Input::Junk(id, _) if current == Some(id) => Err("the frame cannot be read"),
            Input::Closed(id) if current == Some(id) => return self.peer.take().map(|_| Change::Lost),
            Input::Timer => self.tick(now, actions).map(|()| None),
            _ => Ok(None),
        };
        outcome.unwrap_or_else(|reason| {
            actions.extend(self.peer.take().map(|peer| Action::Close(peer.id, reason)));
            Some(Change::Lost)
        })
    }

    fn tick(&mut self, now: Duration, actions: &mut Vec<Action>) -> Result<(), &'static str> {
        let Some(peer) = &mut self.peer else { return Ok(()) };
        if now >= peer.drop_at {
            let (requirement, detail) = match (peer.next_health, self.side) {
                (Some(_), _) => ("ARCUS-24", "the peer has been silent too long"),
                (None, Side::Server) => ("ARCUS-14", "no hello reply came in time"),
                (None, Side::Client) => ("ARCUS-13", "no hello came in time"),
            };
            actions.push(Action::Complain { connection: peer.id, requirement, detail });
            return Err("its time is up");
        }
        if peer.next_health.is_some_and(|due| now >= due) {
            peer.next_health = Some(now + self.health_interval);
            actions.push(Action::Send(peer.id, json!({"type": "health"})));
        }
        Ok(())
    }

    fn receive(
        &mut self,
        message: &Message,
        now: Duration,
        actions: &mut Vec<Action>,
    ) -> Result<Option<Change>, &'static str> {
        let Some(peer) = &mut self.peer else { return Ok(None) };
        peer.drop_at = now + self.silence_limit;
        if peer.next_health.is_some() {
            return Ok(read_frame(message)?.map(Change::Frame));
        }
        if !message.findings.is_empty() {
            return Err("the handshake is wrong");
        }
        actions.extend(
            (self.side == Side::Client).then(|| Action::Send(peer.id, json!({"type": "hello_reply"}))),
        );
        peer.next_health = Some(now + self.health_interval);
        Ok(Some(Change::Ready))
    }
}

/// The frame, nothing if it is to be ignored, or the reason to close.
fn read_frame(message: &Message) -> Result<Option<Frame>, &'static str> {
    message.kind().ok_or("the opcode is not defined")?;
    message.value.get("payload").ok_or("the payload is not JSON")?;
    if message.value["flags"] != 0 {
        return Err("the flags are not 0");
    }
    match message.findings.iter().find(|finding| finding.requirement == SHAPE) {
        Some(wrong_direction) if wrong_direction.path == "opcode" => Ok(None),
        Some(_) => Err("the payload does not fit the opcode"),
        None => {
            Frame::deserialize(&message.value).map(Some).map_err(|_| "the payload does not fit the opcode")
        }
    }
}
