//! A player: it joins an instance that has room, or creates one, and then flies up and down and shoots.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use netconform_protocols::{Dialect, Level, Message};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Value, json};

use super::BASE_PORT;
use crate::answer;

const INPUT_PERIOD: Duration = Duration::from_millis(100);
/// The real lobby does not say where its list ends, and says nothing for an empty one.
const LIST_WAIT: Duration = Duration::from_millis(200);
const INPUTS: [&str; 10] = ["up", "up", "up", "up", "space", "down", "down", "down", "down", "space"];
const MAX_ENTITIES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Greeting,
    Listing,
    Seating,
    /// READY is sent, and nothing of the game has come yet.
    Entering,
    Playing,
    Over(&'static str),
}

pub struct Client {
    dialect: Dialect,
    is_documented: bool,
    stage: Stage,
    lobby: Option<ConnectionId>,
    game: Option<ConnectionId>,
    host: String,
    port: u16,
    player: Value,
    due: Option<Duration>,
    /// Inputs while it plays, and READYs before.
    sent: usize,
    entities: HashSet<String>,
    commands: VecDeque<Value>,
}

impl Client {
    pub fn new(dialect: &Dialect) -> Self {
        Self {
            dialect: dialect.clone(),
            is_documented: dialect.profile == "documented",
            stage: Stage::Starting,
            lobby: None,
            game: None,
            host: String::new(),
            port: 0,
            player: Value::Null,
            due: Some(Duration::ZERO),
            sent: 0,
            entities: HashSet::new(),
            commands: VecDeque::new(),
        }
    }

    /// Sends a request to the lobby, and awaits its reply in `stage`.
    fn ask(&mut self, stage: Stage, request: Value, now: Duration, actions: &mut Vec<Action>) {
        let wait = if stage == Stage::Listing && !self.is_documented {
            LIST_WAIT
        } else {
            self.dialect.settings.duration("timeout")
        };
        (self.stage, self.due) = (stage, Some(now + wait));
        actions.extend(self.lobby.map(|id| Action::Send(id, request)));
    }

    fn tell(&self, message: Value, actions: &mut Vec<Action>) {
        actions.extend(self.game.map(|id| Action::Send(id, message)));
    }

    fn end(&mut self, reason: &'static str) {
        if !matches!(self.stage, Stage::Over(_)) {
            (self.stage, self.due) = (Stage::Over(reason), None);
        }
    }

    fn create(&mut self, now: Duration, actions: &mut Vec<Action>) {
        self.ask(Stage::Seating, json!({"type": "create", "game": "rType"}), now, actions);
    }

    fn join(&mut self, port: Option<u64>, now: Duration, actions: &mut Vec<Action>) {
        let Some(port) = port.filter(|port| (1..=u16::MAX.into()).contains(port)) else {
            return self.end("the lobby named no port");
        };
        // In `documented` the client picks its id, and cannot know which are taken.
        self.ask(
            Stage::Seating,
            json!({"type": "join", "port": port, "player": crate::dice(&self.dialect.settings).u32(1..1_000_000)}),
            now,
            actions,
        );
    }

    fn hear_lobby(&mut self, kind: &str, value: &Value, now: Duration, actions: &mut Vec<Action>) {
        let has_room = |entry: &Value, players, most| entry[players].as_u64() < entry[most].as_u64();
        match (self.stage, kind) {
            (Stage::Greeting, "ok") => {
                self.ask(Stage::Listing, json!({"type": "list_request"}), now, actions)
            }
            (Stage::Greeting | Stage::Seating, "ko") => self.end("the lobby refused"),
            (Stage::Listing, "listing") if self.is_documented => {
                let open = value["instances"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .find(|entry| has_room(entry, "nbPlayers", "maxPlayers"));
                match open.and_then(|entry| entry["instanceId"].as_u64()?.checked_add(BASE_PORT.into())) {
                    Some(port) => self.join(Some(port), now, actions),
                    None => self.create(now, actions),
                }
            }
            (Stage::Listing, "listing") if has_room(value, "players", "max_players") => {
                self.join(value["port"].as_u64(), now, actions)
            }
            (Stage::Seating, "created") => self.join(value["port"].as_u64(), now, actions),
            (Stage::Seating, "joined") => {
                (self.port, self.player) =
                    (value["port"].as_u64().unwrap_or(0) as u16, value["player"].clone());
                (self.stage, self.due) = (Stage::Entering, None);
                actions.push(Action::ConnectTo(self.port));
            }
            _ => {}
        }
    }

    fn hear_game(&mut self, kind: &str, value: &Value, now: Duration, actions: &mut Vec<Action>) {
        if self.stage == Stage::Entering && matches!(kind, "start" | "ecreate") {
            (self.stage, self.due, self.sent) = (Stage::Playing, Some(now + INPUT_PERIOD), 0);
        }
        match kind {
            "ecreate" | "etext" if self.entities.len() < MAX_ENTITIES => {
                _ = self.entities.insert(value["id"].to_string())
            }
            "edead" => _ = self.entities.remove(&value["id"].to_string()),
            "reset" => self.entities.clear(),
            "count" if value["entities"].as_u64() > Some(self.entities.len() as u64) => {
                self.tell(json!({"type": "check"}), actions)
            }
            _ => {}
        }
    }

    fn wake(&mut self, now: Duration, actions: &mut Vec<Action>) {
        match self.stage {
            Stage::Starting => {
                self.due = None;
                actions.push(Action::Connect);
            }
            Stage::Listing if !self.is_documented => self.create(now, actions),
            Stage::Entering if self.sent as u64 <= self.dialect.retries() => {
                // The real server would add a second ship for a second READY, so there CHECK asks for the scene.
                let kind = if self.is_documented || self.sent == 0 { "ready" } else { "check" };
                self.tell(json!({"type": kind, "player": self.player}), actions);
                (self.sent, self.due) =
                    (self.sent + 1, Some(now + self.dialect.settings.duration("timeout")));
            }
            Stage::Playing => {
                self.tell(json!({"type": INPUTS[self.sent % INPUTS.len()], "player": self.player}), actions);
                (self.sent, self.due) = (self.sent + 1, Some(now + INPUT_PERIOD));
            }
            _ => self.end("the server did not answer"),
        }
    }

    /// Commands wait until it is in a game, or never will be.
    fn advance(&mut self, actions: &mut Vec<Action>) {
        while let Some(command) =
            self.commands.pop_front_if(|_| matches!(self.stage, Stage::Playing | Stage::Over(_)))
        {
            let outcome = match (self.stage, command["op"].as_str()) {
                (_, None) => {
                    actions.extend(self.lobby.map(|id| Action::Send(id, command.clone())));
                    continue;
                }
                (Stage::Over(reason), _) => Err(reason),
                (_, Some("input")) => match command["key"].as_str() {
                    Some(key @ ("left" | "right" | "up" | "down" | "space")) => {
                        self.tell(json!({"type": key, "player": self.player}), actions);
                        Ok(Value::Null)
                    }
                    _ => Err("`key` is left, right, up, down or space"),
                },
                (_, Some("quit")) => {
                    let quit =
                        json!({"type": "quit", "host": self.host, "port": self.port, "player": self.player});
                    actions.extend(self.lobby.map(|id| Action::Send(id, quit)));
                    self.end("it has quit");
                    Ok(Value::Null)
                }
                _ => Ok(json!({"port": self.port, "player": self.player})),
            };
            actions.push(answer(outcome));
        }
    }
}

impl Machine for Client {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Opened(id, opening) if opening.endpoint == "udp" => {
                self.game = Some(id);
                if !self.is_documented {
                    self.tell(json!({"type": "hello"}), actions);
                }
                self.wake(now, actions);
            }
            Input::Opened(id, opening) => {
                (self.lobby, self.host) = (Some(id), opening.peer.ip().to_string());
                match self.is_documented {
                    true => self.ask(
                        Stage::Greeting,
                        json!({"type": "connect", "name": "netconform"}),
                        now,
                        actions,
                    ),
                    false => self.ask(Stage::Listing, json!({"type": "list_request"}), now, actions),
                }
            }
            Input::Message(id, message @ Message { value, findings, .. }) => match message.kind() {
                _ if findings
                    .iter()
                    .any(|finding| self.dialect.level(&finding.requirement) == Level::Must) => {}
                Some("ping") => actions.push(Action::Send(id, json!({"type": "pong"}))),
                Some(kind) if Some(id) == self.lobby => self.hear_lobby(kind, value, now, actions),
                Some(kind) => self.hear_game(kind, value, now, actions),
                None => {}
            },
            Input::Timer => self.wake(now, actions),
            Input::Command(command) => self.commands.push_back(command),
            Input::Junk(id, _) => actions.push(Action::Close(id, "the length is over the limit")),
            Input::Closed(_) => self.end("the server has gone"),
            Input::ConnectFailed => self.end("cannot connect"),
            Input::Stalled(_) | Input::Listening(_) => {}
        }
        self.advance(actions);
    }

    fn operations(&self) -> &[&str] {
        &["join", "input", "quit"]
    }

    fn deadline(&self) -> Option<Duration> {
        self.due
    }
}
