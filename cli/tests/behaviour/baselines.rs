//! Baselines, and `--repeat`.

use crate::support::{Ran, Sandbox};

const PLAYERS_AS_TEXT: &str = "{sending: {type: info_response}, patch: {payload: {players: '3'}}}";
const ENTRY: &str = "  arcus/server/documented/info/response:\n    outcome: failed\n    breaks: [ARCUS-9]\n";

fn run(sandbox: &Sandbox, rules: &str, options: &str) -> Ran {
    let mock = "netconform mock arcus --quiet --rules r.yaml --listen {host}:{port}";
    let run = format!("run --spawn '{mock}' --baseline b.yaml --set timeout=1s {options}");
    sandbox.write("r.yaml", format!("rules: [{rules}]")).run(&run)
}

fn one_case(sandbox: &Sandbox, rules: &str, options: &str) -> Ran {
    run(sandbox, rules, &format!("arcus/server --filter info/response {options}"))
}

#[test]
fn a_known_failure_passes_the_run_and_never_the_verdict() {
    let sandbox = Sandbox::new();
    one_case(&sandbox, PLAYERS_AS_TEXT, "").shows(2, &["there is no baseline b.yaml"]);
    one_case(&sandbox, PLAYERS_AS_TEXT, "--update-baseline").shows(0, &[]);
    assert!(sandbox.read("b.yaml").ends_with(ENTRY));
    sandbox.write(
        "b.yaml",
        format!("\u{feff}{}    reason: The vendor knows\n", sandbox.read("b.yaml")).replace('\n', "\r\n"),
    );
    one_case(&sandbox, PLAYERS_AS_TEXT, "--report json=r.json --report junit=r.xml --report github=r.txt")
        .shows(
            0,
            &[
                "known arcus/server/documented/info/response  The vendor knows",
                "AS IN THE BASELINE: 0 passed, 1 failed",
            ],
        );
    assert_eq!(sandbox.json("r.json")["conformance"], "not conformant");
    assert!(sandbox.read("r.xml").contains("<skipped message=\"a known failure. The vendor knows\""));
    assert_eq!(sandbox.read("r.txt"), "");
    sandbox.run("report r.json --check").shows(0, &["## Not conformant"]);
}

#[test]
fn each_surprise_fails_the_run() {
    let sandbox = Sandbox::new();
    let with = |entries: &str| sandbox.write("b.yaml", format!("known:\n{entries}"));
    one_case(with(""), PLAYERS_AS_TEXT, "").shows(1, &["new failure: arcus/server/documented/info/response"]);
    one_case(with(ENTRY), "", "").shows(1, &["unexpected pass: arcus/server/documented/info/response"]);
    one_case(with(&ENTRY.replace("response", "gone")), "", "")
        .shows(1, &["matches no case: arcus/server/documented/info/gone"]);
    one_case(with(&ENTRY.replace("documented", "v2")), "", "").shows(1, &["matches no case"]);
    // The same case, failing in another way.
    one_case(with(&ENTRY.replace("-9", "-3")), PLAYERS_AS_TEXT, "").shows(1, &["new failure"]);
    one_case(with(&ENTRY.replace("failed", "skipped")), PLAYERS_AS_TEXT, "").shows(1, &["new failure"]);
    one_case(with(&ENTRY.replace("failed", "faild")), "", "")
        .shows(2, &["b.yaml:3:14", "did you mean `failed`"]);
}

#[test]
fn an_update_keeps_reasons_comments_and_the_cases_that_did_not_run() {
    let sandbox = Sandbox::new();
    let others = "  # Not before spring.\n  arcus/server/documented/login/extra-key:\n    outcome: failed\n    reason: \"a: b\"\n  arcus/server/v2/hello/in-time:\n    outcome: failed\n";
    let kept = format!("# Ours.\nformat: 1\nknown:\n{ENTRY}    reason: \"ticket 12\"\n{others}");
    sandbox.write("b.yaml", format!("{kept}  no-such-case: {{outcome: failed}}\n"));
    one_case(&sandbox, PLAYERS_AS_TEXT, "--update-baseline")
        .shows(0, &["no longer in the baseline: no-such-case"]);
    assert_eq!(sandbox.read("b.yaml"), kept);
    one_case(&sandbox, "", "--update-baseline").shows(0, &[]);
    assert_eq!(sandbox.read("b.yaml"), format!("# Ours.\nformat: 1\nknown:\n{others}"));
}

#[test]
fn the_entries_of_a_file_that_this_run_does_not_name_stand() {
    let sandbox = Sandbox::new();
    let failing = |id: &str| {
        crate::support::one_case("arcus", "[{do: login}, {check: {flags: 9}}]").replace("only", id)
    };
    sandbox.write("one.yaml", failing("one")).write("two.yaml", failing("two"));
    run(&sandbox, "", "one.yaml --update-baseline").shows(0, &[]);
    run(&sandbox, "", "two.yaml --update-baseline").shows(0, &[]);
    run(&sandbox, "", "one.yaml").shows(0, &["1 known"]);
    run(sandbox.write("one.yaml", failing("renamed")), "", "one.yaml two.yaml")
        .shows(1, &["matches no case: arcus/server/documented/one", "new failure: renamed"]);
}

#[test]
fn a_run_that_tested_nothing_neither_passes_nor_changes_the_baseline() {
    let sandbox = Sandbox::new();
    let text = "known: {arcus/server/documented/probe: {outcome: failed}, arcus/server/documented/info/response: {outcome: skipped}}";
    for options in ["", "--update-baseline"] {
        one_case(
            sandbox.write("b.yaml", text),
            "{received: {}, then: close}",
            &format!("{options} --wait 1s"),
        )
        .shows(1, &["new failure"]);
        assert_eq!(sandbox.read("b.yaml"), text);
    }
}

#[test]
fn an_accepted_skip_leaves_the_verdict_incomplete() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("arcus");
    let run = format!(
        "run arcus/server --target {address} --filter 'login/*' --filter ARCUS-3 --baseline b.yaml --set settle=50ms --report json=r.json"
    );
    sandbox.write("b.yaml", "known:").run(&run).shows(4, &[]);
    sandbox.run(&format!("{run} --update-baseline")).shows(0, &[]);
    sandbox.run(&run).shows(0, &["AS IN THE BASELINE"]);
    assert_eq!(sandbox.json("r.json")["verdict"], "incomplete");
    sandbox.run(&format!("{run} --disruptive")).shows(1, &["unexpected pass"]);
}

#[test]
fn repeat_names_the_case_that_varies_and_a_baseline_can_hold_it() {
    let sandbox = Sandbox::new();
    // The probes take the connections between the case's.
    let rule = PLAYERS_AS_TEXT.replace("{sending", "{connection: {$gt: 4}, sending");
    let (_mock, address) = sandbox.write("r.yaml", format!("rules: [{rule}]")).mock("arcus --rules r.yaml");
    let run = format!("run arcus/server --target {address} --filter info/response --baseline b.yaml");
    sandbox
        .run(&format!("{run} --repeat 4 --update-baseline"))
        .shows(0, &["varies arcus/server/documented/info/response: passed 1, failed 3"]);
    assert!(sandbox.read("b.yaml").contains("outcome: [failed, passed]"));
    sandbox.run(&run).shows(0, &["1 failed"]);
    one_case(&sandbox, "", "").shows(0, &["1 passed"]);
}

#[test]
fn a_known_failure_that_becomes_a_crash_is_new() {
    let sandbox = Sandbox::new();
    let (silent, dying) =
        ["drop: true", "then: crash"].map(|fate| format!("{{received: {{type: allocated}}, {fate}}}")).into();
    run(&sandbox, &silent, "arcus/server --filter command/allocated --update-baseline").shows(0, &[]);
    run(&sandbox, &dying, "arcus/server --filter command/allocated").shows(1, &["new failure"]);
    run(&sandbox, &dying, "arcus/server --filter command/allocated --update-baseline").shows(0, &[]);
    assert!(sandbox.read("b.yaml").contains("crashes: true"));
}

#[test]
fn an_update_keeps_a_reason_that_it_cannot_show_to_be_outdated() {
    let sandbox = Sandbox::new();
    sandbox.write("b.yaml", "known: {of-another-file: {outcome: failed, reason: mine}}");
    one_case(&sandbox, "", "--update-baseline").shows(1, &["matches no case: of-another-file"]);
    assert!(sandbox.read("b.yaml").contains("reason: \"mine\""));
}

#[test]
fn only_a_later_format_asks_for_a_newer_release() {
    for (format, cause) in [("2", "newer netconform"), ("'1'", "a whole number"), ("0", "1 or more")] {
        let sandbox = Sandbox::new();
        sandbox.write("b.yaml", format!("format: {format}\nknown:"));
        one_case(&sandbox, "", "").shows(2, &[cause]);
    }
}
