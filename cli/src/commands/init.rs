//! `netconform init`.

use std::path::Path;

use clap::Args;
use netconform::protocols::Protocol;
use netconform::syntax::{self, Error, Result};
use serde_json::Value;

use super::run::PROJECT_FILE;

const EXAMPLE_FILE: &str = "scenarios/example.yaml";
const EXAMPLES: &str = "\
Examples:
  netconform init source-rcon --spawn './server --port {port}'
  netconform init battleye --role client --spawn 'python3 adapter.py'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Init {
    /// A protocol's name, or the path of its description
    protocol: String,
    /// The role to test
    #[arg(long, value_name = "server|client", default_value = "server", value_parser = ["server", "client"])]
    role: String,
    /// [default: the one that real implementations speak]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The command that starts the subject
    #[arg(long, value_name = "CMD")]
    spawn: Option<String>,
    /// The address of a server that is running
    #[arg(long, value_name = "ADDR")]
    target: Option<String>,
}

impl Init {
    pub fn execute(self) -> Result<u8> {
        let protocol = Protocol::load(&self.protocol)?;
        let profile = self.profile.as_deref().unwrap_or(protocol.usual_profile());
        protocol.check_profile(profile)?;
        if let Some(taken) = [PROJECT_FILE, EXAMPLE_FILE].into_iter().find(|file| Path::new(file).exists()) {
            return Err(Error::new(format!("{taken} exists already, and is left as it is")));
        }
        syntax::save(
            Path::new(EXAMPLE_FILE),
            &netconform::harness::example(&protocol, profile, &self.role)?,
        )?;
        syntax::save(Path::new(PROJECT_FILE), &self.project(&protocol, profile))?;
        let next = match self.spawn.is_some() || self.target.is_some() {
            true => "Now run `netconform run`.",
            false => "Give the project your `spawn` command or `target` address, then run `netconform run`.",
        };
        let mut text = format!("Wrote {PROJECT_FILE} and {EXAMPLE_FILE}.\n{next}\n");
        if self.role == "server" || netconform::harness::has_cases(&format!("{}/client", protocol.name)) {
            text += &format!("`netconform run --project {PROJECT_FILE} --mock` tries it on the mock.\n");
        }
        super::print(&text).map(|()| 0)
    }

    fn project(&self, protocol: &Protocol, profile: &str) -> String {
        let suite = format!("{}/{}", protocol.source(), self.role);
        let suites = match protocol.description() {
            Some(_) => format!("{}, scenarios", Value::from(suite)),
            None if netconform::harness::has_cases(&suite) => format!("{suite}, scenarios"),
            None => "scenarios".into(),
        };
        let line = |key: &str, given: &Option<String>, sample: &str| match given {
            Some(text) => format!("{key}: {}\n", Value::from(text.as_str())),
            None => format!("# {key}: {sample}\n"),
        };
        let subject = match self.role.as_str() {
            "client" => line("spawn", &self.spawn, "python3 adapter.py"),
            _ => {
                line("spawn", &self.spawn, "./server --port {port}")
                    + &line("target", &self.target, "127.0.0.1:4000")
            }
        };
        // A case that needs a setting with no default is skipped until it has one.
        let needed = protocol
            .settings(profile)
            .filter(|(_, setting)| self.role == "server" && setting.is_needed_of_users());
        let mut settings: String =
            needed.map(|(name, setting)| format!("#   {name}: \"\"  # {}\n", setting.about)).collect();
        if settings.is_empty() {
            settings = "#   timeout: 5s\n".into();
        }
        format!(
            "# What `netconform run` tests. The command line overrides it.\n\
             suites: [{suites}]\nprofile: {profile}\n\n\
             {subject}\n\
             # Give a password as NETCONFORM_PASSWORD in the environment.\n# settings:\n{settings}\n\
             # baseline: known-failures.yaml\n\
             reports:\n  html: reports/conformance.html\n  json: reports/conformance.json\n  junit: reports/conformance.xml\n"
        )
    }
}
