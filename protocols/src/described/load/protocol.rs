//! A description as a whole: the protocol that it is, or the built-in one that it extends.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use netconform_syntax::{Error, Fields, Kind as Yaml, Node, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::frames::Entry;
use super::messages::{field_types, top_fields};
use super::{Loader, identifier};
use crate::described::layout::{Computed, Field, Layout, flattened};
use crate::described::{Description, Reframing, codec};
use crate::protocol::{Definition, embedded};

use crate::{Dialect, Overrides, Protocol, REFRAMINGS, Requirement, Side};

const KEYS: [&str; 19] = [
    "describes",
    "extends",
    "doc",
    "endian",
    "max_size",
    "tcp",
    "udp",
    "messages",
    "types",
    "enums",
    "requirements",
    "checks",
    "settings",
    "exclusive",
    "mock",
    "scenarios",
    "probe",
    "groups",
    "vars",
];
/// The only profile of a protocol that is described.
const PROFILE: &str = "described";

const SHORT_FRAME_BYTES: usize = 64;
const MS_PER_BYTE: usize = 20;

pub(crate) fn load(path: &Path) -> Result<Arc<Protocol>> {
    let node = netconform_syntax::read(path)?;
    if !Description::is_one(&node) {
        return Err(node.error("this is not the description of a protocol").help(
            "one has `describes: NAME`, or `extends: NAME` for a built-in protocol in another framing",
        ));
    }
    let root = node.fields(&KEYS)?;
    let (name, reframing) = match root.at_most_one(&["describes", "extends"])? {
        Some(("extends", name)) => (name.text()?, Some(reframing(name)?)),
        _ => (own_name(root.required("describes")?)?, None),
    };
    let requirements = requirements(root, reframing)?;
    let mut definition =
        reframing.and_then(|_| embedded(name, "protocol")).unwrap_or_else(|| own_definition(&node));
    let endpoints: Vec<String> = Vec::deserialize(&definition["endpoints"]).expect("endpoints are names");
    let endpoints: Vec<_> = endpoints.iter().map(String::as_str).collect();
    if endpoints.is_empty() {
        return Err(node
            .error("`tcp` or `udp` is missing")
            .help("it lists the fields that every message has, or is `[]`"));
    }
    let messages = if reframing.is_some() { root.get("messages") } else { Some(root.required("messages")?) };
    let entries = messages.map(|messages| Entry::all(messages, &endpoints)).transpose()?.unwrap_or_default();
    let mut loader = Loader::new(root, &requirements)?;
    let mut layouts = loader.layouts(&endpoints, &entries)?;
    layouts.iter_mut().try_for_each(|layout| loader.add_checks(layout, &entries, &node))?;
    let mut schemas = BTreeMap::new();
    for entry in &entries {
        schemas.insert(entry.key.name.to_string(), loader.schema(entry, &layouts)?);
    }
    let description = Description {
        read: Default::default(),
        path: path.to_owned(),
        identity: path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        schemas: Arc::new(schemas),
        has_telling_bytes: conceal(&mut loader, &layouts, &mut definition),
        layouts,
        reframing,
        root: node.clone(),
    };
    describe_traffic(&mut definition, &description.layouts, &entries, &loader.framing, reframing)?;
    if reframing.is_some() {
        allow_for_long_frames(&mut definition, &description.layouts);
    }
    add_settings(&mut definition, root)?;
    if root.flag("exclusive")? {
        definition["exclusive"] = true.into();
    }
    let definition = Definition::deserialize(definition).expect("a derived definition has the right shape");
    let protocol = Arc::new(Protocol::described(name, definition, requirements.clone(), description, codec));
    check(&protocol, root, &entries).map(|()| protocol)
}

fn own_name(node: &Node) -> Result<&str> {
    match identifier(node)? {
        name if Protocol::names().any(|known| known == name) => Err(node
            .error(format!("`{name}` is a built-in protocol"))
            .help("choose another name, or write `extends` to give that one another framing")),
        name => Ok(name),
    }
}

fn reframing(name: &Node) -> Result<&'static Reframing> {
    let protocol = Protocol::built_in(name.text()?).map_err(|error| error.at(&name.span))?;
    REFRAMINGS.iter().find(|reframing| reframing.protocol == protocol.name).ok_or_else(|| {
        let names: Vec<_> = REFRAMINGS.iter().map(|reframing| reframing.protocol).collect();
        name.error(format!("`{}` cannot be given another framing", protocol.name))
            .help(format!("these can: {}", names.join(", ")))
    })
}

fn requirements(root: Fields<'_>, reframing: Option<&Reframing>) -> Result<Vec<Arc<Requirement>>> {
    let mut all = Vec::new();
    if let Some(reframing) = reframing {
        let base = Protocol::built_in(reframing.protocol)?;
        all.extend(
            base.requirements()
                .iter()
                .filter(|known| !reframing.requirements.contains(&known.id.as_str()))
                .cloned(),
        );
    }
    for node in root.list("requirements")? {
        all.push(Requirement::read(node, &all)?);
    }
    Ok(all)
}

fn own_definition(root: &Node) -> Value {
    let keys = root.entries().unwrap_or_default().iter().map(|(key, _)| &*key.name);
    let endpoints: Vec<_> = keys.filter(|key| ["tcp", "udp"].contains(key)).collect();
    // Those of the plain protocols are what the harness asks of any.
    let [tcp, mut plain] =
        ["tcp", "udp"].map(|name| embedded::<Value>(name, "protocol").expect("it is built in"));
    if endpoints.contains(&"tcp") {
        plain["settings"]["timeout"] = tcp["settings"]["timeout"].clone();
    }
    json!({"endpoints": endpoints, "secret_fields": [], "settings": plain["settings"], "profiles": {PROFILE: {}}})
}

fn extend(list: &mut Value, names: impl IntoIterator<Item = impl Into<Value>>) {
    *list = list.as_array().into_iter().flatten().cloned().chain(names.into_iter().map(Into::into)).collect();
}

/// Lists what reports must not show, and says whether a message's other bytes can tell of a secret in it.
fn conceal(loader: &mut Loader<'_>, layouts: &[Layout], definition: &mut Value) -> bool {
    let seqs = layouts.iter().flat_map(|layout| {
        [&layout.frame.seq].into_iter().chain(layout.messages.iter().map(|message| &message.seq))
    });
    let fields: Vec<&Field> =
        seqs.chain(layouts[0].types.iter().map(|own| &own.seq)).flat_map(|seq| flattened(seq)).collect();
    let checksums = || fields.iter().filter(|field| matches!(field.computed, Some(Computed::Checksum(..))));
    // Any other is in a message only when it is wrong, and then tells nothing.
    loader.secrets.extend(checksums().filter(|field| field.is_shown).map(|field| field.id.to_lowercase()));
    extend(&mut definition["secret_fields"], loader.secrets.drain(..));
    extend(&mut definition["personal_fields"], loader.personal.drain(..));
    let is_compressed = fields.iter().any(|field| field.process.is_some());
    definition["compressed"] = is_compressed.into();
    is_compressed || checksums().next().is_some()
}

/// Tells each profile the fields, and the types that come unasked or may be sent again.
fn describe_traffic(
    definition: &mut Value,
    layouts: &[Layout],
    entries: &[Entry<'_>],
    framing: &str,
    reframing: Option<&Reframing>,
) -> Result<()> {
    let derived = top_fields(layouts).filter(|field| field.computed.is_some()).map(|field| field.id.as_str());
    extend(&mut definition["derived_fields"], derived);
    for profile in
        definition["profiles"].as_object_mut().into_iter().flat_map(|profiles| profiles.values_mut())
    {
        for pair in layouts.chunks(2) {
            let endpoint = if pair[0].is_stream { "tcp" } else { "udp" };
            let mut fields = profile["fields"][endpoint].as_object().cloned().unwrap_or_default();
            fields.retain(|name, _| {
                reframing.is_some_and(|reframing| !reframing.fields.contains(&name.as_str()))
            });
            for (name, own) in field_types(pair) {
                fields.entry(name).or_insert(json!(own));
            }
            profile["fields"][endpoint] = fields.into();
            profile["framing"][endpoint] = framing.into();
        }
        for entry in entries {
            if entry.fields.flag("unsolicited")? {
                entry.senders.iter().for_each(|side| {
                    extend(&mut profile["unsolicited"][side.to_string()], [&*entry.key.name])
                });
            }
            extend(&mut profile["repeatable"], entry.fields.flag("repeatable")?.then_some(&*entry.key.name));
        }
    }
    Ok(())
}

/// Built-in cases send several messages a byte at a time within one `timeout`, which was set for short ones.
fn allow_for_long_frames(definition: &mut Value, layouts: &[Layout]) {
    let first_fields =
        layouts.iter().filter(|layout| layout.is_stream).filter_map(|layout| layout.frame.seq.first());
    let least = first_fields.map(|field| field.least.saturating_add(field.least_after)).max().unwrap_or(0);
    if least > SHORT_FRAME_BYTES {
        let timeout = &mut definition["settings"]["timeout"]["duration"];
        let more_ms = least.min(1 << 16) * MS_PER_BYTE;
        *timeout = format!("{} {more_ms}ms", timeout.as_str().unwrap_or_default()).into();
    }
}

/// A setting that the protocol has gets another default. Any other is added, with the type of its value.
fn add_settings(definition: &mut Value, root: Fields<'_>) -> Result<()> {
    let mut given = Overrides::default();
    root.optional("settings", |settings| given.configure(settings))?;
    for ((key, node), (_, text, _)) in
        root.optional("settings", Node::entries)?.unwrap_or_default().iter().zip(given.configured)
    {
        let name = &*key.name;
        let profiles = definition["profiles"].as_object().cloned().unwrap_or_default();
        if profiles.values().chain([&*definition]).any(|owner| owner["settings"].get(name).is_some()) {
            profiles
                .keys()
                .for_each(|profile| definition["profiles"][profile]["defaults"][name] = text.as_str().into());
            continue;
        }
        let about = "A setting of the description";
        definition["settings"][name] = match (&node.kind, node.count()) {
            (_, Ok(number)) => json!({"integer": number, "about": about}),
            (Yaml::Text(_), _) => json!({"text": text, "about": about}),
            _ => json!({"data": node.to_json()?, "about": about}),
        };
    }
    Ok(())
}

/// What can be checked only once the protocol stands.
fn check(protocol: &Arc<Protocol>, root: Fields<'_>, entries: &[Entry<'_>]) -> Result<()> {
    let mut defaults = Overrides::default();
    root.optional("settings", |settings| defaults.configure(settings))?;
    let dialects = protocol.profiles().map(|profile| Dialect::new(protocol, Some(profile), &defaults));
    let dialects = dialects.collect::<Result<Vec<_>>>()?;
    for key in ["groups", "vars"] {
        root.optional(key, Node::entries)?;
    }
    for key in ["mock", "probe"] {
        root.optional(key, |roles| roles.fields(&Side::NAMED.map(|(name, _)| name)))?;
    }
    let types = || dialects.iter().flat_map(|dialect| dialect.message_types());
    if let Some(entry) = entries
        .iter()
        .find(|entry| types().all(|known| *known != *entry.key.name) && *entry.key.name != *Reframing::OTHER)
    {
        let known: indexmap::IndexSet<_> = types().collect();
        return Err(Error::unknown(&format!("{} message type", protocol.name), &entry.key.name, known)
            .at(&entry.key.span));
    }
    let description = protocol.description().expect("it is described");
    description
        .reframing
        .into_iter()
        .try_for_each(|reframing| reframing.check(&description.layouts, &dialects, root))
}
