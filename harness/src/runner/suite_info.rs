//! What a report says of a suite, beside the results of its cases.

use std::collections::{BTreeMap, HashSet};

use super::Options;
use crate::{CaseResult, Plan, Suite, SuiteInfo};

pub(super) fn describe(suite: &Suite, plan: &Plan, options: &Options, results: &[CaseResult]) -> SuiteInfo {
    let mut info = SuiteInfo {
        suite: suite.name(),
        profile: suite.dialect.profile.clone(),
        settings: suite.dialect.redactor().value(&suite.dialect.settings.to_json(), &mut { usize::MAX }),
        requirements: Vec::new(),
        left_to_other_shards: Vec::new(),
    };
    let is_same = |other: &&Suite| other.name() == info.suite && other.dialect.profile == info.profile;
    let (filtered_out, elsewhere) =
        (plan.filtered_out.iter().filter(is_same), plan.elsewhere.iter().filter(is_same));
    let parts = [suite].into_iter().chain(filtered_out).chain(elsewhere.clone());
    let cited = parts.flat_map(|part| &part.cases).flat_map(|case| case.checks.iter());
    let violations = results.iter().filter(|result| info.holds(result)).flat_map(|result| &result.violations);
    let all = cited.chain(violations.flat_map(|violation| &violation.requirements));
    let requirements: BTreeMap<_, _> = all.map(|each| ((each.id.len(), &each.id), each.clone())).collect();

    let checkable = |part: &Suite| -> HashSet<String> {
        let allowed = part.cases.iter().filter(|case| options.reason_to_skip(part, case, &mut 0).is_none());
        allowed.flat_map(|case| case.checks.iter()).map(|cited| cited.id.clone()).collect()
    };
    let mut left: Vec<_> = elsewhere.flat_map(|other| &checkable(other) - &checkable(suite)).collect();
    left.sort();
    (info.requirements, info.left_to_other_shards) = (requirements.into_values().collect(), left);
    info
}
