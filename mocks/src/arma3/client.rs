//! The query client: one operation at a time on one socket, following challenges and asking again after a loss.

use std::collections::VecDeque;
use std::time::Duration;

use netconform_protocols::arma3::raw_rules;
use netconform_protocols::{Dialect, Message};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Map, Value, json};

use crate::answer;

const MAX_CHALLENGES: u32 = 5;
const MAX_SERVERS: usize = 100_000;
/// The requirements without which a reply's data cannot be trusted.
const STRUCTURE: [&str; 7] =
    ["ARMA3-9", "ARMA3-14", "ARMA3-15", "ARMA3-17", "ARMA3-18", "ARMA3-34", "ARMA3-38"];
/// Each operation, with its request and the reply to that.
const OPERATIONS: [(&str, &str, &str); 8] = [
    ("info", "info_request", "info"),
    ("app_id", "info_request", "info"),
    ("tags", "info_request", "info"),
    ("players", "players_request", "players"),
    ("rules", "rules_request", "rules"),
    ("pages", "rules_request", "rules"),
    ("mods", "rules_request", "rules"),
    ("servers", "list_request", "server_list"),
];

pub struct Client {
    patience: Duration,
    retries: u64,
    connection: Option<ConnectionId>,
    is_connecting: bool,
    commands: VecDeque<Value>,
    query: Option<Query>,
}

struct Query {
    operation: &'static str,
    reply: &'static str,
    request: Value,
    late_at: Duration,
    retries_left: u64,
    challenges: u32,
    servers: Vec<Value>,
}

impl Client {
    pub fn new(dialect: &Dialect) -> Self {
        let (patience, retries) = (dialect.settings.duration("timeout"), dialect.retries());
        Self {
            patience,
            retries,
            connection: None,
            is_connecting: false,
            commands: VecDeque::new(),
            query: None,
        }
    }

    fn ask(&mut self, now: Duration, actions: &mut Vec<Action>) {
        if let Some((query, id)) = self.query.as_mut().zip(self.connection) {
            query.late_at = now + self.patience;
            actions.push(Action::Send(id, query.request.clone()));
        }
    }

    fn finish(&mut self, outcome: Result<Value, &str>, actions: &mut Vec<Action>) {
        actions.extend(self.query.take().map(|_| answer(outcome)));
    }

    fn advance(&mut self, now: Duration, actions: &mut Vec<Action>) {
        while self.query.is_none() && !self.commands.is_empty() {
            let Some(id) = self.connection else {
                return actions
                    .extend((!std::mem::replace(&mut self.is_connecting, true)).then_some(Action::Connect));
            };
            let command = self.commands.pop_front().unwrap_or_default();
            let Some((operation, kind, reply)) =
                OPERATIONS.into_iter().find(|(name, ..)| command["op"] == *name)
            else {
                actions.push(Action::Send(id, command));
                continue;
            };
            let request = json!({"type": kind, "region": command["region"], "filter": command["filter"]});
            self.query = Some(Query {
                operation,
                reply,
                request,
                late_at: now,
                retries_left: self.retries,
                challenges: 0,
                servers: Vec::new(),
            });
            self.ask(now, actions);
        }
    }

    fn receive(&mut self, message: &Message, now: Duration, actions: &mut Vec<Action>) {
        let Some(query) = &mut self.query else { return };
        let (kind, value) = (message.kind().unwrap_or_default(), &message.value);
        let fault = message.findings.iter().find(|finding| STRUCTURE.contains(&finding.requirement.as_str()));
        match (kind, fault) {
            _ if kind != query.reply && kind != "challenge" => return,
            (_, Some(fault)) => return self.finish(Err(&fault.to_string()), actions),
            ("challenge", _) if query.challenges == MAX_CHALLENGES => {
                return self.finish(Err("the server only ever challenges"), actions);
            }
            ("challenge", _) => {
                (query.request["token"], query.challenges) = (value["token"].clone(), query.challenges + 1)
            }
            // A second copy of the page before.
            ("server_list", _) if value["last"] != true && value["cursor"] == query.request["after"] => {
                return;
            }
            ("server_list", _) => {
                query.servers.extend(value["servers"].as_array().into_iter().flatten().cloned());
                (query.request["after"], query.retries_left) = (value["cursor"].clone(), self.retries);
                if value["last"] == true || query.servers.len() > MAX_SERVERS {
                    let servers = std::mem::take(&mut query.servers);
                    return self.finish(
                        if value["last"] == true { Ok(servers.into()) } else { Err("the list does not end") },
                        actions,
                    );
                }
            }
            _ => {
                let report = report(query.operation, message);
                return self.finish(report, actions);
            }
        }
        self.ask(now, actions);
    }
}

fn report(operation: &str, reply: &Message) -> Result<Value, &'static str> {
    let value = &reply.value;
    Ok(match operation {
        "info" => value.clone(),
        "app_id" => {
            value["game_id"].as_u64().map_or_else(|| value["app_id"].clone(), |id| (id & 0xff_ffff).into())
        }
        "tags" => {
            let tags = value["keywords"]
                .as_str()
                .unwrap_or_default()
                .split(',')
                .filter_map(|tag| tag.split_at_checked(1));
            Value::Object(tags.map(|(letter, text)| (letter.to_owned(), text.into())).collect())
        }
        "players" => value["players"].clone(),
        "rules" => {
            let rules = value["rules"].as_array().into_iter().flatten();
            rules
                .filter_map(|rule| Some((rule["key"].as_str()?.to_owned(), rule["value"].clone())))
                .collect::<Map<_, _>>()
                .into()
        }
        "pages" => {
            let mut pages = raw_rules(&reply.bytes);
            pages.sort_unstable();
            pages.iter().map(|(_, page)| hex::encode(page)).collect()
        }
        _ => value.get("browser").ok_or("the rules hold no pages")?.clone(),
    })
}

impl Machine for Client {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Command(command) => self.commands.push_back(command),
            Input::Opened(id, _) => (self.connection, self.is_connecting) = (Some(id), false),
            Input::Message(_, message) => self.receive(message, now, actions),
            Input::Junk(_, junk) => self.finish(Err(&junk.findings[0].to_string()), actions),
            Input::Timer => match &mut self.query {
                Some(Query { retries_left: retries @ 1.., .. }) => {
                    *retries -= 1;
                    self.ask(now, actions);
                }
                _ => self.finish(Err("no whole reply came"), actions),
            },
            Input::Closed(_) => {
                self.connection = None;
                self.finish(Err("nothing listens on that port"), actions);
            }
            Input::ConnectFailed => {
                self.is_connecting = false;
                let waiting = self.commands.drain(..).filter(|command| command.get("op").is_some());
                actions.extend(waiting.map(|_| answer(Err("cannot reach the server"))));
            }
            Input::Stalled(_) | Input::Listening(_) => {}
        }
        self.advance(now, actions);
    }

    fn operations(&self) -> &[&str] {
        &["info", "app_id", "tags", "players", "rules", "pages", "mods", "servers"]
    }

    fn deadline(&self) -> Option<Duration> {
        self.query.as_ref().map(|query| query.late_at)
    }
}
