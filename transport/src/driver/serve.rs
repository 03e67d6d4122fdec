//! The task of one connection of a mock.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use netconform_syntax::Error;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::Observation;
use super::shared::Shared;
use crate::{ConnectionId, Ending, Event, Finish, Link, Prepared, RuleSet};

/// How long a peer may take to read what precedes a close.
const LINGER: Duration = Duration::from_secs(60);
/// How much a peer that has stopped reading is sent unasked before it is given up.
const MAX_UNASKED_BYTES: usize = 1 << 20;

pub(super) enum Order {
    Send(Value),
    SendPrepared(Arc<Prepared>),
    Trust,
    Rules(Arc<RuleSet>),
    Close,
    /// A user's, which ends even a stall.
    Finish(Finish),
}

/// Its orders are boxed, since even an empty one has room for 32.
pub(super) type Mailbox = mpsc::UnboundedReceiver<Box<Order>>;

struct Served {
    shared: Arc<Shared>,
    id: ConnectionId,
    link: Box<Link>,
}

impl Drop for Served {
    /// The mock may be stopped inside a message, which is then neither right nor wrong.
    fn drop(&mut self) {
        if self.link.is_open() && !self.link.unread().is_empty() {
            (self.shared.observer)(Observation::Doubt(self.id, &self.link.unfinished()));
        }
    }
}

/// Carries one connection until it is closed. A mailbox that is dropped asks for that too.
pub(super) async fn serve(shared: Arc<Shared>, id: ConnectionId, link: Box<Link>, mut mailbox: Mailbox) {
    let Served { shared, link, .. } = &mut Served { shared, id, link };
    let (mut give_up_at, mut replies, mut unasked_bytes) = (None, VecDeque::new(), 0);
    while link.is_open() {
        let is_reply = !replies.is_empty();
        // Orders come first, so that replies keep the order of their requests.
        let order = match replies.pop_front().or_else(|| mailbox.try_recv().ok().map(|order| *order)) {
            Some(order) => Some(order),
            None => tokio::select! {
                biased;
                order = mailbox.recv(), if give_up_at.is_none() => order.map(|order| *order),
                event = poll_fn(|cx| link.poll_event(cx, true)) => {
                    shared.unless_hung().await;
                    link.take_has_fired().then(|| shared.note_disturbance(id));
                    shared.dispatch(id, &event, link, &mut replies);
                    continue;
                }
                () = async { sleep_until(give_up_at.unwrap_or(shared.started)).await }, if give_up_at.is_some() => break,
            },
        };
        shared.unless_hung().await;
        let backlog = link.backlog();
        let sent = match order.unwrap_or(Order::Close) {
            Order::Send(message) => link.send(&message),
            Order::SendPrepared(message) => link.send_prepared(&message),
            Order::Trust => {
                link.allowance = None;
                continue;
            }
            Order::Rules(rules) => {
                link.replace_rules(rules);
                continue;
            }
            Order::Finish(how) if how == Finish::Reset || (how == Finish::Close && link.is_stalled()) => {
                (how == Finish::Reset).then(|| link.abort());
                break;
            }
            Order::Finish(how @ (Finish::HalfClose | Finish::Stall)) => {
                link.finish(how);
                continue;
            }
            Order::Close | Order::Finish(_) => {
                link.finish(Finish::Close);
                give_up_at = Some(Instant::now() + LINGER);
                continue;
            }
        };
        link.take_has_fired().then(|| shared.note_disturbance(id));
        if let Err(error) = sent {
            let fault = Event::Fault(Error::new(format!("cannot send a message: {error}")));
            shared.dispatch(id, &fault, link, &mut replies);
        }
        unasked_bytes = match link.is_blocked() {
            true => unasked_bytes + if is_reply { 0 } else { link.backlog().saturating_sub(backlog) },
            false => 0,
        };
        if unasked_bytes > MAX_UNASKED_BYTES {
            link.abort();
            shared.dispatch(id, &Event::Closed(Ending::Overflow), link, &mut replies);
        }
    }
    shared.dispatch(id, &Event::Closed(Ending::WeClosed), link, &mut replies);
}
