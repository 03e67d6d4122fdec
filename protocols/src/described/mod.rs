//! Protocols that users describe in a file.

mod checksum;
mod codec;
mod cursor;
mod layout;
mod load;
mod number;
mod patterns;
mod read;
mod reframed;
mod sample;
mod schema;
mod write;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use netconform_syntax::{Node, Result, is_yaml};

use crate::protocol::Definition;
use crate::schema::Schema;
use crate::{Codec, Dialect, Side, Start};
use codec::Frames;
use layout::Layout;
pub(crate) use load::load;
pub(crate) use read::Entries;
use read::Secrets;
use reframed::Reframed;
pub(crate) use reframed::{Contents, Reframing};

pub struct Description {
    /// As the user wrote it.
    pub path: PathBuf,
    /// The file, for the parts that other crates compile: `mock`, `scenarios`, `probe`, `groups` and `vars`.
    pub root: Node,
    /// The same however the path is spelt.
    pub(crate) identity: PathBuf,
    /// By message type.
    pub(crate) schemas: Arc<BTreeMap<String, Schema>>,
    /// The built-in protocol that it extends.
    pub(crate) reframing: Option<&'static Reframing>,
    /// Whether it has checksums or compression, by which other bytes tell of a secret.
    pub(crate) has_telling_bytes: bool,
    layouts: Vec<Layout>,
    read: Mutex<BTreeMap<PathBuf, Node>>,
}

impl Description {
    /// Whether a YAML file is meant as one.
    pub fn is_one(root: &Node) -> bool {
        ["describes", "extends", "messages"].into_iter().any(|key| root.get(key).is_some())
    }

    /// The path of a file that it names.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(name)
    }

    /// The YAML file that `name` names, as it was when it was first asked for.
    pub fn read_beside(&self, name: &Node) -> Result<Node> {
        let path = Some(self.beside(name.text()?)).filter(|path| is_yaml(path));
        let path = path.ok_or_else(|| name.error("expected a `.yaml` or `.yml` file"))?;
        match self.read.lock().unwrap_or_else(PoisonError::into_inner).entry(path) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(new) => {
                let read = netconform_syntax::read(new.key()).map_err(|error| error.or_at(&name.span))?;
                Ok(new.insert(read).clone())
            }
        }
    }

    /// What `key` holds for one role.
    pub fn for_role(&self, key: &str, side: Side) -> Option<&Node> {
        self.root.get(key)?.get(&side.to_string())
    }

    fn index(&self, is_udp: bool, from: Side) -> usize {
        let found = self.layouts.iter().position(|layout| layout.is_stream != is_udp && layout.from == from);
        found.expect("each endpoint has a layout for each side")
    }

    pub(crate) fn check_pattern(&self, is_udp: bool, pattern: &Node) -> Result<()> {
        let layouts = Side::NAMED.map(|(_, from)| &self.layouts[self.index(is_udp, from)]);
        if self.reframing.is_some() { Ok(()) } else { patterns::check(&layouts, pattern) }
    }

    /// The bytes in a message that hold a secret, and are not simply the text of its field.
    pub(crate) fn secret_bytes<'b>(&self, message: &'b [u8], definition: &Definition) -> Vec<&'b [u8]> {
        let (secret_names, is_compressed) = (&definition.secret_fields, definition.compressed);
        let readings: Vec<_> =
            self.layouts.iter().map(|layout| layout.secrets(message, secret_names)).collect();
        // One that is cut off cannot be expanded to see what it holds.
        if is_compressed && readings.iter().all(|read| !read.is_framed) {
            return Secrets::pieces_of(message).collect();
        }
        // Nothing says who sent it, but a sound reading rules out the others.
        let has_sound = readings.iter().any(|read| read.is_sound);
        readings.into_iter().filter(|read| read.is_sound || !has_sound).flat_map(|read| read.pieces).collect()
    }
}

fn codec(dialect: &Dialect, start: Start) -> Box<dyn Codec> {
    let description = dialect.protocol.description.clone().expect("only a described protocol has this codec");
    let (reframing, frames) = (description.reframing, Frames::new(description, dialect.is_udp(), start));
    match reframing {
        Some(reframing) => Box::new(Reframed::new(frames, reframing, dialect)),
        None => Box::new(frames),
    }
}
