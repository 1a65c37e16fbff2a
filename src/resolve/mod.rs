//! What a plan has to ask of the cluster, whichever proxy it is for.

mod admission;
mod backends;
mod certificate;
mod class;
mod conflicts;
pub mod election;
mod filters;
mod foreign;
mod functions;
mod gateway_policies;
mod gateways;
mod grants;
mod https;
mod listener_sets;
mod listeners;
mod neighbours;
mod on_class;
mod open;
mod overlaps;
mod parent;
mod parent_listeners;
mod present;
mod proxies;
mod pruned;
mod resolved;
mod swaps;
mod variants;

pub use class::identify as class;
pub use functions::cannot_list as cannot_list_functions;
pub use grants::{GrantVerdict, check as check_grants, may_publish, revoked};
pub use open::{open, would_open};
pub use overlaps::ForeignIngresses;
pub use present::present;
pub use proxies::proxies;
pub use pruned::check as check_pruned;
pub use resolved::{
    Attachment, Class, ClassContext, ForTeam, Neighbours, OnClass, OnGateways, PlacedRoute,
    Requester, Resolved,
};

use self::conflicts::Conflicts;
use crate::api::Kind;
use crate::cluster::View;
use crate::model::{Problem, Report, ValidSpec, Warning};
use crate::served::FilterEffect;

/// Looks up all that the spec's routes depend on, so that each proxy's code can write them as objects. What only the
/// status needs goes in `report`.
///
/// An error means that nothing can be made of the spec. A failure of the Ingresses alone, or of the HTTPRoutes alone,
/// is kept inside the result, so that the other kind can still be written.
pub fn resolve<'a>(
    spec: &'a ValidSpec,
    view: &'a View,
    report: &mut Report,
) -> Result<Resolved<'a>, Problem> {
    check_misspelt_paths(spec, view, report)?;
    let filters = filters::resolve(spec, view)?;
    report.guards_of_filters = FilterEffect::of_all(&filters.listed).guards();
    let certificate = certificate::request(spec, view);
    let team = resolve_team(spec, view);

    // The class and the Gateways share this, because a swap of paths with another FunctionIngress is judged by all that
    // this one wants.
    let mut conflicts = Conflicts::new(spec, view);
    let mut class = None;
    if let Some(name) = &spec.class {
        class = Some(on_class::resolve(
            name,
            spec,
            &filters,
            view,
            &mut conflicts,
            report,
        ));
    }
    let mut gateways = None;
    if !spec.parents.is_empty() {
        gateways = Some(gateways::resolve(spec, view, &mut conflicts, report));
    }

    report.certificate = certificate::state(spec, view);
    report.functions = functions::deployed(spec, view);
    report
        .problems
        .extend(backends::service_problems(spec, view));
    let contention = conflicts.finish(report);
    let route_version = view.capabilities().api_version(Kind::HttpRoute);
    Ok(Resolved {
        spec,
        own: &view.own,
        view,
        filters,
        class,
        gateways,
        certificate,
        team,
        // This is empty in a cluster without HTTPRoutes, where there is none for an ownerReference to name.
        route_version: route_version.unwrap_or_default(),
        contention,
    })
}

/// Refuses a path such as `/a/(*.)`, which is a slip for `/a/(.*)`. Validation has read it as the Prefix `/a`, but
/// could not judge it without knowing the proxy. Where openfaas/ingress-operator serves such a path it gets only a
/// warning, so that a route that works survives the move to this operator.
fn check_misspelt_paths(spec: &ValidSpec, view: &View, report: &mut Report) -> Result<(), Problem> {
    for route in spec.routes.iter().filter(|route| route.is_misspelt) {
        let field = route.field();
        let prefix = route.mount.path().to_owned();
        if !takes_misspelt_paths(spec, view) {
            return Err(Problem::MisspeltRest { field, prefix });
        }
        report.warn(Warning::MisspeltRest { field, prefix });
    }
    Ok(())
}

/// Whether the spec's class has a proxy on which openfaas/ingress-operator serves `/a/(*.)`, as it does on Traefik.
fn takes_misspelt_paths(spec: &ValidSpec, view: &View) -> bool {
    // That operator writes only Ingresses, so a spec with only Gateways has no such route to keep.
    let Some(name) = &spec.class else {
        return false;
    };
    let (_, proxy) = class::identify(name, spec, view);
    proxy.features.takes_misspelt_rest
}

/// Looks up what a team's routes need to get to the OpenFaaS gateway, which is in another namespace: Ingresses go
/// through an ExternalName Service, the *stand-in*, and HTTPRoutes need a ReferenceGrant.
///
/// A *team* is a watched namespace other than the gateway's. Gives `None` unless the spec is a team's.
fn resolve_team(spec: &ValidSpec, view: &View) -> Option<ForTeam> {
    let team = spec.team.as_ref()?;
    Some(ForTeam {
        port: backends::stand_in_port(team, view),
        no_reference_grants: view.cannot_read(Kind::ReferenceGrant, team.gateway.namespace()),
        // A certificate is for a whole host, so a grant of some paths gives no say over it. Without TLS the grants are
        // not looked up.
        has_whole_hosts: spec.tls.is_some() && grants::has_whole_hosts(spec, view),
    })
}
