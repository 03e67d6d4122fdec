//! Reaching, starting, restarting and ending real processes, and the exit statuses and reports that follow.

use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::support::{Sandbox, one_case};

const GAME: &str = "netconform mock arcus --listen {host}:{port}";

/// A port on which nothing listens and which no other test is given, since a connection holds it.
fn closed_port() -> (TcpStream, TcpListener, String) {
    let other_end = TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = TcpStream::connect(other_end.local_addr().unwrap()).unwrap();
    let address = holder.local_addr().unwrap().to_string();
    (holder, other_end, address)
}

fn outcomes(report: &Value) -> Vec<&str> {
    report["cases"].as_array().unwrap().iter().map(|case| case["outcome"].as_str().unwrap()).collect()
}

/// Three cases, of which the second sends an allocation.
fn three_cases(after_allocating: &str) -> String {
    format!(
        "protocol: arcus\ntests: server\ncases:
  - {{id: before, steps: [{{do: login}}]}}
  - {{id: allocates, steps: [{{do: login}}, {{send: {{type: allocated}}}}, {after_allocating}]}}
  - {{id: after, steps: [{{do: login}}, {{expect: silence, for: 2s}}]}}\n"
    )
}

#[test]
fn a_second_endpoint_that_is_down_is_one_message() {
    let (sandbox, (_holder, _other_end, closed)) = (Sandbox::new(), closed_port());
    let (_mock, tcp) = sandbox.mock("rcon");
    sandbox.run(&format!("run rcon/server --target tcp={tcp} --target http={closed}")).shows(3, &[&closed]);
}

#[test]
fn the_documented_suites_pass_over_real_sockets() {
    let sandbox = Sandbox::new();
    let fast = "--set settle=50ms --time-scale 10 --jobs 4 --strict";
    sandbox
        .run(&format!("run arcus/server --spawn '{GAME}' {fast} --set password=other-one"))
        .shows(0, &[" 0 skipped"]);
    let agent = "netconform mock arcus --role client --target {host}:{port.tcp}";
    sandbox.run(&format!("run arcus/client --spawn '{agent}' {fast}")).shows(0, &[" 0 skipped"]);
}

#[test]
fn v2_passes_over_real_sockets_and_its_first_case_continues_the_probes_connection() {
    let sandbox = Sandbox::new();
    sandbox.write("r.yaml", "rules: [{sending: {type: live_state}, connection: {$gt: 1}, drop: true}]");
    let (_game, address) = sandbox.mock("arcus --profile v2 --rules r.yaml --set handshake_limit=1m");
    let filters = "--filter 'state/first*' --filter 'closes/*' --filter 'split/*' --filter 'evict/*'";
    sandbox.run(&format!("run arcus/server --profile v2 --target {address} --disruptive --strict --set settle=50ms {filters}")).shows(0, &["first-connection"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_listener_on_every_interface_is_told_from_one_on_loopback() {
    let run = |host| {
        Sandbox::new().run(&format!("run arcus/server --profile v2 --filter ARCUS-41 --strict --spawn 'netconform mock arcus --profile v2 --listen {host}:{{port}}'"))
    };
    run("127.0.0.1").shows(0, &["1 passed"]);
    run("0.0.0.0").shows(1, &["can be reached from other machines"]);
}

#[test]
fn a_target_is_spared_disruptive_cases_and_the_run_is_incomplete() {
    let sandbox = Sandbox::new();
    let (_game, address) = sandbox.mock("arcus");
    let run = format!("run arcus/server --target tcp://{address} --set settle=10ms --time-scale 100");
    sandbox
        .run(&run)
        .shows(4, &["add --disruptive", "left unchecked: ARCUS-3, ARCUS-8, ARCUS-10", "INCOMPLETE"]);
    sandbox.run(&format!("{run} --allow-incomplete")).shows(0, &["INCOMPLETE"]);
    sandbox.run(&format!("{run} --allow-incomplete --filter ARCUS-50")).shows(4, &["0 passed"]);
    let log = sandbox.read("mock.log");
    assert!(log.contains("info_request") && !log.contains("soft_stop") && !log.contains(" ! "), "{log}");
}

#[test]
fn a_should_fails_only_a_strict_run() {
    let sandbox = Sandbox::new();
    let run =
        format!("run arcus/server --filter ARCUS-49 --spawn '{GAME} --rules r.yaml' --report junit=r.xml");
    sandbox.write("r.yaml", "rules: [{received: {type: info_request}, reply: {type: unknown_opcode}}]");
    sandbox.run(&run).shows(0, &["WARN", "SHOULD"]);
    assert!(!sandbox.read("r.xml").contains("<failure"));
    sandbox.run(&format!("{run} --strict")).shows(1, &["1 warned"]);
    assert!(sandbox.read("r.xml").contains("<failure"));
}

#[test]
fn a_subject_that_cannot_be_reached_or_started_is_exit_3() {
    let (sandbox, (_holder, _other_end, address)) = (Sandbox::new(), closed_port());
    sandbox
        .run(&format!("run arcus/server --target {address} --report json=r.json --report junit=r.xml"))
        .shows(3, &["cannot connect"]);
    assert_eq!(sandbox.json("r.json")["verdict"], "unreachable");
    assert!(sandbox.read("r.xml").contains("<error"));
    sandbox.run("run arcus/server --spawn no-such-program").shows(3, &["cannot start `no-such-program`"]);
    sandbox
        .run("run arcus/server --spawn 'netconform mock nothing'")
        .shows(3, &["exited with status 2", "| error: unknown protocol"]);
    sandbox.run("run arcus/client --spawn 'netconform --version'").shows(3, &["exited with status 0"]);
    let (_game, taken) = sandbox.mock("arcus");
    sandbox
        .run(&format!("run arcus/server --spawn '{GAME}' --target {taken}"))
        .shows(3, &["already listens"]);
}

#[test]
fn the_probe_names_the_dialect_that_fits_in_one_line() {
    let agent = "netconform mock arcus --role client --target {host}:{port}";
    for (arguments, advice) in [
        (format!("arcus/server --spawn '{GAME} --set byte_order=big'"), "`--set byte_order=big`"),
        (format!("arcus/server --spawn '{GAME} --profile v2'"), "`--profile v2`"),
        (format!("arcus/server --profile v2 --set timeout=2s --spawn '{GAME}'"), "`--profile documented`"),
        (format!("arcus/client --spawn '{agent} --profile v2'"), "`--profile v2`"),
        (
            format!("arcus/client --profile v2 --spawn '{agent} --set byte_order=big'"),
            "`--profile documented --set byte_order=big`",
        ),
    ] {
        assert_eq!(
            Sandbox::new().run(&format!("run {arguments}")).shows(1, &[advice]).output.lines().count(),
            1
        );
    }
}

#[test]
fn a_wrong_password_is_one_failure() {
    let run = format!("run arcus/server --set timeout=500ms --spawn '{GAME} --set password=another'");
    Sandbox::new().run(&run).shows(1, &["--set password", "opening probe failed", "0 passed, 1 failed"]);
}

#[test]
fn wait_outlasts_a_server_that_accepts_before_it_answers() {
    let sandbox = Sandbox::new();
    sandbox.write("r.yaml", "rules: [{event: open, connection: {$lt: 5}, then: close}, {received: {}, connection: {$lt: 5}, drop: true}]");
    let run = format!("run arcus/server --filter login/right-password --spawn '{GAME} --rules r.yaml'");
    sandbox.run(&run).shows(1, &["opening probe failed"]);
    sandbox.run(&format!("{run} --wait 1m")).shows(0, &["1 passed"]);
}

#[test]
fn a_crash_or_hang_is_reported_once_with_the_output_and_the_subject_restarts() {
    for (fault, summary) in
        [("crash", "the subject crashed: it exited with status 1"), ("hang", "the subject hung")]
    {
        let sandbox = Sandbox::new();
        sandbox
            .write("r.yaml", format!("rules: [{{received: {{type: allocated}}, then: {fault}}}]"))
            .write("s.yaml", three_cases("{expect: {}}"));
        sandbox
            .run(&format!(
                "run s.yaml --set timeout=2s --spawn '{GAME} --rules r.yaml' --report json=out/r.json"
            ))
            .shows(1, &[summary]);
        let report = sandbox.json("out/r.json");
        assert_eq!(outcomes(&report), ["passed", "failed", "passed"]);
        let [violation] = &report["cases"][1]["violations"].as_array().unwrap()[..] else {
            panic!("{report:#}")
        };
        assert_eq!(violation["cause"], fault);
        assert!(violation["output"].to_string().contains("allocated"));
    }
}

#[test]
fn a_late_crash_is_laid_on_the_case_that_caused_it() {
    let sandbox = Sandbox::new();
    // A soft stop makes the mock exit half a second later, during the next case.
    let scenario =
        three_cases("{expect: {}}, {send: {type: soft_stop, payload: {timeout: 1}}}, {expect: {}}");
    sandbox
        .write("s.yaml", scenario)
        .run(&format!("run s.yaml --spawn '{GAME}' --report json=r.json"))
        .shows(1, &["the subject stopped"]);
    assert_eq!(outcomes(&sandbox.json("r.json")), ["passed", "failed", "passed"]);
    let between = "  - {id: quick, table: [{id: 1}, {id: 2}, {id: 3}], steps: [{do: login}]}\n  - {id: after";
    sandbox.write("s.yaml", sandbox.read("s.yaml").replace("  - {id: after", between));
    sandbox.run(&format!("run s.yaml --spawn '{GAME}'")).shows(1, &["FAIL allocates", "5 passed, 1 failed"]);
}

#[test]
fn a_crash_among_concurrent_cases_is_laid_on_one() {
    let sandbox = Sandbox::new();
    sandbox.write("r.yaml", "rules: [{received: {text: boom}, then: crash}, {received: {text: ping}, delay: 50ms, reply: {text: pong}}]");
    sandbox.write("s.yaml", "protocol: tcp\ntests: server\ncases:
  - {id: c, table: [{id: 1, word: ping}, {id: 2, word: boom}, {id: 3, word: ping}], steps: [{send: {text: '${word}'}}, {expect: {text: pong}}]}");
    sandbox.run("run s.yaml --spawn 'netconform mock tcp --listen {host}:{port} --rules r.yaml' --report json=r.json").shows(1, &["crashed"]);
    assert_eq!(outcomes(&sandbox.json("r.json")), ["passed", "failed", "passed"]);
}

#[test]
fn a_target_that_dies_fails_that_case_and_the_rest_are_skipped() {
    let sandbox = Sandbox::new();
    sandbox
        .write("r.yaml", "rules: [{received: {type: allocated}, then: crash}]")
        .write("s.yaml", three_cases("{expect: close}"));
    let (_game, address) = sandbox.mock("arcus --rules r.yaml");
    sandbox
        .run(&format!("run s.yaml --target {address} --report json=r.json"))
        .shows(1, &["stopped taking connections", "did not come back"]);
    assert_eq!(
        sandbox.json("r.json")["summary"],
        json!({"passed": 1, "failed": 1, "warned": 0, "skipped": 1})
    );
}

#[test]
fn a_target_that_ends_on_a_soft_stop_is_not_taken_for_one_that_did_not_crash() {
    let sandbox = Sandbox::new();
    sandbox.write("r.yaml", "rules: [{received: {type: soft_stop}, then: crash}]");
    let (_game, address) = sandbox.mock("arcus --profile v2 --rules r.yaml --set handshake_limit=1m");
    let run = format!(
        "run arcus/server --profile v2 --target {address} --disruptive --filter ARCUS-42 --set settle=1m"
    );
    sandbox.run(&run).shows(4, &["only --spawn can tell"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_the_whole_process_group_and_still_writes_the_reports() {
    let sandbox = Sandbox::new();
    let scenario = one_case("arcus", "[{do: login}]")
        + "  - {id: long, steps: [{do: login}, {send: {type: allocated}}, {wait: 1h}]}";
    sandbox.write("s.yaml", scenario).write(
        "game.sh",
        "netconform mock arcus --listen $NETCONFORM_HOST:$NETCONFORM_PORT >ready 2>mock.log &\nwait",
    );
    let mut run = sandbox.start(
        "run s.yaml --spawn 'sh game.sh' --allow-incomplete --report json=r.json --report junit=r.xml",
        "run.log",
    );
    sandbox.await_text("mock.log", "allocated");
    assert!(
        std::process::Command::new("kill")
            .args(["-INT", &run.0.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(run.0.wait().unwrap().code(), Some(4));
    assert_eq!(outcomes(&sandbox.json("r.json")), ["passed", "skipped"]);
    assert!(sandbox.read("r.xml").contains("the run was interrupted"));
    let address = sandbox.json("ready")["listening"]["tcp"].as_str().unwrap().to_owned();
    let refuses = |_| {
        TcpStream::connect(&address)
            .map(|_| std::thread::sleep(std::time::Duration::from_millis(50)))
            .is_err()
    };
    assert!((0..600).any(refuses), "the subject's child still listens");
}

#[cfg(unix)]
#[test]
fn a_client_that_exits_77_skips_the_case() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("tcp", "[{expect: {text: hi}}]").replace("server", "client"));
    sandbox.run("run s.yaml --spawn \"sh -c 'exit 77'\"").shows(4, &["does not support it"]);
}

#[test]
fn a_crash_just_after_the_last_case_is_seen() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "r.yaml",
        "rules: [{received: {type: soft_stop}, keep: true, reply: {hex: ''}, delay: 100ms, then: crash}]",
    );
    let run = format!("run arcus/server --filter command/soft-stop/plain --spawn '{GAME} --rules r.yaml'");
    sandbox.run(&run).shows(1, &["the subject crashed"]);
}

#[cfg(unix)]
#[test]
fn a_crash_that_no_case_brings_about_alone_still_fails_the_run() {
    let sandbox = Sandbox::new();
    // Only the first instance gets the faulty rules.
    sandbox.write("r.yaml", "rules: [{received: {text: a}, then: crash}]");
    sandbox.write(
        "game.sh",
        "cp r.yaml now.yaml; echo 'rules: []' >r.yaml; exec netconform mock tcp --listen $1 --rules now.yaml",
    );
    sandbox.write("s.yaml", "protocol: tcp\ntests: server\ncases: [{id: c, table: [{id: 1}, {id: 2}], steps: [{send: {text: a}}, {expect: silence, for: 1s}]}]");
    sandbox
        .run("run s.yaml --spawn 'sh game.sh {host}:{port}'")
        .shows(1, &["only while several cases ran at once", "1 passed, 1 failed"]);
}
