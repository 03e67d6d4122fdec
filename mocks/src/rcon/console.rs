//! Keys, their permissions, and the commands that they run.

use netconform_protocols::Settings;
use serde::Deserialize;

#[derive(Deserialize)]
struct Key {
    key: String,
    /// Names of commands, or `*`.
    commands: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Command {
    name: String,
    aliases: Vec<String>,
    arguments: Vec<String>,
    /// `{argument}` stands for its value.
    output: String,
}

/// Which of the console's keys a client has shown.
#[derive(Clone, Copy)]
pub struct Access(usize);

pub struct Console {
    keys: Vec<Key>,
    commands: Vec<Command>,
}

impl Console {
    /// The mock also has whatever key and commands the settings tell the suite about.
    pub fn new(settings: &Settings) -> Self {
        let text = |name| settings.text(name).to_owned();
        let mut keys: Vec<Key> = settings.data("keys");
        keys.extend([
            Key { key: text("password"), commands: vec!["*".into()] },
            Key { key: text("limited_key"), commands: Vec::new() },
        ]);
        let mut commands: Vec<Command> = settings.data("commands");
        let echoed = format!("{{{}}}", text("echo_argument"));
        commands.extend([
            Command {
                name: text("command"),
                aliases: vec![text("alias")],
                output: text("output"),
                ..Command::default()
            },
            Command {
                name: text("echo_command"),
                arguments: vec![text("echo_argument")],
                output: echoed,
                ..Command::default()
            },
        ]);
        Self { keys, commands }
    }

    pub fn admit(&self, key: &str) -> Option<Access> {
        self.keys.iter().position(|known| !key.is_empty() && known.key == key).map(Access)
    }

    pub fn key(&self, access: Access) -> &str {
        &self.keys[access.0].key
    }

    /// The command's output, or why it did not run.
    pub fn run(&self, access: Access, name: &str, arguments: &[(&str, &str)]) -> Result<String, String> {
        let is_named = |command: &&Command| {
            !name.is_empty()
                && command.aliases.iter().chain([&command.name]).any(|own| own.eq_ignore_ascii_case(name))
        };
        let command =
            self.commands.iter().find(is_named).ok_or_else(|| format!("Unknown command: {name}"))?;
        if !self.keys[access.0]
            .commands
            .iter()
            .any(|allowed| allowed == "*" || allowed.eq_ignore_ascii_case(&command.name))
        {
            return Err(format!("This key may not run {}", command.name));
        }
        let value =
            |wanted: &str| arguments.iter().rfind(|(name, _)| *name == wanted).map(|(_, value)| *value);
        if let Some(missing) = command.arguments.iter().find(|argument| value(argument).is_none()) {
            return Ok(format!("{} needs -{missing}", command.name));
        }
        // In one pass, so that a value is never taken for a placeholder.
        let mut pieces = command.output.split('{');
        let mut output = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').and_then(|(name, rest)| Some([value(name)?, rest])) {
                Some(filled) => output.extend(filled),
                None => output.extend(["{", piece]),
            }
        }
        Ok(output)
    }
}

/// `teleport -from=a b -to=c` as its name and arguments. A value runs up to the next ` -`.
pub fn parse(line: &str) -> (&str, Vec<(&str, &str)>) {
    let line = line.trim().trim_start_matches('/');
    let name = line.split(' ').next().unwrap_or_default();
    (name, line.split(" -").skip(1).filter_map(|argument| argument.split_once('=')).collect())
}
