//! The v2 game: reports its state and status, and obeys its agent.

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Settings, Side};
use netconform_transport::{Action, Input, Machine};
use serde_json::{Value, json};

use super::game::Game;
use super::v2_session::{Change, Frame, Session};

const ONLINE: u64 = 4;
const ALLOCATED: u64 = 5;

pub struct V2Game {
    session: Session,
    game: Game,
    status: u64,
    /// The setting, which an allocation does not change.
    first_status: u64,
}

impl V2Game {
    pub fn new(settings: &Settings) -> Self {
        Self {
            session: Session::new(Side::Server, settings),
            game: Game::new(settings),
            status: settings.integer("status"),
            first_status: settings.integer("status"),
        }
    }

    fn live_state(&self) -> Value {
        json!({"type": "live_state", "payload": self.game.state})
    }

    fn instance_status(&self) -> Value {
        json!({"type": "instance_status", "payload": {"status": self.status}})
    }

    fn report(&self, reports: Vec<Value>, actions: &mut Vec<Action>) {
        if let Some(id) = self.session.ready() {
            actions.extend(reports.into_iter().map(|report| Action::Send(id, report)));
        }
    }

    /// What the frame gives the game to report.
    fn obey(&mut self, frame: Frame, now: Duration) -> Option<Value> {
        match frame {
            Frame::SoftStop { payload } => {
                self.game.soft_stop(&payload, now);
                None
            }
            Frame::Metadata { payload } => self.game.apply_metadata(&payload).then(|| self.live_state()),
            Frame::Allocated if self.status == ONLINE => {
                self.status = ALLOCATED;
                Some(self.instance_status())
            }
            Frame::Allocated | Frame::Other => None,
        }
    }
}

impl Machine for V2Game {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        let reports = match self.session.handle(&input, now, actions) {
            Some(Change::Ready) => vec![self.live_state(), self.instance_status()],
            Some(Change::Frame(frame)) => self.obey(frame, now).into_iter().collect(),
            Some(Change::Lost) | None => Vec::new(),
        };
        self.report(reports, actions);
        self.game.tick(now, actions);
    }

    fn state(&self) -> Value {
        json!({
            "game": self.game.state, "is_stopping": self.game.deadline().is_some(),
            "status": self.status, "agent": self.session.ready(),
        })
    }

    fn reconfigure(
        &mut self,
        dialect: &Arc<Dialect>,
        now: Duration,
        actions: &mut Vec<Action>,
    ) -> netconform_syntax::Result<()> {
        self.session.reconfigure(&dialect.settings, now);
        let mut reports = Vec::from_iter(self.game.reconfigure(&dialect.settings).then(|| self.live_state()));
        let status = dialect.settings.integer("status");
        if std::mem::replace(&mut self.first_status, status) != status {
            self.status = status;
            reports.push(self.instance_status());
        }
        self.report(reports, actions);
        Ok(())
    }

    fn deadline(&self) -> Option<Duration> {
        self.session.deadline().into_iter().chain(self.game.deadline()).min()
    }
}
