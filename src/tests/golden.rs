//! What is written for each proxy and each example, compared with the files in `tests/golden`.
//!
//! `NAME.yaml` is a [`Case`], then objects. `NAME.out.yaml` is each FunctionIngress's outcome, then what was written
//! for it. `UPDATE_GOLDEN=1 cargo test --lib golden` rewrites the outputs.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::fake_cluster::{FakeCluster, key};
use crate::api::Kind;
use crate::api::json::text;
use crate::kube::ServedApis;
use crate::proxy;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// Files with further objects, which come first.
    include: Vec<PathBuf>,
    /// Fields that are added to every FunctionIngress.
    #[serde(default)]
    spec: Map<String, Value>,
    /// The minor version. The default is the newest.
    kubernetes: Option<u64>,
    /// Kinds that the cluster does not serve.
    #[serde(default)]
    without: Vec<String>,
    /// The gateway in `openfaas` serves other namespaces too, and functions can be read.
    #[serde(default)]
    teams: bool,
}

fn documents(path: &Path) -> Vec<Value> {
    serde_saphyr::from_multiple(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn inputs(folder: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    files.retain(|path| !path.to_string_lossy().ends_with(".out.yaml"));
    files.sort();
    files
}

/// What the operator makes of a case, in the form of its golden file.
fn output(input: &Path) -> String {
    let mut own_objects = documents(input);
    let case = Case::deserialize(own_objects.remove(0)).unwrap();
    let mut objects = Vec::new();
    for file in &case.include {
        objects.extend(documents(&input.with_file_name(file)));
    }
    objects.extend(own_objects);

    let mut fake = case.empty_cluster();
    let mut names = case.insert(objects, &mut fake);
    fake.settle();
    super::gateway_api::answer_policies(&mut fake, "True");
    for function_ingress in fake.cluster.all(Kind::FunctionIngress) {
        let is_made_by_a_set = function_ingress.controller().is_some();
        if is_made_by_a_set {
            names.push(function_ingress.key.to_string());
        }
    }

    let mut out = String::new();
    for name in names {
        describe(&name, &fake, &mut out);
    }
    out.trim_end().to_owned() + "\n"
}

impl Case {
    fn empty_cluster(&self) -> FakeCluster {
        let mut served = ServedApis::assumed(self.kubernetes.unwrap_or(34));
        served
            .kinds
            .retain(|(kind, _)| !self.without.iter().any(|name| name == kind.name()));
        if self.teams {
            FakeCluster::with_teams(served)
        } else {
            FakeCluster::serving(served)
        }
    }

    /// Adds the objects of the kinds that the operator knows, and gives the FunctionIngresses' names.
    fn insert(&self, objects: Vec<Value>, fake: &mut FakeCluster) -> Vec<String> {
        let mut names = Vec::new();
        for mut object in objects {
            let Some(&kind) = proxy::kinds()
                .iter()
                .find(|kind| object["kind"] == kind.name())
            else {
                continue;
            };
            let namespace = if kind.is_namespaced() {
                object["metadata"]["namespace"]
                    .as_str()
                    .unwrap_or("openfaas")
            } else {
                ""
            };
            let name = format!("{namespace}/{}", text(&object["metadata"]["name"]));
            if kind == Kind::FunctionIngress {
                object["spec"]
                    .as_object_mut()
                    .unwrap()
                    .extend(self.spec.clone());
                names.push(name.clone());
            }
            fake.insert(kind, &name, object);
        }
        names
    }
}

/// Adds one FunctionIngress's outcome, as comments, and then its objects.
fn describe(name: &str, fake: &FakeCluster, out: &mut String) {
    let report = fake.report(name);
    writeln!(out, "# FunctionIngress {name}\n# {}", report.outcome()).unwrap();
    if let Some(url) = &report.url {
        writeln!(out, "# URL: {url}").unwrap();
    }
    for warning in report.warning_texts() {
        writeln!(out, "# Warning: {warning}").unwrap();
    }
    for object in fake.cluster.owned_by(&key(name)) {
        let mut manifest = fake.get(object.kind, &object.key.to_string());
        let metadata = manifest["metadata"].as_object_mut().unwrap();
        let owners = metadata.remove("ownerReferences").unwrap();
        assert_eq!(owners[0]["name"], key(name).name());
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        let yaml = serde_saphyr::to_string_with_options(&manifest, options).unwrap();
        write!(out, "---\n{yaml}").unwrap();
    }
    out.push('\n');
}

/// Compares the output of each case in a folder with its golden file.
fn check(folder: &str) {
    let mut differences = String::new();
    for input in inputs(folder) {
        let (path, now) = (input.with_extension("out.yaml"), output(&input));
        if std::env::var_os("UPDATE_GOLDEN").is_some() {
            std::fs::write(&path, &now).unwrap();
        }
        let expected = std::fs::read_to_string(&path).unwrap_or_default();
        if now != expected {
            write!(
                differences,
                "{}\n{}",
                path.display(),
                diffy::create_patch(&expected, &now)
            )
            .unwrap();
        }
    }
    assert!(
        differences.is_empty(),
        "{differences}\nIf this is meant, run the test again with UPDATE_GOLDEN=1."
    );
}

#[test]
fn each_proxy_gets_the_objects_in_its_golden_file() {
    let files = inputs("tests/golden/proxies");
    for profile in crate::proxy::profiles().known {
        assert!(
            files
                .iter()
                .any(|file| file.file_stem().unwrap() == profile.name),
            "{} has no case",
            profile.name
        );
    }
    check("tests/golden/proxies");
}

#[test]
fn each_example_gives_the_objects_in_its_golden_file() {
    let names = |folder| {
        inputs(folder)
            .iter()
            .map(|path| path.file_stem().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names("tests/golden/examples"), names("examples"));
    check("tests/golden/examples");
}
