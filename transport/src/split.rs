//! Where to cut bytes into separate writes.

use std::time::Duration;

use fastrand::Rng;
use netconform_syntax::{Fields, Kind, Result};

const DEFAULT_GAP: Duration = Duration::from_millis(10);
const MAX_RANDOM_CUTS: usize = 4;
/// Where headers are, in which a cut is the most telling.
const HEAD_BYTES: usize = 16;

#[derive(Clone, Debug)]
pub struct Split {
    /// `None` where they are left to chance.
    cuts: Option<Cuts>,
    gap: Duration,
}

#[derive(Clone, Debug)]
pub(crate) enum Cuts {
    Every(usize),
    At(Vec<usize>),
}

impl Split {
    /// Reads the keys `split` and `gap`.
    pub fn read(fields: Fields<'_>) -> Result<Option<Self>> {
        let Some(node) = fields.get("split") else {
            return fields.optional("gap", |gap| Err(gap.error("`gap` needs `split`")));
        };
        let gap = fields.duration("gap")?.unwrap_or(DEFAULT_GAP);
        if node.text().is_ok_and(|text| text == "random") {
            return Ok(Some(Self { cuts: None, gap }));
        }
        let sizes = node.one_or_more()?.iter().map(|size| size.count()).collect::<Result<Vec<_>>>()?;
        if sizes[0] == 0 || !sizes.is_sorted_by(|left, right| left < right) {
            return Err(node.error("expected a piece size, or rising offsets, above 0"));
        }
        let cuts = if matches!(node.kind, Kind::List(_)) { Cuts::At(sizes) } else { Cuts::Every(sizes[0]) };
        Ok(Some(Self { cuts: Some(cuts), gap }))
    }

    /// The cuts in `length` bytes, and the pause at each.
    pub(crate) fn decided(&self, length: usize, dice: &mut Rng) -> (Cuts, Duration) {
        let random = || {
            let ends = [length.min(HEAD_BYTES)].into_iter().chain([length; MAX_RANDOM_CUTS - 1]);
            let ends = ends.take(dice.usize(1..=MAX_RANDOM_CUTS));
            let offsets: std::collections::BTreeSet<_> = ends.map(|end| dice.usize(1..end.max(2))).collect();
            Cuts::At(offsets.into_iter().collect())
        };
        (self.cuts.clone().unwrap_or_else(random), self.gap)
    }
}
