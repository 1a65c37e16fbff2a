//! Why a spec may not become Ready, worked out from the specs alone. A spec with none of these has to.

use super::models::{Model, host_matches};
use super::promises::Promises;
use super::reluctance::Reluctance;
use super::scenario::{FOREIGN_HOST, Route, Spec};
use super::setup::Setup;
use crate::model::Reason;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Typo,
    NoGrant,
    /// The proxy cannot apply a field of the policy to one route.
    PolicyField,
    RedirectFrom,
    /// Skipper needs a load balancer to tell it the scheme.
    RedirectToHttps,
    WildcardHost,
    /// On a wildcard as short as ours, Traefik 1.7 has priorities for paths of only one segment.
    DeepPathOnWildcard,
    /// Cilium has no safe rewrite of `/`.
    RootMount,
    /// Kubernetes 1.17 has no Exact paths, and no way to match whole segments without a rewrite.
    NoPathType,
    /// A team's Ingress gets to the gateway through an ExternalName Service.
    ExternalName,
    /// Kong tries rewritten paths first.
    BypassBelowRewrite,
    /// The proxy cannot send some of these requests to these variants.
    Variants,
    /// The user's guard is an annotation that this proxy does not read.
    GuardForAnotherProxy,
    /// The user's own rewrite may lead to the gateway's pages, or to another function.
    UsersRewrite,
    /// Another FunctionIngress has, or may still have, the same host and path.
    SamePath,
    /// Someone else's Ingress is on the host.
    ForeignIngress,
    /// A FunctionIngress on the same host has to change first, and is refused itself.
    StuckNeighbour,
    GatewayRefuses,
}

impl Refusal {
    pub fn reasons(self) -> &'static [Reason] {
        match self {
            Self::Typo => &[Reason::InvalidSpec],
            Self::NoGrant => &[Reason::NotAllowed],
            Self::SamePath | Self::ForeignIngress => &[Reason::RouteConflict],
            Self::StuckNeighbour => &[Reason::RouteConflict, Reason::NotAccepted],
            Self::GatewayRefuses => &[Reason::NotAccepted],
            _ => &[Reason::Unsupported],
        }
    }

    /// Whether a spec with this refusal must not be Ready. With any other, it may be Ready or not.
    pub fn is_certain(self) -> bool {
        matches!(
            self,
            Self::Typo
                | Self::NoGrant
                | Self::PolicyField
                | Self::RedirectFrom
                | Self::RedirectToHttps
                | Self::WildcardHost
                | Self::DeepPathOnWildcard
                | Self::RootMount
                | Self::ExternalName
                | Self::BypassBelowRewrite
        )
    }
}

/// The refusals that one FunctionIngress's latest spec may meet.
pub fn predict(
    name: &str,
    promises: &Promises,
    setup: &Setup,
    reluctance: &Reluctance,
) -> Vec<Refusal> {
    let mut refusals = own_refusals(name, promises, setup, reluctance);
    let Some(spec) = &promises.latest[name] else {
        return refusals;
    };
    for (other, specs) in &promises.specs {
        let is_near = specs
            .iter()
            .flatten()
            .any(|rival| share_a_host(spec, rival));
        if *other != name && is_near && !own_refusals(other, promises, setup, reluctance).is_empty()
        {
            refusals.push(Refusal::StuckNeighbour);
        }
    }
    refusals
}

/// The refusals that a FunctionIngress may meet even if no neighbour is stuck.
fn own_refusals(
    name: &str,
    promises: &Promises,
    setup: &Setup,
    reluctance: &Reluctance,
) -> Vec<Refusal> {
    let Some(spec) = &promises.latest[name] else {
        return Vec::new();
    };
    let mut refusals = Vec::new();
    if !spec.is_valid() {
        refusals.push(Refusal::Typo);
    }
    if spec.is_teams && promises.is_revoked {
        refusals.push(Refusal::NoGrant);
    }
    if let Some(class) = spec.class {
        add_proxy_refusals(spec, setup.model_at(class), setup, &mut refusals);
        if let Some(foreign) = &promises.foreign
            && foreign.entry_point == class
            && spec
                .all_hosts()
                .any(|host| host_matches(host, FOREIGN_HOST))
        {
            refusals.push(Refusal::ForeignIngress);
        }
    }
    if spec.has_parent {
        add_proxy_refusals(spec, setup.model_at("http"), setup, &mut refusals);
        if *reluctance != Reluctance::None {
            refusals.push(Refusal::GatewayRefuses);
        }
    }
    for (other, specs) in &promises.specs {
        if *other != name
            && specs
                .iter()
                .flatten()
                .any(|rival| share_a_path(spec, rival))
        {
            refusals.push(Refusal::SamePath);
        }
    }
    refusals
}

/// Adds the refusals that come from what one proxy cannot do.
fn add_proxy_refusals(spec: &Spec, model: &Model, setup: &Setup, refusals: &mut Vec<Refusal>) {
    let routes = &spec.routes;
    let has_wildcard = spec.hosts.iter().any(|host| host.starts_with('*'));
    if routes
        .iter()
        .any(|route| !model.applies(&spec.policy_of(route)))
    {
        refusals.push(Refusal::PolicyField);
    }
    if spec.redirect_from().is_some() && !model.has_redirect_from {
        refusals.push(Refusal::RedirectFrom);
    }
    if model.name == "skipper" && spec.redirects {
        refusals.push(Refusal::RedirectToHttps);
    }
    if model.name == "skipper" && has_wildcard {
        refusals.push(Refusal::WildcardHost);
    }
    if model.name == "traefik1" && has_wildcard && routes.iter().any(is_deep) {
        refusals.push(Refusal::DeepPathOnWildcard);
    }
    if model.name == "cilium" && routes.iter().any(is_rewritten_root) {
        refusals.push(Refusal::RootMount);
    }
    if setup.kubernetes < 18 && spec.is_teams && routes.iter().any(is_bypass_below_root) {
        refusals.push(Refusal::NoPathType);
    }
    let uses_gateway = routes.iter().any(|route| !route.bypasses);
    if spec.is_teams && matches!(model.name, "f5" | "skipper") && uses_gateway {
        refusals.push(Refusal::ExternalName);
    }
    if model.name == "kong" && has_bypass_below_rewrite(spec) {
        refusals.push(Refusal::BypassBelowRewrite);
    }
    if may_refuse_variants(spec, model) {
        refusals.push(Refusal::Variants);
    }
    if spec.has_guard_unknown_to(model) {
        refusals.push(Refusal::GuardForAnotherProxy);
    }
    if spec.users_rewrite().is_some() {
        refusals.push(Refusal::UsersRewrite);
    }
}

/// Whether a route's path has more than one segment.
fn is_deep(route: &Route) -> bool {
    route.path.matches('/').count() > 1
}

fn is_rewritten_root(route: &Route) -> bool {
    route.path.is_empty() && !route.bypasses
}

fn is_bypass_below_root(route: &Route) -> bool {
    route.bypasses && !route.path.is_empty()
}

/// Whether a Prefix that bypasses the gateway is below a Prefix that is rewritten.
fn has_bypass_below_rewrite(spec: &Spec) -> bool {
    for below in &spec.routes {
        if !below.bypasses || below.is_exact {
            continue;
        }
        for above in &spec.routes {
            if !above.bypasses
                && !above.is_exact
                && below.path.starts_with(&format!("{}/", above.path))
            {
                return true;
            }
        }
    }
    false
}

fn may_refuse_variants(spec: &Spec, model: &Model) -> bool {
    spec.routes.iter().any(|route| {
        route
            .variants
            .may_be_refused(route.bypasses, spec.is_teams, model)
    })
}

/// The hosts that two specs both name on one proxy.
fn common_hosts<'a>(a: &'a Spec, b: &'a Spec) -> impl Iterator<Item = &'static str> {
    let share_a_proxy = (a.class.is_some() && a.class == b.class) || (a.has_parent && b.has_parent);
    a.all_hosts()
        .filter(move |host| share_a_proxy && b.all_hosts().any(|other| other == *host))
}

fn share_a_host(a: &Spec, b: &Spec) -> bool {
    common_hosts(a, b).next().is_some()
}

fn share_a_path(a: &Spec, b: &Spec) -> bool {
    for host in common_hosts(a, b) {
        let taken = b.mounts_on(host);
        if a.mounts_on(host).iter().any(|mount| taken.contains(mount)) {
            return true;
        }
    }
    false
}
