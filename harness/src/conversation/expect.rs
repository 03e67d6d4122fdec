//! Waiting for a message, a close or silence.

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Message, Mismatch, Pattern};
use netconform_transport::Ending;
use tokio::time::Instant;

use super::actors::Actor;
use super::parts::Parts;
use super::peers::wrong_result;
use super::{Conversation, Progress, spoken};
use crate::Cause;
use crate::evidence::Breach;
use crate::scenario::{Awaited, Expectation, Place};

/// A message, and how it differs from a pattern.
type Miss = (Mismatch, Arc<Message>);

enum Heard {
    Message(Arc<Message>),
    Closed(Ending),
    Nothing,
}

impl Expectation {
    pub(super) fn pattern(&self) -> Option<&Pattern> {
        if let Awaited::Message(pattern) = &self.awaited { Some(pattern) } else { None }
    }
}

impl Conversation<'_> {
    /// Waits for the first of `options` to come true, and says which did.
    pub(super) async fn expect(&mut self, actor: usize, options: &[&Expectation]) -> Progress<usize> {
        let awaits_message = options.iter().any(|option| option.pattern().is_some());
        let in_vain = if awaits_message { self.await_start().await? } else { Duration::ZERO };
        let started = Instant::now();
        let ends: Vec<_> = options.iter().map(|option| started + self.real_time(option.window)).collect();
        let silence = options.iter().position(|option| matches!(option.awaited, Awaited::Silence { .. }));
        let end =
            silence.map_or_else(|| ends.iter().copied().max().unwrap_or(started), |silence| ends[silence]);
        let (max_gap, without) = match silence.map(|silence| &options[silence].awaited) {
            Some(Awaited::Silence { max_gap, without }) => {
                (max_gap.map(|gap| self.stage.scale.to_real(gap)), without.as_ref())
            }
            _ => (None, None),
        };
        // What is heard by the step's own deadline counts, however late we get round to it.
        let in_time = |index: usize| ends[index] >= end || Instant::now() <= ends[index];
        let is_lenient = matches!(self.case.actors[actor].place, Place::Mock)
            || self.case.actors[actor].is_udp()
            || self.stage.dialect.has_unsolicited(self.stage.role);
        let strict = options.iter().any(|option| option.strict) || !is_lenient;
        let join = options.iter().find_map(|option| option.join.as_ref());
        let (mut passed_over, mut parts) = (None, Parts::default());
        loop {
            let gap_end = max_gap
                .map(|gap| self.actors[actor].last_heard.unwrap_or(started) + gap)
                .filter(|gap_end| *gap_end < end);
            let mut heard = self.listen(actor, options, gap_end.unwrap_or(end)).await?;
            let mut is_part = false;
            if let (Some(join), Heard::Message(message)) = (join, &mut heard)
                && let Some(so_far) = parts.add(join, message, &self.captures)?
            {
                self.actors[actor].last = Some(so_far.clone());
                (*message, is_part) = (so_far, true);
            }
            let mut fits = |index: &usize| match (&options[*index].awaited, &heard) {
                _ if !in_time(*index) => false,
                (Awaited::Message(pattern), Heard::Message(message)) => {
                    pattern.matches(&message.value, &mut self.captures)
                }
                (Awaited::Close, Heard::Closed(ending)) => *ending != Ending::WeClosed,
                (Awaited::Silence { .. }, Heard::Nothing) => gap_end.is_none(),
                _ => false,
            };
            let chosen = (0..options.len()).find(&mut fits);
            // An unsolicited message may be under way as a silence ends.
            let unfinished =
                !self.actors[actor].unread().is_empty() && (strict || !matches!(heard, Heard::Nothing));
            match (chosen, heard) {
                (Some(index), Heard::Message(message)) => {
                    self.note_taken(actor, &message);
                    return self.check_schema(actor, options[index], &message).map(|()| index);
                }
                (Some(index), _) if !unfinished => return Ok(index),
                (None, Heard::Message(message))
                    if without.is_some_and(|unwanted| unwanted.accepts(&message.value, &self.captures)) =>
                {
                    let expected = without
                        .map(|unwanted| format!("no {}", unwanted.describe(&self.captures)))
                        .unwrap_or_default();
                    return Err(Breach::quoting("a message arrived that must not", expected, &message).into());
                }
                (None, Heard::Message(message)) if is_part || self.may_pass_over(actor, &message, strict) => {
                    passed_over = self.nearest_miss(options, &message).or(passed_over);
                }
                (_, Heard::Nothing) if gap_end.is_some() && self.actors[actor].unread().is_empty() => {
                    let gap = spoken(max_gap.unwrap_or_default());
                    return Err(Breach::step(
                        "the subject fell silent",
                        format!("some message at least every {gap}"),
                        format!("nothing for {gap}"),
                    )
                    .into());
                }
                (_, heard) => {
                    return Err(self
                        .disappointment(actor, options, heard, passed_over, end - started + in_vain)
                        .into());
                }
            }
        }
    }

    /// Waits for one message for each expectation. Where a message fits several, later ones decide.
    pub(super) async fn expect_in_any_order(
        &mut self,
        actor: usize,
        expectations: &[Expectation],
    ) -> Progress {
        let patience = self.real_time(expectations[0].window);
        let end = Instant::now() + patience;
        let mut seats = Seating {
            patterns: expectations.iter().filter_map(Expectation::pattern).collect(),
            seated: vec![None; expectations.len()],
        };
        let mut passed_over = None;
        loop {
            let open: Vec<_> = expectations
                .iter()
                .zip(&seats.seated)
                .filter(|(_, seat)| seat.is_none())
                .map(|(open, _)| open)
                .collect();
            if open.is_empty() {
                for (pattern, message) in seats.patterns.iter().zip(seats.seated.iter().flatten()) {
                    pattern.matches(&message.value, &mut self.captures);
                }
                return Ok(());
            }
            match self.listen(actor, &open, end).await? {
                Heard::Message(message)
                    if seats.seat(&message, &self.captures, &mut vec![false; expectations.len()]) =>
                {
                    self.note_taken(actor, &message)
                }
                Heard::Message(message) if self.may_pass_over(actor, &message, open[0].strict) => {
                    passed_over = self.nearest_miss(&open, &message).or(passed_over);
                }
                heard => return Err(self.disappointment(actor, &open, heard, passed_over, patience).into()),
            }
        }
    }

    async fn listen(&mut self, actor: usize, options: &[&Expectation], deadline: Instant) -> Progress<Heard> {
        let framed = self.actors[actor].link.as_ref().is_none_or(|link| link.is_framed());
        if !framed {
            let awaited = options
                .iter()
                .filter_map(|option| option.pattern())
                .flat_map(|pattern| pattern.alternatives(&self.captures));
            let awaited = awaited.collect();
            self.actors[actor].link().anticipate(awaited);
        }
        self.pump(deadline, Some(actor), |actors: &[Actor]| {
            !actors[actor].inbox.is_empty() || actors[actor].ending.is_some()
        })
        .await?;
        // With no framing, what has come by the deadline is the message.
        let message =
            self.actors[actor].take_message().or_else(|| (!framed).then(|| self.take_rest(actor)).flatten());
        self.actors[actor].last = message.clone().or(self.actors[actor].last.take());
        Ok(message
            .map(Heard::Message)
            .or(self.actors[actor].ending.map(Heard::Closed))
            .unwrap_or(Heard::Nothing))
    }

    fn note_taken(&mut self, actor: usize, message: &Message) {
        if self.case.actors[actor].is_udp() {
            self.actors[actor].datagrams.note_taken(message);
        }
    }

    /// The mock answers whatever a client sends, so a step waits only for what it is about.
    fn may_pass_over(&self, actor: usize, message: &Message, strict: bool) -> bool {
        !strict && (matches!(self.case.actors[actor].place, Place::Mock) || self.is_idle_talk(actor, message))
    }

    /// Waits for a client's first sign of life, and returns how long that was in vain.
    async fn await_start(&mut self) -> Progress<Duration> {
        let allowed = self.starting_time();
        let stirs = |actor: &Actor| actor.last_heard.is_some() || actor.ending.is_some();
        let has_started = allowed.is_zero()
            || self.pump(Instant::now() + allowed, None, |actors| actors.iter().any(stirs)).await?;
        Ok(if has_started { Duration::ZERO } else { allowed })
    }

    fn check_schema(&self, actor: usize, expectation: &Expectation, message: &Arc<Message>) -> Progress {
        let Some(schema) = &expectation.schema else { return Ok(()) };
        let (root, subject) = match self.case.actors[actor].is_http() {
            true => (
                "json.",
                message.value.get("json").ok_or_else(|| {
                    Breach::quoting("the body is not JSON", "JSON that fits the schema", message)
                })?,
            ),
            false => ("", &message.value),
        };
        schema.first_fault(subject, true).map_or(Ok(()), |fault| {
            let field = Some(format!("{root}{}", fault.path).trim_end_matches('.').to_owned())
                .filter(|field| !field.is_empty());
            Err(Breach {
                field,
                actual: Some(fault.detail),
                ..Breach::new(Cause::Step, "the message does not fit the step's schema").about(message)
            }
            .into())
        })
    }

    pub(super) async fn next_response(&mut self, actor: usize) -> Progress<Arc<Message>> {
        let patience = self.timeout();
        match self.listen(actor, &[], Instant::now() + patience).await? {
            Heard::Message(message) => Ok(message),
            _ if !self.actors[actor].unread().is_empty() => Err(self.unfinished(actor, "a response").into()),
            Heard::Closed(ending) => {
                Err(Breach::step("the connection ended", "a response", ending.to_string()).into())
            }
            Heard::Nothing => Err(Breach::step(
                format!("no response arrived within {}", spoken(patience)),
                "a response",
                "nothing",
            )
            .into()),
        }
    }

    /// A mismatch is recorded and the case goes on, since no later step depends on it.
    pub(super) fn check_last(&mut self, actor: usize, pattern: &Pattern) -> Progress {
        let last = self.actors[actor].last.clone().ok_or_else(|| {
            Breach::new(Cause::Scenario, "`check` needs a message that an earlier step took")
        })?;
        if let Some(mismatch) = pattern.mismatch(&last.value, &self.captures) {
            let field =
                if mismatch.path.is_empty() { String::new() } else { format!("`{}` of ", mismatch.path) };
            self.record(
                Breach::of_mismatch(&format!("{field}the {} is not as it should be", named(&last)), mismatch)
                    .about(&last),
            );
        }
        Ok(())
    }

    /// How `message` misses the first pattern that asks for its type.
    fn nearest_miss(&self, options: &[&Expectation], message: &Arc<Message>) -> Option<Miss> {
        let mut patterns = options.iter().filter_map(|option| option.pattern());
        let alike = patterns
            .find(|pattern| message.kind().is_some() && pattern.literal("type") == message.value.get("type"));
        Some((alike?.mismatch(&message.value, &self.captures)?, message.clone()))
    }

    fn disappointment(
        &mut self,
        actor: usize,
        options: &[&Expectation],
        heard: Heard,
        passed_over: Option<Miss>,
        waited: Duration,
    ) -> Breach {
        let describe = |option: &&Expectation| match &option.awaited {
            Awaited::Message(pattern) => Some(pattern.describe(&self.captures))
                .filter(|text| text != "{}")
                .unwrap_or("any message".into()),
            Awaited::Close => "a close".to_owned(),
            Awaited::Silence { .. } => {
                format!("an open, quiet connection for {}", spoken(self.real_time(option.window)))
            }
        };
        let expected = options.iter().map(describe).collect::<Vec<_>>().join(", or ");
        let (waited, timed_out) = (spoken(waited), matches!(heard, Heard::Nothing));
        let missing_parts = self.actors[actor]
            .link
            .as_ref()
            .and_then(|link| link.missing_parts())
            .filter(|_| passed_over.is_none());
        let is_adapter = matches!(self.case.actors[actor].place, Place::Adapter);
        let breach = match heard {
            Heard::Message(result) if is_adapter => {
                let mismatch =
                    options[0].pattern().and_then(|first| first.mismatch(&result.value, &self.captures));
                wrong_result(&result, expected, mismatch)
            }
            Heard::Nothing if is_adapter => {
                Breach::step(format!("the client gave no result within {waited}"), expected, "nothing")
            }
            Heard::Closed(_) if is_adapter => {
                Breach::step("the client ended without a result", expected, "nothing")
            }
            Heard::Nothing if let Some(finding) = &missing_parts => {
                self.breach_of(finding, "a split reply stayed incomplete")
            }
            Heard::Message(message) => {
                let only = if let [only] = options { only.pattern() } else { None };
                match self
                    .nearest_miss(options, &message)
                    .map(|(mismatch, _)| mismatch)
                    .or_else(|| only?.mismatch(&message.value, &self.captures))
                {
                    Some(mismatch) => Breach::of_mismatch(
                        &format!("the {} is not the one expected", named(&message)),
                        mismatch,
                    )
                    .about(&message),
                    None => Breach::quoting("an unexpected message arrived", expected, &message),
                }
            }
            _ if !self.actors[actor].unread().is_empty() => self.unfinished(actor, &expected),
            Heard::Closed(ending) => Breach::step("the connection ended", expected, ending.to_string()),
            Heard::Nothing => match passed_over {
                Some((mismatch, nearest)) => Breach::of_mismatch(
                    &format!("no matching message arrived within {waited}; the nearest differs"),
                    mismatch,
                )
                .about(&nearest),
                None if options.iter().all(|option| option.pattern().is_none()) => Breach::step(
                    format!("the connection was still open after {waited}"),
                    expected,
                    "still open",
                ),
                None => {
                    let kind = options[0]
                        .pattern()
                        .filter(|_| options.len() == 1)
                        .and_then(|only| only.literal("type")?.as_str());
                    let what = kind.map_or("the expected message".to_owned(), |kind| format!("`{kind}`"));
                    Breach::step(
                        format!("{what} did not arrive within {waited}"),
                        expected,
                        "nothing that matches",
                    )
                }
            },
        };
        Breach { timed_out, ..breach }
    }
}

/// An HTTP response's status says more than a missing field does.
fn named(message: &Message) -> String {
    message.value["status"].as_u64().map_or("message".to_owned(), |status| format!("{status} response"))
}

/// Messages matched to patterns, one to one.
struct Seating<'a> {
    patterns: Vec<&'a Pattern>,
    seated: Vec<Option<Arc<Message>>>,
}

impl Seating<'_> {
    /// Finds `message` a pattern, moving earlier messages to others that they fit if need be.
    fn seat(
        &mut self,
        message: &Arc<Message>,
        captures: &netconform_protocols::Captures,
        tried: &mut [bool],
    ) -> bool {
        let mut fitting: Vec<_> = (0..self.patterns.len())
            .filter(|index| self.patterns[*index].accepts(&message.value, captures))
            .collect();
        fitting.sort_by_key(|index| self.seated[*index].is_some());
        for index in fitting {
            if !std::mem::replace(&mut tried[index], true)
                && self.seated[index].clone().is_none_or(|sitter| self.seat(&sitter, captures, tried))
            {
                self.seated[index] = Some(message.clone());
                return true;
            }
        }
        false
    }
}
