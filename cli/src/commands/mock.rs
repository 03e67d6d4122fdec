//! `netconform mock`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use netconform::BuiltInMocks;
use netconform::harness::Mocks;
use netconform::protocols::{Dialect, Side, Start, Wire};
use netconform::syntax::{self, Error, Result};
use netconform::transport::{self, Address, Door, Listener, Rule, Stop, TimeScale};
use netconform_reports::{MockLog, finding_line};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::arguments::{DialectOptions, address, side};

const QUEUED_COMMANDS: usize = 64;

#[derive(Args)]
pub struct Mock {
    protocol: String,
    /// The side to play. A client also sends each line of its standard input, read as for --send
    #[arg(long, value_name = "server|client", default_value = "server", value_parser = side)]
    role: Side,
    /// Where a server listens [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDR", conflicts_with = "target")]
    listen: Vec<String>,
    /// Where a client connects
    #[arg(long, value_name = "ADDR")]
    target: Vec<String>,
    #[command(flatten)]
    dialect: DialectOptions,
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
        let dialect = self.dialect.dialect(&self.protocol)?;
        let rules = self
            .rules
            .as_ref()
            .map(|path| Rule::compile_file(&syntax::read(path)?, &dialect, self.role))
            .transpose()?;
        let mock = transport::Mock {
            rules: rules.unwrap_or_default(),
            scale: self.time_scale.unwrap_or(TimeScale::REAL),
            ..BuiltInMocks.mock(&dialect, self.role)
        };
        let (listen, target) =
            (address(&self.listen, &dialect.protocol)?, address(&self.target, &dialect.protocol)?);
        if (self.role == Side::Client) != target.is_some() {
            return Err(Error::new(
                "`--role client` and `--target ADDR` go together; a server takes `--listen ADDR`",
            ));
        }
        let first_commands =
            self.send.iter().map(|text| command(&dialect, text)).collect::<Result<Vec<_>>>()?;
        let (_log, observer) = MockLog::start(&dialect, self.quiet);
        super::block_on(async {
            let interrupt = super::interrupt()?;
            let (sender, commands) = mpsc::channel(QUEUED_COMMANDS);
            let door = match target {
                Some(target) => {
                    std::thread::spawn(move || relay_commands(&dialect, first_commands, &sender));
                    Door::Dial(Address::Tcp(target))
                }
                None => match open(listen, &dialect).await {
                    Ok(listener) => Door::Listen(listener),
                    Err(error) => return Ok(super::complain(&error).max(super::UNREACHABLE)),
                },
            };
            Ok(tokio::select! {
                () = interrupt => 0,
                stop = mock.run(door, commands, observer) => if stop == Stop::Crashed { super::FAILED } else { 0 },
            })
        })
    }
}

async fn open(address: Option<String>, dialect: &Dialect) -> Result<Listener> {
    let address = address.unwrap_or_else(|| SocketAddr::new(BuiltInMocks.host(), 0).to_string());
    let failed = |error| Error::new(format!("cannot listen on {address}: {error}"));
    let listener = Listener::bind(&address).await.map_err(failed)?;
    let bound = listener.socket_address().map_err(failed)?;
    super::print(&format!("{}\n", json!({"listening": {&dialect.protocol.endpoints()[0]: bound}})))?;
    Ok(listener)
}

/// A message that can be encoded. It is sent even if it is not valid, with a warning.
fn command(dialect: &Arc<Dialect>, text: &str) -> Result<Value> {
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
            Ok(message) => mock.blocking_send(message).ok().map(|()| json!({"ok": true}))?,
            Err(_) if serde_json::from_str::<Value>(&line).is_ok_and(|line| line.get("op").is_some()) => {
                json!({"unsupported": true})
            }
            Err(error) => json!({"ok": false, "error": dialect.redactor().text(&error.to_string())}),
        };
        super::print(&format!("{answer}\n")).ok()?;
    }
    Some(())
}
