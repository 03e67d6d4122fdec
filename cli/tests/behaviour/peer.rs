//! Plain clients for the tests of long-running mocks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::time::Duration;

use serde_json::Value;

use crate::support::{Running, Sandbox};

/// Only a test that has already failed waits this long.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

pub fn connect(address: impl ToString) -> TcpStream {
    let stream = TcpStream::connect(address.to_string()).unwrap();
    stream.set_read_timeout(PATIENCE).unwrap();
    stream
}

pub fn socket(address: impl ToString) -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(address.to_string()).and_then(|()| socket.set_read_timeout(PATIENCE)).unwrap();
    socket
}

pub fn datagram(socket: &UdpSocket) -> Vec<u8> {
    let mut buffer = vec![0; 1 << 16];
    let length = socket.recv(&mut buffer).unwrap();
    buffer[..length].to_vec()
}

/// The status and the body. `headers` are whole lines.
pub fn http(address: impl ToString, request: &str, headers: &str, body: &str) -> (u16, String) {
    let address = address.to_string();
    let host = if headers.contains("Host:") { String::new() } else { format!("Host: {address}\r\n") };
    let mut stream = connect(&address);
    let head = format!(
        "{request} HTTP/1.1\r\n{host}{headers}Connection: close\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all((head + body).as_bytes()).unwrap();
    let response = std::io::read_to_string(stream).unwrap();
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
}

/// A client of the RCON whose messages end in a NUL.
pub struct Console(pub BufReader<TcpStream>);

impl Console {
    pub fn connect(address: impl ToString) -> Self {
        Self(BufReader::new(connect(address)))
    }

    pub fn logged_in(address: impl ToString) -> Self {
        let mut console = Self::connect(address);
        assert_eq!(console.ask("AUTH LetMeIn42"), "AUTH");
        console
    }

    pub fn say(&mut self, text: &str) {
        self.0.get_mut().write_all(format!("RCON 1 {text}\0").as_bytes()).unwrap();
    }

    /// Empty at the end of the stream.
    pub fn hear(&mut self) -> String {
        let mut message = Vec::new();
        self.0.read_until(0, &mut message).unwrap();
        String::from_utf8(message).unwrap().trim_start_matches("RCON 1 ").trim_end_matches('\0').to_owned()
    }

    pub fn ask(&mut self, text: &str) -> String {
        self.say(text);
        self.hear()
    }

    pub fn is_reset(&mut self) -> bool {
        self.0.read(&mut [0]).is_err_and(|error| error.kind() == std::io::ErrorKind::ConnectionReset)
    }
}

/// A command that listens, with its log in `log`.
pub struct Served {
    pub sandbox: Sandbox,
    process: Running,
    pub listening: Value,
}

impl Served {
    pub fn start(sandbox: Sandbox, arguments: &str) -> Self {
        let mut process = sandbox.start(arguments, "log");
        let listening = serde_json::from_str::<Value>(&process.first_line()).unwrap()["listening"].take();
        Self { sandbox, process, listening }
    }

    pub fn mock(arguments: &str) -> Self {
        Self::start(Sandbox::new(), &format!("mock {arguments} --admin 0"))
    }

    /// `pointer` is an endpoint, or `NAME/ENDPOINT`.
    pub fn at(&self, pointer: &str) -> &str {
        self.listening.pointer(&format!("/{pointer}")).unwrap().as_str().unwrap()
    }

    pub fn try_call(&self, request: &str, body: &str) -> (u16, Value) {
        let (status, body) = http(self.at("admin"), request, "", body);
        (status, serde_json::from_str(&body).unwrap())
    }

    #[track_caller]
    pub fn call(&self, request: &str, body: &str) -> Value {
        let (status, answer) = self.try_call(request, body);
        assert_eq!(status, 200, "{answer}");
        answer
    }

    /// Sends SIGTERM, and returns the exit status and the rest of standard output.
    #[cfg(unix)]
    pub fn terminate(&mut self) -> crate::support::Ran {
        let child = &mut self.process.0;
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &format!("kill {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        let output = std::io::read_to_string(child.stdout.take().unwrap()).unwrap();
        crate::support::Ran { status: child.wait().unwrap().code().unwrap(), output }
    }
}
