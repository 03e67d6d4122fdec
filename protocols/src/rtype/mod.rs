//! R-Type: one event, an action and a compressed text, on the lobby's TCP and on each game's UDP.

mod body;
mod event;
mod forms;
mod reframing;

use serde_json::Value;

use crate::binary::{Fields, Given, insert_text};
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Side, Start};
use body::Form;
pub(crate) use reframing::REFRAMING;

const HEADER_BYTES: usize = 8;
/// What the real programs read at once.
const MAX_DATAGRAM_BYTES: usize = 1024;
const CARRIAGE: &str = "RTYPE-3";

pub(crate) fn codec(dialect: &Dialect, _: Start) -> Box<dyn Codec> {
    Box::new(Events::new(dialect))
}

struct Events {
    dialect: Dialect,
    is_udp: bool,
    is_documented: bool,
}

impl Events {
    fn new(dialect: &Dialect) -> Self {
        Self {
            dialect: dialect.clone(),
            is_udp: dialect.is_udp(),
            is_documented: dialect.profile == "documented",
        }
    }

    /// By code.
    fn actions(&self) -> &[Value] {
        self.dialect.settings.get("actions").and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn forms(&self, from: Side) -> impl Iterator<Item = &'static Form> + Clone + use<> {
        forms::of(self.is_documented, self.is_udp, from).iter()
    }

    fn read_event(&self, from: Side, bytes: &[u8], start: usize, findings: &mut Vec<Finding>) -> Fields {
        let text = event::open(bytes, start, findings);
        let Some(&code) = bytes.get(start) else { return Fields::new() };
        self.interpret(from, (code.into(), Some(start)), text.as_deref(), findings)
    }

    /// The message that a code, with its offset, and a body are.
    fn interpret(
        &self,
        from: Side,
        (code, offset): (usize, Option<usize>),
        text: Option<&[u8]>,
        findings: &mut Vec<Finding>,
    ) -> Fields {
        let mut fields = Fields::with_capacity(7);
        let action = self.actions().get(code).and_then(Value::as_str);
        if action.is_none() {
            let detail = format!("{code} is not in the setting `actions`");
            findings.push(Finding { offset, ..Finding::unplaced("RTYPE-4", "code", detail) });
        }
        let readable = text.map(String::from_utf8_lossy);
        let mut form = None;
        if let Some((action, body)) = action.zip(readable.as_deref()) {
            let candidates = self.forms(from).filter(|form| form.action == action);
            form = body::choose(candidates.clone(), body);
            match (form, candidates.count()) {
                (Some(form), _) => _ = fields.insert("type".into(), form.kind.into()),
                (None, 0) => _ = fields.insert("type".into(), "other".into()),
                (None, _) => findings.push(Finding::unplaced(
                    "RTYPE-22",
                    "body",
                    format!("no {action} starts like this"),
                )),
            }
        }
        fields.extend(action.map(|action| ("action".into(), action.into())));
        fields.insert("code".into(), code.into());
        text.iter().for_each(|text| insert_text(&mut fields, "body", text));
        form.zip(readable).into_iter().for_each(|(form, body)| form.read(&body, &mut fields, findings));
        fields
    }

    /// The form that `message` names, which decides its action unless that is given too.
    fn form(&self, from: Side, message: Given<'_>) -> Result<Option<&'static Form>, EncodeError> {
        let Some(kind) = message.text("type")?.filter(|kind| *kind != "other") else { return Ok(None) };
        let (action, mut forms) =
            (message.text("action")?, self.forms(from).filter(|form| form.kind == kind));
        let form = forms.clone().find(|form| Some(form.action) == action).or_else(|| forms.next());
        let unsent = || {
            let is_on_other =
                forms::of(self.is_documented, !self.is_udp, from).iter().any(|form| form.kind == kind);
            let other = if self.is_udp { "tcp" } else { "udp" };
            let advice = if is_on_other {
                format!("; give `via: {other}`, or `--transport {other}`")
            } else {
                String::new()
            };
            EncodeError::new(
                "type",
                format!("is not one that a {from} sends on {}{advice}", self.dialect.endpoint),
            )
        };
        form.map(Some).ok_or_else(unsent)
    }

    fn code(&self, message: Given<'_>, form: Option<&Form>) -> Result<u8, EncodeError> {
        if let Some(code) = message.at_most("code", 0xff)? {
            return Ok(code as u8);
        }
        let action = message.text("action")?.or(form.map(|form| form.action));
        self.code_of(action.ok_or_else(|| EncodeError::new("type", "or `action` or `code` is needed"))?)
    }

    fn code_and_body(&self, from: Side, given: Given<'_>) -> Result<(u8, Vec<u8>), EncodeError> {
        let form = self.form(from, given)?;
        let body = match form {
            Some(form) if given.get("body").or(given.get("body_hex")).is_none() => {
                form.write(given, self.dialect.example(form.kind).unwrap_or(&Value::Null))?.into_bytes()
            }
            _ => given.bytes("body")?,
        };
        if let Some(form) = form.filter(|_| given.get("body").is_some()) {
            let candidates = self.forms(from).filter(|other| other.kind == form.kind);
            let body = String::from_utf8_lossy(&body);
            body::choose(candidates, &body).unwrap_or(form).check_agreement(&body, given)?;
        }
        Ok((self.code(given, form)?, body))
    }

    fn code_of(&self, action: &str) -> Result<u8, EncodeError> {
        let code = self.actions().iter().position(|known| known == action);
        code.map(|code| code as u8)
            .ok_or_else(|| EncodeError::new("action", format!("{action} is not in the setting `actions`")))
    }
}

impl Codec for Events {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        let mut findings = Vec::new();
        if self.is_udp {
            if bytes.len() > MAX_DATAGRAM_BYTES {
                let detail =
                    format!("the datagram has {} bytes, and the limit is {MAX_DATAGRAM_BYTES}", bytes.len());
                findings.push(Finding::new(CARRIAGE, "", MAX_DATAGRAM_BYTES, detail));
            }
            let value = self.read_event(from, bytes, 0, &mut findings).into();
            return Ok(Some(Frame { value, length: bytes.len(), findings }));
        }
        let Some(&[header_code, _, _, _, a, b, c, d]) = bytes.first_chunk() else { return Ok(None) };
        let stated = u32::from_le_bytes([a, b, c, d]) as usize;
        if stated > event::MAX_BYTES {
            return Err(Finding::new(CARRIAGE, "length", 4, format!("{stated} is over the limit of 1 MiB")));
        }
        let Some(bytes) = bytes.get(..HEADER_BYTES + stated) else { return Ok(None) };
        if event::stated_length(&bytes[HEADER_BYTES..]) != Some(stated) {
            findings.push(Finding::new(
                CARRIAGE,
                "length",
                4,
                format!("{stated} is not the length of the event, 25 + C"),
            ));
        }
        let mut fields = self.read_event(from, bytes, HEADER_BYTES, &mut findings);
        if bytes.get(HEADER_BYTES) != Some(&header_code) {
            fields.insert("header_code".into(), header_code.into());
            let differs = |code| {
                Finding::new(CARRIAGE, "header_code", 0, format!("{header_code}, and the event's is {code}"))
            };
            findings.extend(bytes.get(HEADER_BYTES).map(differs));
        }
        Ok(Some(Frame { value: fields.into(), length: bytes.len(), findings }))
    }

    fn encode(&mut self, from: Side, message: &Fields) -> Result<Vec<u8>, EncodeError> {
        let given = Given::from(message);
        let (code, body) = self.code_and_body(from, given)?;
        let mut event = event::seal(code, body, given)?;
        given.spoil(&mut event)?;
        if self.is_udp {
            return Ok(event);
        }
        let header_code = match (given.at_most("header_code", 0xff)?, given.text("header_action")?) {
            (Some(code), _) => code as u8,
            (None, Some(action)) => self.code_of(action)?,
            (None, None) => code,
        };
        let padding = given.hex("padding")?.unwrap_or(vec![0; 3]);
        if padding.len() != 3 {
            return Err(EncodeError::new("padding", "must be 3 bytes"));
        }
        let length = given.at_most("length", u32::MAX.into())?.unwrap_or(event.len() as u64) as u32;
        Ok([&[header_code][..], &padding, &length.to_le_bytes(), &event].concat())
    }
}
