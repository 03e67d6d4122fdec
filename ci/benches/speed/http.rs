//! The runner beside Hurl, and the matchmaking mock beside WireMock and nginx.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Bench, Mock, Result, median, ms, row};

const REGIONS: &str = "/api/v1/config/MATCH_MAKING_REGIONS/raw";
const WAITING_PLAYERS: usize = 10_000;

/// Starts a peer on a free port, and waits until it listens.
fn start(command: impl FnOnce(u16) -> Result<Command>) -> Result<Mock> {
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let child = command(address.port())?.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let peer = Mock { child, address: address.to_string() };
    let is_up = |_| {
        TcpStream::connect(address).inspect_err(|_| std::thread::sleep(Duration::from_millis(100))).is_ok()
    };
    if (0..300).any(is_up) { Ok(peer) } else { Err("a peer did not start".into()) }
}

pub fn nginx(bench: &Bench) -> Result<Mock> {
    start(|port| {
        let config = format!(
            r#"daemon off; master_process off; pid nginx.pid; error_log stderr; events {{ worker_connections 1024; }}
http {{ access_log off; keepalive_requests 100000000; default_type application/json;
  server {{ listen 127.0.0.1:{port};
    location = {REGIONS} {{ return 200 '["EU"]'; }}
    location / {{ return 200 '{{"status":"QUEUED","queueData":{{"ETA":-10000,"sizeA":1}}}}'; }} }} }}"#
        );
        fs::write(bench.folder.path().join("nginx.conf"), config)?;
        let mut command = Command::new("nginx");
        command.arg("-p").arg(bench.folder.path()).args(["-c", "nginx.conf"]);
        Ok(command)
    })
}

fn wiremock(bench: &Bench) -> Result<Mock> {
    start(|port| {
        let stub = serde_json::json!({"request": {"method": "GET", "url": REGIONS}, "response": {"jsonBody": ["EU"]}});
        fs::create_dir_all(bench.folder.path().join("mappings"))?;
        fs::write(bench.folder.path().join("mappings/regions.json"), stub.to_string())?;
        let mut command = Command::new("java");
        command
            .arg("-jar")
            .arg(std::env::var("WIREMOCK_JAR").map_err(|_| "set WIREMOCK_JAR")?)
            .current_dir(bench.folder.path());
        command.args([
            "--bind-address",
            "127.0.0.1",
            "--no-request-journal",
            "--disable-request-logging",
            "--port",
            &port.to_string(),
        ]);
        Ok(command)
    })
}

/// Requests a second, all of them answered with a 2xx.
pub fn wrk(bench: &Bench, server: &Mock, path: &str, seconds: u32, script: &str) -> Result<f64> {
    fs::write(bench.folder.path().join("wrk.lua"), script)?;
    let arguments = [
        "-t1",
        "-c64",
        "-s",
        "wrk.lua",
        &format!("-d{seconds}s"),
        &format!("http://{}{path}", server.address),
    ];
    let report = String::from_utf8(
        Command::new("wrk").args(arguments).current_dir(bench.folder.path()).output()?.stdout,
    )?;
    let rate = report
        .lines()
        .find_map(|line| line.strip_prefix("Requests/sec:"))
        .filter(|_| !report.contains("Non-2xx"));
    Ok(rate.ok_or_else(|| format!("wrk failed: {report}"))?.trim().parse()?)
}

fn runner(
    bench: &Bench,
    server: &Mock,
    work: &str,
    goal: &str,
    [files, requests, runs]: [usize; 3],
) -> Result<()> {
    let name = format!("{files}x{requests}");
    let folder = bench.folder.path().join(&name);
    fs::create_dir(&folder)?;
    for file in 0..files {
        let (mut ours, mut theirs) =
            (format!("protocol: http\ntests: server\ncases:\n- id: c{file}\n  steps:\n"), String::new());
        for request in 0..requests {
            ours += &format!(
                "  - send: {{path: /q/{request}}}\n  - expect: {{status: 200, json: {{status: QUEUED, queueData: {{sizeA: 1}}}}}}\n"
            );
            theirs += &format!("GET http://{}/q/{request}\nHTTP 200\n[Asserts]\n", server.address);
            theirs += "jsonpath \"$.status\" == \"QUEUED\"\njsonpath \"$.queueData.sizeA\" == 1\n";
        }
        fs::write(folder.join(format!("{file}.yaml")), ours)?;
        fs::write(folder.join(format!("{file}.hurl")), theirs)?;
    }
    let ours = bench.time(runs, &format!("run {name} --target {}", server.address), None)?;
    let theirs = median(runs, || {
        let started = Instant::now();
        let status = Command::new("hurl")
            .arg("--test")
            .arg(&folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()?;
        if status.success() { Ok(started.elapsed()) } else { Err("hurl failed".into()) }
    })?;
    row(work, goal, format!("{} and {}: {:.1}x", ms(ours), ms(theirs), theirs.div_duration_f64(ours)));
    Ok(())
}

fn exchange(stream: &mut TcpStream, request: &str) -> Result<String> {
    stream.write_all(request.as_bytes())?;
    let mut response = [0; 2048];
    let length = stream.read(&mut response)?;
    Ok(String::from_utf8_lossy(&response[..length]).into_owned())
}

/// Queues runners for whom nobody hosts, and returns the wrk script with which the last of them polls.
fn fill_queue(mock: &Mock) -> Result<String> {
    let mut stream = TcpStream::connect(&mock.address)?;
    let body = |check_only| {
        format!(
            r#"{{"category":"c","rank":1,"side":"B","latencies":[],"additionalUserIds":[],"checkOnly":{check_only},"gameMode":"Default","region":"EU","countA":1,"countB":5}}"#
        )
    };
    let mut cookie = String::new();
    for player in 0..WAITING_PLAYERS {
        let login = exchange(
            &mut stream,
            &format!("POST /api/v1/auth/provider/steam/login?token={player} HTTP/1.1\r\n\r\n"),
        )?;
        login
            .split_once("set-cookie: ")
            .and_then(|(_, rest)| rest.split(';').next())
            .ok_or("no cookie")?
            .clone_into(&mut cookie);
        let join = format!(
            "POST /api/v1/queue HTTP/1.1\r\ncookie: {cookie}\r\ncontent-length: {}\r\n\r\n{}",
            body(false).len(),
            body(false)
        );
        exchange(&mut stream, &join)?
            .contains(&format!(r#""sizeB":{}"#, player + 1))
            .then_some(())
            .ok_or("a join failed")?;
    }
    Ok(format!("wrk.method = 'POST'\nwrk.body = '{}'\nwrk.headers['Cookie'] = '{cookie}'\n", body(true)))
}

pub fn measure(bench: &Bench) -> Result<()> {
    let nginx = nginx(bench)?;
    runner(bench, &nginx, "One HTTP request, beside Hurl", "3x", [1, 1, 101])?;
    runner(bench, &nginx, "200 files of 10 requests, beside Hurl", "3x", [200, 10, 9])?;
    runner(bench, &nginx, "One file of 5,000 requests, beside Hurl", "2x", [1, 5_000, 7])?;
    let mut stream = TcpStream::connect(&nginx.address)?;
    let bare = median(5, || {
        let started = Instant::now();
        (0..5_000).try_for_each(|_| exchange(&mut stream, "GET /q HTTP/1.1\r\nhost: a\r\n\r\n").map(drop))?;
        Ok(started.elapsed())
    });
    row("The same 5,000 from a bare client that checks nothing", "", ms(bare?));

    let mock = bench.mock("matchmaking")?;
    let (ours, static_bytes) = (wrk(bench, &mock, REGIONS, 5, "")?, wrk(bench, &nginx, REGIONS, 5, "")?);
    let beside = |theirs: f64| format!("{ours:.0} and {theirs:.0}: {:.2}x", ours / theirs);
    row("The mock's regions, requests a second, beside nginx", "0.8x", beside(static_bytes));
    row("That mock's peak memory", "under 20 MiB", mock.peak_memory());
    let polls = wrk(bench, &mock, "/api/v1/queue", 5, &fill_queue(&mock)?)?;
    row(
        "A poll with 10,000 players waiting, beside that route",
        "0.5x",
        format!("{polls:.0}: {:.2}x", polls / ours),
    );
    row("Its peak memory with those players", "", mock.peak_memory());
    let wiremock = wiremock(bench)?;
    wrk(bench, &wiremock, REGIONS, 30, "")?;
    row(
        "The mock's regions beside WireMock, warmed for 30 s",
        "2.5x",
        beside(wrk(bench, &wiremock, REGIONS, 5, "")?),
    );
    Ok(())
}
