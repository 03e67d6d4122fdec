//! What bytes mean: codecs, profiles, schema validation and message patterns. No I/O and no clock.

mod arcus;
mod codec;
mod dialect;
mod hex_text;
mod pattern;
mod protocol;
mod redact;
mod requirement;
mod schema;
mod settings;
mod spelling;
mod tcp;
mod template;
mod wire;

pub use codec::{Codec, EncodeError, Finding, Frame, Message, Side, Start};
pub use dialect::Dialect;
pub use hex_text::parse_hex;
pub use pattern::{Mismatch, OPERATORS, Pattern};
pub use protocol::Protocol;
pub use redact::Redactor;
pub use requirement::{Level, Requirement};
pub use settings::{Overrides, Setting, SettingKind, Settings};
pub use spelling::Outgoing;
pub use template::{Captures, Names, Template};
pub use wire::Wire;

/// Every built-in protocol, with the maker of its codec.
const BUILT_IN: &[(&str, codec::MakeCodec)] = &[("arcus", arcus::codec), ("tcp", tcp::codec)];
