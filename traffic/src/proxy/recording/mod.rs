//! What passed a proxy, as a scenario that plays the client's part again.

mod values;

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use netconform_harness::yaml;
use netconform_protocols::{Dialect, Message, Side, Start, Wire};
use netconform_syntax::{Error, Result};
use serde_json::{Value, json};

use values::Values;

const MAX_STEPS: usize = 10_000;
const MAX_BYTES: usize = 2 << 20;
/// A scenario has room for 1,000.
const MAX_ACTORS: usize = 500;
/// A message that may come at any time is taken for a reply if it is the first, and this soon, after a request.
const REPLY_WINDOW: Duration = Duration::from_millis(250);
/// What the replaying client sets by itself.
const OWN_HEADERS: [&str; 4] = ["host", "connection", "keep-alive", "expect"];

pub struct Recording {
    path: PathBuf,
    dialect: Arc<Dialect>,
    steps: Vec<Value>,
    values: Values,
    seats: HashMap<u64, Seat>,
    /// By the cookie that it was given, the actor of an HTTP client.
    cookies: HashMap<String, usize>,
    /// The actor for HTTP requests without a known cookie.
    guest: Option<usize>,
    actors: usize,
    bytes: usize,
    saved_steps: usize,
    /// Whether a limit has ended it early.
    pub is_cut_short: bool,
    /// HTTP requests that a scenario cannot spell.
    pub left_out: usize,
}

/// One connection.
#[derive(Default)]
struct Seat {
    actor: Option<usize>,
    /// What each of its steps has.
    options: Value,
    has_client_spoken: bool,
    asked: Option<Instant>,
    unanswered: VecDeque<Message>,
}

impl Recording {
    /// `is_password_known` says that the user gave the setting, so that any other password is a wrong one.
    pub fn new(path: &Path, dialect: &Arc<Dialect>, is_password_known: bool) -> Result<Self> {
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            return Err(Error::new(format!("{} exists, and a recording would replace it", path.display())));
        }
        netconform_syntax::check_savable(path)?;
        Ok(Self {
            path: path.to_owned(),
            dialect: dialect.clone(),
            steps: Vec::new(),
            values: Values::new(dialect, is_password_known),
            seats: HashMap::new(),
            cookies: HashMap::new(),
            guest: None,
            actors: 0,
            bytes: 0,
            saved_steps: 0,
            is_cut_short: false,
            left_out: 0,
        })
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// `message` is as the server, on `port`, received or sent it.
    pub(super) fn add(
        &mut self,
        connection: u64,
        dialect: &Arc<Dialect>,
        port: u16,
        from: Side,
        message: &Message,
    ) {
        let is_chatter = from == Side::Server && dialect.is_unsolicited(from, message);
        if is_chatter && dialect.is_udp() {
            return;
        }
        self.bytes += message.bytes.len();
        self.is_cut_short |=
            self.steps.len() >= MAX_STEPS || self.bytes > MAX_BYTES || self.actors >= MAX_ACTORS;
        if self.is_cut_short {
            return;
        }
        let mut seat = self.seats.remove(&connection).unwrap_or_default();
        let is_opening = from == Side::Client && !std::mem::replace(&mut seat.has_client_spoken, true);
        self.values.learn(dialect, from, message, is_opening);
        match (dialect.is_http(), from) {
            (true, Side::Client) => seat.unanswered.push_back(message.clone()),
            (true, Side::Server) => seat
                .unanswered
                .pop_front()
                .into_iter()
                .for_each(|request| self.add_exchange(dialect, &request, message)),
            (false, _) => {
                if seat.actor.is_none() {
                    self.seat(&mut seat, dialect, port);
                }
                let is_reply = seat.asked.is_some_and(|asked| asked.elapsed() < REPLY_WINDOW);
                seat.asked =
                    (from == Side::Client && !dialect.is_unsolicited(from, message)).then(Instant::now);
                match from {
                    Side::Client => self.add_send(&seat.options, dialect.essential(from, message), message),
                    Side::Server if is_reply || !is_chatter => {
                        self.add_expect(&seat.options, dialect, message)
                    }
                    Side::Server => {}
                }
            }
        }
        self.seats.insert(connection, seat);
    }

    /// `from` is the first to close.
    pub(super) fn close(&mut self, connection: u64, from: Side) {
        let seat = self
            .seats
            .remove(&connection)
            .filter(|seat| seat.actor.is_some() && seat.options["via"] != "udp");
        if let Some(seat) = seat.filter(|_| !self.is_cut_short && !self.dialect.is_udp()) {
            self.push(
                if from == Side::Client { json!({"close": "fin"}) } else { json!({"expect": "close"}) },
                &seat.options,
            );
        }
    }

    fn new_actor(&mut self) -> usize {
        self.actors += 1;
        self.actors
    }

    fn options(&self, actor: usize, dialect: &Dialect) -> Value {
        let mut options = json!({"as": format!("client{actor}")});
        if dialect.endpoint != self.dialect.endpoint {
            options["via"] = dialect.endpoint.as_str().into();
        }
        options
    }

    fn seat(&mut self, seat: &mut Seat, dialect: &Dialect, port: u16) {
        let actor = *seat.actor.insert(self.new_actor());
        seat.options = self.options(actor, dialect);
        if dialect.protocol.standing_endpoints().all(|standing| *standing != dialect.endpoint) {
            let port = self.values.request(&json!({crate::PORT_FIELD: port}), &mut self.steps)
                [crate::PORT_FIELD]
                .take();
            self.push(json!({"connect": "new", "port": port}), &seat.options);
        }
    }

    /// A client is known by its cookie, whichever connection it comes on.
    fn add_exchange(&mut self, dialect: &Arc<Dialect>, request: &Message, response: &Message) {
        let cookies = request.value["headers"]["cookie"].as_str().unwrap_or_default();
        let known = cookies.split(';').find_map(|cookie| self.cookies.get(cookie.trim()).copied());
        let actor = known.or(self.guest).unwrap_or_else(|| self.new_actor());
        let given = response.value["headers"]["set-cookie"].as_str().unwrap_or_default();
        self.cookies
            .extend(given.lines().filter_map(|line| Some((line.split(';').next()?.to_owned(), actor))));
        if known.is_none() {
            self.guest = given.is_empty().then_some(actor);
        }
        let (mut sent, options) = (dialect.essential(Side::Client, request), self.options(actor, dialect));
        if let Some(headers) = sent.get_mut("headers").and_then(Value::as_object_mut) {
            headers.retain(|name, _| {
                !OWN_HEADERS.contains(&name.as_str()) && (name != "cookie" || known.is_none())
            });
        }
        // A query that is not UTF-8 has lost its bytes.
        if Wire::new(dialect, Side::Server, Start::Anywhere).bytes(&sent).is_err()
            || sent["query"].to_string().contains('\u{fffd}')
        {
            self.left_out += 1;
            return;
        }
        self.add_send(&options, sent, request);
        self.add_expect(&options, dialect, response);
    }

    fn add_send(&mut self, options: &Value, fields: Value, message: &Message) {
        let step = match fields {
            Value::Null => json!({"send": {"hex": self.values.harmless_hex(&message.bytes)}}),
            _ if message.findings.is_empty() => {
                json!({"send": self.values.request(&fields, &mut self.steps)})
            }
            _ => json!({"send": self.values.request(&fields, &mut self.steps), "invalid": true}),
        };
        self.push(step, options);
    }

    fn add_expect(&mut self, options: &Value, dialect: &Arc<Dialect>, message: &Message) {
        let mut fields = message.value.clone();
        let is_telling = |name: &str| match dialect.is_http() {
            true => {
                ["status", "json"].contains(&name) || (name == "text" && message.value.get("json").is_none())
            }
            false => !dialect.is_derived(name),
        };
        let Some(own) = fields.as_object_mut() else { return };
        own.retain(|name, _| is_telling(name));
        let pattern = self.values.expectation(&fields, self.steps.len());
        self.push(json!({"expect": pattern}), options);
    }

    fn push(&mut self, mut step: Value, options: &Value) {
        options.as_object().into_iter().flatten().for_each(|(name, option)| step[name] = option.clone());
        self.steps.push(step);
    }

    /// Writes the file, if there is anything new.
    pub fn save(&mut self) -> Result<()> {
        if self.saved_steps == self.steps.len() {
            return Ok(());
        }
        let name = yaml::flow(&self.dialect.protocol.name_in(&self.path).into());
        let (profile, role) = (&self.dialect.profile, self.dialect.role(Side::Server));
        let mut text = format!(
            "protocol: {name}\nprofile: {profile}\ntests: {role}\ncases:\n  - id: recorded\n    steps:\n"
        );
        for step in &self.steps {
            let mut step = step.clone();
            step.as_object_mut().filter(|_| self.actors == 1).map(|step| step.shift_remove("as"));
            text += &format!("      - {}\n", yaml::flow(&step));
        }
        netconform_syntax::save(&self.path, &text).map(|()| self.saved_steps = self.steps.len())
    }
}
