//! Changing a mock while it runs: its rules, settings, clock and connections.

use std::io::{Read, Write};
use std::net::TcpStream;

use netconform::MockServer;
use netconform::protocols::Protocol;
use serde_json::{Value, json};

use crate::peer::{Console, Served, connect, datagram, http, socket};

const LOGIN: &str = "POST /api/v1/auth/provider/steam/login?token=t";

#[test]
fn rules_come_and_go_on_an_open_connection_and_keep_their_counts() {
    let mock = Served::mock("rcon");
    let mut console = Console::logged_in(mock.at("tcp"));
    let stub =
        |text: &str| format!("{{received: {{type: ping}}, times: 2, reply: {{type: log, text: {text}}}}}");
    mock.call("POST /rules", &stub("older"));
    assert_eq!(console.ask("PING"), "LOG older");
    let newer = mock.call("POST /rules", &stub("newer"))["id"].clone();
    assert_eq!(console.ask("PING"), "LOG newer");
    mock.call(&format!("DELETE /rules/{newer}"), "");
    assert_eq!([console.ask("PING"), console.ask("PING")], ["LOG older", "PONG"]);
    assert_eq!(mock.call("GET /rules", "")[0]["matches"], 3);
    assert_eq!(mock.try_call(&format!("DELETE /rules/{newer}"), "").0, 404);
    assert_eq!(mock.try_call("POST /rules", "{received: {}, rply: {}}").0, 400);
}

#[test]
fn the_clock_a_push_and_each_ending_reach_the_peer() {
    let mock = Served::mock("rcon --set ping_interval=1h");
    let [mut first, mut second] = [(); 2].map(|()| Console::logged_in(mock.at("tcp")));
    assert_eq!(mock.call("GET /state", ""), json!({"logged_in": [1, 2]}));
    mock.call("POST /push", r#"{"connection": 2, "message": {"type": "log", "text": "\ud83d\ude00"}}"#);
    assert_eq!(second.hear(), "LOG 😀");
    assert_eq!(mock.try_call("POST /push", "message: {type: cmd, text: x}").0, 400);
    mock.call("POST /clock", "advance: 1h");
    assert_eq!([first.hear(), second.hear()], ["PING", "PING"]);
    mock.call("DELETE /connections/1?how=reset", "");
    assert!(first.is_reset());
    // The peer had no time to answer, so it is dropped and not blamed.
    mock.call("POST /clock", "advance: 10s");
    assert_eq!(second.hear(), "");
    assert_eq!(mock.call("GET /findings", ""), json!([]));
}

#[test]
fn nothing_is_sent_on_a_stalled_connection_and_it_can_be_closed() {
    let mock = Served::mock("rcon");
    let mut console = Console::logged_in(mock.at("tcp"));
    mock.call("DELETE /connections/1?how=stall", "");
    mock.call("POST /log?line=1.50", "");
    assert_eq!(
        mock.call("POST /expect", "{event: lost, within: 1m}")["entries"][0]["message"]["text"],
        "1.50"
    );
    mock.call("DELETE /connections/1", "");
    assert_eq!(console.hear(), "");
    mock.call("POST /rules", "{received: {type: ping}, keep: true, then: close}");
    let mut console = Console::connect(mock.at("tcp"));
    assert_eq!([console.ask("PING"), console.hear()], ["PONG", ""]);
}

#[test]
fn a_udp_peer_is_not_blamed_for_a_login_that_was_taken_from_it() {
    let sandbox = crate::support::Sandbox::new();
    let encode = |message| {
        hex::decode(sandbox.run(&format!("encode battleye --from client '{message}'")).output.trim()).unwrap()
    };
    let [login, command] = [r#"{"type":"login","password":"LetMeIn42"}"#, "command"].map(encode);
    for (method, path, body) in [
        ("POST", "/reset", Value::Null),
        ("DELETE", "/connections", Value::Null),
        ("POST", "/clock", json!({"advance": "1h"})),
    ] {
        let mock = MockServer::start("battleye").unwrap();
        let peer = socket(mock.address());
        peer.send(&login).map(|_| datagram(&peer)).unwrap();
        mock.call(method, path, body).unwrap();
        while mock.call("GET", "/connections", Value::Null).unwrap() != json!([]) {}
        peer.send(&command).unwrap();
        mock.expect(json!({"type": "command"})).unwrap();
        assert_eq!(mock.findings().unwrap(), [] as [Value; 0], "{path}");
        let stranger = socket(mock.address());
        stranger.send(&command).unwrap();
        mock.call("POST", "/expect", json!({"event": "finding", "within": "1m"})).unwrap();
    }
}

#[test]
fn settings_change_without_ending_a_session_and_a_reset_undoes_it() {
    let mock = MockServer::start("arma3").unwrap();
    let peer = socket(mock.address());
    let token =
        peer.send(b"\xff\xff\xff\xffU\xff\xff\xff\xff").map(|_| datagram(&peer)[5..].to_vec()).unwrap();
    mock.call("PATCH", "/settings", json!({"players": [{"name": "Newcomer"}]})).unwrap();
    assert!(mock.call("PATCH", "/settings", json!({"players": vec![json!({"name": "x"}); 300]})).is_err());
    peer.send(&[b"\xff\xff\xff\xffU", &token[..]].concat()).unwrap();
    assert!(datagram(&peer).starts_with(b"\xff\xff\xff\xffD\x01\0Newcomer\0"));
    mock.call("POST", "/reset", Value::Null).unwrap();
    assert_eq!(mock.call("GET", "/settings", Value::Null).unwrap()["players"][0]["name"], "Alpha 1-1");
    assert_eq!(mock.received(json!({})).unwrap(), [] as [Value; 0]);
}

#[test]
fn a_game_reports_a_new_player_count_and_a_revoked_key_ends_its_session() {
    let game = MockServer::builder("arcus").profile("v2").set("handshake_limit", "1m").start().unwrap();
    let mut agent = connect(game.address());
    agent.write_all(&hex::decode("000400000000000000000000").unwrap()).unwrap();
    game.call("POST", "/expect", json!({"sent": {"type": "live_state"}, "within": "1m"})).unwrap();
    game.call("PATCH", "/settings", json!({"players": 15})).unwrap();
    game.call("POST", "/expect", json!({"sent": {"payload": {"players": 15}}, "within": "1m"})).unwrap();
    assert!(game.call("POST", "/log", json!({"line": "x"})).unwrap_err().message.contains("no log"));

    let server = MockServer::start("rcon").unwrap();
    let mut console = Console::logged_in(server.address());
    server.call("PATCH", "/settings", json!({"keys": [{"key": "another", "commands": []}]})).unwrap();
    assert_eq!(console.ask("CMD echo -text=still"), "LOG still");
    server.call("PATCH", "/settings", json!({"password": "changed"})).unwrap();
    assert_eq!(console.hear(), "ERR Bad Key");
}

#[test]
fn a_full_queue_refuses_a_join() {
    let accounts = "[{id: a, cookie: 's=1'}]";
    let mock = MockServer::builder("matchmaking").set("accounts", accounts).start().unwrap();
    let join =
        || http(mock.address(), "POST /api/v1/queue", "Cookie: s=1\r\n", r#"{"category":"c","side":"B"}"#).0;
    mock.call("PATCH", "/settings", json!({"max_queued": 0})).unwrap();
    assert_eq!(join(), 429);
    mock.call("PATCH", "/settings", json!({"max_queued": 1})).unwrap();
    assert_eq!(join(), 200);
    assert_eq!(mock.call("GET", "/state", Value::Null).unwrap()["queue"], json!({"c": {"A": 0, "B": 1}}));
}

#[test]
fn a_reset_revives_a_mock_on_its_port_and_a_drop_frees_that() {
    for (ending, status) in [("crash", "crashed"), ("hang", "hung")] {
        let mock = MockServer::start("rcon").unwrap();
        mock.call("POST", "/rules", json!({"received": {}, "then": ending})).unwrap();
        Console::connect(mock.address()).say("PING");
        while mock.call("GET", "/mocks", Value::Null).unwrap()[0]["status"] != status {}
        assert!(mock.call("POST", "/clock", json!({"advance": "1s"})).unwrap_err().message.contains(status));
        mock.call("POST", "/reset", Value::Null).unwrap();
        let mut console = Console::logged_in(mock.address());
        drop(mock);
        assert_eq!(console.hear(), "");
    }
}

#[test]
fn the_same_seed_gives_the_same_ids_and_tokens() {
    let id = |seed| {
        http(MockServer::builder("matchmaking").seed(seed).start().unwrap().address(), LOGIN, "", "").1
    };
    let token = |seed| {
        let mock = MockServer::builder("arma3").seed(seed).start().unwrap();
        let peer = socket(mock.address());
        peer.send(b"\xff\xff\xff\xffU\xff\xff\xff\xff").map(|_| datagram(&peer)).unwrap()
    };
    assert!(id(1).contains("userId") && id(1) == id(1) && id(1) != id(2));
    assert!(token(1) == token(1) && token(1) != token(2));
}

#[test]
fn every_mock_shows_its_state_and_takes_new_settings() {
    for name in Protocol::names() {
        let protocol = Protocol::built_in(name).unwrap();
        for (profile, role) in
            protocol.profiles().flat_map(|profile| protocol.roles().map(move |role| (profile, role)))
        {
            let Ok(mock) = MockServer::builder(name).profile(profile).role(role).preset("slow").start()
            else {
                assert_eq!(role, "client");
                continue;
            };
            assert!(mock.call("GET", "/state", Value::Null).unwrap().is_object());
            mock.call("PATCH", "/settings", json!({"timeout": "7s"})).unwrap();
            assert_eq!(mock.call("GET", "/settings", Value::Null).unwrap()["timeout"], "7s");
        }
    }
}

#[test]
fn a_peer_that_stops_reading_a_broadcast_is_given_up_and_another_gets_all_of_it() {
    let mock = MockServer::start("rcon").unwrap();
    let (_deaf, mut listener) = (Console::logged_in(mock.address()), Console::logged_in(mock.address()));
    let line = "x".repeat(200_000);
    let is_served = || mock.call("GET", "/state", Value::Null).unwrap()["logged_in"][0] == 1;
    let lines = (0..200).take_while(|_| {
        mock.call("POST", "/log", json!({"line": line})).unwrap();
        assert_eq!(listener.hear().len(), line.len() + 4);
        is_served()
    });
    assert!(lines.count() < 200);
}

#[cfg(unix)]
#[test]
fn a_mock_without_file_descriptors_refuses_and_recovers() {
    let sandbox = crate::support::Sandbox::new();
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "ulimit -n 32; exec \"$0\" mock rcon --quiet", env!("CARGO_BIN_EXE_netconform")]);
    command.stdout(std::process::Stdio::piped()).stderr(std::fs::File::create(sandbox.path("log")).unwrap());
    let mut mock = crate::support::Running(command.spawn().unwrap());
    let ready: Value = serde_json::from_str(&mock.first_line()).unwrap();
    let address = ready["listening"]["tcp"].as_str().unwrap();
    let is_served = |stream: &mut TcpStream| {
        stream.write_all(b"RCON 1 PING\0").and_then(|()| stream.read_exact(&mut [0; 12])).is_ok()
    };
    let mut streams: Vec<_> = (0..40).map(|_| connect(address)).collect();
    assert!(is_served(&mut streams[0]));
    assert_eq!(streams[39].read(&mut [0]).unwrap(), 0);
    sandbox.await_text("log", "refused a peer");
    streams.clear();
    while !is_served(&mut connect(address)) {}
}
