//! Mistakes stop a run before any connection, with their place and a suggestion.

use std::net::TcpListener;

use crate::support::{Sandbox, one_case};

#[test]
fn a_mistake_in_a_scenario_is_exit_2_with_its_line_and_nothing_is_contacted() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let run = format!("run s.yaml --target {}", listener.local_addr().unwrap());
    for (step, message) in [
        ("{expct: close}", "did you mean `expect`?"),
        ("{expect: close, witin: 1s}", "did you mean `within`?"),
        ("{expect: clsoe}", "did you mean `close`?"),
        ("{expect: close, within: 5}", "is not a duration"),
        ("{expect: silence}", "needs a length"),
        ("{expect: silence, within: 1s}", "`silence` takes `for`"),
        ("{expect: {tpye: acknowledged}}", "did you mean `type`?"),
        ("{expect: {type: acknowleged}}", "did you mean `acknowledged`?"),
        ("{expect: {type: {$not: acknowleged}}}", "did you mean `acknowledged`?"),
        ("{expect: {type: hello}}", "belongs to profile `v2`"),
        ("{expect: {flags: none}}", "expected a whole number"),
        ("{expect: {payload: {maxplayers: {$absent: true}}}}", "did you mean `maxPlayers`?"),
        ("{expect: {payload: {map: '${pasword}'}}}", "did you mean `password`?"),
        ("{expect: {payload: {map: {$capture: map}}}}", "already a setting"),
        ("{expect: close, checks: ARCUS-13}", "belongs to profile `v2`"),
        ("{send: {type: soft_stop, payload: {timeout: soon}}}", "invalid: true"),
        ("{send: {type: info_request, length: 3}}", "stated length"),
        ("{send: {type: acknowledged}}", "only the server sends"),
        ("{send: {type: info_request, flags: 256}}", "from 0 to 255"),
        ("{send: {hex: 0g}}", "not a hex digit"),
        ("{send: {type: info_request}, expect: close}", "two steps"),
        ("{send: {type: info_request}, split: [4, 2]}", "rising offsets"),
        ("{do: logn}", "did you mean `login`?"),
        ("{do: login, with: {pasword: x}}", "nothing uses the variable `pasword`"),
        ("{accept: new}", "uses `connect`"),
        ("{one_of: [{wait: 1s}]}", "starts with an `expect`"),
        ("{do: login, as: alice}, {expect: silence, for: 1s, as: alcie}", "did you mean `as: alice`?"),
        ("{rules: [{received: {}}]}", "does nothing"),
        ("{rules: [{received: {}, then: crash}]}", "unknown ending"),
    ] {
        Sandbox::new()
            .write("s.yaml", one_case("arcus", &format!("[{step}]")))
            .run(&run)
            .shows(2, &["s.yaml:5:", "^", message]);
    }
    assert!(listener.accept().is_err());
}

#[test]
fn a_mistake_around_the_cases_is_reported_too() {
    let case = "  - {id: a, steps: [{do: g}]}\n";
    for (text, message) in [
        ("protocol: arkus\ntests: server\ncases: []".to_owned(), "did you mean `arcus`?"),
        ("protocol: tcp\ntest: server\ncase: []".to_owned(), "did you mean `tests`?"),
        ("protocol: tcp\ntests: server\n".to_owned(), "`cases` is missing"),
        (
            format!("protocol: tcp\ntests: server\ngroups: {{g: [{{do: g}}]}}\ncases:\n{case}"),
            "cannot use itself",
        ),
        (
            format!("protocol: tcp\ntests: server\ngroups: {{g: [{{wait: 1s}}]}}\ncases:\n{case}{case}"),
            "already used at s.yaml:5",
        ),
        (format!("protocol: tcp\ntests: server\ninclude: secrets.txt\ncases:\n{case}"), "only `.yaml`"),
        (one_case("tcp", "[{do: g, times: 1000000000}]") + "groups: {g: [{wait: 1s}]}", "over 256 MiB"),
    ] {
        Sandbox::new().write("s.yaml", text).run("check s.yaml").shows(2, &["s.yaml:", message]);
    }
    Sandbox::new().write("s.yaml", b"\xff\xfep\0").run("check s.yaml").shows(2, &["not UTF-8"]);
}

#[test]
fn a_mistake_in_rules_stops_the_mock() {
    for (rules, message) in [
        ("rules: [{recieved: {}, drop: true}]", "did you mean `received`?"),
        ("rules: [{event: open, patch: {flags: 1}}]", "`patch` needs a message"),
        ("rules: [{every: 0s, reply: {type: acknowledged}}]", "shortest period"),
        ("profile: v2\nrules: []", "for profile `v2`"),
    ] {
        Sandbox::new()
            .write("r.yaml", rules)
            .run("mock arcus --rules r.yaml")
            .shows(2, &["r.yaml:1:", message]);
    }
}

#[test]
fn a_mistake_on_the_command_line_is_exit_2() {
    for (arguments, message) in [
        ("run arcus/server", "--mock"),
        ("run arcus/sever --mock", "did you mean `arcus/server`?"),
        ("run arcus/server --mock --profile V2", "did you mean `v2`?"),
        ("run arcus/server --mock --set byteorder=big", "did you mean `byte_order`?"),
        ("run arcus/server --mock --set byte_order=middle", "little, big"),
        ("run arcus/server --mock --set status=4", "only profile `v2`"),
        ("run arcus/server --mock --set timeout=5", "not a duration"),
        ("run arcus/server --mock --filter nothing", "no case is selected"),
        ("run arcus/server --mock --filter ARCUS-2 --filter nothing", "`nothing` selects no case"),
        ("run arcus/server --target 127.0.0.1", "HOST:PORT"),
        ("run arcus/client --target 127.0.0.1:0", "--listen"),
        ("run arcus/server --profile v2 --target 127.0.0.1:0", "evicts its real agent"),
        ("run --mock --report xml=a", "json, junit"),
        ("run --mock --report json=.", "cannot write ."),
        ("run missing.yaml --mock", "cannot read missing.yaml"),
        ("mock arcus --role client", "--target"),
        ("decode arcus --from server 0", "two digits"),
    ] {
        let ran = Sandbox::new().run(arguments);
        assert!(!ran.shows(2, &[message]).output.contains("pass "));
    }
}

#[test]
fn a_folder_runs_its_scenarios_with_their_includes_as_windows_saves_them() {
    let scenario = "\u{feff}include: ../shared.yml\n".to_owned() + &one_case("arcus", "[{do: enter}]");
    let sandbox = Sandbox::new();
    sandbox
        .write("my cases/deep/A.YAML", scenario.replace('\n', "\r\n"))
        .write("my cases/shared.yml", "groups: {enter: [{do: login}]}");
    sandbox.write("my cases/.hidden/x.yaml", "[").write("my cases/rules.yaml", "protocol: arcus\nrules: []");
    sandbox.run("run 'my cases' 'my cases/deep/A.YAML' --mock").shows(0, &["1 passed"]);
    sandbox.run("check 'my cases'").shows(0, &["1 case", "0 rules"]);
}

#[test]
fn a_slip_that_would_switch_a_check_off_is_refused() {
    let check = |scenario: String| Sandbox::new().write("s.yaml", scenario).run("check s.yaml");
    let with_schema = |schema: &str| {
        one_case("http", &format!("[{{send: {{path: /}}}}, {{expect: {{}}, schema: {schema}}}]"))
    };
    check(with_schema("{items: {properties: {n: {minimun: 1}}}}")).shows(2, &["did you mean `minimum`?"]);
    let annotated = "{$schema: 'http://json-schema.org/draft-07/schema#', $comment: a, title: a, description: a, default: 1, \
        example: 1, examples: [], nullable: true, deprecated: true, readOnly: true, writeOnly: true, xml: {}, $anchor: a, \
        contentEncoding: base64, discriminator: {}, properties: {typ: {const: {requird: 1}}}}";
    check(with_schema(annotated)).shows(0, &["1 case"]);
    check(one_case("rcon", "[{do: login}]\n    requires: {pings: knwon}"))
        .shows(2, &["did you mean `known`?"]);
}
