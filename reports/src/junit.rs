//! The JUnit report. It has no warnings, so a broken SHOULD is output of a passing test unless the run is strict.

use std::time::Duration;

use netconform_harness::{CaseResult, Halt, Outcome, Run};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::diagnostic::{case_details, cited_ids, printable, subject_output};

pub(crate) fn render(run: &Run) -> String {
    let mut report = Report::new("netconform");
    report.set_time(run.duration);
    for info in &run.suites {
        let mut suite = TestSuite::new(format!("{} ({})", info.suite, info.profile));
        let cases = run.cases.iter().filter(|case| case.suite == info.suite && case.profile == info.profile);
        suite.add_test_cases(cases.map(|case| test_case(case, run.strict)));
        report.add_test_suite(suite);
    }
    // A run of nothing but skips would otherwise show as green.
    if let Some(halt) = &run.halt {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(printable(halt.reason()));
        if let Halt::Unreachable { output, .. } = halt {
            status.set_description(plain(&subject_output(output)));
        }
        let mut suite = TestSuite::new("netconform");
        suite.add_test_case(TestCase::new("the run completes", status));
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing to memory cannot fail")
}

fn test_case(case: &CaseResult, strict: bool) -> TestCase {
    let fails = case.outcome == Outcome::Failed || (strict && case.outcome == Outcome::Warned);
    let worst = case.violations.iter().max_by_key(|violation| violation.level).filter(|_| fails);
    let mut status = match (worst, case.outcome) {
        (Some(_), _) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        (None, Outcome::Skipped) => TestCaseStatus::skipped(),
        (None, _) => TestCaseStatus::success(),
    };
    let details = plain(&case_details(case));
    if let Some(violation) = worst {
        status
            .set_message(printable(&violation.summary))
            .set_type(cited_ids(violation))
            .set_description(details.as_str());
    } else if let Some(reason) = &case.skip_reason {
        status.set_message(printable(reason));
    }
    let mut test = TestCase::new(case.id.as_str(), status);
    test.set_classname(case.suite.as_str()).set_time(Duration::from_secs_f64(case.duration_ms / 1000.0));
    let notes = case.notes.iter().map(|note| printable(note) + "\n");
    let output: String = notes.chain((!fails).then_some(details)).collect();
    if !output.is_empty() {
        test.set_system_out(output);
    }
    test
}

fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}
