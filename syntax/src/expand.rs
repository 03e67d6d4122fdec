//! Variables and generated values that are known when a file loads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use crate::node::check_weight;
use crate::{Error, Key, Kind, Node, Part, Result};

/// The variable that holds the name of a step's actor.
const ACTOR: &str = "actor";

/// Named values, inner ones hiding outer ones.
#[derive(Clone, Default)]
pub struct Scope {
    names: Vec<(Arc<str>, Binding)>,
    /// A name that starts with a dot belongs to this actor.
    pub actor: String,
    /// Of all that `define` has added.
    weight: usize,
}

#[derive(Clone)]
enum Binding {
    /// With whether anything has used it.
    Written(Node, Arc<AtomicBool>),
    /// A value from outside any file, which takes the position of each use.
    Given(Arc<Value>),
}

impl Scope {
    pub fn give(&mut self, name: &str, value: Value) {
        self.names.push((name.into(), Binding::Given(Arc::new(value))));
    }

    /// Adds already expanded entries.
    pub fn bind(&mut self, entries: &[(Key, Node)]) {
        self.names.extend(
            entries
                .iter()
                .map(|(key, value)| (key.name.clone(), Binding::Written(value.clone(), Arc::default()))),
        );
    }

    /// Adds the entries of a mapping, each of which may use those before it.
    pub fn define(&mut self, mapping: &Node) -> Result<()> {
        for (key, value) in mapping.entries()? {
            let value = self.expand(value)?;
            self.weight += value.weight;
            check_weight(self.weight, &mapping.span)?;
            self.bind(&[(key.clone(), value)]);
        }
        Ok(())
    }

    /// As `define`, for the entries whose names are not in scope.
    pub fn define_missing(&mut self, mapping: &Node) -> Result<()> {
        let missing =
            mapping.entries()?.iter().filter(|(key, _)| self.names().all(|name| *name != *key.name));
        self.define(&mapping.replaced(Kind::Map(missing.cloned().collect()))?)
    }

    /// Refuses any of `keys` that nothing has used: a slip in its name would leave a default in force.
    pub fn refuse_unused<'a>(&self, mut keys: impl Iterator<Item = &'a Key>) -> Result<()> {
        let is_unused = |key: &&Key| matches!(self.names.iter().rfind(|(name, _)| *name == key.name), Some((_, Binding::Written(_, used))) if !used.load(Ordering::Relaxed));
        keys.find(is_unused).map_or(Ok(()), |key| {
            let meant = crate::closest(&key.name, self.names().filter(|name| **name != *key.name));
            let help = meant.map(|meant| format!("did you mean `{meant}`?"));
            Err(Error {
                help,
                ..Error::new(format!("nothing uses the variable `{}`", key.name)).at(&key.span)
            })
        })
    }

    /// `.id` as `ACTOR.id`.
    pub fn qualified(&self, name: &str) -> String {
        format!("{}{name}", if name.starts_with('.') { self.actor.as_str() } else { "" })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| &**name).chain([ACTOR])
    }

    /// Writes out `${name}`, `$repeat` and `$join`. Substituted values are not scanned again, so a setting
    /// stays text. A name that is not in scope is left pending, for a capture to fill.
    pub fn expand(&self, node: &Node) -> Result<Node> {
        // Checked as each child is built, so that memory stays near the limit.
        let mut weight = 0;
        let mut child = |child: &Node| {
            let child = self.expand(child)?;
            weight += child.weight;
            check_weight(weight, &node.span).map(|()| child)
        };
        match &node.kind {
            _ if !node.expands => Ok(node.clone()),
            Kind::Text(text) => self.interpolate(node, text),
            Kind::List(items) => node.replaced(Kind::List(items.iter().map(child).collect::<Result<_>>()?)),
            Kind::Map(_) if node.get("$repeat").is_some() => self.repeat(node),
            Kind::Map(_) if node.get("$join").is_some() => {
                join(node, self.expand(node.fields(&["$join"])?.required("$join")?)?.items()?)
            }
            Kind::Map(entries) => node.replaced(Kind::Map(
                entries.iter().map(|(key, value)| Ok((key.clone(), child(value)?))).collect::<Result<_>>()?,
            )),
            _ => Ok(node.clone()),
        }
    }

    /// Expands a mapping, leaving the values of some keys as they are.
    pub fn expand_except(&self, mapping: &Node, keys: &[&str]) -> Result<Node> {
        if !mapping.expands {
            return Ok(mapping.clone());
        }
        let entry = |(key, value): &(Key, Node)| {
            Ok((key.clone(), if keys.contains(&&*key.name) { value.clone() } else { self.expand(value)? }))
        };
        mapping.replaced(Kind::Map(mapping.entries()?.iter().map(entry).collect::<Result<_>>()?))
    }

    fn lookup(&self, name: &str, place: &Node) -> Result<Node> {
        match self.names.iter().rev().find(|(known, _)| &**known == name) {
            Some((_, Binding::Written(node, used))) => {
                used.store(true, Ordering::Relaxed);
                Ok(node.clone())
            }
            Some((_, Binding::Given(value))) => place.replaced_by_json(value),
            None if name == ACTOR => place.replaced(Kind::Text(self.actor.as_str().into())),
            None => place.replaced(Kind::Pending([Part::Variable(self.qualified(name))].into())),
        }
    }

    fn interpolate(&self, node: &Node, text: &str) -> Result<Node> {
        let literal = |text: &str| node.replaced(Kind::Text(text.into()));
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                pieces.push(literal(&format!("{before}${{"))?);
                rest = after;
                continue;
            }
            let (name, after) = after
                .split_once('}')
                .ok_or_else(|| node.error("`${` is never closed").help("write `$${` for a literal `${`"))?;
            let value = self.lookup(name, node)?;
            if name.len() + "${}".len() == text.len() {
                return Ok(value);
            }
            pieces.extend([literal(before)?, value]);
            rest = after;
        }
        pieces.push(literal(rest)?);
        join_text(node, &pieces)
    }

    fn repeat(&self, node: &Node) -> Result<Node> {
        let fields = node.fields(&["$repeat", "times"])?;
        let unit = self.expand(fields.required("$repeat")?)?;
        let times = self.expand(fields.required("times")?)?.count()?;
        if let Kind::List(items) = &unit.kind {
            check_weight(unit.weight.saturating_mul(times), &node.span)?;
            return node
                .replaced(Kind::List(items.iter().cycle().take(items.len() * times).cloned().collect()));
        }
        let text = unit.text()?;
        check_weight(text.len().saturating_mul(times), &node.span)?;
        node.replaced(Kind::Text(text.repeat(times).into()))
    }
}

fn join(place: &Node, pieces: &[Node]) -> Result<Node> {
    if !matches!(pieces[0].kind, Kind::List(_)) {
        return join_text(place, pieces);
    }
    let lists = pieces.iter().map(Node::list).collect::<Result<Vec<_>>>()?;
    place.replaced(Kind::List(lists.concat().into()))
}

fn join_text(place: &Node, pieces: &[Node]) -> Result<Node> {
    check_weight(pieces.iter().map(|piece| piece.weight).sum(), &place.span)?;
    if !pieces.iter().any(|piece| matches!(piece.kind, Kind::Pending(_))) {
        return place.replaced(Kind::Text(pieces.iter().map(Node::text).collect::<Result<String>>()?.into()));
    }
    let mut parts = Vec::new();
    for piece in pieces {
        match &piece.kind {
            Kind::Pending(pending) => parts.extend_from_slice(pending),
            _ => parts.push(Part::Text(piece.text()?.to_owned())),
        }
    }
    place.replaced(Kind::Pending(parts.into()))
}
