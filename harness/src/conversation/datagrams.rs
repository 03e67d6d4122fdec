//! What an actor does by itself on UDP, where a datagram may be lost, late or doubled through nobody's fault.

use std::collections::HashSet;

use netconform_protocols::{Message, Outgoing};

use super::{Conversation, Problem, Progress};

/// For each actor, so that a long case stays small.
const REMEMBERED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Memory {
    /// What was sent last, if it may be sent again and no step has taken a reply since.
    pub unanswered: Option<Vec<Outgoing>>,
    /// Of each message that a step took, its type, or its bytes if it has none.
    taken: HashSet<Vec<u8>>,
    taken_bytes: usize,
}

impl Memory {
    fn likeness(message: &Message) -> &[u8] {
        message.kind().map_or(&message.bytes, str::as_bytes)
    }

    pub fn note_taken(&mut self, message: &Message) {
        if self.taken_bytes > REMEMBERED_BYTES {
            *self = Self { unanswered: self.unanswered.take(), ..Self::default() };
        }
        let likeness = Self::likeness(message);
        self.taken_bytes += if self.taken.insert(likeness.to_vec()) { likeness.len() } else { 0 };
    }

    /// Whether `message` may be a second reply to an earlier request.
    pub fn is_echo(&self, message: &Message) -> bool {
        self.taken.contains(Self::likeness(message))
    }
}

impl Conversation<'_> {
    /// Waits, and while nothing comes, repeats the request that may have been lost and waits again.
    pub(super) async fn asking_again<T>(
        &mut self,
        actor: usize,
        wait: impl AsyncFn(&mut Self) -> Progress<T>,
    ) -> Progress<T> {
        let mut repeats = 0;
        loop {
            let waited = wait(self).await;
            let is_unanswered = matches!(&waited, Err(Problem::Breach(breach)) if breach.timed_out);
            let request = self.actors[actor].datagrams.unanswered.take();
            match request.filter(|_| is_unanswered && repeats < self.stage.dialect.retries()) {
                Some(request) => {
                    repeats += 1;
                    Box::pin(self.send(actor, &request, None, false)).await?;
                    self.actors[actor].datagrams.unanswered = Some(request);
                }
                None => {
                    self.trial.may_be_loss |=
                        is_unanswered && repeats == 0 && self.case.actors[actor].is_udp();
                    if repeats > 0 {
                        let (place, sent) = (self.step.written.span.location(), repeats + 1);
                        self.trial
                            .notes
                            .push(format!("no reply at {place} at first; the request was sent {sent} times"));
                    }
                    return waited;
                }
            }
        }
    }
}
