//! What the HTTP mocks share: a server's answer to a broken request, and a client's one request at a time.

use std::time::Duration;

use netconform_protocols::Message;
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Map, Value, json};

/// Unlike `json!`, this moves the body in without copying it.
pub fn response(status: u16, body: Value) -> Value {
    Value::Object(Map::from_iter([("status".into(), status.into()), ("json".into(), body)]))
}

pub fn error(status: u16, message: &str) -> Value {
    response(status, json!({"message": message}))
}

/// Answers a request that is malformed, too large or too slow, and closes.
pub fn turn_away(input: &Input<'_>, actions: &mut Vec<Action>) {
    let (id, mut answer) = match *input {
        Input::Junk(id, junk) => {
            let fault = &junk.findings[0];
            (id, error(if fault.detail.contains("over the limit") { 413 } else { 400 }, &fault.to_string()))
        }
        Input::Stalled(id) => (id, error(408, "the request is taking too long")),
        _ => return,
    };
    answer["headers"] = json!({"connection": "close"});
    actions.push(Action::Send(id, answer));
}

/// A server that leaves all to its rules.
pub struct NotFound;

impl Machine for NotFound {
    fn handle(&mut self, input: Input<'_>, _: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Message(id, _) => actions.push(Action::Send(id, error(404, "no rule matches"))),
            other => turn_away(&other, actions),
        }
    }

    fn deadline(&self) -> Option<Duration> {
        None
    }
}

/// Makes each request on a connection of its own.
pub struct Caller {
    patience: Duration,
    call: Option<Call>,
}

struct Call {
    request: Value,
    connection: Option<ConnectionId>,
    late_at: Duration,
}

impl Caller {
    pub fn new(patience: Duration) -> Self {
        Self { patience, call: None }
    }

    pub fn is_idle(&self) -> bool {
        self.call.is_none()
    }

    pub fn deadline(&self) -> Option<Duration> {
        self.call.as_ref().map(|call| call.late_at)
    }

    pub fn start(&mut self, request: Value, now: Duration, actions: &mut Vec<Action>) {
        self.call = Some(Call { request, connection: None, late_at: now + self.patience });
        actions.push(Action::Connect);
    }

    /// The response, or why there is none, once the call is over.
    pub fn handle<'a>(
        &mut self,
        input: &Input<'a>,
        now: Duration,
        actions: &mut Vec<Action>,
    ) -> Option<Result<&'a Message, &'static str>> {
        let call = self.call.as_mut()?;
        let is_ours = |id| call.connection == Some(id);
        let outcome = match *input {
            Input::Opened(id, _) => {
                call.connection = Some(id);
                actions.push(Action::Send(id, call.request.take()));
                return None;
            }
            Input::Message(id, response) if is_ours(id) => Ok(response),
            Input::Junk(id, _) if is_ours(id) => Err("the response is not HTTP"),
            Input::Closed(id) if is_ours(id) => Err("the server closed the connection"),
            Input::ConnectFailed => Err("cannot connect"),
            _ if now >= call.late_at => Err("no response came in time"),
            _ => return None,
        };
        actions.extend(self.call.take()?.connection.map(|id| Action::Close(id, "the exchange is over")));
        Some(outcome)
    }
}
