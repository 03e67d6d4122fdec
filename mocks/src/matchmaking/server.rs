//! The matchmaker's routes, in either profile's dialect.

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::matchmaking::USER_AGENT;
use netconform_protocols::{Dialect, Message};
use netconform_transport::{Action, Input, Machine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::accounts::{Accounts, COOKIE};
use super::files::{self, Files};
use super::game::{HUNTERS, RUNNERS, Status};
use super::lobby::{Limits, Lobby, Number, Standing, Ticket};
use super::routes::Routes;
use super::{Refusal, UserId};
use crate::http::{self, response};

const SWEEP_PERIOD: Duration = Duration::from_secs(1);
const MAX_NAME_BYTES: usize = 256;
const MAX_BLOB_BYTES: usize = 8192;
const MAX_SEATS: usize = 64;
const USUAL_COUNTS: [usize; 2] = [1, 5];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct QueueRequest<'a> {
    category: &'a str,
    side: &'a str,
    #[serde(default, rename = "checkOnly")]
    is_poll: bool,
    #[serde(default)]
    game_mode: &'a str,
    #[serde(default)]
    additional_user_ids: Vec<UserId>,
    count_a: Option<usize>,
    count_b: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreateRequest<'a> {
    category: &'a str,
    players_a: Vec<UserId>,
    players_b: Vec<UserId>,
}

pub struct Server {
    routes: Routes,
    accounts: Accounts,
    lobby: Lobby,
    files: Files,
    next_sweep: Option<Duration>,
}

type Reply = Result<Value, Refusal>;

const MALFORMED: Refusal = (400, "the body is not what this route takes");

fn name(text: Option<&str>) -> Result<&str, Refusal> {
    text.filter(|text| (1..=MAX_NAME_BYTES).contains(&text.len())).ok_or(MALFORMED)
}

fn seats(counts: [usize; 2]) -> Result<[usize; 2], Refusal> {
    Some(counts)
        .filter(|counts| counts[HUNTERS] > 0 && counts.iter().all(|count| *count <= MAX_SEATS))
        .ok_or((400, "a side has 1 to 64 seats"))
}

fn no_content() -> Value {
    json!({"status": 204})
}

fn queued([hunters, runners]: [usize; 2]) -> Value {
    response(
        200,
        json!({"status": "QUEUED", "queueData": {"ETA": -10000, "position": 0, "sizeA": hunters, "sizeB": runners, "stable": false}}),
    )
}

impl Server {
    pub fn new(dialect: &Dialect, mut random: fastrand::Rng, epoch: Duration) -> Self {
        let settings = &dialect.settings;
        let (accounts, lobby) = (Accounts::new(settings, random.fork()), Lobby::new(settings, random, epoch));
        let mut server =
            Self { accounts, lobby, routes: Routes::new(dialect), files: Files::default(), next_sweep: None };
        server.accounts.listed_ids().for_each(|user| server.lobby.welcome(user));
        server
    }

    fn serve(&mut self, message: &Message, now: Duration) -> Reply {
        let (request, route) = (&message.value, message.kind().ok_or((404, "there is no such route"))?);
        let method = self
            .routes
            .method_of(route, request["path"].as_str().unwrap_or_default())
            .ok_or((404, "there is no such route"))?;
        let other_method = match route {
            _ if method == "GET" => "HEAD",
            // The document names none for these.
            "join" | "poll" | "register" if !self.routes.is_rebirth => "PUT",
            _ => method,
        };
        if request["method"] != method && request["method"] != other_method {
            return Err((405, "this route takes another method"));
        }
        let body = &request["json"];
        let is_game = || {
            request["headers"]["user-agent"].as_str().is_some_and(|agent| {
                agent.starts_with(USER_AGENT) || agent.starts_with(&USER_AGENT.replace("4.21", "4.20"))
            })
        };
        match route {
            "host_private" => return self.host_private(body, now),
            "invite" => {
                let number =
                    self.lobby.find(name(body["matchID"].as_str())?).map_err(|(_, reason)| (400, reason))?;
                self.lobby.invite(number, RUNNERS, &name(body["cloudID"].as_str())?.into())?;
                return Ok(response(200, json!({"status": "OK", "message": "invited"})));
            }
            _ if self.routes.is_rebirth && !is_game() => {
                return Err((
                    if route == "login" { 401 } else { 403 },
                    "only the game's User-Agent is served",
                ));
            }
            "regions" => return Ok(response(200, self.routes.regions.clone())),
            "login" => return self.log_in(request["query"]["token"].as_str().unwrap_or_default()),
            _ => {}
        }
        let user = self.accounts.identify(&request["headers"])?;
        match route {
            "join" | "poll" => self.queue(user, body, now),
            "cancel" | "event" => {
                let cancels = route == "cancel" || body["endState"] == "Cancelled";
                cancels.then(|| self.lobby.cancel(&user));
                Ok(if cancels && route == "event" {
                    response(200, json!({"status": "success"}))
                } else {
                    no_content()
                })
            }
            "queue_info" => {
                let [a, b] = self.lobby.waiting(request["query"]["category"].as_str().unwrap_or_default());
                Ok(response(
                    200,
                    json!({"A": {"Size": a, "ETA": 100, "stable": true}, "B": {"Size": b, "ETA": 100, "stable": true}, "SizeA": a, "SizeB": b}),
                ))
            }
            "create" => self.create(&user, body, now),
            "upload" | "download" => self.file(route, request),
            _ => self.act_on_match(route, &user, request, now),
        }
    }

    fn log_in(&mut self, ticket: &str) -> Reply {
        let (user, session) = self.accounts.log_in(ticket)?;
        self.lobby.welcome(&user);
        let provider = json!({"providerName": "steam", "userId": user});
        Ok(json!({
            "headers": {"set-cookie": format!("{COOKIE}={session}; Path=/")},
            "json": {"userId": user, "id": user, "tokenId": user, "provider": provider, "friends": [], "preferredLanguage": "en"},
        }))
    }

    fn queue(&mut self, user: UserId, body: &Value, now: Duration) -> Reply {
        let asked = QueueRequest::deserialize(body).ok().filter(|_| body.is_object()).ok_or(MALFORMED)?;
        let side = ["A", "B"].iter().position(|side| *side == asked.side).ok_or((400, "`side` is A or B"))?;
        if !asked.is_poll || !self.lobby.is_busy(&user) {
            if asked.is_poll && self.routes.is_rebirth {
                return Ok(response(200, json!({})));
            }
            let counts = [
                asked.count_a.unwrap_or(USUAL_COUNTS[HUNTERS]),
                asked.count_b.unwrap_or(USUAL_COUNTS[RUNNERS]),
            ];
            let ticket = Ticket {
                category: name(Some(asked.category))?.to_owned(),
                counts: if self.routes.is_rebirth { USUAL_COUNTS } else { seats(counts)? },
                game_mode: name(Some(asked.game_mode)).unwrap_or_default().to_owned(),
                party: [user].into_iter().chain(asked.additional_user_ids).collect(),
                side,
            };
            return self.lobby.join(ticket, now).map(queued);
        }
        Ok(match self.lobby.poll(&user, now)? {
            Standing::Queued(waiting) => queued(waiting),
            Standing::Seated(game) => {
                response(200, json!({"status": "MATCHED", "matchData": game.to_json(true)}))
            }
        })
    }

    fn create(&mut self, user: &UserId, body: &Value, now: Duration) -> Reply {
        let CreateRequest { category, players_a, players_b } =
            CreateRequest::deserialize(body).ok().filter(|_| body.is_object()).ok_or(MALFORMED)?;
        let counts = seats([players_a.len(), players_b.len()])?;
        let listed: std::collections::HashSet<_> = players_a.iter().chain(&players_b).collect();
        if listed.len() < counts.iter().sum() || listed.iter().any(|id| name(Some(id)).is_err()) {
            return Err((400, "a player's id is empty, too long or listed twice"));
        }
        if !listed.contains(user) {
            return Err((403, "the caller is not among the players"));
        }
        let configuration = name(body["props"]["MatchConfiguration"].as_str())?.to_owned();
        let number =
            self.lobby.open_private(name(Some(category))?, configuration, &players_a[0], counts, now)?;
        let mut guests = players_a[1..]
            .iter()
            .map(|guest| (HUNTERS, guest))
            .chain(players_b.iter().map(|guest| (RUNNERS, guest)));
        guests.try_for_each(|(side, guest)| self.lobby.invite(number, side, guest))?;
        Ok(self.show(number))
    }

    fn host_private(&mut self, body: &Value, now: Duration) -> Reply {
        let count =
            |field: &str| body[field].as_u64().and_then(|count| usize::try_from(count).ok()).ok_or(MALFORMED);
        let (host, configuration) =
            (name(body["cloudID"].as_str())?.into(), name(body["gameMode"].as_str())?.to_owned());
        let number = self.lobby.open_private(
            "",
            configuration,
            &host,
            seats([count("hunters")?, count("runners")?])?,
            now,
        )?;
        Ok(response(
            200,
            json!({"status": "OK", "message": format!("MatchID: {}", self.lobby.game(number).id)}),
        ))
    }

    fn show(&self, number: Number) -> Value {
        response(200, self.lobby.game(number).to_json(false))
    }

    fn act_on_match(&mut self, route: &str, user: &UserId, request: &Value, now: Duration) -> Reply {
        let id = request["params"]["match"].as_str().unwrap_or_default();
        let found = self.lobby.find(id);
        if self.routes.is_rebirth
            && found.ok().is_none_or(|number| self.lobby.game(number).status == Status::Killed)
        {
            return match route {
                "get_match" => Ok(placeholder(id)),
                "remove_user" => Ok(no_content()),
                "kill" => Err((401, "there is no such match")),
                _ => Err((404, "there is no such match")),
            };
        }
        let number = found?;
        let game = self.lobby.game(number);
        let (is_creator, target) =
            (game.creator() == user, request["params"]["user"].as_str().map_or(user.clone(), UserId::from));
        match route {
            "get_match" if is_creator => self.lobby.heard_from_host(number, now),
            "get_match" => {}
            "quit" if !self.routes.is_rebirth && !game.seated.iter().any(|side| side.contains(user)) => {
                return Err((403, "the caller is not in this match"));
            }
            "remove_user" if self.routes.is_rebirth && target == *game.creator() && is_creator => {
                return Ok(no_content());
            }
            "quit" | "remove_user" if is_creator || target == *user => {
                self.lobby.unseat(number, &target, now);
                return Ok(no_content());
            }
            _ if !is_creator => {
                return Err((if self.routes.is_rebirth { 401 } else { 403 }, "only the creator may do this"));
            }
            "register" => {
                let blob = request["json"]["customData"]["SessionSettings"]
                    .as_str()
                    .filter(|blob| (1..=MAX_BLOB_BYTES).contains(&blob.len()));
                self.lobby.register(number, blob.ok_or(MALFORMED)?.to_owned(), now)?;
            }
            "close" => self.lobby.close(number, now)?,
            _ => self.lobby.kill(number, now),
        }
        Ok(self.show(number))
    }

    fn file(&mut self, route: &str, request: &Value) -> Reply {
        let name = files::name(&request["params"])?;
        if route == "upload" {
            let text = request["text"].as_str().map(|text| text.as_bytes().to_vec());
            self.files.put(
                name.clone(),
                text.or_else(|| hex::decode(request["body_hex"].as_str()?).ok()).unwrap_or_default(),
            );
            if request["method"] == "POST" {
                return Ok(response(200, json!({"status": "success"})));
            }
        }
        let bytes = self.files.get(&name).ok_or((404, "there is no such file"))?;
        Ok(json!({"headers": {"content-type": "application/octet-stream"}, "body_hex": hex::encode(bytes)}))
    }
}

fn placeholder(id: &str) -> Value {
    let props = json!({"countA": 0, "countB": 0, "gameMode": null, "MatchConfiguration": null, "platform": "Windows"});
    response(
        200,
        json!({
            "MatchId": id, "status": "Destroyed", "Category": "", "Schema": 3, "rank": 1, "creationDateTime": 0, "creator": null,
            "customData": {}, "props": props, "sideA": [], "sideB": [], "Players": [],
        }),
    )
}

impl Machine for Server {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Message(id, request) => {
                actions.push(Action::Send(
                    id,
                    self.serve(request, now).unwrap_or_else(|(status, reason)| http::error(status, reason)),
                ));
            }
            Input::Timer => {
                self.lobby.expire(now);
                self.next_sweep = None;
            }
            other => http::turn_away(&other, actions),
        }
        if !self.lobby.is_idle() {
            self.next_sweep.get_or_insert(now + SWEEP_PERIOD);
        }
    }

    fn state(&self) -> Value {
        self.lobby.state()
    }

    fn reconfigure(
        &mut self,
        dialect: &Arc<Dialect>,
        _: Duration,
        _: &mut Vec<Action>,
    ) -> netconform_syntax::Result<()> {
        self.routes = Routes::new(dialect);
        self.accounts.reconfigure(&dialect.settings);
        self.lobby.limits = Limits::new(&dialect.settings);
        self.accounts.listed_ids().for_each(|user| self.lobby.welcome(user));
        Ok(())
    }

    fn deadline(&self) -> Option<Duration> {
        self.next_sweep
    }
}
