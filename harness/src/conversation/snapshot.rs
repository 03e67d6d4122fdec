//! The `snapshot` step: holds a message against the file that an earlier run kept.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use netconform_protocols::{Change, Masks, Snapshot};
use netconform_syntax::Error;

use super::{Conversation, Progress};
use crate::Cause;
use crate::evidence::Breach;
use crate::scenario::UNIQUE;

const LISTED_CHANGES: usize = 10;

#[derive(Clone, Default)]
pub struct Snapshots {
    /// By default, `snapshots` beside each scenario file.
    pub folder: Option<PathBuf>,
    /// Whether what the subject sends is accepted.
    pub update: bool,
}

impl Conversation<'_> {
    fn snapshot_path(&self, name: &str) -> PathBuf {
        let beside = || self.case.file().and_then(Path::parent).unwrap_or(Path::new("")).join("snapshots");
        let (dialect, mut path) =
            (&self.stage.dialect, self.stage.snapshots.folder.clone().unwrap_or_else(beside));
        path.extend([&dialect.protocol.name, dialect.role(self.stage.role), &dialect.profile, &self.case.id]);
        path.join(format!("{name}.json"))
    }

    /// A difference is recorded and the case goes on, since no later step depends on it.
    pub(super) fn snapshot(&mut self, actor: usize, name: &str, masks: &Masks) -> Progress {
        let message = self.actors[actor].last.clone();
        let message =
            message.ok_or_else(|| Error::new("`snapshot` needs a message that an earlier step took"))?;
        let dialect =
            self.case.actors[actor].dialect().or(self.case.mock.as_ref()).unwrap_or(&self.stage.dialect);
        let mut redactor = self.stage.dialect.redactor();
        self.trial
            .transcript
            .messages()
            .chain([&message])
            .for_each(|seen| redactor.learn_fields(&seen.value));
        let unique = self.captures[UNIQUE].as_str().unwrap_or_default();
        let new = Snapshot::take(dialect, self.stage.role, &message, masks, unique, &redactor);
        let path = self.snapshot_path(name);
        let old = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => text.map_err(|error| error.to_string()).and_then(|text| Snapshot::read(&text)).map(Some),
        };
        let (changes, shown) = (old.map(|old| old.map(|old| old.changes(&new))), path.display());
        match changes {
            Ok(Some(changes)) if changes.is_empty() => {}
            _ if self.stage.snapshots.update => {
                if let Some(name) = new.lacks(&masks.keep) {
                    return Err(Error::new(format!(
                        "`keep` names `{name}`, and the message has no such field"
                    ))
                    .into());
                }
                netconform_syntax::save(&path, &new.text())?;
                self.trial.notes.push(format!("wrote the snapshot {shown}"));
            }
            Ok(Some(changes)) => {
                self.record(Breach { expects_quote: true, ..difference(&changes, &path).about(&message) })
            }
            Ok(None) => self.record(Breach::new(
                Cause::Step,
                format!("the snapshot {shown} is missing; --update-snapshots writes it"),
            )),
            Err(problem) => {
                return Err(Error::new(format!("cannot read the snapshot {shown}: {problem}")).into());
            }
        }
        Ok(())
    }
}

fn difference(changes: &[Change], path: &Path) -> Breach {
    let listed = |side: fn(&Change) -> &String| {
        let mut fields: Vec<_> = changes
            .iter()
            .take(LISTED_CHANGES)
            .map(|change| format!("{}: {}", change.path, side(change)))
            .collect();
        fields.extend(
            changes.get(LISTED_CHANGES).map(|_| format!("and {} more", changes.len() - LISTED_CHANGES)),
        );
        fields.join("; ")
    };
    let summary =
        format!("the message differs from the snapshot {}; --update-snapshots accepts it", path.display());
    match changes {
        [only] if !only.path.starts_with(Change::IN_BYTES) => {
            Breach { field: Some(only.path.clone()), ..Breach::step(summary, &only.old, &only.new) }
        }
        _ => Breach::step(summary, listed(|change| &change.old), listed(|change| &change.new)),
    }
}
