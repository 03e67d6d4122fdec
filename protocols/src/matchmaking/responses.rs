//! Names a response, and gives its match or queue data one spelling, since servers differ in letter case.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{game_mode, ids, session_settings};
use crate::Finding;

const HASHED_MODE: &str = "MM-5";
const ALL_MEMBERS: &str = "MM-7";
const CAPACITY: &str = "MM-14";
const ONE_SEAT: &str = "MM-15";

const KEYS: [&str; 32] = [
    "status",
    "queueData",
    "matchData",
    "ETA",
    "position",
    "sizeA",
    "sizeB",
    "stable",
    "matchId",
    "category",
    "schema",
    "Players",
    "churn",
    "creationDateTime",
    "creator",
    "customData",
    "SessionSettings",
    "geolocation",
    "props",
    "EncryptionKey",
    "MatchConfiguration",
    "countA",
    "countB",
    "gameMode",
    "platform",
    "rank",
    "reason",
    "region",
    "sideA",
    "sideB",
    "skill",
    "version",
];

pub fn read(asked: Option<Option<&str>>, response: &mut Map<String, Value>, findings: &mut Vec<Finding>) {
    if response["status"].as_u64().is_none_or(|status| status / 100 != 2) {
        return;
    }
    let mut body = response.get("json").map(respelled).unwrap_or_default();
    let route = asked.unwrap_or_else(|| route_by_shape(&body));
    let status = body["status"].as_str().unwrap_or_default().to_owned();
    let (kind, detail) = match (route.unwrap_or_default(), status.as_str()) {
        ("regions", _) => ("region_list", None),
        ("login", _) => ("session", None),
        ("join" | "poll", "QUEUED") => ("queued", Some(("queue", body["queueData"].take()))),
        ("join" | "poll", "MATCHED") => ("matched", Some(("match", body["matchData"].take()))),
        ("get_match", "DESTROYED") => ("placeholder", None),
        ("get_match" | "register" | "close" | "kill" | "create", _) if body.is_object() => {
            ("match", Some(("match", body)))
        }
        ("host_private", _) => {
            let id = body["message"].as_str().and_then(|message| message.strip_prefix("MatchID: "));
            ("private_match", Some(("match", serde_json::json!({"matchId": id}))))
        }
        _ => return,
    };
    response.insert("type".into(), kind.into());
    if let Some((_, game)) = detail.as_ref().filter(|_| matches!(kind, "match" | "matched")) {
        check_match(game, findings);
        response.extend(session_settings::field(&game["customData"]["SessionSettings"]));
    }
    response.extend(detail.map(|(name, value)| (name.into(), value)));
}

/// For a response that is read without its request.
fn route_by_shape(body: &Value) -> Option<&'static str> {
    let marks = [("queueData", "poll"), ("matchData", "poll"), ("matchId", "get_match"), ("userId", "login")];
    marks
        .into_iter()
        .find(|(key, _)| body.get(key).is_some())
        .map(|(_, route)| route)
        .or(body.is_array().then_some("regions"))
}

fn respelled(value: &Value) -> Value {
    let Value::Object(fields) = value else { return value.clone() };
    let field = |(name, value): (&String, &Value)| {
        let name = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(name)).unwrap_or(name);
        let status = value.as_str().filter(|_| name == "status").map(|status| status.to_uppercase().into());
        (name.to_owned(), status.unwrap_or_else(|| respelled(value)))
    };
    Value::Object(fields.iter().map(field).collect())
}

/// The rules across fields. A field of the wrong type is left to the schema.
fn check_match(game: &Value, findings: &mut Vec<Finding>) {
    let mut report = |requirement, field: &str, detail: String| {
        findings.push(Finding::unplaced(requirement, &format!("match.{field}"), detail))
    };
    let props = &game["props"];
    if let Some((mode, wanted)) =
        props["gameMode"].as_str().zip(props["MatchConfiguration"].as_str().map(game_mode))
        && mode != wanted
    {
        report(HASHED_MODE, "props.gameMode", format!("it is not {wanted}, the MD5 of the configuration"));
    }
    for (side, count) in [("sideA", "countA"), ("sideB", "countB")] {
        let seated = ids(game, side).count();
        if let Some(seats) = props[count].as_u64().filter(|seats| *seats < seated as u64) {
            report(CAPACITY, side, format!("it holds {seated} players, and {count} is {seats}"));
        }
    }
    let seated = ids(game, "sideA").chain(ids(game, "sideB"));
    let distinct: HashSet<_> = seated.clone().collect();
    if distinct.len() < seated.count() {
        report(ONE_SEAT, "sideB", "a player has two seats".into());
    }
    if game["Players"].is_array() && distinct != ids(game, "Players").collect() {
        report(ALL_MEMBERS, "Players", "it is not the players of sideA and sideB together".into());
    }
    if game["status"] != "KILLED"
        && game["creator"].as_str().is_some_and(|creator| ids(game, "sideA").all(|id| id != creator))
    {
        report(ALL_MEMBERS, "sideA", "it lacks the creator".into());
    }
}
