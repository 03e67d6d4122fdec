//! What an actor does by itself on HTTP: default headers, cookies, and a new connection when the old is spent.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use cookie_store::CookieStore;
use netconform_protocols::{Message, Origin, Side};
use serde_json::{Map, Value};
use tokio::time::Instant;
use url::Url;

use super::{Conversation, Progress, spoken};
use crate::evidence::Breach;
use crate::scenario::Poll;

/// A server may close an idle connection just as a request is sent. Repeating the request could apply it twice,
/// so a connection that has been idle this long is not used again.
const IDLE_LIMIT: Duration = Duration::from_secs(1);

/// It outlasts the actor's connections.
#[derive(Default)]
pub(super) struct Session {
    pub headers: Map<String, Value>,
    pub origin: Origin,
    jar: Option<CookieStore>,
    pub unanswered: VecDeque<Arc<Message>>,
}

impl Session {
    pub fn at(origin: Origin) -> Self {
        Self { origin, ..Self::default() }
    }

    fn url(&self, request: &Value) -> Option<Url> {
        let scheme = if self.origin.secure { "https" } else { "http" };
        let (host, base_path) = (self.origin.host(), &self.origin.base_path);
        Url::parse(&format!("{scheme}://{host}{base_path}{}", request["path"].as_str()?)).ok()
    }

    /// Adds the headers that the message does not give itself.
    pub fn complete(&self, from: Side, message: &mut Value) {
        let cookies = self.jar.as_ref().and_then(|jar| {
            let mut cookies = jar.matches(&self.url(message)?);
            // The order of RFC 6265: longer paths first, then as they were set.
            cookies.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
            let pairs: Vec<_> =
                cookies.iter().map(|cookie| format!("{}={}", cookie.name(), cookie.value())).collect();
            (!pairs.is_empty()).then(|| ("cookie".to_owned(), pairs.join("; ").into()))
        });
        // A client then makes a new connection for each request, so the next step knows where to listen.
        let closing = (from == Side::Server).then(|| ("connection".to_owned(), "close".into()));
        for (name, value) in self.headers.clone().into_iter().chain(cookies).chain(closing) {
            if let Some(fields) = message.as_object_mut().filter(|fields| !fields.contains_key("hex"))
                && let Value::Object(headers) = fields.entry("headers").or_insert_with(|| Map::new().into())
            {
                headers.entry(name).or_insert(value);
            }
        }
    }

    /// Takes the cookies of a response, and returns its request.
    pub fn answer(&mut self, response: &Message) -> Option<Arc<Message>> {
        let request = self.unanswered.pop_front()?;
        if let Some(lines) = response.value["headers"]["set-cookie"].as_str()
            && let Some(url) = self.url(&request.value)
        {
            // A browser too would ignore a cookie that is malformed or not for this host.
            lines.lines().for_each(|line| _ = self.jar.get_or_insert_default().parse(line, &url));
        }
        Some(request)
    }
}

impl Conversation<'_> {
    /// Lets go of a connection that cannot carry the next exchange.
    pub(super) fn drop_spent_connection(&mut self, actor: usize) {
        let is_server = self.stage.role == Side::Server;
        let actor = &mut self.actors[actor];
        let is_idle = is_server && actor.last_heard.is_some_and(|heard| heard.elapsed() > IDLE_LIMIT);
        let is_clear = actor.inbox.is_empty() && actor.session.unanswered.is_empty();
        if is_clear
            && actor
                .link
                .as_ref()
                .is_some_and(|link| link.unread().is_empty() && (is_idle || link.is_spent()))
        {
            actor.disconnect();
        }
    }

    /// A response that is still due is waited for, so that it is left over however slow it is.
    pub(super) async fn await_responses(&mut self, actor: usize) -> Progress {
        let settled = |actor: &super::Actor| {
            actor.session.unanswered.is_empty() || actor.ending.is_some() || !actor.inbox.is_empty()
        };
        if self.stage.role == Side::Server
            && !settled(&self.actors[actor])
            && !self.pump(Instant::now() + self.timeout(), None, |actors| settled(&actors[actor])).await?
        {
            return Err(Breach::step("a request was never answered", "a response", "nothing").into());
        }
        Ok(())
    }

    pub(super) async fn poll(&mut self, actor: usize, poll: &Poll) -> Progress {
        let (started, patience) = (Instant::now(), self.real_time(poll.window));
        for tried in 1.. {
            self.send(actor, &poll.request, None, false).await?;
            let response = self.next_response(actor).await;
            self.time_reply(actor, self.actors[actor].asked);
            let response = response?;
            if poll.until.matches(&response.value, &mut self.captures) {
                let taken = started.elapsed();
                if taken <= patience {
                    break;
                }
                let (expected, actual) =
                    (format!("within {}", spoken(patience)), format!("after {}", spoken(taken)));
                return Err(Breach::step("the awaited response came too late", expected, actual).into());
            }
            if let Some(mismatch) =
                poll.meanwhile.as_ref().and_then(|allowed| allowed.mismatch(&response.value, &self.captures))
            {
                return Err(Breach::of_mismatch(
                    "a poll got a response that is neither the awaited one nor one to wait on",
                    mismatch,
                )
                .into());
            }
            let next = Instant::now() + self.stage.scale.to_real(poll.period);
            if let Some(mismatch) = poll
                .until
                .mismatch(&response.value, &self.captures)
                .filter(|_| tried == poll.tries || next > started + patience)
            {
                let limit = if tried == poll.tries { format!("{tried} polls") } else { spoken(patience) };
                return Err(Breach::of_mismatch(
                    &format!("the awaited response did not come within {limit}"),
                    mismatch,
                )
                .into());
            }
            self.pump(next, None, |_| false).await?;
        }
        Ok(())
    }
}
