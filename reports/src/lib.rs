//! Events and results as people and pipelines read them.

mod diagnostic;
mod file;
mod json;
mod junit;
mod mock_log;
mod terminal;

pub use diagnostic::{finding_line, load_error, printable};
pub use file::{Format, ReportFile};
pub use mock_log::MockLog;
pub use terminal::Terminal;
