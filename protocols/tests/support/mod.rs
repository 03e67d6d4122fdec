//! What the codec tests share.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::sync::Arc;

use netconform_protocols::{Dialect, Message, Overrides, Protocol, Side, Start, Wire};
use serde::Deserialize;
use serde_json::Value;

/// A recorded or constructed packet, as a protocol's `vectors.json` holds it.
#[derive(Deserialize)]
pub struct Vector {
    pub name: String,
    pub profile: String,
    #[serde(default)]
    pub settings: Value,
    pub from: Side,
    pub hex: String,
    pub decoded: Option<Value>,
    pub invalid: Option<String>,
    pub origin: String,
}

impl Vector {
    pub fn bytes(&self) -> Vec<u8> {
        hex::decode(&self.hex).unwrap()
    }

    /// Its entry in a snapshot: the start of its bytes, and of our reading.
    pub fn beside(&self, reading: &Value) -> String {
        format!("{} {}\n  {:.80}\n  {:.120}\n", self.name, self.origin, self.hex, reading.to_string())
    }
}

pub fn vectors(protocol: &str) -> Vec<Vector> {
    serde_json::from_str(netconform_schemas::file(&format!("{protocol}/vectors.json")).unwrap()).unwrap()
}

/// Every message in the reads, then any junk.
pub fn decode<'a>(
    dialect: &Arc<Dialect>,
    from: Side,
    start: Start,
    reads: impl IntoIterator<Item = &'a [u8]>,
) -> Vec<Message> {
    let mut wire = Wire::new(dialect, from, start);
    let mut messages = Vec::new();
    for read in reads {
        wire.buffer_mut().extend_from_slice(read);
        while let Some(next) = wire.next_message().transpose() {
            match next {
                Ok(message) => messages.push(message),
                Err(junk) => return [messages, vec![Message { bytes: Vec::new(), ..junk }]].concat(),
            }
        }
    }
    messages
}

pub fn encode(dialect: &Arc<Dialect>, from: Side, message: &Value) -> Message {
    Wire::new(dialect, from.peer(), Start::Anywhere).encode(message).unwrap()
}

/// The messages that the datagrams complete, and any junk.
pub fn decode_datagrams<'a>(
    dialect: &Arc<Dialect>,
    from: Side,
    datagrams: impl IntoIterator<Item = &'a [u8]>,
) -> Vec<Message> {
    let mut wire = Wire::new(dialect, from, Start::Anywhere);
    datagrams
        .into_iter()
        .filter_map(|datagram| wire.next_datagram(datagram.to_vec()).unwrap_or_else(Some))
        .collect()
}

pub fn dialect(protocol: &str, profile: &str) -> Arc<Dialect> {
    Dialect::new(&Protocol::built_in(protocol).unwrap(), Some(profile), &Overrides::default()).unwrap()
}

pub fn broken(message: &Message) -> Vec<&str> {
    message.findings.iter().map(|finding| finding.requirement.as_str()).collect()
}

/// What a snapshot says of a message's findings.
pub fn finding_lines(message: &Message) -> String {
    message.findings.iter().map(|finding| format!("  ! {} {finding}\n", finding.requirement)).collect()
}

/// A JSON file of public test data, which is kept beside the repository.
pub fn shared(path: &str) -> Option<Value> {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/protocols").join(path);
    let text = std::fs::read_to_string(&path).inspect_err(|_| eprintln!("skipped: no {}", path.display()));
    Some(serde_json::from_str(&text.ok()?).unwrap())
}

pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(4);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
