//! One match, and how the API writes it.

use std::time::Duration;

use netconform_protocols::matchmaking::game_mode;
use serde::Serialize;
use serde_json::{Value, json};

use super::UserId;

pub const HUNTERS: usize = 0;
pub const RUNNERS: usize = 1;

const MAPS: [&str; 6] =
    ["ARC_Expedition", "ARC_BlastFurnace", "DES_GoldRush", "DES_Mayan", "WA_Cemetery", "WA_Rivers"];

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Created,
    Opened,
    Closed,
    Killed,
}

pub struct Game {
    pub id: String,
    pub category: String,
    pub configuration: String,
    pub encryption_key: String,
    /// In seconds since 1970.
    pub created: u64,
    pub status: Status,
    /// By side. The creator is the first hunter.
    pub seated: [Vec<UserId>; 2],
    pub counts: [usize; 2],
    /// For a private match, who may take a seat, by side.
    pub invited: Option<[Vec<UserId>; 2]>,
    pub session_settings: Option<String>,
    /// When it is killed for its host's silence or, once killed, forgotten.
    pub expires: Duration,
}

/// The map whose `gameMode` is `wanted`, or else the one that `roll` picks.
pub fn configuration(wanted: &str, roll: usize) -> String {
    let all = MAPS.map(|map| format!("/Game/Configuration/MatchConfig/MatchConfig_{map}.MatchConfig_{map}"));
    all.iter().find(|each| game_mode(each) == wanted).unwrap_or(&all[roll % all.len()]).clone()
}

impl Game {
    pub fn creator(&self) -> &UserId {
        &self.seated[HUNTERS][0]
    }

    pub fn room(&self, side: usize) -> usize {
        self.counts[side] - self.seated[side].len()
    }

    /// Three keys have a capital everywhere but in a poll's `matchData`.
    pub fn to_json(&self, in_poll: bool) -> Value {
        let [id, category, schema] =
            if in_poll { ["matchId", "category", "schema"] } else { ["MatchId", "Category", "Schema"] };
        let unregistered = if in_poll { Value::Null } else { "".into() };
        json!({
            id: self.id, category: self.category, schema: 3, "status": self.status, "creator": self.creator(),
            "Players": self.seated.concat(), "sideA": self.seated[HUNTERS], "sideB": self.seated[RUNNERS],
            "creationDateTime": self.created,
            "customData": {"SessionSettings": self.session_settings.as_deref().map_or(unregistered, Value::from)},
            "props": {
                "EncryptionKey": self.encryption_key, "MatchConfiguration": self.configuration, "gameMode": game_mode(&self.configuration),
                "countA": self.counts[HUNTERS], "countB": self.counts[RUNNERS], "platform": "",
            },
            "churn": 0, "geolocation": [], "rank": 1, "reason": "", "region": "all", "skill": [], "version": 2,
        })
    }
}
