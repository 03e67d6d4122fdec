//! Places in a file.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub(crate) struct Source {
    pub name: String,
    pub text: String,
    pub line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    fn line_starts(&self) -> &[usize] {
        let later = self.text.match_indices('\n').map(|(newline, _)| newline + 1);
        self.line_starts.get_or_init(|| [0].into_iter().chain(later).collect())
    }
}

/// A range of bytes in a loaded file.
#[derive(Clone)]
pub struct Span {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

/// A span as people read it: its first line, and the part of that line to underline.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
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

    /// All of the file that it is in.
    pub fn source(&self) -> &str {
        &self.source.text
    }

    /// Where in that it starts.
    pub fn start(&self) -> usize {
        self.source.text.floor_char_boundary(self.range.start)
    }

    pub fn location(&self) -> Location {
        let text = &self.source.text;
        let start = self.start();
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let end = text.floor_char_boundary(self.range.end.min(line_start + line.len())).max(start);
        Location {
            file: self.source.name.clone(),
            line: self.source.line_starts().partition_point(|known| *known <= start),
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
