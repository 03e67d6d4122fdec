//! `decode` by a description, beside the built-in codec of the same protocol.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::{Bench, Result, median, ms, row};

const MESSAGES: usize = 500_000;
/// A longer packet would time the copying of its text, which both do alike.
const MAX_HEX_DIGITS: usize = 400;

fn compare(bench: &Bench, protocol: &str, description: &str, profile: &str, transport: &str) -> Result<()> {
    let vectors = Command::new(&bench.binary).args(["vectors", protocol, "--profile", profile]).output()?;
    let vectors: Vec<Value> = serde_json::from_slice(&vectors.stdout)?;
    let is_wanted = |vector: &&Value| {
        vector["from"] == "server" && vector["transport"] == transport && vector["findings"][0].is_null()
            // The built-in codec also joins these.
            && vector["decoded"]["type"] != "reply_part"
    };
    let packets = vectors.iter().filter(is_wanted).filter_map(|vector| vector["hex"].as_str());
    let lines = packets.filter(|hex| hex.len() <= MAX_HEX_DIGITS).cycle().take(MESSAGES);
    let input = bench.folder.path().join("packets");
    fs::write(&input, lines.flat_map(|hex| [hex, "\n"]).collect::<String>())?;
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/descriptions").join(description);
    fs::copy(source, bench.folder.path().join(description))?;
    let options = format!("--from server --transport {transport} -");
    let own_profile = if protocol == "rtype" { format!("--profile {profile} ") } else { String::new() };
    let mut built_in = Vec::new();
    let described = median(7, || {
        built_in.push(bench.time(
            1,
            &format!("decode {protocol} --profile {profile} {options}"),
            Some(&input),
        )?);
        bench.time(1, &format!("decode {description} {own_profile}{options}"), Some(&input))
    })?;
    let built_in = median(7, || Ok(built_in.pop().unwrap_or_default()))?;
    let speed = built_in.as_secs_f64() / described.as_secs_f64();
    row(
        &format!("`decode` of 500,000 `{protocol}` packets by a description, beside its codec"),
        "0.5x",
        format!("{} and {}: {speed:.2}x", ms(described), ms(built_in)),
    );
    Ok(())
}

pub fn measure(bench: &Bench) -> Result<()> {
    compare(bench, "source-rcon", "source-rcon.yaml", "generic", "tcp")?;
    compare(bench, "battleye", "battleye.yaml", "arma", "udp")?;
    compare(bench, "rtype", "rtype-event.yaml", "upstream", "udp")
}
