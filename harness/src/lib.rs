//! Loads scenarios, runs them against a subject, and emits events. It prints nothing and names no protocol.

mod conversation;
mod evidence;
mod fuzz;
mod load;
mod outcome;
mod plan;
mod runner;
mod scenario;
mod shard;
mod subject;
mod verdict;
mod watch;

pub use conversation::Snapshots;
pub use fuzz::{Fuzzed, Fuzzing, fuzz};
pub use load::{Failures, Interval, LatencyLimit, Load, Loading, Threshold, load};
pub use outcome::{CaseResult, Cause, Excerpt, Mark, Outcome, Violation};
pub use plan::{Plan, Selection, Suite, check_file, example, has_cases, is_yaml, scenario_files};
pub use runner::{Event, Options, run};
pub use scenario::{CASE_KEYS, Case, FILE_KEYS, STEP_KEYS, yaml};
pub use shard::Shard;
pub use subject::{Mocks, Places, Subject};
pub use verdict::{Halt, Run, Shards, SuiteInfo, Summary, Verdict};
pub use watch::{Moment, Watch};
