//! A player. It plays one match by itself if the setting `side` names one, and otherwise takes operations.

use std::collections::VecDeque;
use std::time::Duration;

use netconform_protocols::matchmaking::{USER_AGENT, session_settings};
use netconform_protocols::{Message, Settings, escape_segment};
use netconform_transport::{Action, Input, Machine};
use serde_json::{Value, json};

use crate::answer;
use crate::http::Caller;

const POLL_PERIOD: Duration = Duration::from_secs(1);
const LOOK_PERIOD: Duration = Duration::from_secs(5);

#[derive(Clone, PartialEq)]
enum Task {
    Login,
    Join(Value),
    Poll,
    Register,
    Upload,
    Download,
    /// Fetches the match.
    Look,
    Close,
    Leave,
    /// A request of the user's own.
    Send(Value),
    /// The operation before it has succeeded.
    Answer,
    Exit,
}

struct Seat {
    id: String,
    is_host: bool,
    next_look: Duration,
    leave_at: Duration,
}

pub struct Client {
    caller: Caller,
    ticket: String,
    category: String,
    file_route: String,
    upload_method: String,
    match_time: Duration,
    plays_alone: bool,
    tasks: VecDeque<Task>,
    /// When the first task may start.
    not_before: Duration,
    cookie: Value,
    user: Value,
    side: Value,
    seat: Option<Seat>,
}

impl Client {
    pub fn new(settings: &Settings, random_ticket: &str) -> Self {
        let (text, side) = (|name| settings.text(name).to_owned(), settings.text("side"));
        Self {
            caller: Caller::new(settings.duration("timeout")),
            ticket: Some(text("password"))
                .filter(|ticket| !ticket.is_empty())
                .unwrap_or(random_ticket.to_owned()),
            category: text("category"),
            file_route: text("file_route"),
            upload_method: text("upload_method"),
            match_time: settings.duration("match_time"),
            plays_alone: side != "none",
            tasks: [Task::Login, Task::Join(side.into())].into_iter().filter(|_| side != "none").collect(),
            not_before: Duration::ZERO,
            cookie: Value::Null,
            user: Value::Null,
            side: Value::Null,
            seat: None,
        }
    }

    fn request(&self, task: &Task) -> Value {
        let (id, is_host) = self.seat.as_ref().map_or(("", false), |seat| (seat.id.as_str(), seat.is_host));
        let at_match = |action: &str| format!("/api/v1/match/{}{action}", escape_segment(id));
        let file =
            format!("{}/{}/{}/arena", self.file_route, escape_segment(&self.category), escape_segment(id));
        let mut request = match task {
            Task::Login => {
                json!({"method": "POST", "path": "/api/v1/auth/provider/steam/login", "query": {"token": self.ticket}})
            }
            Task::Join(_) | Task::Poll => json!({"method": "POST", "path": "/api/v1/queue", "json": {
                "category": self.category, "rank": 1, "side": self.side, "latencies": [], "additionalUserIds": [],
                "checkOnly": *task == Task::Poll, "gameMode": "Default", "region": "EU", "countA": 1, "countB": 5,
            }}),
            Task::Register => {
                let blob =
                    session_settings::synthetic(self.user.as_str().unwrap_or_default(), id, &self.category);
                json!({"method": "POST", "path": at_match("/register"), "json": {"customData": {"SessionSettings": blob}}})
            }
            Task::Upload => json!({"method": self.upload_method, "path": file, "body_hex": hex::encode(id)}),
            Task::Download => json!({"path": file}),
            Task::Close => json!({"method": "PUT", "path": at_match("/Close")}),
            Task::Leave => {
                json!({"method": "PUT", "path": at_match(if is_host { "/Kill" } else { "/Quit" })})
            }
            Task::Send(request) => request.clone(),
            Task::Look | Task::Answer | Task::Exit => json!({"path": at_match("")}),
        };
        if request.get("headers").is_none() && request.get("hex").is_none() {
            request["headers"] = json!({"user-agent": USER_AGENT, "cookie": self.cookie});
        }
        request
    }

    /// Takes the response to `task`, and says what must be done next.
    fn follow(&mut self, task: &Task, response: &Message, now: Duration) -> Result<Vec<Task>, String> {
        let (status, game) =
            (response.value["status"].as_u64().unwrap_or_default(), &response.value["match"]);
        Ok(match (task, response.kind()) {
            (Task::Look, kind)
                if status == 404 || kind == Some("placeholder") || game["status"] == "KILLED" =>
            {
                self.part()
            }
            (Task::Look, _) => {
                let is_full = game["sideB"].as_array().map(|runners| runners.len() as u64)
                    >= game["props"]["countB"].as_u64();
                let starts =
                    self.plays_alone && game["creator"] == self.user && game["status"] == "OPENED" && is_full;
                starts.then_some(Task::Close).into_iter().collect()
            }
            // A real host names its file by a seed that only its runners are told.
            (Task::Download | Task::Send(_), _) => Vec::new(),
            _ if status / 100 != 2 => return Err(format!("the server answered {status}")),
            (Task::Login, _) => {
                self.cookie = response.value["headers"]["set-cookie"]
                    .as_str()
                    .and_then(|cookie| cookie.split(';').next())
                    .into();
                self.user = response.value["json"]["userId"].clone();
                Vec::new()
            }
            (Task::Join(_) | Task::Poll, Some("queued")) => {
                self.not_before = now + POLL_PERIOD;
                vec![Task::Poll]
            }
            (Task::Join(_) | Task::Poll, Some("matched")) => {
                let (id, is_host) =
                    (game["matchId"].as_str().unwrap_or_default().to_owned(), game["creator"] == self.user);
                self.seat = Some(Seat { id, is_host, next_look: now, leave_at: now + self.match_time });
                // The file goes first, since registering is what lets runners in.
                if is_host { vec![Task::Upload, Task::Register] } else { vec![Task::Download] }
            }
            (Task::Join(_) | Task::Poll, _) => {
                return Err("the queue's answer is neither QUEUED nor MATCHED".into());
            }
            (Task::Leave, _) => self.part(),
            _ => Vec::new(),
        })
    }

    fn part(&mut self) -> Vec<Task> {
        self.seat = None;
        self.plays_alone.then_some(Task::Exit).into_iter().collect()
    }

    /// Gives up the operation in hand.
    fn fail(&mut self, reason: &str, actions: &mut Vec<Action>) {
        let end =
            self.tasks.iter().position(|task| *task == Task::Answer).map_or(self.tasks.len(), |at| at + 1);
        self.tasks.drain(..end);
        actions.push(answer(Err(reason)));
        actions.extend(self.plays_alone.then_some(Action::Fail));
    }

    fn advance(&mut self, now: Duration, actions: &mut Vec<Action>) {
        while self.caller.is_idle() && now >= self.not_before {
            match (self.tasks.front().cloned(), &mut self.seat) {
                (None, Some(seat)) if self.plays_alone && now >= seat.leave_at => {
                    self.tasks.push_back(Task::Leave)
                }
                (None, Some(seat)) if now >= seat.next_look => {
                    seat.next_look = now + LOOK_PERIOD;
                    self.tasks.push_back(Task::Look);
                }
                (None, _) => return,
                (Some(Task::Answer), seat) => {
                    actions.push(answer(Ok(seat.as_ref().map(|seat| seat.id.as_str()).into())));
                    self.tasks.pop_front();
                }
                (Some(Task::Exit), _) => {
                    self.tasks.clear();
                    actions.push(Action::Exit);
                }
                (Some(Task::Close | Task::Leave), None) => self.fail("the player is in no match", actions),
                (Some(task), _) => {
                    if let Task::Join(side) = &task {
                        self.side = side.clone();
                    }
                    self.caller.start(self.request(&task), now, actions);
                }
            }
        }
    }
}

impl Machine for Client {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        if let Some(outcome) = self.caller.handle(&input, now, actions)
            && let Some(task) = self.tasks.pop_front()
        {
            match outcome.map_err(str::to_owned).and_then(|response| self.follow(&task, response, now)) {
                Ok(next) => next.into_iter().rev().for_each(|task| self.tasks.push_front(task)),
                Err(_) if matches!(task, Task::Look | Task::Send(_)) => {}
                Err(reason) => self.fail(&reason, actions),
            }
        }
        if let Input::Command(command) = input {
            match command["op"].as_str() {
                None => self.tasks.push_back(Task::Send(command)),
                Some("login") => self.tasks.extend([Task::Login, Task::Answer]),
                Some("queue") => self.tasks.extend([Task::Join(command["side"].clone()), Task::Answer]),
                Some("start") => self.tasks.extend([Task::Close, Task::Answer]),
                Some(_) => self.tasks.extend([Task::Leave, Task::Answer]),
            }
        }
        self.advance(now, actions);
    }

    fn operations(&self) -> &[&str] {
        &["login", "queue", "start", "leave"]
    }

    fn deadline(&self) -> Option<Duration> {
        let next_task = if self.tasks.is_empty() {
            self.seat.as_ref().map(|seat| seat.next_look)
        } else {
            Some(self.not_before)
        };
        self.caller.deadline().or(next_task.map(|due| due.max(self.not_before)))
    }
}
