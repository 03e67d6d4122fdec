//! Who is calling. Any ticket names an account, and a login gives it a session cookie.

use std::collections::{HashMap, VecDeque};

use netconform_protocols::Settings;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Refusal, UserId, uuid};

pub const COOKIE: &str = "bhvrSession";
const MAX_TICKET_BYTES: usize = 4096;
const SESSIONS_PER_ACCOUNT: usize = 8;

/// An entry of the setting `accounts`.
#[derive(Deserialize)]
struct Listed {
    id: Option<UserId>,
    cookie: Option<String>,
    #[serde(default)]
    headers: Map<String, Value>,
}

pub struct Accounts {
    random: fastrand::Rng,
    limit: usize,
    /// By the digest of the ticket, which may be long: the id and its sessions, oldest first.
    accounts: HashMap<[u8; 16], (UserId, VecDeque<String>)>,
    sessions: HashMap<String, UserId>,
    listed: Vec<Listed>,
}

impl Accounts {
    pub fn new(settings: &Settings, random: fastrand::Rng) -> Self {
        Self {
            random,
            limit: settings.data("max_players"),
            accounts: HashMap::new(),
            sessions: HashMap::new(),
            listed: settings.data("accounts"),
        }
    }

    pub fn reconfigure(&mut self, settings: &Settings) {
        (self.limit, self.listed) = (settings.data("max_players"), settings.data("accounts"));
    }

    pub fn listed_ids(&self) -> impl Iterator<Item = &UserId> {
        self.listed.iter().filter_map(|listed| listed.id.as_ref())
    }

    /// The user, and the value of a new session's cookie.
    pub fn log_in(&mut self, ticket: &str) -> Result<(UserId, String), Refusal> {
        if ticket.is_empty() || ticket.len() > MAX_TICKET_BYTES {
            return Err((401, "the ticket is missing or too long"));
        }
        let digest = md5::compute(ticket).0;
        if self.accounts.len() >= self.limit && !self.accounts.contains_key(&digest) {
            return Err((429, "there are as many accounts as `max_players` allows"));
        }
        let (user, sessions) =
            self.accounts.entry(digest).or_insert_with(|| (uuid(&mut self.random).into(), VecDeque::new()));
        if sessions.len() == SESSIONS_PER_ACCOUNT {
            sessions.pop_front().map(|oldest| self.sessions.remove(&oldest));
        }
        let session = uuid(&mut self.random);
        sessions.push_back(session.clone());
        self.sessions.insert(session.clone(), user.clone());
        Ok((user.clone(), session))
    }

    pub fn identify(&self, headers: &Value) -> Result<UserId, Refusal> {
        let cookies = || headers["cookie"].as_str().unwrap_or_default().split([';', ',']).map(str::trim);
        let session =
            cookies().find_map(|cookie| self.sessions.get(cookie.strip_prefix(COOKIE)?.strip_prefix('=')?));
        let is_shown = |listed: &&Listed| {
            (listed.cookie.is_some() || !listed.headers.is_empty())
                && listed
                    .cookie
                    .as_ref()
                    .is_none_or(|own| own.split(';').all(|own| cookies().any(|cookie| cookie == own.trim())))
                && listed.headers.iter().all(|(name, value)| headers[name.to_lowercase()] == *value)
        };
        session
            .or_else(|| self.listed.iter().find(is_shown)?.id.as_ref())
            .cloned()
            .ok_or((401, "log in first"))
    }
}
