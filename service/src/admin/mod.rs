//! The admin API and the live page, over HTTP.

mod actions;
mod guard;
mod queries;
mod routes;

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use netconform_protocols::{Dialect, Overrides, Protocol, Side};
use netconform_syntax::{Error, Result};
use netconform_transport::{
    Address, Connection, Event, Finish, Link, Listener, Remote, TimeScale, local_places,
};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::Service;
use guard::Guard;
pub(crate) use routes::{Call, Refusal};

const MAX_CONNECTIONS: usize = 256;
const MAX_BODY_BYTES: usize = 1 << 20;
/// A connection on which nothing happens for this long is closed.
const IDLE_LIMIT: Duration = Duration::from_secs(120);
/// A client may close its own half, and still read.
const HALF_CLOSE_PATIENCE: Duration = Duration::from_secs(2);

/// What anyone may fetch, since none of it tells of a mock.
const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html", include_str!("../../page/index.html")),
    ("/page.js", "text/javascript", include_str!("../../page/page.js")),
    ("/page.css", "text/css", include_str!("../../page/page.css")),
    ("/openapi.json", "application/json", include_str!("openapi.json")),
];

pub struct Admin {
    listener: Listener,
    dialect: Arc<Dialect>,
    guard: Arc<Guard>,
}

impl Admin {
    /// Reads `HOST:PORT`, or a port alone for loopback.
    pub fn address(text: &str) -> Result<Remote> {
        let text = text.parse::<u16>().map_or_else(|_| text.to_owned(), |port| format!("127.0.0.1:{port}"));
        Ok(local_places(&[text], &*Protocol::built_in("http")?)?.remove(0).1)
    }

    /// The outer error is the user's, and the inner one the system's.
    pub async fn bind(remote: Remote, token: Option<String>) -> Result<Result<Self>> {
        let listener = match Listener::bind(&Address::new("http", remote.clone())).await {
            Ok(listener) => listener,
            Err(error) => return Ok(Err(Error::new(format!("cannot listen on {remote}: {error}")))),
        };
        let guard = Arc::new(Guard::new(&listener.address().remote, token)?);
        let overrides = Overrides {
            explicit: vec![("max_body".into(), MAX_BODY_BYTES.to_string())],
            ..Overrides::default()
        };
        Ok(Ok(Self {
            listener,
            dialect: Dialect::new(&Protocol::built_in("http")?, None, &overrides)?,
            guard,
        }))
    }

    pub fn local_address(&self) -> String {
        self.listener.address().remote.to_string()
    }

    pub async fn serve(mut self, service: Service) {
        let mut tasks = JoinSet::new();
        loop {
            tokio::select! {
                Some(_) = tasks.join_next() => {}
                Ok(connection) = self.listener.accept() => if tasks.len() < MAX_CONNECTIONS {
                    tasks.spawn(converse(connection, self.dialect.clone(), self.guard.clone(), service.clone()));
                },
                else => {}
            }
        }
    }
}

async fn converse(connection: Connection, dialect: Arc<Dialect>, guard: Arc<Guard>, service: Service) {
    let mut link = Link::new(connection, &dialect, Side::Server, 1, TimeScale::REAL);
    link.serve_mock(false, false);
    while let Ok(event) = timeout(IDLE_LIMIT, poll_fn(|cx| link.poll_event(cx, true))).await {
        let (mut response, is_last) = match event {
            Event::Received { message, .. } => tokio::select! {
                response = respond(&message.value, &guard, &service) => (response, false),
                () = desertion(&mut link), if message.value["path"] == "/expect" || message.value["path"] == "/journal" => return,
            },
            Event::Junk { bytes, .. } => {
                let fault = &bytes.findings[0];
                (
                    refusal(Refusal::new(
                        if fault.detail.contains("over the limit") { 413 } else { 400 },
                        fault.to_string(),
                    )),
                    true,
                )
            }
            Event::Stalled(_) => (refusal(Refusal::new(408, "the request is taking too long")), true),
            Event::Closed(_) if link.is_open() => {
                link.finish(Finish::Close);
                continue;
            }
            Event::Closed(_) => return,
            _ => continue,
        };
        let headers = &mut response["headers"];
        headers["content-security-policy"] = "default-src 'self'; frame-ancestors 'none'".into();
        headers["x-content-type-options"] = "nosniff".into();
        headers["cache-control"] = "no-store".into();
        headers["connection"] = is_last.then_some("close").into();
        if link.send(&response).is_err() {
            return;
        }
    }
}

/// Completes a little after the client has closed, so that a call which waits does not hold its place for nobody.
async fn desertion(link: &mut Link) {
    poll_fn(|cx| {
        if link.poll_event(cx, false).is_ready() || link.is_spent() { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    tokio::time::sleep(HALF_CLOSE_PATIENCE).await;
}

fn reply(status: u16, content_type: &str, text: &str) -> Value {
    json!({"status": status, "headers": {"content-type": format!("{content_type}; charset=utf-8")}, "text": text})
}

fn refusal(refusal: Refusal) -> Value {
    let mut response = reply(refusal.status, "application/json", &format!("{}\n", refusal.body));
    response["headers"]["www-authenticate"] = (refusal.status == 401).then_some("Bearer").into();
    response
}

async fn respond(request: &Value, guard: &Guard, service: &Service) -> Value {
    let text = |field: &str| request[field].as_str().unwrap_or_default();
    let file =
        FILES.iter().find(|(path, ..)| *path == text("path") && matches!(text("method"), "GET" | "HEAD"));
    if let Err(refused) = guard.admit(&request["headers"], file.is_some()) {
        return refusal(refused);
    }
    if let Some((_, content_type, contents)) = file {
        return reply(200, content_type, contents);
    }
    if request["text"].is_null() && request["body_hex"].as_str().is_some_and(|body| !body.is_empty()) {
        return refusal(Refusal::new(400, "the body is not UTF-8"));
    }
    let call =
        Call { method: text("method"), path: text("path"), query: &request["query"], body: text("text") };
    match service.call(call).await {
        Ok(answer) => reply(200, "application/json", &format!("{answer}\n")),
        Err(refused) => refusal(refused),
    }
}
