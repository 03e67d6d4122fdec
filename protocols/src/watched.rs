//! Which requirements can be judged by watching a conversation, without steering it.

use std::collections::HashMap;

use netconform_syntax::Node;

use crate::{Dialect, Invariant, Side};

#[derive(Default)]
pub struct Watched {
    /// By requirement, the message types that exercise it; empty for any.
    pub exercised_by: HashMap<String, Vec<String>>,
    pub invariant: Option<Invariant>,
}

impl Dialect {
    /// A mock that is the peer also notices what breaks its own state.
    pub fn watched(&self, side: Side, is_beside_mock: bool) -> Watched {
        let is_built_in =
            self.protocol.description().is_none_or(|description| description.reframing.is_some());
        let Some(text) =
            netconform_schemas::file(&format!("{}/watched.yaml", self.protocol.name)).filter(|_| is_built_in)
        else {
            return Watched::default();
        };
        let read = || {
            let (file, role) = (netconform_syntax::parse("watched.yaml", text)?, self.role(side));
            let own = |section: Option<&Node>| section?.get(role).cloned();
            let mut watched = Watched::default();
            for table in
                [own(Some(&file)), own(file.get("beside_mock").filter(|_| is_beside_mock))].iter().flatten()
            {
                for (id, kinds) in table.entries()? {
                    let kinds = kinds.texts()?.into_iter().filter(|kind| kind != "any");
                    watched.exercised_by.insert(id.name.to_string(), kinds.collect());
                }
            }
            watched.invariant =
                own(file.get("invariants")).map(|name| self.protocol.invariant(name.text()?)).transpose()?;
            netconform_syntax::Result::Ok(watched)
        };
        read().expect("embedded definitions have the right shape")
    }
}
