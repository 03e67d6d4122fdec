//! `netconform vectors`.

use clap::Args;
use netconform::protocols::Protocol;
use netconform::syntax::Result;
use serde_json::Value;

#[derive(Args)]
#[command(after_help = "Example:\n  netconform vectors battleye > tests/battleye.json")]
pub struct Vectors {
    /// A protocol's name, or the path of its description
    protocol: String,
    /// Only the packets of this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
}

impl Vectors {
    pub fn execute(self) -> Result<u8> {
        let vectors = Protocol::load(&self.protocol)?.vectors(self.profile.as_deref())?;
        super::print(&format!("{:#}\n", Value::from(vectors))).map(|()| 0)
    }
}
