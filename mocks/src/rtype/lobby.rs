//! The TCP lobby, which owns the instances and their clock.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Message};
use netconform_syntax::{Error, Result};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Value, json};

use super::BASE_PORT;
use super::game::{TICKS_A_SECOND, Title};
use super::instance::{Instance, Speaker};
use super::wording::Wording;

/// How many ports that other programs hold are passed over.
const MAX_PORT_TRIES: usize = 64;
/// After a longer stall, the games skip ticks and do not rush through them.
const MAX_LAG: Duration = Duration::from_millis(250);

pub struct Lobby {
    wording: Wording,
    /// `upstream-early` gives every instance the same name.
    names_instances: bool,
    max_instances: usize,
    first_port: u16,
    /// By port.
    instances: BTreeMap<u16, Instance>,
    peers: HashMap<ConnectionId, Peer>,
    creating: Option<Creation>,
    next_tick: Option<Duration>,
}

struct Peer {
    host: IpAddr,
    /// For a UDP peer, its instance's.
    port: Option<u16>,
    has_played: bool,
}

struct Creation {
    by: ConnectionId,
    title: Title,
    port: u16,
    tries: usize,
}

impl Lobby {
    pub fn new(dialect: &Dialect) -> Result<Self> {
        let first_port = dialect.settings.integer("first_port") as u16;
        if (1..BASE_PORT).contains(&first_port) {
            return Err(Error::new(format!(
                "setting `first_port`: an id is its port less {BASE_PORT}, so it is 0 or at least that"
            )));
        }
        Ok(Self {
            wording: Wording::new(dialect),
            names_instances: dialect.profile != "upstream-early",
            max_instances: dialect.settings.integer("max_instances") as usize,
            first_port,
            instances: BTreeMap::new(),
            peers: HashMap::new(),
            creating: None,
            next_tick: None,
        })
    }

    fn request(&mut self, id: ConnectionId, host: IpAddr, message: &Message, actions: &mut Vec<Action>) {
        let (value, is_documented) = (&message.value, self.wording.is_documented);
        let port = value["port"].as_u64().and_then(|port| u16::try_from(port).ok());
        let send = |message| Action::Send(id, message);
        match message.kind().unwrap_or_default() {
            "connect" if value["body"] == "" => {
                actions.push(send(json!({"type": "ko", "text": "Connection refused"})))
            }
            "connect" => actions.push(send(json!({"type": "ok", "text": "Connected"}))),
            "ping" => actions.push(send(json!({"type": "pong"}))),
            "list_request" => actions.extend(self.listing().into_iter().map(send)),
            "create" => {
                let title =
                    Title::NAMED.into_iter().find(|(name, _)| is_documented || value["game"] == *name);
                title.into_iter().for_each(|(_, title)| {
                    self.try_port(Creation { by: id, title, port: self.first_port, tries: 0 }, actions)
                });
            }
            "join" => {
                let instance = port.and_then(|port| self.instances.get_mut(&port));
                let player = instance.and_then(|instance| instance.seat(value.get("player"), Some(id), host));
                actions.extend(
                    player.map(|player| send(json!({"type": "joined", "port": port, "player": player}))),
                );
            }
            "quit" => {
                for (_, instance) in
                    self.instances.iter_mut().filter(|(own, _)| is_documented || Some(**own) == port)
                {
                    let seated = instance.seats.len();
                    instance.unseat(|seat| {
                        seat.owner == Some(id)
                            && value.get("player").is_none_or(|player| *player == seat.player)
                    });
                    instance.creator.take_if(|creator| *creator == id && instance.seats.len() < seated);
                }
                self.tidy(actions);
            }
            _ => {}
        }
    }

    fn listing(&self) -> Vec<Value> {
        let instances = self
            .instances
            .iter()
            .map(|(port, instance)| (port, port - BASE_PORT, instance, instance.game.title));
        if self.wording.is_documented {
            let entries = instances.map(|(_, id, instance, title)| {
                json!({"instanceName": format!("lobby{id}"), "instanceId": id, "nbPlayers": instance.seats.len(), "maxPlayers": title.seats()})
            });
            return vec![json!({"type": "listing", "instances": entries.collect::<Value>()})];
        }
        let entries = instances.filter(|(_, _, instance, _)| instance.endpoints().next().is_some()).map(
            |(port, id, instance, title)| {
                let game = Title::NAMED[title as usize].0;
                let name = if self.names_instances { format!("{game}{id}") } else { "toChange".into() };
                json!({
                    "type": "listing", "name": name, "game": game, "players": instance.endpoints().count(),
                    "max_players": title.seats(), "port": port, "id": id,
                })
            },
        );
        entries.collect()
    }

    /// Asks for the lowest port, from the creation's, that no instance has.
    fn try_port(&mut self, creation: Creation, actions: &mut Vec<Action>) {
        let port = (creation.port..=u16::MAX).find(|port| !self.instances.contains_key(port));
        match port.filter(|_| self.instances.len() < self.max_instances && creation.tries < MAX_PORT_TRIES) {
            Some(port) => {
                self.creating = Some(Creation { port, ..creation });
                actions.push(Action::Listen(port));
            }
            None if self.wording.is_documented => actions
                .push(Action::Send(creation.by, json!({"type": "ko", "text": "Can't create instance"}))),
            None => {}
        }
    }

    fn finish_creation(&mut self, port: Option<u16>, actions: &mut Vec<Action>) {
        let Some(creation @ Creation { by, title, .. }) = self.creating.take() else { return };
        let Some((port, id)) = port.and_then(|port| Some((port, port.checked_sub(BASE_PORT)?))) else {
            actions.extend(port.map(Action::Unlisten));
            let port = if creation.port == 0 { 0 } else { creation.port.saturating_add(1) };
            return self.try_port(Creation { port, tries: creation.tries + 1, ..creation }, actions);
        };
        let instance = self
            .instances
            .entry(port)
            .or_insert(Instance::new(title, self.wording.is_documented.then_some(by)));
        let reply = match self.wording.is_documented {
            true => json!({"type": "created", "port": port, "id": id}),
            false => {
                json!({"type": "joined", "player": instance.seat(None, Some(by), self.peers[&by].host), "port": port})
            }
        };
        actions.push(Action::Send(by, reply));
    }

    fn datagram(
        &mut self,
        id: ConnectionId,
        port: u16,
        message: &Message,
        now: Duration,
        actions: &mut Vec<Action>,
    ) {
        let (Some(peer), Some(instance)) = (self.peers.get_mut(&id), self.instances.get_mut(&port)) else {
            return;
        };
        let speaker = Speaker { id, host: peer.host, now, has_left: peer.has_played };
        peer.has_played |= instance.hear(speaker, message, &self.wording, actions);
        instance.broadcast(&self.wording, actions);
        self.next_tick.get_or_insert(now);
    }

    fn close(&mut self, id: ConnectionId, actions: &mut Vec<Action>) {
        let port = self.peers.remove(&id).and_then(|peer| peer.port);
        for (_, instance) in self.instances.range_mut(port.unwrap_or(0)..=port.unwrap_or(u16::MAX)) {
            instance.creator.take_if(|creator| *creator == id);
            instance.unseat(|seat| seat.owner.or(seat.endpoint) == Some(id));
            // Its owner may come back from a new socket.
            instance.seats.iter_mut().for_each(|seat| _ = seat.endpoint.take_if(|endpoint| *endpoint == id));
        }
        if port.is_none() {
            self.tidy(actions);
        }
    }

    fn tidy(&mut self, actions: &mut Vec<Action>) {
        actions.extend(
            self.instances
                .extract_if(.., |_, instance| instance.is_abandoned())
                .map(|(port, _)| Action::Unlisten(port)),
        );
    }

    fn tick(&mut self, due: Duration, now: Duration, actions: &mut Vec<Action>) {
        let mut is_running = false;
        for instance in self.instances.values_mut().filter(|instance| instance.endpoints().next().is_some()) {
            instance.tick(now, &self.wording, actions);
            is_running = true;
        }
        self.tidy(actions);
        self.next_tick = is_running
            .then(|| due.max(now.saturating_sub(MAX_LAG)) + Duration::from_secs(1) / TICKS_A_SECOND);
    }
}

impl Machine for Lobby {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Opened(id, opening) => {
                let port = (opening.endpoint == "udp").then_some(opening.port);
                self.peers.insert(id, Peer { host: opening.peer.ip(), port, has_played: false });
            }
            Input::Message(id, message) if message.findings.is_empty() => match self.peers.get(&id) {
                Some(&Peer { port: Some(port), .. }) => self.datagram(id, port, message, now, actions),
                Some(&Peer { host, .. }) => self.request(id, host, message, actions),
                None => {}
            },
            Input::Junk(id, _) => actions.push(Action::Close(id, "the length is over the limit")),
            Input::Listening(port) => self.finish_creation(port, actions),
            Input::Closed(id) => self.close(id, actions),
            Input::Timer => self.next_tick.into_iter().for_each(|due| self.tick(due, now, actions)),
            _ => {}
        }
    }

    fn state(&self) -> Value {
        let instances = self.instances.iter().map(|(port, instance)| {
            let players: Value = instance.seats.iter().map(|seat| seat.player.clone()).collect();
            let (game, entities) = (&instance.game, instance.game.scene().count());
            json!({"port": port, "game": Title::NAMED[game.title as usize].0, "players": players, "entities": entities})
        });
        json!({"instances": instances.collect::<Value>()})
    }

    fn reconfigure(&mut self, dialect: &Arc<Dialect>, _: Duration, _: &mut Vec<Action>) -> Result<()> {
        let new = Self::new(dialect)?;
        (self.wording, self.max_instances, self.first_port) =
            (new.wording, new.max_instances, new.first_port);
        Ok(())
    }

    fn deadline(&self) -> Option<Duration> {
        self.next_tick
    }
}
