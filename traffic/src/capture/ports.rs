//! Which ports of a capture are a server's: those that the user names, or those that are seen to speak the protocol.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::Arc;

use netconform_protocols::{Dialect, Message, Side};
use netconform_syntax::{Error, Result};

use super::packets::Packet;
use crate::tap::Tap;

/// How many packets with a payload decide what a flow speaks.
const TRIAL_PACKETS: usize = 16;
const MAX_TRIALS: usize = 16_384;

/// By whether it is UDP and the port.
#[derive(Default)]
pub struct ServerPorts(BTreeMap<(bool, u16), Arc<Dialect>>);

impl ServerPorts {
    /// Each is `PORT` for the first endpoint, or `ENDPOINT=PORT`.
    pub fn read(given: &[String], dialect: &Arc<Dialect>) -> Result<Self> {
        let mut ports = Self::default();
        for text in given {
            let (endpoint, port) = text.split_once('=').unwrap_or((&dialect.endpoint, text));
            let port =
                port.parse().map_err(|_| Error::new(format!("`{text}` is not a port, or ENDPOINT=PORT")))?;
            ports.add(port, dialect.at(endpoint)?);
        }
        Ok(ports)
    }

    pub(super) fn add(&mut self, port: u16, dialect: Arc<Dialect>) {
        self.0.entry((dialect.is_udp(), port)).or_insert(dialect);
    }

    pub(super) fn get(&self, is_udp: bool, port: u16) -> Option<&Arc<Dialect>> {
        self.0.get(&(is_udp, port))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each as `ENDPOINT=PORT`.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|((_, port), dialect)| format!("{}={port}", dialect.endpoint))
    }
}

pub(super) struct Detector {
    endpoints: Vec<Arc<Dialect>>,
    found: ServerPorts,
    trials: HashMap<(bool, [SocketAddr; 2]), Trial>,
}

struct Trial {
    packets: usize,
    /// The likeliest first.
    readings: Vec<Reading>,
}

/// One way to take a flow.
struct Reading {
    server: SocketAddr,
    tap: Tap,
    score: usize,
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
            || ends.iter().any(|end| self.found.get(is_udp, end.port()).is_some())
        {
            return;
        }
        if self.trials.len() >= MAX_TRIALS {
            self.decide_all();
        }
        // Where nothing else tells, the lower port is the server's.
        ends.sort_by_key(|end| (end.port(), *end));
        let trial = self.trials.entry((is_udp, ends)).or_insert_with(|| {
            let servers = ends.into_iter().filter(|end| opener.is_none_or(|server| server == *end));
            let endpoints = self.endpoints.iter().filter(|dialect| dialect.is_udp() == is_udp);
            let readings = servers.flat_map(|server| {
                endpoints.clone().map(move |dialect| Reading {
                    server,
                    tap: Tap::new(dialect, false),
                    score: 0,
                })
            });
            Trial { packets: 0, readings: readings.collect() }
        });
        for reading in trial.readings.iter_mut().filter(|_| !packet.payload.is_empty()) {
            let from = if packet.source == reading.server { Side::Server } else { Side::Client };
            let messages = reading.tap.feed(from, packet.payload);
            reading.score +=
                messages.iter().map(|message| evidence(&reading.tap.dialect, from, message)).sum::<usize>();
        }
        trial.packets += 1;
        if trial.packets == TRIAL_PACKETS {
            trial.decide(&mut self.found);
        }
    }

    fn decide_all(&mut self) {
        self.trials.drain().for_each(|(_, mut trial)| trial.decide(&mut self.found));
    }

    pub fn finish(mut self) -> ServerPorts {
        self.decide_all();
        self.found
    }
}

impl Trial {
    fn decide(&mut self, found: &mut ServerPorts) {
        let best = std::mem::take(&mut self.readings).into_iter().rev().max_by_key(|reading| reading.score);
        best.filter(|best| best.score > 0)
            .into_iter()
            .for_each(|best| found.add(best.server.port(), best.tap.dialect));
    }
}
