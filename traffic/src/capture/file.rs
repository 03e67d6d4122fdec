//! The frames of a pcap or pcapng file.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use pcap_file::DataLink;
use pcap_file::pcap::{PcapReadError, PcapReader, PcapTsResolution};
use pcap_file::pcapng::{Block, PcapNgReadError, PcapNgReader};

/// A block of the file has to fit.
const BUFFER_BYTES: usize = 2 << 20;
const PCAPNG_MAGIC: [u8; 4] = [0x0a, 0x0d, 0x0d, 0x0a];
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub(super) struct Frame<'a> {
    /// Since 1970.
    pub time: Duration,
    pub link: DataLink,
    pub bytes: &'a [u8],
}

/// Why reading stopped before the end.
pub(super) enum Stop {
    CutShort,
    Broken(String),
}

fn describe(error: &dyn std::error::Error) -> Stop {
    let causes = std::iter::successors(Some(error), |error| error.source());
    Stop::Broken(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::UnexpectedEof { Self::CutShort } else { describe(&error) }
    }
}

impl From<PcapReadError> for Stop {
    fn from(error: PcapReadError) -> Self {
        if let PcapReadError::Io(error) = error { error.into() } else { describe(&error) }
    }
}

impl From<PcapNgReadError> for Stop {
    fn from(error: PcapNgReadError) -> Self {
        if let PcapNgReadError::Io(error) = error { error.into() } else { describe(&error) }
    }
}

/// The outer error says why this is no capture at all.
pub(super) fn read(mut source: impl Read, take: impl FnMut(Frame<'_>)) -> Result<Option<Stop>, String> {
    let mut magic = [0; 4];
    let opened = source.read_exact(&mut magic).map_err(Stop::from).and_then(|()| {
        let source = magic.chain(source);
        Ok(match magic {
            PCAPNG_MAGIC => read_blocks(PcapNgReader::with_capacity(source, BUFFER_BYTES)?, take),
            _ => read_packets(PcapReader::with_capacity(source, BUFFER_BYTES)?, take),
        })
    });
    opened.map(Result::err).map_err(|stop| match stop {
        _ if magic.starts_with(&GZIP_MAGIC) => "it is compressed; unpack it with gunzip".to_owned(),
        Stop::CutShort => "it is too short for a pcap or pcapng file".to_owned(),
        Stop::Broken(reason) => format!("it is not a pcap or pcapng file ({reason})"),
    })
}

fn read_packets(mut reader: PcapReader<impl Read>, mut take: impl FnMut(Frame<'_>)) -> Result<(), Stop> {
    let header = reader.header();
    let tick =
        Duration::from_nanos(if header.ts_resolution == PcapTsResolution::MicroSecond { 1000 } else { 1 });
    // Raw, since the checked reader refuses a packet that is longer than the file's stated limit.
    while let Some(packet) = reader.next_raw_packet().transpose()? {
        let time = Duration::from_secs(packet.ts_sec.into()) + tick * packet.ts_frac;
        take(Frame { time, link: header.datalink, bytes: &packet.data });
    }
    Ok(())
}

fn read_blocks(mut reader: PcapNgReader<impl Read>, mut take: impl FnMut(Frame<'_>)) -> Result<(), Stop> {
    while let Some((block, state)) = reader.next_block().transpose()? {
        let (interface, time, bytes) = match &block {
            Block::EnhancedPacket(packet) => (packet.interface_id as usize, packet.timestamp, &packet.data),
            Block::Packet(packet) => (packet.interface_id.into(), packet.timestamp, &packet.data),
            Block::SimplePacket(packet) => (0, Duration::ZERO, &packet.data),
            _ => continue,
        };
        let interface = state
            .interfaces()
            .get(interface)
            .ok_or_else(|| Stop::Broken("a packet names no interface".into()))?;
        take(Frame { time, link: interface.linktype, bytes });
    }
    Ok(())
}
