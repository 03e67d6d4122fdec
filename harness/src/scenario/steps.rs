//! From YAML to steps, with groups written out in place.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Masks, Names, Pattern, Side, Template};
use netconform_syntax::{Error, Fields, Kind, Node, Result, closest};
use netconform_transport::{Finish, Rule, RuleHost, Split};

use super::library::Library;
use super::{
    Action, Awaited, Branch, Checks, Expectation, Join, Place, Seat, Step, Strand, Window, file, http_steps,
};

/// Each action, with the keys that may stand beside it and beside `COMMON_KEYS`.
pub const STEP_KEYS: [(&str, &[&str]); 22] = [
    ("send", &["invalid", "split", "gap", "retry"]),
    ("expect", &["within", "for", "timer", "max_gap", "without", "strict", "schema", "join"]),
    ("check", &[]),
    ("snapshot", &["mask", "keep"]),
    ("any_order", &["within", "timer", "strict"]),
    ("one_of", &[]),
    ("connect", &["within", "timer", "port"]),
    ("accept", &["within", "timer"]),
    ("close", &[]),
    ("wait", &[]),
    ("rules", &[]),
    ("skip", &["unless"]),
    ("do", &["with", "times"]),
    ("for_each", &["steps", "at_once"]),
    ("parallel", &[]),
    ("defer", &[]),
    ("poll", &["until", "while", "every", "tries", "within", "timer"]),
    ("headers", &[]),
    ("account", &[]),
    ("invariant", &[]),
    ("call", &[]),
    ("result", &["within", "timer"]),
];
const COMMON_KEYS: [&str; 3] = ["as", "via", "checks"];
/// The keys that hold further steps or rules, which expand their own variables.
const NESTED_KEYS: [&str; 6] = ["one_of", "rules", "steps", "parallel", "defer", "account"];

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
#[derive(Clone)]
struct Enclosing {
    actor: String,
    /// On the endpoint in use.
    dialect: Arc<Dialect>,
    checks: Option<Checks>,
    depth: usize,
}

pub(super) struct StepCompiler<'a> {
    library: &'a Library<'a>,
    /// The role under test.
    role: Side,
    /// Whether a mock plays the subject's peer.
    has_mock: bool,
    pub actors: Vec<Seat>,
    /// The actor of every step so far.
    acted: Vec<usize>,
    pub keeps_history: bool,
    snapshots: HashSet<String>,
    budget: &'a mut usize,
}

impl<'a> StepCompiler<'a> {
    pub fn new(library: &'a Library<'a>, role: Side, has_mock: bool, budget: &'a mut usize) -> Self {
        let actors = has_mock
            .then(|| Seat { name: String::new(), place: Place::Mock, learns_port: false })
            .into_iter()
            .collect();
        Self {
            library,
            role,
            has_mock,
            actors,
            acted: Vec::new(),
            keeps_history: false,
            snapshots: HashSet::new(),
            budget,
        }
    }

    pub fn compile(
        &mut self,
        nodes: &[Node],
        dialect: &Arc<Dialect>,
        names: &mut Names,
    ) -> Result<Vec<Step>> {
        self.steps(
            nodes,
            names,
            &Enclosing { actor: String::new(), dialect: dialect.clone(), checks: None, depth: 0 },
        )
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
        let actor = written
            .get("as")
            .map(|actor| names.scope.expand(actor)?.text().map(str::to_owned))
            .transpose()?;
        let actor = actor.unwrap_or_else(|| enclosing.actor.clone());
        names.scope.actor.clone_from(&actor);
        let node = names.scope.expand_except(written, &NESTED_KEYS)?;
        let cost = node.weight() + size_of::<Step>();
        *self.budget = self
            .budget
            .checked_sub(cost)
            .ok_or_else(|| node.error("this file's steps expand to over 256 MiB"))?;
        let fields = node.fields(&[&[action], &COMMON_KEYS[..], extra_keys].concat())?;
        let value = fields.required(action)?;
        let own_checks = fields.optional("checks", |ids| self.library.checks(ids))?;
        let here = Enclosing {
            actor,
            dialect: file::via(fields, &enclosing.dialect)?,
            // The outermost wins, so that a case can cite its own requirement for a shared group.
            checks: enclosing.checks.clone().or_else(|| own_checks.clone()),
            depth: enclosing.depth + 1,
        };
        self.refuse_misplaced(action, &node, &here)?;
        let mut actor = None;
        let compiled = match action {
            "do" => return self.group(value, fields, names, &here, steps),
            "for_each" => return self.for_each(&node, fields, names, &here, steps),
            "one_of" => {
                let (chooser, branches) = self.one_of(value.items()?, names, &here)?;
                actor = Some(chooser);
                Action::Expect(branches)
            }
            "parallel" => {
                let strands = value.items()?.iter().map(|steps| Ok((steps.one_or_more()?, here.clone())));
                self.at_once(&node, strands.collect::<Result<_>>()?, names)?
            }
            "defer" => {
                // Cleaning up is not what the enclosing group is cited for.
                let own = Enclosing { checks: own_checks, ..here.clone() };
                Action::Defer(self.steps(value.items()?, &mut names.clone(), &own)?)
            }
            "account" => {
                names.captured.extend(["token", "id"].map(|field| format!("{}.{field}", here.actor)));
                Action::Account(self.steps(value.list()?, &mut names.clone(), &here)?)
            }
            _ => self.simple_action(action, fields, names, &here)?,
        };
        let actor = match actor {
            Some(actor) => actor,
            // These concern no actor, and must not tie one to their strand.
            None if matches!(
                compiled,
                Action::AtOnce(_)
                    | Action::Defer(_)
                    | Action::Wait(_)
                    | Action::Skip { unless: None, .. }
                    | Action::Invariant(_)
            ) =>
            {
                0
            }
            None => self.actor(matches!(action, "call" | "result"), &here, &node)?,
        };
        steps.push(Step { action: compiled, actor, checks: here.checks, written: node });
        Ok(())
    }

    fn refuse_misplaced(&self, action: &str, step: &Node, here: &Enclosing) -> Result<()> {
        let is_one_of = |key, words: &[&str]| {
            step.get(key).is_some_and(|word| word.text().is_ok_and(|word| words.contains(&word)))
        };
        let problem = match (action, self.role) {
            ("connect", Side::Client) => "a case that tests a client uses `accept`",
            ("accept", Side::Server) => "a case that tests a server uses `connect`",
            ("call" | "result", Side::Server) => "only a client takes operations",
            ("poll" | "headers" | "account", role) if role == Side::Client || !here.dialect.is_http() => {
                "this step is for testing an HTTP server"
            }
            ("send" | "accept" | "close" | "rules", _) if self.has_mock => {
                "the mock does this in a case that has one; shape it with the case's `rules`"
            }
            _ if here.dialect.is_udp() && step.get("split").is_some() => {
                "a datagram cannot be split into writes"
            }
            ("expect", _)
                if here.dialect.is_udp() && is_one_of("expect", &["close", "exit", "loopback_only"]) =>
            {
                "this cannot be seen on UDP"
            }
            ("close", _) if here.dialect.is_udp() && is_one_of("close", &["half", "reset"]) => {
                "UDP has no such close; `close: fin` gives up the socket"
            }
            ("send", _) if !here.dialect.is_udp() && step.get("retry").is_some() => "`retry` is for UDP",
            _ => return Ok(()),
        };
        Err(step.error(problem))
    }

    /// An action with no steps inside it.
    fn simple_action(
        &mut self,
        action: &str,
        fields: Fields<'_>,
        names: &mut Names,
        here: &Enclosing,
    ) -> Result<Action> {
        let (value, dialect) = (fields.required(action)?, &here.dialect);
        Ok(match action {
            "send" => {
                let invalid = fields.flag("invalid")?;
                let messages = dialect.outgoing(value, names, self.role.peer(), invalid)?;
                let retry = fields.optional("retry", Node::boolean)?;
                let retry =
                    retry.unwrap_or(dialect.is_udp() && messages.iter().all(|message| message.repeatable));
                Action::Send { messages, split: Split::read(fields)?, may_be_refused: invalid, retry }
            }
            "expect" => self.expect(value, fields, names, here)?,
            "check" => Action::Check(dialect.pattern(value, &mut names.clone())?),
            "snapshot" => self.snapshot(value, fields)?,
            "any_order" => {
                // Any of them may come first, so none can use another's captures.
                let before = names.clone();
                let compile = |pattern| {
                    let mut own = before.clone();
                    let awaited = Awaited::Message(dialect.pattern(pattern, &mut own)?);
                    names.captured.extend(own.captured.drain(before.captured.len()..));
                    Ok(Expectation {
                        awaited,
                        window: self.window(fields)?,
                        strict: fields.flag("strict")?,
                        schema: None,
                        join: None,
                    })
                };
                Action::AnyOrder(value.items()?.iter().map(compile).collect::<Result<_>>()?)
            }
            "connect" | "accept" => {
                value
                    .choice("connection", &[("new", ())])
                    .map_err(|error| error.help(format!("write `{action}: new`")))?;
                let port = fields.optional("port", |port| match Template::compile(port, names)? {
                    Template::Fixed(_) => Err(port
                        .error("`port` is one that the subject named, so it is a capture")
                        .help("give a fixed port with --target")),
                    captured => Ok(captured),
                });
                Action::Connect(self.window(fields)?, port?)
            }
            "close" => Action::Close(
                value
                    .choice("way to close", &CLOSES)
                    .map_err(|error| error.help("write `fin`, `half` or `reset`"))?,
            ),
            "wait" => Action::Wait(value.duration()?),
            "skip" => Action::Skip {
                reason: value.text()?.to_owned(),
                unless: fields.optional("unless", |pattern| dialect.pattern(pattern, names))?,
            },
            "poll" => http_steps::poll(value, fields, dialect, names, self.window(fields)?)?,
            "headers" => Action::Headers(dialect.field("headers", value, names)?),
            "invariant" => {
                self.keeps_history = true;
                Action::Invariant(
                    dialect.protocol.invariant(value.text()?).map_err(|error| error.at(&value.span))?,
                )
            }
            "call" => {
                value.get("op").ok_or_else(|| value.expected("an operation such as `{op: login}`"))?;
                Action::Call(Template::compile(value, names)?)
            }
            "result" => {
                value.fields(&["ok", "value", "error", "$one_of", "$not"])?;
                let awaited = Awaited::Message(Pattern::compile(value, names)?);
                let expectation = Expectation {
                    awaited,
                    window: self.window(fields)?,
                    strict: true,
                    schema: None,
                    join: None,
                };
                Action::Expect(vec![Branch { expectation, opening: None, steps: Vec::new() }])
            }
            _ => Action::Rules(Rule::compile_all(
                value.items()?,
                dialect,
                self.role.peer(),
                names,
                RuleHost::Scenario,
            )?),
        })
    }

    fn snapshot(&mut self, name: &Node, fields: Fields<'_>) -> Result<Action> {
        let text = file::identifier(name)?.to_owned();
        // Some file systems ignore letter case.
        if !self.snapshots.insert(text.to_lowercase()) {
            return Err(name.error(format!("this case already has a snapshot `{text}`")));
        }
        let names = |key| fields.optional(key, Node::texts).map(Option::unwrap_or_default);
        Ok(Action::Snapshot { name: text, masks: Masks { mask: names("mask")?, keep: names("keep")? } })
    }

    fn actor(&mut self, is_adapter: bool, here: &Enclosing, step: &Node) -> Result<usize> {
        let is_it = |seat: &Seat| match &seat.place {
            Place::Adapter => is_adapter,
            Place::Mock => !is_adapter,
            Place::Wire(dialect) => {
                !is_adapter && seat.name == here.actor && dialect.endpoint == here.dialect.endpoint
            }
        };
        let index = self.actors.iter().position(is_it).unwrap_or(self.actors.len());
        if index == MAX_ACTORS {
            return Err(step.error(format!("a case has at most {MAX_ACTORS} actors")));
        }
        if index == self.actors.len() {
            self.actors.push(match is_adapter {
                true => Seat { name: "adapter".into(), place: Place::Adapter, learns_port: false },
                false => Seat {
                    name: here.actor.clone(),
                    place: Place::Wire(here.dialect.clone()),
                    learns_port: step.get("port").is_some(),
                },
            });
        }
        self.acted.push(index);
        Ok(index)
    }

    fn for_each(
        &mut self,
        step: &Node,
        fields: Fields<'_>,
        names: &mut Names,
        here: &Enclosing,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        let mut actors = Vec::new();
        for item in fields.required("for_each")?.one_or_more()? {
            let Kind::Map(counts) = &item.kind else {
                actors.push(item.text()?.to_owned());
                continue;
            };
            for (name, count) in counts.iter() {
                actors.extend(
                    (1..=count.positive_count()?.min(MAX_ACTORS + 1))
                        .map(|number| format!("{}{number}", name.name)),
                );
            }
        }
        let nodes = fields.required("steps")?.items()?;
        let mut each = actors.into_iter().map(|actor| (nodes, Enclosing { actor, ..here.clone() }));
        if !fields.flag("at_once")? {
            return each
                .try_for_each(|(nodes, own)| self.steps(nodes, names, &own).map(|own| steps.extend(own)));
        }
        let action = self.at_once(step, each.collect(), names)?;
        steps.push(Step { action, actor: 0, checks: here.checks.clone(), written: step.clone() });
        Ok(())
    }

    fn at_once(
        &mut self,
        step: &Node,
        strands: Vec<(&[Node], Enclosing)>,
        names: &mut Names,
    ) -> Result<Action> {
        let mut compiled: Vec<Strand> = Vec::new();
        for (nodes, enclosing) in strands {
            let (mut own, first_step) = (Names { written: Vec::new(), ..names.clone() }, self.acted.len());
            let steps = self.steps(nodes, &mut own, &enclosing)?;
            let mut actors = self.acted[first_step..].to_vec();
            actors.sort_unstable();
            actors.dedup();
            if let Some(shared) =
                actors.iter().find(|actor| compiled.iter().any(|other| other.actors.contains(actor)))
            {
                let name = &self.actors[*shared].name;
                return Err(step
                    .error(format!("the actor `{name}` is in two strands that run at once"))
                    .help("give each strand its own with `as`"));
            }
            let mut captures = own.written;
            captures.extend(own.captured.drain(names.captured.len()..));
            if let Some(shared) =
                captures.iter().find(|name| compiled.iter().any(|other| other.captures.contains(name)))
            {
                return Err(step
                    .error(format!("two strands that run at once capture `{shared}`"))
                    .help("a name that starts with a dot is the actor's own"));
            }
            compiled.push(Strand { steps, actors, captures });
        }
        for name in compiled.iter().flat_map(|strand| &strand.captures) {
            names.add(name);
        }
        Ok(Action::AtOnce(compiled))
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
        let outer = names.scope.clone();
        let nodes = self.library.group(name, &mut names.scope)?;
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
            let steps = self.steps(option.one_or_more()?, names, here)?;
            names.is_dead_end = matches!(steps.last(), Some(Step { action: Action::Skip { unless: None, .. }, .. }));
            let mut steps = steps.into_iter();
            match steps.next() {
                Some(Step { action: Action::Expect(mut first), actor: own, checks, written })
                    if first.len() == 1 && first[0].steps.is_empty() && *actor.get_or_insert(own) == own =>
                {
                    if checks != here.checks {
                        return Err(option.error("put `checks` beside `one_of`, not on the step that opens an alternative"));
                    }
                    Ok(Branch { expectation: first.remove(0).expectation, opening: Some(written), steps: steps.collect() })
                }
                _ => Err(option.error("each alternative starts with an `expect` of a message, `close` or `silence`, by the same actor")),
            }
        })?;
        if let Some(second) =
            options.iter().zip(&branches).filter(|(_, branch)| branch.expectation.join.is_some()).nth(1)
        {
            return Err(second.0.error("only one alternative can have `join`"));
        }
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
            None => &["for", "without", "max_gap"],
            Some(Word::Close) => &["for", "without", "max_gap", "schema"],
            Some(Word::Silence) => &["within", "schema"],
            Some(Word::Exit) => &["for", "without", "max_gap", "strict", "schema"],
            Some(Word::LoopbackOnly) => &["within", "for", "without", "timer", "max_gap", "strict", "schema"],
        };
        let mut misplaced = misplaced.iter().chain(word.map(|_| &"join"));
        if let Some((key, node)) = misplaced.find_map(|key| Some((key, fields.get(key)?))) {
            return Err(node
                .error(format!("`{key}` does not go with this expectation"))
                .help("`silence` takes `for`; the others take `within`"));
        }
        let join = fields.optional("join", |field| joining(field, value, &here.dialect, names))?;
        let (awaited, window) = match word {
            None => (Awaited::Message(here.dialect.pattern(value, names)?), self.window(fields)?),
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
                (
                    Awaited::Silence {
                        max_gap: fields.duration("max_gap")?,
                        without: fields.optional("without", |pattern| {
                            here.dialect.pattern(pattern, &mut names.clone())
                        })?,
                    },
                    window,
                )
            }
            Some(Word::Exit) => {
                return Ok(Action::ExpectExit(self.window(fields)?));
            }
            Some(Word::LoopbackOnly) if self.role == Side::Server => return Ok(Action::ExpectLoopbackOnly),
            Some(_) => return Err(value.error("this can be expected only of a server")),
        };
        let expectation = Expectation {
            awaited,
            window,
            strict: fields.flag("strict")?,
            schema: fields.optional("schema", netconform_protocols::OwnSchema::read)?,
            join,
        };
        Ok(Action::Expect(vec![Branch { expectation, opening: None, steps: Vec::new() }]))
    }

    /// A slip in a name would open a new connection, on which silence proves nothing.
    fn refuse_misspelt_actor(&self, name: &str, place: &Node) -> Result<()> {
        let known =
            || self.actors.iter().filter(|seat| !matches!(seat.place, Place::Adapter)).map(|seat| &seat.name);
        let is_new = known().all(|known| known != name);
        let meant = if name.is_empty() { known().next() } else { closest(name, known()) };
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

fn joining(field: &Node, pattern: &Node, dialect: &Dialect, names: &Names) -> Result<Join> {
    let (name, entries) = (field.text()?, pattern.entries()?);
    if pattern.get(name).is_none() {
        let help = "`join` names the field of this pattern that may come in parts";
        return Err(field.error(format!("the pattern has no `{name}`")).help(help));
    }
    let others = entries.iter().filter(|(key, _)| &*key.name != name).cloned().collect();
    let part = dialect.pattern(&pattern.replaced(Kind::Map(others))?, &mut names.clone())?;
    Ok(Join { field: name.to_owned(), part })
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
                COMMON_KEYS.contains(&name) || STEP_KEYS.iter().any(|(_, keys)| keys.contains(&name))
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
