//! One machine's part of a run.

use std::fmt;
use std::str::FromStr;

use netconform_syntax::{Error, Result};

use crate::Suite;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or_else(|| Error::new("expected I/N with I from 1 to N, such as 2/4"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Shard {
    /// Deals the cases out in turn, keeps this shard's, and returns the rest.
    pub(crate) fn take(self, suites: &mut Vec<Suite>) -> Result<Vec<Suite>> {
        let mut turns = (1..=self.count).cycle();
        // All that could earn a ban go to one shard, so that a server they share gets no more than one run's.
        let mut is_ours = |case: &crate::Case| if case.strikes > 0 { Some(self.count) } else { turns.next() } == Some(self.index);
        let elsewhere = suites.iter_mut().map(|suite| suite.keep(&mut is_ours)).collect();
        suites.retain(|suite| !suite.cases.is_empty());
        match suites.is_empty() {
            true => Err(Error::new(format!("no case is selected for shard {self}"))
                .help("use fewer shards than cases")),
            false => Ok(elsewhere),
        }
    }
}
