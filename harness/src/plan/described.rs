//! The suites and the probe that a protocol's description names.

use std::collections::HashSet;
use std::sync::Arc;

use netconform_protocols::{Dialect, Overrides, Protocol, Side};
use netconform_syntax::{Key, Kind, Node, Result};
use netconform_transport::Rule;

use super::{Loader, Selection, scenario_files};
use crate::scenario::{BuiltInLibrary, Case, Origin, ScenarioFile};

impl Loader<'_> {
    /// The suites of the protocol that it extends, if any, and its own `scenarios`.
    pub(super) fn described(&mut self, protocol: &Arc<Protocol>, role: Option<&str>) -> Result<()> {
        role.map(|role| protocol.side_of(role)).transpose()?;
        let profile = self.selection.profile.as_deref().unwrap_or(protocol.default_profile());
        protocol.check_profile(profile)?;
        let mut roles = protocol.roles().filter(|own| role.is_none_or(|role| role == *own));
        roles.try_for_each(|role| self.built_in(protocol, profile, role))?;
        let description = protocol.description().expect("it was loaded from a file");
        for name in description.root.get("scenarios").map(Node::one_or_more).transpose()?.unwrap_or_default()
        {
            let loaded =
                scenario_files(&description.beside(name.text()?)).and_then(|paths| self.files(paths, role));
            loaded.map_err(|error| error.or_at(&name.span))?;
        }
        Ok(())
    }
}

/// The description's `probe` for `role`, as a scenario of one case.
pub(super) fn own_probe(dialect: &Arc<Dialect>, role: Side) -> Option<Result<Vec<Case>>> {
    let description = dialect.protocol.description()?;
    let steps = description.for_role("probe", role)?;
    let text = |text: &str| steps.replaced(Kind::Text(text.into()));
    let mapping = |entries: [(&str, Node); 2]| {
        steps.replaced(Kind::Map(
            entries.map(|(name, value)| (Key { name: name.into(), span: steps.span.clone() }, value)).into(),
        ))
    };
    let compile = || {
        let case = mapping([("id", text("probe")?), ("steps", steps.clone())])?;
        let root = mapping([
            ("tests", text(dialect.role(role))?),
            ("cases", steps.replaced(Kind::List([case].into()))?),
        ])?;
        let file = ScenarioFile::of(dialect.protocol.clone(), root, Origin::File(description.path.clone()))?;
        file.cases(dialect, role, &BuiltInLibrary::new(dialect, role))
    };
    Some(compile())
}

/// Compiles all that a description names, and counts its message types and cases.
pub(super) fn check_description(dialect: Arc<Dialect>, overrides: &Overrides) -> Result<(usize, usize)> {
    for (_, side) in Side::NAMED {
        Rule::of_description(&dialect, side)?;
        own_probe(&dialect, side).transpose()?;
    }
    let selection = Selection {
        profile: Some(dialect.profile.clone()),
        overrides: overrides.clone(),
        ..Selection::default()
    };
    let mut loader = Loader { selection: &selection, suites: Vec::new(), seen: HashSet::new() };
    loader.described(&dialect.protocol, None)?;
    loader.suites.iter().try_for_each(|(suite, _)| super::refuse_repeated_ids(&suite.cases))?;
    Ok((dialect.message_types().count(), loader.suites.iter().map(|(suite, _)| suite.cases.len()).sum()))
}

/// That of the protocol which it extends, or else a first exchange.
pub(super) fn described_example(dialect: &Arc<Dialect>, role: Side, extended: Option<&str>) -> String {
    let path = std::path::Path::new("..").join(dialect.protocol.source());
    let heading = format!("protocol: {}", serde_json::Value::from(path.to_string_lossy()));
    if let Some(text) = extended {
        return text.replacen(&format!("protocol: {}", dialect.protocol.name), &heading, 1);
    }
    let first = dialect.examples(Side::Client).next().filter(|_| role == Side::Server);
    let send = first.map(|(_, message)| format!("      - send: {}\n", message.value)).unwrap_or_default();
    format!(
        "{heading}\ntests: {role}\ncases:\n  - id: example\n    title: The {role} sends a valid message\n    steps:\n\
         {send}      - expect: {{}}\n"
    )
}
