//! Times the release binary from outside, and prints the table in docs/performance.md.

mod arcus;
mod consoles;
mod described;
mod endurance;
mod http;
mod load;
mod sockets;
mod traffic;
mod udp;

use std::error::Error;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

type Part = fn(&Bench) -> Result<()>;

struct Bench {
    binary: PathBuf,
    folder: tempfile::TempDir,
}

struct Mock {
    child: Child,
    address: String,
}

impl Drop for Mock {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Mock {
    fn peak_memory(&self) -> String {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        let kib = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
        kib.map_or("not measured on this system".into(), |kib| format!("{:.1} MiB", kib / 1024.0))
    }
}

fn median(runs: usize, mut time: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut times = (0..runs).map(|_| time()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[runs / 2])
}

fn row(work: &str, goal: &str, result: impl std::fmt::Display) {
    println!("| {work} | {goal} | {result} |");
}

/// Times `count` requests to a mock and to a bare echo server, in turn, so that both meet the same machine.
fn beside_echo(
    what: &str,
    count: u32,
    mut mock: impl FnMut() -> Result<Duration>,
    mut echo: impl FnMut() -> Result<Duration>,
) -> Result<()> {
    let mut echoed = Vec::new();
    let served = median(9, || echo().map(|time| echoed.push(time)).and_then(|()| mock()))?;
    let echoed = median(9, || Ok(echoed.pop().unwrap_or_default()))?;
    let [served, echoed] = [served, echoed].map(|time| f64::from(count) / time.as_secs_f64());
    row(
        &format!("{what} a second, beside a bare echo server"),
        "0.8x",
        format!("{served:.0} and {echoed:.0}: {:.2}x", served / echoed),
    );
    Ok(())
}

fn ms(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}

impl Bench {
    fn time(&self, runs: usize, arguments: &str, stdin: Option<&Path>) -> Result<Duration> {
        median(runs, || {
            let mut command = Command::new(&self.binary);
            command
                .args(arguments.split(' '))
                .current_dir(self.folder.path())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            command.stdin(stdin.map(fs::File::open).transpose()?.map_or_else(Stdio::null, Stdio::from));
            let started = Instant::now();
            match command.status()?.success() {
                true => Ok(started.elapsed()),
                false => Err(format!("`netconform {arguments}` failed").into()),
            }
        })
    }

    fn mock(&self, arguments: &str) -> Result<Mock> {
        self.listening("mock", arguments)
    }

    fn listening(&self, name: &str, arguments: &str) -> Result<Mock> {
        let mut command = Command::new(&self.binary);
        let mut child = command
            .args([name, "--quiet"])
            .args(arguments.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().ok_or("no stdout")?).read_line(&mut line)?;
        let ready: serde_json::Value = serde_json::from_str(&line)?;
        Ok(Mock {
            child,
            address: ready["listening"]
                .as_object()
                .and_then(|all| all.values().next()?.as_str())
                .ok_or("no address")?
                .to_owned(),
        })
    }
}

fn main() -> Result<()> {
    if !Command::new(env!("CARGO")).args(["build", "--release", "-p", "netconform"]).status()?.success() {
        return Err("netconform does not build".into());
    }
    // This program is in `deps`, below the binary.
    let binary =
        std::env::current_exe()?.with_file_name(format!("../netconform{}", std::env::consts::EXE_SUFFIX));
    let bench = Bench { binary, folder: tempfile::tempdir()? };
    println!("| Work | Goal | Measured |\n|---|---|---|");
    let parts: [(&str, Part); 8] = [
        ("arcus", arcus::measure),
        ("udp", udp::measure),
        ("consoles", consoles::measure),
        ("http", http::measure),
        ("load", load::measure),
        ("described", described::measure),
        ("traffic", traffic::measure),
        ("endurance", endurance::measure),
    ];
    let only = std::env::args().skip(1).find(|argument| argument != "--bench");
    parts
        .iter()
        .filter(|(name, _)| only.as_ref().is_none_or(|only| only == name))
        .try_for_each(|(_, measure)| measure(&bench))
}
