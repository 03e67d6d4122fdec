//! The files that mocks were started from, and noticing that one was edited.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use netconform_protocols::{Protocol, Side};
use netconform_syntax::{Node, Result};

const POLL_PERIOD: Duration = Duration::from_millis(100);

/// `None` for what is not a regular file.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub struct Sources(Vec<(PathBuf, Stamp)>);

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some((file.modified().ok()?, file.len()))
}

impl Sources {
    /// The file is watched from then on, even if it cannot be read.
    pub fn read(&mut self, path: &Path) -> Result<Node> {
        self.watch(path);
        netconform_syntax::read(path)
    }

    /// A built-in protocol, or a description that is watched with the files of its mocks' rules.
    pub fn protocol(&mut self, folder: &Path, name: &str) -> Result<Arc<Protocol>> {
        if !netconform_syntax::is_yaml(Path::new(name)) {
            return Protocol::load(name);
        }
        self.watch(&folder.join(name));
        let protocol = Protocol::load(&folder.join(name).to_string_lossy())?;
        for (description, (_, side)) in protocol.description().into_iter().cycle().zip(Side::NAMED) {
            let rules = description.for_role("mock", side).and_then(|rules| rules.text().ok());
            rules.into_iter().for_each(|name| self.watch(&description.beside(name)));
        }
        Ok(protocol)
    }

    pub fn watch(&mut self, path: &Path) {
        self.0.push((path.to_owned(), stamp(path)));
    }

    /// Completes once a file has changed and then stayed as it is, so that half a save is not read.
    pub async fn edited(&self) {
        let loaded: Vec<_> = self.0.iter().map(|(_, stamp)| *stamp).collect();
        let mut last = loaded.clone();
        while !self.0.is_empty() {
            tokio::time::sleep(POLL_PERIOD).await;
            let now: Vec<_> = self.0.iter().map(|(path, _)| stamp(path)).collect();
            if now != loaded && now == last {
                return;
            }
            last = now;
        }
        std::future::pending().await
    }
}
