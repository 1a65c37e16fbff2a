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

    /// Whether a spec that has it must not be Ready.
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

/// Those of one FunctionIngress's latest spec.
pub fn predict(
    name: &str,
    promises: &Promises,
    setup: &Setup,
    reluctance: &Reluctance,
) -> Vec<Refusal> {
    let mut refusals = of_its_own(name, promises, setup, reluctance);
    let Some(spec) = &promises.latest[name] else {
        return refusals;
    };
    for (other, specs) in &promises.specs {
        let is_near = specs
            .iter()
            .flatten()
            .any(|theirs| share_a_host(spec, theirs));
        if *other != name && is_near && !of_its_own(other, promises, setup, reluctance).is_empty() {
            refusals.push(Refusal::StuckNeighbour);
        }
    }
    refusals
}

fn of_its_own(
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
        on_proxy(spec, setup.model_at(class), setup, &mut refusals);
        if promises
            .foreign
            .as_ref()
            .is_some_and(|request| request.entry_point == class)
            && spec
                .all_hosts()
                .any(|host| host_matches(host, FOREIGN_HOST))
        {
            refusals.push(Refusal::ForeignIngress);
        }
    }
    if spec.has_parent {
        on_proxy(spec, setup.model_at("http"), setup, &mut refusals);
        if *reluctance != Reluctance::None {
            refusals.push(Refusal::GatewayRefuses);
        }
    }
    for (other, specs) in &promises.specs {
        if *other != name
            && specs
                .iter()
                .flatten()
                .any(|theirs| share_a_path(spec, theirs))
        {
            refusals.push(Refusal::SamePath);
        }
    }
    refusals
}

fn on_proxy(spec: &Spec, model: &Model, setup: &Setup, refusals: &mut Vec<Refusal>) {
    let has_route = |is_it: &dyn Fn(&Route) -> bool| spec.routes.iter().any(is_it);
    let is_rewritten_above = |route: &Route| {
        has_route(&|above| {
            !above.bypasses
                && !above.is_exact
                && route.path.starts_with(&format!("{}/", above.path))
        })
    };
    let has_wildcard = spec.hosts.iter().any(|host| host.starts_with('*'));
    let checks = [
        (
            Refusal::PolicyField,
            has_route(&|route| !model.applies(&spec.policy_of(route))),
        ),
        (
            Refusal::RedirectFrom,
            spec.redirect_from().is_some() && !model.has_redirect_from,
        ),
        (
            Refusal::RedirectToHttps,
            model.name == "skipper" && spec.redirects,
        ),
        (
            Refusal::WildcardHost,
            model.name == "skipper" && has_wildcard,
        ),
        (
            Refusal::DeepPathOnWildcard,
            model.name == "traefik1"
                && has_wildcard
                && has_route(&|route| route.path.matches('/').count() > 1),
        ),
        (
            Refusal::RootMount,
            model.name == "cilium" && has_route(&|route| route.path.is_empty() && !route.bypasses),
        ),
        (
            Refusal::NoPathType,
            setup.kubernetes < 18
                && has_route(&|route| route.bypasses && !route.path.is_empty() && spec.is_teams),
        ),
        (
            Refusal::ExternalName,
            spec.is_teams
                && matches!(model.name, "f5" | "skipper")
                && has_route(&|route| !route.bypasses),
        ),
        (
            Refusal::BypassBelowRewrite,
            model.name == "kong"
                && has_route(&|route| {
                    route.bypasses && !route.is_exact && is_rewritten_above(route)
                }),
        ),
        (
            Refusal::Variants,
            has_route(&|route| {
                route
                    .variants
                    .may_be_refused(route.bypasses, spec.is_teams, model)
            }),
        ),
        (
            Refusal::GuardForAnotherProxy,
            spec.has_guard_unknown_to(model),
        ),
        (Refusal::UsersRewrite, spec.users_rewrite().is_some()),
    ];
    for (refusal, applies) in checks {
        if applies {
            refusals.push(refusal);
        }
    }
}

fn common_hosts<'a>(a: &'a Spec, b: &'a Spec) -> impl Iterator<Item = &'static str> {
    let share_a_proxy = (a.class.is_some() && a.class == b.class) || (a.has_parent && b.has_parent);
    a.all_hosts()
        .filter(move |host| share_a_proxy && b.all_hosts().any(|theirs| theirs == *host))
}

fn share_a_host(a: &Spec, b: &Spec) -> bool {
    common_hosts(a, b).next().is_some()
}

fn share_a_path(a: &Spec, b: &Spec) -> bool {
    common_hosts(a, b).any(|host| {
        let theirs = b.mounts_on(host);
        a.mounts_on(host).iter().any(|mount| theirs.contains(mount))
    })
}
