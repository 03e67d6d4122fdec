//! The Steam query codec on captures of real servers, and on constructed and arbitrary datagrams.

mod support;

use std::fmt::Write;

use netconform_protocols::arma3::raw_rules;
use netconform_protocols::{Message, Side, Start, Wire};
use proptest::prelude::*;
use serde_json::{Value, json};
use support::{broken, decode_datagrams, dialect, encode, seeded, shared};

const CAPTURES: [&str; 10] = [
    "arma3-1.38-text-rules",
    "arma3-1.66-v2-no-mission",
    "arma3-1.84-v2-local-mods",
    "arma3-1.94-one-page",
    "arma3-1.94-workshop-mods",
    "arma3-2.06-non-utf8-name",
    "arma3-2.06-seven-pages",
    "arma3-2.20-creator-dlc",
    "source-bzip2-rules",
    "source-split-rules",
];

fn replies<'a>(datagrams: impl IntoIterator<Item = &'a [u8]>) -> Vec<Message> {
    decode_datagrams(&dialect("arma3", "arma3"), Side::Server, datagrams)
}

fn written(message: &Value) -> Message {
    encode(&dialect("arma3", "arma3"), Side::Server, message)
}

fn each(list: &Value, read: impl Fn(&Value) -> Value) -> Value {
    list.as_array().unwrap().iter().map(read).collect()
}

/// The messages in the terms in which the captures state what they hold.
fn restated(messages: &[Message]) -> Value {
    let mut all = json!({});
    for message @ Message { value, .. } in messages {
        match message.kind().unwrap() {
            "info" => {
                all["info"] = value.clone();
                all["info"].as_object_mut().unwrap().retain(|name, _| name != "type" && name != "tags");
                // Spelt again from the named values alone.
                let respelt = written(&json!({"type": "info", "tags": value["tags"]})).value;
                let tags = respelt["keywords"].as_str().unwrap().split_terminator(',');
                all["tags"] = tags.map(|tag| (&tag[..1], &tag[1..])).collect();
            }
            "players" => all["players"] = value["players"].clone(),
            _ => restate_rules(message, &mut all),
        }
    }
    all
}

fn restate_rules(message @ Message { value, .. }: &Message, all: &mut Value) {
    all["rule_count"] = value["count"].clone();
    if let Some(split) = value.get("split") {
        let size = Some(&split["size"]).filter(|_| split["layout"] == "source");
        all["split"] = json!({"id": split["id"], "total": split["total"], "compressed": split["compressed"], "size_field": size, "message_length": message.bytes.len()});
        if split["compressed"] == true {
            all["split"]["crc32"] = crc32fast::hash(&message.bytes).into();
        }
    }
    let Some(browser) = value.get("browser") else {
        return all["rules"] = each(&value["rules"], |rule| json!([rule["key"], rule["value"]]));
    };
    all["page_lengths"] = raw_rules(&message.bytes).iter().map(|(_, page)| page.len()).collect();
    let [level, ai_level, bit6] =
        ["level", "ai_level", "flight_model"].map(|name| browser["difficulty"][name].as_u64().unwrap());
    let third_person = browser["difficulty"]["third_person"] == true;
    let byte = level | ai_level << 3 | bit6 << 6 | u64::from(third_person) << 7;
    let mods = each(&browser["mods"], |each| {
        let info_byte =
            each["id_length"].as_u64().unwrap() + if each["creator_dlc"] == true { 16 } else { 0 };
        json!({"hash": each["hash"], "info_byte": info_byte, "dlc": each["creator_dlc"], "steam_id": each["id"], "name": each["name"]})
    });
    all["sbp"] = json!({
        "version": browser["version"], "overflow": browser["overflow"], "dlc_flags": browser["dlc_flags"],
        "difficulty": {"byte": byte, "level": level, "ai_level": ai_level, "bit6": bit6, "third_person": third_person},
        "crosshair": browser["crosshair"], "dlc_hashes": each(&browser["dlc"], |dlc| dlc["hash"].clone()),
        "mods": mods, "signatures": browser["signatures"],
    });
}

#[test]
fn captures_decode_to_their_expected_values_and_encode_back() {
    for name in CAPTURES {
        let Some(capture) = shared(&format!("arma3/captures/{name}.json")) else { return };
        let datagrams = capture["datagrams"]
            .as_array()
            .unwrap()
            .iter()
            .map(|text| hex::decode(text.as_str().unwrap()).unwrap());
        let datagrams: Vec<_> = datagrams.collect();
        let messages = replies(datagrams.iter().map(Vec::as_slice));
        assert_eq!(restated(&messages), capture["expected"], "{name}");
        assert_eq!(messages.iter().flat_map(broken).collect::<Vec<_>>(), [""; 0], "{name}");
        let again: Vec<_> = messages.iter().map(|message| written(&message.value)).collect();
        match name.contains("bzip2") {
            // bzip2 output is not unique.
            true => assert_eq!(again[0].value["rules"], messages[0].value["rules"]),
            false => {
                assert_eq!(again.iter().flat_map(Message::packets).collect::<Vec<_>>(), datagrams, "{name}")
            }
        }
    }
}

/// Laid out from the format's description, without our encoder.
#[test]
fn golden_packets() {
    let packets = [
        (Side::Client, "ffffffff 54 536f7572636520456e67696e6520517565727900"),
        (Side::Client, "ffffffff 54 536f7572636520456e67696e6520517565727900 0a0b0c0d"),
        (Side::Client, "ffffffff 55 ffffffff"),
        (Side::Client, "ffffffff 56 00000000"),
        (Side::Client, "31 03 3139322e302e322e313a3233303300 5c6d61705c416c74697300"),
        (Side::Server, "ffffffff 41 0a0b0c0d"),
        (
            Side::Server,
            "ffffffff 49 11 b64100 00 41726d613300 4100 0000 c8 ff 00 64 77 01 00 322e30362e3100 b1 409c 0100000000004001 722d312c692d312c00 92a3010000000000",
        ),
        (Side::Server, "ffffffff 44 01 00 00 fdffffff cdcccc3d"),
        (
            Side::Server,
            "ffffffff 45 0100 010100 03 0102 1001 02 89 0101 01030103 0103 0103 0101 07010201020102 13 b4bb12 0102 0101 02 6133 00",
        ),
        (Side::Server, "ffffffff 66 0a c0000201 08ff 00000000 0000"),
        (Side::Server, "ffffffff 49 11 4100"),
        (Side::Server, "ffffffff 44 02 00 4100 01000000 0000803f"),
        (Side::Server, "ffffffff 45 0100 020200 61 00"),
        (Side::Server, "ffffffff 66 0a c00002"),
        (Side::Server, "ffffffff 54"),
        (Side::Server, "ffffff"),
    ];
    let mut text = String::new();
    for (from, packet) in packets {
        let bytes = hex::decode(packet.replace(' ', "")).unwrap();
        let message = decode_datagrams(&dialect("arma3", "arma3"), from, [&bytes[..]]).remove(0);
        writeln!(text, "{packet}\n  {}", message.value).unwrap();
        text += &support::finding_lines(&message);
        if message.findings.is_empty() {
            assert_eq!(encode(&dialect("arma3", "arma3"), from, &message.value).bytes, bytes);
        }
    }
    insta::assert_snapshot!(text);
}

fn tags(keywords: &str) -> Value {
    written(&json!({"type": "info", "keywords": keywords})).value["tags"].clone()
}

#[test]
fn every_tag_of_the_document_has_a_name() {
    let expected = json!({
        "battleye": true, "required_version": "1.20", "required_build": 0, "state": "selecting_mission", "difficulty": 2,
        "equal_mods": false, "locked": false, "verify_signatures": true, "dedicated": true, "game_type": "tdm",
        "game_type_class": "TDM", "language": 65545, "position": {"longitude": 0, "latitude": 52}, "platform": "windows",
        "content_hash": "281d1fec", "country": "DE", "minutes_left": 15, "param1": 0, "param2": 0, "file_patching": true, "island": "?",
    });
    assert_eq!(
        tags("bt,r120,n0,s1,i2,mf,lf,vt,dt,ttdm,g65545,c0-52,pw,h281d1fec,oDE,e15,j0,k0,f1,y?,"),
        expected
    );
    assert_eq!(tags("c-2147483648--7,")["position"], json!({"longitude": i32::MIN, "latitude": -7}));
    let types = "apex coop ctf cti dm endgame escape koth lastman patrol rpg sandbox sc support survive tdm unknown vanguar warlord zeus";
    let classes: Vec<_> = types
        .split(' ')
        .map(|tag| tags(&format!("t{tag},"))["game_type_class"].as_str().unwrap().to_owned())
        .collect();
    assert_eq!(
        classes.join(" "),
        "Apex Coop CTF CTI DM EndGame Escape KOTH LastMan Patrol RPG Sandbox SC Support Survive TDM Unknown Vanguard Warlords Zeus"
    );
    let states: Vec<_> =
        (0..=10).map(|state| tags(&format!("s{state},"))["state"].as_str().unwrap().to_owned()).collect();
    assert_eq!(
        states.join(" "),
        "none selecting_mission editing_mission assigning_roles sending_mission loading_game briefing playing debriefing mission_aborted 10"
    );
}

#[test]
fn every_example_is_valid() {
    let dialect = dialect("arma3", "arma3");
    for kind in dialect.message_types() {
        let from = if kind.ends_with("request") || kind == "legacy" { Side::Client } else { Side::Server };
        let message = encode(&dialect, from, dialect.example(kind).unwrap());
        assert_eq!((message.kind(), broken(&message)), (Some(kind), vec![]));
    }
}

#[test]
fn a_value_that_does_not_fit_is_refused_and_never_wrapped() {
    for (message, problem) in [
        (
            json!({"type": "info", "max_players": 256}),
            "`max_players` must be a whole number from 0 to 255, not 256",
        ),
        (
            json!({"type": "info", "app_id": 107_410}),
            "`app_id` must be a whole number from 0 to 65535, not 107410",
        ),
        (json!({"type": "info", "name": "a\0b"}), "`name` cannot hold a NUL, which would end it"),
        (json!({"type": "info", "tags": {"country": "a,b"}}), "`tags` cannot spell \"a,b\" as `country`"),
        (
            json!({"type": "players", "players": vec![json!({}); 256]}),
            "`players` has a length of 256, and the wire holds at most 255",
        ),
        (
            json!({"type": "players", "players": [{"score": 1_u64 << 31}]}),
            "`score` must be a whole number of 32 bits with a sign, not 2147483648",
        ),
        (
            json!({"type": "rules", "browser": {"signatures": ["k".repeat(256)]}}),
            "`signatures` has a length of 256, and the wire holds at most 255",
        ),
        (
            json!({"type": "rules", "browser": {"signatures": vec!["k".repeat(250); 200]}}),
            "`browser` needs 396 pages, and the wire holds at most 255",
        ),
        (
            json!({"type": "rules", "rules": [{"value": "v".repeat(70_000)}]}),
            "`message` is 70009 bytes, and a datagram holds 65507",
        ),
    ] {
        let error = Wire::new(&dialect("arma3", "arma3"), Side::Client, Start::Anywhere)
            .encode(&message)
            .unwrap_err();
        assert_eq!(error.to_string(), problem);
    }
}

#[test]
fn parts_and_decompressed_sizes_are_capped() {
    let bomb =
        json!({"type": "rules", "rules": [{"value": "v".repeat(2 << 20)}], "split": {"compressed": true}});
    assert_eq!(written(&bomb).findings[0].to_string(), "split.length: 2097161 is over the limit of 1 MiB");
    let mut understated = bomb;
    understated["split"]["length"] = 100.into();
    assert_eq!(broken(&written(&understated)), ["ARMA3-21"]);

    let part = |id: u8, number: u8, size| {
        [&[0xfe, 0xff, 0xff, 0xff, id, 0, 0, 0, 255, number, 0, 0][..], &vec![7; size]].concat()
    };
    let large: Vec<_> = (1..=18).map(|number| part(1, number, 60_000)).collect();
    assert!(replies(large.iter().map(Vec::as_slice))[0].findings[0].detail.contains("over the limit"));
    // Four other unfinished replies push out the first.
    let halves = written(
        &json!({"type": "players", "players": [{"name": "Miller"}], "split": {"size": 16, "id": 99}}),
    );
    for (others, joined) in [(3, 1), (4, 0)] {
        let (others, halves): (Vec<_>, Vec<_>) =
            ((0..others).map(|id| part(id, 1, 9)).collect(), halves.packets().collect());
        assert_eq!(
            replies([halves[0]].into_iter().chain(others.iter().map(Vec::as_slice)).chain([halves[1]])).len(),
            joined
        );
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rules_come_back_from_parts_in_any_order(
        mods in prop::collection::vec((any::<u32>(), any::<u32>(), "\\PC{0,8}"), 0..4),
        layout in prop::sample::select(vec!["source", "sizeless", "goldsource"]),
        (size, compressed, seed) in (40..300_u16, any::<bool>(), any::<u64>()),
    ) {
        let mods: Vec<_> = mods.iter().map(|(hash, id, name)| json!({"hash": hash, "id": id, "name": name})).collect();
        let split = json!({"layout": layout, "size": size, "compressed": compressed && layout != "goldsource"});
        let sent = written(&json!({"type": "rules", "browser": {"mods": mods}, "split": split}));
        let mut parts: Vec<_> = sent.packets().enumerate().collect();
        parts.sort_by_key(|(at, _)| seed.rotate_left(*at as u32 * 7));
        let received = replies(parts.into_iter().map(|(_, part)| part)).remove(0);
        prop_assert_eq!(&received.findings, &[]);
        let read = each(&received.value["browser"]["mods"], |each| json!({"hash": each["hash"], "id": each["id"], "name": each["name"]}));
        prop_assert_eq!(read, json!(mods));
    }

    #[test]
    fn arbitrary_bytes_are_refused_or_encode_back(
        start in prop::sample::select(vec![&b"\xff\xff\xff\xffI"[..], b"\xff\xff\xff\xffD\x01", b"\xff\xff\xff\xffE\x01\0\x01\x01\0", b"\xff\xff\xff\xfff\n", b"\xfe\xff\xff\xff", b""]),
        rest in prop::collection::vec(prop_oneof![0..4_u8, any::<u8>()], 0..40),
    ) {
        let bytes = [start, &rest].concat();
        for message in replies([&bytes[..]]).iter().filter(|message| message.findings.is_empty()) {
            prop_assert_eq!(&written(&message.value).bytes, &bytes);
        }
    }
}
