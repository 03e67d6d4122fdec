//! A local peer often answers sooner than a sleeping thread can be woken.

use std::pin::pin;
use std::task::Context;
use std::time::Duration;

use tokio::time::Instant;

const SPIN: Duration = Duration::from_micros(100);

/// Has the task polled again without a sleep, if it has only just begun to wait, and says whether so.
/// No time passes on the simulated clock, so there it never does.
pub fn spin(waiting_since: Instant, cx: &mut Context<'_>) -> bool {
    (Duration::from_nanos(1)..SPIN).contains(&waiting_since.elapsed())
        && pin!(tokio::task::yield_now()).poll(cx).is_pending()
}
