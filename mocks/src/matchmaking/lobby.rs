//! The queue and the matches. Each operation checks all that could refuse it before it changes anything.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use netconform_protocols::Settings;
use netconform_protocols::matchmaking::session_settings;
use serde_json::{Value, json};

use super::game::{Game, HUNTERS, RUNNERS, Status, configuration};
use super::{Refusal, UserId, uuid};

/// How long a killed match can still be fetched.
const AFTERLIFE: Duration = Duration::from_secs(60);

/// Counts matches from 1, so that the oldest sorts first.
pub type Number = u64;

/// What a party asks for. Its members share one ticket.
pub struct Ticket {
    pub category: String,
    pub side: usize,
    pub counts: [usize; 2],
    pub game_mode: String,
    /// The leader comes first.
    pub party: Vec<UserId>,
}

pub enum Standing<'a> {
    /// With how many hunters and runners wait in the category.
    Queued([usize; 2]),
    Seated(&'a Game),
}

#[derive(Default)]
struct Player {
    ticket: Option<Arc<Ticket>>,
    seat: Option<Number>,
    invitation: Option<Number>,
    polls: u64,
}

#[derive(Default)]
struct Category {
    waiting: [usize; 2],
    /// The public matches that are OPENED and have room.
    open: BTreeSet<Number>,
}

pub struct Limits {
    expiry: Duration,
    max_matches: usize,
    max_queued: usize,
    bot_host_after: u64,
}

impl Limits {
    pub fn new(settings: &Settings) -> Self {
        Self {
            expiry: settings.duration("expiry"),
            max_matches: settings.data("max_matches"),
            max_queued: settings.data("max_queued"),
            bot_host_after: settings.integer("bot_host_after"),
        }
    }
}

pub struct Lobby {
    random: fastrand::Rng,
    /// The time since 1970 at which `now` was zero.
    epoch: Duration,
    pub limits: Limits,
    players: HashMap<UserId, Player>,
    /// By the leader of each waiting party, when it is dropped for its silence.
    silence: HashMap<UserId, Duration>,
    categories: HashMap<String, Category>,
    games: BTreeMap<Number, Game>,
    numbers: HashMap<String, Number>,
    last_number: Number,
}

impl Lobby {
    pub fn new(settings: &Settings, random: fastrand::Rng, epoch: Duration) -> Self {
        Self {
            random,
            epoch,
            limits: Limits::new(settings),
            players: HashMap::new(),
            silence: HashMap::new(),
            categories: HashMap::new(),
            games: BTreeMap::new(),
            numbers: HashMap::new(),
            last_number: 0,
        }
    }

    pub fn state(&self) -> Value {
        let queue: BTreeMap<_, _> = (self.categories.iter())
            .map(|(name, category)| {
                (name, json!({"A": category.waiting[HUNTERS], "B": category.waiting[RUNNERS]}))
            })
            .collect();
        let matches = self.games.values().map(|game| {
            json!({"id": game.id, "status": game.status, "A": game.seated[HUNTERS], "B": game.seated[RUNNERS]})
        });
        json!({"players": self.players.len(), "queue": queue, "matches": matches.collect::<Value>()})
    }

    pub fn welcome(&mut self, user: &UserId) {
        self.players.entry(user.clone()).or_default();
    }

    pub fn is_idle(&self) -> bool {
        self.silence.is_empty() && self.games.is_empty()
    }

    pub fn find(&self, id: &str) -> Result<Number, Refusal> {
        self.numbers.get(id).copied().ok_or((404, "there is no such match"))
    }

    pub fn game(&self, number: Number) -> &Game {
        &self.games[&number]
    }

    pub fn waiting(&self, category: &str) -> [usize; 2] {
        self.categories.get(category).map_or([0, 0], |category| category.waiting)
    }

    pub fn is_busy(&self, user: &str) -> bool {
        self.players.get(user).is_some_and(|player| player.ticket.is_some() || player.seat.is_some())
    }

    /// Changes a category, and forgets it once it is empty.
    fn change_category(&mut self, name: &str, change: impl FnOnce(&mut Category)) {
        let category = self.categories.entry(name.to_owned()).or_default();
        change(category);
        if category.waiting == [0, 0] && category.open.is_empty() {
            self.categories.remove(name);
        }
    }

    /// Changes a match, and keeps its category's list of open ones true.
    fn change_game(&mut self, number: Number, change: impl FnOnce(&mut Game)) {
        let Some(game) = self.games.get_mut(&number) else { return };
        change(game);
        let (is_open, name) = (
            game.status == Status::Opened && game.invited.is_none() && game.room(RUNNERS) > 0,
            game.category.clone(),
        );
        self.change_category(&name, |category| {
            _ = if is_open { category.open.insert(number) } else { category.open.remove(&number) }
        });
    }

    fn player(&mut self, user: &UserId) -> &mut Player {
        self.players.entry(user.clone()).or_default()
    }

    pub fn join(&mut self, ticket: Ticket, now: Duration) -> Result<[usize; 2], Refusal> {
        let (leader, members) = (&ticket.party[0], &ticket.party[1..]);
        let Player { ticket: held, seat, .. } = &self.players[leader];
        let is_same = |held: &Ticket| {
            held.category == ticket.category
                && held.side == ticket.side
                && (members.is_empty() || held.party == ticket.party)
        };
        // The creator of a private match joins in order to be told of it.
        let is_awaited = seat.is_some_and(|number| {
            self.games[&number].invited.is_some() && self.games[&number].status == Status::Created
        });
        if is_awaited || held.as_deref().is_some_and(is_same) {
            return Ok(self.waiting(&ticket.category));
        }
        if ticket.party.len() > ticket.counts[ticket.side]
            || ticket.party.iter().collect::<BTreeSet<_>>().len() < ticket.party.len()
        {
            return Err((400, "the party is larger than its side, or names a player twice"));
        }
        if self.waiting(&ticket.category).iter().sum::<usize>() + ticket.party.len() > self.limits.max_queued
        {
            return Err((429, "the queue is full"));
        }
        for member in members {
            let player =
                self.players.get(member).ok_or((400, "the party names a player who has never logged in"))?;
            if player.seat.is_some() && player.seat != *seat {
                return Err((409, "a member of the party is in another match"));
            }
        }
        let ticket = Arc::new(ticket);
        ticket.party.iter().for_each(|member| self.leave_everything(member, now));
        for member in &ticket.party {
            let player = self.player(member);
            (player.ticket, player.polls) = (Some(ticket.clone()), 0);
        }
        self.silence.insert(ticket.party[0].clone(), now + self.limits.expiry);
        self.change_category(&ticket.category, |category| {
            category.waiting[ticket.side] += ticket.party.len()
        });
        Ok(self.waiting(&ticket.category))
    }

    fn leave_everything(&mut self, user: &UserId, now: Duration) {
        self.cancel(user);
        self.player(user).seat.into_iter().for_each(|number| self.unseat(number, user, now));
    }

    /// Takes the user's whole party out of the queue.
    pub fn cancel(&mut self, user: &UserId) {
        let Some(ticket) = self.player(user).ticket.clone() else { return };
        ticket.party.iter().for_each(|member| self.player(member).ticket = None);
        self.silence.remove(&ticket.party[0]);
        self.change_category(&ticket.category, |category| {
            category.waiting[ticket.side] -= ticket.party.len()
        });
    }

    /// For a player who is busy.
    pub fn poll(&mut self, user: &UserId, now: Duration) -> Result<Standing<'_>, Refusal> {
        let player = self.player(user);
        player.polls += 1;
        let (polls, invitation) = (player.polls, player.invitation);
        if let Some(ticket) = player.ticket.clone() {
            self.silence.insert(ticket.party[0].clone(), now + self.limits.expiry);
            match invitation.and_then(|number| Some((number, self.games.get(&number)?))) {
                Some((_, game)) if game.status == Status::Created => {}
                Some((number, game)) if game.status == Status::Opened => {
                    let side = usize::from(
                        game.invited.as_ref().is_some_and(|invited| invited[RUNNERS].contains(user)),
                    );
                    self.seat(number, side, std::slice::from_ref(user));
                }
                _ if ticket.side == HUNTERS => {
                    let configuration = configuration(&ticket.game_mode, self.random.usize(..));
                    self.open(&ticket.category, configuration, &ticket.party, ticket.counts, now)?;
                }
                _ => self.seat_runners(&ticket, polls, now)?,
            }
            if self.players[user].ticket.is_some() {
                return Ok(Standing::Queued(self.waiting(&ticket.category)));
            }
        }
        self.players[user]
            .seat
            .map(|number| Standing::Seated(self.game(number)))
            .ok_or((409, "join the queue first"))
    }

    fn seat_runners(&mut self, ticket: &Ticket, polls: u64, now: Duration) -> Result<(), Refusal> {
        let open = self.categories.get(&ticket.category).into_iter().flat_map(|category| &category.open);
        let mut fitting = open.copied().find(|number| self.games[number].room(RUNNERS) >= ticket.party.len());
        if fitting.is_none() && (1..=polls).contains(&self.limits.bot_host_after) {
            let (bot, configuration) = (UserId::from("bot"), configuration("", self.random.usize(..)));
            let number =
                self.open(&ticket.category, configuration, std::slice::from_ref(&bot), ticket.counts, now)?;
            self.register(
                number,
                session_settings::synthetic(&bot, &self.game(number).id, &ticket.category),
                now,
            )?;
            self.change_game(number, |game| game.expires = now + Duration::from_secs(3600));
            fitting = Some(number);
        }
        fitting.into_iter().for_each(|number| self.seat(number, RUNNERS, &ticket.party));
        Ok(())
    }

    fn seat(&mut self, number: Number, side: usize, users: &[UserId]) {
        for user in users {
            self.cancel(user);
            self.player(user).seat = Some(number);
        }
        self.change_game(number, |game| game.seated[side].extend_from_slice(users));
    }

    fn open(
        &mut self,
        category: &str,
        configuration: String,
        hunters: &[UserId],
        counts: [usize; 2],
        now: Duration,
    ) -> Result<Number, Refusal> {
        if self.games.len() >= self.limits.max_matches {
            return Err((429, "there are as many matches as `max_matches` allows"));
        }
        let key: [u8; 32] = std::array::from_fn(|_| self.random.u8(..));
        let game = Game {
            id: uuid(&mut self.random),
            category: category.to_owned(),
            encryption_key: base64::engine::general_purpose::STANDARD.encode(key),
            created: (self.epoch + now).as_secs(),
            status: Status::Created,
            seated: Default::default(),
            invited: None,
            session_settings: None,
            expires: now + self.limits.expiry,
            configuration,
            counts,
        };
        self.last_number += 1;
        self.numbers.insert(game.id.clone(), self.last_number);
        self.games.insert(self.last_number, game);
        self.seat(self.last_number, HUNTERS, hunters);
        Ok(self.last_number)
    }

    pub fn open_private(
        &mut self,
        category: &str,
        configuration: String,
        creator: &UserId,
        counts: [usize; 2],
        now: Duration,
    ) -> Result<Number, Refusal> {
        if self.players.get(creator).ok_or((400, "the host has never logged in"))?.seat.is_some() {
            return Err((409, "the host is in a match"));
        }
        let number = self.open(category, configuration, std::slice::from_ref(creator), counts, now)?;
        self.change_game(number, |game| game.invited = Some([vec![creator.clone()], Vec::new()]));
        Ok(number)
    }

    pub fn invite(&mut self, number: Number, side: usize, user: &UserId) -> Result<(), Refusal> {
        let game = self.game(number);
        let invited = game
            .invited
            .as_ref()
            .filter(|_| game.status != Status::Killed)
            .ok_or((400, "the match is not private, or is over"))?;
        if invited[side].len() >= game.counts[side] || invited.iter().any(|users| users.contains(user)) {
            return Err((400, "the match is full, or the player is invited already"));
        }
        self.change_game(number, |game| {
            game.invited.iter_mut().for_each(|invited| invited[side].push(user.clone()))
        });
        self.players.get_mut(user).into_iter().for_each(|player| player.invitation = Some(number));
        Ok(())
    }

    pub fn register(&mut self, number: Number, blob: String, now: Duration) -> Result<(), Refusal> {
        let status = match self.game(number).status {
            Status::Killed => return Err((409, "the match is over")),
            Status::Created => Status::Opened,
            later => later,
        };
        self.change_game(number, |game| (game.status, game.session_settings) = (status, Some(blob)));
        self.heard_from_host(number, now);
        Ok(())
    }

    pub fn heard_from_host(&mut self, number: Number, now: Duration) {
        let game =
            self.games.get_mut(&number).filter(|game| matches!(game.status, Status::Opened | Status::Closed));
        game.into_iter().for_each(|game| game.expires = now + self.limits.expiry);
    }

    pub fn close(&mut self, number: Number, now: Duration) -> Result<(), Refusal> {
        if matches!(self.game(number).status, Status::Created | Status::Killed) {
            return Err((409, "the match is not registered, or is over"));
        }
        self.change_game(number, |game| game.status = Status::Closed);
        self.heard_from_host(number, now);
        Ok(())
    }

    pub fn kill(&mut self, number: Number, now: Duration) {
        for member in self.game(number).seated.concat() {
            self.player(&member).seat.take_if(|seat| *seat == number);
        }
        if self.game(number).status != Status::Killed {
            self.change_game(number, |game| (game.status, game.expires) = (Status::Killed, now + AFTERLIFE));
        }
    }

    /// The match ends if the user is its creator.
    pub fn unseat(&mut self, number: Number, user: &UserId, now: Duration) {
        if self.game(number).creator() == user {
            self.kill(number, now);
        } else if self
            .players
            .get_mut(user)
            .is_some_and(|player| player.seat.take_if(|seat| *seat == number).is_some())
        {
            self.player(user).invitation = None;
            self.change_game(number, |game| {
                game.seated.iter_mut().for_each(|side| side.retain(|member| member != user))
            });
        }
    }

    pub fn expire(&mut self, now: Duration) {
        let silent: Vec<_> = self
            .silence
            .iter()
            .filter(|(_, dropped)| now >= **dropped)
            .map(|(leader, _)| leader.clone())
            .collect();
        silent.iter().for_each(|leader| self.cancel(leader));
        let due: Vec<_> =
            self.games.iter().filter(|(_, game)| now >= game.expires).map(|(number, _)| *number).collect();
        for number in due {
            match self.game(number).status {
                Status::Killed => _ = self.games.remove(&number).map(|game| self.numbers.remove(&game.id)),
                _ => self.kill(number, now),
            }
        }
    }
}
