//! Shows and judges what taps decode.

use std::sync::Arc;
use std::time::Duration;

use netconform_harness::{Moment, Watch};
use netconform_protocols::{Dialect, Message, Side};
use netconform_reports::Scribe;

use crate::tap::Tap;

/// A side that had been silent inside a message for this long when its peer left was not about to finish it.
const STALL: Duration = Duration::from_secs(1);

pub struct Witness {
    pub watch: Watch,
    pub(crate) scribe: Scribe,
    /// Not yet printed.
    pub(crate) lines: String,
    pub messages: usize,
    pub connections: u64,
    /// Of streams: what came before the first whole message or after a gap, and what was cut short.
    pub unjudged_bytes: usize,
    /// How many connections ended inside a message, with no telling whose fault that was.
    pub broken_off: usize,
}

impl Witness {
    pub fn new(dialect: &Arc<Dialect>, quiet: bool) -> Self {
        Self {
            watch: Watch::of_both(dialect),
            scribe: Scribe::new(dialect, None, quiet),
            lines: String::new(),
            messages: 0,
            connections: 0,
            unjudged_bytes: 0,
            broken_off: 0,
        }
    }

    pub(crate) fn note(&mut self, moment: Moment<'_>, text: &str) {
        self.lines += &self.scribe.note(moment.at, moment.connection, text);
    }

    pub(crate) fn problem(&mut self, moment: Moment<'_>, text: &str) {
        self.lines += &self.scribe.problem(moment.at, moment.connection, text);
    }

    pub(crate) fn opened(&mut self, moment: Moment<'_>, text: &str) {
        self.watch.opened(moment);
        self.note(moment, text);
    }

    /// Returns the messages that these bytes complete.
    pub(crate) fn read(
        &mut self,
        moment: Moment<'_>,
        from: Side,
        tap: &mut Tap,
        bytes: &[u8],
    ) -> Vec<Arc<Message>> {
        tap.heard[from as usize] = moment.at;
        let messages = tap.feed(from, bytes);
        messages.iter().for_each(|message| self.message(moment, from, tap, message));
        messages
    }

    fn message(&mut self, moment: Moment<'_>, from: Side, tap: &mut Tap, message: &Arc<Message>) {
        if message.value.is_null() && message.findings.is_empty() {
            return self.note(
                moment,
                &format!(
                    "what follows from the {from} is another protocol's, or over the setting `max_body`"
                ),
            );
        }
        self.messages += 1;
        let is_opening = from == Side::Client && std::mem::take(&mut tap.is_opening);
        if let Some(secrets) = self.scribe.screen.redactor().secrets_in(moment.dialect, message, is_opening) {
            self.scribe.screen.learn_passing(&secrets);
            self.watch.learn_passing(&secrets);
        }
        self.watch.message(moment, from, message);
        let (mark, blame) = [('<', "server: "), ('>', "client: ")][from as usize];
        self.lines += &self.scribe.message(moment.at, moment.connection, mark, message, blame);
    }

    /// `from` has sent its FIN. Half a message is its fault, unless its peer left it no time to finish.
    pub(crate) fn ended(&mut self, moment: Moment<'_>, from: Side, tap: &mut Tap) -> Option<Arc<Message>> {
        // A response may rightly take its time.
        let had_time = |left: Duration| left >= tap.heard[from as usize] + STALL && !tap.dialect.is_http();
        let is_to_blame = tap.left.is_none_or(had_time);
        tap.left.get_or_insert(moment.at);
        let last = tap.end(from);
        match &last {
            Some(last) if is_to_blame || !last.value.is_null() => self.message(moment, from, tap, last),
            Some(rest) => {
                tap.skipped[from as usize] += rest.bytes.len();
                self.broken_off += 1;
            }
            None => {}
        }
        self.note(moment, &format!("closed by the {from}"));
        last
    }

    pub(crate) fn reset(&mut self, moment: Moment<'_>, from: Side, tap: &Tap) {
        self.broken_off += usize::from([from, from.peer()].iter().any(|side| !tap.unread(*side).is_empty()));
        self.note(moment, &format!("reset by the {from}"));
    }

    /// The connection is over, or no longer followed.
    pub(crate) fn closed(&mut self, moment: Moment<'_>, tap: &mut Tap) {
        for side in [Side::Server, Side::Client] {
            tap.lose_place(side);
            self.unjudged_bytes += tap.skipped[side as usize];
            (tap.skipped[side as usize] > 0).then(|| self.watch.doubt_all(side));
        }
        self.watch.closed(moment, "closed".to_owned());
    }
}
