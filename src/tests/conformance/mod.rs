//! The reports and recordings in `tests/conformance`, held against today's code with no server.

mod manual;
mod predictions;
mod replay;
#[allow(dead_code, reason = "the rest is for hack/conformance")]
#[path = "../../../hack/lib/conformance/report.rs"]
mod report;
#[allow(dead_code, reason = "the rest is for hack/conformance")]
#[path = "../../../hack/lib/conformance/table.rs"]
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use self::report::{Line, Outcome, Report, Setting};
use self::table::Template;
use crate::api::Object;
use crate::api::json::text;
use crate::kube::decode;
use crate::proxy;
use crate::proxy::envoy_gateway::kinds::{GATEWAY_SECURITY_POLICY, SECURITY_POLICY};

/// One run of the table through one real proxy.
struct Run {
    /// That of its two files.
    name: String,
    report: Report,
    setting: Setting,
    /// The class or the Gateway, and the Services.
    shared: Vec<Value>,
    cases: BTreeMap<String, Vec<Line>>,
}

/// An entry of `known-failures.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownFailure {
    case: String,
    what: String,
    on: BTreeSet<String>,
}

static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    let files = std::fs::read_dir(path("reports")).unwrap();
    let mut runs: Vec<_> = files.map(|file| Run::read(&file.unwrap().path())).collect();
    runs.sort_by(|a, b| a.name.cmp(&b.name));
    runs
});

static CASES: LazyLock<Vec<Template>> =
    LazyLock::new(|| Template::read_all(&path("cases")).unwrap());

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/conformance")
        .join(name)
}

fn read_yaml<T: serde::de::DeserializeOwned>(file: &Path) -> T {
    serde_saphyr::from_str(&std::fs::read_to_string(file).unwrap()).unwrap()
}

/// `None` for a kind that the operator does not read.
fn object(manifest: &Value) -> Option<Object> {
    let kind = proxy::kinds()
        .iter()
        .copied()
        .find(|kind| manifest["kind"] == kind.name())?;
    Some(decode(kind, text(&manifest["apiVersion"]), &manifest.to_string()).unwrap())
}

/// An object that a case has made, as the operator reads it. A case makes policies only for its Gateway.
fn applied(manifest: &Value) -> Option<Object> {
    let mut object = object(manifest)?;
    if object.kind == SECURITY_POLICY {
        object.kind = GATEWAY_SECURITY_POLICY;
    }
    Some(object)
}

impl Run {
    fn read(report: &Path) -> Self {
        let name = report.file_stem().unwrap().to_str().unwrap().to_owned();
        let recording = std::fs::read_to_string(path(&format!("recordings/{name}.jsonl"))).unwrap();
        let mut lines = recording
            .lines()
            .map(|line| serde_json::from_str(line).unwrap());
        let Some(Line::Setting(setting)) = lines.next() else {
            panic!("the recording of {name} has no setting");
        };
        let (mut shared, mut cases, mut case) = (Vec::new(), BTreeMap::new(), None);
        for line in lines {
            match (line, &case) {
                (Line::Case(name), _) => case = Some(name),
                (Line::Applied(object), None) => shared.push(object),
                (line, _) => cases
                    .entry(case.clone().unwrap())
                    .or_insert_with(Vec::new)
                    .push(line),
            }
        }
        Self {
            report: read_yaml(report),
            name,
            setting,
            shared,
            cases,
        }
    }
}

#[test]
fn the_cases_that_fail_are_those_in_the_list_of_known_failures() {
    let mut failing: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for run in RUNS.iter() {
        let failed = run
            .report
            .cases
            .iter()
            .filter(|(_, case)| case.outcome == Outcome::Failed);
        let failed = Vec::from_iter(failed.map(|(name, _)| name.clone()));
        assert_eq!(failed, run.report.failing, "{}", run.name);
        for case in failed {
            failing.entry(case).or_default().insert(run.name.clone());
        }
    }
    let known: Vec<KnownFailure> = read_yaml(&path("known-failures.yaml"));
    let known = BTreeMap::from_iter(known.into_iter().map(|failure| (failure.case, failure.on)));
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
