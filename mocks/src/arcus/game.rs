//! The game behind either dialect: its state, and its answer to a soft stop.

use std::time::Duration;

use netconform_protocols::Settings;
use netconform_transport::Action;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Leaves time to exit before the platform's deadline.
const STOP_MARGIN: Duration = Duration::from_millis(500);
/// A peer could otherwise make the state too large for one frame.
const MAX_VALUE_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub players: i32,
    pub max_players: i32,
    pub name: String,
    pub map: String,
    pub mode: String,
    pub version: String,
}

#[derive(Deserialize)]
pub struct SoftStop {
    /// In seconds. The published schema counts `30.0` as an integer.
    timeout: f64,
}

#[derive(Deserialize)]
pub struct Metadata {
    data: Vec<Value>,
}

pub struct Game {
    pub state: State,
    /// As the settings have it, which metadata does not change.
    configured: State,
    round_time: Duration,
    stop_at: Option<Duration>,
}

impl Game {
    pub fn new(settings: &Settings) -> Self {
        let count = |name| i32::try_from(settings.integer(name)).unwrap_or(i32::MAX);
        let text = |name| settings.text(name).to_owned();
        let state = State {
            players: count("players"),
            max_players: count("max_players"),
            name: text("name"),
            map: text("map"),
            mode: text("mode"),
            version: text("version"),
        };
        Self { configured: state.clone(), state, round_time: settings.duration("round_time"), stop_at: None }
    }

    /// Says whether the state changed. A map or mode from metadata stays unless its own setting is new.
    pub fn reconfigure(&mut self, settings: &Settings) -> bool {
        let mut new = Self { stop_at: self.stop_at, ..Self::new(settings) };
        if new.configured.map == self.configured.map {
            new.state.map.clone_from(&self.state.map);
        }
        if new.configured.mode == self.configured.mode {
            new.state.mode.clone_from(&self.state.mode);
        }
        std::mem::replace(self, new).state != self.state
    }

    /// Takes a new map or mode from metadata, and says whether the state changed.
    pub fn apply_metadata(&mut self, Metadata { data }: &Metadata) -> bool {
        let before = self.state.clone();
        for (key, value) in data.iter().filter_map(|pair| pair["key"].as_str().zip(pair["value"].as_str())) {
            match key {
                _ if value.len() > MAX_VALUE_BYTES => {}
                "map" => value.clone_into(&mut self.state.map),
                "mode" => value.clone_into(&mut self.state.mode),
                _ => {}
            }
        }
        self.state != before
    }

    /// Stops when the round ends or the server is empty, and before a positive `timeout` at the latest.
    pub fn soft_stop(&mut self, SoftStop { timeout }: &SoftStop, now: Duration) {
        let round_left = if self.state.players == 0 { Duration::ZERO } else { self.round_time };
        let allowed = Duration::try_from_secs_f64(*timeout).ok().filter(|allowed| !allowed.is_zero());
        let stop_at =
            now + allowed.map_or(round_left, |allowed| round_left.min(allowed.saturating_sub(STOP_MARGIN)));
        self.stop_at = Some(self.stop_at.map_or(stop_at, |earlier| earlier.min(stop_at)));
    }

    pub fn tick(&self, now: Duration, actions: &mut Vec<Action>) {
        actions.extend(self.stop_at.filter(|stop_at| now >= *stop_at).map(|_| Action::Exit));
    }

    pub fn deadline(&self) -> Option<Duration> {
        self.stop_at
    }
}
