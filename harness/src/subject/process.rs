//! A spawned subject: its process group, its last output and how it ended.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::Exit;
use super::adapter::Ends;
use super::port::ChosenPort;

const KEPT_OUTPUT_BYTES: usize = 8 << 10;
const SHOWN_LINES: usize = 15;
/// Between asking a process to end and killing it.
const STOP_GRACE: Duration = Duration::from_secs(2);
/// For the last output of a dead process, whose children may hold the pipe open.
const OUTPUT_GRACE: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(1);

pub(super) struct Process {
    child: RefCell<Box<dyn ChildWrapper>>,
    output: Arc<Mutex<VecDeque<u8>>>,
    reader: JoinHandle<()>,
    kill_at: Option<Instant>,
    _ports: Vec<ChosenPort>,
}

impl Process {
    pub fn spawn(mut command: Command, adapter: Option<Ends>, ports: Vec<ChosenPort>) -> io::Result<Self> {
        let (mut pipe, writer) = io::pipe()?;
        let stdout = if adapter.is_some() { Stdio::piped() } else { writer.try_clone()?.into() };
        command.stdin(Stdio::piped()).stdout(stdout).stderr(writer);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut child = command.spawn()?;
        if let Some(adapter) = adapter
            && let Some((stdin, stdout)) = child.stdin().take().zip(child.stdout().take())
        {
            adapter.join_to_pipes(stdin, stdout);
        }
        let output = Arc::new(Mutex::new(VecDeque::new()));
        let tail = output.clone();
        let reader = std::thread::spawn(move || {
            let mut chunk = [0; KEPT_OUTPUT_BYTES];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(KEPT_OUTPUT_BYTES);
                tail.drain(..excess);
            }
        });
        Ok(Self { child: RefCell::new(child), output, reader, kill_at: None, _ports: ports })
    }

    pub fn exit(&self) -> Option<Exit> {
        // The command's own process is asked, not its group: whatever it leaves behind, it has ended.
        self.child.borrow_mut().inner_mut().try_wait().ok()?.map(describe)
    }

    pub async fn last_output(&self) -> Vec<String> {
        let deadline = Instant::now() + OUTPUT_GRACE;
        while self.exit().is_some() && !self.reader.is_finished() && Instant::now() < deadline {
            tokio::time::sleep(POLL).await;
        }
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(output.make_contiguous());
        let lines: Vec<_> = text.lines().map(str::to_owned).collect();
        lines[lines.len().saturating_sub(SHOWN_LINES)..].to_vec()
    }

    /// Ends the process without holding up other cases, as dropping it would.
    pub async fn stop(mut self) {
        while self.is_stopping() {
            tokio::time::sleep(POLL).await;
        }
    }

    /// Asks politely the first time, which lets a wrapper such as a container client clean up.
    fn is_stopping(&mut self) -> bool {
        let kill_at = *self.kill_at.get_or_insert_with(|| {
            #[cfg(unix)]
            let asked = self.child.get_mut().signal(15).is_ok();
            #[cfg(not(unix))]
            let asked = false;
            Instant::now() + if asked { STOP_GRACE } else { Duration::ZERO }
        });
        self.exit().is_none() && Instant::now() < kill_at
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        while self.is_stopping() {
            std::thread::sleep(POLL);
        }
        // Both fail when nothing of the group is left, which is the aim.
        let child = self.child.get_mut();
        let _ = child.start_kill();
        let _ = child.inner_mut().wait();
    }
}

fn describe(status: ExitStatus) -> Exit {
    match status.code() {
        Some(code) => Exit { code: Some(code), description: format!("exited with status {code}") },
        None => Exit {
            code: None,
            description: format!("was killed by {}", status.to_string().replace("signal: ", "signal ")),
        },
    }
}
