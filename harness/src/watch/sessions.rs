//! HTTP exchanges, sorted by the client whose cookie they carry.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use netconform_protocols::{Exchange, Message, Side};

use super::Moment;

const MAX_EXCHANGES: usize = 10_000;
const MAX_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Sessions {
    /// By connection.
    unanswered: HashMap<u64, VecDeque<Arc<Message>>>,
    /// Each starts with the exchange that set its cookie. A client that had one already is not followed.
    pub sessions: Vec<Vec<Exchange>>,
    by_cookie: HashMap<String, usize>,
    /// The types of request that came from such clients.
    pub unfollowed: HashSet<String>,
    exchanges: usize,
    bytes: usize,
    pub is_disturbed: bool,
    /// Whether something was not kept.
    pub has_gaps: bool,
}

impl Sessions {
    pub fn add(&mut self, moment: Moment<'_>, from: Side, message: &Arc<Message>) {
        self.bytes += message.bytes.len();
        if self.exchanges >= MAX_EXCHANGES || self.bytes > MAX_BYTES {
            self.has_gaps = true;
            return self.unanswered.clear();
        }
        let unanswered = self.unanswered.entry(moment.connection).or_default();
        if from == Side::Client {
            return unanswered.push_back(message.clone());
        }
        let Some(request) = unanswered.pop_front() else { return };
        let header =
            |message: &Message, name| message.value["headers"][name].as_str().unwrap_or_default().to_owned();
        if let Some(cookie) =
            header(message, "set-cookie").split(';').next().filter(|cookie| !cookie.is_empty())
        {
            self.by_cookie.entry(cookie.to_owned()).or_insert_with(|| {
                self.sessions.push(Vec::new());
                self.sessions.len() - 1
            });
        }
        let cookies = header(message, "set-cookie") + ";" + &header(&request, "cookie");
        match cookies.split(';').find_map(|cookie| self.by_cookie.get(cookie.trim())) {
            Some(&session) => {
                self.exchanges += 1;
                let actor = moment.connection.to_string();
                self.sessions[session].push(Exchange {
                    actor,
                    at: moment.at,
                    request,
                    response: message.clone(),
                });
            }
            None => self.unfollowed.extend(request.kind().map(str::to_owned)),
        }
    }

    pub fn close(&mut self, connection: u64) {
        self.unanswered.remove(&connection);
    }
}
