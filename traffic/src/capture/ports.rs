//! Which ports of a capture are a server's: those that the user names, or those that are seen to speak the protocol.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use netconform_protocols::{Dialect, Message, Side};
use netconform_syntax::{Error, Result};

use super::packets::Packet;
use crate::tap::Tap;

/// How many packets with a payload decide what a flow speaks.
const TRIAL_PACKETS: usize = 16;
/// How many more are looked at while nothing tells which side is the server.
const TIED_PACKETS: usize = 4096;
/// From here up, systems hand out ports to clients.
const FIRST_EPHEMERAL_PORT: u16 = 32_768;
const MAX_TRIALS: usize = 16_384;

/// By whether it is UDP, the port, and the host unless any will do.
#[derive(Default)]
pub struct ServerPorts(BTreeMap<(bool, u16, Option<IpAddr>), Arc<Dialect>>);

impl ServerPorts {
    /// Each is `PORT` for the first endpoint, or `ENDPOINT=PORT`.
    pub fn read(given: &[String], dialect: &Arc<Dialect>) -> Result<Self> {
        let mut ports = Self::default();
        for text in given {
            let (endpoint, port) = text.split_once('=').unwrap_or((&dialect.endpoint, text));
            let port =
                port.parse().map_err(|_| Error::new(format!("`{text}` is not a port, or ENDPOINT=PORT")))?;
            ports.add(None, port, dialect.at(endpoint)?);
        }
        Ok(ports)
    }

    pub(super) fn add(&mut self, host: Option<IpAddr>, port: u16, dialect: Arc<Dialect>) {
        self.0.entry((dialect.is_udp(), port, host)).or_insert(dialect);
    }

    pub(super) fn get(&self, is_udp: bool, address: SocketAddr) -> Option<&Arc<Dialect>> {
        [Some(address.ip()), None].into_iter().find_map(|host| self.0.get(&(is_udp, address.port(), host)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each as `ENDPOINT=PORT`.
    pub fn names(&self) -> BTreeSet<String> {
        self.0.iter().map(|((_, port, _), dialect)| format!("{}={port}", dialect.endpoint)).collect()
    }
}

pub(super) struct Detector {
    endpoints: Vec<Arc<Dialect>>,
    found: ServerPorts,
    trials: HashMap<(bool, [SocketAddr; 2]), Trial>,
}

struct Trial {
    packets: usize,
    readings: Vec<Reading>,
}

/// One way to take a flow.
struct Reading {
    server: SocketAddr,
    tap: Tap,
    evidence: usize,
    /// Valid messages less faulty ones.
    balance: isize,
}

/// How much a message says for having been read the right way: one of the other side's has fewer fields, if any.
fn evidence(dialect: &Dialect, from: Side, message: &Message) -> usize {
    let is_typed = message.kind().is_some() || dialect.message_types().next().is_none();
    // Any web server's response could pass for one of the protocol's.
    let counts = is_typed && message.findings.is_empty() && !(dialect.is_http() && from == Side::Server);
    message
        .value
        .as_object()
        .filter(|_| counts)
        .map_or(0, |fields| fields.keys().filter(|name| *name != "type").count())
}

impl Detector {
    pub fn new(dialect: &Arc<Dialect>) -> Self {
        let endpoints =
            dialect.protocol.endpoints().iter().filter_map(|name| dialect.at(name).ok()).collect();
        Self { endpoints, found: ServerPorts::default(), trials: HashMap::new() }
    }

    pub fn see(&mut self, packet: &Packet<'_>) {
        let (is_udp, mut ends) = (packet.tcp.is_none(), [packet.destination, packet.source]);
        let opener = packet.tcp.as_ref().filter(|tcp| tcp.syn()).map(|tcp| ends[usize::from(tcp.ack())]);
        if (packet.payload.is_empty() && opener.is_none())
            || ends.iter().any(|end| self.found.get(is_udp, *end).is_some())
        {
            return;
        }
        if self.trials.len() >= MAX_TRIALS {
            self.decide_all();
        }
        ends.sort();
        let trial = self.trials.entry((is_udp, ends)).or_insert_with(|| {
            let servers = ends.into_iter().filter(|end| opener.is_none_or(|server| server == *end));
            let endpoints = self.endpoints.iter().filter(|dialect| dialect.is_udp() == is_udp);
            let readings = servers.flat_map(|server| {
                endpoints.clone().map(move |dialect| Reading {
                    server,
                    tap: Tap::new(dialect, false),
                    evidence: 0,
                    balance: 0,
                })
            });
            Trial { packets: 0, readings: readings.collect() }
        });
        for reading in trial.readings.iter_mut().filter(|_| !packet.payload.is_empty()) {
            let from = if packet.source == reading.server { Side::Server } else { Side::Client };
            let messages = reading.tap.feed(from, packet.payload);
            for message in &messages {
                reading.evidence += evidence(&reading.tap.dialect, from, message);
                reading.balance += if message.findings.is_empty() { 1 } else { -1 };
            }
        }
        trial.packets += 1;
        if trial.packets >= TRIAL_PACKETS && (trial.packets >= TIED_PACKETS || !trial.is_tied()) {
            trial.decide(&mut self.found);
        }
    }

    fn decide_all(&mut self) {
        let mut trials: Vec<_> = self.trials.drain().collect();
        trials.sort_by_key(|(ends, trial)| (trial.is_tied(), *ends));
        trials.iter_mut().for_each(|(_, trial)| trial.decide(&mut self.found));
    }

    pub fn finish(mut self) -> ServerPorts {
        self.decide_all();
        self.found
    }
}

impl Trial {
    fn contenders(&self) -> impl Iterator<Item = &Reading> + Clone {
        self.readings.iter().filter(|reading| reading.evidence > 0)
    }

    fn is_tied(&self) -> bool {
        let best = self.contenders().map(|reading| reading.balance).max();
        self.contenders().filter(|reading| Some(reading.balance) == best).count() > 1
    }

    fn decide(&mut self, found: &mut ServerPorts) {
        let is_known = self
            .readings
            .iter()
            .any(|reading| found.get(reading.tap.dialect.is_udp(), reading.server).is_some());
        let rank = |reading: &&Reading| {
            (
                reading.balance,
                reading.server.port() < FIRST_EPHEMERAL_PORT,
                reading.evidence,
                std::cmp::Reverse(reading.server.port()),
            )
        };
        if let Some(best) = self.contenders().max_by_key(rank).filter(|_| !is_known) {
            found.add(Some(best.server.ip()), best.server.port(), best.tap.dialect.clone());
        }
        self.readings.clear();
    }
}
