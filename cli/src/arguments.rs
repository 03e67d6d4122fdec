//! Options that several commands share.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use netconform::protocols::{Dialect, Overrides, Protocol, Side};
use netconform::syntax::{self, Error, Result};

const ENVIRONMENT_PREFIX: &str = "NETCONFORM_";

#[derive(Args, Default)]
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
        let (protocol, overrides) = (Protocol::load(protocol)?, self.overrides()?);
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
