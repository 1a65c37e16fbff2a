//! The table of cases is well formed, and the list of known failures agrees with the reports.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::report::Outcome;
use super::runs::{CASES, RUNS, known_failures};

#[test]
fn the_cases_that_fail_are_those_in_the_list_of_known_failures() {
    let mut failing: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for run in RUNS.iter() {
        let mut failed = Vec::new();
        for (name, case) in &run.report.cases {
            if case.outcome == Outcome::Failed {
                failed.push(name.clone());
            }
        }
        assert_eq!(failed, run.report.failing, "{}", run.name);
        for case in failed {
            failing.entry(case).or_default().insert(run.name.clone());
        }
    }
    let mut known = BTreeMap::new();
    for failure in known_failures() {
        known.insert(failure.case, failure.on);
    }
    assert_eq!(failing, known);
}

#[test]
fn each_case_has_a_name_of_its_own_and_sends_a_request() {
    let names = BTreeSet::from_iter(CASES.iter().map(|case| &case.name));
    assert_eq!(names.len(), CASES.len());
    for case in CASES.iter() {
        let last_step = case.text["steps"].as_array().unwrap().last().unwrap();
        assert!(
            last_step["requests"][0]["expect"] != Value::Null,
            "{}",
            case.name
        );
    }
}
