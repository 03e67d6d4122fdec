//! A case as one of many users runs it: again and again, with its replies timed.

use std::rc::Rc;
use std::time::Duration;

use tokio::time::Instant;

use super::actors::Actor;
use super::ensemble::Ensemble;
use super::http::Session;
use super::{Conversation, Stage, Trial};
use crate::scenario::Case;
use crate::subject::Instance;

/// What lasts from one run to the next.
pub(crate) struct User {
    /// Where its share of the setting `accounts` starts.
    first_account: usize,
    /// HTTP connections that can take another request.
    idle: Vec<Actor>,
}

#[derive(Clone, Copy)]
pub(crate) struct Stopwatch<'a> {
    /// How late the run started, which every request in it is late by too.
    pub lag: Duration,
    /// Takes how long a reply was waited for, and whether it came.
    pub record: &'a dyn Fn(Duration, bool),
}

impl User {
    pub fn new(first_account: usize) -> Self {
        Self { first_account, idle: Vec::new() }
    }

    pub async fn run(
        &mut self,
        stage: &Stage,
        case: &Case,
        instance: &Instance,
        stopwatch: Stopwatch<'_>,
    ) -> Trial {
        let mut conversation = Conversation::new(stage, case, instance);
        let ensemble: &mut Ensemble<'_> =
            Rc::get_mut(&mut conversation.ensemble).expect("no strand has started");
        (ensemble.stopwatch, ensemble.accounts_taken) = (Some(stopwatch), self.first_account.into());
        // Rules stay with their connection.
        let lasts = |actor: usize| {
            case.actors[actor].is_http() && !case.actors[actor].learns_port && case.rules.is_empty()
        };
        for (_, actor) in conversation.actors.iter_mut().enumerate().filter(|(actor, _)| lasts(*actor)) {
            self.idle.pop().into_iter().for_each(|idle| *actor = idle);
        }
        conversation.carry_through().await;
        let has_completed = conversation.trial.completed;
        for (_, actor) in
            conversation.actors.iter_mut().enumerate().filter(|(actor, _)| has_completed && lasts(*actor))
        {
            if actor.link.as_ref().is_some_and(|link| !link.is_spent())
                && !actor.has_own_rules
                && actor.port.is_none()
            {
                let session = Session::at(std::mem::take(&mut actor.session.origin));
                self.idle.push(Actor {
                    link: actor.link.take(),
                    last_heard: actor.last_heard,
                    session,
                    ..Actor::default()
                });
            }
        }
        conversation.conclude()
    }
}

impl Conversation<'_> {
    pub(super) fn note_asked(&mut self, actor: usize, intended: Option<Instant>, requests: usize) {
        // Only HTTP is sure to answer what was sent earlier.
        let earlier = self.actors[actor].asked.filter(|_| self.case.actors[actor].is_http());
        self.actors[actor].asked = intended.map(|at| (at, requests + earlier.map_or(0, |(_, owed)| owed)));
    }

    /// For a step that has waited for a message, with `asked` as it was before any request was sent again.
    pub(super) fn time_reply(&mut self, actor: usize, asked: Option<(Instant, usize)>) {
        let (Some(stopwatch), Some((at, owed))) = (self.ensemble.stopwatch, asked) else { return };
        self.actors[actor].asked = (owed > 1).then_some((at, owed - 1));
        (stopwatch.record)(at.elapsed() + stopwatch.lag, self.actors[actor].last_heard >= Some(at));
    }
}
