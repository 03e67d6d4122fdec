//! The RCON and HTTP codecs on written-out messages, and on arbitrary bytes.

mod support;

use std::fmt::Write;
use std::sync::Arc;

use netconform_protocols::{Dialect, Overrides, Protocol, Side, Start};
use proptest::prelude::*;
use serde_json::{Value, json};
use support::{decode, encode};

const STREAMS: [(&str, Side, &str); 9] = [
    ("rcon", Side::Client, "RCON 1 AUTH MySecretKey\0RCON 1 CMD say é\0RCON 1 PONG\0"),
    ("rcon", Side::Server, "RCON 1 AUTH\0RCON 1 LOG a\nb\0RCON 1 ERR Bad Key\0RCON 1 PING\0"),
    (
        "http",
        Side::Client,
        "GET /a?b=c+d%26 HTTP/1.1\r\nHost: h\r\n\r\nPUT /e HTTP/1.1\r\nContent-Length: 2\r\n\r\né",
    ),
    (
        "http",
        Side::Server,
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\n[1\r\n1\r\n]\r\n0\r\nA: b\r\n\r\n",
    ),
    ("http", Side::Server, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n"),
    (
        "http",
        Side::Server,
        "HTTP/1.1 404 Not Found\r\nContent-Length: 2\r\n\r\nnoHTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n",
    ),
    ("matchmaking", Side::Client, "PUT /api/v1/match/m1/Kill HTTP/1.1\r\nHost: h\r\n\r\n"),
    ("matchmaking", Side::Client, "DELETE /api/v1/match/m1/user/u%202 HTTP/1.1\r\nHost: h\r\n\r\n"),
    ("matchmaking", Side::Client, "GET /api/v1/config/MATCH_MAKING_REGIONS/raw HTTP/1.1\r\nHost: h\r\n\r\n"),
];

fn dialect(protocol: &str) -> Arc<Dialect> {
    Dialect::new(&Protocol::built_in(protocol).unwrap(), None, &Overrides::default()).unwrap()
}

fn values(dialect: &Arc<Dialect>, from: Side, bytes: &[u8], piece: usize) -> Vec<Value> {
    decode(dialect, from, Start::Anywhere, bytes.chunks(piece))
        .into_iter()
        .map(|message| message.value)
        .collect()
}

#[test]
fn streams_decode_to_their_fields_however_they_are_cut() {
    let mut shown = String::new();
    for (protocol, from, stream) in STREAMS {
        let (dialect, bytes) = (dialect(protocol), stream.as_bytes());
        let whole = values(&dialect, from, bytes, bytes.len());
        (1..bytes.len()).for_each(|piece| {
            assert_eq!(values(&dialect, from, bytes, piece), whole, "{stream:?} by {piece}")
        });
        writeln!(shown, "{protocol} {from}: {stream:?}").unwrap();
        whole.iter().for_each(|value| writeln!(shown, "  {value}").unwrap());
    }
    insta::assert_snapshot!(shown);
}

proptest! {
    #![proptest_config(support::seeded())]

    #[test]
    fn an_rcon_command_round_trips(text in "[^\0]{1,40}", piece in 1..50usize) {
        let (dialect, message) = (dialect("rcon"), json!({"type": "cmd", "version": 1, "text": text}));
        let bytes = encode(&dialect, Side::Client, &message).bytes;
        let decoded = values(&dialect, Side::Client, &bytes, piece);
        prop_assert_eq!(&decoded[0]["text"], &message["text"]);
        prop_assert_eq!(encode(&dialect, Side::Client, &decoded[0]).bytes, bytes);
    }

    #[test]
    fn a_query_and_a_body_round_trip(name in ".{1,8}", value in any::<String>(), piece in 1..50usize) {
        let (dialect, fields) = (dialect("http"), json!({name: value}));
        let request = json!({"method": "POST", "path": "/", "query": fields, "json": fields});
        let decoded = values(&dialect, Side::Client, &encode(&dialect, Side::Client, &request).bytes, piece);
        prop_assert_eq!([&decoded[0]["query"], &decoded[0]["json"]], [&fields; 2]);
    }

    #[test]
    fn a_damaged_stream_gives_as_many_messages_however_it_is_cut(
        (protocol, from, stream) in prop::sample::select(&STREAMS[..]),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6),
        piece in 1..50usize,
    ) {
        let (dialect, mut bytes) = (dialect(protocol), stream.as_bytes().to_vec());
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        prop_assert_eq!(values(&dialect, from, &bytes, piece).len(), values(&dialect, from, &bytes, bytes.len()).len());
    }
}
