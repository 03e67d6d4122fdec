//! Where a message or a step takes a list, a single value stands for a list of one.

use serde_json::Value;

pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
