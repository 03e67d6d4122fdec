//! What the admin API reads of one mock, and does to it.

use std::sync::Arc;

use netconform_protocols::{Captures, Dialect, Names, Redactor};
use netconform_syntax::{Key, Kind, Node, is_yaml};
use netconform_transport::{Finish, Rule, Stop};
use serde_json::{Value, json};

use super::routes::{Answer, Refusal};
use crate::journal::Journal;
use crate::recorder::locked;
use crate::spec::compile_rules;
use crate::unit::Unit;

const MAX_ADDED_RULES: usize = 10_000;

pub(super) fn hide(redactor: &Redactor, value: &Value) -> Value {
    redactor.value(value, &mut { usize::MAX })
}

impl Unit {
    pub(super) fn name(&self) -> &str {
        self.spec.name.as_ref().unwrap_or(&self.dialect.protocol.name)
    }

    pub(super) fn journal(&self) -> Arc<Journal> {
        locked(&self.recorder).journal.clone().expect("a mock that takes calls keeps a journal")
    }

    fn status(&self) -> &'static str {
        match *self.stopped.borrow() {
            Some(Stop::Exited) => "exited",
            Some(Stop::Crashed) => "crashed",
            None if self.control.is_hung() => "hung",
            None => "running",
        }
    }

    pub(super) fn describe(&self) -> Value {
        json!({
            "name": self.name(), "protocol": self.dialect.protocol.name, "profile": self.dialect.profile,
            "role": self.dialect.role(self.spec.side), "listening": self.listening(), "status": self.status(),
            "clock_ms": self.control.now().as_millis() as u64,
        })
    }

    pub(super) fn list_rules(&self, redactor: &Redactor) -> Value {
        let added = self.added_rules.iter().map(|(id, rule)| (Some(*id), rule));
        let describe = |(id, rule): (_, &Arc<Rule>)| {
            let written = hide(redactor, &rule.source.to_json().unwrap_or_default());
            json!({"id": id, "rule": written, "matches": self.rules.matches_of(rule)})
        };
        added.chain(self.spec.rules.iter().map(|rule| (None, rule))).map(describe).collect()
    }

    pub(super) fn add_rules(&mut self, input: &Node, last_id: &mut u64) -> Answer {
        let (dialect, side) = (self.dialect.at(&self.dialect.protocol.endpoints()[0])?, self.spec.side);
        let rules = match input.get("preset") {
            Some(_) => Rule::preset(input.fields(&["preset"])?.required("preset")?.text()?, &dialect, side)?,
            // Which protocol a path names could be told only by reading that file.
            None if input
                .get("protocol")
                .is_some_and(|name| name.text().is_ok_and(|name| is_yaml(name.as_ref()))) =>
            {
                let rest = input.entries()?.iter().filter(|(key, _)| &*key.name != "protocol").cloned();
                compile_rules(&input.replaced(Kind::Map(rest.collect()))?, &dialect, side)?
            }
            None => compile_rules(input, &dialect, side)?,
        };
        if self.added_rules.len() + rules.len() > MAX_ADDED_RULES {
            return Err(Refusal::new(409, format!("a mock takes at most {MAX_ADDED_RULES} added rules")));
        }
        *last_id += 1;
        self.added_rules.splice(..0, rules.into_iter().map(|rule| (*last_id, rule)));
        self.apply_rules();
        Ok(json!({"id": last_id}))
    }

    pub(super) fn remove_rules(&mut self, id: Option<u64>) -> Result<(), Refusal> {
        let removed = self.added_rules.extract_if(.., |(own, _)| id.is_none_or(|id| id == *own)).count();
        self.apply_rules();
        if removed == 0 && id.is_some() {
            Err(Refusal::new(404, "no added rule has that id"))
        } else {
            Ok(())
        }
    }

    pub(super) fn change_settings(&mut self, input: &Node, journal: &Journal) -> Result<(), Refusal> {
        if input.entries()?.is_empty() || input.get("role").is_some() {
            return Err(Refusal::new(400, "give the settings to change, as GET /settings names them"));
        }
        // What was read and is sent back as it was stays as it is, with its secrets.
        let shown = hide(journal.screen().redactor(), &self.dialect.settings.to_json());
        let is_new = |(key, value): &&(Key, Node)| value.to_json().ok().as_ref() != shown.get(&*key.name);
        let changes = input.replaced(Kind::Map(input.entries()?.iter().filter(is_new).cloned().collect()))?;
        if changes.to_json()?.to_string().contains("\"***\"") {
            return Err(Refusal::new(
                400,
                "`***` stands for a secret that is not shown; give the real value",
            ));
        }
        Ok(self.reconfigure(self.dialect.with(&changes)?)?)
    }

    pub(super) fn list_connections(&self) -> Value {
        let open = self.control.connections().into_iter();
        open.map(|(id, peer)| json!({"id": id, "endpoint": peer.dialect.endpoint, "peer": peer.address, "port": peer.port})).collect()
    }

    /// The calls that only a mock that runs can carry out.
    pub(super) fn act(&mut self, route: &str, id: Option<u64>, input: &Node) -> Answer {
        if self.status() != "running" {
            return Err(Refusal::new(
                409,
                format!("the mock has {}; POST /reset starts it again", self.status()),
            ));
        }
        match route {
            "/log" => match self.control.log(input.fields(&["line"])?.required("line")?.text()?) {
                true => Ok(json!({})),
                false => Err(Refusal::new(409, "in this protocol and profile, a server sends no log")),
            },
            "/clock" => {
                self.control.advance(input.fields(&["advance"])?.required("advance")?.duration()?);
                locked(&self.recorder).disturb_all();
                Ok(json!({"clock_ms": self.control.now().as_millis() as u64}))
            }
            "/push" => self.push(input),
            _ => {
                let endings = [
                    ("close", Finish::Close),
                    ("reset", Finish::Reset),
                    ("fin", Finish::HalfClose),
                    ("stall", Finish::Stall),
                ];
                let how = input.fields(&["how"])?.optional("how", |how| how.choice("ending", &endings))?;
                let ids = self.chosen(id, None)?;
                ids.iter().for_each(|(id, _)| _ = self.control.finish(*id, how.unwrap_or(Finish::Close)));
                Ok(json!({"connections": ids.iter().map(|(id, _)| id).collect::<Vec<_>>()}))
            }
        }
    }

    /// One connection, or all of an endpoint, or all.
    fn chosen(&self, id: Option<u64>, endpoint: Option<&str>) -> Result<Vec<(u64, Arc<Dialect>)>, Refusal> {
        let open = self.control.connections().into_iter().map(|(own, peer)| (own, peer.dialect));
        let is_meant = |(own, dialect): &(u64, Arc<Dialect>)| {
            id.is_none_or(|id| id == *own) && endpoint.is_none_or(|endpoint| endpoint == dialect.endpoint)
        };
        let chosen: Vec<_> = open.filter(is_meant).collect();
        if chosen.is_empty() && id.is_some() {
            Err(Refusal::new(404, "there is no such connection"))
        } else {
            Ok(chosen)
        }
    }

    fn push(&self, input: &Node) -> Answer {
        let fields = input.fields(&["message", "connection", "via", "invalid"])?;
        let id = fields.optional("connection", Node::count)?.map(|id| id as u64);
        let via = fields.optional("via", |via| self.dialect.at(via.text()?))?;
        let endpoint =
            via.as_ref().or(id.is_none().then_some(&self.dialect)).map(|dialect| dialect.endpoint.as_str());
        let (chosen, names) = (self.chosen(id, endpoint)?, Names::new(self.dialect.settings.scope()));
        let dialect = chosen.first().map(|(_, own)| own).or(via.as_ref()).unwrap_or(&self.dialect);
        let written = names.scope.expand(fields.required("message")?)?;
        let messages = dialect.outgoing(&written, &names, self.spec.side, fields.flag("invalid")?)?;
        if chosen.is_empty() {
            return Err(Refusal::new(409, format!("nobody is connected over {}", dialect.endpoint)));
        }
        for (id, _) in &chosen {
            messages.iter().for_each(|message| _ = self.control.push(*id, message.fill(&Captures::new())));
        }
        Ok(json!({"connections": chosen.iter().map(|(id, _)| id).collect::<Vec<_>>()}))
    }
}
