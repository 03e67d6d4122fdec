//! The checking proxy, and its recordings.
#![cfg(unix)]

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener};

use netconform::MockServer;
use serde_json::json;

use crate::peer::{Console, Served, connect, datagram, http, socket};
use crate::support::Sandbox;

fn proxy(arguments: &str, target: impl ToString, rules: &str) -> Served {
    let sandbox = Sandbox::new();
    sandbox.write("rules.yaml", format!("rules: [{rules}]"));
    Served::start(sandbox, &format!("proxy {arguments} --target {} --rules rules.yaml", target.to_string()))
}

#[test]
fn bytes_that_do_not_decode_pass_unchanged_and_so_does_each_fin() {
    let noise: Vec<u8> = (0..3_000_000_u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let never = "{received: {type: command, body: never}, drop: true}, {sending: {type: response, body: never}, drop: true}";
    for (rules, sent) in [("", &noise[..]), (never, &noise), (never, b"\x20\0\0\0half a packet")] {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut proxy = proxy("source-rcon --quiet", server.local_addr().unwrap(), rules);
        let mut client = connect(proxy.at("tcp"));
        let (mut accepted, mut arrived, mut returned) = (server.accept().unwrap().0, Vec::new(), Vec::new());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                accepted.read_to_end(&mut arrived).and_then(|_| accepted.write_all(&arrived)).unwrap()
            });
            client.write_all(sent).and_then(|()| client.shutdown(Shutdown::Write)).unwrap();
            client.read_to_end(&mut returned).unwrap();
        });
        assert!(returned == sent);
        proxy.terminate().shows(1, &["the client broke SRCON-1"]);
    }
}

#[test]
fn half_a_message_goes_on_before_the_rest_has_come() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = proxy("rcon", server.local_addr().unwrap(), "");
    let (mut client, mut half) = (connect(proxy.at("tcp")), [0; 4]);
    client.write_all(b"RCON").unwrap();
    server.accept().unwrap().0.read_exact(&mut half).unwrap();
    assert_eq!(&half, b"RCON");
}

#[test]
fn the_server_is_blamed_for_its_own_fault_and_not_for_a_rules() {
    for (own, added, status) in [
        ("{sending: {type: pong}, patch: {text: late}}", "", 1),
        ("[]", "{sending: {type: pong}, patch: {text: late}}", 0),
    ] {
        let server = MockServer::builder("rcon").rules(own).start().unwrap();
        let mut proxy = proxy("rcon", server.address(), added);
        assert_eq!(Console::logged_in(proxy.at("tcp")).ask("PING"), "PONG late");
        proxy.terminate().shows(
            status,
            &["messages: 4,", ["the server broke nothing", "the server broke RCON-5"][status as usize]],
        );
        let log = proxy.sandbox.read("log");
        assert!(log.contains(r#"#1 > {"type":"ping""#) && !log.contains("LetMeIn42"), "{log}");
    }
}

#[test]
fn rules_stub_patch_and_end_a_conversation() {
    let server = MockServer::start("http").unwrap();
    let rules = "{received: {path: /stub}, reply: {status: 201}}, {received: {path: /old}, patch: {path: /new, json: {b: 22}}},
                 {sending: {status: 404}, patch: {json: {message: a longer text than before}}}";
    let web = proxy("http", server.address(), rules);
    let (mut stream, mut start) = (connect(web.at("http")), [0; 12]);
    stream.write_all(b"GET /stub HTTP/1.1\r\n\r\n").and_then(|()| stream.read_exact(&mut start)).unwrap();
    assert_eq!(&start, b"HTTP/1.1 201");
    assert_eq!(
        http(web.at("http"), "POST /old", "", r#"{"a":1}"#),
        (404, r#"{"message":"a longer text than before"}"#.into())
    );
    assert_eq!(
        server.received(json!({"path": "/new", "json": {"a": 1, "b": 22}})).unwrap(),
        server.received(json!({})).unwrap()
    );

    let server = MockServer::start("rcon").unwrap();
    let console = proxy("rcon", server.address(), "{received: {type: cmd}, then: reset}");
    let mut client = Console::logged_in(console.at("tcp"));
    client.say("CMD status");
    assert!(client.is_reset());
    server.call("POST", "/expect", json!({"event": "closed", "within": "1m"})).unwrap();
}

#[test]
fn a_response_is_read_with_the_request_that_the_server_got() {
    let server = MockServer::start("http").unwrap();
    let mut web = proxy("http", server.address(), "{received: {method: HEAD}, reply: {status: 204}}");
    let (mut stream, mut prompt) = (connect(web.at("http")), [0; 25]);
    let head = b"POST / HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: 1\r\nconnection: close\r\n\r\n";
    stream.write_all(b"HEAD / HTTP/1.1\r\n\r\n").and_then(|()| stream.read_exact(&mut [0; 27])).unwrap();
    stream
        .write_all(head)
        .and_then(|()| stream.read_exact(&mut prompt))
        .and_then(|()| stream.write_all(b"x"))
        .unwrap();
    assert!(
        prompt.starts_with(b"HTTP/1.1 100")
            && std::io::read_to_string(stream).unwrap().contains("no rule matches")
    );
    web.terminate().shows(0, &["messages: 3,"]);
}

#[test]
fn a_recorded_refusal_is_expected_exactly() {
    let server = MockServer::start("source-rcon").unwrap();
    let mut proxy = proxy("source-rcon --record r.yaml --set password=LetMeIn42", server.address(), "");
    let mut client = connect(proxy.at("tcp"));
    client.write_all(b"\x0f\0\0\0\x01\0\0\0\x03\0\0\0guess\0\0").unwrap();
    proxy.sandbox.await_text("log", "verdict");
    proxy.terminate();
    let lenient = MockServer::builder("source-rcon")
        .rules("{sending: {type: verdict}, patch: {id: 1}}")
        .start()
        .unwrap();
    for (target, status) in [(server.address(), 0), (lenient.address(), 1)] {
        proxy.sandbox.run(&format!("run r.yaml --target {target}")).shows(status, &["recorded"]);
    }
}

#[test]
fn a_split_reply_passes_as_the_same_datagrams() {
    let server = MockServer::builder("arma3")
        .set("split", "source")
        .set("split_size", 40)
        .set("challenge_info", "no")
        .start()
        .unwrap();
    let parts = |address: &str| {
        let peer = socket(address);
        let first = peer.send(b"\xff\xff\xff\xffTSource Engine Query\0").map(|_| datagram(&peer)).unwrap();
        (1..first[8]).map(|_| datagram(&peer)).chain([first.clone()]).collect::<Vec<_>>()
    };
    let direct = parts(&server.address().to_string());
    assert!(direct.len() > 2);
    for rules in ["", "{sending: {type: info}, delay: 1ms}"] {
        let mut proxy = proxy("arma3", server.address(), rules);
        assert_eq!(parts(proxy.at("udp")), direct);
        proxy.terminate().shows(0, &["messages: 2,"]);
    }
}

#[test]
fn a_target_that_is_missing_or_the_proxy_itself_is_named() {
    let server = MockServer::builder("rcon").start().unwrap();
    let (taken, sandbox) = (server.address(), Sandbox::new());
    sandbox.run(&format!("proxy rcon --listen {taken} --target {taken}")).shows(3, &["cannot listen"]);
    sandbox
        .write("kept.yaml", "mine")
        .run(&format!("proxy rcon --target {taken} --record kept.yaml"))
        .shows(2, &["exists"]);
    // A connected socket's own port is one on which nothing listens, and which nobody else takes.
    let holder = connect(taken);
    let mut proxy = proxy("rcon", holder.local_addr().unwrap(), "");
    let _ = connect(proxy.at("tcp")).read(&mut [0]);
    proxy.sandbox.await_text("log", "cannot connect to");
    proxy.terminate().shows(4, &["no message to judge"]);
}

/// Records mock clients doing `operations`, and replays that against a new server with other ids and another password.
fn recorded(protocol: &str, profile: &str, settings: &[(&str, &str)], operations: &[&str]) -> String {
    let start = |password: &str| {
        let builder =
            settings.iter().fold(MockServer::builder(protocol).profile(profile), |builder, (name, value)| {
                builder.set(name, value)
            });
        let has_password = !matches!(protocol, "arma3" | "rtype");
        (if has_password { builder.set("password", password) } else { builder }).start().unwrap()
    };
    let (first, name) = (start("Tr0ub4dor"), format!("{protocol} --profile {profile}"));
    let mut proxy = proxy(&format!("{name} --record r.yaml"), first.address(), "");
    let address = proxy.listening.as_object().unwrap().values().next().unwrap().as_str().unwrap();
    let mut client = proxy.sandbox.command(&format!("mock {name} --role client --quiet --target {address}"));
    client
        .env("NETCONFORM_PASSWORD", "Tr0ub4dor")
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::piped());
    let mut client = crate::support::Running(client.spawn().unwrap());
    for operation in operations {
        writeln!(client.0.stdin.as_mut().unwrap(), "{operation}").unwrap();
        assert!(client.first_line().starts_with(r#"{"ok":true"#), "{operation}");
    }
    drop(client);
    proxy
        .terminate()
        .shows(0, &["steps were recorded", "the client broke nothing; the server broke nothing"]);
    let (recording, second) = (proxy.sandbox.read("r.yaml"), start("an0ther-0ne"));
    let mut replay = proxy
        .sandbox
        .command(&format!("run r.yaml --disruptive --set timeout=30s --target {}", second.address()));
    replay.env("NETCONFORM_PASSWORD", "an0ther-0ne");
    let ran = proxy.sandbox.finish(replay);
    assert!(ran.status == 0 && !recording.contains("Tr0ub"), "{}{recording}", ran.output);
    recording
}

#[test]
fn a_recorded_console_has_its_password_as_a_setting() {
    let operations = [
        r#"{"op":"login"}"#,
        r#"{"op":"command","text":"echo ${x} (Tr0ub4dor)"}"#,
        r#"{"op":"command","text":"echo two"}"#,
    ];
    for (protocol, profile) in [("source-rcon", "srcds"), ("source-rcon", "minecraft"), ("battleye", "arma")]
    {
        let recording = recorded(protocol, profile, &[], &operations);
        assert!(
            recording.contains(r#"password: "${password}""#)
                && recording.contains("echo $${x} (${password})"),
            "{recording}"
        );
    }
}

#[test]
fn a_recorded_query_captures_its_token() {
    let recording =
        recorded("arma3", "arma3", &[], &[r#"{"op":"info"}"#, r#"{"op":"players"}"#, r#"{"op":"rules"}"#]);
    assert!(
        recording.contains("token: {$capture: token_1}") && recording.contains("Alpha 1-1"),
        "{recording}"
    );
}

#[test]
fn a_recorded_game_is_followed_from_the_lobby_to_its_port() {
    for profile in ["documented", "upstream"] {
        let recording = recorded(
            "rtype",
            profile,
            &[("first_port", "0")],
            &[r#"{"op":"join"}"#, r#"{"op":"input","key":"up"}"#],
        );
        assert!(
            recording.contains(r#"{connect: new, port: "${port_"#) && recording.contains("type: ready"),
            "{recording}"
        );
    }
}

#[test]
fn a_recorded_match_captures_its_id_and_keeps_its_cookie_out() {
    let recording = recorded(
        "matchmaking",
        "rebirth",
        &[],
        &[r#"{"op":"login"}"#, r#"{"op":"queue","side":"A"}"#, r#"{"op":"start"}"#, r#"{"op":"leave"}"#],
    );
    assert!(recording.contains("/match/${matchId_") && !recording.contains("bhvrSession"), "{recording}");
}
