//! The Steam query mock beside a bare echo, a full R-Type lobby's tick rate, and decoding events.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sockets::{DATAGRAMS, datagrams, socket, udp_echo};
use crate::{Bench, Result, beside_echo, ms, row};

const INFO_REQUEST: &[u8] = b"\xff\xff\xff\xffTSource Engine Query\0";
const INSTANCES: usize = 100;
const PLAYERS: usize = 4;
const WATCH: Duration = Duration::from_secs(10);
/// In profile `upstream`, it is broadcast every 30 ticks.
const CHECK: u8 = 19;
const TICKS_A_CHECK: f64 = 30.0;

fn steam_query(bench: &Bench) -> Result<()> {
    let (mock, echo) = (bench.mock("arma3")?, udp_echo()?);
    let (asking, mut challenge) = (socket(&mock.address)?, [0; 9]);
    asking.send(INFO_REQUEST).and_then(|_| asking.recv(&mut challenge))?;
    let request = [[INFO_REQUEST, &challenge[5..]].concat()];
    let time = |address: &str, kind| datagrams(address, INFO_REQUEST, &request, |reply| reply[4] == kind);
    beside_echo(
        "The Arma 3 mock's info replies",
        DATAGRAMS,
        || time(&mock.address, b'I'),
        || time(&echo, b'T'),
    )
}

/// The output of `encode` or `decode` for R-Type's profile `upstream`.
fn convert(bench: &Bench, arguments: &str, input: &str) -> Result<String> {
    let mut command = Command::new(&bench.binary);
    let output = command.args(arguments.split(' ')).args(["--profile", "upstream", input]).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

fn event(bench: &Bench, transport: &str, message: &Value) -> Result<Vec<u8>> {
    let arguments = format!("encode rtype --from client --transport {transport}");
    Ok(hex::decode(convert(bench, &arguments, &message.to_string())?)?)
}

fn full_lobby(bench: &Bench) -> Result<()> {
    let mock = bench.mock("rtype --profile upstream")?;
    let mut lobby = TcpStream::connect(&mock.address)?;
    let create = event(bench, "tcp", &json!({"type": "create", "game": "rType"}))?;
    let ready = event(bench, "udp", &json!({"type": "ready"}))?;
    let (mut players, mut buffer) = (Vec::new(), [0; 2048]);
    let mut ports = Vec::new();
    for _ in 0..INSTANCES {
        lobby.write_all(&create)?;
        let length = lobby.read(&mut buffer)?;
        let joined: Value = serde_json::from_str(&convert(
            bench,
            "decode rtype --from server",
            &hex::encode(&buffer[..length]),
        )?)?;
        ports.push(joined["port"].clone());
    }
    for number in 1..=PLAYERS {
        let input = |key| event(bench, "udp", &json!({"type": key, "player": number}));
        let inputs = [input("up")?, input("space")?, input("down")?];
        for port in &ports {
            let player = socket(&format!("127.0.0.1:{port}"))?;
            player.send(&ready)?;
            player.set_nonblocking(true)?;
            players.push((player, inputs.clone(), Vec::new()));
        }
    }
    let (started, mut received) = (Instant::now(), 0_u32);
    for round in (0_u32..).take_while(|_| started.elapsed() < WATCH) {
        for (player, inputs, checks) in &mut players {
            while player.recv(&mut buffer).is_ok() {
                received += 1;
                checks.extend((buffer[0] == CHECK).then(Instant::now));
            }
            if round % 2 == 0 {
                player.send(&inputs[round as usize / 2 % inputs.len()])?;
            }
        }
        std::thread::sleep(
            (started + Duration::from_millis(50) * (round + 1)).duration_since(Instant::now()),
        );
    }
    let rates = players.iter().map(|(_, _, checks)| match checks[..] {
        [first, .., last] => TICKS_A_CHECK * (checks.len() - 1) as f64 / (last - first).as_secs_f64(),
        _ => 0.0,
    });
    row(
        "The R-Type mock's ticks a second for the slowest of 100 × 4 players",
        "60",
        format!(
            "{:.1}, at {:.0} datagrams a second",
            rates.fold(f64::MAX, f64::min),
            f64::from(received) / WATCH.as_secs_f64()
        ),
    );
    row("Its peak memory with those players", "", mock.peak_memory());
    Ok(())
}

fn decode(bench: &Bench) -> Result<()> {
    let inputs = [("up", 1), ("left", 2), ("space", 3), ("down", 4)];
    let lines = inputs.map(|(key, player)| event(bench, "udp", &json!({"type": key, "player": player})));
    let lines = lines.into_iter().map(|event| Ok(hex::encode(event?) + "\n")).collect::<Result<String>>()?;
    let path = bench.folder.path().join("events");
    fs::write(&path, lines.repeat(1_000_000 / inputs.len()))?;
    let time =
        bench.time(5, "decode rtype --profile upstream --transport udp --from client -", Some(&path))?;
    row("`decode` of 1,000,000 R-Type inputs", "under 1 s", ms(time));
    Ok(())
}

pub fn measure(bench: &Bench) -> Result<()> {
    steam_query(bench)?;
    full_lobby(bench)?;
    decode(bench)
}
