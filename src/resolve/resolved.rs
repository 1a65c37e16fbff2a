//! A valid spec, with the answer to every question that spelling its routes could ask of the cluster.
//!
//! To *spell* a route is to write it in the form that one proxy understands. Its *mount* is the part of a host that it
//! claims, and a *location* is a mount on one host of one class or Gateway. A *team* is a watched namespace other than
//! the OpenFaaS gateway's.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::cert_manager::CertificateSpec;
use crate::api::gateway::ParentReference;
use crate::api::{Backend, Key, Object, ServiceSpec};
use crate::cluster::{Contention, View};
use crate::model::{
    Conditions, ListenerSet, Location, Mount, NoServiceToCopy, Parent, Problem, Route, ValidSpec,
    Warning,
};
use crate::served::{Filters, Profile};

/// What this stage hands to the proxies.
pub struct Resolved<'a> {
    pub spec: &'a ValidSpec,
    /// The objects that belong to the FunctionIngress now. Some choices stay as they were made there.
    pub own: &'a [Object],
    /// The cluster, for the questions that only one proxy has.
    pub view: &'a View<'a>,
    pub filters: Filters,
    /// `None` if no Ingress is wanted.
    pub class: Option<Result<OnClass<'a>, Problem>>,
    /// `None` if no HTTPRoute is wanted.
    pub gateways: Option<Result<OnGateways<'a>, Problem>>,
    /// `Some` if this FunctionIngress is the one that asks for its secret's certificate.
    pub certificate: Option<CertificateRequest>,
    pub contention: Contention,
    /// `None` unless the spec is a team's.
    pub team: Option<ForTeam>,
    /// The `apiVersion` for an ownerReference to an HTTPRoute.
    pub route_version: &'static str,
}

/// What it takes for a team's routes to get to the gateway.
pub struct ForTeam {
    /// The number of the gateway's port, or why the Service that stands for it cannot be written.
    pub port: Result<i32, Problem>,
    /// Why ReferenceGrants can be neither read nor written.
    pub no_reference_grants: Option<String>,
    /// The team's grants are for its hosts as a whole, and not only for paths on them.
    pub has_whole_hosts: bool,
}

/// A route, and how it stands among other FunctionIngresses' routes and other people's Ingresses.
pub struct PlacedRoute<'a> {
    pub route: &'a Route,
    /// The locations that others hold. If there is any, the route is withheld.
    pub lost: Vec<Location>,
    /// At a lost location, the holder matches only some methods, and a shorter mount would get the others.
    pub is_lost_to_methods: bool,
    /// Another FunctionIngress serves one of its locations too.
    pub has_rival: bool,
    /// Such a rival is about to leave the location.
    pub is_swapping: bool,
}

/// An ingress class.
#[derive(Default)]
pub struct Class {
    pub name: String,
    /// The name goes in `spec.ingressClassName`, and not in the annotation.
    pub in_spec: bool,
    /// The IngressClass's `spec.controller`.
    pub controller: Option<String>,
    /// IngressClasses can be read, and none has this name.
    pub is_missing: bool,
    /// Why the IngressClass cannot be read for now. The routes are refused meanwhile, as the proxy would be a guess.
    pub in_doubt: Option<String>,
    /// Only `spec.ingressType` says which proxy serves it.
    pub is_known_by_type: bool,
}

/// The routes as they stand on an ingress class.
pub struct OnClass<'a> {
    pub proxy: &'static Profile,
    /// Each route with its neighbours on each host, in the order of [`ValidSpec::hosts_of`].
    pub routes: Vec<(PlacedRoute<'a>, Vec<Neighbours>)>,
    pub context: ClassContext,
    /// Why it seems that no controller would serve an Ingress.
    pub unserved: Option<Problem>,
}

/// What spelling a route as an Ingress can depend on, apart from the route and its neighbours.
#[derive(Default)]
pub struct ClassContext {
    pub class: Class,
    pub has_path_type: bool,
    /// Controllers from before Kubernetes 1.19 can still read the Ingress.
    pub serves_beta_ingress: bool,
}

/// The other routes on a host, as far as they change how a route has to be spelt.
#[derive(Clone, Copy, Default)]
pub struct Neighbours {
    /// For a Prefix: another route has the same path as Exact.
    pub exact_twin: bool,
    /// For a Prefix: there is such an Exact route, even if it is only planned or is about to go.
    pub has_exact: bool,
    /// For an Exact path: another route has it as a Prefix, give or take a trailing slash.
    pub prefix_twin: bool,
    /// For an Exact path, a regex or a route that bypasses the gateway: the length of the longest Prefix above it,
    /// which is 0 for the root. A team's bypass route has at least 0, even with nothing above it.
    pub above: Option<usize>,
    /// For a route that bypasses the gateway, on ingress-nginx: its path may be read as a regex. That is so if a
    /// FunctionIngress's route on the host is rewritten, or is written as a regex because the webhook would refuse its
    /// path, such as `/v1.0`. Any route of this spec through the gateway counts, even with `rewrite: false`. If the
    /// route has `pathType: Exact` or `Prefix`, so does someone else's Ingress with a rewrite or `use-regex`.
    pub rewrites: bool,
    /// For a route that bypasses the gateway, on ingress-nginx: a FunctionIngress's route on the host has a regex of
    /// the user's own.
    pub regexes: bool,
}

/// The routes as they stand on the Gateways in `parentRefs`.
pub struct OnGateways<'a> {
    /// For each parent, its implementation, or why no rewrite can be written for it.
    pub proxies: Vec<Result<&'static Profile, Problem>>,
    pub routes: Vec<PlacedRoute<'a>>,
    /// The number of each back end's port.
    pub ports: BTreeMap<&'a Backend, Result<i32, Problem>>,
    /// For each mount, the shorter ones that could take its requests, and with which conditions.
    pub outranking: BTreeMap<Mount, BTreeSet<(Mount, Conditions)>>,
    /// The gateway's Service, or why it cannot be copied.
    pub gateway_service: Result<ServiceSpec, NoServiceToCopy>,
    pub attachment: Attachment,
    /// The listeners for the hosts in `redirectFrom`.
    pub redirect_attachment: Option<Attachment>,
    /// The policies on the Gateways themselves, into which those of the routes are merged.
    pub gateways_policies: Vec<Object>,
    /// The cluster's HTTPRoutes can have timeouts.
    pub has_timeouts: bool,
}

/// The listeners that the routes attach to.
#[derive(Default)]
pub struct Attachment {
    /// The `parentRefs` of the routes that serve.
    pub serving: Vec<ParentReference>,
    /// The `parentRefs` of the routes that redirect to HTTPS.
    pub redirecting: Vec<ParentReference>,
    /// The ListenerSets that this FunctionIngress holds.
    pub listener_sets: Vec<ListenerSet>,
    /// Gateways and listeners that are missing, or that would refuse the routes.
    pub flaws: Vec<Problem>,
    /// Why others' ListenerSets do not serve the routes yet.
    pub delays: Vec<Problem>,
    pub warnings: Vec<Warning>,
    /// Clients have to use HTTPS.
    pub https: bool,
    /// The port that clients have to name.
    pub port: Option<i32>,
}

/// The certificate that this FunctionIngress asks cert-manager for, on behalf of all who share its secret.
pub struct CertificateRequest {
    pub secret: Key,
    /// The spec's hosts, then those of everyone who shares the secret.
    pub hosts: Vec<String>,
    pub by: Requester,
}

/// What does the asking for a certificate.
pub enum Requester {
    /// An Ingress asks with annotations. `owner` is the Ingress that the Certificate names as its owner.
    Ingress { owner: Option<String> },
    /// An HTTPRoute cannot ask, so the operator writes the Certificate.
    Operator { existing: Option<CertificateSpec> },
    /// The operator would write the Certificate, but cannot.
    Nobody(Problem),
}

impl Resolved<'_> {
    /// Whether the Ingresses may say which certificate their hosts have. A certificate is for a whole host, so a team
    /// that is granted only `example.com/shop` may not. Even an Ingress that names no certificate can keep another's
    /// out.
    pub fn has_say_over_tls(&self) -> bool {
        self.team.as_ref().is_none_or(|team| team.has_whole_hosts)
    }
}

impl OnGateways<'_> {
    /// The implementation of each parent for which that is known. One HTTPRoute goes to all the parents, so what it
    /// uses has to suit each of these.
    pub fn known_proxies(&self) -> impl Iterator<Item = &'static Profile> {
        self.proxies.iter().flatten().copied()
    }
}

impl Neighbours {
    /// Combines a route's neighbours on two hosts. One Ingress has the same paths for all its hosts, so it has to allow
    /// for a neighbour on any of them, and for the longest Prefix above.
    pub fn and(self, other: Self) -> Self {
        Self {
            exact_twin: self.exact_twin || other.exact_twin,
            has_exact: self.has_exact || other.has_exact,
            prefix_twin: self.prefix_twin || other.prefix_twin,
            above: self.above.max(other.above),
            rewrites: self.rewrites || other.rewrites,
            regexes: self.regexes || other.regexes,
        }
    }
}

impl Parent {
    /// The name of the listener on which the routes compete with others for their paths, or the empty name for all of
    /// the Gateway's. With TLS, a route attaches to more listeners than its `sectionName`, such as the HTTP one that
    /// redirects, so it claims them all.
    pub fn claimed_listener(&self, spec: &ValidSpec) -> &str {
        match &self.section {
            Some(section) if spec.tls.is_none() => section,
            _ => "",
        }
    }
}
