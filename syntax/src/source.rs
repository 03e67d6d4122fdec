//! Places in a file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

/// A range of bytes in a loaded file.
#[derive(Clone)]
pub struct Span {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

/// A span as people read it: its first line, and the part of that line to underline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    /// Counted in characters, from 1.
    pub column: usize,
    /// How many characters to underline.
    pub width: usize,
    pub text: String,
}

impl Span {
    pub fn file(&self) -> &str {
        &self.source.name
    }

    pub fn location(&self) -> Location {
        let text = &self.source.text;
        let start = text.floor_char_boundary(self.range.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let end = text.floor_char_boundary(self.range.end.min(line_start + line.len())).max(start);
        Location {
            file: self.source.name.clone(),
            line: text[..start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            width: text[start..end].trim_end().chars().count(),
            text: line.to_owned(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.location())
    }
}
