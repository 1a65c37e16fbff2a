//! The objects that exist, as far as they bear on one FunctionIngress's plan.

use super::Mount;
use crate::api::{Id, Object};
use crate::policy::PolicyField;

/// What the planner has to know of the cluster, besides the objects that are wanted.
pub struct Present<'a> {
    pub function_ingress: &'a Object,
    /// The objects that belong to the FunctionIngress.
    pub own: &'a [Object],
    /// Other people's objects that have a wanted name.
    pub in_the_way: Vec<Object>,
    /// Shared objects that the FunctionIngress has been elected to hold, and that still name an earlier owner.
    pub inherited: Vec<Object>,
    /// The FunctionIngress's shared objects that others still need, and that nobody has taken over.
    pub needed_by_others: Vec<Id>,
    /// The FunctionIngress's shared objects that another's have replaced.
    pub replaced: Vec<Id>,
    /// What has to be withdrawn for want of a grant, unless the plan replaces it.
    pub revoked: Vec<Revoked>,
    /// The `apiVersion` that an ownerReference to an Ingress has to name.
    pub ingress_version: Option<&'static str>,
}

/// One of the FunctionIngress's objects that serves mounts without a kind of guard that their policy asks for.
#[derive(Clone)]
pub struct UnguardedRoute {
    pub object: Object,
    pub mounts: Vec<Mount>,
    /// The first guard that is missing.
    pub guard: PolicyField,
}

/// The part of a team's object that the team's grants do not cover: all of `hosts`, and `mounts` on every host.
pub struct Revoked {
    pub object: Object,
    pub hosts: Vec<String>,
    pub mounts: Vec<Mount>,
}
