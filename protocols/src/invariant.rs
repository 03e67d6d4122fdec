//! Rules that span a whole case: pure functions over what its actors sent and received.

use std::sync::Arc;
use std::time::Duration;

use crate::{Captures, Finding, Message};

/// A request and the response to it.
#[derive(Clone)]
pub struct Exchange {
    pub actor: String,
    /// Protocol time since the case began.
    pub at: Duration,
    pub request: Arc<Message>,
    pub response: Arc<Message>,
}

/// The exchanges are in the order in which their responses came.
pub type Invariant = fn(&[Exchange], &Captures) -> Vec<Finding>;

pub(crate) type Invariants = &'static [(&'static str, Invariant)];
