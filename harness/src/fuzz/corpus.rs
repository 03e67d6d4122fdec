//! The states that a suite's cases pass through while they behave well, and the messages that they send.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Level, Message, Side};
use serde_json::{Value, json};

use super::guard::Guard;
use super::rehearsal::{Reading, rehearse, variables};
use super::sample::Sample;
use super::secrets::Secrets;
use crate::Suite;
use crate::conversation::Stage;
use crate::scenario::written::{self, all_messages_of, messages_of};
use crate::scenario::{Action, Awaited, Branch, Case, Place, Seat, Step, yaml};

const MAX_STEPS: usize = 40;
const MAX_STEP_WEIGHT: usize = 8 << 10;
const MAX_WAIT: Duration = Duration::from_millis(100);

/// A moment in a case at which an actor could send something else.
#[derive(Clone)]
pub struct State {
    pub rules: Vec<Value>,
    pub steps: Vec<Value>,
    pub actor: String,
    /// On the actor's endpoint.
    pub dialect: Arc<Dialect>,
    /// The other connections that are open, as the keys of a step on each.
    pub bystanders: Vec<Value>,
    /// The samples that cases go on with.
    pub next: Vec<usize>,
    /// Only cases that need an unused subject pass through it.
    pub is_fresh: bool,
    /// How many cases pass through it.
    pub weight: usize,
}

impl State {
    pub fn seat(&self) -> Seat {
        Seat { name: self.actor.clone(), place: Place::Wire(self.dialect.clone()), learns_port: false }
    }

    pub fn is_logged_in(&self) -> bool {
        self.steps.iter().flat_map(variables).any(|name| name == "password")
    }

    pub fn leads_to(&self, later: &Self) -> bool {
        self.steps.len() < later.steps.len()
            && later.steps.starts_with(&self.steps)
            && self.dialect.endpoint == later.dialect.endpoint
    }
}

pub struct Corpus {
    /// The side that we play.
    pub side: Side,
    pub states: Vec<State>,
    pub samples: Vec<Sample>,
    pub guard: Guard,
    pub secrets: Secrets,
    /// The shortest steps that draw a reply, with which a subject that has no probe shows that it still serves.
    pub witness: Vec<Value>,
    known_states: HashMap<String, usize>,
    known_samples: HashMap<String, Option<usize>>,
}

#[derive(PartialEq)]
enum Use {
    Keep,
    PassOver,
    /// It misbehaves, takes long, or ends the connection.
    Stop,
}

fn usefulness(step: &Step) -> Use {
    let is_prompt = |branch: &Branch| {
        matches!(branch.expectation.awaited, Awaited::Message(_)) && branch.expectation.window.timer.is_zero()
    };
    let is_silence = |branch: &Branch| {
        matches!(branch.expectation.awaited, Awaited::Silence { .. }) && branch.steps.is_empty()
    };
    let is_kept = match &step.action {
        Action::Wait(pause) if pause.is_zero() => return Use::PassOver,
        Action::Expect(branches) if branches.iter().all(is_silence) => return Use::PassOver,
        Action::Send { may_be_refused, split, .. } => !may_be_refused && split.is_none(),
        Action::Expect(branches) => branches.iter().any(is_prompt),
        Action::AnyOrder(expectations) => expectations[0].window.timer.is_zero(),
        Action::Connect(window, _) => window.timer.is_zero(),
        Action::Wait(pause) => *pause <= MAX_WAIT,
        Action::Close(_) | Action::ExpectExit(_) | Action::ExpectLoopbackOnly | Action::AtOnce(_) => false,
        _ => true,
    };
    if is_kept && step.written.weight() <= MAX_STEP_WEIGHT { Use::Keep } else { Use::Stop }
}

impl Corpus {
    pub fn new(suite: &Suite, stage: &Stage) -> Self {
        let dialect = &suite.dialect;
        let mut corpus = Self {
            side: suite.role.peer(),
            states: Vec::new(),
            samples: Vec::new(),
            guard: Guard::new(dialect),
            secrets: Secrets::new(dialect),
            witness: Vec::new(),
            known_states: HashMap::new(),
            known_samples: HashMap::new(),
        };
        if suite.role == Side::Client {
            // A client runs no commands.
            corpus.guard.command = None;
        }
        let endpoints = || dialect.protocol.endpoints().iter().filter_map(|name| dialect.at(name).ok());
        for dialect in
            endpoints().filter(|own| suite.role == Side::Server && stage.endpoints.contains(&own.endpoint))
        {
            corpus.add_state(State::first(&dialect, Vec::new()));
        }
        let runnable = suite.cases.iter().filter(|case| case.unmet.is_none() && case.fits(&stage.endpoints));
        let (stopping, calm): (Vec<_>, Vec<_>) = runnable.partition(|case| case.stops);
        // A subject need not follow a case that checks only what is optional.
        let is_binding =
            |case: &Case| case.checks.is_empty() || case.checks.iter().any(|cited| cited.level > Level::May);
        for case in calm.iter().filter(|case| case.strikes == 0 && is_binding(case)) {
            match &case.mock {
                Some(mock) => corpus.await_client(case, &dialect.at(&mock.endpoint).unwrap_or(mock.clone())),
                None => corpus.walk(case),
            }
        }
        if suite.role == Side::Server {
            corpus.guard.usual = corpus.samples.iter().map(|sample| sample.name.clone()).collect();
            let steps =
                stopping.iter().flat_map(|case| case.steps.iter().filter_map(|step| step.rewritten(case)));
            let kinds = |step: Value| -> Vec<_> {
                messages_of(&step)
                    .iter()
                    .filter_map(|message| Some(message["type"].as_str()?.to_owned()))
                    .collect()
            };
            corpus.guard.stopping =
                steps.flat_map(kinds).filter(|kind| !corpus.guard.usual.contains(kind)).collect();
        }
        for dialect in endpoints() {
            for example in dialect.message_types().filter_map(|kind| dialect.example(kind)) {
                corpus.add_sample(&dialect, &yaml::escaped(example));
            }
        }
        let Self { states, samples, .. } = &mut corpus;
        let mut counts: HashMap<_, usize> = HashMap::new();
        let key = |sample: &Sample| (sample.endpoint.clone(), sample.name.clone());
        samples.iter().for_each(|sample| *counts.entry(key(sample)).or_default() += 1);
        samples.iter_mut().for_each(|sample| sample.namesakes = counts[&key(sample)]);
        states.retain(|state| samples.iter().any(|sample| sample.endpoint == state.dialect.endpoint));
        corpus
    }

    /// Where a mock would play the client's peer, the one state is that in which the client has spoken first.
    fn await_client(&mut self, case: &Case, dialect: &Arc<Dialect>) {
        let call = case.steps.first().filter(|step| matches!(step.action, Action::Call(_)));
        let mut steps: Vec<_> = call.and_then(|call| self.spell(call, case)).into_iter().collect();
        steps.push(written::seated(json!({"expect": {}}), &State::first(dialect, Vec::new()).seat()));
        self.add_state(State::first(dialect, steps));
    }

    fn spell(&mut self, step: &Step, case: &Case) -> Option<Value> {
        step.rewritten(case).map(|step| self.conceal(step, case))
    }

    fn conceal(&mut self, value: Value, case: &Case) -> Value {
        let value = self.secrets.to_variables(value);
        case.file().into_iter().for_each(|_| self.secrets.learn(&value));
        value
    }

    fn walk(&mut self, case: &Case) {
        let Some(first) = case.actors.iter().find_map(Seat::dialect) else { return };
        let rules = written::rules(&case.rules, &first.protocol.endpoints()[0]);
        let rules = rules.into_iter().map(|rule| self.conceal(rule, case)).collect();
        let (mut state, mut open) =
            (State { rules, is_fresh: case.fresh, ..State::first(first, Vec::new()) }, Vec::<usize>::new());
        for step in case.steps.iter().take(MAX_STEPS) {
            let (usefulness, seat) = (usefulness(step), &case.actors[step.actor]);
            if usefulness == Use::Stop || (self.side == Side::Client && step.risks_ban(case, first)) {
                break;
            }
            let Some(spelt) = self.spell(step, case).filter(|_| usefulness == Use::Keep) else { continue };
            let is_harmless = |message| self.permitted(seat.dialect().unwrap_or(first), message).is_some();
            if self.guard.command.is_some() && !all_messages_of(&spelt).into_iter().all(is_harmless) {
                break;
            }
            let connects = matches!(
                step.action,
                Action::Send { .. }
                    | Action::Poll(_)
                    | Action::Expect(_)
                    | Action::AnyOrder(_)
                    | Action::Connect(..)
            );
            if let Some(dialect) = seat.dialect().filter(|_| connects) {
                let others =
                    open.iter().filter(|other| **other != step.actor).map(|other| &case.actors[*other]);
                let bystanders = others
                    .filter(|seat| !seat.is_http())
                    .map(|seat| written::seated(json!({}), seat))
                    .collect();
                let here =
                    State { actor: seat.name.clone(), dialect: dialect.clone(), bystanders, ..state.clone() };
                let next = messages_of(&spelt).iter().map(|message| self.add_sample(dialect, message));
                let Some(next) = next.collect::<Option<Vec<_>>>() else { break };
                if !next.is_empty() {
                    self.add_state(State { next, ..here.clone() });
                }
                state = here;
                open.extend((!open.contains(&step.actor)).then_some(step.actor));
            }
            state.steps.push(spelt);
            if matches!(step.action, Action::Expect(_)) && open.len() == 1 {
                self.offer_witness(&state);
            }
        }
        if !open.is_empty() {
            self.add_state(state);
        }
    }

    fn offer_witness(&mut self, state: &State) {
        if self.witness.is_empty() || state.steps.len() + 1 < self.witness.len() {
            self.witness = vec![written::seated(json!({"connect": "new"}), &state.seat())];
            self.witness.extend(state.steps.iter().cloned());
        }
    }

    fn add_state(&mut self, state: State) {
        let key = json!([state.rules, state.steps, state.actor, state.dialect.endpoint]).to_string();
        let index = *self.known_states.entry(key).or_insert(self.states.len());
        match self.states.get_mut(index) {
            Some(known) => {
                known.weight += 1;
                known.is_fresh &= state.is_fresh;
                known.next.extend(state.next);
            }
            None => self.states.push(state),
        }
    }

    /// `None` for a message that cannot, or may not, be sent.
    fn permitted(&self, dialect: &Arc<Dialect>, message: &Value) -> Option<Message> {
        let is_allowed = |sent: &_| {
            self.guard.allows(dialect, &Reading::of(dialect, self.side, std::slice::from_ref(sent)))
        };
        // What is no message cannot be shown to be harmless.
        let is_readable = |sent: &Message| self.guard.command.is_none() || !sent.value.is_null();
        rehearse(dialect, self.side, message).filter(|sent| is_readable(sent) && is_allowed(sent))
    }

    fn add_sample(&mut self, dialect: &Arc<Dialect>, message: &Value) -> Option<usize> {
        let key = format!("{} {message}", dialect.endpoint);
        if let Some(known) = self.known_samples.get(&key) {
            return *known;
        }
        let sent = self.permitted(dialect, message);
        let sample = sent.map(|sent| Sample::new(dialect, self.side, message, sent, &self.secrets));
        let index = sample.map(|sample| self.samples.push(sample)).map(|()| self.samples.len() - 1);
        self.known_samples.insert(key, index);
        index
    }
}

impl State {
    fn first(dialect: &Arc<Dialect>, steps: Vec<Value>) -> Self {
        Self {
            rules: Vec::new(),
            steps,
            actor: String::new(),
            dialect: dialect.clone(),
            bystanders: Vec::new(),
            next: Vec::new(),
            is_fresh: false,
            weight: 1,
        }
    }
}
