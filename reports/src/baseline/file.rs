//! A baseline as text. Each entry has lines of its own, and they are sorted, so that a change makes a small diff.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use netconform_harness::Outcome;
use netconform_syntax::{Kind, Node, Result};
use serde_json::Value;

use super::{Baseline, Entry};

const FORMAT: usize = 1;
/// Indented further than the keys of an entry.
const IN_A_REASON: &str = "     ";
const INTRODUCTION: &str =
    "# Known failures and accepted skips, for `netconform run --baseline`. Each may have a `reason`.\n";

/// The lines of `text` that are comments.
fn comments(text: &str, indent: &str) -> String {
    let lines = text
        .lines()
        .filter(|line| !line.starts_with(IN_A_REASON))
        .map(str::trim)
        .filter(|line| line.starts_with('#'));
    lines.map(|line| format!("{indent}{line}\n")).collect()
}

fn entry(node: &Node) -> Result<Entry> {
    let fields = node.fields(&["outcome", "breaks", "crashes", "reason", "file"])?;
    let text =
        |key| fields.get(key).filter(|node| !matches!(node.kind, Kind::Null)).map(Node::text).transpose();
    let outcomes = fields.required("outcome")?.one_or_more()?;
    let outcomes = outcomes.iter().map(|outcome| outcome.choice("outcome", &Outcome::NAMED));
    Ok(Entry {
        outcomes: outcomes.collect::<Result<_>>()?,
        breaks: fields.optional("breaks", Node::texts)?,
        crashes: fields.flag("crashes")?,
        reason: text("reason")?.unwrap_or_default().to_owned(),
        file: text("file")?.map(Into::into),
        comments: String::new(),
    })
}

/// Quoted, unless it is plainly a name.
fn scalar(text: &str) -> String {
    let is_name = text.starts_with(char::is_alphabetic) && text.contains(['/', '-', '.']);
    match is_name && text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        true => text.to_owned(),
        false => Value::from(text).to_string(),
    }
}

impl Baseline {
    pub fn empty(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            entries: BTreeMap::new(),
            comments: [INTRODUCTION.to_owned(), String::new()],
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        if std::fs::read(path).is_ok_and(|bytes| bytes.trim_ascii().is_empty()) {
            return Ok(Self::empty(path));
        }
        let (root, mut baseline) = (netconform_syntax::read(path)?, Self::empty(path));
        let fields = root.fields(&["format", "known"])?;
        if let Some(format) = fields.get("format")
            && format.positive_count()? > FORMAT
        {
            return Err(format.error("this format needs a newer netconform"));
        }
        let known = fields.required("known")?;
        let entries = if matches!(known.kind, Kind::Null) { &[] } else { known.entries()? };
        let (source, mut from) = (root.span.source(), root.entries()?[0].0.span.start());
        baseline.comments[0] = comments(&source[..from], "");
        for (key, node) in entries {
            // A comment belongs to the entry that follows it.
            let before = source.get(from..key.span.start()).unwrap_or_default();
            baseline
                .entries
                .insert(key.name.to_string(), Entry { comments: comments(before, "  "), ..entry(node)? });
            from = key.span.start();
        }
        baseline.comments[1] = comments(&source[from..], "");
        Ok(baseline)
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn text(&self) -> String {
        let mut text = format!("{}format: {FORMAT}\nknown:\n", self.comments[0]);
        for (key, entry) in &self.entries {
            let outcomes: Vec<_> = entry.outcomes.iter().rev().map(Outcome::to_string).collect();
            let outcome =
                if let [only] = &outcomes[..] { only.clone() } else { format!("[{}]", outcomes.join(", ")) };
            let breaks = entry
                .breaks
                .as_ref()
                .map(|ids| ids.iter().map(|id| scalar(id)).collect::<Vec<_>>().join(", "));
            let file = entry
                .file
                .as_ref()
                .map(|file| file.display().to_string().replace(std::path::MAIN_SEPARATOR, "/"));
            let fields = [
                ("outcome", Some(outcome)),
                ("breaks", breaks.map(|ids| format!("[{ids}]"))),
                ("crashes", entry.crashes.then(|| "true".to_owned())),
                ("file", file.as_deref().map(scalar)),
                (
                    "reason",
                    Some(&entry.reason).filter(|reason| !reason.is_empty()).map(|reason| scalar(reason)),
                ),
            ];
            let _ = writeln!(text, "{}  {}:", entry.comments, scalar(key));
            text.extend(
                fields.into_iter().filter_map(|(name, value)| Some(format!("    {name}: {}\n", value?))),
            );
        }
        text + &self.comments[1]
    }
}
