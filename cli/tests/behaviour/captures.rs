//! `inspect`, on captures that are built to be awkward. Those that tshark makes are in ci/checks.

use std::time::Duration;

use etherparse::{IpFragOffset, IpNumber, Ipv4Header, PacketBuilder};
use pcap_file::DataLink;
use pcap_file::pcap::{PcapHeader, PcapPacket, PcapWriter};

use crate::support::{Ran, Sandbox};

const CLIENT: u16 = 1500;
const SERVER: u16 = 5000;
const HOST: [u8; 4] = [10, 0, 0, 1];

/// One TCP connection's IP packets. Its sequence numbers wrap.
struct Stream {
    ports: [u16; 2],
    next: [u32; 2],
    packets: Vec<Vec<u8>>,
}

impl Stream {
    fn open(ports: [u16; 2]) -> Self {
        let mut stream = Self { ports, next: [u32::MAX - 20, 7], packets: Vec::new() };
        stream.segment(0, "S", b"").segment(1, "S", b"");
        stream
    }

    fn segment(&mut self, side: usize, flag: &str, bytes: &[u8]) -> &mut Self {
        let tcp = PacketBuilder::ipv4(HOST, HOST, 64).tcp(
            self.ports[side],
            self.ports[1 - side],
            self.next[side],
            1000,
        );
        let tcp = match (flag, side) {
            ("S", 0) => tcp.syn(),
            ("S", _) => tcp.syn().ack(self.next[0]),
            ("F", _) => tcp.fin().ack(self.next[1 - side]),
            _ => tcp.ack(self.next[1 - side]),
        };
        tcp.write(self.packets.push_mut(Vec::new()), bytes).unwrap();
        self.next[side] = self.next[side].wrapping_add((bytes.len() + flag.len()) as u32);
        self
    }

    fn client(&mut self, text: &str) -> &mut Self {
        self.segment(0, "", text.as_bytes())
    }

    fn server(&mut self, text: &str) -> &mut Self {
        self.segment(1, "", text.as_bytes())
    }
}

fn login() -> Stream {
    let mut stream = Stream::open([CLIENT, SERVER]);
    stream.client("RCON 1 AUTH hunter22\0").server("RCON 1 AUTH\0");
    stream.client("RCON 1 CM").client("D sta").client("tus\0").server("RCON 1 LOG fine\0RCON 1 PING\0");
    stream
}

fn pcap(link: DataLink, header: &[u8], packets: &[Vec<u8>], snaplen: usize) -> Vec<u8> {
    let mut writer =
        PcapWriter::with_header(Vec::new(), PcapHeader { datalink: link, ..PcapHeader::default() }).unwrap();
    for frame in packets.iter().map(|packet| [header, packet].concat()) {
        let packet = PcapPacket::new(Duration::ZERO, frame.len() as u32, &frame[..frame.len().min(snaplen)]);
        writer.write_packet(&packet.unwrap()).unwrap();
    }
    writer.into_inner()
}

fn inspect_file(arguments: &str, file: &[u8]) -> Ran {
    Sandbox::new().write("c.pcap", file).run(&format!("inspect {arguments} c.pcap"))
}

fn inspect(arguments: &str, packets: &[Vec<u8>]) -> Ran {
    inspect_file(arguments, &pcap(DataLink::RAW, &[], packets, usize::MAX))
}

#[test]
fn every_link_type_gives_the_same_conversation_without_the_password() {
    let ethernet = [&[0; 12][..], &[8, 0]].concat();
    let tagged = [&[0; 12][..], &[0x81, 0, 0, 5, 8, 0]].concat();
    let (cooked, cooked_v2) = ([&[0; 14][..], &[8, 0]].concat(), [&[8, 0][..], &[0; 18]].concat());
    let plain = inspect("rcon", &login().packets);
    plain.shows(
        0,
        &[
            r#"> {"type":"cmd","version":1,"text":"status"}"#,
            "8 of 8 packets are on tcp=5000",
            "messages: 5,",
        ],
    );
    assert!(!plain.output.contains("hunter"));
    for (link, header) in [
        (DataLink::ETHERNET, ethernet),
        (DataLink::ETHERNET, tagged),
        (DataLink::LINUX_SLL, cooked),
        (DataLink::LINUX_SLL2, cooked_v2),
        (DataLink::NULL, vec![2, 0, 0, 0]),
    ] {
        assert_eq!(
            inspect_file("rcon", &pcap(link, &header, &login().packets, usize::MAX)).output,
            plain.output
        );
    }
    inspect_file("rcon", &pcap(DataLink::IEEE802_11, &[], &login().packets, usize::MAX))
        .shows(4, &["link type 105"]);
}

#[test]
fn segments_out_of_order_repeated_or_overlapping_are_read_once() {
    let packets = login().packets;
    let mut overlapping = login();
    overlapping.next[0] = overlapping.next[0].wrapping_sub(7);
    overlapping.client("status\0RCON 1 PONG\0");
    let order = [0, 1, 0, 2, 3, 2, 6, 5, 6, 4, 7, 7].map(|at| packets[at].clone());
    inspect("rcon", &[&order[..], &overlapping.packets[8..]].concat())
        .shows(0, &["\"status\"", "\"pong\"", "messages: 6, connections: 1;"]);
}

#[test]
fn each_side_is_blamed_for_its_own_fault_at_its_packet() {
    let mut stream = login();
    stream
        .server("RCON 1 PING now\0")
        .client("RCON 1 PO")
        .segment(0, "F", b"")
        .server("RCON 1 LO")
        .segment(1, "F", b"");
    let ran = inspect("rcon --quiet", &stream.packets);
    ran.shows(
        1,
        &["c.pcap:9:1", "the client broke RCON-1; the server broke RCON-5", "9 bytes were not judged"],
    );
    assert!(!ran.output.lines().next().unwrap().contains("auth"));
}

#[test]
fn what_the_capture_lacks_is_nobodys_fault() {
    let packets = login().packets;
    inspect("rcon", &packets[5..])
        .shows(0, &["open before the capture began", "\"fine\"", "9 bytes were not judged"]);
    inspect("rcon", &packets[..6]).shows(0, &["14 bytes were not judged"]);
    inspect("rcon", &[&packets[..5], &packets[6..]].concat())
        .shows(0, &["5 bytes from the client are not in the capture", "\"fine\""]);
    inspect_file("rcon", &pcap(DataLink::RAW, &[], &packets, 58))
        .shows(0, &["13 bytes that were sent are not in the capture"]);
    let file = pcap(DataLink::RAW, &[], &packets, usize::MAX);
    inspect_file("rcon", &file[..file.len() - 5]).shows(0, &["cut short after packet 7"]);
}

#[test]
fn half_a_message_when_the_peer_leaves_is_not_a_pass() {
    let mut stream = login();
    stream.server("RCON 1 LOG no NUL\n").segment(0, "F", b"").segment(1, "F", b"");
    inspect("rcon", &stream.packets).shows(4, &["ended inside a message"]);
    let mut file = pcap(DataLink::RAW, &[], &stream.packets[..9], usize::MAX);
    for packet in &stream.packets[9..] {
        let mut late = pcap(DataLink::RAW, &[], std::slice::from_ref(packet), usize::MAX).split_off(24);
        late[..4].fill(1);
        file.extend(late);
    }
    inspect_file("rcon", &file).shows(1, &["the server broke RCON-1"]);
}

#[test]
fn after_a_gap_a_fault_that_goes_on_is_found_and_nothing_is_called_met() {
    let mut stream = login();
    stream.server("RCON 1 LOG lost\0").server("RCON 1 PING now\0").server("RCON 1 PING now\0");
    stream.packets.remove(8);
    let ran = inspect("rcon --name x --report json=r.json", &stream.packets);
    ran.shows(
        1,
        &[
            "the server broke RCON-5",
            "pass rcon/client/documented/RCON-1 ",
            "never exercised by rcon/server: RCON-1,",
        ],
    );
}

#[test]
fn a_late_capture_of_http_is_paired_and_an_upgrade_ends_the_judging() {
    let mut stream = Stream::open([CLIENT, SERVER]);
    stream.client("HEAD / HTTP/1.1\r\n\r\n").server("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n");
    stream
        .client("GET / HTTP/1.1\r\n\r\n")
        .server("HTTP/1.1 101 Switching Protocols\r\n\r\n\x01\x02")
        .client("\x01\x02")
        .segment(1, "F", b"");
    [0, 1, 2]
        .into_iter()
        .for_each(|late| _ = inspect("http", &stream.packets[late..]).shows(0, &["messages: 4,"]));
}

#[test]
fn datagrams_that_read_both_ways_do_not_make_the_client_a_server() {
    let sandbox = Sandbox::new();
    let datagram = |(from, message): (&str, &str)| {
        let bytes =
            hex::decode(sandbox.run(&format!("encode battleye --from {from} '{message}'")).output.trim())
                .unwrap();
        let (ports, mut packet) =
            (if from == "client" { [CLIENT, SERVER] } else { [SERVER, CLIENT] }, Vec::new());
        PacketBuilder::ipv4(HOST, HOST, 64)
            .udp(ports[0], ports[1])
            .write(&mut packet, &bytes)
            .map(|()| packet)
            .unwrap()
    };
    let [ack, login, result] = [
        ("client", "ack"),
        ("client", r#"{"type":"login","password":"hunter22"}"#),
        ("server", "login_result"),
    ]
    .map(datagram);
    inspect("battleye", &[vec![ack; 20], vec![login, result]].concat()).shows(0, &["udp=5000"]);
}

#[test]
fn a_password_that_was_never_given_is_learned_even_from_a_faulty_login() {
    for login in ["RCON 1 AUTH Zq8vKpw3xT\0", "RCON 1 auth Zq8vKpw3xT\0"] {
        let mut stream = Stream::open([CLIENT, SERVER]);
        stream.client(login).server("RCON 1 LOG it is Zq8vKpw3xT\0").server("RCON 1 PING Zq8vKpw3xT\0");
        let ran = inspect("rcon --show-players --report json=-", &stream.packets);
        assert!(
            !ran.shows(1, &["it is ****"]).output.contains("Zq8v")
                && !ran.output.contains(&hex::encode("Zq8v")),
            "{}",
            ran.output
        );
    }
}

#[test]
fn other_traffic_is_passed_over_unless_its_port_is_named() {
    let mut other = Stream::open([2000, 22]);
    other.server("SSH-2.0\r\n\0").client("\0\0\0\x0c\0");
    inspect("rcon", &[&other.packets[..], &login().packets].concat()).shows(0, &["8 of 12 packets"]);
    let mut from_the_port = Stream::open([SERVER, 80]);
    from_the_port.client("GET / HTTP/1.1\0");
    inspect("rcon", &[&from_the_port.packets[..], &login().packets].concat()).shows(0, &["8 of 11 packets"]);
    inspect("rcon", &other.packets).shows(4, &["none of 4 packets looks like rcon"]);
    inspect("rcon --port 22", &other.packets).shows(1, &["the server broke RCON-2"]);
}

#[test]
fn an_earlier_connection_that_is_all_junk_is_judged_too() {
    let mut junk = Stream::open([CLIENT + 1, SERVER]);
    junk.client("hello\0");
    inspect("rcon", &[junk.packets, login().packets].concat()).shows(1, &["the client broke RCON-2"]);
}

#[test]
fn a_response_is_read_with_its_request() {
    let mut stream = Stream::open([CLIENT, SERVER]);
    let regions = "/api/v1/config/MATCH_MAKING_REGIONS/raw HTTP/1.1\r\n\r\n";
    stream.client(&format!("HEAD {regions}GET {regions}"));
    stream
        .server("HTTP/1.1 404 Not Found\r\ncontent-length: 3\r\n\r\n")
        .server("HTTP/1.1 200 OK\r\n\r\n[1]")
        .segment(1, "F", b"");
    inspect("matchmaking", &stream.packets).shows(1, &["messages: 4,", "the server broke MM-1"]);
}

#[test]
fn ip_fragments_are_joined_in_any_order() {
    let names: Vec<_> = (0..90).map(|number| format!(r#"{{"name":"player number {number}"}}"#)).collect();
    let reply = Sandbox::new().run(&format!(
        r#"encode arma3 --from server '{{"type":"players","players":[{}]}}'"#,
        names.join(",")
    ));
    let mut whole = Vec::new();
    PacketBuilder::ipv4(HOST, HOST, 64)
        .udp(SERVER, CLIENT)
        .write(&mut whole, &hex::decode(reply.output.trim()).unwrap())
        .unwrap();
    let fragment = |(at, piece): (usize, &[u8])| {
        let mut header = Ipv4Header::new(piece.len() as u16, 64, IpNumber::UDP, HOST, HOST).unwrap();
        (header.fragment_offset, header.more_fragments) =
            (IpFragOffset::try_new(at as u16 * 125).unwrap(), piece.len() == 1000);
        [&header.to_bytes()[..], piece].concat()
    };
    let fragments: Vec<_> = whole[20..].chunks(1000).enumerate().map(fragment).rev().collect();
    assert_eq!(fragments.len(), 3);
    inspect("arma3", &fragments).shows(0, &[r#""count":90"#, "udp=5000"]);
    inspect("arma3 --port 5000", &fragments[1..]).shows(4, &["no message to judge"]);
}

#[test]
fn what_is_no_capture_is_named() {
    for (file, reason) in [
        (&b""[..], "too short"),
        (b"\x1f\x8b\x08\0 and so on, and so on, and so on", "gunzip"),
        (&[b'x'; 100], "not a pcap or pcapng file"),
    ] {
        inspect_file("rcon", file).shows(2, &[reason]);
    }
    Sandbox::new().run("inspect rcon -").shows(2, &["--port"]);
}
