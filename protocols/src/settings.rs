//! The values in which dialects and mocks differ.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use netconform_syntax::{Error, Kind, Result, Scope, parse_duration};
use serde::Deserialize;
use serde_json::Value;

use crate::Protocol;

#[derive(Deserialize)]
pub struct Setting {
    #[serde(flatten)]
    pub kind: SettingKind,
    pub about: String,
    #[serde(default)]
    min: u64,
    max: Option<u64>,
    /// Whether a failed probe tries this setting's other choices.
    #[serde(default)]
    pub probed: bool,
}

/// A setting's type, holding its default.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SettingKind {
    Text(String),
    Integer(u64),
    Duration(String),
    /// The first is the default.
    Choice(Vec<String>),
}

impl Setting {
    pub fn default_value(&self) -> Value {
        match &self.kind {
            SettingKind::Text(text) | SettingKind::Duration(text) => text.as_str().into(),
            SettingKind::Integer(number) => (*number).into(),
            SettingKind::Choice(choices) => choices[0].as_str().into(),
        }
    }

    fn read(&self, name: &str, text: &str) -> Result<Value> {
        let invalid = |problem: String| Error::new(format!("setting `{name}`: {problem}"));
        match &self.kind {
            SettingKind::Text(_) => Ok(text.into()),
            SettingKind::Duration(_) => match parse_duration(text).map_err(invalid)? {
                Duration::ZERO => Err(invalid("the duration must be longer than zero".into())),
                _ => Ok(text.into()),
            },
            SettingKind::Integer(_) => {
                let (min, max) = (self.min, self.max.unwrap_or(u64::MAX));
                let number = text.parse().ok().filter(|number| (min..=max).contains(number));
                number
                    .map(Value::from)
                    .ok_or_else(|| invalid(format!("`{text}` is not a whole number from {min} to {max}")))
            }
            SettingKind::Choice(choices) if choices.iter().any(|choice| choice == text) => Ok(text.into()),
            SettingKind::Choice(choices) => Err(Error::unknown(name, text, choices)),
        }
    }
}

/// Settings as a user gave them.
#[derive(Clone, Default)]
pub struct Overrides {
    /// Each of these must name a setting. A later one replaces an earlier one.
    pub explicit: Vec<(String, String)>,
    /// From `NETCONFORM_*`, where names that are not settings are ignored.
    pub environment: Vec<(String, String)>,
}

impl Overrides {
    fn get(&self, name: &str) -> Option<&str> {
        let found = self.environment.iter().chain(&self.explicit).rfind(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }

    /// Refuses an explicit setting that none of the profiles in use has.
    pub fn check_used(&self, in_use: &[(&Protocol, &str)]) -> Result<()> {
        let known: indexmap::IndexSet<_> = in_use
            .iter()
            .flat_map(|(protocol, profile)| protocol.settings(profile))
            .map(|(name, _)| name)
            .collect();
        let Some((name, _)) = self.explicit.iter().find(|(name, _)| !known.contains(name)) else {
            return Ok(());
        };
        let owner = in_use.iter().find_map(|(protocol, _)| {
            protocol.profiles().find(|profile| protocol.settings(profile).any(|(other, _)| other == name))
        });
        let error = Error::unknown("setting", name, known);
        Err(match owner {
            Some(profile) => error.help(format!("only profile `{profile}` has it")),
            None => error,
        })
    }
}

/// Every setting of a profile, checked. Asking for one by the wrong name or type is a bug, and panics.
#[derive(Clone)]
pub struct Settings(IndexMap<String, Value>);

impl Settings {
    pub(crate) fn new(protocol: &Protocol, profile: &str, overrides: &Overrides) -> Result<Self> {
        let values = protocol.settings(profile).map(|(name, setting)| {
            let value = overrides
                .get(name)
                .map_or_else(|| Ok(setting.default_value()), |text| setting.read(name, text));
            Ok((name.clone(), value?))
        });
        values.collect::<Result<_>>().map(Self)
    }

    pub fn text(&self, name: &str) -> &str {
        self.0[name].as_str().expect("a text setting")
    }

    pub fn integer(&self, name: &str) -> u64 {
        self.0[name].as_u64().expect("an integer setting")
    }

    pub fn duration(&self, name: &str) -> Duration {
        parse_duration(self.text(name)).expect("a duration setting")
    }

    pub fn password(&self) -> Option<&str> {
        self.0.get("password")?.as_str()
    }

    pub fn to_json(&self) -> Value {
        Value::Object(self.0.clone().into_iter().collect())
    }

    /// The settings as variables for a file.
    pub fn scope(&self) -> Scope {
        let mut scope = Scope::default();
        for (name, value) in &self.0 {
            let text = value.as_str().map(|text| Kind::Text(Arc::from(text)));
            scope.give(name, text.unwrap_or_else(|| Kind::plain(value.clone())));
        }
        for (name, guess) in self.password().map(near_misses).into_iter().flatten() {
            scope.give(name, Kind::Text(guess.into()));
        }
        scope
    }
}

/// Wrong passwords that a careless comparison takes for the right one. None equals it, unless it is empty.
fn near_misses(password: &str) -> [(&'static str, String); 3] {
    let mut truncated = password.to_owned();
    let last_changed =
        if truncated.pop() == Some('0') { truncated.clone() + "1" } else { truncated.clone() + "0" };
    let swap = |c: char| if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() };
    let other_case = Some(password.chars().map(swap).collect()).filter(|swapped| swapped != password);
    [
        ("password.other_case", other_case.unwrap_or_else(|| last_changed.clone())),
        ("password.truncated", truncated),
        ("password.last_changed", last_changed),
    ]
}
