//! YAML as netconform reads it: every value keeps its place in the file, so any later stage can point at it.

mod error;
mod expand;
mod fields;
mod node;
mod parse;
mod save;
mod source;

pub use error::{Error, Result, closest, did_you_mean};
pub use expand::Scope;
pub use fields::Fields;
pub use node::{Key, Kind, Node, Part, parse_duration};
pub use parse::{is_yaml, parse, read};
pub use save::{check_savable, save};
pub use source::{Location, Span};
