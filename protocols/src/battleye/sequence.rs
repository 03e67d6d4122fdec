//! Holds a client to its command counter.

use std::collections::VecDeque;

use crate::Finding;

const COUNTER: &str = "BE-22";
const SEQUENCE_AT: usize = 8;
/// How far back a command may be sent again.
const KEPT_COMMANDS: usize = 16;

/// The sequence of the last commands, each with a checksum of its text.
#[derive(Default)]
pub(super) struct Commands(VecDeque<(u8, u32)>);

impl Commands {
    pub fn restart(&mut self) {
        self.0.clear();
    }

    pub fn add(&mut self, sequence: u8, text: &[u8]) -> Result<(), Finding> {
        let command = (sequence, crc32fast::hash(text));
        let due = self.0.back().map_or(0, |(last, _)| last.wrapping_add(1));
        if self.0.contains(&command) {
            return Ok(());
        }
        if sequence != due {
            let detail = format!("it is {sequence} in a new command, where {due} is due");
            return Err(Finding::new(COUNTER, "sequence", SEQUENCE_AT, detail));
        }
        self.0.drain(..self.0.len().saturating_sub(KEPT_COMMANDS - 1));
        self.0.push_back(command);
        Ok(())
    }
}
