//! What a verdict rests on.

use std::fmt;
use std::sync::Arc;

use netconform_syntax::{Node, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Level {
    May,
    Should,
    Must,
}

impl Level {
    pub const NAMED: [(&str, Self); 3] = [("MAY", Self::May), ("SHOULD", Self::Should), ("MUST", Self::Must)];
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMED[*self as usize].0)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    pub level: Level,
    pub text: String,
    /// The document's section, or the implementation in which it was observed.
    pub basis: String,
    /// The profiles in which it holds; empty for all.
    #[serde(default, skip_serializing)]
    pub profiles: Vec<String>,
    /// The one role that it binds, if not all.
    #[serde(skip_serializing)]
    pub role: Option<String>,
}

impl Requirement {
    /// One that a user defines beside those that are `known`.
    pub fn read<'r>(node: &Node, known: impl IntoIterator<Item = &'r Arc<Self>>) -> Result<Arc<Self>> {
        let fields = node.fields(&["id", "level", "text", "basis"])?;
        let id = fields.required("id")?.text()?;
        if known.into_iter().any(|known| known.id == id) {
            return Err(fields.required("id")?.error(format!("requirement `{id}` is already defined")));
        }
        Ok(Arc::new(Self {
            id: id.to_owned(),
            level: fields.required("level")?.choice("level", &Level::NAMED)?,
            text: fields.required("text")?.text()?.to_owned(),
            basis: fields.optional("basis", Node::text)?.unwrap_or(node.span.file()).to_owned(),
            profiles: Vec::new(),
            role: None,
        }))
    }

    pub fn holds_in(&self, profile: &str) -> bool {
        self.profiles.is_empty() || self.profiles.iter().any(|listed| listed == profile)
    }
}
