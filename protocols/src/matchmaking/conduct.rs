//! The order in which one client may send its requests.

use std::time::Duration;

use serde_json::Value;

use crate::{Captures, Exchange, Finding};

const QUEUEING: &str = "MM-37";
const HOSTING: &str = "MM-38";
const UPKEEP: &str = "MM-39";
/// The document's 5 s, with room for a slow machine.
const LONGEST_SILENCE: Duration = Duration::from_secs(8);

pub fn check(exchanges: &[Exchange], _: &Captures) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |requirement, detail: &str| findings.push(Finding::unplaced(requirement, "", detail));
    let (mut user, mut joined_with, mut is_creator, mut last_look) = (&Value::Null, None, false, None);
    for Exchange { at, request, response, .. } in exchanges {
        let mut body = request.value["json"].clone();
        body.as_object_mut().map(|body| body.remove("checkOnly"));
        match request.kind().unwrap_or_default() {
            "login" => user = &response.value["json"]["userId"],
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
        }
    }
    findings
}
