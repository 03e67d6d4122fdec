//! Several mocks from one file, and edits while they run.

use std::io::{BufRead, BufReader, Write};

use crate::peer::{Console, Served, http};
use crate::support::Sandbox;

const CONFIG: &str = "\
admin: 0
mocks:
  console: {protocol: rcon, rules: stubs.yaml}
  web: {protocol: matchmaking, settings: {regions: [EU]}}
";
const REGIONS: &str = "GET /api/v1/config/MATCH_MAKING_REGIONS/raw";

fn stub(text: &str) -> String {
    format!("rules: [{{received: {{type: ping}}, reply: {{type: log, text: {text}}}}}]")
}

/// Saves a file, and waits for the log to say what came of it.
fn edit(mocks: &Served, name: &str, contents: &str, outcome: &str) -> String {
    let before = mocks.sandbox.read("log").len();
    mocks.sandbox.write(name, contents);
    loop {
        match mocks.sandbox.read("log").split_off(before) {
            new if new.contains("the edit is") => {
                break Some(new).filter(|new| new.contains(outcome)).unwrap();
            }
            _ => std::thread::sleep(std::time::Duration::from_millis(10)),
        }
    }
}

fn start() -> Served {
    let sandbox = Sandbox::new();
    sandbox.write("own/mocks.yaml", CONFIG).write("own/stubs.yaml", stub("first"));
    Served::start(sandbox, "mock --config own/mocks.yaml")
}

#[test]
fn edits_apply_to_open_connections_and_a_broken_one_changes_nothing() {
    let mocks = start();
    let mut console = Console::logged_in(mocks.at("console/tcp"));
    assert_eq!(console.ask("PING"), "LOG first");
    edit(&mocks, "own/stubs.yaml", &stub("second"), "is in force");
    assert_eq!(console.ask("PING"), "LOG second");
    let slip = CONFIG.replace("regions: [EU]", "pasword: NewSecret");
    assert!(!edit(&mocks, "own/mocks.yaml", &slip, "is not in force").contains("NewSecret"));
    assert!(
        !mocks
            .sandbox
            .run("mock --config own/mocks.yaml")
            .shows(2, &["pasword: *********}"])
            .output
            .contains("NewSecret")
    );
    edit(&mocks, "own/mocks.yaml", CONFIG, "is in force");
    let log = edit(&mocks, "own/stubs.yaml", &stub("third").replace("reply", "rply"), "is not in force");
    assert!(log.contains("stubs.yaml:1:") && log.contains("did you mean `reply`"), "{log}");
    edit(&mocks, "own/mocks.yaml", &CONFIG.replace("EU", "Asia"), "is not in force");
    assert_eq!(
        (console.ask("PING"), http(mocks.at("web/http"), REGIONS, "", "").1),
        ("LOG second".into(), r#"["EU"]"#.into())
    );
    edit(&mocks, "own/stubs.yaml", &stub("third"), "is in force");
    assert_eq!(
        (console.ask("PING"), http(mocks.at("web/http"), REGIONS, "", "").1),
        ("LOG third".into(), r#"["Asia"]"#.into())
    );
}

#[test]
fn a_mock_is_added_replaced_on_its_port_and_removed() {
    let mocks = start();
    let mut console = Console::logged_in(mocks.at("console/tcp"));
    let names = || {
        mocks
            .call("GET /mocks", "")
            .as_array()
            .unwrap()
            .iter()
            .map(|mock| mock["name"].to_string())
            .collect::<String>()
    };
    let taken = format!("{CONFIG}  more: {{protocol: tcp, listen: '{}'}}\n", mocks.at("admin"));
    edit(&mocks, "own/mocks.yaml", &taken.replace("  web", "  # web"), "cannot listen");
    assert_eq!(names(), r#""console""web""#);
    edit(
        &mocks,
        "own/mocks.yaml",
        &(CONFIG.replace("matchmaking,", "matchmaking, profile: rebirth,") + "  more: {protocol: udp}"),
        "is in force",
    );
    assert_eq!(
        (names(), http(mocks.at("web/http"), REGIONS, "", "").0),
        (r#""console""web""more""#.into(), 403)
    );
    assert_eq!(console.ask("PING"), "LOG first");
    assert_eq!([mocks.try_call("GET /state", "").0, mocks.try_call("GET /state?mock=web", "").0], [400, 200]);
    edit(&mocks, "own/mocks.yaml", &CONFIG.replace("  console", "  # console"), "is in force");
    assert_eq!(console.hear(), "");
}

#[cfg(unix)]
#[test]
fn one_mock_follows_its_rules_file_and_sigterm_ends_it_cleanly() {
    let sandbox = Sandbox::new();
    sandbox.write("stubs.yaml", stub("first"));
    let mut mock = Served::start(sandbox, "mock rcon --rules stubs.yaml");
    let mut console = Console::logged_in(mock.at("tcp"));
    edit(&mock, "stubs.yaml", &stub("second"), "is in force");
    assert_eq!(console.ask("PING"), "LOG second");
    mock.terminate().shows(0, &[]);
    assert_eq!(console.hear(), "");
}

#[test]
fn a_described_protocol_is_steered_proxied_and_recorded() {
    let description = "describes: chat
tcp: [{type: message, terminator: \"\\n\"}]
settings: {motd: hello}
messages: {line: {from: [client, server], seq: [{id: text, type: str, size: eos}]}}
mock: {server: [{received: {}, reply: {type: line, text: '${motd}'}}]}";
    let sandbox = Sandbox::new();
    sandbox.write("chat.yaml", description);
    let mock = Served::start(sandbox, "mock chat.yaml --admin 0 --preset fragmented");
    let ask = |address| {
        let (mut stream, mut answer) = (crate::peer::connect(address), String::new());
        stream
            .write_all(b"hi\n")
            .and_then(|()| BufReader::new(stream).read_line(&mut answer))
            .map(|_| answer)
            .unwrap()
    };
    assert_eq!(ask(mock.at("tcp")), "hello\n");
    mock.call("PATCH /settings", "motd: patched");
    assert_eq!(ask(mock.at("tcp")), "patched\n");
    edit(&mock, "chat.yaml", &description.replace("hello", "edited"), "is in force");
    assert_eq!(ask(mock.at("tcp")), "edited\n");

    let sandbox = Sandbox::new();
    sandbox.write("chat.yaml", description);
    let proxy =
        Served::start(sandbox, &format!("proxy chat.yaml --target {} --record own/r.yaml", mock.at("tcp")));
    assert_eq!(ask(proxy.at("tcp")), "edited\n");
    proxy.sandbox.await_text("own/r.yaml", "edited");
    proxy.sandbox.run(&format!("run own/r.yaml --target {}", mock.at("tcp"))).shows(0, &["1 passed"]);
}

#[test]
fn a_mistake_in_the_file_has_its_place() {
    for (mock, place, text) in [
        ("a: {protocol: rcon, lisen: x}", "m.yaml:1:29", "did you mean `listen`"),
        ("a: {protocol: rcon, settings: {pasword: x}}", "m.yaml:1:40", "did you mean `password`"),
        ("a: {protocol: rcon, profile: v2}", "m.yaml:1:9", "unknown rcon profile"),
        ("admin: {protocol: rcon}", "m.yaml:1:9", "is not `admin`"),
    ] {
        Sandbox::new()
            .write("m.yaml", format!("mocks: {{{mock}}}"))
            .run("mock --config m.yaml")
            .shows(2, &[place, text]);
    }
    Sandbox::new()
        .write("m.yaml", CONFIG)
        .run("mock --config m.yaml --listen 127.0.0.1:0")
        .shows(2, &["<PROTOCOL>"]);
}
