//! Who srcds would have banned.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::time::Duration;

const WINDOW: Duration = Duration::from_secs(30);
const ALLOWED_IN_WINDOW: usize = 5;
const ALLOWED_IN_ALL: usize = 10;
const MAX_ADDRESSES: usize = 10_000;

/// The times of each address's failures. A good login resets nothing, and a ban does not end.
#[derive(Default)]
pub struct Bans(HashMap<IpAddr, Vec<Duration>>);

impl Bans {
    pub fn strike(&mut self, host: IpAddr, now: Duration) {
        if self.0.len() >= MAX_ADDRESSES {
            self.0.clear();
        }
        if !self.holds(host) {
            self.0.entry(host).or_default().push(now);
        }
    }

    pub fn banned(&self) -> BTreeSet<IpAddr> {
        self.0.keys().copied().filter(|host| self.holds(*host)).collect()
    }

    pub fn holds(&self, host: IpAddr) -> bool {
        let failures = self.0.get(&host).map_or(&[][..], Vec::as_slice);
        let is_burst = |run: &[Duration]| run[ALLOWED_IN_WINDOW] - run[0] <= WINDOW;
        failures.len() > ALLOWED_IN_ALL || failures.windows(ALLOWED_IN_WINDOW + 1).any(is_burst)
    }
}
