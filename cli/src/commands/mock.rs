//! `netconform mock`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use netconform::harness::{Mocks, Places};
use netconform::protocols::{Dialect, Side, Start, Wire};
use netconform::syntax::{self, Error, Result};
use netconform::transport::{self, Address, Door, Listener, Remote, Rule, Stop, TimeScale};
use netconform::{BuiltInMocks, local_places, places};
use netconform_reports::{MockLog, finding_line};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::arguments::DialectOptions;

const QUEUED_COMMANDS: usize = 64;

#[derive(Args)]
#[command(after_help = "Examples:
  netconform mock source-rcon --profile minecraft --listen 127.0.0.1:25575
  netconform mock arcus --profile v2 --role client --target 127.0.0.1:19001")]
pub struct Mock {
    protocol: String,
    /// The role to play. A client also sends each line of its standard input, read as for --send
    #[arg(long, value_name = "server|client|master", default_value = "server")]
    role: String,
    /// Where a server listens [default: a free port on 127.0.0.1 for each endpoint]
    #[arg(long, value_name = "ADDR", conflicts_with = "target")]
    listen: Vec<String>,
    /// Where a client connects
    #[arg(long, value_name = "ADDR")]
    target: Vec<String>,
    #[command(flatten)]
    dialect: DialectOptions,
    /// For an https target: trust the certificates in this PEM file instead of the system's
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// Stubs and faults to lay over the mock
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Have a client send this once it is connected: a message as JSON, or a type for its example
    #[arg(long, value_name = "MESSAGE", requires = "target")]
    send: Vec<String>,
    /// Run the protocol's timers X times as fast
    #[arg(long, value_name = "X")]
    time_scale: Option<TimeScale>,
    /// Log only what the peer does wrong
    #[arg(long)]
    quiet: bool,
}

impl Mock {
    pub fn execute(self) -> Result<u8> {
        let (dialect, side) = self.dialect.dialect(&self.protocol)?.playing(&self.role)?;
        let listen = local_places(&self.listen, &dialect.protocol)?;
        let target = places(&self.target, &dialect.protocol, self.ca_cert.as_deref())?;
        if target.len() != usize::from(side == Side::Client) {
            return Err(Error::new(
                "`--role client` and one `--target ADDR` go together; a server takes `--listen ADDR`",
            ));
        }
        let mut given = listen.iter().chain(&target).map(|(endpoint, _)| endpoint);
        if let Some(learned) =
            given.find(|name| dialect.protocol.standing_endpoints().all(|standing| standing != *name))
        {
            return Err(Error::new(format!(
                "the endpoint `{learned}` takes no address: its ports are opened as a game starts"
            )));
        }
        let target = target.into_iter().next();
        let rules = self
            .rules
            .as_ref()
            .map(|path| Rule::compile_file(&syntax::read(path)?, &dialect, side))
            .transpose()?;
        let dialect = dialect.at(target.as_ref().map_or(&dialect.endpoint, |(endpoint, _)| endpoint))?;
        let mock = transport::Mock {
            reports_sent: !self.quiet,
            rules: rules.unwrap_or_default(),
            scale: self.time_scale.unwrap_or(TimeScale::REAL),
            ..BuiltInMocks.mock(&dialect, side)?
        };
        let first_commands =
            self.send.iter().map(|text| command(&dialect, text)).collect::<Result<Vec<_>>>()?;
        let (_log, observer) = MockLog::start(&dialect, self.quiet);
        super::block_on(async {
            let interrupt = super::interrupt()?;
            let (sender, commands) = mpsc::channel(QUEUED_COMMANDS);
            let doors = match target {
                Some((_, remote)) => {
                    let doors = vec![(dialect.clone(), Door::Dial(Address::new(&dialect.endpoint, remote)))];
                    std::thread::spawn(move || relay_commands(&dialect, first_commands, &sender));
                    doors
                }
                None => match open(&listen, &dialect).await {
                    Ok(doors) => doors,
                    Err(error) => return Ok(super::complain(&error).max(super::UNREACHABLE)),
                },
            };
            Ok(tokio::select! {
                () = interrupt => 0,
                stop = mock.run(doors, commands, observer) => if stop == Stop::Crashed { super::FAILED } else { 0 },
            })
        })
    }
}

/// An endpoint that is given no address takes a free port on the host of the first.
async fn open(given: &Places, dialect: &Arc<Dialect>) -> Result<Vec<(Arc<Dialect>, Door)>> {
    let any_port = given.first().map_or(SocketAddr::new(BuiltInMocks.host(), 0).into(), |(_, first)| {
        Remote { port: 0, ..first.clone() }
    });
    let (mut doors, mut listening) = (Vec::new(), serde_json::Map::new());
    for endpoint in dialect.protocol.standing_endpoints() {
        let remote = given.iter().find(|(name, _)| name == endpoint).map_or(&any_port, |(_, remote)| remote);
        let failed = |error| Error::new(format!("cannot listen on {remote}: {error}"));
        let listener = Listener::bind(&Address::new(endpoint, remote.clone())).await.map_err(failed)?;
        listening.insert(endpoint.clone(), listener.address().remote.to_string().into());
        doors.push((dialect.at(endpoint)?, Door::Listen(listener)));
    }
    super::print(&format!("{}\n", json!({"listening": listening})))?;
    Ok(doors)
}

/// An operation, or a message that can be encoded. It is sent even if it is not valid, with a warning.
fn command(dialect: &Arc<Dialect>, text: &str) -> Result<Value> {
    if let Some(operation) = serde_json::from_str::<Value>(text).ok().filter(|line| line.get("op").is_some())
    {
        return Ok(operation);
    }
    let value = dialect.read_message(text)?;
    let message = Wire::new(dialect, Side::Server, Start::Anywhere)
        .preview(&value)
        .map_err(|error| Error::new(error.to_string()))?;
    for finding in &message.findings {
        anstream::eprintln!("warning: {}", finding_line(&dialect.redactor().finding(finding), dialect));
    }
    Ok(value)
}

/// Answers each line of standard input with a line of JSON.
fn relay_commands(dialect: &Arc<Dialect>, first: Vec<Value>, mock: &mpsc::Sender<Value>) -> Option<()> {
    first.into_iter().try_for_each(|message| mock.blocking_send(message).ok())?;
    for line in
        std::io::stdin().lines().map_while(std::result::Result::ok).filter(|line| !line.trim().is_empty())
    {
        let answer = match command(dialect, &line) {
            // The mock answers an operation itself, once it is done.
            Ok(operation) if operation.get("op").is_some() => {
                mock.blocking_send(operation).ok()?;
                continue;
            }
            Ok(message) => mock.blocking_send(message).ok().map(|()| json!({"ok": true}))?,
            Err(error) => json!({"ok": false, "error": dialect.redactor().text(&error.to_string())}),
        };
        super::print(&format!("{answer}\n")).ok()?;
    }
    Some(())
}
