//! Strategies for values, as a file spells them. Each shrinks towards short texts, few items and small numbers.

use proptest::collection::vec;
use proptest::num::i128::BinarySearch;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::{NewTree, Union, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Map, Number, Value, json};

use crate::scenario::yaml;

pub type Values = BoxedStrategy<Value>;

/// Just over what 16 bits count.
const MAX_LENGTH: usize = 70_000;
const MAX_ITEMS: usize = 2_000;
/// Twice this still fits 128 KiB.
const MAX_NESTING: usize = 65_000;
/// A longer run is written with `$repeat`.
const MAX_SPELT_OUT: usize = 16;
const MAX_SCHEMA_DEPTH: usize = 8;

const ODD_TEXTS: [&str; 26] = [
    "x",
    "",
    " ",
    "0",
    "-1",
    "1.5",
    "1e999",
    "NaN",
    "99999999999999999999",
    "null",
    "true",
    "[]",
    "{}",
    "{",
    "\"",
    "\\",
    "%",
    "%s%n",
    "%00",
    "..",
    "a b c",
    "\0",
    "\r\n",
    "\u{feff}",
    "\u{202e}é東🎮",
    "\u{10ffff}",
];
/// What ends a word.
const JOINTS: [char; 6] = [' ', '/', ',', ':', '\r', '\n'];
const UNITS: [&str; 7] = ["a", "9", " ", "a ", "é", "🎮", "/"];
/// Bytes that are no UTF-8: a lone continuation, an overlong form, a surrogate and a cut character.
const ODD_BYTES: [&str; 6] = ["ff", "80", "c080", "eda080", "f09f8e", "00"];

fn one_of(values: impl IntoIterator<Item = impl Into<Value>>) -> Values {
    select(values.into_iter().map(Into::into).collect::<Vec<_>>()).boxed()
}

/// Draws a number as its inner strategy does, and shrinks it through every number nearer to 0.
#[derive(Clone, Debug)]
struct Halving<S>(S);

impl<S: Strategy<Value = i128>> Strategy for Halving<S> {
    type Tree = BinarySearch;
    type Value = i128;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(BinarySearch::new(self.0.new_tree(runner)?.current()))
    }
}

fn length(max: usize) -> impl Strategy<Value = usize> + Clone {
    let near_a_power =
        (5..=16u32, 0..3usize).prop_map(move |(power, past)| ((1 << power) + past - 1).min(max));
    let drawn = prop_oneof![3 => 0..=max.min(40), 2 => near_a_power, 1 => 0..=max];
    Halving(drawn.prop_map(|length| length as i128)).prop_map(|length| length as usize)
}

fn repeated(unit: &str, times: usize) -> Value {
    if times <= MAX_SPELT_OUT { unit.repeat(times).into() } else { json!({"$repeat": unit, "times": times}) }
}

/// Texts, one after the other.
pub fn joined(pieces: impl IntoIterator<Item = Value>) -> Value {
    let pieces: Vec<_> = pieces.into_iter().filter(|piece| *piece != "").collect();
    let whole = pieces.iter().map(|piece| piece.as_str().filter(|text| !text.ends_with('$')));
    whole.collect::<Option<String>>().map_or_else(|| json!({"$join": pieces}), Value::from)
}

fn edges() -> impl Iterator<Item = i128> {
    let powers = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64].into_iter().map(|bits| 1i128 << bits);
    [0, 1, -1].into_iter().chain(powers.flat_map(|power| [power - 1, power, -power, -power - 1]))
}

/// Small ones, those at the edge of some width, and those beside `usual`.
pub fn integer(usual: &Value) -> Values {
    let usual = i128::from(usual.as_i64().unwrap_or(0));
    let beside = [1, -1, 2, -2, 4, -4, usual].map(|step| usual + step);
    let drawn = prop_oneof![0..=255i128, select(beside.to_vec()), select(edges().collect::<Vec<_>>())];
    // Past 64 bits, a number is written as a float.
    Halving(drawn)
        .prop_map(|number| Number::from_i128(number).map_or(json!(number as f64), Value::from))
        .boxed()
}

/// Any text, or `usual` with a word changed, its end cut off or more after it.
pub fn text(usual: Option<&str>) -> Values {
    let fresh = prop_oneof![
        3 => one_of(ODD_TEXTS),
        1 => one_of(edges().map(|edge| edge.to_string())),
        1 => "[ -~]{0,12}".prop_map(|text| yaml::literal(&text).into()),
        2 => (select(&UNITS[..]), length(MAX_LENGTH)).prop_map(|(unit, times)| repeated(unit, times)),
    ]
    .boxed();
    let Some(usual) = usual.filter(|usual| !usual.is_empty()).map(str::to_owned) else { return fresh };
    let words: Vec<_> = usual.split_inclusive(JOINTS).map(str::to_owned).collect();
    let reworded = (0..words.len(), fresh.clone()).prop_map(move |(at, word)| {
        let joint = &words[at][words[at].trim_end_matches(JOINTS).len()..];
        joined([words[..at].concat().into(), word, (joint.to_owned() + &words[at + 1..].concat()).into()])
    });
    let whole = usual.clone();
    let longer = fresh.clone().prop_map(move |more| joined([whole.as_str().into(), more]));
    let shorter = (0..usual.len()).prop_map(move |end| usual[..usual.floor_char_boundary(end)].into());
    prop_oneof![2 => fresh, 2 => reworded, 1 => longer, 1 => shorter].boxed()
}

/// JSON text that opens many lists or objects, and may close them.
pub fn nesting() -> Values {
    let shapes = select(&[("[", "", "]"), ("{\"a\":", "0", "}"), ("[", "", "")][..]);
    (shapes, prop_oneof![1..200usize, 1..=MAX_NESTING, Just(MAX_NESTING)])
        .prop_map(|((open, core, close), depth)| {
            let depth = depth.min(2 * MAX_NESTING / (open.len() + close.len()));
            joined([
                repeated(open, depth),
                core.into(),
                if close.is_empty() { "".into() } else { repeated(close, depth) },
            ])
        })
        .boxed()
}

pub fn hex() -> Values {
    prop_oneof![
        2 => vec(any::<u8>(), 0..8).prop_map(|bytes| hex::encode(bytes).into()),
        2 => one_of(ODD_BYTES),
        1 => one_of(ODD_BYTES.map(|odd| format!("7b2261223a22{odd}227d"))),
        1 => (select(&ODD_BYTES[..]), length(MAX_LENGTH / 3)).prop_map(|(unit, times)| repeated(unit, times)),
    ]
    .boxed()
}

/// `bytes` with a few of them changed, cut off or added.
pub fn spoilt(bytes: Vec<u8>) -> Values {
    let byte = prop_oneof![select(&[0u8, 0xff, 0x7f, 0x80][..]), any::<u8>()];
    let changes = vec((any::<Index>().no_shrink(), byte), 0..4);
    let end = proptest::option::weighted(0.3, any::<Index>());
    (changes, end, proptest::option::weighted(0.3, vec(any::<u8>(), 1..32)))
        .prop_map(move |(changes, end, more)| {
            let mut bytes = bytes.clone();
            if !bytes.is_empty() {
                changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
                bytes.truncate(end.map_or(usize::MAX, |end| end.index(bytes.len())));
            }
            json!({"hex": hex::encode([bytes, more.unwrap_or_default()].concat())})
        })
        .boxed()
}

/// A value of any JSON type.
pub fn any_type() -> Values {
    let others = json!([null, true, false, 0.5, -1e308, [], {}, [null], [[[]]], [1, "a", {}], {"": null}]);
    prop_oneof![integer(&Value::Null), text(None), one_of(others.as_array().cloned().unwrap_or_default())]
        .boxed()
}

/// A list or mapping with more in it than `usual` has.
pub fn larger(usual: &Value) -> Option<Values> {
    match usual.clone() {
        Value::Array(items) => {
            let item = items
                .first()
                .cloned()
                .map_or_else(|| one_of([json!(0), json!("a")]), |item| Just(item).boxed());
            Some((item, length(MAX_ITEMS)).prop_map(|(item, times)| list_of(item, times)).boxed())
        }
        Value::Object(fields) if !yaml::is_operator(usual) => Some(
            (select(&["x", "", "a b", "__proto__", "é"][..]), text(None))
                .prop_map(move |(key, value)| {
                    fields.clone().into_iter().chain([(key.to_owned(), value)]).collect()
                })
                .boxed(),
        ),
        _ => None,
    }
}

fn list_of(item: Value, times: usize) -> Value {
    // A long list of long texts would be over any limit, and slow to make.
    let times = if item.to_string().contains("$repeat") { times.min(2) } else { times };
    if times <= 2 { vec![item; times].into() } else { json!({"$repeat": [item], "times": times}) }
}

/// Values that fit `schema`, most of them at its limits.
pub fn valid(schema: &Value) -> Values {
    valid_at(schema, 0)
}

fn valid_at(schema: &Value, depth: usize) -> Values {
    let listed = |key| schema.get(key).and_then(Value::as_array).filter(|items| !items.is_empty());
    if let Some(options) = schema.get("const").map(|only| vec![only.clone()]).or(listed("enum").cloned()) {
        return one_of(options.iter().map(yaml::escaped));
    }
    if let Some(options) = listed("oneOf").or(listed("anyOf")).filter(|_| schema.get("type").is_none()) {
        return Union::new(options.iter().map(|option| valid_at(option, depth + 1))).boxed();
    }
    let names = listed("type").map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    Union::new(names.iter().map(|name| match name.as_str().filter(|_| depth < MAX_SCHEMA_DEPTH) {
        Some("null") => one_of([Value::Null]),
        Some("boolean") => one_of([false, true]),
        Some("integer" | "number") => valid_number(schema),
        Some("string") => valid_text(schema),
        Some("array") => {
            let times = valid_length(schema, ["minItems", "maxItems"], MAX_ITEMS);
            (valid_at(&schema["items"], depth + 1), times)
                .prop_map(|(item, times)| list_of(item, times))
                .boxed()
        }
        Some("object") => valid_object(schema, depth),
        _ => any_type(),
    }))
    .boxed()
}

fn valid_number(schema: &Value) -> Values {
    let bound = |key| schema.get(key).and_then(Value::as_number).and_then(Number::as_i128);
    let (least, most) = (bound("minimum"), bound("maximum"));
    let fits =
        |edge: &i128| least.is_none_or(|least| least <= *edge) && most.is_none_or(|most| *edge <= most);
    one_of(edges().filter(fits).chain(least).chain(most).filter_map(Number::from_i128))
}

fn valid_length(schema: &Value, keys: [&str; 2], limit: usize) -> BoxedStrategy<usize> {
    let [least, most] = keys.map(|key| schema[key].as_u64().map(|bound| (bound as usize).min(limit)));
    let (least, most) = (least.unwrap_or(0), most.unwrap_or(limit));
    prop_oneof![Just(least), length(most).prop_map(move |length| length.max(least)), Just(most)].boxed()
}

fn valid_text(schema: &Value) -> Values {
    let pattern =
        schema["pattern"].as_str().map(|pattern| pattern.trim_start_matches('^').trim_end_matches('$'));
    match pattern.and_then(|pattern| proptest::string::string_regex(pattern).ok()) {
        Some(texts) => texts.prop_map(|text| yaml::literal(&text).into()).boxed(),
        None => (select(&["a", "é", "🎮"][..]), valid_length(schema, ["minLength", "maxLength"], MAX_LENGTH))
            .prop_map(|(unit, times)| repeated(unit, times))
            .boxed(),
    }
}

fn valid_object(schema: &Value, depth: usize) -> Values {
    let field = |(name, inner): (&String, &Value)| {
        let is_required =
            schema["required"].as_array().is_some_and(|names| names.iter().any(|each| each == name));
        let (name, values) = (name.clone(), valid_at(inner, depth + 1));
        (any::<bool>(), values)
            .prop_map(move |(is_given, value)| (is_required || is_given).then(|| (name.clone(), value)))
    };
    let allowed =
        schema["properties"].as_object().into_iter().flatten().filter(|(_, inner)| **inner != false);
    let fields: Vec<_> = allowed.map(field).collect();
    fields.prop_map(|fields| fields.into_iter().flatten().collect::<Map<_, _>>().into()).boxed()
}

#[cfg(test)]
mod tests {
    use netconform_protocols::OwnSchema;
    use netconform_syntax::{Scope, parse};

    use super::*;

    #[test]
    fn valid_values_fit_their_schema_and_reach_its_limits() {
        let schema = json!({"type": "object", "required": ["port", "name"], "properties": {
            "port": {"type": "integer", "minimum": 3, "maximum": 999},
            "name": {"type": "string", "minLength": 2, "maxLength": 50},
            "code": {"type": ["string", "null"], "pattern": "^[a-f]{3}$"},
            "sides": {"type": "array", "maxItems": 5, "items": {"enum": ["A", "${B}"]}},
            "extra": false,
        }});
        let (validator, mut runner) = (OwnSchema::new(&schema).unwrap(), TestRunner::deterministic());
        let load = |value: Value| Scope::default().expand(&parse("test", &yaml::flow(&value))?)?.to_json();
        let values: Vec<_> = (0..200)
            .map(|_| load(valid(&schema).new_tree(&mut runner).unwrap().current()).unwrap())
            .collect();
        assert_eq!(values.iter().find_map(|value| validator.first_fault(value, true)), None);
        assert!([3, 999].iter().all(|port| values.iter().any(|value| value["port"] == *port)));
        assert!(values.iter().any(|value| value["name"] == "a".repeat(50)));
    }
}
