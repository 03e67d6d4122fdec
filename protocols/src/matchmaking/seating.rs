//! What must hold across all players and matches, whichever legal seating the server chose. It is meant for when
//! nothing is in flight, every waiting runner has polled again, and each match has just been fetched.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::ids;
use crate::{Captures, Exchange, Finding};

const STATUSES: [&str; 4] = ["CREATED", "OPENED", "CLOSED", "KILLED"];

#[derive(Default)]
struct Player<'a> {
    side: Option<&'a Value>,
    /// The match that it was told of and has not left.
    told: Option<&'a str>,
    is_waiting: bool,
}

pub fn check(exchanges: &[Exchange], captures: &Captures) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |requirement, detail: String| findings.push(Finding::unplaced(requirement, "", detail));
    let mut players: IndexMap<&str, Player<'_>> = IndexMap::new();
    let (mut first_seen, mut blobs) = (HashMap::new(), HashMap::new());
    let mut fetched: IndexMap<&str, &Value> = IndexMap::new();
    for Exchange { actor, request, response, .. } in exchanges {
        let (player, game) = (players.entry(actor).or_default(), &response.value["match"]);
        let id = game["matchId"].as_str().unwrap_or_default();
        match (request.kind().unwrap_or_default(), response.kind().unwrap_or_default()) {
            ("join" | "poll", "queued") => {
                *player = Player {
                    side: Some(&request.value["json"]["side"]),
                    is_waiting: player.told.is_none(),
                    ..*player
                }
            }
            ("poll", "matched") => (player.told, player.is_waiting) = (Some(id), false),
            ("quit" | "cancel", _) => (player.told, player.is_waiting) = (None, false),
            ("register", "match") => {
                _ = blobs.insert(id, &request.value["json"]["customData"]["SessionSettings"])
            }
            ("get_match", "match") => {
                let rank = |game: &Value| STATUSES.iter().position(|status| game["status"] == *status);
                if fetched.insert(id, game).is_some_and(|earlier| rank(earlier) > rank(game)) {
                    report("MM-13", format!("the status of match {id} went back to {}", game["status"]));
                }
            }
            _ => {}
        }
        if !game.is_object() {
            continue;
        }
        let first: &Value = first_seen.entry(id).or_insert(game);
        for (requirement, field) in
            [("MM-8", "/creator"), ("MM-6", "/props/EncryptionKey"), ("MM-5", "/props/MatchConfiguration")]
        {
            if first.pointer(field) != game.pointer(field) {
                report(requirement, format!("{} of match {id} changed", &field[1..]));
            }
        }
        if response.kind() == Some("matched")
            && blobs.get(id).is_some_and(|blob| **blob != game["customData"]["SessionSettings"])
        {
            report(
                "MM-10",
                format!("{actor} got other SessionSettings than the host of match {id} registered"),
            );
        }
    }

    let live: Vec<_> = fetched.iter().filter(|(_, game)| game["status"] != "KILLED").collect();
    let user_id = |actor: &str| captures.get(&format!("{actor}.id")).and_then(Value::as_str);
    let with_room = live.iter().find(|(_, game)| {
        game["status"] == "OPENED"
            && game["props"]["countB"].as_u64() > Some(ids(game, "sideB").count() as u64)
    });
    for (actor, player) in &players {
        let Some(user) = user_id(actor) else { continue };
        let seats: Vec<_> = live
            .iter()
            .filter(|(_, game)| ids(game, "Players").any(|id| id == user))
            .map(|(id, _)| **id)
            .collect();
        match (player.told, &seats[..]) {
            (_, [_, _, ..]) => report("MM-15", format!("{actor} is in {} live matches", seats.len())),
            (Some(told), _) if live.iter().any(|(id, _)| **id == told) && seats != [told] => {
                report("MM-7", format!("{actor} was told of match {told}, which does not list it"));
            }
            (None, [seat]) if player.is_waiting => {
                report("MM-15", format!("{actor} is told to wait, and match {seat} lists it"))
            }
            (None, [seat]) => {
                report("MM-17", format!("{actor} has left or never asked, and match {seat} lists it"))
            }
            _ => {}
        }
        let other_side = if player.side.is_some_and(|side| side == "A") { "sideB" } else { "sideA" };
        if live.iter().any(|(_, game)| ids(game, other_side).any(|id| id == user)) {
            report("MM-7", format!("{actor} is in {other_side}, which it did not ask for"));
        }
        if let Some((id, _)) = with_room.filter(|_| player.is_waiting && other_side == "sideA") {
            report("MM-16", format!("{actor} still waits although match {id} has room"));
        }
    }
    findings
}
