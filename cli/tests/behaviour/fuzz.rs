//! `fuzz` finds what is wrong with a broken mock, writes it down, and finds nothing in a sound one.

use std::net::UdpSocket;
use std::path::Path;
use std::sync::Arc;

use netconform::BuiltInMocks;
use netconform::harness::{
    self, Fuzzed, Fuzzing, Mocks, Options, Outcome, Plan, Selection, Subject, Verdict,
};
use netconform::protocols::Overrides;

use crate::support::{Sandbox, Variant, example, one_case, simulate};

const PASSWORD: &str = "Hunter2-very-secret";

fn plan(source: &str, profile: &str) -> Plan {
    let environment = vec![("password".to_owned(), PASSWORD.to_owned())];
    let overrides = Overrides { for_mock: true, environment, ..Overrides::default() };
    let selection = Selection {
        sources: vec![source.into()],
        profile: Some(profile.into()),
        overrides,
        ..Selection::default()
    };
    Plan::load(&selection).unwrap_or_else(|error| panic!("{error}"))
}

fn mock(rules: &str) -> Arc<dyn Mocks> {
    Arc::new(Variant(netconform::syntax::parse("rules", &format!("rules: {rules}")).unwrap()))
}

fn fuzz(plan: &Plan, rules: &str, inputs: u64, out: &Path) -> Fuzzed {
    let options = Options::new(Subject::Mock(mock(rules)), Arc::new(BuiltInMocks));
    let fuzzing = Fuzzing { seed: 1, duration: None, inputs: Some(inputs), out: out.into() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(harness::fuzz(plan, &options, &fuzzing, &mut |_| {}, std::future::pending())).unwrap()
}

/// The files that a mock with `rules` gives rise to, each of which fails on that mock and passes on a sound one.
#[track_caller]
fn findings(source: &str, profile: &str, rules: &str, inputs: u64) -> Vec<String> {
    let sandbox = Sandbox::new();
    let fuzzed = fuzz(&plan(source, profile), rules, inputs, &sandbox.path("out"));
    assert_eq!(fuzzed.verdict(), Verdict::Failed);
    let replay = |file: &std::path::PathBuf| {
        let text = std::fs::read_to_string(file).unwrap();
        if text.contains("${masked_1}") {
            sandbox.run(&format!("run {} --mock", file.display())).shows(2, &["masked_1"]);
            std::fs::write(file, format!("vars: {{masked_1: s3cr3t-value}}\n{text}")).unwrap();
        }
        let plan = plan(file.to_str().unwrap(), profile);
        let outcomes =
            |rules| simulate(&plan, mock(rules)).iter().map(|case| case.outcome).collect::<Vec<_>>();
        assert_eq!(
            (outcomes(rules), outcomes("[]")),
            (vec![Outcome::Failed], vec![Outcome::Passed]),
            "{text}"
        );
        assert!(!text.contains(&PASSWORD[..7]) && !text.contains(&hex::encode(&PASSWORD[..7])), "{text}");
        text
    };
    fuzzed.files.iter().map(replay).collect()
}

#[test]
fn a_crash_is_shrunk_to_its_shortest_message_and_written_once() {
    let rules = "[{received: {type: command, body: {$len: {$gt: 100}}}, then: crash}]";
    let found = findings("source-rcon/server", "generic", rules, 150);
    let [only] = &found[..] else { panic!("{found:#?}") };
    assert_eq!(only.matches("send:").count(), 1, "{only}");
    // With `status` and a space, 101 characters.
    assert!(only.contains("times: 94}") || only.contains("times: 47}"), "{only}");
}

#[test]
fn a_fault_behind_the_login_is_reached_and_the_password_stays_a_setting() {
    let rules = "[{sending: {type: unknown_opcode}, then: hang}]";
    let found = findings("arcus/server", "documented", rules, 230);
    assert!(
        found.iter().all(|text| text.contains("id: hang-") && text.contains(r#"password: "${password}""#)),
        "{found:#?}"
    );
}

#[test]
fn a_reply_that_breaks_its_schema_is_one_finding_however_it_comes_about() {
    let rules = "[{sending: {type: info_response}, patch: {payload: {players: many}}}]";
    let found = findings("arcus/server", "documented", rules, 60);
    assert!(matches!(&found[..], [only] if only.contains("id: bad-reply-")), "{found:#?}");
}

#[test]
fn a_5xx_is_found_from_a_users_file_whose_credentials_are_not_copied() {
    let sandbox = Sandbox::new();
    let steps = "[{do: login}, {send: {method: POST, path: /api/v1/queue/cancel, headers: {x-api-key: s3cr3t-value}}}, \
                 {expect: {}}, {do: join}]";
    let file = sandbox.write("s.yaml", one_case("matchmaking", steps)).path("s.yaml");
    let rules = "[{received: {headers: {x-api-key: {$type: string}}, query: {$len: {$gt: 0}}}, reply: {status: 500}}]";
    let found = findings(file.to_str().unwrap(), "documented", rules, 300);
    assert!(found.iter().all(|text| text.contains("id: status-500-")
        && text.contains("${masked_1}")
        && !text.contains("s3cr3t")));
}

#[test]
fn a_fault_on_a_port_that_the_subject_names_is_reached() {
    let rules = "[{via: udp, received: {action: UP, body: {$not: {$regex: '^p[0-9]'}}}, then: crash}]";
    let found = findings("rtype/server", "upstream", rules, 150);
    assert!(found.iter().all(|text| text.contains(r#"port: "${port}""#)), "{found:#?}");
}

#[test]
fn a_client_is_fuzzed_too() {
    let found = findings("arcus/client", "v2", "[{received: {payload: {$type: integer}}, then: crash}]", 100);
    assert!(found.iter().all(|text| text.contains("tests: client")));
}

#[test]
fn a_console_gets_nothing_but_arguments_to_its_harmless_command() {
    let other = |command: &str| format!("{{$not: {{$regex: '^({command}( [^;&|\\n\\r\\x00]*)?)?$'}}}}");
    for (suite, profile, rules) in [
        (
            "source-rcon/server",
            "generic",
            format!("{{received: {{type: command, body: {}}}, then: crash}}", other("status")),
        ),
        (
            "battleye/server",
            "arma",
            format!("{{received: {{type: command, text: {}}}, then: crash}}", other("players")),
        ),
        (
            "rcon/server",
            "documented",
            format!(
                "{{received: {{type: cmd, text: {}}}, then: crash}}, {{via: http, received: {{command: {{$not: status}}}}, then: crash}}",
                other("status")
            ),
        ),
    ] {
        // A greeting to every client so far would only cost time.
        let quiet = if profile == "arma" { "\nmock: {greeting: none}" } else { "" };
        let fuzzed =
            fuzz(&plan(suite, profile), &format!("[{rules}]{quiet}"), 300, &Sandbox::new().path("out"));
        assert_eq!((fuzzed.verdict(), fuzzed.inputs), (Verdict::Passed, 300), "{suite}");
    }
}

#[test]
fn the_mocks_bear_it() {
    for (suite, profile) in [
        ("arcus/server", "v2"),
        ("source-rcon/server", "srcds"),
        ("arma3/master", "arma3"),
        ("rtype/client", "documented"),
    ] {
        let sandbox = Sandbox::new();
        let fuzzed = fuzz(&plan(suite, profile), "[]", 250, &sandbox.path("out"));
        assert_eq!((fuzzed.verdict(), fuzzed.notes), (Verdict::Passed, Vec::new()), "{suite}");
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn a_subject_may_obey_a_flawed_request_to_stop() {
    let sandbox = Sandbox::new();
    let stop = "{send: {type: soft_stop, payload: {timeout: 0}}}";
    let scenario = one_case("arcus", "[{do: login}]")
        + &format!("  - {{id: stop, stops: true, steps: [{{do: login}}, {stop}]}}");
    let file = sandbox.write("s.yaml", scenario).path("s.yaml");
    let obeys = "[{received: {type: soft_stop}, patch: {payload: {timeout: 0}}}]\nmock: {players: 0}";
    assert_eq!(
        fuzz(&plan(file.to_str().unwrap(), "documented"), obeys, 80, &sandbox.path("out")).verdict(),
        Verdict::Passed
    );
}

#[test]
fn the_mock_r_type_client_joins_no_port_that_cannot_be() {
    let steps = "[{call: {op: join}}, {expect: {type: connect}}, {send: {type: ok}}, {expect: {type: list_request}}, \
                 {send: {type: listing, instances: [{instanceName: a, instanceId: 65535, nbPlayers: 1, maxPlayers: 4}]}}, \
                 {result: {ok: false}}]";
    let scenario = one_case("rtype", steps).replace("tests: server", "tests: client");
    assert_eq!(crate::support::judge(&scenario, "[]").outcome, Outcome::Passed);
}

#[test]
fn the_same_seed_sends_the_same_data() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("udp", r#"[{send: {text: "hello ${unique}"}}]"#));
    let sent = |seed: u32| {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        let ran =
            sandbox.run(&format!("fuzz s.yaml --target {address} --disruptive --seed {seed} --inputs 5"));
        assert!(ran.shows(0, &["from 5 inputs"]).output.starts_with(&format!("seed {seed}\n")));
        socket.set_nonblocking(true).unwrap();
        let mut buffer = [0; 1024];
        std::iter::from_fn(|| socket.recv(&mut buffer).ok().map(|length| buffer[..length].to_vec()))
            .collect::<Vec<_>>()
    };
    let first = sent(5);
    assert!(first.len() >= 5);
    assert_eq!(first, sent(5));
    assert_ne!(first, sent(6));
}

#[test]
fn a_finding_is_not_written_twice_nor_over_another_file() {
    let sandbox = Sandbox::new();
    let (plan, out) = (plan("arcus/server", "documented"), sandbox.path("out"));
    let files = || fuzz(&plan, "[{sending: {type: info_response}, patch: {payload: null}}]", 30, &out).files;
    let written = files();
    assert_eq!(files(), written);
    std::fs::write(&written[0], "# mine\ncases: []").unwrap();
    assert_ne!(files()[0], written[0]);
    assert_eq!(std::fs::read_to_string(&written[0]).unwrap(), "# mine\ncases: []");
}

#[test]
fn a_target_that_dies_leaves_a_finding_though_its_protocol_has_no_probe() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "rules.yaml",
        "rules: [{received: {text: \"hi\\n\"}, reply: {text: \"ho\\n\"}}, {received: {}, then: crash}]",
    );
    sandbox.write(
        "s.yaml",
        one_case("tcp", r#"[{send: {text: "hi\n"}}, {expect: {text: "ho\n"}, within: 30s}]"#),
    );
    let (_mock, address) = sandbox.mock("tcp --rules rules.yaml");
    sandbox
        .run(&format!("fuzz s.yaml --target {address} --disruptive --seed 1 --inputs 40 --set timeout=1s"))
        .shows(1, &["FAIL crash-", "did not come back", "FAILED: 1 finding"]);
}

#[test]
fn a_target_is_not_given_cause_for_a_ban() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("source-rcon --profile srcds");
    let options =
        "--profile srcds --set command=status --set output=players --disruptive --seed 1 --inputs 25";
    sandbox
        .run(&format!("fuzz source-rcon/server --target {address} {options}"))
        .shows(0, &["could earn a ban are left out"]);
}

#[test]
fn the_manuals_example_finds_its_crash_and_the_rerun_command_shows_it() {
    let sandbox = Sandbox::new();
    sandbox.write("fragile.yaml", example("fuzzing.md", "yaml"));
    let command = example("fuzzing.md", "sh").replacen("netconform ", "", 1) + " --seed 1 --inputs 25";
    let ran = sandbox.run(&command);
    let output = &ran.shows(1, &["FAIL crash-", "wrote findings"]).output;
    let rerun = output.lines().find_map(|line| line.split_once("rerun: netconform ")).unwrap().1;
    sandbox.run(rerun).shows(1, &["the subject crashed"]);
}

#[test]
fn bad_usage_is_refused_before_anything_is_contacted() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    sandbox.run("fuzz arcus/server").shows(2, &["a subject is needed"]);
    sandbox.run("fuzz arcus/server --target 127.0.0.1:0").shows(2, &["--disruptive"]);
    sandbox.run("fuzz arcus --mock").shows(2, &["takes one suite"]);
    sandbox.run("fuzz arcus/server --mock --out file").shows(2, &["cannot write"]);
    sandbox.run("fuzz arcus/server --spawn ./no-such-game").shows(3, &["cannot start"]);
    sandbox.run("fuzz arcus/server --mock --for 0s").shows(4, &["INCOMPLETE"]);
}

#[test]
fn a_described_protocol_is_fuzzed_and_loaded() {
    let (sandbox, description) =
        (Sandbox::new(), crate::support::repository().join("examples/minecraft/minecraft.yaml"));
    let suite = format!("{}/server", description.display());
    let fragile = "[{received: {type: ping, payload: {$lt: -1000}}, then: crash}]";
    let found = fuzz(&plan(&suite, "described"), fragile, 1500, &sandbox.path("out"));
    let file = found.files[0].display().to_string();
    assert_eq!(simulate(&plan(&file, "described"), mock(fragile))[0].outcome, Outcome::Failed);
    sandbox.run(&format!("run '{file}' --mock")).shows(0, &["1 passed"]);
    sandbox
        .run(&format!("fuzz '{suite}' --mock --seed 1 --inputs 200"))
        .shows(0, &["0 findings from 200 inputs"]);
    sandbox.run(&format!("load '{suite}' --mock --filter 'ping/*' --runs 20")).shows(0, &["PASSED"]);
}

#[test]
fn a_state_of_a_users_file_that_is_never_reached_leaves_the_run_incomplete() {
    let sandbox = Sandbox::new();
    let steps = "[{do: login}, {send: {type: info_request}}, {expect: {type: info_response}}]";
    let file = sandbox.write("s.yaml", one_case("arcus", steps)).path("s.yaml");
    let verdict =
        |rules| fuzz(&plan(file.to_str().unwrap(), "documented"), rules, 60, &sandbox.path("out")).verdict();
    assert_eq!(verdict("[]"), Verdict::Passed);
    assert_eq!(verdict("[{received: {type: info_request}, drop: true}]"), Verdict::Incomplete);
}

#[test]
fn the_way_to_a_state_holds_no_other_command_and_no_wrong_password() {
    let kick = "{send: {type: command, id: 6, body: kick}}";
    let ask = "{send: {type: command, id: 5, body: status}}";
    let guess =
        "{send: {type: auth, id: 77, password: Wrong-Guess}}, {expect: {type: verdict}}, {connect: new}";
    for steps in [
        format!("{{do: login}}, {ask}, {{defer: [{kick}]}}, {{expect: {{}}}}, {ask}"),
        format!("{{do: login}}, {ask}, {{one_of: [[{{expect: {{}}}}, {kick}], {{expect: close}}]}}, {ask}"),
        format!("{guess}, {{do: login}}, {ask}"),
    ] {
        let sandbox = Sandbox::new();
        let file = sandbox.write("s.yaml", one_case("source-rcon", &format!("[{steps}]"))).path("s.yaml");
        let rules = "[{received: {type: command, body: kick}, then: crash}, \
                      {received: {type: auth, password: Wrong-Guess}, then: crash}]";
        let fuzzed = fuzz(&plan(file.to_str().unwrap(), "generic"), rules, 30, &sandbox.path("out"));
        assert_eq!((fuzzed.findings, fuzzed.inputs), (0, 30), "{steps}");
    }
}

#[test]
fn a_finding_with_deferred_steps_passes_on_a_sound_subject() {
    let sandbox = Sandbox::new();
    let info = "{send: {type: info_request}}, {expect: {type: info_response}}";
    let steps = format!("[{{do: login}}, {{defer: [{info}]}}, {info}]");
    sandbox.write("s.yaml", one_case("arcus", &steps));
    sandbox.write("rules.yaml", "rules: [{received: {payload: {$type: integer}}, then: crash}]");
    let (_mock, address) = sandbox.mock("arcus --rules rules.yaml");
    sandbox
        .run(&format!("fuzz s.yaml --target {address} --disruptive --seed 1 --inputs 200 --wait 1s"))
        .shows(1, &["did not come back"]);
    sandbox.run("run findings --mock").shows(0, &["1 passed"]);
}
