//! Which call of the admin API does what. The library makes the same calls, without HTTP.

use netconform_syntax::{Error, Node, closest};
use serde_json::{Map, Value, json};

use super::actions::hide;
use super::queries::Query;
use crate::Service;
use crate::service::Mocks;
use crate::unit::Unit;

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

pub(super) type Answer = Result<Value, Refusal>;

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

#[test]
fn the_openapi_description_has_each_route() {
    let description: Value = serde_json::from_str(include_str!("openapi.json")).unwrap();
    let names = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(names(&description["paths"]), ROUTES.map(|(path, _)| path));
    for (path, methods) in ROUTES {
        assert_eq!(names(&description["paths"][path]).join(" ").to_uppercase(), methods.join(" "));
    }
}
