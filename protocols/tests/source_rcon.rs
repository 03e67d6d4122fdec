//! The Source RCON codec on packets of real libraries, and on arbitrary bytes.

mod support;

use std::fmt::Write;

use netconform_protocols::{Message, Side, Start, Wire};
use proptest::prelude::*;
use serde_json::json;
use support::{Vector, broken, decode, dialect, encode, seeded};

fn vectors() -> Vec<Vector> {
    support::vectors("source-rcon")
}

fn read(profile: &str, from: Side, bytes: &[u8]) -> Vec<Message> {
    decode(&dialect("source-rcon", profile), from, Start::Anywhere, [bytes])
}

#[test]
fn valid_vectors_decode_to_their_fields_and_encode_back() {
    let mut golden = String::new();
    for vector in vectors() {
        let (Some(recorded), name) = (&vector.decoded, &vector.name) else { continue };
        let [message] = &read(&vector.profile, vector.from, &vector.bytes())[..] else { panic!("{name}") };
        assert_eq!(message.findings, [], "{name}");
        for (field, value) in recorded.as_object().unwrap() {
            let ours = match (field.as_str(), message.kind()) {
                ("type", _) => "code",
                ("body", Some("auth")) => "password",
                (field, _) => field,
            };
            assert_eq!(&message.value[ours], value, "{name}");
        }
        let mut fields = message.value.clone();
        fields.as_object_mut().unwrap().retain(|field, _| field != "size" && field != "code");
        for fields in [&message.value, &fields] {
            let encoded = encode(&dialect("source-rcon", &vector.profile), vector.from, fields);
            assert_eq!(hex::encode(encoded.bytes), vector.hex, "{name}");
        }
        golden += &vector.beside(&message.value);
    }
    insta::assert_snapshot!("golden_packets", golden);
}

#[test]
fn invalid_vectors_are_refused_by_cause_and_offset() {
    let mut found = String::new();
    for vector in vectors().into_iter().filter(|vector| vector.invalid.is_some()) {
        let mut wire = Wire::new(&dialect("source-rcon", &vector.profile), vector.from, Start::Anywhere);
        wire.buffer_mut().extend_from_slice(&vector.bytes());
        let messages: Vec<_> = std::iter::from_fn(|| wire.next_message().unwrap_or_else(Some)).collect();
        let fault = messages.iter().find_map(|message| message.findings.first().cloned());
        assert!(fault.is_some() || !wire.unread().is_empty(), "{}", vector.name);
        let fault = fault.unwrap_or_else(|| wire.unfinished());
        writeln!(found, "{}: {} {fault}", vector.name, fault.requirement).unwrap();
    }
    insta::assert_snapshot!("invalid_packets", found);
}

#[test]
fn squads_stray_bytes_are_told_from_a_packet_of_size_256() {
    let squad = dialect("source-rcon", "squad");
    let packet = |message| encode(&squad, Side::Server, &message).bytes;
    let empty = packet(json!({"type": "response", "id": 9}));
    let chat = packet(json!({"type": "event", "id": 0, "body": "x".repeat(246)}));
    let stray = hex::decode("00010000000000").unwrap();
    assert!(chat.starts_with(&stray));
    for start in [Start::Beginning, Start::Anywhere] {
        let stream = [&chat[..], &empty, &chat, &empty, &empty, &stray, &chat].concat();
        let messages = decode(&squad, Side::Server, start, [&stream[..]]);
        let kinds: Vec<_> = messages.iter().map(|message| message.kind().unwrap()).collect();
        assert_eq!(kinds, ["event", "response", "event", "response", "response", "stray", "event"]);
    }
    let vector = vectors().into_iter().find(|vector| vector.name == "squad-trailer-read-as-generic").unwrap();
    assert_eq!(read("squad", Side::Server, &vector.bytes())[1].kind(), Some("stray"));
}

#[test]
fn only_minecraft_limits_a_request_to_1460_bytes() {
    let vector = vectors().into_iter().find(|vector| vector.name == "command-too-long").unwrap();
    assert_eq!(broken(&read("minecraft", Side::Client, &vector.bytes())[0]), ["SRCON-33"]);
    assert_eq!(read("generic", Side::Client, &vector.bytes())[0].findings, []);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_stream_gives_the_same_packets_however_it_is_cut(size in 1..600_usize, from_server: bool) {
        let from = if from_server { Side::Server } else { Side::Client };
        let valid = vectors().into_iter().filter(|vector| vector.decoded.is_some() && vector.from == from);
        let stream: Vec<_> = valid.flat_map(|vector| vector.bytes()).collect();
        let cut = decode(&dialect("source-rcon", "squad"), from, Start::Anywhere, stream.chunks(size));
        prop_assert_eq!(cut.iter().map(|message| message.bytes.len()).sum::<usize>(), stream.len());
        prop_assert_eq!(cut, read("squad", from, &stream));
    }

    #[test]
    fn whatever_frames_encodes_back_to_its_bytes(id: i32, code in -1..5_i32, rest in prop::collection::vec(prop_oneof![0..2_u8, any::<u8>()], 2..20), from_server: bool) {
        let from = if from_server { Side::Server } else { Side::Client };
        let bytes = [[rest.len() as i32 + 8, id, code].map(i32::to_le_bytes).as_flattened(), &rest].concat();
        let message = read("generic", from, &bytes).remove(0);
        prop_assert_eq!(encode(&dialect("source-rcon", "generic"), from, &message.value), message);
    }

    #[test]
    fn arbitrary_bytes_are_no_more_than_packets_or_junk(bytes in prop::collection::vec(prop_oneof![Just(0), 0..20_u8, any::<u8>()], 0..60)) {
        for message in read("squad", Side::Server, &bytes) {
            prop_assert!(message.kind().is_some() || broken(&message) == ["SRCON-1"]);
        }
    }
}
