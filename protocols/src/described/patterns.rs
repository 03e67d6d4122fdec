//! Refuses a pattern that names what no message shows, since it would silently never match.

use netconform_syntax::{Error, Kind as Yaml, Node, Result};

use super::layout::{
    Computed, Field, Flag, Kind, Layout, MessageType, OTHER_BITS, Spelling, WRONG, flattened,
};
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
        if matches!(pattern.kind, Yaml::Plain(_) | Yaml::Text(_)) || names_fields(pattern) {
            return Err(pattern
                .error(format!("`{}` is a list", field.id))
                .help("write a list, or `$contains` or `$each` for its items"));
        }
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
        _ if let Some(wanted) = unfit(field, pattern) => Err(pattern
            .error(format!("this never matches `{}`", field.id))
            .help(format!("its value is {wanted}"))),
        (Kind::Integer(_, Spelling::Enum(names)), Yaml::Plain(plain)) => {
            let name = from_json(&plain.0).and_then(|number| names.get(&number));
            name.map_or(Ok(()), |name| {
                Err(pattern.error("this number has a name").help(format!("write `{name}`")))
            })
        }
        (Kind::Integer(_, Spelling::Flags(flags)), Yaml::Map(_)) => {
            refuse_unknown(pattern, flags.iter().map(|flag| flag.name.as_str()).chain([OTHER_BITS]))?;
            let mut named = flags.iter().filter_map(|flag| Some((flag, pattern.get(&flag.name)?)));
            named.try_for_each(|(flag, pattern)| check_flag(flag, pattern))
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

fn names_fields(pattern: &Node) -> bool {
    pattern.entries().is_ok_and(|entries| entries.iter().any(|(key, _)| field_name(&key.name).is_some()))
}

/// What one value of the field is, if `pattern` asks for something else.
fn unfit(field: &Field, pattern: &Node) -> Option<&'static str> {
    const OF_NUMBERS: &[&str] = &["$gt", "$gte", "$lt", "$lte"];
    const OF_TEXT: &[&str] = &["$regex", "$contains"];
    let (plain, text) = match &pattern.kind {
        Yaml::Plain(plain) => (Some(&plain.0), None),
        Yaml::Text(text) => (None, Some(&**text)),
        _ => (None, None),
    };
    let is_number = plain.is_some_and(|plain| plain.is_number());
    let is_hex = |text: &str| hex::decode(text).is_ok_and(|bytes| hex::encode(bytes) == text);
    let (wanted, is_literal_fit, operators) = match &field.kind {
        Kind::Integer(_, Spelling::Number) => {
            ("a number", is_number || (text == Some(WRONG) && field.computed.is_some()), OF_NUMBERS)
        }
        Kind::Float(_) => ("a number", is_number || matches!(text, Some("NaN" | "inf" | "-inf")), OF_NUMBERS),
        // A byte that is no boolean, or has no name, stays a number.
        Kind::Boolean => {
            ("`true` or `false`", plain.is_some_and(|plain| *plain != 0 && *plain != 1), &[][..])
        }
        Kind::Integer(_, Spelling::Enum(_)) => {
            ("one of its enum's names", is_number || text.is_some(), OF_TEXT)
        }
        Kind::Text(_) => ("text, which needs quotes here", text.is_some(), OF_TEXT),
        Kind::Bytes => ("hex in lower case, in quotes and without spaces", text.is_some_and(is_hex), OF_TEXT),
        Kind::Integer(_, Spelling::Flags(_)) => ("a mapping of flags", false, &[][..]),
        Kind::Structure(_) => ("a mapping of fields", false, &[][..]),
        _ => return None,
    };
    let is_fit = match &pattern.kind {
        Yaml::Plain(_) | Yaml::Text(_) => is_literal_fit,
        Yaml::List(_) => false,
        Yaml::Map(_) => {
            let is_mapping = matches!(field.kind, Kind::Structure(_) | Kind::Integer(_, Spelling::Flags(_)));
            let mut typed = OF_NUMBERS.iter().chain(OF_TEXT).chain(&["$each"]);
            (is_mapping || !names_fields(pattern))
                && typed.all(|operator| pattern.get(operator).is_none() || operators.contains(operator))
        }
        Yaml::Null | Yaml::Pending(_) => true,
    };
    (!is_fit).then_some(wanted)
}

fn check_flag(flag: &Flag, pattern: &Node) -> Result<()> {
    each_operand(pattern, &mut |pattern| match &pattern.kind {
        Yaml::Plain(plain) if plain.0.is_boolean() == (flag.mask == 1) => Ok(()),
        Yaml::Plain(_) | Yaml::Text(_) | Yaml::List(_) => {
            Err(pattern.expected(if flag.mask == 1 { "`true` or `false`" } else { "a number" }))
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
    let is_right = !field.is_used
        && field.repeat.is_none()
        && !matches!(field.kind, Kind::Contents(_))
        && field.check.as_ref().is_none_or(|check| check.findings(&value).is_empty());
    let help = match (&field.computed, layout.messages.iter().find(selects)) {
        (_, Some(message)) => format!("match `type: {}`, or give the field `show: true`", message.name),
        (Some(Computed::Measure | Computed::Counts { .. }), _) => "give the field `show: true`".to_owned(),
        _ if is_right => "give the field `show: true`".to_owned(),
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
