//! A report's format and where it goes.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use netconform_syntax::{Error, Result};

use crate::comparison::Comparison;
use crate::{Report, badge, github, html, json, junit, markdown};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Junit,
    Html,
    Markdown,
    Badge,
    Github,
}

impl Format {
    const NAMED: [(&str, Self); 6] = [
        ("json", Self::Json),
        ("junit", Self::Junit),
        ("html", Self::Html),
        ("markdown", Self::Markdown),
        ("badge", Self::Badge),
        ("github", Self::Github),
    ];
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::NAMED.into_iter().find(|(known, _)| *known == name).map(|(_, format)| format);
        found.ok_or_else(|| Error::unknown("report format", name, Self::NAMED.map(|(name, _)| name)))
    }
}

#[derive(Clone, Debug)]
pub struct ReportFile {
    pub format: Format,
    /// `-` for standard output.
    pub path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, path) = (text.split_once('=').filter(|(_, path)| !path.is_empty()))
            .ok_or_else(|| Error::new("expected FORMAT=PATH, such as html=report.html"))?;
        Ok(Self { format: name.parse()?, path: path.into() })
    }
}

impl ReportFile {
    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn shows_conversations(&self) -> bool {
        matches!(self.format, Format::Json | Format::Html)
    }

    /// Refuses a path that cannot be written, or would overwrite one of `inputs`, any YAML file, or another report.
    pub fn check_writable<'a>(files: &[Self], inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
        let place =
            |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_default();
        let mut taken: HashMap<_, _> = inputs.map(|input| (place(input), None)).collect();
        for file in files.iter().filter(|file| !file.is_stdout()) {
            netconform_syntax::check_savable(&file.path)?;
            let is_shared = taken
                .insert(place(&file.path), Some(file.format))
                .is_some_and(|other| other != Some(file.format));
            if (is_shared && !file.path.starts_with("/dev")) || netconform_harness::is_yaml(&file.path) {
                return Err(Error::new(format!(
                    "the report {} would overwrite an input or another report",
                    file.path.display()
                ))
                .help("give it a path of its own, not named like a YAML file"));
            }
        }
        Ok(())
    }

    /// Refuses a format that cannot set several reports side by side.
    pub fn check_fits(&self, reports: &[Report]) -> Result<()> {
        if reports.len() == 1 || matches!(self.format, Format::Html | Format::Markdown) {
            return Ok(());
        }
        let (name, _) = Format::NAMED[self.format as usize];
        Err(Error::new(format!("`{name}` shows one run, and these are {} that do not merge", reports.len()))
            .help("`html` and `markdown` set them side by side"))
    }

    pub fn write(&self, reports: &[Report]) -> Result<()> {
        self.check_fits(reports)?;
        let text = match (self.format, reports) {
            (Format::Json, _) => json::render(&reports[0]),
            (Format::Junit, _) => junit::render(&reports[0]),
            (Format::Badge, _) => badge::render(&reports[0]),
            (Format::Github, _) => github::render(&reports[0]),
            (Format::Html, [only]) => html::render(only),
            (Format::Html, _) => html::compare(&Comparison::new(reports)),
            (Format::Markdown, [only]) => markdown::render(only),
            (Format::Markdown, _) => markdown::compare(&Comparison::new(reports)),
        };
        if !self.is_stdout() {
            return netconform_syntax::save(&self.path, &text);
        }
        match std::io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot print the report: {error}")))
            }
            _ => Ok(()),
        }
    }
}
