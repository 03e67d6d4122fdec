//! What a load measured, as reports see it.

use indexmap::IndexMap;
use netconform_protocols::Level;
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, Serialize)]
pub struct Load {
    pub users: usize,
    /// The runs a second that were asked for.
    pub rate: Option<f64>,
    pub seconds: f64,
    pub runs: u64,
    pub failed_runs: u64,
    /// They fell due while every user was busy, up to the end.
    pub unstarted_runs: u64,
    pub replies: u64,
    /// By percentile, such as `p99`. Empty if no step waited for a reply.
    pub latency_ms: IndexMap<String, f64>,
    pub failures: Vec<Failures>,
    pub timeline: Vec<Interval>,
}

/// How many runs broke one requirement.
#[derive(Debug, Deserialize, Serialize)]
pub struct Failures {
    /// `None` for the steps that cite none.
    pub requirement: Option<String>,
    pub level: Level,
    pub runs: u64,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Interval {
    /// In seconds.
    pub start: f64,
    pub seconds: f64,
    pub replies: u64,
    pub failed_runs: u64,
    pub p50_ms: Option<f64>,
    pub p99_ms: Option<f64>,
}

impl Load {
    pub fn per_second(&self, count: u64) -> f64 {
        count as f64 / self.seconds.max(f64::EPSILON)
    }

    pub fn percent_of_runs(&self, count: u64) -> f64 {
        100.0 * count as f64 / self.runs.max(1) as f64
    }
}
