//! The values in which dialects and mocks differ.

use std::time::Duration;

use indexmap::IndexMap;
use netconform_syntax::{Error, Kind, Node, Result, Scope, Span, parse_duration};
use serde::Deserialize;
use serde_json::Value;

use crate::{OwnSchema, Protocol};

#[derive(Deserialize)]
pub struct Setting {
    #[serde(flatten)]
    pub kind: SettingKind,
    pub about: String,
    #[serde(default)]
    min: u64,
    max: Option<u64>,
    /// The value in place of the default where the subject is the mock, which is known to have it.
    mock: Option<String>,
    /// For `data`, the JSON Schema of the value.
    schema: Option<Value>,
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
    /// A list or mapping, written as YAML or JSON.
    Data(Value),
}

impl Setting {
    pub fn default_value(&self) -> Value {
        match &self.kind {
            SettingKind::Text(text) | SettingKind::Duration(text) => text.as_str().into(),
            SettingKind::Integer(number) => (*number).into(),
            SettingKind::Data(value) => value.clone(),
            SettingKind::Choice(choices) => choices[0].as_str().into(),
        }
    }

    /// Whether only the mock has a value for it until a user gives one.
    pub fn is_needed_of_users(&self) -> bool {
        self.mock.is_some() && self.default_value() == ""
    }

    fn read(&self, name: &str, text: &str) -> Result<Value> {
        let invalid = |problem: String| Error::new(format!("setting `{name}`: {problem}"));
        match &self.kind {
            SettingKind::Text(_) => Ok(text.into()),
            SettingKind::Data(_) => {
                // The value may hold secrets, so no error quotes it.
                let value = netconform_syntax::parse(name, text)
                    .and_then(|node| node.to_json())
                    .map_err(|error| invalid(error.message))?;
                let schema =
                    OwnSchema::new(self.schema.as_ref().unwrap_or(&Value::Bool(true))).map_err(invalid)?;
                schema.first_fault(&value, false).map_or(Ok(value), |fault| Err(invalid(fault.to_string())))
            }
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
            SettingKind::Choice(choices) => {
                let meant = text.parse().map_or(text, |flag| if flag { "yes" } else { "no" });
                let choice = choices.iter().find(|choice| *choice == meant);
                choice.map(|choice| choice.as_str().into()).ok_or_else(|| Error::unknown(name, text, choices))
            }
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
    /// From a config file, which the other two override. Each must name a setting.
    pub configured: Vec<(String, String, Span)>,
    /// Whether the settings describe the built-in mock.
    pub for_mock: bool,
}

impl Overrides {
    /// Takes the settings of a config file.
    pub fn configure(&mut self, file: &Node) -> Result<()> {
        for (key, value) in file.entries()? {
            let text = match value.kind {
                Kind::List(_) | Kind::Map(_) => value.to_json()?.to_string(),
                _ => value.text()?.to_owned(),
            };
            self.configured.push((key.name.to_string(), text, key.span.clone()));
        }
        Ok(())
    }

    pub fn gives(&self, name: &str) -> bool {
        let given = self.environment.iter().chain(&self.explicit).map(|(key, _)| key);
        given.chain(self.configured.iter().map(|(key, ..)| key)).any(|key| key == name)
    }

    fn read(&self, name: &str, setting: &Setting, own_default: Option<&String>) -> Result<Value> {
        let given = self.environment.iter().chain(&self.explicit).rfind(|(key, _)| key == name);
        match (given, self.configured.iter().find(|(key, ..)| key == name), &setting.mock) {
            (Some((_, text)), ..) => setting.read(name, text),
            (_, Some((_, text, span)), _) => setting.read(name, text).map_err(|error| error.at(span)),
            (.., Some(text)) if self.for_mock => setting.read(name, text),
            _ => own_default.map_or_else(|| Ok(setting.default_value()), |text| setting.read(name, text)),
        }
    }

    /// Refuses an explicit setting that none of the profiles in use has.
    pub fn check_used(&self, in_use: &[(&Protocol, &str)]) -> Result<()> {
        let known: indexmap::IndexSet<_> = in_use
            .iter()
            .flat_map(|(protocol, profile)| protocol.settings(profile))
            .map(|(name, _)| name)
            .collect();
        let given = self.explicit.iter().map(|(name, _)| (name, None));
        let mut given = given.chain(self.configured.iter().map(|(name, _, span)| (name, Some(span.clone()))));
        let Some((name, span)) = given.find(|(name, _)| !known.contains(name)) else { return Ok(()) };
        let owner = in_use.iter().find_map(|(protocol, _)| {
            protocol.profiles().find(|profile| protocol.settings(profile).any(|(other, _)| other == name))
        });
        let error = Error { span, ..Error::unknown("setting", name, known) };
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
            Ok((name.clone(), overrides.read(name, setting, protocol.defaults(profile).get(name))?))
        });
        values.collect::<Result<_>>().map(Self)
    }

    /// These settings with those that `overrides` has from a config.
    pub(crate) fn changed(&self, protocol: &Protocol, profile: &str, overrides: &Overrides) -> Result<Self> {
        let mut changed = Self::new(protocol, profile, overrides)?;
        let untouched =
            self.0.iter().filter(|(name, _)| overrides.configured.iter().all(|(given, ..)| given != *name));
        changed.0.extend(untouched.map(|(name, value)| (name.clone(), value.clone())));
        Ok(changed)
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

    pub fn data<T: serde::de::DeserializeOwned>(&self, name: &str) -> T {
        T::deserialize(&self.0[name]).expect("the setting's schema fits its type")
    }

    /// For a setting that not every protocol has.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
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
            scope.give(name, value.clone());
        }
        for (name, guess) in self.password().map(near_misses).into_iter().flatten() {
            scope.give(name, guess.into());
        }
        scope
    }
}

/// Wrong passwords that a careless comparison takes for the right one. None equals it, unless it is empty.
fn near_misses(password: &str) -> [(&'static str, String); 4] {
    let mut truncated = password.to_owned();
    let last_changed =
        if truncated.pop() == Some('0') { truncated.clone() + "1" } else { truncated.clone() + "0" };
    let swap = |c: char| if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() };
    let other_case = Some(password.chars().map(swap).collect()).filter(|swapped| swapped != password);
    let mut transposed: Vec<_> = password.chars().collect();
    let last_pair = transposed.array_windows().rposition(|[left, right]| left != right);
    let transposed = last_pair.map(|at| {
        transposed.swap(at, at + 1);
        transposed.into_iter().collect()
    });
    [
        ("password.transposed", transposed.unwrap_or_else(|| last_changed.clone())),
        ("password.other_case", other_case.unwrap_or_else(|| last_changed.clone())),
        ("password.truncated", truncated),
        ("password.last_changed", last_changed),
    ]
}
