//! From what a case came to, to a result that may be shown.

use netconform_protocols::Redactor;
use netconform_syntax::Location;

use super::Options;
use crate::conversation::Trial;
use crate::evidence::Censor;
use crate::outcome::milliseconds;
use crate::scenario::{Case, Origin};
use crate::{CaseResult, Halt, Outcome, Subject, Suite};

pub(crate) struct Scribe<'a> {
    pub suite: &'a Suite,
    pub options: &'a Options,
    redactor: Redactor,
}

impl<'a> Scribe<'a> {
    pub fn new(suite: &'a Suite, options: &'a Options) -> Self {
        Self { suite, options, redactor: suite.dialect.redactor() }
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor.text(text)
    }

    pub fn unreachable(&self, reason: &str, output: &[String]) -> Halt {
        Halt::Unreachable {
            reason: self.redact(reason),
            output: output.iter().map(|line| self.redact(line)).collect(),
        }
    }

    pub fn result(&self, case: &Case, trial: &Trial) -> CaseResult {
        let is_live = matches!(self.options.subject, Subject::Target(_)) && !self.options.shows_players;
        let censor = (self.options.keeps_conversations || !trial.breaches.is_empty()).then(|| {
            Censor::new(&self.redactor, is_live.then_some(self.suite.role), &trial.breaches, &trial.log)
        });
        let violations: Vec<_> = trial
            .breaches
            .iter()
            .filter_map(|breach| Some(censor.as_ref()?.violation(breach, &case.span)))
            .collect();
        let mut requirements: Vec<String> = Vec::new();
        for requirement in
            case.checks.iter().chain(violations.iter().flat_map(|violation| &violation.requirements))
        {
            if !requirements.contains(&requirement.id) {
                requirements.push(requirement.id.clone());
            }
        }
        CaseResult {
            id: case.id.clone(),
            suite: self.suite.name(),
            profile: self.suite.dialect.profile.clone(),
            title: case.title.clone(),
            outcome: Outcome::of(&violations, trial.skipped.is_some()),
            duration_ms: milliseconds(trial.duration),
            skip_reason: trial.skipped.as_deref().map(|reason| self.redact(reason)),
            rerun: (!violations.is_empty()).then(|| self.rerun(case, Some(&case.id))),
            notes: trial.notes.iter().map(|note| self.redact(note)).collect(),
            checks: case.checks.iter().map(|cited| cited.id.clone()).collect(),
            // The line itself may hold a secret, and a case's is of no use.
            location: case.file().map(|_| Location { text: String::new(), ..case.span.location() }),
            is_probe: false,
            outcomes: Vec::new(),
            conversation: censor
                .filter(|_| self.options.keeps_conversations)
                .map(|censor| censor.conversation())
                .unwrap_or_default(),
            requirements,
            violations,
        }
    }

    /// The command that runs the file or suite of `case`.
    pub fn rerun(&self, case: &Case, filter: Option<&str>) -> String {
        let source = match &case.origin {
            Origin::BuiltIn => self.suite.source(),
            Origin::File(path) => path.display().to_string(),
        };
        let dialect = &self.suite.dialect;
        let mut words = vec!["netconform".to_owned(), "run".to_owned(), source];
        if dialect.protocol.profiles().count() > 1 {
            words.extend(["--profile".to_owned(), dialect.profile.clone()]);
        }
        words.extend(self.options.rerun_arguments.iter().map(|argument| self.redact(argument)));
        words.extend(filter.into_iter().flat_map(|id| ["--filter".to_owned(), id.to_owned()]));
        shell_words::join(words)
    }
}
