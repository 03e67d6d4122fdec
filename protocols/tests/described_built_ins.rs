//! Descriptions of three built-in protocols read their golden packets as the codecs do.

mod support;

use std::sync::Arc;

use netconform_protocols::{Dialect, Overrides, Protocol, Side, Start, Wire};
use serde_json::Value;

/// The messages in `bytes`, and whether they are all whole and without a finding.
fn reading(dialect: &Arc<Dialect>, from: Side, bytes: &[u8], read_size: usize) -> (Vec<Value>, bool) {
    let messages = match dialect.is_udp() {
        true => support::decode_datagrams(dialect, from, [bytes]),
        false => support::decode(dialect, from, Start::Beginning, bytes.chunks(read_size)),
    };
    let is_whole = messages.iter().map(|message| message.bytes.len()).sum::<usize>() == bytes.len();
    let is_sound = messages.iter().all(|message| message.findings.is_empty());
    (messages.into_iter().map(|message| message.value).collect(), is_whole && is_sound)
}

fn agrees(protocol: &str, description: &str, valid: usize, invalid: usize) {
    let path = format!("{}/../examples/descriptions/{description}.yaml", env!("CARGO_MANIFEST_DIR"));
    let (built_in, described) = (Protocol::built_in(protocol).unwrap(), Protocol::load(&path).unwrap());
    let mut counts = (0, 0);
    for vector in built_in.vectors(None).unwrap() {
        let text = |key: &str| vector[key].as_str().unwrap();
        let profile = Some(text("profile")).filter(|profile| described.check_profile(profile).is_ok());
        let dialect =
            Dialect::new(&described, profile, &Overrides::default()).unwrap().at(text("transport")).unwrap();
        let (from, bytes) = (described.side_of(text("from")).unwrap(), hex::decode(text("hex")).unwrap());
        let (messages, is_sound) = reading(&dialect, from, &bytes, usize::MAX);
        assert_eq!(reading(&dialect, from, &bytes, 1).0, messages, "{}, a byte at a time", text("name"));
        if vector["invalid"].is_string() {
            assert!(!is_sound, "{} is accepted as {messages:?}", text("name"));
            counts.1 += 1;
            continue;
        }
        assert_eq!(messages, [vector["decoded"].clone()], "{}", text("name"));
        assert!(is_sound || vector["findings"] != Value::Array(Vec::new()), "{} is refused", text("name"));
        let written = Wire::new(&dialect, from.peer(), Start::Anywhere).encode(&messages[0]).unwrap();
        // LZ4 has many right blocks for one text, so there the built-in codec judges.
        if protocol == "rtype" {
            let own = support::dialect(protocol, text("profile")).at(text("transport")).unwrap();
            assert_eq!(
                reading(&own, from, &written.bytes, usize::MAX),
                (messages, is_sound),
                "{}",
                text("name")
            );
        } else {
            assert_eq!(written.bytes, bytes, "{}", text("name"));
        }
        counts.0 += 1;
    }
    assert_eq!(counts, (valid, invalid));
}

#[test]
fn source_rcon() {
    agrees("source-rcon", "source-rcon", 31, 16);
}

#[test]
fn battleye() {
    agrees("battleye", "battleye", 26, 20);
}

#[test]
fn rtype() {
    agrees("rtype", "rtype-event", 77, 21);
}
