//! From a frame to the TCP segment or the UDP datagram in it, with IP fragments joined.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};

use etherparse::defrag::IpDefragPool;
use etherparse::{EtherType, IpNumber, LaxNetSlice, LaxSlicedPacket, SlicedPacket, TcpSlice, UdpSlice};
use pcap_file::DataLink;

use super::file::Frame;

/// A packet is given up once this many fragments have come since its last.
const FRAGMENT_WINDOW: usize = 1024;

pub(super) struct Packet<'a> {
    pub source: SocketAddr,
    pub destination: SocketAddr,
    /// `None` for UDP.
    pub tcp: Option<TcpSlice<'a>>,
    pub payload: &'a [u8],
    /// How much more payload it had than was captured.
    pub missing: usize,
}

pub(super) struct Packets {
    fragments: IpDefragPool<usize>,
    fragments_seen: usize,
    joined: Vec<u8>,
    pub unknown_links: BTreeSet<u32>,
}

/// The IP packet, after the link's header and any VLAN tags.
fn network_layer<'a>(frame: &Frame<'a>) -> Result<Option<LaxSlicedPacket<'a>>, ()> {
    let typed = |type_at: usize, header: usize| {
        let ether_type = u16::from_be_bytes(*frame.bytes.get(type_at..)?.first_chunk()?);
        Some(LaxSlicedPacket::from_ether_type(EtherType(ether_type), frame.bytes.get(header..)?))
    };
    let bare = |header: usize| LaxSlicedPacket::from_ip(frame.bytes.get(header..)?).ok();
    Ok(match frame.link {
        DataLink::ETHERNET => typed(12, 14),
        DataLink::LINUX_SLL => typed(14, 16),
        DataLink::LINUX_SLL2 => typed(0, 20),
        DataLink::NULL | DataLink::LOOP => bare(4),
        DataLink::RAW | DataLink::IPV4 | DataLink::IPV6 => bare(0),
        _ => return Err(()),
    })
}

impl Packets {
    pub fn new() -> Self {
        Self {
            fragments: IpDefragPool::new(),
            fragments_seen: 0,
            joined: Vec::new(),
            unknown_links: BTreeSet::new(),
        }
    }

    /// Checksums are not looked at, since a capture on the sending machine has none yet.
    pub fn open<'a>(&'a mut self, frame: &Frame<'a>) -> Option<Packet<'a>> {
        let sliced =
            network_layer(frame).map_err(|()| self.unknown_links.insert(frame.link.into())).ok()??;
        let (source, destination, header, length): (IpAddr, IpAddr, _, usize) = match sliced.net.as_ref()? {
            LaxNetSlice::Ipv4(ip) => {
                let header = ip.header();
                (
                    header.source_addr().into(),
                    header.destination_addr().into(),
                    header.slice(),
                    header.total_len().into(),
                )
            }
            LaxNetSlice::Ipv6(ip) => {
                let header = ip.header();
                let length = header.slice().len() + usize::from(header.payload_length());
                (header.source_addr().into(), header.destination_addr().into(), header.slice(), length)
            }
            LaxNetSlice::Arp(_) => return None,
        };
        let whole = &frame.bytes[header.as_ptr().addr() - frame.bytes.as_ptr().addr()..];
        let (payload, missing) = (sliced.ip_payload()?, length.saturating_sub(whole.len()));
        let (protocol, bytes) = match payload.fragmented {
            true => (self.join(whole)?, &self.joined[..]),
            false => (payload.ip_number, payload.payload),
        };
        let (ports, tcp, payload) = match protocol {
            IpNumber::TCP => {
                let tcp = TcpSlice::from_slice(bytes).ok()?;
                ((tcp.source_port(), tcp.destination_port()), Some(tcp.clone()), tcp.payload())
            }
            IpNumber::UDP => {
                let udp = UdpSlice::from_slice_lax(bytes).ok()?;
                ((udp.source_port(), udp.destination_port()), None, udp.payload())
            }
            _ => return None,
        };
        Some(Packet {
            source: (source, ports.0).into(),
            destination: (destination, ports.1).into(),
            tcp,
            payload,
            missing,
        })
    }

    /// Leaves the payload in `joined` once the last fragment has come.
    fn join(&mut self, ip_packet: &[u8]) -> Option<IpNumber> {
        self.fragments_seen += 1;
        let now = self.fragments_seen;
        if now.is_multiple_of(FRAGMENT_WINDOW / 4) {
            self.fragments.retain(|last| now - last < FRAGMENT_WINDOW);
        }
        let whole =
            self.fragments.process_sliced_packet(&SlicedPacket::from_ip(ip_packet).ok()?, now, ()).ok()??;
        self.joined = whole.payload;
        Some(whole.ip_number)
    }
}
