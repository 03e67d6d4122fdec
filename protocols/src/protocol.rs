//! A protocol as a run-time value: its definition, its requirements and the maker of its codec.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use netconform_syntax::{Error, Node, Result, is_yaml};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::codec::MakeCodec;
use crate::invariant::Invariants;
use crate::{BUILT_IN, Description, Invariant, Requirement, Setting, Side};

pub struct Protocol {
    pub name: String,
    pub(crate) definition: Definition,
    pub(crate) make_codec: MakeCodec,
    pub(crate) description: Option<Arc<Description>>,
    invariants: Invariants,
    requirements: OnceLock<Vec<Arc<Requirement>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Definition {
    endpoints: Vec<String>,
    /// Endpoints that a server opens as it goes, on ports that its replies name.
    #[serde(default)]
    learned: Vec<String>,
    /// Roles that listen, beside `server`.
    #[serde(default)]
    other_servers: Vec<String>,
    #[serde(default)]
    exclusive: bool,
    pub secret_fields: Vec<String>,
    /// Fields in which a server may name its players, each as `NAME` or `TYPE.NAME`.
    #[serde(default)]
    pub personal_fields: Vec<String>,
    /// Fields that differ from run to run, beside ids and times.
    #[serde(default)]
    pub varying_fields: Vec<String>,
    /// Fields that only repeat or measure others.
    #[serde(default)]
    pub derived_fields: Vec<String>,
    /// Whether one message has many right encodings.
    #[serde(default)]
    pub compressed: bool,
    /// What real implementations speak, if not the default profile.
    usual_profile: Option<String>,
    /// The bytes of a message that are computed from the rest, and so tell of a secret in it.
    #[serde(default)]
    pub checksum: Range<usize>,
    /// Protocols that people mean by this one's name, each with the games that speak it.
    #[serde(default)]
    mistaken_for: IndexMap<String, String>,
    settings: IndexMap<String, Setting>,
    /// The first is the default.
    pub profiles: IndexMap<String, Profile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    /// By endpoint. An `http` endpoint has those of HTTP as well.
    #[serde(default)]
    pub fields: IndexMap<String, IndexMap<String, FieldType>>,
    /// By endpoint, the requirement that an unfinished message breaks.
    #[serde(default)]
    pub framing: IndexMap<String, String>,
    /// The profile, or the family of profiles, whose schemas, groups and probes it shares.
    pub like: Option<String>,
    /// Message types that use another's schema.
    #[serde(default)]
    pub same_schema: IndexMap<String, String>,
    pub connecting_disrupts: Option<String>,
    #[serde(default)]
    pub unsolicited: IndexMap<Side, Vec<String>>,
    /// The types of datagram that may be sent again when no reply comes.
    #[serde(default)]
    pub repeatable: Vec<String>,
    #[serde(default)]
    settings: IndexMap<String, Setting>,
    /// Its own defaults for the protocol's settings, as a user would write them.
    #[serde(default)]
    defaults: IndexMap<String, String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum FieldType {
    Text,
    Hex,
    Integer,
    /// Names with text values.
    Query,
    /// The same, where the names have no case.
    Headers,
    Any,
}

impl Protocol {
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, ..)| *name)
    }

    pub fn built_in(name: &str) -> Result<Arc<Self>> {
        static LOADED: [OnceLock<Arc<Protocol>>; BUILT_IN.len()] =
            [const { OnceLock::new() }; BUILT_IN.len()];
        let index = Self::names().position(|known| known == name);
        let index = index.ok_or_else(|| Error::unknown("protocol", name, Self::names()))?;
        let load = || Self {
            name: name.to_owned(),
            definition: embedded(name, "protocol").expect("every built-in protocol has a definition"),
            make_codec: BUILT_IN[index].1,
            description: None,
            invariants: BUILT_IN[index].2,
            requirements: OnceLock::new(),
        };
        Ok(LOADED[index].get_or_init(|| Arc::new(load())).clone())
    }

    /// A built-in protocol by its name, or a described one by the path of its file.
    pub fn load(name: &str) -> Result<Arc<Self>> {
        Self::load_from(Path::new(""), name)
    }

    /// The one that a file names, where a path starts from that file's folder.
    pub fn named_by(name: &Node) -> Result<Arc<Self>> {
        let folder = Path::new(name.span.file()).parent().unwrap_or(Path::new(""));
        Self::load_from(folder, name.text()?).map_err(|error| error.or_at(&name.span))
    }

    fn load_from(folder: &Path, name: &str) -> Result<Arc<Self>> {
        // Only YAML, or an error's excerpt could show a line of any file on the machine.
        if is_yaml(Path::new(name)) {
            return crate::described::load(&folder.join(name));
        }
        Self::built_in(name).map_err(|error| match folder.join(format!("{name}.yaml")).is_file() {
            true => {
                error.help(format!("for your own protocol, give the path of its description: `{name}.yaml`"))
            }
            false => error,
        })
    }

    pub(crate) fn described(
        name: &str,
        definition: Definition,
        requirements: Vec<Arc<Requirement>>,
        description: Description,
        make_codec: MakeCodec,
    ) -> Self {
        let (name, description) = (name.to_owned(), Some(Arc::new(description)));
        Self { name, definition, make_codec, description, invariants: &[], requirements: requirements.into() }
    }

    pub fn description(&self) -> Option<&Description> {
        self.description.as_deref()
    }

    /// What names it on a command line.
    pub fn source(&self) -> String {
        self.description().map_or(self.name.clone(), |description| description.path.display().to_string())
    }

    /// What names it in `file`.
    pub fn name_in(&self, file: &Path) -> String {
        let relative = |description: &Description| {
            pathdiff::diff_paths(
                std::path::absolute(&description.path).ok()?,
                std::path::absolute(file).ok()?.parent()?,
            )
        };
        self.description().and_then(relative).map_or_else(|| self.source(), |path| path.display().to_string())
    }

    /// Whether `other` is this protocol, perhaps loaded again.
    pub fn is(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|protocol| protocol.description().map(|file| &file.identity));
        self.name == other.name && own == others
    }

    /// Whether a file that names a protocol so is meant for this one.
    pub fn answers_to(&self, name: &Node) -> bool {
        name.text().is_ok_and(|name| name == self.name)
            || Self::named_by(name).is_ok_and(|named| named.is(self))
    }

    /// The default comes first.
    pub fn profiles(&self) -> impl Iterator<Item = &str> {
        self.definition.profiles.keys().map(String::as_str)
    }

    pub fn default_profile(&self) -> &str {
        self.profiles().next().expect("every protocol has a profile")
    }

    pub fn usual_profile(&self) -> &str {
        self.definition.usual_profile.as_deref().unwrap_or(self.default_profile())
    }

    pub fn check_profile(&self, profile: &str) -> Result<()> {
        match self.definition.profiles.contains_key(profile) {
            true => Ok(()),
            false => Err(Error::unknown(&format!("{} profile", self.name), profile, self.profiles())),
        }
    }

    pub fn invariant(&self, name: &str) -> Result<Invariant> {
        let found = self.invariants.iter().find(|(known, _)| *known == name).map(|(_, invariant)| *invariant);
        found.ok_or_else(|| Error::unknown("invariant", name, self.invariants.iter().map(|(name, _)| name)))
    }

    pub fn endpoints(&self) -> &[String] {
        &self.definition.endpoints
    }

    /// The endpoints that a server listens on from its start.
    pub fn standing_endpoints(&self) -> impl Iterator<Item = &String> {
        self.endpoints().iter().filter(|name| !self.definition.learned.contains(name))
    }

    pub fn roles(&self) -> impl Iterator<Item = &str> {
        let others = self.definition.other_servers.iter().map(String::as_str);
        Side::NAMED.into_iter().map(|(name, _)| name).chain(others)
    }

    pub fn side_of(&self, role: &str) -> Result<Side> {
        match role {
            "client" => Ok(Side::Client),
            _ if self.roles().any(|known| known == role) => Ok(Side::Server),
            _ => Err(Error::unknown("role", role, self.roles())),
        }
    }

    /// Other protocols that people mean by this one's name, each with the games that speak it.
    pub fn lookalikes(&self) -> impl Iterator<Item = (Arc<Self>, &str)> {
        let load = |name| Self::built_in(name).expect("a lookalike is built in");
        self.definition.mistaken_for.iter().map(move |(name, games)| (load(name), games.as_str()))
    }

    /// Whether every case needs the subject to itself.
    pub fn is_exclusive(&self) -> bool {
        self.definition.exclusive
    }

    /// The settings of a known `profile`, its own first.
    pub fn settings(&self, profile: &str) -> impl Iterator<Item = (&String, &Setting)> {
        let own = &self.definition.profiles[profile].settings;
        own.iter().chain(self.definition.settings.iter().filter(|(name, _)| !own.contains_key(*name)))
    }

    /// The settings for which a known `profile` has a default of its own.
    pub fn defaults(&self, profile: &str) -> &IndexMap<String, String> {
        &self.definition.profiles[profile].defaults
    }

    pub fn requirements(&self) -> &[Arc<Requirement>] {
        self.requirements.get_or_init(|| embedded(&self.name, "requirements").unwrap_or_default())
    }
}

pub(crate) fn embedded<T: DeserializeOwned>(protocol: &str, name: &str) -> Option<T> {
    let json = netconform_schemas::definition(protocol, name)?;
    Some(serde_json::from_str(json).expect("embedded definitions have the right shape"))
}
