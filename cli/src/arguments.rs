//! Options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use netconform::harness::Places;
use netconform::protocols::{Dialect, Overrides, Protocol, Side};
use netconform::syntax::{self, Error, Result};
use netconform::transport::{Remote, Trust};

const ENVIRONMENT_PREFIX: &str = "NETCONFORM_";

#[derive(Args)]
pub struct DialectOptions {
    /// The protocol's dialect [default: its first, `documented` where there is one]
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Override a setting; NETCONFORM_<KEY> in the environment does too
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub settings: Vec<String>,
    /// A YAML file of settings, which the environment and --set override
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl DialectOptions {
    pub fn overrides(&self) -> Result<Overrides> {
        // The error does not quote the argument, which may be a password.
        let split =
            |setting: &String| setting.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned()));
        let explicit = self.settings.iter().map(split).collect::<Option<_>>();
        let explicit = explicit.ok_or_else(|| Error::new("--set takes KEY=VALUE"))?;
        let mut overrides = Overrides { explicit, environment: environment(), ..Overrides::default() };
        self.config.iter().try_for_each(|path| overrides.configure(&syntax::read(path)?))?;
        Ok(overrides)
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

/// Reads each `[NAME=]HOST:PORT` or `[NAME=]URL`. With neither a name nor a scheme, it is for the first endpoint.
pub fn places(given: &[String], protocol: &Protocol, authority: Option<&Path>) -> Result<Places> {
    let endpoints = protocol.endpoints();
    let mut places = Places::new();
    for text in given {
        if text.contains(['@', '?']) {
            return Err(Error::new("an address holds no credentials and no query")
                .help("use --set password=… or NETCONFORM_PASSWORD"));
        }
        let named = text.split_once('=').filter(|(name, _)| !name.contains([':', '/']));
        let (name, rest) = named.map_or((None, text.as_str()), |(name, rest)| (Some(name), rest));
        let (scheme, rest) =
            rest.split_once("://").map_or((None, rest), |(scheme, rest)| (Some(scheme), rest));
        let implied = scheme.map(|scheme| if scheme == "https" { "http" } else { scheme });
        let name = name.or(implied).unwrap_or(&endpoints[0]);
        if let Some(unknown) =
            [name].into_iter().chain(implied).find(|name| endpoints.iter().all(|known| known != name))
        {
            return Err(Error::unknown(&format!("{} endpoint", protocol.name), unknown, endpoints));
        }
        if places.iter().any(|(known, _)| known == name) {
            return Err(Error::new(format!("the endpoint `{name}` is given two addresses"))
                .help("name each, as in http=127.0.0.1:8080"));
        }
        let remote = remote(rest, scheme).filter(|remote| remote.base_path.is_empty() || name == "http");
        let remote = remote.ok_or_else(|| {
            Error::new(format!("`{text}` is not an address"))
                .help("write HOST:PORT, such as 127.0.0.1:19001 or [::1]:19001, or a URL")
        })?;
        let tls = (scheme == Some("https")).then(|| Trust::new(authority)).transpose().map_err(Error::new)?;
        places.push((name.to_owned(), Remote { tls, ..remote }));
    }
    places.sort_by_key(|(name, _)| endpoints.iter().position(|known| known == name));
    Ok(places)
}

/// As `places`, for addresses to listen on.
pub fn local_places(given: &[String], protocol: &Protocol) -> Result<Places> {
    let places = places(given, protocol, None)?;
    match places.iter().any(|(_, remote)| remote.tls.is_some() || !remote.base_path.is_empty()) {
        true => Err(Error::new("--listen takes HOST:PORT, with neither TLS nor a path")),
        false => Ok(places),
    }
}

fn remote(text: &str, scheme: Option<&str>) -> Option<Remote> {
    let (authority, path) = text.split_at(text.find('/').unwrap_or(text.len()));
    let (host, port) = match (authority.rsplit_once(':').filter(|_| !authority.ends_with(']')), scheme) {
        (Some((host, port)), _) => (host, port.parse().ok()?),
        (None, Some("http")) => (authority, 80),
        (None, Some("https")) => (authority, 443),
        (None, _) => return None,
    };
    let is_host = !host.is_empty() && (!host.contains(':') || (host.starts_with('[') && host.ends_with(']')));
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'#');
    (is_host && is_plain).then(|| Remote {
        host: host.to_owned(),
        port,
        base_path: path.trim_end_matches('/').to_owned(),
        tls: None,
    })
}
