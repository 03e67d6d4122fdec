//! A load's figures in words.

use std::fmt::Write;

use netconform_harness::{Failures, Load};

use crate::printable;
use crate::report::counted;

/// To three digits or so.
pub(crate) fn figure(number: f64) -> String {
    let decimals = [100.0, 10.0].iter().position(|least| number >= *least).unwrap_or(2);
    format!("{number:.decimals$}")
}

pub(crate) fn cited(failures: &Failures) -> String {
    printable(failures.requirement.as_deref().unwrap_or("no requirement"))
}

pub(crate) fn share(load: &Load, runs: &u64) -> String {
    format!("{runs} ({}%)", figure(load.percent_of_runs(*runs)))
}

/// Each with its name.
pub(crate) fn facts(load: &Load) -> Vec<(&'static str, String)> {
    let rated = |count| format!("{count}, or {} a second", figure(load.per_second(count)));
    let asked = load.rate.map(|rate| format!(", asked for {rate} runs a second")).unwrap_or_default();
    let unstarted =
        (load.unstarted_runs > 0).then(|| format!("; {} more never started", load.unstarted_runs));
    let latencies: Vec<_> =
        load.latency_ms.iter().map(|(name, ms)| format!("{} {}", printable(name), figure(*ms))).collect();
    vec![
        ("load", format!("{} for {} s{asked}", counted(load.users, "user"), figure(load.seconds))),
        ("runs", rated(load.runs) + &unstarted.unwrap_or_default()),
        ("failed", share(load, &load.failed_runs)),
        ("replies", rated(load.replies)),
        (
            "latency",
            if latencies.is_empty() {
                "no step waits for a reply".into()
            } else {
                latencies.join(", ") + " ms"
            },
        ),
    ]
}

pub(crate) fn sentence(load: &Load) -> String {
    let p99 = load.latency_ms.get("p99").map(|ms| format!(", 99% of them within {} ms", figure(*ms)));
    format!(
        "{} got {} replies a second{}. Of {}, {} failed.",
        counted(load.users, "user"),
        figure(load.per_second(load.replies)),
        p99.unwrap_or_default(),
        counted(load.runs as usize, "run"),
        load.failed_runs
    )
}

pub(crate) fn table(load: &Load) -> String {
    let mut text = String::new();
    for (name, value) in facts(load) {
        let _ = writeln!(text, "{name:>9}: {value}");
        for each in load.failures.iter().filter(|_| name == "failed") {
            let _ = writeln!(text, "{:11}{} {}: {}", "", each.level, cited(each), share(load, &each.runs));
        }
    }
    text
}
