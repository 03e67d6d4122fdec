//! The codec that the binary is named for. The first byte chooses the profile, endpoint and side, and the second the size of reads.
#![no_main]

use std::sync::{Arc, LazyLock};

use netconform_protocols::{Dialect, Message, Overrides, Protocol, Side, Start, Wire};

static DIALECTS: LazyLock<Vec<Arc<Dialect>>> = LazyLock::new(|| {
    let protocol = Protocol::built_in(env!("CARGO_BIN_NAME")).unwrap();
    let profiles = protocol
        .profiles()
        .map(|profile| Dialect::new(&protocol, Some(profile), &Overrides::default()).unwrap());
    profiles
        .flat_map(|dialect| protocol.endpoints().iter().map(move |endpoint| dialect.at(endpoint).unwrap()))
        .collect()
});

/// The messages before any junk.
fn read<'a>(dialect: &Arc<Dialect>, from: Side, reads: impl Iterator<Item = &'a [u8]>) -> Vec<Message> {
    let (mut wire, mut messages) = (Wire::new(dialect, from, Start::Anywhere), Vec::new());
    for bytes in reads {
        if dialect.is_udp() {
            messages.extend(wire.next_datagram(bytes.to_vec()).ok().flatten());
            continue;
        }
        wire.buffer_mut().extend_from_slice(bytes);
        loop {
            match wire.next_message() {
                Ok(Some(message)) => messages.push(message),
                Ok(None) => break,
                Err(_) => return messages,
            }
        }
    }
    wire.unfinished();
    messages.into_iter().chain(wire.last_message()).collect()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, size, bytes @ ..] = data else { return };
    let (from, dialect) =
        (Side::NAMED[usize::from(choice % 2)].1, &DIALECTS[usize::from(choice / 2) % DIALECTS.len()]);
    let (whole, cut) =
        (read(dialect, from, [bytes].into_iter()), read(dialect, from, bytes.chunks(usize::from(*size) + 1)));
    // Minecraft takes each read for one packet, and only its length tells Squad's stray bytes from a packet's start.
    let heeds_reads = dialect.is_udp() || ["minecraft", "squad"].contains(&dialect.profile.as_str());
    assert!(heeds_reads || whole == cut, "the messages depend on how the stream is cut");
    for message in whole.iter().take(4) {
        // What `decode` prints can be given to `encode`, which may refuse it and must not panic.
        let _ = Wire::new(dialect, from.peer(), Start::Anywhere).encode(&message.value);
    }
});
