//! Collects a suite's results, and emits each once it is final.

use std::cell::RefCell;

use netconform_protocols::Redactor;
use netconform_syntax::Location;

use super::{Event, Options};
use crate::conversation::Trial;
use crate::evidence::Censor;
use crate::outcome::milliseconds;
use crate::scenario::{Case, Origin};
use crate::{CaseResult, Outcome, Subject, Suite};

pub(super) type Listener<'a> = RefCell<&'a mut dyn FnMut(Event<'_>)>;

pub(super) struct Board<'a, 'l> {
    pub suite: &'a Suite,
    options: &'a Options,
    listener: &'a Listener<'l>,
    redactor: Redactor,
    /// By case: the result, and whether it has been emitted.
    slots: RefCell<Vec<(Option<CaseResult>, bool)>>,
    probe: RefCell<Option<CaseResult>>,
}

impl<'a, 'l> Board<'a, 'l> {
    pub fn new(suite: &'a Suite, options: &'a Options, listener: &'a Listener<'l>) -> Self {
        let slots = RefCell::new(vec![(None, false); suite.cases.len()]);
        Self {
            suite,
            options,
            listener,
            redactor: suite.dialect.redactor(),
            slots,
            probe: RefCell::new(None),
        }
    }

    pub fn announce(&self, index: usize) {
        self.listener.borrow_mut()(Event::Running(&self.suite.cases[index].id));
    }

    /// Keeps a result that a later crash may still change.
    pub fn pencil_in(&self, index: usize, trial: &Trial) {
        self.slots.borrow_mut()[index].0 = Some(self.result(&self.suite.cases[index], trial));
    }

    pub fn settle(&self, index: usize) {
        if let (Some(result), emitted @ false) = &mut self.slots.borrow_mut()[index] {
            *emitted = true;
            self.listener.borrow_mut()(Event::Finished(result));
        }
    }

    pub fn enter(&self, index: usize, trial: &Trial) {
        self.pencil_in(index, trial);
        self.settle(index);
    }

    /// Skips a case, unless it has a result.
    pub fn skip(&self, index: usize, reason: &str) {
        if self.slots.borrow()[index].0.is_none() {
            self.enter(index, &Trial { skipped: Some(reason.to_owned()), ..Trial::default() });
        }
    }

    /// Makes every result final, and skips the cases that have none.
    pub fn skip_rest(&self, reason: &str) {
        for index in 0..self.suite.cases.len() {
            self.skip(index, reason);
            self.settle(index);
        }
    }

    /// A probe appears among the cases only when it fails.
    pub fn fail_probe(&self, probe: &Case, trial: &Trial) {
        let result = CaseResult { rerun: None, is_probe: true, ..self.result(probe, trial) };
        self.listener.borrow_mut()(Event::Finished(&result));
        self.probe.replace(Some(result));
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor.text(text)
    }

    pub fn into_results(self) -> impl Iterator<Item = CaseResult> + use<> {
        self.probe
            .into_inner()
            .into_iter()
            .chain(self.slots.into_inner().into_iter().filter_map(|(result, _)| result))
    }

    fn result(&self, case: &Case, trial: &Trial) -> CaseResult {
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
            rerun: (!violations.is_empty()).then(|| self.rerun(case)),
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

    fn rerun(&self, case: &Case) -> String {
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
        words.extend(["--filter".to_owned(), case.id.clone()]);
        shell_words::join(words)
    }
}
