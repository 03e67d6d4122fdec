//! The report formats, and `netconform report`.

use serde_json::{Value, json};

use crate::support::{Sandbox, one_case};

const FAULT: &str = "rules: [{sending: {type: info_response}, patch: {payload: {players: '3'}}}]";
const MOCK: &str = "netconform mock arcus --listen {host}:{port}";
const FORMATS: [&str; 6] = ["json", "junit", "html", "markdown", "badge", "github"];

fn all_reports(prefix: &str) -> String {
    FORMATS.map(|format| format!("--report {format}={prefix}.{format}")).join(" ")
}

fn failing_run(sandbox: &Sandbox, options: &str) {
    let run = format!("run arcus/server --filter 'info/re*' --spawn '{MOCK} --rules r.yaml' {options}");
    sandbox.write("r.yaml", FAULT).run(&run).shows(1, &[]);
}

/// Forbids every key that the schema does not describe.
fn close(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.values_mut().for_each(close);
    if keywords.contains_key("required") {
        keywords.insert("additionalProperties".into(), false.into());
    }
}

#[test]
fn the_json_report_fits_its_schema_and_makes_every_other_again() {
    let sandbox = Sandbox::new();
    sandbox.write("b.yaml", "known: {gone: {outcome: failed}}");
    failing_run(
        &sandbox,
        &format!("{} --baseline b.yaml --repeat 2 --shard 1/1 --name ours", all_reports("first")),
    );
    sandbox.run(&format!("report first.json {}", all_reports("again"))).shows(0, &[]);
    for format in FORMATS {
        assert_eq!(sandbox.read(&format!("first.{format}")), sandbox.read(&format!("again.{format}")));
    }
    sandbox.run("run arcus/server --spawn false --report json=halted.json").shows(3, &[]);
    let mut schema: Value = serde_json::from_str(&sandbox.run("schema report").output).unwrap();
    close(&mut schema);
    for name in ["first.json", "halted.json"] {
        assert_eq!(
            jsonschema::validate(&schema, &sandbox.json(name)).map_err(|error| error.to_string()),
            Ok(())
        );
    }
}

#[test]
fn a_file_that_is_no_report_is_refused_by_its_cause() {
    let sandbox = Sandbox::new();
    failing_run(&sandbox, "--report json=r.json");
    let mut odd = sandbox.json("r.json");
    odd["cases"][0]["violations"][0]["messages"][1]["hex"] = "é".into();
    for (text, cause) in
        [("[", "EOF"), ("{\"format\": 2}", "newer netconform"), (&odd.to_string(), "messages[1].hex")]
    {
        sandbox.write("bad.json", text).run("report bad.json").shows(2, &["bad.json", cause]);
    }
    sandbox.write("bom.json", format!("\u{feff}{}", sandbox.read("r.json").replace('\n', "\r\n")));
    sandbox.run("report bom.json").shows(0, &["## Not conformant"]);
}

#[test]
fn shards_hold_each_case_once_and_merge_to_the_whole_run() {
    let sandbox = Sandbox::new();
    let run =
        |options: &str| _ = sandbox.run(&format!("run source-rcon/server --mock {options}")).shows(0, &[]);
    run("--report json=whole.json");
    (1..=3).for_each(|shard| run(&format!("--shard {shard}/3 --report json={shard}.json")));
    assert_eq!(sandbox.json("1.json")["conformance"], "incomplete");
    sandbox.run("report 1.json 3.json --check").shows(4, &["It holds 2 of 3 shards"]);
    sandbox.run("report 3.json 1.json 2.json --check --report json=all.json").shows(0, &[]);
    let ids = |name| {
        let report = sandbox.json(name);
        let mut ids: Vec<_> =
            report["cases"].as_array().unwrap().iter().map(|case| case["id"].to_string()).collect();
        ids.sort();
        (ids, report["conformance"].clone())
    };
    assert_eq!(ids("all.json"), ids("whole.json"));
    assert_eq!(ids("all.json").1, "conformant");
    sandbox.run("report 1.json 1.json --report junit=x.xml").shows(2, &["2 that do not merge"]);
    for shard in [1, 2] {
        assert!(
            !sandbox.run(&format!("list source-rcon/server --shard {shard}/3")).output.contains("refused/")
        );
    }
}

#[test]
fn a_shard_is_incomplete_only_for_what_no_other_may_check() {
    let sandbox = Sandbox::new();
    let case = |id, more| format!("  - {{id: {id}, checks: ARCUS-9, steps: [{{do: login}}], {more}}}\n");
    let never = "requires: {password: another}";
    let scenario = |second| {
        [
            "protocol: arcus\ntests: server\ncases:\n".into(),
            case("a", never),
            case("b", second),
            "  - {id: c, steps: [{do: login}]}".into(),
        ]
        .concat()
    };
    sandbox.write("s.yaml", scenario("")).run("run s.yaml --mock --shard 1/2").shows(0, &["1 skipped"]);
    sandbox.write("s.yaml", scenario(never)).run("run s.yaml --mock --shard 1/2").shows(4, &["ARCUS-9"]);
}

#[test]
fn a_filtered_run_passes_but_is_not_called_conformant() {
    let sandbox = Sandbox::new();
    sandbox
        .run("run arcus/server --mock --filter info/response --report badge=b.svg --report markdown=-")
        .shows(0, &["## Incomplete", "A filter left out"]);
    assert!(sandbox.read("b.svg").contains("arcus/server: incomplete"));
}

#[test]
fn two_runs_are_set_side_by_side_with_what_changed() {
    let sandbox = Sandbox::new();
    failing_run(&sandbox, "--report json=after.json");
    sandbox.run(&format!("run arcus/server --filter 'info/re*' --spawn '{MOCK}' --report json=before.json"));
    sandbox.run("report main=before.json branch=after.json").shows(
        0,
        &[
            "| branch | arcus/server | documented | not conformant | 0 of 2 | ARCUS-9 | none |",
            "| arcus/server/documented/info/response | passed | failed: ARCUS-9 |",
            "| met | broken |",
        ],
    );
    sandbox.run("report before.json before.json").shows(0, &["(run 2, ", "the same outcome in both"]);
}

#[test]
fn the_bytes_of_the_field_at_fault_are_marked() {
    for (protocol, steps, bytes) in [
        (
            "source-rcon",
            "{do: login}, {send: {type: command, id: 7, body: noop}}, {expect: {type: response, id: 8}}",
            "07000000",
        ),
        ("arma3", "{do: ask, with: {what: info}}, {check: {map: x}}", &hex::encode("Altis")),
        ("battleye", "{send: {type: login, password: wrong}}, {expect: {success: true}}", "00"),
        ("http", "{send: {path: /}}, {expect: {status: 200}}", &hex::encode("404")),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write("s.yaml", one_case(protocol, &format!("[{steps}]")))
            .run("run s.yaml --mock --report json=r.json")
            .shows(1, &[]);
        let report = sandbox.json("r.json");
        let event = report["cases"][0]["conversation"]
            .as_array()
            .unwrap()
            .iter()
            .find(|event| event.get("marks").is_some())
            .unwrap();
        let [start, end] = ["start", "end"].map(|key| 2 * event["marks"][0][key].as_u64().unwrap() as usize);
        assert_eq!(&event["hex"].as_str().unwrap()[start..end], bytes, "{event}");
    }
}

#[test]
fn a_long_conversation_keeps_its_ends_and_its_faults() {
    let sandbox = Sandbox::new();
    let scenario = one_case(
        "arcus",
        "[{do: login}, {do: ask, times: 100}, {check: {payload: {map: x}}}, {do: ask, times: 100}]",
    );
    sandbox.write("s.yaml", scenario + "groups: {ask: [{send: {type: info_request}}, {expect: {}}]}");
    sandbox.run("run s.yaml --mock --report json=r.json").shows(1, &[]);
    let events = sandbox.json("r.json")["cases"][0]["conversation"].as_array().unwrap().clone();
    assert_eq!(events.iter().filter(|event| event["note"].to_string().contains("left out")).count(), 2);
    assert_eq!((events.len(), events.iter().filter(|event| event.get("marks").is_some()).count()), (208, 1));
}

#[test]
fn an_annotation_is_at_the_users_line_and_a_subject_cannot_add_one() {
    let sandbox = Sandbox::new();
    sandbox.write("r.yaml", r#"rules: [{received: {}, reply: {text: "x\n::error::forged ##[error]forged ##vso[task.complete]%0A"}}]"#);
    sandbox.write("a,b.yaml", one_case("http", "\n      - send: {path: /}\n      - expect: {text: fine}"));
    let spawn = "--spawn 'netconform mock http --listen {host}:{port} --rules r.yaml'";
    let ran = sandbox.run(&format!(
        "run a,b.yaml {spawn} {}",
        FORMATS.map(|format| format!("--report {format}=-")).join(" ")
    ));
    let commands: Vec<_> =
        ran.shows(1, &[]).output.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    let [only] = commands[..] else { panic!("{commands:?}") };
    assert!(
        only.starts_with("::error file=a%2Cb.yaml,line=7,col=24,title=only::") && only.ends_with("%250A\""),
        "{only}"
    );
    assert!(!ran.output.contains("##[") && !ran.output.contains("##vso["), "{}", ran.output);
}

#[test]
fn a_live_servers_players_are_named_only_when_asked() {
    for (protocol, config, steps) in [
        (
            "arma3",
            "players: [{name: Zyx}, {name: Quintavius}]",
            "{do: ask, with: {what: players}}, {check: {players: []}}, {check: {players: [{name: a}, {}]}}, {snapshot: a}",
        ),
        (
            "source-rcon",
            "commands: [{name: who, output: 'Zyx, Quintavius'}]",
            "{do: login}, {send: {type: command, body: who}}, {expect: {type: verdict}, strict: true}",
        ),
        (
            "battleye",
            "commands: [{name: who, output: 'Zyx, Quintavius'}]",
            "{do: login}, {send: {type: command, text: who}}",
        ),
        (
            "rcon",
            "commands: [{name: who, output: 'Zyx, Quintavius'}]",
            "{do: login}, {send: {type: cmd, text: who}}, {expect: {type: log}}, {check: {text: a}}",
        ),
    ] {
        let sandbox = Sandbox::new();
        let (_mock, address) = sandbox.write("c.yaml", config).mock(&format!("{protocol} --config c.yaml"));
        sandbox.write("s.yaml", one_case(protocol, &format!("[{steps}]")));
        for (option, is_named) in [("", false), ("--show-players", true)] {
            let ran = sandbox.run(&format!("run s.yaml --target {address} {option} {}", all_reports("r")));
            let texts = FORMATS.map(|format| sandbox.read(&format!("r.{format}")));
            let all = (texts.concat() + &ran.shows(1, &[]).output).replace(' ', "");
            for name in ["Zyx", "Quint", &hex::encode("Zyx"), &hex::encode("Quint")] {
                assert_eq!(all.contains(name), is_named, "{protocol} {name}: {}", texts[0]);
            }
        }
    }
}

#[test]
fn the_conversations_of_passing_cases_hold_no_secret() {
    let sandbox = Sandbox::new();
    let password = "Zq7 plumbago&Secret";
    sandbox.run(&format!("run --mock --set 'password={password}' --report json=r.json --report html=r.html"));
    assert!(sandbox.json("r.json")["summary"]["passed"].as_u64() > Some(2000));
    let cookie =
        regex::Regex::new(&format!("bhvrSession=[0-9a-f]|{}(3|6)", hex::encode("bhvrSession="))).unwrap();
    for text in ["r.json", "r.html"].map(|name| sandbox.read(name)) {
        for piece in ["plumbago&", "plumbago%26", &hex::encode("plumbago&"), &hex::encode("plumbago%26")] {
            assert_eq!(text.find(piece).map(|at| &text[at - 300..at + 50]), None);
        }
        assert_eq!(cookie.find(&text).map(|found| found.as_str()), None);
    }
}

#[test]
fn every_protocols_vectors_are_exported_with_our_reading_of_them() {
    for protocol in ["arcus", "rtype", "rcon", "matchmaking", "arma3", "source-rcon", "battleye"] {
        let vectors: Vec<Value> =
            serde_json::from_str(&Sandbox::new().run(&format!("vectors {protocol}")).output).unwrap();
        assert!(vectors.len() >= 10, "{protocol}");
        for vector in &vectors {
            assert!(
                if vector["invalid"].is_null() {
                    vector["decoded"].is_object()
                } else {
                    vector["findings"] != json!([])
                },
                "{vector}"
            );
        }
        if ["rcon", "arma3", "matchmaking"].contains(&protocol) {
            assert!(
                vectors.iter().all(|vector| vector["invalid"].is_null() == (vector["findings"] == json!([]))),
                "{vectors:#?}"
            );
        }
    }
    Sandbox::new().run("vectors arma3").shows(0, &[r#""map": "Altis""#, r#""duration": 61.5"#]);
}

#[cfg(unix)]
#[test]
fn a_report_replaces_its_file_whole_and_through_a_link() {
    use std::os::unix::fs::{MetadataExt, symlink};
    let sandbox = Sandbox::new();
    symlink("real.json", sandbox.write("real.json", "old").path("link.json")).unwrap();
    let before = std::fs::File::open(sandbox.path("real.json")).unwrap();
    sandbox.run("run arcus/server --mock --report json=link.json").shows(0, &[]);
    assert_ne!(before.metadata().unwrap().ino(), sandbox.path("real.json").metadata().unwrap().ino());
    assert!(sandbox.path("link.json").is_symlink() && sandbox.json("real.json")["format"] == 1);
}

#[test]
fn shards_of_different_runs_do_not_merge() {
    let sandbox = Sandbox::new();
    sandbox.run("run arcus/server --mock --shard 1/2 --report json=1.json").shows(0, &[]);
    for options in ["--filter 'login/*'", "--strict"] {
        sandbox
            .run(&format!("run arcus/server --mock --shard 2/2 {options} --report json=2.json"))
            .shows(0, &[]);
        sandbox.run("report 1.json 2.json --check").shows(2, &["do not merge"]);
    }
}

#[test]
fn filtered_runs_that_complete_each_other_merge_to_a_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("arcus", "[{do: login}]") + "  - {id: other, steps: [{do: login}]}");
    for id in ["only", "other"] {
        sandbox.run(&format!("run s.yaml --mock --filter {id} --report json={id}.json")).shows(0, &[]);
    }
    sandbox.run("report only.json other.json").shows(0, &["## Conformant"]);
}

#[test]
fn a_report_overwrites_no_input_and_no_other_report() {
    let sandbox = Sandbox::new();
    sandbox.write("known", "known:").run("run arcus/server --mock --report json=r.json").shows(0, &[]);
    for command in [
        "run arcus/server --mock --baseline known --report json=./known",
        "run arcus/server --mock --report json=netconform.yaml",
        "run arcus/server --mock --report json=a --report html=a",
        "report a=r.json --report html=r.json",
    ] {
        sandbox.run(command).shows(2, &["would overwrite"]);
    }
    assert_eq!((sandbox.read("known").as_str(), &sandbox.json("r.json")["format"]), ("known:", &json!(1)));
}

#[test]
fn a_password_is_hidden_when_form_encoded_or_in_json_inside_json() {
    let sandbox = Sandbox::new();
    let body = r#"{form: open+the+gate+42, nested: '{"password": "NestedEEE555"}'}"#;
    sandbox.write("r.yaml", format!("rules: [{{received: {{}}, reply: {{json: {body}}}}}]"));
    let (_mock, address) = sandbox.mock("http --rules r.yaml");
    sandbox.write("s.yaml", one_case("http", "[{send: {path: /}}, {expect: {text: a}}]"));
    let ran = sandbox
        .run(&format!("run s.yaml --target {address} --set 'password=open the gate 42' --report json=-"));
    assert!(
        !ran.shows(1, &["nested"]).output.contains("the+gate") && !ran.output.contains("EEE555"),
        "{}",
        ran.output
    );
}
