//! Whether the objects in a recording are what the operator writes today. Only then does the recording speak for it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::report::Line;
use super::runs::{RUNS, Run, decode_applied, decode_manifest};
use crate::api::{Id, Key, Kind, KindRole, Object, Port, Reported, Status};
use crate::cluster::{Cluster, Namespaces};
use crate::kube::encode;
use crate::model::{Settings, Support};
use crate::pipeline::{self, in_memory};
use crate::proxy;
use crate::served::ParsedObject;

/// A cluster in memory, to which the writes of a recorded case are made again.
struct Replay {
    cluster: Cluster,
    settings: Settings,
    /// The number of writes so far, which serves as a new object's creation time.
    clock: i64,
}

/// Describes the first object that the operator would now write otherwise for a case, if there is one.
pub fn difference(run: &Run, lines: &[Line]) -> Option<String> {
    let mut replay = Replay::new(run);
    for manifest in &run.shared {
        replay.apply(manifest);
    }
    for line in lines {
        match line {
            Line::Applied(manifest) => replay.apply(manifest),
            Line::Deleted { namespace, name } => replay.delete(&Key::new(namespace, name)),
            Line::Written(manifests) => {
                let recorded = Vec::from_iter(manifests.iter().filter_map(decode_manifest));
                replay.answer_policies(&recorded);
                let then = replay.comparable(recorded);
                let now = replay.comparable(replay.written());
                for id in then.keys().chain(now.keys()) {
                    if then.get(id) != now.get(id) {
                        return Some(format!(
                            "{id:?} was {}, and is {}",
                            json!(then.get(id)),
                            json!(now.get(id))
                        ));
                    }
                }
            }
            Line::Setting(_) | Line::Case(_) | Line::Exchange(..) => {}
        }
    }
    None
}

impl Replay {
    /// Starts an empty cluster, with the flags that `hack/conformance` gives its operator.
    fn new(run: &Run) -> Self {
        let setting = &run.setting;
        let mut cluster = pipeline::empty_cluster();
        cluster.set_capabilities(run.capabilities());
        cluster.set_namespaces(Namespaces {
            watched: None,
            functions: vec![setting.namespace.clone()],
            gateway: Some(setting.namespace.clone()),
        });
        let mut settings = Settings {
            gateway_namespace: Some(setting.namespace.clone()),
            ..Settings::default()
        };
        settings.gateway.port = Port::Number(setting.gateway_port.into());
        Self {
            cluster,
            settings,
            clock: 0,
        }
    }

    /// Creates or replaces an object, and lets the operator settle.
    fn apply(&mut self, manifest: &Value) {
        let Some(mut object) = decode_applied(manifest) else {
            return;
        };
        self.clock += 1;
        let old = self.cluster.get(object.kind, &object.key);
        object.meta.created = old.map_or(self.clock, |old| old.meta.created);
        object.meta.uid = format!("uid-{}", object.meta.created);
        self.cluster.put(object, 0);
        in_memory::settle(&mut self.cluster, &self.settings);
    }

    /// Deletes a FunctionIngress with its objects, and lets the operator settle.
    fn delete(&mut self, function_ingress: &Key) {
        for object in self.cluster.owned_by(function_ingress) {
            self.cluster.remove(object.kind, &object.key);
        }
        self.cluster.remove(Kind::FunctionIngress, function_ingress);
        in_memory::settle(&mut self.cluster, &self.settings);
    }

    /// Each policy gets the answer that the real Gateway gave it.
    fn answer_policies(&mut self, recorded: &[Object]) {
        for mut policy in self.written() {
            if !policy.kind.has_role(KindRole::RoutePolicy) {
                continue;
            }
            policy.status = match recorded.iter().find(|other| other.id() == policy.id()) {
                Some(answered) => answered.status.clone(),
                None => Status::Reported(Reported::accepted().into()),
            };
            self.cluster.put(policy, 0);
        }
        in_memory::settle(&mut self.cluster, &self.settings);
    }

    /// Returns every object that a FunctionIngress owns.
    fn written(&self) -> Vec<Object> {
        self.cluster
            .roster
            .keys()
            .flat_map(|key| self.cluster.owned_by(key))
            .collect()
    }

    /// Returns what a proxy reads of each object. A support that no route needs any more is left out, since it is
    /// deleted only after a wait.
    fn comparable(&self, objects: Vec<Object>) -> BTreeMap<Id, Value> {
        let mut needed = Vec::new();
        for object in &objects {
            needed.extend(ParsedObject::of(object, proxy::profiles()).needs());
        }
        let mut all = BTreeMap::new();
        for mut object in objects {
            let provided = ParsedObject::of(&object, proxy::profiles()).provides();
            if let Some(support @ Support::Own(_)) = provided
                && !needed.contains(&support)
            {
                continue;
            }
            object
                .meta
                .annotations
                .remove(crate::model::record::ANNOTATION);
            let version = self
                .cluster
                .capabilities()
                .api_version(object.kind)
                .unwrap();
            let manifest = encode(&object, version);
            all.insert(
                object.id(),
                json!([manifest["metadata"]["annotations"], manifest["spec"]]),
            );
        }
        all
    }
}

#[test]
fn a_recording_of_other_objects_is_told_from_one_of_todays() {
    let run = RUNS.iter().find(|run| run.name == "traefik-3.7").unwrap();
    let lines = &run.cases["prefix"];
    assert_eq!(difference(run, lines), None);

    let text = json!(lines)
        .to_string()
        .replace("/function/fn", "/function/other");
    let changed: Vec<Line> = serde_json::from_str(&text).unwrap();
    assert!(difference(run, &changed).is_some_and(|what| what.contains("/function/other")));
}
