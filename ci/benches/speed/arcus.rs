//! Start-up, growth with size, and a TCP mock beside a bare echo server.

use std::fs;
use std::time::{Duration, Instant};

use crate::sockets::{ROUND_TRIPS, round_trips, tcp_echo};
use crate::{Bench, Mock, Result, beside_echo, median, ms, row};

const INFO_REQUEST: [u8; 8] = [1, 1, 0x20, 0, 0, 0, 0, 0];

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
    let (echo, time) = (tcp_echo()?, |address: &str| round_trips(address, login, &INFO_REQUEST));
    beside_echo("The Arcus mock's replies", ROUND_TRIPS, || time(&mock.address), || time(&echo))?;
    row("That mock's peak memory after all of the above", "under 20 MiB", mock.peak_memory());
    Ok(())
}
