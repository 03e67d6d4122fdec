//! A server's three replies, from its settings.

use std::sync::Arc;

use netconform_protocols::{Dialect, Settings, Side, Start, Wire};
use netconform_syntax::{Error, Result};
use netconform_transport::Prepared;
use serde_json::{Map, Value, json};

const ARMA_APP_ID: u64 = 107_410;
const STEAM_ID: &str = "90071992547409921";
const COMPRESSED: u32 = 1 << 31;

pub struct Replies {
    pub info: Arc<Prepared>,
    pub players: Arc<Prepared>,
    pub rules: Arc<Prepared>,
}

impl Replies {
    pub fn new(dialect: &Arc<Dialect>) -> Result<Self> {
        let settings = &dialect.settings;
        let (mut info, mut rules) = (info(settings), rules(settings));
        if dialect.profile == "arma3" {
            let tags = tags(settings);
            rules["browser"] = browser(settings, tags.get("difficulty").and_then(Value::as_u64).unwrap_or(0));
            extend(&mut info, json!({"folder": "Arma3", "app_id": 0, "game_id": ARMA_APP_ID, "tags": tags}));
        } else {
            let app_id = settings.integer("app_id");
            let (folder, keywords, short_id) =
                (settings.text("folder"), settings.text("keywords"), u16::try_from(app_id).unwrap_or(0));
            extend(
                &mut info,
                json!({"folder": folder, "app_id": short_id, "game_id": app_id, "keywords": keywords}),
            );
        }
        let players = json!({"type": "players", "players": settings.get("players")});
        // The players come first, so that too many of them are refused by that name.
        Ok(Self {
            players: prepare(dialect, players, 2)?,
            info: prepare(dialect, info, 1)?,
            rules: prepare(dialect, rules, 3)?,
        })
    }
}

fn extend(message: &mut Value, more: Value) {
    if let (Value::Object(fields), Value::Object(more)) = (message, more) {
        fields.extend(more);
    }
}

fn info(settings: &Settings) -> Value {
    json!({
        "type": "info", "protocol": 17, "name": settings.text("name"), "map": settings.text("map"), "game": settings.text("game"),
        "players": settings.data::<Vec<Value>>("players").len(), "max_players": settings.integer("max_players"),
        "server_type": "d", "environment": "w", "visibility": u8::from(settings.text("needs_password") == "yes"),
        "version": settings.text("version"), "port": settings.integer("game_port"), "steam_id": STEAM_ID,
    })
}

fn tags(settings: &Settings) -> Map<String, Value> {
    let required_version = settings.text("version").split('.').take(2).collect::<Vec<_>>().join(".");
    let mut tags = json!({
        "battleye": true, "required_version": required_version, "required_build": 0, "state": "playing", "difficulty": 2,
        "equal_mods": false, "locked": false, "verify_signatures": true, "dedicated": true, "game_type": "coop",
        "language": 65545, "content_hash": "5e1f0c3a", "file_patching": false, "position": {"longitude": 14, "latitude": 50},
        "platform": "windows", "minutes_left": 15, "param1": 0, "param2": 0,
    });
    extend(&mut tags, settings.data("tags"));
    tags.as_object().cloned().unwrap_or_default()
}

fn rules(settings: &Settings) -> Value {
    let rule = |(key, value): (String, Value)| json!({"key": key, "value": value.as_str().map_or_else(|| value.to_string(), str::to_owned)});
    json!({"type": "rules", "rules": settings.data::<Map<_, _>>("rules").into_iter().map(rule).collect::<Value>()})
}

fn browser(settings: &Settings, level: u64) -> Value {
    // Any number serves as a hash, so long as it stays the same.
    let hash = |of: &dyn ToString| {
        md5::compute(of.to_string()).0.first_chunk().map(|bytes| u32::from_le_bytes(*bytes))
    };
    let dlc: Vec<_> = settings
        .data::<Vec<String>>("dlc")
        .iter()
        .map(|name| json!({"name": name, "hash": hash(name)}))
        .collect();
    let mut mods: Vec<Value> = settings.data("mods");
    for each in mods.iter_mut().filter(|each| each.get("hash").is_none()) {
        each["hash"] = hash(each).into();
    }
    json!({
        "difficulty": {"level": level, "ai_level": 1, "third_person": true}, "crosshair": 1,
        "dlc": dlc, "mods": mods, "signatures": settings.get("signatures"),
    })
}

/// Splits a reply that needs it, and refuses one that is not valid as it would go out.
fn prepare(dialect: &Arc<Dialect>, mut reply: Value, id: u32) -> Result<Arc<Prepared>> {
    let (settings, kind) = (&dialect.settings, reply["type"].as_str().unwrap_or_default().to_owned());
    let unfit = |problem: &dyn std::fmt::Display| {
        Error::new(format!("the settings do not fit the mock's `{kind}` reply: {problem}"))
    };
    let mut wire = Wire::new(dialect, Side::Client, Start::Anywhere);
    let (layout, size) = (settings.text("split"), settings.integer("split_size"));
    if layout != "no" && !wire.bytes(&reply).is_ok_and(|whole| whole.bytes.len() as u64 <= size) {
        let compressed = settings.text("compress") == "yes";
        reply["split"] = json!({"layout": layout, "size": size, "compressed": compressed, "id": id | if compressed { COMPRESSED } else { 0 }});
    }
    match wire.preview(&reply).map_err(|error| unfit(&error))?.findings.first() {
        Some(finding) => Err(unfit(finding)),
        None => Ok(Prepared::new(reply)),
    }
}
