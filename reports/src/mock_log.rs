//! A mock's log on stderr: the decoded conversation, and what the peer did wrong.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use netconform_protocols::{Dialect, Finding, Message, Redactor};
use netconform_transport::{Event, Observation, Observer};

use crate::{finding_line, printable};

/// Lines beyond this many waiting are dropped, so that an unread log never holds up the mock.
const QUEUED_LINES: usize = 4096;
const SHOWN_BYTES: usize = 1000;
const SHOWN_JUNK_BYTES: usize = 64;
const FLUSH_PATIENCE: Duration = Duration::from_millis(500);

/// Waits briefly for the last lines when dropped, which is to be after its observer.
pub struct MockLog {
    done: Receiver<()>,
}

struct Scribe {
    dialect: Arc<Dialect>,
    redactor: Redactor,
    quiet: bool,
    /// The end of the last faulty message, where a secret that runs on into the next may start.
    faulty_tail: Mutex<Vec<u8>>,
    started: Instant,
    lines: SyncSender<String>,
    dropped: Arc<AtomicUsize>,
}

impl MockLog {
    /// With `quiet`, only faults are logged.
    pub fn start(dialect: &Arc<Dialect>, quiet: bool) -> (Self, Observer) {
        let (lines, queue) = mpsc::sync_channel::<String>(QUEUED_LINES);
        let (finished, done) = mpsc::channel();
        let dropped = Arc::new(AtomicUsize::new(0));
        let missed = dropped.clone();
        std::thread::spawn(move || {
            for line in &queue {
                let mut text: String =
                    [line].into_iter().chain(queue.try_iter().take(QUEUED_LINES)).collect();
                if let count @ 1.. = missed.swap(0, Ordering::Relaxed) {
                    text += &format!("({count} lines were dropped: the log was not read fast enough)\n");
                }
                let _ = std::io::stderr().write_all(text.as_bytes());
            }
            drop(finished);
        });
        let scribe = Scribe {
            dialect: dialect.clone(),
            redactor: dialect.redactor(),
            quiet,
            faulty_tail: Mutex::default(),
            started: Instant::now(),
            lines,
            dropped,
        };
        (Self { done }, Box::new(move |observation| scribe.observe(&observation)))
    }
}

impl Drop for MockLog {
    fn drop(&mut self) {
        let _ = self.done.recv_timeout(FLUSH_PATIENCE);
    }
}

impl Scribe {
    fn observe(&self, observation: &Observation<'_>) {
        match *observation {
            Observation::Event(id, Event::Received { message, .. } | Event::Junk { bytes: message, .. }) => {
                self.received(id, message);
            }
            // An operation's result is the client's output, not its log.
            Observation::Answer(answer) => _ = writeln!(std::io::stdout(), "{answer}"),
            Observation::Event(id, Event::Stalled(finding)) => self.fault(id, finding),
            Observation::Complaint(id, ref finding) => self.fault(id, finding),
            Observation::Event(id, Event::Fault(error)) => {
                self.line(id, '!', &self.redactor.text(&error.to_string()))
            }
            Observation::NoConnection(error) => self.line(0, '!', &error.to_string()),
            _ if self.quiet => {}
            Observation::Opened(id) => self.line(id, '-', "connected"),
            Observation::Closing(id, reason) => self.line(id, '-', &format!("closing: {reason}")),
            Observation::Event(id, Event::Sent(message)) => self.line(id, '>', &self.show(message)),
            Observation::Event(id, Event::Lost(message)) => {
                self.line(id, '-', &format!("a rule loses {}", self.show(message)))
            }
            Observation::Event(id, Event::Closed(ending)) => self.line(id, '-', &ending.to_string()),
            Observation::Event(id, Event::Halt(halt)) => {
                self.line(id, '-', &format!("a rule makes the mock {halt:?}").to_lowercase())
            }
        }
    }

    fn received(&self, id: u64, message: &Message) {
        let mut previous = self.faulty_tail.lock().unwrap_or_else(PoisonError::into_inner);
        if message.findings.is_empty() {
            if !self.quiet {
                self.line(id, '<', &self.show(message));
            }
            return;
        }
        let scanned = [&previous, &message.bytes[..message.bytes.len().min(SHOWN_BYTES)]].concat();
        let hidden = &self.redactor.mask(&scanned)[previous.len()..];
        *previous = message.bytes[message.bytes.len().saturating_sub(SHOWN_BYTES)..].to_vec();
        let is_misread = |finding: &Finding| {
            self.redactor.may_quote(hidden, &finding.path, finding.offset, &finding.detail)
        };
        match message.value.is_null() || self.redactor.is_tainted(message, hidden) {
            true => self.line(id, '<', &self.as_bytes(message, hidden)),
            false => self.line(id, '<', &self.show(message)),
        }
        for finding in &message.findings {
            let detail = if is_misread(finding) { Redactor::WITHHELD } else { &finding.detail };
            self.fault(id, &Finding { detail: detail.to_owned(), ..finding.clone() });
        }
    }

    fn show(&self, message: &Message) -> String {
        if !message.value.is_null() {
            return self.redactor.value(&message.value, &mut { SHOWN_BYTES }).to_string();
        }
        self.as_bytes(message, &self.redactor.mask(&message.bytes[..message.bytes.len().min(SHOWN_BYTES)]))
    }

    fn as_bytes(&self, message: &Message, hidden: &[bool]) -> String {
        let shown = &message.bytes[..message.bytes.len().min(SHOWN_JUNK_BYTES)];
        format!("{} bytes: {}", message.bytes.len(), self.redactor.dump(shown, hidden))
    }

    fn fault(&self, id: u64, finding: &Finding) {
        self.line(id, '!', &finding_line(&self.redactor.finding(finding), &self.dialect));
    }

    fn line(&self, id: u64, mark: char, text: &str) {
        let connection = if id == 0 { String::new() } else { format!("#{id} ") };
        let line =
            format!("{:8.3} {connection}{mark} {}\n", self.started.elapsed().as_secs_f64(), printable(text));
        if self.lines.try_send(line).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }
}
