//! A protocol in one profile, with its settings decided.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use netconform_syntax::{Error, Node, Result};
use serde_json::Value;

use crate::protocol::{FieldType, Profile};
use crate::schema::Schema;
use crate::{Level, Message, Overrides, Protocol, Redactor, Requirement, Settings, Side, Start, Wire};

/// It also names one endpoint, at first the protocol's first.
#[derive(Clone)]
pub struct Dialect {
    pub protocol: Arc<Protocol>,
    pub profile: String,
    pub endpoint: String,
    /// The role that listens, where a protocol has several.
    pub server: String,
    pub settings: Arc<Settings>,
    /// By message type.
    pub(crate) schemas: Arc<BTreeMap<String, Schema>>,
}

impl Dialect {
    /// `profile` defaults to the protocol's first.
    pub fn new(protocol: &Arc<Protocol>, profile: Option<&str>, overrides: &Overrides) -> Result<Arc<Self>> {
        let profile = profile.unwrap_or(protocol.default_profile());
        protocol.check_profile(profile)?;
        let definition = &protocol.definition.profiles[profile];
        let folder = format!("{}/{}", protocol.name, definition.like.as_deref().unwrap_or(profile));
        let texts: IndexMap<_, _> = netconform_schemas::folder(&folder).collect();
        let aliases =
            definition.same_schema.iter().map(|(kind, other)| (kind.as_str(), texts[other.as_str()]));
        let schemas = texts.iter().map(|(kind, text)| (*kind, *text)).chain(aliases);
        let schemas = match protocol.description().filter(|description| description.reframing.is_none()) {
            Some(description) => description.schemas.clone(),
            None => Arc::new(schemas.map(|(kind, text)| (kind.to_owned(), Schema::new(text))).collect()),
        };
        Ok(Arc::new(Self {
            protocol: protocol.clone(),
            profile: profile.to_owned(),
            endpoint: protocol.endpoints()[0].clone(),
            server: Side::Server.to_string(),
            settings: Arc::new(Settings::new(protocol, profile, overrides)?),
            schemas,
        }))
    }

    /// The same dialect on another endpoint.
    pub fn at(self: &Arc<Self>, endpoint: &str) -> Result<Arc<Self>> {
        match self.protocol.endpoints() {
            _ if self.endpoint == endpoint => Ok(self.clone()),
            known if known.iter().any(|name| name == endpoint) => {
                Ok(Arc::new(Self { endpoint: endpoint.to_owned(), ..Self::clone(self) }))
            }
            known => Err(Error::unknown(&format!("{} endpoint", self.protocol.name), endpoint, known)),
        }
    }

    /// The dialect in which `role` is played, and that role's side.
    pub fn playing(self: &Arc<Self>, role: &str) -> Result<(Arc<Self>, Side)> {
        let side = self.protocol.side_of(role)?;
        Ok(match self.role(side) == role {
            true => (self.clone(), side),
            false => (Arc::new(Self { server: role.to_owned(), ..Self::clone(self) }), side),
        })
    }

    pub fn role(&self, side: Side) -> &str {
        if side == Side::Server { &self.server } else { "client" }
    }

    /// The names that a data file for `side` may have, the most particular first.
    pub fn file_stems(&self, side: Side) -> Vec<String> {
        let (profiles, role) = ([&self.profile].into_iter().chain(&self.definition().like), self.role(side));
        profiles.map(|profile| format!("{profile}-{role}")).chain([role.to_owned()]).collect()
    }

    /// The same dialect with the settings of a mapping, in which `role` names the server.
    pub fn with(self: &Arc<Self>, settings: &Node) -> Result<Arc<Self>> {
        let mut overrides = Overrides::default();
        overrides.configure(settings)?;
        overrides.configured.retain(|(name, ..)| name != "role");
        let mut server = self.server.clone();
        if let Some(role) = settings.get("role") {
            match self.protocol.side_of(role.text()?).map_err(|error| error.at(&role.span))? {
                Side::Server => role.text()?.clone_into(&mut server),
                Side::Client => return Err(role.error("the client's peer is a role that listens")),
            }
        }
        overrides.check_used(&[(&self.protocol, &self.profile)])?;
        let settings = Arc::new(self.settings.changed(&self.protocol, &self.profile, &overrides)?);
        Ok(Arc::new(Self { settings, server, ..Self::clone(self) }))
    }

    pub fn is_udp(&self) -> bool {
        self.endpoint == "udp"
    }

    /// Whether `{hex: …}` is bytes that go past the codec, and not a message of its own.
    pub(crate) fn hex_is_raw(&self) -> bool {
        self.field_types().all(|(name, _)| name != "hex")
    }

    pub(crate) fn is_repeatable(&self, kind: &str) -> bool {
        self.definition().repeatable.iter().any(|listed| listed == kind)
    }

    /// How often what may have been lost is tried again.
    pub fn retries(&self) -> u64 {
        self.settings.get("retries").and_then(Value::as_u64).unwrap_or(0)
    }

    /// How many requests that count towards a ban one server may be sent, if its protocol has bans.
    pub fn max_strikes(&self) -> Option<u64> {
        self.settings.get("max_strikes")?.as_u64()
    }

    pub fn is_http(&self) -> bool {
        self.endpoint == "http"
    }

    /// The top-level fields of this endpoint's messages.
    pub fn field_types(&self) -> impl Iterator<Item = (&str, FieldType)> {
        let own = self.definition().fields.get(&self.endpoint).into_iter().flatten();
        let http = crate::http::FIELDS.into_iter().filter(|_| self.is_http());
        http.chain(own.map(|(name, field_type)| (name.as_str(), *field_type)))
    }

    pub(crate) fn definition(&self) -> &Profile {
        &self.protocol.definition.profiles[&self.profile]
    }

    /// Why merely connecting to a live server harms it, if it does.
    pub fn connecting_disrupts(&self) -> Option<&str> {
        self.definition().connecting_disrupts.as_deref()
    }

    pub fn has_unsolicited(&self, from: Side) -> bool {
        self.definition().unsolicited.contains_key(&from)
    }

    /// Whether `from` may send this message at any time.
    pub fn is_unsolicited(&self, from: Side, message: &Message) -> bool {
        let kinds = self.definition().unsolicited.get(&from);
        kinds.zip(message.kind()).is_some_and(|(kinds, kind)| kinds.iter().any(|listed| listed == kind))
    }

    pub fn requirements(&self) -> impl Iterator<Item = &Arc<Requirement>> {
        self.protocol.requirements().iter().filter(|requirement| requirement.holds_in(&self.profile))
    }

    pub fn requirement(&self, id: &str) -> Option<&Arc<Requirement>> {
        self.requirements().find(|requirement| requirement.id == id)
    }

    /// Whether `id` is a requirement of other profiles only, or of a framing that has been replaced.
    pub fn waives(&self, id: &str) -> bool {
        let reframing = self.protocol.description().and_then(|description| description.reframing);
        reframing.is_some_and(|reframing| reframing.requirements.contains(&id))
            || self
                .protocol
                .requirements()
                .iter()
                .any(|known| known.id == id && !known.holds_in(&self.profile))
    }

    /// The requirement that an unfinished message breaks.
    pub fn framing(&self) -> Option<&Arc<Requirement>> {
        self.requirement(self.definition().framing.get(&self.endpoint)?)
    }

    /// What cites no known requirement is a MUST.
    pub fn level(&self, id: &str) -> Level {
        self.requirement(id).map_or(Level::Must, |requirement| requirement.level)
    }

    pub fn message_types(&self) -> impl Iterator<Item = &str> {
        self.schemas.keys().map(String::as_str)
    }

    /// The JSON Schema of a message type.
    pub fn schema(&self, kind: &str) -> Option<&Value> {
        self.schemas.get(kind).map(Schema::document)
    }

    /// A valid message of this type, from its schema.
    pub fn example(&self, kind: &str) -> Option<&Value> {
        self.schema(kind)?.pointer("/examples/0")
    }

    /// Each type that `from` can send on this endpoint, with its example.
    pub fn examples(self: &Arc<Self>, from: Side) -> impl Iterator<Item = (String, Message)> {
        let mut wire = Wire::new(self, from.peer(), Start::Anywhere);
        self.message_types().filter_map(move |kind| {
            let message = wire.preview(self.example(kind)?).ok()?;
            (message.findings.is_empty() && message.kind() == Some(kind)).then(|| (kind.to_owned(), message))
        })
    }

    /// The client's message that carries the password.
    fn login_bytes(&self) -> Option<Vec<u8>> {
        let mut examples = self.message_types().filter_map(|kind| self.example(kind)?.as_object());
        let mut login = examples.find(|example| example.contains_key("password"))?.clone();
        login.insert("password".into(), self.settings.password()?.into());
        (self.protocol.make_codec)(self, Start::Anywhere).encode(Side::Client, &login).ok()
    }

    pub fn redactor(&self) -> Redactor {
        let definition = &self.protocol.definition;
        let mut redactor = Redactor::new(&definition.secret_fields, self.settings.password());
        redactor.learn_settings(&self.settings.to_json());
        if let Some(description) = self.protocol.description.clone() {
            if description.has_telling_bytes {
                redactor.hide_checksums(&[]);
            }
            let protocol = self.protocol.clone();
            redactor
                .find_with(Arc::new(move |message| description.secret_bytes(message, &protocol.definition)));
        } else if !definition.checksum.is_empty() {
            let login = self.login_bytes().unwrap_or_default();
            redactor.hide_checksums(login.get(definition.checksum.clone()).unwrap_or_default());
        }
        redactor
    }
}
