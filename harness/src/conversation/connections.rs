//! Opening and ending an actor's connection.

use std::time::Duration;

use netconform_protocols::{Side, Template};
use netconform_transport::Finish;
use tokio::time::Instant;

use super::actors::Actor;
use super::{Conversation, PARTING, Problem, Progress};
use crate::Cause;
use crate::evidence::Breach;
use crate::scenario::{Place, Seat};

/// How long a subject that does not close after our FIN is watched for further messages.
const LAST_WORDS: Duration = Duration::from_millis(25);

impl Conversation<'_> {
    pub(super) async fn ensure_open(&mut self, actor: usize) -> Progress {
        match &self.actors[actor] {
            _ if matches!(self.case.actors[actor].place, Place::Adapter) => self.require_adapter(actor),
            Actor { link: Some(_), .. } | Actor { feed: Some(_), .. } => Ok(()),
            Actor { closed_by_case: true, .. } => Err(Breach::new(
                Cause::Scenario,
                "an earlier step closed this connection; open a new one first",
            )
            .into()),
            // Connecting is a large future, which every step would otherwise carry and copy.
            _ => Box::pin(self.open(actor, self.timeout() + self.starting_time(), None)).await,
        }
    }

    pub(super) async fn reconnect(
        &mut self,
        actor: usize,
        patience: Duration,
        port: Option<&Template>,
    ) -> Progress {
        let port = port.map(|port| port.fill(&self.captures)).map(|port| {
            let number = port.as_u64().or_else(|| port.as_str()?.parse().ok());
            let number = number.and_then(|number| u16::try_from(number).ok()).filter(|number| *number > 0);
            number.ok_or_else(|| {
                Problem::from(Breach::step("the subject named no port", "1 to 65535", port.to_string()))
            })
        });
        let port = port.transpose()?;
        if self.stage.role == Side::Server {
            self.part(actor, PARTING).await?;
            // The probe's connection is not new.
            self.instance.discard_kept().await;
        }
        self.close(actor, Finish::Close).await?;
        Box::pin(self.open(actor, patience, port)).await
    }

    async fn open(&mut self, actor: usize, patience: Duration, port: Option<u16>) -> Progress {
        let (endpoint, instance, deadline) = (self.endpoint(actor), self.instance, Instant::now() + patience);
        let port = port.or(self.actors[actor].port);
        let opened = match (port, instance.take_kept(endpoint)) {
            (_, Some(connection)) => Ok(connection),
            (Some(port), None) => self.beside_actors(instance.open_port(endpoint, port, deadline)).await?,
            (None, None) => self.beside_actors(instance.open(endpoint, deadline)).await?,
        };
        self.attach(
            actor,
            opened.map_err(|reason| Breach::step("no new connection was made", "a connection", reason))?,
        );
        self.actors[actor].port = port;
        Ok(())
    }

    pub(super) async fn close(&mut self, actor: usize, finish: Finish) -> Progress {
        if self.actors[actor].link.is_none() {
            return Ok(());
        }
        self.await_whole_message(actor).await?;
        self.actors[actor].link().finish(finish);
        self.flush(actor).await?;
        if finish == Finish::HalfClose {
            self.note(actor, "half-closed by netconform".to_owned());
            return Ok(());
        }
        self.refuse_leftovers(actor)?;
        self.actors[actor].disconnect();
        self.actors[actor].closed_by_case = !self.case.actors[actor].is_http();
        Ok(())
    }

    /// Refuses what is left over so far, and keeps the connections.
    pub(super) async fn settle(&mut self) -> Progress {
        for actor in 0..self.actors.len() {
            if self.actors[actor].link.is_some() {
                self.await_whole_message(actor).await?;
                self.await_responses(actor).await?;
                self.refuse_leftovers(actor)?;
            }
        }
        Ok(())
    }

    pub(super) async fn wind_up(&mut self) -> Progress {
        // Datagrams have no FIN to wait for, so one pause serves all their actors.
        if self.case.actors.iter().any(Seat::is_udp) {
            self.pump(Instant::now() + LAST_WORDS, None, |_| false).await?;
        }
        for actor in 0..self.actors.len() {
            self.part(actor, LAST_WORDS).await?;
        }
        Ok(())
    }

    /// Sends a FIN, so that whatever the subject still had to say arrives before its own.
    pub(super) async fn part(&mut self, actor: usize, patience: Duration) -> Progress {
        if self.actors[actor].link.is_none() {
            return Ok(());
        }
        self.await_whole_message(actor).await?;
        if self.case.actors[actor].is_http() || self.case.actors[actor].is_udp() {
            self.await_responses(actor).await?;
            return self.refuse_leftovers(actor);
        }
        let saw_close = self.trial.saw_close;
        self.actors[actor].link().finish(Finish::HalfClose);
        self.actors[actor].link().anticipate(Vec::new());
        if self.pump(Instant::now() + patience, Some(actor), |actors| actors[actor].ending.is_some()).await? {
            self.await_whole_message(actor).await?;
        }
        self.refuse_leftovers(actor)?;
        self.trial.saw_close = saw_close;
        Ok(())
    }

    /// A message that has begun must end before its connection does.
    async fn await_whole_message(&mut self, actor: usize) -> Progress {
        let whole = |actor: &Actor| {
            actor.link.as_ref().is_none_or(|link| !link.is_framed() || link.unread().is_empty())
        };
        if whole(&self.actors[actor]) {
            return Ok(());
        }
        self.pump(Instant::now() + self.timeout(), None, |actors| {
            whole(&actors[actor]) || actors[actor].ending.is_some()
        })
        .await?;
        if whole(&self.actors[actor]) {
            Ok(())
        } else {
            Err(self.unfinished(actor, "no further bytes").into())
        }
    }
}
