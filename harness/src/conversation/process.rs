//! Expectations of the subject as a program, not of what it says.

use std::time::Duration;

use netconform_protocols::Side;
use tokio::time::{Instant, sleep};

use super::{Conversation, Problem, Progress, spoken};
use crate::evidence::Breach;

const EXIT_POLL: Duration = Duration::from_millis(20);

impl Conversation<'_> {
    pub(super) async fn expect_exit(&mut self, actor: usize, patience: Duration) -> Progress {
        let (instance, deadline) = (self.instance, Instant::now() + patience);
        let exited = if instance.is_watched() {
            self.beside_actors(instance.exit_by(deadline)).await?.is_some()
        } else if self.stage.role == Side::Client {
            return Err(Problem::Skip("only --spawn can tell whether a client has exited".into()));
        } else {
            // All that shows from outside is a close, and then a port that refuses.
            let refuses = async {
                while instance.open(instance.first_endpoint(), Instant::now()).await.is_ok() {
                    sleep(EXIT_POLL).await;
                }
            };
            self.pump(deadline, Some(actor), |actors| actors[actor].ending.is_some()).await?
                && tokio::time::timeout_at(deadline, refuses).await.is_ok()
        };
        match exited {
            true => Ok(()),
            false => Err(Breach::step(
                format!(
                    "the subject {}did not exit within {}",
                    if self.actors[actor].ending.is_some() { "dropped the connection, and " } else { "" },
                    spoken(patience)
                ),
                "an exit",
                "still running",
            )
            .into()),
        }
    }

    pub(super) async fn expect_loopback_only(&mut self, actor: usize) -> Progress {
        match self.instance.address(self.endpoint(actor)).is_loopback_only(self.timeout()).await {
            Ok(true) => Ok(()),
            Ok(false) => Err(Breach::step(
                "the subject can be reached from other machines",
                "a listener on loopback only",
                "one that answers on other addresses",
            )
            .into()),
            Err(error) => Err(Problem::Skip(format!("cannot tell where the subject listens: {error}"))),
        }
    }
}
