//! Sends input after input, and takes up what they find.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use netconform_protocols::Side;

use super::corpus::Corpus;
use super::draft::{self, Draft, Part};
use super::finding::{Finding, Signature};
use super::input::Input;
use super::symptom::Symptom;
use super::{Fuzzed, Fuzzing};
use crate::conversation::Trial;
use crate::evidence::Breach;
use crate::runner::{Scribe, Worker};
use crate::scenario::Case;
use crate::{CaseResult, Cause, Event, Halt};

/// How many inputs back the cause of a fault is looked for.
const HISTORY: usize = 16;
const MAX_FINDINGS: usize = 100;
/// After this many inputs in a row that could not be sent, none is left that can.
const MAX_UNSENT: u32 = 5_000;
/// For a subject to crash before it is thrown away.
pub const LINGER: Duration = Duration::from_millis(100);

/// How some inputs went, one after the other.
pub struct Attempt {
    pub drafts: Vec<Draft>,
    /// The last that ran.
    pub case: Case,
    pub trial: Trial,
    /// For each of its breaches.
    pub symptoms: Vec<Option<Symptom>>,
    /// Whether it came as far as its generated messages.
    was_sent: bool,
}

impl Attempt {
    pub fn symptoms(&self) -> impl Iterator<Item = &Symptom> {
        self.symptoms.iter().flatten()
    }
}

/// How often the way to a state has been tried.
#[derive(Clone, Copy, Default)]
struct Visits {
    reached: u64,
    missed: u64,
    is_given_up: bool,
}

pub struct Campaign<'a, 'l> {
    pub corpus: Corpus,
    pub worker: Worker<'a>,
    scribe: &'a Scribe<'a>,
    fuzzing: &'a Fuzzing,
    listener: &'l mut dyn FnMut(Event<'_>),
    visits: Vec<Visits>,
    /// What the current instance has been sent last.
    pub history: VecDeque<Input>,
    known: Vec<Signature>,
    /// The finding that is being shrunk, which an interrupt must not lose.
    pub pending: Option<Finding>,
    /// Once a subject has fallen to no one input, each gets a subject of its own.
    isolates: bool,
    /// What has been sent towards a ban.
    strikes: u64,
    notes: HashSet<&'static str>,
    fuzzed: Fuzzed,
}

impl<'a, 'l> Campaign<'a, 'l> {
    pub fn new(
        corpus: Corpus,
        worker: Worker<'a>,
        scribe: &'a Scribe<'a>,
        fuzzing: &'a Fuzzing,
        listener: &'l mut dyn FnMut(Event<'_>),
    ) -> Self {
        Self {
            visits: vec![Visits::default(); corpus.states.len()],
            corpus,
            worker,
            scribe,
            fuzzing,
            listener,
            history: VecDeque::new(),
            known: Vec::new(),
            pending: None,
            isolates: false,
            strikes: 0,
            notes: HashSet::new(),
            fuzzed: Fuzzed::default(),
        }
    }

    pub fn fail_probe(&mut self, result: &CaseResult) {
        self.fuzzed.failed_probe = true;
        (self.listener)(Event::Finished(result));
    }

    pub fn tell(&mut self, doing: &str) {
        let Fuzzed { inputs, findings, .. } = self.fuzzed;
        (self.listener)(Event::Running(&format!("inputs: {inputs}, findings: {findings}{doing}")));
    }

    fn note(&mut self, note: &'static str) {
        self.fuzzed.notes.extend(self.notes.insert(note).then(|| note.to_owned()));
    }

    pub fn owns_subject(&self) -> bool {
        self.worker.launcher.subject.is_owned()
    }

    pub async fn run(&mut self) -> Result<(), Halt> {
        if self.corpus.guard.command.as_deref() == Some("") {
            self.note("no command is sent; name a harmless one with `--set command=…`");
        }
        self.vet_witness().await?;
        let (started, mut unsent, mut last) = (Instant::now(), 0, None);
        for number in 0.. {
            let is_over = self.fuzzing.duration.is_some_and(|duration| started.elapsed() >= duration)
                || self.fuzzing.inputs.is_some_and(|inputs| self.fuzzed.inputs >= inputs);
            if is_over || self.fuzzed.findings >= MAX_FINDINGS {
                break;
            }
            if unsent == MAX_UNSENT {
                // Every state may be out of reach because the subject has gone.
                self.note("no further input can be sent");
                return Err(Halt::Lost);
            }
            let input = Input::generate(&self.corpus, self.fuzzing.seed, number);
            let attempt = self.send(Input { cleans_up: !self.isolates, ..input }).await?;
            unsent = if attempt.as_ref().is_some_and(|attempt| attempt.was_sent) { 0 } else { unsent + 1 };
            match attempt {
                Some(attempt) => last = self.examine(attempt).await?,
                // So that an interrupt is seen.
                None => tokio::task::yield_now().await,
            }
        }
        if let Some(mut last) = last.filter(|_| self.corpus.side == Side::Client)
            && self.worker.last_look(&last.case, &mut last.trial).await
        {
            last.symptoms =
                last.trial.breaches.iter().map(|breach| Symptom::of(breach, Part::Approach)).collect();
            self.examine(last).await?;
        }
        Ok(())
    }

    /// A witness is needed only where there is no probe, and of use only if it holds every time.
    async fn vet_witness(&mut self) -> Result<(), Halt> {
        if !self.worker.probes.is_empty() || self.corpus.side == Side::Server {
            self.corpus.witness.clear();
            return Ok(());
        }
        let attempt = self.attempt(&[self.idle_input(), self.idle_input()], false, Duration::ZERO).await?;
        match attempt {
            Some(Attempt { trial, .. }) if trial.refused && !trial.heard_anything => {
                return Err(self.scribe.unreachable("nothing listens on that UDP port", &[]));
            }
            Some(Attempt { trial, .. }) if trial.completed && !self.corpus.witness.is_empty() => {}
            _ => {
                self.corpus.witness.clear();
                self.note("no case draws a reply every time, so a hang goes unseen");
            }
        }
        Ok(())
    }

    /// It has nothing but the witness.
    fn idle_input(&self) -> Input {
        Input { state: 0, ..Input::generate(&self.corpus, 0, 0).emptied() }
    }

    /// Makes sure of a subject that serves, and a fresh one if it is ours.
    pub async fn revive(&mut self) -> Result<(), Halt> {
        if self.owns_subject() || self.corpus.witness.is_empty() {
            return self.worker.prepare(true).await.map_err(|_| Halt::Lost);
        }
        // With no probe, a subject that is still down would fail whatever it was sent.
        self.worker.retire().await;
        let attempt = self.attempt(&[self.idle_input()], false, Duration::ZERO).await?;
        attempt.filter(|attempt| attempt.trial.completed).map(drop).ok_or(Halt::Lost)
    }

    /// `None` if the input is passed over.
    async fn send(&mut self, input: Input) -> Result<Option<Attempt>, Halt> {
        let labels: HashSet<_> = input.labels().collect();
        let is_known = |known: &Signature| {
            !known.labels.is_empty() && known.labels.iter().all(|label| labels.contains(label.as_str()))
        };
        if self.visits[input.state].is_given_up || self.known.iter().any(is_known) {
            return Ok(None);
        }
        let linger = if self.isolates { LINGER } else { Duration::ZERO };
        let Some(attempt) = self.attempt(std::slice::from_ref(&input), self.isolates, linger).await? else {
            return Ok(None);
        };
        let visits = &mut self.visits[input.state];
        if attempt.was_sent {
            visits.reached += 1;
            self.fuzzed.inputs += 1;
        } else if attempt.trial.breaches.iter().all(|breach| breach.cause != Cause::Scenario) {
            visits.missed += 1;
            visits.is_given_up = visits.missed > visits.reached + 1;
        }
        self.history.push_back(input);
        self.history.drain(..self.history.len().saturating_sub(HISTORY));
        self.tell("");
        Ok(Some(attempt))
    }

    /// Runs inputs in turn, until one fells the subject. `None` if they cannot, or may not, be sent.
    pub async fn attempt(
        &mut self,
        inputs: &[Input],
        fresh: bool,
        linger: Duration,
    ) -> Result<Option<Attempt>, Halt> {
        let drafts = inputs.iter().map(|input| Draft::new(&self.corpus, input)).collect::<Option<Vec<_>>>();
        let Some(drafts) = drafts else { return Ok(None) };
        let cases =
            draft::load(self.scribe.suite, &self.fuzzing.out, &draft::named(&drafts, "input", "an input"));
        let Some(cases) = cases.filter(|_| self.may_risk(&drafts)) else { return Ok(None) };
        for (at, case) in cases.into_iter().enumerate() {
            self.worker.prepare(case.fresh || (fresh && at == 0)).await.map_err(|_| Halt::Lost)?;
            if self.worker.instance.as_ref().is_some_and(|instance| !instance.used.get()) {
                self.history.clear();
            }
            let is_last = at + 1 == inputs.len();
            fastrand::seed(inputs[at].salt);
            let trial = self
                .worker
                .attempt(&[&case], 1, if is_last { linger } else { Duration::ZERO })
                .await
                .remove(0);
            if is_last || trial.felled_subject() {
                let part = |span: &Option<_>| {
                    span.as_ref().map_or(Part::Approach, |span| drafts[at].part(&case, span))
                };
                let is_excused = |symptom: &Symptom, part| {
                    matches!(symptom, Symptom::BadReply(..))
                        && part == Part::Generated
                        && drafts[at].is_no_request
                };
                let symptom = |breach: &Breach| {
                    let part = part(&breach.span);
                    Symptom::of(breach, part).filter(|symptom| !is_excused(symptom, part))
                };
                let (symptoms, was_sent) =
                    (trial.breaches.iter().map(symptom).collect(), part(&trial.last_send) >= Part::Generated);
                return Ok(Some(Attempt { drafts, case, trial, symptoms, was_sent }));
            }
        }
        Ok(None)
    }

    /// A subject that cannot be started again is neither told to stop, nor given cause for a ban.
    fn may_risk(&mut self, drafts: &[Draft]) -> bool {
        if self.owns_subject() || self.corpus.side == Side::Server {
            return true;
        }
        let strikes = self.strikes + drafts.iter().map(|draft| draft.risks.strikes).sum::<u64>();
        if drafts.iter().any(|draft| draft.risks.stops) {
            self.note("messages that tell the subject to stop are left out; --spawn would send them");
        } else if self.scribe.suite.dialect.max_strikes().is_some_and(|max| strikes > max) {
            self.note(
                "inputs that could earn a ban are left out; use --spawn, or raise the setting `max_strikes`",
            );
        } else {
            self.strikes = strikes;
            return true;
        }
        false
    }

    /// Takes up what is new in `attempt`, or else gives it back.
    async fn examine(&mut self, attempt: Attempt) -> Result<Option<Attempt>, Halt> {
        let is_new = |symptom: &&Symptom| {
            !matches!(symptom, Symptom::BadReply(..))
                || self.known.iter().all(|known| known.symptom != **symptom)
        };
        let worst = attempt.symptoms().filter(is_new).max_by_key(|symptom| symptom.is_fall()).cloned();
        let (Some(symptom), Some(input)) = (worst, self.history.back().cloned()) else {
            // What it has been sent may be why the state was not reached.
            if !attempt.was_sent && self.owns_subject() {
                self.worker.retire().await;
            }
            return Ok(Some(attempt));
        };
        let doubt = Some(
            "the subject did not come back, so this is not shrunk, and an earlier input may be the cause",
        );
        self.pending =
            Some(Finding { symptom, inputs: vec![input.clone()], attempt, doubt, is_fickle: false });
        self.shrink().await?;
        if let Some(finding) = self
            .pending
            .as_ref()
            .filter(|finding| finding.doubt.is_some() || finding.signature().labels.is_empty())
        {
            let is_the_states =
                matches!(&finding.inputs[..], [only] if only.shots.is_empty() && !only.cleans_up);
            let is_bad_reply = matches!(finding.symptom, Symptom::BadReply(..));
            self.visits[input.state].is_given_up |=
                !is_bad_reply && (is_the_states || (finding.doubt.is_none() && !self.owns_subject()));
            self.isolates |= finding.symptom.is_fall() && self.owns_subject();
        }
        self.publish();
        if self.owns_subject() {
            self.worker.retire().await;
        }
        Ok(None)
    }

    fn publish(&mut self) {
        let Some(finding) = self.pending.take() else { return };
        let signature = finding.signature();
        // One that does not come again adds nothing to one like it that does.
        let is_same = |known: &Signature| {
            *known == signature || (finding.doubt.is_some() && known.symptom == signature.symptom)
        };
        if self.known.iter().any(is_same) {
            return;
        }
        let labels = if finding.doubt.is_some() { Default::default() } else { signature.labels };
        self.known.push(Signature { labels, symptom: signature.symptom });
        let (result, saved) =
            finding.publish(self.scribe, &self.corpus.secrets, &self.fuzzing.out, self.fuzzing.seed);
        self.fuzzed.findings += 1;
        match saved {
            Ok(path) => self.fuzzed.files.push(path),
            Err(error) => self.fuzzed.notes.push(format!("cannot write {}: {error}", result.id)),
        }
        (self.listener)(Event::Finished(&result));
    }

    pub async fn end(mut self) -> Fuzzed {
        self.publish();
        self.worker.retire().await;
        self.fuzzed.states = self.visits.iter().filter(|visits| visits.reached > 0).count();
        let missed = self.visits.iter().filter(|visits| visits.reached == 0 && visits.is_given_up).count();
        let past_login =
            || self.corpus.states.iter().zip(&self.visits).filter(|(state, _)| state.is_logged_in());
        let is_locked_out = past_login().any(|(_, visits)| visits.is_given_up)
            && past_login().all(|(_, visits)| visits.reached == 0);
        let is_from_files = self.scribe.suite.cases.iter().any(|case| case.file().is_some());
        self.fuzzed.falls_short = is_locked_out || (is_from_files && missed > 0);
        if missed > 0 {
            self.fuzzed.notes.push(format!(
                "{missed} of the states could not be reached; `netconform run` shows which cases fail"
            ));
        }
        self.fuzzed
    }
}
