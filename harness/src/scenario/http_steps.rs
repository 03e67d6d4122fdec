//! The steps that only HTTP has.

use std::time::Duration;

use netconform_protocols::{Dialect, Names, Side};
use netconform_syntax::{Fields, Node, Result};

use super::{Action, Poll, Window};

const DEFAULT_PERIOD: Duration = Duration::from_millis(100);

pub(super) fn poll(
    request: &Node,
    fields: Fields<'_>,
    dialect: &std::sync::Arc<Dialect>,
    names: &mut Names,
    window: Window,
) -> Result<Action> {
    request.entries()?;
    Ok(Action::Poll(Box::new(Poll {
        request: dialect.outgoing(request, names, Side::Client, false)?,
        meanwhile: fields.optional("while", |pattern| dialect.pattern(pattern, &mut names.clone()))?,
        until: dialect.pattern(fields.required("until")?, names)?,
        period: fields.duration("every")?.unwrap_or(DEFAULT_PERIOD),
        tries: fields.optional("tries", Node::positive_count)?.unwrap_or(usize::MAX),
        window,
    })))
}
