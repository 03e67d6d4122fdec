//! What rules do to a stream, seen by a plain socket.

use std::io::{Read, Write};
use std::net::Shutdown;

use netconform::MockServer;

use crate::peer::{connect, http};
use crate::support::{fails, passes};

/// All that a plain TCP mock answers to these lines, once they are followed by a FIN.
fn answer(rules: &str, seed: u64, lines: &str) -> Vec<u8> {
    let mock = MockServer::builder("tcp").rules(rules).seed(seed).start().unwrap();
    let (mut stream, mut heard) = (connect(mock.address()), Vec::new());
    stream.write_all(format!("{lines}end\n").as_bytes()).unwrap();
    stream.read_to_end(&mut heard).unwrap();
    heard
}

fn echoing(faults: &str, seed: u64) -> String {
    let rules = format!(
        "[{{event: write, {faults}}}, {{received: {{text: {{$regex: '^end'}}}}, then: close}},
          {{received: {{text: {{$capture: line}}}}, reply: {{text: '${{line}}'}}}}]"
    );
    String::from_utf8_lossy(&answer(&rules, seed, "0\n1\n2\n3\n4\n5\n6\n7\n")).replace('\n', "")
}

#[test]
fn faults_on_write_strike_the_replies_of_other_rules() {
    assert_eq!(echoing("reorder: true", 1), "10325476");
    assert_eq!(echoing("skip: 1, times: 2, duplicate: true", 1), "0112234567");
    assert_eq!(echoing("times: 1, corrupt: [0]", 1), "\u{fffd}1234567");
    for harmless in ["latency: 1ms, jitter: 9ms", "split: random, gap: 1ms", "join: 5ms"] {
        assert_eq!(echoing(harmless, 1), "01234567", "{harmless}");
    }
}

#[test]
fn chance_on_a_stream_follows_the_mocks_seed() {
    for faults in ["chance: 0.5, drop: true", "corrupt: 0.5", "lose: 0.5"] {
        assert_eq!(echoing(faults, 1), echoing(faults, 1), "{faults}");
        assert_ne!(echoing(faults, 1), echoing(faults, 2), "{faults}");
    }
}

#[test]
fn latency_does_not_add_up_as_delay_does() {
    let rules = |key| {
        format!(
            "[{{event: write, {key}: 1s}}, {{received: {{}}, reply: [{{text: \"a\\n\"}}, {{text: \"b\\n\"}}]}}]"
        )
    };
    let steps = r#"[{send: {text: "go\n"}}, {expect: silence, for: 900ms}, {expect: {text: "a\n"}}, {expect: {text: "b\n"}, within: 100ms}]"#;
    passes("tcp", &rules("latency"), steps);
    fails("tcp", &rules("delay"), steps, "did not arrive");
}

#[test]
fn joined_writes_arrive_in_one_read() {
    let rules = |faults| format!("[{faults}{{received: {{}}, reply: {{type: pong}}}}]");
    let pings = "{send: {type: ping}}, {wait: 10ms}, {send: {type: ping}}";
    let steps = format!(
        "[{{rules: [{{event: joined, drop: true}}]}}, {pings}, {{expect: {{type: pong}}}}, {{expect: {{type: pong}}}}]"
    );
    passes("rcon", &rules(""), &steps);
    fails("rcon", &rules("{event: write, join: 100ms}, "), &steps, "did not arrive");
}

#[test]
fn after_a_fin_the_mock_still_reads() {
    let mock = MockServer::builder("tcp").rules("{event: open, then: fin}").start().unwrap();
    let mut stream = connect(mock.address());
    assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    stream.write_all(b"late\n").and_then(|()| stream.shutdown(Shutdown::Write)).unwrap();
    mock.expect(serde_json::json!({"text": "late\n"})).unwrap();
}

#[test]
fn overall_counts_span_connections() {
    let statuses = |overall: bool| {
        let rules = format!("{{received: {{}}, times: 2, overall: {overall}, reply: {{status: 503}}}}");
        let mock = MockServer::builder("http").rules(&rules).start().unwrap();
        [(); 3].map(|()| http(mock.address(), "GET /", "", "").0)
    };
    assert_eq!([statuses(true), statuses(false)], [[503, 503, 404], [503; 3]]);
}

#[test]
fn among_many_rules_the_first_that_matches_is_used() {
    let stub = |pattern: &str, status: u16| format!("{{received: {pattern}, reply: {{status: {status}}}}}");
    let mut rules: Vec<_> = (0..20).map(|n| stub(&format!("{{method: GET, path: /{n}}}"), 200 + n)).collect();
    rules.insert(5, stub("{path: {$regex: '^/[27]$'}}", 401));
    rules.insert(9, stub("{query: {page: {$absent: false}}}", 402));
    rules.push(stub("{headers: {X-Mode: slow}}", 403));
    let mock = MockServer::builder("http").rules(&format!("[{}]", rules.join(", "))).start().unwrap();
    let status = |request| http(mock.address(), request, "", "").0;
    assert_eq!(
        ["GET /2", "GET /7", "GET /6?page=1", "GET /9?page=1", "GET /19", "PUT /19"].map(status),
        [202, 401, 206, 402, 219, 404]
    );
    assert_eq!(http(mock.address(), "PUT /19", "x-mode: slow\r\n", "").0, 403);
}

#[test]
fn each_preset_loads_where_it_has_an_effect() {
    let loads = |protocol, preset| {
        MockServer::builder(protocol).preset(preset).start().map(drop).map_err(|error| error.to_string())
    };
    for preset in ["slow", "lossy", "fragmented", "drip", "joined", "corrupt", "flaky"] {
        assert_eq!(loads("rtype", preset), Ok(()));
    }
    assert!(loads("arma3", "drip").unwrap_err().contains("needs a stream"));
    assert!(loads("arma3", "lossey").unwrap_err().contains("did you mean `lossy`"));
}
