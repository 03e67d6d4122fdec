//! The verdict on what a peer did while a mock ran.
#![cfg(unix)]

use std::io::Write;

use netconform::protocols::{Dialect, Overrides, Protocol};

use crate::peer::{Console, Served, connect};

fn outcome(mock: &Served, id: &str) -> String {
    let report = mock.sandbox.json("r.json");
    let case = report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .find(|case| case["id"].as_str().unwrap().ends_with(&format!("/{id}")));
    case.unwrap()["outcome"].as_str().unwrap().to_owned()
}

#[test]
fn a_clean_game_is_incomplete_and_lists_what_it_never_exercised() {
    for (option, status) in [("", 4), ("--allow-incomplete", 0)] {
        let mut mock = Served::mock(&format!("rcon --report json=r.json --report html=r.html {option}"));
        Console::logged_in(mock.at("tcp")).ask("CMD status");
        mock.terminate().shows(
            status,
            &[
                "pass rcon/client/documented/RCON-2 ",
                "never exercised by rcon/client: RCON-3, RCON-4, RCON-5,",
                "RCON-32",
            ],
        );
        assert_eq!(
            ["RCON-1", "RCON-20", "RCON-21"].map(|id| outcome(&mock, id)),
            ["passed", "skipped", "skipped"]
        );
        assert!(!(mock.sandbox.read("r.html") + &mock.sandbox.read("r.json")).contains("LetMeIn42"));
    }
}

#[test]
fn with_no_peer_nothing_passes() {
    Served::mock("rcon --allow-incomplete --report").terminate().shows(4, &["INCOMPLETE: 0 passed"]);
}

#[test]
fn a_bad_message_a_bad_order_and_half_a_message_each_count() {
    let mut mock = Served::mock("rcon --report json=r.json");
    let mut console = Console::connect(mock.at("tcp"));
    console.ask("CMD status");
    console.ask("PING now");
    connect(mock.at("tcp")).write_all(b"RCON 1 PI").unwrap();
    mock.call("POST /expect", "{event: closed, within: 1m}");
    mock.terminate().shows(
        1,
        &["requirements failed: RCON-1, RCON-5", "requirements warned: RCON-18", "CMD came before a login"],
    );
}

#[test]
fn what_a_rule_may_have_caused_is_neither_a_failure_nor_a_pass() {
    for (rule, expected) in [
        ("{received: {type: cmd}, drop: true}", "failed"),
        ("{sending: {type: ping}, skip: 1, drop: true}", "skipped"),
    ] {
        let mut mock = Served::mock("rcon --set ping_interval=1ms --set pong_limit=1s --report json=r.json");
        mock.call("POST /rules", rule);
        let mut console = Console::logged_in(mock.at("tcp"));
        assert_eq!(console.hear(), "PING");
        console.say("PONG");
        while !console.hear().is_empty() {}
        mock.terminate();
        assert_eq!(outcome(&mock, "RCON-20"), expected);
    }
}

#[test]
fn each_player_of_a_match_is_followed_by_its_cookie() {
    let patch = "rules: [{sending: {type: poll}, patch: {json: {latencies: [1]}}}]";
    for (rules, expected) in [("rules: []", "passed"), (patch, "failed")] {
        let mut mock = Served::mock("matchmaking --report json=r.json");
        mock.sandbox.write("rules.yaml", rules);
        let play = |side| {
            format!(
                "mock matchmaking --role client --target {} --set side={side} --time-scale 20 --rules rules.yaml",
                mock.at("http")
            )
        };
        let _players = ["A", "B"].map(|side| mock.sandbox.start(&play(side), side));
        mock.call("POST /expect", "{sent: {type: matched}, count: 2, within: 1m}");
        mock.terminate();
        assert_eq!(outcome(&mock, "MM-37"), expected);
    }
}

#[test]
fn a_fault_stays_one_whatever_is_done_later_and_a_reset_makes_none() {
    let dialect =
        Dialect::new(&Protocol::built_in("matchmaking").unwrap(), None, &Overrides::default()).unwrap();
    for (joins, expected) in [(1, "passed"), (2, "failed")] {
        let mut mock = Served::mock("matchmaking --seed 7 --report json=r.json");
        for _ in 0..2 {
            let mut login = connect(mock.at("http"));
            login.write_all(b"POST /api/v1/auth/provider/steam/login?token=t HTTP/1.0\r\n\r\n").unwrap();
            let cookie = std::io::read_to_string(login).unwrap().split_once("set-cookie: ").unwrap().1[..48]
                .to_owned();
            for is_poll in [false, false, true][2 - joins..].iter() {
                let mut body = dialect.example("join").unwrap()["json"].clone();
                (body["side"], body["checkOnly"]) = ("B".into(), (*is_poll).into());
                let body = body.to_string();
                assert_eq!(
                    crate::peer::http(
                        mock.at("http"),
                        "POST /api/v1/queue",
                        &format!("Cookie: {cookie}\r\n"),
                        &body
                    )
                    .0,
                    200
                );
            }
            mock.call("POST /rules", "{received: {path: /never}, drop: true}");
            mock.call("POST /reset", "");
        }
        mock.terminate();
        assert_eq!(outcome(&mock, "MM-37"), expected);
    }
}

#[test]
fn a_message_that_is_unfinished_at_the_stop_leaves_its_framing_unchecked() {
    let mut mock = Served::mock("rcon --report json=r.json");
    let mut console = Console::connect(mock.at("tcp"));
    console.0.get_mut().write_all(b"RCON 1 AUTH LetMeIn42\0RCON 1 PI").unwrap();
    console.hear();
    mock.terminate();
    assert_eq!(outcome(&mock, "RCON-1"), "skipped");
}

#[test]
fn what_watching_shows_names_real_requirements_and_types() {
    for protocol in Protocol::names().map(|name| Protocol::built_in(name).unwrap()) {
        let dialects: Vec<_> = protocol
            .profiles()
            .map(|profile| Dialect::new(&protocol, Some(profile), &Overrides::default()).unwrap())
            .collect();
        for role in protocol.roles() {
            let (dialect, side) = dialects[0].playing(role).unwrap();
            for (id, kinds) in dialect.watched(side, true).exercised_by {
                let cited = protocol.requirements().iter().find(|each| each.id == id).unwrap();
                assert!(cited.role.as_deref().is_none_or(|own| own == role), "{id}");
                assert!(
                    kinds.iter().all(|kind| dialects
                        .iter()
                        .any(|own| own.message_types().any(|known| known == kind))),
                    "{id}"
                );
            }
        }
    }
}
