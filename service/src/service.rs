//! Mocks that run together, and take edits together.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::future::join_all;
use netconform_harness::Watch;
use netconform_protocols::Redactor;
use netconform_reports::Log;
use netconform_syntax::{Error, Result};
use netconform_transport::Stop;
use serde_json::{Map, Value};
use tokio::sync::{Mutex, mpsc};

use crate::Spec;
use crate::recorder::locked;
use crate::unit::{Unit, open};

#[derive(Default)]
pub struct Options {
    pub log: Option<Log>,
    /// Whether the log has only faults.
    pub quiet: bool,
    pub keeps_journal: bool,
    /// Whether a verdict on each peer is wanted.
    pub judges: bool,
}

/// Its clones are handles to the same mocks, all on one thread.
#[derive(Clone)]
pub struct Service {
    pub(crate) mocks: Arc<Mutex<Mocks>>,
    options: Arc<Options>,
}

#[derive(Default)]
pub(crate) struct Mocks {
    pub units: Vec<Unit>,
    pub last_rule_id: u64,
    /// Of mocks that an edit has ended.
    watches: Vec<Watch>,
}

impl Service {
    pub async fn start(specs: Vec<Spec>, options: Options) -> Result<Self> {
        let service = Self { mocks: Arc::default(), options: Arc::new(options) };
        service.apply(specs).await.map(|()| service)
    }

    /// Makes the mocks those of `specs`. If a new address cannot be had, all stay as they are.
    pub async fn apply(&self, specs: Vec<Spec>) -> Result<()> {
        let mut mocks = self.mocks.lock().await;
        let stays = |unit: &Unit| specs.iter().any(|spec| unit.spec.can_become(spec));
        let leaving: Vec<_> = mocks.units.iter().filter(|unit| !stays(unit)).collect();
        let mut plans = Vec::new();
        for spec in &specs {
            // A mock whose addresses are written as before keeps the ports that the system gave it.
            let earlier = leaving
                .iter()
                .find(|unit| unit.spec.name == spec.name && unit.spec.addresses() == spec.addresses());
            let given = earlier
                .filter(|unit| unit.spec.target.is_none())
                .map_or(spec.listen.clone(), |unit| unit.remotes());
            let held = leaving
                .iter()
                .flat_map(|unit| unit.remotes())
                .map(|(_, remote)| remote.port)
                .collect::<Vec<_>>();
            let can_open = !mocks.units.iter().any(|unit| unit.spec.can_become(spec))
                && given.iter().all(|(_, remote)| !held.contains(&remote.port));
            plans.push((if can_open { Some(open(spec, &given, false).await?) } else { None }, given));
        }
        let mut wanted = HashSet::new();
        let fixed = plans.iter().flat_map(|(_, given)| given).filter(|(_, remote)| remote.port != 0);
        if let Some((_, twice)) = fixed
            .into_iter()
            .find(|(endpoint, remote)| !wanted.insert((endpoint == "udp", remote.to_string())))
        {
            return Err(Error::new(format!("cannot listen on {twice} twice")));
        }
        let (mut kept, leaving): (Vec<_>, Vec<_>) =
            std::mem::take(&mut mocks.units).into_iter().partition(stays);
        let mut left = Vec::new();
        for mut unit in leaving {
            unit.halt().await;
            left.push(unit);
        }
        let mut outcome = Ok(());
        for (spec, (doors, given)) in specs.into_iter().zip(plans) {
            if let Some(at) = kept.iter().position(|unit| unit.spec.can_become(&spec)) {
                outcome = outcome.and(mocks.units.push_mut(kept.remove(at)).take_edit(spec).await);
                continue;
            }
            let doors = match doors {
                Some(doors) => Ok(doors),
                None => open(&spec, &given, true).await,
            };
            match doors {
                Ok(doors) => {
                    let unit = Unit::start(spec, doors, &self.options);
                    left.iter()
                        .filter(|old| old.spec.name == unit.spec.name)
                        .for_each(|old| unit.succeed(old));
                    mocks.units.push(unit);
                }
                Err(error) => {
                    outcome = Err(error);
                    // The address was another's after all, so the old mock comes back.
                    for mut old in left.extract_if(.., |old| old.spec.name == spec.name).collect::<Vec<_>>() {
                        mocks.units.extend(old.reset().await.ok().map(|()| old));
                    }
                }
            }
        }
        mocks.watches.extend(left.iter().filter_map(|unit| locked(&unit.recorder).watch.take()));
        outcome
    }

    /// The addresses by endpoint, and for the mocks of a config file by name first.
    pub async fn listening(&self) -> Map<String, Value> {
        let mocks = self.mocks.lock().await;
        let own = |unit: &Unit| match &unit.spec.name {
            Some(name) => Map::from_iter([(name.clone(), unit.listening().into())]),
            None => unit.listening(),
        };
        mocks.units.iter().flat_map(own).collect()
    }

    /// `redactor`, with the secrets of every mock.
    pub async fn redactor(&self, mut redactor: Redactor) -> Redactor {
        self.mocks.lock().await.units.iter().for_each(|unit| redactor.absorb(unit.dialect.redactor()));
        redactor
    }

    /// For the first mock, if that is a client.
    pub async fn commands(&self) -> mpsc::Sender<Value> {
        self.mocks.lock().await.units[0].commands.clone()
    }

    /// Completes once every mock has stopped by itself.
    pub async fn stopped(&self) -> Stop {
        let mut stops: Vec<_> =
            self.mocks.lock().await.units.iter().map(|unit| unit.stopped.subscribe()).collect();
        let stops = join_all(
            stops
                .iter_mut()
                .map(async |stop| stop.wait_for(Option::is_some).await.ok().and_then(|stop| *stop)),
        )
        .await;
        if stops.contains(&Some(Stop::Crashed)) { Stop::Crashed } else { Stop::Exited }
    }

    /// Ends every mock, and returns what there is to judge.
    pub async fn stop(&self) -> Vec<Watch> {
        let mut mocks = self.mocks.lock().await;
        for mut unit in std::mem::take(&mut mocks.units) {
            unit.halt().await;
            mocks.watches.extend(locked(&unit.recorder).watch.take());
        }
        std::mem::take(&mut mocks.watches)
    }
}
