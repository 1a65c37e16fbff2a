//! An API server in memory, with the operator's copy of it. It can refuse a write, or stop the operator at one.

use std::collections::{BTreeMap, BTreeSet};

use futures::FutureExt;
use serde_json::{Value, json};

use super::Setup;
use crate::api::{Id, Key, Kind, Object, Status};
use crate::cluster::{Cluster, Ending, ListFailure};
use crate::kube::{Restrictions, decode};
use crate::model::{Problem, Reason, Settings};
use crate::pipeline::{self, Applied, Pass, Writer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interruption {
    /// The write with this number is refused, and so is every later attempt at it.
    Refuse(usize),
    /// The operator is killed before the write with this number, and starts again.
    Restart(usize),
}

pub enum Error {
    Refused,
    Killed,
    /// Another pass has changed a shared object.
    Conflict,
}

#[derive(Clone)]
pub struct Server<'a> {
    setup: &'a Setup,
    pub objects: BTreeMap<Id, Object>,
    cache: Cluster,
    clock: i64,
    pub outcomes: BTreeMap<String, Problem>,
    /// Those that were waiting for a neighbour at their last report.
    pub held_up: BTreeSet<String>,
    pub interruption: Option<Interruption>,
    refused: Option<String>,
    /// Each write that was made since this was last cleared, with the objects as it left them.
    pub log: Vec<(String, Vec<Object>)>,
    /// How many passes are planned before any of them is applied.
    pub concurrency: usize,
    /// The pass under way has written something.
    has_written: bool,
}

impl<'a> Server<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let mut server = Self {
            setup,
            objects: BTreeMap::new(),
            cache: pipeline::empty_cluster(),
            clock: 0,
            outcomes: BTreeMap::new(),
            held_up: BTreeSet::new(),
            interruption: None,
            refused: None,
            log: Vec::new(),
            concurrency: 1,
            has_written: false,
        };
        for (class, model) in setup
            .classes
            .iter()
            .filter(|(_, model)| !model.controller.is_empty() && setup.kubernetes >= 18)
        {
            server.apply(
                Kind::IngressClass,
                class,
                json!({"spec": {"controller": model.controller}}),
            );
        }
        if let Some(model) = setup.gateway {
            let listeners = json!([{"name": "http", "protocol": "HTTP", "port": 80}, {"name": "https", "protocol": "HTTPS", "port": 443}]);
            server.apply(
                Kind::GatewayClass,
                "edge",
                json!({"spec": {"controllerName": model.controller}}),
            );
            server.apply(
                Kind::Gateway,
                "edge",
                json!({"spec": {"gatewayClassName": "edge", "listeners": listeners}}),
            );
        }
        if setup
            .served()
            .versions_of(Kind::Middleware)
            .next()
            .is_some()
        {
            server.apply(
                Kind::Middleware,
                "login",
                json!({"spec": {"basicAuth": {"secret": "users"}}}),
            );
            server.apply(
                Kind::Middleware,
                "strip",
                json!({"spec": {"stripPrefix": {"prefixes": ["/unused"]}}}),
            );
        }
        if setup.has_variants {
            let spec = json!({"selector": {"app": "gateway"}, "ports": [{"port": 8080}]});
            server.apply(Kind::Service, "gateway", json!({"spec": spec}));
        }
        server.restart();
        server
    }

    /// The operator forgets all that it knew, and lists everything.
    pub fn restart(&mut self) {
        self.cache = pipeline::empty_cluster();
        self.cache
            .set_capabilities(self.setup.served().capabilities(&Restrictions::default()));
        self.cache.set_list_failure(
            &(Kind::Service, None),
            Some(ListFailure::Forbidden("forbidden".into())),
        );
        self.objects
            .values()
            .for_each(|object| self.cache.put(object.clone(), 0));
    }

    /// A user creates or replaces an object.
    pub fn apply(&mut self, kind: Kind, name: &str, mut manifest: Value) {
        manifest["metadata"]["name"] = json!(name);
        manifest["metadata"]["namespace"] =
            json!(if kind.is_namespaced() { "openfaas" } else { "" });
        self.store(decode(kind, crate::kube::versions(kind)[0], &manifest.to_string()).unwrap());
    }

    /// A user deletes a FunctionIngress, and its objects are collected.
    pub fn collect(&mut self, name: &str) {
        let owned = self.cache.owned_by(&Key::new("openfaas", name));
        owned
            .iter()
            .map(Object::id)
            .chain([(Kind::FunctionIngress, name.into())])
            .for_each(|id| self.remove(&id));
        self.outcomes.remove(name);
    }

    pub fn stop_refusing(&mut self) {
        (self.interruption, self.refused) = (None, None);
    }

    pub fn refuses_a_delete(&self) -> bool {
        self.refused
            .as_ref()
            .is_some_and(|write| write.starts_with("delete"))
    }

    pub fn has_failed_write(&self) -> bool {
        self.outcomes
            .values()
            .any(|outcome| outcome.reason == Reason::WriteFailed)
    }

    /// As when every backoff has run out.
    pub fn retry(&mut self) {
        self.cache.schedule.force_all();
    }

    /// Runs the operator until nothing is due. A Gateway accepts a route only once the operator has nothing to do.
    pub fn run(&mut self) {
        let settings = Settings::default();
        for _ in 0..500 {
            let mut passes = Vec::new();
            while passes.len() < self.concurrency
                && let Some(key) = self.cache.schedule.next_due(|key| {
                    passes
                        .iter()
                        .all(|pass: &Pass| pass.function_ingress.key != *key)
                })
            {
                passes.extend(pipeline::begin(&mut self.cache, &key, &settings));
            }
            if passes.is_empty() && !self.accept_routes() {
                return;
            }
            // The younger is the quicker.
            if !passes.into_iter().rev().all(|pass| self.carry_out(pass)) {
                self.restart();
            }
        }
        panic!(
            "the operator never settles: {:#?}",
            Vec::from_iter(self.log.iter().take(40).map(|(write, _)| write))
        );
    }

    /// False if the operator is killed.
    fn carry_out(
        &mut self,
        Pass {
            function_ingress: Object { key, .. },
            plan,
            report,
        }: Pass,
    ) -> bool {
        self.has_written = false;
        let applied = pipeline::apply(&plan, self).now_or_never().unwrap();
        let is_passing = matches!(applied, Applied::Failed(Error::Conflict));
        self.cache.end_pass(
            &key,
            if is_passing {
                Ending::Done
            } else {
                applied.ending()
            },
        );
        let outcome = match applied {
            Applied::Done(Some(Error::Killed)) | Applied::Failed(Error::Killed) => return false,
            Applied::Done(_) => report.map(|report| {
                // A worse problem would hide this one.
                let is_held_up = report
                    .problems
                    .iter()
                    .any(|problem| problem.message.contains("has to update its route"));
                if is_held_up {
                    self.held_up.insert(key.name().into())
                } else {
                    self.held_up.remove(key.name())
                };
                report.outcome()
            }),
            Applied::Paused | Applied::Failed(Error::Conflict) => {
                self.cache.schedule.force(&key);
                None
            }
            Applied::Failed(Error::Refused) => {
                self.cache.schedule.back_off(&key);
                self.held_up.remove(key.name());
                Some(Reason::WriteFailed.because("refused"))
            }
        };
        self.outcomes
            .extend(outcome.map(|outcome| (key.name().into(), outcome)));
        true
    }

    fn accept_routes(&mut self) -> bool {
        let mut answered = Vec::new();
        for route in self.objects.values() {
            let Some(spec) = route.http_route() else {
                continue;
            };
            let conditions = json!([{"type": "Accepted", "status": "True", "observedGeneration": route.meta.generation}]);
            let parents: Vec<_> = spec
                .parent_refs
                .iter()
                .map(|parent| json!({"parentRef": parent, "conditions": conditions}))
                .collect();
            let status =
                Status::Reported(serde_json::from_value(json!({"parents": parents})).unwrap());
            answered.extend((route.status != status).then(|| Object {
                status,
                ..route.clone()
            }));
        }
        // A policy is answered only while its route exists.
        for policy in self.objects.values() {
            let Some(spec) = policy.attached() else {
                continue;
            };
            let conditions = json!([{"type": "Accepted", "status": "True", "observedGeneration": policy.meta.generation}]);
            let status = Status::Reported(
                serde_json::from_value(json!({"ancestors": [{"conditions": conditions}]})).unwrap(),
            );
            let has_route = self
                .objects
                .contains_key(&(Kind::HttpRoute, spec.target_refs[0].name.clone()));
            answered.extend((has_route && policy.status != status).then(|| Object {
                status,
                ..policy.clone()
            }));
        }
        answered.into_iter().map(|route| self.store(route)).count() > 0
    }

    fn store(&mut self, mut object: Object) -> Object {
        self.clock += 1;
        let old = self.objects.get(&object.id());
        object.meta.created = old.map_or(self.clock, |old| old.meta.created);
        object.meta.generation = old.map_or(1, |old| {
            old.meta.generation + i64::from(old.spec != object.spec)
        });
        (object.meta.uid, object.meta.resource_version) = (
            format!("uid-{}", object.meta.created),
            self.clock.to_string(),
        );
        self.objects.insert(object.id(), object.clone());
        self.cache.put(object.clone(), 0);
        object
    }

    fn remove(&mut self, id: &Id) {
        if let Some(object) = self.objects.remove(id) {
            self.cache.remove(object.kind, &object.key);
        }
    }

    fn admit(
        &mut self,
        verb: &str,
        object: &Object,
        old: Option<&Object>,
    ) -> Result<String, Error> {
        let write = format!("{verb} {object}");
        let stored = self
            .objects
            .get(&object.id())
            .map(|stored| &stored.meta.resource_version);
        if stored != old.map(|old| &old.meta.resource_version) {
            assert!(self.concurrency > 1, "{write} is made from a stale object");
            return Err(Error::Conflict);
        }
        match self
            .interruption
            .take_if(|(Interruption::Refuse(at) | Interruption::Restart(at))| *at == self.log.len())
        {
            Some(Interruption::Restart(_)) => return Err(Error::Killed),
            Some(Interruption::Refuse(_)) => self.refused = Some(write.clone()),
            None => {}
        }
        let is_refused = self.refused.as_ref() == Some(&write)
            || (verb != "delete" && self.is_duplicate(object));
        if is_refused {
            Err(Error::Refused)
        } else {
            Ok(write)
        }
    }

    /// ingress-nginx's webhook refuses a host and path that another Ingress has, unless either has the canary annotation.
    fn is_duplicate(&self, new: &Object) -> bool {
        fn paths(object: &Object) -> Vec<(&String, &Option<String>)> {
            let is_checked = object.class() == Some("nginx")
                && !object
                    .meta
                    .annotations
                    .contains_key("nginx.ingress.kubernetes.io/canary");
            let rules = object
                .ingress()
                .filter(|_| is_checked)
                .into_iter()
                .flat_map(|spec| &spec.rules);
            rules
                .flat_map(|rule| rule.paths.iter().map(|path| (&rule.host, &path.path)))
                .collect()
        }
        let wanted = paths(new);
        self.objects
            .values()
            .filter(|other| other.key != new.key)
            .flat_map(paths)
            .any(|path| wanted.contains(&path))
    }

    fn note(&mut self, write: String) {
        self.has_written = true;
        self.log.push((
            write,
            self.objects
                .values()
                .filter(|object| object.kind.is_owned())
                .cloned()
                .collect(),
        ));
    }
}

impl Writer for Server<'_> {
    type Error = Error;

    async fn put(&mut self, old: Option<&Object>, new: &Object) -> Result<Object, Error> {
        let write = self.admit(if old.is_some() { "update" } else { "create" }, new, old)?;
        let stored = self.store(new.clone());
        self.note(write);
        Ok(stored)
    }

    async fn delete(&mut self, old: &Object) -> Result<(), Error> {
        let write = self.admit("delete", old, Some(old))?;
        self.remove(&old.id());
        self.note(write);
        Ok(())
    }

    fn is_refusal(error: &Error) -> bool {
        matches!(error, Error::Refused)
    }

    fn pause_has_elapsed(&mut self) -> bool {
        !self.has_written
    }
}
