//! `netconform check`.

use std::path::{Path, PathBuf};

use clap::Args;
use netconform::harness::{check_file, scenario_files};
use netconform::protocols::Description;
use netconform::service::{Config, Sources};
use netconform::syntax::{self, Result};
use netconform_reports::{Baseline, printable};

use crate::arguments::DialectOptions;

#[derive(Args)]
#[command(after_help = "Example:
  netconform check scenarios netconform.yaml")]
pub struct Check {
    /// Scenario, rules, description, mocks, project and baseline files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    dialect: DialectOptions,
}

impl Check {
    /// Goes on after a bad file, so that one run shows an error from each.
    pub fn execute(self) -> u8 {
        let status = |checked: Result<u8>| checked.unwrap_or_else(|error| super::complain(&error));
        let check_all =
            |files: Vec<PathBuf>| files.iter().map(|file| status(self.check(file))).max().unwrap_or(0);
        self.paths.iter().map(|path| status(scenario_files(path).map(check_all))).max().unwrap_or(0)
    }

    fn check(&self, file: &Path) -> Result<u8> {
        let root = syntax::read(file)?;
        let contents = match (root.get("suites"), root.get("known")) {
            (Some(_), _) if !Description::is_one(&root) => super::run::Run::check_project(file)?,
            _ if root.get("mocks").is_some() => {
                format!(
                    "{} mocks",
                    Config::read(file, &self.dialect.overrides()?, None, &mut Sources::default())?
                        .mocks
                        .len()
                )
            }
            (_, Some(_)) => format!("a baseline of {} cases", Baseline::read(file)?.entry_count()),
            _ => check_file(file, self.dialect.profile.as_deref(), &self.dialect.overrides()?)?,
        };
        super::print(&format!("ok {}: {contents}\n", printable(&file.display().to_string()))).map(|()| 0)
    }
}
