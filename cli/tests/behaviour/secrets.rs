//! A password reaches no output, and a subject's text stays text.

use crate::support::{Sandbox, one_case};

const PASSWORD: &str = "Tr0ub4dor\"&3é";

#[track_caller]
fn assert_hidden(text: &str) {
    let squeezed = text.to_lowercase().replace([' ', '\n'], "");
    for piece in ["tr0ub4", "ub4dor", &hex::encode("Tr0ub4"), &hex::encode("ub4dor")] {
        assert!(!squeezed.contains(piece), "`{piece}` is in:\n{text}");
    }
}

fn run_hidden(sandbox: &Sandbox, arguments: &str, status: i32) {
    let password = shell_words::quote(PASSWORD);
    let ran = sandbox
        .run(&format!("{arguments} --set password={password} --report json=r.json --report junit=r.xml"));
    assert_hidden(&ran.shows(status, &["**"]).output);
    ["r.json", "r.xml"]
        .into_iter()
        .filter(|_| status != 2)
        .for_each(|report| assert_hidden(&sandbox.read(report)));
}

#[test]
fn neither_the_password_nor_a_near_miss_shows_in_a_failure_or_a_mocks_log() {
    let sandbox = Sandbox::new();
    sandbox.write("r.yaml", "rules: [{received: {payload: {password: {$capture: p}}}, reply: {type: acknowledged, payload: {echo: '${p}'}}}]");
    run_hidden(
        &sandbox,
        "run arcus/server --filter ARCUS-3 --spawn 'netconform mock arcus --listen {host}:{port} --rules r.yaml'",
        1,
    );
}

#[test]
fn a_password_that_is_echoed_a_byte_at_a_time_is_hidden() {
    let sandbox = Sandbox::new();
    sandbox.write("r.yaml", "rules: [{event: open, reply: {text: 'no ${password}!'}, split: 1, gap: 1ms}]");
    sandbox.write(
        "s.yaml",
        one_case(
            "tcp",
            "[{expect: {length: 6}}, {expect: {length: 4}}, {expect: {length: 7}}, {expect: {text: x}}]",
        ),
    );
    run_hidden(
        &sandbox,
        "run s.yaml --spawn 'netconform mock tcp --quiet --listen {host}:{port} --rules r.yaml'",
        1,
    );
}

#[test]
fn a_password_that_is_written_in_a_scenario_is_hidden() {
    let sandbox = Sandbox::new();
    let steps =
        "[{send: {type: initialization, payload: {password: Tr0ub4dor}}}, {expect: {type: acknowledged}}]";
    assert_hidden(
        &sandbox
            .write("s.yaml", one_case("arcus", steps))
            .run("run s.yaml --mock")
            .shows(1, &["*****"])
            .output,
    );
    assert_hidden(
        &sandbox
            .write("s.yaml", one_case("arcus", &steps.replace("expect", "expct")))
            .run("check s.yaml")
            .shows(2, &["*****"])
            .output,
    );
}

#[cfg(unix)]
#[test]
fn a_subjects_output_holds_no_password_no_control_code_and_no_command() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "game.sh",
        "echo \"using $NETCONFORM_PASSWORD\"; printf '::error::\\033[2J]]></x>\\n'; exit 9",
    );
    run_hidden(&sandbox, "run arcus/server --spawn 'sh game.sh'", 3);
    let ran = sandbox.run("run arcus/server --spawn 'sh game.sh'");
    ran.shows(3, &[r"| ::error::\u{1b}[2J"]);
    assert!(sandbox.read("r.xml").contains("]]&gt;&lt;/x&gt;"));
}

#[test]
fn a_password_that_a_wrong_length_turns_into_a_header_is_hidden() {
    let sandbox = Sandbox::new();
    sandbox.write("r.yaml", "rules: [{sending: {type: initialization}, patch: {length: 13}}]");
    let as_number = u32::from_le_bytes(*b"Hx9w").to_string();
    let agent = "mock arcus --role client --rules r.yaml --set password=Zq7-Hx9w --target";
    sandbox.write(
        "s.yaml",
        one_case("arcus", "[{wait: 1s}, {expect: {}}, {expect: {}}]").replace("server", "client"),
    );
    let ran = sandbox
        .run(&format!("run s.yaml --set password=Zq7-Hx9w --spawn 'netconform {agent} {{host}}:{{port}}'"));
    assert!(!ran.shows(1, &["quotes a secret"]).output.contains(&as_number), "{}", ran.output);
    assert!(
        !sandbox
            .run("mock arcus password=Zq7-Hx9w")
            .shows(2, &["unexpected argument"])
            .output
            .contains("Hx9w")
    );
}
