#![cfg(test)]

use std::io::{Read, Write};
use std::net::TcpStream;

use netconform::MockServer;
use serde_json::json;

#[test]
fn the_client_logs_in() -> Result<(), Box<dyn std::error::Error>> {
    let mock = MockServer::builder("rcon").set("password", "hunter2").start()?;
    let mut client = TcpStream::connect(mock.address())?;

    client.write_all(b"RCON 1 AUTH hunter2\0RCON 1 CMD status\0")?;
    assert_eq!(mock.expect(json!({"type": "cmd"}))?["text"], "status");
    assert_eq!(mock.received(json!({"type": "auth"}))?.len(), 1);
    assert!(mock.findings()?.is_empty());

    mock.call("POST", "/log", json!({"line": "Alex joined"}))?;
    mock.call("DELETE", "/connections/1", json!(null))?;
    let mut heard = String::new();
    client.read_to_string(&mut heard)?;
    assert!(heard.ends_with("LOG Alex joined\0"));
    Ok(())
}
