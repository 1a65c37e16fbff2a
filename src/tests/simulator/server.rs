//! An API server in memory. It can refuse a write, or have the operator killed at one.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use kube::core::Status as ApiStatus;
use serde_json::{Value, json};

use super::reluctance::{Reluctance, is_owned_by};
use crate::api::{Key, Kind, Object, Status};
use crate::kube::{Change, decode, versions};
use crate::proxy::profiles;
use crate::served::ParsedObject;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interruption {
    /// The write with this number is refused, and so is every later attempt at it.
    Refuse(usize),
    /// The operator is killed before the write with this number, and starts again.
    Restart(usize),
}

/// One write of the operator's, with the objects that the proxies served after it.
#[derive(Clone)]
pub struct LoggedWrite {
    pub description: String,
    /// The object as it was stored, or as it was before it was deleted.
    object: Arc<Object>,
    pub served: Vec<Arc<Object>>,
}

impl fmt::Display for LoggedWrite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parsed = ParsedObject::of(&self.object, profiles());
        write!(f, "{}", self.description)?;
        if parsed.record.temporary {
            write!(f, " (temporary)")?;
        }
        for location in parsed.locations() {
            write!(f, " {}{}", location.host, location.mount)?;
        }
        Ok(())
    }
}

#[derive(Clone)]
struct UndeliveredChange {
    object: Arc<Object>,
    is_deletion: bool,
}

#[derive(Clone, Default)]
pub struct Server {
    objects: BTreeMap<(Kind, Key), Arc<Object>>,
    last_version: i64,
    /// The changes that no watch has delivered yet.
    undelivered: Vec<UndeliveredChange>,
    pub log: Vec<LoggedWrite>,
    pub interruption: Option<Interruption>,
    /// The description of the write that is refused for good.
    pub refused: Option<String>,
    pub is_operator_killed: bool,
    pub reluctance: Reluctance,
}

impl Server {
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.values().map(Arc::as_ref)
    }

    pub fn get(&self, kind: Kind, key: &Key) -> Option<&Object> {
        self.objects.get(&(kind, key.clone())).map(Arc::as_ref)
    }

    /// The routes and what they refer to, less those that the Gateway refuses.
    pub fn served(&self) -> Vec<Arc<Object>> {
        let mut served = Vec::new();
        for object in self.objects.values() {
            if object.kind.is_owned()
                && object.kind != Kind::Service
                && !self.reluctance.refuses(object)
            {
                served.push(object.clone());
            }
        }
        served
    }

    /// A user creates or replaces an object.
    pub fn apply(&mut self, kind: Kind, key: &Key, mut manifest: Value) {
        manifest["metadata"]["name"] = json!(key.name());
        manifest["metadata"]["namespace"] = json!(key.namespace());
        let mut object = decode(kind, versions(kind)[0], &manifest.to_string()).unwrap();
        if let Some(old) = self.get(kind, key) {
            object.status = old.status.clone();
        } else if kind == Kind::FunctionIngress {
            // These are the CRD's defaults.
            object.status = Status::Own(json!({"observedGeneration": -1, "schemaVersion": 2}));
        }
        self.store(object);
    }

    /// A user deletes a FunctionIngress, and its objects are collected.
    pub fn delete_with_objects(&mut self, key: &Key) {
        for object in Vec::from_iter(self.owned_by(key).cloned()) {
            self.remove(object.kind, &object.key);
        }
        self.remove(Kind::FunctionIngress, key);
    }

    pub fn owned_by(&self, owner: &Key) -> impl Iterator<Item = &Object> {
        self.objects()
            .filter(move |object| is_owned_by(object, owner))
    }

    /// Stores an object, with the metadata that an API server would give it.
    pub fn store(&mut self, mut object: Object) -> Object {
        self.last_version += 1;
        (object.meta.created, object.meta.generation) = match self.get(object.kind, &object.key) {
            Some(old) if old.spec == object.spec => (old.meta.created, old.meta.generation),
            Some(old) => (old.meta.created, old.meta.generation + 1),
            None => (self.last_version, 1),
        };
        object.meta.uid = format!("uid-{}", object.meta.created);
        object.meta.resource_version = self.last_version.to_string();
        let shared = Arc::new(object.clone());
        self.undelivered.push(UndeliveredChange {
            object: shared.clone(),
            is_deletion: false,
        });
        self.objects
            .insert((object.kind, object.key.clone()), shared);
        object
    }

    pub fn remove(&mut self, kind: Kind, key: &Key) {
        if let Some(old) = self.objects.remove(&(kind, key.clone())) {
            self.last_version += 1;
            let mut last = Arc::unwrap_or_clone(old);
            last.meta.resource_version = self.last_version.to_string();
            self.undelivered.push(UndeliveredChange {
                object: last.into(),
                is_deletion: true,
            });
        }
    }

    /// Gives the changes to one kind that its watch has yet to deliver.
    pub fn take_changes(&mut self, kind: Kind) -> Vec<Change> {
        let mut changes = Vec::new();
        for change in self
            .undelivered
            .extract_if(.., |change| change.object.kind == kind)
        {
            let object = Arc::unwrap_or_clone(change.object);
            changes.push(if change.is_deletion {
                Change::Deleted(object)
            } else {
                Change::Put(object)
            });
        }
        changes
    }

    /// Makes one write of the operator's: a create, an update or a delete.
    pub fn write(&mut self, old: Option<&Object>, new: Option<&Object>) -> kube::Result<Object> {
        let (verb, object) = match (old, new) {
            (None, Some(new)) => ("create", new),
            (Some(_), Some(new)) => ("update", new),
            (_, None) => ("delete", old.unwrap()),
        };
        self.check_version(object, old)?;
        let description = format!("{verb} {object}");
        self.interrupt(&description)?;
        let stored = match new {
            Some(new) if self.has_duplicate_path(new) => {
                return Err(error(400, "the webhook found a duplicate path"));
            }
            Some(new) => self.store(new.clone()),
            None => {
                self.remove(object.kind, &object.key);
                object.clone()
            }
        };
        let served = self.served();
        self.log.push(LoggedWrite {
            description,
            object: stored.clone().into(),
            served,
        });
        Ok(stored)
    }

    pub fn write_status(&mut self, old: &Object, status: &Value) -> kube::Result<Object> {
        self.check_version(old, Some(old))?;
        let mut object = self.get(old.kind, &old.key).unwrap().clone();
        object.status = Status::Own(status.clone());
        Ok(self.store(object))
    }

    fn check_version(&self, object: &Object, expected: Option<&Object>) -> kube::Result<()> {
        match (self.get(object.kind, &object.key), expected) {
            _ if self.is_operator_killed => Err(error(503, "the operator is gone")),
            (None, None) => Ok(()),
            (None, Some(_)) => Err(error(404, "not found")),
            (Some(stored), Some(expected)) if stored.version() == expected.version() => Ok(()),
            (Some(_), _) => Err(error(409, "it has changed")),
        }
    }

    /// Fails a write if it is the one to interrupt, or one that is refused for good.
    fn interrupt(&mut self, write: &str) -> kube::Result<()> {
        let number = self.log.len();
        if self.interruption == Some(Interruption::Restart(number)) {
            self.interruption = None;
            self.is_operator_killed = true;
            return Err(error(503, "the operator is gone"));
        }
        if self.interruption == Some(Interruption::Refuse(number)) {
            self.interruption = None;
            self.refused = Some(write.into());
        }
        if self.refused.as_deref() == Some(write) {
            return Err(error(403, "refused"));
        }
        Ok(())
    }

    /// ingress-nginx's webhook refuses a host and path that another Ingress has, unless either has the canary
    /// annotation.
    fn has_duplicate_path(&self, new: &Object) -> bool {
        let wanted = paths_checked_by_webhook(new);
        let others = self.objects().filter(|other| other.key != new.key);
        others
            .flat_map(paths_checked_by_webhook)
            .any(|path| wanted.contains(&path))
    }
}

fn paths_checked_by_webhook(object: &Object) -> Vec<(&str, &str)> {
    let mut paths = Vec::new();
    if let Some(spec) = object.ingress()
        && object.class() == Some("nginx")
        && !object
            .meta
            .annotations
            .contains_key("nginx.ingress.kubernetes.io/canary")
    {
        for rule in &spec.rules {
            for path in &rule.paths {
                paths.push((rule.host.as_str(), path.text()));
            }
        }
    }
    paths
}

pub fn error(code: u16, message: &str) -> kube::Error {
    kube::Error::Api(
        ApiStatus::failure(message, "Simulated")
            .with_code(code)
            .boxed(),
    )
}
