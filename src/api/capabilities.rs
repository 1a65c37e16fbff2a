//! What a cluster can do, in terms that do not depend on API versions.

use std::collections::{BTreeMap, BTreeSet};

use super::Kind;

/// What the operator works with: the served APIs, less those that the user ruled out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capabilities {
    /// For each kind, the API version in use, or why there is none and what to do about it.
    pub versions: BTreeMap<Kind, Result<&'static str, String>>,
    /// The kinds that the cluster serves, whether or not they are in use.
    pub served: BTreeSet<Kind>,
    /// Whether the FunctionIngress CRD has the status subresource.
    pub has_status: bool,
    /// Whether an Ingress can have `pathType` and `ingressClassName`. Older servers drop them silently.
    pub has_path_type: bool,
    /// Whether controllers from before Kubernetes 1.19 can still read Ingresses.
    pub serves_beta_ingress: bool,
    /// Whether an HTTPRoute can have `timeouts`.
    pub has_route_timeouts: bool,
    /// For each proxy's kind that declares a newer field, whether its CRD has that field. A kind is missing here
    /// while the server has not said.
    pub has_newer_field: BTreeMap<Kind, bool>,
}

impl Capabilities {
    pub fn api_version(&self, kind: Kind) -> Option<&'static str> {
        self.versions.get(&kind)?.as_ref().ok().copied()
    }

    /// Each kind that is in use, with its API version.
    pub fn in_use(&self) -> impl Iterator<Item = (Kind, &'static str)> {
        self.versions
            .keys()
            .filter_map(|&kind| Some((kind, self.api_version(kind)?)))
    }

    /// Why `kind` is not in use, and what to do about it.
    pub fn why_missing(&self, kind: Kind) -> Option<String> {
        self.versions.get(&kind)?.as_ref().err().cloned()
    }
}
