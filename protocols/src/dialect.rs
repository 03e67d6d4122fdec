//! A protocol in one profile, with its settings decided.

use std::sync::Arc;

use indexmap::IndexMap;
use netconform_syntax::Result;
use serde_json::Value;

use crate::protocol::Profile;
use crate::schema::Schema;
use crate::{Level, Message, Overrides, Protocol, Redactor, Requirement, Settings, Side};

pub struct Dialect {
    pub protocol: Arc<Protocol>,
    pub profile: String,
    pub settings: Settings,
    /// By message type.
    pub(crate) schemas: IndexMap<&'static str, Schema>,
}

impl Dialect {
    /// `profile` defaults to the protocol's first.
    pub fn new(protocol: &Arc<Protocol>, profile: Option<&str>, overrides: &Overrides) -> Result<Arc<Self>> {
        let profile = profile.unwrap_or(protocol.default_profile());
        protocol.check_profile(profile)?;
        let schemas = netconform_schemas::folder(&format!("{}/{profile}", protocol.name));
        Ok(Arc::new(Self {
            protocol: protocol.clone(),
            profile: profile.to_owned(),
            settings: Settings::new(protocol, profile, overrides)?,
            schemas: schemas.map(|(kind, text)| (kind, Schema::new(text))).collect(),
        }))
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
        let holds = |requirement: &&Arc<Requirement>| {
            requirement.profile.as_ref().is_none_or(|only| *only == self.profile)
        };
        self.protocol.requirements().iter().filter(holds)
    }

    pub fn requirement(&self, id: &str) -> Option<&Arc<Requirement>> {
        self.requirements().find(|requirement| requirement.id == id)
    }

    /// The requirement that an unfinished message breaks.
    pub fn framing(&self) -> Option<&Arc<Requirement>> {
        self.requirement(self.definition().framing.as_ref()?)
    }

    /// What cites no known requirement is a MUST.
    pub fn level(&self, id: &str) -> Level {
        self.requirement(id).map_or(Level::Must, |requirement| requirement.level)
    }

    pub fn message_types(&self) -> impl Iterator<Item = &str> {
        self.schemas.keys().copied()
    }

    /// A valid message of this type, from its schema.
    pub fn example(&self, kind: &str) -> Option<&Value> {
        self.schemas.get(kind)?.document().pointer("/examples/0")
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::new(&self.protocol.definition.secret_fields, self.settings.password())
    }
}
