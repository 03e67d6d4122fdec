//! The users, and when each of their runs is due.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{Instant, sleep, sleep_until};

use super::Loading;
use super::tally::Tally;
use crate::conversation::{Stopwatch, Trial, User};
use crate::runner::{Worker, attach_output};
use crate::scenario::Checks;
use crate::subject::Instance;
use crate::{Case, Cause, Event};

/// A timer fires up to this late, which would otherwise count against the subject.
const TIMER_STEP: Duration = Duration::from_millis(1);
/// However many runs never started, their waits are counted in this many steps.
const UNSTARTED_BATCHES: u64 = 10_000;
const WATCH_PERIOD: Duration = Duration::from_millis(100);
/// How long after the last of a number of runs was due they may still start.
const LAST_CALL: Duration = Duration::from_secs(1);
/// A load may tolerate some loss, so one run that hears nothing proves no fall.
const WITNESS_TRIES: usize = 3;

pub struct Crowd<'a> {
    worker: &'a Worker<'a>,
    cases: &'a [&'a Case],
    loading: &'a Loading,
    tally: &'a RefCell<Tally>,
    started: Instant,
    /// How many runs have been handed to users.
    taken: Cell<u64>,
    /// Further runs would show nothing new.
    is_futile: Cell<bool>,
}

impl<'a> Crowd<'a> {
    pub fn new(
        worker: &'a Worker<'a>,
        cases: &'a [&'a Case],
        loading: &'a Loading,
        tally: &'a RefCell<Tally>,
    ) -> Self {
        let started = Instant::now();
        tally.borrow_mut().start(started);
        Self { worker, cases, loading, tally, started, taken: Cell::new(0), is_futile: Cell::new(false) }
    }

    /// Runs that are under way when the time is up are seen to their end.
    pub async fn run(&self, listener: &mut dyn FnMut(Event<'_>)) {
        let Some(instance) = &self.worker.instance else { return };
        instance.discard_kept().await;
        let accounts = self.cases.iter().map(|case| case.actors.len()).max().unwrap_or(0);
        let users = (0..self.loading.users).map(|number| self.serve(User::new(number * accounts), instance));
        let watch = async {
            while instance.exit().is_none() {
                listener(Event::Running(&self.tally.borrow().progress()));
                sleep(WATCH_PERIOD).await;
            }
            self.is_futile.set(true);
        };
        tokio::select! {
            // They are one task, whose budget would run out before the last of them had its turn.
            _ = tokio::task::unconstrained(join_all(users)) => {}
            () = watch => {}
        }
        self.loading
            .rate
            .filter(|_| !self.is_futile.get())
            .into_iter()
            .for_each(|rate| self.count_unstarted(rate));
    }

    /// For a protocol with no probe: the fall of a subject that no longer answers a case that it once completed.
    pub async fn call_witness(&self) -> Option<Trial> {
        let (instance, case) = (self.worker.instance.as_ref()?, self.cases[self.tally.borrow().witness()?]);
        let (mut trial, stopwatch) =
            (Trial::default(), Stopwatch { lag: Duration::ZERO, record: &|_, _| {} });
        for _ in 0..WITNESS_TRIES {
            trial = User::new(0).run(self.worker.launcher.stage, case, instance, stopwatch).await;
            if trial.completed || trial.heard_anything {
                return None;
            }
        }
        attach_output(instance, &mut trial).await;
        let breach = trial.breaches.last_mut().filter(|breach| breach.cause != Cause::Scenario)?;
        breach.cause = if breach.timed_out { Cause::Hang } else { Cause::Crash };
        breach.summary = format!("the subject no longer answers after the load: {}", breach.summary);
        breach.checks = Some(Checks::default());
        Some(trial)
    }

    fn count_unstarted(&self, rate: f64) {
        let (mut tally, taken) = (self.tally.borrow_mut(), self.taken.get());
        let in_time = self.loading.duration.map(|duration| (duration.as_secs_f64() * rate).ceil() as u64);
        let all = in_time.into_iter().chain(self.loading.runs).min().unwrap_or(taken);
        let batch = all.saturating_sub(taken).div_ceil(UNSTARTED_BATCHES).max(1);
        for first in (taken..all).step_by(batch as usize) {
            let runs = batch.min(all - first);
            self.due(first + runs - 1).into_iter().for_each(|due| tally.add_unstarted(runs, due.elapsed()));
        }
        let next_due = Duration::from_secs_f64(taken as f64 / rate);
        tally.prolong(
            self.started + self.loading.duration.map_or(next_due, |duration| duration.min(next_due)),
        );
    }

    /// When the run of this number is to start, if it is part of the load.
    fn due(&self, number: u64) -> Option<Instant> {
        let offset = match self.loading.rate {
            Some(rate) => Duration::try_from_secs_f64(number as f64 / rate).ok()?,
            None => self.started.elapsed(),
        };
        let is_part = self.loading.duration.is_none_or(|duration| offset < duration)
            && self.loading.runs.is_none_or(|runs| number < runs);
        is_part.then(|| self.started + offset)
    }

    async fn serve(&self, mut user: User, instance: &Instance) {
        let record = |waited, has_come| self.tally.borrow_mut().add_reply(waited, has_come);
        let last_call = self.loading.runs.zip(self.loading.rate).and_then(|(runs, rate)| {
            Duration::try_from_secs_f64(runs as f64 / rate).ok()?.checked_add(LAST_CALL)
        });
        let end = self.loading.duration.into_iter().chain(last_call).min();
        let is_over = || self.is_futile.get() || end.is_some_and(|end| self.started.elapsed() >= end);
        while let Some(due) = self.due(self.taken.get()).filter(|_| !is_over()) {
            let index = (self.taken.replace(self.taken.get() + 1) % self.cases.len() as u64) as usize;
            let mut lag = Duration::ZERO;
            if self.loading.rate.is_some() {
                if due > Instant::now() + TIMER_STEP {
                    sleep_until(due - TIMER_STEP).await;
                }
                lag = due.elapsed();
            }
            let stopwatch = Stopwatch { lag, record: &record };
            let mut trial =
                user.run(self.worker.launcher.stage, self.cases[index], instance, stopwatch).await;
            if !trial.completed {
                attach_output(instance, &mut trial).await;
                let is_ours = trial.breaches.iter().any(|breach| breach.cause == Cause::Scenario);
                self.is_futile.update(|is_futile| is_futile || is_ours);
            }
            // A run that never waits would keep the thread from the other users, and from an interrupt.
            if !trial.heard_anything {
                tokio::task::yield_now().await;
            }
            self.tally.borrow_mut().add_run(index, trial);
        }
    }
}
