//! A server's own test target: each case of a suite is one test. Try `cargo test --example conformance`.
//!
//! In your crate this is `tests/conformance.rs`, with `harness = false` in its `[[test]]` section.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::ExitCode;
use std::thread;

fn main() -> io::Result<ExitCode> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| _ = thread::spawn(|| serve(stream)))
    });

    // For a binary of yours: `.spawn([env!("CARGO_BIN_EXE_server"), "--port", "{port}"])`.
    let tests = netconform::Tests::of("source-rcon/server").target(address).disruptive();
    Ok(tests
        .set("password", "hunter22")
        .set("command", "status")
        .set("output", "3 players")
        .set("settle", "50ms")
        .run())
}

/// The server under test.
fn serve(mut stream: TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut is_logged_in = false;
    loop {
        let mut header = [[0; 4]; 3];
        stream.read_exact(header.as_flattened_mut())?;
        let [size, id, kind] = header.map(i32::from_le_bytes);
        let size = usize::try_from(size).ok().filter(|size| (10..=4096).contains(size));
        let mut body = vec![0; size.ok_or(io::ErrorKind::InvalidData)? - 8];
        stream.read_exact(&mut body)?;
        let (id, kind, text) = match kind {
            3 => {
                is_logged_in = body == b"hunter22\0\0";
                (if is_logged_in { id } else { -1 }, 2, "")
            }
            _ if !is_logged_in => return Ok(()),
            _ => (id, 0, if body == b"status\0\0" { "3 players" } else { "" }),
        };
        let header = [text.len() as i32 + 10, id, kind].map(i32::to_le_bytes);
        stream.write_all(&[header.as_flattened(), text.as_bytes(), &[0, 0]].concat())?;
    }
}
