//! Events and results as people and pipelines read them.

mod badge;
mod baseline;
mod comparison;
mod diagnostic;
mod file;
mod github;
mod html;
mod json;
mod junit;
mod load;
mod load_chart;
mod markdown;
mod matrix;
mod merge;
mod mock_log;
mod report;
mod screen;
mod terminal;

pub use baseline::Baseline;
pub use diagnostic::{case_details, finding_line, load_error, printable};
pub use file::{Format, ReportFile};
pub use merge::merge;
pub use mock_log::{Log, Scribe};
pub use report::Report;
pub use screen::{Screen, Screened};
pub use terminal::Terminal;
