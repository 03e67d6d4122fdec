//! One input: a state, the messages to send in it, and how. Each depends only on the corpus, the seed and its number.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use fastrand::Rng;
use netconform_protocols::{FieldType, Side};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use super::corpus::{Corpus, State};
use super::sample::{Sample, Site};
use super::values::{self, Values};
use crate::scenario::yaml;

/// The first inputs leave the framing alone. A subject that it stalls is slow to judge, and would hold up the rest.
const WELL_FRAMED_INPUTS: u64 = 200;
const MAX_MESSAGES: usize = 4;
/// How the label of a message that is sent as it is ends.
pub const UNCHANGED: &str = "out of turn";
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "DELETE", "PATCH", "OPTIONS", "BREW"];
const HEADER_VALUES: [&str; 4] =
    ["chunked", "gzip", "application/json; charset=utf-16", "multipart/form-data"];

#[derive(Clone)]
pub struct Input {
    /// An index into the corpus.
    pub state: usize,
    pub shots: Vec<Shot>,
    pub writes: Writes,
    /// Whether the connection is reset straight after them.
    pub resets: bool,
    /// Whether the state's deferred steps run.
    pub cleans_up: bool,
    /// For `${unique}` and the like.
    pub salt: u64,
}

/// A generated message.
#[derive(Clone)]
pub struct Shot {
    pub message: Value,
    /// What kind of input it is, in words. Faults that come of the same kinds are taken for one.
    pub label: String,
    /// Leads to simpler messages of that kind.
    pub tree: Rc<RefCell<Box<dyn ValueTree<Value = Value>>>>,
}

#[derive(Clone, PartialEq)]
pub enum Writes {
    OneEach,
    Together,
    /// Together, and cut at these offsets.
    Split(Vec<usize>),
}

impl Input {
    pub fn generate(corpus: &Corpus, seed: u64, number: u64) -> Self {
        let key = [seed, number, 0, 0].map(u64::to_le_bytes);
        let mut runner = TestRunner::new_with_rng(
            Config::default(),
            TestRng::from_seed(RngAlgorithm::ChaCha, key.as_flattened()),
        );
        let salt = proptest::prelude::Rng::next_u64(runner.rng());
        let mut chooser =
            Chooser { corpus, rng: Rng::with_seed(salt), may_misframe: number >= WELL_FRAMED_INPUTS };
        let index = chooser.weighted(corpus.states.iter().map(|state| state.weight));
        let state = &corpus.states[index];
        let count = if chooser.one_in(3) { chooser.rng.usize(2..=MAX_MESSAGES) } else { 1 };
        let shots = (0..count).filter_map(|_| {
            let (label, messages) = chooser.messages(state, count > 1);
            let tree = messages.new_tree(&mut runner).ok()?;
            Some(Shot { message: tree.current(), label, tree: Rc::new(RefCell::new(tree)) })
        });
        let shots = shots.collect();
        let is_stream = !state.dialect.is_udp();
        let writes = match chooser.rng.u8(..8) {
            0 if is_stream && chooser.may_misframe => {
                let cuts: BTreeSet<_> = (0..3).map(|_| chooser.rng.usize(1..40)).collect();
                Writes::Split(cuts.into_iter().collect())
            }
            1 | 2 if is_stream && count > 1 => Writes::Together,
            _ => Writes::OneEach,
        };
        let resets = is_stream && corpus.side == Side::Client && chooser.one_in(16);
        Self { state: index, shots, writes, resets, cleans_up: true, salt }
    }

    /// The same state, with nothing generated.
    pub fn emptied(&self) -> Self {
        Self { shots: Vec::new(), writes: Writes::OneEach, resets: false, ..self.clone() }
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let writes = match self.writes {
            Writes::OneEach => None,
            Writes::Together => Some("one write for all"),
            Writes::Split(_) => Some("split writes"),
        };
        self.shots
            .iter()
            .map(|shot| shot.label.as_str())
            .chain(writes)
            .chain(self.resets.then_some("a sudden reset"))
    }
}

/// Makes the choices that shrinking leaves as they are.
struct Chooser<'a> {
    corpus: &'a Corpus,
    rng: Rng,
    may_misframe: bool,
}

impl<'a> Chooser<'a> {
    fn one_in(&mut self, chances: u8) -> bool {
        self.rng.u8(..chances) == 0
    }

    /// Some weight must be above 0.
    fn weighted(&mut self, mut weights: impl Iterator<Item = usize> + Clone) -> usize {
        let (point, mut so_far) = (self.rng.u64(..weights.clone().sum::<usize>() as u64) as usize, 0);
        let is_past = |weight| {
            so_far += weight;
            so_far > point
        };
        weights.position(is_past).unwrap_or_default()
    }

    /// What a case would send next, or any message of any type: seldom one that is not ours to send.
    fn sample(&mut self, state: &State) -> &'a Sample {
        let samples = &self.corpus.samples;
        if let Some(next) = self.rng.choice(&state.next).filter(|_| self.one_in(3)) {
            return &samples[*next];
        }
        let weight = |sample: &Sample| match (sample.endpoint == state.dialect.endpoint, sample.is_valid) {
            (false, _) => 0,
            (true, is_valid) => 1 + if is_valid { 6000 } else { 600 } / sample.namesakes,
        };
        &samples[self.weighted(samples.iter().map(weight))]
    }

    fn messages(&mut self, state: &State, has_company: bool) -> (String, Values) {
        let (sample, is_console) = (self.sample(state), self.corpus.guard.command.is_some());
        let (name, may_misframe) = (&sample.name, self.may_misframe);
        if let Some(bytes) = sample.bytes.clone().filter(|_| may_misframe && !is_console && self.one_in(8)) {
            return ("spoilt bytes".to_owned(), values::spoilt(bytes));
        }
        let weight = |site: &Site| match site.path.len() {
            _ if (site.is_framing && !may_misframe) || (is_console && site.path == ["path"]) => 0,
            _ if site.is_framing => 2,
            1 if site.field_type == FieldType::Any && !site.usual.is_null() => 12,
            1 => 6,
            _ => 3,
        };
        let weights = sample.sites.iter().map(weight);
        if weights.clone().all(|weight| weight == 0) || self.one_in(if has_company { 2 } else { 12 }) {
            return (format!("`{name}` {UNCHANGED}"), Just(sample.message.clone()).boxed());
        }
        let (site, message) = (sample.sites[self.weighted(weights)].clone(), sample.message.clone());
        let field = site.path.last().cloned().unwrap_or_default();
        if !site.usual.is_null() && !site.is_layout && self.one_in(10) {
            return (format!("an odd `{name}`"), Just(site.set(&message, None)).boxed());
        }
        let (label, values) = match self.values(&site, state) {
            _ if site.is_json_text && self.one_in(5) => ("deep nesting".to_owned(), values::nesting()),
            values if site.is_framing => (format!("a wrong `{field}`"), values),
            values => (format!("an odd `{name}`"), values),
        };
        (label, values.prop_map(move |value| site.set(&message, Some(value))).boxed())
    }

    fn values(&mut self, site: &Site, state: &State) -> Values {
        let is_secret = self.corpus.secrets.is_field(&site.path.join("."));
        // A piece of a secret could not be found again, to be hidden.
        let usual =
            site.usual.as_str().filter(|usual| !is_secret && !self.corpus.secrets.mask(&mut json!(usual)));
        let is_argument = self.corpus.guard.command.is_some() && !is_secret && !state.dialect.is_http();
        let larger =
            values::larger(&site.usual).filter(|_| self.one_in(4) || site.field_type != FieldType::Any);
        match (site.field_type, larger) {
            (_, Some(larger)) => larger,
            (FieldType::Text, _) if is_argument => {
                values::text(None).prop_map(|text| values::joined(["${command} ".into(), text])).boxed()
            }
            (FieldType::Hex, _) if is_argument => {
                let command =
                    hex::encode(format!("{} ", self.corpus.guard.command.as_deref().unwrap_or_default()));
                values::hex().prop_map(move |hex| values::joined([command.as_str().into(), hex])).boxed()
            }
            (FieldType::Text, _) if state.dialect.is_http() && site.path == ["method"] => {
                proptest::sample::select(&METHODS[..]).prop_map(Value::from).boxed()
            }
            (FieldType::Text, _) if site.is_framing => prop_oneof![
                values::integer(&Value::Null),
                proptest::sample::select(&HEADER_VALUES[..]).prop_map(Value::from),
                values::text(None)
            ]
            .boxed(),
            (FieldType::Query | FieldType::Headers, _) => {
                values::larger(&json!({})).unwrap_or_else(values::any_type)
            }
            (FieldType::Hex, _) => values::hex(),
            _ if site.schema.is_object() && self.one_in(3) => values::valid(&site.schema),
            (FieldType::Integer, _) => values::integer(&site.usual),
            (FieldType::Text, _) => values::text(usual),
            (FieldType::Any, _) if site.usual.is_number() && self.one_in(2) => values::integer(&site.usual),
            (FieldType::Any, _) if (usual.is_some() || yaml::is_operator(&site.usual)) && self.one_in(2) => {
                values::text(usual)
            }
            (FieldType::Any, _) => values::any_type(),
        }
    }
}
