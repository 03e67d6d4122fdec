//! Uploaded arenas, in memory. The oldest make way for new ones.

use std::collections::VecDeque;

use serde_json::Value;

use super::Refusal;

const MAX_STORED_BYTES: usize = 64 << 20;
const MAX_FILES: usize = 4096;
const MAX_NAME_BYTES: usize = 255;

type Name = [String; 3];

#[derive(Default)]
pub struct Files {
    files: VecDeque<(Name, Vec<u8>)>,
    bytes: usize,
}

/// No name ever reaches a file system, but a client that sends one like these has a fault that it should hear of.
pub fn name(params: &Value) -> Result<Name, Refusal> {
    let parts = ["version", "seed", "map"].map(|part| params[part].as_str().unwrap_or_default());
    let is_plain = |part: &&str| {
        part.len() <= MAX_NAME_BYTES
            && !matches!(*part, "." | "..")
            && !part.contains(['/', '\\', '\0', char::REPLACEMENT_CHARACTER])
    };
    if parts.iter().all(is_plain) {
        Ok(parts.map(str::to_owned))
    } else {
        Err((400, "a part of the path is no plain name"))
    }
}

impl Files {
    pub fn get(&self, name: &Name) -> Option<&[u8]> {
        self.files.iter().find(|(stored, _)| stored == name).map(|(_, bytes)| bytes.as_slice())
    }

    pub fn put(&mut self, name: Name, bytes: Vec<u8>) {
        self.bytes -= self.get(&name).map_or(0, <[u8]>::len);
        self.files.retain(|(stored, _)| *stored != name);
        self.bytes += bytes.len();
        self.files.push_back((name, bytes));
        while self.bytes > MAX_STORED_BYTES || self.files.len() > MAX_FILES {
            self.bytes -= self.files.pop_front().map_or(0, |(_, oldest)| oldest.len());
        }
    }
}
