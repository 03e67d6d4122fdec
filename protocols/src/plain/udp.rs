//! Plain UDP, on which a datagram is a message.

use serde_json::{Map, Value};

use crate::{Codec, Dialect, EncodeError, Finding, Frame, Side, Start};

pub(crate) fn codec(_: &Dialect, _: Start) -> Box<dyn Codec> {
    Box::new(Udp)
}

struct Udp;

impl Codec for Udp {
    fn decode(&mut self, _: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        Ok(Some(Frame { value: super::message(bytes), length: bytes.len(), findings: Vec::new() }))
    }

    fn encode(&mut self, _: Side, message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
        super::bytes(message)
    }
}
