//! Which breaches are findings. A step that merely goes otherwise than its case says is none.

use netconform_protocols::Level;

use super::draft::Part;
use crate::Cause;
use crate::evidence::Breach;

/// These come from the HTTP layer, before the API that a schema describes has seen the request.
const HTTP_REFUSALS: [u64; 10] = [400, 405, 408, 411, 413, 414, 415, 431, 501, 505];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symptom {
    /// With how it ended.
    Crash(String),
    Hang,
    ServerError(u64),
    /// With the requirements that it breaks, and the field without its indexes.
    BadReply(Vec<String>, String),
}

impl Symptom {
    pub fn of(breach: &Breach, part: Part) -> Option<Self> {
        let response = breach.message.as_ref().filter(|message| message.value.get("headers").is_some());
        let status = response.and_then(|response| response.value["status"].as_u64());
        match (breach.cause, part) {
            (Cause::Crash, _) => Some(Self::Crash(breach.summary.clone())),
            (Cause::Hang, _) => Some(Self::Hang),
            (Cause::Message, _) if status.is_some_and(|status| HTTP_REFUSALS.contains(&status)) => None,
            (Cause::Message, _) if breach.level() == Level::Must => {
                let cited =
                    breach.checks.iter().flat_map(|checks| checks.iter()).map(|cited| cited.id.clone());
                let field =
                    breach.field.as_deref().unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "");
                Some(Self::BadReply(cited.collect(), field))
            }
            (Cause::Step | Cause::Excess, _)
                if status.is_some_and(|status| status >= 500 && !HTTP_REFUSALS.contains(&status)) =>
            {
                status.map(Self::ServerError)
            }
            (Cause::Step, Part::Generated | Part::Witness) if breach.timed_out => Some(Self::Hang),
            (Cause::Step, Part::Witness) if breach.message.is_none() => {
                Some(Self::Crash(breach.summary.clone()))
            }
            _ => None,
        }
    }

    pub fn is_fall(&self) -> bool {
        matches!(self, Self::Crash(_) | Self::Hang)
    }

    /// For an id.
    pub fn word(&self) -> String {
        match self {
            Self::Crash(_) => "crash".to_owned(),
            Self::Hang => "hang".to_owned(),
            Self::ServerError(status) => format!("status-{status}"),
            Self::BadReply(..) => "bad-reply".to_owned(),
        }
    }
}
