//! Reads `tests/conformance`: the cases, the known failures, and the report and recording of each run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::report::{Line, Report, Setting};
use super::table::Template;
use crate::api::json::text;
use crate::api::{Capabilities, Object};
use crate::kube::{Restrictions, ServedApis, decode};
use crate::proxy;
use crate::proxy::envoy_gateway::kinds::{GATEWAY_SECURITY_POLICY, SECURITY_POLICY};

/// One run of the table through one real proxy.
pub struct Run {
    /// The name of the run's report and of its recording, without the extension.
    pub name: String,
    pub report: Report,
    pub setting: Setting,
    /// The class or the Gateway, and the Services.
    pub shared: Vec<Value>,
    /// The recorded lines of each case, by the case's name.
    pub cases: BTreeMap<String, Vec<Line>>,
}

/// An entry of `known-failures.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFailure {
    pub case: String,
    pub what: String,
    pub on: BTreeSet<String>,
}

/// Every run, in order of name.
pub static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    let files = std::fs::read_dir(data_path("reports")).unwrap();
    let mut runs: Vec<_> = files.map(|file| Run::read(&file.unwrap().path())).collect();
    runs.sort_by(|a, b| a.name.cmp(&b.name));
    runs
});

/// The table of cases, as it is today.
pub static CASES: LazyLock<Vec<Template>> =
    LazyLock::new(|| Template::read_all(&data_path("cases")).unwrap());

/// Reads the list of the cases that are known to fail.
pub fn known_failures() -> Vec<KnownFailure> {
    read_yaml(&data_path("known-failures.yaml"))
}

/// Returns the path of a file or folder in `tests/conformance`.
fn data_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/conformance")
        .join(name)
}

fn read_yaml<T: serde::de::DeserializeOwned>(file: &Path) -> T {
    serde_saphyr::from_str(&std::fs::read_to_string(file).unwrap()).unwrap()
}

/// Decodes a manifest, or returns `None` for a kind that the operator does not read.
pub fn decode_manifest(manifest: &Value) -> Option<Object> {
    let kind = proxy::kinds()
        .iter()
        .copied()
        .find(|kind| manifest["kind"] == kind.name())?;
    Some(decode(kind, text(&manifest["apiVersion"]), &manifest.to_string()).unwrap())
}

/// Decodes an object that a case has made, as the operator reads it. A case makes policies only for its Gateway.
pub fn decode_applied(manifest: &Value) -> Option<Object> {
    let mut object = decode_manifest(manifest)?;
    if object.kind == SECURITY_POLICY {
        object.kind = GATEWAY_SECURITY_POLICY;
    }
    Some(object)
}

impl Run {
    /// Reads a report, and the recording of the same name.
    fn read(report: &Path) -> Self {
        let name = report.file_stem().unwrap().to_str().unwrap().to_owned();
        let recording =
            std::fs::read_to_string(data_path(&format!("recordings/{name}.jsonl"))).unwrap();
        let mut lines = recording
            .lines()
            .map(|line| serde_json::from_str(line).unwrap());
        let Some(Line::Setting(setting)) = lines.next() else {
            panic!("the recording of {name} has no setting");
        };
        let mut shared = Vec::new();
        let mut cases = BTreeMap::new();
        let mut case = None;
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

    /// Returns what the operator found in the cluster of this run.
    pub fn capabilities(&self) -> Capabilities {
        let setting = &self.setting;
        let mut served = ServedApis::assumed(setting.minor);
        served.kinds.retain(|(kind, _)| {
            setting
                .absent_kinds
                .iter()
                .all(|absent| absent != kind.name())
        });
        let mut capabilities = served.capabilities(&Restrictions {
            has_teams: true,
            ..Restrictions::default()
        });
        capabilities
            .has_newer_field
            .insert(SECURITY_POLICY, !setting.drops_merge_type);
        capabilities
    }
}
