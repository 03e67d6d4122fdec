//! One mock as a user asks for it, checked before anything listens.

use std::path::PathBuf;
use std::sync::Arc;

use netconform_harness::Places;
use netconform_protocols::{Dialect, Names, Overrides, Protocol, Side};
use netconform_syntax::{Error, Kind, Node, Result};
use netconform_transport::{Remote, Rule, RuleHost, TimeScale, local_places, places};

/// What the command line, a config file and the library have in common.
#[derive(Default)]
pub struct Request {
    pub profile: Option<String>,
    pub role: Option<String>,
    pub overrides: Overrides,
    pub listen: Vec<String>,
    pub target: Vec<String>,
    pub ca_cert: Option<PathBuf>,
    /// Each is a rules file, a list of rules or one rule.
    pub rules: Vec<Node>,
    pub presets: Vec<String>,
    pub seed: Option<u64>,
    pub scale: Option<TimeScale>,
}

pub struct Spec {
    /// Only the mocks of a config file have one.
    pub(crate) name: Option<String>,
    /// A client's names the endpoint of its target.
    pub dialect: Arc<Dialect>,
    pub side: Side,
    pub(crate) listen: Places,
    pub(crate) target: Option<Remote>,
    pub(crate) rules: Vec<Arc<Rule>>,
    /// Those of a protocol's description, which come last.
    pub(crate) own_rules: Vec<Arc<Rule>>,
    pub(crate) seed: u64,
    pub(crate) scale: TimeScale,
}

/// `written` is a rules file, a list of rules or one rule.
pub(crate) fn compile_rules(written: &Node, dialect: &Arc<Dialect>, side: Side) -> Result<Vec<Arc<Rule>>> {
    let names = || Names::new(dialect.settings.scope());
    match &written.kind {
        Kind::List(rules) => Rule::compile_all(rules, dialect, side, &names(), RuleHost::Mock),
        _ if ["rules", "protocol", "vars"].iter().any(|key| written.get(key).is_some()) => {
            Rule::compile_file(written, dialect, side)
        }
        _ => Rule::compile_all(std::slice::from_ref(written), dialect, side, &names(), RuleHost::Mock),
    }
}

impl Request {
    pub fn check(mut self, protocol: &Arc<Protocol>) -> Result<Spec> {
        // As from the environment, so that a protocol without the setting ignores it.
        self.overrides.environment.extend(self.seed.map(|seed| ("seed".to_owned(), seed.to_string())));
        let dialect = Dialect::new(protocol, self.profile.as_deref(), &self.overrides)?;
        self.overrides.check_used(&[(protocol, &dialect.profile)])?;
        let (dialect, side) = dialect.playing(self.role.as_deref().unwrap_or("server"))?;
        let listen = local_places(&self.listen, protocol)?;
        let mut target = places(&self.target, protocol, self.ca_cert.as_deref())?;
        if target.len() != usize::from(side == Side::Client) || (side == Side::Client && !listen.is_empty()) {
            return Err(Error::new(
                "`--role client` and one `--target ADDR` go together; a server takes `--listen ADDR`",
            ));
        }
        if self.ca_cert.is_some() && target.iter().all(|(_, remote)| remote.tls.is_none()) {
            return Err(Error::new("a CA certificate needs an https target"));
        }
        let mut given = listen.iter().chain(&target).map(|(endpoint, _)| endpoint);
        if let Some(learned) =
            given.find(|name| protocol.standing_endpoints().all(|standing| standing != *name))
        {
            return Err(Error::new(format!(
                "the endpoint `{learned}` takes no address: its ports are opened as a game starts"
            )));
        }
        let written = self.rules.iter().map(|written| compile_rules(written, &dialect, side));
        let presets = self.presets.iter().map(|name| Rule::preset(name, &dialect, side));
        let rules = written.chain(presets).collect::<Result<Vec<_>>>()?.concat();
        let (endpoint, target) = target.pop().unzip();
        let dialect = dialect.at(endpoint.as_ref().unwrap_or(&dialect.endpoint))?;
        netconform_mocks::machine(&dialect, side)?;
        let own_rules = Rule::of_description(&dialect, side)?;
        let (seed, scale) = (self.seed.unwrap_or(0), self.scale.unwrap_or(TimeScale::REAL));
        Ok(Spec { name: None, dialect, side, listen, target, rules, own_rules, seed, scale })
    }
}

impl Spec {
    /// Whether a mock that runs as `self` can become `new` and keep its connections.
    pub(crate) fn can_become(&self, new: &Self) -> bool {
        let identity = |spec: &Self| {
            let target = spec.target.as_ref().map(Remote::to_string);
            let role = spec.dialect.role(spec.side).to_owned();
            (
                spec.name.clone(),
                spec.dialect.profile.clone(),
                role,
                spec.addresses(),
                target,
                spec.scale,
                spec.seed,
            )
        };
        let [old_text, new_text] =
            [self, new].map(|spec| spec.dialect.protocol.description().map(|file| file.root.span.source()));
        self.dialect.protocol.is(&new.dialect.protocol)
            && old_text == new_text
            && identity(self) == identity(new)
    }

    pub(crate) fn addresses(&self) -> Vec<String> {
        self.listen.iter().map(|(endpoint, remote)| format!("{endpoint}={remote}")).collect()
    }
}
