//! `netconform mock`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use netconform::harness::Watch;
use netconform::protocols::{Dialect, Side, Start, Wire};
use netconform::service::{Admin, Config, Options, Request, Service, Sources};
use netconform::syntax::{Error, Result};
use netconform::transport::{Stop, TimeScale};
use netconform_reports::{Log, finding_line, printable};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::verdict::VerdictOptions;
use crate::arguments::DialectOptions;

const TOKEN_VARIABLE: &str = "NETCONFORM_ADMIN_TOKEN";
const OF_ONE_MOCK: [&str; 10] =
    ["role", "listen", "target", "profile", "settings", "ca_cert", "rules", "preset", "send", "time_scale"];

#[derive(Args)]
#[command(
    group = clap::ArgGroup::new("one").args(OF_ONE_MOCK).multiple(true).requires("protocol"),
    after_help = "Examples:
  netconform mock source-rcon --profile minecraft --listen 127.0.0.1:25575 --admin 8000
  netconform mock battleye --preset lossy --seed 7
  netconform mock matchmaking --report html=game.html
  netconform mock arcus --profile v2 --role client --target 127.0.0.1:19001
  netconform mock --config mocks.yaml"
)]
pub struct Mock {
    /// Without one, --config names a file of several mocks
    #[arg(required_unless_present = "config")]
    protocol: Option<String>,
    /// The role to play [default: server]. A client also sends each line of its standard input, read as for --send
    #[arg(long, value_name = "server|client|master")]
    role: Option<String>,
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
    /// Stubs and faults to lay over the mock; edits apply while it runs
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Ready-made faults: slow, lossy, fragmented, drip, joined, corrupt or flaky
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Gives the same ids, tokens and chances on every run
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    seed: Option<u64>,
    /// Serve the admin API and the live page: HOST:PORT, or a port on 127.0.0.1
    #[arg(long, value_name = "ADDR")]
    admin: Option<String>,
    /// Have a client send this once it is connected: a message as JSON, or a type for its example
    #[arg(long, value_name = "MESSAGE", requires = "target")]
    send: Vec<String>,
    /// Run the protocol's timers X times as fast
    #[arg(long, value_name = "X")]
    time_scale: Option<TimeScale>,
    /// Log only what the peer does wrong
    #[arg(long)]
    quiet: bool,
    #[command(flatten)]
    verdict: VerdictOptions,
    /// With --report: exit 0 although some MUST was not exercised
    #[arg(long, requires = "report")]
    allow_incomplete: bool,
}

impl Mock {
    pub fn execute(self) -> Result<u8> {
        if self.verdict.strict && self.verdict.report.is_none() {
            return Err(Error::new("--strict needs --report"));
        }
        let mut sources = Sources::default();
        let config = self.load(&mut sources)?;
        self.verdict.check(self.rules.iter().chain(&self.dialect.config).map(PathBuf::as_path))?;
        // Where this fails, peers past the old limit are refused.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let log = Log::start();
        let ended = super::block_on(self.serve(config, sources, &log));
        log.flush();
        let (status, watches) = ended?;
        if watches.is_empty() {
            return Ok(status);
        }
        let run = Watch::finish(watches, "the mock's peer", self.verdict.strict, false);
        Ok(self.verdict.deliver(run, self.allow_incomplete))
    }

    fn load(&self, sources: &mut Sources) -> Result<Config> {
        let Some(protocol) = &self.protocol else {
            let (path, environment) = (
                self.dialect.config.as_deref().unwrap_or(Path::new("")),
                DialectOptions::default().overrides()?,
            );
            let config = Config::read(path, &environment, self.seed, sources)?;
            return Ok(Config { admin: self.admin.clone().or(config.admin), ..config });
        };
        self.dialect.config.iter().chain(&self.rules).for_each(|path| sources.watch(path));
        let request = Request {
            profile: self.dialect.profile.clone(),
            role: self.role.clone(),
            overrides: self.dialect.overrides()?,
            listen: self.listen.clone(),
            target: self.target.clone(),
            ca_cert: self.ca_cert.clone(),
            rules: self.rules.iter().map(|path| netconform::syntax::read(path)).collect::<Result<_>>()?,
            presets: self.preset.iter().cloned().collect(),
            seed: self.seed,
            scale: self.time_scale,
        };
        Ok(Config {
            admin: self.admin.clone(),
            mocks: vec![request.check(&sources.protocol(Path::new(""), protocol)?)?],
        })
    }

    /// Returns the exit status, unless there is something to judge.
    async fn serve(&self, config: Config, mut sources: Sources, log: &Log) -> Result<(u8, Vec<Watch>)> {
        let mut interrupt = std::pin::pin!(super::interrupt()?);
        let unreachable = |error: Error| Ok((super::complain(&error).max(super::UNREACHABLE), Vec::new()));
        let admin = match config.admin.as_deref().map(Admin::address).transpose()? {
            None => None,
            Some(remote) => match Admin::bind(remote, std::env::var(TOKEN_VARIABLE).ok()).await? {
                Ok(admin) => Some(admin),
                Err(error) => return unreachable(error),
            },
        };
        let client = config
            .mocks
            .first()
            .filter(|only| only.side == Side::Client && self.protocol.is_some())
            .map(|only| only.dialect.clone());
        let first_commands =
            client.iter().flat_map(|dialect| self.send.iter().map(|text| command(dialect, text)));
        let first_commands = first_commands.collect::<Result<Vec<_>>>()?;
        let (keeps_journal, judges) = (admin.is_some(), self.verdict.report.is_some());
        let options = Options { log: Some(log.clone()), quiet: self.quiet, keeps_journal, judges };
        let service = match Service::start(config.mocks, options).await {
            Ok(service) => service,
            Err(error) => return unreachable(error),
        };
        let (admin_address, mut announced) = (admin.as_ref().map(Admin::local_address), Value::Null);
        admin.into_iter().for_each(|admin| _ = tokio::spawn(admin.serve(service.clone())));
        if let Some(dialect) = client {
            let commands = service.commands().await;
            std::thread::spawn(move || relay_commands(&dialect, first_commands, &commands));
        }
        let status = loop {
            let mut listening = service.listening().await;
            listening.extend(admin_address.clone().map(|address| ("admin".to_owned(), address.into())));
            if !listening.is_empty() && announced["listening"].as_object() != Some(&listening) {
                announced = json!({"listening": listening});
                super::print(&format!("{announced}\n"))?;
            }
            tokio::select! {
                () = &mut interrupt => break 0,
                // With the admin API, what happened can still be read, and a reset starts the mock again.
                stop = service.stopped(), if !keeps_journal => break if stop == Stop::Crashed { super::FAILED } else { 0 },
                () = sources.edited() => {}
            }
            sources = Sources::default();
            log.write(match self.reload(&service, &config.admin, &mut sources).await {
                Ok(()) => "the edit is in force\n".to_owned(),
                // Without the file's own line, in which a slip may hide a new password from the redactor.
                Err(error) => {
                    let error = service.redactor(super::redactor()).await.text(&error.to_string());
                    format!("the edit is not in force: {}\n", printable(&error))
                }
            });
        };
        Ok((status, service.stop().await))
    }

    async fn reload(&self, service: &Service, admin: &Option<String>, sources: &mut Sources) -> Result<()> {
        match self.load(sources)? {
            edited if edited.admin == *admin => service.apply(edited.mocks).await,
            _ => Err(Error::new("`admin` changes only with a restart")),
        }
    }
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
