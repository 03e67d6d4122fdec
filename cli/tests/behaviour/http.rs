//! Our HTTP client against servers that share no code with it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use serde_json::json;
use wiremock::matchers::{body_bytes, body_json, header, method, path, query_param};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::{Sandbox, one_case};

/// Runs the steps against wiremock, which answers 404 to whatever the stubs do not match.
fn run_against(stubs: Vec<Mock>, base: &str, steps: &str) -> crate::support::Ran {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let server = runtime.block_on(MockServer::builder().start());
    stubs.into_iter().for_each(|stub| runtime.block_on(server.register(stub)));
    Sandbox::new()
        .write("a.yaml", one_case("http", steps))
        .run(&format!("run a.yaml --target {}{base}", server.uri()))
}

fn ok() -> ResponseTemplate {
    ResponseTemplate::new(200)
}

#[test]
fn queries_bodies_and_the_base_path_arrive_as_written() {
    let stubs = vec![
        Mock::given(path("/v2/find"))
            .and(query_param("q", "a b&c=é+%"))
            .respond_with(ok().set_body_string("é")),
        Mock::given(method("POST"))
            .and(header("content-type", "application/json"))
            .and(body_json(json!({"a": [1, null]})))
            .respond_with(ok().set_body_json(json!({"b": true}))),
        Mock::given(method("PUT")).and(body_bytes([0, 255])).respond_with(ok().set_body_bytes([254, 0])),
    ];
    let steps = r#"
      - send: {path: /find, query: {q: "a b&c=é+%"}}
      - expect: {status: 200, text: é}
      - send: {method: POST, path: /, json: {a: [1, null]}}
      - expect: {status: 200, json: {b: true}}
      - send: {method: PUT, path: /, body_hex: 00ff}
      - expect: {status: 200, body_hex: fe00}"#;
    run_against(stubs, "/v2", steps).shows(0, &["1 passed"]);
}

#[test]
fn each_actor_has_its_own_cookies_and_reports_hide_them() {
    let stubs = vec![
        Mock::given(path("/in")).respond_with(ok().insert_header("set-cookie", "s=crumbs-0451; Path=/")),
        Mock::given(path("/me")).and(header("cookie", "s=crumbs-0451")).respond_with(ok()),
    ];
    let steps = "
      - {send: {path: /in}, as: ann}
      - {expect: {status: 200}, as: ann}
      - {send: {path: /me}, as: bob}
      - {expect: {status: 404}, as: bob}
      - {send: {path: /me}, as: ann}
      - {expect: {status: 299}, as: ann}";
    let ran = run_against(stubs, "", steps);
    ran.shows(1, &["expected: 299", "actual: 200"]);
    assert!(!ran.output.contains("crumbs"), "{}", ran.output);
}

#[test]
fn a_poll_ends_at_its_response_or_fails_at_its_deadline() {
    let stubs = || {
        vec![
            Mock::given(path("/job")).respond_with(ResponseTemplate::new(202)).up_to_n_times(3),
            Mock::given(path("/job")).respond_with(ok()),
        ]
    };
    let poll = |rest| format!("[{{poll: {{path: /job}}, every: 1ms, {rest}}}]");
    run_against(stubs(), "", &poll("while: {status: 202}, until: {status: 200}")).shows(0, &[]);
    run_against(stubs(), "", &poll("while: {status: 201}, until: {status: 200}")).shows(1, &["202"]);
    run_against(stubs(), "", &poll("until: {status: 204}, within: 300ms")).shows(1, &["FAIL"]);
}

#[test]
fn a_steps_schema_judges_the_body() {
    let steps = "[{send: {path: /}}, {expect: {status: 200}, schema: {properties: {n: {type: integer}}}}]";
    let answering = |body| run_against(vec![Mock::given(path("/")).respond_with(body)], "", steps);
    answering(ok().set_body_json(json!({"n": 1}))).shows(0, &[]);
    answering(ok().set_body_json(json!({"n": "1"}))).shows(1, &["is not of type \"integer\""]);
    answering(ok().set_body_string("no JSON")).shows(1, &["FAIL"]);
}

#[test]
fn https_trusts_only_the_given_authority_and_keeps_its_connection() {
    let certify = || rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (own, other) = (certify(), certify());
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "the provider that the product uses")]
    let config =
        rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![own.cert.der().clone()], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let run = format!("run a.yaml --target https://{}", listener.local_addr().unwrap());
    // Each response counts the requests on its connection.
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let session = rustls::ServerConnection::new(config.clone()).unwrap();
            let mut stream = BufReader::new(rustls::StreamOwned::new(session, socket.unwrap()));
            let mut count = 0;
            while (&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty()) {
                count += 1;
                write!(
                    stream.get_mut(),
                    "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\n#{count}\r\n0\r\n\r\n"
                )
                .unwrap();
            }
        }
    });
    let steps = "[{send: {path: /}}, {expect: {text: '#1'}}, {send: {path: /}}, {expect: {text: '#2'}}]";
    let sandbox = Sandbox::new();
    sandbox
        .write("a.yaml", one_case("http", steps))
        .write("own.pem", own.cert.pem())
        .write("other.pem", other.cert.pem());
    sandbox.run(&format!("{run} --ca-cert own.pem")).shows(0, &["1 passed"]);
    sandbox.run(&format!("{run} --ca-cert other.pem")).shows(3, &["certificate"]);
    sandbox.run(&run).shows(3, &["certificate"]);
}

#[test]
fn a_late_poll_and_a_failed_deferred_step_fail_the_case() {
    let slow =
        || vec![Mock::given(path("/")).respond_with(ok().set_delay(std::time::Duration::from_millis(200)))];
    run_against(slow(), "", "[{poll: {path: /}, until: {status: 200}, within: 10ms}]")
        .shows(1, &["came too late"]);
    let deferring = |status| {
        format!(
            "[{{defer: [{{send: {{path: /}}}}, {{expect: {{status: {status}}}}}]}}, {{send: {{path: /}}}}, {{expect: {{}}}}]"
        )
    };
    run_against(slow(), "", &deferring(200)).shows(0, &["1 passed"]);
    run_against(slow(), "", &deferring(500)).shows(1, &["expected: 500"]);
}

#[test]
fn cookies_go_back_in_the_order_that_they_were_set() {
    let pairs = ["f=1", "a=2", "d=3", "b=4", "e=5", "c=6"];
    let setting = pairs.iter().fold(ok(), |response, pair| response.append_header("set-cookie", *pair));
    let stubs = vec![
        Mock::given(path("/in")).respond_with(setting),
        Mock::given(header("cookie", pairs.join("; ").as_str())).respond_with(ok()),
    ];
    let steps = "[{send: {path: /in}}, {expect: {}}, {send: {path: /me}}, {expect: {status: 200}}]";
    run_against(stubs, "", steps).shows(0, &["1 passed"]);
}

#[test]
fn a_json_body_has_its_bytes_and_its_numbers_are_not_taken_for_their_neighbours() {
    let expecting = |body: &str, pattern: &str| {
        let stubs = vec![Mock::given(path("/")).respond_with(ok().set_body_string(body))];
        run_against(stubs, "", &format!("[{{send: {{path: /}}}}, {{expect: {pattern}}}]"))
    };
    expecting("[]", "{body_hex: 5b5d}").shows(0, &[]);
    expecting("18446744073709551617", "{json: 18446744073709551615}").shows(1, &[]);
    expecting("9007199254740992.0", "{json: 9007199254740993}").shows(1, &[]);
}
