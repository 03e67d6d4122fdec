//! What bytes mean: codecs, profiles, schema validation and message patterns. No network and no clock.

mod arcus;
pub mod arma3;
mod battleye;
mod binary;
mod codec;
mod compression;
mod described;
mod dialect;
mod essential;
mod field_map;
mod hex_text;
mod http;
mod invariant;
pub mod matchmaking;
mod one_or_many;
mod pattern;
mod personal;
mod plain;
mod protocol;
mod rcon;
mod redact;
mod requirement;
mod rtype;
mod schema;
mod schema_file;
mod settings;
mod snapshot;
mod source_rcon;
mod spelling;
mod template;
mod vectors;
mod watched;
mod wire;

pub use crate::http::escape as escape_segment;
pub use codec::{Codec, EncodeError, Finding, Frame, Message, Origin, Part, Side, Start};
pub use described::Description;
pub use dialect::Dialect;
pub use field_map::FieldMap;
pub use hex_text::parse_hex;
pub use invariant::{Exchange, Invariant};
pub use one_or_many::one_or_many;
pub use pattern::{Mismatch, OPERATORS, Pattern, PatternIndex};
pub use personal::Anonymous;
pub use protocol::{FieldType, Protocol};
pub use redact::Redactor;
pub use requirement::{Level, Requirement};
pub use schema::OwnSchema;
pub use settings::{Overrides, Setting, SettingKind, Settings};
pub use snapshot::{Change, Masks, Snapshot};
pub use spelling::Outgoing;
pub use template::{Captures, Names, Template};
pub use watched::Watched;
pub use wire::Wire;

/// The built-in protocols that a description can extend.
static REFRAMINGS: &[described::Reframing] = &[rtype::REFRAMING];

/// Every built-in protocol, with the maker of its codecs and its invariants.
const BUILT_IN: &[(&str, codec::MakeCodec, invariant::Invariants)] = &[
    ("arcus", arcus::codec, &[]),
    ("rcon", rcon::codec, &[]),
    ("matchmaking", matchmaking::codec, matchmaking::INVARIANTS),
    ("rtype", rtype::codec, &[]),
    ("arma3", arma3::codec, &[]),
    ("source-rcon", source_rcon::codec, &[]),
    ("battleye", battleye::codec, &[]),
    ("http", http::plain_codec, &[]),
    ("tcp", plain::tcp::codec, &[]),
    ("udp", plain::udp::codec, &[]),
];
