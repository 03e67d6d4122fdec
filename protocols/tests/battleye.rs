//! The BattlEye codec on datagrams of real libraries, and on arbitrary bytes.

mod support;

use std::fmt::Write;

use netconform_protocols::{Message, Side};
use proptest::prelude::*;
use serde_json::json;
use support::{Vector, broken, decode_datagrams, dialect, encode, seeded};

fn vectors() -> Vec<Vector> {
    support::vectors("battleye")
}

fn read(from: Side, datagrams: &[Vec<u8>]) -> Vec<Message> {
    decode_datagrams(&dialect("battleye", "arma"), from, datagrams.iter().map(Vec::as_slice))
}

fn part(count: usize, index: usize, text: &[u8]) -> Vec<u8> {
    let part = json!({"type": "reply_part", "sequence": 4, "count": count, "index": index, "text_hex": hex::encode(text)});
    encode(&dialect("battleye", "arma"), Side::Server, &part).bytes
}

fn wholes(messages: &[Message]) -> Vec<&str> {
    messages.iter().filter_map(|message| message.value["whole"].as_str()).collect()
}

#[test]
fn valid_vectors_decode_to_their_fields_and_encode_back() {
    let mut golden = String::new();
    for vector in vectors() {
        let (Some(recorded), name) = (&vector.decoded, &vector.name) else { continue };
        let message = read(vector.from, &[vector.bytes()]).remove(0);
        assert_eq!(message.findings, [], "{name}");
        for (field, value) in recorded.as_object().unwrap() {
            assert_eq!(&message.value[field.replace("kind", "type")], value, "{name}");
        }
        let encoded = encode(&dialect("battleye", "arma"), vector.from, &message.value);
        assert_eq!(hex::encode(encoded.bytes), vector.hex, "{name}");
        golden += &vector.beside(&message.value);
    }
    insta::assert_snapshot!("golden_packets", golden);
}

#[test]
fn invalid_vectors_are_refused_by_cause_and_offset() {
    let mut found = String::new();
    for vector in vectors().into_iter().filter(|vector| vector.invalid.is_some()) {
        let message = read(vector.from, &[vector.bytes()]).remove(0);
        let [fault] = &message.findings[..] else { panic!("{}: {:?}", vector.name, message.findings) };
        writeln!(found, "{}: {} {fault}", vector.name, fault.requirement).unwrap();
    }
    insta::assert_snapshot!("invalid_packets", found);
}

#[test]
fn a_sequence_can_serve_another_reply_but_not_another_count() {
    let parts = [part(2, 0, b"a"), part(2, 1, b"b"), part(2, 1, b"b"), part(2, 1, b"d"), part(2, 0, b"c")];
    assert_eq!(wholes(&read(Side::Server, &parts)), ["ab", "cd"]);
    assert_eq!(broken(&read(Side::Server, &[part(2, 0, b"a"), part(3, 1, b"b")])[1]), ["BE-11"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn parts_join_once_in_any_order(text in "[a-zé東 ]{12,40}", order in Just(vec![0, 0, 1, 2, 2, 3]).prop_shuffle()) {
        let bytes = text.as_bytes();
        let piece = |index: usize| &bytes[index * bytes.len() / 4..(index + 1) * bytes.len() / 4];
        let parts: Vec<_> = order.into_iter().map(|index| part(4, index, piece(index))).collect();
        let messages = read(Side::Server, &parts);
        prop_assert_eq!(wholes(&messages), [text.as_str()]);
    }

    #[test]
    fn a_datagram_without_findings_encodes_back_to_its_bytes(body in prop::collection::vec(prop_oneof![0..4_u8, any::<u8>()], 0..9), from_server: bool) {
        let from = if from_server { Side::Server } else { Side::Client };
        let covered = [&[0xff], &body[..]].concat();
        let bytes = [b"BE", &crc32fast::hash(&covered).to_le_bytes()[..], &covered].concat();
        let message = read(from, std::slice::from_ref(&bytes)).remove(0);
        prop_assert!(!broken(&message).contains(&"BE-2"));
        if message.findings.is_empty() {
            prop_assert_eq!(encode(&dialect("battleye", "arma"), from, &message.value).bytes, bytes);
        }
    }

    #[test]
    fn one_changed_bit_is_always_found(vector in 0..26_usize, bit: usize) {
        let vector = &vectors()[vector];
        let mut bytes = vector.bytes();
        let bit = bit % (8 * bytes.len());
        bytes[bit / 8] ^= 1 << (bit % 8);
        prop_assert_ne!(&read(vector.from, &[bytes])[0].findings, &[]);
    }
}
