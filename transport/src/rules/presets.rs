//! Named sets of rules that fit any protocol.

use std::sync::Arc;

use netconform_protocols::{Dialect, Names, Side};
use netconform_syntax::{Error, Result};

use super::{Rule, RuleHost};

impl Rule {
    /// The rules of a preset, for each endpoint on which it has an effect.
    pub fn preset(name: &str, dialect: &Arc<Dialect>, side: Side) -> Result<Vec<Arc<Self>>> {
        let presets = netconform_syntax::parse("presets", include_str!("presets.yaml"))?;
        let names = presets.entries()?.iter().map(|(key, _)| &key.name);
        let preset = presets.get(name).ok_or_else(|| Error::unknown("preset", name, names))?;
        let mut rules = Vec::new();
        for endpoint in dialect.protocol.endpoints() {
            let dialect = dialect.at(endpoint)?;
            if let Some(own) = preset.get(if dialect.is_udp() { "udp" } else { "stream" }) {
                rules.extend(Self::compile_all(
                    own.list()?,
                    &dialect,
                    side,
                    &Names::default(),
                    RuleHost::Mock,
                )?);
            }
        }
        match rules.is_empty() {
            true => Err(Error::new(format!(
                "the preset `{name}` needs a stream, and {} is UDP",
                dialect.protocol.name
            ))),
            false => Ok(rules),
        }
    }
}
