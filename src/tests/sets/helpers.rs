//! Ways to write a set, and to read what became of it.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::api::json::text;
use crate::api::{Kind, Status};
use crate::cluster::Task;
use crate::tasks;
use crate::tests::fake_cluster::{FakeCluster, key, yaml};
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::platform;

/// The annotations of a function that the set `public` selects.
pub const EXPOSED: &str = "{expose: 'true'}";
/// A template's field that gives each function a host of its own.
pub const HOST: &str = "domain: '{function}.fn.test'";

/// Adds or replaces a set, given the fields of its `functions` and of its `template`.
pub fn apply_set(fake: &mut FakeCluster, name: &str, functions: &str, template: &str) {
    fake.put(
        Kind::FunctionIngressSet,
        name,
        yaml(&format!(
            "spec: {{functions: {{{functions}}}, template: {{{template}}}}}"
        )),
    );
}

/// The functions `a` and `b`, published by the set `public`.
pub fn published() -> FakeCluster {
    let mut fake = platform(ENVOY);
    for name in ["a", "b"] {
        fake.deploy_function(&format!("openfaas-fn/{name}"), EXPOSED);
    }
    apply_set(
        &mut fake,
        "public",
        &format!("annotations: {EXPOSED}"),
        &format!("spec: {{{HOST}}}"),
    );
    fake
}

/// The name of every FunctionIngress in the cluster.
pub fn function_ingress_names(fake: &FakeCluster) -> Vec<String> {
    fake.cluster
        .roster
        .keys()
        .map(|key| key.name().into())
        .collect()
}

/// Runs a set's task, and gives the status that it would write.
pub fn set_status(fake: &mut FakeCluster, name: &str) -> Value {
    let task = Task::Set(key(name));
    let work = tasks::begin(
        &mut fake.cluster,
        &task,
        &fake.settings,
        Timestamp::UNIX_EPOCH,
    );
    let (_, status) = work.status.unwrap();
    status
}

/// A set's counts, and the reason and message of `Ready`, once its FunctionIngresses have their statuses.
pub fn summary(fake: &mut FakeCluster, name: &str) -> String {
    for function_ingress in Vec::from_iter(fake.cluster.roster.keys().map(ToString::to_string)) {
        let status = Status::Own(fake.status(&function_ingress));
        fake.edit(Kind::FunctionIngress, &function_ingress, |object| {
            object.status = status
        });
    }
    let status = set_status(fake, name);
    let ready = &status["conditions"][0];
    format!(
        "{}/{} {}: {}",
        status["readyFunctions"],
        status["functions"],
        text(&ready["reason"]),
        text(&ready["message"])
    )
}

/// Asserts that a set's [`summary`] begins with `start` and contains `words`.
#[track_caller]
pub fn assert_summary(fake: &mut FakeCluster, name: &str, start: &str, words: &str) {
    let summary = summary(fake, name);
    assert!(
        summary.starts_with(start) && summary.contains(words),
        "{summary}"
    );
}
