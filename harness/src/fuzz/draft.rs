//! An input as a case of a scenario file, and that file loaded.

use std::ops::Range;
use std::path::Path;

use netconform_protocols::{Message, Side};
use netconform_syntax::Span;
use serde_json::{Value, json};

use super::corpus::Corpus;
use super::guard::Risks;
use super::input::{Input, Writes};
use super::rehearsal::{Reading, rehearse};
use crate::Suite;
use crate::scenario::{BuiltInLibrary, Case, Origin, ScenarioFile, written, yaml};

/// How long a subject gets to react before the connection is closed and it is probed.
const QUIET: &str = "30ms";
const SPLIT_GAP: &str = "15ms";

#[derive(Clone)]
pub struct Draft {
    /// Without its id and title.
    pub case: Value,
    pub risks: Risks,
    /// It sends bytes that are no HTTP request, whose answer need be no HTTP/1 response.
    pub is_no_request: bool,
    /// Which of its steps send the generated messages and take the replies. Any after them are the witness.
    generated: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Part {
    Approach,
    Generated,
    Witness,
}

impl Draft {
    /// `None` if a message cannot, or may not, be sent.
    pub fn new(corpus: &Corpus, input: &Input) -> Option<Self> {
        let state = &corpus.states[input.state];
        let sent = input.shots.iter().map(|shot| rehearse(&state.dialect, corpus.side, &shot.message));
        let sent = sent.collect::<Option<Vec<_>>>()?;
        let reading = Reading::of(&state.dialect, corpus.side, &sent);
        // After junk, there is no telling where a console would take the next message to start.
        let is_unsure = corpus.guard.command.is_some() && reading.has_junk && sent.len() > 1;
        if is_unsure || !corpus.guard.allows(&state.dialect, &reading) {
            return None;
        }
        let mut steps = state.steps.clone();
        steps.retain(|step| input.cleans_up || step.get("defer").is_none());
        if !state.dialect.is_http() {
            steps = steps.into_iter().filter_map(deferring_only_sends).collect();
        }
        let start = steps.len();
        for mut step in state.bystanders.iter().cloned() {
            step["rules"] = ignore(json!({}));
            steps.push(step);
        }
        let own = match (state.dialect.is_http(), corpus.side) {
            (true, Side::Client) => requests(input, &sent),
            _ => messages(input),
        };
        let seated = |step: Value| if step == pause() { step } else { written::seated(step, &state.seat()) };
        steps.extend(own.into_iter().map(seated));
        let generated = start..steps.len();
        steps.extend(corpus.witness.iter().cloned());

        let risks = corpus.guard.risks(&reading, state.is_logged_in());
        // A client that no adapter drives may give up on nonsense, with any exit status.
        let may_exit =
            corpus.side == Side::Server && state.steps.iter().all(|step| step.get("call").is_none());
        // What a server counts is known only roughly, and a ban must not be taken for a hang.
        let may_ban = corpus.guard.has_bans && corpus.side == Side::Client;
        let keys = [
            ("fresh", state.is_fresh.then_some(json!(true))),
            ("stops", (risks.stops || may_exit).then_some(json!(true))),
            ("strikes", may_ban.then_some(json!(risks.strikes.max(1)))),
            ("rules", (!state.rules.is_empty()).then(|| json!(state.rules))),
            ("steps", Some(steps.into())),
        ];
        let case = keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        let is_no_request = state.dialect.is_http() && corpus.side == Side::Client && reading.has_junk;
        Some(Self { case, risks, is_no_request, generated })
    }

    /// The part of the loaded `case` that `span` is in.
    pub fn part(&self, case: &Case, span: &Span) -> Part {
        let begun = case.steps.partition_point(|step| step.written.span.start() <= span.start());
        match begun.saturating_sub(1) {
            step if step < self.generated.start => Part::Approach,
            step if step < self.generated.end => Part::Generated,
            _ => Part::Witness,
        }
    }
}

/// Deferred steps get no replies, since the generated part drops every message.
fn deferring_only_sends(mut step: Value) -> Option<Value> {
    let Some(deferred) = step.get("defer").and_then(Value::as_array) else { return Some(step) };
    let sends = deferred
        .iter()
        .take_while(|step| !step.to_string().contains("$capture"))
        .filter(|step| step.get("send").is_some());
    let mut sends: Vec<_> = sends.cloned().collect();
    sends.iter_mut().for_each(|send| send["invalid"] = true.into());
    step["defer"] = Some(sends).filter(|sends| !sends.is_empty())?.into();
    Some(step)
}

/// What is dropped is validated all the same.
fn ignore(pattern: Value) -> Value {
    json!([{"received": pattern, "drop": true}])
}

fn send(messages: Value, writes: &Writes) -> Value {
    match writes {
        Writes::Split(cuts) => json!({"send": messages, "invalid": true, "split": cuts, "gap": SPLIT_GAP}),
        _ => json!({"send": messages, "invalid": true}),
    }
}

/// Unlike a silence, it may end inside a reply, whose rest is then waited for.
fn pause() -> Value {
    json!({"wait": QUIET})
}

/// The subject may answer in any valid way, close, or do neither.
fn messages(input: &Input) -> Vec<Value> {
    let (mut steps, messages) =
        (vec![json!({"rules": ignore(json!({}))})], input.shots.iter().map(|shot| shot.message.clone()));
    match (&input.writes, input.shots.len()) {
        (Writes::OneEach, _) | (_, 0 | 1) => {
            steps.extend(messages.map(|message| send(message, &input.writes)))
        }
        (writes, _) => steps.push(send(messages.collect(), writes)),
    }
    steps.push(if input.resets { json!({"close": "reset"}) } else { pause() });
    steps
}

/// A whole request must be answered or turned away. 501 and 505 are the proper answers to some.
fn requests(input: &Input, sent: &[Message]) -> Vec<Value> {
    let fine = json!({"status": {"$one_of": [{"$lt": 500}, 501, 505]}});
    let mut steps = Vec::new();
    for (shot, sent) in input.shots.iter().zip(sent) {
        let request = send(shot.message.clone(), &input.writes);
        if !sent.value.is_null() && !input.resets {
            steps.extend([request, json!({"one_of": [{"expect": fine}, {"expect": "close"}]})]);
            continue;
        }
        steps.extend([json!({"connect": "new"}), json!({"rules": ignore(fine.clone())}), request]);
        steps.extend((!input.resets).then(pause));
        steps.push(json!({"close": "reset"}));
    }
    if steps.is_empty() {
        steps.push(json!({"connect": "new"}));
    }
    steps
}

/// A file of `cases`, each with its id and title.
pub fn file_text(suite: &Suite, path: &Path, comment: &str, cases: &[Value]) -> String {
    let dialect = &suite.dialect;
    let mut text = format!("# {comment}\n");
    for (key, value) in [
        ("protocol", &*dialect.protocol.name_in(path)),
        ("profile", &dialect.profile),
        ("tests", dialect.role(suite.role)),
    ] {
        text += &format!("{key}: {}\n", yaml::flow(&value.into()));
    }
    text += "disruptive: true\nexclusive: true\ncases:\n";
    for (at, (key, value)) in
        cases.iter().filter_map(Value::as_object).flat_map(|case| case.iter().enumerate())
    {
        text += &format!("  {} {key}:", if at == 0 { '-' } else { ' ' });
        match value.as_array() {
            Some(items) => items.iter().for_each(|item| text += &format!("\n      - {}", yaml::flow(item))),
            None => text += &format!(" {}", yaml::flow(value)),
        }
        text.push('\n');
    }
    text
}

/// The cases of `drafts`, as a file has them.
pub fn named(drafts: &[Draft], id: &str, title: &str) -> Vec<Value> {
    let name = |(at, draft): (usize, &Draft)| {
        let id = if drafts.len() == 1 { id.to_owned() } else { format!("{id}/{}", at + 1) };
        let mut case = json!({"id": id, "title": yaml::literal(title)});
        draft.case.as_object().into_iter().flatten().for_each(|(key, value)| case[key] = value.clone());
        case
    };
    drafts.iter().enumerate().map(name).collect()
}

/// `None` if a message uses a capture that its state does not have.
pub fn load(suite: &Suite, path: &Path, cases: &[Value]) -> Option<Vec<Case>> {
    let root =
        netconform_syntax::parse(&path.display().to_string(), &file_text(suite, path, "", cases)).ok()?;
    let file = ScenarioFile::of(suite.dialect.protocol.clone(), root, Origin::File(path.to_owned())).ok()?;
    file.cases(&suite.dialect, suite.role, &BuiltInLibrary::new(&suite.dialect, suite.role)).ok()
}
