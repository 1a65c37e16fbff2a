//! The objects that exist, as far as they bear on one FunctionIngress's plan.

use super::Mount;
use crate::api::{Id, Object};
use crate::policy::Field;

pub struct Present<'a> {
    pub function_ingress: &'a Object,
    /// The objects that belong to it.
    pub own: &'a [Object],
    /// Other people's objects that have a wanted name.
    pub in_the_way: Vec<Object>,
    /// Shared objects that it has been elected to hold, and that still name an earlier owner.
    pub inherited: Vec<Object>,
    /// Its shared objects that others still need, and nobody has taken over.
    pub needed_by_others: Vec<Id>,
    /// Its shared objects that another's have replaced.
    pub replaced: Vec<Id>,
    /// What has to be withdrawn for want of a grant, unless the plan replaces it.
    pub revoked: Vec<Revoked>,
    /// For an ownerReference to an Ingress.
    pub ingress_version: Option<&'static str>,
}

/// One of the FunctionIngress's objects that serves mounts without a kind of guard that their policy asks for.
#[derive(Clone)]
pub struct UnguardedRoute {
    pub object: Object,
    pub mounts: Vec<Mount>,
    /// The first that is missing.
    pub guard: Field,
}

/// The part of one of a team's objects that its grants do not cover. It is on these hosts, and at these mounts on all.
pub struct Revoked {
    pub object: Object,
    pub hosts: Vec<String>,
    pub mounts: Vec<Mount>,
}
