//! What each call of the admin API does. The library makes the same calls, without HTTP.

use std::sync::Arc;

use netconform_protocols::{Captures, Dialect, Names, Redactor};
use netconform_syntax::{Error, Key, Kind, Node, closest, is_yaml};
use netconform_transport::{Finish, Rule, Stop};
use serde_json::{Map, Value, json};

use super::queries::Query;
use crate::Service;
use crate::journal::Journal;
use crate::recorder::locked;
use crate::service::Mocks;
use crate::spec::compile_rules;
use crate::unit::Unit;

const MAX_ADDED_RULES: usize = 10_000;

/// Each path with its methods. The OpenAPI description has the same.
const ROUTES: [(&str, &[&str]); 14] = [
    ("/mocks", &["GET"]),
    ("/journal", &["GET", "POST", "DELETE"]),
    ("/expect", &["POST"]),
    ("/findings", &["GET"]),
    ("/rules", &["GET", "POST", "DELETE"]),
    ("/rules/{id}", &["DELETE"]),
    ("/settings", &["GET", "PATCH"]),
    ("/state", &["GET"]),
    ("/log", &["POST"]),
    ("/push", &["POST"]),
    ("/connections", &["GET", "DELETE"]),
    ("/connections/{id}", &["DELETE"]),
    ("/clock", &["POST"]),
    ("/reset", &["POST"]),
];

pub(crate) struct Call<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub query: &'a Value,
    pub body: &'a str,
}

pub(crate) struct Refusal {
    pub status: u16,
    pub body: Value,
}

type Answer = Result<Value, Refusal>;

impl Refusal {
    pub fn new(status: u16, error: impl Into<String>) -> Self {
        Self { status, body: json!({"error": error.into()}) }
    }

    fn with_status(status: u16, error: Error) -> Self {
        Self::new(status, Error { span: None, ..error }.to_string())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::with_status(400, error)
    }
}

impl Call<'_> {
    /// The route, and the id in the path.
    fn route(&self) -> Result<(&'static str, Option<u64>), Refusal> {
        let numbered = self
            .path
            .rsplit_once('/')
            .and_then(|(start, id)| Some((format!("{start}/{{id}}"), id.parse().ok()?)));
        let (path, id) = numbered.unzip();
        let path = path.as_deref().unwrap_or(self.path);
        let paths = || ROUTES.iter().map(|(known, _)| *known);
        match ROUTES.iter().find(|(known, _)| *known == path && known.ends_with('}') == id.is_some()) {
            Some((route, methods)) if methods.contains(&self.method) => Ok((route, id)),
            Some((route, methods)) => Err(Refusal::new(405, format!("{route} takes {}", methods.join(", ")))),
            None => Err(Refusal::new(
                404,
                format!("there is no such route; see {}", closest(path, paths()).unwrap_or("/openapi.json")),
            )),
        }
    }

    /// The body, as JSON or YAML, or else the query's parameters.
    fn input(&self) -> Result<Node, Refusal> {
        // Only where nothing is lost by it, as `1.50` would lose its zero.
        let typed = |value: &Value| {
            let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            parsed
                .filter(|parsed| {
                    parsed.is_object()
                        || parsed.is_array()
                        || value.as_str() == Some(&parsed.to_string()) && !parsed.is_string()
                })
                .unwrap_or_else(|| value.clone())
        };
        let given = self.query.as_object().into_iter().flatten().filter(|(name, _)| *name != "mock");
        let query: Map<_, _> = given.map(|(name, value)| (name.clone(), typed(value))).collect();
        let text = match (self.body.trim_start_matches('\u{feff}'), query.is_empty()) {
            (body, _) if body.trim().is_empty() => Value::Object(query).to_string(),
            // YAML lacks JSON's pairs of escapes for one character.
            (body, true) if body.to_ascii_lowercase().contains("\\ud") => {
                serde_json::from_str::<Value>(body).map_or_else(|_| body.to_owned(), |json| json.to_string())
            }
            (body, true) => body.to_owned(),
            (_, false) => return Err(Refusal::new(400, "give a body or parameters, and not both")),
        };
        Ok(netconform_syntax::parse("the request", &text)?)
    }
}

impl Mocks {
    fn named(&self, name: &Value) -> Result<usize, Refusal> {
        let names = || self.units.iter().filter_map(|unit| unit.spec.name.as_deref());
        match name.as_str() {
            None if self.units.len() == 1 => Ok(0),
            None => Err(Refusal::new(
                400,
                format!("add ?mock=NAME, one of: {}", names().collect::<Vec<_>>().join(", ")),
            )),
            Some(name) => (self.units.iter().position(|unit| unit.name() == name)).ok_or_else(|| {
                Refusal::with_status(404, Error::unknown("mock", name, self.units.iter().map(Unit::name)))
            }),
        }
    }
}

impl Service {
    pub(crate) async fn call(&self, call: Call<'_>) -> Answer {
        let ((route, id), mut mocks) = (call.route()?, self.mocks.lock().await);
        match route {
            "/mocks" => {
                return Ok(call
                    .input()?
                    .fields(&[])
                    .map(|_| mocks.units.iter().map(Unit::describe).collect())?);
            }
            "/reset" if call.query["mock"].is_null() => {
                call.input()?.fields(&[])?;
                for unit in &mut mocks.units {
                    unit.reset().await.map_err(|error| Refusal::with_status(409, error))?;
                }
                return Ok(json!({}));
            }
            _ => {}
        }
        let at = mocks.named(&call.query["mock"])?;
        let (journal, dialect) = (mocks.units[at].journal(), mocks.units[at].dialect.clone());
        let mut redactor = journal.screen().redactor().clone();
        let answer = async {
            let input = call.input()?;
            input.to_json().iter().for_each(|given| redactor.learn_fields(given));
            if let ("/journal", "GET" | "POST") | ("/expect", _) = (route, call.method) {
                // A wait must hold up no other call.
                drop(mocks);
                let query = Query::read(&input, &dialect, route == "/expect")?;
                return if route == "/expect" {
                    query.expect(&journal, &redactor).await
                } else {
                    Ok(query.search(&journal).await)
                };
            }
            let Mocks { units, last_rule_id, .. } = &mut *mocks;
            let unit = &mut units[at];
            let takes_input = matches!(call.method, "POST" | "PATCH") && route != "/reset"
                || route.starts_with("/connections") && call.method == "DELETE";
            if !takes_input {
                input.fields(&[])?;
            }
            match (route, call.method) {
                ("/journal", _) => journal.clear(),
                ("/findings", _) => return Ok(journal.findings()),
                ("/rules", "GET") => return Ok(unit.list_rules(&redactor)),
                ("/rules", "POST") => return unit.add_rules(&input, last_rule_id),
                ("/rules" | "/rules/{id}", _) => unit.remove_rules(id)?,
                ("/settings", "GET") => return Ok(hide(&redactor, &unit.dialect.settings.to_json())),
                ("/settings", _) => unit.change_settings(&input, &journal)?,
                ("/state", _) => return Ok(hide(&redactor, &unit.control.state())),
                ("/connections", "GET") => return Ok(unit.list_connections()),
                ("/reset", _) => unit.reset().await.map_err(|error| Refusal::with_status(409, error))?,
                _ => return unit.act(route, id, &input),
            }
            Ok(json!({}))
        };
        answer.await.map_err(|mut refusal| {
            refusal.body["error"] = redactor.text(refusal.body["error"].as_str().unwrap_or_default()).into();
            refusal
        })
    }
}

fn hide(redactor: &Redactor, value: &Value) -> Value {
    redactor.value(value, &mut { usize::MAX })
}

impl Unit {
    fn name(&self) -> &str {
        self.spec.name.as_ref().unwrap_or(&self.dialect.protocol.name)
    }

    fn journal(&self) -> Arc<Journal> {
        locked(&self.recorder).journal.clone().expect("a mock that takes calls keeps a journal")
    }

    fn status(&self) -> &'static str {
        match *self.stopped.borrow() {
            Some(Stop::Exited) => "exited",
            Some(Stop::Crashed) => "crashed",
            None if self.control.is_hung() => "hung",
            None => "running",
        }
    }

    fn describe(&self) -> Value {
        json!({
            "name": self.name(), "protocol": self.dialect.protocol.name, "profile": self.dialect.profile,
            "role": self.dialect.role(self.spec.side), "listening": self.listening(), "status": self.status(),
            "clock_ms": self.control.now().as_millis() as u64,
        })
    }

    fn list_rules(&self, redactor: &Redactor) -> Value {
        let added = self.added_rules.iter().map(|(id, rule)| (Some(*id), rule));
        let describe = |(id, rule): (_, &Arc<Rule>)| {
            let written = hide(redactor, &rule.source.to_json().unwrap_or_default());
            json!({"id": id, "rule": written, "matches": self.rules.matches_of(rule)})
        };
        added.chain(self.spec.rules.iter().map(|rule| (None, rule))).map(describe).collect()
    }

    fn add_rules(&mut self, input: &Node, last_id: &mut u64) -> Answer {
        let (dialect, side) = (self.dialect.at(&self.dialect.protocol.endpoints()[0])?, self.spec.side);
        let rules = match input.get("preset") {
            Some(_) => Rule::preset(input.fields(&["preset"])?.required("preset")?.text()?, &dialect, side)?,
            // Which protocol a path names could be told only by reading that file.
            None if input
                .get("protocol")
                .is_some_and(|name| name.text().is_ok_and(|name| is_yaml(name.as_ref()))) =>
            {
                let rest = input.entries()?.iter().filter(|(key, _)| &*key.name != "protocol").cloned();
                compile_rules(&input.replaced(Kind::Map(rest.collect()))?, &dialect, side)?
            }
            None => compile_rules(input, &dialect, side)?,
        };
        if self.added_rules.len() + rules.len() > MAX_ADDED_RULES {
            return Err(Refusal::new(409, format!("a mock takes at most {MAX_ADDED_RULES} added rules")));
        }
        *last_id += 1;
        self.added_rules.splice(..0, rules.into_iter().map(|rule| (*last_id, rule)));
        self.apply_rules();
        Ok(json!({"id": last_id}))
    }

    fn remove_rules(&mut self, id: Option<u64>) -> Result<(), Refusal> {
        let removed = self.added_rules.extract_if(.., |(own, _)| id.is_none_or(|id| id == *own)).count();
        self.apply_rules();
        if removed == 0 && id.is_some() {
            Err(Refusal::new(404, "no added rule has that id"))
        } else {
            Ok(())
        }
    }

    fn change_settings(&mut self, input: &Node, journal: &Journal) -> Result<(), Refusal> {
        if input.entries()?.is_empty() || input.get("role").is_some() {
            return Err(Refusal::new(400, "give the settings to change, as GET /settings names them"));
        }
        // What was read and is sent back as it was stays as it is, with its secrets.
        let shown = hide(journal.screen().redactor(), &self.dialect.settings.to_json());
        let is_new = |(key, value): &&(Key, Node)| value.to_json().ok().as_ref() != shown.get(&*key.name);
        let changes = input.replaced(Kind::Map(input.entries()?.iter().filter(is_new).cloned().collect()))?;
        if changes.to_json()?.to_string().contains("\"***\"") {
            return Err(Refusal::new(
                400,
                "`***` stands for a secret that is not shown; give the real value",
            ));
        }
        Ok(self.reconfigure(self.dialect.with(&changes)?)?)
    }

    fn list_connections(&self) -> Value {
        let open = self.control.connections().into_iter();
        open.map(|(id, peer)| json!({"id": id, "endpoint": peer.dialect.endpoint, "peer": peer.address, "port": peer.port})).collect()
    }

    /// The calls that only a mock that runs can carry out.
    fn act(&mut self, route: &str, id: Option<u64>, input: &Node) -> Answer {
        if self.status() != "running" {
            return Err(Refusal::new(
                409,
                format!("the mock has {}; POST /reset starts it again", self.status()),
            ));
        }
        match route {
            "/log" => match self.control.log(input.fields(&["line"])?.required("line")?.text()?) {
                true => Ok(json!({})),
                false => Err(Refusal::new(409, "in this protocol and profile, a server sends no log")),
            },
            "/clock" => {
                self.control.advance(input.fields(&["advance"])?.required("advance")?.duration()?);
                locked(&self.recorder).disturb_all();
                Ok(json!({"clock_ms": self.control.now().as_millis() as u64}))
            }
            "/push" => self.push(input),
            _ => {
                let endings = [
                    ("close", Finish::Close),
                    ("reset", Finish::Reset),
                    ("fin", Finish::HalfClose),
                    ("stall", Finish::Stall),
                ];
                let how = input.fields(&["how"])?.optional("how", |how| how.choice("ending", &endings))?;
                let ids = self.chosen(id, None)?;
                ids.iter().for_each(|(id, _)| _ = self.control.finish(*id, how.unwrap_or(Finish::Close)));
                Ok(json!({"connections": ids.iter().map(|(id, _)| id).collect::<Vec<_>>()}))
            }
        }
    }

    /// One connection, or all of an endpoint, or all.
    fn chosen(&self, id: Option<u64>, endpoint: Option<&str>) -> Result<Vec<(u64, Arc<Dialect>)>, Refusal> {
        let open = self.control.connections().into_iter().map(|(own, peer)| (own, peer.dialect));
        let is_meant = |(own, dialect): &(u64, Arc<Dialect>)| {
            id.is_none_or(|id| id == *own) && endpoint.is_none_or(|endpoint| endpoint == dialect.endpoint)
        };
        let chosen: Vec<_> = open.filter(is_meant).collect();
        if chosen.is_empty() && id.is_some() {
            Err(Refusal::new(404, "there is no such connection"))
        } else {
            Ok(chosen)
        }
    }

    fn push(&self, input: &Node) -> Answer {
        let fields = input.fields(&["message", "connection", "via", "invalid"])?;
        let id = fields.optional("connection", Node::count)?.map(|id| id as u64);
        let via = fields.optional("via", |via| self.dialect.at(via.text()?))?;
        let endpoint =
            via.as_ref().or(id.is_none().then_some(&self.dialect)).map(|dialect| dialect.endpoint.as_str());
        let (chosen, names) = (self.chosen(id, endpoint)?, Names::new(self.dialect.settings.scope()));
        let dialect = chosen.first().map(|(_, own)| own).or(via.as_ref()).unwrap_or(&self.dialect);
        let written = names.scope.expand(fields.required("message")?)?;
        let messages = dialect.outgoing(&written, &names, self.spec.side, fields.flag("invalid")?)?;
        if chosen.is_empty() {
            return Err(Refusal::new(409, format!("nobody is connected over {}", dialect.endpoint)));
        }
        for (id, _) in &chosen {
            messages.iter().for_each(|message| _ = self.control.push(*id, message.fill(&Captures::new())));
        }
        Ok(json!({"connections": chosen.iter().map(|(id, _)| id).collect::<Vec<_>>()}))
    }
}

#[test]
fn the_openapi_description_has_each_route() {
    let description: Value = serde_json::from_str(include_str!("openapi.json")).unwrap();
    let names = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(names(&description["paths"]), ROUTES.map(|(path, _)| path));
    for (path, methods) in ROUTES {
        assert_eq!(names(&description["paths"][path]).join(" ").to_uppercase(), methods.join(" "));
    }
}
