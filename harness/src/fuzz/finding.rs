//! A fault with the inputs that bring it about, and its file.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::campaign::Attempt;
use super::draft::{file_text, named};
use super::input::{Input, UNCHANGED};
use super::secrets::Secrets;
use super::symptom::Symptom;
use crate::CaseResult;
use crate::runner::Scribe;
use crate::scenario::Origin;

const MAX_TITLE_LABELS: usize = 4;

pub struct Finding {
    pub symptom: Symptom,
    /// Nearly always one.
    pub inputs: Vec<Input>,
    /// How they went.
    pub attempt: Attempt,
    /// Why its file may not fail.
    pub doubt: Option<&'static str>,
    /// It has come again, but not every time.
    pub is_fickle: bool,
}

/// What makes two findings the same.
#[derive(Debug, PartialEq)]
pub struct Signature {
    pub symptom: Symptom,
    /// Empty where the symptom says it all, or nothing generated is to blame.
    pub labels: BTreeSet<String>,
}

impl Finding {
    fn labels(&self) -> BTreeSet<String> {
        self.inputs.iter().flat_map(Input::labels).map(str::to_owned).collect()
    }

    pub fn signature(&self) -> Signature {
        let mut labels = self.labels();
        if self.inputs.len() > 1 || matches!(self.symptom, Symptom::BadReply(..)) {
            labels.clear();
        } else if !labels.iter().all(|label| label.ends_with(UNCHANGED)) {
            // These only lead up to the message that is to blame.
            labels.retain(|label| !label.ends_with(UNCHANGED));
        }
        Signature { symptom: self.symptom.clone(), labels }
    }

    fn title(&self) -> String {
        let labels: Vec<_> = self.labels().into_iter().collect();
        let what = match labels.len() {
            0 => "these well-behaved steps".to_owned(),
            1..=MAX_TITLE_LABELS => labels.join(" and "),
            _ => "several odd messages".to_owned(),
        };
        format!(
            "The subject {} {what}",
            if self.symptom.is_fall() { "survives" } else { "replies properly to" }
        )
    }

    /// Writes it beside any other file, and returns its result with where it is.
    pub fn publish(
        mut self,
        scribe: &Scribe<'_>,
        secrets: &Secrets,
        folder: &Path,
        seed: u64,
    ) -> (CaseResult, io::Result<PathBuf>) {
        let checksum = crc32fast::hash(format!("{} {:?}", scribe.suite.name(), self.signature()).as_bytes());
        let (stem, mut title) = (format!("{}-{checksum:08x}", self.symptom.word()), self.title().into());
        secrets.mask(&mut title);
        let title = title.as_str().unwrap_or_default();
        let mut notes: Vec<_> = self.doubt.into_iter().collect();
        notes
            .extend(self.is_fickle.then_some("it does not happen every time; try `netconform run --repeat`"));
        if self
            .attempt
            .drafts
            .iter_mut()
            .filter_map(|draft| secrets.mask(&mut draft.case).then_some(()))
            .count()
            > 0
        {
            notes.push("credentials from your file are left out; define each `masked_…` under `vars`");
        }
        let comment =
            [&[&*format!("Found by `netconform fuzz --seed {seed}`")], &notes[..]].concat().join("; ");
        let (id, path, saved) = (1..)
            .map(|copy| if copy == 1 { stem.clone() } else { format!("{stem}-{copy}") })
            .find_map(|id| {
                let path = folder.join(format!("{id}.yaml"));
                let text = file_text(scribe.suite, &path, &comment, &named(&self.attempt.drafts, &id, title));
                save_new(&path, &text).map(|saved| (id, path, saved))
            })
            .expect("some name is free");

        let Attempt { mut case, mut trial, symptoms, .. } = self.attempt;
        let mut symptoms = symptoms.into_iter();
        trial.breaches.retain(|_| symptoms.next().flatten().as_ref() == Some(&self.symptom));
        if let Symptom::ServerError(status) = self.symptom {
            trial
                .breaches
                .iter_mut()
                .for_each(|breach| breach.summary = format!("the subject answered with status {status}"));
        }
        trial.notes = notes.into_iter().map(str::to_owned).collect();
        (case.id, case.title, case.origin) = (id, scribe.redact(title), Origin::File(path.clone()));
        let mut result =
            CaseResult { rerun: Some(scribe.rerun(&case, None)), ..scribe.result(&case, &trial) };
        for violation in &mut result.violations {
            violation.location.file = path.display().to_string();
        }
        (result, saved.map(|()| path))
    }
}

/// `None` if another file has that name. One with the same cases is taken for this one.
fn save_new(path: &Path, text: &str) -> Option<io::Result<()>> {
    let cases = |text: &str| text.split_once('\n').map(|(_, rest)| rest.to_owned());
    if let Err(error) = path.parent().map_or(Ok(()), fs::create_dir_all) {
        return Some(Err(error));
    }
    match File::create_new(path) {
        Ok(mut file) => Some(file.write_all(text.as_bytes())),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            fs::read_to_string(path).is_ok_and(|there| cases(&there) == cases(text)).then_some(Ok(()))
        }
        Err(error) => Some(Err(error)),
    }
}
