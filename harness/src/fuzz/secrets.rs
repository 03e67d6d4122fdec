//! Keeps credentials out of the scenarios that are written.

use indexmap::IndexSet;
use netconform_protocols::{Dialect, Redactor};
use serde_json::Value;

use crate::scenario::yaml;

/// A shorter secret is looked for only as a whole value or in a secret field, since it would turn up inside words.
const MIN_INSIDE_TEXT: usize = 4;
/// Their text is not a value of the field that they stand in.
const PATTERN_KEYS: [&str; 3] = ["$capture", "$type", "$regex"];

pub struct Secrets {
    redactor: Redactor,
    /// The value of each variable that holds a secret or nearly one, and its name. The longest comes first.
    variables: Vec<(String, String)>,
    /// Credentials that a user's file spells out.
    literals: IndexSet<String>,
}

fn each_text(value: &mut Value, field: &str, visit: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => visit(field, text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, field, visit)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, inner)| each_text(inner, &format!("{field}.{name}"), visit))
        }
        _ => {}
    }
}

impl Secrets {
    pub fn new(dialect: &Dialect) -> Self {
        let (redactor, scope) = (dialect.redactor(), dialect.settings.scope());
        let variable = |name: &str| {
            let variable = format!("${{{name}}}");
            let node = netconform_syntax::parse("", &yaml::flow(&variable.as_str().into())).ok()?;
            let value = yaml::literal(scope.expand(&node).ok()?.text().ok()?);
            (!value.is_empty()).then_some((value, variable))
        };
        let mut variables: Vec<_> =
            scope.names().filter(|name| redactor.is_secret(name)).filter_map(variable).collect();
        if dialect.settings.password() == Some("") {
            // What comes near to no password is no secret.
            variables.retain(|(_, variable)| !variable.starts_with("${password."));
        }
        variables.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
        Self { redactor, variables, literals: IndexSet::new() }
    }

    pub fn is_field(&self, path: &str) -> bool {
        self.redactor.is_secret(path)
    }

    /// Turns the value of each secret setting back into its variable.
    pub fn to_variables(&self, mut value: Value) -> Value {
        each_text(&mut value, "", &mut |field, text| *text = self.with_variables(field, text));
        value
    }

    fn with_variables(&self, field: &str, text: &str) -> String {
        let found = self.variables.iter().find_map(|(secret, variable)| {
            let is_findable = secret.len() >= MIN_INSIDE_TEXT
                || text == secret
                || (self.is_field(field) && !variable.contains('.'));
            Some((text.split_once(secret.as_str()).filter(|_| is_findable)?, variable))
        });
        // A password may well be `password`, which is in the name of a variable.
        let is_in_variable = |before: &str| before.rfind("${") > before.rfind('}');
        match found {
            Some(((before, after), variable)) if !is_in_variable(before) && !field.ends_with(".type") => {
                format!(
                    "{}{variable}{}",
                    self.with_variables(field, before),
                    self.with_variables(field, after)
                )
            }
            _ => text.to_owned(),
        }
    }

    /// Notes the credentials in a step of a user's file.
    pub fn learn(&mut self, step: &Value) {
        each_text(&mut step.clone(), "", &mut |field, text| {
            let hidden = match self.redactor.is_secret(field)
                && !PATTERN_KEYS.iter().any(|key| field.ends_with(key))
            {
                true => vec![true; text.len()],
                false => self.redactor.mask(text.as_bytes()),
            };
            let marked: Vec<_> = text.bytes().zip(hidden).collect();
            let runs =
                marked.split(|(_, hidden)| !hidden).map(|run| run.iter().map(|(byte, _)| *byte).collect());
            let runs = runs.filter_map(|run| String::from_utf8(run).ok());
            self.literals.extend(runs.filter(|run| run.len() >= MIN_INSIDE_TEXT && !run.contains("${")));
        });
    }

    /// Puts undefined variables for what `learn` has noted, and says whether there was any. With a stand-in value, the
    /// file would load, be turned away at the login, and pass.
    pub fn mask(&self, value: &mut Value) -> bool {
        let mut masked = false;
        each_text(value, "", &mut |_, text| {
            for (number, literal) in (1..).zip(&self.literals) {
                if text.contains(literal) {
                    (*text, masked) = (text.replace(literal, &format!("${{masked_{number}}}")), true);
                }
            }
        });
        masked
    }

    /// Whether `message` may be written as bytes, or in pieces, where no secret could be found again.
    pub fn is_free_of(&self, message: &Value, bytes: &[u8]) -> bool {
        let mut is_free = !self.redactor.mask(bytes).contains(&true) && !self.mask(&mut message.clone());
        each_text(&mut message.clone(), "", &mut |field, _| is_free &= !self.is_field(field));
        is_free
    }
}

#[cfg(test)]
mod tests {
    use netconform_protocols::{Overrides, Protocol};
    use serde_json::json;

    use super::*;

    fn with_password(password: &str) -> Secrets {
        let overrides =
            Overrides { explicit: vec![("password".into(), password.into())], ..Overrides::default() };
        Secrets::new(&Dialect::new(&Protocol::built_in("http").unwrap(), None, &overrides).unwrap())
    }

    #[test]
    fn a_password_and_its_near_misses_become_variables_wherever_they_stand() {
        let step = json!({"path": "/a?x=Swordfish&y=sWORDFISH", "json": ["Swordfis"]});
        let spelt =
            json!({"path": "/a?x=${password}&y=${password.other_case}", "json": ["${password.truncated}"]});
        assert_eq!(with_password("Swordfish").to_variables(step), spelt);
        let short = json!({"path": "/about", "query": {"key": "Bearer ab"}});
        let spelt = json!({"path": "/about", "query": {"key": "Bearer ${password}"}});
        assert_eq!(with_password("ab").to_variables(short), spelt);
    }
}
