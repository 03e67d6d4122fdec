//! What each operator matches, and what a mismatch says.

use netconform_protocols::{Captures, Names, Pattern};
use netconform_syntax::parse;
use serde_json::{Value, json};

fn compile(text: &str) -> Result<Pattern, String> {
    let mut names = Names::default();
    let node = parse("p.yaml", text).and_then(|node| names.scope.expand(&node));
    node.and_then(|node| Pattern::compile(&node, &mut names)).map_err(|error| error.to_string())
}

#[test]
fn each_operator_matches_and_refuses() {
    let table: &[(&str, Value, &[Value])] = &[
        ("{a: 1}", json!({"a": 1.0, "b": 2}), &[json!({"a": "1"}), json!({"b": 1}), json!([1])]),
        ("{}", json!({"a": 1}), &[json!(null), json!([])]),
        ("{a: null}", json!({"a": null}), &[json!({}), json!({"a": 0})]),
        (
            "[1, {a: 2}]",
            json!([1, {"a": 2, "b": 3}]),
            &[json!([1]), json!([{"a": 2}, 1]), json!([1, {"a": 2}, 3])],
        ),
        ("[9007199254740993]", json!([9007199254740993u64]), &[json!([9007199254740992u64])]),
        ("{$regex: '^a.c'}", json!("abcd"), &[json!("xabc"), json!(5)]),
        ("{$gt: 1, $lte: 3}", json!(3), &[json!(1), json!(3.5), json!("2")]),
        ("{$gte: 1, $lt: 3}", json!(1), &[json!(3), json!(0.5), json!(null)]),
        ("{$type: integer}", json!(-1), &[json!(1.5), json!("1")]),
        ("{$type: null}", json!(null), &[json!(false)]),
        ("{a: {$absent: true}}", json!({}), &[json!({"a": null}), json!(5)]),
        ("{a: {$absent: false}}", json!({"a": null}), &[json!({})]),
        ("{$len: {$gt: 1}}", json!("éé"), &[json!("é"), json!([1]), json!(22)]),
        ("{$contains: {k: 1}}", json!([0, {"k": 1, "v": 2}]), &[json!([]), json!({"k": 1})]),
        ("{$contains: bc}", json!("abcd"), &[json!("b"), json!(["abc"])]),
        ("{$contains: 1.10}", json!("v1.10"), &[json!("v1.1")]),
        ("{$contains: {$regex: b.d}}", json!("abcde"), &[json!("abd")]),
        ("{$each: {$gt: 0}}", json!([1, 2]), &[json!([1, 0]), json!({})]),
        ("{a: {$one_of: [1, {$absent: true}]}}", json!({}), &[json!({"a": 2})]),
        ("{a: {$not: 1}}", json!({"a": 2}), &[json!({"a": 1}), json!({})]),
        ("{$exactly: {a: [1]}}", json!({"a": [1]}), &[json!({"a": [1], "b": 2}), json!({})]),
        (
            "{a: {$capture: x}, b: '${x}'}",
            json!({"a": [1], "b": [1]}),
            &[json!({"a": 1, "b": "1"}), json!({"b": null})],
        ),
        ("{$$ref: 1}", json!({"$ref": 1}), &[json!({"$$ref": 1})]),
    ];
    for (text, matching, others) in table {
        let pattern = compile(text).unwrap();
        assert!(pattern.matches(matching, &mut Captures::new()), "{text} refuses {matching}");
        for other in *others {
            assert!(!pattern.matches(other, &mut Captures::new()), "{text} matches {other}");
            assert!(pattern.mismatch(other, &Captures::new()).is_some());
        }
    }
}

#[test]
fn only_a_match_captures() {
    let pattern = compile("{list: {$contains: {id: {$capture: id}, ok: true}}, done: true}").unwrap();
    let list = json!([{"id": 1, "ok": false}, {"id": 2, "ok": true}]);
    let mut captures = Captures::new();
    assert!(!pattern.matches(&json!({"list": list, "done": false}), &mut captures) && captures.is_empty());
    assert!(pattern.matches(&json!({"list": list, "done": true}), &mut captures));
    assert_eq!(captures["id"], 2);
}

#[test]
fn a_mismatch_names_the_field_and_its_place_in_the_file() {
    let mismatch = compile("{a: [1, {b: {$gt: 5}}]}")
        .unwrap()
        .mismatch(&json!({"a": [1, {"b": 2}]}), &Captures::new())
        .unwrap();
    assert_eq!((&*mismatch.path, &*mismatch.expected, &*mismatch.actual), ("a[1].b", "a number over 5", "2"));
    assert_eq!(mismatch.span.location().column, 13);
}

#[test]
fn mistakes_are_load_errors() {
    for (text, cause) in [
        ("{$regx: a}", "did you mean `$regex`?"),
        ("{$regex: '('}", "invalid regex: unclosed group"),
        ("{$gt: many}", "expected a number, found text"),
        ("{$type: int}", "unknown type `int`"),
        ("{$one_of: []}", "this list is empty"),
        ("{a: {$one_of: [{$capture: x}, 1]}, b: '${x}'}", "unknown variable `x`"),
        ("{a: {$not: {$capture: x}}, b: '${x}'}", "unknown variable `x`"),
    ] {
        let error = compile(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
