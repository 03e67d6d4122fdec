//! The server.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Message, Settings};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Value, json};

use super::login::{Login, Timers};
use crate::console::Commands;

const MAX_PARTS: usize = 255;

pub struct Server {
    password: String,
    commands: Commands,
    greeting: String,
    replies_hold_output: bool,
    logs_commands: bool,
    runs_repeats: bool,
    part_size: usize,
    timers: Timers,
    peers: BTreeMap<ConnectionId, Peer>,
    logins_so_far: u64,
    /// No later than each login's deadline. Most commands only put that off, which then costs nothing.
    alarms: BTreeSet<(Duration, ConnectionId)>,
}

struct Peer {
    address: SocketAddr,
    login: Option<Login>,
    alarm: Option<Duration>,
}

/// A text as one reply, or as parts.
fn reply(sequence: u8, text: &str, part_size: usize, mut send: impl FnMut(Value)) {
    if text.len() <= part_size {
        return send(json!({"type": "reply", "sequence": sequence, "text": text}));
    }
    let parts = text.as_bytes().chunks(part_size.max(text.len().div_ceil(MAX_PARTS)));
    let count = parts.len();
    for (index, part) in parts.enumerate() {
        let mut packet = json!({"type": "reply_part", "sequence": sequence, "count": count, "index": index});
        match str::from_utf8(part) {
            Ok(text) => packet["text"] = text.into(),
            Err(_) => packet["text_hex"] = hex::encode(part).into(),
        }
        send(packet);
    }
}

impl Server {
    pub fn new(settings: &Settings) -> Self {
        Self {
            password: settings.text("password").to_owned(),
            commands: Commands::new(settings),
            greeting: settings.text("greeting").to_owned(),
            replies_hold_output: settings.text("output_in") == "reply",
            logs_commands: settings.text("log_commands") == "yes",
            runs_repeats: settings.text("repeats") == "run",
            part_size: settings.data("part_size"),
            timers: Timers {
                idle_limit: settings.duration("idle_limit"),
                resend_interval: settings.duration("resend_interval"),
            },
            peers: BTreeMap::new(),
            logins_so_far: 0,
            alarms: BTreeSet::new(),
        }
    }

    fn set_alarm(&mut self, id: ConnectionId) {
        let Some(Peer { login: Some(login), alarm, .. }) = self.peers.get_mut(&id) else { return };
        let deadline = login.deadline();
        if alarm.is_none_or(|alarm| deadline < alarm) {
            alarm.replace(deadline).into_iter().for_each(|old| _ = self.alarms.remove(&(old, id)));
            self.alarms.insert((deadline, id));
        }
    }

    /// Sends a message to one client, or to all.
    fn tell(&mut self, only: Option<ConnectionId>, text: &str, now: Duration, actions: &mut Vec<Action>) {
        let text: Arc<str> = text.into();
        let ids: Vec<_> = only.map_or_else(|| self.peers.keys().copied().collect(), |id| vec![id]);
        for id in ids {
            let login = self.peers.get_mut(&id).and_then(|peer| peer.login.as_mut());
            actions.extend(login.map(|login| Action::Send(id, login.tell(text.clone(), now))));
            self.set_alarm(id);
        }
    }

    fn log_in(&mut self, id: ConnectionId, request: &Value, now: Duration, actions: &mut Vec<Action>) {
        let Some(peer) = self.peers.get_mut(&id).filter(|_| !self.password.is_empty()) else { return };
        let success = request["password"] == self.password.as_str();
        peer.login = success.then(|| Login::new(self.timers, now)).or(peer.login.take());
        actions.extend(success.then_some(Action::Trust(id)));
        actions.push(Action::Send(id, json!({"type": "login_result", "success": success})));
        let (number, address) = (self.logins_so_far, peer.address);
        self.logins_so_far += u64::from(success);
        self.set_alarm(id);
        match self.greeting.as_str() {
            "arma" if success => {
                self.tell(None, &format!("RCon admin #{number} ({address}) logged in"), now, actions)
            }
            "reforger" if success => {
                self.tell(Some(id), &format!("Logged In! Client ID: #{number}"), now, actions)
            }
            _ => {}
        }
    }

    fn run(&mut self, id: ConnectionId, sequence: u8, line: &str, now: Duration, actions: &mut Vec<Action>) {
        let Some(login) = self.peers.get_mut(&id).and_then(|peer| peer.login.as_mut()) else {
            let detail =
                "a command came from a port that has not logged in, or was forgotten for its silence";
            return actions.push(Action::Complain { connection: id, requirement: "BE-19", detail });
        };
        login.note_command(now);
        // Without a command, the client may simply have gone.
        if login.ignores_messages() {
            let detail = "it sends commands, and has left three sends of a message unacknowledged";
            actions.push(Action::Complain { connection: id, requirement: "BE-26", detail });
        }
        let send = |packet| actions.push(Action::Send(id, packet));
        if let Some((stored, is_repeat)) = login.stored_reply(sequence, line).filter(|_| !self.runs_repeats) {
            reply(sequence, stored, self.part_size, send);
            let detail = "a new command has the sequence of an earlier one, and gets that one's reply";
            return actions.extend((!is_repeat).then_some(Action::Complain {
                connection: id,
                requirement: "BE-22",
                detail,
            }));
        }
        let mut ran = self.commands.run(line);
        // At the start of a reply, a NUL would announce a part.
        if line.contains('\0') {
            ran.output.retain(|c| c != '\0');
        }
        let text = if self.replies_hold_output { std::mem::take(&mut ran.output) } else { String::new() };
        reply(sequence, &text, self.part_size, send);
        login.store_reply(sequence, line, text);
        if !line.is_empty() && (self.logs_commands || !self.replies_hold_output) {
            self.tell(Some(id), &format!("{}{line}", Commands::ANNOUNCEMENT), now, actions);
        }
        let mut rest = ran.output.as_str();
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.ceil_char_boundary(self.part_size));
            self.tell(Some(id), piece, now, actions);
        }
        if !ran.message.is_empty() {
            self.tell(None, &ran.message, now, actions);
        }
    }

    fn receive(&mut self, id: ConnectionId, message: &Message, now: Duration, actions: &mut Vec<Action>) {
        let request = &message.value;
        let sequence = request["sequence"].as_u64().unwrap_or(0) as u8;
        match message.kind().filter(|_| message.findings.is_empty()) {
            Some("login") => self.log_in(id, request, now, actions),
            Some("command") => {
                self.run(id, sequence, request["text"].as_str().unwrap_or_default(), now, actions)
            }
            Some("ack") => {
                let login = self.peers.get_mut(&id).and_then(|peer| peer.login.as_mut());
                login.into_iter().for_each(|login| login.acknowledge(sequence));
            }
            _ => {}
        }
    }

    fn tick(&mut self, now: Duration, actions: &mut Vec<Action>) {
        while let Some(&(due, id)) = self.alarms.first().filter(|(due, _)| *due <= now) {
            self.alarms.remove(&(due, id));
            let Some(peer) = self.peers.get_mut(&id) else { continue };
            peer.alarm = None;
            match peer.login.as_mut().map_or(Ok(Vec::new()), |login| login.tick(now)) {
                Ok(again) => actions.extend(again.into_iter().map(|packet| Action::Send(id, packet))),
                Err(reason) => {
                    peer.login = None;
                    actions.push(Action::Close(id, reason));
                }
            }
            self.set_alarm(id);
        }
    }
}

impl Machine for Server {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Opened(id, opening) => {
                _ = self.peers.insert(id, Peer { address: opening.peer, login: None, alarm: None })
            }
            Input::Message(id, message) => self.receive(id, message, now, actions),
            Input::Closed(id) => {
                let alarm = self.peers.remove(&id).and_then(|peer| peer.alarm);
                alarm.into_iter().for_each(|alarm| _ = self.alarms.remove(&(alarm, id)));
            }
            Input::Timer => self.tick(now, actions),
            _ => {}
        }
    }

    fn state(&self) -> Value {
        let logged_in: Vec<_> =
            self.peers.iter().filter(|(_, peer)| peer.login.is_some()).map(|(id, _)| id).collect();
        json!({"logged_in": logged_in})
    }

    fn reconfigure(
        &mut self,
        dialect: &Arc<Dialect>,
        _: Duration,
        _: &mut Vec<Action>,
    ) -> netconform_syntax::Result<()> {
        let old = std::mem::replace(self, Self::new(&dialect.settings));
        (self.peers, self.logins_so_far, self.alarms) = (old.peers, old.logins_so_far, old.alarms);
        self.peers.values_mut().flat_map(|peer| &mut peer.login).for_each(|login| login.timers = self.timers);
        Ok(())
    }

    fn log(&mut self, line: &str, now: Duration, actions: &mut Vec<Action>) -> bool {
        self.tell(None, line, now, actions);
        true
    }

    fn deadline(&self) -> Option<Duration> {
        self.alarms.first().map(|(due, _)| *due)
    }
}
