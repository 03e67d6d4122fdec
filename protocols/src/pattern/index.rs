//! Finds the few patterns of many that a message may match, without trying each.

use std::collections::HashMap;

use regex::RegexSet;
use serde_json::Value;

use super::{Pattern, Test};

/// Up to this many patterns are sooner tried than looked up.
const FEW: usize = 4;

/// Each pattern is filed under one text field that it constrains.
#[derive(Default)]
pub struct PatternIndex {
    fields: Vec<Field>,
    unfiled: Vec<usize>,
}

#[derive(Default)]
struct Field {
    path: Vec<String>,
    by_text: HashMap<String, Vec<usize>>,
    by_regex: Vec<(String, usize)>,
    regexes: Option<RegexSet>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Demand<'a> {
    Text(&'a str),
    Regex(&'a str),
}

type Demands<'a> = Vec<(Vec<&'a str>, Demand<'a>)>;

/// What any match must have.
fn gather<'a>(pattern: &'a Pattern, path: &[&'a str], demands: &mut Demands<'a>) {
    match &*pattern.test {
        Test::Object(fields) => {
            fields.iter().for_each(|(name, field)| gather(field, &[path, &[name.as_str()]].concat(), demands))
        }
        Test::All(parts) => parts.iter().for_each(|part| gather(part, path, demands)),
        Test::Regex(regex) => demands.push((path.to_vec(), Demand::Regex(regex.as_str()))),
        Test::Equals(template) => demands
            .extend(template.fixed().and_then(Value::as_str).map(|text| (path.to_vec(), Demand::Text(text)))),
        _ => {}
    }
}

impl PatternIndex {
    /// Each pattern comes with the number by which it is to be found.
    pub fn new(patterns: &[(usize, &Pattern)]) -> Self {
        let mut all = vec![Demands::new(); patterns.len()];
        for ((_, pattern), demands) in patterns.iter().zip(&mut all).filter(|_| patterns.len() > FEW) {
            gather(pattern, &[], demands);
        }
        let mut sharers: HashMap<_, usize> = HashMap::new();
        all.iter().flatten().for_each(|demand| *sharers.entry(demand).or_default() += 1);
        let mut index = Self::default();
        for (&(number, _), demands) in patterns.iter().zip(&all) {
            match demands.iter().min_by_key(|demand| sharers[demand]) {
                Some((path, Demand::Text(text))) => {
                    index.field(path).by_text.entry((*text).into()).or_default().push(number)
                }
                Some((path, Demand::Regex(regex))) => {
                    index.field(path).by_regex.push(((*regex).into(), number))
                }
                None => index.unfiled.push(number),
            }
        }
        for field in index.fields.iter_mut().filter(|field| !field.by_regex.is_empty()) {
            // Together they may be over the size limit, and are then all tried.
            field.regexes = RegexSet::new(field.by_regex.iter().map(|(regex, _)| regex)).ok();
        }
        index
    }

    fn field(&mut self, path: &[&str]) -> &mut Field {
        match self.fields.iter().position(|field| field.path == path) {
            Some(known) => &mut self.fields[known],
            None => self.fields.push_mut(Field {
                path: path.iter().map(|name| (*name).into()).collect(),
                ..Field::default()
            }),
        }
    }

    /// In rising order, the numbers of all patterns that match, and perhaps of others.
    pub fn candidates(&self, message: &Value) -> Vec<usize> {
        let mut found = self.unfiled.clone();
        for field in &self.fields {
            let value = field.path.iter().try_fold(message, |value, name| value.get(name));
            let Some(text) = value.and_then(Value::as_str) else { continue };
            found.extend(field.by_text.get(text).into_iter().flatten());
            if field.regexes.as_ref().is_none_or(|regexes| regexes.is_match(text)) {
                found.extend(field.by_regex.iter().map(|(_, number)| number));
            }
        }
        found.sort_unstable();
        found
    }
}
