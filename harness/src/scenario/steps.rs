//! From YAML to steps, with groups written out in place.

use std::time::Duration;

use netconform_protocols::{Names, Side};
use netconform_syntax::{Error, Fields, Kind, Node, Result, closest};
use netconform_transport::{Finish, Rule, RuleHost, Split};

use super::library::Library;
use super::{Action, Awaited, Branch, Checks, Expectation, Step, Window};

/// Each action, with the keys that may stand beside it. `as` and `checks` may stand beside any.
pub const STEP_KEYS: [(&str, &[&str]); 11] = [
    ("send", &["invalid", "split", "gap"]),
    ("expect", &["within", "for", "timer", "max_gap", "strict"]),
    ("any_order", &["within", "timer", "strict"]),
    ("one_of", &[]),
    ("connect", &["within", "timer"]),
    ("accept", &["within", "timer"]),
    ("close", &[]),
    ("wait", &[]),
    ("rules", &[]),
    ("skip", &[]),
    ("do", &["with", "times"]),
];

const MAX_GROUP_DEPTH: usize = 32;
const MAX_ACTORS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Close,
    Silence,
    Exit,
    LoopbackOnly,
}

const WORDS: [(&str, Word); 4] = [
    ("close", Word::Close),
    ("silence", Word::Silence),
    ("exit", Word::Exit),
    ("loopback_only", Word::LoopbackOnly),
];
const CLOSES: [(&str, Finish); 3] =
    [("fin", Finish::Close), ("half", Finish::HalfClose), ("reset", Finish::Reset)];

/// What a `do` or `one_of` hands down to the steps inside it.
#[derive(Clone, Default)]
struct Enclosing {
    actor: String,
    checks: Option<Checks>,
    depth: usize,
}

pub(super) struct StepCompiler<'a> {
    library: &'a Library<'a>,
    /// The role under test.
    role: Side,
    actors: Vec<String>,
    budget: &'a mut usize,
}

impl<'a> StepCompiler<'a> {
    pub fn new(library: &'a Library<'a>, role: Side, budget: &'a mut usize) -> Self {
        Self { library, role, actors: Vec::new(), budget }
    }

    pub fn into_actors(self) -> Vec<String> {
        self.actors
    }

    pub fn compile(&mut self, nodes: &[Node], names: &mut Names) -> Result<Vec<Step>> {
        self.steps(nodes, names, &Enclosing::default())
    }

    fn steps(&mut self, nodes: &[Node], names: &mut Names, enclosing: &Enclosing) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        nodes.iter().try_for_each(|node| self.step(node, names, enclosing, &mut steps))?;
        Ok(steps)
    }

    fn step(
        &mut self,
        written: &Node,
        names: &mut Names,
        enclosing: &Enclosing,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        let (action, extra_keys) = action_of(written)?;
        let node = names.scope.expand(written)?;
        let cost = node.weight() + size_of::<Step>();
        *self.budget = self
            .budget
            .checked_sub(cost)
            .ok_or_else(|| node.error("this file's steps expand to over 256 MiB"))?;
        let fields = node.fields(&[&[action, "as", "checks"], extra_keys].concat())?;
        let value = fields.required(action)?;
        let own_checks = fields.optional("checks", |ids| self.library.checks(ids))?;
        let here = Enclosing {
            actor: fields.optional("as", Node::text)?.unwrap_or(&enclosing.actor).to_owned(),
            // The outermost wins, so that a case can cite its own requirement for a shared group.
            checks: enclosing.checks.clone().or(own_checks),
            depth: enclosing.depth + 1,
        };
        // Nested steps and rules expand their own variables, and nothing may be expanded twice.
        let unexpanded = || written.get(action).unwrap_or(value).items();
        let dialect = self.library.dialect;
        let action = match action {
            "do" => return self.group(value, fields, names, &here, steps),
            "one_of" => {
                let (actor, branches) = self.one_of(unexpanded()?, names, &here)?;
                steps.push(Step {
                    action: Action::Expect(branches),
                    actor,
                    checks: here.checks,
                    span: node.span.clone(),
                });
                return Ok(());
            }
            "send" => {
                let invalid = fields.flag("invalid")?;
                let messages = dialect.outgoing(value, names, self.role.peer(), invalid)?;
                Action::Send { messages, split: Split::read(fields)?, may_be_refused: invalid }
            }
            "expect" => self.expect(value, fields, names, &here)?,
            "any_order" => {
                // Any of them may come first, so none can use another's captures.
                let before = names.clone();
                let compile = |pattern| {
                    let mut own = before.clone();
                    let awaited = Awaited::Message(dialect.pattern(pattern, &mut own)?);
                    names.captured.extend(own.captured.drain(before.captured.len()..));
                    Ok(Expectation { awaited, window: self.window(fields)?, strict: fields.flag("strict")? })
                };
                Action::AnyOrder(value.items()?.iter().map(compile).collect::<Result<_>>()?)
            }
            "connect" | "accept" => {
                let fitting = if self.role == Side::Server { "connect" } else { "accept" };
                if action != fitting {
                    return Err(node.error(format!("a case that tests a {} uses `{fitting}`", self.role)));
                }
                value
                    .choice("connection", &[("new", ())])
                    .map_err(|error| error.help(format!("write `{action}: new`")))?;
                Action::Connect(self.window(fields)?)
            }
            "close" => Action::Close(
                value
                    .choice("way to close", &CLOSES)
                    .map_err(|error| error.help("write `fin`, `half` or `reset`"))?,
            ),
            "wait" => Action::Wait(value.duration()?),
            "skip" => Action::Skip(value.text()?.to_owned()),
            _ => Action::Rules(Rule::compile_all(
                unexpanded()?,
                dialect,
                self.role.peer(),
                names,
                RuleHost::Scenario,
            )?),
        };
        steps.push(Step {
            action,
            actor: self.actor(&here.actor, &node)?,
            checks: here.checks,
            span: node.span.clone(),
        });
        Ok(())
    }

    fn actor(&mut self, name: &str, step: &Node) -> Result<usize> {
        if let Some(index) = self.actors.iter().position(|known| known == name) {
            return Ok(index);
        }
        if self.actors.len() == MAX_ACTORS {
            return Err(step.error(format!("a case has at most {MAX_ACTORS} actors")));
        }
        self.actors.push(name.to_owned());
        Ok(self.actors.len() - 1)
    }

    fn group(
        &mut self,
        name: &Node,
        fields: Fields<'_>,
        names: &mut Names,
        here: &Enclosing,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        if here.depth > MAX_GROUP_DEPTH {
            return Err(name
                .error(format!("groups nest more than {MAX_GROUP_DEPTH} deep"))
                .help("a group cannot use itself"));
        }
        let nodes = self.library.group(name)?;
        let outer = names.scope.clone();
        let with = fields.optional("with", Node::entries)?.unwrap_or_default();
        names.scope.bind(with);
        let times = fields.optional("times", Node::positive_count)?;
        for _ in 0..times.unwrap_or(1) {
            steps.extend(self.steps(nodes, names, here)?);
        }
        names.scope.refuse_unused(with.iter().map(|(key, _)| key))?;
        names.scope = outer;
        Ok(())
    }

    fn one_of(
        &mut self,
        options: &[Node],
        names: &mut Names,
        here: &Enclosing,
    ) -> Result<(usize, Vec<Branch>)> {
        let mut actor = None;
        let branches = names.branch(options, |option, names| {
            let mut steps = self.steps(option.one_or_more()?, names, here)?.into_iter();
            match steps.next() {
                Some(Step { action: Action::Expect(mut first), actor: own, checks, .. })
                    if first.len() == 1 && first[0].steps.is_empty() && *actor.get_or_insert(own) == own =>
                {
                    if checks != here.checks {
                        return Err(option.error("put `checks` beside `one_of`, not on the step that opens an alternative"));
                    }
                    Ok(Branch { expectation: first.remove(0).expectation, steps: steps.collect() })
                }
                _ => Err(option.error("each alternative starts with an `expect` of a message, `close` or `silence`, by the same actor")),
            }
        })?;
        Ok((actor.unwrap_or_default(), branches))
    }

    fn expect(
        &self,
        value: &Node,
        fields: Fields<'_>,
        names: &mut Names,
        here: &Enclosing,
    ) -> Result<Action> {
        let word = match value.kind {
            Kind::Text(_) => Some(value.choice("expectation", &WORDS)?),
            _ => None,
        };
        let misplaced: &[&str] = match word {
            None | Some(Word::Close) => &["for", "max_gap"],
            Some(Word::Silence) => &["within"],
            Some(Word::Exit) => &["for", "max_gap", "strict"],
            Some(Word::LoopbackOnly) => &["within", "for", "timer", "max_gap", "strict"],
        };
        if let Some((key, node)) = misplaced.iter().find_map(|key| Some((key, fields.get(key)?))) {
            return Err(node
                .error(format!("`{key}` does not go with this expectation"))
                .help("`silence` takes `for`; the others take `within`"));
        }
        let (awaited, window) = match word {
            None => (Awaited::Message(self.library.dialect.pattern(value, names)?), self.window(fields)?),
            Some(Word::Close) => (Awaited::Close, self.window(fields)?),
            Some(Word::Silence) => {
                self.refuse_misspelt_actor(&here.actor, value)?;
                let window = Window {
                    timer: fields.duration("timer")?.unwrap_or_default(),
                    real: fields.duration("for")?.unwrap_or_default(),
                };
                if window.timer + window.real == Duration::ZERO {
                    return Err(value.error("`silence` needs a length").help("add `for: 500ms` to the step"));
                }
                (Awaited::Silence { max_gap: fields.duration("max_gap")? }, window)
            }
            Some(Word::Exit) => {
                return Ok(Action::ExpectExit(self.window(fields)?));
            }
            Some(Word::LoopbackOnly) if self.role == Side::Server => return Ok(Action::ExpectLoopbackOnly),
            Some(_) => return Err(value.error("this can be expected only of a server")),
        };
        let expectation = Expectation { awaited, window, strict: fields.flag("strict")? };
        Ok(Action::Expect(vec![Branch { expectation, steps: Vec::new() }]))
    }

    /// A slip in a name would open a new connection, on which silence proves nothing.
    fn refuse_misspelt_actor(&self, name: &str, place: &Node) -> Result<()> {
        let is_new = !self.actors.iter().any(|known| known == name);
        let meant = if name.is_empty() { self.actors.first() } else { closest(name, &self.actors) };
        match meant.filter(|_| is_new) {
            Some(meant) => {
                Err(place.error("this step would open a new connection only to hear nothing on it").help(
                    format!("did you mean `as: {meant}`? If not, open the connection in a step of its own"),
                ))
            }
            None => Ok(()),
        }
    }

    fn window(&self, fields: Fields<'_>) -> Result<Window> {
        let real =
            fields.duration("within")?.unwrap_or_else(|| self.library.dialect.settings.duration("timeout"));
        Ok(Window { timer: fields.duration("timer")?.unwrap_or_default(), real })
    }
}

fn action_of(step: &Node) -> Result<(&'static str, &'static [&'static str])> {
    let actions = STEP_KEYS.map(|(action, _)| action);
    let entries = step.entries().map_err(|_| step.expected("a step such as `send: …` or `expect: …`"))?;
    let mut found = entries
        .iter()
        .filter_map(|(key, _)| Some((key, STEP_KEYS.into_iter().find(|(action, _)| *action == &*key.name)?)));
    match (found.next(), found.next()) {
        (Some((_, action)), None) => Ok(action),
        (Some((first, _)), Some((second, _))) => {
            Err(Error::new(format!("`{}` and `{}` are two steps", first.name, second.name))
                .at(&second.span)
                .help("start each with `- `"))
        }
        (None, _) => {
            let is_option = |name: &str| {
                ["as", "checks"].contains(&name) || STEP_KEYS.iter().any(|(_, keys)| keys.contains(&name))
            };
            Err(match entries.iter().find(|(key, _)| !is_option(&key.name)) {
                Some((key, _)) => Error::unknown("step", &key.name, actions).at(&key.span),
                None => step
                    .error("this step has no action")
                    .help(format!("expected one of: {}", actions.join(", "))),
            })
        }
    }
}
