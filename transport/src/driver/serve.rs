//! The task of one connection of a mock.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use netconform_syntax::Error;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::Shared;
use crate::{ConnectionId, Event, Finish, Link, Prepared};

/// How long a peer may take to read what precedes a close.
const LINGER: Duration = Duration::from_secs(60);

pub(super) enum Order {
    Send(Value),
    SendPrepared(Arc<Prepared>),
    Trust,
    Close,
}

/// Carries one connection until it is closed. A mailbox that is dropped asks for that too.
pub(super) async fn serve(
    shared: Arc<Shared>,
    id: ConnectionId,
    mut link: Link,
    mut mailbox: mpsc::UnboundedReceiver<Order>,
) {
    let (mut give_up_at, mut replies) = (None, VecDeque::new());
    while link.is_open() {
        // Orders come first, so that replies keep the order of their requests.
        let order = match replies.pop_front().or_else(|| mailbox.try_recv().ok()) {
            Some(order) => Some(order),
            None => tokio::select! {
                biased;
                order = mailbox.recv(), if give_up_at.is_none() => order,
                event = poll_fn(|cx| link.poll_event(cx, true)) => {
                    shared.unless_hung().await;
                    shared.dispatch(id, &event, &link, &mut replies);
                    continue;
                }
                () = async { sleep_until(give_up_at.unwrap_or(shared.started)).await }, if give_up_at.is_some() => break,
            },
        };
        shared.unless_hung().await;
        let sent = match order {
            Some(Order::Send(message)) => link.send(&message),
            Some(Order::SendPrepared(message)) => link.send_prepared(&message),
            Some(Order::Trust) => {
                link.allowance = None;
                continue;
            }
            Some(Order::Close) | None => {
                link.finish(Finish::Close);
                give_up_at = Some(Instant::now() + LINGER);
                continue;
            }
        };
        if let Err(error) = sent {
            let fault = Event::Fault(Error::new(format!("cannot send a message: {error}")));
            shared.dispatch(id, &fault, &link, &mut replies);
        }
    }
    shared.close(id);
}
