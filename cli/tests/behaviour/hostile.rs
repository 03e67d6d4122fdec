//! A subject or a peer that misbehaves costs one case or one connection.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::support::Sandbox;

const ACKNOWLEDGED: [u8; 8] = [1, 0, 0x10, 0, 0, 0, 0, 0];

fn read_opcode(stream: &mut TcpStream) -> std::io::Result<u8> {
    let mut header = [0; 8];
    stream.read_exact(&mut header)?;
    stream.read_exact(&mut vec![0; usize::from(header[4])])?;
    Ok(header[2])
}

/// A game that logs everyone in, and does `misbehave` on an information request.
fn game(misbehave: fn(&mut TcpStream) -> std::io::Result<()>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let serve = move |mut stream: TcpStream| -> std::io::Result<()> {
        while read_opcode(&mut stream)? != 0x20 {
            stream.write_all(&ACKNOWLEDGED)?;
        }
        misbehave(&mut stream)?;
        loop {
            std::thread::park();
        }
    };
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| drop(std::thread::spawn(move || serve(stream))))
    });
    address
}

fn costs_one_case(misbehave: fn(&mut TcpStream) -> std::io::Result<()>, step: &str, summary: &str) {
    let scenario = format!(
        "protocol: arcus\ntests: server\ncases:
  - {{id: hostile, steps: [{{do: login}}, {{send: {{type: info_request}}}}, {step}]}}
  - {{id: next, steps: [{{do: login}}]}}"
    );
    let run = format!("run s.yaml --set timeout=2s --target {}", game(misbehave));
    Sandbox::new().write("s.yaml", scenario).run(&run).shows(1, &[summary, "1 passed, 1 failed"]);
}

const EXPECT: &str = "{expect: {type: info_response}}";

#[test]
fn junk() {
    costs_one_case(
        |stream| stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n"),
        EXPECT,
        "cannot be framed",
    );
}

#[test]
fn four_gib() {
    costs_one_case(
        |stream| stream.write_all(&[1, 0, 0x21, 0, 255, 255, 255, 255]),
        EXPECT,
        "4294967295 is over the limit",
    );
}

#[test]
fn a_stall_inside_a_frame() {
    costs_one_case(
        |stream| stream.write_all(&[1, 0, 0x21, 0, 9, 0, 0, 0, b'{']),
        EXPECT,
        "stalled inside a message",
    );
}

#[test]
fn a_flood() {
    costs_one_case(
        |stream| loop {
            stream.write_all(&ACKNOWLEDGED.repeat(1024))?
        },
        "{wait: 1h}",
        "floods",
    );
}

#[test]
fn never_reading() {
    costs_one_case(
        |_| Ok(()),
        "{send: {type: metadata, payload_text: {$repeat: x, times: 30000000}}, invalid: true}",
        "did not read",
    );
}

#[test]
fn a_mock_outlives_bad_peers_and_names_their_faults() {
    let sandbox = Sandbox::new();
    let (_game, address) = sandbox.mock("arcus --quiet");
    let peers: [&[u8]; 3] = [
        &[1, 1, 0x40, 0, 255, 255, 255, 255],
        b"\x01\x00\x01\x00\x0e\0\0\0{\"password\":5}",
        b"\x01\x01\x30\x00\x10\0\0\0{\"timeout\":\"\xc2\x9b\"}",
    ];
    for bytes in peers {
        let mut peer = TcpStream::connect(&address).unwrap();
        peer.write_all(bytes).unwrap();
        assert_eq!(peer.read(&mut [0]).unwrap_or(0), 0);
    }
    let _stalled =
        TcpStream::connect(&address).and_then(|mut peer| peer.write_all(&[1, 1]).map(|()| peer)).unwrap();
    sandbox.run(&format!("run arcus/server --target {address} --filter 'info/r*'")).shows(0, &["2 passed"]);
    let log = sandbox.await_text("mock.log", "the first packet is not");
    for fault in
        ["MUST ARCUS-4: length (byte 4)", "MUST ARCUS-5: flags", "MUST ARCUS-1: payload.password", r"\u{9b}"]
    {
        assert!(log.contains(fault), "no {fault} in {log}");
    }
}
