//! What happens in a game, as the messages of a profile.

use std::collections::HashMap;

use netconform_protocols::{Dialect, Setting};
use serde_json::{Value, json};

use super::game::{Change, Entity, Game, Kind, Title};

pub struct Wording {
    pub is_documented: bool,
    assets: HashMap<String, String>,
    player_type: String,
}

impl Wording {
    pub fn new(dialect: &Dialect) -> Self {
        let defaults = dialect
            .protocol
            .settings(&dialect.profile)
            .find(|(name, _)| *name == "assets")
            .map(|(_, setting)| Setting::default_value(setting));
        let mut assets: HashMap<_, _> =
            defaults.and_then(|defaults| serde_json::from_value(defaults).ok()).unwrap_or_default();
        assets.extend(dialect.settings.data::<HashMap<_, _>>("assets"));
        let player_type =
            dialect.settings.get("player_type").and_then(Value::as_str).unwrap_or_default().to_owned();
        Self { is_documented: dialect.profile == "documented", assets, player_type }
    }

    /// The asset's name, the object that the real client looks up, and the scale.
    fn look(&self, game: &Game, kind: Kind) -> (&str, &'static str, f64) {
        let (asset, object, scale) = match (kind, game.title) {
            (Kind::Background, Title::RType) => ("background", "Background", 1.0),
            (Kind::Background, Title::Pong) => ("court", "Border", 1.0),
            (Kind::Player, Title::RType) => ("ship", "Spaceship", 1.0),
            (Kind::Player, Title::Pong) => ("paddle", "Player", 0.75),
            (Kind::Shot, _) => ("shot", "PlayerProjectile", 0.25),
            (Kind::Enemy, _) => ("enemy", "Worm", 1.0),
            (Kind::Ball, _) => ("ball", "Ball", 0.75),
            (Kind::Score(_), _) => ("font", "Text", 1.0),
            (Kind::Sound(name), _) => (name, "", 0.0),
        };
        (&self.assets[asset], object, scale)
    }

    fn config(&self, game: &Game) -> &str {
        &self.assets[if game.title == Title::RType { "config" } else { "pong_config" }]
    }

    pub fn of(&self, game: &Game, change: Change, entity: &Entity) -> Option<Value> {
        if self.is_documented {
            self.documented(game, change, entity)
        } else {
            Some(self.real(game, change, entity))
        }
    }

    fn documented(
        &self,
        game: &Game,
        change: Change,
        &Entity { id, kind, x, y, .. }: &Entity,
    ) -> Option<Value> {
        let (asset, _, scale) = self.look(game, kind);
        let sprite = |kind: &str, object: &str| {
            json!({
                "type": kind, "id": id, "x": x, "y": y, "asset": asset, "rotation": 0, "scale_x": scale, "scale_y": scale,
                "config": self.config(game), "object": object,
            })
        };
        Some(match (change, kind) {
            (Change::Died, Kind::Sound(_)) | (Change::Flipped, _) => return None,
            (Change::Died, _) => json!({"type": "dead", "id": id}),
            (_, Kind::Sound(_)) => json!({"type": "sound", "sound": asset}),
            (_, Kind::Score(points)) => {
                let mut text = sprite("text", "text");
                text["text"] = format!("Score {points}").into();
                text
            }
            (_, Kind::Player) => sprite("sprite", &self.player_type),
            (_, Kind::Shot) => sprite("sprite", "shot"),
            (_, Kind::Background) => sprite("sprite", "background"),
            (_, Kind::Enemy | Kind::Ball) => sprite("sprite", "enemy"),
        })
    }

    fn real(&self, game: &Game, change: Change, entity @ &Entity { id, kind, x, y, .. }: &Entity) -> Value {
        match (change, kind) {
            (Change::Moved, _) => json!({"type": "emove", "id": id, "x": x, "y": y}),
            (Change::Flipped, _) => json!({"type": "eflip", "id": id}),
            (Change::Died, _) => json!({"type": "edead", "id": id}),
            (_, Kind::Sound(_)) => json!({"type": "esound", "id": id, "sound": self.look(game, kind).0}),
            (_, Kind::Score(points)) => {
                json!({"type": "etext", "id": id, "x": x, "y": y, "text": points.to_string(), "size_px": 30, "color": "white"})
            }
            _ => self.creation(game, entity),
        }
    }

    /// Everything has the direction `none`, since the client would otherwise move it as well as we do.
    pub fn creation(&self, game: &Game, &Entity { id, kind, x, y, .. }: &Entity) -> Value {
        let ((asset, object, scale), config) = match kind {
            Kind::Score(_) => (("null", "null", 1.0), "null"),
            _ => (self.look(game, kind), self.config(game)),
        };
        json!({
            "type": "ecreate", "id": id, "x": x, "y": y, "asset": asset, "scale_x": scale, "scale_y": scale, "config": config,
            "object": object, "speed": if kind == Kind::Player { game.speed() } else { 0 }, "direction": "none",
            "damage": (kind == Kind::Shot).then_some(10),
        })
    }
}
