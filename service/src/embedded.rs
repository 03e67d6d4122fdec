//! A mock inside a Rust test.

use std::net::SocketAddr;
use std::sync::mpsc;
use std::thread::JoinHandle;

use netconform_protocols::Protocol;
use netconform_syntax::{Error, Result};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use crate::admin::Call;
use crate::{Options, Request, Service, Spec};

/// A mock server on a free loopback port and a thread of its own. It stops when it is dropped.
///
/// Its methods block, and may be called from asynchronous tests too.
pub struct MockServer {
    service: Service,
    runtime: Handle,
    addresses: Vec<(String, SocketAddr)>,
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

/// A mock server that has yet to start. Mistakes are reported by `start`.
#[must_use]
pub struct MockBuilder {
    protocol: String,
    request: Request,
    rules: Vec<String>,
}

impl MockBuilder {
    pub fn profile(mut self, name: &str) -> Self {
        self.request.profile = Some(name.to_owned());
        self
    }

    /// For a protocol with several roles that listen.
    pub fn role(mut self, name: &str) -> Self {
        self.request.role = Some(name.to_owned());
        self
    }

    pub fn set(mut self, setting: &str, value: impl ToString) -> Self {
        self.request.overrides.explicit.push((setting.to_owned(), value.to_string()));
        self
    }

    /// A rule, a list of rules or a whole rules file, as YAML or JSON.
    pub fn rules(mut self, text: &str) -> Self {
        self.rules.push(text.to_owned());
        self
    }

    pub fn preset(mut self, name: &str) -> Self {
        self.request.presets.push(name.to_owned());
        self
    }

    pub fn seed(mut self, seed: u64) -> Self {
        self.request.seed = Some(seed);
        self
    }

    pub fn start(mut self) -> Result<MockServer> {
        self.request.rules =
            self.rules.iter().map(|text| netconform_syntax::parse("rules", text)).collect::<Result<_>>()?;
        MockServer::spawn(self.request.check(&Protocol::load(&self.protocol)?)?)
    }
}

impl MockServer {
    pub fn start(protocol: &str) -> Result<Self> {
        Self::builder(protocol).start()
    }

    pub fn builder(protocol: &str) -> MockBuilder {
        MockBuilder { protocol: protocol.to_owned(), request: Request::default(), rules: Vec::new() }
    }

    fn spawn(spec: Spec) -> Result<Self> {
        let ((started, start), (stop, stopped)) = (mpsc::channel(), oneshot::channel::<()>());
        let thread = std::thread::spawn(move || {
            let Ok(runtime) = Builder::new_current_thread().enable_all().build() else { return };
            runtime.block_on(async {
                let service =
                    Service::start(vec![spec], Options { keeps_journal: true, ..Options::default() }).await;
                let _ = started.send(service.map(|service| (service, Handle::current())));
                let _ = stopped.await;
            });
        });
        let (service, runtime) =
            start.recv().map_err(|_| Error::new("cannot start a thread for the mock"))??;
        let mut server = Self { service, runtime, addresses: Vec::new(), thread: Some((stop, thread)) };
        let mocks = server.call("GET", "/mocks", Value::Null)?;
        let listening = mocks[0]["listening"].as_object().into_iter().flatten();
        server.addresses = listening
            .filter_map(|(name, address)| Some((name.clone(), address.as_str()?.parse().ok()?)))
            .collect();
        Ok(server)
    }

    /// That of the protocol's first endpoint.
    pub fn address(&self) -> SocketAddr {
        self.addresses[0].1
    }

    pub fn address_of(&self, endpoint: &str) -> Option<SocketAddr> {
        self.addresses.iter().find(|(name, _)| name == endpoint).map(|(_, address)| *address)
    }

    /// Any call of the admin API. `body` is null where there is none.
    pub fn call(&self, method: &str, path: &str, body: Value) -> Result<Value> {
        let (service, method, path) = (self.service.clone(), method.to_owned(), path.to_owned());
        let ((answered, answer), body) =
            (mpsc::channel(), if body.is_null() { String::new() } else { body.to_string() });
        self.runtime.spawn(async move {
            answered.send(
                service.call(Call { method: &method, path: &path, query: &Value::Null, body: &body }).await,
            )
        });
        let answer = answer.recv().map_err(|_| Error::new("the mock has stopped"))?;
        answer.map_err(|refusal| Error::new(refusal.body["error"].as_str().unwrap_or_default()))
    }

    /// The peers' messages that match a pattern, oldest first. It is an error if the journal no longer has them all.
    pub fn received(&self, pattern: Value) -> Result<Vec<Value>> {
        let mut page = self.call("POST", "/journal", json!({"received": pattern}))?;
        if page["forgotten"] != 0 {
            return Err(Error::new(format!(
                "the journal has forgotten its {} oldest entries",
                page["forgotten"]
            )));
        }
        Ok(page["entries"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .map(|entry| entry["message"].take())
            .collect())
    }

    /// The first message from a peer that matches a pattern, waiting up to 5 s for it.
    pub fn expect(&self, pattern: Value) -> Result<Value> {
        Ok(self.call("POST", "/expect", json!({"received": pattern}))?["entries"][0]["message"].take())
    }

    /// What the peers did wrong, each kind once.
    pub fn findings(&self) -> Result<Vec<Value>> {
        Ok(self.call("GET", "/findings", Value::Null)?.as_array().cloned().unwrap_or_default())
    }
}

impl Drop for MockServer {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            let service = self.service.clone();
            self.runtime.spawn(async move {
                service.stop().await;
                drop(stop);
            });
            let _ = thread.join();
        }
    }
}
