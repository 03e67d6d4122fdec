//! Hands what one mock observes to the log, the journal and the verdict.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use netconform_harness::{Moment, Watch};
use netconform_protocols::{Dialect, Side};
use netconform_reports::{Log, Scribe};
use netconform_transport::{ConnectionId, Event, Observation, Observer, TimeScale};

use crate::journal::Journal;
use crate::{Options, Spec};

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Recorder {
    side: Side,
    scale: TimeScale,
    started: Instant,
    /// Kept only for the journal and the verdict.
    connections: HashMap<ConnectionId, Arc<Dialect>>,
    dialect: Arc<Dialect>,
    log: Option<(Log, Scribe)>,
    pub journal: Option<Arc<Journal>>,
    pub watch: Option<Watch>,
}

impl Recorder {
    pub fn new(spec: &Spec, options: &Options) -> Self {
        Self {
            side: spec.side,
            scale: spec.scale,
            started: Instant::now(),
            connections: HashMap::new(),
            dialect: spec.dialect.clone(),
            log: options
                .log
                .clone()
                .map(|log| (log, Scribe::new(&spec.dialect, spec.name.as_deref(), options.quiet))),
            journal: options.keeps_journal.then(|| Arc::new(Journal::new(&spec.dialect, spec.side))),
            watch: options.judges.then(|| Watch::beside_mock(&spec.dialect, spec.side, spec.name.clone())),
        }
    }

    /// For a new session, whose connections count from 1 again.
    pub fn observer(recorder: &Arc<Mutex<Self>>) -> Observer {
        let Self { connections, watch, started, .. } = &mut *locked(recorder);
        for (connection, dialect) in connections.drain() {
            let moment = Moment { dialect: &dialect, connection, at: started.elapsed(), packet: None };
            watch.iter_mut().for_each(|watch| watch.closed(moment, "the mock was reset".to_owned()));
        }
        watch.iter_mut().for_each(|watch| watch.disturb(None));
        let recorder = recorder.clone();
        Box::new(move |observation| locked(&recorder).observe(&observation))
    }

    pub fn retune(&mut self, dialect: &Arc<Dialect>) {
        self.log.iter_mut().for_each(|(_, scribe)| scribe.screen.retune(dialect));
        self.journal.iter().for_each(|journal| journal.screen().retune(dialect));
        self.watch.iter_mut().for_each(|watch| watch.retune(dialect));
    }

    /// For what no client could have foreseen.
    pub fn disturb_all(&mut self) {
        self.watch.iter_mut().for_each(|watch| watch.disturb(None));
    }

    pub fn note(&self, text: &str) {
        self.log.iter().for_each(|(log, scribe)| log.write(scribe.note(self.started.elapsed(), 0, text)));
    }

    fn observe(&mut self, observation: &Observation<'_>) {
        if let Some((log, scribe)) = self.log.as_mut().filter(|(_, scribe)| scribe.shows(observation)) {
            log.write(scribe.observe(self.started.elapsed(), observation));
            // An operation's result is the client's output, not its log.
            if let Observation::Answer(answer) = observation {
                let _ = writeln!(std::io::stdout(), "{answer}");
            }
        }
        if self.journal.is_none() && self.watch.is_none() {
            return;
        }
        let connection = match *observation {
            Observation::Opened(id, peer) => {
                self.connections.insert(id, peer.dialect.clone());
                id
            }
            Observation::Event(id, _)
            | Observation::Closing(id, _)
            | Observation::Complaint(id, _)
            | Observation::Disturbed(id)
            | Observation::Doubt(id, _) => id,
            Observation::NoConnection(_) | Observation::Answer(_) => 0,
        };
        let dialect = self.connections.get(&connection).unwrap_or(&self.dialect);
        let moment = Moment { dialect, connection, at: self.started.elapsed(), packet: None };
        self.journal.iter().for_each(|journal| journal.record(moment, observation));
        if let Some(watch) = &mut self.watch {
            // The peer's own clock may or may not be scaled, and gets the benefit of that doubt.
            judge(
                watch,
                self.side,
                Moment { at: self.scale.to_protocol(moment.at).min(moment.at), ..moment },
                observation,
            );
        }
        if let Observation::Event(_, Event::Closed(_)) = observation {
            self.connections.remove(&connection);
        }
    }
}

fn judge(watch: &mut Watch, side: Side, moment: Moment<'_>, observation: &Observation<'_>) {
    match *observation {
        Observation::Opened(..) => watch.opened(moment),
        Observation::Event(_, Event::Received { message, .. } | Event::Junk { bytes: message, .. }) => {
            watch.message(moment, side.peer(), message)
        }
        Observation::Event(_, Event::Sent(message)) => watch.message(moment, side, message),
        Observation::Event(_, Event::Stalled(finding)) | Observation::Complaint(_, finding) => {
            watch.complaint(moment, side.peer(), finding)
        }
        Observation::Disturbed(id) => watch.disturb(Some(id)),
        Observation::Doubt(_, finding) => watch.doubt(side.peer(), finding),
        Observation::Event(_, Event::Closed(ending)) => watch.closed(moment, ending.to_string()),
        _ => {}
    }
}
