//! A protocol's golden packets, with what the codec makes of each.

use std::sync::Arc;

use indexmap::IndexMap;
use netconform_syntax::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Dialect, Overrides, Protocol, Side, Start, Wire};

#[derive(Deserialize)]
struct Vector {
    name: String,
    profile: String,
    #[serde(default)]
    settings: IndexMap<String, String>,
    transport: Option<String>,
    from: Side,
    /// Whether it is the first of its connection.
    #[serde(default)]
    first: bool,
    hex: String,
    invalid: Option<String>,
    origin: String,
}

impl Protocol {
    /// One JSON object for each packet, of one profile or of all.
    pub fn vectors(self: &Arc<Self>, profile: Option<&str>) -> Result<Vec<Value>> {
        profile.into_iter().try_for_each(|profile| self.check_profile(profile))?;
        if self.description.is_some() {
            return self.examples(profile)?.into_iter().map(|vector| self.exported(vector)).collect();
        }
        let text = netconform_schemas::file(&format!("{}/vectors.json", self.name));
        let text =
            text.ok_or_else(|| Error::new(format!("plain {} has no packets of its own", self.name)))?;
        let vectors: Vec<Vector> = serde_json::from_str(text).expect("embedded vectors have the right shape");
        let wanted =
            vectors.into_iter().filter(|vector| profile.is_none_or(|profile| profile == vector.profile));
        wanted.map(|vector| self.exported(vector)).collect()
    }

    /// Nothing has been recorded of a described protocol, so its examples stand in.
    fn examples(self: &Arc<Self>, profile: Option<&str>) -> Result<Vec<Vector>> {
        let (first, mut vectors) = (Dialect::new(self, profile, &Overrides::default())?, Vec::new());
        for endpoint in self.endpoints() {
            for (_, from) in Side::NAMED {
                vectors.extend(first.at(endpoint)?.examples(from).map(|(kind, message)| Vector {
                    name: kind,
                    profile: first.profile.clone(),
                    settings: IndexMap::new(),
                    transport: Some(endpoint.clone()),
                    from,
                    first: false,
                    hex: hex::encode(message.bytes),
                    invalid: None,
                    origin: "encoded from the description's example".into(),
                }));
            }
        }
        Ok(vectors)
    }

    fn exported(self: &Arc<Self>, vector: Vector) -> Result<Value> {
        let overrides =
            Overrides { explicit: vector.settings.clone().into_iter().collect(), ..Overrides::default() };
        let dialect = Dialect::new(self, Some(&vector.profile), &overrides)?;
        let dialect = dialect.at(vector.transport.as_ref().unwrap_or(&dialect.endpoint))?;
        let mut wire =
            Wire::new(&dialect, vector.from, if vector.first { Start::Beginning } else { Start::Anywhere });
        let bytes = hex::decode(&vector.hex).expect("embedded vectors are hex");
        let message = match dialect.is_udp() {
            true => wire.next_datagram(bytes),
            false => {
                wire.buffer_mut().extend_from_slice(&bytes);
                wire.next_message()
            }
        };
        let (decoded, mut findings) =
            message.unwrap_or_else(Some).map(|message| (message.value, message.findings)).unwrap_or_default();
        if findings.is_empty() && !wire.unread().is_empty() {
            findings.push(wire.unfinished());
        }
        let findings = findings.iter().map(|finding| {
            json!({"requirement": finding.requirement, "field": finding.path, "offset": finding.offset, "detail": finding.detail})
        });
        Ok(json!({
            "name": vector.name, "profile": vector.profile, "settings": vector.settings, "transport": dialect.endpoint,
            "from": vector.from, "hex": vector.hex, "decoded": decoded, "invalid": vector.invalid,
            "findings": findings.collect::<Value>(), "origin": vector.origin,
        }))
    }
}
