//! Options that several commands share.

use std::sync::Arc;

use clap::Args;
use netconform::protocols::{Dialect, Overrides, Protocol, Side};
use netconform::syntax::{Error, Result};

const ENVIRONMENT_PREFIX: &str = "NETCONFORM_";

#[derive(Args)]
pub struct DialectOptions {
    /// The protocol's dialect [default: its first, `documented` where there is one]
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Override a setting; NETCONFORM_<KEY> in the environment does too
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub settings: Vec<String>,
}

impl DialectOptions {
    pub fn overrides(&self) -> Result<Overrides> {
        // The error does not quote the argument, which may be a password.
        let split =
            |setting: &String| setting.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned()));
        let explicit = self.settings.iter().map(split).collect::<Option<_>>();
        Ok(Overrides {
            explicit: explicit.ok_or_else(|| Error::new("--set takes KEY=VALUE"))?,
            environment: environment(),
        })
    }

    pub fn dialect(&self, protocol: &str) -> Result<Arc<Dialect>> {
        let (protocol, overrides) = (Protocol::built_in(protocol)?, self.overrides()?);
        let dialect = Dialect::new(&protocol, self.profile.as_deref(), &overrides)?;
        overrides.check_used(&[(&protocol, &dialect.profile)])?;
        Ok(dialect)
    }
}

fn environment() -> Vec<(String, String)> {
    let settings = std::env::vars_os().filter_map(|(name, value)| {
        Some((name.to_str()?.strip_prefix(ENVIRONMENT_PREFIX)?.to_lowercase(), value.into_string().ok()?))
    });
    settings.collect()
}

/// Every password that this process was given, even on a command line that is wrong.
pub fn given_passwords() -> impl Iterator<Item = String> {
    let arguments = std::env::args_os()
        .filter_map(|argument| Some(argument.to_str()?.split_once("password=")?.1.to_owned()));
    arguments.chain(environment().into_iter().filter(|(name, _)| name == "password").map(|(_, value)| value))
}

pub fn side(text: &str) -> Result<Side> {
    let found = Side::NAMED.into_iter().find(|(name, _)| *name == text).map(|(_, side)| side);
    found.ok_or_else(|| Error::unknown("role", text, Side::NAMED.map(|(name, _)| name)))
}

/// Reads `[NAME=][SCHEME://]HOST:PORT`, given once for a protocol's one endpoint, as `HOST:PORT`.
pub fn address(given: &[String], protocol: &Protocol) -> Result<Option<String>> {
    let [text, more @ ..] = given else { return Ok(None) };
    let endpoints = protocol.endpoints();
    if !more.is_empty() {
        return Err(Error::new(format!("{} has one endpoint, so it takes one address", protocol.name)));
    }
    if text.contains('@') {
        return Err(
            Error::new("an address holds no credentials").help("use --set password=… or NETCONFORM_PASSWORD")
        );
    }
    let mut rest = text.as_str();
    for separator in ["=", "://"] {
        if let Some((name, address)) = rest.split_once(separator) {
            if !endpoints.iter().any(|endpoint| endpoint == name) {
                return Err(Error::unknown(&format!("{} endpoint", protocol.name), name, endpoints));
            }
            rest = address;
        }
    }
    let address = rest.trim_end_matches('/');
    let is_host = |host: &str| {
        !host.is_empty() && (!host.contains(':') || (host.starts_with('[') && host.ends_with(']')))
    };
    match address.rsplit_once(':') {
        Some((host, port)) if is_host(host) && port.parse::<u16>().is_ok() => Ok(Some(address.to_owned())),
        _ => Err(Error::new(format!("`{text}` is not an address"))
            .help("write HOST:PORT, such as 127.0.0.1:19001 or [::1]:19001")),
    }
}
