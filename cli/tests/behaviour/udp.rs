//! Datagrams: what is lost, late or doubled, and what a silent port means.

use std::net::UdpSocket;
use std::sync::Arc;

use netconform::harness::{Outcome, Plan, Selection};
use netconform::syntax;

use crate::support::{Sandbox, Variant, fails, judge, one_case, passes, simulate};

const PING: &str = "[{send: {text: ping}, retry: true}, {expect: {text: pong}}]";
const PONG: &str = "{received: {text: ping}, reply: {text: pong}}";

/// The digits of a burst of ten that arrive in order, found by asking for each in turn.
fn arrivals(effects: &str) -> String {
    let burst: Vec<_> = (0..10).map(|digit| format!("{{text: '{digit}'}}")).collect();
    let rules = format!("[{{received: {{text: go}}, reply: [{}], {effects}}}]", burst.join(", "));
    let nth = |earlier: usize| {
        let steps = "{expect: {}, strict: true}, ".repeat(earlier);
        let steps = format!("[{{send: {{text: go}}}}, {steps}{{expect: {{text: x}}, strict: true}}]");
        let result = judge(&one_case("udp", &steps), &rules);
        result.violations.last()?.actual.as_ref()?.chars().find(char::is_ascii_digit)
    };
    (0..).map_while(nth).collect()
}

#[test]
fn a_lost_request_is_sent_again_and_the_result_says_so() {
    let losing = |count: u32| format!("[{{received: {{}}, times: {count}, lose: true}}, {PONG}]");
    let result = judge(&one_case("udp", PING), &losing(2));
    assert_eq!(result.outcome, Outcome::Passed);
    assert!(result.notes[0].contains("sent 3 times"), "{:?}", result.notes);
    assert!(judge(&one_case("udp", PING), &format!("[{PONG}]")).notes.is_empty());
    fails("udp", &losing(3), PING, "did not arrive");
    fails("udp", &losing(1), &PING.replace("true", "false"), "did not arrive");
}

#[test]
fn a_case_is_run_again_for_silence_but_not_for_a_wrong_reply() {
    let scenario = one_case("udp\nretry: true", &PING.replace("true", "false"));
    let result = judge(&scenario, &format!("[{{received: {{}}, connection: 1, drop: true}}, {PONG}]"));
    assert_eq!(result.outcome, Outcome::Passed);
    assert!(result.notes[0].contains("run again"), "{:?}", result.notes);
    let wrong_once = format!("[{{received: {{}}, connection: 1, reply: {{text: bang}}}}, {PONG}]");
    assert_eq!(judge(&scenario, &wrong_once).outcome, Outcome::Failed);
}

#[test]
fn a_doubled_reply_is_passed_over_and_another_is_left_over() {
    passes("udp", "[{received: {}, reply: {text: pong}, duplicate: true}]", PING);
    fails("udp", "[{received: {}, reply: [{text: pong}, {text: more}]}]", PING, "left over");
}

#[test]
fn chance_follows_its_seed() {
    assert_eq!(arrivals("lose: 0"), "0123456789");
    assert_eq!(arrivals("duplicate: true"), "00112233445566778899");
    assert_eq!(arrivals("reorder: true"), "1032547698");
    for effect in ["lose: 0.5", "duplicate: 0.5", "reorder: 0.5", "jitter: 1s"] {
        let seeded = |seed: u32| arrivals(&format!("{effect}, seed: {seed}"));
        assert_eq!(seeded(1), seeded(1), "{effect}");
        assert_ne!(seeded(1), seeded(2), "{effect}");
    }
}

#[test]
fn a_delayed_datagram_holds_up_no_other() {
    let rules =
        "[{received: {text: a}, reply: {text: slow}, delay: 1s}, {received: {text: b}, reply: {text: fast}}]";
    passes(
        "udp",
        rules,
        "[{send: {text: a}}, {send: {text: b}}, {expect: {text: fast}}, {expect: {text: slow}}]",
    );
}

#[test]
fn a_mock_on_an_open_address_does_not_amplify() {
    let sandbox = Sandbox::new();
    let steps = "[{do: ask, times: 10}]\ngroups: {ask: [{send: {text: a}}, {expect: {length: 20000}}]}";
    let sources = vec![sandbox.write("s.yaml", one_case("udp", steps)).path("s.yaml").display().to_string()];
    let plan = Plan::load(&Selection { sources, ..Selection::default() }).unwrap();
    let outcome = |host: &str| {
        let rules = "[{received: {}, reply: {text: {$repeat: x, times: 20000}}}]";
        let variant = syntax::parse("mock", &format!("listen: {host}\nrules: {rules}")).unwrap();
        simulate(&plan, Arc::new(Variant(variant)))[0].outcome
    };
    assert_eq!(outcome("127.0.0.1"), Outcome::Passed);
    assert_eq!(outcome("192.0.2.1"), Outcome::Failed);
}

#[test]
fn a_spawned_server_is_awaited_and_a_retry_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("udp", PING));
    sandbox.write("r.yaml", format!("rules: [{{received: {{}}, times: 1, drop: true}}, {PONG}]"));
    let mock = "netconform mock udp --listen {host}:{port} --rules r.yaml";
    sandbox
        .run(&format!("run s.yaml --spawn '{mock}' --set timeout=1s --report json=r.json"))
        .shows(0, &["1 passed", "the request was sent"]);
    assert_eq!(sandbox.json("r.json")["cases"][0]["notes"].as_array().unwrap().len(), 1);
}

#[test]
fn a_closed_port_is_told_from_a_silent_one() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("udp", PING));
    let [silent, closed] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    // A connected socket takes nothing from others, and keeps its port from other tests.
    closed.connect(silent.local_addr().unwrap()).unwrap();
    // With no probe, silence is the steps' to judge.
    for (what, status, silence) in
        [("s.yaml", 1, "did not arrive"), ("arma3/server", 3, "no datagram came back")]
    {
        let run = |socket: &UdpSocket| {
            sandbox.run(&format!("run {what} --set timeout=50ms --target {}", socket.local_addr().unwrap()))
        };
        run(&closed).shows(3, &["nothing listens on UDP"]);
        run(&silent).shows(status, &[silence]);
    }
}

#[test]
fn what_only_a_stream_has_is_a_load_error() {
    for (step, problem) in [
        ("{send: {text: a}, split: 1}", "cannot be split"),
        ("{expect: close}", "cannot be seen on UDP"),
        ("{close: reset}", "no such close"),
        ("{connect: new, port: 4000}", "it is a capture"),
        ("{rules: [{received: {}, lose: 2}]}", "a chance from 0 to 1"),
    ] {
        Sandbox::new()
            .write("s.yaml", one_case("udp", &format!("[{step}]")))
            .run("check s.yaml")
            .shows(2, &[problem]);
    }
}
