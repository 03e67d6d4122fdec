//! From a message to bytes, by a layout. What is given is written, even a wrong length or checksum.

use std::borrow::Cow;
use std::fmt::Display;

use netconform_syntax::did_you_mean;
use serde_json::Value;

use super::cursor::find;
use super::layout::{
    Amount, Computed, Field, Flag, Kind, Layout, MAX_DEPTH, MAX_VALUES, Measure, MessageType, OTHER_BITS,
    Spelling, Test, WRONG, flattened,
};
use super::number::{Integer, from_json, to_json};
use crate::EncodeError;
use crate::binary::{Fields, Given};
use crate::hex_text::hex_field;
use crate::pattern::brief;

/// Far over any `max_size`, so that a message can be too long on purpose.
const MAX_WRITTEN_BYTES: usize = 64 << 20;

type Result<T> = std::result::Result<T, EncodeError>;

impl Layout {
    pub fn message(&self, name: &str) -> Option<&MessageType> {
        self.messages.iter().find(|message| message.name == name)
    }

    /// The keys that a message of this type, or of none, may have.
    pub fn names<'l>(&'l self, message: Option<&'l MessageType>) -> impl Iterator<Item = &'l str> + Clone {
        let own = message.into_iter().flat_map(|message| &message.names);
        self.frame.names.iter().chain(own).map(String::as_str)
    }

    /// Without a `message` type, the frame holds only what `extra_hex` gives.
    pub fn write(&self, message: Option<&MessageType>, given: &Fields) -> Result<Vec<u8>> {
        refuse_unknown(given, self.names(message), message.map_or("the frame", |message| &message.name))?;
        let mut writing =
            Writing { layout: self, message, values: MAX_VALUES, bytes: MAX_WRITTEN_BYTES, depth: 0 };
        let presets = message.into_iter().flat_map(|message| message.opcodes.iter().chain(&message.marks));
        let mut object = Object::new(given, self.frame.slots, presets.collect());
        let mut bytes = writing.seq(&self.frame.seq, &mut object)?;
        if !self.has_types {
            Given::from(given).spoil(&mut bytes)?;
        }
        Ok(bytes)
    }
}

fn refuse_unknown<'n>(
    given: &Fields,
    names: impl Iterator<Item = &'n str> + Clone,
    whose: &str,
) -> Result<()> {
    let Some(unknown) = given.keys().find(|key| names.clone().all(|name| name != *key)) else {
        return Ok(());
    };
    let help = did_you_mean(unknown, names.filter(|name| !name.ends_with("_hex") && *name != "cut"));
    let help = help.map(|help| format!("; {help}")).unwrap_or_default();
    Err(EncodeError::new(unknown, format!("is not a field of {whose}{help}")))
}

struct Object<'v> {
    given: &'v Fields,
    /// What the message's type says of fields that are left out.
    presets: Vec<&'v Test>,
    /// For each slot, the value that was written or the length that was measured.
    slots: Vec<Value>,
    /// The slots of the fields that are not sent.
    absent: Vec<usize>,
}

impl<'v> Object<'v> {
    fn new(given: &'v Fields, slots: usize, presets: Vec<&'v Test>) -> Self {
        Self { given, presets, slots: vec![Value::Null; slots], absent: Vec::new() }
    }

    fn given(&self, field: &Field) -> Option<&'v Value> {
        match (&field.kind, &field.repeat) {
            // Here `null` is a value.
            (Kind::Json, None) => self.given.get(&field.id),
            _ => Given::from(self.given).get(&field.id),
        }
    }

    fn meets(&self, tests: &[Test]) -> bool {
        tests.iter().all(|test| test.holds(&self.slots[test.slot]))
    }

    fn value<'f>(&self, field: &'f Field) -> Cow<'f, Value>
    where
        'v: 'f,
    {
        let mut value = Cow::Borrowed(self.given(field).unwrap_or(&field.default));
        for preset in self.presets.iter().filter(|preset| preset.slot == field.slot) {
            let find = |value: &'v Value| preset.path.iter().try_fold(value, |value, key| value.get(key));
            if self.given(field).and_then(find).is_none() {
                set(value.to_mut(), &preset.path, &preset.values[0]);
            }
        }
        value
    }

    fn measure(&mut self, measure: &Measure, field: &Field, amount: usize) -> Result<()> {
        if amount > 0 && self.absent.contains(&measure.slot) {
            return Err(EncodeError::new(field.name(), format!("needs `{}`, which is not sent", measure.id)));
        }
        let (slot, stated) = (&mut self.slots[measure.slot], amount as i128 + measure.plus);
        match from_json(slot) {
            Some(earlier) if earlier != stated && !self.given.contains_key(&measure.id) => {
                Err(EncodeError::new(
                    &field.id,
                    format!("needs `{}` to be {stated}, and an earlier field needs {earlier}", measure.id),
                ))
            }
            _ => {
                *slot = to_json(stated);
                Ok(())
            }
        }
    }
}

fn set(value: &mut Value, path: &[String], inner: &Value) {
    match (path.split_first(), value) {
        (None, value) => *value = inner.clone(),
        (Some((key, rest)), value @ (Value::Object(_) | Value::Null)) => set(&mut value[key], rest, inner),
        _ => {}
    }
}

struct Writing<'l> {
    layout: &'l Layout,
    message: Option<&'l MessageType>,
    /// What may still be written.
    values: usize,
    bytes: usize,
    depth: usize,
}

impl Writing<'_> {
    fn seq(&mut self, seq: &[Field], object: &mut Object<'_>) -> Result<Vec<u8>> {
        if self.depth > MAX_DEPTH {
            return Err(EncodeError::new("message", format!("nests more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let mut pieces = seq.iter().map(|field| self.field(field, object)).collect::<Result<Vec<_>>>()?;
        self.depth -= 1;
        let mut optional =
            seq.iter().zip(&pieces).filter(|(field, _)| field.is_optional && object.meets(&field.condition));
        if let Some((absent, _)) = optional.find(|(_, piece)| piece.is_empty())
            && let Some((later, _)) = optional.find(|(_, piece)| !piece.is_empty())
        {
            return Err(EncodeError::new(later.name(), format!("needs `{}` before it", absent.name())));
        }
        // Measures first, since a varint's own size is counted, and checksums last, since they cover the others.
        for round in 0..3 {
            for (index, field) in seq.iter().enumerate() {
                let (Some(computed), Kind::Integer(integer, _)) = (&field.computed, &field.kind) else {
                    continue;
                };
                let number = match (round, computed) {
                    _ if pieces[index].is_empty() => continue,
                    (0, Computed::Measure) => {
                        from_json(&object.slots[field.slot]).or(from_json(&field.default))
                    }
                    (0, Computed::Copy { slot, .. }) => from_json(&object.slots[*slot]),
                    (1, Computed::Counts { all, plus }) => Some(count(&pieces, index, *all, *plus, *integer)),
                    (2, Computed::Checksum(algorithm, slots)) => {
                        let covered =
                            seq.iter().zip(&pieces).filter(|(other, _)| slots.contains(&other.slot));
                        let covered: Vec<_> = covered.flat_map(|(_, piece)| piece).copied().collect();
                        let spoiled = u64::from(object.given(field).is_some_and(|given| given == WRONG));
                        Some(integer.value_of(((algorithm.compute)(&covered) ^ spoiled) & integer.mask()))
                    }
                    _ => continue,
                };
                pieces[index] = match object.given(field).filter(|given| round < 2 || *given != WRONG) {
                    Some(given) => integer.write(whole_number(&field.id, given, *integer)?),
                    None => length(&field.id, number.unwrap_or(0), *integer)?,
                };
            }
        }
        Ok(pieces.concat())
    }

    fn field(&mut self, field: &Field, object: &mut Object<'_>) -> Result<Vec<u8>> {
        let is_given = |field: &&Field| {
            object.given(field).is_some() || object.given.contains_key(&format!("{}_hex", field.id))
        };
        if !field.is_always_there() {
            match (
                flattened(std::slice::from_ref(field)).into_iter().find(is_given),
                object.meets(&field.condition),
            ) {
                (Some(given), false) => {
                    let on: Vec<_> = field.condition.iter().map(|test| format!("`{}`", test.id)).collect();
                    let problem = format!("is not sent, by its `if` on {}", on.join(" and "));
                    return Err(EncodeError::new(&given.id, problem));
                }
                (None, holds) if !holds || field.is_optional => {
                    object.absent.push(field.slot);
                    return Ok(Vec::new());
                }
                _ => {}
            }
        }
        if let (Some(_), Kind::Integer(integer, _)) = (&field.computed, &field.kind) {
            return Ok(integer.write(0));
        }
        let value = object.value(field);
        let Some(count) = &field.repeat else { return self.item(field, &value, object) };
        let items: Vec<_> = match object.given(field) {
            Some(given) => {
                given.as_array().ok_or_else(|| unfit(&field.id, "a list", given))?.iter().collect()
            }
            None => vec![&field.default; count.least().min(MAX_VALUES)],
        };
        let mut bytes = announce(count, field, items.len(), "items", object)?;
        for (index, item) in items.iter().enumerate() {
            bytes.extend(self.item(field, item, object).map_err(|error| {
                let inner = error.field.strip_prefix(&field.id).unwrap_or_default();
                EncodeError::new(format!("{}[{index}]{inner}", field.id), error.problem.clone())
            })?);
        }
        Ok(bytes)
    }

    fn item(&mut self, field: &Field, value: &Value, object: &mut Object<'_>) -> Result<Vec<u8>> {
        let too_much = || EncodeError::new("message", format!("has over {MAX_VALUES} values or 64 MiB"));
        self.values = self.values.checked_sub(1).ok_or_else(too_much)?;
        let exact = field.has_exact_form().then(|| format!("{}_hex", field.id));
        let exact =
            exact.and_then(|name| object.given.get(&name).map(|hex| hex_field(&name, hex))).transpose()?;
        let is_exact = exact.is_some();
        let mut bytes = exact.map_or_else(|| self.content(field, value, object), Ok)?;
        if field.is_used {
            object.slots[field.slot] = as_read(field, value);
        }
        if let Some(terminator) = &field.terminator {
            // Only exact bytes may crowd out the terminator, to be wrong on purpose.
            let fills_room = is_exact
                && field.is_padded()
                && matches!(field.size, Some(Amount::Fixed(size)) if size == bytes.len());
            let end = bytes.len();
            bytes.extend(terminator);
            if !is_exact && find(&bytes, terminator) != Some(end) {
                return Err(EncodeError::new(
                    field.name(),
                    format!("cannot hold its terminator, {}", hex::encode(terminator)),
                ));
            }
            bytes.truncate(if fills_room { end } else { usize::MAX });
        }
        if let Some(process) = field.process.as_ref().filter(|process| object.meets(&process.condition)) {
            process.unpacked_size.iter().try_for_each(|size| object.measure(size, field, bytes.len()))?;
            bytes = process.compression.compress(&bytes);
        }
        if let Some(Amount::Fixed(size)) = &field.size
            && field.is_padded()
            && (value.is_null() || matches!(field.kind, Kind::Text(_)))
        {
            bytes.resize(bytes.len().max(*size), 0);
        }
        if !matches!(field.kind, Kind::Structure(_) | Kind::Group(_) | Kind::Message) {
            self.bytes = self.bytes.checked_sub(bytes.len()).ok_or_else(too_much)?;
        }
        match field
            .size
            .as_ref()
            .map(|size| announce(size, field, bytes.len(), "bytes", object))
            .transpose()?
        {
            Some(prefix) if !prefix.is_empty() => Ok([prefix, bytes].concat()),
            _ => Ok(bytes),
        }
    }

    fn content(&mut self, field: &Field, value: &Value, object: &mut Object<'_>) -> Result<Vec<u8>> {
        let name = field.id.as_str();
        Ok(match (&field.kind, value) {
            (Kind::Integer(integer, spelling), _) => {
                integer.write(spelled(field, *integer, spelling, value)?)
            }
            (Kind::Float(float), _) => {
                let wanted = format!("a number that fits {} bits, `NaN` or `inf`", 8 * float.width);
                float.write(value).ok_or_else(|| unfit(name, wanted, value))?
            }
            (Kind::Boolean, _) => {
                let byte = value.as_bool().map(u8::from).or_else(|| value.as_u64()?.try_into().ok());
                vec![byte.ok_or_else(|| unfit(name, "`true` or `false`", value))?]
            }
            (Kind::Text(_), Value::String(text)) => text.as_bytes().to_vec(),
            (Kind::Text(_), _) => return Err(unfit(name, "text", value)),
            (Kind::Json, _) => value.to_string().into_bytes(),
            (Kind::Contents(contents), Value::Null) => contents.clone(),
            (Kind::Padding | Kind::Bytes, Value::Null) => Vec::new(),
            (Kind::Bytes | Kind::Contents(_) | Kind::Padding, _) => hex_field(name, value)?,
            (Kind::Group(seq), _) => self.seq(seq, object)?,
            (Kind::Message, _) => {
                let mut bytes = self.seq(self.message.map_or(&[], |message| &message.seq), object)?;
                Given::from(object.given).spoil(&mut bytes).map(|()| bytes)?
            }
            (Kind::Structure(index), Value::Object(given)) => {
                let structure = &self.layout.types[*index];
                let inner =
                    |error: EncodeError| EncodeError::new(format!("{name}.{}", error.field), error.problem);
                refuse_unknown(given, structure.names.iter().map(String::as_str), name).map_err(inner)?;
                let mut object = Object::new(given, structure.slots, Vec::new());
                let mut bytes = self.seq(&structure.seq, &mut object).map_err(inner)?;
                Given::from(given).spoil(&mut bytes).map(|()| bytes).map_err(inner)?
            }
            (Kind::Structure(_), _) => return Err(unfit(name, "a mapping", value)),
        })
    }
}

/// The value as a reader will spell it, which is what an `if` tests.
fn as_read(field: &Field, value: &Value) -> Value {
    match &field.kind {
        Kind::Integer(integer, spelling) => {
            spelled(field, *integer, spelling, value).map_or(Value::Null, |number| spelling.spell(number))
        }
        Kind::Boolean if *value == 0 || *value == 1 => (*value == 1).into(),
        _ => value.clone(),
    }
}

/// What the length field at `index` must say.
fn count(pieces: &[Vec<u8>], index: usize, all: bool, plus: i128, integer: Integer) -> i128 {
    let bytes = |pieces: &[Vec<u8>]| pieces.iter().map(|piece| piece.len() as i128).sum::<i128>();
    let after = bytes(&pieces[index + 1..]) + plus;
    if !all {
        return after;
    }
    // A varint that counts itself may grow by that.
    let others = after + bytes(&pieces[..index]);
    (0..3).fold(others, |total, _| others + integer.write(total).len() as i128)
}

/// The prefix for `count` bytes or items, if they have one.
fn announce(
    amount: &Amount,
    field: &Field,
    count: usize,
    unit: &str,
    object: &mut Object<'_>,
) -> Result<Vec<u8>> {
    let name = field.name();
    match amount {
        Amount::Fixed(fixed) if *fixed != count => {
            Err(EncodeError::new(name, format!("has {count} {unit}, and its place holds {fixed}")))
        }
        Amount::Prefix(integer) => length(name, count as i128, *integer),
        Amount::Field(measure) => object.measure(measure, field, count).map(|()| Vec::new()),
        Amount::Fixed(_) | Amount::Rest => Ok(Vec::new()),
    }
}

/// Refuses a length that would wrap.
fn length(name: &str, length: i128, integer: Integer) -> Result<Vec<u8>> {
    match integer.range() {
        range if range.contains(&length) => Ok(integer.write(length)),
        range => Err(EncodeError::new(
            name,
            format!("needs a length of {length}, and the wire holds {} to {}", range.start(), range.end()),
        )),
    }
}

fn unfit(name: &str, wanted: impl Display, value: &Value) -> EncodeError {
    EncodeError::new(name, format!("must be {wanted}, not {}", brief(value)))
}

fn whole_number(name: &str, value: &Value, integer: Integer) -> Result<i128> {
    let range = integer.range();
    let number = from_json(value).filter(|number| range.contains(number));
    number.ok_or_else(|| {
        unfit(name, format_args!("a whole number from {} to {}", range.start(), range.end()), value)
    })
}

fn spelled(field: &Field, integer: Integer, spelling: &Spelling, value: &Value) -> Result<i128> {
    match (spelling, value) {
        (Spelling::Enum(names), Value::String(name)) => {
            names.iter().find(|(_, known)| *known == name).map(|(number, _)| *number).ok_or_else(|| {
                let help = did_you_mean(name, names.values()).unwrap_or_default();
                EncodeError::new(&field.id, format!("cannot be {}; {help}", brief(value)))
            })
        }
        (Spelling::Flags(flags), Value::Object(given)) => {
            let inner =
                |error: EncodeError| EncodeError::new(format!("{}.{}", field.id, error.field), error.problem);
            flag_bits(&field.id, flags, given, integer).map(i128::from).map_err(inner)
        }
        _ => whole_number(&field.id, value, integer),
    }
}

fn flag_bits(name: &str, flags: &[Flag], given: &Fields, integer: Integer) -> Result<u64> {
    refuse_unknown(given, flags.iter().map(|flag| flag.name.as_str()).chain([OTHER_BITS]), name)?;
    let given = Given::from(given);
    flags.iter().try_fold(given.at_most(OTHER_BITS, integer.mask())?.unwrap_or(0), |bits, flag| {
        let own = if flag.mask == 1 {
            given.flag(&flag.name)?.map(u64::from)
        } else {
            given.at_most(&flag.name, flag.mask)?
        };
        Ok(bits | own.unwrap_or(0) << flag.shift)
    })
}
