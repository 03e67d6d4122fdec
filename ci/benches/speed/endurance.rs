//! Mocks under crowds, long use and junk, and what the journal and rules cost them.

use std::io::{Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::sockets::socket;
use crate::{Bench, Mock, Result, row};

const CROWD: usize = 10_000;
const MESSAGES: usize = 10_000_000;
const JUNK_INPUTS: usize = 5000;
const OVERSIZED_BYTES: usize = 1 << 20;
/// How many requests are outstanding when a rate is measured.
const WINDOW: usize = 16;

/// A mock, with what opens a conversation, a request that gets one reply, and the text field of that request.
struct Subject {
    protocol: &'static str,
    options: &'static str,
    first: Option<&'static str>,
    request: &'static str,
    field: &'static str,
}

#[rustfmt::skip]
const SUBJECTS: [Subject; 7] = [
    Subject { protocol: "arcus", options: "", first: Some(r#"{"type":"initialization","payload":{"password":"letmein42"}}"#), request: "info_request", field: "payload_text" },
    Subject { protocol: "rcon", options: "", first: None, request: "ping", field: "text" },
    Subject { protocol: "source-rcon", options: "", first: Some(r#"{"type":"auth","id":1,"password":"LetMeIn42"}"#), request: r#"{"type":"command","id":2,"body":"echo a"}"#, field: "body" },
    Subject { protocol: "matchmaking", options: "", first: None, request: r#"{"path":"/api/v1/config/MATCH_MAKING_REGIONS/raw"}"#, field: "path" },
    Subject { protocol: "rtype", options: " --set first_port=0", first: None, request: "ping", field: "body" },
    Subject { protocol: "arma3", options: " --set challenge_info=no", first: None, request: r#"{"type":"info_request"}"#, field: "query" },
    Subject { protocol: "battleye", options: " --set greeting=none", first: Some(r#"{"type":"login","password":"LetMeIn42"}"#), request: r#"{"type":"command","sequence":0,"text":"echo a"}"#, field: "text" },
];

enum Peer {
    Tcp(TcpStream),
    Udp(UdpSocket),
}

struct Client {
    first: Option<Vec<u8>>,
    request: Vec<u8>,
    is_udp: bool,
}

impl Peer {
    fn send(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        match self {
            Self::Tcp(stream) => stream.write_all(bytes),
            Self::Udp(socket) => socket.send(bytes).map(drop),
        }
    }

    fn receive(&mut self) -> Result<()> {
        let length = match self {
            Self::Tcp(stream) => stream.read(&mut [0; 2048])?,
            Self::Udp(socket) => socket.recv(&mut [0; 2048])?,
        };
        if length == 0 { Err("the mock closed".into()) } else { Ok(()) }
    }
}

impl Client {
    fn reach(&self, mock: &Mock) -> Result<Peer> {
        if self.is_udp {
            return socket(&mock.address).map(Peer::Udp);
        }
        let stream = TcpStream::connect(&mock.address)?;
        stream.set_nodelay(true).and_then(|()| stream.set_read_timeout(Some(Duration::from_secs(30))))?;
        Ok(Peer::Tcp(stream))
    }

    fn open(&self, mock: &Mock, count: usize) -> Result<Vec<Peer>> {
        let open = |_| {
            let mut peer = self.reach(mock)?;
            peer.send(self.first.as_ref().unwrap_or(&self.request))?;
            peer.receive().map(|()| peer)
        };
        (0..count).map(open).collect()
    }

    /// Requests a second, with one outstanding on each peer.
    fn rate(&self, peers: &mut [Peer], rounds: usize) -> Result<f64> {
        let started = Instant::now();
        for _ in 0..rounds {
            for some in peers.chunks_mut(WINDOW) {
                some.iter_mut().try_for_each(|peer| peer.send(&self.request))?;
                some.iter_mut().try_for_each(Peer::receive)?;
            }
        }
        Ok((rounds * peers.len()) as f64 / started.elapsed().as_secs_f64())
    }

    /// The median of each mock's rate over that of the first, all measured in turn.
    fn ratios(&self, mocks: &[Mock]) -> Result<Vec<f64>> {
        let mut peers = mocks.iter().map(|mock| self.open(mock, WINDOW)).collect::<Result<Vec<_>>>()?;
        let mut ratios = vec![Vec::new(); mocks.len()];
        for _ in 0..15 {
            let rates = peers.iter_mut().map(|peers| self.rate(peers, 1000)).collect::<Result<Vec<_>>>()?;
            ratios.iter_mut().zip(&rates).for_each(|(own, rate)| own.push(rate / rates[0]));
        }
        ratios.iter_mut().for_each(|own| own.sort_by(f64::total_cmp));
        Ok(ratios[1..].iter().map(|own| own[own.len() / 2]).collect())
    }

    /// Each from a peer of its own: noise, a request with a changed byte, or a request that goes on and on.
    fn send_junk(&self, mock: &Mock) -> Result<()> {
        let mut dice = fastrand::Rng::with_seed(1);
        for number in 0..JUNK_INPUTS {
            let mut junk = self.request.clone();
            match number % 3 {
                0 => junk = std::iter::repeat_with(|| dice.u8(..)).take(number % 2000).collect(),
                1 => junk[number % self.request.len()] = 0xff,
                _ => {
                    junk.truncate(self.request.len() / 4);
                    junk.resize(if self.is_udp { 60_000 } else { OVERSIZED_BYTES }, b'x');
                }
            }
            // The mock may close before all is written.
            let _ = self.reach(mock)?.send(&junk);
            if number % WINDOW == 0 {
                self.open(mock, 1)?;
            }
        }
        Ok(())
    }
}

pub fn measure(bench: &Bench) -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    let only = std::env::args()
        .skip_while(|argument| argument != "endurance")
        .nth(1)
        .filter(|only| only != "--bench");
    SUBJECTS
        .iter()
        .filter(|subject| only.as_ref().is_none_or(|only| only == subject.protocol))
        .try_for_each(|subject| endure(bench, subject))
}

fn endure(bench: &Bench, Subject { protocol, options, first, request, field }: &Subject) -> Result<()> {
    let encode = |message: &str| -> Result<Vec<u8>> {
        let output =
            Command::new(&bench.binary).args(["encode", protocol, "--from", "client", message]).output()?;
        Ok(hex::decode(output.stdout.trim_ascii())?)
    };
    let is_udp = matches!(*protocol, "arma3" | "battleye");
    let client = Client { first: first.map(encode).transpose()?, request: encode(request)?, is_udp };
    let start = |more: &str| bench.mock(&format!("{protocol}{options}{more}"));
    let rule = |number| match number % 4 {
        0 => format!("{{received: {{{field}: {{$regex: '^/other-{number}$'}}}}, drop: true}}"),
        _ => format!("{{received: {{{field}: /other-{number}}}, drop: true}}"),
    };
    let rules = bench.folder.path().join("hundred.yaml");
    std::fs::write(&rules, format!("rules: [{}]", (0..100).map(rule).collect::<Vec<_>>().join(", ")))?;
    let ratios = client.ratios(&[
        start("")?,
        start(" --admin 0")?,
        start(&format!(" --rules {}", rules.display()))?,
    ])?;
    row(
        &format!("`{protocol}`: rate with the journal; with 100 rules"),
        "0.8x",
        format!("{:.2}x; {:.2}x", ratios[0], ratios[1]),
    );

    // The suite waits for the protocol's timers.
    let mock = start(" --admin 0 --time-scale 5")?;
    let mut peers = client.open(&mock, WINDOW)?;
    // A request and its reply are two messages.
    let tenth = MESSAGES / 20 / WINDOW;
    let early = client.rate(&mut peers, tenth).map(|_| mock.peak_memory())?;
    let late = client.rate(&mut peers, 9 * tenth).map(|_| mock.peak_memory())?;
    row("Its memory with the journal, after one; ten million messages", "flat", format!("{early}; {late}"));

    client.send_junk(&mock)?;
    // Among the disruptive cases of Arcus are some that rightly stop the game.
    let (memory, harm) = (mock.peak_memory(), if *protocol == "arcus" { "" } else { " --disruptive" });
    let suite = format!(
        "run {protocol}/server --target {}{options} --time-scale 5 --allow-incomplete{harm}",
        mock.address
    );
    row(
        "After 5,000 junk and oversized inputs, with its suite passing",
        "under 64 MiB",
        bench.time(1, &suite, None).map(|_| memory)?,
    );

    let mock = start("")?;
    client.rate(&mut client.open(&mock, CROWD)?, 2)?;
    row("With 10,000 peers, each answered three times", "", mock.peak_memory());
    Ok(())
}
