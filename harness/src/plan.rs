//! From what the user named to the cases that will run, grouped into suites.

mod described;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use netconform_protocols::{Description, Dialect, Overrides, Protocol, Side};
pub use netconform_syntax::is_yaml;
use netconform_syntax::{Error, Node, Result};
use netconform_transport::Rule;
use rayon::prelude::*;
use walkdir::WalkDir;
use wildmatch::WildMatch;

use self::described::{check_description, described_example, own_probe};
use crate::Shard;
use crate::outcome::qualified;
use crate::scenario::{
    BuiltInLibrary, Case, FILE_KEYS, Origin, ScenarioFile, built_in_paths, parse_built_in,
};

#[derive(Clone, Default)]
pub struct Selection {
    /// Suites, protocols, files and folders. None means every built-in suite in every profile.
    pub sources: Vec<String>,
    pub profile: Option<String>,
    pub overrides: Overrides,
    /// A case is selected if any of these globs matches it, or there are none.
    pub filters: Vec<String>,
    pub shard: Option<Shard>,
}

#[derive(Default)]
pub struct Plan {
    pub suites: Vec<Suite>,
    /// The cases that no filter selects.
    pub filtered_out: Vec<Suite>,
    /// The cases of the other shards.
    pub elsewhere: Vec<Suite>,
    pub shard: Option<Shard>,
    /// A checksum of the cases that were dealt out to shards.
    pub dealt: u32,
    /// What the dialects were made with, and what a probe of other dialects uses.
    pub overrides: Overrides,
}

/// The cases for one protocol, profile and role.
pub struct Suite {
    pub dialect: Arc<Dialect>,
    /// The role under test.
    pub role: Side,
    pub cases: Vec<Arc<Case>>,
}

impl Suite {
    pub fn with_cases(&self, cases: Vec<Arc<Case>>) -> Self {
        Self { dialect: self.dialect.clone(), role: self.role, cases }
    }

    /// Takes out the cases that are not `wanted`, as a suite of their own.
    pub(crate) fn keep(&mut self, mut wanted: impl FnMut(&Case) -> bool) -> Self {
        let others = self.cases.extract_if(.., |case| !wanted(case)).collect();
        self.with_cases(others)
    }

    /// A case's id with its suite and profile, which a built-in one has already.
    pub fn qualified(&self, case: &Case) -> String {
        qualified(&self.name(), &self.dialect.profile, &case.id)
    }

    /// What names it on a command line.
    pub fn source(&self) -> String {
        format!("{}/{}", self.dialect.protocol.source(), self.dialect.role(self.role))
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.dialect.protocol.name, self.dialect.role(self.role))
    }
}

impl Plan {
    pub fn load(selection: &Selection) -> Result<Self> {
        let mut loader = Loader { selection, suites: Vec::new(), seen: HashSet::new() };
        if selection.sources.is_empty() {
            loader.everything()?;
        }
        selection.sources.iter().try_for_each(|source| loader.source(source))?;
        let mut suites: Vec<_> = loader.suites.into_iter().map(|(suite, _)| suite).collect();
        let in_use: Vec<_> =
            suites.iter().map(|suite| (&*suite.dialect.protocol, suite.dialect.profile.as_str())).collect();
        if !in_use.is_empty() {
            selection.overrides.check_used(&in_use)?;
        }
        let filters: Vec<_> = selection.filters.iter().map(|glob| WildMatch::new(glob)).collect();
        let mut idle_filters: Vec<_> = filters.iter().collect();
        let mut filtered_out = Vec::new();
        for suite in &mut suites {
            refuse_repeated_ids(&suite.cases)?;
            let prefix = format!("{}/{}/", suite.name(), suite.dialect.profile);
            filtered_out.push(suite.keep(|case| {
                filters.is_empty() || filters.iter().any(|filter| is_selected(case, &prefix, filter))
            }));
            idle_filters.retain(|filter| !suite.cases.iter().any(|case| is_selected(case, &prefix, filter)));
            // A first connection can only come first, and what may stop the subject, or earn a ban, should cost no other case.
            suite.cases.sort_by_key(|case| (case.strikes > 0, case.stops, !case.fresh, case.disruptive));
        }
        suites.retain(|suite| !suite.cases.is_empty());
        if suites.is_empty() {
            return Err(Error::new("no case is selected").help(
                match (&selection.profile, filters.is_empty()) {
                    (_, false) => {
                        "`netconform list` shows the ids; a filter must match a whole id, so try `*word*`"
                            .to_owned()
                    }
                    (Some(profile), true) => format!("nothing named has cases for profile `{profile}`"),
                    (None, true) => "nothing named has any `cases`".to_owned(),
                },
            ));
        }
        if let Some(filter) = idle_filters.first() {
            return Err(Error::new(format!("the filter `{filter}` selects no case")));
        }
        let dealt = selection
            .shard
            .map_or(0, |_| crc32fast::hash(ids(&suites).collect::<Vec<_>>().join(" ").as_bytes()));
        let elsewhere = selection.shard.map(|shard| shard.take(&mut suites)).transpose()?.unwrap_or_default();
        Ok(Self {
            suites,
            filtered_out,
            elsewhere,
            shard: selection.shard,
            dealt,
            overrides: selection.overrides.clone(),
        })
    }

    /// Takes out the secrets of every suite, since a setting that one lacks may be another's password.
    pub fn redact(&self, text: &str) -> String {
        self.suites.iter().fold(text.to_owned(), |text, suite| suite.dialect.redactor().text(&text))
    }

    /// Every case that was loaded, whether or not it runs here.
    pub fn loaded(&self) -> impl Iterator<Item = (&Suite, &Arc<Case>)> {
        let suites = self.suites.iter().chain(&self.filtered_out).chain(&self.elsewhere);
        suites.flat_map(|suite| suite.cases.iter().map(move |case| (suite, case)))
    }

    pub fn case_count(&self) -> usize {
        self.suites.iter().map(|suite| suite.cases.len()).sum()
    }
}

/// Of each case, with its suite and profile.
pub(crate) fn ids(suites: &[Suite]) -> impl Iterator<Item = String> {
    suites.iter().flat_map(|suite| suite.cases.iter().map(|case| suite.qualified(case)))
}

fn is_selected(case: &Case, suite_prefix: &str, filter: &WildMatch) -> bool {
    let short_id = case.id.strip_prefix(suite_prefix).filter(|_| case.origin == Origin::BuiltIn);
    let requirements = case.checks.iter().map(|requirement| requirement.id.as_str());
    [case.id.as_str()].into_iter().chain(short_id).chain(requirements).any(|name| filter.matches(name))
}

fn refuse_repeated_ids(cases: &[Arc<Case>]) -> Result<()> {
    let mut seen = HashMap::new();
    cases.iter().try_for_each(|case| match seen.insert(&case.id, &case.span) {
        Some(first) => {
            Err(Error::new(format!("the id `{}` is already used at {}", case.id, first.location()))
                .at(&case.span))
        }
        None => Ok(()),
    })
}

struct Loader<'a> {
    selection: &'a Selection,
    suites: Vec<(Suite, BuiltInLibrary)>,
    /// So that what is named twice runs once.
    seen: HashSet<PathBuf>,
}

impl Loader<'_> {
    fn everything(&mut self) -> Result<()> {
        let protocols = Protocol::names().map(Protocol::built_in).collect::<Result<Vec<_>>>()?;
        let profiles = || {
            protocols.iter().flat_map(|protocol| protocol.profiles().map(move |profile| (protocol, profile)))
        };
        let wanted = self.selection.profile.as_deref();
        if let Some(unknown) = wanted.filter(|wanted| !profiles().any(|(_, profile)| profile == *wanted)) {
            return Err(Error::unknown("profile", unknown, profiles().map(|(_, profile)| profile)));
        }
        for (protocol, profile) in
            profiles().filter(|(_, profile)| wanted.is_none_or(|wanted| wanted == *profile))
        {
            protocol.roles().try_for_each(|role| self.built_in(protocol, profile, role))?;
        }
        Ok(())
    }

    fn source(&mut self, source: &str) -> Result<()> {
        let path = Path::new(source);
        let (name, role) = source.split_once('/').map_or((source, None), |(name, role)| (name, Some(role)));
        if Protocol::names().any(|known| known == name) {
            let protocol = Protocol::built_in(name)?;
            let is_named = |own: &&str| role.map_or_else(|| !path.exists(), |role| role == *own);
            if protocol.roles().any(|role| is_named(&role)) {
                let profile = self.selection.profile.as_deref().unwrap_or(protocol.default_profile());
                protocol.check_profile(profile)?;
                return protocol
                    .roles()
                    .filter(is_named)
                    .try_for_each(|role| self.built_in(&protocol, profile, role));
            }
        }
        if let Some((file, role)) =
            source.rsplit_once('/').filter(|(file, _)| is_yaml(file.as_ref()) && !Path::new(file).is_dir())
        {
            return self.described(&Protocol::load(file)?, Some(role));
        }
        if path.is_file() && is_yaml(path) && Description::is_one(&netconform_syntax::read(path)?) {
            return self.described(&Protocol::load(source)?, None);
        }
        if path.exists() || is_yaml(path) {
            return self.files(scenario_files(path)?, None);
        }
        let mut suites = Vec::new();
        for name in Protocol::names() {
            suites.extend(Protocol::built_in(name)?.roles().map(|role| format!("{name}/{role}")));
        }
        Err(Error::unknown("suite or path", source, suites.iter().filter(|suite| has_cases(suite))))
    }

    fn built_in(&mut self, protocol: &Arc<Protocol>, profile: &str, role: &str) -> Result<()> {
        if !self.seen.insert(format!("{}/{role}/{profile}", protocol.source()).into()) {
            return Ok(());
        }
        let texts = [role, "both"].into_iter().flat_map(|folder| {
            let folder = format!("{}/{folder}", protocol.name);
            netconform_scenarios::folder(&folder)
                .into_iter()
                .map(move |(name, text)| (format!("{folder}/{name}"), text))
        });
        let files = on_all_cores(texts.collect(), |(name, text)| {
            ScenarioFile::of(protocol.clone(), netconform_syntax::parse(&name, text)?, Origin::BuiltIn)
        })?;
        let mut placed = Vec::new();
        for file in files.into_iter().filter(|file| file.holds_for(profile)) {
            placed.push((vec![self.suite(protocol, profile, role)?], file));
        }
        self.compile(placed)
    }

    /// Their cases for one role, or for all that they test.
    fn files(&mut self, paths: Vec<PathBuf>, role: Option<&str>) -> Result<()> {
        let files = on_all_cores(paths, |path| {
            let root = netconform_syntax::read(&path)?;
            if kind_of(&root)? != FileKind::Scenario {
                return Ok(None);
            }
            let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
            Ok(Some((identity, path, root)))
        })?;
        // So that the files of a folder load their description once.
        let (mut placed, mut protocols) = (Vec::new(), HashMap::new());
        for (identity, path, root) in files.into_iter().flatten() {
            let name = root.fields(&FILE_KEYS)?.required("protocol")?;
            let protocol = protocols
                .entry(path.with_file_name(name.text()?))
                .or_insert_with(|| Protocol::named_by(name));
            let mut file = ScenarioFile::of(protocol.clone()?, root, Origin::File(path))?;
            let own_profile = file.profiles.first().map(String::as_str);
            let profile =
                self.selection.profile.as_deref().or(own_profile).unwrap_or(file.protocol.default_profile());
            file.protocol.check_profile(profile)?;
            file.roles
                .retain(|own| role.is_none_or(|role| role == own) && self.seen.insert(identity.join(own)));
            if file.holds_for(profile) {
                let suites = file.roles.iter().map(|role| self.suite(&file.protocol, profile, role));
                placed.push((suites.collect::<Result<_>>()?, file));
            }
        }
        self.compile(placed)
    }

    /// The index of this suite, which is added if it is new.
    fn suite(&mut self, protocol: &Arc<Protocol>, profile: &str, role: &str) -> Result<usize> {
        let mut alike = self.suites.iter().map(|(suite, _)| suite).enumerate().filter(|(_, suite)| {
            suite.dialect.protocol.name == protocol.name && suite.dialect.profile == profile
        });
        if let Some((_, other)) = alike.clone().find(|(_, suite)| !suite.dialect.protocol.is(protocol)) {
            let (first, second) = (other.dialect.protocol.source(), protocol.source());
            return Err(Error::new(format!("`{first}` and `{second}` are two protocols with one name"))
                .help("name the same one in each scenario's `protocol`, or run them apart"));
        }
        if let Some((index, _)) = alike.clone().find(|(_, suite)| suite.dialect.role(suite.role) == role) {
            return Ok(index);
        }
        let dialect = match alike.next() {
            Some((_, suite)) => suite.dialect.clone(),
            None => Dialect::new(protocol, Some(profile), &self.selection.overrides)?,
        };
        let (dialect, role) = dialect.playing("server")?.0.playing(role)?;
        // Checked here, since nothing reports a mistake in it once the run has begun.
        own_probe(&dialect, role).transpose()?;
        let library = BuiltInLibrary::new(&dialect, role);
        self.suites.push((Suite { dialect, role, cases: Vec::new() }, library));
        Ok(self.suites.len() - 1)
    }

    /// Adds each file's cases to its suites.
    fn compile(&mut self, placed: Vec<(Vec<usize>, ScenarioFile)>) -> Result<()> {
        let compiled = on_all_cores(placed, |(indexes, file)| {
            let cases = |index: usize| {
                let (suite, library) = &self.suites[index];
                Ok((index, file.cases(&suite.dialect, suite.role, library)?))
            };
            indexes.into_iter().map(cases).collect::<Result<Vec<_>>>()
        })?;
        for (index, cases) in compiled.into_iter().flatten() {
            self.suites[index].0.cases.extend(cases.into_iter().map(Arc::new));
        }
        Ok(())
    }
}

/// Keeps the order, of errors too. One item starts no thread.
fn on_all_cores<T: Send, U: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> Result<U> + Send + Sync,
) -> Result<Vec<U>> {
    match items.len() {
        0 | 1 => items.into_iter().map(work).collect(),
        _ => items.into_par_iter().map(work).collect::<Vec<_>>().into_iter().collect(),
    }
}

pub fn has_cases(suite: &str) -> bool {
    !netconform_scenarios::folder(suite).is_empty()
}

/// The cases that show whether a subject in `role` speaks `dialect`, if the protocol has any. The first opens a
/// run. Where that one leaves traces, the last is a lighter one that shows only that the subject is alive.
pub(crate) fn probes(dialect: &Arc<Dialect>, role: Side, endpoints: &[String]) -> Vec<Case> {
    let own = own_probe(dialect, role).and_then(Result::ok);
    let mut cases = own.unwrap_or_else(|| built_in_cases(dialect, "probes", role));
    cases.retain(|case| case.fits(endpoints));
    cases.truncate(1 + usize::from(cases.first().is_some_and(|first| first.disruptive)));
    cases
}

/// The cases of the most particular file for `role` in one of the protocol's folders.
pub(crate) fn built_in_cases(dialect: &Arc<Dialect>, folder: &str, role: Side) -> Vec<Case> {
    let Some(path) = built_in_paths(dialect, folder, role).into_iter().next() else { return Vec::new() };
    let cases = ScenarioFile::of(dialect.protocol.clone(), parse_built_in(&path), Origin::BuiltIn)
        .and_then(|file| file.cases(dialect, role, &BuiltInLibrary::new(dialect, role)));
    // Only a setting that no message can hold fails here, and the cases have then refused it already.
    cases.unwrap_or_default()
}

/// The text of a small scenario to start from, for a file one folder down.
pub fn example(protocol: &Arc<Protocol>, profile: &str, role: &str) -> Result<String> {
    let (dialect, side) = Dialect::new(protocol, Some(profile), &Overrides::default())?.playing(role)?;
    let path = built_in_paths(&dialect, "examples", side).into_iter().next();
    let text = path.and_then(|path| netconform_scenarios::file(&path));
    if protocol.description().is_some() {
        return Ok(described_example(&dialect, side, text));
    }
    text.map(str::to_owned)
        .ok_or_else(|| Error::new(format!("there is no example for {}/{role}", protocol.name)))
}

/// A file itself, or the YAML files below a folder, leaving out hidden ones.
pub fn scenario_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let entry = entry.map_err(|error| Error::new(error.to_string()))?;
        if entry.file_type().is_file() && is_yaml(entry.path()) {
            files.push(entry.into_path());
        }
    }
    Some(files)
        .filter(|files| !files.is_empty())
        .ok_or_else(|| Error::new(format!("{} holds no YAML file", path.display())))
}

#[derive(PartialEq)]
enum FileKind {
    Scenario,
    Rules,
    Include,
    Description,
    /// A project file or a baseline.
    Other,
}

fn kind_of(root: &Node) -> Result<FileKind> {
    if Description::is_one(root) {
        return Ok(FileKind::Description);
    }
    if root.get("suites").is_some() || root.get("known").is_some() {
        return Ok(FileKind::Other);
    }
    if root.get("cases").is_some() || root.get("tests").is_some() {
        return Ok(FileKind::Scenario);
    }
    root.fields(&[&FILE_KEYS[..], &["role"]].concat())?;
    Ok(match (root.get("rules"), root.get("protocol")) {
        (Some(_), _) => FileKind::Rules,
        (None, Some(_)) => FileKind::Scenario,
        (None, None) => FileKind::Include,
    })
}

/// Loads a scenario, a rules file or a description without running it, and says what it holds.
pub fn check_file(path: &Path, profile: Option<&str>, overrides: &Overrides) -> Result<String> {
    let root = netconform_syntax::read(path)?;
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let dialect = |protocol: &Arc<Protocol>, profile: Option<&str>| {
        let dialect = Dialect::new(protocol, profile, overrides)?;
        overrides.check_used(&[(protocol, &dialect.profile)]).map(|()| dialect)
    };
    match kind_of(&root)? {
        FileKind::Include => Ok("definitions, which are checked with the files that include them".to_owned()),
        FileKind::Description => {
            let (messages, cases) =
                check_description(dialect(&Protocol::load(&path.to_string_lossy())?, profile)?, overrides)?;
            Ok(format!(
                "a protocol of {}, with {}",
                counted(messages, "message type"),
                counted(cases, "case")
            ))
        }
        FileKind::Other => Err(root.error("this is neither a scenario nor a rules file")),
        FileKind::Rules => {
            let name = root.get("protocol").ok_or_else(|| {
                root.error("`protocol` is missing").help("rules are checked against a protocol's fields")
            })?;
            let protocol = Protocol::named_by(name)?;
            let own_profile = root.get("profile");
            if let Some(node) = own_profile {
                protocol.check_profile(node.text()?).map_err(|error| error.at(&node.span))?;
            }
            let dialect = dialect(&protocol, own_profile.map(Node::text).transpose()?.or(profile))?;
            let playing = |role: &Node| dialect.playing(role.text()?).map_err(|error| error.at(&role.span));
            let (dialect, side) = root.get("role").map_or_else(|| dialect.playing("server"), playing)?;
            Ok(counted(Rule::compile_file(&root, &dialect, side)?.len(), "rule"))
        }
        FileKind::Scenario => {
            let file = ScenarioFile::new(root, Origin::File(path.to_owned()))?;
            let own_profiles: Vec<_> = file.profiles.iter().map(|own| Some(own.as_str())).collect();
            let mut count = 0;
            for profile in if own_profiles.is_empty() { vec![profile] } else { own_profiles } {
                let dialect = dialect(&file.protocol, profile)?;
                for role in &file.roles {
                    let (dialect, role) = dialect.playing(role)?;
                    let cases = file.cases(&dialect, role, &BuiltInLibrary::new(&dialect, role))?;
                    count += cases.len();
                    refuse_repeated_ids(&cases.into_iter().map(Arc::new).collect::<Vec<_>>())?;
                }
            }
            Ok(counted(count, "case"))
        }
    }
}
