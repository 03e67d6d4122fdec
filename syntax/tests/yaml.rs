//! YAML as people write and save it, and variables.

use netconform_syntax::{Scope, parse};
use serde_json::{Value, json};

fn json(text: &str) -> Value {
    parse("f.yaml", text).unwrap().to_json().unwrap()
}

fn expanded(text: &str) -> Result<Value, String> {
    let mut scope = Scope::default();
    scope.give("count", json!(2));
    scope.give("tricky", json!("${count}"));
    let node = parse("f.yaml", text).and_then(|node| scope.expand(&node));
    node.and_then(|node| node.to_json()).map_err(|error| error.to_string())
}

#[test]
fn scalars_follow_the_core_schema() {
    assert_eq!(
        json("[no, on, True, ~, 0x10, -3, 1.5, '7', inf, nan, 1_000, 18446744073709551615]"),
        json!(["no", "on", true, null, 16, -3, 1.5, "7", "inf", "nan", "1_000", u64::MAX])
    );
}

#[test]
fn a_number_keeps_its_spelling() {
    let node = parse("f.yaml", "[00001234, 12e4, 1.10]").unwrap();
    let spellings: Vec<_> = node.list().unwrap().iter().map(|item| item.text().unwrap()).collect();
    assert_eq!(spellings, ["00001234", "12e4", "1.10"]);
}

#[test]
fn a_bom_and_crlf_change_neither_values_nor_positions() {
    let node = parse("f.yaml", "\u{feff}---\r\n\r\né: 1\r\nü: [ä, b]\r\n---\r\n").unwrap();
    assert_eq!(node.to_json().unwrap(), json!({"é": 1, "ü": ["ä", "b"]}));
    let place = node.get("ü").unwrap().list().unwrap()[1].span.location();
    assert_eq!((place.line, place.column, place.width, place.text.as_str()), (4, 8, 1, "ü: [ä, b]"));
}

#[test]
fn aliases_and_merge_keys_work() {
    assert_eq!(json("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}")["b"], json!({"y": 3, "x": 1}));
}

#[test]
fn ambiguous_and_oversized_files_are_refused() {
    let bomb: String = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
    for (text, cause) in [
        ("a: 1\na: 2", "f.yaml:2:1: `a` is given twice"),
        ("a: 1\n---\nb: 2", "one YAML document"),
        ("a: !env HOME", "tags are not supported"),
        ("a: [1", "invalid YAML"),
        ("# nothing", "f.yaml is empty"),
        (&("[".repeat(100) + &"]".repeat(100)), "nest more than 64"),
        (&format!("k0: &k0 x\n{bomb}"), "expands to over 64 MiB"),
    ] {
        let error = parse("f.yaml", text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_variable_keeps_its_type_alone_and_is_not_expanded_twice() {
    assert_eq!(
        expanded("['${count}', 'n=${count}', '${tricky}', '$${count}']"),
        Ok(json!([2, "n=2", "${count}", "${count}"]))
    );
}

#[test]
fn repeat_and_join_build_text_and_lists() {
    assert_eq!(expanded("{$join: [a, {$repeat: b, times: '${count}'}]}"), Ok(json!("abb")));
    assert_eq!(expanded("{$join: [[1], {$repeat: [2, 3], times: 2}]}"), Ok(json!([1, 2, 3, 2, 3])));
    assert!(expanded("{$repeat: x, times: 99999999999}").unwrap_err().contains("over 64 MiB"));
}
