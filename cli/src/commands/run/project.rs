//! The project file, which holds what the command line leaves out.

use std::path::{Path, PathBuf};

use netconform::harness::Plan;
use netconform::protocols::Protocol;
use netconform::syntax::{self, Error, Fields, Node, Result};
use netconform_reports::{Format, ReportFile, printable};

use super::Run;
use super::setup::NO_SUBJECT;

pub const PROJECT_FILE: &str = "netconform.yaml";
const KEYS: [&str; 19] = [
    "suites",
    "profile",
    "target",
    "spawn",
    "listen",
    "settings",
    "reports",
    "baseline",
    "snapshots",
    "name",
    "filter",
    "jobs",
    "disruptive",
    "strict",
    "allow_incomplete",
    "wait",
    "time_scale",
    "ca_cert",
    "show_players",
];

#[derive(Default)]
pub struct FromProject {
    pub settings: Option<Node>,
    /// Where its command runs, if it is the project that names one.
    pub folder: Option<PathBuf>,
}

fn texts(fields: Fields<'_>, key: &str) -> Result<Vec<String>> {
    Ok(fields.optional(key, Node::texts)?.unwrap_or_default())
}

fn parsed<T: std::str::FromStr<Err: ToString>>(fields: Fields<'_>, key: &str) -> Result<Option<T>> {
    fields.optional(key, |node| node.text()?.parse().map_err(|error: T::Err| node.error(error.to_string())))
}

fn or<T>(given: &mut Option<T>, from_project: Option<T>) {
    *given = given.take().or(from_project);
}

impl Run {
    /// A command line that is complete by itself reads no project file unless it names one.
    pub(super) fn complete_from_project(&mut self) -> Result<()> {
        let is_complete = |run: &Self| run.setup.mock || (run.setup.has_subject() && !run.sources.is_empty());
        let here = Some(PathBuf::from(PROJECT_FILE)).filter(|file| !is_complete(self) && file.exists());
        or(&mut self.project, here);
        if let Some(path) = self.project.clone() {
            self.take_project(&path)?;
        }
        match (is_complete(self), self.setup.has_subject()) {
            (true, _) => Ok(()),
            (false, true) => Err(Error::new("no suite is named").help(
                "name one, such as source-rcon/server, or a scenario file; `netconform list` shows them",
            )),
            (false, false) if self.project.is_some() => Err(Error::new("the project names no subject")
                .help("give it `spawn` or `target`, or add --spawn CMD or --target ADDR")),
            (false, false) => Err(Error::new(NO_SUBJECT)
                .help(format!("`netconform init PROTOCOL` writes a {PROJECT_FILE} to hold it"))),
        }
    }

    /// Loads a project file and all that it names, and says what it holds.
    pub fn check_project(path: &Path) -> Result<String> {
        let mut run = Self::default();
        run.take_project(path)?;
        Ok(format!("a project of {} cases", run.plan()?.case_count()))
    }

    fn take_project(&mut self, path: &Path) -> Result<()> {
        let (root, folder) = (syntax::read(path)?, path.parent().unwrap_or(Path::new("")));
        let fields = root.fields(&KEYS)?;
        let file = |key| parsed::<PathBuf>(fields, key).map(|file| file.map(|file| folder.join(file)));
        fields.required("suites")?;
        fields.at_most_one(&["target", "listen"])?;
        let is_suite = |source: &str| {
            Protocol::names().any(|name| source.split('/').next() == Some(name))
                && !folder.join(source).exists()
        };
        let placed = |source: String| {
            if is_suite(&source) { source } else { folder.join(source).display().to_string() }
        };
        let sources = texts(fields, "suites")?.into_iter().map(placed).collect();
        let (subject, disruptive) = (
            (texts(fields, "target")?, texts(fields, "listen")?, parsed(fields, "spawn")?),
            fields.flag("disruptive")?,
        );
        // Leave to disrupt is given for one subject, and passes to no other.
        if !self.setup.has_subject() {
            (self.setup.target, self.setup.listen, self.setup.spawn) = subject;
            self.setup.disruptive |= disruptive;
            self.setup.from_project.folder = self.setup.spawn.as_ref().map(|_| folder.join("."));
        }
        for (given, from_project) in
            [(&mut self.sources, sources), (&mut self.setup.filter, texts(fields, "filter")?)]
        {
            if given.is_empty() {
                *given = from_project;
            }
        }
        for (key, node) in fields.optional("reports", Node::entries)?.unwrap_or_default() {
            let format = key.name.parse::<Format>().map_err(|error| error.at(&key.span))?;
            let path = node.text()?;
            let path = if path == "-" { path.into() } else { folder.join(path) };
            self.report.extend((!self.setup.mock).then_some(ReportFile { format, path }));
        }
        self.setup.from_project.settings = fields.get("settings").cloned();
        or(&mut self.setup.dialect.profile, parsed(fields, "profile")?);
        // These, like its reports, are about the project's subject, which the mock is not.
        or(&mut self.name, parsed(fields, "name")?.filter(|_| !self.setup.mock));
        or(&mut self.baseline, file("baseline")?.filter(|_| !self.setup.mock));
        or(&mut self.jobs, parsed(fields, "jobs")?);
        or(&mut self.setup.time_scale, parsed(fields, "time_scale")?);
        or(&mut self.setup.wait, fields.duration("wait")?);
        or(&mut self.snapshots, file("snapshots")?);
        or(&mut self.setup.ca_cert, file("ca_cert")?);
        self.strict |= fields.flag("strict")?;
        self.allow_incomplete |= fields.flag("allow_incomplete")?;
        self.setup.show_players |= fields.flag("show_players")?;
        Ok(())
    }

    /// Whoever runs a project that is not their own sees what it starts.
    pub(super) fn announce_command(&self, plan: &Plan) {
        if let (Some(command), Some(project), Some(_)) =
            (&self.setup.spawn, &self.project, &self.setup.from_project.folder)
        {
            let command = plan.redact(command);
            anstream::eprintln!(
                "{} starts: {}",
                printable(&project.display().to_string()),
                printable(&command)
            );
        }
    }
}
