//! A conversation as lines of text: each decoded message, and what was wrong with it.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use netconform_protocols::{Dialect, Finding, Message};
use netconform_transport::{Event, Observation};

use crate::{Screen, finding_line, printable};

/// Lines beyond this many waiting are dropped, so that an unread log never holds up the mock.
const QUEUED_LINES: usize = 4096;
const SHOWN_BYTES: usize = 1000;
const SHOWN_JUNK_BYTES: usize = 64;
const FLUSH_PATIENCE: Duration = Duration::from_millis(500);

/// Standard error, written by a thread of its own.
#[derive(Clone)]
pub struct Log {
    lines: SyncSender<Line>,
    dropped: Arc<AtomicUsize>,
}

enum Line {
    Text(String),
    /// Dropped once all before it is written.
    Mark(#[expect(dead_code, reason = "held for its drop")] mpsc::Sender<()>),
}

impl Log {
    pub fn start() -> Self {
        let (lines, queue) = mpsc::sync_channel(QUEUED_LINES);
        let log = Self { lines, dropped: Arc::default() };
        let dropped = log.dropped.clone();
        std::thread::spawn(move || Self::drain(&queue, &dropped));
        log
    }

    fn drain(queue: &Receiver<Line>, dropped: &AtomicUsize) {
        for first in queue {
            let batch: Vec<_> = [first].into_iter().chain(queue.try_iter().take(QUEUED_LINES)).collect();
            let mut text: String =
                batch.iter().map(|line| if let Line::Text(text) = line { text } else { "" }).collect();
            if let count @ 1.. = dropped.swap(0, Ordering::Relaxed) {
                text += &format!("({count} lines were dropped: the log was not read fast enough)\n");
            }
            let _ = anstream::stderr().write_all(text.as_bytes());
        }
    }

    pub fn write(&self, lines: String) {
        if !lines.is_empty() && self.lines.try_send(Line::Text(lines)).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Waits briefly for the last lines.
    pub fn flush(&self) {
        let (mark, written) = mpsc::channel();
        let lines = self.lines.clone();
        std::thread::spawn(move || lines.send(Line::Mark(mark)));
        let _ = written.recv_timeout(FLUSH_PATIENCE);
    }
}

/// Each of its methods returns whole lines, or none.
pub struct Scribe {
    pub screen: Screen,
    /// Where there are several mocks, the name and a space.
    prefix: String,
    /// Whether only faults are shown.
    quiet: bool,
}

impl Scribe {
    pub fn new(dialect: &Arc<Dialect>, name: Option<&str>, quiet: bool) -> Self {
        Self {
            screen: Screen::new(dialect),
            prefix: name.map(|name| format!("{name} ")).unwrap_or_default(),
            quiet,
        }
    }

    /// Whether `observe` would show it, which is cheaper to ask.
    pub fn shows(&self, observation: &Observation<'_>) -> bool {
        match observation {
            Observation::Event(_, Event::Received { message, .. }) => {
                !self.quiet || !message.findings.is_empty()
            }
            Observation::Event(_, Event::Sent(_) | Event::Lost(_)) => !self.quiet,
            _ => true,
        }
    }

    pub fn observe(&mut self, at: Duration, observation: &Observation<'_>) -> String {
        match *observation {
            Observation::Event(id, Event::Received { message, .. } | Event::Junk { bytes: message, .. }) => {
                self.message(at, id, '<', message, "")
            }
            Observation::Event(id, Event::Stalled(finding)) | Observation::Complaint(id, finding) => {
                self.fault(at, id, finding, "")
            }
            Observation::Doubt(id, finding) => self.fault(at, id, finding, "perhaps not the peer's fault: "),
            Observation::Event(id, Event::Fault(error)) => self.problem(at, id, &error.to_string()),
            Observation::NoConnection(error) => self.problem(at, 0, &error.to_string()),
            Observation::Answer(_) | Observation::Disturbed(_) => String::new(),
            Observation::Opened(id, _) => self.note(at, id, "connected"),
            Observation::Closing(id, reason) => self.note(at, id, &format!("closing: {reason}")),
            Observation::Event(id, Event::Sent(message)) => {
                let (shown, _) = self.show(message);
                self.line(at, id, '>', &shown)
            }
            Observation::Event(id, Event::Lost(message)) => {
                let (shown, _) = self.show(message);
                self.note(at, id, &format!("lost: {shown}"))
            }
            Observation::Event(id, Event::Closed(ending)) => self.note(at, id, &ending.to_string()),
            Observation::Event(id, Event::Halt(halt)) => {
                self.note(at, id, &format!("a rule makes the mock {halt:?}").to_lowercase())
            }
        }
    }

    /// The message after `mark`, and each of its faults after `blame`.
    pub fn message(&mut self, at: Duration, id: u64, mark: char, message: &Message, blame: &str) -> String {
        if self.quiet && message.findings.is_empty() {
            return String::new();
        }
        let (shown, findings) = self.show(message);
        let faults = findings.iter().map(|finding| self.fault(at, id, finding, blame));
        [self.line(at, id, mark, &shown)].into_iter().chain(faults).collect()
    }

    fn show(&mut self, message: &Message) -> (String, Vec<Finding>) {
        let is_plain = message.findings.is_empty() && !message.value.is_null();
        let screened = self.screen.pass(message, SHOWN_BYTES, if is_plain { 0 } else { SHOWN_JUNK_BYTES });
        let bytes = || {
            format!("{} bytes: {}", message.bytes.len(), if is_plain { "not shown" } else { &screened.hex })
        };
        (screened.value.map_or_else(bytes, |value| value.to_string()), screened.findings)
    }

    pub fn fault(&self, at: Duration, id: u64, finding: &Finding, blame: &str) -> String {
        let finding = finding_line(&self.screen.redactor().finding(finding), self.screen.dialect());
        self.line(at, id, '!', &format!("{blame}{finding}"))
    }

    /// Something wrong that breaks no requirement.
    pub fn problem(&self, at: Duration, id: u64, text: &str) -> String {
        self.line(at, id, '!', &self.screen.redactor().text(text))
    }

    pub fn note(&self, at: Duration, id: u64, text: &str) -> String {
        if self.quiet { String::new() } else { self.line(at, id, '-', text) }
    }

    fn line(&self, at: Duration, id: u64, mark: char, text: &str) -> String {
        let connection = if id == 0 { String::new() } else { format!("#{id} ") };
        format!("{:8.3} {}{connection}{mark} {}\n", at.as_secs_f64(), self.prefix, printable(text))
    }
}
