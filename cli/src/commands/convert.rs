//! `netconform decode` and `netconform encode`. Unlike every other output, these show secrets.

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::sync::Arc;

use clap::Args;
use netconform::protocols::{Dialect, Level, Message, Side, Start, Wire, parse_hex};
use netconform::syntax::{Error, Result};
use netconform_reports::{finding_line, printable};

use crate::arguments::{DialectOptions, side};

#[derive(Args)]
struct Direction {
    /// A protocol's name, or the path of its description
    protocol: String,
    #[command(flatten)]
    dialect: DialectOptions,
    /// The side that sends it
    #[arg(long, value_name = "client|server", value_parser = side)]
    from: Side,
    /// The endpoint that carries it, where a protocol has several
    #[arg(long, value_name = "NAME")]
    transport: Option<String>,
}

#[derive(Args)]
#[command(after_help = "Example:
  netconform decode battleye --from server 424569ddde36ff0001")]
pub struct Decode {
    #[command(flatten)]
    direction: Direction,
    /// The bytes are the first of a connection, so a handshake must come first
    #[arg(long)]
    from_start: bool,
    /// One read or datagram each; `-` takes them from standard input, one a line
    #[arg(required = true)]
    hex: Vec<String>,
}

#[derive(Args)]
#[command(after_help = "Example:
  netconform encode source-rcon --from client '{\"type\":\"command\",\"body\":\"status\"}'")]
pub struct Encode {
    #[command(flatten)]
    direction: Direction,
    /// A message, or a type for its example; `-` takes them from standard input, one a line
    json: String,
}

impl Direction {
    fn output(&self) -> Result<Output> {
        let dialect = self.dialect.dialect(&self.protocol)?;
        let dialect = dialect.at(self.transport.as_ref().unwrap_or(&dialect.endpoint))?;
        Ok(Output {
            dialect,
            stdout: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
            offset: 0,
            status: 0,
        })
    }
}

impl Decode {
    pub fn execute(self) -> Result<u8> {
        let mut output = self.direction.output()?;
        let mut wire = Wire::new(
            &output.dialect,
            self.direction.from,
            if self.from_start { Start::Beginning } else { Start::Anywhere },
        );
        let mut framed = true;
        output.for_each_input(&self.hex, |output, hex| {
            let bytes = parse_hex(hex).map_err(Error::new)?;
            if output.dialect.is_udp() {
                return wire
                    .next_datagram(bytes)
                    .transpose()
                    .map_or(Ok(()), |read| output.print(read).map(drop));
            }
            wire.buffer_mut().extend_from_slice(&bytes);
            // Past bytes that cannot be framed, there is no telling where a message starts.
            while framed && let Some(read) = wire.next_message().transpose() {
                framed = output.print(read)?;
            }
            Ok(())
        })?;
        if let Some(message) = wire.last_message().filter(|_| framed) {
            output.print(Ok(message)).and_then(|_| output.flush())?;
        }
        if let Some(finding) = wire.missing_parts() {
            output.judge(&Message { findings: vec![finding], ..Message::raw(Vec::new()) })?;
        }
        if framed && !wire.unread().is_empty() {
            anstream::eprintln!(
                "message at byte {}: the input ends after {} bytes of it: {}",
                output.offset,
                wire.unread().len(),
                printable(&finding_line(&wire.unfinished(), &output.dialect))
            );
            output.status = super::FAILED;
        }
        let is_unread = !framed || !wire.unread().is_empty();
        if let [first, others @ ..] = output.dialect.protocol.endpoints()
            && let Some(other) = others.first().filter(|_| is_unread && self.direction.transport.is_none())
        {
            anstream::eprintln!("help: it was read as {first}; for {other}, add `--transport {other}`");
        }
        Ok(output.status)
    }
}

impl Encode {
    pub fn execute(self) -> Result<u8> {
        let mut output = self.direction.output()?;
        let mut wire = Wire::new(&output.dialect, self.direction.from.peer(), Start::Anywhere);
        output.for_each_input(&[self.json], |output, json| {
            let message = wire
                .encode(&output.dialect.read_message(json)?)
                .map_err(|error| Error::new(error.to_string()))?;
            for packet in message.packets() {
                output.line(|stdout| stdout.write_all(hex::encode(packet).as_bytes()))?;
            }
            output.judge(&message)
        })?;
        Ok(output.status)
    }
}

type Stdout = BufWriter<io::StdoutLock<'static>>;

struct Output {
    dialect: Arc<Dialect>,
    stdout: Stdout,
    /// Where in the stream the next message starts.
    offset: usize,
    status: u8,
}

impl Output {
    fn for_each_input(
        &mut self,
        arguments: &[String],
        mut take: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        for argument in arguments {
            if argument != "-" {
                take(self, argument)?;
                continue;
            }
            let mut stdin = BufReader::with_capacity(1 << 16, io::stdin().lock());
            let mut line = String::new();
            for number in 1.. {
                let on_line =
                    |error: Error| Error { message: format!("line {number}: {}", error.message), ..error };
                // Someone typing, or a live capture, gets each answer before the next read blocks.
                if stdin.buffer().is_empty() {
                    self.flush()?;
                }
                line.clear();
                if stdin.read_line(&mut line).map_err(|error| on_line(Error::new(error.to_string())))? == 0 {
                    break;
                }
                match line.trim_start_matches('\u{feff}').trim() {
                    "" => {}
                    text => take(self, text).map_err(on_line)?,
                }
            }
        }
        self.flush()
    }

    /// Says whether the bytes were a message.
    fn print(&mut self, read: std::result::Result<Message, Message>) -> Result<bool> {
        if let Ok(message) = &read {
            self.line(|stdout| Ok(serde_json::to_writer(stdout, &message.value)?))?;
        }
        self.judge(read.as_ref().unwrap_or_else(|junk| junk)).map(|()| read.is_ok())
    }

    fn line(&mut self, write: impl FnOnce(&mut Stdout) -> io::Result<()>) -> Result<()> {
        super::written(write(&mut self.stdout).and_then(|()| self.stdout.write_all(b"\n")))
    }

    fn flush(&mut self) -> Result<()> {
        super::written(self.stdout.flush())
    }

    fn judge(&mut self, message: &Message) -> Result<()> {
        for finding in &message.findings {
            self.flush()?;
            anstream::eprintln!(
                "message at byte {}: {}",
                self.offset,
                printable(&finding_line(finding, &self.dialect))
            );
            if self.dialect.level(&finding.requirement) == Level::Must {
                self.status = super::FAILED;
            }
        }
        self.offset += message.bytes.len();
        Ok(())
    }
}
