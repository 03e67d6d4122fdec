//! Mocks that run for days: what starts them, their journals, and the admin API that drives them.

mod admin;
mod config;
mod embedded;
mod journal;
mod recorder;
mod reload;
mod service;
mod spec;
mod unit;

pub use admin::Admin;
pub use config::{Config, MOCK_KEYS};
pub use embedded::{MockBuilder, MockServer};
pub use reload::Sources;
pub use service::{Options, Service};
pub use spec::{Request, Spec};
