//! Keeps a mock from flooding an address that someone has forged as a datagram's source.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use netconform_syntax::Error;
use tokio::time::Instant;

/// What all unproven peers together are sent beyond what each has sent itself.
const BYTES_A_SECOND: u32 = 16 << 10;
/// How much of that can be saved up.
const BURST: Duration = Duration::from_secs(4);

#[derive(Clone, Default)]
pub(crate) struct Allowance {
    earned: usize,
    /// Shared by all clones: when what has been sent so far is paid off.
    paid_off: Arc<Mutex<Option<Instant>>>,
    noticed: bool,
}

impl Allowance {
    pub fn earn(&mut self, bytes: usize) {
        // Small, so that nobody saves up for a flood.
        self.earned = (self.earned + bytes).min(BYTES_A_SECOND as usize);
    }

    /// The first refusal comes with a notice.
    pub fn spend(&mut self, bytes: usize) -> Result<(), Option<Error>> {
        if let Some(rest) = self.earned.checked_sub(bytes) {
            self.earned = rest;
            return Ok(());
        }
        let (mut paid_off, now) =
            (self.paid_off.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let then =
            paid_off.map_or(now, |then| then.max(now)) + Duration::from_secs(bytes as u64) / BYTES_A_SECOND;
        if then <= now + BURST {
            *paid_off = Some(then);
            return Ok(());
        }
        let notice = "datagrams are withheld: peers that have not proved their address share 16 KiB a second";
        Err((!std::mem::replace(&mut self.noticed, true)).then(|| Error::new(notice)))
    }
}
