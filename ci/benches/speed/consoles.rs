//! The Source RCON and BattlEye mocks beside bare echo servers, and what a client case costs beside its adapter.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::sockets::{DATAGRAMS, ROUND_TRIPS, datagrams, round_trips, tcp_echo, udp_echo};
use crate::{Bench, Result, beside_echo, median, ms, row};

const CLIENT_CASES: u32 = 100;
/// As light as an adapter in Python gets. It skips the interpreter's shutdown, which the harness does not wait for.
const ADAPTER: &str = r#"
import json, os, socket, struct, sys
for line in sys.stdin:
    operation = json.loads(line)
    if is_login := operation["op"] == "login":
        server = socket.create_connection((os.environ["NETCONFORM_HOST"], int(os.environ["NETCONFORM_PORT"])))
    body = (os.environ["NETCONFORM_PASSWORD"] if is_login else operation["text"]).encode()
    server.sendall(struct.pack("<iii", len(body) + 10, 1, 2 + is_login) + body + b"\0\0")
    print(json.dumps({"ok": True, "value": server.recv(4096)[12:-2].decode()}), flush=True)
os._exit(0)
"#;
const OPERATIONS: &str = r#"{"op":"login"}
{"op":"command","text":"echo a first reply"}
{"op":"command","text":"echo the next reply"}
"#;

fn packet(code: i32, body: &str) -> Vec<u8> {
    [[body.len() as i32 + 10, 7, code].map(i32::to_le_bytes).as_flattened(), body.as_bytes(), &[0, 0]]
        .concat()
}

fn datagram(payload: &[u8]) -> Vec<u8> {
    let covered = [&[0xff], payload].concat();
    [b"BE", &crc32fast::hash(&covered).to_le_bytes()[..], &covered].concat()
}

fn source_rcon(bench: &Bench) -> Result<()> {
    let (mock, echo) = (bench.mock("source-rcon")?, tcp_echo()?);
    let time = |address: &str| round_trips(address, &packet(3, "LetMeIn42"), &packet(2, "status"));
    beside_echo("The Source RCON mock's commands", ROUND_TRIPS, || time(&mock.address), || time(&echo))
}

fn battleye(bench: &Bench) -> Result<()> {
    let (mock, echo) = (bench.mock("battleye --set greeting=none")?, udp_echo()?);
    // Each has the next sequence, so that it runs and gets no stored reply.
    let commands: Vec<_> =
        (0..=u8::MAX).map(|sequence| datagram(&[&[1, sequence], &b"players"[..]].concat())).collect();
    let time =
        |address: &str| datagrams(address, &datagram(b"\0LetMeIn42"), &commands, |reply| reply[7] == 1);
    beside_echo("The BattlEye mock's commands", DATAGRAMS, || time(&mock.address), || time(&echo))
}

fn adapter_alone(bench: &Bench, python: &str, address: &str) -> Result<Duration> {
    let (host, port) = address.split_once(':').ok_or("no port")?;
    let mut command = Command::new(python);
    command.arg("adapter.py").current_dir(bench.folder.path()).stdin(Stdio::piped()).stdout(Stdio::null());
    command.envs([
        ("NETCONFORM_HOST", host),
        ("NETCONFORM_PORT", port),
        ("NETCONFORM_PASSWORD", "LetMeIn42"),
    ]);
    let started = Instant::now();
    for _ in 0..=CLIENT_CASES {
        let mut child = command.spawn()?;
        child.stdin.take().ok_or("no stdin")?.write_all(OPERATIONS.as_bytes())?;
        child.wait()?.success().then_some(()).ok_or("the adapter failed")?;
    }
    Ok(started.elapsed())
}

fn client_case(bench: &Bench) -> Result<()> {
    // Not by way of a launcher, whose time would flatter the harness.
    let python = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output()?.stdout;
    let python = String::from_utf8(python)?.trim().to_owned();
    let case = |id| format!("  - {{id: c{id}, steps: [{{do: warm-up}}, {{do: still-in-step}}]}}\n");
    let cases: String = (0..CLIENT_CASES).map(case).collect();
    let project = format!("suites: c.yaml\nprofile: minecraft\nspawn: {python} adapter.py");
    let scenario = format!("protocol: source-rcon\ntests: client\nmock: {{}}\ncases:\n{cases}");
    for (name, text) in [("adapter.py", ADAPTER), ("p.yaml", &project), ("c.yaml", &scenario)] {
        fs::write(bench.folder.path().join(name), text)?;
    }
    let (mock, mut alone) = (bench.mock("source-rcon --profile minecraft")?, Vec::new());
    let judged = median(5, || {
        alone.push(adapter_alone(bench, &python, &mock.address)?);
        bench.time(1, "run --project p.yaml", None)
    })?;
    // The probe starts it once more.
    let [judged, alone] =
        [judged, median(5, || Ok(alone.pop().unwrap_or_default()))?].map(|time| time / (CLIENT_CASES + 1));
    let ratio = judged.as_secs_f64() / alone.as_secs_f64();
    row(
        "A client case, beside its adapter doing the same alone",
        "under 1.1x",
        format!("{} and {}: {ratio:.2}x", ms(judged), ms(alone)),
    );
    Ok(())
}

pub fn measure(bench: &Bench) -> Result<()> {
    source_rcon(bench)?;
    battleye(bench)?;
    client_case(bench)
}
