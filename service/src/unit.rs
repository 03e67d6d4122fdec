//! One running mock.

use std::io::ErrorKind;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use netconform_protocols::{Dialect, Side};
use netconform_syntax::{Error, Result};
use netconform_transport::{
    Address, Control, Door, Listener, Mock, Remote, Rule, RuleSet, Session, Stop, local_place,
};
use serde_json::{Map, Value};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::task::AbortOnDropHandle;

use crate::recorder::{Recorder, locked};
use crate::{Options, Spec};

const QUEUED_COMMANDS: usize = 64;
/// A port that a mock has just given up is free once its tasks have ended.
const REBIND_TRIES: usize = 100;
const REBIND_PAUSE: Duration = Duration::from_millis(10);

pub(crate) type Doors = Vec<(Arc<Dialect>, Door)>;

pub(crate) struct Unit {
    pub spec: Spec,
    /// With the settings that the admin API has changed.
    pub dialect: Arc<Dialect>,
    /// By endpoint.
    pub addresses: Vec<(String, Address)>,
    /// Through the admin API, each with its id. They come before the spec's, the newest first.
    pub added_rules: Vec<(u64, Arc<Rule>)>,
    /// As the spec has them, with the settings of `dialect`.
    own_rules: Vec<Arc<Rule>>,
    pub rules: Arc<RuleSet>,
    pub control: Control,
    pub recorder: Arc<Mutex<Recorder>>,
    pub commands: mpsc::Sender<Value>,
    pub stopped: watch::Sender<Option<Stop>>,
    /// Whether what the mock sends is wanted decoded, and at all.
    reports: (bool, bool),
    running: Option<Running>,
}

struct Running {
    halt: oneshot::Sender<()>,
    task: AbortOnDropHandle<(Doors, mpsc::Receiver<Value>)>,
}

/// A door for each endpoint.
pub(crate) async fn open(spec: &Spec, given: &[(String, Remote)], was_ours: bool) -> Result<Doors> {
    let dialect = &spec.dialect;
    if let Some(target) = &spec.target {
        return Ok(vec![(dialect.clone(), Door::Dial(Address::new(&dialect.endpoint, target.clone())))]);
    }
    let mut doors = Vec::new();
    for endpoint in dialect.protocol.standing_endpoints() {
        let remote = local_place(given, endpoint);
        let (address, mut tries) =
            (Address::new(endpoint, remote.clone()), 0..if was_ours { REBIND_TRIES } else { 0 });
        let listener = loop {
            match Listener::bind(&address).await {
                Err(error) if error.kind() == ErrorKind::AddrInUse && tries.next().is_some() => {
                    tokio::time::sleep(REBIND_PAUSE).await
                }
                bound => {
                    break bound
                        .map_err(|error| Error::new(format!("cannot listen on {remote}: {error}")))?;
                }
            }
        };
        doors.push((dialect.at(endpoint)?, Door::Listen(listener)));
    }
    Ok(doors)
}

fn session(spec: &Spec, home: &Address, recorder: &Arc<Mutex<Recorder>>, reports: (bool, bool)) -> Session {
    let (dialect, side, scale) = (spec.dialect.clone(), spec.side, spec.scale);
    let machine = netconform_mocks::machine(&dialect, side).expect("the spec was checked");
    let mock = Mock {
        dialect,
        side,
        machine,
        rules: Vec::new(),
        scale,
        reports_sent: reports.0,
        reports_bytes: reports.1,
    };
    mock.session(&spec.dialect, home, Recorder::observer(recorder))
}

impl Unit {
    pub fn start(spec: Spec, doors: Doors, options: &Options) -> Self {
        let recorder = Arc::new(Mutex::new(Recorder::new(&spec, options)));
        let reports = (options.judges || (options.log.is_some() && !options.quiet), options.keeps_journal);
        let (session, (commands, queue)) =
            (session(&spec, doors[0].1.address(), &recorder, reports), mpsc::channel(QUEUED_COMMANDS));
        let mut unit = Self {
            dialect: spec.dialect.clone(),
            addresses: doors
                .iter()
                .map(|(dialect, door)| (dialect.endpoint.clone(), door.address().clone()))
                .collect(),
            added_rules: Vec::new(),
            own_rules: spec.own_rules.clone(),
            rules: Arc::default(),
            control: session.control(),
            stopped: watch::Sender::new(None),
            running: None,
            spec,
            recorder,
            commands,
            reports,
        };
        unit.launch(session, doors, queue);
        unit
    }

    fn launch(&mut self, session: Session, mut doors: Doors, mut commands: mpsc::Receiver<Value>) {
        self.control = session.control();
        self.apply_rules();
        let ((halt, halted), stopped) = (oneshot::channel(), self.stopped.clone());
        stopped.send_replace(None);
        let task = tokio::spawn(async move {
            stopped.send_replace(session.serve(&mut doors, &mut commands, async { _ = halted.await }).await);
            (doors, commands)
        });
        self.running = Some(Running { halt, task: AbortOnDropHandle::new(task) });
    }

    /// Ends every connection. The doors are still open, unless the mock had stopped by itself.
    pub async fn halt(&mut self) -> Option<(Doors, mpsc::Receiver<Value>)> {
        let Running { halt, task } = self.running.take()?;
        drop(halt);
        task.await.ok()
    }

    /// As it was when it started, on the same ports.
    pub async fn reset(&mut self) -> Result<()> {
        let (mut doors, commands) = self.halt().await.unwrap_or_else(|| (Vec::new(), mpsc::channel(1).1));
        if doors.is_empty() {
            doors = open(&self.spec, &self.remotes(), true).await?;
        }
        // A door hands its settings to each connection, and an edit may have changed them.
        doors
            .iter_mut()
            .try_for_each(|(dialect, _)| self.spec.dialect.at(&dialect.endpoint).map(|new| *dialect = new))?;
        (self.dialect, self.added_rules, self.rules) =
            (self.spec.dialect.clone(), Vec::new(), Arc::default());
        self.own_rules.clone_from(&self.spec.own_rules);
        let session = session(&self.spec, doors[0].1.address(), &self.recorder, self.reports);
        let recorder = self.recorder.clone();
        locked(&recorder).journal.iter().for_each(|journal| journal.clear());
        locked(&recorder).note("reset");
        session.control().succeed(&self.control);
        self.launch(session, doors, commands);
        Ok(())
    }

    /// Goes on with the verdict of the mock that it replaces, if that was on the same peer.
    pub fn succeed(&self, old: &Self) {
        self.control.succeed(&old.control);
        let Spec { dialect, side, name, .. } = &self.spec;
        if let Some(mut watch) =
            locked(&old.recorder).watch.take_if(|watch| watch.is_beside(dialect, *side, name))
        {
            watch.retune(dialect);
            watch.disturb(None);
            locked(&self.recorder).watch = Some(watch);
        }
    }

    pub fn remotes(&self) -> Vec<(String, Remote)> {
        self.addresses.iter().map(|(endpoint, address)| (endpoint.clone(), address.remote.clone())).collect()
    }

    pub fn listening(&self) -> Map<String, Value> {
        let own = self.addresses.iter().filter(|_| self.spec.side == Side::Server);
        own.map(|(endpoint, address)| (endpoint.clone(), address.remote.to_string().into())).collect()
    }

    pub fn apply_rules(&mut self) {
        let added = self.added_rules.iter().map(|(_, rule)| rule);
        let rules: Vec<_> = added.chain(&self.spec.rules).chain(&self.own_rules).cloned().collect();
        self.rules = Arc::new(RuleSet::new(rules, self.spec.seed).following(&self.rules));
        self.control.set_rules(self.rules.clone());
    }

    pub fn reconfigure(&mut self, dialect: Arc<Dialect>) -> Result<()> {
        if self.spec.side == Side::Client {
            return Err(Error::new("a mock client keeps the settings that it started with"));
        }
        locked(&self.recorder).retune(&dialect);
        let own_rules = Rule::of_description(&dialect, self.spec.side)?;
        self.control.reconfigure(&dialect)?;
        (self.dialect, self.own_rules) = (dialect, own_rules);
        self.apply_rules();
        locked(&self.recorder).disturb_all();
        Ok(())
    }

    /// Takes an edit. A rule that is written as before, in the same place, goes on counting.
    pub async fn take_edit(&mut self, mut spec: Spec) -> Result<()> {
        let old: Vec<_> = self.spec.rules.iter().map(|rule| (format!("{rule:?}"), rule.clone())).collect();
        for rule in &mut spec.rules {
            let written = format!("{rule:?}");
            old.iter().filter(|(known, _)| *known == written).for_each(|(_, known)| rule.clone_from(known));
        }
        let has_new_settings = spec.dialect.settings.to_json() != self.spec.dialect.settings.to_json();
        self.spec = spec;
        locked(&self.recorder).retune(&self.spec.dialect);
        match (has_new_settings, self.spec.side) {
            (true, Side::Client) => return self.reset().await,
            (true, Side::Server) => self.reconfigure(self.spec.dialect.clone())?,
            (false, _) => {
                // The description is as it was, and the file of its rules may not be.
                let mut dialect = Dialect::clone(&self.dialect);
                dialect.protocol = self.spec.dialect.protocol.clone();
                self.dialect = Arc::new(dialect);
                self.own_rules = Rule::of_description(&self.dialect, self.spec.side)?;
            }
        }
        self.apply_rules();
        Ok(())
    }
}
