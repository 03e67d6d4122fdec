//! The JSON report.

use netconform_harness::{Halt, Run};
use serde_json::json;

const FORMAT: u32 = 1;

pub(crate) fn render(run: &Run) -> String {
    let halted = run.halt.as_ref().map(|halt| match halt {
        Halt::Interrupted | Halt::Lost => json!({"reason": halt.reason()}),
        Halt::Unreachable { reason, output } => json!({"reason": reason, "output": output}),
    });
    let report = json!({
        "format": FORMAT,
        "tool": {"name": "netconform", "version": env!("CARGO_PKG_VERSION")},
        "started": humantime::format_rfc3339_seconds(run.started).to_string(),
        "duration_ms": run.duration.as_micros() as f64 / 1000.0,
        "subject": run.subject,
        "verdict": run.verdict(),
        "strict": run.strict,
        "halted": halted,
        "unchecked": run.unchecked(),
        "summary": run.summary(),
        "suites": run.suites,
        "cases": run.cases,
    });
    format!("{report:#}\n")
}
