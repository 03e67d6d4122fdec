//! The HTTP client: one call for each command.

use std::collections::VecDeque;
use std::time::Duration;

use netconform_protocols::{Settings, escape_segment};
use netconform_transport::{Action, Input, Machine};
use serde_json::{Map, Value, json};

use super::console;
use crate::answer;
use crate::http::Caller;

pub struct HttpClient {
    key: String,
    method: String,
    caller: Caller,
    commands: VecDeque<Value>,
}

impl HttpClient {
    pub fn new(settings: &Settings) -> Self {
        let (key, method) = (settings.text("password").to_owned(), settings.text("method").to_owned());
        Self { key, method, caller: Caller::new(settings.duration("timeout")), commands: VecDeque::new() }
    }

    fn request(&self, operation: &Value) -> Value {
        let (name, arguments) = console::parse(operation["text"].as_str().unwrap_or_default());
        let mut query = Map::from_iter([("key".into(), self.key.as_str().into())]);
        arguments.into_iter().for_each(|(name, value)| _ = query.entry(name).or_insert(value.into()));
        json!({"method": self.method, "path": format!("/rcon/{}", escape_segment(name)), "query": query})
    }
}

impl Machine for HttpClient {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        if let Some(outcome) = self.caller.handle(&input, now, actions)
            && self.commands.pop_front().is_some_and(|done| done.get("op").is_some())
        {
            actions.push(answer(outcome.map(|response| &response.value["json"]).and_then(|body| {
                match body["Success"] == true {
                    true => Ok(body["Output"].clone()),
                    false => Err(body["Error"].as_str().unwrap_or("the response is no result")),
                }
            })));
        }
        if let Input::Command(command) = input {
            self.commands.push_back(command);
        }
        if let Some(next) = self.commands.front().filter(|_| self.caller.is_idle()) {
            let request = if next.get("op").is_some() { self.request(next) } else { next.clone() };
            self.caller.start(request, now, actions);
        }
    }

    fn operations(&self) -> &[&str] {
        &["command"]
    }

    fn deadline(&self) -> Option<Duration> {
        self.caller.deadline()
    }
}
