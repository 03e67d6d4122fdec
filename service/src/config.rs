//! The file that starts several mocks.

use std::path::Path;

use netconform_protocols::Overrides;
use netconform_syntax::{Error, Key, Kind, Node, Result};

use crate::{Request, Sources, Spec};

#[rustfmt::skip]
pub const MOCK_KEYS: [&str; 11] =
    ["protocol", "profile", "role", "listen", "target", "ca_cert", "settings", "rules", "preset", "seed", "time_scale"];

pub struct Config {
    pub admin: Option<String>,
    pub mocks: Vec<Spec>,
}

impl Config {
    /// `overrides` are those of the environment. A mock without a seed of its own gets `seed`.
    pub fn read(
        path: &Path,
        overrides: &Overrides,
        seed: Option<u64>,
        sources: &mut Sources,
    ) -> Result<Self> {
        let root = sources.read(path)?;
        if root.get("mocks").is_none() {
            return Err(root
                .error("`mocks` is missing")
                .help("for a file of settings, name the protocol as well"));
        }
        let fields = root.fields(&["admin", "seed", "mocks"])?;
        let seed = seed.or(fields.optional("seed", Node::positive_count)?.map(|seed| seed as u64));
        let (folder, mocks) = (path.parent().unwrap_or(Path::new("")), fields.required("mocks")?);
        let read = |(name, node): &(Key, Node)| {
            let request = Request { overrides: overrides.clone(), seed, ..Request::default() };
            let spec = read_mock(node, folder, request, sources);
            // Not all that is checked knows its place in the file.
            let spec = spec.map_err(|error| error.or_at(&name.span))?;
            Ok(Spec { name: Some(checked_name(name)?), ..spec })
        };
        let specs = mocks.entries()?.iter().map(read).collect::<Result<Vec<_>>>()?;
        if specs.is_empty() {
            return Err(mocks.error("no mock is listed"));
        }
        Ok(Self { admin: fields.optional("admin", |admin| admin.text().map(str::to_owned))?, mocks: specs })
    }
}

fn checked_name(key: &Key) -> Result<String> {
    let is_plain = key.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    match is_plain && !matches!(&*key.name, "" | "admin") {
        true => Ok(key.name.to_string()),
        false => {
            Err(Error::new("a mock's name is made of letters, digits, `-`, `_` and `.`, and is not `admin`")
                .at(&key.span))
        }
    }
}

fn read_mock(node: &Node, folder: &Path, mut request: Request, sources: &mut Sources) -> Result<Spec> {
    let fields = node.fields(&MOCK_KEYS)?;
    let text = |key| fields.optional(key, |node| node.text().map(str::to_owned));
    let texts = |key| fields.optional(key, Node::texts).map(Option::unwrap_or_default);
    let name = fields.required("protocol")?;
    let protocol = sources.protocol(folder, name.text()?).map_err(|error| error.or_at(&name.span))?;
    fields.optional("settings", |settings| request.overrides.configure(settings))?;
    let rules = fields.optional("rules", |rules| match rules.kind {
        Kind::Text(_) => sources.read(&folder.join(rules.text()?)),
        _ => Ok(rules.clone()),
    })?;
    let scale = |node: &Node| node.text()?.parse().map_err(|problem: &str| node.error(problem));
    let request = Request {
        profile: text("profile")?,
        role: text("role")?,
        listen: texts("listen")?,
        target: texts("target")?,
        ca_cert: text("ca_cert")?.map(|path| folder.join(path)),
        rules: rules.into_iter().collect(),
        presets: texts("preset")?,
        seed: fields.optional("seed", Node::positive_count)?.map(|seed| seed as u64).or(request.seed),
        scale: fields.optional("time_scale", scale)?,
        ..request
    };
    request.check(&protocol)
}
