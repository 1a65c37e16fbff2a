//! Whether the objects in a recording are what the operator writes today. Only then does the recording speak for it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::report::Line;
use super::{RUNS, Run, applied, object};
use crate::api::{Capabilities, Id, Key, Kind, KindRole, Object, Port, Reported, Status};
use crate::cluster::{Cluster, Namespaces};
use crate::kube::{Restrictions, ServedApis, encode};
use crate::model::{Settings, Support};
use crate::pipeline::{self, in_memory};
use crate::proxy;
use crate::proxy::envoy_gateway::kinds::SECURITY_POLICY;
use crate::served::ParsedObject;

struct Replay {
    cluster: Cluster,
    settings: Settings,
    clock: i64,
}

/// The first object that the operator would now write otherwise for a case, if there is one.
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
                let recorded = Vec::from_iter(manifests.iter().filter_map(object));
                replay.answer_policies(&recorded);
                let (then, now) = (
                    replay.comparable(recorded),
                    replay.comparable(replay.written()),
                );
                if let Some(id) = then
                    .keys()
                    .chain(now.keys())
                    .find(|id| then.get(id) != now.get(id))
                {
                    return Some(format!(
                        "{id:?} was {}, and is {}",
                        json!(then.get(id)),
                        json!(now.get(id))
                    ));
                }
            }
            Line::Setting(_) | Line::Case(_) | Line::Exchange(..) => {}
        }
    }
    None
}

impl Run {
    /// What the operator found in the cluster of this run.
    pub(super) fn capabilities(&self) -> Capabilities {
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

impl Replay {
    /// With the flags that `hack/conformance` gives its operator.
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

    fn apply(&mut self, manifest: &Value) {
        let Some(mut object) = applied(manifest) else {
            return;
        };
        self.clock += 1;
        let old = self.cluster.get(object.kind, &object.key);
        object.meta.created = old.map_or(self.clock, |old| old.meta.created);
        object.meta.uid = format!("uid-{}", object.meta.created);
        self.cluster.put(object, 0);
        in_memory::settle(&mut self.cluster, &self.settings);
    }

    fn delete(&mut self, function_ingress: &Key) {
        for object in self.cluster.owned_by(function_ingress) {
            self.cluster.remove(object.kind, &object.key);
        }
        self.cluster.remove(Kind::FunctionIngress, function_ingress);
        in_memory::settle(&mut self.cluster, &self.settings);
    }

    /// Each policy gets the answer that the real Gateway gave it.
    fn answer_policies(&mut self, recorded: &[Object]) {
        for mut policy in self
            .written()
            .into_iter()
            .filter(|object| object.kind.has_role(KindRole::RoutePolicy))
        {
            policy.status = match recorded.iter().find(|other| other.id() == policy.id()) {
                Some(answered) => answered.status.clone(),
                None => Status::Reported(Reported::accepted().into()),
            };
            self.cluster.put(policy, 0);
        }
        in_memory::settle(&mut self.cluster, &self.settings);
    }

    fn written(&self) -> Vec<Object> {
        self.cluster
            .roster
            .keys()
            .flat_map(|key| self.cluster.owned_by(key))
            .collect()
    }

    /// What a proxy reads of each. One that no route needs any more is left out, since it is deleted only after a wait.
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
            let manifest = encode(
                &object,
                self.cluster
                    .capabilities()
                    .api_version(object.kind)
                    .unwrap(),
            );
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
