//! From YAML text to a tree.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use granit_parser::{Event, Marker, Parser, ScalarStyle};
use serde_json::{Number, Value};

use crate::node::{MAX_DEPTH, too_deep};
use crate::source::Source;
use crate::{Error, Key, Kind, Node, Result, Span};

const MAX_FILE_BYTES: u64 = 16 << 20;

pub fn is_yaml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["yaml", "yml"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn read(path: &Path) -> Result<Node> {
    let name = path.display().to_string();
    let mut bytes = Vec::with_capacity(8 << 10);
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::new(format!("{name} is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        Error::new(format!("{name} is not UTF-8: {error}")).help("save the file as UTF-8")
    })?;
    parse(&name, text)
}

/// Parses one YAML document; `name` is what errors call it.
pub fn parse(name: &str, text: &str) -> Result<Node> {
    let text = text.trim_start_matches('\u{feff}');
    let source =
        Arc::new(Source { name: name.to_owned(), text: text.to_owned(), line_starts: Default::default() });
    let span = |start: &Marker, end: &Marker| Span {
        source: source.clone(),
        range: start.byte_offset().unwrap_or(0)..end.byte_offset().unwrap_or(0),
    };
    let mut tree = Tree::default();
    for next in Parser::new_from_str(text) {
        let (event, place) = next.map_err(|error| {
            Error::new(format!("invalid YAML: {}", error.info())).at(&span(error.marker(), error.marker()))
        })?;
        tree.take(event, span(&place.start, &place.end))?;
    }
    tree.root.ok_or_else(|| Error::new(format!("{name} is empty")))
}

#[derive(Default)]
struct Tree {
    open: Vec<Collection>,
    anchors: HashMap<usize, Node>,
    root: Option<Node>,
}

struct Collection {
    start: Span,
    anchor: usize,
    children: Vec<Node>,
}

impl Tree {
    fn take(&mut self, event: Event<'_>, span: Span) -> Result<()> {
        match event {
            Event::Scalar { tag: Some(_), .. }
            | Event::SequenceStart { tag: Some(_), .. }
            | Event::MappingStart { tag: Some(_), .. } => Err(Error::new("YAML tags are not supported")
                .at(&span)
                .help("quote text that starts with `!`")),
            Event::Scalar { value, style, anchor_id, .. } => {
                let kind = if matches!(style, ScalarStyle::Plain { .. }) {
                    resolve(&value)
                } else {
                    Kind::Text(value.into())
                };
                self.add(Node::new(kind, span)?, anchor_id)
            }
            Event::Alias { anchor_id, .. } => match self.anchors.get(&anchor_id) {
                Some(node) => self.add(node.clone(), 0),
                None => Err(Error::new("an alias cannot be used inside its own anchor").at(&span)),
            },
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if self.open.len() >= MAX_DEPTH {
                    return Err(too_deep(&span));
                }
                self.open.push(Collection { start: span, anchor: anchor_id, children: Vec::new() });
                Ok(())
            }
            Event::SequenceEnd { .. } => self.close(&span, |children| Ok(Kind::List(children.into()))),
            Event::MappingEnd { .. } => self.close(&span, mapping),
            _ => Ok(()),
        }
    }

    fn close(&mut self, end: &Span, build: impl FnOnce(Vec<Node>) -> Result<Kind>) -> Result<()> {
        let Collection { mut start, anchor, children } =
            self.open.pop().expect("the parser pairs its events");
        start.range.end = end.range.end;
        self.add(Node::new(build(children)?, start)?, anchor)
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<()> {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        match (self.open.last_mut(), &self.root) {
            (Some(parent), _) => parent.children.push(node),
            // A closing `---` opens an empty document.
            (None, _) if matches!(node.kind, Kind::Null) => {}
            (None, None) => self.root = Some(node),
            (None, Some(_)) => return Err(node.error("a file holds one YAML document, and this is a second")),
        }
        Ok(())
    }
}

fn mapping(children: Vec<Node>) -> Result<Kind> {
    let mut names = BTreeSet::new();
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut merged = Vec::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        let name = if let Kind::Text(text) = &key.kind { text.clone() } else { key.text()?.into() };
        if !names.insert(name.clone()) {
            return Err(key.error(format!("`{name}` is given twice")));
        }
        if &*name == "<<" {
            for base in value.one_or_more()? {
                merged.extend_from_slice(base.entries()?);
            }
        } else {
            entries.push((Key { name, span: key.span }, value));
        }
    }
    entries.extend(merged.into_iter().filter(|(key, _)| names.insert(key.name.clone())));
    Ok(Kind::Map(entries.into()))
}

/// Types an unquoted scalar by the YAML 1.2 core schema, in which `no` and `on` are text.
fn resolve(text: &str) -> Kind {
    let value = match text {
        "" | "~" | "null" | "Null" | "NULL" => return Kind::Null,
        "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "false" | "False" | "FALSE" => Some(Value::Bool(false)),
        _ => number(text).map(Value::Number),
    };
    value.map_or_else(|| Kind::Text(text.into()), |value| Kind::Plain(Arc::new((value, text.to_owned()))))
}

fn number(text: &str) -> Option<Number> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().map(Number::from);
    }
    let integer = text.parse::<u64>().map(Number::from).or_else(|_| text.parse::<i64>().map(Number::from));
    integer.ok().or_else(|| Number::from_f64(text.parse().ok()?))
}
