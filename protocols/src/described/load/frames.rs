//! One side's frame on one endpoint, with the messages that go in it.

use std::sync::Arc;

use netconform_syntax::{Error, Fields, Key, Kind as Yaml, Node, Result};

use super::scope::{Known, Scope};
use super::sizes::Sizes;
use super::{Loader, identifier};
use crate::Side;
use crate::described::layout::{
    Field, Kind, Layout, MessageType, Spelling, Structure, Test, flattened, names,
};
use crate::described::number::Integer;

const MESSAGE_KEYS: [&str; 10] =
    ["doc", "from", "via", "when", "seq", "checks", "schema", "example", "unsolicited", "repeatable"];
const MAX_MESSAGES: usize = 1024;

/// An entry of `messages`.
pub(super) struct Entry<'n> {
    pub key: &'n Key,
    pub fields: Fields<'n>,
    pub senders: Vec<Side>,
    endpoints: Vec<&'n str>,
}

impl<'n> Entry<'n> {
    pub fn all(messages: &'n Node, endpoints: &[&'n str]) -> Result<Vec<Self>> {
        let entries = messages.entries()?;
        if !(1..=MAX_MESSAGES).contains(&entries.len()) {
            return Err(messages.error(format!("a description has from 1 to {MAX_MESSAGES} messages")));
        }
        let choices: Vec<_> = endpoints.iter().map(|name| (*name, *name)).collect();
        let entry = |(key, node): &'n (Key, Node)| {
            let mut name = node.replaced(Yaml::Text(key.name.clone()))?;
            name.span = key.span.clone();
            identifier(&name)?;
            let fields = node.fields(&MESSAGE_KEYS)?;
            let senders =
                fields.required("from")?.one_or_more()?.iter().map(|side| side.choice("side", &Side::NAMED));
            let via = fields.optional("via", |via| via.choice("endpoint", &choices))?;
            let endpoints = via.map_or_else(|| endpoints.to_vec(), |only| vec![only]);
            Ok(Self { key, fields, senders: senders.collect::<Result<_>>()?, endpoints })
        };
        entries.iter().map(entry).collect()
    }

    fn error(&self, problem: &str, help: &str) -> Error {
        Error::new(format!("`{}` {problem}", self.key.name)).at(&self.key.span).help(help)
    }
}

impl Loader<'_> {
    /// A layout that still lacks its types and its sizes.
    pub(super) fn layout(&mut self, endpoint: &str, from: Side, entries: &[Entry<'_>]) -> Result<Layout> {
        let node = self.root.required(endpoint)?;
        let node = match node.kind {
            Yaml::Map(_) => node.fields(&["client", "server"])?.required(&from.to_string())?,
            _ => node,
        };
        let mut scope = Scope { is_top: true, ..Scope::default() };
        let node = &with_message(node, !entries.is_empty())?;
        let mut frame = self.seq(node, &mut scope)?;
        let entries: Vec<_> = entries
            .iter()
            .filter(|entry| entry.senders.contains(&from) && entry.endpoints.contains(&endpoint))
            .collect();
        let (first_message_slot, mut slots, mut messages) =
            (scope.slots.len(), scope.slots.len(), Vec::new());
        for entry in &entries {
            let (message, own_slots) = self.message(entry, &mut scope)?;
            refuse_twins(&messages, &message, entry)?;
            slots = slots.max(own_slots);
            messages.push(message);
        }
        messages.sort_by_key(|message| message.opcodes.is_empty());
        for (slot, known) in scope.slots.iter_mut().enumerate() {
            if !messages.is_empty() && messages.iter().all(|message| implies(&message.opcodes, slot)) {
                known.show.get_or_insert(false);
            }
        }
        scope.settle(&mut frame)?;
        let mut frame = Structure::new(frame, slots);
        frame.names.push("type".into());
        Ok(Layout {
            frame,
            messages,
            types: Arc::new([]),
            from,
            check: None,
            has_types: scope.message_at.is_some(),
            first_message_slot,
            is_stream: endpoint == "tcp",
            max_size: self.max_size,
            requirement: self.framing.clone(),
        })
    }

    /// The message, and how many slots it needs with its frame's.
    fn message(&mut self, entry: &Entry<'_>, frame: &mut Scope) -> Result<(MessageType, usize)> {
        let (mut scope, first_own) = (frame.clone(), frame.slots.len());
        // What follows the message in its frame is not known inside it.
        scope.slots[frame.message_at.unwrap_or(0)..].iter_mut().for_each(|known| known.shape = None);
        // It is still inside the groups around its place.
        for known in &mut scope.slots {
            known.group_end.take_if(|end| frame.message_at.is_some_and(|place| place < *end));
        }
        let mut seq = entry.fields.optional("seq", |seq| self.seq(seq, &mut scope))?.unwrap_or_default();
        let tests =
            entry.fields.optional("when", |when| when.entries().and_then(|_| scope.tests(when, "")))?;
        let (opcodes, marks): (Vec<_>, Vec<_>) =
            tests.into_iter().flatten().partition(|test| test.slot < first_own);
        for slot in marks.iter().map(|mark| mark.slot).filter(|slot| implies(&marks, *slot)) {
            scope.slots[slot].show.get_or_insert(false);
        }
        scope.settle(&mut seq)?;
        for (known, seen) in frame.slots.iter_mut().zip(&scope.slots) {
            // Another message may have no use for it as a length.
            let show = known.show.or((seen.is_measure && !known.is_measure).then_some(true));
            *known = Known { shape: known.shape.take(), show, ..seen.clone() };
        }
        let requirement = entry.fields.optional("checks", |id| self.requirement(id))?;
        let message = MessageType {
            name: entry.key.name.to_string(),
            names: names(&seq),
            seq,
            opcodes,
            marks,
            early_mark: None,
            check: None,
            requirement: requirement.unwrap_or_else(|| self.framing.clone()),
        };
        Ok((message, scope.slots.len()))
    }
}

/// Whether the tests leave the field only one value.
fn implies(tests: &[Test], slot: usize) -> bool {
    tests.iter().any(|test| test.slot == slot && test.path.is_empty() && test.values.len() == 1)
}

/// The frame, with its message at the end unless it has a place for it.
fn with_message(frame: &Node, has_messages: bool) -> Result<Node> {
    fn place(seq: &Node) -> Option<&Node> {
        let is_it = |field: &Node| field.get("type").is_some_and(|name| name.text().ok() == Some("message"));
        seq.list()
            .ok()?
            .iter()
            .find_map(|field| if is_it(field) { Some(field) } else { place(field.get("seq")?) })
    }
    match (place(frame), has_messages) {
        (Some(place), false) => Err(place.error("there are no `messages` to go here")),
        (None, true) => {
            let key = Key { name: "type".into(), span: frame.span.clone() };
            let last =
                frame.replaced(Yaml::Map([(key, frame.replaced(Yaml::Text("message".into()))?)].into()))?;
            frame.replaced(Yaml::List([frame.list()?, &[last]].concat().into()))
        }
        _ => frame.list().map(|_| frame.clone()),
    }
}

/// Two messages with one opcode are told apart by their own fields, so these must differ.
fn refuse_twins(earlier: &[MessageType], message: &MessageType, entry: &Entry<'_>) -> Result<()> {
    let tests = |message: &MessageType| -> Vec<_> {
        message
            .opcodes
            .iter()
            .chain(&message.marks)
            .map(|test| (test.id.clone(), test.path.clone(), test.values.clone()))
            .collect()
    };
    let outline = |seq: &[Field]| flattened(seq).into_iter().map(Field::outline).collect::<Vec<_>>();
    match earlier
        .iter()
        .find(|other| tests(other) == tests(message) && outline(&other.seq) == outline(&message.seq))
    {
        Some(twin) => {
            Err(entry.error(&format!("cannot be told from `{}`", twin.name), "give each a `when` of its own"))
        }
        None => Ok(()),
    }
}

fn early_mark(message: &MessageType, sizes: &Sizes) -> Option<(usize, Integer, Test)> {
    let mark = message.marks.first()?;
    let index = message.seq.iter().position(|field| field.slot == mark.slot && field.is_always_there())?;
    match (&message.seq[index].kind, sizes.of_seq(&message.seq[..index])) {
        (Kind::Integer(integer, Spelling::Number), before) if !before.varies => {
            Some((before.least, *integer, mark.clone()))
        }
        _ => None,
    }
}

/// Gives a layout its sizes, and refuses a message that could not be framed.
pub(super) fn measure(layout: &mut Layout, sizes: &Sizes, entries: &[Entry<'_>]) -> Result<()> {
    sizes.apply(&mut layout.frame.seq, layout.is_stream, false)?;
    let (frame, fields) = (sizes.of_seq(&layout.frame.seq), flattened(&layout.frame.seq));
    let place = fields.iter().find(|field| matches!(field.kind, Kind::Message));
    let (is_open, room) =
        (place.is_some_and(|place| !place.is_delimited()), place.and_then(|place| place.size.as_ref()));
    let is_bare = fields.len() == 1;
    if place.is_none() && frame.least == 0 && (layout.is_stream || !frame.varies) {
        return Err(Error {
            span: fields.first().map(|field| field.span.clone()),
            ..Error::new("this frame can have no bytes at all")
        });
    }
    for message in &mut layout.messages {
        let entry =
            entries.iter().find(|entry| *entry.key.name == message.name).expect("it was made from one");
        sizes.apply(&mut message.seq, is_open && layout.is_stream, is_open && !layout.is_stream)?;
        message.early_mark = early_mark(message, sizes);
        let own = sizes.of_seq(&message.seq);
        let least = frame.least.saturating_add(own.least);
        if least == 0 && (layout.is_stream || (is_bare && !own.varies)) {
            return Err(entry
                .error("can have no bytes at all", "give it a field, or its frame an opcode or a length"));
        }
        let is_roomless =
            |place: &&Field| place.process.is_none() && room.is_some_and(|room| own.least > room.most());
        if own.least.max(frame.least) > layout.max_size || place.is_some_and(is_roomless) {
            return Err(entry.error(
                &format!("has {} bytes at least, which do not fit", own.least.max(frame.least)),
                "raise `max_size`, or the size in its frame",
            ));
        }
    }
    Ok(())
}
