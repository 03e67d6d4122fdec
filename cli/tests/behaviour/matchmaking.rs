//! The matchmaking mocks on real sockets, and the codec on a real server's responses.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::support::{Sandbox, one_case, repository};

#[test]
fn six_mock_clients_play_one_match() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("matchmaking");
    let play = |side: char| {
        sandbox.run(&format!(
            "mock matchmaking --role client --target {address} --set side={side} --set match_time=1s"
        ))
    };
    let logs = std::thread::scope(|scope| {
        let players: Vec<_> = "ABBBBB".chars().map(|side| scope.spawn(move || play(side))).collect();
        players.into_iter().map(|player| player.join().unwrap()).collect::<Vec<_>>()
    });
    let registered = regex::Regex::new("/match/([^/]+)/register").unwrap();
    let id = &registered.captures(&logs[0].output).unwrap()[1];
    for log in &logs {
        log.shows(0, &[id]);
    }
}

#[test]
fn bad_requests_get_a_4xx() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("matchmaking");
    let many_headers = format!("GET / HTTP/1.1\r\n{}\r\n", "a: b\r\n".repeat(200));
    for (request, status) in [
        ("\0\u{1}\u{2}\r\n\r\n", "400"),
        ("POST /api/v1/queue HTTP/1.1\r\nhost: a\r\ncontent-length: 99999999999\r\n\r\n", "413"),
        ("POST /api/v1/queue HTTP/1.1\r\nhost: a\r\ncontent-length: -1\r\n\r\n", "400"),
        (&many_headers, "4"),
    ] {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut start = [0; 12];
        stream.read_exact(&mut start).unwrap();
        assert!(start.starts_with(format!("HTTP/1.1 {status}").as_bytes()), "{request:?}: {start:?}");
    }
    let steps = r#"
      - do: open-match
      - {send: {method: POST, path: "/api/v1/match/${.match}/register", text: '{"customData":'}, invalid: true}
      - expect: {status: {$gte: 400, $lt: 500}}
      - {send: {method: PUT, path: /api/v1/file/../../passwd, text: x}, invalid: true}
      - expect: {status: {$gte: 400, $lt: 500}}
      - {send: {method: PUT, path: /api/v1/file/a/%2e%2e/..%2fpasswd, text: x}, invalid: true}
      - expect: {status: {$gte: 400, $lt: 500}}
      - {send: {method: PUT, path: /api/v1/file/a/b/%ff, text: x}, invalid: true}
      - expect: {status: 400}
      - {send: {method: POST, path: "/api/v1/match/${.match}/register", json: {customData: {SessionSettings: ""}}}, invalid: true}
      - expect: {status: 400}
      - send: {method: PUT, path: "/api/v1/match/${.match}/register", json: {customData: {SessionSettings: AAAA}}}
      - expect: {status: 200}
      - {do: fetch, with: {game: "${.match}"}}
      - check: {match: {status: OPENED}}"#;
    sandbox.write("a.yaml", one_case("matchmaking", steps));
    sandbox.run(&format!("run a.yaml --target {address}")).shows(0, &["1 passed"]);
}

#[test]
fn a_client_that_waits_to_be_asked_for_its_body_is() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("matchmaking");
    let mut stream = TcpStream::connect(&address).unwrap();
    let mut exchange = |sent: &str, expected: &str| {
        let mut received = vec![0; expected.len()];
        stream.write_all(sent.as_bytes()).and_then(|()| stream.read_exact(&mut received)).unwrap();
        assert_eq!(received, expected.as_bytes());
    };
    exchange(
        "POST /x HTTP/1.1\r\nExpect: 100-continue\r\ncontent-length: 2\r\n\r\n",
        "HTTP/1.1 100 Continue\r\n\r\n",
    );
    exchange("{}", "HTTP/1.1 404");
}

#[test]
fn cases_reuse_a_pool_of_accounts_and_skip_when_it_is_too_small() {
    let sandbox = Sandbox::new();
    // A third account would be refused.
    let (_mock, address) = sandbox.mock("matchmaking --set max_players=2");
    sandbox.write("pool.yaml", "accounts: [{token: first-ticket}, {token: second-ticket}]");
    let steps = "[{for_each: {player: '${players}'}, steps: [{do: login}, {do: join}]}]";
    let table = "    table: [{id: a, players: 2}, {id: b, players: 2}, {id: c, players: 3}]\n";
    sandbox.write("a.yaml", one_case("matchmaking", steps) + table);
    sandbox
        .run(&format!("run a.yaml --target {address} --config pool.yaml"))
        .shows(4, &["2 passed, 0 failed", "1 skipped"]);
}

#[test]
fn a_real_servers_matches_decode_with_their_session_settings() {
    let Ok(text) =
        std::fs::read_to_string(repository().join("../shared/protocols/matchmaking/transcript.json"))
    else {
        return eprintln!("skipped: no transcript");
    };
    let transcript: Value = serde_json::from_str(&text).unwrap();
    let body = transcript[11]["response"]["json"].to_string();
    let response = format!(
        "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let ran = Sandbox::new()
        .run(&format!("decode matchmaking --profile rebirth --from server {}", hex::encode(response)));
    let message: Value = serde_json::from_str(ran.output.lines().next().unwrap()).unwrap();
    assert_eq!(message["json"], transcript[11]["response"]["json"]);
    let settings = message["session_settings"].to_string();
    assert!(
        settings.contains("te-18f25613-36778-ue4-374f864b") && settings.contains("MaxRank"),
        "{}",
        ran.output
    );
}
