//! The order in which one client may send its requests.

use std::time::Duration;

use serde_json::Value;

use crate::{Captures, Exchange, Finding};

const QUEUEING: &str = "MM-37";
const HOSTING: &str = "MM-38";
const UPKEEP: &str = "MM-39";
/// The document's 5 s, with room for a slow machine.
const LONGEST_SILENCE: Duration = Duration::from_secs(8);
/// Not 404 or 409, which a sound request gets when its match has just ended.
const REFUSALS: [u64; 4] = [400, 401, 403, 405];

/// The requirement that a request on this route serves.
fn purpose(route: &str) -> Option<&'static str> {
    match route {
        "join" | "poll" => Some(QUEUEING),
        "register" | "upload" => Some(HOSTING),
        "get_match" | "close" | "kill" | "quit" | "remove_user" => Some(UPKEEP),
        _ => None,
    }
}

/// A request that the server does not take, or that is about another match, has not done its job.
fn misdirection(Exchange { request, response, .. }: &Exchange, own_match: &Value) -> Option<Finding> {
    let route = request.kind()?;
    let (named, status) = (&request.value["params"]["match"], response.value["status"].as_u64()?);
    let detail = if !named.is_null() && named != own_match {
        format!("its `{route}` names the match {named}, and its own is {own_match}")
    } else if REFUSALS.contains(&status) {
        format!(
            "its `{route}` got {status}: {}",
            response.value["json"]["message"].as_str().unwrap_or_default()
        )
    } else {
        return None;
    };
    Some(Finding::unplaced(purpose(route)?, "", detail))
}

pub fn check(exchanges: &[Exchange], _: &Captures) -> Vec<Finding> {
    let (mut findings, mut misdirected, mut own_match) = (Vec::new(), Vec::new(), &Value::Null);
    let mut report = |requirement, detail: &str| findings.push(Finding::unplaced(requirement, "", detail));
    let (mut user, mut joined_with, mut is_creator, mut last_look) = (&Value::Null, None, false, None);
    for exchange @ Exchange { at, request, response, .. } in exchanges {
        misdirected.extend(misdirection(exchange, own_match));
        let mut body = request.value["json"].clone();
        body.as_object_mut().map(|body| body.remove("checkOnly"));
        match request.kind().unwrap_or_default() {
            "login" => user = &response.value["json"]["userId"],
            "join" if response.value["status"] != 200 => {}
            "join" if joined_with.is_some() => report(QUEUEING, "it joined again while it was in the queue"),
            "join" => (joined_with, last_look) = (Some(body), None),
            "poll" if joined_with.is_none() => {
                report(QUEUEING, "it polled without having joined, or after it was matched")
            }
            "poll" if joined_with.as_ref() != Some(&body) => {
                report(QUEUEING, "a poll differs from the join in more than `checkOnly`")
            }
            "register" | "upload" if !is_creator => {
                report(HOSTING, "it registered or uploaded although it is not the creator")
            }
            "close" | "kill" if !is_creator => {
                report(UPKEEP, "it closed or killed a match although it is not the creator")
            }
            "get_match" if last_look.replace(*at).is_some_and(|last| *at - last > LONGEST_SILENCE) => {
                report(UPKEEP, "over 8 s passed between two requests for its match");
            }
            "cancel" | "event" => joined_with = None,
            _ => {}
        }
        if response.kind() == Some("matched") {
            (joined_with, is_creator) = (None, response.value["match"]["creator"] == *user);
            own_match = &response.value["match"]["matchId"];
        }
    }
    [misdirected, findings].concat()
}
