//! A description's fields, checked and ready for reading and writing.

use std::mem::discriminant;
use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::IndexMap;
use netconform_syntax::Span;
use serde_json::Value;

use super::checksum::Algorithm;
use super::number::{Float, Integer, from_json, to_json};
use crate::Side;
use crate::binary::Fields;
use crate::compression::Compression;
use crate::schema::Schema;

/// How deep types and groups nest in one message.
pub(super) const MAX_DEPTH: usize = 32;
/// How many values one message holds, since each takes far more memory than its bytes.
pub(super) const MAX_VALUES: usize = 200_000;
/// In a mapping of flags, the bits that have no name.
pub(super) const OTHER_BITS: &str = "other_bits";
/// The value of a checksum that is not the right one.
pub(super) const WRONG: &str = "wrong";

/// All that one side sends on one endpoint.
pub(super) struct Layout {
    pub frame: Structure,
    /// Those with no opcode come last.
    pub messages: Vec<MessageType>,
    pub types: Arc<[Structure]>,
    pub from: Side,
    /// Whether the frame has a place for messages, even if this side has none.
    pub has_types: bool,
    /// The frame's own slots come before it.
    pub first_message_slot: usize,
    pub is_stream: bool,
    pub max_size: usize,
    /// What the frame's values must fit, if it has no known message.
    pub check: Option<Schema>,
    /// What a fault in the frame breaks.
    pub requirement: String,
}

/// Fields that make one JSON object.
pub(super) struct Structure {
    pub seq: Vec<Field>,
    /// One for each field, of its groups too. A frame has room for those of any message.
    pub slots: usize,
    /// The keys that the object may have.
    pub names: Vec<String>,
}

impl Structure {
    pub fn new(seq: Vec<Field>, slots: usize) -> Self {
        Self { names: [names(&seq), vec!["extra_hex".into(), "cut".into()]].concat(), seq, slots }
    }
}

pub(super) struct MessageType {
    pub name: String,
    pub seq: Vec<Field>,
    pub names: Vec<String>,
    /// What the frame's fields must hold.
    pub opcodes: Vec<Test>,
    /// What its own fields must hold.
    pub marks: Vec<Test>,
    /// A mark on an integer at a fixed offset, which rules the type out without a try.
    pub early_mark: Option<(usize, Integer, Test)>,
    /// What its values and the frame's must fit, if any can be wrong.
    pub check: Option<Schema>,
    pub requirement: String,
}

/// A field, or a place inside it, has one of these values.
#[derive(Clone)]
pub(super) struct Test {
    pub slot: usize,
    pub id: String,
    pub path: Vec<String>,
    /// Empty for any value but zero and `false`.
    pub values: Vec<Value>,
    /// The one value, if that is all that it allows and an integer.
    pub only: Option<i128>,
}

impl Test {
    /// For a plain integer.
    #[inline]
    pub fn allows(&self, number: i128) -> bool {
        match self.only {
            Some(only) => only == number,
            None if self.values.is_empty() => number != 0,
            None => self.values.iter().any(|value| from_json(value) == Some(number)),
        }
    }

    pub fn holds(&self, field: &Value) -> bool {
        let found = self.path.iter().try_fold(field, |value, key| value.get(key));
        match found {
            None | Some(Value::Null) => false,
            Some(found) if self.values.is_empty() => *found != 0 && *found != false,
            Some(found) => self.values.iter().any(|value| crate::pattern::equal(value, found)),
        }
    }
}

pub(super) struct Field {
    /// Empty for a group, and for constants and padding that have none.
    pub id: String,
    pub span: Span,
    pub slot: usize,
    pub kind: Kind,
    pub size: Option<Amount>,
    pub terminator: Option<Vec<u8>>,
    pub repeat: Option<Amount>,
    pub process: Option<Process>,
    /// Its `if`.
    pub condition: Vec<Test>,
    /// Whether it is there only if bytes are left.
    pub is_optional: bool,
    pub computed: Option<Computed>,
    /// Whether a message shows it even when it is right.
    pub is_shown: bool,
    /// Whether another field or a message depends on its value.
    pub is_used: bool,
    pub is_secret: bool,
    /// Whether it has `valid` or `schema`.
    pub is_narrowed: bool,
    /// The values that `valid` allows a length.
    pub bounds: RangeInclusive<i128>,
    /// A field that it must be less than.
    pub below: Option<Measure>,
    /// What is written for a value that is left out.
    pub default: Value,
    /// For one value: what its type allows, and what the description adds.
    pub schema: Fields,
    /// What the description says of a repeated field's list.
    pub list_schema: Fields,
    /// What a hidden or computed field must fit, since its message's schema leaves it out.
    pub check: Option<Box<Schema>>,
    /// What a wrong value breaks, if not the requirement of its message.
    pub requirement: Option<String>,
    /// The fewest bytes of one value, and of the fields after it.
    pub least: usize,
    pub least_after: usize,
}

impl Field {
    pub fn new(id: &str, span: &Span, slot: usize, kind: Kind) -> Self {
        Self {
            id: id.to_owned(),
            span: span.clone(),
            slot,
            size: None,
            terminator: None,
            repeat: None,
            process: None,
            condition: Vec::new(),
            is_optional: false,
            computed: None,
            is_shown: !matches!(kind, Kind::Contents(_) | Kind::Padding | Kind::Group(_) | Kind::Message),
            is_used: false,
            is_secret: false,
            is_narrowed: false,
            bounds: if let Kind::Integer(integer, _) = kind { integer.range() } else { 0..=0 },
            below: None,
            default: Value::Null,
            schema: Fields::new(),
            list_schema: Fields::new(),
            check: None,
            requirement: None,
            least: 0,
            least_after: 0,
            kind,
        }
    }

    /// Equal for fields that accept the same bytes, as far as can be told at a glance.
    pub fn outline(&self) -> impl PartialEq + use<> {
        let amount =
            |amount: &Option<Amount>| amount.as_ref().map(|amount| (discriminant(amount), amount.most()));
        let (detail, contents) = match &self.kind {
            Kind::Integer(integer, _) => (integer.least_bytes(), None),
            Kind::Float(float) => (float.width, None),
            Kind::Structure(index) => (*index, None),
            Kind::Contents(contents) => (0, Some(contents.clone())),
            _ => (0, None),
        };
        (
            discriminant(&self.kind),
            detail,
            contents,
            amount(&self.size),
            amount(&self.repeat),
            self.terminator.clone(),
        )
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        if self.id.is_empty() { "message" } else { &self.id }
    }

    pub fn is_delimited(&self) -> bool {
        self.size.is_some() || self.terminator.is_some()
    }

    /// Whether it has a fixed room, which a shorter text does not fill.
    pub fn is_padded(&self) -> bool {
        matches!(self.size, Some(Amount::Fixed(_))) && self.process.is_none()
    }

    /// Whether its schema refuses some value that can be read.
    pub fn can_be_wrong(&self) -> bool {
        self.is_narrowed
            || !matches!(
                self.kind,
                Kind::Integer(_, Spelling::Number) | Kind::Text(_) | Kind::Bytes | Kind::Json
            )
    }

    /// Whether `ID_hex` can stand for it.
    pub fn has_exact_form(&self) -> bool {
        matches!(self.kind, Kind::Text(_) | Kind::Json) && self.repeat.is_none()
    }

    pub fn is_always_there(&self) -> bool {
        self.condition.is_empty() && !self.is_optional
    }
}

/// The fields of `seq`, and of the groups in it.
pub(super) fn flattened(seq: &[Field]) -> Vec<&Field> {
    let mut all = Vec::new();
    for field in seq {
        all.push(field);
        if let Kind::Group(inner) = &field.kind {
            all.extend(flattened(inner));
        }
    }
    all
}

/// The keys that stand for the fields of `seq`.
pub(super) fn names(seq: &[Field]) -> Vec<String> {
    let named = flattened(seq).into_iter().filter(|field| !field.id.is_empty());
    let keys =
        |field: &Field| [Some(field.id.clone()), field.has_exact_form().then(|| format!("{}_hex", field.id))];
    named.flat_map(keys).flatten().collect()
}

pub(super) enum Kind {
    Integer(Integer, Spelling),
    Float(Float),
    Boolean,
    Text(Encoding),
    Bytes,
    Json,
    Contents(Vec<u8>),
    Padding,
    /// An index into the description's types.
    Structure(usize),
    /// Fields that join the object around them.
    Group(Vec<Field>),
    /// Where a frame has its message's own fields.
    Message,
}

pub(super) enum Spelling {
    Number,
    Enum(Arc<IndexMap<i128, String>>),
    Flags(Vec<Flag>),
}

impl Spelling {
    /// A number that has no name stays a number, for the schema to refuse.
    pub fn spell(&self, number: i128) -> Value {
        match self {
            Self::Number => to_json(number),
            Self::Enum(names) => {
                names.get(&number).map_or_else(|| to_json(number), |name| name.as_str().into())
            }
            Self::Flags(flags) => {
                let (mut bits, mut named) = (number as u64, Fields::with_capacity(flags.len()));
                for flag in flags {
                    let own = bits >> flag.shift & flag.mask;
                    named.insert(
                        flag.name.clone(),
                        if flag.mask == 1 { (own == 1).into() } else { own.into() },
                    );
                    bits &= !(flag.mask << flag.shift);
                }
                named.extend((bits != 0).then(|| (OTHER_BITS.into(), bits.into())));
                named.into()
            }
        }
    }
}

pub(super) struct Flag {
    pub name: String,
    pub shift: u32,
    /// Of the bits once they are shifted down.
    pub mask: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Utf8,
    Ascii,
    Any,
}

/// How many bytes or items there are.
pub(super) enum Amount {
    Fixed(usize),
    /// As many as an earlier field says.
    Field(Measure),
    /// As many as a number just before them says.
    Prefix(Integer),
    Rest,
}

impl Amount {
    pub fn least(&self) -> usize {
        match self {
            Self::Fixed(amount) => *amount,
            Self::Field(measure) => usize::try_from(measure.least).unwrap_or(usize::MAX),
            Self::Prefix(_) | Self::Rest => 0,
        }
    }

    pub fn most(&self) -> usize {
        match self {
            Self::Fixed(amount) => *amount,
            Self::Field(measure) => usize::try_from(measure.most).unwrap_or(usize::MAX),
            Self::Prefix(integer) => usize::try_from(*integer.range().end()).unwrap_or(usize::MAX),
            Self::Rest => usize::MAX,
        }
    }
}

#[derive(Clone)]
pub(super) struct Measure {
    pub slot: usize,
    pub id: String,
    /// What the field holds beyond the amount.
    pub plus: i128,
    pub least: i128,
    pub most: i128,
}

pub(super) struct Process {
    pub compression: Compression,
    pub unpacked_size: Option<Measure>,
    pub condition: Vec<Test>,
}

pub(super) enum Computed {
    /// The size or count of a later field.
    Measure,
    /// The bytes to the end of its `seq`, from its own end or from the start.
    Counts { all: bool, plus: i128 },
    /// Over the fields of its `seq` from the first of these slots to the last.
    Checksum(Algorithm, RangeInclusive<usize>),
    /// The same number as another field of its `seq`.
    Copy { slot: usize, id: String },
}
