//! Deathgarden's matchmaking API: JSON over HTTP. Side A hunts and hosts, and side B runs.

mod conduct;
mod responses;
mod routes;
mod seating;
pub mod session_settings;

use serde_json::{Map, Value};

use crate::http::{self, Api};
use crate::invariant::Invariants;
use crate::{Codec, Dialect, Finding, Start};

/// What the game sends, and the start of what `rebirth` demands.
pub const USER_AGENT: &str = "TheExit/++UE4+Release-4.21-CL-0";

pub(crate) const INVARIANTS: Invariants = &[("seating", seating::check), ("conduct", conduct::check)];

pub(crate) fn codec(dialect: &Dialect, start: Start) -> Box<dyn Codec> {
    http::codec(dialect, start, Matchmaking)
}

/// The `gameMode` that belongs to a `MatchConfiguration`.
pub fn game_mode(configuration: &str) -> String {
    format!("{:x}-Default", md5::compute(configuration))
}

struct Matchmaking;

impl Api for Matchmaking {
    fn read_request(&self, request: &mut Map<String, Value>, _: &mut Vec<Finding>) -> Option<&'static str> {
        let (route, params) = routes::find(request)?;
        let blob = request
            .get("json")
            .filter(|_| route == "register")
            .map(|json| &json["customData"]["SessionSettings"]);
        request.extend(blob.and_then(session_settings::field));
        request.insert("type".into(), route.into());
        request.extend((!params.is_empty()).then(|| ("params".into(), Value::Object(params))));
        Some(route)
    }

    fn read_response(
        &self,
        asked: Option<Option<&str>>,
        response: &mut Map<String, Value>,
        findings: &mut Vec<Finding>,
    ) {
        responses::read(asked, response, findings);
    }
}

/// The ids in a list of a decoded match.
fn ids<'a>(game: &'a Value, list: &str) -> impl Iterator<Item = &'a str> + Clone {
    game[list].as_array().into_iter().flatten().filter_map(Value::as_str)
}
