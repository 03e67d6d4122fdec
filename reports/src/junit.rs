//! The JUnit report. It has no warnings, so a broken SHOULD is output of a passing test unless the run is strict.
//! Nor has it known failures, which are skipped tests here.

use std::time::Duration;

use netconform_harness::{CaseResult, Halt, Outcome};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::Report;
use crate::diagnostic::{case_details, cited_ids, plain, printable, subject_output};

fn seconds(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or_default()
}

pub(crate) fn render(report: &Report) -> String {
    let (run, mut junit) = (&report.run, quick_junit::Report::new("netconform"));
    junit.set_time(seconds(run.duration_ms));
    for info in &run.suites {
        let mut suite = TestSuite::new(printable(&format!("{} ({})", info.suite, info.profile)));
        suite.add_test_cases(
            run.cases.iter().filter(|case| info.holds(case)).map(|case| test_case(report, case)),
        );
        junit.add_test_suite(suite);
    }
    let mut own = TestSuite::new("netconform");
    // A run of nothing but skips would otherwise show as green.
    if let Some(halt) = &run.halt {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(printable(halt.reason()));
        if let Halt::Unreachable { output, .. } = halt {
            status.set_description(plain(&subject_output(output)));
        }
        own.add_test_case(TestCase::new("the run completes", status));
    }
    for (what, id) in report.heading.baseline.iter().flat_map(|check| check.outdated()) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(what);
        own.add_test_case(TestCase::new(printable(&format!("the baseline's entry for {id}")), status));
    }
    junit.add_test_suites(Some(own).filter(|own| own.tests > 0));
    let text = junit.to_string().expect("writing to memory cannot fail");
    // The common schema allows this count on each suite, but not on the root, where it comes first.
    text.replacen(&format!(" skipped=\"{}\"", junit.skipped), "", 1)
}

fn test_case(report: &Report, case: &CaseResult) -> TestCase {
    let is_failure = report.run.is_failure(case.outcome);
    let known = report.known(case).filter(|_| is_failure);
    let worst = case
        .violations
        .iter()
        .max_by_key(|violation| violation.level)
        .filter(|_| is_failure && known.is_none());
    let mut status = match worst {
        Some(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        None if known.is_some() || case.outcome == Outcome::Skipped => TestCaseStatus::skipped(),
        None => TestCaseStatus::success(),
    };
    let details = case_details(case);
    if let Some(violation) = worst {
        status
            .set_message(printable(&violation.summary))
            .set_type(printable(&cited_ids(violation)))
            .set_description(details.as_str());
    } else if let Some(reason) =
        known.map(|reason| format!("a known failure. {reason}")).or(case.skip_reason.clone())
    {
        status.set_message(printable(reason.trim()));
    }
    let mut test = TestCase::new(printable(&case.id), status);
    test.set_classname(printable(&case.suite)).set_time(seconds(case.duration_ms));
    let notes = case.notes.iter().map(|note| printable(note) + "\n");
    let output: String = notes.chain(worst.is_none().then_some(details)).collect();
    if !output.is_empty() {
        test.set_system_out(output);
    }
    test
}
