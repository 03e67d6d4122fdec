//! A built-in protocol's messages in a description's frames.

use std::sync::Arc;

use netconform_syntax::Result as Loaded;
use serde_json::Value;

use super::codec::Frames;
use super::layout::{Field, Layout, MessageType, flattened};
use super::read::{Entries, into_fields};
use crate::binary::{Fields, Given};
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Side};

/// A built-in protocol whose messages can be told from their bytes.
pub(crate) struct Reframing {
    pub protocol: &'static str,
    /// What a frame must carry: one field of each list.
    pub carried: &'static [&'static [&'static str]],
    /// The requirements and the message fields that are about its own bytes, and so fall away.
    pub requirements: &'static [&'static str],
    pub fields: &'static [&'static str],
    pub contents: fn(&Dialect) -> Box<dyn Contents>,
}

/// The translation between what frames carry and messages.
pub(crate) trait Contents: Send {
    fn open(
        &self,
        from: Side,
        carried: &Entries<'_>,
        findings: &mut Vec<Finding>,
    ) -> Result<Fields, EncodeError>;

    fn pack(&self, from: Side, message: &Fields) -> Result<Entries<'static>, EncodeError>;
}

impl Reframing {
    /// The message that carries every type with no fields of its own.
    pub const OTHER: &str = "other";

    /// `dialects` has one for each profile.
    pub(super) fn check(
        &self,
        layouts: &[Layout],
        dialects: &[Arc<Dialect>],
        root: netconform_syntax::Fields<'_>,
    ) -> Loaded<()> {
        for layout in
            layouts.iter().filter(|layout| !layout.has_types || layout.message(Self::OTHER).is_some())
        {
            let has = |name: &&str| layout.names(layout.message(Self::OTHER)).any(|known| known == *name);
            if let Some(missing) = self.carried.iter().find(|names| !names.iter().any(has)) {
                let frame = root.required(if layout.is_stream { "tcp" } else { "udp" })?;
                return Err(frame.error(format!(
                    "a frame of {} needs the field `{}`",
                    self.protocol,
                    missing.join("` or `")
                )));
            }
        }
        layouts.iter().try_for_each(|layout| self.check_types(layout, dialects, root))
    }

    /// Refuses a message with fields of its own that fits none of the profiles that have its type.
    fn check_types(
        &self,
        layout: &Layout,
        dialects: &[Arc<Dialect>],
        root: netconform_syntax::Fields<'_>,
    ) -> Loaded<()> {
        for message in layout.messages.iter().filter(|message| message.name != Self::OTHER) {
            let (bare, mut problems) =
                (Fields::from_iter([("type".into(), message.name.as_str().into())]), Vec::new());
            for dialect in dialects {
                let contents = (self.contents)(&*dialect.at(if layout.is_stream { "tcp" } else { "udp" })?);
                let carried = contents.pack(layout.from, &bare).ok();
                problems.extend(carried.map(|carried| self.misfit(&*contents, layout, message, &carried)));
            }
            if let Some(problem) = problems.into_iter().reduce(|first, next| next.and(first)).flatten() {
                let messages = root.required("messages")?;
                return Err(messages.get(&message.name).unwrap_or(messages).error(problem));
            }
        }
        Ok(())
    }

    /// Why the built-in example, which packs to `carried`, would not come back from the frame as it went in.
    fn misfit(
        &self,
        contents: &dyn Contents,
        layout: &Layout,
        message: &MessageType,
        carried: &Entries<'_>,
    ) -> Option<String> {
        let (name, open) = (&message.name, |carried: &Entries<'_>| {
            contents.open(layout.from, carried, &mut Vec::new()).ok()
        });
        let opened = open(carried)?;
        for test in message.opcodes.iter().filter(|test| self.carries(&test.id)) {
            let ways = self.carried.iter().find(|names| names.contains(&test.id.as_str()))?;
            let is_other_type = |value: &&Value| {
                let mut changed = carried.clone();
                changed.retain(|(name, _)| !ways.contains(&&**name));
                changed.push((test.id.clone().into(), (*value).clone()));
                open(&changed).is_none_or(|read| read.get("type") != opened.get("type"))
            };
            if let Some(value) = test.values.iter().find(is_other_type) {
                let usual = opened.get(&test.id).unwrap_or(&Value::Null);
                return Some(format!(
                    "by the settings, the `{}` of `{name}` is {usual}, not {value}",
                    test.id
                ));
            }
        }
        let has = |wanted: &str| layout.names(Some(message)).any(|known| known == wanted);
        let lacking = opened.keys().find(|key| !self.carries(key) && !has(key) && !has("body"))?;
        Some(format!("`{name}` needs the field `{lacking}`, which it has in {}", self.protocol))
    }

    fn carries(&self, name: &str) -> bool {
        self.carried.iter().any(|names| names.contains(&name.strip_suffix("_hex").unwrap_or(name)))
    }
}

pub(super) struct Reframed {
    frames: Frames,
    reframing: &'static Reframing,
    contents: Box<dyn Contents>,
}

impl Reframed {
    pub fn new(frames: Frames, reframing: &'static Reframing, dialect: &Dialect) -> Self {
        Self { frames, reframing, contents: (reframing.contents)(dialect) }
    }
}

impl Codec for Reframed {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        let layout = &self.frames.description.layouts[self.frames.indexes[from as usize]];
        let Some(mut read) = self.frames.progress.read(layout, bytes)? else { return Ok(None) };
        let mut findings = std::mem::take(&mut read.findings);
        let own = || into_fields(read.kind(), read.entries.clone());
        if let Some(check) = read.check {
            findings.extend(check.findings(&own().into()));
        }
        let opened = match read.kind().filter(|kind| *kind != Reframing::OTHER) {
            Some(_) => self
                .contents
                .pack(from, &own())
                .and_then(|carried| self.contents.open(from, &carried, &mut findings)),
            None => self.contents.open(from, &read.entries, &mut findings),
        };
        let mut fields = opened.unwrap_or_else(|error| {
            findings.push(Finding::unplaced(&layout.requirement, &error.field, error.problem));
            Fields::new()
        });
        for (name, value) in read.entries.into_iter().filter(|(name, _)| !self.reframing.carries(name)) {
            fields.entry(name).or_insert(value);
        }
        Ok(Some(Frame { value: fields.into(), length: read.length, findings }))
    }

    fn encode(&mut self, from: Side, message: &Fields) -> Result<Vec<u8>, EncodeError> {
        let layout = self.frames.layout(from);
        // The description's own fields may have the names of the built-in codec's.
        let mut meant = message.clone();
        meant.retain(|name, _| {
            !self.reframing.fields.contains(&name.as_str()) && name != "extra_hex" && name != "cut"
        });
        let carried = self.contents.pack(from, &meant)?;
        let mut given = into_fields(None, carried.clone());
        let mut own = layout.message(Reframing::OTHER);
        if layout.has_types {
            let opened = self.contents.open(from, &carried, &mut Vec::new())?;
            let kind = Given::from(&opened).text("type")?.filter(|kind| *kind != Reframing::OTHER);
            own = kind.and_then(|kind| layout.message(kind)).or(own);
            let unfit = || EncodeError::new("message", "does not fit any of the description's `messages`");
            let own = own.ok_or_else(unfit)?;
            // A body that is wrong on purpose must not turn into fields that are right.
            let is_lacking =
                |field: &Field| field.is_shown && field.is_always_there() && !opened.contains_key(&field.id);
            let is_lossy = opened.contains_key("extra") || flattened(&own.seq).into_iter().any(is_lacking);
            if own.name != Reframing::OTHER
                && is_lossy
                && (message.contains_key("body") || message.contains_key("extra"))
            {
                return Err(unfit());
            }
            opened.into_iter().for_each(|(name, value)| _ = given.entry(name).or_insert(value));
        }
        for (name, value) in message.iter().filter(|(name, _)| !self.reframing.carries(name)) {
            given.entry(name).or_insert_with(|| value.clone());
        }
        given.retain(|name, _| layout.names(own).any(|known| known == name));
        layout.write(own, &given)
    }

    fn lack(&self, bytes: &[u8]) -> String {
        self.frames.lack(bytes)
    }
}
