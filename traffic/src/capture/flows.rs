//! The connections of a capture.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use netconform_harness::Moment;
use netconform_protocols::{Dialect, Side};

use super::packets::Packet;
use super::ports::ServerPorts;
use super::reassembly::{Piece, Stream};
use crate::tap::Tap;
use crate::{Witness, announced_endpoint, announced_port};

/// Past either, those that were heard from longest ago are no longer followed.
const MAX_FLOWS: usize = 16_384;
const MAX_HELD_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct When {
    pub at: Duration,
    pub packet: usize,
}

/// Whether it is UDP, the client and the server.
type Key = (bool, SocketAddr, SocketAddr);

pub(super) struct Flows {
    ports: ServerPorts,
    open: HashMap<Key, Flow>,
    /// Opened by a client that happens to have a server's port.
    foreign: HashSet<Key>,
    bytes_since_weighing: usize,
    missing_bytes: u64,
}

struct Flow {
    /// By side.
    streams: [Stream; 2],
    /// The client's first sequence number, which tells a new connection from a repeated SYN.
    opening: Option<u32>,
    last_packet: usize,
    reader: Reader,
}

struct Reader {
    id: u64,
    dialect: Arc<Dialect>,
    tap: Tap,
    announced: Vec<u16>,
    missing_bytes: u64,
}

impl Reader {
    fn take(&mut self, from: Side, piece: Piece<'_>, when: When, witness: &mut Witness) {
        let moment =
            Moment { dialect: &self.dialect, connection: self.id, at: when.at, packet: Some(when.packet) };
        match piece {
            Piece::Bytes(bytes) => {
                for message in witness.read(moment, from, &mut self.tap, bytes) {
                    match from {
                        Side::Client => self.tap.ask(&message),
                        Side::Server => self.announced.extend(announced_port(&message)),
                    }
                }
            }
            Piece::Gap(length) => {
                (!self.dialect.is_udp()).then(|| self.tap.lose_place(from));
                self.missing_bytes += length;
                witness.watch.disturb(Some(self.id));
                witness.watch.disturb(None);
                witness.note(moment, &format!("{length} bytes from the {from} are not in the capture"));
            }
            Piece::End => _ = witness.ended(moment, from, &mut self.tap),
        }
    }
}

impl Flows {
    pub fn new(ports: ServerPorts) -> Self {
        Self {
            ports,
            open: HashMap::new(),
            foreign: HashSet::new(),
            bytes_since_weighing: 0,
            missing_bytes: 0,
        }
    }

    /// Who sent it, if it is to or from a server's port.
    fn place(&self, packet: &Packet<'_>) -> Option<(Side, Key)> {
        let is_udp = packet.tcp.is_none();
        let ways = [
            (Side::Client, (is_udp, packet.source, packet.destination)),
            (Side::Server, (is_udp, packet.destination, packet.source)),
        ];
        let mut ways = ways.into_iter().filter(|(_, (.., server))| self.ports.get(is_udp, *server).is_some());
        let first = ways.next()?;
        Some(ways.find(|(_, key)| self.open.contains_key(key)).unwrap_or(first))
    }

    /// Says whether it belongs to a connection that is judged.
    pub fn take(&mut self, packet: &Packet<'_>, when: When, witness: &mut Witness) -> bool {
        let Some((from, key)) = self.place(packet) else { return false };
        if let Some(tcp) = packet.tcp.as_ref().filter(|tcp| tcp.syn()) {
            self.foreign.remove(&key);
            if tcp.ack() == (from == Side::Client) {
                (self.foreign.len() >= MAX_FLOWS).then(|| self.foreign.clear());
                self.foreign.insert(key);
            }
        }
        if self.foreign.contains(&key) {
            return false;
        }
        let opening = packet.tcp.as_ref().filter(|tcp| tcp.syn()).map(|tcp| match from {
            Side::Client => tcp.sequence_number(),
            Side::Server => tcp.acknowledgment_number().wrapping_sub(1),
        });
        if opening.is_some() && self.open.get(&key).is_some_and(|flow| flow.opening != opening) {
            self.close(&key, when, witness);
        }
        if !self.open.contains_key(&key)
            && (opening.is_some() || key.0 || packet.payload.len() + packet.missing > 0)
        {
            self.begin(key, opening, when, witness);
        }
        let Some(flow) = self.open.get_mut(&key) else { return true };
        flow.last_packet = when.packet;
        let is_over = flow.take(from, packet, when, witness);
        if !flow.reader.announced.is_empty() {
            let learned =
                announced_endpoint(&flow.reader.dialect).and_then(|name| flow.reader.dialect.at(name).ok());
            flow.reader
                .announced
                .drain(..)
                .zip(learned.iter().cycle())
                .for_each(|(port, dialect)| self.ports.add(Some(key.2.ip()), port, dialect.clone()));
        }
        is_over.then(|| self.close(&key, when, witness));
        self.bytes_since_weighing += packet.payload.len();
        if self.open.len() > MAX_FLOWS || self.bytes_since_weighing > MAX_HELD_BYTES {
            self.make_room(when, witness);
        }
        true
    }

    fn begin(
        &mut self,
        key @ (is_udp, client, server): Key,
        opening: Option<u32>,
        when: When,
        witness: &mut Witness,
    ) {
        let Some(dialect) = self.ports.get(is_udp, server).cloned() else { return };
        witness.connections += 1;
        let moment = Moment {
            dialect: &dialect,
            connection: witness.connections,
            at: when.at,
            packet: Some(when.packet),
        };
        let lateness =
            if is_udp || opening.is_some() { "" } else { ", which was open before the capture began" };
        witness.opened(moment, &format!("{client} to {} {server}{lateness}", dialect.endpoint));
        (!is_udp && opening.is_none()).then(|| witness.watch.disturb(None));
        let tap = Tap::new(&dialect, opening.is_some());
        let reader =
            Reader { id: witness.connections, dialect, tap, announced: Vec::new(), missing_bytes: 0 };
        self.open.insert(key, Flow { streams: Default::default(), opening, last_packet: 0, reader });
    }

    fn close(&mut self, key: &Key, when: When, witness: &mut Witness) {
        let Some(Flow { mut streams, mut reader, .. }) = self.open.remove(key) else { return };
        for side in [Side::Client, Side::Server] {
            streams[side as usize].advance(true, &mut |piece| reader.take(side, piece, when, witness));
        }
        self.missing_bytes += reader.missing_bytes;
        witness.closed(
            Moment { dialect: &reader.dialect, connection: reader.id, at: when.at, packet: None },
            &mut reader.tap,
        );
    }

    /// The one that was heard from last is first.
    fn by_age(&self) -> Vec<(Key, usize)> {
        let mut flows: Vec<_> = self.open.iter().collect();
        flows.sort_by_key(|(_, flow)| std::cmp::Reverse(flow.last_packet));
        let weight = |flow: &Flow| {
            flow.reader.tap.weight() + flow.streams.iter().map(|stream| stream.waiting_bytes).sum::<usize>()
        };
        flows.into_iter().map(|(key, flow)| (*key, weight(flow))).collect()
    }

    fn make_room(&mut self, when: When, witness: &mut Witness) {
        let (room, mut held) = (if self.open.len() > MAX_FLOWS { MAX_FLOWS * 3 / 4 } else { MAX_FLOWS }, 0);
        for (place, (key, weight)) in self.by_age().into_iter().enumerate() {
            held += weight;
            (place >= room || (weight > 0 && held > MAX_HELD_BYTES)).then(|| self.close(&key, when, witness));
        }
        self.bytes_since_weighing = 0;
    }

    /// With how many bytes the capture lacks.
    pub fn finish(mut self, when: When, witness: &mut Witness) -> (ServerPorts, u64) {
        self.by_age().iter().rev().for_each(|(key, _)| self.close(key, when, witness));
        (self.ports, self.missing_bytes)
    }
}

impl Flow {
    /// Says whether the connection is over.
    fn take(&mut self, from: Side, packet: &Packet<'_>, when: When, witness: &mut Witness) -> bool {
        let Self { streams, reader, opening, .. } = self;
        let Some(tcp) = &packet.tcp else {
            let length = (packet.payload.len() + packet.missing) as u64;
            reader.take(
                from,
                if packet.missing > 0 { Piece::Gap(length) } else { Piece::Bytes(packet.payload) },
                when,
                witness,
            );
            return false;
        };
        if tcp.ack() {
            let other = &mut streams[from.peer() as usize];
            tcp.syn().then(|| other.add(tcp.acknowledgment_number(), &[], 0, false, &mut |_| {}));
            other.acknowledge(tcp.acknowledgment_number());
            other.advance(false, &mut |piece| reader.take(from.peer(), piece, when, witness));
        }
        if tcp.rst() {
            let moment =
                Moment { dialect: &reader.dialect, connection: reader.id, at: when.at, packet: None };
            witness.reset(moment, from, &reader.tap);
            return true;
        }
        if opening.is_some() && !tcp.syn() && !streams[from as usize].has_begun() {
            reader.tap.lose_place(from);
        }
        let first = tcp.sequence_number().wrapping_add(tcp.syn().into());
        streams[from as usize].add(first, packet.payload, packet.missing, tcp.fin(), &mut |piece| {
            reader.take(from, piece, when, witness)
        });
        streams.iter().all(|stream| stream.has_ended)
    }
}
