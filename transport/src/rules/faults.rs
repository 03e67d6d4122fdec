//! What may befall a rule's reply on its way, or else the message that it matched.

use std::time::Duration;

use netconform_syntax::{Fields, Kind, Node, Result};

use crate::Split;

pub(super) const FAULT_KEYS: [&str; 8] =
    ["duplicate", "lose", "reorder", "latency", "jitter", "corrupt", "join", "split"];

#[derive(Debug)]
pub(crate) struct Faults {
    /// Whether the rule names any.
    pub are_given: bool,
    pub lose: f64,
    pub duplicate: f64,
    pub reorder: f64,
    pub latency: Duration,
    pub jitter: Duration,
    pub corrupt: Option<Corruption>,
    /// How long writes are gathered into one.
    pub join: Option<Duration>,
    pub split: Option<Split>,
}

#[derive(Debug)]
pub(crate) enum Corruption {
    /// That one bit is flipped.
    Chance(f64),
    /// These bytes are inverted.
    At(Vec<usize>),
}

pub(super) fn chance(node: &Node) -> Result<f64> {
    let value = node.to_json()?;
    let chance =
        value.as_f64().or(value.as_bool().map(f64::from)).filter(|chance| (0.0..=1.0).contains(chance));
    chance.ok_or_else(|| node.error("expected a chance from 0 to 1, or `true`"))
}

impl Faults {
    pub fn read(fields: Fields<'_>) -> Result<Self> {
        let chance_of = |key| fields.optional(key, chance).map(Option::unwrap_or_default);
        let corruption = |node: &Node| match node.kind {
            Kind::List(_) => node.items()?.iter().map(Node::count).collect::<Result<_>>().map(Corruption::At),
            _ => chance(node)
                .map(Corruption::Chance)
                .map_err(|error| error.help("offsets go in a list, as in `[4]`")),
        };
        Ok(Self {
            are_given: FAULT_KEYS.into_iter().any(|key| fields.get(key).is_some()),
            lose: chance_of("lose")?,
            duplicate: chance_of("duplicate")?,
            reorder: chance_of("reorder")?,
            latency: fields.duration("latency")?.unwrap_or_default(),
            jitter: fields.duration("jitter")?.unwrap_or_default(),
            corrupt: fields.optional("corrupt", corruption)?,
            join: fields.duration("join")?,
            split: Split::read(fields)?,
        })
    }
}
