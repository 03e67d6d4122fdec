//! A description gets what a built-in protocol gets.

use std::fs;
use std::io::{Read, Write};
use std::sync::Arc;

use netconform::BuiltInMocks;
use netconform::harness::{CaseResult, Mocks, Outcome, Plan, Selection};
use netconform::protocols::{Dialect, Overrides, Side};
use netconform::syntax::{self, Node};
use netconform::transport::{Mock, Rule};

use crate::peer::{Served, connect};
use crate::support::{Sandbox, Variant, one_case, repository, simulate};

/// The files of a page of the manual.
fn sandbox_with(page: &str) -> Sandbox {
    let (sandbox, page) = (Sandbox::new(), fs::read_to_string(repository().join(page)).unwrap());
    for file in page.split("```").filter_map(|block| block.strip_prefix("yaml\n")) {
        sandbox.write(&file.lines().next().unwrap()[2..], file);
    }
    sandbox
}

fn plan(source: &std::path::Path, filters: &[&str]) -> Plan {
    let filters = filters.iter().map(|filter| (*filter).to_owned()).collect();
    let overrides = Overrides { for_mock: true, ..Overrides::default() };
    Plan::load(&Selection {
        sources: vec![source.display().to_string()],
        filters,
        overrides,
        ..Selection::default()
    })
    .unwrap()
}

#[test]
fn the_tutorial_works_in_its_order_from_an_empty_folder() {
    let (sandbox, page) =
        (Sandbox::new(), fs::read_to_string(repository().join("docs/tutorial.md")).unwrap());
    let (mut statuses, mut mock) = (Vec::new(), None);
    for (language, block) in page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        let commands = block.lines().filter_map(|line| line.strip_prefix("$ netconform "));
        match language {
            "yaml" => _ = sandbox.write(&block.lines().next().unwrap()[2..], block),
            "sh" => mock = Some(sandbox.mock(&block["netconform mock ".len()..].replace(":4000", ":0"))),
            _ => statuses.extend(commands.map(|command| sandbox.run(command).status)),
        }
    }
    assert_eq!(statuses, [0, 1, 0, 0, 1]);
    let report = sandbox.read("report.html");
    assert!(report.contains("A wrong password is refused.") && !report.contains("sesam"));
    let target = format!("run arena.yaml/server --target {}", mock.as_ref().unwrap().1);
    sandbox.run(&target).shows(0, &["2 passed"]);
    sandbox.run(&format!("{target} --set password=another")).shows(1, &["ARENA-1"]);
}

#[test]
fn a_path_goes_wherever_a_name_does() {
    let sandbox = sandbox_with("docs/tutorial.md");
    sandbox.run("list arena.yaml --json").shows(0, &["\"suite\": \"arena/server\""]);
    sandbox.run("list arena.yaml/clinet").shows(2, &["did you mean `client`?"]);
    sandbox.run("decode arena --from client 00").shows(2, &["`arena.yaml`"]);
    sandbox.run("decode mock.yaml --from client 00").shows(2, &["not the description of a protocol"]);
    sandbox.run("vectors arena.yaml").shows(0, &["\"hex\": \"00020301\""]);
    sandbox.run("run . server.yaml arena.yaml --mock").shows(0, &["2 passed"]);
    sandbox.run("init arena.yaml").shows(0, &["Wrote"]);
    sandbox.run("run --project netconform.yaml --mock").shows(0, &["3 passed"]);
    sandbox
        .write("other/arena.yaml", sandbox.read("arena.yaml"))
        .write("other/s.yaml", sandbox.read("server.yaml"));
    sandbox.run("list server.yaml other/s.yaml").shows(2, &["two protocols with one name"]);
    sandbox
        .run("mock other/arena.yaml --rules bug.yaml")
        .shows(2, &["these rules are for protocol `arena.yaml`"]);
    sandbox.run("check other/arena.yaml").shows(2, &["cannot read other/mock.yaml", "other/arena.yaml:"]);
}

/// The mock, with rules ahead of its own.
struct Faulty(Node);

impl Mocks for Faulty {
    fn mock(&self, dialect: &Arc<Dialect>, side: Side) -> syntax::Result<Mock> {
        let own = BuiltInMocks.mock(dialect, side)?;
        Ok(Mock { rules: [Rule::compile_file(&self.0, dialect, side)?, own.rules].concat(), ..own })
    }

    fn host(&self) -> std::net::IpAddr {
        BuiltInMocks.host()
    }
}

#[test]
fn the_minecraft_suites_pass_their_mocks_and_catch_a_mutant_of_each_requirement() {
    let status = |fields: &str| {
        format!(
            "{{received: {{type: status_request}}, invalid: true, reply: {{type: status_response, {fields}}}}}"
        )
    };
    let mutants = [
        ("server", "MC-1", status("extra_hex: '00'")),
        ("server", "MC-2", "{received: {type: status_request}, drop: true}".into()),
        ("server", "MC-3", status("json: {version: {protocol: 1}, players: {max: '20', online: 0}}")),
        ("server", "MC-4", status("json: {description: alone}")),
        (
            "server",
            "MC-5",
            "{received: {type: ping, payload: {$lt: 0}}, reply: {type: pong, payload: 2}}".into(),
        ),
        (
            "server",
            "MC-6",
            "{received: {type: handshake, protocol_version: {$gt: 1000}}, then: close}".into(),
        ),
        ("server", "MC-7", "{event: fragment, then: close}".into()),
        ("client", "MC-7", "{event: fragment, then: crash}".into()),
        ("client", "MC-8", "{event: open, reply: {type: status_request}}".into()),
        ("client", "MC-9", "{received: {type: status_response}, reply: {type: status_request}}".into()),
    ];
    let description = repository().join("examples/minecraft/minecraft.yaml");
    let whole = plan(&description, &[]);
    let outcomes: Vec<_> =
        simulate(&whole, Arc::new(BuiltInMocks)).iter().map(|result| result.outcome).collect();
    assert_eq!(outcomes, [Outcome::Passed; 10]);
    assert!(
        whole.suites[0].dialect.requirements().all(|each| mutants.iter().any(|(_, id, _)| each.id == *id))
    );
    for (role, id, rule) in mutants {
        let mutant = Faulty(syntax::parse("mutant", &format!("rules: [{rule}]")).unwrap());
        let results = simulate(&plan(&description.join(role), &[id]), Arc::new(mutant));
        let outcome = if ["MC-4", "MC-6"].contains(&id) { Outcome::Warned } else { Outcome::Failed };
        let caught =
            results.iter().filter(|result| result.outcome == outcome).flat_map(|result| &result.violations);
        assert!(
            caught.flat_map(|violation| &violation.requirements).any(|cited| cited.id == id),
            "{id}: {results:#?}"
        );
    }
}

#[test]
fn the_probe_stands_in_for_a_page_of_failures() {
    let (sandbox, description) = (Sandbox::new(), repository().join("examples/minecraft/minecraft.yaml"));
    sandbox.write("r.yaml", "rules: [{event: open, reply: {text: \"\\0SSH-2.0\\n\"}}]");
    let (_mock, address) = sandbox.mock("tcp --rules r.yaml");
    sandbox
        .run(&format!("run '{}' --target {address}", description.join("server").display()))
        .shows(1, &["the opening probe failed"]);
}

#[test]
fn r_type_in_another_framing_keeps_its_mocks_and_its_suites() {
    let sandbox = sandbox_with("docs/descriptions.md");
    let results = simulate(&plan(&sandbox.path("our-rtype.yaml"), &[]), Arc::new(BuiltInMocks));
    let count = |outcome| results.iter().filter(|result| result.outcome == outcome).count();
    assert!(count(Outcome::Passed) > 60 && count(Outcome::Failed) + count(Outcome::Warned) == 0);

    let mutants = syntax::read(&repository().join("scenarios/mutants/rtype/documented-server.yaml")).unwrap();
    let mutants = mutants
        .list()
        .unwrap()
        .iter()
        .filter_map(|mutant| Some((mutant.get("breaks")?.text().ok()?, mutant)));
    let is_caught = |(id, mutant): (&str, &Node)| {
        let results =
            simulate(&plan(&sandbox.path("our-rtype.yaml/server"), &[id]), Arc::new(Variant(mutant.clone())));
        let cites = |result: &&CaseResult| {
            result.violations.iter().flat_map(|violation| &violation.requirements).any(|cited| cited.id == id)
        };
        results
            .iter()
            .find(cites)
            .and_then(|result| result.rerun.as_ref())
            .is_some_and(|rerun| rerun.contains("our-rtype.yaml/server"))
    };
    let caught: Vec<_> = mutants.map(is_caught).collect();
    assert!(caught.len() > 10 && !caught.contains(&false), "{caught:?}");

    let (_mock, address) = sandbox.mock("our-rtype.yaml --set first_port=0");
    let run = format!(
        "run our-rtype.yaml/server --disruptive --set timeout=20s --filter joined/two --target {address}"
    );
    sandbox.run(&run).shows(0, &["1 passed"]);
    let (_usual, address) = sandbox.mock("rtype --set first_port=0");
    let run = format!(
        "run our-rtype.yaml/server --disruptive --set timeout=20s --filter joined/two --target {address}"
    );
    sandbox.run(&run).shows(1, &["probe failed"]);
}

#[test]
fn r_type_fits_a_long_struct_and_skips_what_a_frame_has_no_room_for() {
    let sandbox = Sandbox::new();
    let framed = |fields: &str| {
        sandbox.write("p.yaml", format!("extends: rtype\nendian: le\ntcp: &frame [{fields}]\nudp: *frame"))
    };
    framed("{id: code, type: u4}, {id: body, type: strz, size: 1024}")
        .run("run p.yaml --mock --filter RTYPE-6")
        .shows(0, &["0 failed, 0 warned, 0 skipped"]);
    framed("{id: action, type: strz}, {id: body, type: strz}")
        .run("run p.yaml/server --mock --filter 'after/*'")
        .shows(4, &["does not fit the description: `action` must be text, not 200"]);
}

#[test]
fn a_secret_stays_out_of_a_snapshot_and_the_rest_of_its_message_is_shown() {
    let sandbox = Sandbox::new();
    let fields = "[{id: token, size: 4, secret: true}, {id: seat, type: u1}, {id: sum, type: u1, checksum: sum, of: before}]";
    let mock = "{server: [{event: open, reply: {type: hello, token: c0ffee42, seat: 3}}]}";
    sandbox.write(
        "p.yaml",
        format!("describes: p\ntcp: []\nmessages: {{hello: {{from: server, seq: {fields}}}}}\nmock: {mock}"),
    );
    sandbox.write("s.yaml", one_case("p.yaml", "[{expect: {}}, {snapshot: hello}, {check: {seat: 4}}]"));
    sandbox
        .run("run s.yaml --mock --update-snapshots")
        .shows(1, &[r#""token":"***","seat":3"#, "** ** ** ** ** **"]);
    let snapshot = sandbox.read("snapshots/p/server/described/only/hello.json");
    assert!(snapshot.contains("seat") && !snapshot.contains("c0ffee"), "{snapshot}");
}

#[test]
fn a_pattern_that_could_never_match_is_a_load_error() {
    let sandbox = sandbox_with("docs/descriptions.md");
    let patterns = [
        ("{opcode: 2}", "match `type: standings`"),
        ("{type: standings, count: 2}", "`show: true`"),
        ("{type: input, cars: []}", "unknown `input` field `cars`"),
        ("{cars: {$each: {state: {$not: finshed}}}}", "did you mean `finished`?"),
        ("{cars: [{state: 1}]}", "write `finished`"),
        ("{cars: {$contains: {lap: 1}}}", "unknown field `lap`"),
        ("{bits: {zipped: true}}", "unknown field `zipped`"),
    ];
    for (pattern, advice) in patterns {
        sandbox.write("s.yaml", one_case("race.yaml", &format!("[{{expect: {pattern}}}]")));
        sandbox.run("check s.yaml").shows(2, &["s.yaml:5:", advice]);
    }
    let steps =
        "[{expect: {opcode: 9}}, {expect: {crc: {$absent: false}}}, {expect: {cars: [{state: racing}]}}]";
    sandbox.write("s.yaml", one_case("race.yaml", steps)).run("check s.yaml").shows(0, &["1 case"]);
}

#[test]
fn secrets_of_every_kind_stay_out_of_reports() {
    let fields = [
        ("{id: key, type: strz, secret: true}", "key: hunter-two", "68756e746572"),
        ("{id: key, size: 6, secret: true}", "key: c0ffeec0ffee", "c0ffee"),
        ("{id: key, type: u4, secret: true}", "key: 3735928559", "deadbeef"),
        ("{id: json, type: json, secret: [ticket]}", "json: {ticket: hunter-two}", "68756e746572"),
        ("{id: json, type: json, process: zlib, secret: [ticket]}", "json: {ticket: hunter-two}", ""),
        ("{process: zlib, seq: [{id: key, type: strz, secret: true}]}", "key: hunter-two", ""),
        (
            "{id: key, type: strz, secret: true}, {id: crc, type: u4, checksum: crc32, of: key}",
            "key: hunter-two",
            "",
        ),
    ];
    for (field, value, bytes) in fields {
        let sandbox = Sandbox::new();
        let messages = format!("{{login: {{from: client, seq: [{field}]}}, ok: {{from: server}}}}");
        sandbox.write(
            "p.yaml",
            format!(
                "describes: p\nendian: be\ntcp: [{{id: n, type: u1, counts: rest}}]\nmessages: {messages}"
            ),
        );
        let login = format!("{{type: login, {value}}}");
        sandbox.write("s.yaml", one_case("p.yaml", &format!("\n    - send: {login}\n    - expect: {{}}")));
        let json = syntax::parse("login", &login).unwrap().to_json().unwrap();
        let sent = sandbox.run(&format!("encode p.yaml --from client '{json}'")).output;
        // Where the secret is not there as it is, the last bytes are computed from it.
        let telling = if bytes.is_empty() { &sent[sent.len() - 9..sent.len() - 1] } else { bytes };
        assert!(sent.contains(telling));
        let ran = sandbox.run("run s.yaml --mock --report json=r.json");
        let shown = (ran.shows(1, &["**"]).output.clone() + &sandbox.read("r.json")).replace(' ', "");
        for secret in ["hunter", "3735928559", telling] {
            assert!(!shown.contains(secret), "{field} shows {secret}:\n{}", ran.output);
        }
    }
}

#[test]
fn a_recording_replays_without_its_binary_secrets_or_the_end_of_a_misread_one() {
    let description = "describes: t\nendian: be\ntcp: [{id: n, type: u1, counts: rest}]
messages:
  login:
    from: client
    seq: [{id: pin, type: u2, secret: true}, {id: key, size: 2, secret: true}, {id: word, type: str, size: u1, secret: true}]
  welcome: {from: server}
mock: {server: [{received: {}, reply: {type: welcome}}]}";
    let serve = |arguments: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("p.yaml", description);
        Served::start(sandbox, arguments)
    };
    let mock = serve("mock p.yaml");
    let proxy = serve(&format!("proxy p.yaml --target {} --record r.yaml", mock.at("tcp")));
    let mut client = connect(proxy.at("tcp"));
    for length in [10, 3] {
        client.write_all(&[b"\x0f\x30\x39\xbe\xef", &[length][..], b"hunter-two"].concat()).unwrap();
        client.read_exact(&mut [0]).unwrap();
    }
    proxy.sandbox.await_text("r.yaml", "extra_hex: \"00000000000000\"");
    proxy.sandbox.run(&format!("run r.yaml --target {}", mock.at("tcp"))).shows(0, &["1 passed"]);
}
