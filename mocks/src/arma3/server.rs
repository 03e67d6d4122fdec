//! The game server's query port.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Message};
use netconform_syntax::Result;
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Value, json};

use super::replies::Replies;

pub struct Server {
    replies: Replies,
    challenges_info: bool,
    /// Keys the tokens, so that only who receives at an address learns its token.
    secret: u128,
    peers: BTreeMap<ConnectionId, Peer>,
}

struct Peer {
    token: String,
    is_proven: bool,
}

impl Server {
    pub fn new(dialect: &Arc<Dialect>) -> Result<Self> {
        let challenges_info = dialect.settings.text("challenge_info") == "yes";
        Ok(Self {
            replies: Replies::new(dialect)?,
            challenges_info,
            secret: crate::dice(&dialect.settings).u128(..),
            peers: BTreeMap::new(),
        })
    }

    fn answer(&mut self, id: ConnectionId, request: &Message, actions: &mut Vec<Action>) {
        let (reply, needs_token) = match request.kind() {
            Some("info_request") => (&self.replies.info, self.challenges_info),
            Some("players_request") => (&self.replies.players, true),
            Some("rules_request") => (&self.replies.rules, true),
            _ => return,
        };
        let Some(peer) = self.peers.get_mut(&id) else { return };
        let has_token = request.value["token"] == peer.token;
        if has_token && !std::mem::replace(&mut peer.is_proven, true) {
            actions.push(Action::Trust(id));
        }
        actions.push(match has_token || !needs_token {
            true => Action::SendPrepared(id, reply.clone()),
            false => Action::Send(id, json!({"type": "challenge", "token": peer.token})),
        });
    }
}

impl Machine for Server {
    fn handle(&mut self, input: Input<'_>, _: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Opened(id, opening) => {
                // Clients take both ends of the range for no token.
                let digest = md5::compute(format!("{}{}", opening.peer.ip(), self.secret));
                let token = (u128::from_le_bytes(digest.0) as u32).clamp(1, u32::MAX - 1);
                self.peers.insert(id, Peer { token: format!("{token:08x}"), is_proven: false });
            }
            Input::Message(id, request) if request.findings.is_empty() => self.answer(id, request, actions),
            Input::Closed(id) => _ = self.peers.remove(&id),
            _ => {}
        }
    }

    fn state(&self) -> Value {
        let proven: Vec<_> = self.peers.iter().filter(|(_, peer)| peer.is_proven).map(|(id, _)| id).collect();
        json!({"proven": proven})
    }

    fn reconfigure(&mut self, dialect: &Arc<Dialect>, _: Duration, _: &mut Vec<Action>) -> Result<()> {
        let new = Self::new(dialect)?;
        *self = Self { secret: self.secret, peers: std::mem::take(&mut self.peers), ..new };
        Ok(())
    }

    fn deadline(&self) -> Option<Duration> {
        None
    }
}
