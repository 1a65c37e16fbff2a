//! The annotation in which the operator notes what it owns on an object.
//!
//! Server-side apply would keep this for us, but on Kubernetes 1.17 and 1.18, after a jump across 1.22, and on objects
//! that openfaas/ingress-operator wrote, it leaves dropped fields in place.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::incumbent::IncumbentWrites;
use super::{Mount, Uses};
use crate::api::gateway::{MAX_PARENTS, MAX_RULES};
use crate::api::{Key, Kind, Labels, Object, Spec, annotation, schema_version};
use crate::policy::Fields;

pub use super::incumbent::INCUMBENT_ANNOTATION;

pub const ANNOTATION: &str = "ingress-operator.openfaas.com/record";
/// What the name of an Ingress that holds a host is derived from.
pub const HOST_HOLDER: &str = "master";
const FORMAT: u32 = 1;
/// This limit and the next are twice what the limits on a spec allow for all of its objects together.
const MAX_CLAIMS: usize = 48_000;
const MAX_CLAIM_BYTES: usize = 64 << 20;
/// The most hosts that one object may have. We write 16 at most, but cert-manager and people can add more.
const MAX_HOSTS: usize = 256;
/// The length of the longest namespace, a slash and the longest name.
const MAX_NAME: usize = 63 + 1 + 253;

/// What the operator owns on one object, and what the object was written for. This is stored in clusters: fields may be
/// added, and never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The version of the record's format.
    pub v: u32,
    /// The object's own name, so that a copy made under another is not taken for ours.
    pub name: String,
    /// The FunctionIngress's name, where that is not the object's. It is kept here as backups lose ownerReferences.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// The keys of the annotations that are ours.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub annotations: BTreeSet<String>,
    /// The keys of the labels that are ours.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub labels: BTreeSet<String>,
    /// What the object's paths mean, whichever way the proxy spells them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mounts: Vec<Mount>,
    /// The proxy that the object is written for, so that losing an IngressClass or a CRD changes no rewrite.
    #[serde(rename = "dialect", skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    /// `proxy` was taken from `spec.ingressType`, so it changes with that field.
    #[serde(rename = "byType", skip_serializing_if = "std::ops::Not::not")]
    pub is_known_by_type: bool,
    /// The filters in the object's list that came from the FunctionIngress. Any others, ours aside, were added by hand.
    #[serde(rename = "middlewares", skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<String>,
    /// The object was written from fields that openfaas/ingress-operator's CRD lacks, and that nothing else in the
    /// record shows.
    #[serde(rename = "newerFields", skip_serializing_if = "std::ops::Not::not")]
    pub has_newer_fields: bool,
    /// On an HTTPRoute, the last timeout that was added, and to which generation. If the generation has not grown
    /// since, the timeout was dropped.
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
    /// The fingerprint of the policy of the object's routes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// The kinds of guard in that policy.
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub guards: Fields,
    /// On an HTTPRoute, the kind and name of each policy that attaches to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attached: Vec<(String, String)>,
    /// The object is for the hosts in `redirectFrom`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redirects: bool,
    /// The object was written from `methods` or `variants`.
    #[serde(rename = "variants", skip_serializing_if = "std::ops::Not::not")]
    pub has_variants: bool,
    /// On an Ingress that only takes some of the requests of another, that one's name.
    #[serde(rename = "canaryOf", skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    /// On an HTTPRoute, the mounts whose matches on methods and headers would beat a longer path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outranking: Vec<Mount>,
    /// The object serves one path on one host, until the route's own object can.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub temporary: bool,
    /// On a team's Ingress or HTTPRoute, what it needs grants for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses: Option<Uses>,
}

impl Record {
    /// Reads what we or the incumbent noted on `object`. After a rollback and a second takeover, both have.
    pub fn of(object: &Object) -> Option<Self> {
        let ours = Self::stored_on(object);
        let Some(mut record) = Self::of_incumbent(object) else {
            return ours;
        };
        if let Some(ours) = ours {
            record.annotations.extend(ours.annotations);
            record.filters.extend(ours.filters);
            record.labels = ours.labels;
        }
        Some(record)
    }

    /// Reads our own annotation, unless it was copied from another object or is one that we could not have written.
    fn stored_on(object: &Object) -> Option<Self> {
        let text = object.meta.annotations.get(ANNOTATION)?;
        let record: Self = serde_json::from_str(text).ok()?;
        if record.name != object.key.name() || !record.is_plausible_on(object) {
            return None;
        }
        Some(record)
    }

    fn of_incumbent(object: &Object) -> Option<Self> {
        let IncumbentWrites {
            annotations,
            mounts,
            filters,
            tls,
            secret,
        } = IncumbentWrites::on(object)?;
        Some(Self {
            name: object.key.name().into(),
            annotations,
            mounts,
            filters,
            tls,
            secret,
            ..Self::default()
        })
    }

    /// Whether we could have written this record. Whoever can write the object can forge one, and each
    /// segment of each mount is a claim on every host of every parent.
    fn is_plausible_on(&self, object: &Object) -> bool {
        let most_mounts = self.mounts.len().max(self.outranking.len());
        if self.has_overlong_name(object)
            || self.parents.len() > MAX_PARENTS
            || most_mounts > MAX_RULES
        {
            return false;
        }
        let hosts = match &object.spec {
            Spec::Ingress(spec) => spec.rules.len(),
            Spec::HttpRoute(spec) => spec.hostnames.len(),
            _ => 0,
        };
        let places = hosts.max(1) * self.parents.len().max(1);
        let mut claims = 0;
        let mut bytes = 0;
        for mount in &self.mounts {
            let segments = 1 + mount.ancestors().count();
            claims += segments;
            bytes += segments * mount.path().len();
        }
        hosts <= MAX_HOSTS
            && places.saturating_mul(claims) <= MAX_CLAIMS
            && places.saturating_mul(bytes) <= MAX_CLAIM_BYTES
    }

    fn has_overlong_name(&self, object: &Object) -> bool {
        if let Some(class) = object.class()
            && class.len() > MAX_NAME
        {
            return true;
        }
        for (gateway, listener) in &self.parents {
            if gateway.len() > MAX_NAME || listener.len() > MAX_NAME {
                return true;
            }
        }
        false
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
        let mut added = Labels::new();
        for (key, value) in &object.meta.annotations {
            if !self.annotations.contains(key) {
                added.insert(key.clone(), value.clone());
            }
        }
        added
    }

    /// The secret for which `object`, which has this record, asks cert-manager.
    pub fn requested_secret(&self, object: &Object) -> Option<Key> {
        if object.kind != Kind::Ingress
            || !annotation::asks_for_certificate(&object.meta.annotations)
        {
            return None;
        }
        Some(object.key.sibling(self.secret.as_ref()?))
    }

    /// Writes the record on `object`, all of whose annotations and labels are ours.
    pub fn stamp(mut self, object: &mut Object, owner: &Key) {
        self.v = FORMAT;
        self.name = object.key.name().into();
        self.owner = if object.key == *owner {
            None
        } else {
            Some(owner.name().into())
        };
        self.annotations = object.meta.annotations.keys().cloned().collect();
        self.labels = object.meta.labels.keys().cloned().collect();
        if object.kind == Kind::Ingress && object.key == *owner {
            // A copy with only the name is the least that lets the incumbent update this Ingress after a rollback.
            object.meta.annotations.insert(
                INCUMBENT_ANNOTATION.into(),
                json!({"metadata": {"name": self.name}}).to_string().into(),
            );
        }
        self.store(object);
    }

    /// Writes the record on `object` as it stands.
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
        None => {
            let record = Record::of(object)?;
            record.owner.unwrap_or(record.name)
        }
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
