//! A mapping whose keys are all known.

use std::time::Duration;

use crate::{Error, Node, Result};

#[derive(Clone, Copy)]
pub struct Fields<'a>(&'a Node);

impl Node {
    /// Refuses any key outside `known`, so that a misspelt one never goes unnoticed.
    pub fn fields(&self, known: &[&str]) -> Result<Fields<'_>> {
        match self.entries()?.iter().find(|(key, _)| !known.contains(&&*key.name)) {
            Some((key, _)) => Err(Error::unknown("key", &key.name, known).at(&key.span)),
            None => Ok(Fields(self)),
        }
    }
}

impl<'a> Fields<'a> {
    pub fn get(self, name: &str) -> Option<&'a Node> {
        self.0.get(name)
    }

    pub fn required(self, name: &str) -> Result<&'a Node> {
        self.get(name).ok_or_else(|| self.0.error(format!("`{name}` is missing")))
    }

    pub fn optional<T>(self, name: &str, read: impl FnOnce(&'a Node) -> Result<T>) -> Result<Option<T>> {
        self.get(name).map(read).transpose()
    }

    pub fn flag(self, name: &str) -> Result<bool> {
        Ok(self.optional(name, Node::boolean)?.unwrap_or(false))
    }

    pub fn duration(self, name: &str) -> Result<Option<Duration>> {
        self.optional(name, Node::duration)
    }

    /// The items of a list that may be left out.
    pub fn list(self, name: &str) -> Result<&'a [Node]> {
        Ok(self.optional(name, Node::list)?.unwrap_or_default())
    }

    /// The one key of `names` that is present, if any.
    pub fn at_most_one<'n>(self, names: &[&'n str]) -> Result<Option<(&'n str, &'a Node)>> {
        let mut present = names.iter().filter_map(|name| Some((*name, self.get(name)?)));
        match (present.next(), present.next()) {
            (Some((first, _)), Some((second, node))) => {
                Err(node.error(format!("`{first}` and `{second}` cannot be used together")))
            }
            (found, _) => Ok(found),
        }
    }
}
