//! The Arcus codec on recorded and constructed packets, and on arbitrary bytes.

mod support;

use std::fmt::Write;
use std::sync::Arc;

use netconform_protocols::{Dialect, Level, Message, Overrides, Protocol, Side, Start, Wire};
use proptest::prelude::*;
use serde_json::json;
use support::{Vector, decode, encode};

const DIALECTS: [&str; 3] = ["v2", "legacy-le", "legacy-be"];

fn dialect(name: &str) -> Arc<Dialect> {
    let order = if name == "legacy-be" { "big" } else { "little" };
    let overrides = Overrides { explicit: vec![("byte_order".into(), order.into())], ..Overrides::default() };
    Dialect::new(&Protocol::built_in("arcus").unwrap(), (name == "v2").then_some("v2"), &overrides).unwrap()
}

/// Each with one of `DIALECTS` as its profile.
fn vectors() -> Vec<Vector> {
    let label = |vector: Vector| match vector.settings["byte_order"].as_str() {
        Some(order) => Vector { profile: format!("legacy-{}e", &order[..1]), ..vector },
        None => vector,
    };
    support::vectors("arcus").into_iter().map(label).collect()
}

impl Vector {
    fn decode(&self) -> Message {
        let start = if self.name.starts_with("hello") { Start::Beginning } else { Start::Anywhere };
        let [message] =
            decode(&dialect(&self.profile), self.from, start, [&self.bytes()[..]]).try_into().unwrap();
        message
    }
}

#[test]
fn valid_vectors_decode_to_their_recorded_fields_and_encode_back() {
    for vector in vectors() {
        let Some(recorded) = &vector.decoded else { continue };
        let (dialect, message) = (dialect(&vector.profile), vector.decode());
        for (field, value) in recorded.as_object().unwrap() {
            assert_eq!(&message.value[field], value, "{}: {field}", vector.name);
        }
        assert_eq!(encode(&dialect, vector.from, &message.value).bytes, vector.bytes(), "{}", vector.name);
        // The others are what the SDK accepts but would never send.
        if !vector.name.contains("accept-") {
            assert_eq!(message.findings, [], "{}", vector.name);
            assert_eq!(encode(&dialect, vector.from, recorded).bytes, vector.bytes(), "{}", vector.name);
        }
    }
}

#[test]
fn invalid_vectors_break_a_must_in_the_layer_that_they_name() {
    for vector in vectors() {
        let Some((layer, _)) = vector.invalid.as_ref().and_then(|cause| cause.split_once(':')) else {
            continue;
        };
        let finding = vector
            .decode()
            .findings
            .into_iter()
            .next()
            .unwrap_or_else(|| panic!("{} is accepted", vector.name));
        let found_in = match finding.requirement.as_str() {
            "ARCUS-13" | "ARCUS-14" => "handshake",
            _ if finding.offset.is_none() => "schema",
            _ if finding.path == "payload" => "json",
            _ => "header",
        };
        assert_eq!(
            (found_in, dialect(&vector.profile).level(&finding.requirement)),
            (layer, Level::Must),
            "{}",
            vector.name
        );
    }
}

#[test]
fn golden_packets() {
    for name in DIALECTS {
        let mut text = String::new();
        for vector in vectors().iter().filter(|vector| vector.profile == name) {
            let message = vector.decode();
            writeln!(text, "{}\n  {}\n  {}", vector.name, vector.hex, message.value).unwrap();
            text += &support::finding_lines(&message);
        }
        insta::assert_snapshot!(name, text);
    }
}

#[test]
fn a_stream_gives_the_same_messages_wherever_it_is_cut() {
    for (name, (_, from)) in DIALECTS.into_iter().flat_map(|name| Side::NAMED.map(|side| (name, side))) {
        let dialect = dialect(name);
        let valid =
            |vector: &Vector| vector.profile == name && vector.from == from && vector.decoded.is_some();
        let packets: Vec<_> = vectors().into_iter().filter(valid).map(|vector| vector.bytes()).collect();
        let stream = packets.concat();
        let whole = decode(&dialect, from, Start::Beginning, [&stream[..]]);
        assert_eq!(whole.iter().map(|message| message.bytes.clone()).collect::<Vec<_>>(), packets);
        assert_eq!(decode(&dialect, from, Start::Beginning, stream.chunks(1)), whole);
        for cut in 1..stream.len() {
            assert_eq!(decode(&dialect, from, Start::Beginning, [&stream[..cut], &stream[cut..]]), whole);
        }
    }
}

#[test]
fn every_type_has_an_example_that_one_side_may_send() {
    for dialect in DIALECTS.map(dialect) {
        assert_eq!(dialect.message_types().count(), if dialect.profile == "v2" { 12 } else { 9 });
        for kind in dialect.message_types() {
            let sent = Side::NAMED.map(|(_, from)| encode(&dialect, from, dialect.example(kind).unwrap()));
            assert!(
                sent.iter().any(|message| message.findings.is_empty() && message.kind() == Some(kind)),
                "{sent:?}"
            );
        }
    }
}

#[test]
fn the_schemas_accept_the_values_of_the_documents_examples() {
    let info = json!({"players": 5, "maxPlayers": 16, "name": "My awesome Game Server", "map": "islands", "mode": "DEATHMATCH", "version": "1.0.0.1"});
    for (from, kind, payload) in [
        (Side::Client, "initialization", json!({"password": "9e74txt7o6"})),
        (Side::Client, "soft_stop", json!({"timeout": 100})),
        (
            Side::Client,
            "metadata",
            json!({"data": [{"key": "map", "value": "tokyo_large"}, {"key": "maxPlayers", "value": "16"}]}),
        ),
        (Side::Client, "metadata", json!({"data": ["key", "value"]})),
        (Side::Server, "info_response", info),
    ] {
        assert_eq!(
            encode(&dialect("legacy-le"), from, &json!({"type": kind, "payload": payload})).findings,
            []
        );
    }
}

#[test]
fn a_whole_float_is_an_integer_in_the_document_but_not_for_the_sdk() {
    let stop = json!({"type": "soft_stop", "payload": {"timeout": 5.0}});
    assert_eq!(encode(&dialect("legacy-le"), Side::Client, &stop).findings, []);
    assert_eq!(encode(&dialect("v2"), Side::Client, &stop).findings[0].path, "payload.timeout");
}

#[test]
fn many_bad_items_do_not_hide_a_must() {
    let mut wire = Wire::new(&dialect("legacy-le"), Side::Server, Start::Anywhere);
    let data = [vec![json!("a\nb"); 100], vec![json!(5)]].concat();
    let findings = wire.encode(&json!({"type": "metadata", "payload": {"data": data}})).unwrap().findings;
    assert_eq!(
        findings.last().map(|finding| (&*finding.requirement, &*finding.path)),
        Some(("ARCUS-6", "payload.data[100]"))
    );
}

fn any_side() -> impl Strategy<Value = Side> {
    prop_oneof![Just(Side::Server), Just(Side::Client)]
}

proptest! {
    #![proptest_config(support::seeded())]

    /// Mostly small bytes, so that lengths are often plausible.
    #[test]
    fn arbitrary_bytes_decode_alike_in_any_reads_and_encode_back(
        which in 0..3usize,
        from in any_side(),
        bytes in prop::collection::vec(prop_oneof![6 => Just(0u8), 2 => 0..6u8, 1 => any::<u8>()], 0..200),
        read in 1..20usize,
    ) {
        let dialect = dialect(DIALECTS[which]);
        let messages = decode(&dialect, from, Start::Beginning, [&bytes[..]]);
        prop_assert_eq!(&decode(&dialect, from, Start::Beginning, bytes.chunks(read)), &messages);
        for message in messages.iter().filter(|message| !message.value.is_null()) {
            prop_assert_eq!(&encode(&dialect, from, &message.value).bytes, &message.bytes);
        }
    }

    #[test]
    fn any_pairs_survive_a_round_trip(which in 0..3usize, pairs in prop::collection::vec((any::<String>(), any::<String>()), 0..5)) {
        let data: Vec<_> = pairs.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
        let dialect = dialect(DIALECTS[which]);
        let sent = encode(&dialect, Side::Client, &json!({"type": "metadata", "payload": {"data": data}}));
        let received = decode(&dialect, Side::Client, Start::Anywhere, [&sent.bytes[..]]);
        prop_assert_eq!(&received[0].value["payload"], &json!({"data": data}));
        prop_assert!(received[0].findings.is_empty());
    }
}
