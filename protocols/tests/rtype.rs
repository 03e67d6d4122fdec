//! The R-Type codec on packets of the real programs, and on arbitrary bytes.

mod support;

use std::fmt::Write;
use std::sync::Arc;

use netconform_protocols::{Dialect, Message, Side, Start, Wire};
use proptest::prelude::*;
use serde_json::json;
use support::{Vector, broken, decode, decode_datagrams, dialect, encode, seeded};

fn vectors() -> Vec<Vector> {
    support::vectors("rtype")
}

fn read(dialect: &Arc<Dialect>, from: Side, bytes: &[u8]) -> Message {
    match dialect.is_udp() {
        true => decode_datagrams(dialect, from, [bytes]).remove(0),
        false => decode(dialect, from, Start::Anywhere, [bytes]).remove(0),
    }
}

impl Vector {
    fn dialect(&self) -> Arc<Dialect> {
        dialect("rtype", &self.profile).at(&self.name[..3]).unwrap()
    }

    fn decode(&self) -> Message {
        read(&self.dialect(), self.from, &self.bytes())
    }
}

#[test]
fn valid_vectors_decode_to_their_action_and_body_and_survive_our_encoder() {
    for vector in vectors() {
        let Some(recorded) = &vector.decoded else { continue };
        let (message, name) = (vector.decode(), &vector.name);
        for field in ["action", "code", "body"] {
            assert_eq!(message.value[field], recorded[field], "{name}");
        }
        if vector.origin.contains("framing only") {
            assert!(broken(&message).iter().all(|id| ["RTYPE-22", "RTYPE-35"].contains(id)), "{name}");
            continue;
        }
        assert_eq!(message.findings, [], "{name}");
        // LZ4 output is not unique, so the encoder is judged by what its output decodes to.
        let mut fields = message.value.clone();
        assert_eq!(encode(&vector.dialect(), vector.from, &fields).value, message.value, "{name}");
        if message.kind() != Some("other") {
            fields.as_object_mut().unwrap().retain(|field, _| !["body", "code"].contains(&field.as_str()));
            assert_eq!(encode(&vector.dialect(), vector.from, &fields).value, message.value, "{name}");
        }
        // Up to here the format allows literals alone.
        if recorded["body"].as_str().unwrap().len() < 12 && !name.contains("padding") {
            assert_eq!(
                hex::encode(encode(&vector.dialect(), vector.from, &message.value).bytes),
                vector.hex,
                "{name}"
            );
        }
    }
}

#[test]
fn invalid_vectors_are_refused_by_cause_and_offset() {
    let expected = [
        ("crc-block", "RTYPE-2", 13),
        ("crc-c", "RTYPE-2", 17),
        ("crc-n", "RTYPE-2", 21),
        ("crc-action", "RTYPE-2", 25),
        ("crc-of-plain-text", "RTYPE-2", 13),
        ("truncated", "RTYPE-1", 13),
        ("trailing-bytes", "RTYPE-1", 29),
        ("c-huge", "RTYPE-1", 9),
        ("c-zero", "RTYPE-1", 1),
        ("n-negative", "RTYPE-1", 1),
        ("n-too-small", "RTYPE-1", 1),
        ("n-too-large", "RTYPE-1", 1),
        ("no-nul", "RTYPE-1", 9),
        ("inner-nul", "RTYPE-1", 9),
        ("lz4-offset", "RTYPE-1", 9),
        ("action-22", "RTYPE-4", 0),
        ("action-25", "RTYPE-4", 8),
        ("1025-bytes", "RTYPE-3", 1024),
        ("action-mismatch", "RTYPE-3", 0),
        ("length-zero", "RTYPE-3", 4),
        ("length-short", "RTYPE-3", 4),
    ];
    let invalid = vectors().into_iter().filter(|vector| vector.decoded.is_none());
    let found = invalid.map(|vector| {
        let first = vector.decode().findings.remove(0);
        (vector.name.split_once("bad-").unwrap().1.to_owned(), first.requirement, first.offset.unwrap())
    });
    assert_eq!(
        found.collect::<Vec<_>>(),
        expected.map(|(name, id, offset)| (name.to_owned(), id.to_owned(), offset))
    );
}

#[test]
fn golden_packets() {
    let mut text = String::new();
    for vector in
        vectors().iter().filter(|vector| !vector.origin.contains("framing only") && vector.hex.len() < 1000)
    {
        let message = vector.decode();
        writeln!(text, "{}\n  {}\n  {}", vector.name, vector.hex, message.value).unwrap();
        text += &support::finding_lines(&message);
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_stream_gives_the_same_messages_wherever_it_is_cut() {
    let is_wanted =
        |vector: &Vector| vector.name.starts_with("tcp-documented") && vector.from == Side::Server;
    let packets: Vec<_> = vectors().into_iter().filter(is_wanted).collect();
    let (stream, dialect) = (
        hex::decode(packets.iter().map(|packet| &*packet.hex).collect::<String>()).unwrap(),
        packets[0].dialect(),
    );
    let whole: Vec<_> = packets.iter().map(Vector::decode).collect();
    for cut in 0..stream.len() {
        assert_eq!(decode(&dialect, Side::Server, Start::Anywhere, [&stream[..cut], &stream[cut..]]), whole);
    }
}

#[test]
fn every_example_is_valid_where_it_is_sent() {
    for profile in ["documented", "upstream-early", "upstream"] {
        let tcp = dialect("rtype", profile);
        for kind in tcp.message_types() {
            let places = [tcp.clone(), tcp.at("udp").unwrap()]
                .into_iter()
                .flat_map(|at| Side::NAMED.map(|(_, side)| (at.clone(), side)));
            let mut sent = places.filter_map(|(at, side)| {
                Wire::new(&at, side, Start::Anywhere).encode(tcp.example(kind).unwrap()).ok()
            });
            assert!(
                sent.any(|message| message.kind() == Some(kind) && message.findings.is_empty()),
                "{profile} {kind}"
            );
        }
    }
}

#[test]
fn declared_sizes_are_refused_before_anything_is_allocated() {
    let tcp = dialect("rtype", "upstream");
    let refusal = |message| encode(&tcp, Side::Client, &message).findings[0].to_string();
    assert_eq!(
        refusal(json!({"type": "create", "length": 1 << 30})),
        "length (byte 4): 1073741824 is over the limit of 1 MiB"
    );
    assert_eq!(
        refusal(json!({"type": "create", "size": 1 << 30})),
        "size (byte 9): 1073741824 is over the limit of 1 MiB"
    );
    assert_eq!(
        refusal(json!({"type": "create", "size": 1 << 20})),
        "size (byte 9): 1048576 is more than the block can expand to"
    );
}

#[test]
fn a_field_that_differs_from_a_pasted_body_is_refused() {
    let udp = dialect("rtype", "upstream").at("udp").unwrap();
    let edited = json!({"type": "emove", "body": "emove 6 1.000000 2.000000", "id": 6, "x": 1, "y": 3});
    let error = Wire::new(&udp, Side::Client, Start::Anywhere).encode(&edited).unwrap_err();
    assert_eq!(error.to_string(), "`y` differs from `body`; give one");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_body_comes_back(body in "[^\0]{0,300}", code in 0..22_u8, compress: bool, is_udp: bool) {
        let dialect = dialect("rtype", "upstream").at(if is_udp { "udp" } else { "tcp" }).unwrap();
        let bytes = encode(&dialect, Side::Server, &json!({"code": code, "body": body, "compress": compress})).bytes;
        let message = read(&dialect, Side::Server, &bytes);
        prop_assert_eq!((&message.value["code"], &message.value["body"]), (&json!(code), &json!(body)));
        prop_assert!(!broken(&message).contains(&"RTYPE-1") && !broken(&message).contains(&"RTYPE-2"));
    }

    #[test]
    fn no_changed_byte_of_a_datagram_goes_unnoticed(at: prop::sample::Index, change in 1..=255_u8) {
        let udp = dialect("rtype", "upstream").at("udp").unwrap();
        let mut bytes = encode(&udp, Side::Server, udp.example("ecreate").unwrap()).bytes;
        *at.get_mut(&mut bytes) ^= change;
        prop_assert!(broken(&read(&udp, Side::Server, &bytes)).iter().any(|id| ["RTYPE-1", "RTYPE-2"].contains(id)));
    }

    #[test]
    fn arbitrary_bytes_are_never_a_valid_event(bytes in prop::collection::vec(prop_oneof![Just(0), 0..32_u8, any::<u8>()], 0..80)) {
        let tcp = dialect("rtype", "documented");
        let mut messages = decode(&tcp, Side::Client, Start::Anywhere, [&bytes[..]]);
        messages.push(read(&tcp.at("udp").unwrap(), Side::Client, &bytes));
        prop_assert!(messages.iter().all(|message| !message.findings.is_empty()));
    }
}
