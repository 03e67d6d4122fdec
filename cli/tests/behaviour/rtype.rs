//! R-Type's lobby and instances on real sockets.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::support::{Sandbox, one_case};

const ANY_PORT: &str = "--set first_port=0";

#[test]
fn players_get_into_a_game_over_real_sockets() {
    for profile in ["documented", "upstream"] {
        let mock = format!("netconform mock rtype --profile {profile} {ANY_PORT} --listen {{host}}:{{port}}");
        let steps = "[{do: two-players}, {do: climbs, as: guest}, {do: climbs, as: host}]";
        Sandbox::new()
            .write("s.yaml", one_case(&format!("rtype\nprofile: {profile}"), steps))
            .run(&format!("run s.yaml --spawn '{mock}'"))
            .shows(0, &["1 passed"]);
    }
}

#[test]
fn with_a_free_lobby_port_an_instances_id_still_gives_its_port() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("rtype");
    let mut client = sandbox.start(&format!("mock rtype --role client --target {address}"), "client.log");
    writeln!(client.0.stdin.as_ref().unwrap(), r#"{{"op":"join"}}"#).unwrap();
    let joined: serde_json::Value = serde_json::from_str(&client.first_line()).unwrap();
    let id = joined["value"]["port"].as_u64().unwrap() - 4210;
    assert!(id > 1000, "the system chose the port");
    let steps = format!(
        "[{{send: {{type: list_request}}}}, {{expect: {{instances: [{{instanceId: {id}, nbPlayers: 1}}]}}}}]"
    );
    sandbox
        .write("s.yaml", one_case("rtype", &steps))
        .run(&format!("run s.yaml --target {address}"))
        .shows(0, &["1 passed"]);
}

#[test]
fn another_dialect_is_told_its_profile() {
    for profile in ["upstream", "upstream-early"] {
        let mock = format!("netconform mock rtype --profile {profile} {ANY_PORT} --listen {{host}}:{{port}}");
        Sandbox::new()
            .run(&format!("run rtype/server --spawn '{mock}' --set timeout=500ms --wait 5s"))
            .shows(1, &[&format!("add `--profile {profile}`")]);
    }
}

#[test]
fn an_added_action_has_its_code_and_the_assets_are_the_users() {
    let sandbox = Sandbox::new();
    let actions = "--set 'actions=[CREATE, null, TAUNT]'";
    let bytes = sandbox.run(&format!(
        r#"encode rtype --from client --transport udp {actions} '{{"action":"TAUNT","body":"ha"}}'"#
    ));
    assert!(bytes.output.starts_with("0203000000"), "{}", bytes.output);
    sandbox
        .run(&format!("decode rtype --from client --transport udp {actions} {}", bytes.output))
        .shows(0, &[r#""action":"TAUNT""#, r#""body":"ha""#]);
    let steps = "[{do: host}, {do: ready}, {expect: {type: sprite, asset: mine.png}, via: udp}]";
    sandbox
        .write("s.yaml", one_case("rtype", steps))
        .run("run s.yaml --mock --set 'assets={ship: mine.png}'")
        .shows(0, &["1 passed"]);
}

#[test]
fn a_slip_is_told_its_remedy() {
    let sandbox = Sandbox::new();
    sandbox.run("mock rtype --set 'assets={shp: a.png}'").shows(2, &["shp", "\"ship\""]);
    sandbox.run(r#"encode rtype --from client '{"type":"up","player":1}'"#).shows(2, &["--transport udp"]);
    let datagram = sandbox.run("encode rtype --from client --transport udp up").output;
    sandbox.run(&format!("decode rtype --from client {datagram}")).shows(1, &["--transport udp"]);
}

#[test]
fn operations_that_come_while_the_mock_client_connects_do_not_make_it_start_over() {
    let (sandbox, lobby) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    for _ in 0..20 {
        let client = sandbox
            .start(&format!("mock rtype --role client --target {}", lobby.local_addr().unwrap()), "log");
        client.0.stdin.as_ref().unwrap().write_all("{\"op\":\"join\"}\n".repeat(1000).as_bytes()).unwrap();
        assert_eq!(lobby.accept().unwrap().0.read(&mut [0]).unwrap(), 1);
    }
}
