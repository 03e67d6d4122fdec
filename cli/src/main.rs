//! The `netconform` command.

mod arguments;
mod commands;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Messages are trees of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A conformance harness and reference mocks for game-server protocols
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  netconform run --mock
  netconform init source-rcon --spawn './server {port}' && netconform run
  netconform run arcus/server --profile v2 --spawn './game {port}'
  netconform mock arcus --profile v2 --listen 127.0.0.1:19001
  netconform decode arcus --profile v2 --from server 617263000100";

#[derive(Subcommand)]
enum Command {
    /// Run suites or scenario files against a server or client
    Run(Box<commands::run::Run>),
    /// Send generated messages, and write each fault that they find as a scenario
    Fuzz(Box<commands::fuzz::Fuzz>),
    /// Run scenarios as many users at once, and measure the replies
    Load(Box<commands::load::Load>),
    /// Write a project file and an example scenario
    Init(commands::init::Init),
    /// Render, merge or compare saved JSON reports
    Report(commands::report::Report),
    /// Stand in for a server or a client
    Mock(Box<commands::mock::Mock>),
    /// Sit between a real client and a real server, and judge both
    Proxy(Box<commands::proxy::Proxy>),
    /// Judge the conversations in a pcap or pcapng file
    Inspect(commands::inspect::Inspect),
    /// Print the messages in some bytes, one JSON line each
    Decode(commands::convert::Decode),
    /// Print the bytes of a message as hex
    Encode(commands::convert::Encode),
    /// List the cases that `run` would select
    List(commands::list::List),
    /// Load scenario, rules, project and baseline files without running them
    Check(commands::check::Check),
    /// Print a protocol's golden packets as JSON, for your own unit tests
    Vectors(commands::vectors::Vectors),
    /// Print the JSON Schema of scenario and rules files, or of the JSON report
    #[command(after_help = "Example:\n  netconform schema report > report.schema.json")]
    Schema {
        #[arg(default_value = "scenario", value_parser = ["scenario", "report"])]
        of: String,
    },
    /// Print the completions for a shell
    #[command(after_help = "Example:\n  source <(netconform completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // clap quotes the argument at fault, which may be a password.
        Err(error) if error.use_stderr() && arguments::given_passwords().next().is_some() => {
            anstream::eprint!("{}", commands::redactor().text(&error.render().to_string()));
            return ExitCode::from(commands::USAGE);
        }
        Err(error) => error.exit(),
    };
    let finished = match cli.command {
        Command::Run(run) => run.execute(),
        Command::Fuzz(fuzz) => fuzz.execute(),
        Command::Load(load) => load.execute(),
        Command::Mock(mock) => mock.execute(),
        Command::Proxy(proxy) => proxy.execute(),
        Command::Inspect(inspect) => inspect.execute(),
        Command::Decode(decode) => decode.execute(),
        Command::Encode(encode) => encode.execute(),
        Command::List(list) => list.execute(),
        Command::Check(check) => Ok(check.execute()),
        Command::Init(init) => init.execute(),
        Command::Report(report) => report.execute(),
        Command::Vectors(vectors) => vectors.execute(),
        Command::Schema { of } => {
            commands::print(netconform_schemas::file(&format!("{of}.schema.json")).unwrap_or_default())
                .map(|()| 0)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "netconform", &mut script);
            commands::print(&String::from_utf8_lossy(&script)).map(|()| 0)
        }
    };
    ExitCode::from(finished.unwrap_or_else(|error| commands::complain(&error)))
}
