//! Puts stand-ins for what differs from run to run, and for secrets. Each keeps the type of its value.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::{Dialect, Redactor};

/// Names such as `id`, `matchId`, `created_at` and `last-modified`.
static VARYING_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = "ids?|uuid|guid|nonce|etag|time|timestamp|date|at|expires|modified";
    let camel = "Ids?|IDs?|Uuid|Guid|Nonce|Time|Timestamp|Date|At";
    Regex::new(&format!("(?i:(^|[-_])({words}))$|[a-z]({camel})$")).expect("the expression is valid")
});
/// UUIDs, and dates with a time of day.
static VARYING_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let uuid = "(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})";
    let moment = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?";
    Regex::new(&format!("{uuid}|{moment}")).expect("the expression is valid")
});

/// The value of each cookie that is set, and when it expires. Its name and other attributes are kept.
static SET_COOKIE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im)(^[^=;\n]*=|; *expires=|^)[^;\n]*").expect("the expression is valid"));

impl Dialect {
    /// Whether a field is likely to differ from run to run.
    pub fn varies(&self, name: &str, value: &Value) -> bool {
        self.protocol.definition.varying_fields.iter().any(|listed| listed == name)
            || VARYING_NAME.is_match(name)
            || value.as_str().is_some_and(|text| VARYING_TEXT.is_match(text))
    }
}

/// A step's own exceptions, each a field's name or its path.
#[derive(Default)]
pub struct Masks {
    pub mask: Vec<String>,
    pub keep: Vec<String>,
}

/// Why a field is masked, the strongest reason last.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Cover {
    None,
    Varying,
    Asked,
    Secret,
    /// It is not, whatever its name.
    Kept,
}

pub(super) struct Masker<'a> {
    dialect: &'a Dialect,
    masks: &'a Masks,
    unique: &'a str,
    redactor: &'a Redactor,
    /// For kept fields: it knows the settings' secrets, and none from the conversation.
    settings_redactor: OnceCell<Redactor>,
    /// The paths of the fields that got a stand-in, other than secret ones.
    pub varying: Vec<String>,
    pub has_varying_keys: bool,
    pub has_secrets: bool,
}

impl<'a> Masker<'a> {
    pub fn new(dialect: &'a Dialect, masks: &'a Masks, unique: &'a str, redactor: &'a Redactor) -> Self {
        Self {
            dialect,
            masks,
            unique,
            redactor,
            settings_redactor: OnceCell::new(),
            varying: Vec::new(),
            has_varying_keys: false,
            has_secrets: false,
        }
    }

    pub fn apply(&mut self, message: Value) -> Value {
        self.walk(message, "", "", Cover::None)
    }

    fn cover(&self, name: &str, path: &str) -> Cover {
        let names = |list: &[String]| list.iter().any(|listed| listed == name || listed == path);
        let reasons = [
            (Cover::Kept, names(&self.masks.keep)),
            (Cover::Secret, self.redactor.is_secret(name)),
            (Cover::Asked, names(&self.masks.mask)),
            (
                Cover::Varying,
                names(&self.dialect.protocol.definition.varying_fields) || VARYING_NAME.is_match(name),
            ),
        ];
        reasons.into_iter().find(|(_, holds)| *holds).map_or(Cover::None, |(cover, _)| cover)
    }

    fn steady(&self, text: &str) -> String {
        VARYING_TEXT.replace_all(text, "<varies>").replace(self.unique, "<unique>")
    }

    fn walk(&mut self, value: Value, name: &str, path: &str, outer: Cover) -> Value {
        let cover = outer.max(self.cover(name, path));
        match value {
            Value::Object(fields) => self.walk_fields(fields, path, cover).into(),
            Value::Array(items) => {
                let item = |(at, inner)| self.walk(inner, "", &format!("{path}[{at}]"), cover);
                items.into_iter().enumerate().map(item).collect()
            }
            scalar => self.scalar(scalar, name, path, cover),
        }
    }

    fn scalar(&mut self, value: Value, name: &str, path: &str, cover: Cover) -> Value {
        let stand_in = match (&value, cover) {
            // The password is hidden even there.
            (_, Cover::Kept) => {
                let redactor = self.settings_redactor.get_or_init(|| self.dialect.redactor());
                return redactor.value(&value, &mut { usize::MAX });
            }
            (Value::String(text), Cover::Secret) if name == "set-cookie" => {
                SET_COOKIE.replace_all(text, "$1***").into()
            }
            (Value::String(text), Cover::Secret) if !text.is_empty() => "***".into(),
            (Value::String(_), Cover::Varying | Cover::Asked) => "<text>".into(),
            (Value::Number(_), Cover::Varying | Cover::Asked | Cover::Secret) => "<number>".into(),
            (Value::Bool(_), Cover::Asked) => "<boolean>".into(),
            (Value::String(text), Cover::None) if self.steady(text) != *text => {
                self.redactor.text(&self.steady(text)).into()
            }
            (_, Cover::None) => return self.redactor.field(name, &value, &mut { usize::MAX }).1,
            _ => return value,
        };
        match cover {
            Cover::Secret => self.has_secrets = true,
            _ => self.varying.push(path.to_owned()),
        }
        stand_in
    }

    fn walk_fields(&mut self, fields: Map<String, Value>, path: &str, cover: Cover) -> Map<String, Value> {
        let (dot, mut masked) = (if path.is_empty() { "" } else { "." }, Map::new());
        for (name, inner) in fields {
            let (own_path, mut shown) = (format!("{path}{dot}{name}"), self.steady(&name));
            if shown != name {
                // Its place tells it from other keys that are ids.
                shown += &format!(" {}", masked.len());
                self.has_varying_keys = true;
            }
            let shown = if self.redactor.is_secret(&shown) { shown } else { self.redactor.text(&shown) };
            masked.insert(shown, self.walk(inner, &name, &own_path, cover));
        }
        masked
    }
}
