//! One game with its seats, and the UDP endpoints that hold them.

use std::net::IpAddr;
use std::time::Duration;

use netconform_protocols::Message;
use netconform_transport::{Action, ConnectionId, Prepared};
use serde_json::{Value, json};

use super::game::{Change, Game, HEIGHT, Move, TICKS_A_SECOND, Title, WIDTH};
use super::wording::Wording;

/// How long a seat that no lobby connection holds outlasts its endpoint's last datagram.
const GUEST_PATIENCE: Duration = Duration::from_secs(60);

pub struct Instance {
    pub game: Game,
    pub seats: Vec<Seat>,
    /// In `documented`, it keeps an instance that nobody has joined yet.
    pub creator: Option<ConnectionId>,
    last_player: u64,
}

pub struct Seat {
    pub player: Value,
    /// The lobby connection that took it.
    pub owner: Option<ConnectionId>,
    host: IpAddr,
    pub endpoint: Option<ConnectionId>,
    ship: Option<u64>,
    /// Several seats of one host were open when its endpoint came, so it may be another's.
    is_guessed: bool,
    last_heard: Duration,
}

/// A UDP peer, and when it spoke.
#[derive(Clone, Copy)]
pub struct Speaker {
    pub id: ConnectionId,
    pub host: IpAddr,
    pub now: Duration,
    /// It has held a seat and left, so its late datagrams are no new player's.
    pub has_left: bool,
}

impl Instance {
    pub fn new(title: Title, creator: Option<ConnectionId>) -> Self {
        Self { game: Game::new(title), seats: Vec::new(), creator, last_player: 0 }
    }

    /// Seats `player`, or the next number, if there is room.
    pub fn seat(
        &mut self,
        player: Option<&Value>,
        owner: Option<ConnectionId>,
        host: IpAddr,
    ) -> Option<Value> {
        if self.seats.len() == self.game.title.seats()
            || self.seats.iter().any(|seat| Some(&seat.player) == player)
        {
            return None;
        }
        self.last_player += 1;
        let player = player.cloned().unwrap_or(self.last_player.into());
        self.seats.push(Seat {
            player: player.clone(),
            owner,
            host,
            endpoint: None,
            ship: None,
            is_guessed: false,
            last_heard: Duration::ZERO,
        });
        Some(player)
    }

    pub fn unseat(&mut self, mut leaves: impl FnMut(&Seat) -> bool) {
        self.seats
            .extract_if(.., |seat| leaves(seat))
            .filter_map(|seat| seat.ship)
            .for_each(|ship| self.game.remove(ship));
    }

    pub fn is_abandoned(&self) -> bool {
        self.seats.is_empty() && self.creator.is_none()
    }

    /// The seat that a valid datagram speaks from, which its first may claim.
    fn seat_of(
        &mut self,
        speaker: Speaker,
        message: &Message,
        wording: &Wording,
        actions: &mut Vec<Action>,
    ) -> Option<usize> {
        if let Some(held) = self.seats.iter().position(|seat| seat.endpoint == Some(speaker.id)) {
            return Some(held);
        }
        let is_open = |seat: &Seat| seat.endpoint.is_none() && seat.host == speaker.host;
        let claimed = if wording.is_documented {
            let is_named =
                |seat: &Seat| message.kind() == Some("ready") && seat.player == message.value["player"];
            self.seats.iter().position(|seat| is_open(seat) && is_named(seat))?
        } else {
            let open = self.seats.iter().filter(|seat| is_open(seat)).count();
            self.seats
                .iter_mut()
                .filter(|seat| open > 1 && is_open(seat))
                .for_each(|seat| seat.is_guessed = true);
            if open == 0 && (speaker.has_left || self.seat(None, None, speaker.host).is_none()) {
                return None;
            }
            self.seats.iter().position(is_open)?
        };
        self.seats[claimed].endpoint = Some(speaker.id);
        // A lobby connection from the same host has shown that the address is not forged.
        actions.extend(self.seats[claimed].owner.map(|_| Action::Trust(speaker.id)));
        if !wording.is_documented {
            actions.push(Action::Send(
                speaker.id,
                json!({"type": "greeting", "title": "R-Type", "width": WIDTH, "height": HEIGHT}),
            ));
        }
        Some(claimed)
    }

    /// Says whether the speaker holds a seat.
    pub fn hear(
        &mut self,
        speaker: Speaker,
        message: &Message,
        wording: &Wording,
        actions: &mut Vec<Action>,
    ) -> bool {
        let Some(seat) = self.seat_of(speaker, message, wording, actions) else { return false };
        self.seats[seat].last_heard = speaker.now;
        let (kind, value) = (message.kind().unwrap_or_default(), &message.value);
        let send = |message| Action::Send(speaker.id, message);
        match kind {
            "ready" => {
                actions.extend(wording.is_documented.then(|| send(json!({"type": "start"}))));
                for entity in self.game.scene() {
                    let changes =
                        [Change::Created].into_iter().chain(entity.faces_left.then_some(Change::Flipped));
                    actions.extend(
                        changes.filter_map(|change| wording.of(&self.game, change, entity)).map(send),
                    );
                }
                self.seats[seat].ship.get_or_insert_with(|| self.game.add_player());
            }
            "check" => {
                actions.extend(self.game.scene().map(|entity| send(wording.creation(&self.game, entity))))
            }
            "ping" if wording.is_documented => actions.push(send(json!({"type": "pong"}))),
            "dead" => value["id"].as_u64().into_iter().for_each(|id| self.game.end_sound(id)),
            "quit" => self.unseat(|seat| seat.endpoint == Some(speaker.id)),
            "key" => {
                self.steer(seat, &value["player"], value["key"].as_str().filter(|_| wording.is_documented))
            }
            _ => self.steer(seat, &value["player"], Some(kind)),
        }
        true
    }

    fn steer(&mut self, mut seat: usize, player: &Value, key: Option<&str>) {
        let input = match key {
            Some("left") => Move::Step(-1, 0),
            Some("right") => Move::Step(1, 0),
            Some("up") => Move::Step(0, -1),
            Some("down") => Move::Step(0, 1),
            Some("space") => Move::Shoot,
            Some("flip") => Move::Flip,
            _ => return,
        };
        // A datagram names no seat until its first input, which settles a guess.
        let own = &self.seats[seat];
        let meant = self.seats.iter().position(|other| {
            own.is_guessed && other.is_guessed && other.host == own.host && other.player == *player
        });
        if let Some(meant) = meant {
            if let Ok([own, other]) = self.seats.get_disjoint_mut([seat, meant]) {
                std::mem::swap(&mut own.endpoint, &mut other.endpoint);
                std::mem::swap(&mut own.ship, &mut other.ship);
            }
            (self.seats[meant].is_guessed, seat) = (false, meant);
        }
        if let Some(ship) = self.seats[seat].ship.filter(|_| self.seats[seat].player == *player) {
            self.game.apply(ship, input);
        }
    }

    pub fn tick(&mut self, now: Duration, wording: &Wording, actions: &mut Vec<Action>) {
        self.unseat(|seat| seat.owner.is_none() && now > seat.last_heard + GUEST_PATIENCE);
        self.game.advance();
        self.broadcast(wording, actions);
        if !wording.is_documented && self.game.tick.is_multiple_of(u64::from(TICKS_A_SECOND) / 2) {
            self.tell_all(json!({"type": "count", "entities": self.game.scene().count()}), actions);
        }
    }

    pub fn broadcast(&mut self, wording: &Wording, actions: &mut Vec<Action>) {
        for (change, entity) in std::mem::take(&mut self.game.changes) {
            wording
                .of(&self.game, change, &entity)
                .into_iter()
                .for_each(|message| self.tell_all(message, actions));
        }
    }

    fn tell_all(&self, message: Value, actions: &mut Vec<Action>) {
        let message = Prepared::new(message);
        actions.extend(self.endpoints().map(|id| Action::SendPrepared(id, message.clone())));
    }

    pub fn endpoints(&self) -> impl Iterator<Item = ConnectionId> {
        self.seats.iter().filter_map(|seat| seat.endpoint)
    }
}
