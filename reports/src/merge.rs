//! Puts together the reports that are parts of one run.

use std::collections::HashSet;

use netconform_harness::{CaseResult, Shards};

use crate::Report;

/// Shards merge, and so do runs of one subject that have no case in common. The others stay apart.
pub fn merge(reports: Vec<Report>) -> Vec<Report> {
    // Each shard may have had its subject at another address.
    let mut indexes = HashSet::new();
    let is_one_run = reports.iter().all(|report| {
        let mut included = report.run.shards.iter().flat_map(|shards| &shards.included);
        report.heading.name == reports[0].heading.name && included.all(|index| indexes.insert(*index))
    });
    let mut merged: Vec<Report> = Vec::new();
    for report in reports {
        match merged.iter_mut().find(|earlier| earlier.is_completed_by(&report, is_one_run)) {
            Some(earlier) => earlier.absorb(report),
            None => merged.push(report),
        }
    }
    merged
}

impl Report {
    fn is_completed_by(&self, other: &Self, is_one_run: bool) -> bool {
        let is_same_subject = self.name() == other.name();
        match (&self.run.shards, &other.run.shards) {
            (Some(own), Some(others)) => {
                (is_same_subject || is_one_run)
                    && (own.count, own.whole) == (others.count, others.whole)
                    && own.included.is_disjoint(&others.included)
            }
            (None, None) => {
                let ids: HashSet<_> = self.run.cases.iter().map(CaseResult::qualified).collect();
                is_same_subject
                    && self.run.load.is_none()
                    && other.run.load.is_none()
                    && other.run.cases.iter().all(|case| !ids.contains(&case.qualified()))
            }
            _ => false,
        }
    }

    fn absorb(&mut self, Self { run: other, heading }: Self) {
        let run = &mut self.run;
        if let Some((shards, Shards { included, .. })) = run.shards.as_mut().zip(other.shards) {
            shards.included.extend(included);
        }
        run.started = other.started.min(std::mem::take(&mut run.started));
        run.duration_ms += other.duration_ms;
        run.strict |= other.strict;
        run.halt = run.halt.take().or(other.halt);
        for info in other.suites {
            let Some(own) =
                run.suites.iter_mut().find(|own| (&own.suite, &own.profile) == (&info.suite, &info.profile))
            else {
                run.suites.push(info);
                continue;
            };
            let further: Vec<_> =
                info.requirements.into_iter().filter(|each| !own.requirements.contains(each)).collect();
            own.requirements.extend(further);
        }
        run.suites.iter_mut().for_each(|info| info.left_to_other_shards.clear());
        // Each shard has the same probe, if that failed.
        let ids: HashSet<_> = run.cases.iter().map(CaseResult::qualified).collect();
        run.cases.extend(other.cases.into_iter().filter(|case| !ids.contains(&case.qualified())));
        run.filtered_out.extend(other.filtered_out);
        run.cases.iter().for_each(|case| _ = run.filtered_out.remove(&case.qualified()));
        match (&mut self.heading.baseline, heading.baseline) {
            (Some(own), Some(other)) => own.absorb(other),
            (own, other) => *own = own.take().or(other),
        }
    }
}
