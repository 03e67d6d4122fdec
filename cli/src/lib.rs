//! netconform as a library: load a plan, run it against a subject, and read the results.
//! [`Tests`] does all that inside `cargo test`, and [`MockServer`] starts a mock there.

mod testing;

use std::net::IpAddr;
use std::sync::Arc;

pub use netconform_harness as harness;
pub use netconform_protocols as protocols;
pub use netconform_reports as reports;
pub use netconform_service as service;
pub use netconform_syntax as syntax;
pub use netconform_transport as transport;

pub use netconform_service::{MockBuilder, MockServer};
pub use testing::Tests;
pub use transport::{local_places, places};

use harness::Mocks;
use protocols::{Dialect, Side};
use transport::{Mock, Rule, TimeScale};

/// The reference mocks, as a subject for the harness.
pub struct BuiltInMocks;

impl Mocks for BuiltInMocks {
    fn mock(&self, dialect: &Arc<Dialect>, side: Side) -> syntax::Result<Mock> {
        let machine = netconform_mocks::machine(dialect, side)?;
        Ok(Mock {
            dialect: dialect.clone(),
            side,
            machine,
            rules: Rule::of_description(dialect, side)?,
            scale: TimeScale::REAL,
            reports_sent: false,
            reports_bytes: false,
        })
    }

    fn host(&self) -> IpAddr {
        netconform_mocks::DEFAULT_HOST
    }
}
