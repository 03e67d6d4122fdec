//! `netconform list`.

use clap::Args;
use netconform::harness::{Plan, Selection, Shard};
use netconform::syntax::Result;
use netconform_reports::printable;
use serde_json::{Value, json};

use crate::arguments::DialectOptions;

#[derive(Args)]
#[command(after_help = "Example:
  netconform list battleye/server --filter 'BE-14'")]
pub struct List {
    /// Built-in suites, descriptions, scenario files or folders [default: every suite in every profile]
    #[arg(value_name = "SUITE|PATH")]
    sources: Vec<String>,
    #[command(flatten)]
    dialect: DialectOptions,
    /// List only the cases whose id, or a requirement that they cite, matches
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// List only the Ith of N parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn execute(self) -> Result<u8> {
        let overrides = self.dialect.overrides()?;
        let plan = Plan::load(&Selection {
            sources: self.sources,
            profile: self.dialect.profile,
            overrides,
            filters: self.filter,
            shard: self.shard,
        })?;
        let cases = plan.suites.iter().flat_map(|suite| suite.cases.iter().map(move |case| (suite, case)));
        let cases = cases.map(|(suite, case)| {
            (suite, case, case.checks.iter().map(|cited| cited.id.as_str()).collect::<Vec<_>>())
        });
        let text = if self.json {
            let entries = cases.map(|(suite, case, requirements)| {
                json!({
                    "id": case.id, "suite": suite.name(), "profile": suite.dialect.profile, "title": case.title,
                    "requirements": requirements, "disruptive": case.disruptive,
                })
            });
            format!("{:#}\n", entries.collect::<Value>())
        } else {
            let lines = cases.map(|(_, case, mut tags)| {
                tags.extend(case.disruptive.then_some("disruptive"));
                let tags = if tags.is_empty() { String::new() } else { format!("  [{}]", tags.join(", ")) };
                printable(format!("{}{tags}  {}", case.id, case.title).trim_end()) + "\n"
            });
            lines.collect()
        };
        super::print(&text).map(|()| 0)
    }
}
