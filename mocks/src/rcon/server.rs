//! The RCON server.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Message, Settings, one_or_many};
use netconform_transport::{Action, ConnectionId, Input, Machine, Opening};
use serde_json::{Value, json};

use super::console::{self, Access, Console};
use crate::http;

pub struct Server {
    console: Console,
    ping_interval: Duration,
    pong_limit: Duration,
    /// The TCP clients, with a session for those that have logged in.
    clients: BTreeMap<ConnectionId, Option<Session>>,
    timers: BTreeSet<(Duration, ConnectionId)>,
}

struct Session {
    access: Access,
    due: Duration,
    owes_pong: bool,
}

fn err(text: &str) -> Value {
    json!({"type": "err", "text": text})
}

impl Server {
    pub fn new(settings: &Settings) -> Self {
        Self {
            console: Console::new(settings),
            ping_interval: settings.duration("ping_interval"),
            pong_limit: settings.duration("pong_limit"),
            clients: BTreeMap::new(),
            timers: BTreeSet::new(),
        }
    }

    fn set_session(&mut self, id: ConnectionId, session: Session) {
        self.forget(id);
        self.timers.insert((session.due, id));
        self.clients.insert(id, Some(session));
    }

    fn forget(&mut self, id: ConnectionId) -> Option<Session> {
        self.clients.remove(&id).flatten().inspect(|session| _ = self.timers.remove(&(session.due, id)))
    }

    fn dismiss(&mut self, id: ConnectionId, reason: &'static str, actions: &mut Vec<Action>) {
        self.forget(id);
        actions.extend([Action::Send(id, err(reason)), Action::Close(id, reason)]);
    }

    fn broadcast(&self, text: &str, actions: &mut Vec<Action>) {
        let listeners = self.clients.iter().filter(|(_, session)| session.is_some() && !text.is_empty());
        actions.extend(
            listeners
                .map(|(id, _)| Action::Send(*id, json!({"type": "log", "text": text.replace('\0', "")}))),
        );
    }

    fn receive(&mut self, id: ConnectionId, message: &Message, now: Duration, actions: &mut Vec<Action>) {
        let Some(session) = self.clients.get(&id) else { return };
        let (access, owes_pong) = session.as_ref().map(|session| (session.access, session.owes_pong)).unzip();
        let text = |field| message.value[field].as_str().unwrap_or_default();
        let rested = |access| Session { access, due: now + self.ping_interval, owes_pong: false };
        let mut reply = |message| actions.push(Action::Send(id, message));
        match (
            message.findings.iter().find(|finding| finding.requirement == "RCON-2"),
            message.kind(),
            access,
        ) {
            (Some(fault), ..) => reply(err(&format!("Malformed message: {fault}"))),
            (_, Some("auth"), _) => match self.console.admit(text("key")) {
                Some(access) => {
                    reply(json!({"type": "auth"}));
                    self.set_session(id, rested(access));
                }
                None => self.dismiss(id, "Bad Key", actions),
            },
            (_, Some("cmd"), None) => {
                reply(err("Not logged in"));
                actions.push(Action::Complain {
                    connection: id,
                    requirement: "RCON-18",
                    detail: "CMD came before a login",
                });
            }
            (_, Some("cmd"), Some(_)) if text("text").trim().is_empty() => reply(err("Empty command")),
            (_, Some("cmd"), Some(access)) => {
                let (name, arguments) = console::parse(text("text"));
                let (Ok(line) | Err(line)) = self.console.run(access, name, &arguments);
                self.broadcast(&line, actions);
            }
            (_, Some("ping"), _) => reply(json!({"type": "pong"})),
            (_, Some("pong"), Some(access)) if owes_pong == Some(true) => {
                self.set_session(id, rested(access))
            }
            _ => {}
        }
    }

    fn call(&self, request: &Value, actions: &mut Vec<Action>) -> Value {
        let Some(name) = request["command"].as_str() else {
            return http::error(404, "calls go to /rcon/COMMAND");
        };
        if request["method"] != "GET" && request["method"] != "POST" {
            return http::error(405, "calls are GET or POST");
        }
        let pairs = request["query"].as_object().into_iter().flatten().flat_map(|(name, values)| {
            one_or_many(values).iter().filter_map(|value| Some((name.as_str(), value.as_str()?)))
        });
        let mut arguments: Vec<_> = pairs.collect();
        let key = arguments.iter().position(|(name, _)| *name == "key").map(|at| arguments.remove(at).1);
        let access = key.and_then(|key| self.console.admit(key)).ok_or_else(|| "Bad Key".to_owned());
        let body = match access.and_then(|access| self.console.run(access, name, &arguments)) {
            Ok(output) => {
                self.broadcast(&output, actions);
                json!({"Success": true, "Output": output})
            }
            Err(error) => json!({"Success": false, "Error": error}),
        };
        json!({"headers": {"content-type": "application/json; charset=utf-8"}, "json": body})
    }

    fn tick(&mut self, now: Duration, actions: &mut Vec<Action>) {
        while let Some(&(_, id)) = self.timers.first().filter(|(due, _)| *due <= now) {
            match self.forget(id).filter(|session| !session.owes_pong) {
                Some(session) => {
                    actions.push(Action::Send(id, json!({"type": "ping"})));
                    self.set_session(id, Session { due: now + self.pong_limit, owes_pong: true, ..session });
                }
                None => actions.extend([
                    Action::Complain {
                        connection: id,
                        requirement: "RCON-20",
                        detail: "PING was not answered",
                    },
                    Action::Close(id, "the client does not answer"),
                ]),
            }
        }
    }
}

impl Machine for Server {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Opened(id, Opening { endpoint: "tcp", .. }) => _ = self.clients.insert(id, None),
            Input::Message(id, request) if request.value.get("method").is_some() => {
                let response = self.call(&request.value, actions);
                actions.push(Action::Send(id, response));
            }
            Input::Message(id, message) => self.receive(id, message, now, actions),
            Input::Junk(id, _) if self.clients.contains_key(&id) => {
                self.dismiss(id, "Message too long", actions)
            }
            Input::Stalled(id) if self.clients.contains_key(&id) => {}
            Input::Closed(id) => _ = self.forget(id),
            Input::Timer => self.tick(now, actions),
            other => http::turn_away(&other, actions),
        }
    }

    fn state(&self) -> Value {
        let logged_in: Vec<_> =
            self.clients.iter().filter(|(_, session)| session.is_some()).map(|(id, _)| id).collect();
        json!({"logged_in": logged_in})
    }

    fn reconfigure(
        &mut self,
        dialect: &Arc<Dialect>,
        now: Duration,
        actions: &mut Vec<Action>,
    ) -> netconform_syntax::Result<()> {
        let old = std::mem::replace(self, Self::new(&dialect.settings));
        (self.clients, self.timers) = (old.clients, old.timers);
        let mut revoked = Vec::new();
        for (id, session) in
            self.clients.iter_mut().filter_map(|(id, session)| Some((*id, session.as_mut()?)))
        {
            match self.console.admit(old.console.key(session.access)) {
                Some(access) => {
                    self.timers.remove(&(session.due, id));
                    let due = if session.owes_pong {
                        session.due
                    } else {
                        session.due.min(now + self.ping_interval)
                    };
                    (session.access, session.due) = (access, due);
                    self.timers.insert((due, id));
                }
                None => revoked.push(id),
            }
        }
        revoked.into_iter().for_each(|id| self.dismiss(id, "Bad Key", actions));
        Ok(())
    }

    fn log(&mut self, line: &str, _: Duration, actions: &mut Vec<Action>) -> bool {
        self.broadcast(line, actions);
        true
    }

    fn deadline(&self) -> Option<Duration> {
        self.timers.first().map(|(due, _)| *due)
    }
}
