//! Shows and judges what taps decode.

use std::sync::Arc;

use netconform_harness::{Moment, Watch};
use netconform_protocols::{Dialect, Message, Side};
use netconform_reports::Scribe;

use crate::tap::Tap;

pub struct Witness {
    pub watch: Watch,
    pub(crate) scribe: Scribe,
    /// Not yet printed.
    pub(crate) lines: String,
    pub messages: usize,
    pub connections: u64,
    /// Of streams: what came before the first whole message or after a gap, and what was cut short.
    pub unjudged_bytes: usize,
}

fn blame(side: Side) -> &'static str {
    ["server: ", "client: "][side as usize]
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

    pub(crate) fn message(&mut self, moment: Moment<'_>, from: Side, message: &Arc<Message>) {
        self.messages += 1;
        self.watch.message(moment, from, message);
        self.lines += &self.scribe.message(
            moment.at,
            moment.connection,
            ['<', '>'][from as usize],
            message,
            blame(from),
        );
    }

    /// `from` has sent its FIN. Half a message is its fault only if it `is_first` to leave.
    pub(crate) fn ended(
        &mut self,
        moment: Moment<'_>,
        from: Side,
        tap: &mut Tap,
        is_first: bool,
    ) -> Option<Arc<Message>> {
        let last = tap.end(from).filter(|last| {
            let is_judged = is_first || !last.value.is_null();
            self.unjudged_bytes += if is_judged { 0 } else { last.bytes.len() };
            is_judged
        });
        last.iter().for_each(|last| self.message(moment, from, last));
        self.note(moment, &format!("closed by the {from}"));
        last
    }

    /// The connection is over, or no longer followed.
    pub(crate) fn closed(&mut self, moment: Moment<'_>, tap: &mut Tap) {
        [Side::Server, Side::Client].into_iter().for_each(|side| tap.lose_place(side));
        self.unjudged_bytes += std::mem::take(&mut tap.skipped);
        self.watch.closed(moment, "closed".to_owned());
    }
}
