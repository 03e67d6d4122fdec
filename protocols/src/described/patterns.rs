//! Refuses a pattern that names what no message shows, since it would silently never match.

use netconform_syntax::{Error, Kind as Yaml, Node, Result};

use super::layout::{Computed, Field, Kind, Layout, MessageType, OTHER_BITS, Spelling, flattened};
use super::number::from_json;
use crate::template::field_name;

/// Calls `visit` on each pattern that stands for the value itself, inside any operators.
fn each_operand(node: &Node, visit: &mut dyn FnMut(&Node) -> Result<()>) -> Result<()> {
    for (key, operand) in node.entries().unwrap_or_default() {
        match &*key.name {
            "$not" | "$exactly" => each_operand(operand, visit)?,
            "$one_of" => operand.items()?.iter().try_for_each(|option| each_operand(option, visit))?,
            _ => {}
        }
    }
    visit(node)
}

/// An error only if it is one for each of `options`.
fn any<T>(options: impl IntoIterator<Item = T>, check: impl Fn(T) -> Result<()>) -> Result<()> {
    options
        .into_iter()
        .map(check)
        .reduce(|first, next| first.or_else(|error| next.map_err(|_| error)))
        .unwrap_or(Ok(()))
}

/// `layouts` are those of one endpoint.
pub(super) fn check(layouts: &[&Layout], pattern: &Node) -> Result<()> {
    each_operand(pattern, &mut |pattern| {
        let kind = pattern.get("type").and_then(|kind| kind.text().ok());
        let messages =
            layouts.iter().flat_map(|layout| layout.messages.iter().map(move |message| (*layout, message)));
        let messages: Vec<_> =
            messages.filter(|(_, message)| kind.is_none_or(|kind| kind == message.name)).collect();
        for (key, value) in pattern.entries()?.iter().filter(|(key, _)| field_name(&key.name).is_some()) {
            let has_it = |(layout, message): &&(&Layout, &MessageType)| {
                layout.names(Some(message)).any(|name| *name == *key.name)
            };
            if let Some((layout, message)) =
                messages.first().filter(|_| !messages.iter().any(|pair| has_it(&pair)))
            {
                return Err(Error::unknown(
                    &format!("`{}` field", message.name),
                    &key.name,
                    layout.names(Some(message)),
                )
                .at(&key.span));
            }
            let fields = messages.iter().flat_map(|(layout, message)| {
                let all = flattened(&layout.frame.seq).into_iter().chain(flattened(&message.seq));
                all.filter(|field| field.id == *key.name).map(move |field| (*layout, field))
            });
            let (shown, hidden): (Vec<_>, Vec<_>) = fields.partition(|(_, field)| field.is_shown);
            // An opcode that one side lacks is shown there, which is not what such a pattern means.
            hidden
                .iter()
                .filter(|_| shown.is_empty())
                .try_for_each(|(layout, field)| check_field(layout, field, value))?;
            any(shown, |(layout, field)| check_field(layout, field, value))?;
        }
        Ok(())
    })
}

fn check_field(layout: &Layout, field: &Field, pattern: &Node) -> Result<()> {
    if field.repeat.is_none() {
        return check_item(layout, field, pattern);
    }
    each_operand(pattern, &mut |pattern| {
        let quantified = ["$contains", "$each"].into_iter().filter_map(|operator| pattern.get(operator));
        pattern
            .list()
            .unwrap_or_default()
            .iter()
            .chain(quantified)
            .try_for_each(|item| check_item(layout, field, item))
    })
}

fn check_item(layout: &Layout, field: &Field, pattern: &Node) -> Result<()> {
    each_operand(pattern, &mut |pattern| match (&field.kind, &pattern.kind) {
        (_, Yaml::Plain(_) | Yaml::Text(_)) if !field.is_shown => check_hidden(layout, field, pattern),
        (Kind::Integer(_, Spelling::Enum(names)), Yaml::Text(name))
            if names.values().all(|known| *known != **name) =>
        {
            Err(Error::unknown(&format!("`{}` value", field.id), name, names.values()).at(&pattern.span))
        }
        (Kind::Integer(_, Spelling::Enum(names)), Yaml::Plain(plain)) => {
            let name = from_json(&plain.0).and_then(|number| names.get(&number));
            name.map_or(Ok(()), |name| {
                Err(pattern.error("this number has a name").help(format!("write `{name}`")))
            })
        }
        (Kind::Integer(_, Spelling::Flags(_)), Yaml::Plain(_)) => Err(pattern.expected("a mapping of flags")),
        (Kind::Integer(_, Spelling::Flags(flags)), Yaml::Map(_)) => {
            refuse_unknown(pattern, flags.iter().map(|flag| flag.name.as_str()).chain([OTHER_BITS]))
        }
        (Kind::Structure(index), Yaml::Map(_)) => {
            let structure = &layout.types[*index];
            refuse_unknown(pattern, structure.names.iter().map(String::as_str))?;
            let mut named = flattened(&structure.seq)
                .into_iter()
                .filter_map(|inner| Some((inner, pattern.get(&inner.id)?)));
            named.try_for_each(|(inner, pattern)| check_field(layout, inner, pattern))
        }
        _ => Ok(()),
    })
}

/// A field that is shown only when it is wrong can match only a wrong value.
fn check_hidden(layout: &Layout, field: &Field, pattern: &Node) -> Result<()> {
    let value = pattern.to_json()?;
    let selects = |message: &&MessageType| {
        message.opcodes.iter().chain(&message.marks).any(|test| test.id == field.id && test.holds(&value))
    };
    let help = match (&field.computed, layout.messages.iter().find(selects)) {
        (_, Some(message)) => format!("match `type: {}`, or give the field `show: true`", message.name),
        (Some(Computed::Measure | Computed::Counts { .. }), _) => "give the field `show: true`".to_owned(),
        _ => return Ok(()),
    };
    Err(pattern.error(format!("a message does not show `{}` when it is right", field.id)).help(help))
}

fn refuse_unknown<'n>(pattern: &Node, names: impl Iterator<Item = &'n str> + Clone) -> Result<()> {
    let mut keys =
        pattern.entries()?.iter().map(|(key, _)| key).filter(|key| field_name(&key.name).is_some());
    match keys.find(|key| names.clone().all(|name| *name != *key.name)) {
        Some(key) => Err(Error::unknown("field", &key.name, names).at(&key.span)),
        None => Ok(()),
    }
}
