//! Collects a suite's results, and emits each once it is final.

use std::cell::RefCell;

use super::{Event, Options, Scribe};
use crate::conversation::Trial;
use crate::{CaseResult, Suite};

pub(super) type Listener<'a> = RefCell<&'a mut dyn FnMut(Event<'_>)>;

pub(super) struct Board<'a, 'l> {
    pub suite: &'a Suite,
    pub scribe: Scribe<'a>,
    listener: &'a Listener<'l>,
    /// By case: the result, and whether it has been emitted.
    slots: RefCell<Vec<(Option<CaseResult>, bool)>>,
    probe: RefCell<Option<CaseResult>>,
}

impl<'a, 'l> Board<'a, 'l> {
    pub fn new(suite: &'a Suite, options: &'a Options, listener: &'a Listener<'l>) -> Self {
        let slots = RefCell::new(vec![(None, false); suite.cases.len()]);
        Self { suite, scribe: Scribe::new(suite, options), listener, slots, probe: RefCell::new(None) }
    }

    pub fn announce(&self, index: usize) {
        self.listener.borrow_mut()(Event::Running(&self.suite.cases[index].id));
    }

    /// Keeps a result that a later crash may still change.
    pub fn pencil_in(&self, index: usize, trial: &Trial) {
        self.slots.borrow_mut()[index].0 = Some(self.scribe.result(&self.suite.cases[index], trial));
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
    pub fn fail_probe(&self, result: CaseResult) {
        self.listener.borrow_mut()(Event::Finished(&result));
        self.probe.replace(Some(result));
    }

    pub fn into_results(self) -> impl Iterator<Item = CaseResult> + use<> {
        self.probe
            .into_inner()
            .into_iter()
            .chain(self.slots.into_inner().into_iter().filter_map(|(result, _)| result))
    }
}
