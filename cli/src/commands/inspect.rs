//! `netconform inspect`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use netconform::syntax::{Error, Result};
use netconform_traffic::{Inspection, ServerPorts, Witness};

use super::live_input::LiveInput;
use super::verdict::TrafficOptions;

const LISTED_PORTS: usize = 8;

#[derive(Args)]
#[command(after_help = "Examples:
  netconform inspect source-rcon rcon.pcapng
  tcpdump -i any -U -w - port 2303 | netconform inspect arma3 - --port 2303")]
pub struct Inspect {
    protocol: String,
    /// A pcap or pcapng file, or `-` for standard input
    capture: PathBuf,
    /// A server's port, or ENDPOINT=PORT [default: each that is seen to speak the protocol]
    #[arg(long, value_name = "PORT")]
    port: Vec<String>,
    #[command(flatten)]
    traffic: TrafficOptions,
}

impl Inspect {
    pub fn execute(self) -> Result<u8> {
        let (dialect, name) = (self.traffic.dialect(&self.protocol)?, self.capture.display().to_string());
        let unreadable = |reason: String| Error::new(format!("cannot read {name}: {reason}"));
        let is_live = self.capture == Path::new("-")
            || self.capture.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir());
        let open = || -> Result<Box<dyn Read>> {
            if self.capture == Path::new("-") {
                return Ok(Box::new(LiveInput::new(io::stdin())));
            }
            let file = File::open(&self.capture).map_err(|error| unreadable(error.to_string()))?;
            Ok(if is_live { Box::new(LiveInput::new(file)) } else { Box::new(file) })
        };
        self.traffic.verdict.check([self.capture.as_path()].into_iter())?;
        let (mut capture, mut ports) = (open()?, ServerPorts::read(&self.port, &dialect)?);
        if ports.is_empty() {
            if is_live {
                return Err(unreadable("without --port it is read twice, so it has to be a file".into()));
            }
            (ports, capture) = (ServerPorts::detect(capture, &dialect).map_err(unreadable)?, open()?);
        }
        let mut out: Box<dyn Write> = if self.traffic.verdict.uses_stdout() {
            Box::new(io::stderr())
        } else {
            Box::new(io::stdout().lock())
        };
        let mut witness = Witness::new(&dialect, self.traffic.quiet);
        let found = Inspection::run(capture, ports, &mut witness, &mut out, is_live).map_err(unreadable)?;
        drop(out);
        let ports: Vec<_> = found.ports.names().into_iter().collect();
        let scope = match ports.len() {
            0 => format!(
                "none of {} packets looks like {} in profile {}; give --profile, or the server's --port to see why",
                found.packets, dialect.protocol.name, dialect.profile
            ),
            count => {
                let more = if count > LISTED_PORTS {
                    format!(" and {} more", count - LISTED_PORTS)
                } else {
                    String::new()
                };
                format!(
                    "{} of {} packets are on {}{more}",
                    found.used_packets,
                    found.packets,
                    ports[..count.min(LISTED_PORTS)].join(", ")
                )
            }
        };
        Ok(match self.traffic.deliver(witness, &name, [vec![scope], found.notes].concat()) {
            0 if found.is_damaged => super::INCOMPLETE,
            status => status,
        })
    }
}
