//! RCON on the document's bytes, with the example adapters, and with a configured mock.

use crate::support::{Sandbox, one_case, repository};

#[test]
fn the_documents_messages_decode_and_encode_back() {
    let sandbox = Sandbox::new();
    for (side, bytes, fields) in [
        (
            "client",
            "52434f4e20312041555448204d795365637265744b657900",
            r#""auth","version":1,"key":"MySecretKey""#,
        ),
        ("server", "52434f4e2031204155544800", r#""auth","version":1"#),
        ("server", "52434f4e20312045525220426164204b657900", r#""err","version":1,"text":"Bad Key""#),
        ("server", "52434f4e20312050494e4700", r#""ping","version":1"#),
        ("client", "52434f4e203120504f4e4700", r#""pong","version":1"#),
    ] {
        let message = format!("{{\"type\":{fields}}}");
        for cut in (2..bytes.len()).step_by(2) {
            let decoded =
                sandbox.run(&format!("decode rcon --from {side} {} {}", &bytes[..cut], &bytes[cut..]));
            assert_eq!(decoded.output.trim(), message);
        }
        assert_eq!(sandbox.run(&format!("encode rcon --from {side} '{message}'")).output.trim(), bytes);
    }
}

fn example(name: &str) -> String {
    std::fs::read_to_string(repository().join("examples/adapters").join(name)).unwrap()
}

#[test]
fn the_python_adapter_passes_and_is_told_when_it_omits_the_nul() {
    let sandbox = Sandbox::new();
    let run = "run rcon/client --spawn 'python3 client.py' --jobs 4 --allow-incomplete";
    sandbox
        .write("client.py", example("rcon_client.py"))
        .run(run)
        .shows(0, &["26 passed, 0 failed, 0 warned"]);
    sandbox.write("client.py", example("rcon_client.py").replace(r"{text}\0", "{text}"));
    sandbox.run(run).shows(1, &["RCON-1", "is not ended with a NUL byte", "1 failed"]);
}

#[test]
fn the_javascript_adapter_passes() {
    let run = "run rcon/client --spawn 'node client.mjs {port.http}' --filter 'http/*'";
    Sandbox::new()
        .write("client.mjs", example("rcon_http_client.mjs"))
        .run(run)
        .shows(0, &["7 passed, 0 failed, 0 warned"]);
}

#[test]
fn a_configured_command_called_over_http_is_relayed_over_tcp() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mock.yaml",
        "commands: [{name: kick, aliases: [k], arguments: [who], output: 'Kicked {who}'}]",
    );
    let steps = r#"
      - do: login
      - {send: {path: /rcon/k, query: {key: "${password}", who: Ann}}, via: http}
      - {expect: {json: {Success: true, Output: Kicked Ann}}, via: http}
      - expect: {type: log, text: {$contains: Kicked Ann}}"#;
    let mock = "netconform mock rcon --config mock.yaml --listen tcp={host}:{port.tcp} --listen http={host}:{port.http}";
    sandbox
        .write("a.yaml", one_case("rcon", steps))
        .run(&format!("run a.yaml --spawn '{mock}'"))
        .shows(0, &["1 passed"]);
}
