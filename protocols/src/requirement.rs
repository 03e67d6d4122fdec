//! What a verdict rests on.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Side;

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
    /// The one profile in which it holds, if not all.
    #[serde(skip_serializing)]
    pub profile: Option<String>,
    /// The one role that it binds, if not both.
    #[serde(skip_serializing)]
    pub role: Option<Side>,
}
