//! `netconform proxy`.

use std::path::PathBuf;

use clap::Args;
use netconform::protocols::Side;
use netconform::syntax::{self, Error, Result};
use netconform::transport::{Rule, RuleSet, local_place};
use netconform::{local_places, places};
use netconform_reports::Log;
use netconform_traffic::{Proxy as Running, Recording, Witness};
use serde_json::json;

use super::verdict::TrafficOptions;

#[derive(Args)]
#[command(after_help = "Examples:
  netconform proxy source-rcon --listen 127.0.0.1:27016 --target 127.0.0.1:27015
  netconform proxy matchmaking --profile rebirth --target 127.0.0.1:8080 --record game.yaml")]
pub struct Proxy {
    protocol: String,
    /// Where clients connect [default: a free port on 127.0.0.1 for each target]
    #[arg(long, value_name = "ADDR")]
    listen: Vec<String>,
    /// The real server
    #[arg(long, value_name = "ADDR", required = true)]
    target: Vec<String>,
    /// For an https target: trust the certificates in this PEM file instead of the system's
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// Stubs and faults, as over a mock: `received` is from the client, and `sending` from the server
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Ready-made faults: slow, lossy, fragmented, drip, joined, corrupt or flaky
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Decides the chances of rules
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write a scenario that plays the clients' part again
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    traffic: TrafficOptions,
}

impl Proxy {
    pub fn execute(self) -> Result<u8> {
        let dialect = self.traffic.dialect(&self.protocol)?;
        let (listen, targets) = (
            local_places(&self.listen, &dialect.protocol)?,
            places(&self.target, &dialect.protocol, self.ca_cert.as_deref())?,
        );
        if let Some((endpoint, _)) =
            listen.iter().find(|(endpoint, _)| targets.iter().all(|(own, _)| own != endpoint))
        {
            return Err(Error::new(format!("the endpoint `{endpoint}` has no --target")));
        }
        if targets.iter().any(|(_, target)| !target.base_path.is_empty()) {
            return Err(Error::new("a proxy passes paths on as they are, so its --target has none"));
        }
        let route =
            |(endpoint, target): (String, _)| (endpoint.clone(), local_place(&listen, &endpoint), target);
        let written =
            self.rules.iter().map(|path| Rule::compile_file(&syntax::read(path)?, &dialect, Side::Server));
        let preset = self.preset.iter().map(|name| Rule::preset(name, &dialect, Side::Server));
        let rules = written.chain(preset).collect::<Result<Vec<_>>>()?.concat();
        rules.iter().try_for_each(|rule| rule.check_fits_proxy())?;
        self.traffic.verdict.check(self.rules.iter().chain(&self.record).map(PathBuf::as_path))?;
        let is_password_known = self.traffic.dialect.overrides()?.gives("password");
        let recording =
            self.record.as_ref().map(|path| Recording::new(path, &dialect, is_password_known)).transpose()?;
        let (witness, log) = (Witness::new(&dialect, self.traffic.quiet), Log::start());
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let ended = super::block_on(async {
            let (interrupt, routes) = (super::interrupt()?, targets.into_iter().map(route).collect());
            let proxy = match Running::start(
                &dialect,
                routes,
                RuleSet::new(rules, self.seed),
                (witness, recording),
                log.clone(),
            )
            .await
            {
                Ok(proxy) => proxy,
                Err(error) => return Ok(Err(error)),
            };
            super::print(&format!("{}\n", json!({"listening": proxy.listening})))?;
            interrupt.await;
            Ok(Ok(proxy.stop().await))
        });
        log.flush();
        let (witness, mut recording) = match ended? {
            Ok(ended) => ended,
            Err(error) => return Ok(super::complain(&error).max(super::UNREACHABLE)),
        };
        let unsaved = recording
            .as_mut()
            .and_then(|recording| recording.save().err())
            .map(|error| super::complain(&error));
        let left_out = recording.as_ref().filter(|recording| recording.left_out > 0).map(|recording| {
            format!("{} requests cannot be written as steps, and were left out", recording.left_out)
        });
        let note = recording.filter(|_| unsaved.is_none()).map(|recording| {
            match (recording.step_count(), recording.is_cut_short) {
                (0, _) => "there was nothing to record".to_owned(),
                (count, false) => format!("{count} steps were recorded"),
                (count, true) => format!("the recording stopped at its limit, after {count} steps"),
            }
        });
        let status = self.traffic.deliver(witness, "the proxy", note.into_iter().chain(left_out).collect());
        Ok(unsaved.unwrap_or(status))
    }
}
