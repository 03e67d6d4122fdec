//! What a file can refer to: step groups, variables and requirements, its own or included.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use netconform_protocols::{Dialect, Requirement, Side};
use netconform_syntax::{Error, Key, Node, Result, Scope};

use super::Checks;

/// The keys that another file can take from this one.
const INCLUDED_KEYS: [&str; 4] = ["include", "vars", "groups", "requirements"];

/// The groups that ship with a protocol for one role, parsed when first needed.
pub(crate) struct BuiltInLibrary {
    paths: Vec<String>,
    /// The protocol's description, whose groups come first.
    described: Option<Node>,
    parsed: OnceLock<Vec<Node>>,
}

impl BuiltInLibrary {
    pub fn new(dialect: &Dialect, role: Side) -> Self {
        let described = dialect.protocol.description().map(|description| description.root.clone());
        Self { paths: built_in_paths(dialect, "library", role), described, parsed: OnceLock::new() }
    }

    /// The value of `key` in each of its files.
    pub fn all(&self, key: &'static str) -> impl Iterator<Item = &Node> {
        let files = self.parsed.get_or_init(|| self.paths.iter().map(|path| parse_built_in(path)).collect());
        self.described.iter().chain(files).filter_map(move |file| file.get(key))
    }
}

/// The files for `role` in one of the protocol's folders, the most particular first.
pub(crate) fn built_in_paths(dialect: &Dialect, folder: &str, role: Side) -> Vec<String> {
    let paths = dialect
        .file_stems(role)
        .into_iter()
        .map(|stem| format!("{}/{folder}/{stem}.yaml", dialect.protocol.name));
    paths.filter(|path| netconform_scenarios::file(path).is_some()).collect()
}

pub(crate) fn parse_built_in(path: &str) -> Node {
    netconform_syntax::parse(path, netconform_scenarios::file(path).unwrap_or_default())
        .expect("embedded YAML parses")
}

pub(crate) struct Library<'a> {
    pub dialect: &'a Arc<Dialect>,
    pub scope: Scope,
    built_in: &'a BuiltInLibrary,
    groups: Vec<(Key, Node)>,
    requirements: Vec<Arc<Requirement>>,
    included: Vec<PathBuf>,
}

impl<'a> Library<'a> {
    pub fn new(dialect: &'a Arc<Dialect>, built_in: &'a BuiltInLibrary) -> Self {
        Self {
            dialect,
            scope: dialect.settings.scope(),
            built_in,
            groups: Vec::new(),
            requirements: Vec::new(),
            included: Vec::new(),
        }
    }

    /// Takes in what `file` defines, after what it includes from `folder`.
    pub fn add(&mut self, file: &Node, folder: &Path) -> Result<()> {
        for name in file.get("include").map(Node::one_or_more).transpose()?.unwrap_or_default() {
            self.include(name, folder)?;
        }
        file.get("vars").into_iter().try_for_each(|vars| self.scope.define(vars))?;
        for (name, steps) in file.get("groups").map(Node::entries).transpose()?.unwrap_or_default() {
            if let Some((first, _)) = self.groups.iter().find(|(known, _)| known.name == name.name) {
                return Err(Error::new(format!(
                    "group `{}` is already defined at {}",
                    name.name,
                    first.span.location()
                ))
                .at(&name.span));
            }
            self.groups.push((name.clone(), steps.clone()));
        }
        let requirements = file.get("requirements").map(Node::list).transpose()?.unwrap_or_default();
        for node in requirements {
            self.requirements.push(Requirement::read(node, self.known_requirements())?);
        }
        Ok(())
    }

    fn include(&mut self, name: &Node, folder: &Path) -> Result<()> {
        let path = folder.join(name.text()?);
        // Otherwise an error's excerpt could show a line of any file on the machine.
        if !netconform_syntax::is_yaml(&path) {
            return Err(name.error("only `.yaml` and `.yml` files can be included"));
        }
        let identity = path
            .canonicalize()
            .map_err(|error| name.error(format!("cannot read {}: {error}", path.display())))?;
        if self.included.contains(&identity) {
            return Ok(());
        }
        self.included.push(identity);
        let file = netconform_syntax::read(&path)?;
        file.fields(&INCLUDED_KEYS)?;
        self.add(&file, path.parent().unwrap_or(folder))
    }

    fn known_requirements(&self) -> impl Iterator<Item = &Arc<Requirement>> {
        self.requirements.iter().chain(self.dialect.requirements())
    }

    pub fn checks(&self, ids: &Node) -> Result<Checks> {
        let find = |node: &Node| {
            let id = node.text()?;
            self.known_requirements().find(|known| known.id == id).cloned().ok_or_else(|| {
                let error =
                    Error::unknown("requirement", id, self.known_requirements().map(|known| &known.id))
                        .at(&node.span);
                let elsewhere = self.dialect.protocol.requirements().iter().find(|known| known.id == id);
                match elsewhere.and_then(|known| known.profiles.first()) {
                    Some(profile) => error.help(format!("it belongs to profile `{profile}`")),
                    None => error,
                }
            })
        };
        ids.one_or_more()?.iter().map(find).collect()
    }

    /// The steps of a group. A file's own groups hide the built-in ones, whose variables get defaults in `scope`.
    pub fn group(&self, name: &Node, scope: &mut Scope) -> Result<&[Node]> {
        let wanted = name.text()?;
        let is_it = |(key, _): &&(Key, Node)| &*key.name == wanted;
        if let Some((_, steps)) = self.groups.iter().find(is_it) {
            return steps.items();
        }
        let built_in = || self.built_in.all("groups").flat_map(|groups| groups.entries().unwrap_or_default());
        let known = || self.groups.iter().chain(built_in()).map(|(key, _)| &key.name);
        let (_, steps) =
            built_in().find(is_it).ok_or_else(|| Error::unknown("group", wanted, known()).at(&name.span))?;
        self.built_in.all("vars").try_for_each(|vars| scope.define_missing(vars))?;
        steps.items()
    }
}
