//! A scenario file: its heading, and its cases with their tables written out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use netconform_protocols::{Captures, Dialect, Names, Pattern, Protocol, SettingKind, Side};
use netconform_syntax::{Error, Fields, Node, Result};
use netconform_transport::{Rule, RuleHost};

use super::library::{BuiltInLibrary, Library};
use super::steps::StepCompiler;
use super::{Case, UNIQUE};

pub const FILE_KEYS: [&str; 14] = [
    "via",
    "mock",
    "protocol",
    "tests",
    "profile",
    "include",
    "vars",
    "groups",
    "requirements",
    "rules",
    "disruptive",
    "exclusive",
    "retry",
    "cases",
];
pub const CASE_KEYS: [&str; 15] = [
    "via",
    "mock",
    "id",
    "title",
    "checks",
    "table",
    "disruptive",
    "stops",
    "strikes",
    "fresh",
    "exclusive",
    "retry",
    "requires",
    "rules",
    "steps",
];

/// The most that a file's steps may hold once its tables and groups are written out.
const MAX_FILE_WEIGHT: usize = 256 << 20;

#[derive(Clone, PartialEq)]
pub(crate) enum Origin {
    BuiltIn,
    File(PathBuf),
}

pub(crate) struct ScenarioFile {
    root: Node,
    origin: Origin,
    pub protocol: Arc<Protocol>,
    pub roles: Vec<String>,
    /// The profiles for which it is written; empty for any.
    pub profiles: Vec<String>,
}

impl ScenarioFile {
    pub fn new(root: Node, origin: Origin) -> Result<Self> {
        let protocol = Protocol::named_by(root.fields(&FILE_KEYS)?.required("protocol")?)?;
        Self::of(protocol, root, origin)
    }

    /// A file whose protocol has been loaded.
    pub fn of(protocol: Arc<Protocol>, root: Node, origin: Origin) -> Result<Self> {
        let fields = root.fields(&FILE_KEYS)?;
        let roles = fields.required("tests")?.one_or_more()?.iter().map(|role| {
            protocol.side_of(role.text()?).map_err(|error| error.at(&role.span))?;
            Ok(role.text()?.to_owned())
        });
        let profiles =
            fields.optional("profile", Node::one_or_more)?.unwrap_or_default().iter().map(|profile| {
                protocol.check_profile(profile.text()?).map_err(|error| error.at(&profile.span))?;
                Ok(profile.text()?.to_owned())
            });
        let (roles, profiles) = (roles.collect::<Result<_>>()?, profiles.collect::<Result<_>>()?);
        Ok(Self { root, origin, protocol, roles, profiles })
    }

    pub fn holds_for(&self, profile: &str) -> bool {
        self.profiles.is_empty() || self.profiles.iter().any(|listed| listed == profile)
    }

    pub fn cases(&self, dialect: &Arc<Dialect>, role: Side, built_in: &BuiltInLibrary) -> Result<Vec<Case>> {
        let fields = self.root.fields(&FILE_KEYS)?;
        let mut library = Library::new(dialect, built_in);
        let folder = match &self.origin {
            Origin::File(path) => path.parent(),
            Origin::BuiltIn => {
                built_in.all("vars").try_for_each(|vars| library.scope.define_missing(vars))?;
                None
            }
        };
        library.add(&self.root, folder.unwrap_or(Path::new("")))?;
        let names = Names { captured: vec![UNIQUE.to_owned()], ..Names::new(library.scope.clone()) };
        let dialect = &via(fields, dialect)?;
        let mut compiler = CaseCompiler {
            library: &library,
            role,
            dialect,
            origin: &self.origin,
            rules: Rule::compile_all(
                fields.list("rules")?,
                dialect,
                role.peer(),
                &names,
                RuleHost::Scenario,
            )?,
            mock: fields.optional("mock", |settings| mock(&names.scope.expand(settings)?, dialect, role))?,
            disruptive: fields.flag("disruptive")?,
            exclusive: fields.flag("exclusive")? || dialect.protocol.is_exclusive(),
            retry: fields.flag("retry")?,
            budget: MAX_FILE_WEIGHT,
        };
        let mut cases = Vec::new();
        for node in fields.required("cases")?.items()? {
            let fields = node.fields(&CASE_KEYS)?;
            match fields.optional("table", Node::items)? {
                None if compiler.is_for_other_profiles(fields, &names)? => {}
                None => cases.push(compiler.case(fields, None, names.clone())?),
                Some(rows) => {
                    for row in rows {
                        let mut names = names.clone();
                        names.scope.define(row)?;
                        if compiler.is_for_other_profiles(fields, &names)? {
                            continue;
                        }
                        let id =
                            row.get("id").ok_or_else(|| row.error("each row of a table needs an `id`"))?;
                        cases.push(compiler.case(fields, Some(id), names.clone())?);
                        if compiler.is_reframed() {
                            continue;
                        }
                        names.scope.refuse_unused(
                            row.entries()?.iter().map(|(key, _)| key).filter(|key| &*key.name != "id"),
                        )?;
                    }
                }
            }
        }
        Ok(cases)
    }
}

struct CaseCompiler<'a> {
    library: &'a Library<'a>,
    role: Side,
    /// On the file's endpoint.
    dialect: &'a Arc<Dialect>,
    origin: &'a Origin,
    rules: Vec<Arc<Rule>>,
    mock: Option<Arc<Dialect>>,
    disruptive: bool,
    exclusive: bool,
    retry: bool,
    budget: usize,
}

impl CaseCompiler<'_> {
    /// Whether these are built-in cases in a description's frames, which may have no room for a message.
    fn is_reframed(&self) -> bool {
        *self.origin == Origin::BuiltIn && self.dialect.protocol.description().is_some()
    }

    /// A built-in case belongs to the profiles in which all that it cites holds.
    fn is_for_other_profiles(&self, fields: Fields<'_>, names: &Names) -> Result<bool> {
        let Some(ids) = fields.get("checks").filter(|_| *self.origin == Origin::BuiltIn) else {
            return Ok(false);
        };
        let is_waived = |id: &Node| id.text().is_ok_and(|id| self.dialect.waives(id));
        Ok(names.scope.expand(ids)?.one_or_more()?.iter().any(is_waived))
    }

    fn case(&mut self, fields: Fields<'_>, row: Option<&Node>, mut names: Names) -> Result<Case> {
        let dialect = &via(fields, self.dialect)?;
        let scope = names.scope.clone();
        let expanded = |key| fields.optional(key, |node| scope.expand(node));
        let flag = |key| expanded(key)?.map(|node| node.boolean()).transpose();
        let own_id = fields.required("id")?;
        let mut id = [own_id].into_iter().chain(row).map(identifier).collect::<Result<Vec<_>>>()?.join("/");
        if *self.origin == Origin::BuiltIn {
            id = format!("{}/{}/{}/{id}", dialect.protocol.name, dialect.role(self.role), dialect.profile);
        }
        let rules =
            Rule::compile_all(fields.list("rules")?, dialect, self.role.peer(), &names, RuleHost::Scenario);
        let mut title =
            expanded("title")?.map(|title| title.text().map(str::to_owned)).transpose()?.unwrap_or_default();
        if dialect
            .settings
            .password()
            .is_some_and(|password| !password.is_empty() && title.contains(password))
            && *self.origin != Origin::BuiltIn
        {
            title = dialect.redactor().text(&title);
        }
        let base = self.mock.as_ref().map(|base| base.at(&dialect.endpoint)).transpose()?;
        let own = expanded("mock")?.map(|own| mock(&own, base.as_ref().unwrap_or(dialect), self.role));
        let mock = own.transpose()?.or(base);
        let strikes = expanded("strikes")?.map(|strikes| strikes.count()).transpose()?.unwrap_or(0) as u64;
        let is_reframed = self.is_reframed();
        let mut compiler = StepCompiler::new(self.library, self.role, mock.is_some(), &mut self.budget);
        let compiled = rules.and_then(|rules| {
            Ok((rules, compiler.compile(fields.required("steps")?.items()?, dialect, &mut names)?))
        });

        let ((mut rules, steps), unfit) = match compiled {
            Err(error) if is_reframed => (
                Default::default(),
                Some(format!("a message does not fit the description: {}", error.message)),
            ),
            compiled => (compiled?, None),
        };
        rules.extend(self.rules.iter().cloned());
        let (stops, fresh) = (flag("stops")?.unwrap_or(false), flag("fresh")?.unwrap_or(false));
        Ok(Case {
            title,
            checks: expanded("checks")?.map(|ids| self.library.checks(&ids)).transpose()?.unwrap_or_default(),
            disruptive: stops || strikes > 0 || flag("disruptive")?.unwrap_or(self.disruptive),
            exclusive: stops || fresh || strikes > 0 || self.exclusive || flag("exclusive")?.unwrap_or(false),
            retry: flag("retry")?.unwrap_or(self.retry),
            unmet: expanded("requires")?
                .map(|requires| unmet(&requires, dialect))
                .transpose()?
                .flatten()
                .or(unfit),
            keeps_history: compiler.keeps_history,
            actors: compiler.actors,
            mock,
            steps,
            origin: self.origin.clone(),
            span: row.unwrap_or(own_id).span.clone(),
            id,
            stops,
            strikes,
            fresh,
            rules,
        })
    }
}

/// The dialect of the mock that plays the peer of `role`.
fn mock(settings: &Node, dialect: &Arc<Dialect>, role: Side) -> Result<Arc<Dialect>> {
    match role {
        Side::Client => dialect.with(settings),
        Side::Server => Err(settings.error("only a case that tests a client has a mock for its peer")),
    }
}

/// The dialect on the endpoint that `via` names.
pub(super) fn via(fields: Fields<'_>, dialect: &Arc<Dialect>) -> Result<Arc<Dialect>> {
    let named = fields.optional("via", |via| dialect.at(via.text()?).map_err(|error| error.at(&via.span)))?;
    Ok(named.unwrap_or_else(|| dialect.clone()))
}

/// Ids go into filters, command lines and paths, so they hold nothing that a glob or a shell would read.
pub(super) fn identifier(node: &Node) -> Result<&str> {
    let id = node.text()?;
    if id.split('/').any(|segment| segment == "..") {
        return Err(node.error("an id cannot hold `/..`"));
    }
    match id.starts_with(char::is_alphanumeric)
        && id.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
    {
        true => Ok(id),
        false => Err(node
            .error("an id starts with a letter or digit, and holds only those and `-`, `_`, `.`, `/`")
            .help("prose goes in `title`")),
    }
}

/// Why the settings do not match `requires`, if they do not.
fn unmet(requires: &Node, dialect: &Dialect) -> Result<Option<String>> {
    let settings = dialect.settings.to_json();
    if let Some((key, _)) = requires.entries()?.iter().find(|(key, _)| settings.get(&*key.name).is_none()) {
        let known = dialect.protocol.settings(&dialect.profile).map(|(name, _)| name);
        return Err(Error::unknown("setting", &key.name, known).at(&key.span));
    }
    for (name, setting) in dialect.protocol.settings(&dialect.profile) {
        if let (SettingKind::Choice(choices), Some(node)) = (&setting.kind, requires.get(name))
            && let Some(word) = node.text().ok().filter(|word| choices.iter().all(|choice| choice != word))
        {
            return Err(Error::unknown("choice", word, choices).at(&node.span));
        }
    }
    let mismatch = Pattern::compile(requires, &mut Names::default())?.mismatch(&settings, &Captures::new());
    Ok(mismatch.map(|mismatch| format!("needs the setting `{}` to be {}", mismatch.path, mismatch.expected)))
}
