//! The server.

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Message, Settings};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Value, json};

use super::bans::Bans;
use super::replies::Replies;
use crate::console::Commands;

const BANNED: &str = "the address is banned until the mock restarts, as by the real server";

pub struct Server {
    settings: Settings,
    commands: Commands,
    replies: Replies,
    max_request: u64,
    /// How long verdicts and trailers wait, if they do.
    frame: Option<Duration>,
    bans: Option<Bans>,
    clients: BTreeMap<ConnectionId, Client>,
    next_frames: VecDeque<(Duration, Action)>,
    chatter_due: Option<Duration>,
}

struct Client {
    host: IpAddr,
    is_logged_in: bool,
}

impl Server {
    pub fn new(settings: &Settings) -> Self {
        Self {
            commands: Commands::new(settings),
            replies: Replies::new(settings),
            max_request: settings.integer("max_request"),
            frame: (settings.text("next_frame") == "yes").then(|| settings.duration("frame")),
            bans: (settings.text("bans") == "yes").then(Bans::default),
            clients: BTreeMap::new(),
            next_frames: VecDeque::new(),
            chatter_due: (settings.text("chatter") != "none").then(|| settings.duration("chatter_interval")),
            settings: settings.clone(),
        }
    }

    fn in_next_frame(&mut self, action: Action, now: Duration, actions: &mut Vec<Action>) {
        match self.frame {
            Some(frame) => self.next_frames.push_back((now + frame, action)),
            None => actions.push(action),
        }
    }

    fn dismiss(&mut self, id: ConnectionId, reason: &'static str, actions: &mut Vec<Action>) {
        actions.extend(self.clients.remove(&id).map(|_| Action::Close(id, reason)));
    }

    /// Counts a failure, and says whether the address is now banned.
    fn strike(&mut self, id: ConnectionId, now: Duration) -> bool {
        let Some((bans, client)) = self.bans.as_mut().zip(self.clients.get(&id)) else { return false };
        bans.strike(client.host, now);
        bans.holds(client.host)
    }

    fn refuse_packet(
        &mut self,
        id: ConnectionId,
        reason: &'static str,
        now: Duration,
        actions: &mut Vec<Action>,
    ) {
        self.strike(id, now);
        self.dismiss(id, reason, actions);
    }

    fn log_in(&mut self, id: ConnectionId, request: &Value, now: Duration, actions: &mut Vec<Action>) {
        let password = self.settings.text("password");
        let is_right = !password.is_empty() && request["password"] == password;
        if !is_right && self.strike(id, now) {
            return self.dismiss(id, BANNED, actions);
        }
        let Some(client) = self.clients.get_mut(&id) else { return };
        client.is_logged_in = is_right;
        let host = client.host;
        let refusal = if is_right { "stay" } else { self.settings.text("refusal") };
        let closes = match refusal {
            "silence" => return,
            "hang_up" => return self.dismiss(id, "the password is wrong", actions),
            other => other == "close",
        };
        if self.settings.text("lead") == "yes" {
            actions.push(Action::Send(id, json!({"type": "response", "id": request["id"]})));
        }
        let verdict =
            json!({"type": "verdict", "id": if is_right { request["id"].clone() } else { (-1).into() }});
        self.in_next_frame(Action::Send(id, verdict), now, actions);
        if closes {
            self.clients.remove(&id);
            self.in_next_frame(Action::Close(id, "the password is wrong"), now, actions);
        }
        if is_right && self.settings.text("evicts") == "yes" {
            let older = self.clients.extract_if(..id, |_, other| other.host == host);
            actions.extend(older.map(|(other, _)| Action::Close(other, "its address has logged in again")));
        }
    }

    fn mirror(&mut self, id: ConnectionId, request: &Value, now: Duration, actions: &mut Vec<Action>) {
        let empty = || Action::Send(id, json!({"type": "response", "id": request["id"]}));
        let mut trailer = json!({"type": "trailer", "id": request["id"]});
        actions.push(empty());
        match self.settings.text("trailer") {
            "none" => return,
            "squad" => return actions.extend([empty(), Action::Send(id, json!({"type": "stray"}))]),
            "long" => trailer["body_hex"] = "0000000100000000".into(),
            _ => {}
        }
        self.in_next_frame(Action::Send(id, trailer), now, actions);
    }

    fn run(&mut self, id: ConnectionId, request: &Value, now: Duration, actions: &mut Vec<Action>) {
        let line = request["body"].as_str().unwrap_or_default();
        match if line.is_empty() { self.settings.text("empty_command") } else { "answer" } {
            "answer" => {
                let output = self.commands.run(line).output;
                self.replies
                    .packets(&request["id"], &output, |packet| actions.push(Action::Send(id, packet)));
            }
            "mirror" => self.mirror(id, request, now, actions),
            "stall" => _ = self.clients.remove(&id),
            _ => {}
        }
    }

    fn turn_away(&mut self, id: ConnectionId, request: &Value, actions: &mut Vec<Action>) {
        match self.settings.text("before_login") {
            "refuse" => actions.push(Action::Send(id, json!({"type": "verdict", "id": -1}))),
            "empty" => actions.push(Action::Send(id, json!({"type": "response", "id": request["id"]}))),
            _ => self.dismiss(id, "it has not logged in", actions),
        }
    }

    fn receive(&mut self, id: ConnectionId, message: &Message, now: Duration, actions: &mut Vec<Action>) {
        let (Some(client), request) = (self.clients.get(&id), &message.value) else { return };
        if !client.is_logged_in && message.kind() != Some("auth") {
            actions.push(Action::Complain {
                connection: id,
                requirement: "SRCON-19",
                detail: "a request came before a login",
            });
        }
        match message.kind().unwrap_or_default() {
            _ if message.bytes.len() as u64 - 4 > self.max_request => {
                self.refuse_packet(id, "the request is larger than this game takes", now, actions);
            }
            "auth" => self.log_in(id, request, now, actions),
            "command" if client.is_logged_in => self.run(id, request, now, actions),
            "command" => self.turn_away(id, request, actions),
            kind => match self.settings.text("sentinel") {
                "unknown_request" => {
                    let body = format!("Unknown request {:x}", request["code"].as_i64().unwrap_or(0) as i32);
                    actions.push(Action::Send(
                        id,
                        json!({"type": "response", "id": request["id"], "body": body}),
                    ));
                }
                "mirror" if kind == "sentinel" => self.mirror(id, request, now, actions),
                _ => {}
            },
        }
    }

    fn tick(&mut self, now: Duration, actions: &mut Vec<Action>) {
        while let Some((_, action)) = self.next_frames.pop_front_if(|(due, _)| *due <= now) {
            actions.push(action);
        }
        if self.chatter_due.is_some_and(|due| due <= now) {
            self.chatter_due = Some(now + self.settings.duration("chatter_interval"));
            if !self.log("[ChatAll] Alex : hello", now, actions) {
                actions.extend(
                    self.logged_in().map(|id| Action::Send(id, json!({"type": "keep_alive", "id": 0}))),
                );
            }
        }
    }

    fn logged_in(&self) -> impl Iterator<Item = ConnectionId> {
        self.clients.iter().filter(|(_, client)| client.is_logged_in).map(|(id, _)| *id)
    }
}

impl Machine for Server {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Opened(id, opening) => {
                match self.bans.as_ref().is_some_and(|bans| bans.holds(opening.peer.ip())) {
                    true => actions.push(Action::Close(id, BANNED)),
                    false => {
                        _ = self.clients.insert(id, Client { host: opening.peer.ip(), is_logged_in: false })
                    }
                }
            }
            Input::Message(id, message) => self.receive(id, message, now, actions),
            Input::Junk(id, _) => self.refuse_packet(id, "the bytes are no packet", now, actions),
            Input::Closed(id) => _ = self.clients.remove(&id),
            Input::Timer => self.tick(now, actions),
            Input::Stalled(_) | Input::Listening(_) | Input::ConnectFailed | Input::Command(_) => {}
        }
    }

    fn state(&self) -> Value {
        let banned: Vec<_> = self.bans.iter().flat_map(Bans::banned).collect();
        json!({"logged_in": self.logged_in().collect::<Value>(), "banned": banned})
    }

    fn reconfigure(
        &mut self,
        dialect: &Arc<Dialect>,
        now: Duration,
        _: &mut Vec<Action>,
    ) -> netconform_syntax::Result<()> {
        let old = std::mem::replace(self, Self::new(&dialect.settings));
        self.chatter_due =
            self.chatter_due.map(|wait| old.chatter_due.unwrap_or(Duration::MAX).min(now + wait));
        self.bans = self.bans.take().map(|none_yet| old.bans.unwrap_or(none_yet));
        (self.clients, self.next_frames) = (old.clients, old.next_frames);
        Ok(())
    }

    fn log(&mut self, line: &str, _: Duration, actions: &mut Vec<Action>) -> bool {
        let has_chat = self.settings.text("chatter") == "chat";
        let listeners = self.logged_in().filter(|_| has_chat);
        actions.extend(listeners.map(|id| Action::Send(id, json!({"type": "event", "id": 0, "body": line}))));
        has_chat
    }

    fn deadline(&self) -> Option<Duration> {
        self.next_frames.front().map(|(due, _)| *due).into_iter().chain(self.chatter_due).min()
    }
}
