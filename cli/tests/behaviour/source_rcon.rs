//! Source RCON on real sockets: bans, the games' quirks, and clients that misbehave.

use crate::support::{Sandbox, fails, one_case, passes};

const COMMAND: &str = "--set command=status --set output=players --set settle=50ms";

/// Runs steps against a profile's mock, which has its own process.
#[track_caller]
fn mock_does(profile: &str, options: &str, steps: &str) {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock(&format!("source-rcon --profile {profile} {options}"));
    let run = format!("run s.yaml --profile {profile} --target {address} --disruptive");
    sandbox.write("s.yaml", one_case("source-rcon", steps)).run(&run).shows(0, &["1 passed"]);
}

fn refusals(sandbox: &Sandbox) -> usize {
    // The log is in order, so this line is after all that the run caused.
    sandbox.await_text("mock.log", "last_of_all").matches(r#""type":"verdict","size":10,"id":-1"#).count()
}

fn end_log(sandbox: &Sandbox, address: &str) {
    let steps = "[{do: login}, {send: {type: command, body: last_of_all}}, {expect: {}}]";
    sandbox
        .write("end.yaml", one_case("source-rcon", steps))
        .run(&format!("run end.yaml --target {address}"));
}

#[test]
fn a_target_gets_one_wrong_password_last_and_only_when_disruptive() {
    for (options, sent) in [("", 0), ("--disruptive", 1), ("--disruptive --set max_strikes=3", 3)] {
        let sandbox = Sandbox::new();
        let (_mock, address) = sandbox.mock("source-rcon --set before_login=close");
        let ran = sandbox.run(&format!("run source-rcon/server --target {address} {COMMAND} {options}"));
        let last =
            ran.shows(4, &[" 0 failed"]).output.lines().rfind(|line| line.starts_with("pass")).unwrap();
        assert_eq!(last.contains("/refused/"), sent > 0, "{last}");
        end_log(&sandbox, &address);
        assert_eq!(refusals(&sandbox), sent, "{options}");
    }
}

#[test]
fn a_password_that_is_wrong_by_mistake_is_sent_once() {
    for refusal in ["stay", "silence", "hang_up"] {
        let sandbox = Sandbox::new();
        let (_mock, address) = sandbox.mock(&format!("source-rcon --set refusal={refusal}"));
        let options = "--set password=mistyped --set timeout=100ms --wait 3s --disruptive";
        sandbox
            .run(&format!("run source-rcon/server --target {address} {options}"))
            .shows(1, &["check `--set password`"]);
        end_log(&sandbox, &address);
        assert_eq!(
            sandbox.await_text("mock.log", "last_of_all").matches(r#""type":"auth","size":18"#).count(),
            1
        );
    }
}

#[test]
fn a_spawned_server_that_bans_is_restarted_in_time() {
    let mock = "netconform mock source-rcon --profile srcds --quiet --listen {host}:{port}";
    let run = format!(
        "run source-rcon/server --profile srcds --spawn '{mock}' {COMMAND} --filter 'refused/*' --strict"
    );
    Sandbox::new().run(&format!("{run} --set max_strikes=5")).shows(0, &["14 passed"]);
}

#[test]
fn srcds_bans_at_the_sixth_failure_even_for_the_right_password() {
    let steps = r#"
      - {for_each: [{guesser: 5}], steps: [{send: {type: auth, password: wrong}}, {expect: {type: verdict, id: -1}}]}
      - do: login
      - send: {type: auth, password: wrong}
      - expect: close
      - {expect: close, as: admin2}
    strikes: 1"#;
    mock_does("srcds", "", steps);
}

#[test]
fn each_games_mock_has_its_quirks() {
    let echo = r#"{send: {type: command, id: 7, body: "echo Grüße"}}"#;
    let long = "--set long_command=long --set long_output=".to_owned() + &"é".repeat(5000);
    let ask_long = "{send: {type: command, body: long}}";
    for (profile, options, steps) in [
        ("minecraft", "", "{send: [{type: command}, {type: command}]}, {expect: close}".to_owned()),
        ("minecraft", "", "{send: {code: 100}}, {expect: {body: Unknown request 64}}".to_owned()),
        ("minecraft", &long, format!("{ask_long}, {{expect: {{size: 8202}}}}, {{expect: {{size: 1818}}}}")),
        (
            "factorio",
            &long,
            format!("{{send: {{type: command}}}}, {ask_long}, {{expect: {{size: 10010}}, strict: true}}"),
        ),
        ("srcds", "", "{send: {type: command, body: {$repeat: a, times: 1015}}}, {expect: close}".to_owned()),
        ("ark", "", format!("{echo}, {{expect: {{body: 'Gr??e'}}}}")),
        ("ark", "--set chatter_interval=20ms", "{expect: {type: keep_alive}}".to_owned()),
        ("squad", "", "{do: login, as: second}, {expect: close}".to_owned()),
        ("palworld", "", "{send: {type: command, id: 7, body: status}}, {expect: {id: 0}}".to_owned()),
    ] {
        mock_does(profile, options, &format!("[{{do: login}}, {steps}]"));
    }
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("source-rcon", &format!("[{{do: login}}, {echo}, {{expect: {{}}}}]")));
    sandbox
        .run("run s.yaml --mock --profile palworld")
        .shows(1, &["`size` is 17, and only 15 bytes follow it"]);
}

#[test]
fn join_gathers_the_parts_that_match_and_no_others() {
    let parts = "[{received: {type: command}, reply: [{type: response, id: 2, body_hex: 61c3}, {type: response, id: 3, body: x}, {type: response, id: 2, body_hex: a962}]}]";
    let steps =
        |rest| format!("[{{send: {{type: command}}}}, {{expect: {{id: 2, body: {rest}, join: body}}]");
    passes("source-rcon", parts, &steps("aéb}"));
    fails("source-rcon", parts, &steps("aéb}, strict: true"), "not the one expected");
    fails("source-rcon", parts, &steps("aébx}"), "within 5s");
}

/// Runs the client cases of a filter on a shell script.
fn script(text: &str, filter: &str) -> crate::support::Ran {
    let options = "--set timeout=300ms --profile minecraft";
    Sandbox::new()
        .write("a.sh", text)
        .run(&format!("run source-rcon/client --spawn 'sh a.sh' {options} {filter}"))
}

const CLIENT: &str = "netconform mock source-rcon --profile minecraft --quiet --role client --target $NETCONFORM_HOST:$NETCONFORM_PORT";

#[cfg(unix)]
#[test]
fn a_client_that_hangs_spins_or_dies_costs_one_case() {
    for (fate, report) in [("then: hang", "no result"), ("then: crash", "crashed")] {
        let rules = format!(
            "echo 'rules: [{{received: {{body: \"name:  Alex\\\\n\\\\nping:\\\\t12\\\\r\\\\nend\"}}, {fate}}}]' > r.yaml"
        );
        script(
            &format!("{rules}; exec {CLIENT} --rules r.yaml"),
            "--filter reply/lines --filter 'reply/one*e' --filter 'reply/one*l' --set timeout=2s",
        )
        .shows(1, &["2 passed, 1 failed", report]);
    }
    let spin = format!(
        "echo >> starts; [ $(wc -l < starts) = 2 ] && trap '' TERM && while :; do :; done; exec {CLIENT}"
    );
    script(&spin, "--filter 'reply/one*' --wait 2s").shows(1, &["2 passed, 1 failed"]);
}

#[cfg(unix)]
#[test]
fn an_adapter_that_prints_something_else_is_named_as_the_cause() {
    script(&format!("echo Connecting to the server; exec {CLIENT}"), "")
        .shows(2, &["the adapter, not the client, is at fault", "Connecting to the server"]);
}

#[test]
fn someone_who_runs_rcon_is_pointed_to_the_right_protocol() {
    for (protocol, status) in [("source-rcon", 1), ("battleye", 3)] {
        let sandbox = Sandbox::new();
        let (_mock, address) = sandbox.mock(protocol);
        let (speaks, suite) = (format!("the subject speaks {protocol}"), format!("run `{protocol}/server`"));
        sandbox.run(&format!("run rcon/server --target {address}")).shows(status, &[&suite]);
        sandbox
            .run(&format!("run rcon/server --target {address} --set password=other"))
            .shows(status, &[&speaks, &suite]);
        let client = format!("netconform mock {protocol} --role client --target {{host}}:{{port}}");
        sandbox
            .run(&format!("run rcon/client --spawn '{client}' --set timeout=500ms --wait 2s"))
            .shows(1, &[&speaks, &format!("run `{protocol}/client`")]);
    }
}

#[test]
fn waiting_for_an_rcon_server_does_not_earn_a_ban_from_srcds() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("source-rcon --profile srcds");
    sandbox.run(&format!("run rcon/server --target {address} --wait 20s")).shows(1, &["speaks source-rcon"]);
    end_log(&sandbox, &address);
    assert_eq!(sandbox.await_text("mock.log", "last_of_all").matches("the bytes are no packet").count(), 1);
}
