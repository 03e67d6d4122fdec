//! Values as one line of YAML.

use std::fmt::Write;

use serde_json::Value;

/// Text that a scenario takes as it is, and not for a variable.
pub(super) fn literal(text: &str) -> String {
    text.replace("${", "$${")
}

/// A key that a scenario takes as it is, and not for an operator.
pub(super) fn literal_key(name: &str) -> String {
    if name.starts_with('$') { format!("${name}") } else { name.to_owned() }
}

pub(super) fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let fields: Vec<_> =
                fields.iter().map(|(name, field)| format!("{}: {}", scalar(name), flow(field))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        other => other.to_string(),
    }
}

fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic() || "/$".contains(c))
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "/$_-.".contains(c))
        && !["null", "true", "false"].contains(&text.to_ascii_lowercase().as_str());
    if is_word {
        return text.to_owned();
    }
    let mut quoted = String::new();
    for c in Value::from(text).to_string().chars() {
        // JSON lets these stand, and YAML does not.
        let is_unprintable =
            c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        let _ =
            if is_unprintable { write!(quoted, "\\u{:04x}", u32::from(c)) } else { write!(quoted, "{c}") };
    }
    quoted
}
