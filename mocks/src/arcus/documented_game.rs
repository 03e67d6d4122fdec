//! The game of the published dialect: one response to each request, after the password.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Message, Settings};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::game::{Game, Metadata, SoftStop};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Packet {
    Initialization {
        payload: Credentials,
    },
    InfoRequest,
    SoftStop {
        payload: SoftStop,
    },
    Metadata {
        payload: Metadata,
    },
    CustomCommand,
    Allocated,
    #[serde(other)]
    Response,
}

#[derive(Deserialize)]
struct Credentials {
    password: String,
}

pub struct DocumentedGame {
    game: Game,
    password: String,
    /// For each open connection, whether it has given the password.
    admitted: HashMap<ConnectionId, bool>,
}

impl DocumentedGame {
    pub fn new(settings: &Settings) -> Self {
        Self {
            game: Game::new(settings),
            password: settings.text("password").to_owned(),
            admitted: HashMap::new(),
        }
    }

    /// The response, or the reason to close.
    fn respond(&mut self, id: ConnectionId, message: &Message, now: Duration) -> Result<Value, &'static str> {
        if message.value["version"] != 1 || message.value.get("payload").is_none() {
            return Err("the packet is malformed");
        }
        let request = message.kind().map(|_| Packet::deserialize(&message.value)).transpose();
        match request.map_err(|_| "the payload does not fit the opcode")? {
            Some(Packet::Initialization { payload }) if payload.password == self.password => {
                self.admitted.insert(id, true);
            }
            Some(Packet::Initialization { .. }) => return Err("the password is wrong"),
            _ if self.admitted.get(&id) != Some(&true) => {
                return Err("the first packet is not `initialization`");
            }
            None | Some(Packet::Response) => return Ok(json!({"type": "unknown_opcode"})),
            Some(Packet::InfoRequest) => {
                return Ok(json!({"type": "info_response", "payload": self.game.state}));
            }
            Some(Packet::SoftStop { payload }) => self.game.soft_stop(&payload, now),
            Some(Packet::Metadata { payload }) => _ = self.game.apply_metadata(&payload),
            Some(Packet::CustomCommand | Packet::Allocated) => {}
        }
        Ok(json!({"type": "acknowledged"}))
    }

    fn close(&mut self, id: ConnectionId, reason: &'static str, actions: &mut Vec<Action>) {
        actions.extend(self.admitted.remove(&id).map(|_| Action::Close(id, reason)));
    }
}

impl Machine for DocumentedGame {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Opened(id, _) => _ = self.admitted.insert(id, false),
            Input::Message(id, message) => match self.admitted.get(&id) {
                None => {}
                Some(&admitted) => {
                    if !admitted && message.kind() != Some("initialization") {
                        let detail = "the first packet is not `initialization`";
                        actions.push(Action::Complain { connection: id, requirement: "ARCUS-1", detail });
                    }
                    match self.respond(id, message, now) {
                        Ok(response) => actions.push(Action::Send(id, response)),
                        Err(reason) => self.close(id, reason, actions),
                    }
                }
            },
            Input::Junk(id, _) => self.close(id, "the packet cannot be framed", actions),
            Input::Closed(id) => _ = self.admitted.remove(&id),
            Input::Timer => self.game.tick(now, actions),
            Input::Command(_) | Input::ConnectFailed | Input::Stalled(_) | Input::Listening(_) => {}
        }
    }

    fn state(&self) -> Value {
        let mut admitted: Vec<_> =
            self.admitted.iter().filter(|(_, is_in)| **is_in).map(|(id, _)| id).collect();
        admitted.sort_unstable();
        json!({"game": self.game.state, "is_stopping": self.game.deadline().is_some(), "logged_in": admitted})
    }

    fn reconfigure(
        &mut self,
        dialect: &Arc<Dialect>,
        _: Duration,
        _: &mut Vec<Action>,
    ) -> netconform_syntax::Result<()> {
        self.game.reconfigure(&dialect.settings);
        dialect.settings.text("password").clone_into(&mut self.password);
        Ok(())
    }

    fn deadline(&self) -> Option<Duration> {
        self.game.deadline()
    }
}
