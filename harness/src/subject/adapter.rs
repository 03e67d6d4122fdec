//! The adapter protocol: a JSON operation on each line of a client's stdin, and a JSON result on each of its stdout.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::Arc;

use netconform_protocols::Message;
use netconform_transport::Event;
use serde_json::Value;
use tokio::sync::mpsc;

const QUEUED_LINES: usize = 256;
const MAX_LINE_BYTES: u64 = 16 << 20;

pub(super) struct Adapter {
    pub operations: mpsc::Sender<Value>,
    pub results: RefCell<Option<mpsc::Receiver<Event>>>,
}

/// The client's ends of an adapter's two queues.
pub(super) struct Ends {
    pub operations: mpsc::Receiver<Value>,
    pub results: mpsc::Sender<Event>,
}

impl Adapter {
    pub fn new() -> (Self, Ends) {
        let (operations, results) = (mpsc::channel(QUEUED_LINES), mpsc::channel(QUEUED_LINES));
        (
            Self { operations: operations.0, results: RefCell::new(Some(results.1)) },
            Ends { operations: operations.1, results: results.0 },
        )
    }
}

/// A result as an event. A line that is no result keeps its bytes, to be shown.
pub(super) fn result(value: Value, line: &[u8]) -> Event {
    let is_result = value["ok"].is_boolean();
    let message =
        Arc::new(Message { value, ..Message::raw(if is_result { Vec::new() } else { line.to_vec() }) });
    Event::Received { passed_on: vec![message.clone()], message }
}

impl Ends {
    pub fn join_to_pipes(self, mut stdin: ChildStdin, stdout: ChildStdout) {
        let Self { mut operations, results } = self;
        std::thread::spawn(move || {
            while operations
                .blocking_recv()
                .is_some_and(|operation| stdin.write_all(format!("{operation}\n").as_bytes()).is_ok())
            {
            }
        });
        std::thread::spawn(move || {
            let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
            while let Ok(1..) = stdout.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
                let text = line.trim_ascii();
                // Once no case listens, the output is still drained, so that the client does not block on it.
                if !text.is_empty() {
                    let _ =
                        results.blocking_send(result(serde_json::from_slice(text).unwrap_or_default(), text));
                }
                line.clear();
            }
        });
    }
}
