//! Joins the parts of replies, in whatever order and however often they come.

use std::collections::VecDeque;

use super::PARTS;
use crate::Finding;

const KEPT_REPLIES: usize = 4;
const COUNT_AT: usize = 10;
const INDEX_AT: usize = 11;

/// By sequence, oldest first. A complete reply is kept too, so that a repeated part does not begin another.
#[derive(Default)]
pub(super) struct Replies(VecDeque<(u8, Vec<Option<Vec<u8>>>)>);

impl Replies {
    /// A new command has this sequence.
    pub fn forget(&mut self, sequence: u8) {
        self.0.retain(|(known, _)| *known != sequence);
    }

    /// Returns the whole text, if this part completes it.
    pub fn add(
        &mut self,
        sequence: u8,
        count: u8,
        index: u8,
        text: &[u8],
    ) -> Result<Option<Vec<u8>>, Finding> {
        if index >= count {
            return Err(Finding::new(
                PARTS,
                "index",
                INDEX_AT,
                format!("{index} is not below the count, {count}"),
            ));
        }
        let (count, index) = (usize::from(count), usize::from(index));
        let is_another = |parts: &[Option<Vec<u8>>]| {
            parts.iter().all(Option::is_some)
                && (parts.len() != count || parts[index].as_deref() != Some(text))
        };
        self.0.retain(|(known, parts)| *known != sequence || !is_another(parts));
        let at = self.0.iter().position(|(known, _)| *known == sequence).unwrap_or_else(|| {
            self.0.drain(..self.0.len().saturating_sub(KEPT_REPLIES - 1));
            self.0.push_back((sequence, vec![None; count]));
            self.0.len() - 1
        });
        let parts = &mut self.0[at].1;
        if parts.len() != count {
            let detail = format!("it is {count}, and was {} in an earlier part of this reply", parts.len());
            return Err(Finding::new(PARTS, "count", COUNT_AT, detail));
        }
        let is_new = parts[index].replace(text.to_vec()).is_none();
        let completes = is_new && parts.iter().all(Option::is_some);
        Ok(completes.then(|| parts.iter().flatten().flatten().copied().collect()))
    }
}
