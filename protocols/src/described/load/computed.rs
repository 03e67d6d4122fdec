//! Lengths, checksums and copies, which are about other fields of their `seq`.

use std::ops::RangeInclusive;

use netconform_syntax::{Error, Fields, Node, Result};

use super::fields::any_case;
use super::scope::Scope;
use crate::described::checksum::{ALGORITHMS, Algorithm};
use crate::described::layout::{Computed, Field, Kind, Spelling};

pub(super) fn counts(fields: Fields<'_>, plus: i128) -> Result<Option<Computed>> {
    let all = fields.optional("counts", |what| what.choice("extent", &[("rest", false), ("all", true)]))?;
    Ok(all.map(|all| Computed::Counts { all, plus }))
}

/// Completes those that may name a later field. `nodes` are what `seq` was made from.
pub(super) fn resolve(seq: &mut [Field], nodes: &[Node], scope: &mut Scope) -> Result<()> {
    let mut counting = seq.iter().filter(|field| matches!(field.computed, Some(Computed::Counts { .. })));
    if let Some(misplaced) = counting.clone().find(|field| !field.is_always_there()).or(counting.nth(1)) {
        return Err(Error::new("one field of a `seq` can have `counts`, and it has no `if` or `optional`")
            .at(&misplaced.span));
    }
    for (index, node) in nodes.iter().enumerate() {
        if let Some(name) = node.get("checksum") {
            let covered = covered(seq, index, node)?;
            if let Some(later) = (index + 1..=*covered.end())
                .find(|at| covered.contains(at) && nodes[*at].get("checksum").is_some())
            {
                return Err(name.error(format!("it covers `{}`, a checksum that comes later", seq[later].id)));
            }
            let slots = seq[*covered.start()].slot..=seq[*covered.end()].slot;
            seq[index].computed = Some(Computed::Checksum(algorithm(name, &seq[index])?, slots));
        }
        if let Some(name) = node.get("same_as") {
            let other = &seq[position(seq, name)?];
            if !matches!(other.kind, Kind::Integer(_, Spelling::Number))
                || other.repeat.is_some()
                || scope.slots[other.slot].is_computed
            {
                return Err(name.error("`same_as` needs another field that is one plain integer"));
            }
            scope.slots[other.slot].is_used = true;
            seq[index].computed = Some(Computed::Copy { slot: other.slot, id: other.id.clone() });
        }
    }
    Ok(())
}

fn algorithm(name: &Node, field: &Field) -> Result<Algorithm> {
    let algorithm = any_case(name, "checksum", &ALGORITHMS.map(|algorithm| (algorithm.name, algorithm)))?;
    match (&field.kind, algorithm.width) {
        (Kind::Integer(integer, _), _) if integer.order.is_none() => {
            Err(name.error("a checksum cannot be a varint"))
        }
        (Kind::Integer(integer, _), Some(width)) if integer.width != width => {
            Err(name.error(format!("this checksum needs `type: u{width}`")))
        }
        _ => Ok(algorithm),
    }
}

fn position(seq: &[Field], name: &Node) -> Result<usize> {
    let is_named = |field: &&Field| !field.id.is_empty() || matches!(field.kind, Kind::Message);
    let text = name.text()?;
    seq.iter().position(|field| is_named(&field) && field.name() == text).ok_or_else(|| {
        Error::unknown("field in this `seq`:", text, seq.iter().filter(is_named).map(Field::name))
            .at(&name.span)
    })
}

/// The places in `seq` of the fields that the checksum at `index` is of.
fn covered(seq: &[Field], index: usize, node: &Node) -> Result<RangeInclusive<usize>> {
    let of = node.get("of").ok_or_else(|| {
        node.error("`of` is missing").help("write `of: before`, `rest`, `all`, a field, or `[FIRST, LAST]`")
    })?;
    let places = match (of.text().ok(), of.one_or_more()?) {
        (Some("before"), _) => 0..index,
        (Some("rest"), _) => index + 1..seq.len(),
        (Some("all"), _) => 0..seq.len(),
        (_, [first, last] | [first @ last]) => position(seq, first)?..position(seq, last)? + 1,
        _ => return Err(of.error("give only the first field and the last")),
    };
    match places.is_empty() || places == (index..index + 1) {
        true => Err(of.error("this covers no other field")),
        false => Ok(places.start..=places.end - 1),
    }
}
