//! `load` beside wrk on one nginx, and how fast `fuzz` gets through its inputs.

use std::fs;

use crate::http::{nginx, wrk};
use crate::{Bench, Result, row};

const ROUNDS: usize = 5;
const FUZZED_INPUTS: u32 = 10_000;
const SCENARIO: &str = "\
protocol: http
tests: server
cases:
  - id: get
    steps:
      - send: {path: /q}
      - expect: {status: 200, json: {status: QUEUED, queueData: {sizeA: 1}}}
";

pub fn measure(bench: &Bench) -> Result<()> {
    let (nginx, mut rounds) = (nginx(bench)?, Vec::new());
    fs::write(bench.folder.path().join("get.yaml"), SCENARIO)?;
    let load = format!("load get.yaml --target {} --disruptive --users 64 --for 3s", nginx.address);
    // In turn, so that both meet the same machine.
    for _ in 0..ROUNDS {
        let theirs = wrk(bench, &nginx, "/q", 3, "")?;
        bench.time(1, &format!("{load} --report json=load.json"), None)?;
        let report: serde_json::Value =
            serde_json::from_slice(&fs::read(bench.folder.path().join("load.json"))?)?;
        let figure = |name: &str| report["load"][name].as_f64().ok_or("the report has no figures");
        rounds.push((figure("replies")? / figure("seconds")?, theirs));
    }
    rounds.sort_by(|left, right| (left.0 / left.1).total_cmp(&(right.0 / right.1)));
    let (ours, theirs) = rounds[ROUNDS / 2];
    row(
        "`load`: checked replies a second, beside wrk",
        "0.5x",
        format!("{ours:.0} and {theirs:.0}: {:.2}x", ours / theirs),
    );

    let fuzz = format!("fuzz arcus/server --profile v2 --mock --seed 1 --inputs {FUZZED_INPUTS}");
    let rate = f64::from(FUZZED_INPUTS) / bench.time(3, &fuzz, None)?.as_secs_f64();
    row("`fuzz`: inputs a second to the Arcus mock", "", format!("{rate:.0}"));
    Ok(())
}
