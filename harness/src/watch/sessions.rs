//! HTTP exchanges, sorted by the client whose cookie they carry.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use netconform_protocols::{Exchange, Message, Side};

use super::Moment;

const MAX_WEIGHT: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Sessions {
    /// By connection.
    unanswered: HashMap<u64, VecDeque<Arc<Message>>>,
    /// Connections on which the client may not see what the server meant.
    disturbed: HashSet<u64>,
    /// Each starts with the exchange that set its cookie, and ends where it could no longer be followed.
    pub sessions: Vec<Vec<Exchange>>,
    by_cookie: HashMap<String, usize>,
    /// The types of request that are in no session.
    pub unfollowed: HashSet<String>,
    weight: usize,
}

fn cookies<'a>(message: &'a Message, header: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    message.value["headers"][header]
        .as_str()
        .unwrap_or_default()
        .split(';')
        .map(str::trim)
        .filter(|cookie| !cookie.is_empty())
}

impl Sessions {
    pub fn add(&mut self, moment: Moment<'_>, from: Side, message: &Arc<Message>) {
        self.weight += message.weight();
        if self.weight > MAX_WEIGHT || self.disturbed.contains(&moment.connection) {
            self.close_requests(moment.connection);
            if from == Side::Client {
                self.abandon(message);
            }
            return;
        }
        let unanswered = self.unanswered.entry(moment.connection).or_default();
        if from == Side::Client {
            return unanswered.push_back(message.clone());
        }
        let Some(request) = unanswered.pop_front() else { return };
        let given = cookies(message, "set-cookie").next();
        if let Some(cookie) = given.filter(|cookie| !self.by_cookie.contains_key(*cookie)) {
            self.by_cookie.insert(cookie.to_owned(), self.sessions.len());
            self.sessions.push(Vec::new());
        }
        let session = given
            .into_iter()
            .chain(cookies(&request, "cookie"))
            .find_map(|cookie| self.by_cookie.get(cookie))
            .copied();
        match session {
            Some(session) => {
                let actor = moment.connection.to_string();
                self.sessions[session].push(Exchange {
                    actor,
                    at: moment.at,
                    request,
                    response: message.clone(),
                });
            }
            None => self.abandon(&request),
        }
    }

    /// Its client is followed no further.
    fn abandon(&mut self, request: &Message) {
        cookies(request, "cookie").for_each(|cookie| _ = self.by_cookie.remove(cookie));
        self.unfollowed.extend(request.kind().map(str::to_owned));
    }

    fn close_requests(&mut self, connection: u64) {
        self.unanswered.remove(&connection).into_iter().flatten().for_each(|request| self.abandon(&request));
    }

    pub fn disturb(&mut self, connection: u64) {
        self.disturbed.insert(connection);
        self.close_requests(connection);
    }

    /// Each client is followed again from its next login.
    pub fn disturb_all(&mut self) {
        self.by_cookie.clear();
    }

    pub fn close(&mut self, connection: u64) {
        self.disturbed.remove(&connection);
        self.close_requests(connection);
    }
}
