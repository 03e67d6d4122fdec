//! R-Type's actions and bodies, for a description that frames them its own way.

use serde_json::Value;

use super::Events;
use crate::binary::Fields;
use crate::described::{Contents, Entries, Reframing};
use crate::hex_text::hex_field;
use crate::{EncodeError, Finding, Side};

pub(crate) const REFRAMING: Reframing = Reframing {
    protocol: "rtype",
    carried: &[&["code", "action"], &["body"]],
    requirements: &["RTYPE-1", "RTYPE-2", "RTYPE-3", "RTYPE-5", "RTYPE-7", "RTYPE-8", "RTYPE-10", "RTYPE-12"],
    fields: &[
        "size",
        "block_size",
        "block",
        "compress",
        "nul",
        "wrong_checksum",
        "header_code",
        "header_action",
        "length",
        "padding",
    ],
    contents: |dialect| Box::new(Events::new(dialect)),
};

impl Contents for Events {
    fn open(
        &self,
        from: Side,
        carried: &Entries<'_>,
        findings: &mut Vec<Finding>,
    ) -> Result<Fields, EncodeError> {
        let get = |wanted: &str| carried.iter().find(|(name, _)| name == wanted).map(|(_, value)| value);
        let code = match get("code").or_else(|| get("action")) {
            Some(Value::String(action)) => self.code_of(action)?.into(),
            number => number
                .and_then(Value::as_u64)
                .ok_or_else(|| EncodeError::new("code", "is no action's"))? as usize,
        };
        let exact = get("body_hex").map(|hex| hex_field("body_hex", hex)).transpose()?;
        let body = exact.as_deref().or_else(|| get("body")?.as_str().map(str::as_bytes));
        Ok(self.interpret(from, (code, None), body, findings))
    }

    fn pack(&self, from: Side, message: &Fields) -> Result<Entries<'static>, EncodeError> {
        let (code, body) = self.code_and_body(from, message.into())?;
        let action = self.actions().get(usize::from(code)).filter(|action| action.is_string());
        let body = match String::from_utf8(body) {
            Ok(text) => ("body".into(), text.into()),
            Err(other) => ("body_hex".into(), hex::encode(other.as_bytes()).into()),
        };
        Ok(vec![
            ("code".into(), code.into()),
            ("action".into(), action.cloned().unwrap_or(code.into())),
            body,
        ])
    }
}
