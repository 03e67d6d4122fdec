//! Sits between a client and a server, and judges both.

mod recording;
mod relay;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use netconform_harness::Moment;
use netconform_protocols::Dialect;
use netconform_reports::Log;
use netconform_syntax::{Error, Result};
use netconform_transport::{Address, Listener, Remote, RuleSet};
use serde_json::{Map, Value};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::Witness;
pub use recording::Recording;

const MAX_CONNECTIONS: usize = 8192;
/// Past this many announced ports, the oldest is closed.
const MAX_FOLLOWED_PORTS: usize = 1024;
const SAVE_PERIOD: Duration = Duration::from_secs(1);

pub struct Proxy {
    shared: Arc<Shared>,
    doors: Vec<AbortOnDropHandle<()>>,
    /// By endpoint.
    pub listening: Map<String, Value>,
}

struct Shared {
    state: Mutex<Option<State>>,
    rules: Arc<RuleSet>,
    log: Log,
    started: Instant,
}

struct State {
    witness: Witness,
    recording: Option<Recording>,
    followed: VecDeque<Followed>,
}

/// A port that the server has announced, and the proxy's own for it.
struct Followed {
    real: u16,
    own: u16,
    #[expect(dead_code, reason = "held for its drop")]
    door: AbortOnDropHandle<()>,
}

/// Where the connections of one listener lead.
#[derive(Clone)]
struct Route {
    dialect: Arc<Dialect>,
    home: Address,
    target: Address,
}

impl Proxy {
    /// Each route is an endpoint with where to listen and where its server is.
    pub async fn start(
        dialect: &Arc<Dialect>,
        routes: Vec<(String, Remote, Remote)>,
        rules: RuleSet,
        (witness, recording): (Witness, Option<Recording>),
        log: Log,
    ) -> Result<Self> {
        let state = Mutex::new(Some(State { witness, recording, followed: VecDeque::new() }));
        let shared = Arc::new(Shared { state, rules: Arc::new(rules), log, started: Instant::now() });
        let mut proxy = Self { shared, doors: Vec::new(), listening: Map::new() };
        for (endpoint, listen, target) in routes {
            let failed = |error| Error::new(format!("cannot listen on {listen}: {error}"));
            let listener = Listener::bind(&Address::new(&endpoint, listen.clone())).await.map_err(failed)?;
            let (home, target) = (listener.address().clone(), Address::new(&endpoint, target));
            if target.leads_to(&home).await {
                return Err(Error::new(format!("the target {target} is the proxy itself")));
            }
            proxy.listening.insert(endpoint.clone(), home.to_string().into());
            proxy.doors.push(
                proxy.shared.open_door(listener, Route { dialect: dialect.at(&endpoint)?, home, target }),
            );
        }
        let shared = proxy.shared.clone();
        proxy.doors.push(AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                tokio::time::sleep(SAVE_PERIOD).await;
                // So that little is lost if the proxy is killed. The last save reports any error.
                shared.with(|state| _ = state.recording.as_mut().map(Recording::save));
            }
        })));
        Ok(proxy)
    }

    pub async fn stop(self) -> (Witness, Option<Recording>) {
        let followed = self.shared.with(|state| std::mem::take(&mut state.followed));
        drop((self.doors, followed));
        // Each connection notes what it leaves unjudged as its task is dropped.
        while Arc::strong_count(&self.shared) > 1 {
            tokio::task::yield_now().await;
        }
        let state = self.shared.locked().take().expect("a proxy stops once");
        (state.witness, state.recording)
    }
}

impl Shared {
    fn locked(&self) -> MutexGuard<'_, Option<State>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Logs what `act` has had the witness say. Once the proxy has stopped, it does nothing.
    fn with<T>(&self, act: impl FnOnce(&mut State) -> T) -> Option<T> {
        let mut state = self.locked();
        let state = state.as_mut()?;
        let result = act(state);
        self.log.write(std::mem::take(&mut state.witness.lines));
        Some(result)
    }

    fn moment<'a>(&self, dialect: &'a Arc<Dialect>, connection: u64) -> Moment<'a> {
        Moment { dialect, connection, at: self.started.elapsed(), packet: None }
    }

    fn open_door(self: &Arc<Self>, mut listener: Listener, route: Route) -> AbortOnDropHandle<()> {
        let shared = self.clone();
        AbortOnDropHandle::new(tokio::spawn(async move {
            let mut relays = JoinSet::new();
            loop {
                let accepted = tokio::select! {
                    biased;
                    Some(_) = relays.join_next() => continue,
                    accepted = listener.accept() => accepted,
                };
                let problem = match accepted {
                    Ok(_) if relays.len() >= MAX_CONNECTIONS => {
                        format!("refused a peer: {MAX_CONNECTIONS} are connected")
                    }
                    Ok(client) => {
                        relays.spawn(relay::run(shared.clone(), route.clone(), client));
                        continue;
                    }
                    Err(error) => error.to_string(),
                };
                shared.with(|state| state.witness.problem(shared.moment(&route.dialect, 0), &problem));
            }
        }))
    }

    /// The proxy's port for one that the server has announced. It is the same number wherever that can be had.
    async fn follow(self: &Arc<Self>, route: &Route, endpoint: &str, real: u16) -> Option<u16> {
        let known =
            |state: &mut State| state.followed.iter().find(|known| known.real == real).map(|known| known.own);
        if let Some(own) = self.with(known)? {
            return Some(own);
        }
        let (dialect, target) = (route.dialect.at(endpoint).ok()?, route.target.beside(endpoint, real));
        let (same, any) = (route.home.beside(endpoint, real), route.home.beside(endpoint, 0));
        let same = if target.leads_to(&same).await { None } else { Listener::bind(&same).await.ok() };
        let listener = match same {
            Some(listener) => listener,
            None => Listener::bind(&any).await.ok()?,
        };
        let (home, moment) = (listener.address().clone(), self.moment(&route.dialect, 0));
        let (own, text) = (home.remote.port, format!("{endpoint} {home} leads to {target}"));
        let door = self.open_door(listener, Route { dialect, home, target });
        self.with(|state| {
            state.witness.note(
                moment,
                &(text + if own == real { "" } else { ", so messages that name the port are changed" }),
            );
            state.followed.push_back(Followed { real, own, door });
            state.followed.drain(..state.followed.len().saturating_sub(MAX_FOLLOWED_PORTS));
            own
        })
    }
}
