//! The Steam query on real sockets, and the mock's config file.

use std::io::{BufRead, BufReader, Write};

use crate::support::{Sandbox, one_case};

const FAST: &str = "--set settle=50ms --strict";

#[test]
fn the_server_and_master_suites_pass_over_real_sockets() {
    let sandbox = Sandbox::new();
    let mock = "netconform mock arma3 --quiet --listen {host}:{port}";
    sandbox.run(&format!("run arma3/server --spawn '{mock}' {FAST}")).shows(0, &[" 0 failed"]);
    sandbox
        .run(&format!("run arma3/master --spawn '{mock} --role master' --set sample_list=yes {FAST}"))
        .shows(0, &[" 0 skipped"]);
}

#[test]
fn the_mock_client_passes_over_real_sockets() {
    let client = "netconform mock arma3 --quiet --role client --target {host}:{port} --set timeout=300ms";
    Sandbox::new()
        .run(&format!("run arma3/client --spawn '{client}' --jobs 4 {FAST}"))
        .shows(0, &[" 0 skipped"]);
}

#[test]
fn another_game_is_told_its_profile() {
    Sandbox::new()
        .run("run arma3/server --spawn 'netconform mock arma3 --profile source --listen {host}:{port}'")
        .shows(1, &["add `--profile source`"]);
}

#[test]
fn the_config_file_is_what_clients_read() {
    let sandbox = Sandbox::new();
    let config = "name: Grüße\nneeds_password: true\nplayers: [{name: Ann, score: -3}]\ntags: {state: briefing, battleye: null}\nmods: [{id: 7, name: ace}]";
    let steps = r#"
      - {do: ask, with: {what: info}}
      - check: {name: Grüße, players: 1, visibility: 1, tags: {state: briefing, battleye: {$absent: true}}}
      - {do: ask, with: {what: players}}
      - check: {players: [{name: Ann, score: -3}]}
      - {do: ask, with: {what: rules}}
      - check: {browser: {mods: [{id: 7, name: ace}]}}"#;
    let (_mock, address) = sandbox.write("c.yaml", config).mock("arma3 --config c.yaml");
    sandbox
        .write("s.yaml", one_case("arma3", steps))
        .run(&format!("run s.yaml --target {address}"))
        .shows(0, &["1 passed"]);
}

#[test]
fn a_value_that_does_not_fit_the_wire_is_refused() {
    for (config, cause) in [
        ("max_players: 256", "255"),
        ("game_port: 65536", "65535"),
        (&format!("name: {}", "x".repeat(64)), "name"),
        ("name: \"a\\0b\"", "name"),
        ("players: [{name: a, score: 2147483648}]", "score"),
        (&format!("players: [{}]", ["{name: a}"; 256].join(", ")), "players"),
        ("tags: {state: flying}", "mission_aborted"),
        ("rules: {speed: 1.50}", "speed"),
        ("dlc: [kart]", "kart"),
        ("mods: [{id: -1}]", "id"),
        (&format!("signatures: [{}]", "k".repeat(256)), "signatures"),
    ] {
        Sandbox::new().write("c.yaml", config).run("mock arma3 --config c.yaml").shows(2, &[cause]);
    }
}

#[test]
fn an_unknown_operation_is_answered_in_its_turn() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("arma3");
    let mut client = sandbox.start(&format!("mock arma3 --role client --target {address}"), "client.log");
    client.0.stdin.as_ref().unwrap().write_all(b"{\"op\":\"app_id\"}\n{\"op\":\"dance\"}\n").unwrap();
    let answers = BufReader::new(client.0.stdout.as_mut().unwrap()).lines().take(2).map(Result::unwrap);
    assert_eq!(answers.collect::<Vec<_>>(), [r#"{"ok":true,"value":107410}"#, r#"{"unsupported":true}"#]);
}
