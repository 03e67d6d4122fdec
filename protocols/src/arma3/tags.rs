//! GameTags: the keywords of an Arma server as named values. A value that is not of its form stays text.

use serde_json::{Value, json};

use crate::binary::{Fields, Given};
use crate::{EncodeError, Finding};

const FORMS: &str = "ARMA3-13";

#[derive(Clone, Copy)]
enum Form {
    /// With the spellings of false and true.
    Flag([&'static str; 2]),
    Integer,
    Version,
    State,
    Platform,
    Position,
    Text,
}

const YES_NO: Form = Form::Flag(["f", "t"]);
const TAGS: [(char, &str, Form); 20] = [
    ('b', "battleye", YES_NO),
    ('r', "required_version", Form::Version),
    ('n', "required_build", Form::Integer),
    ('s', "state", Form::State),
    ('i', "difficulty", Form::Integer),
    ('m', "equal_mods", YES_NO),
    ('l', "locked", YES_NO),
    ('v', "verify_signatures", YES_NO),
    ('d', "dedicated", YES_NO),
    ('t', "game_type", Form::Text),
    ('g', "language", Form::Integer),
    ('h', "content_hash", Form::Text),
    ('f', "file_patching", Form::Flag(["0", "1"])),
    ('c', "position", Form::Position),
    ('p', "platform", Form::Platform),
    ('o', "country", Form::Text),
    ('e', "minutes_left", Form::Integer),
    ('j', "param1", Form::Integer),
    ('k', "param2", Form::Integer),
    ('y', "island", Form::Text),
];
const STATES: [&str; 10] = [
    "none",
    "selecting_mission",
    "editing_mission",
    "assigning_roles",
    "sending_mission",
    "loading_game",
    "briefing",
    "playing",
    "debriefing",
    "mission_aborted",
];
const PLATFORMS: [(&str, &str); 2] = [("w", "windows"), ("l", "linux")];
/// A game type's tag is its class in lower case, cut to seven letters.
const GAME_TYPES: [&str; 20] = [
    "Apex", "Coop", "CTF", "CTI", "DM", "EndGame", "Escape", "KOTH", "LastMan", "Patrol", "RPG", "Sandbox",
    "SC", "Support", "Survive", "TDM", "Unknown", "Vanguard", "Warlords", "Zeus",
];
const GAME_TYPE_LETTERS: usize = 7;

impl Form {
    fn read(self, text: &str) -> Option<Value> {
        let integer = |text: &str| text.parse::<i64>().ok().filter(|number| number.to_string() == text);
        Some(match self {
            Self::Flag(spellings) => (spellings.iter().position(|known| *known == text)? == 1).into(),
            Self::Integer => integer(text)?.into(),
            Self::Version => integer(text)
                .filter(|digits| *digits >= 100)
                .map(|digits| format!("{}.{:02}", digits / 100, digits % 100))?
                .into(),
            Self::State => (*STATES.get(usize::try_from(integer(text)?).ok()?)?).into(),
            Self::Platform => PLATFORMS.iter().find(|(letter, _)| *letter == text)?.1.into(),
            Self::Position => {
                // The first character may be a sign.
                let dash = 1 + text.get(1..)?.find('-')?;
                json!({"longitude": integer(&text[..dash])?, "latitude": integer(&text[dash + 1..])?})
            }
            Self::Text => text.into(),
        })
    }

    fn write(self, value: &Value) -> Option<String> {
        let named = match (self, value) {
            (Self::Flag(spellings), Value::Bool(flag)) => Some(spellings[usize::from(*flag)].to_owned()),
            (Self::Version, Value::String(version)) => Some(version.replace('.', "")),
            (Self::State, _) => {
                STATES.iter().position(|state| value == state).map(|number| number.to_string())
            }
            (Self::Platform, _) => {
                PLATFORMS.iter().find(|(_, name)| value == name).map(|(letter, _)| (*letter).to_owned())
            }
            (Self::Position, Value::Object(_)) => {
                Some(format!("{}-{}", value["longitude"].as_i64()?, value["latitude"].as_i64()?))
            }
            _ => None,
        };
        named
            .or_else(|| value.as_str().map(str::to_owned))
            .or_else(|| value.as_number().map(ToString::to_string))
    }
}

/// An unknown letter is its own name.
fn parse(keywords: &str, findings: &mut Vec<Finding>) -> Fields {
    let mut tags = Fields::new();
    for tag in keywords.split(',') {
        let mut characters = tag.chars();
        let (Some(letter), text) = (characters.next(), characters.as_str()) else { continue };
        let known = TAGS.iter().find(|(known, ..)| *known == letter);
        let name = known.map_or_else(|| letter.to_string(), |(_, name, _)| (*name).to_owned());
        let value = known.and_then(|(.., form)| form.read(text)).unwrap_or_else(|| text.into());
        if tags.insert(name.clone(), value).is_some() && known.is_some() && findings.len() < TAGS.len() {
            findings.push(Finding::unplaced(FORMS, &format!("tags.{name}"), "given twice"));
        }
        let is_its_class = |class: &&&str| class[..class.len().min(GAME_TYPE_LETTERS)].to_lowercase() == text;
        if let Some(class) = GAME_TYPES.iter().filter(|_| letter == 't').find(is_its_class) {
            tags.insert("game_type_class".into(), (*class).into());
        }
    }
    tags
}

pub(super) fn read(fields: &mut Fields, findings: &mut Vec<Finding>) {
    let Some(keywords) = fields.get("keywords").and_then(Value::as_str) else { return };
    if !keywords.trim_end_matches(',').contains(',') && keywords.contains([':', ';', '|', ' ']) {
        return findings.push(Finding::unplaced(
            "ARMA3-12",
            "keywords",
            "the tags are not separated by commas",
        ));
    }
    if !keywords.is_empty() && !keywords.ends_with(',') {
        findings.push(Finding::unplaced("ARMA3-40", "keywords", "no comma follows the last tag"));
    }
    let tags = parse(keywords, findings);
    let version = fields["version"].as_str().unwrap_or_default();
    if let Some(required) = tags.get("required_version").and_then(Value::as_str)
        && !version.split('.').take(2).eq(required.split('.'))
    {
        findings.push(Finding::unplaced(
            FORMS,
            "tags.required_version",
            format!("{required:?}, and the version is {version:?}"),
        ));
    }
    fields.insert("tags".into(), tags.into());
}

/// From `keywords`, or else from `tags`.
pub(super) fn keywords(message: Given<'_>) -> Result<Option<Vec<u8>>, EncodeError> {
    let tags = message
        .get("tags")
        .map(|tags| tags.as_object().ok_or_else(|| EncodeError::new("tags", "must be a mapping")))
        .transpose()?;
    if message.get("keywords").or(message.get("keywords_hex")).is_some() {
        let keywords = message.bytes("keywords")?;
        return match tags
            .is_none_or(|tags| *tags == parse(&String::from_utf8_lossy(&keywords), &mut Vec::new()))
        {
            true => Ok(Some(keywords)),
            false => Err(EncodeError::new("tags", "differs from `keywords`; give one")),
        };
    }
    let tag = |(name, value): (&String, &Value)| {
        let known = TAGS.iter().find(|(_, known, _)| known == name).map(|(letter, _, form)| (*letter, *form));
        let (letter, form) = known.or_else(|| Some((name.parse().ok()?, Form::Text))).ok_or_else(|| {
            EncodeError::new("tags", format!("has no `{name}`; use a tag's name or one letter"))
        })?;
        let text = form.write(value).filter(|text| !text.contains(','));
        text.map(|text| format!("{letter}{text},"))
            .ok_or_else(|| EncodeError::new("tags", format!("cannot spell {value} as `{name}`")))
    };
    let written = tags.map(|tags| {
        tags.iter()
            .filter(|(name, value)| *name != "game_type_class" && !value.is_null())
            .map(tag)
            .collect::<Result<String, _>>()
    });
    Ok(written.transpose()?.map(String::into_bytes))
}
