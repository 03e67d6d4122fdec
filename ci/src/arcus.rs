//! Start-up, growth with size, and a TCP mock beside a bare echo server.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use crate::{Bench, Mock, Result, median, ms, row};

const INFO_REQUEST: [u8; 8] = [1, 1, 0x20, 0, 0, 0, 0, 0];
const ROUND_TRIPS: u32 = 20_000;

impl Bench {
    /// A scenario of `cases` cases that each log in and then make `requests` requests.
    fn scenario(&self, mock: &Mock, runs: usize, cases: usize, requests: usize) -> Result<Duration> {
        let request = "      - send: {type: info_request}\n      - expect: {type: info_response, payload: {map: harbor}}\n";
        let login = "      - send: {type: initialization, payload: {password: letmein42}}\n      - expect: {type: acknowledged}\n";
        let cases: String = (0..cases)
            .map(|id| format!("  - id: c{id}\n    steps:\n{login}{}", request.repeat(requests)))
            .collect();
        fs::write(
            self.folder.path().join("s.yaml"),
            format!("protocol: arcus\ntests: server\ncases:\n{cases}"),
        )?;
        self.time(runs, &format!("run s.yaml --target {}", mock.address), None)
    }

    fn decode(&self, frames: usize) -> Result<Duration> {
        let path = self.folder.path().join("frames");
        fs::write(&path, "00710000000000030000000c7b22737461747573223a347d\n".repeat(frames))?;
        self.time(3, "decode arcus --profile v2 --from server -", Some(&path))
    }
}

/// Requests a second on one connection, each waiting for its response.
fn round_trips(address: &str, first: &[u8]) -> Result<f64> {
    let mut stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    let mut exchange = |request: &[u8]| -> Result<()> {
        stream.write_all(request)?;
        if stream.read(&mut [0; 512])? == 0 { Err("the server closed".into()) } else { Ok(()) }
    };
    exchange(first)?;
    let time = median(5, || {
        let started = Instant::now();
        (0..ROUND_TRIPS).try_for_each(|_| exchange(&INFO_REQUEST))?;
        Ok(started.elapsed())
    })?;
    Ok(f64::from(ROUND_TRIPS) / time.as_secs_f64())
}

fn echo_server() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?.to_string();
    std::thread::spawn(move || -> std::io::Result<()> {
        let (mut stream, _) = listener.accept()?;
        let mut buffer = [0; 512];
        while let length @ 1.. = stream.read(&mut buffer)? {
            stream.write_all(&buffer[..length])?;
        }
        Ok(())
    });
    Ok(address)
}

pub fn measure(bench: &Bench) -> Result<()> {
    let mock = bench.mock("arcus")?;
    let tenfold = |small: Duration, large: Duration| format!("{}; {}", ms(small), ms(large));

    row(
        "One Arcus request and its check, start to exit, probes included",
        "under 4 ms",
        ms(bench.scenario(&mock, 301, 1, 0)?),
    );
    row(
        "Every Arcus case against the mocks",
        "under 2 s",
        ms(bench.time(11, "run arcus --mock --profile v2", None)?
            + bench.time(11, "run arcus --mock", None)?),
    );
    row("`run --mock`: every case of every protocol", "under 5 s", ms(bench.time(5, "run --mock", None)?));
    let ready = median(101, || {
        let started = Instant::now();
        bench.mock("arcus").map(|_mock| started.elapsed())
    });
    row("A mock, from start to ready", "under 20 ms", ms(ready?));
    let sizes = (bench.scenario(&mock, 5, 1, 2_000)?, bench.scenario(&mock, 5, 1, 20_000)?);
    row("One case of 2,000; of 20,000 requests", "linear", tenfold(sizes.0, sizes.1));
    let sizes = (bench.scenario(&mock, 5, 200, 1)?, bench.scenario(&mock, 5, 2_000, 1)?);
    row("200; 2,000 cases", "linear", tenfold(sizes.0, sizes.1));
    row(
        "`decode` of 100,000; of 1,000,000 frames",
        "linear",
        tenfold(bench.decode(100_000)?, bench.decode(1_000_000)?),
    );
    let login = b"\x01\x01\x01\x00\x18\0\0\0{\"password\":\"letmein42\"}";
    let (served, echoed) = (round_trips(&mock.address, login)?, round_trips(&echo_server()?, login)?);
    row(
        "The mock's round trips a second, beside a bare echo server",
        "",
        format!("{served:.0} and {echoed:.0}: {:.2}x", served / echoed),
    );
    row("That mock's peak memory after all of the above", "under 20 MiB", mock.peak_memory());
    Ok(())
}
