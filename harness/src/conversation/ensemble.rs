//! Steps that concern more than one actor or moment: strands at once, accounts, invariants and cleaning up.

use std::cell::{Cell, RefCell};

use futures_util::future::join_all;
use netconform_protocols::{Captures, Exchange, Invariant};
use serde_json::Value;

use super::{Conversation, Problem, Progress, Stopwatch};
use crate::Cause;
use crate::evidence::{Breach, Log};
use crate::scenario::{Step, Strand};

const MAX_HISTORY_BYTES: usize = 64 << 20;

/// What all strands of a case share.
#[derive(Default)]
pub(super) struct Ensemble<'a> {
    pub connections: Cell<u64>,
    /// How many things have happened.
    pub entries: Cell<usize>,
    pub log: RefCell<Log>,
    pub stopwatch: Option<Stopwatch<'a>>,
    pub accounts_taken: Cell<usize>,
    history: RefCell<Vec<Exchange>>,
    history_bytes: Cell<usize>,
    /// With the captures as they were when each was put off.
    pub deferred: RefCell<Vec<(&'a [Step], Captures)>>,
}

impl<'a> Conversation<'a> {
    /// Each strand takes its actors along. One that fails does not stop the others, whose requests are under way.
    pub(super) async fn at_once(&mut self, strands: &'a [Strand]) -> Progress {
        let mut forks: Vec<_> = strands.iter().map(|strand| self.fork(strand)).collect();
        let running = forks.iter_mut().zip(strands).map(|(fork, strand)| {
            Box::pin(async move {
                let progress = fork.steps(&strand.steps).await;
                fork.note_end(progress);
            })
        });
        let others = self.beside_actors(join_all(running)).await;
        let mut completed = true;
        for (mut fork, strand) in forks.into_iter().zip(strands) {
            strand
                .actors
                .iter()
                .for_each(|actor| self.actors[*actor] = std::mem::take(&mut fork.actors[*actor]));
            completed &= fork.trial.completed;
            self.captures
                .extend(fork.captures.into_iter().filter(|(name, _)| strand.captures.contains(name)));
            fork.trial.breaches.into_iter().for_each(|breach| self.keep(breach));
            self.trial.skipped = self.trial.skipped.take().or(fork.trial.skipped);
            self.trial.last_send = fork.trial.last_send.or(self.trial.last_send.take());
            self.trial.heard_anything |= fork.trial.heard_anything;
            self.trial.heard_sense |= fork.trial.heard_sense;
            self.trial.saw_close |= fork.trial.saw_close;
            self.trial.refused |= fork.trial.refused;
            self.trial.may_be_loss |= fork.trial.may_be_loss;
            self.trial.notes.append(&mut fork.trial.notes);
            self.trial.transcript.extend(fork.trial.transcript);
        }
        others?;
        if completed { Ok(()) } else { Err(Problem::Reported) }
    }

    fn fork(&mut self, strand: &Strand) -> Self {
        let mut fork = Self {
            captures: self.captures.clone(),
            ensemble: self.ensemble.clone(),
            started: self.started,
            ..Self::new(self.stage, self.case, self.instance)
        };
        strand.actors.iter().for_each(|actor| fork.actors[*actor] = std::mem::take(&mut self.actors[*actor]));
        fork
    }

    /// Gives the actor the next account of the pool, or a new name if there is no pool. Says whether it has a
    /// token to log in with, and not headers that stand for a login.
    pub(super) fn take_account(&mut self, actor: usize) -> Progress<bool> {
        let name = &self.case.actors[actor].name;
        let pool = self
            .stage
            .dialect
            .settings
            .get("accounts")
            .and_then(Value::as_array)
            .filter(|pool| !pool.is_empty());
        let taken = self.ensemble.accounts_taken.replace(self.ensemble.accounts_taken.get() + 1);
        let account = match pool {
            None => serde_json::json!({"token": format!("{:016x}", fastrand::u64(..))}),
            Some(pool) => pool.get(taken).cloned().ok_or_else(|| {
                Problem::Skip(format!("needs more than the {} in the setting `accounts`", pool.len()))
            })?,
        };
        let headers = account["headers"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| (name.to_lowercase(), value.clone()));
        self.actors[actor]
            .session
            .headers
            .extend(headers.chain(account.get("cookie").map(|cookie| ("cookie".to_owned(), cookie.clone()))));
        self.captures
            .extend(["token", "id"].map(|field| (format!("{name}.{field}"), account[field].clone())));
        Ok(account["token"].is_string())
    }

    pub(super) fn remember(&mut self, exchange: Exchange) -> Progress {
        let bytes =
            self.ensemble.history_bytes.get() + exchange.request.bytes.len() + exchange.response.bytes.len();
        if bytes > MAX_HISTORY_BYTES {
            return Err(Breach::new(
                Cause::Excess,
                "the subject floods: over 64 MiB is kept for the invariants",
            )
            .into());
        }
        self.ensemble.history_bytes.set(bytes);
        self.ensemble.history.borrow_mut().push(exchange);
        Ok(())
    }

    pub(super) fn check_invariant(&mut self, invariant: Invariant) {
        let findings = invariant(&self.ensemble.history.borrow(), &self.captures);
        findings
            .iter()
            .for_each(|finding| self.record(self.breach_of(finding, "an invariant does not hold")));
    }

    /// Runs what was put off, last first, once the steps have come to `progress`. It is best effort, so only a
    /// step that fails counts, not a finding.
    pub(super) async fn clean_up(&mut self, progress: Progress) -> Progress {
        let progress = if progress.is_ok() { self.settle().await } else { progress };
        self.note_end(progress);
        let mut trial = std::mem::take(&mut self.trial);
        let mut failed = !trial.completed;
        for (steps, captures) in self.ensemble.deferred.take().into_iter().rev() {
            for (actor, seat) in self.actors.iter_mut().zip(&self.case.actors) {
                // A server may tie what is to be undone to its connection, so a sound one is kept.
                let is_sound = actor.link.is_some() && actor.ending.is_none() && actor.unread().is_empty();
                if !is_sound || (failed && seat.is_http()) {
                    actor.disconnect();
                }
                while failed && actor.take_message().is_some() {}
            }
            trial.cleanup = steps[0].checks.clone();
            (self.captures, self.trial) = (captures, super::Trial::default());
            let progress = self.steps(steps).await;
            failed = progress.is_err();
            // After an earlier failure, this one is likely its consequence.
            if failed && trial.completed {
                self.note_end(progress);
                trial.completed = false;
                trial.breaches.append(&mut self.trial.breaches);
                trial.skipped = self.trial.skipped.take();
            }
        }
        self.trial = trial;
        if self.trial.completed { Ok(()) } else { Err(Problem::Reported) }
    }
}
