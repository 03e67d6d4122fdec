//! `mock`, `decode`, `encode` and `list`.

use std::io::Write;

use serde_json::Value;

use crate::support::Sandbox;

#[test]
fn what_decode_prints_encodes_to_the_same_bytes() {
    let sandbox = Sandbox::new();
    let spaced = "0030000000000002000000147b0a20202274696d656f7574223a2033300a7d0a";
    let decoded = sandbox
        .run(&format!("decode arcus --profile v2 --from client '0x00 0X30' {}", spaced[4..].to_uppercase()));
    sandbox.write("in", &decoded.shows(0, &[r#""payload":{"timeout":30}"#]).output);
    let mut encode = sandbox.command("encode arcus --profile v2 --from client --transport tcp -");
    encode.stdin(std::fs::File::open(sandbox.path("in")).unwrap());
    assert_eq!(sandbox.finish(encode).shows(0, &[]).output.trim(), spaced);
}

#[test]
fn decode_exits_1_on_a_broken_must_junk_or_a_short_input() {
    let decode = |arguments: &str| Sandbox::new().run(&format!("decode arcus --profile v2 {arguments}"));
    decode("--from server 415243000100").shows(1, &["ARCUS-13: magic (byte 0)"]);
    decode("--from client 000200000000000100000000 00400000000000010001fff5")
        .shows(1, &["health", "message at byte 12", "131061 is over"]);
    decode("--from client 0002").shows(1, &["ends after 2 bytes"]);
    decode("--from client 000200000000000000000000").shows(0, &["SHOULD ARCUS-22"]);
    decode("--from client --from-start 000200000000000000000000").shows(1, &["MUST ARCUS-14: opcode"]);
}

#[test]
fn list_names_what_run_runs() {
    let sandbox = Sandbox::new();
    let listed: Value = serde_json::from_str(&sandbox.run("list --json").output).unwrap();
    sandbox.run("run --mock --strict --report json=r.json").shows(0, &[" 0 skipped"]);
    let keys = |cases: &Value| -> Vec<_> {
        cases
            .as_array()
            .unwrap()
            .iter()
            .map(|case| ["id", "suite", "requirements"].map(|key| case[key].to_string()))
            .collect()
    };
    let report = sandbox.json("r.json");
    assert_eq!(keys(&listed), keys(&report["cases"]));
    assert_eq!((&report["format"], &report["summary"]["passed"]), (&1.into(), &keys(&listed).len().into()));
}

#[test]
fn the_mock_agent_sends_what_it_is_told_and_both_mocks_log_it() {
    let sandbox = Sandbox::new();
    let patient = "--profile v2 --set handshake_limit=1m";
    let (mut game, address) = sandbox.mock(&format!("arcus {patient} --set players=0"));
    let mut agent = sandbox.start(
        &format!("mock arcus {patient} --role client --target {address} --send allocated"),
        "agent.log",
    );
    sandbox.await_text("agent.log", r#"{"status":5}"#);
    for (line, answer) in [
        ("soft_stp", "did you mean `soft_stop`?"),
        (r#"{"op":"login"}"#, "unsupported"),
        ("soft_stop", r#"{"ok":true}"#),
    ] {
        writeln!(agent.0.stdin.as_ref().unwrap(), "{line}").unwrap();
        assert!(agent.first_line().contains(answer));
    }
    assert_eq!(game.0.wait().unwrap().code(), Some(0));
    assert!(sandbox.read("mock.log").contains(r#"#1 < {"type":"soft_stop""#));
}

#[test]
fn colour_follows_the_environment() {
    let sandbox = Sandbox::new();
    let is_coloured = |variables: &[&str]| {
        let mut command = sandbox.command("run arcus/server --mock --filter 'info/*'");
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        sandbox.finish(command).output.contains('\x1b')
    };
    assert_eq!(
        [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured),
        [false, true, false]
    );
}
