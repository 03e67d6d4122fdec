//! `load` counts what happens, judges every message, and holds the figures against thresholds.

use std::sync::Arc;
use std::time::Duration;

use netconform::BuiltInMocks;
use netconform::harness::{self, Loading, Options, Plan, Run, Selection, Subject, Threshold, Verdict};

use crate::support::{Sandbox, Variant, example, one_case};

const INFO: &str = "[{do: login}, {send: {type: info_request}}, {expect: {type: info_response}}]";

/// On a simulated clock, where a wait is as long as the mock's rules make it.
fn simulated(protocol: &str, steps: &str, rules: &str, loading: &Loading) -> Run {
    let sandbox = Sandbox::new();
    let sources =
        vec![sandbox.write("s.yaml", one_case(protocol, steps)).path("s.yaml").display().to_string()];
    let plan = Plan::load(&Selection { sources, ..Selection::default() }).unwrap();
    let mock = Variant(netconform::syntax::parse("rules", &format!("rules: {rules}")).unwrap());
    let options = Options::new(Subject::Mock(Arc::new(mock)), Arc::new(BuiltInMocks));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    runtime.block_on(harness::load(&plan, &options, loading, &mut |_| {}, std::future::pending())).unwrap()
}

fn for_ten_seconds(users: usize, rate: Option<f64>) -> Loading {
    Loading { users, duration: Some(Duration::from_secs(10)), runs: None, rate, thresholds: Vec::new() }
}

#[test]
fn at_a_rate_a_reply_is_timed_from_when_its_request_was_due() {
    let (steps, slow) = (
        "[{send: {path: /}}, {expect: {status: 200}}]",
        "[{received: {}, delay: 100ms, reply: {status: 200}}]",
    );
    let figures = |users, rate| {
        let run = simulated("http", steps, slow, &for_ten_seconds(users, rate));
        (run.verdict(), run.load.unwrap())
    };
    let (verdict, free) = figures(2, None);
    assert_eq!(
        (verdict, free.runs, free.replies, free.latency_ms["max"].round()),
        (Verdict::Passed, 200, 200, 100.0)
    );
    let (verdict, kept_up) = figures(5, Some(20.0));
    assert_eq!((verdict, kept_up.runs, kept_up.latency_ms["max"].round()), (Verdict::Passed, 200, 100.0));
    // One user manages half of the runs, the last of which was due 5 s before it started.
    let (verdict, behind) = figures(1, Some(20.0));
    assert_eq!((verdict, behind.runs, behind.unstarted_runs), (Verdict::Failed, 100, 100));
    assert_eq!((behind.latency_ms["max"] / 1000.0).round(), 5.0);
}

#[test]
fn a_user_keeps_its_http_connection_but_not_its_cookies() {
    let rules = "[{received: {headers: {cookie: {$type: string}}}, reply: {status: 400}}, \
                 {received: {}, connection: {$gt: 4}, reply: {status: 503}}, \
                 {received: {}, delay: 1s, reply: {status: 200, headers: {set-cookie: a=b}}}]";
    let run =
        simulated("http", "[{send: {path: /}}, {expect: {status: 200}}]", rules, &for_ten_seconds(3, None));
    assert_eq!((run.verdict(), run.load.unwrap().runs), (Verdict::Passed, 30));
}

#[test]
fn a_reply_that_never_comes_counts_in_the_latency_and_not_in_the_throughput() {
    let run = simulated(
        "http",
        "[{send: {path: /}}, {expect: {}}]",
        "[{received: {}, drop: true}]",
        &for_ten_seconds(1, None),
    );
    let load = run.load.unwrap();
    assert_eq!((load.failed_runs, load.replies, (load.latency_ms["p50"] / 1000.0).round()), (2, 0, 5.0));
}

#[test]
fn every_message_is_validated_and_failures_are_counted_by_requirement() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("arcus", "[{do: login}, {send: {type: info_request}}, {expect: {}}]"));
    let rules = "rules: [{sending: {type: info_response}, connection: {$gt: 31}, patch: {payload: {players: </script>}}}]";
    sandbox.write("rules.yaml", rules);
    let load = "load s.yaml --spawn 'netconform mock arcus --listen {host}:{port} --rules rules.yaml' --users 4 --runs 40 \
                --set password=Hunter2-very-secret";
    sandbox
        .run(&format!("{load} --report json=r.json --report html=r.html --report junit=r.xml"))
        .shows(1, &["(10 of 40 runs)", "MUST ARCUS-9: 10 (25.0%)", "replies: 80"]);
    assert_eq!(
        sandbox.json("r.json")["load"]["failures"],
        serde_json::json!([{"requirement": "ARCUS-9", "level": "MUST", "runs": 10}])
    );
    let page = sandbox.read("r.html");
    assert!(
        page.contains("Fails under load") && page.contains("<path") && page.matches("</script>").count() == 2
    );
    assert!(["r.json", "r.html", "r.xml"].iter().all(|file| !sandbox.read(file).contains("Hunter2")));
    sandbox.run("report r.json --report html=again.html");
    assert_eq!(sandbox.read("again.html"), page);

    sandbox.run(&format!("{load} --max-failures 25%")).shows(0, &["WARN only", "pass threshold/failures"]);
    sandbox.run(&format!("{load} --max-failures 24%")).shows(1, &["FAIL threshold/failures", "10 of 40"]);
}

#[test]
fn no_share_of_failures_excuses_a_crash() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("arcus", INFO));
    sandbox.write("rules.yaml", "rules: [{received: {}, connection: 9, then: crash}]");
    sandbox
        .run("load s.yaml --spawn 'netconform mock arcus --listen {host}:{port} --rules rules.yaml' --for 1m --max-failures 100%")
        .shows(1, &["the subject crashed"]);
}

#[test]
fn a_threshold_that_is_missed_or_cannot_be_measured_fails_the_run() {
    let sandbox = Sandbox::new();
    sandbox
        .write("s.yaml", one_case("arcus", INFO))
        .write("idle.yaml", one_case("arcus", "[{connect: new}]"));
    let load = |arguments: &str| sandbox.run(&format!("load --mock --runs 5 {arguments}"));
    load("s.yaml --max-latency p99.9=1h --min-throughput 0.001")
        .shows(0, &["pass threshold/p99.9", "pass threshold/throughput"]);
    load("s.yaml --max-latency max=0s").shows(1, &["FAIL threshold/p100"]);
    load("s.yaml --min-throughput 1000000000").shows(1, &["FAIL threshold/throughput"]);
    load("idle.yaml --max-latency p50=1h").shows(1, &["no step waits for a reply"]);
}

#[test]
fn users_share_no_account() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("matchmaking", "[{do: login}]"));
    sandbox.write("config.yaml", "accounts: [{token: first-one}, {token: second-one}]");
    let load =
        |users| sandbox.run(&format!("load s.yaml --mock --config config.yaml --runs 9 --users {users}"));
    load(2).shows(0, &["runs: 9"]);
    load(3).shows(4, &["needs more than the 2 in the setting `accounts`"]);
}

#[test]
fn the_manuals_example_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("queue.yaml", example("load.md", "yaml"));
    let command = example("load.md", "sh").replacen("netconform ", "", 1).replace("--for 5s", "--runs 60");
    sandbox
        .run(&command.replace("p99=50ms", "p99=1h"))
        .shows(0, &["pass queue", "pass threshold/p99", "replies: 240"]);
    assert!(sandbox.read("load.html").contains("Passes under load"));
}

#[test]
fn bad_usage_is_refused_before_anything_is_contacted() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", one_case("arcus", INFO));
    sandbox.run("load s.yaml --target 127.0.0.1:0").shows(2, &["--disruptive"]);
    sandbox.run("load arcus/client --mock").shows(2, &["tests a server"]);
    sandbox.run("load arcus/server --mock").shows(2, &["needs the subject to itself"]);
    sandbox.run("load s.yaml --mock --max-latency 50ms").shows(2, &["such as p99=50ms"]);
    sandbox.run("load s.yaml --mock --max-failures 0.01").shows(2, &["a percentage"]);
    sandbox.run("load s.yaml --mock --rate NaN").shows(2, &["expected a number"]);
    sandbox.run("load s.yaml --mock --report json=s.yaml").shows(2, &["would overwrite"]);
    sandbox.run("load s.yaml --spawn ./no-such-game").shows(3, &["cannot start"]);
    sandbox.run("load s.yaml --mock --for 0s").shows(4, &["INCOMPLETE"]);
}

const GET: &str = "[{send: {path: /}}, {expect: {status: 200}}]";

#[test]
fn a_server_that_stops_answering_fails_though_its_protocol_has_no_probe() {
    let thresholds = vec![Threshold::Failures(100.0)];
    let lenient = Loading { duration: None, runs: Some(4), thresholds, ..for_ten_seconds(1, None) };
    let verdict = |dropped| {
        let rules = format!(
            "[{{received: {{}}, connection: {dropped}, drop: true}}, {{received: {{}}, reply: {{status: 200}}}}]"
        );
        let steps = "[{connect: new}, {send: {path: /}}, {expect: {status: 200}}]";
        simulated("http", steps, &rules, &lenient).verdict()
    };
    assert_eq!((verdict("{$gt: 3}"), verdict("3")), (Verdict::Failed, Verdict::Passed));
}

#[test]
fn a_number_of_runs_at_a_rate_must_start_in_time() {
    let slow = "[{received: {}, delay: 100ms, reply: {status: 200}}]";
    let forty = |users| Loading { duration: None, runs: Some(40), ..for_ten_seconds(users, Some(1000.0)) };
    assert_eq!(simulated("http", GET, slow, &forty(40)).verdict(), Verdict::Passed);
    assert_eq!(simulated("http", GET, slow, &forty(1)).verdict(), Verdict::Failed);
    let rare = simulated("http", GET, slow, &for_ten_seconds(1, Some(0.01)));
    assert_eq!(rare.load.unwrap().seconds.round(), 10.0);
}

#[test]
fn skipped_runs_do_not_thin_out_the_failures() {
    let steps = "[{connect: new}, {send: {path: /}}, {expect: {}}, {skip: busy, unless: {status: {$not: 429}}}, {check: {status: 200}}]";
    let rules = "[{received: {}, connection: {$lt: 10}, reply: {status: 429}}, {received: {}, connection: 10, reply: {status: 404}}, \
                  {received: {}, reply: {status: 200}}]";
    let ten = Loading { duration: None, runs: Some(10), ..for_ten_seconds(1, None) };
    let run =
        simulated("http", steps, rules, &Loading { thresholds: vec![Threshold::Failures(20.0)], ..ten });
    assert_eq!(run.verdict(), Verdict::Failed);
    assert_eq!(run.load.map(|load| (load.runs, load.failed_runs)), Some((2, 1)));
}

#[test]
fn a_case_that_only_skips_is_skipped_and_one_that_guesses_a_password_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("skip.yaml", one_case("arcus", "[{skip: not today}]"));
    for command in ["run", "load --runs 3"] {
        sandbox.run(&format!("{command} skip.yaml --mock")).shows(4, &["not today"]);
    }
    sandbox.write("guess.yaml", one_case("source-rcon", "[{send: {type: auth, password: guess}}]"));
    sandbox.run("load guess.yaml --mock").shows(2, &["cannot be a load"]);
}
