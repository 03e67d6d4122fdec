//! The two actors that have no connection of their own: a client's adapter, and the mock that serves a client.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Message, Mismatch, Side};
use netconform_transport::{Door, Event, Mock, Observation};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::{Conversation, Problem, Progress, Stage};
use crate::Cause;
use crate::evidence::{Breach, Happened};
use crate::scenario::{Case, Place};
use crate::subject::Instance;

/// Far more than a case reads in one step; beyond it, the case has failed as a flood anyway.
const QUEUED_EVENTS: usize = 1 << 18;
const NO_OPERATIONS: &str = "needs a client that takes operations, through --spawn and an adapter";

impl<'a> Conversation<'a> {
    /// Connects the adapter's results, and the journal of the case's mock, to their actors. The future serves
    /// that mock, and never ends.
    pub(super) fn start_peers(&mut self) -> impl Future<Output = ()> + use<'a> {
        let mut journal = None;
        for (actor, seat) in self.actors.iter_mut().zip(&self.case.actors) {
            actor.feed = match seat.place {
                Place::Wire(_) => None,
                Place::Adapter => self.instance.take_results(),
                Place::Mock => {
                    let (sender, receiver) = mpsc::channel(QUEUED_EVENTS);
                    journal = Some(sender);
                    Some(receiver)
                }
            };
        }
        serve(self.stage, self.case, self.instance, journal)
    }

    /// A client that takes no operations is left to do this by itself.
    pub(super) fn call(&mut self, actor: usize, operation: Value) {
        if self.instance.call(operation.clone()) {
            self.trial.last_send = Some(self.step.written.span.clone());
            self.log(
                actor,
                Happened::Message(
                    Side::Server,
                    Arc::new(Message { value: operation, ..Message::raw(Vec::new()) }),
                ),
            );
        }
    }

    pub(super) fn require_adapter(&self, actor: usize) -> Progress {
        if self.actors[actor].feed.is_some() { Ok(()) } else { Err(Problem::Skip(NO_OPERATIONS.into())) }
    }

    /// Stops the case at a line of the adapter's that is no result.
    pub(super) fn vet_result(result: &Message) -> Progress {
        if result.value["unsupported"] == true {
            return Err(Problem::Skip("the adapter does not support an operation".into()));
        }
        if result.value["ok"].is_boolean() {
            return Ok(());
        }
        let line = String::from_utf8_lossy(&result.bytes[..result.bytes.len().min(200)]).into_owned();
        let summary = "the adapter, not the client, is at fault: its stdout is for results alone";
        Err(Breach {
            cause: Cause::Scenario,
            checks: Some([].into()),
            ..Breach::step(summary, r#"a line such as {"ok":true}"#, line)
        }
        .into())
    }
}

pub(super) fn wrong_result(result: &Message, expected: String, mismatch: Option<Mismatch>) -> Breach {
    match mismatch.filter(|mismatch| mismatch.path.starts_with("value")) {
        Some(mismatch) => Breach::of_mismatch("the client returned a wrong value, and no error", mismatch),
        None if result.value["ok"] == true => {
            Breach::step("the client reported success, and wrongly", expected, result.brief())
        }
        None => Breach::step("the client reported an error", expected, result.brief()),
    }
}

async fn serve(stage: &Stage, case: &Case, instance: &Instance, journal: Option<mpsc::Sender<Event>>) {
    let (Some(dialect), Some(journal)) = (&case.mock, journal) else { return pending().await };
    let (relay, connections) = mpsc::channel(1);
    let accept = async {
        let mut kept = instance.take_kept(&dialect.endpoint);
        loop {
            let connection = match kept.take() {
                Some(connection) => Ok(connection),
                None => instance.open(&dialect.endpoint, Instant::now() + Duration::from_secs(3600)).await,
            };
            match connection {
                Ok(connection) => _ = relay.send(connection).await,
                Err(_) => pending().await,
            }
        }
    };
    let observer = Box::new(move |observation: Observation<'_>| match observation {
        // A client may open and close connections as it likes.
        Observation::Event(_, event) if !matches!(event, Event::Closed(_)) => {
            _ = journal.try_send(event.clone())
        }
        _ => {}
    });
    let own = stage.mocks.mock(dialect, Side::Server).expect("the options were checked against the plan");
    let rules = [case.rules.clone(), own.rules].concat();
    let mock = Mock { rules, scale: stage.scale, reports_sent: true, ..own };
    tokio::join!(
        accept,
        mock.run(
            vec![(dialect.clone(), Door::Relay(instance.address(&dialect.endpoint).clone(), connections))],
            mpsc::channel(1).1,
            observer
        )
    );
}
