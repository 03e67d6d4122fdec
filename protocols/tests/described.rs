//! Described protocols: their fields, framings, mistakes and limits. Expected bytes were not made by our encoder.

mod support;

use std::sync::Arc;

use netconform_protocols::{
    Dialect, Message, Names, Overrides, OwnSchema, Protocol, Side, Start, Wire, parse_hex,
};
use netconform_syntax::Result;
use proptest::prelude::*;
use serde_json::{Value, json};

fn load(text: &str) -> Result<Arc<Dialect>> {
    let file = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
    std::fs::write(file.path(), text).unwrap();
    Dialect::new(&Protocol::load(file.path().to_str().unwrap())?, None, &Overrides::default())
}

#[track_caller]
fn dialect(text: &str) -> Arc<Dialect> {
    load(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// A protocol of one message `m`, whose fields are a whole datagram.
fn datagram_of(fields: &str) -> String {
    format!("describes: t\nendian: le\nudp: []\nmessages:\n  m: {{from: client, seq: [{fields}]}}\n")
}

fn stream_of(frame: &str, messages: &str) -> String {
    format!("describes: t\nendian: be\ntcp: [{frame}]\nmessages: {{{messages}}}\n")
}

fn read(dialect: &Arc<Dialect>, bytes: &[u8], read_size: usize) -> Vec<Message> {
    match dialect.is_udp() {
        true => support::decode_datagrams(dialect, Side::Client, [bytes]),
        false => support::decode(dialect, Side::Client, Start::Beginning, bytes.chunks(read_size)),
    }
}

fn faults(messages: &[Message]) -> String {
    messages.iter().flat_map(|message| &message.findings).map(|finding| format!("{finding}\n")).collect()
}

/// Fields, their bytes, and their values.
fn samples() -> Vec<(&'static str, &'static str, Value)> {
    vec![
        (
            "{id: a, type: u1}, {id: b, type: s1}, {id: c, type: u2}, {id: d, type: s2}, {id: e, type: u2be},
             {id: f, type: u3}, {id: g, type: s3be}, {id: h, type: u4}, {id: i, type: s4}, {id: j, type: u8},
             {id: k, type: s8}, {id: l, type: f4}, {id: m, type: f8be}",
            "c8 fe 3412 d4fe 1234 030201 fffffe 00286bee fbffffff ffffffffffffffff 0000000000000080 cdcccc3d c004000000000000",
            json!({"a": 200, "b": -2, "c": 0x1234, "d": -300, "e": 0x1234, "f": 0x010203, "g": -2, "h": 4_000_000_000_u32,
                "i": -5, "j": u64::MAX, "k": i64::MIN, "l": 0.1, "m": -2.5}),
        ),
        (
            "{id: a, type: uvarint32}, {id: b, type: varint32}, {id: c, type: varint64}, {id: d, type: zigzag32},
             {id: e, type: zigzag64}, {id: f, type: uvarint64}",
            "ac02 ffffffff0f 80808080808080808001 ffffffff0f 03 ffffffffffffffffff01",
            json!({"a": 300, "b": -1, "c": i64::MIN, "d": i32::MIN, "e": -2, "f": u64::MAX}),
        ),
        (
            "{contents: [GO, 0xff]}, {type: padding, size: 2}, {id: on, type: bool},
             {id: team, type: u1, enum: {1: red, 0x10: blue}}, {id: bits, type: u2, flags: {0: a, 1: b, 8-11: n}}",
            "474fff 0000 01 10 0209",
            json!({"on": true, "team": "blue", "bits": {"a": false, "b": true, "n": 9}}),
        ),
        (
            "{id: a, type: strz}, {id: b, type: str, size: u2be}, {id: c, type: strz, size: 4}, {id: d, type: strz, size: 3},
             {id: e, type: str, size: 3}, {id: f, type: str, terminator: \"\\r\\n\"}, {id: g, size: 2},
             {id: h, type: strz, size: u1}, {id: rest, type: str, size: eos}, {id: last, type: u1}",
            "c3a900 00026869 61620000 787900 7a0000 0d610d0a beef 027100 656e64 07",
            json!({"a": "é", "b": "hi", "c": "ab", "d": "xy", "e": "z", "f": "\ra", "g": "beef", "h": "q", "rest": "end", "last": 7}),
        ),
        (
            "{id: n, type: u1, plus: 1}, {id: xs, type: u1, repeat: n}, {id: ys, type: s1, repeat: n},
             {id: pair, type: u1, repeat: 2}, {id: people, repeat: u1, seq: [{id: name, type: strz}]},
             {id: more, type: u2, repeat: eos}",
            "03 0102 fffe 0809 02 6100 6200 0100 0200",
            json!({"xs": [1, 2], "ys": [-1, -2], "pair": [8, 9], "people": [{"name": "a"}, {"name": "b"}], "more": [1, 2]}),
        ),
        (
            "{id: has, type: u1, flags: {0: x, 1: y}}, {id: x, type: u1, if: has.x}, {if: has.y, seq: [{id: y, type: u1}]},
             {id: z, type: u1, if: {y: [4, 5]}}, {id: p, type: u1, optional: true}, {id: q, type: u1, optional: true}",
            "02 05 06 07",
            json!({"has": {"x": false, "y": true}, "y": 5, "z": 6, "p": 7}),
        ),
        (
            "{id: n, type: u1}, {id: text, type: str, process: lz4, unpacked_size: n}",
            "02 206869",
            json!({"text": "hi"}),
        ),
        ("{id: json, type: json, size: u1}", "07 7b2261223a317d", json!({"json": {"a": 1}})),
        ("{id: json, type: json, schema: {type: [object, 'null']}}", "6e756c6c", json!({"json": null})),
        (
            "{id: length, type: uvarint32, counts: all}, {id: sum, type: u1, checksum: sum, of: all},
             {id: again, type: u1, same_as: a}, {id: a, type: u1}",
            "04 0e 05 05",
            json!({"a": 5}),
        ),
    ]
}

#[test]
fn fields_are_read_and_written() {
    for (fields, bytes, mut value) in samples() {
        let (dialect, bytes) = (dialect(&datagram_of(fields)), parse_hex(bytes).unwrap());
        value["type"] = "m".into();
        let messages = read(&dialect, &bytes, 1);
        assert_eq!((&messages[0].value, faults(&messages).as_str()), (&value, ""));
        assert_eq!(support::encode(&dialect, Side::Client, &value).bytes, bytes, "{value}");
    }
}

#[test]
fn zlib_from_another_encoder_is_read() {
    let dialect = dialect(&datagram_of("{id: json, type: json, process: zlib}"));
    let value = json!({"type": "m", "json": {"a": [1, 2]}});
    let theirs = parse_hex("789cab564a54b28a36d4318aad0500124b031f").unwrap();
    assert_eq!(read(&dialect, &theirs, 1)[0].value, value);
    assert_eq!(support::encode(&dialect, Side::Client, &value).value, value);
    assert!(faults(&read(&dialect, &theirs[..theirs.len() - 2], 1)).contains("not zlib"));
    assert!(
        faults(&read(&dialect, &[&theirs[..], &[0]].concat(), 1)).contains("1 bytes follow the zlib stream")
    );
}

#[test]
fn checksums_have_their_published_check_values() {
    let checks = [
        ("crc32", "cbf43926"),
        ("crc32c", "e3069283"),
        ("crc16-arc", "bb3d"),
        ("crc16-ccitt-false", "29b1"),
        ("crc16-modbus", "4b37"),
        ("crc16-xmodem", "31c3"),
        ("crc8", "f4"),
        ("adler32", "091e01de"),
        ("sum", "01dd"),
        ("xor", "31"),
    ];
    for (name, check) in checks {
        let fields = format!(
            "{{id: text, type: str, size: 9}}, {{id: sum, type: u{}be, checksum: {name}, of: text}}",
            check.len() / 2
        );
        let dialect = dialect(&datagram_of(&fields));
        let written = |message: Value| support::encode(&dialect, Side::Client, &message);
        assert_eq!(
            hex::encode(&written(json!({"type": "m", "text": "123456789"})).bytes[9..]),
            check,
            "{name}"
        );
        assert_eq!(written(json!({"type": "m", "sum": "wrong"})).findings[0].path, "sum", "{name}");
    }
}

const TWO: &str =
    "a: {from: client, when: {op: 1}, seq: [{id: x, type: u2}]}, b: {from: client, when: {op: 2}}";

/// Descriptions, each with the bytes of `a` where x is 0x4142, and of `b`.
fn framings() -> Vec<(String, &'static str)> {
    vec![
        (
            stream_of("{id: n, type: u4, counts: rest}, {id: op, type: u1}", TWO),
            "00000003 01 4142 00000001 02",
        ),
        (stream_of("{id: op, type: u1}, {id: n, type: u2le, counts: all}", TWO), "01 0500 4142 02 0300"),
        (stream_of("{id: n, type: u1, counts: rest, plus: -1}, {id: op, type: u1}", TWO), "02 01 4142 00 02"),
        (
            stream_of(
                "{id: n, type: u2}, {id: op, type: u1}, {type: message, size: n}, {contents: [0xee]}",
                TWO,
            ),
            "0002 01 4142 ee 0000 02 ee",
        ),
        (
            stream_of("{terminator: \"\\r\\n\", seq: [{id: op, type: u1}, {type: message}]}", TWO),
            "01 4142 0d0a 02 0d0a",
        ),
        (stream_of("{id: op, type: u1}, {type: message, size: 3}", TWO), "01 414200 02 000000"),
        (stream_of("{id: op, type: u1}", TWO), "01 4142 02"),
    ]
}

#[test]
fn each_framing_gives_the_same_messages_however_it_is_cut() {
    let values = [json!({"type": "a", "x": 0x4142}), json!({"type": "b"})];
    for (text, bytes) in framings() {
        let (dialect, bytes) = (dialect(&text), parse_hex(bytes).unwrap());
        for read_size in 1..=bytes.len() {
            let messages = read(&dialect, &bytes, read_size);
            assert_eq!(faults(&messages), "", "{text}");
            assert!(messages.iter().map(|message| &message.value).eq(&values), "{text}");
        }
        let written = values.iter().flat_map(|value| support::encode(&dialect, Side::Client, value).bytes);
        assert_eq!(written.collect::<Vec<_>>(), bytes, "{text}");
    }
}

#[test]
fn faults_name_their_field_and_place() {
    let cases = [
        ("{id: a, type: u4}", "0102", "a (byte 0): needs 4 bytes, and 2 are left"),
        ("{id: a, type: u1}", "010203", "byte 1: 2 bytes follow the last field"),
        ("{id: a, type: varint32}", "ffffffff1f", "a (byte 0): the varint has more than 32 bits"),
        ("{id: a, type: bool}", "02", "a: 2 is not of type \"boolean\""),
        ("{id: a, type: f4}", "0000c07f", "a: \"NaN\" is not of type \"number\""),
        ("{id: a, type: u1, enum: {1: x, 2: y}}", "03", "a: 3 is not one of \"x\" or \"y\""),
        ("{id: a, type: u1, flags: {0: x}}", "81", "a.other_bits: 0 was expected"),
        ("{id: a, type: u1, valid: {any-of: [1, 2]}}", "03", "a: 3 is not one of 1 or 2"),
        (
            "{id: a, type: u1, default: 1}, {id: b, type: u1, below: a}",
            "0202",
            "b (byte 1): 2 is not below `a`",
        ),
        ("{id: magic, contents: GO}", "4741", "magic (byte 0): expected 474f, found 4741"),
        ("{id: a, type: strz}", "6162", "a (byte 0): the bytes end before its terminator, 00"),
        ("{id: a, type: strz, size: u1}", "026162", "a (byte 1): it must end with its terminator"),
        ("{id: a, type: strz}", "ff00", "a (byte 0): it is not UTF-8"),
        ("{id: a, type: strz, encoding: ASCII}", "c3a900", "a (byte 0): it is not ASCII"),
        ("{id: a, type: json}", "7b", "a (byte 0): it is not JSON"),
        ("{id: a, type: str, size: s1}", "ff", "its length is -1"),
        (
            "{id: n, type: u1, valid: {max: 1}}, {id: a, size: n}",
            "020102",
            "n (byte 0): 2 is not from 0 to 1",
        ),
        ("{id: n, type: u1, counts: rest}, {id: a, size: eos}", "0501", "n (byte 0): it is 5: needs 5 bytes"),
        ("{id: a, repeat: u1, seq: [{id: b, type: u2}]}", "02010002", "a[1].b (byte 3): needs 2 bytes"),
        (
            "{id: n, type: u1}, {id: a, process: lz4, size: eos, unpacked_size: n}",
            "03206869",
            "expands to 2 bytes",
        ),
        ("{id: a, type: strz, size: 2}", "6162", "a (byte 0): it has no terminator"),
        ("{id: a, type: u1, valid: 0, show: false}", "01", "a (byte 0): 1 is not one of 0"),
        ("{id: a, type: u1, enum: {0: x}, show: false}", "01", "a (byte 0): 1 is not one of"),
        ("{id: a, type: bool, repeat: 2, show: false}", "0102", "a[1] (byte 0): 2 is not of type"),
        ("{id: n, type: u1, valid: [0, 2]}, {id: a, size: n}", "01aa", "n (byte 0): 1 is not one of 0 or 2"),
        (
            "{id: n, type: u1, schema: {multipleOf: 2}}, {id: a, size: n}",
            "01aa",
            "n (byte 0): 1 is not a multiple",
        ),
        (
            "{id: n, type: u1, counts: rest, valid: [0, 2]}, {id: a, size: eos}",
            "01aa",
            "n (byte 0): 1 is not one of",
        ),
        (
            "{id: a, type: u1}, {id: b, type: u1, same_as: a, valid: {max: 3}}",
            "0404",
            "b (byte 1): 4 is greater",
        ),
        (
            "{id: a, type: u1, secret: true}, {id: b, type: u1, same_as: a}",
            "0405",
            "b (byte 1): it differs from `a`\n",
        ),
        ("{id: a, seq: [{id: b, type: bool}], schema: {properties: {c: {}}}}", "02", "a.b: 2 is not of type"),
        (
            "{id: a, seq: [{id: b, type: u1}], schema: {properties: {b: {maximum: 1}}}}",
            "02",
            "a.b: 2 is greater",
        ),
        (
            "{id: a, type: u1, flags: {0-1: n}, schema: {properties: {n: {maximum: 2}}}}",
            "80",
            "a.other_bits: 0",
        ),
        (
            "{id: a, type: u1, flags: {0-1: n}, schema: {properties: {n: {maximum: 2}}}}",
            "03",
            "a.n: 3 is greater",
        ),
        (
            "{id: a, type: u1, valid: {min: 1}, schema: {minimum: 0}}",
            "00",
            "a: 0 is less than the minimum of 1",
        ),
        ("{id: a, type: u1, schema: {minimum: 5}}", "04", "a: 4 is less than the minimum of 5"),
        ("{id: a, type: u1, repeat: u1, schema: {maxItems: 1}}", "020102", "a: [1,2] has more than 1 item"),
    ];
    for (fields, bytes, fault) in cases {
        let found = faults(&read(&dialect(&datagram_of(fields)), &parse_hex(bytes).unwrap(), 1));
        assert!(found.contains(fault), "{fields}: {found}");
    }
}

#[test]
fn a_stream_goes_on_after_a_fault_only_where_the_length_is_known() {
    let kinds = |frame: &str, bytes: &str| -> Vec<Value> {
        let messages = read(&dialect(&stream_of(frame, TWO)), &parse_hex(bytes).unwrap(), 1);
        assert!(faults(&messages).contains("no message from a client has 9 here"));
        messages.into_iter().map(|message| message.value).collect()
    };
    let counted = "{id: n, type: u1, counts: rest}, {id: op, type: u1}";
    assert_eq!(kinds(counted, "02 09 aa 01 02"), [json!({"op": 9, "extra_hex": "aa"}), json!({"type": "b"})]);
    assert_eq!(kinds("{id: op, type: u1}", "09 02"), [Value::Null]);
}

#[test]
fn messages_without_an_opcode_are_told_apart_by_their_constants() {
    let messages = "ping: {from: client, seq: [{contents: PING}]}, say: {from: client, seq: [{contents: SAY}, {id: text, type: str, size: eos}]}";
    let dialect = dialect(&stream_of("{type: message, terminator: ;}", messages));
    let messages = read(&dialect, b"SAYhi;PING;PING?;WHAT;", 1);
    assert_eq!(
        messages.iter().map(Message::kind).collect::<Vec<_>>(),
        [Some("say"), Some("ping"), Some("ping"), None]
    );
    assert_eq!(
        faults(&messages),
        "byte 4: 1 bytes follow the last field\nbyte 0: no message from a client is like this\n"
    );
}

#[test]
fn a_fields_own_requirement_does_not_soften_a_broken_message() {
    let requirements =
        "checks: HARD\nrequirements: [{id: HARD, level: MUST, text: a}, {id: SOFT, level: SHOULD, text: b}]";
    let fields = "{id: n, type: u1, valid: {max: 1}, checks: SOFT}, {id: a, size: n}, {id: b, type: u2, valid: 0, checks: SOFT}";
    let dialect = dialect(&(datagram_of(fields) + requirements));
    let broken = |bytes: &str| support::broken(&read(&dialect, &parse_hex(bytes).unwrap(), 1)[0]).join(" ");
    assert_eq!(broken("02 aabb 0100"), "SOFT SOFT");
    assert!(broken("00 00").contains("HARD"));
}

#[test]
fn what_cannot_be_written_is_refused_by_name() {
    let fields = "{id: has, type: bool}, {id: x, type: u1, if: has}, {id: team, type: u1, enum: {0: red}},
        {id: name, type: strz}, {id: tag, type: str, size: u1}, {id: list, repeat: u1, seq: [{id: id, type: s1}]},
        {id: room, type: strz, size: 2}, {id: n, type: u1, if: has}, {id: sized, size: n},
        {id: p, type: u1, optional: true}, {id: q, type: u1, optional: true}";
    let dialect = dialect(&datagram_of(fields));
    let cases = [
        (json!({"x": 1}), "`x` is not sent, by its `if` on `has`"),
        (json!({"team": "rad"}), "did you mean `red`?"),
        (json!({"name": "a\0b"}), "`name` cannot hold its terminator"),
        (json!({"tag": "a".repeat(256)}), "`tag` needs a length of 256, and the wire holds 0 to 255"),
        (json!({"list": [{}, {"id": 128}]}), "`list[1].id` must be a whole number from -128 to 127"),
        (json!({"list": [{"idd": 1}]}), "`list[0].idd` is not a field of list; did you mean `id`?"),
        (json!({"room": "ab"}), "`room` has 3 bytes, and its place holds 2"),
        (json!({"sized": "ab"}), "`sized` needs `n`, which is not sent"),
        (json!({"q": 1}), "`q` needs `p` before it"),
    ];
    for (mut message, problem) in cases {
        message["type"] = "m".into();
        let error =
            Wire::new(&dialect, Side::Server, Start::Anywhere).encode(&message).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
    let as_server = Wire::new(&dialect, Side::Client, Start::Anywhere).encode(&json!({"type": "m"}));
    assert_eq!(as_server.unwrap_err().to_string(), "`type` is one that only a client sends");
}

#[test]
fn mistakes_are_load_errors_with_a_place_and_a_suggestion() {
    let typed = |types: &str| datagram_of("{id: a, type: t}") + "types: " + types;
    let framed = |frame: &str| stream_of(frame, TWO);
    let up = |message: &str| {
        let actions = "[OK, KO, CONNECT, CREATE, LIST, JOIN, JOINED, READY, START, LEFT, RIGHT, UP, DOWN]";
        format!(
            "extends: rtype\nsettings: {{actions: {actions}}}\ntcp: &f [{{id: code, type: u1}}]\nudp: *f\nmessages:\n  up: {message}"
        )
    };
    let misnamed = "{from: client, via: udp, when: {code: 11}, seq: [{id: playr, type: u1}]}";
    let miscoded = "{from: client, via: udp, when: {code: 12}, seq: [{id: player, type: u1}]}";
    // Each with the text that is underlined, and a piece of the message or its help.
    let cases = [
        (datagram_of("{id: a, tpye: u1}"), "tpye", "did you mean `type`?"),
        (datagram_of("{id: a, type: uint16_t}"), "uint16_t", "did you mean `u2`?"),
        (datagram_of("{id: a, type: str, size-eos: true}"), "size-eos", "write `size: eos`"),
        (datagram_of("{id: len, type: u1}, {id: a, size: lne}"), "lne", "did you mean `len`?"),
        (datagram_of("{id: a, size: n}, {id: n, type: u1}"), "n", "move `n` before this field"),
        (datagram_of("{id: a, size: a}"), "a", "refers to itself"),
        (datagram_of("{id: n, type: u1}, {id: a, size: n - 1}"), "n - 1", "no expressions"),
        (datagram_of("{id: n, type: strz}, {id: a, size: n}"), "n", "not a plain integer"),
        (datagram_of("{id: a, type: u1, plus: 1}"), "1", "`plus` needs"),
        (datagram_of("{id: a, type: strz, flags: {0: x}}"), "flags", "needs an integer type"),
        (datagram_of("{id: a, type: u1, valid: 256}"), "256", "maximum of 255"),
        (datagram_of("{id: a, type: u1, enum: {red: 1}}"), "1", "write `1: red`"),
        (
            datagram_of("{id: a, type: u1, flags: {0: x}}, {id: b, type: u1, if: a.y}"),
            "a.y",
            "did you mean `x`?",
        ),
        (datagram_of("{id: a, type: u1}, {id: a, type: u1}"), "a", "already"),
        (datagram_of("{id: type, type: u1}"), "type", "try `opcode`"),
        (datagram_of("{id: a, type: u1, checks: R-1}"), "R-1", "unknown requirement"),
        (datagram_of("{id: a, type: json, schema: {requried: [a]}}"), "requried", "did you mean `required`?"),
        (datagram_of("{id: a, type: u1}, {id: c, type: u2, checksum: crc32, of: a}"), "crc32", "`type: u4`"),
        (datagram_of("{id: a, type: str}"), "{id: a, type: str}", "give it a `terminator`"),
        (
            datagram_of("{id: a, size: eos}, {id: b, type: strz}"),
            "{id: a, size: eos}",
            "only fields of a fixed size",
        ),
        (
            datagram_of("{id: a, repeat: u4, seq: []}"),
            "{id: a, repeat: u4, seq: []}",
            "needs a byte at least",
        ),
        (datagram_of("{id: a, type: strz, schema: {pattern: x}}"), "m", "give the message an `example`"),
        (datagram_of(""), "m", "no bytes at all"),
        (datagram_of("{id: a, size: 9}") + "max_size: 8", "m", "raise `max_size`"),
        (datagram_of("{id: a, type: u1}") + "settings: {timeout: 5}", "timeout", "not a duration"),
        (typed("{t: {seq: [{id: b, type: t}]}}"), "{id: b, type: t}", "only under an `if`"),
        (
            typed("{t: {seq: [{id: b, type: v, size: u1}]}, v: {seq: [{id: c, type: t, repeat: 2}]}}"),
            "{id: b, type: v, size: u1}",
            "without end",
        ),
        (
            stream_of("", "m: {from: client, seq: [{id: a, size: eos}]}"),
            "{id: a, size: eos}",
            "`counts: rest`",
        ),
        (stream_of("", "m: {from: client}"), "m", "no bytes at all"),
        (framed("{id: opp, type: u1}"), "op", "did you mean `opp`?"),
        (framed("{id: op, type: u2}").replace("endian: be", ""), "u2", "`u2le` or `u2be`"),
        (
            stream_of(
                "{id: op, type: u1}",
                "a: {from: client, when: {op: 1}}, b: {from: client, when: {op: 1}}",
            ),
            "b",
            "cannot be told from `a`",
        ),
        (
            framed("{id: op, type: u1}").replace("describes: t", "describes: rtype"),
            "rtype",
            "write `extends`",
        ),
        (datagram_of("{id: a, type: u1, schema: {maxLength: 3}}"), "{maxLength: 3}", "says nothing"),
        (datagram_of("{id: a, type: u1, schema: {maxItems: 3}}"), "{maxItems: 3}", "says nothing"),
        (datagram_of("{id: a, size: 8, secret: true, show: false}"), "false", "a secret cannot be hidden"),
        (datagram_of("{id: a, seq: [{id: b, type: bool}], show: false}"), "false", "cannot be hidden"),
        (
            datagram_of("{id: a, type: u1}, {id: c, type: u1, checksum: xor, of: a, valid: 0}"),
            "valid",
            "checksum",
        ),
        (datagram_of("{seq: [{id: n, type: u1}]}, {id: a, size: n}"), "n", "out of its group"),
        (
            stream_of("{seq: [{id: n, type: u1}]}", "m: {from: client, seq: [{id: a, size: n}]}"),
            "n",
            "out of its group",
        ),
        (
            datagram_of("{id: a, size: eos}, {id: b, type: u1, optional: true}"),
            "{id: b, type: u1, optional: true}",
            "no bytes are left",
        ),
        (
            framed("{id: op, type: u1}, {type: message}, {id: b, type: u1, optional: true}")
                .replace("tcp", "udp"),
            "{id: b, type: u1, optional: true}",
            "no bytes are left",
        ),
        (up(misnamed), misnamed, "needs the field `player`"),
        (up(miscoded), miscoded, "is 11, not 12"),
        ("extends: arcus".into(), "arcus", "these can: rtype"),
        (
            "extends: rtype\ntcp: &f [{id: code, type: u1}]\nudp: *f".into(),
            "[{id: code, type: u1}]",
            "needs the field `body`",
        ),
    ];
    for (text, underlined, advice) in cases {
        let error = load(&text).err().unwrap_or_else(|| panic!("this loads:\n{text}"));
        let place = error.span.as_ref().unwrap_or_else(|| panic!("no place: {error}")).location();
        let marked: String = place.text.chars().skip(place.column - 1).take(place.width).collect();
        assert!(marked == underlined && error.to_string().contains(advice), "`{marked}`: {error}\n{text}");
    }
}

#[test]
fn types_that_multiply_are_refused() {
    let twice = |level: usize| {
        format!("t{level}: {{seq: [{{id: a, type: t{0}}}, {{id: b, type: t{0}}}]}}, ", level + 1)
    };
    let types: String = (0..30).map(twice).collect();
    let text =
        datagram_of("{id: n, type: u1}, {id: a, type: t0}") + &format!("types: {{{types} t30: {{seq: []}}}}");
    assert!(load(&text).err().unwrap().message.contains("over 10000 fields"));
}

#[test]
fn no_peer_passes_the_limits() {
    let stream = |fields: &str| stream_of("", &format!("m: {{from: client, seq: [{fields}]}}"));
    let packed = |how: &str| {
        let text = datagram_of(&format!("{{id: a, type: str, process: {how}}}"));
        let message = json!({"type": "m", "a": "a".repeat(5000)});
        (text.clone() + "max_size: 4096", support::encode(&dialect(&text), Side::Client, &message).bytes)
    };
    let tree = "types: {node: {seq: [{id: children, type: node, repeat: u1}]}}";
    let late_mark = |t| {
        format!(
            "m{t}: {{from: client, when: {{t: {t}}}, seq: [{{id: a, type: u1, repeat: u3}}, {{id: t, type: u1}}]}}, "
        )
    };
    let late_marks: String = (2..20).map(late_mark).collect();
    let cases = [
        ((stream("{id: n, type: u8, counts: rest}"), vec![0xff; 8]), "`max_size` is 1048576"),
        ((stream("{id: a, size: u4}"), vec![0x7f; 4]), "`max_size` is 1048576"),
        ((stream("{id: a, type: u4, repeat: u8}"), vec![0xff; 8]), "`max_size` is 1048576"),
        ((stream("{id: a, type: strz}"), vec![b'a'; 1 << 20]), "does not end within `max_size`"),
        ((stream("{id: a, type: u1, repeat: u3}"), vec![4; 300_000]), "over 200000 values"),
        ((stream("{id: root, type: node}") + tree, vec![1; 5000]), "nest more than 32 deep"),
        ((datagram_of("{id: a, type: json}"), vec![b'['; 5000]), "recursion limit"),
        ((stream_of("", &late_marks), vec![1; 70_000]), "its type is still not known"),
        (packed("lz4"), "expands past `max_size`"),
        (packed("zlib"), "expands past `max_size`"),
    ];
    for ((text, bytes), fault) in cases {
        // In small reads, each of which would take as long as all if the message were read again for it.
        let found = faults(&read(&dialect(&text), &bytes, 8));
        assert!(found.contains(fault), "{text}: {found:.300}");
    }
    let bad_items =
        read(&dialect(&datagram_of("{id: a, type: strz, repeat: eos}")), &[0xff, 0].repeat(5000), 1);
    assert_eq!(bad_items[0].findings.len(), 8);
}

#[test]
fn a_type_may_hold_itself_and_is_validated_all_the_way_down() {
    let tree = "types: {node: {seq: [{id: ok, type: bool}, {id: children, type: node, repeat: u1}]}}";
    let dialect = dialect(&(datagram_of("{id: root, type: node}") + tree));
    let found = faults(&read(&dialect, &[1, 1, 1, 1, 7, 0], 1));
    assert_eq!(found, "root.children[0].children[0].ok: 7 is not of type \"boolean\"\n");
}

#[test]
fn a_derived_schema_has_the_bounds_of_the_wire_and_an_example() {
    let fields = "{id: n, type: u1, valid: {max: 3}}, {id: hp, type: s1, repeat: n}, {id: name, type: str, size: u1},
        {id: key, size: 2}, {id: team, type: u1, enum: {4: red}}, {id: rank, type: u2, valid: {min: 1}, if: {team: red}}";
    let integer = |least: i32, most: i32| json!({"type": "integer", "minimum": least, "maximum": most});
    let expected = json!({
        "type": "object",
        "required": ["hp", "name", "key", "team"],
        "properties": {
            "hp": {"type": "array", "minItems": 0, "maxItems": 3, "items": integer(-128, 127)},
            "name": {"type": "string", "maxLength": 255},
            "key": {"type": "string", "pattern": "^([0-9a-f]{2})*$", "minLength": 4, "maxLength": 4},
            "team": {"enum": ["red"]},
            "rank": integer(1, 65535),
        },
        "dependentSchemas": {"rank": {"required": ["team"], "properties": {"team": {"enum": ["red"]}}}},
        "x-requirement": "",
        "examples": [{"type": "m", "hp": [], "name": "", "key": "0000", "team": "red", "rank": 1}],
    });
    assert_eq!(dialect(&datagram_of(fields)).schema("m"), Some(&expected));
}

#[test]
fn a_message_that_both_sides_send_is_held_to_its_senders_frame() {
    let frames = "{client: [{id: n, type: u1, valid: {max: 1}}], server: [{id: n, type: u1}]}";
    let dialect =
        dialect(&format!("describes: t\nudp: {frames}\nmessages: {{m: {{from: [server, client]}}}}"));
    let found = |from| faults(&support::decode_datagrams(&dialect, from, [&[2][..]]));
    assert_eq!(
        (found(Side::Client), found(Side::Server)),
        ("n: 2 is greater than the maximum of 1\n".into(), String::new())
    );
}

#[test]
fn a_json_schema_keeps_its_own_references() {
    let schema = "{$defs: {n: {type: integer}}, properties: {a: {$ref: '#/$defs/n'}}}";
    let dialect = dialect(&datagram_of(&format!("{{id: json, type: json, schema: {schema}}}")));
    assert_eq!(faults(&read(&dialect, br#"{"a":"x"}"#, 1)), "json.a: \"x\" is not of type \"integer\"\n");
}

#[test]
fn changed_bytes_are_read_alike_however_they_are_cut_and_sound_ones_are_written_back() {
    let fields = samples().into_iter().map(|(fields, bytes, _)| (datagram_of(fields), bytes));
    let all: Vec<_> =
        fields.chain(framings()).map(|(text, bytes)| (dialect(&text), parse_hex(bytes).unwrap())).collect();
    let config = ProptestConfig { cases: 2000, ..support::seeded() };
    let changes = prop::collection::vec(any::<(usize, u8)>(), 1..4);
    proptest!(config, |(which in 0..all.len(), changes in changes, cut in 0..3_usize)| {
            let (dialect, mut bytes) = all[which].clone();
            for (at, byte) in changes {
                let at = at % bytes.len();
                bytes[at] = byte;
            }
            bytes.truncate(bytes.len() - cut);
            let messages = read(&dialect, &bytes, usize::MAX);
            prop_assert_eq!(&messages, &read(&dialect, &bytes, 1));
            for message in messages.iter().filter(|message| message.findings.is_empty()) {
                let schema = dialect.schema(message.kind().unwrap()).unwrap();
     prop_assert_eq!(OwnSchema::new(schema).unwrap().first_fault(&message.value, true), None);
    let written = support::encode(&dialect, Side::Client, &message.value);
                prop_assert_eq!((&written.value, &written.findings), (&message.value, &Vec::new()));
            }
        });
}

#[test]
fn a_description_with_words_swapped_loads_or_is_refused() {
    let texts: Vec<_> = samples()
        .into_iter()
        .map(|(fields, ..)| datagram_of(fields))
        .chain(framings().into_iter().map(|(text, _)| text))
        .collect();
    let (word, all) = (
        regex::Regex::new(r"[\w.-]+").unwrap(),
        texts.concat() + " 18446744073709551615 -9223372036854775808 0",
    );
    let words: Vec<_> = word.find_iter(&all).map(|found| found.as_str()).collect();
    let config = ProptestConfig { cases: 1000, ..support::seeded() };
    proptest!(config, |(which in 0..texts.len(), at: usize, new in 0..words.len(), bytes: Vec<u8>)| {
        let mut text = texts[which].clone();
        let places: Vec<_> = word.find_iter(&text).map(|found| found.range()).collect();
        text.replace_range(places[at % places.len()].clone(), words[new]);
        match load(&text) {
            Ok(dialect) => prop_assert_eq!(read(&dialect, &bytes, 1), read(&dialect, &bytes, usize::MAX)),
            Err(error) => prop_assert!(error.span.is_some(), "{}", error),
        }
    });
}

#[test]
fn a_hidden_field_is_shown_only_when_it_is_wrong() {
    let dialect = dialect(&stream_of("{id: op, type: u1}, {id: v, type: u1, valid: 1, show: false}", TWO));
    let values: Vec<_> = read(&dialect, &[2, 1, 2, 5], 1).into_iter().map(|message| message.value).collect();
    assert_eq!(values, [json!({"type": "b"}), json!({"type": "b", "v": 5})]);
}

#[test]
fn a_secret_that_is_misread_is_masked_to_the_end_of_its_message() {
    let login = "m: {from: client, seq: [{id: a, type: u1}, {id: key, type: strz, secret: true}]}";
    let prefixed = datagram_of("{id: a, type: u1}, {id: key, type: str, size: u1, secret: true}");
    // Each with how many bytes stay clear.
    let cases: [(String, &[u8], usize); 7] = [
        (datagram_of("{id: a, type: u1}, {id: key, type: strz, secret: true}"), b"\x01hunter-two", 1),
        (datagram_of("{id: a, type: u1}, {id: key, size: 16, secret: true}"), b"\x01hunter-two", 1),
        (prefixed.clone(), b"\x01\x20hunter-two", 1),
        (prefixed.clone(), b"\x01\x03hunter-two", 1),
        (prefixed, b"\x01\x08hunter-two", 1),
        (stream_of("", login), b"\x01hunter-two", 1),
        (stream_of("{id: n, type: u1, counts: rest}", login), b"\x40\x01hunter-two\0", 1),
    ];
    for (text, bytes, clear) in cases {
        let dialect = dialect(&text);
        let mut redactor = dialect.redactor();
        redactor.learn(bytes);
        assert!(redactor.mask(bytes)[clear..].iter().all(|hidden| *hidden), "{text}");
        for extra in read(&dialect, bytes, 1).iter().filter_map(|message| message.value["extra_hex"].as_str())
        {
            assert!(!redactor.mask(&parse_hex(extra).unwrap()).contains(&false), "{text}");
        }
    }
}

#[test]
fn a_pattern_that_can_never_match_is_refused() {
    let dialect = dialect(&datagram_of(
        "{id: on, type: bool}, {id: team, type: u1, enum: {0: red}}, {id: bits, type: u1, flags: {0: x, 1-2: n}},
         {id: car, seq: [{id: name, type: strz}, {id: key, size: 1}]}, {id: list, repeat: u1, seq: [{id: n, type: u1}]},
         {id: unseen, type: u1, valid: {max: 3}, show: false}",
    ));
    let cases = [
        ("car: {key: AB}", "car: {key: ab}"),
        ("car: {name: 12}", "car: {name: '12'}"),
        ("car: {$contains: {name: a}}", "car: {name: {$contains: a}}"),
        ("'on': 1", "'on': true"),
        ("'on': 'true'", "'on': 2"),
        ("bits: {x: 1}", "bits: {x: true, n: 1}"),
        ("list: {n: 1}", "list: {$contains: {n: 1}}"),
        ("list: [{n: '1'}]", "list: [{n: {$gt: 1}}]"),
        ("team: {$gt: 0}", "team: {$not: red}"),
        ("team: true", "team: 7"),
        ("unseen: 3", "unseen: 4"),
    ];
    let compile = |fields: &str| {
        let file = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
        std::fs::write(file.path(), format!("{{{fields}}}")).unwrap();
        dialect.pattern(&netconform_syntax::read(file.path()).unwrap(), &mut Names::default()).map(drop)
    };
    for (never, right) in cases {
        assert!(compile(never).is_err(), "{never}");
        compile(right).unwrap_or_else(|error| panic!("{right}: {error}"));
    }
}
