//! The matchmaking codec on every exchange recorded from the real server.

mod support;

use std::fmt::Write;

use netconform_protocols::{Side, Start, Wire};
use serde_json::Value;
use support::{broken, dialect, shared};

/// Written out without our encoder.
fn bytes(first_line: &str, recorded: &Value) -> Vec<u8> {
    let body = match (recorded.get("json"), recorded["hex"].as_str()) {
        (Some(json), _) => json.to_string().into_bytes(),
        (None, Some(hex)) => hex::decode(hex).unwrap(),
        (None, None) => recorded["text"].as_str().unwrap_or_default().into(),
    };
    let headers = recorded["headers"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| format!("{name}: {}\r\n", value.as_str().unwrap()));
    let head =
        format!("{first_line}\r\n{}Content-Length: {}\r\n\r\n", headers.collect::<String>(), body.len());
    [head.into_bytes(), body].concat()
}

#[test]
fn the_real_servers_exchanges_decode_to_their_types_and_faults() {
    let Some(transcript) = shared("matchmaking/transcript.json") else { return };
    let (dialect, mut text) = (dialect("matchmaking", "rebirth"), String::new());
    for step in transcript.as_array().unwrap() {
        let (name, request, response) = (step["name"].as_str().unwrap(), &step["request"], &step["response"]);
        let (mut server, mut client) = (
            Wire::new(&dialect, Side::Client, Start::Beginning),
            Wire::new(&dialect, Side::Server, Start::Beginning),
        );
        let line =
            format!("{} {} HTTP/1.1", request["method"].as_str().unwrap(), request["path"].as_str().unwrap());
        server.buffer_mut().extend(bytes(&line, request));
        let asked = server.next_message().unwrap().unwrap();
        client.encode(&asked.value).unwrap();
        client.buffer_mut().extend(bytes(&format!("HTTP/1.1 {} X", response["status"]), response));
        let answered = client.next_message().unwrap().unwrap();
        assert_eq!(
            (&asked.value["json"], &answered.value["json"]),
            (&request["json"], &response["json"]),
            "{name}"
        );
        assert_eq!(answered.value["status"], response["status"], "{name}");
        let [asked, answered] = [asked, answered]
            .map(|message| [&[message.kind().unwrap_or("-")], &broken(&message)[..]].concat().join(" "));
        writeln!(text, "{name}: {asked} -> {answered}").unwrap();
    }
    insta::assert_snapshot!(text);
}
