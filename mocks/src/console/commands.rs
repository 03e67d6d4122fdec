//! The commands of a mock server.

use netconform_protocols::Settings;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Command {
    name: String,
    output: String,
    message: String,
}

/// What a command printed, and what it told every client.
#[derive(Default)]
pub struct Ran {
    pub output: String,
    pub message: String,
}

pub struct Commands {
    /// Whole lines that the settings tell the suite about, which the mock therefore has.
    promised: Vec<Command>,
    /// By the words that they start with. `{arguments}` stands for the rest.
    table: Vec<Command>,
}

impl Commands {
    pub fn new(settings: &Settings) -> Self {
        let text = |name| settings.get(name).and_then(|text| text.as_str()).unwrap_or_default().to_owned();
        let prints = |name, output| Command { name: text(name), output, ..Command::default() };
        let mut table: Vec<Command> = settings.data("commands");
        table.push(prints("echo_command", "{arguments}".into()));
        let mut commands = Self { promised: Vec::new(), table };
        for promise in [
            prints("command", text("output")),
            prints("long_command", text("long_output")),
            prints("quiet_command", String::new()),
            Command { name: text("message_command"), message: text("message_output"), ..Command::default() },
        ] {
            let keeps =
                |ran: Ran| ran.output.contains(&promise.output) && ran.message.contains(&promise.message);
            // Reforger's `output` is in its announcement of the command.
            let is_announced = promise.output.strip_prefix(Self::ANNOUNCEMENT) == Some(&promise.name);
            if !is_announced && !commands.find(&promise.name).is_some_and(keeps) {
                commands.promised.push(promise);
            }
        }
        commands
    }

    pub const ANNOUNCEMENT: &str = "Processing Command: ";

    pub fn run(&self, line: &str) -> Ran {
        let name = line.split(' ').next().unwrap_or_default();
        let unknown = || Ran { output: format!("Unknown command \"{name}\""), ..Ran::default() };
        if line.is_empty() { Ran::default() } else { self.find(line).unwrap_or_else(unknown) }
    }

    fn find(&self, line: &str) -> Option<Ran> {
        if let Some(command) = self.promised.iter().find(|command| command.name == line) {
            return Some(Ran { output: command.output.clone(), message: command.message.clone() });
        }
        let (command, arguments) = self.table.iter().find_map(|command| {
            let (name, rest) =
                line.split_at_checked(command.name.len()).filter(|(name, _)| !name.is_empty())?;
            let arguments = if rest.is_empty() { rest } else { rest.strip_prefix(' ')? };
            name.eq_ignore_ascii_case(&command.name).then_some((command, arguments))
        })?;
        let [output, message] = [&command.output, &command.message].map(|text| {
            if text.contains('{') { text.replace("{arguments}", arguments) } else { text.clone() }
        });
        Some(Ran { output, message })
    }
}
