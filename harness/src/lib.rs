//! Loads scenarios, runs them against a subject, and emits events. It prints nothing and names no protocol.

mod conversation;
mod evidence;
mod outcome;
mod plan;
mod runner;
mod scenario;
mod subject;

pub use outcome::{CaseResult, Cause, Excerpt, Halt, Outcome, Run, SuiteInfo, Summary, Verdict, Violation};
pub use plan::{Plan, Selection, Suite, check_file, scenario_files};
pub use runner::{Event, Options, run};
pub use scenario::{CASE_KEYS, Case, FILE_KEYS, STEP_KEYS};
pub use subject::{Mocks, Places, Subject};
