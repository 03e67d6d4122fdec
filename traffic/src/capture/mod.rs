//! Judges the conversations in a capture, one packet at a time.

mod file;
mod flows;
mod packets;
mod ports;
mod reassembly;

use std::io::{Read, Write};
use std::sync::Arc;

use netconform_protocols::Dialect;

use crate::Witness;
use file::Stop;
use flows::{Flows, When};
use packets::Packets;
use ports::Detector;
pub use ports::ServerPorts;

const PRINTED_AT_ONCE: usize = 32 << 10;

/// What there was in a capture beside its messages.
pub struct Inspection {
    pub ports: ServerPorts,
    pub packets: usize,
    /// Those that belong to a judged connection.
    pub used_packets: usize,
    /// What the reader should know of the capture itself, a sentence each.
    pub notes: Vec<String>,
    /// Whether some of the file could not be read.
    pub is_damaged: bool,
}

impl ServerPorts {
    /// The error says why this is no capture.
    pub fn detect(capture: impl Read, dialect: &Arc<Dialect>) -> Result<Self, String> {
        let (mut packets, mut detector) = (Packets::new(), Detector::new(dialect));
        file::read(capture, |frame| packets.open(&frame).iter().for_each(|packet| detector.see(packet)))?;
        Ok(detector.finish())
    }
}

impl Inspection {
    /// Prints the conversations to `out`, at once if the capture `is_live`. The error says why this is no capture.
    pub fn run(
        capture: impl Read,
        ports: ServerPorts,
        witness: &mut Witness,
        out: &mut impl Write,
        is_live: bool,
    ) -> Result<Self, String> {
        let (mut packets, mut flows, mut started) = (Packets::new(), Flows::new(ports), None);
        let (mut when, mut used_packets) = (When::default(), 0);
        // A reader that has gone away must not cost the verdict.
        let mut print =
            |witness: &mut Witness| _ = out.write_all(witness.lines.drain(..).as_str().as_bytes());
        let stop = file::read(capture, |frame| {
            when = When {
                at: frame.time.saturating_sub(*started.get_or_insert(frame.time)),
                packet: when.packet + 1,
            };
            used_packets +=
                usize::from(packets.open(&frame).is_some_and(|packet| flows.take(&packet, when, witness)));
            (is_live || witness.lines.len() > PRINTED_AT_ONCE).then(|| print(witness));
        })?;
        let mut notes = Vec::new();
        let (ports, missing_bytes) = flows.finish(when, witness);
        print(witness);
        notes.extend(
            (missing_bytes > 0)
                .then(|| format!("{missing_bytes} bytes that were sent are not in the capture")),
        );
        notes.extend(
            packets.unknown_links.iter().map(|link| format!("packets of link type {link} cannot be read")),
        );
        notes.extend(stop.as_ref().map(|stop| match stop {
            Stop::CutShort => format!("the file is cut short after packet {}", when.packet),
            Stop::Broken(reason) => format!("the file is damaged after packet {}: {reason}", when.packet),
        }));
        Ok(Self {
            ports,
            packets: when.packet,
            used_packets,
            notes,
            is_damaged: matches!(stop, Some(Stop::Broken(_))),
        })
    }
}
