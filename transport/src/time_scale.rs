//! How fast a subject's timers run.

use std::str::FromStr;
use std::time::Duration;

/// The protocol's seconds that pass in one real second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeScale(f64);

impl TimeScale {
    pub const REAL: Self = Self(1.0);

    pub fn is_quick(self) -> bool {
        self.0 > 1.0
    }

    pub fn to_real(self, protocol_time: Duration) -> Duration {
        protocol_time.div_f64(self.0)
    }

    pub fn to_protocol(self, real_time: Duration) -> Duration {
        real_time.mul_f64(self.0)
    }
}

impl std::fmt::Display for TimeScale {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for TimeScale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let factor = text.parse().ok().filter(|factor| (0.01..=1000.0).contains(factor));
        factor.map(Self).ok_or("expected a number from 0.01 to 1000")
    }
}
