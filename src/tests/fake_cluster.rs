//! A cluster in memory, for tests of everything that needs no server.
//!
//! `FakeCluster` puts objects straight into the operator's cache and calls the pipeline until nothing is due, so a test
//! sees what one chosen spec comes to. The simulator instead runs the real main loop against an API server in memory,
//! with random edits, refused writes and restarts, and looks at every moment in between.

use std::collections::BTreeMap;
use std::time::Instant;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::simulator::models::{self, Answer, Request};
use crate::api::json::{items, merge_patch, text, to_json};
use crate::api::{Key, Kind, Object};
use crate::cluster::{
    Cluster, Ending, ListFailure, Namespaces, NextRun, Slots, WakeReason, WorkItem,
};
use crate::kube::{Restrictions, ServedApis, decode, encode};
use crate::model::{Outcome, Reason, Report, Settings};
use crate::pipeline::{self, in_memory};
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::status;

pub struct FakeCluster {
    pub cluster: Cluster,
    pub settings: Settings,
    /// The report of the last pass over each FunctionIngress.
    reports: BTreeMap<Key, Report>,
    /// A count of insertions, which stands in for the time of creation.
    clock: i64,
}

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// The key for `NAMESPACE/NAME`. A bare name is in `openfaas`, and `/NAME` is in no namespace.
pub fn key(name: &str) -> Key {
    let (namespace, name) = name.split_once('/').unwrap_or(("openfaas", name));
    Key::new(namespace, name)
}

impl FakeCluster {
    /// The newest Kubernetes with every CRD, where Services are out of sight.
    pub fn new() -> Self {
        Self::serving(ServedApis::assumed(34))
    }

    /// A cluster that serves these APIs, where Services are out of sight.
    pub fn serving(served: ServedApis) -> Self {
        let mut cluster = pipeline::empty_cluster();
        cluster.set_capabilities(served.capabilities(&Restrictions::default()));
        cluster.set_list_failure(
            &(Kind::Service, None),
            Some(ListFailure::Forbidden("forbidden".into())),
        );
        let settings = Settings::default();
        Self {
            cluster,
            settings,
            reports: BTreeMap::new(),
            clock: 0,
        }
    }

    /// A cluster with one gateway, in `openfaas`, for every namespace. Services can be read.
    pub fn with_teams(served: ServedApis) -> Self {
        let mut fake = Self::serving(served.clone());
        let gateway = Some("openfaas".to_owned());
        fake.settings.gateway_namespace.clone_from(&gateway);
        fake.cluster.set_namespaces(Namespaces {
            watched: None,
            functions: vec!["openfaas-fn".into()],
            gateway,
        });
        fake.cluster
            .set_capabilities(served.capabilities(&Restrictions {
                has_teams: true,
                ..Restrictions::default()
            }));
        fake.cluster.set_list_failure(&(Kind::Service, None), None);
        fake.deploy_function("openfaas/gateway", "{}");
        fake
    }

    /// Deploys a function's Service.
    pub fn deploy_function(&mut self, name: &str, annotations: &str) {
        let spec = json!({"selector": {"faas_function": key(name).name()}, "ports": [{"name": "http", "port": 8080}]});
        self.put(
            Kind::Service,
            name,
            json!({"metadata": {"annotations": yaml(annotations)}, "spec": spec}),
        );
    }

    /// Applies a DomainGrant. `spec` is YAML without its outer braces.
    pub fn grant(&mut self, name: &str, spec: &str) {
        self.put(
            Kind::DomainGrant,
            &format!("/{name}"),
            json!({"spec": yaml(&format!("{{{spec}}}"))}),
        );
    }

    /// Deletes an object, and runs the operator.
    pub fn remove(&mut self, kind: Kind, name: &str) {
        self.cluster.remove(kind, &key(name));
        self.settle();
    }

    /// A cluster of this minor version of Kubernetes, without Traefik's CRD.
    pub fn without_middlewares(minor: u64) -> Self {
        let mut served = ServedApis::assumed(minor);
        served.kinds.retain(|(kind, _)| *kind != MIDDLEWARE);
        Self::serving(served)
    }

    /// A cluster whose class `nginx` belongs to this controller.
    pub fn with_controller(controller: &str) -> Self {
        let mut fake = Self::new();
        fake.put(
            Kind::IngressClass,
            "/nginx",
            json!({"spec": {"controller": controller}}),
        );
        fake
    }

    /// Adds or replaces an object, without letting the operator run.
    pub fn insert(&mut self, kind: Kind, name: &str, mut manifest: Value) {
        let key = key(name);
        manifest["metadata"]["name"] = json!(key.name());
        manifest["metadata"]["namespace"] = json!(key.namespace());
        let mut object = decode(kind, self.version(kind), &manifest.to_string()).unwrap();
        self.clock += 1;
        object.meta.created = self
            .cluster
            .get(kind, &key)
            .map_or(self.clock, |old| old.meta.created);
        if object.meta.uid.is_empty() {
            object.meta.uid = format!("uid-{}", object.meta.created);
        }
        self.cluster.put(object, 0);
    }

    /// Adds or replaces an object, and runs the operator.
    pub fn put(&mut self, kind: Kind, name: &str, manifest: Value) {
        self.insert(kind, name, manifest);
        self.settle();
    }

    /// Applies a FunctionIngress with this YAML as its spec, and runs the operator.
    pub fn apply(&mut self, name: &str, spec: &str) {
        self.apply_annotated(name, "{}", spec);
    }

    /// Applies a FunctionIngress that has annotations, and runs the operator.
    pub fn apply_annotated(&mut self, name: &str, annotations: &str, spec: &str) {
        self.put(
            Kind::FunctionIngress,
            name,
            json!({"metadata": {"annotations": yaml(annotations)}, "spec": yaml(spec)}),
        );
    }

    /// Changes an object as someone else would.
    pub fn edit(&mut self, kind: Kind, name: &str, change: impl FnOnce(&mut Object)) {
        let mut object = self.cluster.get(kind, &key(name)).unwrap();
        change(&mut object);
        self.cluster.put(object, 0);
        self.settle();
    }

    /// Deletes a FunctionIngress. Nothing collects its objects.
    pub fn delete(&mut self, name: &str) {
        self.cluster.remove(Kind::FunctionIngress, &key(name));
        self.settle();
    }

    /// Runs the operator, and checks that it then has nothing left to write, even after a restart.
    pub fn settle(&mut self) {
        self.reports
            .extend(in_memory::settle(&mut self.cluster, &self.settings));
        for key in self.cluster.roster.keys().cloned().collect::<Vec<_>>() {
            let pass = pipeline::begin(&mut self.cluster, &key, &self.settings).unwrap();
            self.cluster.end_pass(&key, Ending::Done);
            let mut writes = Vec::new();
            for write in pass.plan.writes() {
                let old = self.manifest_or_null(write.old.as_deref());
                let new = self.manifest_or_null(write.new.as_deref());
                writes.push(merge_patch(&old, &new));
            }
            assert!(writes.is_empty(), "{key} was not woken for {writes:?}");
            let mut report = pass.report.unwrap();
            pipeline::conclude(
                &pass.function_ingress,
                &self.cluster.owned_by(&key),
                &mut report,
            );
            assert_eq!(
                report.outcome(),
                self.reports[&key].outcome(),
                "{key} was not woken"
            );
        }
    }

    /// Goes through all that is due, in order, with `run` in place of the operator's own work.
    pub fn run_due(
        &mut self,
        mut run: impl FnMut(&mut Self, &WorkItem) -> NextRun,
    ) -> Vec<WorkItem> {
        let mut subjects = Vec::new();
        let mut slots = Slots::new(1);
        while let Some(started) = self.cluster.start_next(&mut slots) {
            let next = run(self, &started.subject);
            subjects.push(started.subject.clone());
            self.cluster
                .schedule
                .finish(started, next, &mut slots, Instant::now());
        }
        subjects
    }

    /// Gives all that is due, and does none of it.
    pub fn take_due(&mut self) -> Vec<WorkItem> {
        self.run_due(|_, _| NextRun::OnChange)
    }

    /// Makes a FunctionIngress back off, as after a pass that failed.
    pub fn back_off(&mut self, name: &str) {
        self.cluster.schedule.wake(&key(name), WakeReason::Change);
        self.run_due(|_, _| NextRun::Backoff);
    }

    /// Deletes a FunctionIngress, and collects its objects.
    pub fn delete_and_collect(&mut self, name: &str) {
        for object in self.cluster.owned_by(&key(name)) {
            self.cluster.remove(object.kind, &object.key);
        }
        self.delete(name);
    }

    /// What the gateway or a Service gets for a request to the class `nginx`, if that is ingress-nginx.
    pub fn request_nginx(&self, host: &str, path: &str) -> String {
        self.request_through(&models::NGINX, &Request::new("nginx", host, path))
    }

    /// What the gateway or a Service gets for a request to the class `traefik`.
    pub fn request_traefik(&self, host: &str, path: &str) -> String {
        self.request_through(&models::TRAEFIK, &Request::new("traefik", host, path))
    }

    /// The path that a request arrives with, or else a description of its answers.
    fn request_through(&self, model: &models::Model, request: &Request) -> String {
        let objects: Vec<_> = self
            .cluster
            .all(Kind::Ingress)
            .chain(self.cluster.all(MIDDLEWARE))
            .collect();
        match &model.serve(&objects.iter().collect::<Vec<_>>(), request)[..] {
            [Answer::Reached { path, .. }] => path.clone(),
            other => format!("{other:?}"),
        }
    }

    pub fn report(&self, name: &str) -> &Report {
        &self.reports[&key(name)]
    }

    /// The status that the operator would write.
    pub fn status(&self, name: &str) -> Value {
        let object = self.cluster.get(Kind::FunctionIngress, &key(name)).unwrap();
        let owned = self.cluster.owned_by(&key(name));
        to_json(status::settle(
            &object,
            self.report(name),
            &owned,
            self.cluster.capabilities(),
            Timestamp::UNIX_EPOCH,
        ))
    }

    /// Each warning, up to its remedy.
    pub fn warnings(&self, name: &str) -> Vec<String> {
        self.report(name)
            .warning_texts()
            .iter()
            .map(|warning| warning.split(';').next().unwrap().to_owned())
            .collect()
    }

    pub fn outcome(&self, name: &str) -> Outcome {
        self.report(name).outcome()
    }

    /// Checks a FunctionIngress's reason, and that its message has these words.
    #[track_caller]
    pub fn assert_outcome(&self, name: &str, reason: Reason, words: &str) {
        let outcome = self.outcome(name);
        assert!(
            outcome.reason == reason && outcome.message.contains(words),
            "{name}: {outcome}"
        );
    }

    #[track_caller]
    pub fn assert_ready(&self, name: &str) {
        self.assert_outcome(name, Reason::Reconciled, "");
    }

    /// An object's manifest, or null.
    pub fn get(&self, kind: Kind, name: &str) -> Value {
        self.manifest_or_null(self.cluster.get(kind, &key(name)).as_ref())
    }

    pub fn ingress(&self, name: &str) -> Value {
        self.get(Kind::Ingress, name)
    }

    /// The manifests of a kind that living FunctionIngresses own.
    pub fn all(&self, kind: Kind) -> Vec<Value> {
        let mut manifests = Vec::new();
        for key in self.cluster.roster.keys() {
            for object in self.cluster.owned_by(key) {
                if object.kind == kind {
                    manifests.push(self.manifest(&object));
                }
            }
        }
        manifests
    }

    fn version(&self, kind: Kind) -> &'static str {
        self.cluster.capabilities().api_version(kind).unwrap()
    }

    fn manifest_or_null(&self, object: Option<&Object>) -> Value {
        match object {
            Some(object) => self.manifest(object),
            None => Value::Null,
        }
    }

    /// An object as the API server would send it.
    fn manifest(&self, object: &Object) -> Value {
        encode(object, self.version(object.kind))
    }
}

/// An object's annotations, less the two records.
pub fn annotations(manifest: &Value) -> Value {
    let mut annotations = manifest["metadata"]["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    annotations.retain(|key, _| {
        key != crate::model::record::ANNOTATION && key != crate::model::record::INCUMBENT_ANNOTATION
    });
    annotations.into()
}

/// The first rule's paths, such as `Exact /a`.
pub fn paths(ingress: &Value) -> Vec<String> {
    let mut paths = Vec::new();
    for path in items(&ingress["spec"]["rules"][0]["http"]["paths"]) {
        let path_type = text(&path["pathType"]).replace("ImplementationSpecific", "");
        let described = format!("{path_type} {}", text(&path["path"]));
        paths.push(described.trim().to_owned());
    }
    paths
}
