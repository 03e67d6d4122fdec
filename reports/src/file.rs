//! Report files: refused before the run if they cannot be written, and replaced whole.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use netconform_harness::Run;
use netconform_syntax::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    Junit,
}

const FORMATS: [(&str, Format); 2] = [("json", Format::Json), ("junit", Format::Junit)];

#[derive(Clone, Debug)]
pub struct ReportFile {
    format: Format,
    path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, path) = (text.split_once('=').filter(|(_, path)| !path.is_empty()))
            .ok_or_else(|| Error::new("expected FORMAT=PATH, such as json=report.json"))?;
        let format = FORMATS.iter().find(|(known, _)| *known == name);
        let (_, format) =
            format.ok_or_else(|| Error::unknown("report format", name, FORMATS.map(|(name, _)| name)))?;
        Ok(Self { format: *format, path: path.into() })
    }
}

impl ReportFile {
    pub fn check_writable(&self) -> Result<()> {
        self.path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| match self.draft() {
                Some(draft) => fs::write(&draft, "").and_then(|()| fs::remove_file(draft)),
                None => OpenOptions::new().append(true).create(true).open(&self.path).map(drop),
            })
            .map_err(|error| self.unwritable(&error))
    }

    pub fn write(&self, run: &Run) -> Result<()> {
        let text = match self.format {
            Format::Json => crate::json::render(run),
            Format::Junit => crate::junit::render(run),
        };
        let written = match self.draft() {
            Some(draft) => fs::write(&draft, text).and_then(|()| fs::rename(draft, &self.path)),
            None => fs::write(&self.path, text),
        };
        written.map_err(|error| self.unwritable(&error))
    }

    /// Where to write before renaming. A link or a device is written through instead, not replaced.
    fn draft(&self) -> Option<PathBuf> {
        let replaceable = fs::symlink_metadata(&self.path).ok().is_none_or(|existing| existing.is_file());
        replaceable.then(|| self.path.with_added_extension(format!("{}.tmp", std::process::id())))
    }

    fn unwritable(&self, error: &io::Error) -> Error {
        Error::new(format!("cannot write the report {}: {error}", self.path.display()))
    }
}
