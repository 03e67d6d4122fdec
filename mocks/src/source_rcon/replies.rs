//! How each game puts a command's output into packets.

use netconform_protocols::Settings;
use serde::Deserialize;
use serde_json::{Value, json};

/// What `size` counts beside the body.
const OVERHEAD: usize = 10;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Parts {
    Bytes,
    Lines,
    Utf16,
    Whole,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum NonAscii {
    Keep,
    QuestionMarks,
    CutShort,
}

pub struct Replies {
    parts: Parts,
    part_size: usize,
    non_ascii: NonAscii,
    echoes_id: bool,
    no_output: String,
}

impl Replies {
    pub fn new(settings: &Settings) -> Self {
        Self {
            parts: settings.data("parts"),
            part_size: settings.data("part_size"),
            non_ascii: settings.data("non_ascii"),
            echoes_id: settings.text("reply_id") == "echo",
            no_output: settings.text("no_output").to_owned(),
        }
    }

    pub fn packets(&self, id: &Value, output: &str, mut send: impl FnMut(Value)) {
        let id = if self.echoes_id { id } else { &Value::from(0) };
        let output = if output.is_empty() { &self.no_output } else { output };
        let plain: String;
        let mut rest = match self.non_ascii {
            NonAscii::QuestionMarks => {
                plain = output.chars().map(|c| if c.is_ascii() { c } else { '?' }).collect();
                plain.as_bytes()
            }
            NonAscii::CutShort if !output.is_ascii() => {
                let sent = hex::encode(&output.as_bytes()[..output.chars().count()]);
                return send(
                    json!({"type": "response", "size": output.len() + OVERHEAD, "id": id, "body_hex": sent}),
                );
            }
            NonAscii::Keep | NonAscii::CutShort => output.as_bytes(),
        };
        loop {
            let part;
            (part, rest) = rest.split_at(self.first_part(rest));
            send(match str::from_utf8(part) {
                Ok(text) => json!({"type": "response", "id": id, "body": text}),
                Err(_) => json!({"type": "response", "id": id, "body_hex": hex::encode(part)}),
            });
            if rest.is_empty() {
                break;
            }
        }
    }

    fn first_part(&self, text: &[u8]) -> usize {
        match self.parts {
            _ if text.len() <= self.part_size => text.len(),
            Parts::Whole => text.len(),
            Parts::Bytes => self.part_size,
            Parts::Lines => text[..self.part_size]
                .iter()
                .rposition(|byte| *byte == b'\n')
                .map_or(self.part_size, |at| at + 1),
            Parts::Utf16 => {
                let mut units = 0;
                let overflows = |byte: &u8| {
                    // A character is counted at its first byte, and one of four bytes takes two units.
                    units += [1, 0, 1, 1, 2][(byte.leading_ones() as usize).min(4)];
                    units > self.part_size
                };
                text.iter().position(overflows).unwrap_or(text.len())
            }
        }
    }
}
