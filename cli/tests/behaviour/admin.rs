//! The admin API over HTTP: its journal, its description and its guards.

use std::io::Write;

use netconform::MockServer;
use serde_json::{Value, json};

use crate::peer::{Console, Served, connect, datagram, http, socket};
use crate::support::Sandbox;

#[test]
fn the_journal_has_both_directions_decoded_and_can_be_searched() {
    // A quiet mock decodes what it sent only when it is asked.
    for options in ["", "--quiet"] {
        let mock = Served::mock(&format!("rcon {options}"));
        let mut console = Console::logged_in(mock.at("tcp"));
        assert_eq!(console.ask("CMD echo -text=one"), "LOG one");
        assert_eq!(http(mock.at("http"), "GET /rcon/status?key=LetMeIn42", "", "").0, 200);
        let own = mock.call("GET /journal?connection=1&limit=4", "");
        let brief =
            |entry: &Value| format!("{} {}", entry["event"], entry["message"]["type"]).replace('"', "");
        let briefs: Vec<_> = own["entries"].as_array().unwrap().iter().map(brief).collect();
        assert_eq!(
            (&own["count"], briefs.join(", ")),
            (&json!(6), "sent auth, received cmd, sent log, sent log".into())
        );
        let count = |query| mock.call("POST /journal", query)["count"].as_u64().unwrap();
        assert_eq!(count(r#"{"received": {"text": {"$regex": "=one$"}}}"#), 1);
        assert_eq!(count("received: {method: GET, command: status}"), 1);
        assert_eq!(count("{sent: {status: 200, json: {Success: true}}}"), 1);
        assert_eq!(count("{received: {type: cmd}, connection: 2}"), 0);
        mock.call("DELETE /journal", "");
        assert_eq!(count("{received: {}}"), 0);
    }
}

#[test]
fn an_expectation_waits_and_a_failed_one_names_the_nearest_message() {
    let mock = Served::mock("rcon");
    let mut console = Console::logged_in(mock.at("tcp"));
    std::thread::scope(|scope| {
        let waiting =
            scope.spawn(|| mock.call("POST /expect", "{received: {type: cmd}, count: 2, within: 1m}"));
        for text in ["one", "two"] {
            mock.call("GET /state", "");
            console.ask(&format!("CMD {text}"));
        }
        assert_eq!(waiting.join().unwrap()["entries"][1]["message"]["text"], "two");
    });
    console.ask("PING");
    let (status, refused) =
        mock.try_call("POST /expect", "{received: {type: cmd, text: three}, within: 1ms}");
    assert_eq!(status, 417);
    assert!(refused["error"].as_str().unwrap().contains(r#"has "two" for `text`, not "three""#), "{refused}");
    let (status, refused) = mock.try_call("POST /expect", "{received: {typ: cmd}}");
    assert_eq!(
        (status, refused["error"].as_str().unwrap()),
        (400, "unknown field `typ` (did you mean `type`?)")
    );
}

#[test]
fn findings_outlast_their_entries_and_a_search_says_what_it_missed() {
    let mock = MockServer::start("rcon").unwrap();
    let mut console = Console::connect(mock.address());
    (0..3).for_each(|_| assert_eq!(console.ask("CMD status"), "ERR Not logged in"));
    for _ in 0..60 {
        console.0.get_mut().write_all(&b"RCON 1 PING\0".repeat(100)).unwrap();
        (0..100).for_each(|_| assert_eq!(console.hear(), "PONG"));
    }
    let findings = mock.findings().unwrap();
    assert_eq!(
        (findings.len(), &findings[0]["requirement"], &findings[0]["count"]),
        (1, &json!("RCON-18"), &json!(3))
    );
    assert!(mock.received(json!({"type": "cmd"})).unwrap_err().message.contains("forgotten"));
}

#[test]
fn no_answer_holds_a_secret() {
    let mock = Served::mock("battleye --set password=Tr0ub4dor");
    let peer = socket(mock.at("udp"));
    let mut secrets = Vec::new();
    for password in ["Tr0ub4dor", "correct-horse", "an0ther-secret"] {
        if password == "an0ther-secret" {
            mock.call("PATCH /settings", "password: an0ther-secret");
        }
        let encode = |message: Value| {
            mock.sandbox.run(&format!("encode battleye --from client '{message}'")).output.trim().to_owned()
        };
        let login = encode(json!({"type": "login", "password": password}));
        peer.send(&hex::decode(&login).unwrap()).unwrap();
        datagram(&peer);
        secrets.extend([password.to_owned(), hex::encode(password), login[4..12].to_owned()]);
        peer.send(
            &hex::decode(encode(json!({"type": "command", "sequence": 0, "text": "echo Tr0ub4dor"})))
                .unwrap(),
        )
        .unwrap();
    }
    mock.call("POST /rules", "{received: {password: correct-horse}, drop: true}");
    mock.call("POST /expect", "{received: {type: login}, count: 3, within: 1m}");
    let mut told: String = ["journal", "findings", "rules", "settings", "state"]
        .map(|path| mock.call(&format!("GET /{path}"), "").to_string())
        .concat();
    let (status, refused) =
        mock.try_call("POST /expect", "{received: {password: {$regex: '^x'}}, within: 1ms}");
    assert_eq!(status, 417);
    told += &(refused.to_string()
        + &mock.try_call("PATCH /settings", "part_size: Tr0ub4dor").1.to_string()
        + &mock.sandbox.read("log"));
    secrets.iter().for_each(|secret| assert!(!told.contains(secret), "{secret} is in {told}"));
}

#[test]
fn a_near_miss_in_a_faulty_login_and_a_misplaced_cookie_are_hidden() {
    let mock = Served::mock("rcon --set password=Tr0ub4dor3xyz");
    for login in ["AUTH Tr0ub4Dxr3xyz\n", "auth Tr0ub4Dxr3xyz", "AUTH wholly-other\n"] {
        Console::connect(mock.at("tcp")).ask(login);
    }
    let told = mock.call("GET /journal", "").to_string() + &mock.sandbox.await_text("log", "#3 >");
    ["Tr0ub4", "r3xyz", "wholly"]
        .iter()
        .for_each(|piece| assert!(!told.contains(piece) && !told.contains(&hex::encode(piece)), "{told}"));

    let mock = Served::mock("matchmaking --quiet");
    let mut login = connect(mock.at("http"));
    login.write_all(b"POST /api/v1/auth/provider/steam/login?token=t HTTP/1.0\r\n\r\n").unwrap();
    let cookie =
        std::io::read_to_string(login).unwrap().split_once("bhvrSession=").unwrap().1[..36].to_owned();
    http(mock.at("http"), &format!("GET /api/v1/match/{cookie}"), &format!("X-Session: {cookie}\r\n"), "");
    assert!(!mock.call("GET /journal", "").to_string().contains(&cookie));
}

#[test]
fn a_pattern_sees_what_was_sent_and_not_what_is_shown() {
    let mock =
        MockServer::builder("rcon").set("password", "diamond").set("max_message", 1 << 20).start().unwrap();
    let mut console = Console::connect(mock.address());
    console.ask("AUTH diamond");
    console.ask(&format!("CMD give diamond {}end", "x".repeat(100_000)));
    let count = |pattern| mock.received(pattern).unwrap().len();
    assert_eq!([count(json!({"key": "diamond"})), count(json!({"key": {"$not": "diamond"}}))], [1, 0]);
    assert_eq!(
        [
            count(json!({"text": {"$regex": "^give diamond x+end$"}})),
            count(json!({"text": {"$not": {"$contains": "end"}}}))
        ],
        [1, 0]
    );
    let settings = mock.call("GET", "/settings", Value::Null).unwrap();
    mock.call("PATCH", "/settings", settings).unwrap();
    assert_eq!(Console::connect(mock.address()).ask("AUTH diamond"), "AUTH");
}

#[test]
fn abandoned_waits_give_up_their_places() {
    let mock = Served::mock("rcon");
    let wait = b"GET /journal?within=10m HTTP/1.1\r\nHost: localhost\r\n\r\n";
    (0..260).for_each(|_| _ = connect(mock.at("admin")).write_all(wait));
    let is_answered = || {
        let mut stream = connect(mock.at("admin"));
        stream
            .write_all(b"GET /state HTTP/1.0\r\nHost: localhost\r\n\r\n")
            .and_then(|()| std::io::read_to_string(stream))
            .is_ok_and(|answer| !answer.is_empty())
    };
    assert!((0..600).any(|_| is_answered() || {
        std::thread::sleep(std::time::Duration::from_millis(100));
        false
    }));
}

#[test]
fn a_web_page_cannot_drive_it() {
    let mock = Served::mock("rcon");
    let (admin, status) =
        (mock.at("admin"), |request, headers: &str| http(mock.at("admin"), request, headers, "").0);
    for foreign in [
        "Host: evil.example",
        "Host: 127.0.0.1.evil.example:80",
        "Origin: http://evil.example",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Sec-Fetch-Site: cross-site",
    ] {
        assert_eq!(
            [
                status("POST /reset", &format!("{foreign}\r\n")),
                status("GET /journal", &format!("{foreign}\r\n"))
            ],
            [403; 2],
            "{foreign}"
        );
    }
    assert_eq!(
        status("POST /reset", &format!("Origin: http://{admin}\r\nSec-Fetch-Site: same-origin\r\n")),
        200
    );
    assert_eq!(status("GET /state", "Host: localhost:1234\r\n"), 200);
    assert_eq!(
        [status("GET /reset", ""), status("GET /../Cargo.toml", ""), status("GET /state?al=1", "")],
        [405, 404, 400]
    );
    let mut huge = connect(admin);
    huge.write_all(b"POST /rules HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000\r\n\r\n").unwrap();
    assert!(std::io::read_to_string(huge).unwrap().starts_with("HTTP/1.1 413"));
}

#[test]
fn a_token_is_needed_beyond_loopback_and_checked_wherever_it_is_set() {
    let sandbox = Sandbox::new();
    sandbox.run("mock rcon --admin 0.0.0.0:0").shows(2, &["NETCONFORM_ADMIN_TOKEN"]);
    let mut command = sandbox.command("mock rcon --admin 0");
    command.env("NETCONFORM_ADMIN_TOKEN", "0123456789abcdef").stdout(std::process::Stdio::piped());
    let mut mock = crate::support::Running(command.spawn().unwrap());
    let ready: Value = serde_json::from_str(&mock.first_line()).unwrap();
    let status = |path, token: &str| {
        http(
            ready["listening"]["admin"].as_str().unwrap(),
            path,
            &format!("Authorization: Bearer {token}\r\n"),
            "",
        )
        .0
    };
    assert_eq!(
        ["", "0123456789abcde", "0123456789abcdef"].map(|token| status("GET /state", token)),
        [401, 401, 200]
    );
    assert_eq!(status("GET /", ""), 200);
}

#[test]
fn each_described_call_answers_as_described() {
    let mock = Served::mock("rcon");
    let description = mock.call("GET /openapi.json", "");
    for (path, methods) in description["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            mock.call("POST /reset", "");
            let mut console = Console::logged_in(mock.at("tcp"));
            console.ask("WHAT");
            let rule = mock.call("POST /rules", "{received: {type: ping}, drop: true}")["id"].to_string();
            let target = path.replace("{id}", if path.starts_with("/rules") { &rule } else { "1" });
            let body =
                operation.pointer("/requestBody/content/application~1json/example").map(Value::to_string);
            let answer = mock.call(&format!("{} {target}", method.to_uppercase()), &body.unwrap_or_default());
            let mut schema = operation["responses"]["200"]["content"]["application/json"]["schema"].clone();
            schema["components"] = description["components"].clone();
            assert_eq!(
                jsonschema::validate(&schema, &answer).err().map(|error| error.to_string()),
                None,
                "{method} {path}"
            );
        }
    }
}
