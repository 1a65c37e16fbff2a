//! The annotation in which the operator notes what it owns on an object.
//!
//! Server-side apply would keep this for us, but on 1.17 and 1.18, after a jump across 1.22, and on objects
//! that openfaas/ingress-operator wrote, it leaves dropped fields in place.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mount, Uses, incumbent};
use crate::api::gateway::{MAX_PARENTS, MAX_RULES};
use crate::api::{Key, Kind, Labels, Object, Spec, annotation, schema_version};
use crate::policy::Fields;

pub const ANNOTATION: &str = "ingress-operator.openfaas.com/record";
/// Where openfaas/ingress-operator, the incumbent, keeps the whole FunctionIngress.
pub const INCUMBENT_ANNOTATION: &str = "com.openfaas.spec";
/// What the name of an Ingress that holds a host is derived from.
pub const HOST_HOLDER: &str = "master";
const FORMAT: u32 = 1;
/// These are twice what the limits on a spec allow for all of its objects together.
const MAX_CLAIMS: usize = 48_000;
const MAX_CLAIM_BYTES: usize = 64 << 20;
/// We write 16 at most. cert-manager and people can add more.
const MAX_HOSTS: usize = 256;
/// A namespace, a slash and a name.
const MAX_NAME: usize = 63 + 1 + 253;

/// This is stored in clusters: fields may be added, and never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub v: u32,
    /// The object's own name, so that a copy made under another is not taken for ours.
    pub name: String,
    /// The FunctionIngress, where its name is not the object's. Backups lose ownerReferences.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub annotations: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub labels: BTreeSet<String>,
    /// What the object's paths mean, whichever way the proxy spells them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mounts: Vec<Mount>,
    /// The proxy that it is written for, so that losing an IngressClass or a CRD changes no rewrite.
    #[serde(rename = "dialect", skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    /// That was taken from `spec.ingressType`, so it changes with that field.
    #[serde(rename = "byType", skip_serializing_if = "std::ops::Not::not")]
    pub is_known_by_type: bool,
    /// The filters in its list that came from the FunctionIngress. Any others, ours aside, were added by hand.
    #[serde(rename = "middlewares", skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<String>,
    /// It was written from fields that openfaas/ingress-operator's CRD lacks, and that nothing else in it shows.
    #[serde(rename = "newerFields", skip_serializing_if = "std::ops::Not::not")]
    pub has_newer_fields: bool,
    /// On an HTTPRoute, the last timeout that was added, and to which generation. If that has not grown, it was dropped.
    #[serde(rename = "timeoutsAdded", skip_serializing_if = "Option::is_none")]
    pub timeouts_added: Option<(String, i64)>,
    /// On an HTTPRoute, each Gateway and listener, whichever way the route attaches to them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<(String, String)>,
    /// On an Ingress that has a host for all who share it, its rank among those who could.
    #[serde(rename = "master", skip_serializing_if = "Option::is_none")]
    pub host_rank: Option<u8>,
    /// `spec.tls` is ours.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tls: bool,
    /// The secret whose certificate has to cover the object's hosts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// The fingerprint of its routes' policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// The kinds of guard in that policy.
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub guards: Fields,
    /// On an HTTPRoute, the kind and name of each policy that attaches to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attached: Vec<(String, String)>,
    /// It is for the hosts in `redirectFrom`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redirects: bool,
    /// It was written from `methods` or `variants`.
    #[serde(rename = "variants", skip_serializing_if = "std::ops::Not::not")]
    pub has_variants: bool,
    /// On an Ingress that only takes some of the requests of another, that one's name.
    #[serde(rename = "canaryOf", skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    /// On an HTTPRoute, the mounts whose matches on methods and headers would beat a longer path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outranking: Vec<Mount>,
    /// It serves one path on one host, until the route's own object can.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub temporary: bool,
    /// On a team's Ingress or HTTPRoute, what it needs grants for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses: Option<Uses>,
}

impl Record {
    /// What we or the incumbent noted on `object`. After a rollback and a second takeover, that is both.
    pub fn of(object: &Object) -> Option<Self> {
        let ours = object
            .meta
            .annotations
            .get(ANNOTATION)
            .and_then(|text| serde_json::from_str::<Self>(text).ok());
        let ours = ours
            .filter(|record| record.name == object.key.name() && record.is_plausible_on(object));
        match (ours, incumbent::record(object)) {
            (Some(ours), Some(mut theirs)) => {
                theirs.annotations.extend(ours.annotations);
                theirs.filters.extend(ours.filters);
                theirs.labels = ours.labels;
                Some(theirs)
            }
            (ours, theirs) => ours.or(theirs),
        }
    }

    /// Whether we could have written this record. Whoever can write the object can forge one, and each
    /// segment of each mount is a claim on every host of every parent.
    fn is_plausible_on(&self, object: &Object) -> bool {
        let is_name = |name: &str| name.len() <= MAX_NAME;
        let has_plain_names = object.class().is_none_or(is_name)
            && self
                .parents
                .iter()
                .all(|(gateway, listener)| is_name(gateway) && is_name(listener));
        let most_mounts = self.mounts.len().max(self.outranking.len());
        if !has_plain_names || self.parents.len() > MAX_PARENTS || most_mounts > MAX_RULES {
            return false;
        }
        let hosts = match &object.spec {
            Spec::Ingress(spec) => spec.rules.len(),
            Spec::HttpRoute(spec) => spec.hostnames.len(),
            _ => 0,
        };
        let places = hosts.max(1) * self.parents.len().max(1);
        let (mut claims, mut bytes) = (0, 0);
        for mount in &self.mounts {
            let segments = 1 + mount.ancestors().count();
            claims += segments;
            bytes += segments * mount.path().len();
        }
        hosts <= MAX_HOSTS
            && places.saturating_mul(claims) <= MAX_CLAIMS
            && places.saturating_mul(bytes) <= MAX_CLAIM_BYTES
    }

    /// The version of our CRD that has all the fields that its object was written from.
    pub fn schema_version(&self) -> i64 {
        if self.policy.is_some() || self.redirects || self.has_variants {
            schema_version::WITH_POLICY
        } else {
            schema_version::FIRST
        }
    }

    /// The annotations that others have put on `object`, which has this record.
    pub fn added_by_hand(&self, object: &Object) -> Labels {
        let theirs = object
            .meta
            .annotations
            .iter()
            .filter(|(key, _)| !self.annotations.contains(*key));
        theirs
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    /// The secret for which `object`, which has this record, asks cert-manager.
    pub fn asks_for(&self, object: &Object) -> Option<Key> {
        let asks = object.kind == Kind::Ingress
            && annotation::asks_for_certificate(&object.meta.annotations);
        self.secret
            .as_ref()
            .filter(|_| asks)
            .map(|name| object.key.sibling(name))
    }

    /// Writes the record on `object`, all of whose annotations and labels are ours.
    pub fn stamp(mut self, object: &mut Object, owner: &Key) {
        self.v = FORMAT;
        self.name = object.key.name().into();
        self.owner = (object.key != *owner).then(|| owner.name().into());
        self.annotations = object.meta.annotations.keys().cloned().collect();
        self.labels = object.meta.labels.keys().cloned().collect();
        if object.kind == Kind::Ingress && object.key == *owner {
            // The least that lets the incumbent update this Ingress after a rollback.
            object.meta.annotations.insert(
                INCUMBENT_ANNOTATION.into(),
                json!({"metadata": {"name": self.name}}).to_string().into(),
            );
        }
        self.store(object);
    }

    pub fn store(&self, object: &mut Object) {
        object.meta.annotations.insert(
            ANNOTATION.into(),
            serde_json::to_string(self).unwrap_or_default().into(),
        );
    }
}

/// The FunctionIngress that `object` belongs to. UIDs are not compared, because a restored backup has new ones.
pub fn owner_of(object: &Object) -> Option<Key> {
    if !object.kind.is_owned() {
        return None;
    }
    let name = match object.controller() {
        Some(owner)
            if owner.kind == "FunctionIngress"
                && owner.api_version.starts_with("openfaas.com/") =>
        {
            owner.name.clone()
        }
        Some(_) => return None,
        None => Record::of(object).map(|record| record.owner.unwrap_or(record.name))?,
    };
    Some(object.key.sibling(&name))
}

/// The FunctionIngressSet that made a FunctionIngress.
pub fn set_of(function_ingress: &Object) -> Option<Key> {
    let name = match function_ingress.controller() {
        Some(owner) if owner.kind == Kind::FunctionIngressSet.name() => owner.name.clone(),
        Some(_) => return None,
        None => Record::of(function_ingress)?.owner?,
    };
    Some(function_ingress.key.sibling(&name))
}

/// Whether an annotation is about the object's owner or its certificate, and not about its requests.
pub fn is_bookkeeping(key: &str) -> bool {
    [ANNOTATION, INCUMBENT_ANNOTATION].contains(&key) || annotation::FOR_CERTIFICATES.contains(&key)
}
