//! Brings a fault about again on a fresh subject, and then with less and less.

use std::time::{Duration, Instant};

use super::campaign::{Campaign, LINGER};
use super::finding::Finding;
use super::input::{Input, Writes};
use super::symptom::Symptom;
use crate::Halt;
use crate::runner::LAST_LOOK;

/// For one finding, not counting the time that the subject takes to start.
const TIME: Duration = Duration::from_secs(8);
const MAX_TRIES: u32 = 200;
const EARLIER_STATES: usize = 4;

struct Budget {
    time: Duration,
    tries: u32,
    /// How long the fault may take to show.
    linger: Duration,
    /// Whether each try gets a subject that has been sent nothing.
    needs_fresh: bool,
}

impl Budget {
    fn is_spent(&self) -> bool {
        self.time.is_zero() || self.tries == 0
    }
}

impl Campaign<'_, '_> {
    fn inputs(&self) -> Vec<Input> {
        self.pending.iter().flat_map(|finding| finding.inputs.clone()).collect()
    }

    /// Improves the pending finding.
    pub(super) async fn shrink(&mut self) -> Result<(), Halt> {
        self.tell(", shrinking");
        let mut budget = Budget { time: Duration::MAX, tries: MAX_TRIES, linger: LINGER, needs_fresh: true };
        if !self.confirm(&mut budget).await? {
            self.pending
                .iter_mut()
                .for_each(|finding| finding.doubt = Some("it did not happen again, so this may pass"));
            return Ok(());
        }
        let symptom = self.pending.as_ref().map(|finding| finding.symptom.clone());
        let is_simple_reply = self.inputs().len() == 1 && !symptom.as_ref().is_some_and(Symptom::is_fall);
        self.lessen(&mut Budget { time: TIME, needs_fresh: !is_simple_reply, ..budget }).await?;
        // A hang takes too long to be seen once more.
        if symptom != Some(Symptom::Hang) && !self.recurs(self.inputs(), &mut budget).await? {
            self.pending.iter_mut().for_each(|finding| finding.is_fickle = true);
        }
        Ok(())
    }

    async fn lessen(&mut self, budget: &mut Budget) -> Result<(), Halt> {
        self.drop_inputs(budget).await?;
        let [only] = &self.inputs()[..] else { return Ok(()) };
        let mut best = only.clone();
        self.try_each(&mut best, budget, |best| vec![best.emptied()]).await?;
        self.drop_shots(&mut best, budget).await?;
        let states = &self.corpus.states;
        let mut earlier: Vec<_> =
            (0..states.len()).filter(|at| states[*at].leads_to(&states[best.state])).collect();
        earlier.sort_by_key(|at| states[*at].steps.len());
        let moved = |best: &Input| {
            earlier.iter().take(EARLIER_STATES).map(|state| Input { state: *state, ..best.clone() }).collect()
        };
        self.try_each(&mut best, budget, moved).await?;
        for at in 0..best.shots.len() {
            self.simplify(&mut best, at, budget).await?;
        }
        Ok(())
    }

    /// Tries the last input without its cleaning up, then with it, and then all that came before it too.
    async fn confirm(&mut self, budget: &mut Budget) -> Result<bool, Halt> {
        let (history, last) = (Vec::from(self.history.clone()), self.inputs());
        let defers = |input: &Input| {
            self.corpus.states[input.state].steps.iter().any(|step| step.get("defer").is_some())
        };
        let bare = vec![Input { cleans_up: !self.owns_subject(), ..last[0].clone() }];
        let is_other = last[0].cleans_up && self.owns_subject() && defers(&last[0]);
        if self.recurs(bare, budget).await? || (is_other && self.recurs(last, budget).await?) {
            return Ok(true);
        }
        budget.linger = LAST_LOOK;
        self.recurs(history, budget).await
    }

    /// Leaves out runs of inputs, long ones first.
    async fn drop_inputs(&mut self, budget: &mut Budget) -> Result<(), Halt> {
        let mut run = self.inputs().len() / 2;
        while run > 0 {
            let mut at = 0;
            while let mut inputs = self.inputs()
                && at + run <= inputs.len()
                && run < inputs.len()
            {
                inputs.drain(at..at + run);
                at += if self.recurs(inputs, budget).await? { 0 } else { run };
            }
            run /= 2;
        }
        Ok(())
    }

    async fn drop_shots(&mut self, best: &mut Input, budget: &mut Budget) -> Result<(), Halt> {
        let plain = |input: &Input| Input { writes: Writes::OneEach, resets: false, ..input.clone() };
        let alone = |best: &Input| {
            let shots = best.shots.iter().filter(|_| best.labels().count() > 1);
            shots.map(|shot| Input { shots: vec![shot.clone()], ..plain(best) }).collect()
        };
        self.try_each(best, budget, alone).await?;
        let lesser = |best: &Input| {
            let without = |at| {
                let mut lesser = best.clone();
                lesser.shots.remove(at);
                lesser
            };
            let mut lesser: Vec<_> =
                (0..best.shots.len()).filter(|_| best.shots.len() > 1).map(without).collect();
            lesser.extend(best.resets.then(|| Input { resets: false, ..best.clone() }));
            lesser.extend(
                (best.writes != Writes::OneEach).then(|| Input { writes: Writes::OneEach, ..best.clone() }),
            );
            lesser
        };
        while self.try_each(best, budget, lesser).await? {}
        Ok(())
    }

    async fn simplify(&mut self, best: &mut Input, at: usize, budget: &mut Budget) -> Result<(), Halt> {
        let tree = best.shots[at].tree.clone();
        let mut holds = true;
        while !budget.is_spent()
            && if holds { tree.borrow_mut().simplify() } else { tree.borrow_mut().complicate() }
        {
            let mut simpler = best.clone();
            simpler.shots[at].message = tree.borrow().current();
            holds = simpler.shots[at].message == best.shots[at].message
                || self.try_each(best, budget, |_| vec![simpler.clone()]).await?;
        }
        Ok(())
    }

    /// Takes the first of the `candidates` that has the fault, and says whether one did.
    async fn try_each(
        &mut self,
        best: &mut Input,
        budget: &mut Budget,
        candidates: impl Fn(&Input) -> Vec<Input>,
    ) -> Result<bool, Halt> {
        for candidate in candidates(best) {
            if self.recurs(vec![candidate.clone()], budget).await? {
                *best = candidate;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// If `inputs` have the pending finding's symptom, they take the place of its own.
    async fn recurs(&mut self, inputs: Vec<Input>, budget: &mut Budget) -> Result<bool, Halt> {
        if budget.is_spent() {
            return Ok(false);
        }
        if budget.needs_fresh {
            self.revive().await?;
        }
        let started = Instant::now();
        let attempt = self.attempt(&inputs, false, budget.linger).await?;
        (budget.time, budget.tries) = (budget.time.saturating_sub(started.elapsed()), budget.tries - 1);
        let Some((attempt, finding)) = attempt.zip(self.pending.as_mut()) else { return Ok(false) };
        // Memory that is corrupt ends a process in more than one way, so at first any will do.
        let is_alike = |symptom: &&Symptom| {
            **symptom == finding.symptom
                || (finding.doubt.is_some() && finding.symptom.is_fall() && symptom.is_fall())
        };
        let Some(symptom) = attempt.symptoms().find(is_alike).cloned() else { return Ok(false) };
        *finding = Finding { symptom, inputs, attempt, doubt: None, is_fickle: false };
        Ok(true)
    }
}
