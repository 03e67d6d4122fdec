//! When an agent connects.

use std::time::Duration;

use netconform_protocols::Settings;
use netconform_transport::Action;

pub struct Dialer {
    delay: Duration,
    due: Option<Duration>,
}

impl Dialer {
    pub fn new(settings: &Settings) -> Self {
        Self { delay: settings.duration("reconnect_delay"), due: Some(Duration::ZERO) }
    }

    pub fn retry(&mut self, now: Duration) {
        self.due = Some(now + self.delay);
    }

    pub fn tick(&mut self, now: Duration, actions: &mut Vec<Action>) {
        actions.extend(self.due.take_if(|due| now >= *due).map(|_| Action::Connect));
    }

    pub fn deadline(&self) -> Option<Duration> {
        self.due
    }
}
