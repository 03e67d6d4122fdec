//! The plainest value that a JSON Schema allows, for a field that is left out.

use serde_json::{Value, json};

/// So that a schema cannot ask for a huge value.
const MAX_WEIGHT: usize = 1 << 16;

/// It reads only the common keywords, so the result may be invalid.
pub(super) fn of(schema: &Value) -> Value {
    within(schema, MAX_WEIGHT)
}

fn within(schema: &Value, weight: usize) -> Value {
    let first = |keyword: &str| schema.get(keyword).map(|list| list.get(0).unwrap_or(list));
    if let Some(named) = schema.get("const").or(first("examples")).or(schema.get("default")).or(first("enum"))
    {
        return named.clone();
    }
    let least = |keyword: &str| schema[keyword].as_u64().map_or(0, |least| least.min(weight as u64) as usize);
    match first("type").and_then(Value::as_str) {
        Some("integer" | "number") => {
            let beyond = |keyword: &str, sign: f64| {
                schema.get(keyword).filter(|bound| bound.as_f64().unwrap_or(0.0) * sign > 0.0)
            };
            beyond("minimum", 1.0).or(beyond("maximum", -1.0)).cloned().unwrap_or(json!(0))
        }
        Some("boolean") => false.into(),
        Some("string") => "0".repeat(least("minLength")).into(),
        Some("array") => {
            vec![within(&schema["items"], weight / least("minItems").max(1)); least("minItems")].into()
        }
        Some("object") | None if schema.get("type").or(schema.get("required")).is_some() => {
            let names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            names.map(|name| (name, within(&schema["properties"][name], weight))).collect()
        }
        _ => first("anyOf").or(first("oneOf")).map_or(Value::Null, |option| within(option, weight)),
    }
}
