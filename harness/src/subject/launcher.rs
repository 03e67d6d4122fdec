//! Starts instances of one subject for one suite.

use std::cell::OnceCell;
use std::path::Path;
use std::process::Command;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use netconform_protocols::Side;
use netconform_transport::{Address, Door, Listener, Network, Observation, Remote};
use tokio::sync::Mutex;

use super::adapter::{self, Adapter, Ends};
use super::instance::{Endpoint, Endpoints, Instance, Life};
use super::port::ChosenPort;
use super::process::Process;
use super::{Mocks, Places, Subject};
use crate::conversation::Stage;

pub(crate) struct Launcher<'a> {
    pub subject: &'a Subject,
    pub stage: &'a Stage,
    /// A client that is started by hand keeps its addresses for the whole run.
    standing: OnceCell<Endpoints>,
}

impl<'a> Launcher<'a> {
    pub fn new(subject: &'a Subject, stage: &'a Stage) -> Self {
        Self { subject, stage, standing: OnceCell::new() }
    }

    /// A probe that fails may have been a wrong password, of which a server that bans gets only one.
    pub fn may_repeat_probe(&self) -> bool {
        self.subject.is_owned() || self.stage.dialect.max_strikes().is_none_or(|max| max > 1)
    }

    pub async fn launch(&self) -> Result<Instance, String> {
        let (adapter, ends) = (self.stage.calls_client && self.subject.is_owned()).then(Adapter::new).unzip();
        let (endpoints, life) = match self.subject {
            Subject::Target(places) => {
                let dial = |(name, remote): &(String, Remote)| {
                    (name.clone(), Endpoint::Dial(Address::new(name, remote.clone())))
                };
                (places.iter().map(dial).collect(), Life::Unknown)
            }
            Subject::Listen(places) => {
                let mut endpoints = Vec::new();
                for (name, remote) in places.iter().filter(|_| self.standing.get().is_none()) {
                    endpoints
                        .push((name.clone(), accepting(listen(&Address::new(name, remote.clone())).await?)));
                }
                (self.standing.get_or_init(|| endpoints).clone(), Life::Unknown)
            }
            Subject::Spawn { command, fixed, folder } => {
                self.spawn(command, fixed, folder.as_deref(), ends).await?
            }
            Subject::Mock(mocks) => self.mock(&**mocks, ends).await?,
        };
        Ok(Instance::new(endpoints, life, adapter, self.stage.dialect.settings.duration("timeout")))
    }

    async fn spawn(
        &self,
        words: &[String],
        fixed: &Places,
        folder: Option<&Path>,
        adapter: Option<Ends>,
    ) -> Result<(Endpoints, Life), String> {
        let mut words = words.to_vec();
        let mut fill =
            |name: &str, value: &str| words.iter_mut().for_each(|word| *word = word.replace(name, value));
        let (mut endpoints, mut remotes, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
        let loopback = Remote { host: "127.0.0.1".into(), ..Remote::default() };
        let mut choose = || {
            let port = ChosenPort::new().map_err(|error| format!("no port is free: {error}"))?;
            Ok::<_, String>(Remote { port: chosen.push_mut(port).number, ..loopback.clone() })
        };
        for name in &self.stage.endpoints {
            let fixed = fixed.iter().find(|(given, _)| given == name).map(|(_, remote)| remote);
            let (remote, endpoint) = match (self.stage.role, fixed) {
                (Side::Server, Some(fixed)) => {
                    let address = Address::new(name, fixed.clone());
                    // Otherwise the verdict would be on whatever holds the port, not on the command.
                    if address.is_taken(Duration::from_secs(1)).await {
                        return Err(format!(
                            "something already listens on {}; stop it, or leave out --spawn to test it",
                            fixed.host_and_port()
                        ));
                    }
                    (fixed.clone(), Endpoint::Dial(address))
                }
                (Side::Server, None) => {
                    let remote = choose()?;
                    (remote.clone(), Endpoint::Dial(Address::new(name, remote)))
                }
                (Side::Client, fixed) => {
                    // An ephemeral UDP port may still be sent what was meant for its last owner.
                    let own = || if name == "udp" { choose() } else { Ok(loopback.clone()) };
                    let listener = listen(&Address::new(name, fixed.cloned().map_or_else(own, Ok)?)).await?;
                    (listener.address().remote.clone(), accepting(listener))
                }
            };
            fill(&format!("{{port.{name}}}"), &remote.port.to_string());
            endpoints.push((name.clone(), endpoint));
            remotes.push(remote);
        }
        let (host, port) = (&remotes[0].host, remotes[0].port.to_string());
        fill("{host}", host);
        fill("{port}", &port);
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .env("NETCONFORM_HOST", host.trim_matches(['[', ']']))
            .env("NETCONFORM_PORT", port);
        command
            .envs(self.stage.dialect.settings.password().map(|password| ("NETCONFORM_PASSWORD", password)));
        folder.into_iter().for_each(|folder| _ = command.current_dir(folder));
        let process = Process::spawn(command, adapter, chosen)
            .map_err(|error| format!("cannot start `{}`: {error}", words[0]))?;
        Ok((endpoints, Life::Process(process)))
    }

    async fn mock(&self, mocks: &dyn Mocks, adapter: Option<Ends>) -> Result<(Endpoints, Life), String> {
        let Stage { dialect, role, .. } = self.stage;
        let (network, mut doors, mut endpoints) = (Network::new(mocks.host()), Vec::new(), Vec::new());
        for name in &self.stage.endpoints {
            let listener = listen(&Address::simulated(name, &network)).await?;
            let address = listener.address().clone();
            let (door, endpoint) = match role {
                Side::Server => (Door::Listen(listener), Endpoint::Dial(address)),
                Side::Client => (Door::Dial(address), accepting(listener)),
            };
            doors.push((dialect.at(name).expect("the stage's endpoints are the protocol's"), door));
            endpoints.push((name.clone(), endpoint));
        }
        let mock = mocks.mock(&doors[0].0, *role).map_err(|error| error.message)?;
        let Ends { operations, results } = adapter.unwrap_or_else(|| Adapter::new().1);
        let observer = Box::new(move |observation: Observation<'_>| {
            if let Observation::Answer(answer) = observation {
                let _ = results.try_send(adapter::result(answer.clone(), &[]));
            }
        });
        let stop = Arc::new(OnceLock::new());
        let stopped = stop.clone();
        let task = tokio::spawn(async move { _ = stopped.set(mock.run(doors, operations, observer).await) });
        Ok((endpoints, Life::Mock(task, stop)))
    }
}

fn accepting(listener: Listener) -> Endpoint {
    Endpoint::Accept(listener.address().clone(), Rc::new(Mutex::new(listener)))
}

async fn listen(address: &Address) -> Result<Listener, String> {
    Listener::bind(address).await.map_err(|error| format!("cannot listen on {address}: {error}"))
}
