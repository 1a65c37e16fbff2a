//! The annotation in which the operator notes what it owns on an object.
//!
//! Server-side apply would keep this for us, but on 1.17 and 1.18, after a jump across 1.22, and on objects
//! that openfaas/ingress-operator wrote, it leaves dropped fields in place.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::capabilities::Kind;
use crate::model::{Mount, annotation};
use crate::object::{Key, Object, text};

pub const ANNOTATION: &str = "ingress-operator.openfaas.com/record";
/// Where openfaas/ingress-operator, the incumbent, keeps the whole FunctionIngress.
pub const INCUMBENT_ANNOTATION: &str = "com.openfaas.spec";
const FORMAT: u32 = 1;

/// This is stored in clusters: fields may be added, and never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    v: u32,
    /// The object's own name, so that a copy made under another is not taken for ours.
    name: String,
    /// The FunctionIngress, where its name is not the object's. Backups lose ownerReferences.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub annotations: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub labels: BTreeSet<String>,
    /// What the object's paths mean, whichever way the dialect spells them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mounts: Vec<Mount>,
    /// Kept so that an IngressClass or CRD that drops out of sight changes no rewrite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<String>,
    /// On an HTTPRoute, each Gateway and listener, whichever way the route attaches to them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<(String, String)>,
    /// On an F5 NGINX master, its rank among those who could own it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub master: Option<u8>,
    /// `spec.tls` is ours.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tls: bool,
    /// The secret whose certificate has to cover the object's hosts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl Record {
    /// What we or the incumbent noted on `object`. After a rollback and a second takeover, that is both.
    pub fn of(object: &Object) -> Option<Self> {
        let ours = object.meta.annotations.get(ANNOTATION).and_then(|text| serde_json::from_str::<Self>(text).ok());
        let ours = ours.filter(|record| record.name == object.key.name());
        match (ours, incumbent_record(object)) {
            (Some(ours), Some(mut theirs)) => {
                theirs.annotations.extend(ours.annotations);
                theirs.labels = ours.labels;
                Some(theirs)
            }
            (ours, theirs) => ours.or(theirs),
        }
    }

    /// Writes the record on `object`, all of whose annotations and labels are ours.
    pub fn stamp(mut self, object: &mut Object, owner: &Key) {
        self.v = FORMAT;
        self.name = object.key.name().into();
        self.owner = (object.key != *owner).then(|| owner.name().into());
        self.annotations = object.meta.annotations.keys().cloned().collect();
        self.labels = object.meta.labels.keys().cloned().collect();
        let annotations = &mut object.meta.annotations;
        if object.kind == Kind::Ingress && object.key == *owner {
            // The least that lets the incumbent update this Ingress after a rollback.
            annotations.insert(INCUMBENT_ANNOTATION.into(), json!({"metadata": {"name": self.name}}).to_string());
        }
        annotations.insert(ANNOTATION.into(), serde_json::to_string(&self).unwrap_or_default());
    }
}

/// The FunctionIngress that `object` belongs to. UIDs are not compared, because a restored backup has new ones.
pub fn owner_of(object: &Object) -> Option<Key> {
    if !object.kind.is_written() {
        return None;
    }
    let name = match object.controller() {
        Some(owner) if owner.kind == "FunctionIngress" && owner.api_version.starts_with("openfaas.com/") => {
            owner.name.clone()
        }
        Some(_) => return None,
        None => Record::of(object).map(|record| record.owner.unwrap_or(record.name))?,
    };
    Some(object.key.sibling(&name))
}

/// Works out from the incumbent's copy of the FunctionIngress what it wrote, and what it failed to remove.
fn incumbent_record(object: &Object) -> Option<Record> {
    let ingress = object.ingress()?;
    let annotations = &object.meta.annotations;
    let copy: Value = serde_json::from_str(annotations.get(INCUMBENT_ANNOTATION)?).ok()?;
    let spec = copy.get("spec").filter(|_| copy["metadata"]["name"] == object.key.name())?;

    let mut target = format!("/function/{}", text(&spec["function"]));
    if let namespace = text(&spec["functionNamespace"])
        && !namespace.is_empty()
    {
        target = format!("{target}.{namespace}");
    }
    let holds = |key: &str, value: &str| annotations.get(key).is_some_and(|found| found == value);
    let tls = spec["tls"]["enabled"] == true;
    let issuer = spec["tls"]["issuerRef"]["name"].as_str();
    let was_traefik = holds("traefik.ingress.kubernetes.io/rewrite-target", &target);
    let by_value = [
        ("nginx.ingress.kubernetes.io/rewrite-target", format!("{target}/$1")),
        ("zalando.org/skipper-filter", format!("setPath(\"{target}\")")),
        ("traefik.ingress.kubernetes.io/rewrite-target", target.clone()),
    ];
    let generated = (by_value.iter().filter(|(key, value)| holds(key, value)).map(|(key, _)| *key))
        .chain(was_traefik.then_some("traefik.ingress.kubernetes.io/rule-type"))
        .chain(
            [annotation::ISSUER, annotation::CLUSTER_ISSUER]
                .into_iter()
                .filter(|key| tls || issuer.is_some_and(|name| holds(key, name))),
        );
    let copied = copy["metadata"]["annotations"].as_object().into_iter().flat_map(|map| map.keys().cloned());
    let path = Some(text(&spec["path"])).filter(|path| !path.is_empty()).unwrap_or("/");
    Some(Record {
        name: object.key.name().into(),
        annotations: generated.map(String::from).chain(copied).collect(),
        mounts: Mount::parse(path, None).into_iter().collect(),
        tls,
        secret: ingress.tls.first().and_then(|entry| entry.secret.clone()).filter(|_| tls),
        ..Record::default()
    })
}
