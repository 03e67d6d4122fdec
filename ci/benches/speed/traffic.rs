//! What the proxy adds to a round trip, and `inspect` beside tshark.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use etherparse::PacketBuilder;
use pcap_file::pcap::{PcapPacket, PcapWriter};

use crate::sockets::{ROUND_TRIPS, round_trips, tcp_echo};
use crate::{Bench, Mock, Result, median, ms, row};

const CONNECTIONS: usize = 50;
const SEGMENT_BYTES: usize = 1448;

fn packet(id: usize, code: u32, body: &str) -> Vec<u8> {
    [
        &(body.len() as u32 + 10).to_le_bytes()[..],
        &(id as u32).to_le_bytes(),
        &code.to_le_bytes(),
        body.as_bytes(),
        &[0, 0],
    ]
    .concat()
}

/// Source RCON on many connections at once, each segment acknowledged. Replies have up to `longest` bytes.
fn write_capture(path: &Path, size: usize, longest: usize) -> Result<usize> {
    let (mut file, mut dice) =
        (PcapWriter::new(BufWriter::new(File::create(path)?))?, fastrand::Rng::with_seed(1));
    let (mut next, mut written, mut packets) = ([[0_u32; 2]; CONNECTIONS], 0, 0);
    let words: String = (0..4096).map(|at| if at % 7 == 6 { ' ' } else { dice.alphanumeric() }).collect();
    for round in 0.. {
        let (connection, reply) =
            (round % CONNECTIONS, packet(round + 1, 0, &words[..dice.usize(..longest)]));
        let (ports, next, request) =
            ([40_000 + connection as u16, 27_015], &mut next[connection], packet(round + 1, 2, "status"));
        let opening = [(0, None), (1, None)].into_iter().filter(|_| round < CONNECTIONS);
        let replies =
            reply.chunks(SEGMENT_BYTES).flat_map(|segment| [(1, Some(segment)), (0, Some(&[][..]))]);
        for (side, payload) in opening.chain([(0, Some(&request[..]))]).chain(replies) {
            let ip = PacketBuilder::ethernet2([2; 6], [4; 6]).ipv4(
                [10, 0, 0, 1 + side as u8],
                [10, 0, 0, 2 - side as u8],
                64,
            );
            let tcp = ip.tcp(ports[side], ports[1 - side], next[side], 60_000);
            let tcp = if payload.is_none() && side == 0 { tcp } else { tcp.ack(next[1 - side]) };
            let mut frame = Vec::new();
            if payload.is_none() { tcp.syn() } else { tcp }.write(&mut frame, payload.unwrap_or_default())?;
            next[side] += payload.map_or(1, <[u8]>::len) as u32;
            written += file.write_packet(&PcapPacket::new(
                Duration::from_micros(50 * packets as u64),
                frame.len() as u32,
                &frame[..],
            )?)?;
            packets += 1;
        }
        if written >= size {
            break;
        }
    }
    Ok(packets)
}

/// With the last peak of memory that was seen.
fn timed(command: &mut Command) -> Result<(Duration, String)> {
    let started = Instant::now();
    let mut running =
        Mock { child: command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?, address: String::new() };
    let mut memory = String::new();
    while running.child.try_wait()?.is_none() {
        memory = Some(running.peak_memory()).filter(|peak| peak.ends_with("MiB")).unwrap_or(memory);
        std::thread::sleep(Duration::from_millis(5));
    }
    if running.child.wait()?.success() {
        Ok((started.elapsed(), memory))
    } else {
        Err(format!("{command:?} failed").into())
    }
}

pub fn measure(bench: &Bench) -> Result<()> {
    let (mock, echo) = (bench.mock("source-rcon")?, tcp_echo()?);
    let proxy = bench.listening("proxy", &format!("source-rcon --target {}", mock.address))?;
    let mut times = [const { Vec::new() }; 3];
    for (at, address) in [&mock.address, &proxy.address, &echo].into_iter().enumerate().cycle().take(3 * 7) {
        times[at]
            .push(round_trips(address, &packet(1, 3, "LetMeIn42"), &packet(2, 2, "echo a"))? / ROUND_TRIPS);
    }
    let [direct, proxied, bare] =
        times.map(|mut times| median(times.len(), || Ok(times.pop().unwrap_or_default())));
    let (added, bare) = (proxied?.saturating_sub(direct?), bare?);
    row(
        "What the proxy adds to a request, beside a bare round trip",
        "at most 1x",
        format!("{added:.1?} and {bare:.1?}: {:.2}x", added.div_duration_f64(bare)),
    );

    let path = bench.folder.path().join("capture.pcap");
    for (size, longest, what) in
        [(100, 60, "short replies"), (100, 4000, "replies of up to 4 kB"), (1000, 4000, "those")]
    {
        let packets = write_capture(&path, size * 1_000_000, longest)?;
        let inspect = |options: &[&str]| {
            timed(Command::new(&bench.binary).args(["inspect", "source-rcon"]).arg(&path).args(options))
        };
        let ((ours, memory), (quiet, _), (theirs, _)) =
            (inspect(&[])?, inspect(&["--quiet"])?, timed(Command::new("tshark").arg("-r").arg(&path))?);
        let result = format!(
            "{} and {}: {:.1}x; {:.1}x with `--quiet`; {memory}",
            ms(ours),
            ms(theirs),
            theirs.div_duration_f64(ours),
            theirs.div_duration_f64(quiet)
        );
        row(
            &format!("`inspect` of {size} MB of {what} ({packets} packets), beside `tshark -r`"),
            "2x",
            result,
        );
    }
    Ok(())
}
