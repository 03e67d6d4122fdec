//! One module for each command. Each returns its exit status, or the error that makes it 2.

pub mod check;
pub mod convert;
pub mod fuzz;
pub mod init;
pub mod inspect;
pub mod list;
mod live_input;
pub mod load;
pub mod mock;
pub mod proxy;
pub mod report;
pub mod run;
pub mod vectors;
mod verdict;

use std::io::{self, Write};

use netconform::protocols::Redactor;
use netconform::syntax::{Error, Result};

const FAILED: u8 = 1;
pub const USAGE: u8 = 2;
const UNREACHABLE: u8 = 3;
const INCOMPLETE: u8 = 4;

/// For errors that arise before there is a dialect to take the secrets from.
pub fn redactor() -> Redactor {
    let mut redactor =
        Redactor::new(&["password", "key", "token", "cookie", "authorization"].map(str::to_owned), None);
    crate::arguments::given_passwords().for_each(|password| redactor.add_secret(password.as_bytes()));
    redactor
}

/// Prints an error in the user's input, and returns the exit status for it.
pub fn complain(error: &Error) -> u8 {
    anstream::eprint!("{}", netconform_reports::load_error(error, &redactor()));
    USAGE
}

pub fn print(text: &str) -> Result<()> {
    written(io::stdout().write_all(text.as_bytes()))
}

/// A reader such as `head` may leave early, which is no error.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Error::new(format!("cannot start: {error}")))?;
    let output = runtime.block_on(future);
    // A name lookup that is still under way must not delay the exit.
    runtime.shutdown_background();
    output
}

/// Completes on Ctrl-C, and on what a supervisor or a closing terminal sends. It listens from the call on.
fn interrupt() -> Result<impl Future<Output = ()>> {
    let listening = |error| Error::new(format!("cannot listen for signals: {error}"));
    #[cfg(unix)]
    let [interrupt, terminate, hangup] = {
        use tokio::signal::unix::{SignalKind, signal};
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()]
            .map(|kind| signal(kind).map_err(listening))
    };
    #[cfg(windows)]
    let (interrupt, terminate, hangup) = {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        (ctrl_c().map_err(listening), ctrl_break().map_err(listening), ctrl_close().map_err(listening))
    };
    let (mut interrupt, mut terminate, mut hangup) = (interrupt?, terminate?, hangup?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}
