//! What the test binaries share.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::io::{BufRead, BufReader};
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use netconform::BuiltInMocks;
use netconform::harness::{self, CaseResult, Mocks, Options, Outcome, Plan, Selection, Subject};
use netconform::protocols::{Dialect, Names, Side};
use netconform::syntax::Node;
use netconform::transport::{Mock, Rule, RuleHost};
use serde_json::Value;

/// The mock with a mapping's `rules`, `listen` and `mock` settings laid over it.
#[derive(Clone)]
pub struct Variant(pub Node);

impl Variant {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|node| node.text().unwrap())
    }
}

impl Mocks for Variant {
    fn mock(&self, dialect: &Arc<Dialect>, side: Side) -> netconform::syntax::Result<Mock> {
        let rules = self.0.get("rules").map(|rules| rules.list().unwrap()).unwrap_or_default();
        let rules = Rule::compile_all(
            rules,
            &dialect.at(&dialect.protocol.endpoints()[0]).unwrap(),
            side,
            &Names::new(dialect.settings.scope()),
            RuleHost::Mock,
        );
        let own = self.0.get("mock").map(|settings| dialect.with(settings)).transpose()?;
        let mock = BuiltInMocks.mock(own.as_ref().unwrap_or(dialect), side)?;
        Ok(Mock { rules: [rules?, mock.rules].concat(), ..mock })
    }

    fn host(&self) -> IpAddr {
        self.text("listen").map_or(BuiltInMocks.host(), |host| host.parse().unwrap())
    }
}

pub fn simulate(plan: &Plan, mocks: Arc<dyn Mocks>) -> Vec<CaseResult> {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let options = Options::new(Subject::Mock(mocks), Arc::new(BuiltInMocks));
    runtime.block_on(harness::run(plan, &options, &mut |_| {}, std::future::pending())).unwrap().cases
}

/// Runs the first case of a scenario against the mock with these rules.
pub fn judge(scenario: &str, rules: &str) -> CaseResult {
    let sandbox = Sandbox::new();
    let sources = vec![sandbox.write("s.yaml", scenario).path("s.yaml").display().to_string()];
    let plan =
        Plan::load(&Selection { sources, ..Selection::default() }).unwrap_or_else(|error| panic!("{error}"));
    simulate(
        &plan,
        Arc::new(Variant(netconform::syntax::parse("rules", &format!("rules: {rules}")).unwrap())),
    )
    .remove(0)
}

#[track_caller]
pub fn passes(protocol: &str, rules: &str, steps: &str) {
    let result = judge(&one_case(protocol, steps), rules);
    assert_eq!(result.outcome, Outcome::Passed, "{:#?}", result.violations);
}

#[track_caller]
pub fn fails(protocol: &str, rules: &str, steps: &str, summary: &str) {
    let result = judge(&one_case(protocol, steps), rules);
    assert_eq!(result.outcome, Outcome::Failed);
    assert!(result.violations.last().unwrap().summary.contains(summary), "{:#?}", result.violations);
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The first block of code in `language` on a page of the manual.
pub fn example(page: &str, language: &str) -> String {
    let page = std::fs::read_to_string(repository().join("docs").join(page)).unwrap();
    page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap().to_owned()
}

/// An empty folder in which `netconform` is on the PATH.
pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    /// Both streams, in the order written.
    pub output: String,
}

impl Ran {
    #[track_caller]
    pub fn shows(&self, status: i32, texts: &[&str]) -> &Self {
        assert_eq!(self.status, status, "{}", self.output);
        texts.iter().for_each(|text| assert!(self.output.contains(text), "no `{text}` in:\n{}", self.output));
        self
    }
}

/// A process that ends with the test.
pub struct Running(pub Child);

impl Running {
    pub fn first_line(&mut self) -> String {
        BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_netconform"));
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(
            [binary.parent().unwrap().into()].into_iter().chain(std::env::split_paths(&inherited)),
        );
        let mut command = Command::new(binary);
        command
            .args(shell_words::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env("PATH", path.unwrap());
        command.env_remove("CLICOLOR_FORCE").env_remove("NETCONFORM_PASSWORD").stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.finish(self.command(arguments))
    }

    pub fn finish(&self, mut command: Command) -> Ran {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        drop(command);
        let output = std::io::read_to_string(reader).unwrap();
        Ran { status: child.wait().unwrap().code().unwrap(), output }
    }

    /// Starts a command with its stdin and stdout piped, and its stderr in the file `log`.
    pub fn start(&self, arguments: &str, log: &str) -> Running {
        let log = std::fs::File::create(self.path(log)).unwrap();
        Running(
            self.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn().unwrap(),
        )
    }

    /// Starts a mock server that logs to `mock.log`, and returns the address of its first endpoint.
    pub fn mock(&self, arguments: &str) -> (Running, String) {
        let mut mock = self.start(&format!("mock {arguments}"), "mock.log");
        let ready: Value = serde_json::from_str(&mock.first_line()).unwrap();
        (mock, ready["listening"].as_object().unwrap().values().next().unwrap().as_str().unwrap().to_owned())
    }

    /// Waits until the file holds `text`, and returns all of it.
    pub fn await_text(&self, name: &str, text: &str) -> String {
        for _ in 0..6000 {
            match std::fs::read_to_string(self.path(name)) {
                Ok(contents) if contents.contains(text) => return contents,
                _ => std::thread::sleep(std::time::Duration::from_millis(10)),
            }
        }
        panic!("no `{text}` in {name}:\n{}", self.read(name));
    }
}

/// A scenario file of one case, `only`, that tests a server.
pub fn one_case(protocol: &str, steps: &str) -> String {
    format!("protocol: {protocol}\ntests: server\ncases:\n  - id: only\n    steps: {steps}\n")
}
