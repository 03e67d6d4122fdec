//! Values as a scenario file spells them, in JSON and in YAML text. In such a value `${name}` is a variable.

use std::fmt::Write;

use netconform_syntax::{Kind, Node, Part};
use serde_json::{Value, json};

/// The key of a number that must keep its spelling, since `0010` is two bytes where it stands for hex.
const SPELT: &str = "$spelt";

/// Text that no variable is looked for in.
pub fn literal(text: &str) -> String {
    text.replace("${", "$${")
}

/// A key that is not taken for an operator.
pub fn literal_key(key: &str) -> String {
    if key.starts_with('$') { format!("${key}") } else { key.to_owned() }
}

/// Plain JSON, with nothing in it that a file would read as a variable or an operator.
pub fn escaped(value: &Value) -> Value {
    match value {
        Value::String(text) => literal(text).into(),
        Value::Array(items) => items.iter().map(escaped).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (literal_key(name), escaped(field))).collect()
        }
        other => other.clone(),
    }
}

/// An expanded node, with its captures as variables again.
pub fn of_node(node: &Node) -> Value {
    match &node.kind {
        Kind::Null => Value::Null,
        Kind::Plain(plain) => {
            let (value, spelling) = &**plain;
            if value.to_string().eq(spelling) { value.clone() } else { json!({SPELT: spelling}) }
        }
        Kind::Text(text) => literal(text).into(),
        Kind::Pending(parts) => {
            let pieces = parts.iter().map(|part| match part {
                Part::Text(text) => literal(text),
                Part::Variable(name) => format!("${{{name}}}"),
            });
            // A `$` before a variable would escape it.
            match pieces.clone().any(|piece| piece.ends_with('$')) {
                true => json!({"$join": pieces.collect::<Value>()}),
                false => pieces.collect::<String>().into(),
            }
        }
        Kind::List(items) => items.iter().map(of_node).collect(),
        Kind::Map(entries) => entries.iter().map(|(key, value)| (&*key.name, of_node(value))).collect(),
    }
}

/// Whether `value` is one of `$repeat`, `$join` and the like, which stand for a value and have no fields.
pub fn is_operator(value: &Value) -> bool {
    let first = value.as_object().and_then(|fields| fields.keys().next());
    first.is_some_and(|key| key.starts_with('$') && !key.starts_with("$$"))
}

/// One line of YAML.
pub fn flow(value: &Value) -> String {
    let joined = |items: Vec<String>| items.join(", ");
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(flow).collect())),
        Value::Object(_) if let Some(spelling) = value[SPELT].as_str() => spelling.to_owned(),
        Value::Object(fields) => {
            let entries = fields.iter().map(|(name, field)| format!("{}: {}", scalar(name), flow(field)));
            format!("{{{}}}", joined(entries.collect()))
        }
        other => other.to_string(),
    }
}

/// Bare where no YAML reader could take it for anything else, and otherwise quoted, in printable ASCII.
fn scalar(text: &str) -> String {
    const WORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_bare = text.starts_with(|c: char| c.is_ascii_alphabetic() || "$/".contains(c))
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "$/_-.".contains(c))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_bare {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(quoted, "{}", c.escape_default()),
            ' '..='~' => write!(quoted, "{c}"),
            ..='\u{ffff}' => write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => write!(quoted, "\\U{:08x}", u32::from(c)),
        };
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use netconform_syntax::{Scope, parse};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_loads_as_it_was(text in "(?s).{0,12}|[$a{}: #-]{0,8}|null|No|1e3|0x1f|inf") {
            let value = json!({"key": [text]});
            let node = parse("test", &flow(&escaped(&value))).unwrap();
            prop_assert_eq!(Scope::default().expand(&node).unwrap().to_json().unwrap(), value);
        }
    }

    #[test]
    fn captures_and_the_spelling_of_numbers_are_kept() {
        let text = r#"{hex: 0010, path: "/a/${id}/$${b}", price: {$join: [$, "${id}"]}}"#;
        assert_eq!(flow(&of_node(&Scope::default().expand(&parse("test", text).unwrap()).unwrap())), text);
    }
}
