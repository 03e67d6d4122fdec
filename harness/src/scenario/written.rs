//! Compiled steps as steps of a file again, which need no group, variable or other file.

use std::sync::Arc;

use netconform_protocols::{Dialect, one_or_many};
use netconform_syntax::Node;
use netconform_transport::Rule;
use serde_json::{Value, json};

use super::{Action, Branch, Case, Place, Seat, Step, yaml};

/// What may name something that only the step's own file has.
const LEFT_OUT: [&str; 4] = ["as", "via", "checks", "schema"];

/// `step` as taken by `seat`.
pub fn seated(mut step: Value, seat: &Seat) -> Value {
    if let Place::Wire(dialect) = &seat.place {
        if !seat.name.is_empty() {
            step["as"] = yaml::literal(&seat.name).into();
        }
        if dialect.endpoint != dialect.protocol.endpoints()[0] {
            step["via"] = dialect.endpoint.as_str().into();
        }
    }
    step
}

/// Each with its endpoint, where that is not `usual`.
pub fn rules(rules: &[Arc<Rule>], usual: &str) -> Vec<Value> {
    let placed = |rule: &Arc<Rule>| {
        let mut written = yaml::of_node(&rule.written);
        if rule.endpoint != usual {
            written["via"] = rule.endpoint.as_str().into();
        }
        written
    };
    rules.iter().map(placed).collect()
}

/// What a rewritten step itself sends.
pub fn messages_of(step: &Value) -> &[Value] {
    step.get("send").or(step.get("poll")).map_or(&[], one_or_many)
}

/// With what the steps inside it send.
pub fn all_messages_of(step: &Value) -> Vec<&Value> {
    let inner = match step.as_array() {
        Some(steps) => steps.iter().collect(),
        None => {
            Vec::from_iter(["one_of", "parallel", "defer", "account"].iter().filter_map(|key| step.get(key)))
        }
    };
    messages_of(step).iter().chain(inner.into_iter().flat_map(all_messages_of)).collect()
}

impl Step {
    /// Whether it sends a wrong password to a server that may ban for that, declared or not.
    pub fn risks_ban(&self, case: &Case, dialect: &Dialect) -> bool {
        let password = dialect.settings.password().filter(|password| !password.is_empty());
        let Some(password) = password.filter(|_| dialect.max_strikes().is_some()).map(yaml::literal) else {
            return false;
        };
        let is_wrong = |message: &&Value| message.get("password").is_some_and(|sent| *sent != *password);
        self.rewritten(case).is_some_and(|step| all_messages_of(&step).iter().any(is_wrong))
    }

    /// `None` for a step that only judges, and changes nothing for those after it.
    pub fn rewritten(&self, case: &Case) -> Option<Value> {
        let all = |steps: &[Self]| steps.iter().filter_map(|step| step.rewritten(case)).collect::<Vec<_>>();
        let own = |step: Value| seated(step, &case.actors[self.actor]);
        let alternative = |branch: &Branch| -> Value {
            branch.opening.iter().map(|opening| own(bare(opening))).chain(all(&branch.steps)).collect()
        };
        Some(match &self.action {
            Action::Check(_) | Action::Snapshot { .. } | Action::Invariant(_) => return None,
            Action::Expect(branches) if branches[0].opening.is_some() => {
                json!({"one_of": branches.iter().map(alternative).collect::<Value>()})
            }
            Action::AtOnce(strands) => {
                json!({"parallel": strands.iter().map(|strand| all(&strand.steps)).collect::<Value>()})
            }
            Action::Defer(steps) => json!({"defer": Some(all(steps)).filter(|steps| !steps.is_empty())?}),
            Action::Account(steps) => own(json!({"account": all(steps)})),
            Action::Rules(added) => {
                own(json!({"rules": rules(added, &case.actors[self.actor].dialect()?.endpoint)}))
            }
            Action::Wait(_) | Action::Skip { unless: None, .. } => bare(&self.written),
            _ => own(bare(&self.written)),
        })
    }
}

fn bare(step: &Node) -> Value {
    let mut step = yaml::of_node(step);
    step.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| !LEFT_OUT.contains(&key.as_str())));
    step
}
