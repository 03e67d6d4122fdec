//! Rules as files write them: when this happens on a connection, do that.

mod faults;
mod presets;
mod set;

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Names, Outgoing, Pattern, Side, Template};
use netconform_syntax::{Fields, Node, Result};

use crate::Finish;
pub(crate) use faults::Corruption;
use faults::{FAULT_KEYS, Faults};
pub use set::RuleSet;

#[rustfmt::skip]
pub const RULE_KEYS: [&str; 27] = [
    "via", "received", "sending", "event", "connection", "skip", "times", "overall", "chance", "seed",
    "reply", "invalid", "keep", "every", "drop", "patch", "delay", "then",
    "duplicate", "lose", "reorder", "latency", "jitter", "corrupt", "join", "split", "gap",
];
const EFFECT_KEYS: [&str; 5] = ["reply", "drop", "patch", "delay", "then"];
const MIN_PERIOD: Duration = Duration::from_millis(1);

/// Whose connections the rules act on.
#[derive(Clone, Copy, PartialEq)]
pub enum RuleHost {
    Mock,
    Scenario,
}

#[derive(Debug)]
pub struct Rule {
    /// As it was written.
    pub source: Node,
    /// With its variables written out.
    pub written: Node,
    pub endpoint: String,
    pub(crate) trigger: Trigger,
    /// Which connections, counted from 1.
    pub(crate) connection: Option<Pattern>,
    pub(crate) skip: usize,
    pub(crate) times: usize,
    /// Whether `skip` and `times` count over all connections.
    pub(crate) counts_overall: bool,
    /// That it applies to what it matches.
    pub(crate) chance: Option<f64>,
    pub(crate) seed: Option<u64>,
    pub(crate) reply: Vec<Outgoing>,
    pub(crate) every: Option<Duration>,
    /// Whether what set the rule off goes no further.
    pub(crate) consumes: bool,
    pub(crate) patch: Option<Template>,
    pub(crate) faults: Faults,
    pub(crate) delay: Option<Duration>,
    pub(crate) then: Option<Finish>,
}

#[derive(Debug)]
pub(crate) enum Trigger {
    Received(Pattern),
    Sending(Pattern),
    Event(Happening),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Happening {
    Open,
    /// A read ended inside a message.
    Fragment,
    /// A read held more than one message.
    Joined,
    Junk,
    /// The peer closed.
    End,
    /// The mock is about to close.
    Closing,
    /// A message is encoded and about to go out, whoever sent it.
    Write,
}

const HAPPENINGS: [(&str, Happening); 7] = [
    ("open", Happening::Open),
    ("fragment", Happening::Fragment),
    ("joined", Happening::Joined),
    ("junk", Happening::Junk),
    ("end", Happening::End),
    ("closing", Happening::Closing),
    ("write", Happening::Write),
];

const FINISHES: [(&str, Finish); 6] = [
    ("fin", Finish::HalfClose),
    ("close", Finish::Close),
    ("reset", Finish::Reset),
    ("stall", Finish::Stall),
    ("hang", Finish::Hang),
    ("crash", Finish::Crash),
];

impl Rule {
    /// Compiles the rules of a rules file for a mock that plays `side`.
    pub fn compile_file(file: &Node, dialect: &Arc<Dialect>, side: Side) -> Result<Vec<Arc<Self>>> {
        let fields = file.fields(&["protocol", "profile", "role", "vars", "rules"])?;
        let actual = [
            ("protocol", &dialect.protocol.name),
            ("profile", &dialect.profile),
            ("role", &dialect.role(side).to_owned()),
        ];
        for (key, actual) in actual {
            let fits = |node| key == "protocol" && dialect.protocol.answers_to(node);
            if let Some(node) = fields.get(key).filter(|node| node.text().ok() != Some(actual) && !fits(node))
            {
                return Err(node.error(format!(
                    "these rules are for {key} `{}`, but the mock's is `{actual}`",
                    node.text()?
                )));
            }
        }
        let mut names = Names::new(dialect.settings.scope());
        fields.optional("vars", |vars| names.scope.define(vars))?;
        Self::compile_all(fields.required("rules")?.list()?, dialect, side, &names, RuleHost::Mock)
    }

    /// Refuses what only a mock can do.
    pub fn check_fits_proxy(&self) -> Result<()> {
        let on_reads = matches!(
            self.trigger,
            Trigger::Event(Happening::Fragment | Happening::Joined | Happening::Closing)
        );
        match on_reads || matches!(self.then, Some(Finish::Hang | Finish::Crash)) {
            true => Err(self.source.error(
                "a proxy has no events `fragment`, `joined` and `closing`, and cannot `hang` or `crash`",
            )),
            false => Ok(()),
        }
    }

    /// Compiles those that a protocol's description gives the mock of `side`, as a list or in a rules file.
    pub fn of_description(dialect: &Arc<Dialect>, side: Side) -> Result<Vec<Arc<Self>>> {
        let dialect = &dialect.at(&dialect.protocol.endpoints()[0])?;
        match dialect.protocol.description().and_then(|file| Some((file, file.for_role("mock", side)?))) {
            None => Ok(Vec::new()),
            Some((file, rules)) if rules.text().is_ok() => {
                Self::compile_file(&file.read_beside(rules)?, dialect, side)
            }
            Some((file, rules)) => {
                let mut names = Names::new(dialect.settings.scope());
                file.root.get("vars").into_iter().try_for_each(|vars| names.scope.define(vars))?;
                Self::compile_all(rules.list()?, dialect, side, &names, RuleHost::Mock)
            }
        }
    }

    /// Compiles rules for the connections on which we play `side`.
    pub fn compile_all(
        rules: &[Node],
        dialect: &Arc<Dialect>,
        side: Side,
        names: &Names,
        host: RuleHost,
    ) -> Result<Vec<Arc<Self>>> {
        let compile = |rule| {
            let compiled = Self::compile(&names.scope.expand(rule)?, dialect, side, names.clone(), host)?;
            Ok(Arc::new(Self { source: Node::clone(rule), ..compiled }))
        };
        rules.iter().map(compile).collect()
    }

    fn compile(
        node: &Node,
        dialect: &Arc<Dialect>,
        side: Side,
        mut names: Names,
        host: RuleHost,
    ) -> Result<Self> {
        let fields = node.fields(&RULE_KEYS)?;
        let via =
            fields.optional("via", |via| dialect.at(via.text()?).map_err(|error| error.at(&via.span)))?;
        let dialect = via.as_ref().unwrap_or(dialect);
        let trigger = match fields.at_most_one(&["received", "sending", "event"])? {
            Some(("received", pattern)) => Trigger::Received(dialect.pattern(pattern, &mut names)?),
            Some(("sending", pattern)) => Trigger::Sending(dialect.pattern(pattern, &mut names)?),
            Some((_, event)) => Trigger::Event(event.choice("event", &HAPPENINGS)?),
            None if fields.get("every").is_some() => Trigger::Event(Happening::Open),
            None => return Err(node.error("a rule needs `received`, `sending`, `event` or `every`")),
        };
        refuse_idle_keys(node, fields, &trigger, dialect.is_udp(), host)?;
        let finishes = if host == RuleHost::Mock { &FINISHES[..] } else { &FINISHES[..4] };
        let invalid = fields.flag("invalid")?;
        let reply = fields
            .optional("reply", |reply| dialect.outgoing(reply, &names, side, invalid))?
            .unwrap_or_default();
        let every = fields.optional("every", |every| {
            Some(every.duration()?)
                .filter(|period| *period >= MIN_PERIOD)
                .ok_or_else(|| every.error("the shortest period is 1ms"))
        })?;
        let then = fields.optional("then", |then| then.choice("ending", finishes))?;
        let replaces = match trigger {
            Trigger::Received(_) => every.is_none() && (!reply.is_empty() || then.is_some()),
            Trigger::Sending(_) => every.is_none() && !reply.is_empty(),
            Trigger::Event(_) => false,
        };
        Ok(Self {
            source: node.clone(),
            written: node.clone(),
            connection: fields.optional("connection", |ordinal| connections(ordinal, &names))?,
            skip: fields.optional("skip", Node::count)?.unwrap_or(0),
            times: fields.optional("times", Node::positive_count)?.unwrap_or(usize::MAX),
            consumes: fields.flag("drop")? || (replaces && !fields.flag("keep")?),
            patch: fields.optional("patch", |patch| dialect.fields(patch, &names))?,
            counts_overall: fields.flag("overall")?,
            chance: fields.optional("chance", faults::chance)?,
            seed: fields.optional("seed", Node::count)?.map(|seed| seed as u64),
            faults: Faults::read(fields)?,
            delay: fields.duration("delay")?,
            endpoint: dialect.endpoint.clone(),
            trigger,
            reply,
            every,
            then,
        })
    }
}

/// A key that would do nothing is a mistake in the file.
fn refuse_idle_keys(
    node: &Node,
    fields: Fields<'_>,
    trigger: &Trigger,
    is_udp: bool,
    host: RuleHost,
) -> Result<()> {
    let has = |key| fields.get(key).is_some();
    let effects = [&EFFECT_KEYS[..], &FAULT_KEYS].concat();
    if !effects.iter().copied().any(has) {
        return Err(node.error("this rule does nothing").help(format!("add one of: {}", effects.join(", "))));
    }
    fields.at_most_one(&["split", "reorder"])?;
    for other in ["patch", "duplicate", "lose", "keep"] {
        fields.at_most_one(&["drop", other])?;
    }
    let on_message = !matches!(trigger, Trigger::Event(_));
    let passes_on = on_message && (!has("reply") || has("keep") || has("every"));
    let undroppable = matches!(trigger, Trigger::Event(Happening::Open | Happening::Fragment));
    let on_write = matches!(trigger, Trigger::Event(Happening::Write));
    let writes = has("reply") || on_write || matches!(trigger, Trigger::Sending(_));
    let on_stream = matches!(trigger, Trigger::Event(Happening::Fragment | Happening::Joined));
    let is = |key, word| fields.get(key).is_some_and(|node| node.text().is_ok_and(|text| text == word));
    let has_dice = ["chance", "lose", "duplicate", "reorder", "jitter", "corrupt"].into_iter().any(has);
    let (output, stream) = ("`reply`, `sending` or `event: write`", "a stream, and this is UDP");
    let needs = [
        ("every", has("reply"), "`reply`"),
        ("invalid", has("reply"), "`reply`"),
        ("reply", !on_write, "another trigger than `write`, which it would set off again"),
        ("split", writes, output),
        ("reorder", writes, output),
        ("latency", writes, output),
        ("jitter", writes, output),
        ("corrupt", writes, output),
        ("join", writes, output),
        ("split", !is_udp, stream),
        ("join", !is_udp, stream),
        ("then", !(is_udp && is("then", "fin")), "a stream for `fin`, and this is UDP"),
        ("event", !(is_udp && on_stream), "a stream for this, and this is UDP"),
        ("seed", has_dice || is("split", "random"), "something left to chance"),
        ("overall", has("skip") || has("times"), "`skip` or `times`"),
        ("overall", host == RuleHost::Mock, "a mock, whose connections share their rules"),
        ("patch", passes_on, "a message that is passed on"),
        ("duplicate", on_message || writes, "a message"),
        ("lose", on_message || writes, "a message"),
        ("drop", !undroppable, "something to drop"),
    ];
    match needs.into_iter().find(|(key, met, _)| has(key) && !met) {
        Some((key, _, need)) => Err(fields.required(key)?.error(format!("`{key}` needs {need}"))),
        None => Ok(()),
    }
}

fn connections(node: &Node, names: &Names) -> Result<Pattern> {
    let pattern = Pattern::compile(node, &mut names.clone())?;
    match node.text().is_ok() {
        true => node.positive_count().map(|_| pattern),
        false => Ok(pattern),
    }
}
